//! Off the ground and back: letting go, losing its ground, and seeing a leap through.

use glam::Vec3;
use legwork_nav::Spot;
use legwork_surface::Surface;

use super::Actor;
use crate::foot::feet;
use crate::landing::free_spot;
use crate::mover::{Active, Circumstances, Leap, Prospect};
use crate::navigator::{Among, has_room};
use crate::{MoverError, MoverKind, Scratch, World};

// Lengths are in leg lengths, and speeds in those a beat.
/// The height of the normal of ground that a body rests on, so that letting go of it does nothing.
const RESTING: f32 = 0.7;
/// The speed with which one that lets go of a wall pushes itself off, to have room to turn.
const PUSH_OFF: f32 = 0.45;
/// How near a planted foot its ground must be, and how near its root if none is planted.
const UNDERFOOT: (f32, f32) = (0.1, 0.7);
/// Changes of the level within this distance of its feet are looked into.
const WATCHED: f32 = 1.0;
/// The fastest that a body steers aside as it starts to fall, so as not to land on another.
const SWERVING: f32 = 0.8;

impl Actor {
    /// Lets go of a wall or a ceiling. It falls, rights itself, lands, and goes on with its errand. Nothing happens
    /// to one that rests on the ground, or is already in a leap.
    ///
    /// # Errors
    /// If it flies.
    pub fn let_go(&mut self, world: &World, scratch: &mut Scratch) -> Result<(), MoverError> {
        if self.mover() == MoverKind::Flight {
            return Err(MoverError::Flying);
        }
        self.begin_routine(world, scratch);
        let (me, up) = (self.movement.mover.abilities(), self.root().rotation * Vec3::Y);
        let is_leaving = self.movement.mover.leap().is_some_and(Leap::is_committed);
        if up.y < RESTING && !is_leaving {
            let push = up.with_y(0.0) * (PUSH_OFF * me.size / me.beat);
            self.fall(self.movement.mover.clone(), push, world, scratch);
        }
        Ok(())
    }

    /// Whether it is in the air in a leap or a fall. A flier is not.
    pub fn is_airborne(&self) -> bool {
        self.movement.mover.leap().is_some_and(Leap::is_airborne)
    }

    /// Sets what it falls by on clips and moves, in metres a second squared. A gait has its own. By default it is
    /// Earth's, and one that is not finite and above zero is ignored.
    pub fn set_gravity(&mut self, gravity: f32) {
        if gravity > 0.0 && gravity.is_finite() {
            self.gravity = gravity;
        }
    }

    fn circumstances(&self, mover: &Active) -> Circumstances {
        let walker = mover.next_walker();
        Circumstances {
            gravity: walker.map_or(self.gravity, |walker| walker.settings().gravity),
            max_slope: self.max_slope(),
            is_steered: self.navigator.is_some(),
        }
    }

    /// Falls from where it shows, with `push` added to its velocity, and lands on `mover`.
    pub(super) fn fall(&mut self, mut mover: Active, push: Vec3, world: &World, scratch: &mut Scratch) {
        let (mut from, own) = (self.movement.handover(world, self.dt), self.circumstances(&mover));
        from.velocity += push + self.movement.mover.drift;
        mover.end_leap();
        let leap = Leap::fall(&mut mover, &from, own, world, scratch);
        mover.begin_leap(leap, world, scratch);
        self.movement.replace(mover, own.is_steered, scratch);
    }

    /// Leaps to `to`, on an arc that rises so many metres above the straight line.
    pub(super) fn jump(&mut self, to: (Spot, f32), world: &World, scratch: &mut Scratch) {
        let (mut mover, from) = (self.movement.mover.clone(), self.movement.handover(world, self.dt));
        let own = self.circumstances(&mover);
        if let Ok(leap) = Leap::jump(&mut mover, &from, to, own, world, scratch) {
            mover.begin_leap(leap, world, scratch);
            self.movement.replace(mover, own.is_steered, scratch);
        }
    }

