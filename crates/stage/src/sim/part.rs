//! What sets one member of an entry apart from the others.

use std::sync::Arc;

use legwork_actor::Routine;
use legwork_scene as scene;

use super::spawn::seed_for;
use crate::load::{Assets, Role, Variant};

/// One member, before it is placed.
pub(super) struct Part<'a> {
    pub name: String,
    pub role: &'a Arc<Role>,
    pub routine: Option<&'a Arc<Routine>>,
    /// Its turn among the members, for a place or an entrance.
    pub slot: usize,
    /// Multiplies its speed.
    pub pace: f32,
    /// Multiply a gait's bob, sway and lean.
    pub flair: [f32; 3],
}

impl<'a> Part<'a> {
    /// The routine of a member of an entry that has `play`.
    pub fn plays(&self) -> &'a Arc<Routine> {
        self.routine.expect("every variant of an entry that plays has a routine")
    }
}

/// The members of one size stand together in the list, to be solved together, so their slots are shuffled.
pub(super) fn parts<'a>(entry: &scene::Actor, variants: &'a [Variant], assets: &Assets) -> Vec<Part<'a>> {
    let count = entry.count.unwrap_or(1);
    let mut slots: Vec<usize> = (0..count).collect();
    if variants.len() > 1 {
        let mut random = fastrand::Rng::with_seed(seed_for(assets, "slots", &entry.name));
        (1..count).for_each(|last| slots.swap(last, random.u32(..=last as u32) as usize));
    }
    let (speed, personality) = entry.vary.as_ref().map_or((0.0, 0.0), |vary| (vary.speed, vary.personality));
    let part = |(index, (name, slot)): (usize, (String, usize))| {
        let mut random = fastrand::Rng::with_seed(seed_for(assets, "variety", &name));
        let mut within = |amount: f64| amount as f32 * (2.0 * random.f32() - 1.0);
        let Variant { role, routine } = &variants[index * variants.len() / count];
        let (pace, flair) = (1.0 + within(speed), [(); 3].map(|()| 1.0 + within(personality)));
        Part { name, role, routine: routine.as_ref(), slot, pace, flair }
    };
    entry.names().zip(slots).enumerate().map(part).collect()
}
