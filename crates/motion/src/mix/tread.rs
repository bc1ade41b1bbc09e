//! What steering needs to know of a loop that travels by steps.

use glam::Vec3;
use legwork_posture::Posture;
use legwork_skeleton::Rig;

use super::{Mix, Playhead, Rhythm};
use crate::{Replay, Wrap};

/// The samples over which a loop is averaged. A prime, so that they fall differently in each stride.
const READINGS: usize = 97;

/// How a [`Mix`] walks at a pace of 1.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cadence {
    /// The mean velocity, in the actor's own space.
    pub velocity: Vec3,
    /// The seconds that one stride takes.
    pub stride_time: f32,
    /// The share of a stride since the rig's first stepping leg was in the middle of a stance.
    pub phase: f32,
    /// How much of the pelvis's movement is that of loops that step, from 0 to 1. At 0 the rest is said
    /// of the lowest such loop.
    pub share: f32,
}

#[derive(Clone, Debug)]
pub(super) struct Tread {
    pub rhythm: Rhythm,
    velocity: Vec3,
    /// The loop's mean posture, on legs that stand as they rest.
    pub still: Replay,
}

impl Tread {
    /// `None` for a loop that takes no steps, or goes nowhere.
    pub fn of(replay: &Replay, rig: &Rig) -> Option<Self> {
        let rhythm = Rhythm::of(replay, rig)?;
        let (rest, interval) = (Posture::rest(rig), replay.duration() / READINGS as f64);
        let (mut still, mut sampled, mut travel) = (rest.clone(), rest.clone(), Vec3::ZERO);
        for reading in 0..READINGS {
            let time = reading as f64 * interval;
            replay.sample(time, Wrap::Loop, &mut sampled);
            still.blend(&sampled, 1.0 / (reading + 1) as f32);
            travel += replay.travel(time, time + interval, Wrap::Loop).position;
        }
        let upright = still.pelvis.rotation.conjugate();
        still.pelvis.position = rest.pelvis.position;
        let is_leg = |node: usize| rig.legs().iter().any(|leg| leg.node == node);
        for (index, chain) in rig.chains().iter().enumerate() {
            if std::iter::successors(Some(chain.node), |&node| rig.nodes()[node].parent).any(is_leg) {
                let goal = &mut still.goals[index];
                *goal = rest.goals[index];
                (goal.reach, goal.bend_normal) = (upright * goal.reach, upright * goal.bend_normal);
                goal.end = upright;
                still.turns[chain.bones.clone()].fill(upright);
            }
        }
        Some(Self { rhythm, velocity: travel / replay.duration() as f32, still: Replay::still(&still) })
    }
}

impl Mix {
    /// Whether some layer is a loop that travels by steps and moves the pelvis.
    pub fn walks(&self) -> bool {
        let mut travelling = self.tiers.iter().filter(|tier| tier.travels());
        travelling.any(|tier| self.treads[tier.layers.clone()].iter().any(Option::is_some))
    }

    /// How it walks at a playhead; `None` if no layer is a loop that travels by steps.
    pub fn cadence(&self, playhead: &Playhead) -> Option<Cadence> {
        let lowest = self.treads.iter().position(Option::is_some)?;
        let strides = self.treads[lowest].as_ref()?.rhythm.strides_at(playhead.cursors[lowest].time);
        Some(Cadence { phase: strides.rem_euclid(1.0) as f32, ..self.pacing(playhead)? })
    }

    /// The same with a phase of 0, which is quicker.
    #[doc(hidden)]
    pub fn pacing(&self, playhead: &Playhead) -> Option<Cadence> {
        let alone = |index: usize| {
            let (tread, speed) = (self.treads[index].as_ref()?, self.layers[index].speed as f32);
            let stride_time = tread.rhythm.stride_time() as f32;
            Some((tread.velocity * stride_time, speed / stride_time))
        };
        let (mut stride, mut rate, mut share) = (Vec3::ZERO, 0.0, 0.0);
        self.each_share(playhead, |index, own| {
            if let Some(alone) = alone(index) {
                (stride, rate, share) = (stride + alone.0 * own, rate + alone.1 * own, share + own);
            }
        });
        let lowest = self.treads.iter().position(Option::is_some)?;
        let (stride, rate) = if share > 0.0 { (stride / share, rate / share) } else { alone(lowest)? };
        Some(Cadence { velocity: stride * rate, stride_time: rate.recip(), phase: 0.0, share })
    }
}
