//! A rig as a leap sees it, and what its trunk, head, arms and tail do meanwhile.

use glam::{FloatExt, Quat, Vec3};
use legwork_posture::{Posture, Solver};
use legwork_skeleton::easing::ramp;
use legwork_skeleton::{ChainPart, Frame, LimbKind, NodeKind, Rig};

use crate::edits::uprightness;
use crate::foot::{Foot, feet};
use crate::goal::{goal_from_shape, turn_chain};

/// The share of their height by which the hips can sink: over two upright legs, over more, whose knees would
/// meet the ground, and over sprawled ones.
const DEEPEST: (f32, f32, f32) = (0.4, 0.35, 0.6);
/// In leg lengths: what is kept between a belly and the ground, and the half-height of a trunk with no skin.
const BELLY_ROOM: f32 = 0.05;
const USUAL_GIRTH: f32 = 0.12;
/// The most that a level back rears as it takes off, in radians; and the most that this lifts its front hips
/// over its hind ones, in leg lengths.
const REARING: (f32, f32) = (0.5, 0.42);
/// In leg lengths: how much further apart than its hips its feet are in the air.
const OUTSTRETCHED: f32 = 0.8;
/// The share of the trunk's pitch that a head undoes, to keep its eyes on where it will land.
const STEADYING: f32 = 0.7;
/// In radians: a tail that is to be raised by this much is first brought level, however it hangs.
const TAIL_UP: f32 = 0.2;
/// The bend that an elbow gains for each radian that its arm is raised.
const ELBOW: f32 = 0.45;

/// Measures of a rig.
#[derive(Clone, Copy, Debug)]
pub(super) struct Figure {
    /// The length of its legs, in metres.
    pub size: f32,
    /// 1 for legs that reach out like an insect's, and 0 for legs under the body.
    pub sprawl: f32,
    /// 1 for a biped whose back stands over its hips.
    pub upright: f32,
    /// How far its skin reaches under its hips, in metres.
    belly: f32,
    /// The middle of its hips from back to front, and how far apart the hindmost and the foremost are.
    middle: f32,
    span: f32,
}

/// What the body does above its legs, in radians.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Gesture {
    /// Nose down.
    pub pitch: f32,
    /// Of the arms: forwards, and out to the sides.
    pub swing: f32,
    pub spread: f32,
    /// Upwards.
    pub tail: f32,
}

/// The moments of a leap that have a gesture.
#[derive(Clone, Copy)]
pub(super) enum Moment {
    Crouch,
    Launch,
    Fall,
    Touch,
    Squash,
}

impl Gesture {
    pub fn lerp(self, other: Self, share: f32) -> Self {
        Self {
            pitch: self.pitch.lerp(other.pitch, share),
            swing: self.swing.lerp(other.swing, share),
            spread: self.spread.lerp(other.spread, share),
            tail: self.tail.lerp(other.tail, share),
        }
    }
}

impl Figure {
    pub fn of(rig: &Rig) -> Self {
        let (size, count) = (rig.leg_length().unwrap_or(1.0), rig.legs().len().max(1) as f32);
        let hips = || rig.legs().iter().map(|leg| rig.chains()[leg.chain].points[0]);
        let (rear, front) = hips().fold((f32::MAX, f32::MIN), |(a, b), hip| (a.min(hip.z), b.max(hip.z)));
        let aside = rig.legs().iter().zip(hips()).map(|(leg, hip)| (leg.foot.contact.x - hip.x).abs());
        let height = hips().map(|hip| hip.y).sum::<f32>() / count;
        Self {
            size,
            sprawl: ramp(0.2, 0.4, aside.sum::<f32>() / (count * size)),
            upright: uprightness(rig),
            belly: rig.draft().trunk.map_or(USUAL_GIRTH * size, |skin| (height - skin.min.y).max(0.0)),
            middle: rear.midpoint(front),
            span: (front - rear).max(0.0),
        }
    }

    /// How far hips that stand so high can sink, in metres. Some skins reach the ground already, as a robe does.
    pub fn deepest(&self, height: f32) -> f32 {
        let room = height - self.belly - BELLY_ROOM * self.size;
        (DEEPEST.0.lerp(DEEPEST.1, self.length()).lerp(DEEPEST.2, self.sprawl) * height)
            .min(room.max(0.25 * height))
            .max(0.0)
    }

    /// From -1 for its hindmost legs to 1 for its foremost, and 0 for those of a biped.
    pub fn frontness(&self, foot: Foot) -> f32 {
        let hip = foot.solver.rig().chains()[foot.leg.chain].points[0];
        2.0 * (hip.z - self.middle) / self.span.max(0.2 * self.size) * self.length()
    }

    /// 1 for a body that has fore and hind legs, and 0 for a biped.
    fn length(&self) -> f32 {
        ramp(0.05, 0.2, self.span / self.size)
    }

