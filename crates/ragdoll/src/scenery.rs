//! Brings the level's triangles into the physics as ragdolls come near them, and takes them out again, so that cost
//! and memory follow the ragdolls and not the level.

use std::collections::BTreeMap;

use glam::{Quat, Vec3};
use legwork_skeleton::Frame;
use legwork_surface::{Part, Surface};
use rapier3d::math::Pose;
use rapier3d::prelude::{
    CoefficientCombineRule, ColliderBuilder, ColliderHandle, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle,
};

/// In radii of a search: a longer triangle is split, since contacts on it would be mostly rounding error.
const LONGEST_EDGE: f32 = 8.0;
/// In the same: the corners of a part that moves are told apart to this. They round differently wherever it is.
const RESOLUTION: f32 = 1.0 / 1024.0;
/// So many triangles are kept however far they are from any ragdoll. Beyond twice what was last needed, and this, the
/// rest are dropped.
const SPARE: usize = 64;

/// Its part if that moves, and its corners.
type Name = (Option<Part>, [[u32; 3]; 3]);

/// A part that moves, and its placements at the start and at the end of the frame.
struct Platform {
    body: RigidBodyHandle,
    placements: [Frame; 2],
}

#[derive(Default)]
pub(crate) struct Scenery {
    known: BTreeMap<Name, ColliderHandle>,
    platforms: BTreeMap<Part, Platform>,
    /// How many were left by the last sweep.
    needed: usize,
}

fn placement(level: &dyn Surface, part: Part) -> Option<Frame> {
    let placement = level.placement(part)?;
    Some(Frame::new(placement.translation.into(), Quat::from_mat3a(&placement.matrix3).normalize()))
}

fn pose(frame: Frame) -> Pose {
    Pose::from_parts(frame.position, frame.rotation)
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
        level.triangles_near(centre, radius, &mut |corners, part| found.push((corners, part)));
        while let Some(([a, b, c], part)) = found.pop() {
            if centre.clamp(a.min(b).min(c), a.max(b).max(c)).distance(centre) > radius {
                continue;
            }
            let turns = [[a, b, c], [b, c, a], [c, a, b]].map(|[a, b, c]| (a.distance(b), [a, b, c]));
            let placement = placement(level, part);
            // Rounding must not choose between two edges of one length, as a part moves.
            let margin = if placement.is_some() { 1.0 + RESOLUTION } else { 1.0 };
            let (longest, [a, b, c]) =
                turns.into_iter().fold(turns[0], |x, y| if y.0 > margin * x.0 { y } else { x });
            let middle = a.midpoint(b);
            if longest > LONGEST_EDGE * grain && middle != a && middle != b {
                found.extend([([a, middle, c], part), ([middle, b, c], part)]);
                continue;
            }
            let Some(placement) = placement else {
                let name = [a, b, c].map(|corner| corner.to_array().map(f32::to_bits));
                self.known
                    .entry((None, name))
                    .or_insert_with(|| world.insert_collider(triangle([a, b, c]), None));
                continue;
            };
            let platform = self.platforms.entry(part).or_insert_with(|| Platform {
                body: world.insert_body(RigidBodyBuilder::kinematic_position_based().pose(pose(placement))),
                placements: [placement; 2],
            });
            let corners = [a, b, c].map(|corner| placement.inverse_transform_point(corner));
            let name = corners
                .map(|corner| (corner / (RESOLUTION * grain)).round().as_ivec3().as_uvec3().to_array());
            let insert = || world.insert_collider(triangle(corners), Some(platform.body));
            self.known.entry((Some(part), name)).or_insert_with(insert);
        }
    }

    /// Begins a frame, at the end of which the parts are where `level` has them. Those that have gone are dropped.
    pub fn keep_up(&mut self, world: &mut PhysicsWorld, level: &dyn Surface) {
        let count = self.platforms.len();
        self.platforms.retain(|&part, platform| match placement(level, part) {
            Some(now) => {
                platform.placements = [platform.placements[1], now];
                true
            }
            None => world.remove_body(platform.body).is_none(),
        });
        if self.platforms.len() < count {
            self.known.retain(|(part, _), _| part.is_none_or(|part| self.platforms.contains_key(&part)));
        }
    }

    /// Aims the parts for a step that ends `share` of the way through the frame.
    pub fn steer(&self, world: &mut PhysicsWorld, share: f32) {
        for Platform { body, placements: [from, to] } in
            self.platforms.values().filter(|it| it.placements[0] != it.placements[1])
        {
            world.bodies[*body].set_next_kinematic_position(pose(from.lerp(*to, share)));
        }
    }

    /// Once enough have gathered, drops the triangles that reach into none of these `balls`.
    pub fn sweep(&mut self, world: &mut PhysicsWorld, balls: impl Iterator<Item = (Vec3, f32)> + Clone) {
        if self.known.len() <= 2 * self.needed + SPARE {
            return;
        }
        self.known.retain(|_, &mut handle| {
            let bounds = world.colliders[handle].compute_aabb();
            let is_near = |(centre, radius): (Vec3, f32)| {
                centre.clamp(bounds.mins, bounds.maxs).distance(centre) <= radius
            };
            balls.clone().any(is_near) || world.remove_collider(handle).is_none()
        });
        self.platforms.retain(|_, platform| {
            !world.bodies[platform.body].colliders().is_empty() || world.remove_body(platform.body).is_none()
        });
        self.needed = self.known.len();
    }
}

fn triangle([a, b, c]: [Vec3; 3]) -> ColliderBuilder {
    // The part's own friction and bounce decide.
    ColliderBuilder::triangle(Vec3::ZERO, b - a, c - a)
        .translation(a)
        .friction(1.0)
        .friction_combine_rule(CoefficientCombineRule::Multiply)
        .restitution(1.0)
        .restitution_combine_rule(CoefficientCombineRule::Multiply)
}
