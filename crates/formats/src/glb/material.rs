//! Materials, textures and images, each written once.

use std::collections::BTreeMap;
use std::sync::Arc;

use legwork_model::{AlphaMode, Model, Texture};
use serde_json::{Value, json};

use super::buffer::Buffer;
use super::list;
use crate::error::{Result, entry};
use crate::image::{mime_type, wrap_code};

const NEAREST: u32 = 9728;
const LINEAR: u32 = 9729;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Used {
    pub index: usize,
    pub is_textured: bool,
}

#[derive(Default)]
pub(super) struct Materials {
    materials: Distinct,
    textures: Distinct,
    samplers: Distinct,
    images: Vec<Value>,
    image_bytes: Vec<Arc<[u8]>>,
}

/// A list without repeats.
#[derive(Default)]
struct Distinct {
    items: Vec<Value>,
    indices: BTreeMap<String, usize>,
}

impl Distinct {
    fn add(&mut self, item: Value) -> usize {
        *self.indices.entry(item.to_string()).or_insert_with(|| {
            self.items.push(item);
            self.items.len() - 1
        })
    }
}

impl Materials {
    pub fn add(&mut self, model: &Model, index: usize, buffer: &mut Buffer) -> Result<Used> {
        let material = entry(&model.materials, index, "material")?;
        let share = |value: f32| if value > 0.0 { value.min(1.0) } else { 0.0 };
        let mut json = json!({ "name": material.name, "doubleSided": material.double_sided });
        json["emissiveFactor"] = json!(material.emissive.map(share));
        match material.alpha {
            AlphaMode::Opaque => {}
            AlphaMode::Blend => json["alphaMode"] = "BLEND".into(),
            AlphaMode::Mask(cutoff) => {
                (json["alphaMode"], json["alphaCutoff"]) = ("MASK".into(), share(cutoff).into())
            }
        }
        let mut pbr = json!({
            "baseColorFactor": material.colour.map(share),
            "metallicFactor": share(material.metallic),
            "roughnessFactor": share(material.roughness),
        });
        let mut is_textured = false;
        let mut set = |object: &mut Value, key: &str, texture: &Option<Texture>| -> Result<()> {
            if let Some(texture) = texture {
                object[key] = json!({ "index": self.add_texture(model, texture, buffer)? });
                is_textured = true;
            }
            Ok(())
        };
        set(&mut pbr, "baseColorTexture", &material.colour_texture)?;
        set(&mut pbr, "metallicRoughnessTexture", &material.metallic_roughness_texture)?;
        set(&mut json, "normalTexture", &material.normal_texture)?;
        set(&mut json, "occlusionTexture", &material.occlusion_texture)?;
        set(&mut json, "emissiveTexture", &material.emissive_texture)?;
        json["pbrMetallicRoughness"] = pbr;
        Ok(Used { index: self.materials.add(json), is_textured })
    }

    fn add_texture(&mut self, model: &Model, texture: &Texture, buffer: &mut Buffer) -> Result<usize> {
        let bytes = &entry(&model.images, texture.image, "image")?.bytes;
        let known = self.image_bytes.iter().position(|known| Arc::ptr_eq(known, bytes) || known == bytes);
        let image = known.unwrap_or(self.images.len());
        if known.is_none() {
            let kind = mime_type(bytes).map_err(|error| error.within(format!("image {}", texture.image)))?;
            self.images
                .push(json!({ "bufferView": buffer.view(bytes.iter().copied(), None), "mimeType": kind }));
            self.image_bytes.push(bytes.clone());
        }
        let [u, v] = texture.wrap.map(wrap_code);
        let filter = if texture.nearest { NEAREST } else { LINEAR };
        let sampler = self.samplers.add(json!({ "magFilter": filter, "wrapS": u, "wrapT": v }));
        Ok(self.textures.add(json!({ "source": image, "sampler": sampler })))
    }

    /// Appends its lists to the document.
    pub fn write(&self, json: &mut Vec<u8>) -> Result<()> {
        list(json, "materials", &self.materials.items)?;
        list(json, "textures", &self.textures.items)?;
        list(json, "samplers", &self.samplers.items)?;
        list(json, "images", &self.images)
    }
}
