//! What a body may need besides its rig: a standing pose, a unit, and clips that are upright on a floor.

use glam::{Affine3A, Quat, Vec3};
use legwork_model::Model;
use legwork_skeleton::{Frame, LimbKind, NodeKind, Pose, Rig, Skeleton, Transform};

use super::body::{Body, degrees, least, mean};
use super::leg::SHORT_LINK;

/// An adult's length from hip to ankle, in metres.
const HUMAN_LEG: f32 = 0.85;
/// Units that motion capture comes in, in metres.
const UNITS: [(f32, &str); 7] = [
    (1.0, "metres"),
    (0.01, "centimetres"),
    (0.0254, "inches"),
    (0.056444, "inches over 0.45, as ASF files have them"),
    (0.001, "millimetres"),
    (0.1, "decimetres"),
    (0.3048, "feet"),
];
/// Legs spread further than this, in degrees, are a convention of the file and not a stance.
const SPLAY: f32 = 8.0;
/// A back nearer upright than this, in degrees, is leaning; beyond it the body is built like a bird's.
const LEAN: f32 = 45.0;
/// The share of frames in which a foot is at or below the floor. Low, so that jumps do not count.
const FLOOR_SHARE: f32 = 0.25;
/// Legs that come down by less than this share of their length were modelled flat.
const FLAT: f32 = 0.12;
/// The slopes that such a leg's first and last bones are given, in degrees: the arch of a spider's.
const ARCH: [f32; 2] = [20.0, -80.0];
/// A tail longer than a leg drags if it ends below the first of these heights, and is raised to the second. In leg lengths.
const DRAGS: f32 = 0.1;
const CARRIED: f32 = 0.35;
/// Clips are upright along an axis if the body's mean up has at least this much along it.
const STANDING: f32 = 0.8;

/// From the pelvis to the base of the neck.
fn back(rig: &Rig) -> Option<Vec3> {
    let head = rig.nodes().iter().find(|node| node.kind == NodeKind::Limb(LimbKind::Head))?;
    Some(rig.skeleton().rest_position(head.extension.joints[0]) - rig.skeleton().rest_position(rig.pelvis()))
}

fn is_human(rig: &Rig) -> bool {
    rig.legs().len() == 2
        && back(rig).is_none_or(|back| degrees(back, Vec3::Y) < LEAN)
        && rig.legs().iter().all(|leg| leg.foot.sole.is_some() && rig.chains()[leg.chain].joints.len() == 3)
}

/// The pose with a biped's ankles under its hips, if they are not. A pose taken from frames also gets
/// an upright back, straight knees, and feet as flat as `poses` ever have them.
pub(super) fn stand(
    body: &Body,
    rig: &Rig,
    poses: &[Vec<Affine3A>],
    from_frames: bool,
) -> Option<Vec<Transform>> {
    let skeleton = rig.skeleton();
    let mut pose = Pose::rest(skeleton);
    let mut changed = vec![false; skeleton.len()];
    let mut turn = |pose: &mut Pose, joint: usize, rotation: Quat| {
        changed[joint] = true;
        swing(skeleton, pose, joint, rotation);
    };
    let towards = |from: Vec3, to: Vec3| Quat::from_rotation_arc(from.normalize_or(to), to);
    // A runner's lean belongs to the run.
    if let Some(back) = back(rig).filter(|_| from_frames && is_human(rig)) {
        turn(&mut pose, rig.pelvis(), towards(back, Vec3::Y));
    }
    for leg in rig.legs().iter().filter(|_| is_human(rig)) {
        let [hip, knee, ankle] = rig.chains()[leg.chain].joints[..] else { continue };

        let line = (body.at[ankle] - body.at[hip]).with_z(0.0);
        if body.detached[ankle] {
            return None;
        } else if from_frames {
            for (from, to) in [(hip, knee), (knee, ankle)] {
                let bone = pose.frames[to].position - pose.frames[from].position;
                turn(&mut pose, from, towards(bone, Vec3::NEG_Y));
            }
            // The foot is flat when its ankle and its ball are lowest together.
            let ball = body.main_path(ankle).get(1).map_or(body.far[ankle], |&ball| body.at[ball]);
            let ball = skeleton.rest_matrices()[ankle].inverse().transform_point3(ball);
            let height =
                |pose: &Vec<Affine3A>| pose[ankle].translation.y + pose[ankle].transform_point3(ball).y;
            let flat = Pose::from_matrices(skeleton, least(poses, height)?);
            let tilt = flat.frames[ankle].rotation;
            let ahead = (tilt * (body.far[ankle] - body.at[ankle])).with_y(0.0);
            let facing = Quat::from_rotation_y(-libm::atan2f(ahead.x, ahead.z));
            let now = pose.frames[ankle].rotation;
            turn(&mut pose, ankle, facing * tilt * now.conjugate());
        } else if degrees(line, Vec3::NEG_Y) > SPLAY {
            turn(&mut pose, hip, towards(line, Vec3::NEG_Y));
        }
    }
    turned_locals(skeleton, &pose, &changed)
}

