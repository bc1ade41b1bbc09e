//! The pose that a ragdoll is measured against: what its muscles aim for, and where the joints that are
//! not physical ride. All frames here are in the level's space.

use legwork_skeleton::Frame;
use legwork_skeleton::easing::eased;

use crate::BodyParts;
use crate::order::normalized;

/// The share of a recovery in which the aim moves from the fallen pose to the animation.
const RISING: f32 = 0.68;
/// The share of a recovery in which the muscles reach full strength.
const TENSING: f32 = 0.3;
/// The share of a recovery, at its end, in which what is shown fades from the physics to the animation.
const FADING: f32 = 0.35;

struct Recovery {
    elapsed: f32,
    seconds: f32,
}

pub(crate) struct Guide {
    /// For each joint, whether physics has taken it from the animation.
    pub taken: Vec<bool>,
    pub animated: Vec<Frame>,
    /// The pose that it went limp in, or began to recover from.
    held: Vec<Frame>,
    is_driven: bool,
    recovery: Option<Recovery>,
    /// The aim at the start and at the end of this frame.
    pub before: Vec<Frame>,
    pub after: Vec<Frame>,
}

impl Guide {
    pub fn new(taken: Vec<bool>, held: Vec<Frame>, is_driven: bool) -> Self {
        let [animated, before, after] = [(); 3].map(|()| held.clone());
        Self { taken, animated, held, is_driven, recovery: None, before, after }
    }

    pub fn recover(&mut self, from: Vec<Frame>, seconds: f32) {
        self.after.clone_from(&from);
        (self.held, self.recovery) = (from, Some(Recovery { elapsed: 0.0, seconds }));
    }

    /// From 0 to 1; `None` before a recovery.
    pub fn progress(&self) -> Option<f32> {
        self.recovery.as_ref().map(|it| if it.elapsed >= it.seconds { 1.0 } else { it.elapsed / it.seconds })
    }

    /// Whether the aim changes from frame to frame.
    pub fn is_moving(&self) -> bool {
        self.is_driven || self.recovery.is_some() || self.taken.contains(&false)
    }

    /// `strength`, as a recovery raises it.
    pub fn tensed(&self, strength: f32) -> f32 {
        strength + (1.0 - strength) * self.progress().map_or(0.0, |progress| eased(progress / TENSING))
    }

    /// The animation's share in what is shown.
    pub fn fade(&self) -> f32 {
        self.progress().map_or(0.0, |progress| eased(1.0 - (1.0 - progress) / FADING))
    }

    pub fn advance(&mut self, body: &BodyParts, seconds: f32) {
        self.recovery.iter_mut().for_each(|recovery| recovery.elapsed += seconds);
        let follow = self.progress().map_or(f32::from(self.is_driven), |progress| eased(progress / RISING));
        std::mem::swap(&mut self.before, &mut self.after);
        blend(body, &self.taken, [&self.held, &self.animated], follow, &mut self.after);
    }
}

/// Blends each taken joint in the space of its carrier, so that bones keep their lengths. The others are
/// those of `to`.
pub(crate) fn blend(
    body: &BodyParts,
    taken: &[bool],
    [from, to]: [&[Frame]; 2],
    share: f32,
    out: &mut [Frame],
) {
    for &(joint, carrier) in &body.tree {
        out[joint] = match carrier {
            _ if !taken[joint] => to[joint],
            None => from[joint].lerp(to[joint], share),
            Some(carrier) => {
                let [from, to] = [from, to].map(|frames| frames[carrier].inverse() * frames[joint]);
                normalized(out[carrier] * from.lerp(to, share))
            }
        };
    }
}
