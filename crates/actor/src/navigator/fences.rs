//! What a mover may not touch, whatever it is steered to: walls, and the trunks of others.

use glam::Vec3;
use legwork_gait::Fence;
use legwork_surface::{Hit, Level, Surface};

use super::{Among, Navigator};
use crate::World;
use crate::hull::Hull;
use crate::mover::{Abilities, Handling};

/// The time in which a gap may close, in beats. Less would stop a body with a jolt, and more would hold it back
/// from things that it only passes.
const CLOSING: f32 = 0.45;
/// In sizes: the gap that is left between two trunks, for their sway.
const SWAY: f32 = 0.015;
/// The share of a long trunk's length that is added to that. Its ends swing, which its velocity does not tell.
const SWING: f32 = 0.1;
/// The share of another's retreat that it counts on.
const TRUST: f32 = 0.8;
/// In sizes a beat: the fastest that it is moved out of what it is in.
const FASTEST_ESCAPE: f32 = 0.12;
/// Five balls of a hull, a ledge, and eight neighbours.
const MOST_FENCES: usize = 14;
/// A face whose normal has a cosine above this with a body's up, or with that of its coming ground, is ground.
pub(super) const GROUND: f32 = 0.55;
/// In sizes: how far off its path it starts to look where it steps, and the spacing of the places that it looks at.
const OFF_PATH: f32 = 0.12;
const TREAD: f32 = 0.14;

/// Those of one frame.
#[derive(Default)]
pub(super) struct Fences {
    all: [Fence; MOST_FENCES],
    count: usize,
    /// Whether nothing is within reach of its arms, nor therefore of its trunk.
    pub is_in_the_open: bool,
}

impl Fences {
    pub fn as_slice(&self) -> &[Fence] {
        &self.all[..self.count]
    }

    fn push(&mut self, me: &Abilities, point: Vec3, towards: Vec3, speed: f32) {
        if let Some(slot) = self.all.get_mut(self.count) {
            // Clips take no steps for a move that they were not steered to.
            let escape = if matches!(me.handling, Handling::Forwards) { 0.0 } else { FASTEST_ESCAPE };
            *slot = Fence::new(point, towards, speed.max(-escape * me.size / me.beat));
            self.count += 1;
        }
    }
}

impl Navigator {
    pub(super) fn fences(&mut self, world: &World, me: &Abilities, among: Among, dt: f32) -> Fences {
        let (mut fences, time) = (Fences::default(), (CLOSING * me.beat).max(dt));
        // One that has arrived takes a moment to stop.
        let heeds = self.gives_way() || (self.errand.avoids && me.velocity != Vec3::ZERO);
        if let Some((crowd, index)) = among.filter(|_| heeds) {
            let length =
                crowd.neighbours.get(index).map_or(0.0, |own| (own.axis[0] - own.axis[1]).dot(me.forward()));
            let margin = SWAY * me.size + SWING * length.abs();
            for contact in self.avoidance.avoider.contacts(&crowd.neighbours, index) {
                // The other half of the gap is the other's.
                let speed = 0.5 * (contact.gap - margin) / time + TRUST * contact.retreat.max(0.0);
                fences.push(me, contact.point, contact.towards, speed);
            }
        }
        if me.air().is_some() || me.is_long() {
            self.is_near_level = false;
            return fences;
        }
        if me.velocity == Vec3::ZERO && self.next.is_none() {
            return fences;
        }
        let nearest = self.feeler.and_then(|feeler| feeler.feel(world.level, me.root));
        let arms = self.feeler.and_then(|feeler| feeler.arms);
        let is_by_wall = nearest.is_some_and(|hit| arms.is_none_or(|arms| hit.distance < arms));
        // Beyond its arms, only what is low enough for a knee counts.
        self.is_near_level =
            is_by_wall || nearest.is_some_and(|hit| hit.point.y < me.lead.position.y + me.height);
        let Some(hull) = self.hull.as_deref() else { return fences };
        fences.is_in_the_open = arms.is_some() && !is_by_wall && !hull.is_long();
        if let Some((towards, gap)) = self.ledge(world.level, me) {
            fences.push(me, me.lead.position, towards, gap / time);
        }
        let range = 1.5 * time * me.velocity.length().max(self.errand.speed);
        for &(centre, radius) in &hull.balls()[if fences.is_in_the_open { Hull::TRUNK } else { 0 }..] {
            let centre = me.root.transform_point(centre);
            if let Some(hit) = world.level.nearest(centre, radius + range)
                && !self.is_ground(world.level, me, centre, &hit)
            {
                let towards = (hit.point - centre).normalize_or(-hit.normal);
                // A ball whose centre is through a face would be pushed further in.
                let is_through = hit.normal.dot(me.lead.position - hit.point) < 0.0
                    && world.level.cast(me.lead.position, centre).is_some();
                let side = if is_through { -1.0 } else { 1.0 };
                fences.push(me, centre, towards * side, (hit.distance * side - radius) / time);
            }
        }
        fences
    }

