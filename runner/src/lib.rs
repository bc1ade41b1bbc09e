#![doc = include_str!("../README.md")]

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
