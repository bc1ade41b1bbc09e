//! An actor at one moment, as triangles in level space.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use legwork_model::{AlphaMode, Texture};
use legwork_skeleton::Side;

use crate::level::bounds_of;
use crate::take::{Moment, Take};
use crate::texture::{Texels, Textures};
use crate::theme::{side_colour, to_linear};

/// A blended material fainter than this is left out; any other is drawn opaque.
const FAINTEST: f32 = 0.3;
/// The colour of a mesh with no material.
const CLAY: Vec3 = Vec3::new(0.55, 0.42, 0.33);

/// Triangles of one material. Each list of vertex data is empty or as long as `positions`.
#[derive(Default)]
pub(crate) struct Part {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub colours: Vec<[f32; 4]>,
    pub uvs: Vec<Vec2>,
    pub triangles: Vec<[u32; 3]>,
    pub colour: Vec3,
    pub glow: Vec3,
    pub roughness: f32,
    pub texture: Option<(Texture, Arc<Texels>)>,
}

pub(crate) struct Figure {
    pub parts: Vec<Part>,
    /// The contact point of each leg.
    pub feet: Vec<Vec3>,
    /// Away from the surface it is on.
    pub up: Vec3,
    /// Of a ball round it.
    pub centre: Vec3,
    pub radius: f32,
    /// Its leg length.
    pub size: f32,
}

impl Figure {
    pub fn new(take: &Take, moment: &Moment, textures: &mut Textures) -> Self {
        let mut parts = skin(take, moment, textures);
        if parts.is_empty() {
            parts.push(solid_bones(take, moment));
        }
        let points = || parts.iter().flat_map(|part| &part.positions).copied();
        let [min, max] = bounds_of(points());
        let centre = min.midpoint(max);
        let radius = points().map(|point| point.distance_squared(centre)).fold(0.0, f32::max).sqrt();
        let feet = take.rig.legs().iter().map(|leg| take.contact(moment, leg)).collect();
        Self { parts, feet, up: moment.root.rotation * Vec3::Y, centre, radius, size: take.size() }
    }
}

fn skin(take: &Take, moment: &Moment, textures: &mut Textures) -> Vec<Part> {
    let (model, root) = (take.model, moment.root.to_affine());
    let matrices: Vec<_> =
        (0..model.skeleton.len()).map(|joint| root * moment.pose.matrix(&model.skeleton, joint)).collect();
    let posed = model.posed_with_shapes(&matrices, |instance, shape| {
        (take.rig.shape_weight(&moment.pose, instance.joint, shape))
            .or(model.meshes[instance.mesh].shape_weights.get(shape).copied())
            .unwrap_or(0.0)
    });
    let mut parts = Vec::new();
    for posed in posed {
        let source = posed.primitive;
        let mut part = Part {
            positions: posed.positions,
            normals: posed.normals,
            colours: source.colours.clone(),
            triangles: source.triangles.clone(),
            colour: if source.colours.is_empty() { CLAY } else { Vec3::ONE },
            roughness: 0.8,
            ..Part::default()
        };
        if let Some(material) = source.material.and_then(|index| model.materials.get(index)) {
            if material.alpha == AlphaMode::Blend && material.colour[3] < FAINTEST {
                continue;
            }
            (part.colour, part.roughness) = (Vec3::from_slice(&material.colour), material.roughness);
            if material.emissive_texture.is_none() {
                part.glow = material.emissive.into();
            }
            if let Some(texture) = material.colour_texture.as_ref().filter(|_| !source.uvs.is_empty()) {
                let texels = model.images.get(texture.image).and_then(|image| textures.get(image));
                part.colour *= if texels.is_some() { Vec3::ONE } else { CLAY };
                part.texture = texels.map(|texels| (texture.clone(), texels));
                part.uvs = source.uvs.clone();
            }
        }
        parts.push(part);
    }
    parts
}

/// An octahedron from each joint to each of its children, coloured by the side of its limb.
fn solid_bones(take: &Take, moment: &Moment) -> Part {
    let (rig, size) = (take.rig, take.size());
    let mut sides: Vec<Option<Side>> = vec![None; rig.skeleton().len()];
    for chain in rig.chains() {
        chain.joints.iter().for_each(|&joint| sides[joint] = Some(rig.nodes()[chain.node].side));
    }
    let mut part = Part { colour: Vec3::ONE, roughness: 0.6, ..Part::default() };
    let mut add = |from: Vec3, to: Vec3, turn: glam::Quat, side: Side| {
        let Some(along) = (to - from).try_normalize() else { return };
        // Tied to the joint's own turn, so that twist shows.
        let across = turn * (turn.conjugate() * along).any_orthonormal_vector();
        let width = (from.distance(to) * 0.2).min(size * 0.045);
        let (waist, first) = (from.lerp(to, 0.2), part.positions.len() as u32);
        let ring =
            [across, along.cross(across), -across, -along.cross(across)].map(|out| waist + out * width);
        part.positions.extend(ring.into_iter().chain([from, to]));
        part.colours.extend([Vec3::from(side_colour(side).map(to_linear)).extend(1.0).to_array(); 6]);
        let faces = (0..4).flat_map(|corner| [[4, (corner + 1) % 4, corner], [5, corner, (corner + 1) % 4]]);
        part.triangles.extend(faces.map(|face| face.map(|corner| first + corner)));
    };
    for (index, joint) in rig.skeleton().joints().iter().enumerate() {
        // Joints above the pelvis are not part of the body.
        let Some((parent, side)) = joint.parent.and_then(|parent| Some((parent, sides[parent]?))) else {
            continue;
        };
        let side = *sides[index].get_or_insert(side);
        add(moment.joint(parent).position, moment.joint(index).position, moment.joint(parent).rotation, side);
    }
    for chain in rig.chains().iter().filter(|chain| rig.settings(chain).tip.is_some()) {
        let last = chain.joints[chain.joints.len() - 1];
        let (from, to) = (moment.joint(last), take.carried(moment, last, chain.end()));
        add(from.position, to, from.rotation, rig.nodes()[chain.node].side);
    }
    part
}
