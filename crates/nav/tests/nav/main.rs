//! The volume as a user meets it.

mod bakes;
mod changes;
mod courses;
mod flights;
mod paths;
mod places;
mod snapshots;
mod world;
