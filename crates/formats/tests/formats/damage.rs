//! A damaged file gives an error that names it, or a model that is safe to pose and write.

use fastrand::Rng;
use legwork_formats::{load_geometry, write_bvh};
use serde_json::{Value, json};

use crate::support::*;

const MUTATIONS: usize = 1500;

/// Whether the file loaded.
pub fn survive(name: &str, bytes: &[u8]) -> bool {
    if let Ok(level) = load_geometry(name, &Memory(&[(name, bytes)])) {
        let count = level.value.vertices.len();
        assert!(level.value.triangles.as_flattened().iter().all(|&corner| (corner as usize) < count));
    }
    let model = match load(name, bytes) {
        Ok(loaded) => loaded.value,
        Err(error) => {
            assert!(error.to_string().starts_with(name) && !error.cause().is_empty(), "{error:?}");
            return false;
        }
    };
    vertices(&model);
    for (index, clip) in model.clips.iter().enumerate() {
        vertices_at(&model, index, clip.duration / 2.0);
        if clip.frame_count() < 100 {
            _ = write_bvh(&model.skeleton, clip);
        }
    }
    load("out.glb", to_glb(&model).unwrap_or_else(|error| panic!("{name}: {error}"))).unwrap();
    true
}

pub fn mutated(bytes: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..random.usize(1..4) {
        let at = random.usize(..bytes.len());
        match random.u8(..5) {
            0 => bytes[at] = random.u8(..),
            1 => bytes[at] = random.digit(10) as u8,
            2 => bytes[at] = *random.choice(b"-{}\n ,e\xff\x7f\0").unwrap(),
            3 => _ = bytes.remove(at),
            _ => _ = bytes.splice(at..at, *b"99999999"),
        }
    }
    bytes
}

fn samples() -> [(&'static str, Vec<u8>); 5] {
    [
        ("a.bvh", crate::bvh::CLEAN.into()),
        ("a.obj", crate::obj::SQUARE.into()),
        ("a.gltf", crate::gltf_data::packed().text().into()),
        ("a.glb", to_glb(&creature().clean()).unwrap()),
        ("a.fbx", crate::fbx::leg(100.0, true, 40.0).into()),
    ]
}

#[test]
fn files_cut_at_every_byte() {
    for (name, bytes) in samples() {
        let loaded = (0..=bytes.len()).filter(|&length| survive(name, &bytes[..length])).count();
        assert!((1..bytes.len()).contains(&loaded), "{name}");
    }
}

#[test]
fn files_with_changed_bytes() {
    let mut random = Rng::with_seed(1);
    for (name, bytes) in samples() {
        let loaded = (0..MUTATIONS).filter(|_| survive(name, &mutated(&bytes, &mut random))).count();
        assert!((1..MUTATIONS).contains(&loaded), "{name}");
    }
}

/// The JSON pointer of every value below `value`.
fn pointers(value: &Value, above: &str) -> Vec<String> {
    let members: Vec<(String, &Value)> = match value {
        Value::Array(items) => {
            items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect()
        }
        Value::Object(members) => members.iter().map(|(key, member)| (key.clone(), member)).collect(),
        _ => Vec::new(),
    };
    let below = |(key, member): (String, &Value)| {
        let pointer = format!("{above}/{key}");
        pointers(member, &pointer).into_iter().chain([pointer])
    };
    members.into_iter().flat_map(below).collect()
}

#[test]
fn every_value_of_a_gltf_document_replaced_in_turn() {
    let odd =
        json!([0, 1, 2, 3, 5, 256, 5121, -1, 1e39, u32::MAX, u64::MAX, null, [], {}, "VEC4", "CUBICSPLINE"]);
    let mut loaded = 0;
    for gltf in [creature(), crate::gltf_data::packed()] {
        for pointer in pointers(&gltf.json, "") {
            for value in odd.as_array().unwrap() {
                let mut changed = Gltf { json: gltf.json.clone(), bytes: gltf.bytes.clone() };
                *changed.json.pointer_mut(&pointer).unwrap() = value.clone();
                loaded += usize::from(survive("a.gltf", changed.text().as_bytes()));
            }
        }
    }
    assert!(loaded > 0);
}
