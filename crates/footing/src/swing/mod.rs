//! One step: the clip's own swing, laid between two footholds and raised over what lies between.

mod reading;

use glam::{FloatExt, Quat, Vec3};
use legwork_ik::lanes::sin_cos;
use legwork_posture::{Posture, Solver, prefetch};
use legwork_skeleton::Frame;
use legwork_skeleton::easing::eased;

use crate::foot::Foot;
use crate::foothold::{Foothold, about_y, buried, footprint};
use crate::underfoot::Underfoot;

/// In leg lengths: the gap kept under a foot in the middle of its swing, and before and behind it.
const GAP: f32 = 0.03;
/// In leg lengths: a foot that is no deeper than this in the ground is only skimming it.
const GRAZE: f32 = 0.005;
/// How far the forward travel of a foot that climbs is put off, and that of one that descends brought
/// on, as a share of the swing: it lifts before it advances, and advances before it drops.
const STAGGER: f32 = 0.11;
/// The share of the clip's lift that is kept among edges, where the way over them adds its own.
const STAIR_LIFT: f32 = 0.5;
/// The least share of it that a shuffling foot keeps.
const LEAST_LIFT: f32 = 0.5;
/// In leg lengths: the rise at which all of that is used, about one stair.
const STAIR: f32 = 0.2;

#[derive(Clone, Copy, Debug)]
struct Reading {
    /// How far the clip's footprint is from an eased straight line between its ends; y is its lift.
    offset: Vec3,
    tilt: Quat,
    /// What obstacles add to the lift.
    raise: f32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Swing {
    readings: Vec<Reading>,
    /// The seconds of the clip between two of them.
    interval: f32,
    /// The length of the clip's own step, in metres.
    span: f32,
    /// Seconds of the clip since it began.
    pub clock: f32,
    /// The same until the middle of the next stance, and the footprint in the actor's space then.
    pub until_stance: f32,
    pub stance: Frame,
    /// As it lands: the hip in the actor's space, the leg's reach in its lengths, and the foot's tilt.
    pub landing: (Vec3, f32, Quat),
    /// Whether the clip's foot never really lets go, but only slips within one stance.
    pub is_flicker: bool,
    /// How high the foot ends: zero unless the clip holds it up.
    pub hover: f32,
}

/// Where a posture has a foot, in the actor's space: its footprint and its tilt.
#[inline(always)]
pub(crate) fn posed(solver: &Solver, foot: &Foot, posture: &Posture) -> (Frame, Quat) {
    let (goal, body) = (posture.goals[foot.chain], posture.pelvis.rotation);
    let ankle = solver.chain_root(posture, foot.chain) + body * goal.reach * foot.length;
    footprint(foot, Frame::new(ankle, body * goal.end))
}

impl Swing {
    /// In seconds of the clip.
    pub fn duration(&self) -> f32 {
        self.readings.len().saturating_sub(1) as f32 * self.interval
    }

    /// Makes it last this many times as many seconds of the clip.
    pub fn stretch(&mut self, ratio: f32) {
        for time in [&mut self.interval, &mut self.clock, &mut self.until_stance] {
            *time *= ratio;
        }
    }

    /// Asks for the readings that it is about to be between.
    pub fn prefetch(&self) {
        let at = (self.clock / self.interval) as usize;
        prefetch(self.readings.get(at..self.readings.len().min(at.saturating_add(4))).unwrap_or_default());
    }

