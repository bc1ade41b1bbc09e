//! What the rest of the body does while the legs walk: arms swing, tails trail and heads look ahead.

use glam::{Quat, Vec3};
use legwork_posture::Posture;
use legwork_skeleton::easing::ramp;
use legwork_skeleton::{ChainPart, LimbKind, NodeKind, Rig};

use crate::math::small_turn;

/// The way an arm hangs, for the left side.
const HANGING: Vec3 = Vec3::new(0.2, -0.98, 0.0);
/// An arm's swing for each leg length that the opposite foot leads by, and its elbow's bend, in radians.
const ARM_SWING: f32 = 0.55;
const ELBOW: f32 = 0.3;
/// The share of the tail's swing by which the head turns the other way, into a bend.
const HEAD_SHARE: f32 = 0.6;

/// The share of its droop that a tail loses at a run, and how far the neck then stretches out, in radians.
const STREAMING: f32 = 0.7;
const STRETCH: f32 = 0.2;

/// A limb that moves with the walk.
#[derive(Clone, Debug)]
pub(crate) struct Ornament {
    kind: LimbKind,
    /// Its extension, and its effectors' chains.
    pub chain: usize,
    effectors: Vec<usize>,
    /// Takes an arm that rests in a T or an A down to the side.
    lowering: Quat,
    /// How far a tail rests below the level, in radians.
    droop: f32,
    /// 1 on the left, and -1 on the right.
    side: f32,
}

/// How the walk moves them now.
pub(crate) struct Cues {
    /// How far the front left foot is ahead of the right, in leg lengths.
    pub stride: f32,
    /// The turn of the tip of a tail, as a rotation vector in body space.
    pub trailing: Vec3,
    /// From 0 at a walk or at rest to 1 at a full run.
    pub pace: f32,
}

impl Ornament {
    pub fn all_of(rig: &Rig) -> Vec<Self> {
        let ornament = |(index, chain): (usize, &legwork_skeleton::RigChain)| {
            let NodeKind::Limb(kind) = rig.nodes()[chain.node].kind else { return None };
            let resting = (chain.end() - chain.points[0]).normalize_or(Vec3::NEG_Y);
            let (side, droop) = (chain.end().x.signum(), libm::atan2f(-resting.y, resting.z.abs()).max(0.0));
            let lowered = Quat::from_rotation_arc(resting, (HANGING * Vec3::new(side, 1.0, 1.0)).normalize());
            // Arms that rest held forwards, as a raptor's or a crab's do, are left there.
            let lowering = Quat::IDENTITY.slerp(lowered, ramp(0.6, 0.4, resting.z.abs()));
            let effectors = (0..rig.chains().len())
                .filter(|&other| rig.nodes()[rig.chains()[other].node].parent == Some(chain.node));
            let moves = matches!(kind, LimbKind::Arm | LimbKind::Tail | LimbKind::Head)
                && chain.part == ChainPart::Extension;
            moves.then(|| Self { kind, chain: index, effectors: effectors.collect(), lowering, droop, side })
        };
        rig.chains().iter().enumerate().filter_map(ornament).collect()
    }

    /// Poses it, given the turn in body space of the segment that it hangs from.
    pub fn pose(&self, rig: &Rig, cues: &Cues, segment: Quat, posture: &mut Posture) {
        let bones = rig.chains()[self.chain].bones.clone();
        let count = bones.len();
        let turn = |bone: usize| {
            let along = (bone + 1).min(count.max(1)) as f32 / count.max(1) as f32;
            segment
                * match self.kind {
                    LimbKind::Arm => {
                        let back = cues.stride * self.side * ARM_SWING;
                        let elbow = if bone > 0 { ELBOW - 0.6 * back.min(0.0) } else { 0.0 };
                        small_turn(Vec3::X * (back - elbow)) * self.lowering
                    }
                    LimbKind::Tail => small_turn(
                        cues.trailing * along + Vec3::X * (self.droop * STREAMING * cues.pace * along.sqrt()),
                    ),
                    // The neck reaches out, and the head at its end stays level.
                    _ => small_turn(
                        cues.trailing * (-HEAD_SHARE * along)
                            + Vec3::X * (STRETCH * cues.pace * (1.0 - along * along)),
                    ),
                }
        };
        posture.turns[bones].iter_mut().enumerate().for_each(|(bone, slot)| *slot = turn(bone));
        let end = turn(count);
        posture.goals[self.chain].end = end;
        for &effector in &self.effectors {
            posture.turns[rig.chains()[effector].bones.clone()].fill(end);
            posture.goals[effector].end = end;
        }
    }
}
