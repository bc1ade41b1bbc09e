//! The neighbours that an actor heeds, as it sees them.

use glam::Vec3;

use crate::{Neighbourhood, Presence};

/// The nearest few are all that it heeds.
pub(super) const MOST_HEEDED: usize = 8;
/// The share of their distance down to which it may close on one that is already too near.
const BRUSHING: f32 = 0.9;

/// A neighbour, as seen from the actor.
#[derive(Clone, Copy, Default)]
pub(super) struct Other {
    pub index: usize,
    pub offset: Vec3,
    pub velocity: Vec3,
    /// The distance at which their trunks touch, that which both like, and that to keep.
    pub touch: f32,
    pub room: f32,
    pub keep: f32,
    /// Whether it is worth brushing past.
    pub is_passed: bool,
    /// If it goes before the actor, its rank.
    pub precedence: Option<f32>,
    /// The way that it is kept from going, if it is.
    pub pressing: Vec3,
    pub is_of_party: bool,
    pub is_settled: bool,
}

impl Other {
    /// The time until it is too near, at this velocity.
    pub fn meeting(&self, velocity: Vec3) -> f32 {
        let closing = velocity - self.velocity;
        // One that is already too near may still be brushed past.
        let brushed = if self.is_passed { BRUSHING * self.offset.length() } else { f32::MAX };
        let keep = self.keep.min(brushed).max(self.touch);
        let (towards, gap) = (closing.dot(self.offset), self.offset.length_squared() - keep * keep);
        let root = towards * towards - closing.length_squared() * gap;
        if towards <= 0.0 || root <= 0.0 { f32::MAX } else { gap.max(0.0) / (towards + root.sqrt()) }
    }
}

/// The time until the first of the `others` is too near, or `horizon` if that is sooner.
pub(super) fn first_meeting(others: &[Other], velocity: Vec3, horizon: f32) -> f32 {
    others.iter().map(|other| other.meeting(velocity)).fold(horizon, f32::min)
}

/// The few who are nearest to a point a little ahead of the actor, within `range` of its own room.
pub(super) fn nearest<'a>(
    crowd: &'a Neighbourhood,
    index: usize,
    me: &Presence,
    ahead: Vec3,
    range: f32,
) -> impl Iterator<Item = (usize, &'a Presence)> {
    let mut found = [(f32::MAX, usize::MAX); MOST_HEEDED];
    let focus = me.centre() + ahead * (0.5 * me.radius);
    // One that may be over the heads of others has to look down to their axes.
    let above = if me.stature > 0.0 { 0.0 } else { crowd.tallest };
    crowd.each_near(focus, range + me.extent() + me.radius + above, |other, gap| {
        if other != index && gap < found[MOST_HEEDED - 1].0 {
            let place = found.partition_point(|&(nearer, _)| nearer <= gap);
            found[place..].rotate_right(1);
            found[place] = (gap, other);
        }
    });
    found.into_iter().filter_map(|(_, other)| Some((other, crowd.get(other)?)))
}
