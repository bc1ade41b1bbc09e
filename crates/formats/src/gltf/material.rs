//! Materials and their images. A fault in a texture costs only looks, so it is a warning.

use glam::{Affine2, Vec2};
use legwork_model::{AlphaMode, Material, Model, Texture, TextureWrap};

use super::accessor::Data;
use super::container;
use super::schema::{self, TextureUse};
use crate::error::{Result, entry, fail};
use crate::image::wrap_code;

const NEAREST: u32 = 9728;

pub(super) fn read(data: &Data, model: &mut Model) {
    let images = data.document.images.iter().enumerate().map(|(index, image)| {
        model.images.push(data.source.image(format_args!("image {index}"), image_bytes(image, data))?);
        Some(model.images.len() - 1)
    });
    let images: Vec<Option<usize>> = images.collect();
    model.materials = data.document.materials.iter().map(|given| material(given, &images, data)).collect();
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

fn material(given: &schema::Material, images: &[Option<usize>], data: &Data) -> Material {
    let mut material = Material::plain(given.name.clone().unwrap_or_default(), [1.0; 3]);
    let pbr = &given.pbr_metallic_roughness;
    (material.colour, material.metallic, material.roughness) = match &given.extensions.glossy {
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
    let textures = texture_uses(given).map(|used| {
        let found = used.map_or(Ok(None), |used| texture(used, given, images, data));
        found.unwrap_or_else(|error| {
            data.source.warn(format_args!("material `{}`: a texture is left out: {error}", material.name));
            None
        })
    });
    [
        material.colour_texture,
        material.normal_texture,
        material.metallic_roughness_texture,
        material.emissive_texture,
        material.occlusion_texture,
    ] = textures;
    material
}

/// From the most to the least visible.
fn texture_uses(material: &schema::Material) -> [Option<&TextureUse>; 5] {
    let pbr = &material.pbr_metallic_roughness;
    let diffuse = material.extensions.glossy.as_ref().and_then(|glossy| glossy.diffuse_texture.as_ref());
    [
        diffuse.or(pbr.base_color_texture.as_ref()),
        material.normal_texture.as_ref(),
        pbr.metallic_roughness_texture.as_ref(),
        material.emissive_texture.as_ref(),
        material.occlusion_texture.as_ref(),
    ]
}

/// A primitive keeps one set of texture coordinates: that of the most visible texture, transformed.
pub(super) fn uv_mapping(material: &schema::Material) -> (usize, Affine2) {
    texture_uses(material).into_iter().flatten().next().map(mapping).unwrap_or_default()
}

fn mapping(used: &TextureUse) -> (usize, Affine2) {
    let Some(change) = &used.extensions.transform else { return (used.tex_coord, Affine2::IDENTITY) };
    let scale = change.scale.map_or(Vec2::ONE, Vec2::from);
    let transform = Affine2::from_scale_angle_translation(scale, -change.rotation, change.offset.into());
    (change.tex_coord.unwrap_or(used.tex_coord), transform)
}

fn texture(
    used: &TextureUse,
    material: &schema::Material,
    images: &[Option<usize>],
    data: &Data,
) -> Result<Option<Texture>> {
    if mapping(used) != uv_mapping(material) {
        fail!("it needs a second set of texture coordinates");
    }
    let given = entry(&data.document.textures, used.index, "texture")?;
    let Some(image) = given.source else { fail!("it has no PNG or JPEG image") };
    let Some(mut texture) = entry(images, image, "image")?.map(Texture::new) else { return Ok(None) };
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
