//! The style of a gait, as data. It is in leg lengths and radians, so one style suits a body of any size.

mod defaults;
mod measure;

use crate::{Body, GaitError};

/// Declares a struct of numbers, each with the range that it is held to, so that none can be left unchecked.
macro_rules! numbers {
    ($(#[$about:meta])* $name:ident { $($(#[$doc:meta])* $field:ident: $least:literal ..= $greatest:literal,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct $name {
            $($(#[$doc])* pub $field: f32,)*
        }

        impl $name {
            pub(crate) fn lerp(&self, other: &Self, share: f32) -> Self {
                Self { $($field: self.$field + (other.$field - self.$field) * share,)* }
            }

            /// The nearest that is in range.
            pub(crate) fn clamped(&self) -> Self {
                Self { $($field: self.$field.max($least).min($greatest),)* }
            }

            fn check(&self) -> Result<(), GaitError> {
                $(GaitError::check_range(stringify!($field), self.$field, $least, $greatest)?;)*
                Ok(())
            }
        }
    };
}

numbers! {
    /// How a body moves through one cycle of its legs. A swing or a turn is given from the middle to one side, at
    /// the longest stride of the legs. Shorter steps move the body less.
    CycleStyle {
        /// The length of a cycle at a Froude number of 1, in leg lengths. It goes as that number to the power of
        /// 0.3 (Alexander 1976), until reach caps it.
        stride: 0.5..=5.0,
        /// The share of a cycle for which a foot is down: in the body's own walk, and at a full run.
        duty: 0.2..=0.95,
        /// How high a foot rises on open ground, in leg lengths.
        lift: 0.0..=1.0,
        /// From -1 to 1: how much more of that rise comes early in a swing, as a runner's heel flies up behind.
        kick: -1.0..=1.0,
        /// How far the toe of a flat foot is raised as its heel strikes, in radians.
        toe_lift: 0.0..=0.8,
        /// How far its heel has risen when it has been left furthest behind, in radians.
        heel_lift: 0.0..=1.5,
        /// The share of the way from where upright feet stand to the midline at which they fall.
        narrowing: 0.0..=1.0,
        /// How much lower the hips ride than the stride needs, in leg lengths.
        crouch: 0.0..=0.4,
        /// The rise of the hips from their lowest to their highest, in leg lengths.
        bob: 0.0..=0.3,
        /// Their shift towards the legs that stand, in leg lengths.
        sway: 0.0..=0.2,
        /// The drop of the hip whose leg swings, in radians.
        hip_roll: 0.0..=0.5,
        /// The turn of the hips after the leg that leads, in radians.
        hip_turn: 0.0..=0.5,
        /// The forward lean of a torso, in radians.
        stoop: -0.5..=1.2,
        /// The turn of its shoulders, against that of the hips, in radians.
        shoulder_turn: -0.5..=0.8,
        /// The swing of an upper arm, against the leg of its side, in radians.
        arm_swing: -1.5..=1.5,
        /// The mean bend of an elbow, in radians.
        elbow: 0.0..=2.4,
        /// The arching and hollowing of a back that joins two pairs of legs, in radians at each end.
        spine_flex: 0.0..=0.4,
        /// The dip of a neck as the front legs take the weight, in radians.
        head_nod: 0.0..=0.6,
        /// How far a neck is stretched out ahead, in radians.
        neck_reach: -0.6..=0.8,
        /// The swing of the tip of a tail with each step, in radians.
        tail_swing: 0.0..=1.2,
        /// The share of its droop that a tail loses.
        tail_lift: 0.0..=1.0,
        /// The hardest gain in speed, in g.
        acceleration: 0.02..=3.0,
        /// The hardest loss of speed, and change of direction, in g.
        braking: 0.02..=3.0,
    }
}

/// The style of a gait: a walk, a run, and how the body stands. It blends from the one to the other as its feet
/// spend less time down.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct GaitStyle {
    /// With some feet always down.
    pub walk: CycleStyle,
    /// With a flight: a run, a trot, a gallop or a sprint.
    pub run: CycleStyle,
    /// The Froude number, speed² / (gravity × leg length), above which it runs.
    pub run_from: f32,
    /// The Froude number above which a runner on four legs gallops. It canters from half of that.
    pub gallop_from: f32,
    /// In the body's own walk, the share of a cycle by which each leg follows the one behind it.
    pub lag: f32,
    /// How far breathing lifts the chest of a body at rest, in radians.
    pub breath: f32,
    /// How far such a body shifts its weight from side to side, in leg lengths.
    pub weight_shift: f32,
}

impl GaitStyle {
    /// The usual style of a body of this kind: on two legs, upright on more, or sprawled.
    pub fn of(body: &Body) -> Self {
        body.style
    }

    pub(crate) fn check(&self) -> Result<(), GaitError> {
        self.walk.check()?;
        self.run.check()?;
        GaitError::check_range("run_from", self.run_from, 0.01, 100.0)?;
        GaitError::check_range("gallop_from", self.gallop_from, 0.01, 100.0)?;
        GaitError::check_range("lag", self.lag, 0.0, 1.0)?;
        GaitError::check_range("breath", self.breath, 0.0, 0.2)?;
        GaitError::check_range("weight_shift", self.weight_shift, 0.0, 0.1)
    }
}
