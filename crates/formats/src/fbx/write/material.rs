//! Looks as Phong materials, the one kind that every importer knows, with their images inside the file.

use legwork_model::{AlphaMode, TextureWrap};

use super::FbxWriter;
use super::mesh::uv_name;
use super::node::{choice, double, number, property, text, triple};
use crate::Picture;
use crate::image::{encode_png, encoded, linear, within_limit};
use crate::pixels::Pixels;
use crate::puppet::{Look, Map};

impl FbxWriter {
    /// Its id. Equal looks are written once.
    pub(super) fn material(&mut self, look: &Look) -> i64 {
        if let Some(&(_, known)) = self.materials.iter().find(|(known, _)| known == look) {
            return known;
        }
        let [metallic, roughness] = mean_finish(look);
        let colour = |name, [r, g, b]: [f32; 3]| triple(name, ["Color", "", "A"], [r, g, b].map(f64::from));
        let [red, green, blue, alpha] = look.colour;
        // As Blender and ufbx turn it back into roughness.
        let shininess = 100.0 * (1.0 - roughness) * (1.0 - roughness);
        let properties = [
            colour("DiffuseColor", [red, green, blue]),
            number("DiffuseFactor", 1.0),
            colour("AmbientColor", [0.0; 3]),
            colour("EmissiveColor", look.emissive),
            number("EmissiveFactor", 1.0),
            colour("TransparentColor", [f32::from(alpha < 1.0); 3]),
            number("TransparencyFactor", 1.0 - alpha),
            double("Opacity", alpha.into()),
            colour("SpecularColor", [1.0; 3]),
            number("SpecularFactor", 0.25),
            number("ShininessExponent", shininess),
            double("Shininess", shininess.into()),
            colour("ReflectionColor", if metallic > 0.0 { [red, green, blue] } else { [0.0; 3] }),
            number("ReflectionFactor", metallic),
        ];
        let name = self.material_names.take(&look.name);
        let material = self.add(["Material", "Material", ""], &name, |it| {
            it.with("Version", 102).with("ShadingModel", "phong").with("MultiLayer", 0).properties(properties)
        });
        if let Some(map) = &look.colour_map {
            let texture = self.add_texture(material, "DiffuseColor", &name, &tinted(map, &name, look.colour));
            if look.alpha != AlphaMode::Opaque {
                self.connect_to_property(texture, material, "TransparentColor");
            }
        }
        if let Some(map) = &look.normal_map {
            self.add_texture(material, "NormalMap", &name, map);
        }
        if let Some(map) = &look.emissive_map {
            let [red, green, blue] = look.emissive;
            self.add_texture(material, "EmissiveColor", &name, &tinted(map, &name, [red, green, blue, 1.0]));
        }
        self.materials.push((look.clone(), material));
        material
    }

    fn add_texture(&mut self, material: i64, input: &str, material_name: &str, map: &Map) -> i64 {
        let (name, file) = (format!("{material_name}_{input}"), map.picture.name());
        let video = self.videos.get(file).copied().unwrap_or_else(|| {
            self.add(["Video", "Video", "Clip"], file, |it| {
                it.with("Type", "Clip")
                    .properties([property("Path", ["KString", "XRefUrl", ""]).field(file)])
                    .with("UseMipMap", 0)
                    .with("Filename", file)
                    .with("RelativeFilename", file)
                    .with("Content", &map.picture.bytes()[..])
            })
        });
        self.videos.insert(file.to_owned(), video);
        // FBX has no mirroring.
        let [u, v] = map.wrap.map(|wrap| i32::from(wrap == TextureWrap::Clamp));
        let is_used = property("UseMaterial", ["bool", "", ""]).field(1);
        let properties =
            [text("UVSet", &uv_name(map.uv_set)), choice("WrapModeU", u), choice("WrapModeV", v), is_used];
        let texture = self.add(["Texture", "Texture", ""], &name, |it| {
            it.with("Type", "TextureVideoClip")
                .with("Version", 202)
                .with("TextureName", &*format!("{}\0\x01Texture", super::plain(&name)))
                .properties(properties)
                .with("Media", &*format!("{file}\0\x01Video"))
                .with("FileName", file)
                .with("RelativeFilename", file)
        });
        self.connect(video, texture);
        self.connect_to_property(texture, material, input);
        texture
    }
}

/// Metal and roughness. Importers disagree on what Phong's maps of these mean, so a map gives its mean.
fn mean_finish(look: &Look) -> [f32; 2] {
    let pixels =
        look.metal_map.as_ref().and_then(|map| Pixels::decode(map.picture.bytes(), within_limit).ok());
    let mean = |channel: usize| {
        pixels.as_ref().map_or(1.0, |pixels| {
            let sum: u64 = pixels.all().map(|pixel| u64::from(pixel[channel])).sum();
            sum as f32 / (255.0 * pixels.size[0] as f32 * pixels.size[1] as f32)
        })
    };
    [look.metallic * mean(2), look.roughness * mean(1)]
}

/// In FBX a texture takes the place of a colour, so the colour goes into its pixels. An image that cannot be
/// decoded stays as it is.
fn tinted(map: &Map, name: &str, tint: [f32; 4]) -> Map {
    let paint = || {
        let pixels = Pixels::decode(map.picture.bytes(), within_limit).ok()?;
        let shade = |channel: usize, value: usize| {
            let (share, factor) = (value as f64 / 255.0, tint[channel]);
            let shaded =
                if channel == 3 { share * f64::from(factor) } else { encoded(linear(share) * factor) };
            (255.0 * shaded).round() as u8
        };
        let shades: [[u8; 256]; 4] =
            std::array::from_fn(|channel| std::array::from_fn(|it| shade(channel, it)));
        let painted = pixels.all().map(|pixel| [0, 1, 2, 3].map(|it| shades[it][usize::from(pixel[it])]));
        encode_png(pixels.size, painted.collect::<Vec<_>>().as_flattened()).ok()
    };
    let painted = (tint != [1.0; 4]).then(paint).flatten();
    Map { picture: painted.map_or(map.picture.clone(), |png| Picture::new(name, png.into())), ..map.clone() }
}
