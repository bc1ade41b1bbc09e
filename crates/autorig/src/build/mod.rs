//! Bodies built from a few numbers.
//!
//! Everything here is laid out for legs of length 1 and scaled at the end, so every bare distance is
//! in leg lengths. `stance` decides where the legs go; the other modules put a creature on them.

mod arthropod;
mod arthropod_parts;
mod beast;
mod palette;
mod plan;
mod sculpt;
mod stance;
mod torso;
mod workshop;

pub use plan::{BodyPlan, BuildError};

use crate::Character;
use plan::Form;
use workshop::Workshop;

/// Builds a creature with a complete rig and a skinned mesh, standing on y = 0 and facing +Z.
///
/// Legs come in pairs from the front, left before right: `left_leg_1`, `right_leg_1`, `left_leg_2`
/// and so on. An odd count ends with `rear_leg`.
///
/// ```
/// use legwork_autorig::{BodyPlan, build_body};
///
/// let mut plan = BodyPlan::default();
/// plan.legs = 6;
/// plan.leg_length = 0.4;
/// let ant = build_body(&plan)?;
/// assert_eq!(ant.rig.legs().len(), 6);
/// # Ok::<(), legwork_autorig::BuildError>(())
/// ```
pub fn build_body(plan: &BodyPlan) -> Result<Character, BuildError> {
    plan.check()?;
    let mut shop = Workshop::new(plan);
    match plan.form() {
        Form::Humanoid => beast::humanoid(&mut shop),
        Form::Bird => beast::bird(&mut shop),
        Form::Dog => beast::dog(&mut shop),
        Form::Crab | Form::Ant | Form::Spider | Form::Centipede => arthropod::build(&mut shop),
    }
    shop.finish()
}
