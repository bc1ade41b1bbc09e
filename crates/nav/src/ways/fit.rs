//! What the bake cannot tell of an agent, and the level is asked: whether a tall or broad body fits over a cell,
//! and whether a steep cell lies on a stair.

use glam::Vec3;
use legwork_surface::{Level, Surface};

use super::{Kind, Ways};
use crate::bake::REACH;
use crate::stance::LIFT;
use crate::{Agent, Cell, NavVolume, Spot};

/// The cosine from the vertical within which a body stands plumb, and not square to its ground.
const PLUMB: f32 = 0.6;
/// In girths: the least height of a body's lowest ball, which keeps it off a slope.
const LOWEST: f32 = 1.5;
/// The balls that stand for a body, one above another, as it is swept along a link.
const BALLS: u8 = 3;
/// Multiplies the cost of a cell that has a link closed to the body. Smoothing cuts corners, so paths keep away.
const BRUSHING: f32 = 2.5;
const MOST_RINGS: f32 = 3.0;
/// A cell whose normal points up by less than this may be on an edge. The ground is looked for so many of its
/// clearances out from there, and this share of the highest step down.
const LEANING: f32 = 0.95;
const BEYOND: f32 = 0.2;
const EASY_STAIR: f32 = 0.7;

/// Whether an upright body that is stood on a spot is clear of the level. A cell only vouches for the line through
/// its own centre, which at the foot of a wall is not over its surface.
pub(crate) fn fits(level: &Level, agent: &Agent, spot: Spot) -> bool {
    let up = if spot.normal.y > PLUMB { Vec3::Y } else { spot.normal };
    let [bottom, top] =
        [LOWEST * agent.girth, agent.height - agent.girth].map(|height| spot.point + up * height);
    agent.girth == 0.0 || level.nearest_to_segment(bottom, top, agent.girth).is_none()
}

impl Kind {
    /// The line within a body that stands on a cell, above the ball that the bake found empty.
    fn upper_body(&self, nav: &NavVolume, cell: &Cell) -> Option<[Vec3; 2]> {
        let up = if cell.normal.y > PLUMB { Vec3::Y } else { cell.outward() };
        let top = self.height - self.girth;
        let bottom = (2.0 * nav.height).max(LOWEST * self.girth).min(top);
        (top > nav.height).then(|| [bottom, top].map(|height| cell.position + up * (height - cell.clearance)))
    }

    /// Whether a cell leans out from an edge that is higher than an easy stair.
    pub(super) fn is_over_edge(&self, level: &Level, cell: &Cell) -> bool {
        let beyond = cell.surface() + cell.outward() * (BEYOND * cell.clearance);
        let foot = beyond.with_y(cell.surface().y - EASY_STAIR * self.step);
        cell.outward().y < LEANING && level.cast(beyond, foot).is_none()
    }

    /// Whether a cell that is too steep lies on the edge or the riser of a step that the agent can climb.
    pub(super) fn is_on_stair(&self, level: &Level, cell: &Cell, least_level: f32) -> bool {
        let (point, out) = (cell.surface(), cell.outward().with_y(0.0).normalize_or_zero());
        let (margin, reach) = (LIFT * cell.clearance, Vec3::Y * self.step);
        let tread = |from: Vec3, to: Vec3| {
            level.cast(from, to).filter(|hit| hit.normal.y >= least_level && level.grips(hit.part))
        };
        let (before, beyond) = (point + out * margin, point - out * margin);
        let Some(below) = tread(before, before - reach).filter(|_| cell.outward().y > -LIFT) else {
            return false;
        };
        // From inside a wall that is hollow, its own floor would pass for a tread.
        let over = beyond.with_y(below.point.y) + reach;
        level.cast(over + out * (2.0 * margin), over).is_none()
            && tread(over, beyond - Vec3::Y * margin).is_some()
    }
}

impl Ways {
    /// Keeps a broad body's feet off what has no grip, where there is room: a ring of cells for each spacing that
    /// they spread beyond its ball.
    pub(super) fn fit_feet(&mut self, nav: &NavVolume, kind: &Kind) {
        let rings = ((0.5 * kind.width - nav.height) / nav.spacing).ceil().min(MOST_RINGS) as i32;
        let mut is_done: Vec<bool> = nav.cells.iter().map(|cell| cell.cost.is_infinite()).collect();
        let mut front: Vec<u32> = (0..is_done.len() as u32).filter(|&cell| is_done[cell as usize]).collect();
        for left in (1..=rings).rev() {
            let ring = front.iter().flat_map(|&cell| nav.links.of(cell)).map(|link| link.to);
            front = ring.filter(|&cell| !std::mem::replace(&mut is_done[cell as usize], true)).collect();
            front.iter().for_each(|&cell| {
                self.stops[cell as usize].cost *= 1.0 + BRUSHING * left as f32 / rings as f32
            });
        }
    }

    /// Closes the cells and links on which the body would touch the level.
    pub(super) fn fit_body(&mut self, nav: &NavVolume, level: &Level, kind: &Kind) {
        let touches =
            |[from, to]: [Vec3; 2], radius: f32| level.nearest_to_segment(from, to, radius).is_some();
        let mut near = Vec::new();
        for (index, (cell, stop)) in (0..).zip(nav.cells.iter().zip(&mut self.stops)) {
            // Whatever is in the way of a link is this near to one of its ends.
            let range = kind.girth + 0.5 * REACH * nav.spacing;
            let body =
                kind.upper_body(nav, cell).filter(|&body| stop.cost.is_finite() && touches(body, range));
            match body {
                Some(body) if touches(body, kind.girth) => stop.cost = f32::INFINITY,
                Some(body) => near.push((index, body)),
                None => {}
            }
        }
        for (from, [bottom, top]) in near {
            for link in nav.links.of(from).iter().filter(|link| self.stops[link.to as usize].cost.is_finite())
            {
                let Some([other_bottom, other_top]) = kind.upper_body(nav, nav.cell(link.to)) else {
                    continue;
                };
                let mut shares = (0..BALLS).map(|ball| f32::from(ball) / f32::from(BALLS - 1));
                let line = |share| [bottom.lerp(top, share), other_bottom.lerp(other_top, share)];
                if shares.any(|share| touches(line(share), kind.girth)) {
                    self.closed_links.extend([[from, link.to], [link.to, from]]);
                }
            }
        }
        self.closed_links.sort_unstable();
        self.closed_links.dedup();
        for links in self.closed_links.chunk_by(|a, b| a[0] == b[0]) {
            self.stops[links[0][0] as usize].cost *= BRUSHING;
        }
    }
}
