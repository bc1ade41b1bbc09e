//! The world that ragdolls share.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use glam::Vec3;
use legwork_skeleton::{Frame, Pose};
use legwork_surface::Surface;
use rapier3d::dynamics::FrictionModel;
use rapier3d::prelude::{PhysicsWorld, SpringCoefficients};

use crate::contacts::Contacts;
use crate::doll::Doll;
use crate::guide::blend;
use crate::joint::EARTH;
use crate::scenery::Scenery;
use crate::zoom::{Enlarged, LEAST_USUAL_SIZE, Zoom};
use crate::{BodyParts, Physicalize, Placed, RagdollError};

/// Steps per second for a body of 1 m. A smaller body falls its own length sooner, and takes more.
const STEP_RATE: f32 = 240.0;
/// Bounds the cost of a tiny body, in steps per second.
const FASTEST_STEP_RATE: f32 = 4000.0;
/// In metres per second, for a body of any size.
const TOP_SPEED: f32 = 400.0;
/// In seconds. A game that was paused for an hour must not be simulated for an hour.
const LONGEST_FRAME: f32 = 1.0;
/// The solver's own substeps in each step, by the speed that they serve up to, in metres per second for a
/// body of 1 m. An impact needs many to keep joints together, and a slump few.
const SUBSTEPS: [(f32, usize); 3] = [(2.0, 6), (4.0, 12), (f32::INFINITY, 24)];
/// In body sizes: contacts are found at least this far ahead.
const LEAST_LOOK_AHEAD: f32 = 0.02;
/// In steps of the fastest point: how far ahead they are found at speed. A struck limb whips round
/// faster than anything moved before.
const LOOK_AHEAD: f32 = 3.0;
/// In radians per second, for a body of 1 m: the fastest that a broken limit is mended.
const MENDING: f32 = 60.0;
/// The spring in a contact with the level: its frequency as a share of the step rate, and its damping ratio.
/// It is stiff enough for a horse on one hoof. Between two parts it is half that.
const CONTACT_SPRING: (f32, f32) = (0.5, 5.0);

/// Names one ragdoll of a [`Physics`]. Once that is removed, calls with its name do nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RagdollId(usize);

/// Ragdolls that collide with a level and with each other. Equal calls in equal order give equal bits.
pub struct Physics {
    world: PhysicsWorld,
    /// By id, which is their order of arrival and is never used again.
    dolls: BTreeMap<usize, Doll>,
    next_id: usize,
    /// Those that have been removed, and are in `world` until its next step.
    leaving: Vec<Doll>,
    scenery: Scenery,
    /// Of the level, at the last step.
    revision: u64,
    /// The size that the level's triangles are split by: that of the first ragdoll.
    grain: Option<f32>,
    /// What the first of the present ragdolls needs. All that `world` and `dolls` hold is enlarged by it.
    zoom: Zoom,
}

impl Physics {
    /// An empty world. `gravity` is in metres per second squared; one that is not finite counts as none.
    pub fn new(gravity: Vec3) -> Self {
        let gravity = if gravity.length_squared().is_finite() { gravity } else { Vec3::ZERO };
        let mut world = PhysicsWorld { gravity, ..PhysicsWorld::default() };
        let settings = &mut world.integration_parameters;
        // The simpler model has one point of friction for a whole contact, about which a long part pivots.
        settings.friction_model = FrictionModel::Coulomb;
        // Sweeps stop one body at a time, which tears joints apart. Looking ahead does their job.
        settings.max_ccd_substeps = 0;
        Self {
            world,
            dolls: BTreeMap::new(),
            next_id: 0,
            leaving: Vec::new(),
            scenery: Scenery::default(),
            revision: 0,
            grain: None,
            zoom: Zoom::NONE,
        }
    }

