//! Out of a part of the level that has appeared on a body, or has moved onto it faster than it made way.

use std::f32::consts::FRAC_PI_4;

use glam::{Quat, Vec3};
use legwork_nav::Spot;
use legwork_skeleton::Frame;
use legwork_surface::{Level, LoosePart, Surface};

use super::Actor;
use crate::foot::feet;
use crate::{Scratch, World};

/// The share of the trunk's radius within which a part is in it, and not just against it.
const IN_THE_TRUNK: f32 = 0.7;
/// In sizes: how far over a foot a part must reach to have it, and the room that feet are given beyond a part.
const SOLE: f32 = 0.05;
const FOOT_ROOM: f32 = 0.1;
/// The shifts that are tried: the first in sizes, each next one's factor, and their number, which reaches 300 sizes.
const SHIFTS: (f32, f32, usize) = (0.15, 1.25, 35);
/// In sizes: how far below its old ground it may be put.
const STEP_DOWN: f32 = 0.6;
/// In sizes a frame: a part that comes down by less is only rounding.
const PRESSING: f32 = 1e-4;
/// The faces of the part itself that a way out may cross.
const MOST_FACES: usize = 6;

/// What of a body must be outside a part.
struct Probes {
    trunk: [Vec3; 2],
    /// From the trunk's axis to the top of an upright body.
    stature: Vec3,
    core: f32,
    /// Its planted feet, and with those the joints of its rest pose.
    feet: Vec<Vec3>,
    joints: Vec<Vec3>,
}

impl Probes {
    fn has_in_trunk(&self, part: &LoosePart, shift: Vec3, share: f32) -> bool {
        let ([front, back], radius) = (self.trunk.map(|end| end + shift), share * self.core);
        let middle = front.midpoint(back);
        part.nearest_to_segment(front, back, radius).is_some()
            || part.nearest_to_segment(middle, middle + self.stature, radius).is_some()
            || part.encloses(middle)
    }

    fn is_caught(&self, part: &LoosePart) -> bool {
        self.has_in_trunk(part, Vec3::ZERO, IN_THE_TRUNK) || self.feet.iter().any(|&foot| part.encloses(foot))
    }

    /// Whether all of it would have `room` once it was shifted. No limb may reach through a thin part either.
    fn is_clear(&self, part: &LoosePart, shift: Vec3, room: f32) -> bool {
        let middle = self.trunk[0].midpoint(self.trunk[1]) + shift;
        !self.has_in_trunk(part, shift, 1.0)
            && self.joints.iter().all(|&joint| part.nearest_to_segment(middle, joint + shift, room).is_none())
    }
}

/// Whether nothing but `part` lies between two points.
fn is_only_between(level: &Level, part: &LoosePart, mut from: Vec3, to: Vec3, skin: f32) -> bool {
    for _ in 0..MOST_FACES {
        match level.cast(from, to) {
            None => break,
            Some(hit) if hit.part != part.part() => return false,
            Some(hit) => from = hit.point.move_towards(to, skin),
        }
    }
    true
}

