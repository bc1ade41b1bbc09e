//! What sets one member of an entry apart from the others.

use std::sync::Arc;

use legwork_actor::Routine;
use legwork_scene as scene;

use super::seed_for;
use crate::load::{Assets, Role, Variant};

/// One member, before it is placed.
pub(super) struct Part<'a> {
    pub name: String,
    pub role: &'a Arc<Role>,
    pub routine: Option<&'a Arc<Routine>>,
    /// Its turn among the members, for a place or an entrance.
    pub slot: usize,
    /// How far into its loops it begins.
    pub phase: f64,
    /// Multiplies its speed.
    pub pace: f32,
    /// Multiply a gait's bob, sway and lean.
    pub flair: [f32; 3],
}

/// The members of one size or character stand together in the list, to be solved together, so their slots are shuffled.
pub(super) fn parts<'a>(entry: &scene::Actor, variants: &'a [Variant], assets: &Assets) -> Vec<Part<'a>> {
    let own = entry.count.unwrap_or(1);
    let (before, count) = entry.share.map_or((0, own), |share| (share.first, share.of));
    let mut slots: Vec<usize> = (0..count).collect();
    if variants.len() > 1 || entry.share.is_some() {
        let mut random = fastrand::Rng::with_seed(seed_for(assets, "slots", &entry.name));
        (1..count).for_each(|last| slots.swap(last, random.u32(..=last as u32) as usize));
    }
    let (speed, personality) = entry.vary.as_ref().map_or((0.0, 0.0), |vary| (vary.speed, vary.personality));
    // Each member of a crowd has its own share of a loop, so that no two are in step, and neighbours' are far apart.
    let (first, stride) =
        (fastrand::Rng::with_seed(seed_for(assets, "phase", &entry.name)).f64(), stride_through(count));
    let part = |member: usize| {
        let (index, name, slot) = (before + member, entry.name_of(member), slots[before + member]);
        let mut random = fastrand::Rng::with_seed(seed_for(assets, "variety", &name));
        let mut within = |amount: f64| amount as f32 * (2.0 * random.f32() - 1.0);
        let Variant { role, routine, .. } = &variants[member * variants.len() / own];
        let (pace, flair) = (1.0 + within(speed), [(); 3].map(|()| 1.0 + within(personality)));
        let phase =
            entry.count.map_or(0.0, |_| (first + (index * stride % count) as f64 / count as f64).fract());
        Part { name, role, routine: routine.as_ref(), slot, phase, pace, flair }
    };
    (0..own).map(part).collect()
}

/// A step of about 0.4 of `count` that visits every slot once. The golden share would not do: it is
/// already a member's bearing from the centre, and the crowd would step in spokes.
fn stride_through(count: usize) -> usize {
    fn divisor(a: usize, b: usize) -> usize {
        if b == 0 { a } else { divisor(b, a % b) }
    }
    let about = (count as f64 * (std::f64::consts::SQRT_2 - 1.0)) as usize;
    (about..count).find(|&step| divisor(count, step) == 1).unwrap_or(1)
}
