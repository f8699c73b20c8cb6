//! The `dil` command.

fn main() {}
