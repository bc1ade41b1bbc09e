#![doc = include_str!("../README.md")]

mod across;
mod diagnostic;
mod include;
mod keys;
mod parse;
mod rules;
mod suggest;
mod table;

pub use diagnostic::{Diagnostic, Error, Located, Source, Span};
pub use keys::{
    Actor, Bounds, Build, Change, Character, Emit, Expect, Fly, Gait, Goal, Guide, Layer, Level, Motion, Nav,
    Ragdoll, Scene, Snapshot, Stop, Vary, Walk,
};
pub use parse::{included_json_schema, json_schema};
pub use suggest::suggestion;
