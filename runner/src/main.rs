//! The `legwork` command.

fn main() -> std::process::ExitCode {
    legwork::run_command_line(std::env::args_os())
}
