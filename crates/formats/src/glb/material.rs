//! Materials, textures and images, each written once.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use legwork_model::{AlphaMode, Model, Texture};
use serde_json::{Value, json};

use super::buffer::Buffer;
use super::list;
use crate::error::{Error, Result, entry};
use crate::image::{EXTENDED_TYPES, mime_type, wrap_code};
use crate::limits::Limit;
use crate::tree;

const NEAREST: u32 = 9728;
const LINEAR: u32 = 9729;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Used {
    pub index: usize,
    /// How many sets of texture coordinates it needs.
    pub uv_sets: usize,
}

#[derive(Default)]
pub(super) struct Materials {
    materials: Distinct,
    textures: Distinct,
    samplers: Distinct,
    images: Vec<Value>,
    image_bytes: Vec<Arc<[u8]>>,
    extensions_used: BTreeSet<String>,
    extensions_required: BTreeSet<&'static str>,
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
        let pbr = json!({
            "baseColorFactor": material.colour.map(share),
            "metallicFactor": share(material.metallic),
            "roughnessFactor": share(material.roughness),
        });
        json["pbrMetallicRoughness"] = pbr;
        if !material.extensions.json.is_empty() {
            let extensions: serde_json::Map<_, _> = serde_json::from_str(&material.extensions.json)
                .map_err(|error| Error::new(error).within(format!("the extensions of material {index}")))?;
            self.extensions_used.extend(extensions.keys().cloned());
            json["extensions"] = extensions.into();
        }
        let scale = if material.normal_scale.is_finite() { material.normal_scale } else { 1.0 };
        let mut textures = Vec::new();
        for (holder, key, texture, used) in [
            ("/pbrMetallicRoughness", "baseColorTexture", &material.colour_texture, json!({})),
            (
                "/pbrMetallicRoughness",
                "metallicRoughnessTexture",
                &material.metallic_roughness_texture,
                json!({}),
            ),
            ("", "normalTexture", &material.normal_texture, json!({ "scale": scale })),
            (
                "",
                "occlusionTexture",
                &material.occlusion_texture,
                json!({ "strength": share(material.occlusion_strength) }),
            ),
            ("", "emissiveTexture", &material.emissive_texture, json!({})),
        ] {
            if let Some((object, texture)) = json.pointer_mut(holder).zip(texture.as_ref()) {
                object[key] = used;
                textures.push((format!("{holder}/{key}"), texture));
            }
        }
        textures.extend(
            material
                .extensions
                .textures
                .iter()
                .map(|(place, texture)| (format!("/extensions{place}"), texture)),
        );
        let mut uv_sets = 0;
        for (place, texture) in textures {
            Limit::UvSets.check(texture.uv_set)?;
            let Some(used) = json.pointer_mut(&place) else { continue };
            tree::set(used, "index", self.add_texture(model, texture, buffer)?);
            if texture.uv_set > 0 {
                tree::set(used, "texCoord", texture.uv_set);
            }
            uv_sets = uv_sets.max(texture.uv_set + 1);
        }
        Ok(Used { index: self.materials.add(json), uv_sets })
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
        let mut json = json!({ "sampler": sampler });
        match EXTENDED_TYPES.into_iter().find(|&(kind, _)| self.images[image]["mimeType"] == kind) {
            None => json["source"] = image.into(),
            Some((_, extension)) => {
                json["extensions"] = json!({ extension: { "source": image } });
                self.extensions_used.insert(extension.to_owned());
                self.extensions_required.insert(extension);
            }
        }
        Ok(self.textures.add(json))
    }

    /// Appends its lists to the document.
    pub fn write(&self, json: &mut Vec<u8>) -> Result<()> {
        list(json, "extensionsUsed", &Vec::from_iter(&self.extensions_used))?;
        list(json, "extensionsRequired", &Vec::from_iter(&self.extensions_required))?;
        list(json, "materials", &self.materials.items)?;
        list(json, "textures", &self.textures.items)?;
        list(json, "samplers", &self.samplers.items)?;
        list(json, "images", &self.images)
    }
}