/// The pose that a body can walk in, if it was modelled in another.
pub(super) fn adjust(body: &Body, rig: &Rig) -> Option<Vec<Transform>> {
    arch_legs(body, rig).or_else(|| body.has_skin.then(|| lift_tails(body, rig))?)
}

/// The pose with its legs arched, if they were all modelled flat. Such a body would lie on its belly.
fn arch_legs(body: &Body, rig: &Rig) -> Option<Vec<Transform>> {
    let (skeleton, chains) = (rig.skeleton(), || rig.legs().iter().map(|leg| &rig.chains()[leg.chain]));
    let is_flat = chains().all(|chain| {
        chain.bones.len() > 1
            && chain.points.iter().all(|point| (point.y - chain.points[0].y).abs() < FLAT * chain.length)
            && chain.joints.iter().all(|&joint| !body.detached[joint])
    });
    let (mut pose, mut changed) = (Pose::rest(skeleton), vec![false; skeleton.len()]);
    for chain in chains().filter(|_| is_flat && rig.legs().len() > 2) {
        let Some(axis) = (chain.end() - chain.points[0]).cross(Vec3::Y).try_normalize() else { continue };
        // On a straight leg a degree decides whether a short first link is in the chain, so the arch starts after it.
        let is_stub = |&bone: &usize| {
            let [from, to] = [chain.points[bone], chain.points[bone + 1]];
            from.distance(to) < SHORT_LINK * to.distance(chain.end())
        };
        let first = (0..chain.bones.len() - 2).take_while(is_stub).count();
        let step = (ARCH[1] - ARCH[0]) / (chain.bones.len() - first - 1) as f32;
        for (bone, &joint) in chain.joints.iter().enumerate().take(chain.bones.len()).skip(first) {
            let angle = if bone == first { ARCH[0] } else { step }.to_radians();
            swing(skeleton, &mut pose, joint, Quat::from_axis_angle(axis, angle));
            changed[joint] = true;
        }
    }
    turned_locals(skeleton, &pose, &changed)
}

/// The pose with a tail that lies on the ground raised, as a walker carries it. It would sink in at every step up.
fn lift_tails(body: &Body, rig: &Rig) -> Option<Vec<Transform>> {
    let (skeleton, leg) = (rig.skeleton(), rig.leg_length()?);
    let ground = rig.legs().iter().map(|leg| leg.foot.contact.y).fold(f32::MAX, f32::min);
    let (mut pose, mut changed) = (Pose::rest(skeleton), vec![false; skeleton.len()]);
    for node in rig.nodes().iter().filter(|node| node.kind == NodeKind::Limb(LimbKind::Tail)) {
        // The first bone often holds the rump.
        let [_, base, _, ..] = node.extension.joints[..] else { continue };
        let (line, height) = (body.far[base] - body.at[base], body.far[base].y - ground);
        if height < DRAGS * leg && line.z < -leg {
            swing(skeleton, &mut pose, base, Quat::from_rotation_x((CARRIED * leg - height) / line.length()));
            changed[base] = true;
        }
    }
    turned_locals(skeleton, &pose, &changed)
}

/// Turns a joint, and all below it, about itself.
fn swing(skeleton: &Skeleton, pose: &mut Pose, joint: usize, rotation: Quat) {
    let pivot = pose.frames[joint].position;
    let about = Frame::new(pivot - rotation * pivot, rotation);
    for below in (joint..skeleton.len()).filter(|&j| j == joint || skeleton.ancestors(j).any(|a| a == joint))
    {
        pose.frames[below] = about * pose.frames[below];
    }
}

