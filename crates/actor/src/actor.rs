//! One character in a world.

use std::sync::Arc;

use glam::Vec3;
use legwork_gait::{Body, FootState, GaitError, GaitSettings, Place, Walker};
use legwork_motion::Playhead;
use legwork_nav::{Agent, Spot, Waypoint};
use legwork_posture::Posture;
use legwork_skeleton::Frame;

use crate::manners::Manners;
use crate::overlay::{Overlay, Playing};
use crate::pilot::{Pilot, spot_of};
use crate::{Crowd, Errand, Facing, LimbGoal, NowhereToStand, Report, Routine, Scratch, Status, World};

/// A character on an errand.
#[derive(Clone, Debug)]
pub struct Actor {
    walker: Walker,
    pilot: Pilot,
    manners: Manners,
    /// That of its gait's settings, for an errand that sets none.
    max_slope: Option<f32>,
    /// That of the searches in its last step.
    work: u64,
    overlay: Option<Box<Overlay>>,
    /// In seconds since it was made.
    time: f64,
}

impl Actor {
    /// What the nav volume needs to know of a body on an errand, to find it a [`Spot`] to start from.
    pub fn agent(body: &Body, errand: &Errand) -> Agent {
        let mut agent = Agent::for_leg_length(body.leg_length());
        agent.preferred = body.ride_height();
        agent.least = body.least_height();
        agent.greatest = agent.greatest.max(body.ride_height() * 1.2);
        agent.width = body.width().max(0.6 * body.leg_length());
        agent.max_slope = errand.max_slope;
        agent
    }

    /// Stands a body at `spot`, facing the way it will set off. The seed decides its personality and
    /// where it wanders.
    pub fn new(
        body: Arc<Body>,
        gait: &GaitSettings,
        errand: Errand,
        spot: Spot,
        seed: u64,
        world: &World,
        scratch: &mut Scratch,
    ) -> Result<Self, GaitError> {
        let (max_slope, mut gait) = (gait.max_slope, gait.clone());
        gait.max_slope = errand.max_slope.or(max_slope);
        let agent = Self::agent(&body, &errand);
        let mut pilot = Pilot::new(errand, agent, seed);
        pilot.plan(world, spot, scratch);
        let heading = pilot.first_heading(spot.point, body.leg_length()).unwrap_or(Vec3::Z);
        let heading = pilot.errand_mut().facing.heading(heading, spot.normal).unwrap_or(heading);
        let walker =
            Walker::new(body, &gait, world.level, Place::new(spot.point, spot.normal, heading), seed)?;
        if walker.body().lead() > 0.0 {
            // It is the lead that follows the path, and that stands well ahead of the spot.
            pilot.plan(world, spot_of(&walker), scratch);
        }
        let manners = Manners::new(&walker, seed);
        Ok(Self { walker, pilot, manners, max_slope, work: 0, overlay: None, time: 0.0 })
    }

    /// Sends it on another errand from where it is, without breaking its stride. The times of a
    /// [timed](Errand::timed) errand count from now.
    ///
    /// # Errors
    /// If the errand's `max_slope` is out of range. It then keeps to the old one.
    pub fn send(&mut self, errand: Errand, world: &World, scratch: &mut Scratch) -> Result<(), GaitError> {
        let mut gait = self.walker.settings().clone();
        gait.max_slope = errand.max_slope.or(self.max_slope);
        if gait != *self.walker.settings() {
            self.walker.set_settings(&gait)?;
        }
        let agent = Self::agent(self.walker.body(), &errand);
        self.pilot = self.pilot.successor(errand, agent);
        self.pilot.plan(world, spot_of(&self.walker), scratch);
        Ok(())
    }

    /// Runs on by `dt` seconds, alone in the world.
    pub fn step(&mut self, world: &World, dt: f32, scratch: &mut Scratch) {
        self.advance(world, None, dt, scratch);
    }

    /// Runs on by `dt` seconds as the member of a crowd that has this index. It avoids the others, and searches
    /// only in its turn.
    pub fn step_among(&mut self, world: &World, crowd: &Crowd, index: usize, dt: f32, scratch: &mut Scratch) {
        self.advance(world, Some((crowd, index)), dt, scratch);
    }

    /// What to tell a [`Crowd`] before the next frame.
    pub fn report(&self) -> Report {
        let mut presence = self.manners.presence(&self.walker);
        self.pilot.introduce(&mut presence);
        Report { presence: Some(presence), wants_search: self.pilot.company.wants_turn, work: self.work }
    }

