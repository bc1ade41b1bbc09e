//! Materials, with their images as files that any package opens.

use std::collections::BTreeMap;
use std::sync::Arc;

use legwork_model::{AlphaMode, Material, Model, Primitive, Texture, TextureWrap};

use crate::error::{Result, entry};
use crate::image::{encode_png, mime_type, within_limit};
use crate::limits::Limit;
use crate::names::identifier;
use crate::pixels::Pixels;

/// How many letters of a material's name go into those of its files.
const LONGEST_STEM: usize = 48;

/// An image as a PNG or JPEG file.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    name: String,
    bytes: Arc<[u8]>,
}

impl Picture {
    /// Its name has its checksum, so files of one name are the same, whichever export wrote them.
    pub(crate) fn new(stem: &str, bytes: Arc<[u8]>) -> Self {
        let (stem, checksum) = (identifier(stem).to_lowercase(), crc32fast::hash(&bytes));
        let extension = if bytes.starts_with(b"\x89PNG") { "png" } else { "jpg" };
        Self { name: format!("{stem:.LONGEST_STEM$}-{checksum:08x}.{extension}"), bytes }
    }

    /// That of its file, with no folder.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The file's contents.
    pub fn bytes(&self) -> &Arc<[u8]> {
        &self.bytes
    }
}

/// A picture, and how it lies on a surface.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Map {
    pub picture: Picture,
    pub wrap: [TextureWrap; 2],
    pub uv_set: usize,
}

/// A material whose numbers are all from 0 to 1. Each map multiplies its number.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Look {
    pub name: String,
    /// Its alpha is 1 if it is opaque.
    pub colour: [f32; 4],
    pub metallic: f32,
    pub roughness: f32,
    pub emissive: [f32; 3],
    pub occlusion_strength: f32,
    pub alpha: AlphaMode,
    pub double_sided: bool,
    /// Whether the colours of its surface's points show.
    pub is_painted: bool,
    pub colour_map: Option<Map>,
    /// Roughness in green, and metal in blue.
    pub metal_map: Option<Map>,
    pub normal_map: Option<Map>,
    pub occlusion_map: Option<Map>,
    pub emissive_map: Option<Map>,
}

impl Look {
    pub fn maps(&self) -> impl Iterator<Item = &Map> {
        let Self { colour_map, metal_map, normal_map, occlusion_map, emissive_map, .. } = self;
        [colour_map, metal_map, normal_map, occlusion_map, emissive_map].into_iter().flatten()
    }
}

/// The looks that a model's primitives have asked for.
pub(super) struct Wardrobe<'a> {
    model: &'a Model,
    looks: Vec<Look>,
    /// By material, and whether it is painted.
    places: BTreeMap<(Option<usize>, bool), usize>,
    pictures: BTreeMap<usize, Option<Picture>>,
    warnings: Vec<String>,
}

impl<'a> Wardrobe<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self {
            model,
            looks: Vec::new(),
            places: BTreeMap::new(),
            pictures: BTreeMap::new(),
            warnings: vec![],
        }
    }

    pub fn look_of(&mut self, primitive: &Primitive) -> Result<usize> {
        let key = (primitive.material, !primitive.colours.is_empty());
        if !self.places.contains_key(&key) {
            let given = key.0.map(|index| entry(&self.model.materials, index, "material")).transpose()?;
            let look = self.look(given.unwrap_or(&Material::plain("", [0.8; 3])), key.1)?;
            self.places.insert(key, self.looks.len());
            self.looks.push(look);
        }
        Ok(self.places[&key])
    }

    /// How many sets of texture coordinates a look needs.
    pub fn uv_sets(&self, look: usize) -> usize {
        self.looks[look].maps().map(|map| map.uv_set + 1).max().unwrap_or(0)
    }

    pub fn finish(self) -> (Vec<Look>, Vec<String>) {
        (self.looks, self.warnings)
    }

    fn look(&mut self, given: &Material, has_colours: bool) -> Result<Look> {
        let share = |value: f32| if value > 0.0 { value.min(1.0) } else { 0.0 };
        let name = if given.name.is_empty() { "material" } else { &given.name };
        let mut colour = given.colour.map(share);
        if given.alpha == AlphaMode::Opaque {
            colour[3] = 1.0;
        }
        let colour_map = self.map(name, &given.colour_texture)?;
        let emissive_map = self.map(name, &given.emissive_texture)?;
        // Without the image that says where it glows, it would glow all over.
        let glows = emissive_map.is_some() == given.emissive_texture.is_some();
        Ok(Look {
            name: name.to_owned(),
            colour,
            metallic: share(given.metallic),
            roughness: share(given.roughness),
            emissive: if glows { given.emissive.map(share) } else { [0.0; 3] },
            occlusion_strength: share(given.occlusion_strength),
            alpha: given.alpha,
            double_sided: given.double_sided,
            is_painted: has_colours && colour_map.is_none(),
            colour_map,
            metal_map: self.map(name, &given.metallic_roughness_texture)?,
            normal_map: self.map(name, &given.normal_texture)?,
            occlusion_map: self.map(name, &given.occlusion_texture)?,
            emissive_map,
        })
    }

    fn map(&mut self, material: &str, texture: &Option<Texture>) -> Result<Option<Map>> {
        let Some(Texture { image, wrap, uv_set, .. }) = *texture else { return Ok(None) };
        Limit::UvSets.check(uv_set)?;
        let bytes = &entry(&self.model.images, image, "image")?.bytes;
        let picture = self.pictures.entry(image).or_insert_with(|| {
            let warn =
                |error| self.warnings.push(format!("material `{material}`: a texture is left out: {error}"));
            plain_image(bytes).map(|bytes| Picture::new(material, bytes)).map_err(warn).ok()
        });
        Ok(picture.clone().map(|picture| Map { picture, wrap, uv_set }))
    }
}

/// As PNG or JPEG.
fn plain_image(bytes: &Arc<[u8]>) -> Result<Arc<[u8]>> {
    if matches!(mime_type(bytes)?, "image/png" | "image/jpeg") {
        return Ok(bytes.clone());
    }
    let pixels = Pixels::decode(bytes, within_limit)?;
    Ok(encode_png(pixels.size, pixels.all().collect::<Vec<_>>().as_flattened())?.into())
}