    /// `onwards` is the share of its travel that is the way it faces, and `effort` that of its deepest crouch.
    pub fn gesture(&self, moment: Moment, onwards: f32, effort: f32) -> Gesture {
        // A person folds at the hips and throws the arms. A level back rears to take off, and lands forelegs first.
        let (lean, rear, swing, spread, tail) = match moment {
            Moment::Crouch => (0.75 * effort, 0.2, -0.6 * effort, 0.1, 0.25),
            Moment::Launch => (0.1 + 0.4 * onwards, 1.0, 1.9, 0.15, 0.2),
            Moment::Fall => (0.1, 0.0, 0.7, 0.9, 0.5),
            Moment::Touch => (0.2, -0.6, 0.7, 0.55, 0.6),
            Moment::Squash => (0.75 * effort, -0.08, 1.1 * effort, 0.3, 0.35),
        };
        let rearing = REARING.0.min(REARING.1 * self.size / self.span.max(f32::MIN_POSITIVE));
        let rearing = rearing * 1.0.lerp(0.6, self.sprawl) * (0.3 + 0.7 * onwards) * self.length().max(0.5);
        Gesture { pitch: (-rear * rearing).lerp(lean, self.upright), swing, spread, tail }
    }

    /// Gives a standing `posture` a gesture. `twist` is how far its front has rolled ahead of its hips, as a
    /// falling cat's does.
    pub fn pose(&self, solver: &Solver, gesture: Gesture, twist: f32, posture: &mut Posture) {
        let (rig, Gesture { pitch, swing, spread, tail }) = (solver.rig(), gesture);
        posture.pelvis.rotation = Quat::from_rotation_x(pitch) * posture.pelvis.rotation;
        for (index, chain) in rig.chains().iter().enumerate().filter(|it| it.1.part == ChainPart::Extension) {
            let line = posture.goals[index].reach.normalize_or_zero();
            match rig.nodes()[chain.node].kind {
                NodeKind::Spine if twist != 0.0 && line.z > 0.5 && self.span > 0.0 => {
                    let share = ((chain.end().z - chain.points[0].z) / self.span).min(1.0);
                    bend(rig, index, posture, |along| Quat::from_rotation_z(twist * share * along));
                }
                NodeKind::Limb(LimbKind::Head) => {
                    let turn = Vec3::new(-STEADYING * pitch, 0.0, 0.5 * twist);
                    bend(rig, index, posture, |along| Quat::from_scaled_axis(turn * along));
                }
                NodeKind::Limb(LimbKind::Tail) => {
                    // Neither a crouch nor rearing may drive it into the ground, and it swings against a roll.
                    let droop = libm::atan2f(-line.y, line.z.abs()).max(0.0) * ramp(0.0, TAIL_UP, tail);
                    let turn = Vec3::new(tail + droop + (-pitch).max(0.0), -twist, 0.0);
                    bend(rig, index, posture, |along| Quat::from_scaled_axis(turn * along.sqrt()));
                }
                NodeKind::Limb(LimbKind::Arm) => {
                    // Arms that rest held forwards, as a raptor's do, move little.
                    let hangs = 0.2_f32.lerp(1.0, ramp(0.3, 0.8, -line.y));
                    let upper = Quat::from_rotation_x(-swing * hangs)
                        * Quat::from_rotation_z(spread * hangs * chain.end().x.signum());
                    let elbow = ELBOW * hangs * (swing.clamp(0.0, 1.0) + spread);
                    let (lower, first) =
                        (upper * Quat::from_rotation_x(-elbow), 1.5 / chain.bones.len() as f32);
                    bend(rig, index, posture, |along| if along < first { upper } else { lower });
                }
                _ => {}
            }
        }
    }
}

/// From the fore feet of a rig to its hind feet in the air, in metres.
pub(in crate::mover) fn length(rig: &Rig) -> f32 {
    let hips = || rig.legs().iter().map(|leg| rig.chains()[leg.chain].points[0].z);
    let span = hips().fold(f32::MIN, f32::max) - hips().fold(f32::MAX, f32::min);
    if rig.legs().len() > 2 { span + OUTSTRETCHED * rig.leg_length().unwrap_or(0.0) } else { 0.0 }
}

/// The centre of the hips of a posture, in the space of its root.
pub(super) fn centre(solver: &Solver, posture: &Posture) -> Vec3 {
    match feet(solver).len() {
        0 => posture.pelvis.position,
        legs => feet(solver).map(|foot| foot.hip(Frame::IDENTITY, posture)).sum::<Vec3>() / legs as f32,
    }
}

/// Turns each bone of a chain by the turn for its far end's share of the way along. All that hangs from the chain
/// but legs goes with its end.
fn bend(rig: &Rig, index: usize, posture: &mut Posture, turn_at: impl Fn(f32) -> Quat) {
    let (chain, last) = (&rig.chains()[index], turn_at(1.0));
    for (bone, turn) in posture.turns[chain.bones.clone()].iter_mut().enumerate() {
        *turn = turn_at((bone + 1) as f32 / chain.bones.len() as f32) * *turn;
    }
    goal_from_shape(rig, index, posture);
    posture.goals[index].end = last * posture.goals[index].end;
    for (other, hanging) in rig.chains().iter().enumerate().filter(|it| it.1.node != chain.node) {
        let mut above = std::iter::successors(Some(hanging.node), |&node| rig.nodes()[node].parent);
        let stops =
            |&node: &usize| node == chain.node || rig.nodes()[node].kind == NodeKind::Limb(LimbKind::Leg);
        if above.find(stops) == Some(chain.node) {
            turn_chain(rig, other, last, posture);
        }
    }
}
