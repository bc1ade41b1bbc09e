//! Stepping a scene's actors on the host's threads.
//!
//! Every actor finishes a frame before any starts the next. Within a frame each reads only where the
//! others were in the last, so the result does not depend on the number of threads or on which thread takes which batch.

mod ahead;
mod detail;
mod digest;
mod direction;
mod emission;
mod event;
mod flee;
mod member;
mod order;
mod parts;
mod ragdoll;
mod replay;
mod roster;
mod rule;
mod script;
mod status;
mod teleport;
mod trace;
mod trip;
mod workers;

use std::path::Path;
use std::sync::Arc;

use legwork_actor::{Actor, World};
use legwork_formats::Files;
use legwork_nav::NavVolume;
use legwork_posture::prefetch;
use legwork_surface::Level;

pub use detail::Detail;
use detail::Schedule;
pub(crate) use digest::Digest;
use direction::Direction;
use emission::Queue;
pub use event::Event;
pub use member::{ActorId, Member};
pub use order::Order;
pub use ragdoll::Spell;
use ragdoll::{Ragdoll, Ragdolls};
pub(crate) use replay::{beat, touched};
pub use roster::Entrance;
use rule::Rules;
pub use rule::{Rule, RuleId, Trigger};
use script::Cue;
pub use status::Status;
pub(crate) use trace::{Trace, trace_length};
pub use trip::{Trip, Way};
use workers::{Bench, Workers};

use crate::error::Result;
use crate::host::{Host, Notice, PlainHost};
use crate::load::{Assets, Bakes};
use crate::threads::{CallingThread, Threads};

/// Actors stepped and solved together: two full AVX2 registers, and few enough that one long path
/// search does not leave the other threads waiting.
const BATCH: usize = 16;
/// An actor is asked of memory this many steps before its own, and what it points to one step before.
const AHEAD: usize = 2;

/// Follows one actor from frame to frame, to record or measure what a stage does not keep.
pub trait Observer: Send {
    /// Called once the actor has finished a frame, on whichever thread stepped it.
    fn observe(&mut self, frame: usize, actor: &Member);

    /// Whether it reads [`Member::pose`]. If none does, [`Stage::run_observed`] does not unpack the poses of a `base`.
    fn wants_poses(&self) -> bool {
        true
    }
}

/// Observes nothing.
impl Observer for () {
    fn observe(&mut self, _frame: usize, _actor: &Member) {}

    fn wants_poses(&self) -> bool {
        false
    }
}

