//! Normalises the skin weights of the document that is kept for writing, since glTF requires that they sum to 1.

use std::collections::BTreeMap;

use legwork_model::Document;
use serde_json::{Value, json};

use super::accessor::Data;
use super::schema::Primitive;
use crate::error::{Error, Result};
use crate::tree::{push, remove, set};

/// How far from 1 each weight that is not zero may take the sum. The glTF specification gives this figure.
const ROUNDING: f32 = 2e-7;
const FLOAT: u32 = 5126;
const VERTICES: u32 = 34962;

/// The sets of weights in Draco data, by its buffer view. Quantising leaves every sum a little off, so only data
/// with a worse fault is here.
pub(super) type Unpacked = BTreeMap<usize, Vec<Vec<[f32; 4]>>>;

/// Gives new lists to each primitive with a faulty vertex. The old ones may have other users, so they stay.
pub(super) fn normalise(whole: &mut Document, unpacked: &Unpacked, data: &Data) -> Result<()> {
    let mut users: BTreeMap<_, Vec<(usize, usize)>> = BTreeMap::new();
    for (mesh, given) in data.document.meshes.iter().enumerate() {
        for (part, given) in given.primitives.iter().enumerate() {
            let draco = given.extensions.draco.as_ref().map(|draco| draco.buffer_view);
            users.entry((draco, accessors(given))).or_default().push((mesh, part));
        }
    }
    let mut tree: Option<Value> = None;
    for ((draco, accessors), users) in users {
        let mut sets = match draco {
            Some(view) => unpacked.get(&view).cloned().unwrap_or_default(),
            None => accessors.iter().map(|&list| data.floats::<4>(list)).collect::<Result<_>>()?,
        };
        if !mend(&mut sets) {
            continue;
        }
        let tree = match &mut tree {
            Some(tree) => tree,
            None => tree.insert(serde_json::from_slice(&whole.json).map_err(Error::new)?),
        };
        for (number, weights) in sets.iter().enumerate() {
            whole.views.push(weights.as_flattened().iter().flat_map(|weight| weight.to_le_bytes()).collect());
            let view = push(tree, "bufferViews", json!({ "target": VERTICES }));
            let list =
                json!({ "bufferView": view, "componentType": FLOAT, "count": weights.len(), "type": "VEC4" });
            let list = push(tree, "accessors", list);
            for (mesh, part) in &users {
                let (place, name) =
                    (format!("/meshes/{mesh}/primitives/{part}"), format!("WEIGHTS_{number}"));
                tree.pointer_mut(&format!("{place}/attributes"))
                    .into_iter()
                    .for_each(|plain| set(plain, &name, list));
                // A reader takes from the plain lists whatever the Draco data does not name.
                tree.pointer_mut(&format!("{place}/extensions/KHR_draco_mesh_compression/attributes"))
                    .map(|packed| remove(packed, &name));
            }
        }
    }
    if let Some(tree) = tree {
        whole.json = tree.to_string().into_bytes();
    }
    Ok(())
}

/// The accessor of each set of weights that has its joints.
fn accessors(given: &Primitive) -> Vec<usize> {
    let list = |kind: &str, set: usize| given.attributes.get(&format!("{kind}_{set}")).copied();
    (0..).map_while(|set| list("JOINTS", set).and(list("WEIGHTS", set))).collect()
}

/// Changes only the faulty vertices, and returns whether there were any. One with no weight follows its first joint.
fn mend(sets: &mut [Vec<[f32; 4]>]) -> bool {
    let usable = |weight: f32| if weight.is_finite() && weight > 0.0 { f64::from(weight) } else { 0.0 };
    let mut is_changed = false;
    for vertex in 0..sets.iter().map(Vec::len).min().unwrap_or(0) {
        let weights = || sets.iter().flat_map(|set| set[vertex]).filter(|&weight| weight != 0.0);
        let slack = ROUNDING * weights().count() as f32;
        if weights().all(|weight| weight > 0.0) && (weights().sum::<f32>() - 1.0).abs() <= slack {
            continue;
        }
        let total: f64 = weights().map(usable).sum();
        for (slot, weight) in sets.iter_mut().flat_map(|set| &mut set[vertex]).enumerate() {
            *weight = if total > 0.0 { (usable(*weight) / total) as f32 } else { f32::from(slot == 0) };
        }
        is_changed = true;
    }
    is_changed
}
