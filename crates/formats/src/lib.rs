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
mod names;
mod obj;
mod pixels;
mod puppet;
mod repair;
mod scenery;
mod source;
mod store;
mod text;
mod tree;
mod usd;

pub use bvh::{is_written_bvh, write_bvh};
pub use error::{Error, Location};
pub use fbx::write::{FbxPerformance, FbxTake, FbxWriter, is_written_fbx};
pub use files::{Disk, Files, Stream, Widened};
pub use glb::{GlbEditor, GlbWriter, OwnClips, Space};
pub use limits::MOST_JOINTS;
pub use load::{Geometry, Loaded, load_geometry, load_model};
pub use names::identifiers;
pub use puppet::{Picture, Puppet};
pub use scenery::{Piece, Presence, Scenery};
pub use store::Store;
pub use text::decode_text;
pub use usd::{TEXTURE_FOLDER, UsdActor, UsdShot, UsdWriter, is_written_usd};
