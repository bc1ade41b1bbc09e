//! TOML scenes, validated, with located errors.
//!
//! [`Scene::parse`] turns a [`Source`] into plain data in which every number is finite and in range and
//! every name refers to something. Lengths are in metres and times in seconds; angles are degrees in
//! the file and radians here. The crate opens no files: [`Scene::parse_with`] asks for those that a scene
//! includes, and any other path comes back with its [`Span`], so that whoever fails to load it can point
//! at the line that names it.
//!
//! ```
//! use legwork_scene::{Scene, Source};
//!
//! let scene = Scene::parse(&Source::new("empty.toml", "duration = 2"))?;
//! assert_eq!(scene.frames(), 121);
//!
//! let error = Scene::parse(&Source::new("typo.toml", "duratoin = 2")).unwrap_err();
//! assert!(error.to_string().contains("typo.toml:1:1"));
//! assert!(error.to_string().contains("did you mean `duration`?"));
//! # Ok::<(), legwork_scene::Error>(())
//! ```
//!
//! Each key is defined once, with its range, default and description. The fields of [`Scene`], the
//! checks and [`json_schema`] all come from that definition.

mod diagnostic;
mod include;
mod keys;
mod parse;
mod rules;
mod suggest;
mod table;

pub use diagnostic::{Diagnostic, Error, Located, Source, Span};
pub use keys::{
    Actor, Bounds, Build, Change, Character, Emit, Fly, Gait, Goal, Guide, Layer, Level, Motion, Nav,
    Ragdoll, Scene, Stop, Vary, Walk,
};
pub use keys::{Expect, Snapshot};
pub use parse::{included_json_schema, json_schema};
pub use suggest::suggestion;
