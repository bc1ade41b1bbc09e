//! Clips converted on one body and replayed on another.

mod animals;
mod bodies;
mod converting;
mod fitting;
mod keyed;
mod links;
mod mapping_file;
mod motion_file;
mod rig_settings;
mod shapes;
mod snapshot;
