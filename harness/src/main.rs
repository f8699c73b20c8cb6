//! The `dil` command.

fn main() -> std::process::ExitCode {
    dil::commands::main()
}
