//! Files in memory, a glTF builder, and measures of a model.

use std::io;
use std::path::Path;

use base64::prelude::*;
use glam::{Affine3A, Vec3};
use legwork_formats::{Error, Files, GlbWriter, Loaded, load_model};
use legwork_model::Model;
use serde_json::{Value, json};

/// A grey picture of one pixel.
pub const PNG: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg==";

pub struct Memory<'a>(pub &'a [(&'a str, &'a [u8])]);

impl Files for Memory<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let found = self.0.iter().find(|(name, _)| Path::new(name) == path);
        found.map(|(_, bytes)| bytes.to_vec()).ok_or(io::ErrorKind::NotFound.into())
    }
}

pub fn load(name: &str, bytes: impl AsRef<[u8]>) -> Result<Loaded<Model>, Error> {
    load_model(name, &Memory(&[(name, bytes.as_ref())]))
}

/// A model that must load without a warning.
#[track_caller]
pub fn clean(name: &str, bytes: impl AsRef<[u8]>) -> Model {
    let loaded = load(name, bytes).unwrap();
    assert_eq!(loaded.warnings, [""; 0]);
    loaded.value
}

/// Every clip is its own animation.
pub fn to_glb(model: &Model) -> Result<Vec<u8>, Error> {
    let mut glb = GlbWriter::new();
    let nodes = glb.add_model(model, None);
    model.clips.iter().for_each(|clip| glb.add_clip(&clip.name, clip, &nodes));
    glb.finish()
}

/// World matrices in one of the model's clips.
pub fn matrices(model: &Model, clip: usize, time: f32) -> Vec<Affine3A> {
    let (mut locals, mut matrices) = (Vec::new(), Vec::new());
    model.clips[clip].sample(&model.skeleton, time, &mut locals);
    model.skeleton.model_matrices(&locals, &mut matrices);
    matrices
}

pub fn joint(model: &Model, name: &str) -> usize {
    model.skeleton.named(name).next().unwrap_or_else(|| panic!("no joint is named {name}"))
}

pub fn names(model: &Model) -> Vec<&str> {
    model.skeleton.joints().iter().map(|joint| joint.name.as_str()).collect()
}

pub fn resting(model: &Model, name: &str) -> Vec3 {
    model.skeleton.rest_position(joint(model, name))
}

/// Where a joint is in the first clip.
pub fn moving(model: &Model, name: &str, time: f32) -> Vec3 {
    matrices(model, 0, time)[joint(model, name)].translation.into()
}

pub fn vertices(model: &Model) -> Vec<Vec3> {
    model.posed(model.skeleton.rest_matrices()).into_iter().flat_map(|part| part.positions).collect()
}

/// Skinned and shaped vertices in one of the model's clips.
pub fn vertices_at(model: &Model, clip: usize, time: f32) -> Vec<Vec3> {
    let parts = model.posed_with_shapes(&matrices(model, clip, time), |instance, shape| {
        let track = model.clips[clip]
            .shapes
            .iter()
            .find(|track| (track.joint, track.shape) == (instance.joint, shape));
        track.map_or(model.meshes[instance.mesh].shape_weights[shape], |track| track.weight.sample(time))
    });
    parts.into_iter().flat_map(|part| part.positions).collect()
}

#[track_caller]
pub fn assert_near(found: Vec3, wanted: impl Into<Vec3>) {
    let wanted = wanted.into();
    assert!(found.abs_diff_eq(wanted, 1e-4), "found {found}, wanted {wanted}");
}

#[track_caller]
pub fn assert_says(message: impl ToString, wanted: &str) {
    let message = message.to_string();
    assert!(message.contains(wanted), "`{message}` does not say `{wanted}`");
}

/// Builds a `.gltf` file with one embedded buffer.
pub struct Gltf {
    pub json: Value,
    pub bytes: Vec<u8>,
}

impl Gltf {
    pub fn new(nodes: Value) -> Self {
        let json =
            json!({ "asset": { "version": "2.0" }, "nodes": nodes, "accessors": [], "bufferViews": [] });
        Self { json, bytes: Vec::new() }
    }

