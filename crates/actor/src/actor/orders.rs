//! What an actor can be told, in any frame and whatever moves it.

use std::f32::consts::FRAC_PI_4;
use std::sync::Arc;

use glam::Vec3;
use legwork_motion::Playhead;
use legwork_nav::Spot;
use legwork_posture::Solver;
use legwork_surface::Surface;

use super::Actor;
use crate::hull::Hull;
use crate::landing::Landing;
use crate::mover::{Active, Leap};
use crate::navigator::Navigator;
use crate::transition::Movement;
use crate::{Errand, Facing, Mover, MoverError, MoverKind, Routine, Scratch, World};

/// In leg lengths: how far below a point an actor with no bake looks for ground.
const DEEPEST_GROUND: f32 = 1000.0;

impl Actor {
    /// Sends it on another errand from where it is, without breaking its stride. The times of a
    /// [timed](Errand::timed) errand count from now. One in the air lands first.
    ///
    /// # Errors
    /// If the errand's `max_slope` is out of range.
    pub fn send(
        &mut self,
        mut errand: Errand,
        world: &World,
        scratch: &mut Scratch,
    ) -> Result<(), MoverError> {
        self.begin_routine(world, scratch);
        if self.next_mover().kind() == MoverKind::Flight {
            // Slopes mean nothing in the air, but the last limit still holds when it lands.
            errand.max_slope = errand.max_slope.or(self.max_slope());
        }
        if errand.steer.is_some() && Hull::of(self.solver().rig()).is_some() {
            // A player who runs a person or a horse into a wall expects it to stop.
            errand.max_slope = errand.max_slope.or(Some(FRAC_PI_4));
        }
        if self.navigator.as_mut().is_some_and(|navigator| navigator.resteer(&errand)) {
            return Ok(());
        }
        self.next_mover().set_max_slope(errand.max_slope)?;
        let crouching =
            self.movement.mover.leap().is_some_and(Leap::is_crouching).then(|| self.movement.clone());
        self.think_again(world, scratch);
        let navigator = Navigator::new(errand, &self.movement.mover, self.random.u64(..));
        if self.navigator.replace(Box::new(navigator)).is_none() && self.mover() == MoverKind::Clips {
            // Clips that went their own way fall into steps that can be steered.
            self.take_over(self.movement.mover.clone(), false, world, scratch)?;
        }
        self.replan(world, scratch);
        // One that is sent again in every frame would otherwise never leave the ground.
        let is_still_wanted = |crouching: &Movement| {
            let spot = crouching.mover.leap().and_then(Leap::spot);
            self.navigator.as_ref().zip(spot).is_some_and(|(navigator, spot)| navigator.would_leap_to(spot))
        };
        if let Some(crouching) = crouching.filter(is_still_wanted) {
            self.movement = crouching;
        }
        Ok(())
    }

    /// Ends its errand: it stops as soon as it can, and stands or hovers. It still turns to a fixed facing.
    pub fn stop(&mut self, world: &World, scratch: &mut Scratch) {
        let mut errand = Errand::visit(Vec::new(), 0.0);
        if let Some(navigator) = &self.navigator {
            (errand.facing, errand.max_slope) = (navigator.errand.facing, navigator.errand.max_slope);
        }
        // That slope has been accepted once.
        _ = self.send(errand, world, scratch);
    }

    /// Takes its errand away. Clips then go where they take it, and any other mover stops.
    pub fn release(&mut self, world: &World, scratch: &mut Scratch) {
        self.begin_routine(world, scratch);
        self.think_again(world, scratch);
        if self.navigator.take().is_some() && self.mover() == MoverKind::Clips {
            // Clips have the body, so they can take it over.
            _ = self.take_over(self.movement.mover.clone(), true, world, scratch);
        }
    }

    /// Gives up a leap that it has only crouched for.
    fn think_again(&mut self, world: &World, scratch: &mut Scratch) {
        if self.movement.mover.leap().is_some_and(Leap::is_crouching) {
            self.end_leap(world, scratch);
        }
    }

    /// Lets `dt` seconds pass in place of a step, while something else has its body. A timed errand falls behind.
    pub fn wait(&mut self, dt: f32) {
        self.navigator.iter_mut().for_each(|navigator| navigator.wait(dt.max(0.0)));
    }

