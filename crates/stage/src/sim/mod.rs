//! Stepping a scene's actors on the host's threads.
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
mod member;
mod part;
mod performer;
mod player;
mod ragdoll;
mod spawn;
mod stand_up;
mod status;
mod traveller;
mod walker;
mod workers;

use std::path::Path;
use std::sync::Arc;

use legwork_actor::Crowd;
use legwork_formats::Files;

pub(crate) use digest::Digest;
use direction::Direction;
pub use member::Member;
use performer::{Performer, Site};
pub use ragdoll::Spell;
use ragdoll::{Ragdoll, Ragdolls};
pub use status::Status;
use workers::{Bench, Workers};

use crate::error::Result;
use crate::host::{Host, Notice, PlainHost};
use crate::load::{Assets, Bakes};
use crate::threads::Threads;

/// Actors stepped and solved together: two full AVX2 registers, and few enough that one long path
/// search does not leave the other threads waiting.
const BATCH: usize = 16;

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

/// Follows one actor from frame to frame, to record or measure what a stage does not keep.
pub trait Observer: Send {
    /// Called once the actor has finished a frame, on whichever thread stepped it.
    fn observe(&mut self, frame: usize, actor: &Member);
}

/// Observes nothing.
impl Observer for () {
    fn observe(&mut self, _frame: usize, _actor: &Member) {}
}

/// A scene in progress: its level, nav volumes, crowd, physics and actors.
pub struct Stage {
    assets: Assets,
    members: Vec<Member>,
    time_step: f32,
    frames_done: usize,
    /// The steps before the first frame.
    preroll: i32,
    direction: Direction,
    workers: Workers,
    ragdolls: Option<Ragdolls>,
    notices: Vec<Notice>,
}

impl Stage {
    /// Loads the scene at `path`, bakes its level and places its actors, to be stepped on the calling thread.
    /// Its warnings wait in [`Self::take_notices`].
    pub fn load(path: impl AsRef<Path>, files: &dyn Files) -> Result<Self> {
        let host = PlainHost::new(files);
        let stage = Self::new(Assets::load(path, &host)?, &host)?;
        Ok(Self { notices: host.into_notices(), ..stage })
    }

    /// Asks the host for the bakes and the threads, and places every actor.
    pub fn new(assets: Assets, host: &dyn Host) -> Result<Self> {
        let (bakes, workers) = (Bakes::load(&assets, host)?, Workers::new(host.threads()));
        let (members, wings) = spawn::members(&assets, &bakes, &workers)?;
        Ok(Self {
            time_step: assets.scene.fps.recip() as f32,
            frames_done: 0,
            preroll: (spawn::preroll(&assets) * assets.scene.fps).round() as i32,
            direction: Direction::new(&assets.scene, &members, wings),
            ragdolls: Ragdolls::of(&assets, &members)?,
            notices: Vec::new(),
            assets,
            members,
            workers,
        })
    }

    /// Plays the next frame, even past the scene's `duration`. The first is the actors as they were
    /// placed, or as the pre-roll left them.
    pub fn step(&mut self) {
        self.step_observed(&mut vec![(); self.members.len()]);
    }

    /// As [`Self::step`], and shows each actor to the observer at its index.
    ///
    /// # Panics
    ///
    /// Unless there is one observer for each actor.
    pub fn step_observed(&mut self, observers: &mut [impl Observer]) {
        assert_eq!(observers.len(), self.members.len(), "one observer for each actor");
        if self.frames_done == 0 {
            (-self.preroll..0).for_each(|frame| self.play(frame, observers));
        }
        self.play(self.frames_done as i32, observers);
        self.frames_done += 1;
    }

    /// Steps to the end of the scene's `duration`.
    pub fn run(&mut self) {
        while !self.is_finished() {
            self.step();
        }
    }

    /// How many frames have been played.
    pub fn frames_done(&self) -> usize {
        self.frames_done
    }

    /// Whether every frame of the scene's `duration` has been played.
    pub fn is_finished(&self) -> bool {
        self.frames_done >= self.assets.scene.frames()
    }

    /// In the order of the scene.
    pub fn actors(&self) -> &[Member] {
        &self.members
    }

    /// The scene, its level and its characters.
    pub fn assets(&self) -> &Assets {
        &self.assets
    }

    /// A hash of every pose of every frame so far, in hexadecimal.
    pub fn digest(&self) -> String {
        Digest::of_all(self.members.iter().map(|member| member.shown.digest))
    }

    /// The warnings and notes that no host has been given yet, oldest first. Stepping can add some.
    pub fn take_notices(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.notices)
    }

    pub(crate) fn threads(&self) -> &(dyn Threads + 'static) {
        &*self.workers.threads
    }

    /// Steps to a frame, and solves and shows it unless it is before the first.
    fn play(&mut self, frame: i32, observers: &mut [impl Observer]) {
        let length = self.time_step;
        let time = |frames_on: f64| (f64::from(frame) + frames_on) * f64::from(length);
        self.direction.prepare(&mut self.members, time(0.5));
        let (crowd, workers, steps) = (self.direction.crowd(), &self.workers, frame > -self.preroll);
        let chunks = self.members.chunks_mut(BATCH).zip(observers.chunks_mut(BATCH)).enumerate();
        workers.threads.map(chunks, |(number, (chunk, observers))| {
            let bench = &mut *workers.bench();
            for (index, member) in (number * BATCH..).zip(&mut *chunk).filter(|_| steps) {
                let among = crowd.map(|crowd| (crowd, index));
                member.step(&Tick { time: time(-0.5), length, among }, &mut bench.stepping);
            }
            if let Ok(frame) = usize::try_from(frame) {
                let batches = chunk.chunk_by_mut(|a, b| Arc::ptr_eq(&a.role, &b.role));
                batches.for_each(|batch| solve(batch, frame, bench));
                // While their poses are still in this core's cache. Ragdolls are not finished yet.
                let finished = chunk.iter().zip(observers).filter(|(member, _)| member.ragdoll.is_none());
                finished.for_each(|(member, observer)| observer.observe(frame, member));
            }
        });
        if let (Some(ragdolls), Ok(frame)) = (&mut self.ragdolls, usize::try_from(frame)) {
            let scratch = &mut workers.bench().stepping;
            ragdolls.advance(&mut self.members, frame, length, scratch, &mut self.notices);
            ragdolls.cast.iter().for_each(|&index| observers[index].observe(frame, &self.members[index]));
        }
    }
}

/// Solves actors of one role, and ends the frame of those that physics has no part in.
fn solve(batch: &mut [Member], frame: usize, bench: &mut Bench) {
    let Some((first, rest)) = batch.split_first_mut() else { return };
    // The role is borrowed and not cloned, since all threads would contend for its count.
    let jobs = rest.iter_mut().map(|member| (member.performer.posture(), &mut member.shown.pose));
    let jobs = std::iter::once((first.performer.posture(), &mut first.shown.pose)).chain(jobs);
    first.role.solver.solve_batch(&mut bench.solving, jobs);
    for Member { performer, ragdoll, shown, is_waiting, .. } in batch {
        if !ragdoll.as_mut().is_some_and(|it| it.intercepts(frame, performer.root(), &shown.pose)) {
            shown.finish(performer.root(), performer, |_| !*is_waiting);
        }
    }
}
