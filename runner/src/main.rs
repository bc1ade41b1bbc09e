//! The `legwork` command.

// It keeps things of one size together, so a crowd's state streams through the processor's cache.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    legwork::run_command_line(std::env::args_os())
}
