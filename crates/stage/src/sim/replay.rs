//! Members that keep the poses of an approved shot.
//!
//! One that no edit redirects is never stepped. One that is redirected is stepped from the start, unseen, among the
//! others as they were approved. So it comes to the edit's time with the gait, speed and footholds that the cache shows.

use std::sync::Arc;

use glam::Vec3;
use legwork_actor::{Crowd, Report};
use legwork_cache::Record;
use legwork_skeleton::easing::ramp;
use legwork_skeleton::{Frame, Pose};

use super::member::Shown;
use super::trace::Trace;
use super::{Member, RuleId, Spell, Stage, Status};
use crate::host::Notice;
use crate::load::{Base, Note, Role};

/// In leg lengths: a live body this near to its approved self takes over with no blend. A cache rounds to a tenth of it.
const SAME: f32 = 2e-3;
/// In leg lengths: one that is further off than this is first stood where its approved self is.
const ASTRAY: f32 = 0.3;
/// In seconds: the blend from the cache to a live body that differs from it. It is about one step.
const BLEND: f64 = 0.4;

/// A member's place in the base, and what edits make of it.
pub(super) struct Take {
    base: Arc<Base>,
    /// Among the cache's actors.
    index: usize,
    note: Note,
    /// The first frame of the cache in which it is there.
    enters: usize,
    /// The stage's frame, and whether anybody will look at its pose.
    frame: usize,
    is_seen: bool,
    /// In metres: how far its live self was from the cache when it took over.
    gap: f32,
    has_warned: bool,
    pub status: Status,
}

impl Take {
    pub fn new(base: &Arc<Base>, index: usize, note: Note) -> Self {
        let is_there = |&frame: &usize| base.cache.record(frame, index).is_some_and(|it| it.root().is_some());
        let (enters, status) = ((0..base.frames()).find(is_there).unwrap_or(usize::MAX), Status::Waiting);
        Self {
            base: base.clone(),
            index,
            note,
            enters,
            frame: 0,
            is_seen: true,
            gap: 0.0,
            has_warned: false,
            status,
        }
    }

    pub fn is_live(&self) -> bool {
        self.note.until.is_some()
    }

    /// The last frame that the cache shows alone.
    fn last(&self) -> usize {
        let enters = if self.enters == 0 { 0 } else { self.enters.saturating_add_signed(self.note.lag) };
        self.note.until.map_or(usize::MAX, |until| until.max(enters))
    }

    /// Whether this frame is the cache's.
    pub fn is_cached(&self) -> bool {
        self.frame <= self.last()
    }

    /// The frame of the cache for this one. Past either end, that end is held.
    fn source(&self) -> usize {
        self.frame.saturating_add_signed(-self.note.lag).min(self.base.frames() - 1)
    }

    /// Before it appears, it stands unseen where it will.
    fn record(&self) -> Option<(Record<'_>, Frame)> {
        let record = self.base.cache.record(self.source().max(self.enters), self.index)?;
        let root = record.root().filter(|root| root.position.is_finite() && root.rotation.is_normalized())?;
        // Adding zero would lose the sign of a zero.
        let position =
            if self.note.shift == Vec3::ZERO { root.position } else { root.position + self.note.shift };
        Some((record, Frame::new(position, root.rotation)))
    }