/// A scene in progress: its level, nav volumes, crowd, physics and actors.
pub struct Stage {
    assets: Assets,
    bakes: Bakes,
    /// In the order of their ids.
    members: Vec<Member>,
    next_id: u64,
    /// The digests of those that have been removed.
    retired: blake3::Hasher,
    /// In seconds: the scene's own step, and its time at the end of the last.
    time_step: f32,
    clock: f64,
    /// The time that the scene's loose parts were last brought to.
    level_time: f64,
    frames_done: usize,
    /// The steps before the first frame.
    preroll: i64,
    /// The scene's orders that are yet to be given, the earliest last.
    cues: Vec<Cue>,
    rules: Rules,
    queues: Vec<Queue>,
    /// Those of the last step, with their causes.
    refusals: Vec<(ActorId, String)>,
    direction: Direction,
    /// `None` while all are stepped in every frame.
    schedule: Option<Schedule>,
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
        let bakes = Bakes::load(&assets, host)?;
        Self::assemble(assets, bakes, host.threads())
    }

    fn assemble(assets: Assets, bakes: Bakes, threads: Arc<dyn Threads>) -> Result<Self> {
        let (time_step, preroll) = (assets.scene.fps.recip() as f32, script::preroll(&assets));
        let mut stage = Self {
            members: Vec::new(),
            next_id: 0,
            retired: blake3::Hasher::new(),
            time_step,
            clock: -preroll,
            level_time: 0.0,
            frames_done: 0,
            preroll: (preroll * assets.scene.fps).round() as i64,
            cues: Vec::new(),
            rules: Rules::default(),
            queues: Vec::new(),
            refusals: Vec::new(),
            direction: Direction::default(),
            schedule: None,
            ragdolls: None,
            notices: Vec::new(),
            assets,
            bakes,
            workers: Workers::new(threads),
        };
        stage.add_scene()?;
        Ok(stage)
    }

    /// A stage with no scene, and so with a scene's defaults. Give it [characters](Self::add_character) and
    /// [actors](Self::add). With no `threads` it works on the calling one.
    pub fn on_level(level: Arc<Level>, threads: Option<Arc<dyn Threads>>) -> Result<Self> {
        Self::assemble(Assets::of_level(level)?, Bakes::default(), threads.unwrap_or(Arc::new(CallingThread)))
    }

    /// Plays the next frame, even past the scene's `duration`. The first is the actors as they were
    /// placed, or as the pre-roll left them.
    pub fn step(&mut self) {
        self.step_observed(&mut vec![(); self.members.len()]);
    }

    /// As [`Self::step`], with the host's own length of a frame, in seconds. One that is not finite and above
    /// zero plays nothing.
    pub fn step_by(&mut self, seconds: f32) {
        if seconds > 0.0 && seconds.is_finite() {
            self.advance(seconds, &mut vec![(); self.members.len()], true);
        }
    }

    /// As [`Self::step`], and shows each actor to the observer at its index.
    ///
    /// # Panics
    ///
    /// Unless there is one observer for each actor.
    pub fn step_observed(&mut self, observers: &mut [impl Observer]) {
        assert_eq!(observers.len(), self.members.len(), "one observer for each actor");
        self.advance(self.time_step, observers, true);
    }

    /// Unless it `keeps_poses`, only the observers see them.
    fn advance(&mut self, length: f32, observers: &mut [impl Observer], keeps_poses: bool) {
        self.refusals.clear();
        if self.frames_done == 0 {
            (-self.preroll..0).for_each(|frame| self.play(frame, self.time_step, observers, true));
        }
        self.play(self.frames_done as i64, length, observers, keeps_poses);
        self.frames_done += 1;
    }

    /// Steps to the end of the scene's `duration`.
    pub fn run(&mut self) {
        self.run_observed(&mut vec![(); self.members.len()], || ());
    }

    /// As [`Self::step_observed`] to the end of the scene's `duration`, and quicker for a crowd: poses that nobody
    /// can ask for stay in the processor's cache. `progress` is called after each frame.
    ///
    /// # Panics
    ///
    /// Unless there is one observer for each actor.
    pub fn run_observed(&mut self, observers: &mut [impl Observer], mut progress: impl FnMut()) {
        assert_eq!(observers.len(), self.members.len(), "one observer for each actor");
        self.skip_replayed_poses(!observers.iter().any(Observer::wants_poses));
        while !self.is_finished() {
            // An order to go limp starts from the pose that showed last.
            let soon = self.clock + 3.0 * f64::from(self.time_step);
            let is_cued = self.cues.last().is_some_and(|cue| cue.time <= soon) || self.rules.may_drop();
            let is_last = self.frames_done + 1 == self.assets.scene.frames();
            if is_last {
                self.skip_replayed_poses(false);
            }
            self.advance(self.time_step, observers, is_cued || is_last || self.frames_done == 0);
            progress();
        }
        self.skip_replayed_poses(false);
    }

    /// How many frames have been played.
    pub fn frames_done(&self) -> usize {
        self.frames_done
    }

    /// Whether every frame of the scene's `duration` has been played.
    pub fn is_finished(&self) -> bool {
        self.frames_done >= self.assets.scene.frames()
    }

    /// In the order of the scene, and then in that in which they were added.
    pub fn actors(&self) -> &[Member] {
        &self.members
    }

    /// The scene, its level and its characters.
    pub fn assets(&self) -> &Assets {
        &self.assets
    }

    /// A hash of every pose of every frame so far, in hexadecimal.
    pub fn digest(&self) -> String {
        Digest::following(self.retired.clone(), self.members.iter().map(|member| member.shown.digest))
    }

    /// The warnings and notes that no host has been given yet, oldest first. Stepping can add some.
    pub fn take_notices(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.notices)
    }

    pub(crate) fn threads(&self) -> &(dyn Threads + 'static) {
        &*self.workers.threads
    }

    /// Steps to a frame, and solves and shows it unless it is before the first.
    fn play(&mut self, frame: i64, length: f32, observers: &mut [impl Observer], keeps_poses: bool) {
        let (steps, half) = (frame > -self.preroll, 0.5 * f64::from(length));
        self.clock += if steps { 2.0 * half } else { 0.0 };
        // Times are taken between frames, so that rounding never moves anything by one.
        self.change_level(length);
        self.update_navs();
        self.wind_takes(frame.max(0) as usize);
        self.give_cues(self.clock - half);
        if frame > 0 {
            self.apply_rules(self.clock - 2.0 * half, self.clock - half);
        }
        if self.direction.has_fugitives {
            self.steer_fugitives();
        }
        self.direction.prepare(&mut self.members, self.assets.scene.search_budget);
        self.admit(self.clock + half);
        self.look_for_clashes();
        self.schedule.iter_mut().for_each(|schedule| schedule.prepare(&self.members, self.frames_done));
        let schedule = self.schedule.as_ref().filter(|_| frame > 0);
        // A long step starts from the pose that showed last.
        let keeps_poses = keeps_poses || schedule.is_some();
        let (direction, workers, level) = (&self.direction, &self.workers, &*self.assets.level);
        let mut chunks =
            Vec::from_iter(self.members.chunks_mut(BATCH).zip(observers.chunks_mut(BATCH)).enumerate());
        // To and fro, so that a crowd too large for the processor's cache starts with those who are still in it.
        if frame % 2 != 0 {
            workers.reverse_shares(&mut chunks);
        }
        workers.threads.map(chunks, |(number, (chunk, observers))| {
            let bench = &mut *workers.bench();
            prefetch(&*chunk);
            chunk.iter().take(AHEAD).for_each(Member::prefetch);
            prefetch(&*observers);
            for place in (0..chunk.len()).filter(|_| steps) {
                // One that coasts or is replayed would only crowd the cache.
                let next = chunk.get(place + 1).filter(|next| schedule.is_none() && next.is_simulated());
                next.inspect(|next| next.actor.prefetch_rest());
                let (member, later) = chunk[place..].split_first_mut().expect("its place is in the chunk");
                let has_news = member.time_to_step(schedule, level, length).is_some_and(|dt| {
                    let among = direction.among(number * BATCH + place, member);
                    member.step(level, among, dt, &mut bench.stepping)
                });
                // Apart from the other request, since a processor drops what is asked beyond some 64 lines at once.
                later.get(AHEAD - 1).inspect(|later| later.prefetch());
                if has_news {
                    member.renew_report();
                }
            }
            let lends = (frame < 0 || !keeps_poses) && chunk.iter().all(|member| member.ragdoll.is_none());
            let swap = |chunk: &mut [Member], bench: &mut Bench| {
                let pairs = chunk.iter_mut().zip(&mut bench.poses).filter(|_| lends);
                pairs.for_each(|(member, pose)| std::mem::swap(&mut member.shown.pose, pose));
            };
            swap(chunk, bench);
            Actor::settle(
                chunk,
                |member| (&mut member.actor, &mut member.shown.pose),
                level,
                &mut bench.stepping,
            );
            if let Ok(frame) = usize::try_from(frame) {
                let batches = chunk.chunk_by_mut(|a, b| {
                    Arc::ptr_eq(&a.role, &b.role) && a.is_simulated() == b.is_simulated()
                });
                batches.for_each(|batch| solve(batch, bench));
                // While their poses are still in this core's cache. Ragdolls are not finished yet.
                let finished = chunk.iter().zip(observers).filter(|(member, _)| member.ragdoll.is_none());
                finished.for_each(|(member, observer)| observer.observe(frame, member));
            }
            swap(chunk, bench);
        });
        if let (Some(ragdolls), Ok(frame)) = (&mut self.ragdolls, usize::try_from(frame)) {
            let mut refusals = Vec::new();
            ragdolls.advance(
                &self.assets.level,
                &mut self.members,
                (frame, length),
                |index, member, fault| {
                    observers[index].observe(frame, member);
                    let cause =
                        |fault| (member.id, format!("it keeps its animation, and is no ragdoll: {fault}"));
                    refusals.extend(fault.map(cause));
                },
            );
            self.note_refusals(self.clock, refusals);
        }
    }

    /// Makes an event of each refusal, and one warning of them all.
    fn note_refusals(&mut self, time: f64, refusals: Vec<(ActorId, String)>) {
        let Some((member, cause)) = refusals.first().and_then(|(id, cause)| Some((self.actor(*id)?, cause)))
        else {
            return;
        };
        let others =
            if refusals.len() > 1 { format!(" and {} more", refusals.len() - 1) } else { String::new() };
        let warning =
            format!("`{}`{others} refused an order at {:.2} s: {cause}", member.name, time.max(0.0));
        self.notices.push(Notice::Warning(warning));
        self.refusals.extend(refusals);
    }
}