    fn advance(&mut self, world: &World, among: Option<(&Crowd, usize)>, dt: f32, scratch: &mut Scratch) {
        let (company, work) = (&mut self.pilot.company, scratch.search.work());
        company.has_turn = among.is_none_or(|(crowd, index)| crowd.rota.has_turn(index));
        company.wants_turn = false;
        let mut steering = self.pilot.steer(world, &self.walker, dt, scratch);
        self.pilot.errand_mut().facing.apply(&self.walker, &mut steering);
        if let Some((crowd, index)) = among
            && let Some(wish) = self.pilot.wish(&steering)
        {
            let (place, others) = ((world.level, &self.walker), (&crowd.neighbours, index));
            let advice = self.manners.mind(place, others, &wish, &mut steering, dt);
            self.pilot.take_advice(&self.walker, &advice, dt);
        }
        let outcome = self.walker.step(world.level, &steering, dt);
        self.manners.velocity = outcome.unwrap_or_default();
        if let Err(refusal) = outcome {
            self.pilot.take_refusal(world, &self.walker, refusal, scratch);
        }
        self.work = scratch.search.work() - work;
        let dt = if dt.is_finite() { dt.max(0.0) } else { 0.0 };
        self.time += f64::from(dt);
        if let Some(overlay) = &mut self.overlay {
            overlay.step(&self.walker, self.time, dt, scratch);
        }
    }

    /// From the next step, plays a routine, in place of any other, on whatever neither is a leg nor carries
    /// one. Loops that travel by steps keep time with its legs, and die down when those stand.
    /// `phase` is as for a [`Player`](crate::Player). The playhead is for changing weights.
    ///
    /// # Panics
    /// If the routine is of another rig.
    pub fn play(&mut self, routine: Arc<Routine>, phase: f64) -> &mut Playhead {
        assert!(
            routine.mix.solver().rig().chains() == self.walker.body().solver().rig().chains(),
            "the routine is of another rig"
        );
        &mut self.overlay_mut().playing.insert(Playing::new(routine, phase)).playhead
    }

    /// Its place in what it plays, if it plays anything.
    pub fn playhead_mut(&mut self) -> Option<&mut Playhead> {
        Some(&mut self.overlay.as_mut()?.playing.as_mut()?.playhead)
    }

    /// What its limbs look at and reach for, applied in order on each step.
    pub fn goals_mut(&mut self) -> &mut Vec<LimbGoal> {
        &mut self.overlay_mut().goals
    }

    fn overlay_mut(&mut self) -> &mut Overlay {
        self.overlay.get_or_insert_with(|| Box::new(Overlay::new(&self.walker)))
    }

    /// Stands it on the nearest surface to `point`, from where it goes on with its errand.
    pub fn teleport(
        &mut self,
        world: &World,
        point: Vec3,
        heading: Vec3,
        scratch: &mut Scratch,
    ) -> Result<(), NowhereToStand> {
        let agent = Self::agent(self.walker.body(), self.pilot.errand_mut());
        let spot = world.nav.snap(world.level, &agent, point).ok_or(NowhereToStand)?;
        let place = Place::new(spot.point, spot.normal, heading);
        self.walker.teleport(world.level, place).map_err(|_| NowhereToStand)?;
        self.pilot.plan(world, spot_of(&self.walker), scratch);
        Ok(())
    }

    /// Changes the speed of its errand, in metres a second.
    pub fn set_speed(&mut self, speed: f32) {
        self.pilot.errand_mut().set_speed(speed);
    }

    /// Changes which way it faces.
    pub fn set_facing(&mut self, facing: Facing) {
        self.pilot.errand_mut().facing = facing;
    }

    /// Its legs.
    pub fn walker(&self) -> &Walker {
        &self.walker
    }

    /// Its legs, to change their gait or take one away.
    pub fn walker_mut(&mut self) -> &mut Walker {
        &mut self.walker
    }

    /// The character's origin in the level.
    pub fn root(&self) -> Frame {
        self.walker.root()
    }

    /// The posture, in the space of [`Actor::root`].
    pub fn posture(&self) -> &Posture {
        self.overlay.as_ref().map_or(self.walker.posture(), |overlay| &overlay.posture)
    }

    /// How its errand is going.
    pub fn status(&self) -> Status {
        self.pilot.status
    }

    /// The way to the goal that it is going to, or went to last.
    pub fn path(&self) -> &[Waypoint] {
        self.pilot.path()
    }

    /// Each foot, in the order of the rig's legs.
    pub fn feet(&self) -> impl ExactSizeIterator<Item = FootState> + '_ {
        // A goal may have taken a leg that the gait has planted.
        let (legs, goals) = (self.walker.body().solver().rig().legs(), &self.posture().goals);
        self.walker.feet().zip(legs).map(|(mut foot, leg)| {
            foot.planted &= self.overlay.is_none() || goals[leg.chain].contact >= 1.0;
            foot
        })
    }
}
