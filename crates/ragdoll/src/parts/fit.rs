//! Chooses the physical joints, and gives each its solids and its mass.

use glam::Vec3;
use legwork_model::{Model, SkinPatch, skin_patches};
use legwork_skeleton::{BodyPart, ChainPart, NodeKind, PartShape, Rig};
use rapier3d::math::Pose;
use rapier3d::parry::query::distance;

use super::limits::Site;
use super::solid::{Solid, ball, bounds};
use super::{BodyParts, Part};

/// In kilograms per cubic metre: flesh is nearly water.
const DENSITY: f32 = 1000.0;
/// In body sizes: a shorter bone is only a link between two joints.
const SHORTEST_BONE: f32 = 0.02;
/// In body sizes: no solid is thinner by default, so that none slips through a triangle.
const THINNEST: f32 = 0.03;
/// In body sizes: the radius of a limb and of a trunk that have no skin.
const BARE_RADII: [f32; 2] = [0.055, 0.11];
/// A default mass is at least this share of the parent's and of each child's, since an iterative
/// solver cannot hold a heavy body by a light one.
const LEAST_OF_NEIGHBOUR: [f32; 2] = [0.08, 0.3];
/// Skin or cloth on stone.
const FRICTION: f32 = 0.7;
/// Per second: takes the last of the rocking out of a body, without slowing a tumble visibly.
const DAMPING: f32 = 0.8;
/// In body sizes: parts this close at rest rub whenever they move, so they ignore each other.
const RUBBING: f32 = 0.01;
/// In metres. A larger body falls more slowly, by the root of its size, and would be damped to a stop on its feet.
const LARGEST_USUAL_SIZE: f32 = 5.0;

pub(super) fn fit(rig: &Rig, model: &Model) -> BodyParts {
    let longest = rig.chains().iter().map(|chain| chain.length).fold(0.0, f32::max);
    let size = rig.leg_length().into_iter().chain([longest]).find(|&size| size > 0.0).unwrap_or(1.0);
    let (parts, tree, owners, overlaps) = Default::default();
    let tempo = (LARGEST_USUAL_SIZE / size).min(1.0).sqrt();
    let mut body = BodyParts { rig: rig.clone(), parts, tree, owners, overlaps, size, tempo };
    let ends = choose_parts(&mut body);
    let patches = skin_patches(rig, model);
    for (index, end) in ends.into_iter().enumerate() {
        body.parts[index].solids = solids(&body, index, end, &patches);
    }
    weigh(&mut body);
    body.overlaps = overlaps_at_rest(&body);
    body
}

fn given(rig: &Rig, joint: usize) -> BodyPart {
    rig.draft().parts.iter().find(|part| part.joint == joint).cloned().unwrap_or_default()
}

/// Fills in the tree, the owners and the parts but for their solids. Returns where each part's bone ends.
fn choose_parts(body: &mut BodyParts) -> Vec<Option<Vec3>> {
    let BodyParts { rig, parts, tree, owners, size, .. } = body;
    *owners = vec![None; rig.skeleton().len()];
    let mut ends = Vec::new();
    for chain in rig.chains() {
        let by_default =
            chain.part == ChainPart::Extension && rig.nodes()[chain.node].kind != NodeKind::Effector;
        let (mut carrier, mut is_first) = (chain.anchor, true);
        for (index, &joint) in chain.joints.iter().enumerate() {
            let (site, given) = (Site { rig, chain, index, is_first }, given(rig, joint));
            let parent = carrier.and_then(|carrier| owners[carrier]);
            tree.push((joint, carrier.replace(joint)));
            owners[joint] = parent;
            let is_link =
                site.end().is_some_and(|end| end.distance(chain.points[index]) < SHORTEST_BONE * *size);
            if !given.physical.unwrap_or(by_default && !is_link) {
                continue;
            }
            let axes = site.axes();
            let mut limits = site.default_limits(axes);
            for (axis, range) in [given.twist, given.bend, given.splay].into_iter().enumerate() {
                if let Some([least, most]) = range {
                    (limits.least[axis], limits.most[axis]) = (least, most);
                }
            }
            (owners[joint], is_first) = (Some(parts.len()), false);
            ends.push(site.end());
            parts.push(Part {
                joint,
                parent,
                node: chain.node,
                axes,
                shape: given.shape.unwrap_or(PartShape::Hull),
                solids: Vec::new(),
                mass: 0.0,
                limits,
                friction: given.friction.unwrap_or(FRICTION),
                bounce: given.bounce.unwrap_or(0.0),
                damping: given.damping.unwrap_or(DAMPING),
                stiffness: given.stiffness.unwrap_or(0.0),
                moment: 0.0,
                inertia: 0.0,
            });
        }
    }
    for rider in rig.riders() {
        tree.push((rider.joint, rider.carrier));
        owners[rider.joint] = rider.carrier.and_then(|carrier| owners[carrier]);
    }
    ends
}

