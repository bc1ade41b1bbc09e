//! Stepping a scene's actors on all cores.
//!
//! Every actor finishes a frame before any starts the next. Within a frame each reads only where the
//! others were in the last, so the result does not depend on the number of threads or on which thread takes which batch.

mod cue;
mod digest;
mod direction;
mod flier;
mod gait;
mod goals;
mod guide;
mod part;
mod performer;
mod player;
mod ragdoll;
mod record;
mod spawn;
mod stand_up;
mod traveller;
mod walker;

use std::sync::{Mutex, MutexGuard, PoisonError};

use legwork_actor::{Crowd, Report};
use legwork_skeleton::Pose;
use rayon::prelude::*;

pub(crate) use digest::Digest;
use direction::Direction;
pub(crate) use performer::{Outcome, Performer};
pub(crate) use ragdoll::Spell;
use ragdoll::{Ragdoll, Ragdolls};
pub(crate) use record::{Film, Keep, Record};

use crate::error::Result;
use crate::load::{Assets, Bakes, Role};

/// Actors stepped and solved together: two full AVX2 registers, and few enough that one long path
/// search does not leave the other threads waiting.
const BATCH: usize = 16;

/// One actor, and what it has done so far.
pub(crate) struct Member<'a> {
    pub name: String,
    pub role: &'a Role,
    pub performer: Performer<'a>,
    pub record: Record,
    /// Whether it has yet to appear. Until then it stands unseen at its place.
    is_waiting: bool,
    /// Multiplies the rate of the clips of one that only plays.
    tempo: f32,
    /// What it tells the others, if there are any to tell.
    report: Report,
    ragdoll: Option<Box<Ragdoll>>,
}

impl Member<'_> {
    /// How its last frame found it.
    pub fn outcome(&self) -> Outcome {
        self.ragdoll.as_ref().and_then(|it| it.outcome()).unwrap_or_else(|| self.performer.outcome())
    }

    /// When it was a ragdoll, if it has been one.
    pub fn spell(&self) -> Option<Spell> {
        self.ragdoll.as_ref()?.spell
    }

    fn is_paused(&self) -> bool {
        self.ragdoll.as_ref().is_some_and(|ragdoll| ragdoll.pauses())
    }

    fn step(&mut self, tick: &Tick, scratch: &mut legwork_actor::Scratch) {
        if self.is_waiting {
            return;
        }
        if self.is_paused() {
            // Its performer is not where it lies.
            self.report = Report::default();
            return;
        }
        let before = tick.among.map(|_| self.performer.root().position);
        self.performer.step(&Tick { length: tick.length * self.tempo, ..*tick }, scratch);
        if let Some(before) = before {
            let velocity = (self.performer.root().position - before) / tick.length;
            self.report = self.performer.report(self.role, velocity);
        }
    }
}

/// One step of the simulation.
#[derive(Clone, Copy, Default)]
struct Tick<'a> {
    /// The scene's time in the middle of it, in seconds, so that rounding never moves a cue by a frame.
    time: f64,
    /// In seconds.
    length: f32,
    /// The others, and the index among them of the one that steps.
    among: Option<(&'a Crowd, usize)>,
}

/// A scene in progress.
pub(crate) struct Simulation<'a> {
    members: Vec<Member<'a>>,
    time_step: f32,
    frames_done: usize,
    /// The steps before the first frame.
    preroll: i32,
    direction: Direction,
    benches: Benches,
    ragdolls: Option<Ragdolls<'a>>,
}

impl<'a> Simulation<'a> {
    /// Places every actor. It must be stepped in the thread pool that it is made in.
    pub fn new(assets: &'a Assets, bakes: &'a Bakes, keep: Keep) -> Result<Self> {
        let benches = Benches((0..rayon::current_num_threads()).map(|_| Mutex::default()).collect());
        let (members, wings) = spawn::members(assets, bakes, keep, &benches)?;
        let (scene, direction) = (&assets.scene, Direction::new(&assets.scene, &members, wings));
        let preroll = (spawn::preroll(assets) * scene.fps).round() as i32;
        let ragdolls = Ragdolls::of(assets, &members)?;
        Ok(Self {
            members,
            time_step: scene.fps.recip() as f32,
            frames_done: 0,
            preroll,
            direction,
            benches,
            ragdolls,
        })
    }

    /// Records the next frame. The first is the actors as they were placed, or as the pre-roll left them.
    pub fn advance(&mut self) {
        if self.frames_done == 0 {
            (-self.preroll..0).for_each(|frame| self.play(frame));
        }
        self.play(self.frames_done as i32);
        self.frames_done += 1;
    }

    /// Steps to a frame, and records it unless it is before the first.
    fn play(&mut self, frame: i32) {
        let length = self.time_step;
        let time = |frames_on: f64| (f64::from(frame) + frames_on) * f64::from(length);
        self.direction.prepare(&mut self.members, time(0.5));
        let (crowd, benches, steps) = (self.direction.crowd(), &self.benches, frame > -self.preroll);
        self.members.par_chunks_mut(BATCH).with_max_len(1).enumerate().for_each(|(number, chunk)| {
            let bench = &mut *benches.mine();
            for (index, member) in (number * BATCH..).zip(&mut *chunk).filter(|_| steps) {
                let among = crowd.map(|crowd| (crowd, index));
                member.step(&Tick { time: time(-0.5), length, among }, &mut bench.stepping);
            }
            if let Ok(frame) = usize::try_from(frame) {
                let batches = chunk.chunk_by_mut(|a, b| std::ptr::eq(a.role, b.role));
                batches.for_each(|batch| bench.record(batch, frame));
            }
        });
        if let (Some(ragdolls), Ok(frame)) = (&mut self.ragdolls, usize::try_from(frame)) {
            ragdolls.advance(&mut self.members, frame, length, &mut benches.mine().stepping);
        }
    }

    /// In the order of the scene.
    pub fn members(&self) -> &[Member<'a>] {
        &self.members
    }

    /// A hash of every pose of every frame so far.
    pub fn digest(&self) -> String {
        Digest::of_all(self.members.iter().map(|member| member.record.digest))
    }
}

/// One thread's working memory. Nothing in it outlives a batch.
#[derive(Default)]
struct Bench {
    stepping: legwork_actor::Scratch,
    solving: legwork_posture::Scratch,
    poses: [Pose; BATCH],
}

impl Bench {
    /// Solves and records actors of one role.
    fn record(&mut self, batch: &mut [Member<'_>], frame: usize) {
        let postures = batch.iter().map(|member| member.performer.posture());
        batch[0].role.solver.solve_batch(&mut self.solving, postures.zip(&mut self.poses));
        for (member, pose) in batch.iter_mut().zip(&self.poses) {
            member.record.film.absent += usize::from(member.is_waiting);
            if !member.ragdoll.as_mut().is_some_and(|it| it.intercepts(frame, member.performer.root(), pose))
            {
                member.record.add(frame, &member.performer, pose);
            }
        }
    }
}

/// A bench for each thread of the pool, so no lock is ever contended.
struct Benches(Vec<Mutex<Bench>>);

impl Benches {
    fn mine(&self) -> MutexGuard<'_, Bench> {
        self.0[rayon::current_thread_index().unwrap_or(0)].lock().unwrap_or_else(PoisonError::into_inner)
    }
}
