//! Arms that swing with legs which something else moves.

use legwork_posture::{Posture, Solver};
use legwork_skeleton::Rig;
use legwork_skeleton::easing::ramp;

use crate::upper_body::{Appendage, Cues};
use crate::{GaitSettings, GaitStyle};

/// In leg lengths: how far one foot is ahead of the other at the ends of a full step.
const FULL_STEP: f32 = 0.7;

/// The arms of a gait, for a clip that was made on a body with none.
#[derive(Clone, Debug)]
pub struct ArmSwing {
    arms: Vec<Appendage>,
    /// The chains of the foremost left and right legs.
    legs: [usize; 2],
    size: f32,
}

impl ArmSwing {
    /// `None` for a body that has no arms, or no leg on one side.
    pub fn new(rig: &Rig) -> Option<Self> {
        let foremost = |side: f32| {
            let own = rig.legs().iter().filter(|leg| leg.foot.contact.x * side > 0.0);
            own.max_by(|a, b| a.foot.contact.z.total_cmp(&b.foot.contact.z)).map(|leg| leg.chain)
        };
        let arms = Some(Appendage::arms_of(rig)).filter(|arms| !arms.is_empty())?;
        Some(Self { arms, legs: [foremost(1.0)?, foremost(-1.0)?], size: rig.leg_length()? })
    }

    /// Hangs each arm of `posture`, and swings it against the leg of its side. `speed` is the body's, in metres a
    /// second: elbows bend for a run.
    pub fn apply(&self, solver: &Solver, speed: f32, posture: &mut Posture) {
        let (rig, style) = (solver.rig(), GaitStyle::upright(2));
        let [left, right] = self.legs.map(|leg| {
            let reach = posture.pelvis.rotation * posture.goals[leg].reach * rig.chains()[leg].length;
            (solver.chain_root(posture, leg) + reach).z
        });
        let froude = speed * speed / (GaitSettings::default().gravity * self.size);
        let mut cycle = style.walk.lerp(&style.run, ramp(style.run_from, 2.0 * style.run_from, froude));
        // The torso is the clip's.
        cycle.stoop = 0.0;
        let stride = libm::tanhf((right - left) / (FULL_STEP * self.size));
        let cues = Cues { stride, effort: f32::from(speed > 0.0), ..Cues::at_rest(&cycle) };
        self.arms.iter().for_each(|arm| arm.pose(rig, &cues, posture));
    }
}