    /// Runs its clock out.
    pub fn end(&mut self) {
        self.clock = self.duration();
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f32 {
        (self.clock / self.duration()).min(1.0)
    }

    /// Scales the clip's arc to a step between these footholds, and raises it over the ground. Gives
    /// the most that it was raised by.
    pub fn survey(&mut self, ground: Underfoot, foot: &Foot, ends: [&Foothold; 2], vigour: f32) -> f32 {
        let length = (ends[1].point - ends[0].point).with_y(0.0).length();
        // The clip's timing would take the toes into a riser.
        let freedom = 1.0 - ends[0].roughness.max(ends[1].roughness);
        let (lift, scale) = (vigour.max(LEAST_LIFT), vigour * freedom);
        let scale = scale * (length / self.span.max(f32::MIN_POSITIVE)).min(1.0);
        let last = self.readings.len() - 1;
        for reading in &mut self.readings[1..last] {
            reading.offset *= Vec3::new(scale, lift * STAIR_LIFT.lerp(1.0, freedom), scale);
        }
        // A sole passes over its own length in several readings, so where every other one finds a level floor, it is one.
        let mut is_plain = freedom == 1.0 && (ends[1].point.y - ends[0].point.y).abs() < GAP * foot.length;
        for at in (1..last).step_by(2) {
            is_plain &= !self.raise_over(ground, foot, ends, at);
        }
        for at in (2..last).step_by(2) {
            if is_plain {
                self.readings[at].raise = self.readings[at - 1].raise.midpoint(self.readings[at + 1].raise);
            } else {
                self.raise_over(ground, foot, ends, at);
            }
        }
        if self.readings.iter().any(|reading| reading.raise > 0.0) {
            self.stretch_over_obstacles();
        }
        self.readings.iter().map(|reading| reading.raise).fold(0.0, f32::max)
    }

    /// Notes how far one reading must be raised, and tells whether its foot would be well into the ground.
    fn raise_over(&mut self, ground: Underfoot, foot: &Foot, ends: [&Foothold; 2], at: usize) -> bool {
        let share = at as f32 / (self.readings.len() - 1) as f32;
        let over = self.place(foot, ends, share);
        let gap = GAP * foot.length * sin_cos(share * std::f32::consts::PI).0;
        let depth = buried(ground, foot, over.ankle(foot, self.readings[at].tilt), (&over, ends), gap);
        self.readings[at].raise = (depth + gap).max(0.0);
        depth > GRAZE * foot.length
    }

    /// Turns what each reading needs into one arc: a string pulled tight over them, with its corners
    /// rounded.
    fn stretch_over_obstacles(&mut self) {
        let (readings, mut from) = (&mut self.readings, 0);
        while from + 1 < readings.len() {
            let slope = |&to: &usize| (readings[to].raise - readings[from].raise) / (to - from) as f32;
            let steepest = (from + 1..readings.len()).max_by(|a, b| slope(a).total_cmp(&slope(b)));
            let to = steepest.unwrap_or(from + 1);
            let slope = slope(&to);
            (from + 1..to)
                .for_each(|at| readings[at].raise = readings[from].raise + slope * (at - from) as f32);
            from = to;
        }
        let mut before = 0.0;
        for at in 1..readings.len() - 1 {
            let rounded = (before + 2.0 * readings[at].raise + readings[at + 1].raise) / 4.0;
            before = std::mem::replace(&mut readings[at].raise, rounded);
        }
    }

    /// The place in the air that the foot is posed over, at a share of the swing.
    #[inline(always)]
    pub fn place(&self, foot: &Foot, [from, to]: [&Foothold; 2], share: f32) -> Foothold {
        let climb = ((to.point.y - from.point.y) / (STAIR * foot.length)).clamp(-1.0, 1.0);
        let stagger = STAGGER * climb * from.roughness.max(to.roughness) * 4.0 * share * (1.0 - share);
        let along = eased(share - stagger);
        let mut place = from.lerp(to, along);
        // In a turn it keeps to the arc. The chord would cut through the leg on the inside.
        let (one, other) = (from.heading, to.heading);
        let (sine, cosine) = (other.y * one.w - other.w * one.y, other.w * one.w + other.y * one.y);
        // Half the turn, by a rational form of the arc tangent that is good to 5% for an about-turn.
        let bulge = 3.0 * sine * cosine.signum() / (2.0 + cosine.abs()) * along * (1.0 - along);
        place.point -= Vec3::Y.cross(to.point - from.point) * bulge;
        place.point.y = from.point.y.lerp(to.point.y, eased(share + stagger));

        let at = share * (self.readings.len() - 1) as f32;
        let first = (at as usize).min(self.readings.len() - 2);
        let ([a, b], between) = ([self.readings[first], self.readings[first + 1]], at - first as f32);
        let offset = a.offset.lerp(b.offset, between);
        place.point += about_y(place.heading, about_y(self.stance.rotation.conjugate(), offset.with_y(0.0)));
        place.point.y += offset.y.max(0.0) + a.raise.lerp(b.raise, between);
        place
    }
}