    /// Makes an actor a ragdoll. `shown` are its last two frames, `seconds` apart: it starts exactly in
    /// the second, at the velocity between them.
    ///
    /// # Errors
    /// A pose or an order that does not fit the body. The world is then as it was.
    pub fn add(
        &mut self,
        body: Arc<BodyParts>,
        order: &Physicalize,
        shown: [Placed; 2],
        seconds: f32,
    ) -> Result<RagdollId, RagdollError> {
        order.check(&body.rig, shown)?;
        let (index, fitting) = (self.next_id, Zoom::fitting(body.size));
        if self.dolls.is_empty() {
            self.zoom = fitting;
        }
        let zoom = self.zoom;
        let body = if zoom == Zoom::NONE && fitting == zoom { body } else { Arc::new(body.enlarged(zoom)) };
        let order = Physicalize { impulse: order.impulse * zoom.root(), ..order.clone() };
        let shown = shown.map(|placed| placed.frames().map(|frame| zoom.enlarge(frame)).collect());
        self.dolls
            .insert(index, Doll::new(&mut self.world, index, body, &order, shown, seconds * zoom.root()));
        self.next_id += 1;
        Ok(RagdollId(index))
    }

    /// Takes a ragdoll out of the world. Its slots are used again, and with the last one all memory is given back.
    pub fn remove(&mut self, id: RagdollId) {
        if let Some(doll) = self.dolls.remove(&id.0) {
            if self.dolls.is_empty() {
                *self = Self { next_id: self.next_id, ..Self::new(self.world.gravity) };
            } else if doll.is_new() {
                doll.remove(&mut self.world);
            } else {
                self.leaving.push(doll);
            }
        }
    }

    /// Gives a ragdoll its animation for the end of the next [`step`](Self::step). One that is wholly
    /// limp needs none. One that is not finite is ignored.
    pub fn animate(&mut self, id: RagdollId, animated: Placed) {
        if let Some(doll) = self.dolls.get_mut(&id.0)
            && animated.is_finite()
        {
            doll.guide
                .animated
                .iter_mut()
                .zip(animated.frames())
                .for_each(|(old, new)| *old = self.zoom.enlarge(new));
        }
    }

    /// Starts to blend a ragdoll back into its animation. It rises by its muscles, so it still collides.
    pub fn recover(&mut self, id: RagdollId, seconds: f32) {
        if let Some(doll) = self.dolls.get_mut(&id.0) {
            let fallen = (0..doll.guide.taken.len()).map(|joint| doll.frame(&self.world, joint)).collect();
            doll.guide.recover(fallen, seconds.max(0.0) * self.zoom.root());
        }
    }

    /// Whether a recovery is over, so that the ragdoll shows only its animation and can be removed.
    pub fn has_recovered(&self, id: RagdollId) -> bool {
        self.doll(id).is_some_and(|doll| doll.guide.progress() == Some(1.0))
    }

    /// Whether a ragdoll has stopped. It then costs next to nothing until something disturbs it.
    pub fn is_at_rest(&self, id: RagdollId) -> bool {
        self.doll(id).is_some_and(|doll| doll.is_asleep(&self.world))
    }

    /// Advances every ragdoll by `dt` seconds, at most 1. `level` is the same on every call, and lists its
    /// triangles through [`Surface::triangles_near`]; ragdolls fall through one that does not. Only parts that have a
    /// [`placement`](Surface::placement) may come, go or move, and the level's [`revision`](Surface::revision) says when.
    pub fn step(&mut self, level: &(dyn Surface + Sync), dt: f32) {
        let smallest = self.dolls.values().map(Doll::size).reduce(f32::min);
        let Some(size) = smallest.filter(|_| dt > 0.0 && dt.is_finite()) else { return };
        let (dt, level) = (dt.min(LONGEST_FRAME) * self.zoom.root(), &Enlarged(level, self.zoom));
        let seen = std::mem::replace(&mut self.revision, level.revision());
        for doll in self.dolls.values_mut() {
            doll.guide.advance(&doll.body, dt);
            if seen != self.revision && level.has_changed(seen, doll.fetched.0, doll.fetched.1) {
                doll.disturb(&mut self.world);
            }
        }
        let tempo = ((self.world.gravity.length() / EARTH).max(1.0) / size.min(1.0)).sqrt();
        let rate = (STEP_RATE * tempo).min(FASTEST_STEP_RATE);
        // A hair less, so that rounding does not add a step.
        let steps = (dt * rate * 0.999).ceil().max(1.0);
        let settings = &mut self.world.integration_parameters;
        settings.dt = dt / steps;
        // A body that joins larger ones is not enlarged as far as it needs.
        settings.length_unit = (size / LEAST_USUAL_SIZE).min(1.0);
        settings.normalized_max_linear_velocity = TOP_SPEED * self.zoom.root() / settings.length_unit;
        settings.normalized_max_corrective_velocity = MENDING * tempo / settings.length_unit;
        settings.contact_softness = SpringCoefficients::new(rate * CONTACT_SPRING.0 / 2.0, CONTACT_SPRING.1);
        settings.static_contact_softness = SpringCoefficients::new(rate * CONTACT_SPRING.0, CONTACT_SPRING.1);
        let easing = if self.world.gravity == Vec3::ZERO { 0.0 } else { settings.dt };

        for step in 1..=steps as usize {
            for doll in self.dolls.values_mut() {
                doll.steer(&mut self.world, step as f32 / steps, dt);
            }
            self.look_ahead(level, size);
            if step == 1 {
                self.clear_out(level);
            }
            self.scenery.steer(&mut self.world, step as f32 / steps);
            self.world.step_with_events(&Contacts { dolls: &self.dolls, level, easing }, &());
            self.dolls.values_mut().for_each(|doll| doll.finish_step(&mut self.world, level));
        }
    }

