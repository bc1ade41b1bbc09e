//! Clips converted on one body and replayed on another.

mod animals;
mod bodies;
mod captures;
mod converting;
mod fitting;
mod hands;
mod keyed;
mod links;
mod mapping_file;
mod motion_file;
mod rig_settings;
mod shapes;
mod snapshot;