    /// Runs on by `dt` seconds in a leap.
    pub(super) fn leap_on(&mut self, world: &World, among: Among, dt: f32, scratch: &mut Scratch) {
        self.wait(dt);
        let mover = &self.movement.mover;
        let Some(leap) = mover.leap() else { return };
        let (own, me) = (self.circumstances(mover), mover.abilities());
        // Of two who chose one place in one frame, the first in the crowd keeps it.
        let is_forestalled = || {
            let radius = self.outline.at(me.root, Vec3::ZERO).extent();
            leap.spot().zip(among).is_some_and(|(spot, (_, index))| !has_room(among, spot, (radius, index)))
        };
        let aim = match leap.prospect(world.level, dt) {
            prospect
                if leap.is_crouching()
                    && (prospect == Prospect::Lost || (leap.times().0 == 0.0 && is_forestalled())) =>
            {
                self.end_leap(world, scratch);
                None
            }
            Prospect::Lost => {
                self.fall(mover.clone(), Vec3::ZERO, world, scratch);
                None
            }
            Prospect::Moved(spot) => Some(spot),
            Prospect::AsPlanned => {
                let ((age, left), from) = (leap.times(), leap.hips().position);
                let is_in_range = |spot: Spot, free: &Spot| {
                    free.point.distance(spot.point) < SWERVING * me.size / me.beat * left
                        && world.level.cast(from, free.point + free.normal * me.size).is_none()
                };
                let spot = leap.spot().filter(|_| age == 0.0 && !leap.is_jump());
                spot.and_then(|spot| {
                    free_spot(mover, (spot, 0.0), world, among).filter(|it| is_in_range(spot, it))
                })
            }
        };
        if let Some(spot) = aim {
            self.movement.mover.aim_leap(spot, own, world, scratch);
        }
        self.movement.step(world, own.is_steered.then(Default::default).as_ref(), dt, scratch);
        if self.movement.mover.leap().is_some_and(Leap::is_over) {
            self.end_leap(world, scratch);
            self.navigator.iter_mut().for_each(|navigator| navigator.settle(dt));
        }
    }

    /// Gives a body whose feet are down back to its mover, which goes on with its errand.
    pub(super) fn end_leap(&mut self, world: &World, scratch: &mut Scratch) {
        let (mut mover, is_steered) = (self.movement.mover.clone(), self.navigator.is_some());
        let Some(leap) = mover.end_leap() else { return };
        let mut from = self.movement.handover(world, self.dt);
        (from.root, from.velocity) = (leap.standing_root(), Vec3::ZERO);
        if mover.take_over(&from, is_steered, world, scratch).is_err() {
            // It is wedged where clips could not have walked to, and has been stood there.
            mover.step(world, is_steered.then(Default::default).as_ref(), 0.0, scratch);
        }
        self.movement.replace(mover, is_steered, scratch);
        self.replan(world, scratch);
    }

    /// After a step on the ground: falls if that has gone, and finds new footholds if some of it has. `was_carried`
    /// tells whether it stood on something that could go.
    pub(super) fn keep_ground(&mut self, was_carried: bool, world: &World, scratch: &mut Scratch) {
        let (level, mover) = (world.level, &self.movement.mover);
        let seen = std::mem::replace(&mut self.revision, level.revision());
        if seen == self.revision || mover.leap().is_some() || mover.flier().is_some() {
            return;
        }
        let (me, is_steered) = (mover.abilities(), self.navigator.is_some());
        let range = mover.presence(&self.outline).extent() + WATCHED * me.size;
        // Clips that go their own way need no ground, and keep their height where there never was any.
        let needs_ground = was_carried || is_steered || mover.kind() != MoverKind::Clips;
        if !needs_ground || !level.has_changed(seen, me.root.position, range) {
            return;
        }
        let has_ground = |point: Vec3, within: f32| level.nearest(point, within * me.size).is_some();
        let (mut held, mut lost) = (0, 0);
        // Its edits are still laid over the last frame's posture, which does not go with this frame's root.
        let (root, posture) = (self.movement.root(), self.movement.posture());
        for foot in feet(mover.solver()).map(|foot| foot.state(root, posture)).filter(|foot| foot.planted) {
            *if has_ground(foot.position, UNDERFOOT.0) { &mut held } else { &mut lost } += 1;
        }
        let reach = me.up() * (me.height + UNDERFOOT.1 * me.size);
        let falls = match (held, lost) {
            (0, 0) => !has_ground(me.root.position, UNDERFOOT.1),
            (0, _) => !has_ground(me.root.position, UNDERFOOT.0),
            _ => held <= lost && level.cast(me.lead.position, me.lead.position - reach).is_none(),
        };
        if falls {
            self.fall(mover.clone(), Vec3::ZERO, world, scratch);
        } else if lost > 0 && is_steered {
            let (mut mover, mut from) = (mover.clone(), self.movement.handover(world, self.dt));
            from.feet.iter_mut().for_each(|foot| foot.planted &= has_ground(foot.position, UNDERFOOT.0));
            if mover.take_over(&from, is_steered, world, scratch).is_ok() {
                self.movement.replace(mover, is_steered, scratch);
            }
        }
    }
}
