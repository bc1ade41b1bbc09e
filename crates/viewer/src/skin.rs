//! The actors' meshes at one frame, skinned on the CPU, as plain numbers for a GPU.

use std::ops::Range;

use glam::Vec3;
use legwork_model::{AlphaMode, Image, Instance};

use crate::overlays::Switch;
use crate::{Actor, Viewer};

/// How many vertices are skinned for one picture: about 10 ms of work. Further actors are stick figures.
const MOST_VERTICES: usize = 400_000;
/// A blended material fainter than this is left out; any other is drawn opaque.
const FAINTEST: f32 = 0.3;
/// The linear colour of a mesh with no material, as in preview.png.
const CLAY: Vec3 = Vec3::new(0.55, 0.42, 0.33);

#[derive(Default)]
pub(crate) struct Skins<'a> {
    /// A position in level space, a normal or zero, a linear colour and texture coordinates.
    pub vertices: Vec<[f32; 11]>,
    pub corners: Vec<u32>,
    /// Stretches of `corners`, each with the image that multiplies its colour.
    pub batches: Vec<(Range<u32>, Option<&'a Image>)>,
    /// The actors that should be seen but are not here: they have no mesh, or there was no time for them.
    pub left_out: Vec<usize>,
}

impl<'a> Skins<'a> {
    pub fn of(viewer: &'a Viewer) -> Self {
        let (mut skins, frame) = (Self::default(), viewer.frame());
        let [has_skin, has_parts] = [Switch::Skin, Switch::Parts].map(|switch| viewer.switches.is_on(switch));
        let Some(show) = viewer.show().filter(|_| has_skin || has_parts) else { return skins };
        let add = if has_skin { Self::add_skin } else { Self::add_parts };
        let target = viewer.camera.target();
        let gap = |index: usize| {
            if index == viewer.chosen { 0.0 } else { show.actors[index].pelvis(frame).distance(target) }
        };
        let mut nearest_first: Vec<_> = show.present(frame).map(|(index, _)| (gap(index), index)).collect();
        nearest_first.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, index) in nearest_first {
            let before = skins.vertices.len();
            if before < MOST_VERTICES {
                add(&mut skins, &show.actors[index], frame);
            }
            if skins.vertices.len() == before {
                skins.left_out.push(index);
            }
        }
        skins
    }

    fn add_parts(&mut self, actor: &'a Actor, frame: usize) {
        let start = self.corners.len() as u32;
        for (corners, ink) in actor.parts(frame) {
            // Squaring is near enough to sRGB for a colour that only tells parts apart.
            let [red, green, blue] =
                ink.0.map(|channel| f32::from(channel) / 255.0).map(|value| value * value);
            self.corners.extend((self.vertices.len() as u32..).take(3));
            self.vertices
                .extend(corners.map(|at| [at.x, at.y, at.z, 0.0, 0.0, 0.0, red, green, blue, 0.0, 0.0]));
        }
        self.batches.push((start..self.corners.len() as u32, None));
    }

    fn add_skin(&mut self, actor: &'a Actor, frame: usize) {
        let (model, moment) = (&actor.character().model, actor.at(frame));
        let root = moment.root.to_affine();
        let matrices: Vec<_> = (0..model.skeleton.len())
            .map(|joint| root * moment.pose.matrix(&model.skeleton, joint))
            .collect();
        let weight = |instance: &Instance, shape: usize| {
            let posed = actor.character().rig.shape_weight(&moment.pose, instance.joint, shape);
            posed.or(model.meshes[instance.mesh].shape_weights.get(shape).copied()).unwrap_or(0.0)
        };
        for posed in model.posed_with_shapes(&matrices, weight) {
            let source = posed.primitive;
            let material = source.material.and_then(|index| model.materials.get(index));
            if material
                .is_some_and(|material| material.alpha == AlphaMode::Blend && material.colour[3] < FAINTEST)
            {
                continue;
            }
            let plain = if source.colours.is_empty() { CLAY } else { Vec3::ONE };
            let colour = material.map_or(plain, |material| Vec3::from_slice(&material.colour));
            let texture = material
                .and_then(|material| material.colour_texture.as_ref())
                .filter(|_| !source.uvs.is_empty());
            let image = texture.and_then(|texture| model.images.get(texture.image));

            let (first, start) = (self.vertices.len() as u32, self.corners.len() as u32);
            self.vertices.extend(posed.positions.iter().enumerate().map(|(vertex, at)| {
                let normal = posed.normals.get(vertex).copied().unwrap_or_default();
                let colour = source.colours.get(vertex).map_or(colour, |own| colour * Vec3::from_slice(own));
                let uv = source.uvs.get(vertex).copied().unwrap_or_default();
                [at.x, at.y, at.z, normal.x, normal.y, normal.z, colour.x, colour.y, colour.z, uv.x, uv.y]
            }));
            self.corners.extend(source.triangles.as_flattened().iter().map(|corner| first + corner));
            let end = self.corners.len() as u32;
            match self.batches.last_mut() {
                Some((corners, None)) if image.is_none() => corners.end = end,
                _ => self.batches.push((start..end, image)),
            }
        }
    }
}
