//! Materials, in the physical terms that ufbx maps every shading model to. Lambert and Phong have no such
//! terms for alpha and metal, so those are read as Blender's importer reads them.

use std::collections::BTreeMap;

use glam::{Affine2, Vec2};
use legwork_model::{AlphaMode, Image, Material, Model, Texture, TextureWrap};
use serde_json::json;

use super::{affine, maps};
use crate::error::{Error, Result};
use crate::source::Source;

/// The name of one of a mesh's sets of texture coordinates, and how a texture lies on it.
pub(super) type Mapping<'a> = (&'a str, Affine2);

/// The sets of coordinates that a material's textures need, the colour's first.
pub(super) fn mappings(material: &ufbx::Material) -> Vec<Mapping<'_>> {
    let (pbr, mut mappings) = (&material.pbr, Vec::new());
    let ([colour, alpha], [metal, rough]) = (colour_maps(material), metal_maps(material));
    let used = [colour.or(alpha), normal_or_bump(material), file(&pbr.emission_color), metal.or(rough)];
    for texture in used.into_iter().flatten() {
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

/// The two textures that glTF holds in one image.
type Pair<'a> = [Option<&'a ufbx::Texture>; 2];

/// Colour and alpha.
fn colour_maps(given: &ufbx::Material) -> Pair<'_> {
    let alpha = [&given.pbr.opacity, &given.fbx.transparency_factor, &given.fbx.transparency_color];
    [file(&given.pbr.base_color), alpha.into_iter().find_map(file)]
}

fn normal_or_bump(given: &ufbx::Material) -> Option<&ufbx::Texture> {
    file(&given.pbr.normal_map).or(file(&given.fbx.bump))
}

/// Metal, and roughness or gloss.
fn metal_maps(given: &ufbx::Material) -> Pair<'_> {
    let pbr = &given.pbr;
    [
        file(&pbr.metalness).or(file(&given.fbx.reflection_factor)),
        file(&pbr.roughness).or(file(&pbr.glossiness)),
    ]
}

/// The model's images, each read or joined once.
struct Images<'a> {
    source: &'a Source<'a>,
    used: &'a mut Vec<Image>,
    /// By a texture's id.
    read: BTreeMap<u32, Option<Image>>,
    /// Indices of the used ones, by what each is for and the ids of its textures.
    made: BTreeMap<(Making, [Option<u32>; 2]), Option<usize>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Making {
    Copy,
    /// A copy, if what lies in the place of a bump map is a normal map.
    Bump,
    WithAlpha,
    Metal {
        is_gloss: bool,
    },
}

impl Images<'_> {
    fn image(&mut self, texture: &ufbx::Texture) -> Option<Image> {
        let name = format!("texture `{}`", texture.element.name);
        let read = || self.source.image(name, image_bytes(texture, self.source));
        self.read.entry(texture.element.typed_id).or_insert_with(read).clone()
    }

    /// It lies on the mesh as the first of `pair` does.
    fn texture(&mut self, making: Making, pair: Pair, mappings: &[Mapping]) -> Option<Texture> {
        let (given, key) = (pair[0].or(pair[1])?, (making, pair.map(|it| Some(it?.element.typed_id))));
        if !self.made.contains_key(&key) {
            let image = self.make(making, pair);
            self.made.insert(key, image.is_some().then_some(self.used.len()));
            self.used.extend(image);
        }
        let mut texture = Texture::new(self.made[&key]?);
        texture.uv_set = mappings.iter().position(|&known| known == mapping(given)).unwrap_or(0);
        for (wrap, mode) in texture.wrap.iter_mut().zip([given.wrap_u, given.wrap_v]) {
            *wrap = if mode == ufbx::WrapMode::Clamp { TextureWrap::Clamp } else { *wrap };
        }
        Some(texture)
    }

    fn make(&mut self, making: Making, pair: Pair) -> Option<Image> {
        let [first, second] = pair.map(|texture| self.image(texture?));
        let joined = match (making, pair) {
            (Making::Copy, _) => return first,
            (Making::Bump, _) => maps::as_normal_map(first?, self.source),
            (_, [Some(one), Some(other)]) if mapping(one).1 != mapping(other).1 => {
                Err(Error::new("it lies on the mesh in another way than the one that it must be joined to"))
            }
            // A colour that cannot be read leaves its plain one showing.
            (Making::WithAlpha, _) if first.is_some() != pair[0].is_some() => return None,
            (Making::WithAlpha, _) => maps::with_alpha(first.as_ref(), &second?, self.source),
            (Making::Metal { is_gloss }, _) => {
                first.as_ref().or(second.as_ref())?;
                maps::metal_and_roughness([first.as_ref(), second.as_ref()], is_gloss, self.source)
            }
        };
        let name = &pair[1].or(pair[0])?.element.name;
        joined.map_err(|error| self.source.warn(format_args!("texture `{name}` is left out: {error}"))).ok()
    }
}

