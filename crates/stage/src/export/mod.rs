//! A run as the bytes of scene.glb, report.json, a pose cache, USD or FBX.
//!
//! Give [`Stage::step_observed`](crate::Stage::step_observed) a [`Film`] for each actor, and then pass the films to
//! [`scene_glb`] and [`report_json`]. A [`Shoot`] steps the stage itself, for chosen actors at another rate.

mod cast;
mod fbx;
mod film;
mod glb;
mod parts;
mod report;
mod shoot;
mod spool;
mod usd;

pub(crate) use cast::puppet;
pub use film::Film;
pub use glb::{check_glb_size, scene_glb};
pub use parts::Parts;
pub use report::{report_json, write_report};
pub use shoot::Shoot;
pub use spool::Spool;
pub use usd::Usd;
