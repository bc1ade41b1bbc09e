//! The command line: one file per command, each with its `Arguments` and its `execute`.

mod bake;
mod check;
mod clip_arguments;
mod convert;
mod diff;
mod export;
mod moves;
mod new;
mod render;
mod retarget;
mod rig;
mod run;
mod schema;
mod watch;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::console;

/// The exit code for input that cannot be used, and for an output that cannot be written.
const BAD_INPUT: u8 = 2;

#[derive(Parser)]
#[command(name = "legwork", version, about)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
    /// Let models refer to buffers, textures and materials in this folder, as well as in their own
    #[arg(long, global = true, value_name = "DIR")]
    allow: Vec<std::path::PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Arguments),
    Watch(watch::Arguments),
    Export(export::Arguments),
    Diff(diff::Arguments),
    Retarget(Box<retarget::Arguments>),
    Convert(convert::Arguments),
    Rig(rig::Arguments),
    Moves(moves::Arguments),
    Bake(bake::Arguments),
    Check(check::Arguments),
    Render(render::Arguments),
    New(new::Arguments),
    Schema(schema::Arguments),
}

/// Does what the `legwork` binary does with these arguments, the first being the program's name.
///
/// Results go to standard output, and warnings and errors to standard error. The exit code is 0 on
/// success, 1 when `check` or `diff` finds a difference, and 2 for bad input or an output that cannot be written.
pub fn run_command_line(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    crate::interrupt::own_signals();
    let code = execute(arguments.into_iter().map(Into::into).collect());
    if console::finish() { code } else { ExitCode::from(BAD_INPUT) }
}

fn execute(arguments: Vec<OsString>) -> ExitCode {
    let CommandLine { command, allow } = match CommandLine::try_parse_from(arguments) {
        Ok(line) => line,
        Err(message) => {
            // Help and the version arrive here too, with code 0.
            console::heed("standard output", message.print());
            return ExitCode::from(message.exit_code() as u8);
        }
    };
    if let Err(error) = crate::inputs::allow(allow) {
        return refuse(error);
    }
    let outcome = match &command {
        Command::Run(arguments) => run::execute(arguments),
        Command::Watch(arguments) => watch::execute(arguments),
        Command::Export(arguments) => export::execute(arguments),
        Command::Diff(arguments) => return diff::execute(arguments).unwrap_or_else(refuse),
        Command::Retarget(arguments) => retarget::execute(arguments),
        Command::Convert(arguments) => convert::execute(arguments),
        Command::Rig(arguments) => rig::execute(arguments),
        Command::Moves(arguments) => moves::execute(arguments),
        Command::Bake(arguments) => bake::execute(arguments),
        Command::Check(arguments) => return check::execute(arguments).unwrap_or_else(refuse),
        Command::Render(arguments) => render::execute(arguments),
        Command::New(arguments) => new::execute(arguments),
        Command::Schema(arguments) => schema::execute(arguments),
    };
    outcome.map_or_else(refuse, |()| ExitCode::SUCCESS)
}

fn refuse(error: legwork_stage::Error) -> ExitCode {
    console::note(error.render(console::is_coloured()));
    ExitCode::from(BAD_INPUT)
}