pub(super) fn read(scene: &ufbx::Scene, model: &mut Model, source: &Source) {
    let mut images = Images { source, used: &mut model.images, read: BTreeMap::new(), made: BTreeMap::new() };
    for given in &scene.materials {
        let (pbr, mappings) = (&given.pbr, mappings(given));
        let mut material = Material::plain(&*given.element.name, [1.0; 3]);
        let making = if file(&pbr.normal_map).is_some() { Making::Copy } else { Making::Bump };
        material.normal_texture = images.texture(making, [normal_or_bump(given), None], &mappings);
        material.emissive_texture =
            images.texture(Making::Copy, [file(&pbr.emission_color), None], &mappings);

        let pair @ [colour, alpha] = colour_maps(given);
        let is_shared = colour.zip(alpha).is_some_and(|(one, other)| one.file_index == other.file_index);
        let joined =
            alpha.filter(|_| !is_shared).and_then(|_| images.texture(Making::WithAlpha, pair, &mappings));
        let has_alpha = is_shared || joined.is_some();
        material.colour_texture = joined.or_else(|| images.texture(Making::Copy, [colour, None], &mappings));
        read_numbers(given, colour.is_some() && material.colour_texture.is_some(), &mut material);
        if has_alpha {
            (material.colour[3], material.alpha) = (1.0, AlphaMode::Blend);
        }

        // Blender writes roughness where Phong has its shininess.
        let is_gloss = file(&pbr.roughness).is_none() || given.shader_type == ufbx::ShaderType::FbxPhong;
        let pair = metal_maps(given);
        material.metallic_roughness_texture = images.texture(Making::Metal { is_gloss }, pair, &mappings);
        for (factor, map) in [&mut material.metallic, &mut material.roughness].into_iter().zip(pair) {
            if material.metallic_roughness_texture.is_some()
                && map.and_then(|map| images.image(map)).is_some()
            {
                *factor = 1.0;
            }
        }
        model.materials.push(material);
    }
}

fn read_numbers(given: &ufbx::Material, is_textured: bool, material: &mut Material) {
    use ufbx::ShaderType::{BlenderPhong, FbxLambert, FbxPhong, Unknown};
    let (pbr, fbx) = (&given.pbr, &given.fbx);
    let is_classic = matches!(given.shader_type, Unknown | FbxLambert | FbxPhong | BlenderPhong);
    // In FBX a texture takes the place of a colour, where in glTF it multiplies it.
    let colour = |map: &ufbx::MaterialMap, factor: Option<f32>, is_textured: bool, otherwise: f32| {
        let ufbx::Vec4 { x, y, z, .. } = map.value_vec4;
        let plain = if map.has_value { [x, y, z].map(share) } else { [otherwise; 3] };
        if is_textured { [1.0; 3] } else { plain }.map(|part| part * factor.unwrap_or(1.0))
    };
    let factor = number(&pbr.base_factor).filter(|_| !is_classic);
    let [red, green, blue] = colour(&pbr.base_color, factor, is_textured, 0.8);
    let alpha = if is_classic { classic_alpha(given) } else { number(&pbr.opacity).unwrap_or(1.0) };
    material.colour = [red, green, blue, alpha];
    material.alpha = if alpha < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
    material.emissive =
        colour(&pbr.emission_color, number(&pbr.emission_factor), material.emissive_texture.is_some(), 0.0);
    let strength = pbr.emission_factor.value_vec4.x;
    if strength > 1.0 && strength.is_finite() && material.emissive != [0.0; 3] {
        material.extensions.json =
            json!({ "KHR_materials_emissive_strength": { "emissiveStrength": strength } }).to_string();
    }
    // Maya leaves the factor high on a material whose black reflection shows nothing.
    let reflects = is_classic && colour(&fbx.reflection_color, None, false, 0.0) != [0.0; 3];
    let reflection = number(&fbx.reflection_factor).filter(|_| reflects);
    material.metallic = number(&pbr.metalness).or(reflection).unwrap_or(material.metallic);
    material.roughness = number(&pbr.roughness).unwrap_or(material.roughness);
    let bump = fbx.bump_factor.value_vec4.x as f32;
    if is_classic && material.normal_texture.is_some() && fbx.bump_factor.has_value && bump.is_finite() {
        material.normal_scale = bump;
    }
}

/// Exporters disagree on which of three properties holds it. A factor of exactly 0 or 1 leaves it to the other two.
fn classic_alpha(given: &ufbx::Material) -> f32 {
    let factor = number(&given.fbx.transparency_factor);
    let clear = factor.filter(|&clear| clear > 0.0 && clear < 1.0);
    // The material's own, not its template's.
    let stated = given.element.props.props.iter().find(|property| &*property.name == "Opacity");
    let alpha = clear.map(|clear| 1.0 - clear).or(stated.map(|stated| share(stated.value_vec4.x)));
    // Blender 2.7 gives every opaque material a clear white, which a factor of 0 turns off.
    let colour = number(&given.fbx.transparency_color).filter(|_| factor != Some(0.0));
    alpha.unwrap_or(1.0 - colour.unwrap_or(0.0))
}

fn number(map: &ufbx::MaterialMap) -> Option<f32> {
    map.has_value.then(|| share(map.value_vec4.x))
}

fn share(value: f64) -> f32 {
    if value > 0.0 { value.min(1.0) as f32 } else { 0.0 }
}

/// Embedded, at its relative path, or else by name in the usual places: paths are often the author's own.
fn image_bytes(texture: &ufbx::Texture, source: &Source) -> Result<Vec<u8>> {
    if !texture.content.is_empty() {
        return source.reserve(texture.content.len(), 1).map(|()| texture.content.to_vec());
    }
    let path: &str =
        if texture.relative_filename.is_empty() { &texture.filename } else { &texture.relative_filename };
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    // The FBX SDK unpacks embedded images into a folder named after the file.
    let folders = ["", &format!("{}.fbm/", source.stem()), "textures/", "Textures/"];
    let nearby = || folders.iter().find_map(|folder| source.neighbour(&format!("{folder}{name}")).ok());
    source.neighbour(path).or_else(|error| nearby().ok_or(error))
}
