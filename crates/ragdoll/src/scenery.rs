//! Brings the level's triangles into the physics as ragdolls come near them, so that cost follows the
//! ragdolls and not the level.

use std::collections::BTreeSet;

use glam::Vec3;
use legwork_surface::Surface;
use rapier3d::prelude::{CoefficientCombineRule, ColliderBuilder, PhysicsWorld};

/// In radii of a search: a longer triangle is split, since contacts on it would be mostly rounding error.
const LONGEST_EDGE: f32 = 8.0;

#[derive(Default)]
pub(crate) struct Scenery {
    known: BTreeSet<[[u32; 3]; 3]>,
}

impl Scenery {
    /// Adds every triangle within `radius` of `centre` that is not yet in `world`. `grain` is the same
    /// for every search, so that a triangle is always split alike.
    pub fn fetch(
        &mut self,
        world: &mut PhysicsWorld,
        level: &dyn Surface,
        centre: Vec3,
        radius: f32,
        grain: f32,
    ) {
        let mut found = Vec::new();
        level.triangles_near(centre, radius, &mut |corners, _| found.push(corners));
        while let Some([a, b, c]) = found.pop() {
            if centre.clamp(a.min(b).min(c), a.max(b).max(c)).distance(centre) > radius {
                continue;
            }
            let turns = [[a, b, c], [b, c, a], [c, a, b]].map(|[a, b, c]| (a.distance(b), [a, b, c]));
            let (longest, [a, b, c]) = turns.into_iter().fold(turns[0], |x, y| if y.0 > x.0 { y } else { x });
            let middle = a.midpoint(b);
            if longest > LONGEST_EDGE * grain && middle != a && middle != b {
                found.extend([[a, middle, c], [middle, b, c]]);
            } else if self.known.insert([a, b, c].map(|corner| corner.to_array().map(f32::to_bits))) {
                // The part's own friction and bounce decide.
                let triangle = ColliderBuilder::triangle(Vec3::ZERO, b - a, c - a)
                    .translation(a)
                    .friction(1.0)
                    .friction_combine_rule(CoefficientCombineRule::Multiply)
                    .restitution(1.0)
                    .restitution_combine_rule(CoefficientCombineRule::Multiply);
                world.insert_collider(triangle, None);
            }
        }
    }
}
