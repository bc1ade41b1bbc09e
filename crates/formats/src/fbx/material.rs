//! Materials, in the physical terms that ufbx maps every shading model to. Lambert and Phong have no such
//! terms for alpha and metal, so those are read as Blender's importer reads them.

use std::collections::BTreeMap;

use glam::{Affine2, Vec2};
use legwork_model::{AlphaMode, Material, Model, Texture, TextureWrap};
use serde_json::json;

use super::affine;
use crate::error::Result;
use crate::source::Source;

/// The name of one of a mesh's sets of texture coordinates, and how a texture lies on it.
pub(super) type Mapping<'a> = (&'a str, Affine2);

/// The sets of coordinates that a material's textures need, the colour's first.
pub(super) fn mappings(material: &ufbx::Material) -> Vec<Mapping<'_>> {
    let (pbr, mut mappings) = (&material.pbr, Vec::new());
    for texture in [&pbr.base_color, &pbr.normal_map, &pbr.emission_color].into_iter().filter_map(file) {
        if !mappings.contains(&mapping(texture)) {
            mappings.push(mapping(texture));
        }
    }
    mappings
}

fn mapping(texture: &ufbx::Texture) -> Mapping<'_> {
    let full = affine(&texture.texture_to_uv);
    let flat = [full.x_axis, full.y_axis, full.translation].map(|axis| axis.truncate().as_vec2());
    let flat = Some(Affine2::from_cols_array_2d(&flat.map(Vec2::into)));
    (&texture.uv_set, flat.filter(|flat| texture.has_uv_transform && flat.is_finite()).unwrap_or_default())
}

pub(super) fn file(map: &ufbx::MaterialMap) -> Option<&ufbx::Texture> {
    map.texture.as_ref()?.file_textures.first().map(|texture| &**texture)
}

pub(super) fn read(scene: &ufbx::Scene, model: &mut Model, source: &Source) {
    let mut images: BTreeMap<u32, Option<usize>> = BTreeMap::new();
    let mut texture = |map: &ufbx::MaterialMap, mappings: &[Mapping]| {
        let given = file(map)?;
        let image = *images.entry(given.element.typed_id).or_insert_with(|| {
            let name = format!("texture `{}`", given.element.name);
            model.images.push(source.image(name, image_bytes(given, source))?);
            Some(model.images.len() - 1)
        });
        let mut texture = Texture::new(image?);
        texture.uv_set = mappings.iter().position(|&known| known == mapping(given)).unwrap_or(0);
        for (wrap, mode) in texture.wrap.iter_mut().zip([given.wrap_u, given.wrap_v]) {
            *wrap = if mode == ufbx::WrapMode::Clamp { TextureWrap::Clamp } else { *wrap };
        }
        Some(texture)
    };
    for given in &scene.materials {
        let (pbr, mappings) = (&given.pbr, mappings(given));
        let mut material = Material::plain(&*given.element.name, [1.0; 3]);
        material.colour_texture = texture(&pbr.base_color, &mappings);
        material.normal_texture = texture(&pbr.normal_map, &mappings);
        material.emissive_texture = texture(&pbr.emission_color, &mappings);
        read_numbers(given, &mut material);
        read_lone_maps(given, &mut material, source);
        model.materials.push(material);
    }
}

fn read_numbers(given: &ufbx::Material, material: &mut Material) {
    use ufbx::ShaderType::{BlenderPhong, FbxLambert, FbxPhong, Unknown};
    let (pbr, fbx) = (&given.pbr, &given.fbx);
    let is_classic = matches!(given.shader_type, Unknown | FbxLambert | FbxPhong | BlenderPhong);
    // In FBX a texture takes the place of a colour, where in glTF it multiplies it.
    let colour = |map: &ufbx::MaterialMap, factor: Option<f32>, texture: &Option<Texture>, otherwise: f32| {
        let ufbx::Vec4 { x, y, z, .. } = map.value_vec4;
        let plain = if map.has_value { [x, y, z].map(share) } else { [otherwise; 3] };
        if texture.is_some() { [1.0; 3] } else { plain }.map(|part| part * factor.unwrap_or(1.0))
    };
    let factor = number(&pbr.base_factor).filter(|_| !is_classic);
    let [red, green, blue] = colour(&pbr.base_color, factor, &material.colour_texture, 0.8);
    let alpha = if is_classic { classic_alpha(given) } else { number(&pbr.opacity).unwrap_or(1.0) };
    material.colour = [red, green, blue, alpha];
    material.alpha = if alpha < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
    material.emissive =
        colour(&pbr.emission_color, number(&pbr.emission_factor), &material.emissive_texture, 0.0);
    let strength = pbr.emission_factor.value_vec4.x;
    if strength > 1.0 && strength.is_finite() && material.emissive != [0.0; 3] {
        material.extensions.json =
            json!({ "KHR_materials_emissive_strength": { "emissiveStrength": strength } }).to_string();
    }
    // Maya leaves the factor high on a material whose black reflection shows nothing.
    let reflects = is_classic && colour(&fbx.reflection_color, None, &None, 0.0) != [0.0; 3];
    let reflection = number(&fbx.reflection_factor).filter(|_| reflects);
    material.metallic = number(&pbr.metalness).or(reflection).unwrap_or(material.metallic);
    material.roughness = number(&pbr.roughness).unwrap_or(material.roughness);
    let bump = fbx.bump_factor.value_vec4.x as f32;
    if is_classic && material.normal_texture.is_some() && fbx.bump_factor.has_value && bump.is_finite() {
        material.normal_scale = bump;
    }
}

/// Exporters disagree on which of three properties holds it. A factor of exactly 0 or 1 is taken as unset.
fn classic_alpha(given: &ufbx::Material) -> f32 {
    let clear = number(&given.fbx.transparency_factor).filter(|&clear| clear > 0.0 && clear < 1.0);
    // The material's own, not its template's.
    let stated = given.element.props.props.iter().find(|property| &*property.name == "Opacity");
    let alpha = clear.map(|clear| 1.0 - clear).or(stated.map(|stated| share(stated.value_vec4.x)));
    alpha.unwrap_or(1.0 - number(&given.fbx.transparency_color).unwrap_or(0.0))
}

/// glTF keeps alpha in the colour's image, and metal and roughness together in another.
fn read_lone_maps(given: &ufbx::Material, material: &mut Material, source: &Source) {
    let (pbr, fbx) = (&given.pbr, &given.fbx);
    let mut alpha =
        [&pbr.opacity, &fbx.transparency_factor, &fbx.transparency_color].into_iter().find_map(file);
    if alpha
        .take_if(|alpha| file(&pbr.base_color).is_some_and(|it| it.file_index == alpha.file_index))
        .is_some()
    {
        (material.colour[3], material.alpha) = (1.0, AlphaMode::Blend);
    }
    for (kind, texture) in
        [("alpha", alpha), ("metal", file(&pbr.metalness)), ("roughness", file(&pbr.roughness))]
    {
        if texture.is_some() {
            let name = &material.name;
            source.warn(format_args!(
                "material `{name}`: its {kind} texture is left out: glTF has none that stands alone"
            ));
        }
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
