#![doc = include_str!("../README.md")]

mod across;
mod include;
mod keys;
mod orders;
mod parse;

pub use keys::{
    Actor, Bounds, Build, Change, Character, Cycle, Emit, Errand, Expect, Fly, Gait, Goal, Guide, Layer,
    Level, Motion, Nav, Ragdoll, Scene, Snapshot, Stop, Style, Vary, Walk, Waymark,
};
pub use legwork_toml::{Diagnostic, Error, Located, Source, Span};
pub use parse::{included_json_schema, json_schema};
