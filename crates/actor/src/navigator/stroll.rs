//! What a wanderer looks for in a goal, and in the way there.

use glam::Vec3;
use legwork_nav::{Airspace, Spot, Waypoint};
use legwork_surface::{Level, Surface};

use crate::World;
use crate::mover::Abilities;

/// In sizes: it would rather go where the ground this far around is even to within so much.
const ROOMY: (f32, f32) = (0.8, 0.15);
/// In sizes: with less headroom than this a climber has to squeeze.
const SQUEEZE: f32 = 0.7;
/// A climber has to change over between two faces that are within so many sizes, and face each other by this cosine.
const CHANGE_OVER: (f32, f32) = (1.0, -0.3);
/// The places that a wanderer in the air chooses each goal from.
const CHOICES: usize = 4;

/// Whether a climber's path squeezes through a slot or a grille, or changes over to a face opposite. Those are where it
/// can be caught. Getting out of the squeeze that it is in does not count.
pub(super) fn is_awkward(path: &[Waypoint], size: f32) -> bool {
    let is_tight = |point: &Waypoint| point.headroom < SQUEEZE * size;
    let changes_over = |(index, from): (usize, &Waypoint)| {
        let is_near = |to: &&Waypoint| to.position.distance(from.position) < CHANGE_OVER.0 * size;
        let faces = |to: &Waypoint| {
            to.up.dot(from.up) < CHANGE_OVER.1 && (to.surface - from.surface).dot(from.up) > 0.0
        };
        path[index..].iter().take_while(is_near).any(faces)
    };
    path.iter().skip_while(|point| is_tight(point)).any(is_tight) || path.iter().enumerate().any(changes_over)
}

/// Whether there is even ground all round a spot.
pub(super) fn is_roomy(level: &Level, spot: Spot, size: f32) -> bool {
    let ((across, along), reach) = (spot.normal.any_orthonormal_pair(), spot.normal * (ROOMY.1 * size));
    let around = [across, -across, along, -along].map(|way| spot.point + way * (ROOMY.0 * size));
    around.into_iter().all(|point| level.cast(point + reach, point - reach).is_some())
}

/// Open air has no end, so a flier keeps near its home. It likes goals that are far off and ahead, which make
/// for sweeping turns.
pub(super) fn pick_in_air(
    air: &Airspace,
    world: &World,
    me: &Abilities,
    (home, radius): (Vec3, f32),
    random: &mut fastrand::Rng,
) -> Option<Vec3> {
    let appeal = |goal: &Vec3| {
        let way = *goal - me.lead.position;
        way.length() + way.dot(me.velocity.normalize_or_zero())
    };
    let goals = (0..CHOICES).filter_map(|_| air.pick(world.level, home, radius, random.u64(..)));
    goals.max_by(|a, b| appeal(a).total_cmp(&appeal(b)))
}
