//! The `.mtl` libraries of an OBJ file. A fault in one costs only looks, so it is a warning.

use std::collections::{BTreeMap, BTreeSet};

use legwork_model::{AlphaMode, Material, Model, Texture};

use crate::limits::Limit;
use crate::source::Source;
use crate::text::{self, Words};

/// What the format gives a material with no `Kd`.
const DEFAULT_COLOUR: [f32; 3] = [0.8; 3];

/// Adds the materials to `model`, and returns the index of each by name.
pub(super) fn read(libraries: &[String], model: &mut Model, source: &Source) -> BTreeMap<String, usize> {
    let mut images = BTreeMap::new();
    for library in libraries.iter().collect::<BTreeSet<_>>() {
        match source.neighbour(library) {
            Ok(bytes) => read_library(&text::decode(&bytes), model, &mut images, source),
            Err(error) => source.warn(format_args!("materials are left out: {error}")),
        }
    }
    model.materials.iter().enumerate().map(|(index, material)| (material.name.clone(), index)).collect()
}

fn read_library(
    text: &str,
    model: &mut Model,
    images: &mut BTreeMap<String, Option<usize>>,
    source: &Source,
) {
    let mut words = Words::new(text);
    while let Some(keyword) = words.next() {
        let rest = words.line_until('\n');
        if keyword.is("newmtl") {
            if let Err(error) = source.tally(Limit::Parts, 1) {
                return source.warn(format_args!("further materials are left out: {error}"));
            }
            model.materials.push(Material::plain(rest, DEFAULT_COLOUR));
        }
        let Some(material) = model.materials.last_mut() else { continue };
        let numbers = rest.split_whitespace().map_while(|word| word.parse::<f32>().ok());
        let shares: Vec<f32> = numbers.map(|value| if value > 0.0 { value.min(1.0) } else { 0.0 }).collect();
        match (keyword.text.to_ascii_lowercase().as_str(), shares.as_slice()) {
            ("kd", &[red, green, blue]) => material.colour[..3].copy_from_slice(&[red, green, blue]),
            ("ke", &[red, green, blue]) => material.emissive = [red, green, blue],
            ("pr", &[roughness]) => material.roughness = roughness,
            ("pm", &[metallic]) => material.metallic = metallic,
            ("d", &[alpha]) if alpha < 1.0 => {
                (material.colour[3], material.alpha) = (alpha, AlphaMode::Blend)
            }
            ("map_kd", _) => {
                // Options such as `-s 1 1 1` come before the name.
                let name =
                    rest.rsplit_once(' ').filter(|_| rest.starts_with('-')).map_or(rest, |(_, name)| name);
                let image = *images.entry(name.to_owned()).or_insert_with(|| {
                    model
                        .images
                        .push(source.image(format_args!("texture `{name}`"), source.neighbour(name))?);
                    Some(model.images.len() - 1)
                });
                material.colour_texture = image.map(Texture::new);
            }
            _ => {}
        }
    }
}
