//! Skinned meshes, materials and blend shapes.
//!
//! A [`Model`] is everything one file holds, in metres with +Y up: a skeleton with *every* node of
//! the file, the meshes on those nodes, and the clips that move them.
//!
//! ```
//! use glam::Vec3;
//! use legwork_model::{Instance, Mesh, Model, Primitive};
//! use legwork_skeleton::{Joint, Skeleton, Transform};
//!
//! let skeleton = Skeleton::new(vec![Joint::new("flag", None, Transform::from_translation(Vec3::Y))])?;
//! let mut model = Model::new(skeleton);
//! let triangle = Primitive::new(vec![Vec3::ZERO, Vec3::X, Vec3::Y], vec![[0, 1, 2]]);
//! model.meshes.push(Mesh::new("flag", vec![triangle]).into());
//! model.instances.push(Instance::new(0, 0, None));
//!
//! let parts = model.posed(model.skeleton.rest_matrices());
//! assert_eq!(parts[0].positions[2], Vec3::Y * 2.0);
//! # Ok::<(), legwork_skeleton::SkeletonError>(())
//! ```

mod material;
mod mesh;
mod model;
mod patch;
mod skinning;

pub use material::{AlphaMode, Image, Material, Texture};
pub use mesh::{Influences, Mesh, Primitive, ShapeOffsets};
pub use model::{Instance, Model, Skin};
pub use patch::{SkinPatch, skin_patches};
pub use skinning::PosedPrimitive;
