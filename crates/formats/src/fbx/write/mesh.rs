//! A surface's geometry and blend shapes.

use glam::Vec3;

use super::FbxWriter;
use super::node::{Node, number};
use super::paint::dress;
use crate::image::encoded;
use crate::names::Names;
use crate::puppet::{Look, Surface};

const BY_CORNER: &str = "ByPolygonVertex";

/// As Maya names them.
pub(super) fn uv_name(set: usize) -> String {
    format!("map{}", set + 1)
}

fn doubles(vectors: impl IntoIterator<Item = Vec3>, factor: f64) -> Vec<f64> {
    vectors.into_iter().flat_map(|vector| (vector.as_dvec3() * factor).to_array()).collect()
}

fn indices(indices: &[u32]) -> Vec<i32> {
    indices.iter().map(|&index| index as i32).collect()
}

/// A list of values that lie on a mesh.
fn element(kind: &'static str, layer: usize, name: &str, mapping: &str, is_indexed: bool) -> Node {
    Node::new(kind)
        .field(layer as i32)
        .with("Version", 101)
        .with("Name", name)
        .with("MappingInformationType", mapping)
        .with("ReferenceInformationType", if is_indexed { "IndexToDirect" } else { "Direct" })
}

impl FbxWriter {
    /// Gives `model` its mesh and materials, and returns the mesh's id. `unit` is the centimetres in one of its metres.
    pub(super) fn add_geometry(
        &mut self,
        model: i64,
        name: &str,
        surface: &Surface,
        looks: &[Look],
        unit: f64,
    ) -> i64 {
        let (mut materials, mut slots) = (Vec::new(), Vec::new());
        let (looks, paint_uvs) = dress(surface, looks);
        for (patch, look) in surface.patches.iter().zip(&looks) {
            let material = self.material(look);
            let slot = materials.iter().position(|&known| known == material).unwrap_or(materials.len());
            if slot == materials.len() {
                materials.push(material);
                self.connect(material, model);
            }
            slots.extend(patch.triangles.clone().map(|_| slot as i32));
        }
        let corners = || indices(surface.triangles.as_flattened());
        let mut layers = vec![vec![
            element("LayerElementNormal", 0, "", BY_CORNER, false)
                .with("Normals", doubles(surface.corner_normals(), 1.0)),
            // The normals say where it is smooth, but Unreal warns of a mesh that has no smoothing groups.
            element("LayerElementSmoothing", 0, "", "ByPolygon", false)
                .with("Smoothing", vec![1; slots.len()]),
            element("LayerElementMaterial", 0, "", "ByPolygon", true).with("Materials", slots),
        ]];
        if !surface.colours.is_empty() {
            let colours = surface
                .colours
                .iter()
                .flat_map(|&[r, g, b, a]| [encoded(r), encoded(g), encoded(b), a.into()]);
            let element = element("LayerElementColor", 0, "colorSet1", BY_CORNER, true);
            layers[0].push(element.with("Colors", colours.collect::<Vec<_>>()).with("ColorIndex", corners()));
        }
        layers.resize_with(surface.uv_sets.len().max(1), Vec::new);
        let own = surface.uv_sets.iter().map(|uvs| (uvs, corners()));
        let painted = paint_uvs.iter().map(|uvs| (uvs, (0..uvs.len() as i32).collect()));
        for (set, (uvs, order)) in own.chain(painted).enumerate() {
            let uvs: Vec<_> = uvs.iter().flat_map(|uv| uv.as_dvec2().to_array()).collect();
            let element = element("LayerElementUV", set, &uv_name(set), BY_CORNER, true);
            layers[set].push(element.with("UV", uvs).with("UVIndex", order));
        }
        let list = |(layer, elements): (i32, &Vec<Node>)| {
            let entry = |it: &Node| Node::new("LayerElement").with("Type", it.name).with("TypedIndex", layer);
            Node::new("Layer").field(layer).with("Version", 100).children(elements.iter().map(entry))
        };
        let lists: Vec<_> = (0..).zip(&layers).map(list).collect();
        // A polygon's last corner is inverted.
        let polygons = surface.triangles.iter().flat_map(|&[a, b, c]| [a as i32, b as i32, !(c as i32)]);
        let geometry = self.add(["Geometry", "Geometry", "Mesh"], name, |it| {
            it.with("GeometryVersion", 124)
                .with("Vertices", doubles(surface.points.iter().copied(), unit))
                .with("PolygonVertexIndex", polygons.collect::<Vec<_>>())
                .children(layers.into_iter().flatten().chain(lists))
        });
        self.connect(geometry, model);
        geometry
    }

    /// Returns the id of each shape's channel, which holds its weight.
    pub(super) fn add_shapes(&mut self, geometry: i64, name: &str, surface: &Surface, unit: f64) -> Vec<i64> {
        if surface.shapes.is_empty() {
            return Vec::new();
        }
        let deformer = self.add(["Deformer", "Deformer", "BlendShape"], &format!("{name}_shapes"), |it| {
            it.with("Version", 100)
        });
        self.connect(deformer, geometry);
        let (mut names, mut channels) = (Names::default(), Vec::new());
        for shape in &surface.shapes {
            let (name, percent) = (names.take(&shape.name), 100.0 * f64::from(shape.rest));
            let channel = self.add(["Deformer", "SubDeformer", "BlendShapeChannel"], &name, |it| {
                let it = it.with("Version", 100).properties([number("DeformPercent", percent)]);
                it.with("DeformPercent", percent).with("FullWeights", vec![100.0_f64])
            });
            let target = self.add(["Geometry", "Geometry", "Shape"], &name, |it| {
                it.with("Version", 100)
                    .with("Indexes", indices(&shape.points))
                    .with("Vertices", doubles(shape.offsets.iter().copied(), unit))
                    .with("Normals", doubles(shape.normal_offsets.iter().copied(), 1.0))
            });
            self.connect(channel, deformer);
            self.connect(target, channel);
            channels.push(channel);
        }
        channels
    }
}
