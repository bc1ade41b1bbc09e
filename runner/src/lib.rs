//! The `legwork` command line, as a library.
//!
//! This package only wires the `legwork-*` crates together: it reads files, steps actors on all cores
//! and writes the results. To embed the engine in a game, take `legwork-actor` or the single crates
//! under it.
//!
//! ```
//! use std::process::ExitCode;
//!
//! let code = legwork::run_command_line(["legwork", "run", "no-such-scene.toml"]);
//! assert_eq!(code, ExitCode::from(2));
//! ```

mod commands;
mod console;
mod error;
mod export;
mod inputs;
mod interrupt;
mod load;
mod outputs;
mod simulate;
mod snapshot;
mod stages;
mod watch;

pub use commands::run_command_line;