    /// With one mesh: a triangle of the points (0, 1, 0), (1, 0, 0) and (0, 0, 1).
    pub fn with_triangle(nodes: Value) -> Self {
        let mut gltf = Self::new(nodes);
        let positions = gltf.floats("VEC3", 3, &[0., 1., 0., 1., 0., 0., 0., 0., 1.]);
        gltf.json["meshes"] = json!([{ "primitives": [{ "attributes": { "POSITION": positions } }] }]);
        gltf
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// Gives all three vertices of the triangle the same joints and weights.
    pub fn weigh(&mut self, set: usize, joints: [u8; 4], weights: [f32; 4]) {
        let view = self.view(&joints.repeat(3));
        let joints =
            self.accessor(json!({ "bufferView": view, "componentType": 5121, "type": "VEC4", "count": 3 }));
        let weights = self.floats("VEC4", 3, &weights.repeat(3));
        self.primitive()["attributes"][format!("JOINTS_{set}")] = joints.into();
        self.primitive()["attributes"][format!("WEIGHTS_{set}")] = weights.into();
    }

    /// Makes an animation of node 0 the only one.
    pub fn animate(&mut self, path: &str, interpolation: &str, times: &[f32], values: &[f32]) {
        let (kind, width) = match path {
            "rotation" => ("VEC4", 4),
            "weights" => ("SCALAR", 1),
            _ => ("VEC3", 3),
        };
        let (input, output) =
            (self.floats("SCALAR", times.len(), times), self.floats(kind, values.len() / width, values));
        self.json["animations"] = json!([{
            "samplers": [{ "input": input, "output": output, "interpolation": interpolation }],
            "channels": [{ "sampler": 0, "target": { "node": 0, "path": path } }],
        }]);
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len() });
        self.bytes.extend(bytes);
        push(&mut self.json["bufferViews"], view)
    }

    pub fn accessor(&mut self, accessor: Value) -> usize {
        push(&mut self.json["accessors"], accessor)
    }

    pub fn floats(&mut self, kind: &str, count: usize, values: &[f32]) -> usize {
        let view = self.view(&values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>());
        self.accessor(json!({ "bufferView": view, "componentType": 5126, "type": kind, "count": count }))
    }

    pub fn text(&self) -> String {
        let mut json = self.json.clone();
        let uri = format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(&self.bytes));
        json["buffers"] = json!([{ "uri": uri, "byteLength": self.bytes.len() }]);
        json.to_string()
    }

    pub fn load(&self) -> Result<Loaded<Model>, Error> {
        load("a.gltf", self.text())
    }

    #[track_caller]
    pub fn clean(&self) -> Model {
        clean("a.gltf", self.text())
    }
}

fn push(list: &mut Value, item: Value) -> usize {
    let list = list.as_array_mut().unwrap();
    list.push(item);
    list.len() - 1
}

/// A skinned, textured triangle with two blend shapes and a clip.
pub fn creature() -> Gltf {
    let mut gltf = Gltf::with_triangle(json!([
        { "name": "hip", "translation": [0, 2, 0], "children": [1] },
        { "name": "knee", "rotation": [0, 0.6, 0, 0.8], "scale": [1, 2, 1] },
        { "name": "body", "mesh": 0, "skin": 0 },
    ]));
    gltf.weigh(0, [0, 1, 0, 0], [0.25, 0.75, 0.0, 0.0]);
    let offsets = gltf.floats("VEC3", 3, &[0.5; 9]);
    let (normals, uvs) = (gltf.floats("VEC3", 3, &[0., 1., 0.].repeat(3)), gltf.floats("VEC2", 3, &[0.5; 6]));
    let primitive = gltf.primitive();
    (primitive["attributes"]["NORMAL"], primitive["attributes"]["TEXCOORD_0"]) = (normals.into(), uvs.into());
    primitive["targets"] = json!([{ "POSITION": offsets }, { "POSITION": normals, "NORMAL": offsets }]);
    primitive["material"] = 0.into();
    gltf.json["meshes"][0]["weights"] = json!([0.0, 0.5]);
    gltf.json["meshes"][0]["extras"] = json!({ "targetNames": ["smile", "blink"] });
    gltf.json["skins"] = json!([{ "joints": [0, 1] }]);
    gltf.json["images"] = json!([{ "uri": format!("data:image/png;base64,{PNG}") }]);
    gltf.json["samplers"] = json!([{ "magFilter": 9728, "wrapS": 33071 }]);
    gltf.json["textures"] = json!([{ "source": 0, "sampler": 0 }]);
    gltf.json["materials"] = json!([{
        "name": "hide", "alphaMode": "MASK", "doubleSided": true,
        "pbrMetallicRoughness": { "baseColorFactor": [0.5, 0.25, 1, 1], "baseColorTexture": { "index": 0 } },
    }]);
    gltf.animate("rotation", "LINEAR", &[0.0, 1.0], &[0., 0., 0., 1., 0.6, 0., 0., 0.8]);
    gltf
}

/// The document and the binary chunk of a GLB file.
pub fn opened(glb: &[u8]) -> (Value, &[u8]) {
    let length = u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
    (serde_json::from_slice(&glb[20..20 + length]).unwrap(), glb.get(28 + length..).unwrap_or_default())
}
