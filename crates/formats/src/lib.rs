#![doc = include_str!("../README.md")]

mod bvh;
mod error;
mod fbx;
mod files;
mod glb;
mod gltf;
mod image;
mod limits;
mod load;
mod matrix;
mod obj;
mod repair;
mod source;
mod text;
mod tree;

pub use bvh::{is_written_bvh, write_bvh};
pub use error::{Error, Location};
pub use files::{Disk, Files, Widened};
pub use glb::{GlbEditor, GlbWriter, OwnClips, Space};
pub use limits::MOST_JOINTS;
pub use load::{Geometry, Loaded, load_geometry, load_model};
pub use text::decode_text;