    /// Changes the speed of its errand, in metres a second. At zero it waits.
    pub fn set_speed(&mut self, speed: f32) {
        if let Some(navigator) = &mut self.navigator {
            navigator.errand.set_speed(speed);
            navigator.errand.pace = None;
        }
    }

    /// Changes which way it faces on its errand, or once it has [stopped](Self::stop).
    pub fn set_facing(&mut self, facing: Facing) {
        self.navigator.iter_mut().for_each(|navigator| navigator.errand.facing = facing);
    }

    /// Gives its body to another mover, which goes on with its errand, its speed and its planted feet. Whatever
    /// differs between the two dies away within a second or so, and what it plays goes on.
    ///
    /// Flight begins with a take-off. A flier first flies down to where the new mover can stand, and a body in a leap
    /// lands on it.
    ///
    /// # Errors
    /// If the mover is of another rig or has bad settings, or the place does not suit it.
    pub fn set_mover(
        &mut self,
        mover: &Mover,
        world: &World,
        scratch: &mut Scratch,
    ) -> Result<(), MoverError> {
        self.check_rig(mover.solver())?;
        self.begin_routine(world, scratch);
        let (root, max_slope, seed) = (self.root(), self.max_slope(), self.random.u64(..));
        let spot = Spot::new(root.position, root.rotation * Vec3::Y);
        let mut new = Active::new(mover, (spot, max_slope), seed, world, scratch)?;
        if let Some(walker) = self.walker_mut() {
            self.lost_legs = walker.lost_legs().collect();
        }
        new.inherit(&self.movement.mover, &self.lost_legs);
        if self.mover() == MoverKind::Flight && mover.kind() != MoverKind::Flight {
            return self.land(new, seed, world, scratch);
        }
        let is_leaving = self.movement.mover.leap().is_some_and(Leap::is_committed);
        if is_leaving && mover.kind() != MoverKind::Flight {
            self.fall(new, Vec3::ZERO, world, scratch);
            return Ok(());
        }
        self.take_over(new, self.navigator.is_some(), world, scratch)?;
        self.landing = None;
        self.replan(world, scratch);
        Ok(())
    }

    fn land(
        &mut self,
        mover: Active,
        seed: u64,
        world: &World,
        scratch: &mut Scratch,
    ) -> Result<(), MoverError> {
        match &mut self.landing {
            // It is already coming down, and only lands on other legs.
            Some(landing) if landing.approach.is_none() => landing.exchange(mover, world, scratch),
            _ => {
                let landing =
                    Landing::new(mover, self.max_slope(), &self.movement.mover, seed, world, scratch)?;
                self.landing = Some(Box::new(landing));
                Ok(())
            }
        }
    }

    /// Ends a landing.
    pub(super) fn touch_down(&mut self, world: &World, scratch: &mut Scratch) {
        let Some(mut mover) = self.landing.take().map(|landing| landing.mover) else { return };
        let is_steered = self.navigator.is_some();
        // What it plays has gone on meanwhile.
        mover.inherit(&self.movement.mover, &[]);
        mover.step(world, is_steered.then(Default::default).as_ref(), 0.0, scratch);
        self.movement.replace(mover, is_steered, scratch);
        self.replan(world, scratch);
    }

    /// From the next step, plays a routine in place of any other, with no pop. On [clips](Mover::Clips) it moves the whole body. Above a
    /// gait or a flight it moves the limbs that those leave free, and its loops that travel by steps keep time with
    /// the legs. `phase` is as for [`Mover::Clips`]. The playhead is for changing weights.
    ///
    /// # Panics
    /// If the routine is of another rig.
    pub fn play(&mut self, routine: Arc<Routine>, phase: f64) -> &mut Playhead {
        assert!(self.check_rig(routine.mix.solver()).is_ok(), "the routine is of another rig");
        let playhead = routine.mix.playhead(phase);
        self.before_routine.get_or_insert_with(|| Box::new(self.movement.clone()));
        self.movement.mover.play(routine, playhead)
    }

