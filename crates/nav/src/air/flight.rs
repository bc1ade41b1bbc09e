//! A way through the air: straight lines joined by arcs, so that it has no corners and an exact length.

use glam::Vec3;
use legwork_surface::{Level, Surface};

use crate::{Path, Waypoint};

/// How near a goal on the way is passed, in clearances.
const PASSING: f32 = 0.75;
/// An arc that comes too near the level is tried again at this share of its size, this many times.
const SHRINK: f32 = 0.75;
const MOST_SHRINKS: usize = 16;
/// The chords that stand for an arc when it is checked against the level.
const CHORDS: u8 = 8;
/// The most that one chord of a traced arc turns, in radians, and the most chords of one arc.
const SHARPEST_CHORD: f32 = 0.15;
const MOST_CHORDS: f32 = 256.0;
/// Turns of fewer radians are rounding, and need no arc.
const STRAIGHT: f32 = 1e-4;
/// Lines of fewer clearances have no direction worth the name.
const NOWHERE: f32 = 1e-3;

/// One line or arc of a [`Flight`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stretch {
    start: Vec3,
    heading: Vec3,
    /// Of unit length towards the centre of an arc.
    inward: Vec3,
    length: f32,
    radius: f32,
}

impl Stretch {
    fn line(start: Vec3, heading: Vec3, length: f32) -> Self {
        Self { start, heading, inward: Vec3::ZERO, length, radius: f32::INFINITY }
    }

    /// In metres.
    pub fn length(&self) -> f32 {
        self.length
    }

    /// In metres: infinite for a line, and zero where the flight doubles back.
    pub fn radius(&self) -> f32 {
        self.radius
    }

    /// The point that lies `distance` metres along it, and the unit direction of travel there.
    pub fn at(&self, distance: f32) -> (Vec3, Vec3) {
        if !(self.radius > 0.0 && self.radius.is_finite()) {
            return (self.start + self.heading * distance, self.heading);
        }
        // By the chord, which stays exact however large the radius.
        let (sin, cos) = libm::sincosf(0.5 * distance / self.radius);
        let chord = (self.heading * cos + self.inward * sin) * (2.0 * self.radius * sin);
        (self.start + chord, self.heading * (cos * cos - sin * sin) + self.inward * (2.0 * sin * cos))
    }

    fn keeps(&self, level: &Level, clearance: f32) -> bool {
        let step = self.length / f32::from(CHORDS);
        let bulge = step * step / (8.0 * self.radius);
        (0..CHORDS).all(|chord| {
            let [from, to] = [chord, chord + 1].map(|end| self.at(step * f32::from(end)).0);
            level.nearest_to_segment(from, to, clearance + bulge).is_none()
        })
    }
}

/// A smooth way that is nowhere nearer to the level than its airspace's clearance.
/// [`Airspace::extend`](crate::Airspace::extend) adds to it, one goal at a time.
#[derive(Clone, Debug, PartialEq)]
pub struct Flight {
    /// The last is always a line.
    stretches: Vec<Stretch>,
    end: Vec3,
    /// The length at the end of the last line that the turn to a further goal may take.
    loose: f32,
}

impl Flight {
    /// A flight that goes nowhere yet.
    pub fn starting_at(point: Vec3) -> Self {
        Self { stretches: Vec::new(), end: point, loose: 0.0 }
    }

    /// In order. Each starts where the one before ends, and in the same direction.
    pub fn stretches(&self) -> &[Stretch] {
        &self.stretches
    }

    /// Its last point.
    pub fn end(&self) -> Vec3 {
        self.end
    }

    /// In metres.
    pub fn length(&self) -> f32 {
        self.stretches.iter().map(Stretch::length).sum()
    }

    /// Overwrites `path` with its start, and the ends of chords no longer than `chord` metres along its arcs.
    /// A line is one chord.
    pub(super) fn trace(&self, chord: f32, path: &mut Path) {
        let at = |position| Waypoint { position, up: Vec3::Y, surface: position, headroom: f32::INFINITY };
        path.clear();
        for stretch in self.stretches.iter().filter(|stretch| stretch.length > 0.0) {
            let longest = if stretch.radius.is_finite() {
                chord.min(SHARPEST_CHORD * stretch.radius)
            } else {
                f32::MAX
            };
            let count = (stretch.length / longest).ceil().clamp(1.0, MOST_CHORDS);
            let starts = (0..count as u16).map(|index| stretch.length * f32::from(index) / count);
            path.points.extend(starts.map(|distance| at(stretch.at(distance).0)));
        }
        path.points.push(at(self.end));
    }

    /// Adds lines through `corners`, the first of which is its end.
    pub(super) fn append(&mut self, level: &Level, clearance: f32, corners: &[Vec3]) {
        let mut most_cut = PASSING * clearance;
        for &corner in &corners[1..] {
            let (heading, length) = (corner - self.end).normalize_and_length();
            if length > NOWHERE * clearance {
                let cut = self.turn_to(level, clearance, heading, 0.5 * length, most_cut);
                self.stretches.push(Stretch::line(self.end + heading * cut, heading, length - cut));
                // The next turn may have what this one left, short of a straight run between the two.
                (self.end, self.loose, most_cut) =
                    (corner, (0.9 * (length - cut)).min(0.7 * length), f32::MAX);
            }
        }
    }

    /// Rounds the corner at the end with the widest arc that fits: one that starts and ends at most `reach`
    /// from the corner, and passes within `most_cut` of it. Returns how far from the corner it ends.
    fn turn_to(&mut self, level: &Level, clearance: f32, heading: Vec3, reach: f32, most_cut: f32) -> f32 {
        let Some(last) = self.stretches.last_mut() else { return 0.0 };
        let half_turn = libm::atan2f(heading.distance(last.heading), (heading + last.heading).length());
        if 2.0 * half_turn < STRAIGHT {
            return 0.0;
        }
        let inward = heading.reject_from_normalized(last.heading).normalize_or_zero();
        let arc = |reach: f32| {
            let radius = (reach / libm::tanf(half_turn)).max(0.0);
            let start = self.end - last.heading * reach;
            Stretch { start, heading: last.heading, inward, length: 2.0 * half_turn * radius, radius }
        };
        let widest = reach.min(self.loose).min(most_cut / libm::tanf(0.5 * half_turn));
        let reaches = std::iter::successors(Some(widest), |reach| Some(SHRINK * reach));
        let fits = |&reach: &f32| arc(reach).radius > 0.0 && arc(reach).keeps(level, clearance);
        let reach = reaches.take(MOST_SHRINKS).find(fits).unwrap_or(0.0);
        let arc = arc(reach);
        last.length -= reach;
        self.stretches.push(arc);
        reach
    }
}
