//! Whether a body can fly from one spot to another, and how high.

use glam::Vec3;
use legwork_surface::{Level, Surface};

use crate::{Agent, Spot};

/// The heights that an arc is tried at over its straight line, in the length of that. A quarter takes the least speed.
const RISES: [f32; 7] = [0.25, 0.35, 0.16, 0.5, 0.09, 0.75, 0.04];
/// The sine of the flattest angle to a surface at which legs can push off it, or stop a body on it.
const GRAZING: f32 = 0.45;
/// The chords that an arc is swept along.
const CHORDS: u8 = 8;
/// At either end a ball takes this share of its height over the ground, and gains this share of the way from there.
const AT_THE_ENDS: (f32, f32) = (0.8, 0.25);
/// The share of the spread of its feet that a body needs in the air, where it can draw them in.
const DRAWN_IN: f32 = 0.8;
/// The height of a normal from which an upright body stands plumb.
const PLUMB: f32 = 0.6;
/// The cosine within which two faces are so alike that a body keeps its line between them.
const PARALLEL: f32 = 0.7;
/// The balls at its front and rear take this share of the room of the one at its middle.
const TAPER: f32 = 0.8;

/// What of an agent decides an arc. Lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Leaper {
    pub longest: f32,
    pub width: f32,
    length: f32,
    /// The height and the radius of its lowest ball, and of its highest.
    balls: [(f32, f32); 2],
}

impl Leaper {
    /// `rounded` is applied to each of its measures.
    pub fn of(agent: &Agent, rounded: impl Fn(f32) -> f32) -> Self {
        let [width, centre, girth] = [agent.width, agent.preferred, agent.girth].map(&rounded);
        let is_upright = agent.height - agent.girth > agent.preferred;
        let lowest =
            (centre, if is_upright { girth.max(AT_THE_ENDS.0 * centre) } else { 0.5 * DRAWN_IN * width });
        let highest = if is_upright { (rounded(agent.height - agent.girth), girth) } else { lowest };
        Self { longest: agent.leap, width, length: rounded(agent.length), balls: [lowest, highest] }
    }

    /// The rises at which it would leave `from` and meet `to` squarely enough, were nothing in the way.
    pub fn rises(&self, from: Spot, to: Spot) -> impl Iterator<Item = f32> {
        let line = to.point - from.point + (to.normal - from.normal) * self.balls[0].0;
        let is_near = from.point.distance(to.point) <= self.longest;
        RISES.into_iter().map(move |share| share * line.length()).filter(move |&rise| {
            let [leaving, arriving] = [line + Vec3::Y * (4.0 * rise), line - Vec3::Y * (4.0 * rise)];
            is_near
                && leaving.dot(from.normal) > GRAZING * leaving.length()
                && -arriving.dot(to.normal) > GRAZING * arriving.length()
        })
    }

    /// The easiest of those that clears the level.
    pub fn rise(&self, level: &Level, from: Spot, to: Spot) -> Option<f32> {
        let [lowest, highest] = self.balls;
        let middle = (lowest.0.midpoint(highest.0), highest.1);
        let balls = if lowest == highest { &[lowest][..] } else { &[lowest, highest, middle][..] };
        let up = |spot: Spot| if lowest != highest && spot.normal.y > PLUMB { Vec3::Y } else { spot.normal };
        let onwards = (to.point - from.point).reject_from_normalized(from.normal).normalize_or_zero();
        let is_clear = |rise: f32, (height, radius): (f32, f32), ahead: f32| {
            let along = |spot: Spot| onwards.reject_from_normalized(spot.normal) * ahead;
            let [start, end] = [from, to].map(|spot| spot.point + up(spot) * height + along(spot));
            let taper = if ahead == 0.0 { 1.0 } else { TAPER };
            let at = |chord: u8| {
                let share = f32::from(chord) / f32::from(CHORDS);
                start.lerp(end, share) + Vec3::Y * (4.0 * rise * share * (1.0 - share))
            };
            // Most arcs that fail go through a wall, which a ray finds much sooner than a sweep.
            let is_walled =
                (0..CHORDS).step_by(2).any(|chord| level.cast(at(chord), at(chord + 2)).is_some());
            !is_walled
                && (0..CHORDS).all(|chord| {
                    let (a, b) = (at(chord), at(chord + 1));
                    let room =
                        AT_THE_ENDS.0 * height + AT_THE_ENDS.1 * a.distance(start).min(b.distance(end));
                    level.nearest_to_segment(a, b, taper * radius.min(room)).is_none()
                })
        };
        let is_long = self.length > 0.0 && from.normal.dot(to.normal) > PARALLEL;
        let ends = if is_long { &[-0.5, 0.5][..] } else { &[] };
        self.rises(from, to).find(|&rise| {
            balls.iter().all(|&ball| is_clear(rise, ball, 0.0))
                && ends.iter().all(|end| is_clear(rise, lowest, end * self.length))
        })
    }
}
