//! What a skeleton with no mesh needs besides: a standing pose, a unit and a floor.

use glam::{Affine3A, Quat, Vec3};
use legwork_model::Model;
use legwork_skeleton::{Frame, LimbKind, NodeKind, Pose, Rig, Transform};

use super::body::{Body, degrees, least, mean};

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
        let pivot = pose.frames[joint].position;
        let about = Frame::new(pivot - rotation * pivot, rotation);
        changed[joint] = true;
        for below in
            (joint..skeleton.len()).filter(|&j| j == joint || skeleton.ancestors(j).any(|a| a == joint))
        {
            pose.frames[below] = about * pose.frames[below];
        }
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
    let locals = pose.to_locals(skeleton).into_iter().zip(skeleton.rest_locals()).zip(&changed);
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

/// Whether the clips hold the body upright along `up`, whatever the rest pose does.
pub(super) fn clips_stand_along(rig: &Rig, poses: &[Vec<Affine3A>], up: Vec3) -> bool {
    let rest = rig.skeleton().rest_matrices()[rig.pelvis()].matrix3.inverse();
    mean(poses.iter().map(|pose| pose[rig.pelvis()].matrix3 * (rest * Vec3::Y)))
        .is_some_and(|mean| mean.dot(up) > 0.8)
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
