//! What a surface looks like, in glTF's metallic-roughness terms.

use std::sync::Arc;

/// An encoded picture, kept byte for byte.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Image {
    /// Such as `image/png`.
    pub mime_type: String,
    /// The file's contents.
    pub bytes: Arc<[u8]>,
}

impl Image {
    /// An image from its parts.
    pub fn new(mime_type: impl Into<String>, bytes: impl Into<Arc<[u8]>>) -> Self {
        Self { mime_type: mime_type.into(), bytes: bytes.into() }
    }
}

/// An image and how it is sampled.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Texture {
    /// Its index among the model's images.
    pub image: usize,
    /// Along u and along v.
    pub wrap: [TextureWrap; 2],
    /// Whether it is magnified without smoothing.
    pub nearest: bool,
    /// Which of a primitive's sets of texture coordinates it uses. A colour texture uses set 0.
    pub uv_set: usize,
}

impl Texture {
    /// A smooth texture that repeats.
    pub fn new(image: usize) -> Self {
        Self { image, wrap: [TextureWrap::Repeat; 2], nearest: false, uv_set: 0 }
    }
}

/// What a texture shows beyond the edge of its image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextureWrap {
    /// The image again.
    Repeat,
    /// Its edge.
    Clamp,
    /// Its mirror image.
    Mirror,
}

/// What a material's alpha does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlphaMode {
    /// Nothing.
    Opaque,
    /// Cuts out whatever is below this value.
    Mask(f32),
    /// Blends with what is behind.
    Blend,
}

/// A material's glTF extensions, such as a clear coat. They are carried along, and not drawn.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MaterialExtensions {
    /// The text of a JSON object, or empty.
    pub json: String,
    /// The textures that it uses, each with the JSON pointer of its place.
    pub textures: Vec<(String, Texture)>,
}

/// The look of a primitive. Colours are linear.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// May be empty.
    pub name: String,
    /// Red, green, blue and alpha.
    pub colour: [f32; 4],
    /// From 0 to 1.
    pub metallic: f32,
    /// From 0 to 1.
    pub roughness: f32,
    /// The light it gives off.
    pub emissive: [f32; 3],
    /// What the alpha of `colour` does.
    pub alpha: AlphaMode,
    /// Whether back faces are drawn.
    pub double_sided: bool,
    /// Multiplies `colour`.
    pub colour_texture: Option<Texture>,
    /// Multiplies `roughness` by green and `metallic` by blue.
    pub metallic_roughness_texture: Option<Texture>,
    /// In tangent space.
    pub normal_texture: Option<Texture>,
    /// Darkens ambient light.
    pub occlusion_texture: Option<Texture>,
    /// Multiplies `emissive`.
    pub emissive_texture: Option<Texture>,
    /// Multiplies the slopes of `normal_texture`.
    pub normal_scale: f32,
    /// How much of `occlusion_texture` shows, from 0 to 1.
    pub occlusion_strength: f32,
    /// Whatever else it has.
    pub extensions: MaterialExtensions,
}

impl Material {
    /// A matt, opaque material of one colour.
    pub fn plain(name: impl Into<String>, [red, green, blue]: [f32; 3]) -> Self {
        Self {
            name: name.into(),
            colour: [red, green, blue, 1.0],
            metallic: 0.0,
            roughness: 0.8,
            emissive: [0.0; 3],
            alpha: AlphaMode::Opaque,
            double_sided: false,
            colour_texture: None,
            metallic_roughness_texture: None,
            normal_texture: None,
            occlusion_texture: None,
            emissive_texture: None,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            extensions: MaterialExtensions::default(),
        }
    }
}