/// Solves actors of one role, and ends the frame of those that physics has no part in.
fn solve(batch: &mut [Member], bench: &mut Bench) {
    let Some((first, rest)) = batch.split_first_mut() else { return };
    let is_simulated = first.is_simulated();
    // The role is borrowed and not cloned, since all threads would contend for its count.
    let is_due = |member: &Member| !(member.shown.pacing.coasts() || member.actor.is_solved());
    let stepped = rest.iter_mut().filter(|member| is_due(member));
    let jobs = stepped.map(|member| (member.actor.posture(), &mut member.shown.pose));
    let own = is_due(first).then_some((first.actor.posture(), &mut first.shown.pose));
    let jobs = own.into_iter().chain(jobs);
    if is_simulated {
        first.role.solver.solve_batch(&mut bench.solving, jobs);
    }
    for member in batch {
        member.show_between();
        if member.ragdoll.is_none() {
            member.finish(member.animated_root(), |_| true);
        }
    }
}

fn world<'a>(level: &'a Level, nav: &'a Option<Arc<NavVolume>>) -> World<'a> {
    nav.as_ref().map_or(World::unbaked(level), |nav| World::new(level, nav))
}

/// The index of the member with this id.
fn find(members: &[Member], id: ActorId) -> Option<usize> {
    members.binary_search_by_key(&id, |member| member.id).ok()
}
