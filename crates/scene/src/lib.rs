#![doc = include_str!("../README.md")]

mod across;
mod casting;
mod include;
mod keys;
mod orders;
mod parse;
mod reactions;

pub use casting::{Members, Redirect};
pub use keys::{
    Actor, Bounds, Build, Change, Character, CharacterName, Cycle, Edit, Emit, Errand, Expect, Fly, Gait,
    Goal, Guide, Layer, Level, Motion, Names, Nav, Orders, Ragdoll, Ranks, Rule, Scene, Share, Snapshot,
    Stop, Style, Vary, Walk, Waymark,
};
pub use legwork_toml::{Diagnostic, Error, Located, Source, Span};
pub use parse::{included_json_schema, json_schema};