fn solids(body: &BodyParts, index: usize, end: Option<Vec3>, patches: &[SkinPatch]) -> Vec<Solid> {
    let (rig, part) = (&body.rig, &body.parts[index]);
    let origin = rig.skeleton().rest_position(part.joint);
    let local = |point: &Vec3| part.axes.conjugate() * (*point - origin);
    let own = || patches.iter().filter(|patch| body.owners[patch.joint] == Some(index));
    // A machine is all rigid meshes, and they are its flesh.
    let has_skin = own().any(|patch| patch.is_skinned);
    let is_flesh = |patch: &&SkinPatch| patch.is_skinned == has_skin;
    let mut points: Vec<Vec3> = own().filter(is_flesh).flat_map(|patch| &patch.points).map(local).collect();

    let thinnest = THINNEST * body.size;
    if !points.is_empty() {
        // Sparse skin may give a bone only one ring of vertices.
        points.extend(end.iter().flat_map(|end| [Vec3::ZERO, local(end)]));
    } else {
        let is_trunk = matches!(rig.nodes()[part.node].kind, NodeKind::Pelvis | NodeKind::Spine);
        let radius =
            if patches.is_empty() { BARE_RADII[usize::from(is_trunk)] * body.size } else { thinnest / 2.0 };
        let carried = rig.chains().iter().flat_map(|chain| {
            let is_own = |&(&joint, _): &(&usize, &[Vec3])| body.owners[joint] == Some(index);
            chain.joints.iter().zip(chain.points.windows(2)).filter(is_own).map(|(_, bone)| bone[1])
        });
        // No lower than the soles, on which it may be standing when it is switched on.
        let round =
            carried.chain([origin]).flat_map(|centre| ball(centre.with_y(centre.y.max(radius)), radius));
        points.extend(round.map(|point| local(&point)));
    }

    let given = given(rig, part.joint);
    let (centre, size) = bounds(&points);
    let centre = given.centre.as_ref().map_or(centre, local);
    let flesh = Solid::new(
        part.shape,
        &points,
        centre,
        given.size.unwrap_or(size.max(Vec3::splat(thinnest))),
        body.size,
    );
    // An author who sets the shape means the whole of it.
    let props = own().filter(|patch| part.shape == PartShape::Hull && !is_flesh(patch)).map(|patch| {
        let points: Vec<Vec3> = patch.points.iter().map(local).collect();
        let (centre, size) = bounds(&points);
        Solid {
            is_prop: true,
            ..Solid::new(PartShape::Hull, &points, centre, size.max(Vec3::splat(thinnest)), body.size)
        }
    });
    [flesh].into_iter().chain(props).collect()
}

fn weigh(body: &mut BodyParts) {
    let BodyParts { rig, parts, .. } = body;
    let [of_parent, of_child] = LEAST_OF_NEIGHBOUR;
    let mut masses: Vec<f32> = parts.iter().map(|part| DENSITY * part.solids[0].volume()).collect();
    let links = || parts.iter().enumerate().filter_map(|(index, part)| Some((index, part.parent?)));
    links().rev().for_each(|(child, parent)| masses[parent] = masses[parent].max(of_child * masses[child]));
    links().for_each(|(child, parent)| masses[child] = masses[child].max(of_parent * masses[parent]));

    for (index, mass) in masses.into_iter().enumerate() {
        let part = &mut parts[index];
        part.mass = given(rig, part.joint).mass.unwrap_or(mass);
        let (mass, spread) = (part.mass, part.solids[0].size.length_squared() / 18.0);
        let centre = rig.skeleton().rest_position(part.joint) + part.centre();
        let mut next = Some(index);
        while let Some(above) = next.map(|above| &mut parts[above]) {
            let squared = centre.distance_squared(rig.skeleton().rest_position(above.joint)) + spread;
            above.moment += mass * squared.sqrt();
            above.inertia += mass * squared;
            next = above.parent;
        }
    }
}

fn overlaps_at_rest(body: &BodyParts) -> Vec<bool> {
    let zoom = body.parts[0].solids[0].zoom.0;
    let placed = |part: &Part| {
        Pose::from_parts(body.rig.skeleton().rest_position(part.joint) * zoom, part.axes)
            * Pose::from_translation(part.solids[0].centre * zoom)
    };
    let overlap = |first: usize, second: usize| {
        let (a, b) = (&body.parts[first], &body.parts[second]);
        let gap = || distance(&placed(a), &*a.solids[0].shape, &placed(b), &*b.solids[0].shape);
        first == second
            || b.parent == Some(first)
            || gap().is_ok_and(|gap| gap.distance < RUBBING * body.size * zoom)
    };
    let count = body.parts.len();
    (0..count).flat_map(|a| (0..count).map(move |b| overlap(a.min(b), a.max(b)))).collect()
}
