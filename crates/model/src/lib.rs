#![doc = include_str!("../README.md")]

mod check;
mod document;
mod material;
mod mesh;
mod model;
mod patch;
mod skinning;

pub use check::ModelError;
pub use document::Document;
pub use material::{AlphaMode, Image, Material, MaterialExtensions, Texture, TextureWrap};
pub use mesh::{Influences, Mesh, Primitive, ShapeOffsets};
pub use model::{Instance, Model, Skin};
pub use patch::{SkinPatch, skin_patches};
pub use skinning::PosedPrimitive;
