//! Keeping up with a level that changes: a path is planned again only if a change comes near it, one with no way
//! tries again after any, and a part that bears down is given room. It knows only what has already happened.

use glam::Vec3;
use legwork_gait::Steering;
use legwork_nav::{Airspace, NavVolume, Waypoint};
use legwork_surface::{LoosePart, Surface};

use super::Navigator;
use crate::mover::{Abilities, Active};
use crate::{Blockage, Scratch, Status, World};

/// In sizes: a chaser whose path ends further than this from its target has no way to it.
const SHORT: f32 = 2.0;
/// In sizes: how far from a waypoint's surface point the level must still be.
const UNDERFOOT: f32 = 0.25;
/// It makes way for a part that is within its width, or will be in so many beats, and looks so many sizes out for one.
const WARNING: (f32, f32) = (3.0, 3.0);
/// It goes this many times as fast as that part once it is close, so as to gain room.
const HASTE: f32 = 1.5;
/// It gets out from under a part that would come down on it within so many beats.
const DUCKING: f32 = 8.0;
/// A part that comes no higher than this share of its lead is ground, and no obstacle.
const LOW: f32 = 0.3;
/// In sizes a beat: a part that nears more slowly only passes by.
const CREEPING: f32 = 0.005;

/// What it has seen of the changes so far.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Changes {
    /// Of its volume, and of its air.
    editions: [u64; 2],
    /// Of the level.
    revision: u64,
    /// Whether it waits for its turn to plan again.
    is_stale: bool,
    is_making_way: bool,
}

impl Navigator {
    fn changes(&mut self) -> &mut Changes {
        self.changes.get_or_insert_default()
    }

    /// Begins a frame.
    pub(super) fn keep_up(&mut self, world: &World, mover: &mut Active, scratch: &mut Scratch) {
        let Some(nav) = world.nav.filter(|_| world.level.revision() > 0) else { return };
        self.path.carry(world.level);
        mover.flier_mut().into_iter().for_each(|flier| flier.keep_up(nav, world.level));
        let me = &mover.abilities();
        let editions = [nav.edition(), me.air().map_or(0, Airspace::edition)];
        let seen = std::mem::replace(&mut self.changes().editions, editions);
        if editions != seen && self.take_in_change((world, nav), me, seen) {
            self.changes().is_stale = true;
        }
        if self.changes().is_stale && me.is_steerable && self.avoidance.may_search() {
            self.changes().is_stale = false;
            self.try_again(world, me, scratch);
        }
    }

    /// Forgets the refusals that a change has outdated, and tells whether its plan is outdated too.
    fn take_in_change(&mut self, (world, nav): (&World, &NavVolume), me: &Abilities, seen: [u64; 2]) -> bool {
        let ([on_ground, in_air], reach) = (seen, self.agent.height.max(self.agent.width));
        let is_touched = |line: &[Vec3]| match me.air() {
            Some(air) => air.has_changed(in_air, line),
            None => nav.has_changed(on_ground, line, reach),
        };
        let refusals = self.exclusions.len();
        self.exclusions.retain(|ball| !is_touched(&[ball.centre]));
        self.setbacks = self.setbacks.saturating_sub(refusals - self.exclusions.len());
        if self.status != Status::Moving {
            return self.status != Status::Arrived;
        }
        // It will find out when it passes its goal.
        self.is_dead_end = false;
        let ahead = self.path().get(self.next.unwrap_or(0).saturating_sub(1)..).unwrap_or_default();
        let leap = self.vault.iter().map(|vault| vault.leap);
        let arc = leap
            .flat_map(|leap| [leap.from.point.midpoint(leap.to.point) + Vec3::Y * leap.rise, leap.to.point]);
        let line: Vec<Vec3> = ahead.iter().map(|point| point.position).chain(arc).collect();
        let falls_short = |target: Vec3| line.last().is_none_or(|end| end.distance(target) > SHORT * me.size);
        if self.errand.wander.is_none() || self.vault.is_some() {
            return is_touched(&line) || self.chase.planned_for.is_some_and(falls_short);
        }
        // A wanderer would pick another goal, and beside a part that moves it would never get to one.
        let is_broken = |pair: &[Waypoint]| {
            let steps = (pair[0].surface.distance(pair[1].surface) / me.size).ceil().max(1.0);
            let mut ground =
                (1..=steps as u32).map(|step| pair[0].surface.lerp(pair[1].surface, step as f32 / steps));
            world
                .level
                .nearest_to_segment(pair[0].position, pair[1].position, 0.5 * self.agent.least)
                .is_some()
                || (me.air().is_none()
                    && ground.any(|point| world.level.nearest(point, UNDERFOOT * me.size).is_none()))
        };
        is_touched(&line) && ahead.windows(2).any(is_broken)
    }

