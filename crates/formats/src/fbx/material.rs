//! Materials, in the physical terms that ufbx maps every shading model to.

use std::collections::BTreeMap;

use legwork_model::{AlphaMode, Material, Model, Texture, TextureWrap};

use crate::error::Result;
use crate::source::Source;

pub(super) fn read(scene: &ufbx::Scene, model: &mut Model, source: &Source) {
    let mut images: BTreeMap<u32, Option<usize>> = BTreeMap::new();
    let mut texture = |map: &ufbx::MaterialMap| {
        let given = map.texture.as_ref()?.file_textures.iter().next()?;
        let image = *images.entry(given.element.typed_id).or_insert_with(|| {
            let name = format!("texture `{}`", given.element.name);
            model.images.push(source.image(name, image_bytes(given, source))?);
            Some(model.images.len() - 1)
        });
        let mut texture = Texture::new(image?);
        for (wrap, mode) in texture.wrap.iter_mut().zip([given.wrap_u, given.wrap_v]) {
            *wrap = if mode == ufbx::WrapMode::Clamp { TextureWrap::Clamp } else { *wrap };
        }
        Some(texture)
    };
    for given in &scene.materials {
        let pbr = &given.pbr;
        let mut material = Material::plain(&*given.element.name, [1.0; 3]);
        material.colour_texture = texture(&pbr.base_color);
        material.normal_texture = texture(&pbr.normal_map);
        material.emissive_texture = texture(&pbr.emission_color);
        // In FBX a texture takes the place of a colour, where in glTF it multiplies it.
        let colour = |map: &ufbx::MaterialMap, factor, texture: &Option<Texture>, otherwise: f32| {
            let ufbx::Vec4 { x, y, z, .. } = map.value_vec4;
            let plain = if map.has_value { [x, y, z].map(share) } else { [otherwise; 3] };
            if texture.is_some() { [1.0; 3] } else { plain }.map(|part| part * number(factor).unwrap_or(1.0))
        };
        let [red, green, blue] = colour(&pbr.base_color, &pbr.base_factor, &material.colour_texture, 0.8);
        let alpha = number(&pbr.opacity).unwrap_or(1.0);
        material.colour = [red, green, blue, alpha];
        material.alpha = if alpha < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
        material.emissive =
            colour(&pbr.emission_color, &pbr.emission_factor, &material.emissive_texture, 0.0);
        material.metallic = number(&pbr.metalness).unwrap_or(material.metallic);
        material.roughness = number(&pbr.roughness).unwrap_or(material.roughness);
        model.materials.push(material);
    }
}

fn number(map: &ufbx::MaterialMap) -> Option<f32> {
    map.has_value.then(|| share(map.value_vec4.x))
}

fn share(value: f64) -> f32 {
    if value > 0.0 { value.min(1.0) as f32 } else { 0.0 }
}

/// Embedded, at its relative path, or else by name beside the model: paths are often the author's own.
fn image_bytes(texture: &ufbx::Texture, source: &Source) -> Result<Vec<u8>> {
    if !texture.content.is_empty() {
        return source.reserve(texture.content.len(), 1).map(|()| texture.content.to_vec());
    }
    let path: &str =
        if texture.relative_filename.is_empty() { &texture.filename } else { &texture.relative_filename };
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    source.neighbour(path).or_else(|error| source.neighbour(name).or(Err(error)))
}
