//! Meshes, each written once however many models hold it.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use glam::Vec3;
use legwork_model::{Influences, Mesh, Primitive};
use serde_json::{Value, json};

use super::buffer::Buffer;
use super::material::Used;
use crate::error::{Result, fail};
use crate::repair::{self, Repairs};

/// Weights are whole multiples of one part in this many, so that they sum to exactly 1 in any order.
const WEIGHT_STEPS: f32 = (1 << 23) as f32;

#[derive(Default)]
pub(super) struct Meshes {
    pub written: Vec<Value>,
    /// By a mesh's address and the size of its skin.
    stored: BTreeMap<(usize, Option<usize>), Stored>,
}

struct Stored {
    /// Keeps the address from being given to another mesh.
    _mesh: Arc<Mesh>,
    /// Without materials; `None` for one with no triangles.
    primitives: Vec<Option<Value>>,
    /// The written mesh for each choice of materials.
    dressed: BTreeMap<Vec<Option<Used>>, usize>,
}

impl Meshes {
    /// `slots` is the number of joints in its skin. `None` if the mesh has no triangles.
    pub fn add(
        &mut self,
        mesh: &Arc<Mesh>,
        materials: Vec<Option<Used>>,
        slots: Option<usize>,
        buffer: &mut Buffer,
    ) -> Result<Option<usize>> {
        let weights = shape_weights(mesh);
        let stored = match self.stored.entry((Arc::as_ptr(mesh).addr(), slots)) {
            Entry::Occupied(found) => found.into_mut(),
            Entry::Vacant(place) => {
                let stored =
                    mesh.primitives.iter().map(|primitive| store(primitive, weights.len(), slots, buffer));
                let primitives = stored.collect::<Result<_>>()?;
                place.insert(Stored { _mesh: mesh.clone(), primitives, dressed: BTreeMap::new() })
            }
        };
        // three.js animates the shapes of only the first user of a mesh, so each gets its own, on shared data.
        if let Some(&index) = stored.dressed.get(&materials).filter(|_| weights.is_empty()) {
            return Ok(Some(index));
        }
        let mut primitives = Vec::new();
        for ((primitive, json), material) in mesh.primitives.iter().zip(&stored.primitives).zip(&materials) {
            let Some(mut json) = json.clone() else { continue };
            if let Some(material) = material {
                json["material"] = material.index.into();
                if material.is_textured && primitive.uvs.is_empty() {
                    let zeros = primitive.positions.iter().map(|_| [0.0; 2]);
                    json["attributes"]["TEXCOORD_0"] = buffer.attribute(zeros)?.into();
                }
            }
            primitives.push(json);
        }
        if primitives.is_empty() {
            return Ok(None);
        }
        let mut json = json!({ "name": mesh.name, "primitives": primitives });
        if !weights.is_empty() {
            let name =
                |shape: usize| mesh.shape_names.get(shape).cloned().unwrap_or(format!("shape_{shape}"));
            json["extras"] = json!({ "targetNames": (0..weights.len()).map(name).collect::<Vec<_>>() });
            json["weights"] = weights.into();
        }
        stored.dressed.insert(materials, self.written.len());
        self.written.push(json);
        Ok(Some(self.written.len() - 1))
    }
}

/// One rest weight for each blend shape that is written.
pub(super) fn shape_weights(mesh: &Mesh) -> Vec<f32> {
    let count = mesh.primitives.iter().map(|primitive| primitive.shapes.len()).max().unwrap_or(0);
    repair::rest_weights(&mesh.shape_weights, count)
}

fn store(
    primitive: &Primitive,
    shapes: usize,
    slots: Option<usize>,
    buffer: &mut Buffer,
) -> Result<Option<Value>> {
    repair::check(primitive)?;
    if primitive.triangles.is_empty() {
        return Ok(None);
    }
    let count = primitive.positions.len();
    let padded = |list: &[Vec3], buffer: &mut Buffer| {
        buffer.attribute((0..count).map(|vertex| list.get(vertex).copied().unwrap_or_default().to_array()))
    };
    let mut attributes = json!({ "POSITION": padded(&primitive.positions, buffer)? });
    if !primitive.normals.is_empty() {
        let normals = primitive.normals.iter().map(|normal| normal.normalize_or(Vec3::Y).to_array());
        attributes["NORMAL"] = buffer.attribute(normals)?.into();
    }
    if !primitive.uvs.is_empty() {
        attributes["TEXCOORD_0"] = buffer.attribute(primitive.uvs.iter().map(|uv| uv.to_array()))?.into();
    }
    if !primitive.colours.is_empty() {
        let colours = primitive.colours.iter().map(|colour| colour.map(|part| part.clamp(0.0, 1.0)));
        attributes["COLOR_0"] = buffer.attribute(colours)?.into();
    }
    if let Some(slots) = slots {
        let influences = exact_influences(primitive, slots)?;
        attributes["JOINTS_0"] =
            buffer.joints(&influences.iter().map(|four| four.joints).collect::<Vec<_>>()).into();
        attributes["WEIGHTS_0"] = buffer.attribute(influences.iter().map(|four| four.weights))?.into();
    }
    let mut json =
        json!({ "attributes": attributes, "indices": buffer.indices(primitive.triangles.as_flattened()) });

    // Some readers need every target to have the same attributes.
    let turns_normals =
        !primitive.normals.is_empty() && primitive.shapes.iter().any(|shape| !shape.normals.is_empty());
    let mut targets = Vec::new();
    for shape in (0..shapes).map(|shape| primitive.shapes.get(shape)) {
        let mut target = json!({ "POSITION": padded(shape.map_or(&[], |shape| &shape.positions), buffer)? });
        if turns_normals {
            target["NORMAL"] = padded(shape.map_or(&[], |shape| &shape.normals), buffer)?.into();
        }
        targets.push(target);
    }
    if !targets.is_empty() {
        json["targets"] = targets.into();
    }
    Ok(Some(json))
}

/// Each joint once, joint 0 wherever there is no weight, and a sum of exactly 1.
fn exact_influences(primitive: &Primitive, slots: usize) -> Result<Vec<Influences>> {
    let Ok(last) = u16::try_from(slots.saturating_sub(1)) else {
        fail!("a skin of {slots} joints is too large")
    };
    let rigid = Influences { joints: [last, 0, 0, 0], weights: [1.0, 0.0, 0.0, 0.0] };
    let (mut repairs, mut pairs) = (Repairs::default(), Vec::new());
    let exact = |vertex: usize| {
        let given = primitive.influences.get(vertex).unwrap_or(&rigid);
        pairs.clear();
        pairs.extend(given.joints.into_iter().zip(given.weights));
        let Influences { mut joints, weights } = repairs.influences(&mut pairs, given.joints[0]);
        let mut weights = weights.map(|weight| (weight * WEIGHT_STEPS).round() / WEIGHT_STEPS);
        weights[0] = 1.0 - weights[1..].iter().sum::<f32>();
        joints.iter_mut().zip(weights).filter(|&(_, weight)| weight == 0.0).for_each(|(joint, _)| *joint = 0);
        match joints.iter().find(|&&joint| joint > last) {
            Some(joint) => fail!("vertex {vertex} follows joint {joint} of a skin that has only {slots}"),
            None => Ok(Influences { joints, weights }),
        }
    };
    (0..primitive.positions.len()).map(exact).collect()
}