    fn try_again(&mut self, world: &World, me: &Abilities, scratch: &mut Scratch) {
        let before = self.status;
        if self.errand.target.is_some() && !self.is_guided() {
            self.chase.planned_for = None;
        } else if before != Status::Arrived {
            self.closing_in = None;
            if std::mem::take(&mut self.is_dead_end) && before != Status::Moving {
                self.pass_goal(world, me, scratch);
            } else {
                self.plan(world, me, scratch);
            }
            let is_as_stuck = self.is_dead_end
                || matches!(
                    (before, self.status),
                    (Status::Blocked(Blockage::Refused(..)), Status::Blocked(_))
                );
            if is_as_stuck {
                self.status = before;
            }
        }
    }

    /// Changes `steering` for a part that bears down on it. `drift` is the velocity of its own ground.
    pub(super) fn make_way(
        &mut self,
        world: &World,
        (me, drift): (&Abilities, Vec3),
        steering: &mut Steering,
        dt: f32,
    ) {
        let (level, eye) = (world.level, me.lead.position);
        if level.revision() == 0 || dt <= 0.0 {
            return;
        }
        let (seen, room) = (
            std::mem::replace(&mut self.changes().revision, level.revision()),
            self.agent.width.max(me.size),
        );
        let range = room + WARNING.1 * me.size;
        let mut is_making_way = false;
        let threat = |part: &LoosePart| {
            let hit = part.nearest_to_segment(eye, eye, range)?;
            let velocity = part.last_shift(hit.point) / dt - drift;
            if me.along(hit.point - eye).length() < 0.5 * room
                && hit.distance < -velocity.dot(me.up()) * DUCKING * me.beat
                && (hit.point - eye).dot(me.up()) > 0.0
            {
                return way_from_under(part, me, room, range)
                    .map(|away| (away, HASTE * me.usual_speed.max(self.errand.speed)));
            }
            let away = me.along(eye - hit.point).try_normalize()?;
            let speed = velocity.dot(away);
            let is_high = me.air().is_some() || (hit.point - eye).dot(me.up()) > (LOW - 1.0) * me.height;
            let urgency = (room - hit.distance) / (speed * WARNING.0 * me.beat) + 1.0;
            (is_high && speed > CREEPING * me.size / me.beat && urgency > 0.0)
                .then(|| (away, speed * urgency.min(HASTE)))
        };
        if level.has_changed(seen, eye, range) {
            let threats: Vec<_> =
                level.loose_parts_changed(seen, eye, range).into_iter().filter_map(threat).collect();
            for (away, speed) in threats {
                let lack = speed - steering.velocity.dot(away);
                if lack > 0.0 {
                    steering.velocity += away * lack;
                    (steering.remaining, is_making_way, self.best.1) = (None, true, 0.0);
                }
            }
        }
        // One that had arrived goes back to its goal.
        self.is_lost |= std::mem::replace(&mut self.changes().is_making_way, is_making_way)
            && !is_making_way
            && self.status == Status::Arrived;
    }
}

/// The shortest of four ways to where a part is not overhead, for a body that is `room` wide; ahead if they are alike.
fn way_from_under(part: &LoosePart, me: &Abilities, room: f32, height: f32) -> Option<Vec3> {
    /// In halves of its width: how far it looks.
    const STEPS: u8 = 12;
    let ways = [Vec3::Z, Vec3::NEG_Z, Vec3::X, Vec3::NEG_X].map(|way| me.along(me.lead.rotation * way));
    let places = (1..=STEPS)
        .flat_map(|step| ways.map(|way| (way, me.lead.position + way * (0.5 * room * f32::from(step)))));
    let is_free = |&(_, place): &(Vec3, Vec3)| {
        part.nearest_to_segment(place, place + me.up() * height, 0.5 * room).is_none()
    };
    places.into_iter().find(is_free).map(|(way, _)| way)
}