impl Actor {
    /// Puts it at the nearest place that is free of a part that has changed since the revision `seen`, and has it
    /// hop there.
    pub(super) fn keep_out(&mut self, seen: u64, world: &World, scratch: &mut Scratch) {
        let (level, mover) = (world.level, &self.movement.mover);
        let (me, body) = (mover.abilities(), mover.presence(&self.outline));
        let (up, centre, root) = (me.up(), body.centre(), mover.root());
        let range = body.extent() + body.stature + me.size;
        let is_off_the_ground = mover.leap().is_some() || (me.air().is_some() && !me.is_steerable);
        // The parts that a body starts among are where they were meant to be.
        if is_off_the_ground || self.time == 0.0 || !level.has_changed(seen, centre, range) {
            return;
        }
        let ground =
            |from: Vec3, depth: f32| level.cast(from, from - up * depth).filter(|hit| level.grips(hit.part));
        let sole = SOLE * me.size;
        let own_ground = ground(root.position + up * sole, 2.0 * sole).map(|hit| hit.part);
        let mut parts = level.loose_parts_changed(seen, centre, range);
        parts.retain(|part| Some(part.part()) != own_ground || part.has_come_since(seen));
        if parts.is_empty() {
            return;
        }
        let planted =
            feet(mover.solver()).map(|foot| foot.state(root, mover.posture())).filter(|foot| foot.planted);
        let feet: Vec<Vec3> = planted.map(|foot| foot.position + up * sole).collect();
        // Under a part that comes down a body ducks, at last into its own ground, so it is taken at its full height.
        let is_pressed = parts
            .iter()
            .any(|part| (part.last_shift(centre) - mover.drift * self.dt).dot(up) < -PRESSING * me.size);
        let ducked = feet.iter().map(|&foot| (foot - root.position).dot(up) - sole).sum::<f32>()
            / feet.len().max(1) as f32;
        let rise = up * if is_pressed { ducked.max(0.0) } else { 0.0 };
        let (centre, root) = (centre + rise, Frame::new(root.position + rise, root.rotation));
        let rest = mover.solver().rig().chains().iter().flat_map(|chain| &chain.points);
        let joints = rest.map(|&point| root.transform_point(point) + up * sole).chain(feet.clone()).collect();
        let probes = Probes {
            trunk: body.axis.map(|end| end + rise),
            stature: up * body.stature,
            core: body.core,
            feet,
            joints,
        };
        let Some(&part) = parts.iter().find(|part| probes.is_caught(part)) else {
            return;
        };

        let height = (centre - root.position).dot(up).max(sole);
        let place = |way: Vec3, length: f32| {
            let (shift, there) = (way * length, centre + way * length);
            // On top of the part its feet are by it, as they should be.
            let room = if way == up { 0.0 } else { FOOT_ROOM * me.size };
            let is_taken = parts.iter().any(|part| !probes.is_clear(part, shift, room))
                || level.nearest(there, IN_THE_TRUNK * body.core).is_some();
            match me.air() {
                _ if is_taken => None,
                Some(air) => air.snap(level, there).map(|point| (there, Spot::new(point, Vec3::Y))),
                None => {
                    let hit = ground(there, height + STEP_DOWN * me.size)?;
                    let point = root.position + shift + up * (hit.point - root.position - shift).dot(up);
                    // Ground that is higher or lower must not put it back in.
                    let is_out = !probes.has_in_trunk(part, point - root.position, IN_THE_TRUNK);
                    (is_out && way != -up && (way != up || hit.part == part.part()))
                        .then(|| (there, Spot::new(point, hit.normal)))
                }
            }
        };
        // First the way that the part is going, or else straight out of its nearest face.
        let outward = part
            .nearest_to_segment(centre, centre, f32::INFINITY)
            .map_or(Vec3::ZERO, |hit| centre - hit.point);
        let first = [part.last_shift(centre), outward]
            .into_iter()
            .find_map(|way| way.reject_from_normalized(up).try_normalize());
        let turns = [0.0, 4.0, 1.0, -1.0, 2.0, -2.0, 3.0, -3.0]
            .map(|turn| Quat::from_axis_angle(up, turn * FRAC_PI_4));
        let ways = turns.map(|turn| turn * first.unwrap_or(me.forward()));
        let lengths =
            std::iter::successors(Some(SHIFTS.0 * me.size), |length| Some(length * SHIFTS.1)).take(SHIFTS.2);
        let places = lengths
            .flat_map(|length| ways.into_iter().chain([up, -up]).filter_map(move |way| place(way, length)));
        // One that is crushed against a wall goes through that.
        let in_reach =
            places.clone().find(|&(there, _)| is_only_between(level, part, centre, there, 0.1 * sole));
        let Some((_, spot)) = in_reach.or_else(|| places.clone().next()) else { return };

        let (mut mover, is_steered) = (mover.clone(), self.navigator.is_some());
        if mover.stand((spot, root.rotation * Vec3::Z), is_steered, world, scratch).is_ok() {
            self.movement.replace(mover, is_steered, scratch);
            self.movement.hop();
            self.replan(world, scratch);
        }
    }
}