    pub fn trace(&self) -> Option<Trace<'_>> {
        Trace::new(self.base.cache.record(self.source(), self.index)?.extra())
    }

    fn report(&self) -> Report {
        let report = self.trace().map(|it| it.report(self.note.shift, self.base.largest)).unwrap_or_default();
        let is_held = self.source().checked_add_signed(self.note.lag) != Some(self.frame);
        let Some(mut body) =
            report.presence().copied().filter(|_| self.is_live() || self.note != Note::default())
        else {
            return report;
        };
        // It can no longer step aside for anybody.
        (body.rank, body.velocity) = (None, if is_held { Vec3::ZERO } else { body.velocity });
        body.into()
    }

    fn read(&self, role: &Role, pose: &mut Pose) {
        let rig = &role.character.rig;
        if self.record().and_then(|(record, _)| record.read(pose)).is_none() {
            *pose = Pose::rest(rig.skeleton());
        }
        pose.shape_weights.clear();
        pose.shape_weights.extend(self.trace().into_iter().flat_map(|it| it.shape_weights(rig.legs().len())));
    }

    /// Puts the cache's frame in place of the live one at `root`, and hashes it as it is stored.
    pub fn show(&mut self, root: Frame, shown: &mut Shown, role: &Role) -> Frame {
        let live = (self.frame == self.last()).then(|| shown.pose.clone());
        if self.is_seen || self.is_live() {
            self.read(role, &mut shown.pose);
        }
        let Some((record, cached)) = self.record() else { return root };
        shown.digest.add(&[cached]);
        shown.digest.add_bytes(record.pose_bytes());
        shown.hips = self.trace().map_or(cached.position, |trace| trace.hips() + self.note.shift);
        if let Some(live) = live {
            let gap =
                |(live, kept): (&Frame, &Frame)| (root * *live).position.distance((cached * *kept).position);
            self.gap = live.frames.iter().zip(&shown.pose.frames).map(gap).fold(0.0, f32::max);
        }
        cached
    }

    /// After a take-over that would show, blends the live pose with the cache's, and gives the root of that.
    pub fn blend(&self, root: Frame, pose: &mut Pose, role: &Role) -> Option<Frame> {
        let seconds = self.frame.saturating_sub(self.last()) as f64 / self.base.cache.header().fps;
        let (_, cached) = self.record().filter(|_| self.gap > SAME * role.leg_length && seconds < BLEND)?;
        let (mut kept, share) = (Pose::default(), ramp(0.0, 1.0, (seconds / BLEND) as f32));
        self.read(role, &mut kept);
        pose.frames.iter_mut().zip(&kept.frames).for_each(|(live, kept)| *live = kept.lerp(*live, share));
        Some(cached.lerp(root, share))
    }
}

impl Member {
    /// Whether it is stepped, and so can take orders. One that only keeps the poses of its scene's `base` is not.
    pub fn is_simulated(&self) -> bool {
        self.take.as_ref().is_none_or(|take| take.is_live())
    }

    /// Its record in the base, if that is what this frame shows, and whether no edit has touched it.
    pub(crate) fn record(&self) -> Option<(Record<'_>, bool)> {
        let take = self.take.as_ref().filter(|take| take.is_cached())?;
        let record = take.base.cache.record(take.source(), take.index)?;
        Some((record, take.note.shift == Vec3::ZERO && take.note.lag == 0))
    }

    /// Takes from the cache all but the pose of one that is not stepped.
    pub(super) fn recall(&mut self) {
        let Some(take) = self.take.as_mut().filter(|take| !take.is_live()) else { return };
        let (source, lag, rules) = (take.source(), take.note.lag, &self.outfit.rules);
        let later = |frame: usize| frame.saturating_add_signed(lag).min(take.base.frames() - 1);
        let Some(trace) = take.trace() else { return };
        let is_new = source.checked_add_signed(lag) == Some(take.frame);
        let fired = if is_new { trace.fired() } else { 0 };
        let fired = rules.clone().filter(|rule| (fired >> (rule - rules.start)) & 1 == 1);
        self.shown.fired.extend(fired.map(|rule| (RuleId(rule), take.frame)));
        self.outfit.spell =
            trace.spell().map(|it| Spell { frames: it.frames.map(later), at_rest: it.at_rest.map(later) });
        (self.report, take.status) = (take.report(), trace.status());
    }
}

impl Stage {
    /// Lets a run that only copies the base leave the poses of replayed members unread.
    pub(crate) fn skip_replayed_poses(&mut self, skips: bool) {
        self.members.iter_mut().flat_map(|member| &mut member.take).for_each(|take| take.is_seen = !skips);
    }

