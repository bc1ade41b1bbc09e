//! The parts of a glTF document that are read. Indices are checked where they are used.
//!
//! The types of gltf-json 1.4 would refuse valid files: a scene with no `nodes`, as Blender writes an empty one,
//! and a channel with no `node`. They also hold a node's place as `f32`, too coarse for a level far from the origin.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

/// Declares objects whose keys are in camel case, and may all be absent.
macro_rules! objects {
    ($($name:ident { $($(#[$attribute:meta])* $field:ident: $kind:ty),* $(,)? })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub(super) struct $name { $($(#[$attribute])* pub $field: $kind),* }
    )*};
}

objects! {
    Document {
        asset: Asset,
        extensions_required: Vec<String>,
        scene: usize,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        meshes: Vec<Mesh>,
        skins: Vec<Skin>,
        animations: Vec<Animation>,
        materials: Vec<Material>,
        textures: Vec<Texture>,
        samplers: Vec<Sampler>,
        images: Vec<Image>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<View>,
        buffers: Vec<Buffer>,
        extensions: Value,
    }
    Asset { version: String, copyright: Value }
    Scene { nodes: Vec<usize> }
    Node {
        name: Option<String>,
        children: Vec<usize>,
        matrix: Option<[f64; 16]>,
        translation: [f64; 3],
        rotation: Option<[f64; 4]>,
        scale: Option<[f64; 3]>,
        mesh: Option<usize>,
        skin: Option<usize>,
        weights: Vec<f32>,
        extensions: NodeExtensions,
    }
    NodeExtensions {
        #[serde(rename = "KHR_node_visibility")] visibility: Visibility,
        #[serde(rename = "EXT_mesh_gpu_instancing")] instancing: Option<Box<Instancing>>,
    }
    Visibility { visible: Option<bool> }
    Instancing { attributes: BTreeMap<String, usize> }
    Mesh { name: Option<String>, primitives: Vec<Primitive>, weights: Vec<f32>, extras: Value }
    Primitive {
        attributes: BTreeMap<String, usize>,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<u32>,
        targets: Vec<BTreeMap<String, usize>>,
        extras: Value,
        extensions: PrimitiveExtensions,
    }
    PrimitiveExtensions { #[serde(rename = "KHR_draco_mesh_compression")] draco: Option<Draco> }
    Draco { buffer_view: usize, attributes: BTreeMap<String, u32> }
    Skin { joints: Vec<usize>, inverse_bind_matrices: Option<usize> }
    Animation { name: Option<String>, channels: Vec<Channel>, samplers: Vec<Keys> }
    Target { node: Option<usize>, path: String }
    Material {
        name: Option<String>,
        pbr_metallic_roughness: Metallic,
        normal_texture: Option<TextureUse>,
        occlusion_texture: Option<TextureUse>,
        emissive_texture: Option<TextureUse>,
        emissive_factor: [f32; 3],
        alpha_mode: String,
        alpha_cutoff: Option<f32>,
        double_sided: bool,
        extensions: Value,
    }
    Metallic {
        base_color_factor: Option<[f32; 4]>,
        base_color_texture: Option<TextureUse>,
        metallic_factor: Option<f32>,
        roughness_factor: Option<f32>,
        metallic_roughness_texture: Option<TextureUse>,
    }
    Glossy {
        diffuse_factor: Option<[f32; 4]>,
        diffuse_texture: Option<TextureUse>,
        glossiness_factor: Option<f32>,
    }
    TextureUse { index: usize, tex_coord: usize, scale: Option<f32>, strength: Option<f32>, extensions: TextureExtensions }
    TextureExtensions { #[serde(rename = "KHR_texture_transform")] transform: Option<UvTransform> }
    UvTransform { offset: [f32; 2], rotation: f32, scale: Option<[f32; 2]>, tex_coord: Option<usize> }
    Texture { source: Option<usize>, sampler: Option<usize>, extensions: Value }
    Sampler { mag_filter: Option<u32>, wrap_s: Option<u32>, wrap_t: Option<u32> }
    Image { uri: Option<String>, buffer_view: Option<usize> }
    Accessor {
        buffer_view: Option<usize>,
        byte_offset: usize,
        component_type: u32,
        normalized: bool,
        count: usize,
        r#type: String,
        sparse: Option<Sparse>,
    }
    Sparse { count: usize, indices: SparsePart, values: SparsePart }
    SparsePart { buffer_view: usize, byte_offset: usize, component_type: u32 }
    View {
        buffer: usize,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: usize,
        extensions: ViewExtensions,
    }
    ViewExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
        packed: Option<Packed>,
    }
    Packed {
        buffer: usize,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: usize,
        count: usize,
        mode: String,
        filter: Option<String>,
    }
    Buffer { uri: Option<String> }
}

#[derive(Deserialize)]
pub(super) struct Channel {
    pub sampler: usize,
    pub target: Target,
}

/// An animation's sampler.
#[derive(Deserialize)]
pub(super) struct Keys {
    pub input: usize,
    pub output: usize,
    pub interpolation: Option<String>,
}
