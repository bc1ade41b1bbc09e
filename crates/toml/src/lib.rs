#![doc = include_str!("../README.md")]

mod check;
mod diagnostic;
mod document;
mod format;
pub mod rules;
mod source;
mod suggest;

pub use diagnostic::{Diagnostic, Error, Faults};
pub use document::Document;
pub use format::Format;
pub use source::{Located, Source, Span};
pub use suggest::{closest, suggestion};