    /// Replaces `bytes` by what a cache keeps of a member beside its joints.
    pub(crate) fn write_trace(&self, member: &Member, bytes: &mut Vec<u8>) {
        let report = match self.direction.crowd() {
            _ if member.is_waiting => Report::default(),
            None if member.is_simulated() => member.actor.report(),
            _ => member.report,
        };
        member.write_trace(report, self.frames_done.saturating_sub(1), bytes);
    }

    /// Brings every take to the frame that is about to be played.
    pub(super) fn wind_takes(&mut self, frame: usize) {
        let Some(base) = self.assets.base.clone() else { return };
        let mut is_rehearsing = false;
        for member in &mut self.members {
            let Some(take) = &mut member.take else { continue };
            if frame > 0 && frame - 1 == take.last() && take.gap > SAME * member.role.leg_length {
                let (world, root) = (super::world(&self.assets.level, &member.nav), member.shown.root);
                if member.actor.root().position.distance(root.position) > ASTRAY * member.role.leg_length {
                    let scratch = &mut self.workers.bench().stepping;
                    // If it cannot stand there, the blend takes it to where it is.
                    _ = member.actor.teleport(&world, root.position, root.rotation * Vec3::Z, scratch);
                }
                self.notices.push(Notice::Warning(format!(
                    "`{}` could not be brought to its approved pose at {:.2} s, so it is blended from that for \
                     {BLEND} s, in which its feet slide; an earlier `from` may avoid that",
                    member.name,
                    take.last() as f64 / self.assets.scene.fps
                )));
            }
            take.frame = frame;
            member.is_waiting = take.source() < take.enters;
            is_rehearsing |= take.is_live() && take.is_cached();
            if frame == 0 {
                member.report = if take.is_live() { member.report } else { take.report() };
            }
        }
        if !is_rehearsing {
            self.direction.approved = None;
            return;
        }
        let report = |index: &Option<usize>| {
            let trace = Trace::new(base.cache.record(frame.saturating_sub(1), (*index)?)?.extra())?;
            Some(trace.report(Vec3::ZERO, base.largest))
        };
        let mut reports: Vec<_> =
            base.indices.iter().map(|index| report(index).unwrap_or_default()).collect();
        // Its own turn to search must answer its own asking.
        for member in self.members.iter().filter(|it| it.take.as_ref().is_some_and(|take| take.is_live())) {
            if !member.is_waiting && member.take.as_ref().is_some_and(|take| take.is_cached()) {
                reports[member.id.0 as usize] = member.report;
            }
        }
        self.direction
            .approved
            .get_or_insert_with(|| Crowd::new(self.assets.scene.search_budget))
            .update(&reports);
    }

    /// Warns once of each member that an edit has moved or retimed into another, since it cannot step aside.
    pub(super) fn look_for_clashes(&mut self) {
        let Some(others) =
            self.direction.crowd().filter(|_| self.assets.base.is_some()).map(Crowd::neighbours)
        else {
            return;
        };
        for index in 0..self.members.len() {
            let member = &self.members[index];
            let is_moved = |take: &Take| !take.is_live() && !take.has_warned && take.note != Note::default();
            let Some(take) = member.take.as_deref().filter(|take| is_moved(take)) else { continue };
            let (own, mut met) = (member.id.0 as usize, None);
            let Some(body) = others.get(own) else { continue };
            others.each_near(body.centre(), body.extent(), |place, _| {
                if let Some(other) = others.get(place).filter(|_| place != own) {
                    let [near, far] = body.nearest_points(other);
                    met = met.or((near.distance(far) < body.core + other.core).then_some(place));
                }
            });
            if let Some(other) = met.and_then(|place| self.actor(super::ActorId(place as u64))) {
                self.notices.push(Notice::Warning(format!(
                    "as it is edited, `{}` passes through `{}` at {:.2} s; edit it otherwise, or give it an order \
                     `from` before then",
                    member.name,
                    other.name,
                    take.frame as f64 / self.assets.scene.fps
                )));
                self.members[index].take.iter_mut().for_each(|take| take.has_warned = true);
            }
        }
    }
}
