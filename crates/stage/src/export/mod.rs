//! A run as the bytes of scene.glb, report.json or a pose cache.
//!
//! Give [`Stage::step_observed`](crate::Stage::step_observed) a [`Film`] for each actor, and then pass the films to
//! [`scene_glb`] and [`report_json`]. A [`Shoot`] steps the stage itself, for chosen actors at another rate.

mod film;
mod glb;
mod parts;
mod report;
mod shoot;

pub use film::Film;
pub use glb::{check_glb_size, scene_glb};
pub use parts::Parts;
pub use report::report_json;
pub use shoot::Shoot;