    /// Takes out all that is to go. Nothing may be put in between this and a step: rapier's broad phase never frees the
    /// pairs of a collider whose slot is taken again before it has seen that collider go.
    fn clear_out(&mut self, level: &dyn Surface) {
        self.leaving.drain(..).for_each(|doll| doll.remove(&mut self.world));
        self.scenery.keep_up(&mut self.world, level);
        self.scenery.sweep(&mut self.world, self.dolls.values().map(|doll| doll.fetched));
    }

    /// Fetches the level round each ragdoll, and fits the next step to the speeds that there are.
    fn look_ahead(&mut self, level: &dyn Surface, size: f32) {
        let (mut furthest, mut fastest) = (LEAST_LOOK_AHEAD * size, 0.0f32);
        for doll in self.dolls.values_mut() {
            let (centre, radius, speed) = doll.extent(&self.world);
            let ahead = LOOK_AHEAD * speed * self.world.integration_parameters.dt;
            (furthest, fastest) = (furthest.max(ahead), fastest.max(speed / doll.size().sqrt()));
            let needed = radius + ahead + LEAST_LOOK_AHEAD * doll.size();
            if centre.distance(doll.fetched.0) + needed > doll.fetched.1 {
                doll.fetched = (centre, 1.5 * needed);
                let grain = *self.grain.get_or_insert(radius);
                self.scenery.fetch(&mut self.world, level, centre, doll.fetched.1, grain);
            }
        }
        let settings = &mut self.world.integration_parameters;
        settings.normalized_prediction_distance = furthest / settings.length_unit;
        settings.num_solver_iterations =
            SUBSTEPS.iter().find(|row| fastest <= row.0).unwrap_or(&SUBSTEPS[0]).1;
    }

    /// Overwrites the joints of `pose` that the ragdoll has taken, in the space of `root`. The others are
    /// left as they are.
    pub fn write(&self, id: RagdollId, root: Frame, pose: &mut Pose) {
        let Some(doll) = self.doll(id) else { return };
        let (guide, back) = (&doll.guide, root.inverse());
        let simulated = |joint: usize| doll.frame(&self.world, joint);
        let mut faded = Vec::new();
        if guide.fade() > 0.0 {
            let from: Vec<Frame> = (0..guide.taken.len()).map(simulated).collect();
            faded.clone_from(&from);
            blend(&doll.body, &guide.taken, [&from, &guide.animated], guide.fade(), &mut faded);
        }
        for (joint, (frame, _)) in pose.frames.iter_mut().zip(&guide.taken).enumerate().filter(|it| *it.1.1) {
            *frame = back * self.zoom.shrink(faded.get(joint).copied().unwrap_or_else(|| simulated(joint)));
        }
    }

    /// Whether a ragdoll has taken a joint from the animation.
    pub fn has_taken(&self, id: RagdollId, joint: usize) -> bool {
        self.doll(id).is_some_and(|doll| doll.guide.taken.get(joint) == Some(&true))
    }

    fn doll(&self, id: RagdollId) -> Option<&Doll> {
        self.dolls.get(&id.0)
    }
}

impl fmt::Debug for Physics {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Physics").field("ragdolls", &self.dolls.len()).finish()
    }
}
