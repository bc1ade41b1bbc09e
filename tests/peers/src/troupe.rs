//! Crowds of ours, taken through a frame as the runner does it: report, step, and solve in batches.

use std::sync::{Arc, Mutex};

use glam::{Affine3A, Quat, Vec2, Vec3};
use legwork_actor::{Actor, Crowd, Errand, Player, Report, Routine, World};
use legwork_autorig::{BodyPlan, build_body};
use legwork_footing::Ground;
use legwork_gait::{Body, GaitSettings};
use legwork_nav::NavVolume;
use legwork_posture::Solver;
use legwork_skeleton::{Frame, Pose};
use legwork_surface::Level;
use rayon::prelude::*;

use crate::Result;

pub const FRAME_RATE: usize = 60;
pub const TIME_STEP: f32 = 1.0 / FRAME_RATE as f32;
/// A spider's, in metres.
pub const LEG_LENGTH: f32 = 0.5;
/// In metres a second.
pub const SPEED: f32 = 0.7;
/// How far off a wanderer picks its goals, in metres.
pub const WANDER: f32 = 15.0;
/// As in the runner.
const BATCH: usize = 16;
/// The golden ratio's fraction, whose multiples never bunch.
const GOLDEN: f64 = 0.618_033_988_749_894_9;

/// How far into its loop an actor begins. No two are the same.
pub fn phase(actor: usize) -> f64 {
    (actor as f64 * GOLDEN).fract()
}

/// One thread's working memory.
#[derive(Default)]
pub struct Bench {
    stepping: legwork_actor::Scratch,
    solving: legwork_posture::Scratch,
    poses: [Pose; BATCH],
}

pub fn spider() -> Result<Arc<Body>> {
    let mut plan = BodyPlan::default();
    (plan.legs, plan.bones, plan.leg_length) = (8, 3, LEG_LENGTH);
    Ok(Arc::new(Body::new(Arc::new(Solver::new(&build_body(&plan)?.rig)))?))
}

/// Wanderers who avoid each other.
#[derive(Clone)]
pub struct Walkers<'a> {
    world: World<'a>,
    solver: Arc<Solver>,
    actors: Vec<Actor>,
    reports: Vec<Report>,
    crowd: Crowd,
}

impl<'a> Walkers<'a> {
    /// Spreads them over what is within `radius` of `centre` on foot.
    pub fn new(
        body: &Arc<Body>,
        (level, nav): (&'a Level, &'a NavVolume),
        (centre, radius): (Vec3, f32),
        count: usize,
    ) -> Result<Self> {
        let (world, errand) = (World::new(level, nav), Errand::wander(WANDER, SPEED));
        let (gait, mut scratch) = (GaitSettings::default(), legwork_actor::Scratch::default());
        let mut actors = Vec::with_capacity(count);
        for (spot, seed) in
            nav.scatter(level, &Actor::agent(body, &errand), centre, radius, 1, count).into_iter().zip(1..)
        {
            actors.push(Actor::new(body.clone(), &gait, errand.clone(), spot, seed, &world, &mut scratch)?);
        }
        if actors.len() < count {
            return Err("the walkers have nowhere to stand".into());
        }
        let (reports, crowd) = (actors.iter().map(Actor::report).collect(), Crowd::default());
        Ok(Self { world, solver: body.solver().clone(), actors, reports, crowd })
    }

    pub fn advance(&mut self, bench: &mut Bench) {
        self.crowd.update(&self.reports);
        let stage = (&self.world, &self.crowd, &*self.solver);
        let batches = self.actors.chunks_mut(BATCH).zip(self.reports.chunks_mut(BATCH));
        batches.enumerate().for_each(|batch| walk(stage, batch, bench));
    }

    /// In the current pool, with a bench for each of its threads.
    pub fn advance_in_pool(&mut self, benches: &[Mutex<Bench>]) {
        self.crowd.update(&self.reports);
        let stage = (&self.world, &self.crowd, &*self.solver);
        let batches = self.actors.par_chunks_mut(BATCH).zip(self.reports.par_chunks_mut(BATCH));
        batches.enumerate().with_max_len(1).for_each(|batch| {
            walk(stage, batch, &mut benches[rayon::current_thread_index().unwrap_or(0)].lock().unwrap());
        });
    }

    pub fn positions(&self) -> Vec<Vec3> {
        self.actors.iter().map(|actor| actor.root().position).collect()
    }
}

fn walk(
    (world, crowd, solver): (&World, &Crowd, &Solver),
    (batch, (actors, reports)): (usize, (&mut [Actor], &mut [Report])),
    bench: &mut Bench,
) {
    for (place, (actor, report)) in actors.iter_mut().zip(reports).enumerate() {
        actor.step_among(world, crowd, batch * BATCH + place, TIME_STEP, &mut bench.stepping);
        *report = actor.report();
    }
    solver.solve_batch(&mut bench.solving, actors.iter().map(Actor::posture).zip(&mut bench.poses));
    std::hint::black_box(&bench.poses);
}

/// Clip players, each with model-space matrices of its own.
pub struct Players<'a> {
    ground: Ground<'a>,
    routine: Arc<Routine>,
    players: Vec<Player>,
    matrices: Vec<Affine3A>,
    bench: Bench,
}

impl<'a> Players<'a> {
    /// Spreads them about a metre apart, as a sunflower's seeds.
    pub fn new(routine: &Arc<Routine>, ground: Ground<'a>, count: usize) -> Self {
        let mut bench = Bench::default();
        let player = |index: usize| {
            let place = Vec2::from_angle(phase(index) as f32 * std::f32::consts::TAU) * (index as f32).sqrt();
            let root = Frame::new(Vec3::new(place.x, 0.0, place.y), Quat::IDENTITY);
            Player::new(routine.clone(), root, phase(index), ground, &mut bench.stepping)
        };
        let players = (0..count).map(player).collect();
        let matrices = vec![Affine3A::IDENTITY; count * routine.mix.solver().rig().skeleton().len()];
        Self { ground, routine: routine.clone(), players, matrices, bench }
    }

    pub fn advance(&mut self) {
        let (solver, Bench { stepping, solving, poses }) = (self.routine.mix.solver(), &mut self.bench);
        let joints = solver.rig().skeleton().len();
        for (batch, matrices) in self.players.chunks_mut(BATCH).zip(self.matrices.chunks_mut(BATCH * joints))
        {
            batch.iter_mut().for_each(|player| player.step(self.ground, TIME_STEP, stepping));
            solver.solve_batch(solving, batch.iter().map(Player::posture).zip(&mut *poses));
            for (pose, matrices) in poses.iter().zip(matrices.chunks_mut(joints)) {
                solver.matrices(pose, matrices);
            }
        }
        std::hint::black_box(&self.matrices);
    }

    /// What the matrices take, which are the caller's and not the actors'.
    pub fn output_bytes(&self) -> usize {
        size_of_val(&*self.matrices)
    }
}
