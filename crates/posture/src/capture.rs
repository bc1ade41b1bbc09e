//! From a pose back to a posture.

use glam::{Quat, Vec3};
use legwork_ik::bend_normal;
use legwork_skeleton::{Frame, Pose, Rig};

use crate::place::{Actors, extra_length};
use crate::plan::{ChainPlan, Plan};
use crate::{Posture, Solver};

/// Movement under this, in lengths of the rig's longest chain or in half radians, is rounding. Leaving
/// it out keeps a posture's slides and riders empty for the many clips that do not use them.
const NEGLIGIBLE: f32 = 1e-5;

impl Posture {
    /// The posture that solves to `pose`. Its goals have no weight, and agree with its shapes.
    /// For the frames of a clip use [`Solver::capture`].
    ///
    /// # Panics
    /// If `pose` is not of the rig's skeleton.
    pub fn capture(rig: &Rig, pose: &Pose) -> Self {
        capture(rig, &Plan::new(rig), pose, None)
    }
}

impl Solver {
    /// As [`Posture::capture`], but quicker. Given the `previous` frame's posture, it follows a twist past
    /// 180 degrees, which a pose alone cannot tell from a twist the other way.
    pub fn capture(&self, pose: &Pose, previous: Option<&Posture>) -> Posture {
        capture(self.rig(), &self.plan, pose, previous)
    }
}

fn capture(rig: &Rig, plan: &Plan, pose: &Pose, previous: Option<&Posture>) -> Posture {
    assert_eq!(pose.frames.len(), plan.joint_count, "the pose is of another skeleton");
    let mut posture = Posture::rest(rig);
    posture.shape_weights.clone_from(&pose.shape_weights);
    let mut frames = pose.frames.clone();
    choose_signs(rig, &mut frames, previous);
    posture.pelvis = frames[plan.pelvis];
    let to_body = posture.pelvis.rotation.conjugate();

    posture.slides = vec![Vec3::ZERO; plan.bone_count];
    for chain in &plan.chains[1..] {
        capture_chain(rig, chain, &frames, &mut posture);
        let mounted = Actors::new(plan, 0.0, [&posture]).mounted(chain, frames.as_slice());
        let first = frames[rig.chains()[chain.index].joints[0]].position;
        posture.goals[chain.index].shift = to_body * (first - Vec3::from(mounted));
    }
    let actor = Actors::new(plan, 0.0, [&posture]);
    let riders = (plan.riders.iter())
        .map(|rider| {
            let carried = Frame::from(actor.carry(rider, frames.as_slice()));
            let own = carried.rotation.conjugate() * frames[rider.joint].rotation;
            let shift = carried.inverse_transform_point(frames[rider.joint].position);
            Frame::new(shift, nearer(own.normalize(), Quat::IDENTITY))
        })
        .collect();
    posture.riders = riders;

    let least = NEGLIGIBLE * plan.chains.iter().map(|chain| chain.length).fold(0.0, f32::max);
    if posture.slides.iter().all(|slide| slide.length() <= least) {
        posture.slides = Vec::new();
    }
    if posture
        .riders
        .iter()
        .all(|own| own.position.length() <= least && own.rotation.xyz().length() <= NEGLIGIBLE)
    {
        posture.riders = Vec::new();
    }
    posture
}

/// `rotation` or its negative, whichever is nearer `guide`.
fn nearer(rotation: Quat, guide: Quat) -> Quat {
    if rotation.dot(guide) < 0.0 { -rotation } else { rotation }
}

/// Gives each chain joint's rotation the sign nearer the last frame's, or else nearer the joint before it.
fn choose_signs(rig: &Rig, frames: &mut [Frame], previous: Option<&Posture>) {
    let guide = previous.map_or(Quat::IDENTITY, |previous| previous.pelvis.rotation);
    let body = nearer(frames[rig.pelvis()].rotation, guide);
    frames[rig.pelvis()].rotation = body;
    for (index, chain) in rig.chains().iter().enumerate().skip(1) {
        let mut before = chain.anchor.map_or(body, |anchor| frames[anchor].rotation);
        for (place, &joint) in chain.joints.iter().enumerate() {
            let last_turn = previous.map(|previous| {
                previous.turns[chain.bones.clone()].get(place).copied().unwrap_or(previous.goals[index].end)
            });
            before = nearer(frames[joint].rotation, last_turn.map_or(before, |turn| body * turn));
            frames[joint].rotation = before;
        }
    }
}

/// Fills in all of one chain but its shift.
fn capture_chain(rig: &Rig, chain: &ChainPlan, frames: &[Frame], posture: &mut Posture) {
    let source = &rig.chains()[chain.index];
    let to_body = posture.pelvis.rotation.conjugate();
    let turn_of = |joint: usize| (to_body * frames[joint].rotation).normalize();
    // A bone's posed span, before its turn. A tip has no joint to show where it went.
    let posed_span = |place: usize| {
        let end = source.joints.get(place + 1).copied().or(chain.next_joint)?;
        Some(frames[source.joints[place]].inverse_transform_point(frames[end].position))
    };
    let measured_on = rig.settings(source).stretch.measured_on.as_ref();
    let (mut measured, mut seen, mut gained) = (0.0, 0.0, 0.0);
    for (place, bone) in chain.bones.iter().enumerate() {
        if measured_on.is_none_or(|joints| joints.contains(&bone.joint)) {
            measured += bone.span.length();
            if let Some(posed) = posed_span(place) {
                seen += bone.span.length();
                gained += posed.length() - bone.span.length();
            }
        }
    }

    let goal = &mut posture.goals[chain.index];
    if gained.abs() > NEGLIGIBLE * chain.length && seen > 0.0 {
        // A bone that ends at a tip is taken to stretch as the others do.
        goal.stretch = 1.0 + gained * (measured / seen) / chain.length;
    }
    let mut reach = Vec3::ZERO;
    for (place, bone) in chain.bones.iter().enumerate() {
        let (index, turn) = (chain.turns.start + place, turn_of(bone.joint));
        let stretched = bone.span + bone.growth * extra_length(chain, goal.stretch);
        let span = posed_span(place).unwrap_or(stretched);
        (posture.turns[index], posture.slides[index]) = (turn, span - stretched);
        reach += turn * span;
    }
    goal.end = chain.end_joint.map_or(Quat::IDENTITY, turn_of);
    if chain.length > 0.0 {
        goal.reach = reach / chain.length;
        // From the upper bone, not from the joints' positions, which lose the plane when a knee locks.
        let normal = posture.turns[chain.turns.start] * chain.bend_normal;
        goal.bend_normal = bend_normal(reach, normal);
    }
}
