#![doc = include_str!("../README.md")]

mod bakes;
mod commands;
mod console;
mod embedded;
mod export;
mod host;
mod inputs;
mod interrupt;
mod outputs;
mod preview;
mod shard;
mod watch;

pub use commands::run_command_line;
pub use embedded::Embedded;
