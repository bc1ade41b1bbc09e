//! Materials and their images. A fault in a texture costs only looks, so it is a warning.

use glam::{Affine2, Vec2};
use legwork_model::{AlphaMode, Image, Material, Model, Texture, TextureWrap};
use serde::Deserialize;
use serde_json::Value;

use super::accessor::Data;
use super::container;
use super::schema::{self, Glossy, TextureUse};
use crate::error::{Result, entry, fail};
use crate::image::{EXTENDED_TYPES, wrap_code};
use crate::limits::Limit;
use crate::tree;

const NEAREST: u32 = 9728;

/// One of a primitive's sets of texture coordinates, and how a texture lies on it. Each that a material uses
/// becomes a set of its own, with the transform applied.
pub(super) type Mapping = (usize, Affine2);

/// Each of the file's images, if it can be read.
pub(super) fn images(data: &Data) -> Vec<Option<Image>> {
    let images = data.document.images.iter().enumerate();
    images
        .map(|(index, image)| data.source.image(format_args!("image {index}"), image_bytes(image, data)))
        .collect()
}

/// Returns the mappings of each material.
pub(super) fn read(data: &Data, images: &[Option<Image>], model: &mut Model) -> Vec<Vec<Mapping>> {
    let images = images.iter().map(|image| {
        model.images.push(image.clone()?);
        Some(model.images.len() - 1)
    });
    let images: Vec<Option<usize>> = images.collect();
    let mappings;
    (model.materials, mappings) =
        data.document.materials.iter().map(|given| material(given, &images, data)).unzip();
    mappings
}

fn image_bytes(image: &schema::Image, data: &Data) -> Result<Vec<u8>> {
    match (&image.uri, image.buffer_view) {
        (Some(uri), _) => container::resolve(uri, data.source),
        (None, Some(view)) => {
            let bytes = data.view(view)?;
            data.source.reserve(bytes.len(), 1).map(|()| bytes.to_vec())
        }
        (None, None) => fail!("it has no data"),
    }
}

fn material(given: &schema::Material, images: &[Option<usize>], data: &Data) -> (Material, Vec<Mapping>) {
    let mut material = Material::plain(given.name.clone().unwrap_or_default(), [1.0; 3]);
    let pbr = &given.pbr_metallic_roughness;
    let glossy = Glossy::deserialize(&given.extensions["KHR_materials_pbrSpecularGlossiness"]).ok();
    (material.colour, material.metallic, material.roughness) = match &glossy {
        Some(glossy) => {
            (glossy.diffuse_factor.unwrap_or([1.0; 4]), 0.0, 1.0 - glossy.glossiness_factor.unwrap_or(1.0))
        }
        None => (
            pbr.base_color_factor.unwrap_or([1.0; 4]),
            pbr.metallic_factor.unwrap_or(1.0),
            pbr.roughness_factor.unwrap_or(1.0),
        ),
    };
    material.emissive = given.emissive_factor;
    material.double_sided = given.double_sided;
    material.alpha = match given.alpha_mode.as_str() {
        "MASK" => AlphaMode::Mask(given.alpha_cutoff.unwrap_or(0.5)),
        "BLEND" => AlphaMode::Blend,
        _ => AlphaMode::Opaque,
    };
    material.normal_scale = given.normal_texture.as_ref().and_then(|used| used.scale).unwrap_or(1.0);
    material.occlusion_strength =
        given.occlusion_texture.as_ref().and_then(|used| used.strength).unwrap_or(1.0);

    let mut mappings = Vec::new();
    let mut texture = |used: Option<&TextureUse>| {
        texture(used?, &mut mappings, images, data).unwrap_or_else(|error| {
            data.source.warn(format_args!("material `{}`: a texture is left out: {error}", material.name));
            None
        })
    };
    // The colour's comes first, to get set 0.
    let diffuse = glossy.as_ref().and_then(|glossy| glossy.diffuse_texture.as_ref());
    material.colour_texture = texture(diffuse.or(pbr.base_color_texture.as_ref()));
    material.normal_texture = texture(given.normal_texture.as_ref());
    material.metallic_roughness_texture = texture(pbr.metallic_roughness_texture.as_ref());
    material.emissive_texture = texture(given.emissive_texture.as_ref());
    material.occlusion_texture = texture(given.occlusion_texture.as_ref());

    // Any other kind may point at parts of the document that a model does not have.
    let looks =
        given.extensions.as_object().into_iter().flatten().filter(|(name, _)| name.contains("_materials_"));
    let mut extensions = Value::Object(looks.map(|(name, value)| (name.clone(), value.clone())).collect());
    for pointer in tree::texture_uses(&extensions) {
        let used = extensions.pointer(&pointer).and_then(|used| TextureUse::deserialize(used).ok());
        if let Some(texture) = texture(used.as_ref()) {
            material.extensions.textures.push((pointer.clone(), texture));
            let Some(used) = extensions.pointer_mut(&pointer) else { continue };
            ["index", "texCoord", "extensions"].into_iter().for_each(|key| _ = tree::remove(used, key));
        } else if let Some((holder, key)) = pointer.rsplit_once('/') {
            extensions.pointer_mut(holder).map(|holder| tree::remove(holder, key));
        }
    }
    if extensions.as_object().is_some_and(|all| !all.is_empty()) {
        material.extensions.json = extensions.to_string();
    }
    (material, mappings)
}

fn mapping(used: &TextureUse) -> Mapping {
    let Some(change) = &used.extensions.transform else { return (used.tex_coord, Affine2::IDENTITY) };
    let scale = change.scale.map_or(Vec2::ONE, Vec2::from);
    let transform = Affine2::from_scale_angle_translation(scale, -change.rotation, change.offset.into());
    (change.tex_coord.unwrap_or(used.tex_coord), transform)
}

fn texture(
    used: &TextureUse,
    mappings: &mut Vec<Mapping>,
    images: &[Option<usize>],
    data: &Data,
) -> Result<Option<Texture>> {
    let given = entry(&data.document.textures, used.index, "texture")?;
    let extended = EXTENDED_TYPES.iter().find_map(|(_, name)| tree::index(&given.extensions[name]["source"]));
    let Some(image) = given.source.or(extended) else { fail!("it has no image of a known kind") };
    let Some(mut texture) = entry(images, image, "image")?.map(Texture::new) else { return Ok(None) };
    texture.uv_set = mappings.iter().position(|&known| known == mapping(used)).unwrap_or(mappings.len());
    if texture.uv_set == mappings.len() {
        Limit::UvSets.check(mappings.len() + 1)?;
        mappings.push(mapping(used));
    }
    if let Some(sampler) = given.sampler {
        let sampler = entry(&data.document.samplers, sampler, "sampler")?;
        texture.wrap = [sampler.wrap_s, sampler.wrap_t].map(|code| {
            let known = [TextureWrap::Clamp, TextureWrap::Mirror]
                .into_iter()
                .find(|&wrap| Some(wrap_code(wrap)) == code);
            known.unwrap_or(TextureWrap::Repeat)
        });
        texture.nearest = sampler.mag_filter == Some(NEAREST);
    }
    Ok(Some(texture))
}
