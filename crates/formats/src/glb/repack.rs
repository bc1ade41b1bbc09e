//! Lays a document's data out again in one buffer, without what an edit has left unused.

use std::collections::BTreeSet;

use legwork_model::Document;
use serde_json::{Value, json};

use crate::tree::{all, find, index, push, remove, set, texture_uses};

const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

/// Extensions that point into the lists below only in the ways given there, by how their names begin.
const UNDERSTOOD: [&str; 10] = [
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "KHR_lights_punctual",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_draco_mesh_compression",
    "EXT_mesh_gpu_instancing",
    MESHOPT[0],
    MESHOPT[1],
];

/// Each list with the places that point into it, users first.
const POINTERS: [(&str, &[&str]); 6] = [
    ("meshes", &["nodes/*/mesh"]),
    (
        "materials",
        &["meshes/*/primitives/*/material", "meshes/*/primitives/*/extensions/*/mappings/*/material"],
    ),
    ("textures", &[]),
    ("images", &["textures/*/source", "textures/*/extensions/*/source"]),
    (
        "accessors",
        &[
            "meshes/*/primitives/*/attributes/*",
            "meshes/*/primitives/*/targets/*/*",
            "meshes/*/primitives/*/indices",
            "skins/*/inverseBindMatrices",
            "animations/*/samplers/*/input",
            "animations/*/samplers/*/output",
            "nodes/*/extensions/EXT_mesh_gpu_instancing/attributes/*",
        ],
    ),
    (
        "bufferViews",
        &[
            "accessors/*/bufferView",
            "accessors/*/sparse/*/bufferView",
            "images/*/bufferView",
            "meshes/*/primitives/*/extensions/*/bufferView",
        ],
    ),
];

/// Returns the binary chunk. `added` is the data of the views that follow the document's own.
pub(super) fn repack(json: &mut Value, document: &Document, added: Vec<&[u8]>, prunes: bool) -> Vec<u8> {
    let mut data: Vec<&[u8]> = document.views.iter().map(Vec::as_slice).chain(added).collect();
    // An image that could not be read keeps its URI.
    for (slot, image) in document.images.iter().enumerate() {
        let Some(image) = image.as_ref().filter(|_| json.pointer(&format!("/images/{slot}/uri")).is_some())
        else {
            continue;
        };
        let view = push(json, "bufferViews", json!({}));
        data.push(&image.bytes);
        let entry = &mut json["images"][slot];
        remove(entry, "uri");
        set(entry, "bufferView", view);
        set(entry, "mimeType", &*image.mime_type);
    }
    // An extension that is not understood may point at anything, so then every index stays as it is.
    let is_understood = |name: &Value| {
        UNDERSTOOD.iter().any(|start| name.as_str().is_some_and(|name| name.starts_with(start)))
    };
    if prunes && all(json, "extensionsUsed").iter().all(is_understood) {
        let kept = POINTERS.map(|(list, pointers)| prune(json, list, pointers));
        data = kept[POINTERS.len() - 1].iter().filter_map(|&view| data.get(view).copied()).collect();
    }

    let mut binary = Vec::new();
    for (view, bytes) in all(json, "bufferViews").iter_mut().zip(data) {
        set(view, "buffer", 0);
        set(view, "byteOffset", binary.len());
        set(view, "byteLength", bytes.len());
        binary.extend_from_slice(bytes);
        binary.resize(binary.len().next_multiple_of(4), 0);
        if let Some(extensions) = view.get_mut("extensions").and_then(Value::as_object_mut) {
            extensions.retain(|name, _| !MESHOPT.contains(&name.as_str()));
            if extensions.is_empty() {
                remove(view, "extensions");
            }
        }
    }
    let mut buffer = json!({ "byteLength": binary.len() });
    for key in ["name", "extras"] {
        json.pointer(&format!("/buffers/0/{key}"))
            .cloned()
            .into_iter()
            .for_each(|value| set(&mut buffer, key, value));
    }
    set(json, "buffers", Vec::from_iter((!binary.is_empty()).then_some(buffer)));
    for list in ["extensionsUsed", "extensionsRequired"] {
        if let Some(names) = json.get_mut(list).and_then(Value::as_array_mut) {
            names.retain(|name| !MESHOPT.iter().any(|packing| name == packing));
        }
    }
    // glTF forbids an empty list.
    if let Some(lists) = json.as_object_mut() {
        lists.retain(|key, list| key == "extras" || list.as_array().is_none_or(|list| !list.is_empty()));
    }
    binary
}

/// Drops the items of a list that nothing points at, and returns the old indices of the rest.
fn prune(json: &mut Value, list: &str, pointers: &[&str]) -> Vec<usize> {
    let visit = |json: &mut Value, see: &mut dyn FnMut(&mut Value)| {
        pointers.iter().for_each(|path| find(json, path).into_iter().for_each(&mut *see));
        for material in all(json, "materials").iter_mut().filter(|_| list == "textures") {
            for place in texture_uses(material) {
                material.pointer_mut(&format!("{place}/index")).map(&mut *see);
            }
        }
    };
    let mut used = BTreeSet::new();
    visit(json, &mut |pointer| used.extend(index(pointer)));
    let kept = Vec::from_iter(used);
    visit(json, &mut |pointer| {
        if let Some(old) = index(pointer) {
            *pointer = kept.partition_point(|&other| other < old).into();
        }
    });
    let items = all(json, list);
    let items: Vec<Value> = kept.iter().filter_map(|&old| Some(items.get_mut(old)?.take())).collect();
    set(json, list, items);
    kept
}
