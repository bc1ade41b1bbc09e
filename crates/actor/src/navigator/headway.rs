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

/// Where it last was after getting somewhere, and what has happened since.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Headway {
    pub place: Vec3,
    pub seconds: f32,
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
        if self.headway.place.distance(me.lead.position) > HALT.0 * me.size || self.errand.speed <= 0.0 {
            self.headway = Headway { before: self.headway.place, ..Headway::at(me.lead.position) };
        }
    }

    /// Whether it has been on one spot for so many beats, beyond the time that it would take to leave.
    pub(super) fn has_lingered(&self, me: &Abilities, beats: f32) -> bool {
        self.headway.seconds > beats * me.beat + HALT.0 * me.size / self.errand.speed
    }

    pub(super) fn is_penned(&self, me: &Abilities) -> bool {
        self.has_lingered(me, PENNED)
    }

    /// One that is held up goes on trying, but it is not moving. A chaser's place is in the throng.
    pub fn shown_status(&self, me: &Abilities) -> Status {
        match (self.status, self.headway.refusal) {
            (Status::Moving, _) if self.errand.target.is_some() => Status::Moving,
            // One that was pushed far back is under way again long before it is any nearer than it has been.
            (Status::Moving, _) if self.avoidance.is_jammed(me) && self.has_lingered(me, HELD) => {
                Status::Blocked(Blockage::Crowded(self.goal, me.lead.position))
            }
            (Status::Moving, Some(refusal)) if self.has_lingered(me, HALT.1) => {
                Status::Blocked(Blockage::Stalled(refusal))
            }
            (Status::Moving, None) if self.avoidance.is_jostled() && self.has_lingered(me, 1.5 * HALT.1) => {
                Status::Blocked(Blockage::Crowded(self.goal, me.lead.position))
            }
            (status, _) => status,
        }
    }
}
