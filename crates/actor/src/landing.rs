//! From flight to a mover on the ground: an approach, flown as any errand is, and then a descent.

use glam::Vec3;
use legwork_nav::Spot;
use legwork_skeleton::Frame;
use legwork_surface::Surface;

use crate::goal::arc;
use crate::mover::Active;
use crate::navigator::{Among, Navigator};
use crate::transition::Movement;
use crate::{Errand, MoverError, Outline, Scratch, Status, World};

/// In its clearances: how far below itself a flier looks for ground, before it takes the nearest surface.
const DEEPEST: f32 = 200.0;
/// The most that it flies on for each metre that it comes down, so that it lands on a glide and need not turn back.
const GLIDE: f32 = 1.5;
/// In its clearances: this near to the air over its place it starts down.
const FLARE: f32 = 0.8;
/// When its place is taken it chooses from so many others, within this many leg lengths.
const CHOICES: usize = 24;
const ELSEWHERE: f32 = 4.0;

#[derive(Clone, Debug)]
pub(crate) struct Landing {
    /// The mover that will have the body.
    pub mover: Active,
    spot: Spot,
    /// `None` once it is coming down.
    pub approach: Option<Navigator>,
}

impl Landing {
    /// Chooses a place for `mover` to stand, and plans the way there. `max_slope` is the errand's.
    pub fn new(
        mover: Active,
        max_slope: Option<f32>,
        flying: &Active,
        seed: u64,
        world: &World,
        scratch: &mut Scratch,
    ) -> Result<Self, MoverError> {
        let (nav, level, me) = (world.nav.ok_or(MoverError::Unbaked)?, world.level, flying.abilities());
        let below = |point: Vec3| level.cast(point, point - Vec3::Y * (DEEPEST * me.size));
        let (here, speed) = (me.lead.position, me.velocity.length());
        let glide =
            below(here).map_or(0.0, |ground| GLIDE * ground.distance) * (speed / me.usual_speed).min(1.0);
        let ahead = here
            + me.velocity.with_y(0.0).normalize_or_zero() * glide.max(speed * speed / (2.0 * me.braking));
        let places = [Some(ahead).filter(|&ahead| level.cast(here, ahead).is_none()), Some(here)];
        let grounds = places
            .into_iter()
            .flatten()
            .filter_map(below)
            .map(|hit| hit.point + hit.normal * me.size.min(hit.distance));
        let agent = mover.agent(max_slope);
        for spot in grounds.chain([here]).filter_map(|place| nav.snap(level, &agent, place)) {
            let over = spot.point + spot.normal * me.height;
            let errand = Errand::visit(vec![over], me.usual_speed.max(speed));
            let mut approach = Navigator::new(errand, flying, seed);
            approach.restart(world, &me, flying.agent(None), scratch);
            let is_open = |end: Vec3| {
                end.distance(over) < me.size
                    && level.cast(end, spot.point + spot.normal * agent.least).is_none()
            };
            if approach.path().last().is_some_and(|end| is_open(end.position)) {
                return Ok(Self { mover, spot, approach: Some(approach) });
            }
        }
        Err(MoverError::NowhereToStand)
    }

    /// Lands on another mover, when it is already coming down.
    pub fn exchange(
        &mut self,
        mut mover: Active,
        world: &World,
        scratch: &mut Scratch,
    ) -> Result<(), MoverError> {
        if mover.agent(None).max_slope.is_some_and(|slope| self.spot.normal.y < libm::cosf(slope)) {
            return Err(MoverError::TooSteep);
        }
        mover.stand((self.spot, self.mover.root().rotation * Vec3::Z), true, world, scratch)?;
        self.mover = mover;
        Ok(())
    }

    /// Flies on by `dt` seconds. True once it has touched down, with the body where its mover stands.
    pub fn step(
        &mut self,
        movement: &mut Movement,
        world: &World,
        among: Among,
        dt: f32,
        scratch: &mut Scratch,
    ) -> bool {
        let me = movement.mover.abilities();
        let is_taken = |_: &Navigator| free_spot(&self.mover, (self.spot, FLARE * me.size), world, among);
        if let Some(free) = self.approach.as_ref().and_then(is_taken) {
            let errand = Errand::visit(vec![free.point + free.normal * me.height], me.usual_speed);
            let mut approach = Navigator::new(errand, &movement.mover, 0);
            approach.restart(world, &me, movement.mover.agent(None), scratch);
            (self.spot, self.approach) = (free, Some(approach));
        }
        let Some(approach) = &mut self.approach else {
            movement.step(world, None, dt, scratch);
            return movement.mover.flier().is_some_and(|flier| flier.has_touched_down());
        };
        approach.drive(movement, world, among, dt, scratch);
        let me = movement.mover.abilities();
        let is_near = approach
            .path()
            .last()
            .is_some_and(|end| end.position.distance(me.lead.position) < FLARE * me.size);
        if !me.is_steerable || (approach.status == Status::Moving && !is_near) {
            return false;
        }
        // Others may have kept it from its place. It then comes down beside them.
        let beside = world.nav.and_then(|nav| nav.snap(world.level, &self.mover.agent(None), me.spot()));
        let spot = beside.filter(|_| !is_near).unwrap_or(self.spot);
        // It meets a wall feet first and head up.
        let heading = me.forward() + Vec3::Y * me.forward().dot(spot.normal).abs();
        if self.mover.stand((spot, heading), true, world, scratch).is_ok()
            && let Some(flier) = movement.mover.flier_mut()
        {
            flier.touch_down(self.mover.root(), self.mover.posture());
            self.approach = None;
        }
        false
    }
}

/// Where `mover` should land instead, if another is within `margin` of a body on `spot`, and there is room nearby.
pub(crate) fn free_spot(
    mover: &Active,
    (spot, margin): (Spot, f32),
    world: &World,
    among: Among,
) -> Option<Spot> {
    let ((crowd, index), nav, outline) = (among?, world.nav?, Outline::of(mover.solver().rig()));
    let is_free = |spot: &Spot| {
        let mut body = outline.at(Frame::new(spot.point, arc(Vec3::Y, spot.normal)), Vec3::ZERO);
        body.radius += margin;
        let mut is_free = true;
        crowd.neighbours.each_near(body.centre(), body.extent(), |other, _| {
            is_free &= other == index || crowd.neighbours.get(other).is_none_or(|other| !body.crowds(other));
        });
        is_free
    };
    if is_free(&spot) {
        return None;
    }
    let (agent, range) = (mover.agent(None), ELSEWHERE * mover.abilities().size);
    let spots =
        nav.scatter(world.level, &agent, spot, range, index as u64, CHOICES).into_iter().filter(is_free);
    spots.min_by(|a, b| a.point.distance(spot.point).total_cmp(&b.point.distance(spot.point)))
}
