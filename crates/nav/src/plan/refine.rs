//! Turns a line through cells into waypoints: smoothed, rested on the level, checked, and thinned out.

use std::f32::consts::SQRT_2;

use glam::Vec3;
use legwork_surface::{Part, Surface};

use super::{
    Planner, Waypoint,
    polyline::{SAME, Sample, blend_ups, ease_kinks, iron, resample, round_corners, simplify},
    straighten::Knot,
};
use crate::{
    locate::Berth,
    stance::{FIT, Stance},
};

/// Preferred distances between samples, where the level must be asked.
const STEP: f32 = 0.7;
/// The share of its clearance that smoothing may move a sample.
const LEASH: f32 = 0.7;
/// Neighbouring samples whose normals have a cosine below this have jumped between floor and roof.
const FLIP: f32 = -0.8;
/// The share of the agent's least distance under which a line grazes the level.
const GRAZING: f32 = 0.7;

impl Sample {
    fn of(stance: &Stance, headroom: f32) -> Self {
        let point = Waypoint { position: stance.centre(), up: stance.up, surface: stance.surface, headroom };
        Self { point, clearance: stance.radius, home: point.position, is_on_plane: false }
    }
}

#[derive(Debug, Default)]
pub(super) struct Scratch {
    coarse: Vec<Sample>,
    fine: Vec<Sample>,
}

impl Planner<'_> {
    /// The first or last waypoint: straight over the spot, unless the body does not fit there.
    pub(super) fn stand_over(&self, berth: &Berth) -> Waypoint {
        let (agent, cell) = (self.agent, self.nav.cell(berth.cell));
        let mut stance =
            Stance { surface: berth.spot.point, up: berth.spot.normal, radius: 0.0, part: Part::default() };
        let headroom = stance.headroom(self.level, self.nav.height.max(0.5 * agent.preferred));
        stance.radius = agent.preferred.min(0.5 * headroom);
        // The cell itself may be nearer to the ground than a tall body's margin.
        let margin = GRAZING * agent.least.min(cell.clearance);
        let is_in_sight = |point: Vec3| self.level.nearest_to_segment(point, cell.position, margin).is_none();
        let over =
            Some(stance.centre()).filter(|&over| self.level.nearest(over, FIT * agent.least).is_none());
        let beside =
            || stance.grown(self.level, agent.preferred, agent.least).map(|(stance, _)| stance.centre());
        let position =
            over.filter(|&over| is_in_sight(over)).or_else(|| beside().filter(|&beside| is_in_sight(beside)));
        Waypoint {
            position: position.unwrap_or(cell.position),
            up: stance.up,
            surface: stance.surface,
            headroom,
        }
    }

    /// Writes the waypoints along `guide`. Should smoothing lead into the level, less is tried; the
    /// last resort is the `chain` of cells as it stands, whose links the bake has checked.
    pub(super) fn refine(
        &self,
        ends: &[Waypoint; 2],
        guide: &[Knot],
        chain: &[Knot],
        scratch: &mut Scratch,
        out: &mut Vec<Waypoint>,
    ) {
        let Scratch { coarse, fine } = scratch;
        let step = STEP * self.agent.preferred.min(self.nav.height).max(0.25 * self.nav.height);
        let is_smooth = [(guide, LEASH), (chain, 0.5 * LEASH)].into_iter().any(|(knots, leash)| {
            self.lay_out(ends, knots, coarse);
            iron(coarse, leash);
            resample(coarse, step, fine);
            if self.agent.preferred > self.nav.height / FIT {
                // Raising the path moves its corners, so it comes before they are rounded.
                self.rest(fine);
                std::mem::swap(coarse, fine);
                resample(coarse, step, fine);
            }
            round_corners(fine, leash);
            self.rest(fine);
            ease_kinks(fine, self.agent.least);
            fine.windows(2).all(|pair| {
                pair[0].point.up.dot(pair[1].point.up) > FLIP && self.is_clear_between(&pair[0], &pair[1])
            })
        });
        if !is_smooth {
            self.lay_out(ends, chain, fine);
        }
        blend_ups(fine);
        simplify(fine, SAME * self.agent.preferred, out);
    }

    fn lay_out(&self, ends: &[Waypoint; 2], knots: &[Knot], samples: &mut Vec<Sample>) {
        let end = |point: Waypoint| Sample {
            point,
            clearance: self.agent.least,
            home: point.position,
            is_on_plane: false,
        };
        // The cells' empty balls vouch for a plane only where they overlap, and only up to their own height.
        let are_planes_known =
            self.nav.spacing <= SQRT_2 * self.nav.height && FIT * self.agent.preferred <= self.nav.height;
        samples.clear();
        samples.push(end(ends[0]));
        samples.extend(knots[1..knots.len() - 1].iter().map(|knot| {
            let cell = self.nav.cell(knot.cell);
            let (up, radius) = (cell.outward(), cell.clearance.min(self.agent.preferred));
            let surface = knot.position - up * (knot.position - cell.surface()).dot(up);
            let is_on_plane = are_planes_known && cell.is_on_plane;
            Sample {
                is_on_plane,
                ..Sample::of(&Stance { surface, up, radius, part: Part::default() }, cell.headroom)
            }
        }));
        samples.push(end(ends[1]));
    }

    /// Finds what each sample stands over, and moves it out to the preferred distance.
    fn rest(&self, samples: &mut [Sample]) {
        let (level, agent, last) = (self.level, self.agent, samples.len() - 1);
        for sample in &mut samples[1..last] {
            let Waypoint { position, up, headroom, .. } = sample.point;
            if sample.is_on_plane && (position - sample.home).dot(up).abs() < SAME * agent.preferred {
                sample.point.surface = position - up * (position - sample.point.surface).dot(up);
                continue;
            }
            // The surface that it stood over before smoothing bounds the query, which spares much of the tree.
            let near =
                level.nearest(position, position.distance(sample.point.surface) + SAME * agent.preferred);
            let Some(hit) = near.or_else(|| level.nearest(position, f32::INFINITY)) else { continue };
            let nearest = Stance::touching(&hit, position);
            let under = if nearest.is_underfoot(up) {
                nearest
            } else {
                Stance::below(level, position, up, hit.distance).unwrap_or(nearest)
            };
            let is_placed = (FIT * agent.preferred..=agent.greatest).contains(&hit.distance);
            let grown =
                if is_placed { None } else { under.grown(level, agent.preferred, GRAZING * agent.least) };
            // In a tight place, growing can roll the ball onto another face.
            *sample = match grown.filter(|(stance, _)| stance.is_underfoot(under.up)) {
                Some((stance, room)) => Sample::of(
                    &stance,
                    if room < 2.0 * agent.preferred { room } else { headroom.max(2.0 * agent.preferred) },
                ),
                None => Sample {
                    point: Waypoint { position, up: under.up, surface: under.surface, headroom },
                    clearance: hit.distance,
                    home: position,
                    is_on_plane: false,
                },
            };
        }
    }

    fn is_clear(&self, a: Vec3, b: Vec3) -> bool {
        self.level.nearest_to_segment(a, b, GRAZING * self.agent.least).is_none()
    }

    fn is_clear_between(&self, a: &Sample, b: &Sample) -> bool {
        let (from, to) = (a.point.position, b.point.position);
        let (room, margin) = (FIT * a.clearance.min(b.clearance), GRAZING * self.agent.least);
        a.shares_plane(b)
            || room * room - 0.25 * from.distance_squared(to) >= margin * margin
            || self.is_clear(from, to)
    }
}
