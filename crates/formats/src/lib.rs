//! Reads and writes the model, clip and level files of legwork.
//!
//! ```
//! use std::{io, path::Path};
//! use legwork_formats::{Files, GlbWriter, load_model};
//!
//! /// Stands in for `Disk`.
//! struct Wave;
//!
//! impl Files for Wave {
//!     fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
//!         Ok(b"HIERARCHY
//!              ROOT arm { OFFSET 0 0 0 CHANNELS 1 Zrotation End Site { OFFSET 0 1 0 } }
//!              MOTION Frames: 2 Frame Time: 0.5
//!              0
//!              90".to_vec())
//!     }
//! }
//!
//! let model = load_model("wave.bvh", &Wave)?.value;
//! assert_eq!(model.skeleton.joints()[1].name, "arm_end");
//!
//! let mut glb = GlbWriter::new();
//! let nodes = glb.add_model(&model, None);
//! glb.add_clip("wave", &model.clips[0], &nodes);
//! assert!(glb.finish()?.starts_with(b"glTF"));
//! # Ok::<(), legwork_formats::Error>(())
//! ```
//!
//! - [`load_model`] reads glTF, GLB, VRM, FBX, OBJ or BVH. Every node of the file becomes a joint.
//! - [`load_geometry`] reads only the triangles, for a level.
//! - [`GlbWriter`] and [`write_bvh`] make the contents of files; the caller stores them.
//! - All input passes through [`Files`]. [`Disk`] is the file system, and [`Widened`] lets a model refer
//!   to files outside its folder.
//!
//! A fault is an [`Error`] with file, line and cause. Whatever was repaired or left out is among the
//! warnings of [`Loaded`]. No input causes a panic, and memory stays in proportion to the input.
//! A file with too many bytes, nodes, keys or triangles is refused, with the limit and what to do.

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

pub use bvh::write_bvh;
pub use error::{Error, Location};
pub use files::{Disk, Files, Widened};
pub use glb::GlbWriter;
pub use load::{Geometry, Loaded, load_geometry, load_model};