    /// Changes over to a routine that it has been given since its last step.
    pub(super) fn begin_routine(&mut self, world: &World, scratch: &mut Scratch) {
        let Some(before) = self.before_routine.take() else { return };
        let (mut mover, is_steered) =
            (std::mem::replace(&mut self.movement, *before).mover, self.navigator.is_some());
        if mover.kind() == MoverKind::Clips {
            // Clips have the body, so they can take it over.
            _ = self.take_over(mover, is_steered, world, scratch);
        } else {
            mover.step(world, None, 0.0, scratch);
            self.movement.replace(mover, is_steered, scratch);
        }
        if self.time == 0.0 {
            self.movement.cut();
        }
    }

    /// Its place in what it plays, if it plays anything.
    pub fn playhead_mut(&mut self) -> Option<&mut Playhead> {
        self.movement.mover.playhead_mut()
    }

    /// Stands it at once on the nearest surface to `point`, or puts a flier in the nearest air. From there it goes
    /// on with its errand.
    ///
    /// # Errors
    /// If there is no such place.
    pub fn teleport(
        &mut self,
        world: &World,
        point: Vec3,
        heading: Vec3,
        scratch: &mut Scratch,
    ) -> Result<(), MoverError> {
        if !point.is_finite() {
            return Err(MoverError::NowhereToStand);
        }
        self.begin_routine(world, scratch);
        let heading = if heading.is_finite() { heading } else { self.root().rotation * Vec3::Z };
        let (max_slope, is_steered) = (self.max_slope(), self.navigator.is_some());
        let mover = self.next_mover();
        let spot = match world.nav {
            _ if mover.kind() == MoverKind::Flight => Spot::new(point, Vec3::Y),
            Some(nav) => {
                nav.snap(world.level, &mover.agent(max_slope), point).ok_or(MoverError::NowhereToStand)?
            }
            // With nothing under it, a body keeps the height that it had.
            None => {
                let floor =
                    world.level.cast(point, point - Vec3::Y * (DEEPEST_GROUND * mover.abilities().size));
                Spot::new(floor.map_or(point.with_y(mover.root().position.y), |hit| hit.point), Vec3::Y)
            }
        };
        mover.stand((spot, heading), is_steered, world, scratch)?;
        self.touch_down(world, scratch);
        self.movement.cut();
        self.replan(world, scratch);
        self.edits.iter_mut().for_each(|edits| edits.brushing.release());
        self.edit(scratch);
        // A foot that is put in place has not stepped there.
        self.contacts.fill([true; 2]);
        Ok(())
    }

    /// The mover that has the body, or will have it after a landing.
    fn next_mover(&mut self) -> &mut Active {
        self.landing.as_mut().map_or(&mut self.movement.mover, |landing| &mut landing.mover)
    }

    /// That of its errand.
    pub fn max_slope(&self) -> Option<f32> {
        self.navigator.as_ref().and_then(|navigator| navigator.errand.max_slope)
    }

    fn check_rig(&self, solver: &Arc<Solver>) -> Result<(), MoverError> {
        let is_own =
            Arc::ptr_eq(solver, self.solver()) || solver.rig().chains() == self.solver().rig().chains();
        if is_own { Ok(()) } else { Err(MoverError::OtherRig) }
    }

    /// Has `mover` go on from what shows now. `was_steered` is said of the mover that it replaces.
    fn take_over(
        &mut self,
        mut mover: Active,
        was_steered: bool,
        world: &World,
        scratch: &mut Scratch,
    ) -> Result<(), MoverError> {
        if mover.leap().is_some() {
            // It will take the body over once it has landed.
            self.movement.mover = mover;
            return Ok(());
        }
        mover.take_over(&self.movement.handover(world, self.dt), self.navigator.is_some(), world, scratch)?;
        self.movement.replace(mover, was_steered, scratch);
        Ok(())
    }

    /// Plans afresh for its mover, unless that has yet to land.
    pub(super) fn replan(&mut self, world: &World, scratch: &mut Scratch) {
        if let (Some(navigator), None, None) =
            (&mut self.navigator, &self.landing, self.movement.mover.leap())
        {
            let (mover, max_slope) = (&self.movement.mover, navigator.errand.max_slope);
            navigator.restart(world, &mover.abilities(), mover.agent(max_slope), scratch);
        }
    }
}