/// The rest pose with the rotations that `pose` gives the `changed` joints, if there are any.
fn turned_locals(skeleton: &Skeleton, pose: &Pose, changed: &[bool]) -> Option<Vec<Transform>> {
    let locals = pose.to_locals(skeleton).into_iter().zip(skeleton.rest_locals()).zip(changed);
    let locals = locals.map(
        |((new, old), &changed)| if changed { Transform { rotation: new.rotation, ..old } } else { old },
    );
    changed.contains(&true).then(|| locals.collect())
}

/// Metres in one unit of the file, and what to call that unit.
pub(super) fn guess_unit(rig: &Rig, span: f32) -> (f32, &'static str) {
    if !is_human(rig) {
        // Animals come in all sizes, so only a size that none has gives the unit away.
        return match rig.leg_length().unwrap_or(span / 2.0) {
            ..8.0 => UNITS[0],
            8.0..300.0 => UNITS[1],
            _ => UNITS[4],
        };
    }
    let leg = rig.chains()[rig.legs()[0].chain].length;
    let off = |unit: f32| libm::logf(leg * unit / HUMAN_LEG).abs();
    // Metres and centimetres are believed of a child or a giant too.
    let plausible = UNITS
        .into_iter()
        .enumerate()
        .find(|&(rank, (unit, _))| off(unit) < if rank < 2 { 0.6 } else { 0.25 });
    plausible.map_or((HUMAN_LEG / leg, "no known unit, so sized as an adult"), |found| found.1)
}

/// The axis along which the clips hold the body upright, if that is not +Y as in the rest pose.
/// `files_y` is where the file's own +Y now points. Unless `is_capture`, no other axis is tried.
pub(super) fn clips_up(rig: &Rig, poses: &[Vec<Affine3A>], files_y: Vec3, is_capture: bool) -> Option<Vec3> {
    let rest = rig.skeleton().rest_matrices()[rig.pelvis()].matrix3.inverse();
    let back =
        mean(poses.iter().map(|pose| (pose[rig.pelvis()].matrix3 * (rest * Vec3::Y)).normalize_or_zero()))?;
    if files_y.y < 0.5 && back.dot(files_y) > STANDING {
        return Some(files_y);
    }
    let files_axes = [files_y, Vec3::X, Vec3::Y, Vec3::Z].into_iter().flat_map(|axis| [axis, -axis]);
    let up = least(files_axes, |axis| -axis.dot(back))
        .filter(|up| is_capture && up.y < 0.5 && up.dot(back) > STANDING)?;
    // A body that swims, crawls or sleeps also lies along an axis. One that stands keeps a foot at one height
    // along it, and shows it: that height is zero, or it travels along what would otherwise be up.
    let leg = rig.leg_length()?;
    let feet = || rig.legs().iter().filter_map(|leg| rig.chains()[leg.chain].joints.last());
    let lowest = |pose: &Vec<Affine3A>| {
        feet().map(|&foot| up.dot(pose[foot].translation.into())).fold(f32::MAX, f32::min)
    };
    let quartiles = |mut values: Vec<f32>| {
        values.sort_by(f32::total_cmp);
        [values[values.len() / 4], values[3 * values.len() / 4]].map(|value| value / leg)
    };
    let [low, high] = quartiles(poses.iter().map(lowest).collect());
    let [near, far] = quartiles(poses.iter().map(|pose| pose[rig.pelvis()].translation.y).collect());
    let is_pinned = poses.iter().all(|pose| pose[rig.pelvis()].translation.length() < 0.01 * leg);
    (high - low < 0.25 && (up.y < -0.5 || low.abs() < 0.25 || far - near > 0.4 || is_pinned)).then_some(up)
}

/// The height of the floor that the clips' feet stand on.
pub(super) fn floor(model: &Model, rig: &Rig, poses: &[Vec<Affine3A>]) -> Option<f32> {
    let rest = model.skeleton.rest_matrices();
    let lowest = |pose: &Vec<Affine3A>| {
        let feet = rig.legs().iter().flat_map(|leg| {
            let last = rig.chains()[leg.chain].joints.last().copied().unwrap_or_default();
            let carry = pose[last] * rest[last].inverse();
            let ball = leg.foot.sole.map_or(leg.foot.contact, |[heel, toe]| heel.lerp(toe, 0.7));
            [leg.foot.contact, ball].map(|point| carry.transform_point3(point).y)
        });
        feet.reduce(f32::min).filter(|height| height.is_finite())
    };
    let mut heights: Vec<f32> = poses.iter().filter_map(lowest).collect();
    heights.sort_by(f32::total_cmp);
    heights.get((heights.len() as f32 * FLOOR_SHARE) as usize).copied()
}
