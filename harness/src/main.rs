//! The `dil` command.

/// Compiling and planning make many small objects, for which this is faster than the C library's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    dil::commands::main()
}
