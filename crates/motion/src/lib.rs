#![doc = include_str!("../README.md")]

mod bind;
mod channel;
mod convert;
mod edit;
#[cfg(feature = "serde")]
mod file;
#[cfg(feature = "serde")]
mod keyed;
mod keys;
mod mapping;
mod math;
mod mix;
mod motion;
mod replay;
mod shapes;
#[cfg(feature = "serde")]
mod text;
mod title;
mod variant;

pub use channel::Channel;
pub use convert::ConvertSettings;
pub use edit::Cycle;
pub use mapping::{Link, Mapping, Mode, ShapeLink};
pub use mix::{Cadence, Layer, Mix, MixError, MixScratch, Playhead};
pub use motion::{Finding, Motion, MotionError};
pub use replay::{Replay, Wrap};
pub use shapes::ShapeChannel;
pub use title::Title;
#[cfg(feature = "serde")]
pub use {file::MotionFileError, legwork_toml::Error as TextError, mapping::MappingFile};
