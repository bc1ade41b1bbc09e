//! A body at rest breathes, shifts its weight and looks about.

use glam::Vec3;
use legwork_posture::Posture;
use legwork_skeleton::{Frame, NodeKind, Rig};

use crate::math::{closing, small_turn, wave};
use crate::{GaitSettings, GaitStyle};

/// The periods of a breath, of two shifts of weight and of a glance, in beats: 4 s, 7 s, 11 s and 13 s for a leg
/// of 1 m. None is a multiple of another, so that the whole does not seem to repeat.
const PERIODS: [f64; 4] = [12.3, 21.7, 34.9, 41.3];
/// In beats: so many periods that no two bodies are alike in all of them.
const LATEST_START: f64 = 1e5;
/// The time in which it comes on, and in which it dies away, in beats.
const FADES: (f32, f32) = (2.5, 0.5);
/// For each leg length that the hips shift: their roll, their turn and the head's, in radians.
const ROLL: f32 = 0.9;
const TURN: f32 = 1.2;
const GLANCE: f32 = 6.0;
/// Likewise a tail's swish; and its period, and the lag of its tip, in beats.
const SWISH: f32 = 30.0;
const SWISH_TIMES: (f64, f32) = (9.7, 2.2);

/// The small movements of a body that stands.
/// A [`Walker`](crate::Walker) has its own. This is for a body that something else moves.
#[derive(Clone, Copy, Debug)]
pub struct Idle {
    /// The beats for which it has stood, from a start of its own.
    time: f64,
    /// From 0 on the move to 1 at rest, and the same before it is smoothed.
    weight: f32,
    rising: f32,
}

/// Those movements at one moment.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Stir {
    /// Of the hips, in leg lengths, and as a rotation vector.
    pub shift: Vec3,
    pub tilt: Vec3,
    /// The lift of the chest, and the turn of the head, in radians.
    pub breath: f32,
    pub glance: f32,
    /// The turn of a tail, now and a moment ago, in radians.
    pub swish: [f32; 2],
}

impl Idle {
    /// Bodies with different seeds are out of step.
    pub fn new(seed: u64) -> Self {
        Self { time: LATEST_START * fastrand::Rng::with_seed(!seed).f64(), weight: 0.0, rising: 0.0 }
    }

    /// Runs on by `dt` seconds, and adds its movements to a posture of `rig`, whose legs are `size` metres long. They
    /// come on while the body `is_at_rest`. They move the hips, so the feet must be pinned afterwards.
    pub fn apply(&mut self, (rig, size): (&Rig, f32), is_at_rest: bool, dt: f32, posture: &mut Posture) {
        if size <= 0.0 || !(is_at_rest || self.weight > 0.0) {
            return;
        }
        self.advance(f32::from(is_at_rest), dt * (GaitSettings::default().gravity / size).sqrt());
        let stir = self.stir(GaitStyle::upright(rig.legs().len()));
        posture.pelvis.position += stir.shift * size;
        let chest = small_turn(Vec3::NEG_X * stir.breath - 0.5 * stir.tilt);
        let is_torso = |node: usize| rig.nodes()[node].kind == NodeKind::Spine && !rig.bears_weight(node);
        for (chain, goal) in
            rig.chains().iter().zip(&mut posture.goals).filter(|(chain, _)| is_torso(chain.node))
        {
            posture.turns[chain.bones.clone()].iter_mut().for_each(|turn| *turn = chest * *turn);
            (goal.reach, goal.end) = (chest * goal.reach, chest * goal.end);
        }
    }

    /// The same rhythms, with none of the movement showing yet.
    pub(crate) fn at_ease(self) -> Self {
        Self { weight: 0.0, rising: 0.0, ..self }
    }

    /// Runs on by so many `beats`, towards a weight of `rest`.
    pub(crate) fn advance(&mut self, rest: f32, beats: f32) {
        if rest == 0.0 && self.weight < 1e-4 {
            (self.weight, self.rising) = (0.0, 0.0);
            return;
        }
        let share = closing(beats, 0.5 * if rest > 0.0 { FADES.0 } else { FADES.1 });
        self.rising += (rest - self.rising) * share;
        self.weight += (self.rising - self.weight) * share;
        self.time += f64::from(beats);
    }

    pub(crate) fn is_stirring(&self) -> bool {
        self.weight != 0.0
    }

    pub(crate) fn stir(&self, style: &GaitStyle) -> Stir {
        if !self.is_stirring() {
            return Stir::default();
        }
        let [breath, quick, slow, glance] =
            PERIODS.map(|period| self.weight * wave((self.time / period).fract() as f32));
        let (aside, ahead) = (0.55 * quick + 0.45 * slow, 0.35 * (glance - quick));
        // It only ever sinks, since a straight leg has no more to give.
        let sink = 0.15 * aside * aside + 0.05 * (self.weight - breath);
        let (period, lag) = SWISH_TIMES;
        let swish = |ago: f32| wave((self.time / period).fract() as f32 - ago / period as f32);
        Stir {
            swish: [0.0, lag].map(|ago| SWISH * style.weight_shift * slow * swish(ago)),
            shift: Vec3::new(aside, -sink, ahead) * style.weight_shift,
            tilt: Vec3::new(0.0, TURN * slow, ROLL * aside) * style.weight_shift,
            breath: breath * style.breath,
            glance: GLANCE * style.weight_shift * glance * slow.abs(),
        }
    }
}

impl Stir {
    /// Of the hips of a body with legs of this `size`, in body space.
    pub fn offset(&self, size: f32) -> Frame {
        Frame::new(self.shift * size, small_turn(self.tilt))
    }
}
