//! Meshes, each written once however many models hold it.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use glam::{Vec2, Vec3};
use legwork_model::{Mesh, Primitive};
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
                for name in (0..material.uv_sets).map(|set| format!("TEXCOORD_{set}")) {
                    if json["attributes"].get(&name).is_none() {
                        let zeros = primitive.positions.iter().map(|_| [0.0; 2]);
                        json["attributes"][name] = buffer.attribute(zeros)?.into();
                    }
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
    if !primitive.normals.is_empty() && !primitive.tangents.is_empty() {
        let unit = |&[x, y, z, sign]: &[f32; 4]| {
            Vec3::new(x, y, z).normalize_or(Vec3::X).extend(1f32.copysign(sign)).to_array()
        };
        attributes["TANGENT"] = buffer.attribute(primitive.tangents.iter().map(unit))?.into();
    }
    // Sets are numbered without gaps.
    let sets: Vec<&Vec<Vec2>> = std::iter::once(&primitive.uvs).chain(&primitive.more_uvs).collect();
    let used = sets.iter().rposition(|set| !set.is_empty()).map_or(0, |last| last + 1);
    for (set, uvs) in sets[..used].iter().enumerate() {
        let uvs = (0..count).map(|vertex| uvs.get(vertex).copied().unwrap_or_default().to_array());
        attributes[format!("TEXCOORD_{set}")] = buffer.attribute(uvs)?.into();
    }
    if !primitive.colours.is_empty() {
        let colours = primitive.colours.iter().map(|colour| colour.map(|part| part.clamp(0.0, 1.0)));
        attributes["COLOR_0"] = buffer.attribute(colours)?.into();
    }
    if let Some(slots) = slots {
        let exact = exact_weights(primitive, slots)?;
        for (set, fours) in std::iter::once(&exact.influences).chain(&exact.more_influences).enumerate() {
            attributes[format!("JOINTS_{set}")] =
                buffer.joints(&fours.iter().map(|four| four.joints).collect::<Vec<_>>()).into();
            attributes[format!("WEIGHTS_{set}")] =
                buffer.attribute(fours.iter().map(|four| four.weights))?.into();
        }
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

/// A primitive of nothing but weights: each joint once, joint 0 wherever there is no weight, and a sum of exactly 1.
fn exact_weights(primitive: &Primitive, slots: usize) -> Result<Primitive> {
    let Ok(last) = u16::try_from(slots.saturating_sub(1)) else {
        fail!("a skin of {slots} joints is too large")
    };
    let (mut exact, mut repairs, mut pairs) = (Primitive::default(), Repairs::default(), Vec::new());
    for vertex in 0..primitive.positions.len() {
        pairs.clear();
        pairs.extend(primitive.weights(vertex).map(|(slot, weight)| (slot as u16, weight)));
        // A rigid primitive in a skinned mesh follows the last joint.
        repairs.weights(&mut pairs, primitive.influences.get(vertex).map_or(last, |four| four.joints[0]));
        pairs.iter_mut().for_each(|(_, weight)| *weight = (*weight * WEIGHT_STEPS).round() / WEIGHT_STEPS);
        pairs[0].1 = 1.0 - pairs[1..].iter().map(|&(_, weight)| weight).sum::<f32>();
        pairs.retain(|&(_, weight)| weight > 0.0);
        if let Some((joint, _)) = pairs.iter().find(|&&(joint, _)| joint > last) {
            fail!("vertex {vertex} follows joint {joint} of a skin that has only {slots}");
        }
        exact.push_weights(&pairs);
    }
    Ok(exact)
}
