//! Each format is tested through the public API, on small inputs made here.

mod bvh;
mod bvh_out;
mod corpus;
mod damage;
mod fbx;
mod files;
mod glb_edit;
mod glb_out;
mod gltf;
mod gltf_data;
mod levels;
mod limits;
mod obj;
mod support;
mod text;
