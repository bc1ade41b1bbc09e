#![doc = include_str!("../README.md")]

mod camera;
mod change;
mod crane;
mod cutaway;
mod figure;
mod font;
mod footfalls;
mod gif;
mod level;
mod marks;
mod picture;
mod plan;
mod raster;
mod render;
mod shading;
mod shadow;
mod sheet;
mod studio;
mod take;
mod texture;
mod theme;
mod underfoot;
mod view;

pub use camera::{Camera, Shot};
pub use change::Change;
pub use crane::CraneSettings;
pub use gif::Gif;
pub use picture::Picture;
pub use plan::Trails;
pub use sheet::SheetSettings;
pub use studio::Studio;
pub use take::{Look, Moment, Take};