    /// The way to a drop just ahead that it could not climb back up, and the room left before it. A path keeps clear
    /// of those, but not a body that cuts a corner or is jostled.
    fn ledge(&self, level: &Level, me: &Abilities) -> Option<(Vec3, f32)> {
        let is_off_path = self.astray > OFF_PATH * me.size || self.avoidance.is_jostled();
        let (step, way) =
            (self.upright_step(me).filter(|_| is_off_path)?, me.velocity.with_y(0.0).try_normalize()?);
        let (ahead, height, _) = ledge_towards(level, me, way, step).filter(|ledge| ledge.2 < 0.0)?;
        let under = (me.lead.position + way * ahead).with_y(height - 0.02 * me.size);
        let edge = level.cast(under, under - way * ahead);
        let towards = edge.map_or(way, |hit| hit.normal.with_y(0.0).normalize_or(way));
        // Its path may lead over a gap, or down a step that is a hair too high.
        let onwards =
            self.next.map(|next| (self.path()[next].position - me.lead.position).normalize_or_zero());
        let is_meant =
            onwards.is_some_and(|onwards| onwards.dot(towards) > GROUND && !self.avoidance.is_jostled());
        (!is_meant).then(|| (towards, (ahead - 1.5 * TREAD * me.size).max(0.0) * towards.dot(way)))
    }

    /// The highest step, for a body that keeps off walls.
    pub(super) fn upright_step(&self, me: &Abilities) -> Option<f32> {
        self.step.filter(|_| self.agent.max_slope.is_some() && me.air().is_none() && me.up().y > GROUND)
    }

    /// Whether the part of the level that is nearest to a ball is one that it walks on, or is about to.
    fn is_ground(&self, level: &Level, me: &Abilities, centre: Vec3, hit: &Hit) -> bool {
        let (up, away) = (me.up(), (centre - hit.point).normalize_or(hit.normal));
        let is_near = |point: &&legwork_nav::Waypoint| point.position.distance(centre) < 3.0 * me.size;
        let mut coming = self.path()[self.next.unwrap_or(self.path().len())..].iter().take_while(is_near);
        if away.dot(up) > GROUND
            || (self.agent.max_slope.is_none() && coming.any(|point| point.up.dot(away) > GROUND))
        {
            return true;
        }
        // A stair's riser ends within a step of the tread below.
        let (step, before) = (self.step.unwrap_or(0.0), hit.point + away * (0.02 * me.size));
        level.cast(before, before - up * step).is_some_and(|tread| {
            let over = tread.point + up * step;
            level.cast(over, over - away * (0.1 * me.size)).is_none()
        })
    }
}

/// Where the ground first changes by more than `step` along a level `way`: how far ahead, the height before that,
/// and the change.
pub(super) fn ledge_towards(level: &Level, me: &Abilities, way: Vec3, step: f32) -> Option<(f32, f32, f32)> {
    let height = |at: Vec3| level.cast(at, at - Vec3::Y * (me.height + 3.0 * step)).map(|hit| hit.point.y);
    let mut last = height(me.lead.position)?;
    for ahead in [1.0, 2.0, 3.0].map(|treads| treads * TREAD * me.size) {
        let change = height(me.lead.position + way * ahead).map_or(f32::MIN, |next| next - last);
        if change.abs() > step {
            return Some((ahead, last, change));
        }
        last += change;
    }
    None
}
