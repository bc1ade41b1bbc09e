//! Whether an actor that means to move is getting anywhere, so that its status can say so.

use glam::Vec3;
use legwork_gait::Refusal;

use super::Navigator;
use crate::mover::Abilities;
use crate::{Blockage, Status};

/// One that its mover has refused, and that stays within this many sizes of one place for so many beats, and the
/// time to cross that, is getting nowhere.
const HALT: (f32, f32) = (1.4, 20.0);
/// One that has been on one spot for this many beats is penned.
const PENNED: f32 = 12.0;
/// One in a jam says so only while it has been on one spot for this many.
const HELD: f32 = 5.0;
/// And only if it has kept within this many sizes meanwhile: one spot is wide enough to walk a few steps across.
const WALKING_ON: f32 = 0.5;

/// Where it last was after getting somewhere, and what has happened since.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Headway {
    pub place: Vec3,
    pub seconds: f32,
    /// Whether that is too short a time for any [status](Navigator::shown_status) to tell of.
    is_brisk: bool,
    /// Where on that spot it has been standing, and for how many seconds.
    stand: (Vec3, f32),
    pub refusal: Option<Refusal>,
    /// The place before that, from which it walked here.
    pub before: Vec3,
    /// The seconds left of a retreat towards that.
    pub retreat: Option<f32>,
}

impl Headway {
    pub fn at(place: Vec3) -> Self {
        Self { place, before: place, ..Self::default() }
    }
}

impl Navigator {
    pub(super) fn note_headway(&mut self, me: &Abilities, dt: f32) {
        self.headway.seconds += dt;
        self.headway.stand.1 += dt;
        if self.headway.stand.0.distance(me.lead.position) > WALKING_ON * me.size {
            self.headway.stand = (me.lead.position, 0.0);
        }
        if self.headway.place.distance(me.lead.position) > HALT.0 * me.size || self.errand.speed <= 0.0 {
            self.headway = Headway { before: self.headway.place, ..Headway::at(me.lead.position) };
        }
        self.headway.is_brisk = self.headway.seconds < HELD * me.beat;
    }

    /// Whether it has been on one spot for so many beats, beyond the time that it would take to leave.
    pub(super) fn has_lingered(&self, me: &Abilities, beats: f32) -> bool {
        self.headway.seconds > beats * me.beat + HALT.0 * me.size / self.errand.speed
    }

    /// The same, and it is not walking across that spot.
    fn is_held(&self, me: &Abilities, beats: f32) -> bool {
        self.has_lingered(me, beats) && self.headway.stand.1 > HELD * me.beat
    }

    pub(super) fn is_penned(&self, me: &Abilities) -> bool {
        self.has_lingered(me, PENNED)
    }

    /// Whether it has followed its path in the last step, and has lately got somewhere. It is so most of the time.
    pub fn is_under_way(&self) -> bool {
        self.status == Status::Moving && self.headway.is_brisk && self.next.is_some() && !self.is_lost
    }

    /// One that is held up goes on trying, but it is not moving. A chaser's place is in the throng.
    pub fn shown_status(&self, me: &Abilities) -> Status {
        match (self.status, self.headway.refusal) {
            (Status::Moving, _) if self.errand.target.is_some() => Status::Moving,
            // One that was pushed far back is under way again long before it is any nearer than it has been.
            (Status::Moving, _) if self.avoidance.is_jammed(me) && self.is_held(me, HELD) => {
                Status::Blocked(Blockage::Crowded(self.goal, me.lead.position))
            }
            (Status::Moving, Some(refusal)) if self.has_lingered(me, HALT.1) => {
                Status::Blocked(Blockage::Stalled(refusal))
            }
            (Status::Moving, None) if self.avoidance.is_jostled() && self.is_held(me, 1.5 * HALT.1) => {
                Status::Blocked(Blockage::Crowded(self.goal, me.lead.position))
            }
            (status, _) => status,
        }
    }
}
