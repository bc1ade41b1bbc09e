//! One member's part in the base.

use std::sync::Arc;

use glam::Vec3;
use legwork_actor::{Report, Still};
use legwork_cache::{Record, Records};
use legwork_skeleton::easing::ramp;
use legwork_skeleton::{Frame, Pose};

use super::dodge::Mark;
use crate::load::{Base, Note, Role};
use crate::sim::Status;
use crate::sim::member::Shown;
use crate::sim::trace::Trace;

/// In seconds: the blend from the cache to a live body that cannot take it over. It is about one step.
pub(super) const BLEND: f64 = 0.4;

/// A member's place in the base, and what edits make of it.
pub(in crate::sim) struct Take {
    pub(super) base: Arc<Base>,
    pub(super) note: Note,
    /// The first frame of the cache in which it is there, and the place of that among the base's first records.
    entrance: Option<(usize, usize)>,
    /// The cache's frame, or if it is retimed all its own frames; and its place there.
    records: Arc<Records>,
    slot: usize,
    /// The stage's frame, and whether anybody will look at its pose.
    pub(super) frame: usize,
    pub(super) is_seen: bool,
    /// What its live self tells the approved crowd, while the cache shows.
    pub(super) rehearsed: Report,
    /// In metres: how far its live self was from the cache in the last frame of that.
    pub(super) gap: f32,
    pub(super) is_blended: bool,
    pub(super) mark: Option<Mark>,
    pub(super) has_warned: bool,
    pub status: Status,
}

impl Take {
    pub fn new(base: &Arc<Base>, index: usize, note: Note) -> Self {
        Self {
            base: base.clone(),
            note,
            entrance: base.entrances[index],
            records: base.tracks.get(&index).cloned().unwrap_or_default(),
            slot: index,
            frame: 0,
            is_seen: true,
            rehearsed: Report::default(),
            gap: f32::MAX,
            is_blended: false,
            mark: None,
            has_warned: false,
            status: Status::Waiting,
        }
    }

    /// Whether an edit gives it orders.
    pub fn is_live(&self) -> bool {
        self.note.until.is_some()
    }

    /// Whether a live body has begun to follow the cache's.
    pub(super) fn is_dodging(&self) -> bool {
        self.note.dodges.is_some() && !self.is_cached()
    }

    fn enters(&self) -> usize {
        self.entrance.map_or(usize::MAX, |entrance| entrance.0)
    }

    pub(super) fn is_waiting(&self) -> bool {
        self.source() < self.enters()
    }

    /// The last frame that the cache shows alone.
    pub(super) fn last(&self) -> usize {
        let Some(last) = self.note.until.or(self.note.dodges) else { return usize::MAX };
        last.max(if self.enters() == 0 { 0 } else { self.enters().saturating_add_signed(self.note.lag) })
    }

    /// Whether this frame is the cache's.
    pub fn is_cached(&self) -> bool {
        self.frame <= self.last()
    }

    fn source(&self) -> usize {
        self.note.source(self.frame, self.base.frames)
    }

    /// Whether it is past an end of the cache.
    pub(super) fn is_held(&self) -> bool {
        self.source().checked_add_signed(self.note.lag) != Some(self.frame)
    }

    /// Goes to a frame of the stage, for which the cache has these `records`.
    pub(super) fn wind(&mut self, frame: usize, records: Option<&Arc<Records>>) {
        self.frame = frame;
        if self.note.lag != 0 {
            self.slot = self.source();
        } else if let Some(records) = records {
            self.records = records.clone();
        }
    }

    pub(super) fn stored(&self) -> Option<Record<'_>> {
        self.records.get(self.slot)
    }

    /// With its root in the level. Before it appears, it stands unseen where it will.
    pub(super) fn record(&self) -> Option<(Record<'_>, Frame)> {
        let record =
            if self.is_waiting() { self.base.first_records.get(self.entrance?.1) } else { self.stored() }?;
        let root = record.root().filter(|root| root.position.is_finite() && root.rotation.is_normalized())?;
        // Adding zero would lose the sign of a zero.
        let position =
            if self.note.shift == Vec3::ZERO { root.position } else { root.position + self.note.shift };
        Some((record, Frame::new(position, root.rotation)))
    }

    pub fn trace(&self) -> Option<Trace<'_>> {
        Trace::new(self.stored()?.extra())
    }

    /// How live members see the cache's body: it makes way for nobody, and takes none of their turns to search.
    pub(super) fn report(&self) -> Report {
        let body = self.trace().and_then(|trace| trace.body(self.note.shift, self.base.largest));
        let Some(mut body) = body else { return Report::default() };
        (body.rank, body.velocity) = (None, if self.is_held() { Vec3::ZERO } else { body.velocity });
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

    /// `None` if the record is not sound.
    pub(super) fn still(&self, role: &Role) -> Option<Still> {
        let (trace, legs) = (self.trace()?, 0..role.character.rig.legs().len());
        let planted = legs.map(|leg| trace.is_planted(leg)).collect();
        let mut still = Still { root: self.record()?.1, planted, ..Still::default() };
        self.read(role, &mut still.pose);
        let is_finite = still.pose.frames.iter().all(|joint| joint.position.length() < self.base.largest);
        is_finite.then_some(still)
    }

    /// Puts the cache's frame in place of the live one at `root`, and hashes it as it is stored.
    pub fn show(&mut self, root: Frame, shown: &mut Shown, role: &Role) -> Frame {
        let live = (self.is_live() && self.frame == self.last()).then(|| shown.pose.clone());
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

    /// If the live body could not take over, blends its pose with the cache's, and gives the root of that.
    pub fn blend(&self, root: Frame, pose: &mut Pose, role: &Role) -> Option<Frame> {
        let seconds = self.frame.saturating_sub(self.last()) as f64 / self.base.fps;
        let (_, cached) = (self.is_blended && seconds < BLEND).then(|| self.record())??;
        let (mut kept, share) = (Pose::default(), ramp(0.0, 1.0, (seconds / BLEND) as f32));
        self.read(role, &mut kept);
        pose.frames.iter_mut().zip(&kept.frames).for_each(|(live, kept)| *live = kept.lerp(*live, share));
        Some(cached.lerp(root, share))
    }
}
