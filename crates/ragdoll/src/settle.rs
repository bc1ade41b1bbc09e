//! How a ragdoll comes to rest.

use glam::Vec3;
use rapier3d::prelude::{RigidBody, RigidBodyHandle, RigidBodySet};

use crate::BodyParts;

/// In body sizes, and in seconds on Earth: what stays this near for this long is at rest. Speed would
/// not tell, since it flickers from step to step in a body that goes nowhere.
const STILL: (f32, f32) = (0.012, 0.3);
/// In radians per second, for a body of 1 m with a damping of 1. Flesh flattens where it lies and so resists
/// rolling at any speed, where a rigid hull would rock on and on.
const ROLLING: f32 = 3.0;
/// In metres per second, for a body of 1 m: a faster body is tumbling, not rolling.
const TUMBLING: f32 = 1.2;
/// In radians per second: slower than this, the resistance to rolling fades.
const SLOWEST_ROLL: f32 = 0.1;
/// In seconds on Earth: a body that has not tumbled for this long dies down, with damping that doubles this
/// often, up to this many times a part's own. Otherwise one leg after another would teeter and fall.
const DYING_DOWN: (f32, f32, f32) = (1.1, 0.12, 250.0);
/// In body sizes, and in seconds on Earth: nothing settles a body until it has sunk this far or stood this long,
/// since a collapse from standing begins slowly.
const COLLAPSED: (f32, f32) = (0.5, 1.5);
/// Of a part's damping, what slows its travel. More would make a fall look like sinking.
pub(crate) const TRAVEL_DAMPING: f32 = 0.02;

#[derive(Default)]
pub(crate) struct Settling {
    /// Each part's joint and centre when it last moved.
    marks: Vec<Vec3>,
    /// Since then, in seconds on Earth.
    still_for: f32,
    /// Since it last tumbled, in the same seconds.
    slow_for: f32,
    /// Where its pelvis started, and the seconds since.
    standing: Option<(Vec3, f32)>,
    has_collapsed: bool,
}

impl Settling {
    /// Call it after each step of `seconds`. `weight` is gravity against Earth's.
    pub fn update(
        &mut self,
        set: &mut RigidBodySet,
        &BodyParts { ref parts, size, tempo, .. }: &BodyParts,
        bodies: &[RigidBodyHandle],
        weight: f32,
        seconds: f32,
    ) {
        let (elapsed, pelvis) = (seconds * tempo * weight.min(1.0).sqrt(), set[bodies[0]].translation());
        let (start, stood_for) = self.standing.get_or_insert((pelvis, 0.0));
        *stood_for += elapsed;
        self.has_collapsed |= start.distance(pelvis) > COLLAPSED.0 * size || *stood_for > COLLAPSED.1;
        if !self.has_collapsed {
            bodies.iter().for_each(|&body| set[body].activation_mut().normalized_linear_threshold = 0.0);
            return;
        }

        let points = |rigid: &RigidBody| [rigid.translation(), rigid.center_of_mass()];
        let now = || bodies.iter().flat_map(|&body| points(&set[body]));
        // A giant starts to fall no faster than anything else.
        let near = STILL.0 * size.min(size.sqrt() / tempo);
        if self.marks.is_empty() || now().zip(&self.marks).any(|(now, mark)| now.distance(*mark) > near) {
            self.marks.clear();
            self.marks.extend(now());
            self.still_for = 0.0;
        }
        self.still_for += elapsed;

        let pace = set[bodies[0]].linvel().length_squared() / (TUMBLING * TUMBLING * size);
        self.slow_for = if pace > 1.0 { 0.0 } else { self.slow_for + elapsed };
        let (delay, doubling, most) = DYING_DOWN;
        let dying = (libm::exp2f((self.slow_for - delay) / doubling) - 1.0).clamp(0.0, most);
        let rolling = ROLLING * weight / size / (1.0 + pace);
        for (part, &body) in parts.iter().zip(bodies) {
            let rigid = &mut set[body];
            let rolling = rolling / (rigid.angvel().length() + SLOWEST_ROLL * tempo);
            rigid.set_angular_damping(part.damping * (tempo + rolling + tempo * dying));
            rigid.set_linear_damping(part.damping * tempo * (TRAVEL_DAMPING + dying));
            // The solver puts it to sleep once all that it touches may sleep too.
            let activation = rigid.activation_mut();
            activation.normalized_linear_threshold = if self.still_for > STILL.1 { f32::MAX } else { 0.0 };
            activation.time_until_sleep = 2.0 * seconds;
        }
    }

    /// Starts the wait for rest again.
    pub fn stir(&mut self) {
        (self.still_for, self.slow_for) = (0.0, 0.0);
    }
}
