#![doc = include_str!("../README.md")]

mod coverage;
mod database;
mod features;
#[cfg(feature = "serde")]
mod file;
mod index;
mod matcher;
mod moves;
mod stand;
mod step;
mod take;

pub use coverage::{Coverage, Gap, Pace};
pub use database::{Database, DatabaseError, MOST_FRAMES, Use};
pub use matcher::{Matcher, Place};
pub use moves::{Moves, Source};
pub use step::COMING;
