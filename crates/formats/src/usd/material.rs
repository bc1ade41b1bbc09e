//! Looks as networks of UsdPreviewSurface, which every USD renderer and importer knows.

use legwork_model::{AlphaMode, TextureWrap};

use super::layer::{Content, Prim, Type, Value};
use super::{TEXTURE_FOLDER, uv_name};
use crate::names::identifiers;
use crate::puppet::{Look, Map};

/// A scope at `parent/name` that holds `looks`, and the path of each.
pub(super) fn scope(parent: &str, name: &str, looks: &[Look]) -> (Prim, Vec<String>) {
    let (mut scope, mut paths) = (Prim::new("Scope", name), Vec::new());
    for (look, id) in looks.iter().zip(identifiers(looks.iter().map(|look| &look.name))) {
        let mut network = Network { path: format!("{parent}/{name}/{id}"), shaders: Vec::new() };
        let surface = network.surface(look);
        let mut material = Prim::new("Material", &id).shown_as(&look.name);
        material.add("outputs:surface", Type::TOKEN, network.output("surface", "surface"));
        material.children = std::iter::once(surface).chain(network.shaders).collect();
        scope.children.push(material);
        paths.push(network.path);
    }
    (scope, paths)
}

/// The shaders that feed one material's surface.
struct Network {
    path: String,
    shaders: Vec<Prim>,
}

fn shader(name: &str, id: &str, outputs: &[(&str, Type)]) -> Prim {
    let mut shader = Prim::new("Shader", name);
    shader.set_uniform("info:id", Value::token(id));
    for &(output, kind) in outputs {
        shader.add(&format!("outputs:{output}"), kind, Content::Nothing);
    }
    shader
}

impl Network {
    fn surface(&mut self, look: &Look) -> Prim {
        let mut surface = shader("surface", "UsdPreviewSurface", &[("surface", Type::TOKEN)]);
        let mut input = |name: &str, kind, content| _ = surface.add(&format!("inputs:{name}"), kind, content);
        let number = |value| Content::Plain(Value::floats(Type::FLOAT, [value]));
        let colour = |value: &[f32]| Content::Plain(Value::floats(Type::COLOUR, value[..3].iter().copied()));
        let (rgb, one) = (("rgb", Type::FLOAT3), |channel| (channel, Type::FLOAT));

        if let Some(map) = &look.colour_map {
            self.texture("colour", map, "sRGB", [look.colour, [0.0; 4]], &[rgb, one("a")]);
            input("diffuseColor", Type::COLOUR, self.output("colour", "rgb"));
        } else if look.is_painted {
            input("diffuseColor", Type::COLOUR, self.primvar("displayColor", Type::FLOAT3));
        } else {
            input("diffuseColor", Type::COLOUR, colour(&look.colour));
        }
        if look.alpha != AlphaMode::Opaque {
            let mapped = look.colour_map.as_ref().map(|_| self.output("colour", "a"));
            input("opacity", Type::FLOAT, mapped.unwrap_or(number(look.colour[3])));
        }
        if let AlphaMode::Mask(cutoff) = look.alpha {
            input("opacityThreshold", Type::FLOAT, number(cutoff));
        }
        if let Some(map) = &look.metal_map {
            let scale = [1.0, look.roughness, look.metallic, 1.0];
            self.texture("metal", map, "raw", [scale, [0.0; 4]], &[one("g"), one("b")]);
        }
        for (name, channel, plain) in [("roughness", "g", look.roughness), ("metallic", "b", look.metallic)] {
            let mapped = look.metal_map.as_ref().map(|_| self.output("metal", channel));
            input(name, Type::FLOAT, mapped.unwrap_or(number(plain)));
        }
        if let Some(map) = &look.normal_map {
            // From a pixel's range to a direction's.
            self.texture("normal", map, "raw", [[2.0, 2.0, 2.0, 1.0], [-1.0, -1.0, -1.0, 0.0]], &[rgb]);
            input("normal", Type::FLOAT3.named("normal3f"), self.output("normal", "rgb"));
        }
        if let Some(map) = &look.occlusion_map {
            let strength = look.occlusion_strength;
            self.texture("occlusion", map, "raw", [[strength; 4], [1.0 - strength; 4]], &[one("r")]);
            input("occlusion", Type::FLOAT, self.output("occlusion", "r"));
        }
        let [red, green, blue] = look.emissive;
        if let Some(map) = &look.emissive_map {
            self.texture("glow", map, "sRGB", [[red, green, blue, 1.0], [0.0; 4]], &[rgb]);
            input("emissiveColor", Type::COLOUR, self.output("glow", "rgb"));
        } else if look.emissive != [0.0; 3] {
            input("emissiveColor", Type::COLOUR, colour(&look.emissive));
        }
        surface
    }

    fn output(&self, shader: &str, output: &str) -> Content {
        Content::Connection(format!("{}/{shader}.outputs:{output}", self.path))
    }

    /// The output of a shader that reads a mesh's primvar.
    fn primvar(&mut self, name: &str, kind: Type) -> Content {
        if self.shaders.iter().all(|shader| shader.name != name) {
            let mut reader = shader(name, &format!("UsdPrimvarReader_{}", kind.name), &[("result", kind)]);
            reader.set("inputs:varname", Value::string(name));
            self.shaders.push(reader);
        }
        self.output(name, "result")
    }

    fn texture(
        &mut self,
        name: &str,
        map: &Map,
        colour_space: &str,
        [scale, bias]: [[f32; 4]; 2],
        outputs: &[(&str, Type)],
    ) {
        let mut texture = shader(name, "UsdUVTexture", outputs);
        texture.set(
            "inputs:file",
            Value::words(Type::ASSET, [format!("./{TEXTURE_FOLDER}/{}", map.picture.name())]),
        );
        texture.set("inputs:sourceColorSpace", Value::token(colour_space));
        texture.add("inputs:st", Type::FLOAT2, self.primvar(&uv_name(map.uv_set), Type::FLOAT2));
        for (input, wrap) in ["inputs:wrapS", "inputs:wrapT"].into_iter().zip(map.wrap) {
            let word = match wrap {
                TextureWrap::Repeat => "repeat",
                TextureWrap::Clamp => "clamp",
                TextureWrap::Mirror => "mirror",
            };
            texture.set(input, Value::token(word));
        }
        if (scale, bias) != ([1.0; 4], [0.0; 4]) {
            texture.set("inputs:scale", Value::floats(Type::FLOAT4, scale));
            texture.set("inputs:bias", Value::floats(Type::FLOAT4, bias));
        }
        self.shaders.push(texture);
    }
}
