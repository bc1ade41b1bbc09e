//! Replaces runs of cells by straight lines, wherever the cells under the line cost no more.

use glam::Vec3;

use super::{Planner, Waypoint};

/// A line may cost this many times the run it replaces, since straight looks better than slightly cheaper.
const TOLERANCE: f32 = 1.04;
/// Spacings that a line may pass beside a cell: the furthest a point of a floor is from one.
const BESIDE: f32 = 0.75;
/// The share of a cell's clearance by which a line may pass above or below it.
const ABOVE: f32 = 0.25;
/// Cells bent less than this have no wall or edge near, so a line may pass outside their empty balls.
const OPEN: f32 = 0.03;
/// Normals whose cosine is above this are of one face, or as good as.
const SAME_FACE: f32 = 0.95;

/// The cells spanned by the first line tried.
const FIRST_REACH: usize = 8;
/// A line need not be the longest to the cell, if it is within one part in this many.
const COARSENESS: usize = 3;

/// A point on the way, and the cell that it is in.
#[derive(Clone, Copy, Debug)]
pub(super) struct Knot {
    pub position: Vec3,
    pub cell: u32,
    /// The cost of the chain up to here.
    cost: f32,
}

impl Planner<'_> {
    /// Writes the `cells` between the `ends` to `chain`, and the same way straightened to `guide`.
    pub(super) fn straighten(
        &self,
        ends: &[Waypoint; 2],
        cells: &[u32],
        chain: &mut Vec<Knot>,
        guide: &mut Vec<Knot>,
    ) {
        // Lines are traced at the height of the cells, wherever the agent carries its body.
        let among_cells = |end: &Waypoint, cell: u32| {
            let cell = self.nav.cell(cell);
            let rise = (cell.position - end.position).dot(end.up);
            if cell.outward().dot(end.up) > SAME_FACE { end.position + end.up * rise } else { end.position }
        };
        let last_cell = cells[cells.len() - 1];
        let mut last = Knot { position: among_cells(&ends[0], cells[0]), cell: cells[0], cost: 0.0 };
        chain.clear();
        chain.push(last);
        let stops = cells.iter().map(|&cell| (self.ways.stop(cell).position, cell));
        for (position, cell) in stops.chain([(among_cells(&ends[1], last_cell), last_cell)]) {
            let toll = self.ways.toll(self.nav, last.cell, cell).unwrap_or(0.0);
            last = Knot {
                position,
                cell,
                cost: last.cost + toll + position.distance(last.position) * self.rate(last.cell, cell),
            };
            chain.push(last);
        }

        guide.clear();
        guide.push(chain[0]);
        let (mut from, end) = (0, chain.len() - 1);
        while from < end {
            // The knots of the longest line that has passed come first in the guide, and those of a trial after them.
            let (first, mut good) = (guide.len(), from + 1);
            let mut passes = |to: usize| {
                let trial = guide.len();
                let is_passed = self.trace(&chain[from], &chain[to], |knot| guide.push(knot));
                guide.drain(if is_passed { first..trial } else { trial..guide.len() });
                is_passed
            };
            // Doubling goes on past a failure: a line to a cell just off the way often fails where a longer one passes.
            let (mut reach, mut failures) = (FIRST_REACH, 0);
            while good < end && failures < 2 {
                let to = end.min(from + reach);
                (good, failures) =
                    if passes(to) { (to, 0) } else { (good, failures + 1 + usize::from(to == end)) };
                reach *= 2;
            }
            let mut bad = (2 * good - from).max(from + FIRST_REACH).min(end);
            while bad - good > 1 + (good - from) / COARSENESS {
                let middle = good.midpoint(bad);
                *(if passes(middle) { &mut good } else { &mut bad }) = middle;
            }
            guide.push(chain[good]);
            from = good;
        }
        // The last cell may lie just past the end, and a line that reached it would have to double back.
        if let [.., before, cell, end] = guide[..]
            && (cell.position - before.position).dot(end.position - cell.position) < 0.0
        {
            guide.remove(guide.len() - 2);
        }
    }

    fn rate(&self, a: u32, b: u32) -> f32 {
        0.5 * (self.ways.stop(a).cost + self.ways.stop(b).cost)
    }

    /// Follows links along the line between two knots, and tells whether it may replace the chain
    /// between them. `visit` gets the line's point at each cell on the way.
    fn trace(&self, from: &Knot, to: &Knot, mut visit: impl FnMut(Knot)) -> bool {
        let (direction, length) = (to.position - from.position).normalize_and_length();
        if self.is_excluded(from.position, to.position) {
            return false;
        }
        let mut budget = TOLERANCE * (to.cost - from.cost);
        let (mut at, mut travelled) = (from.cell, 0.0);
        while at != to.cell {
            let (mut best, least_along) = ((f32::INFINITY, None, length), travelled + 0.1 * self.nav.spacing);
            // This is the hottest loop of a plan, so a link is asked about last, and only if it would be the best.
            for link in self.nav.links.of(at) {
                if link.to == to.cell && self.ways.may_take(self.nav, at, link) {
                    best = (0.0, Some(link), length);
                    break;
                }
                let offset = self.ways.stop(link.to).position - from.position;
                let along = offset.dot(direction);
                if along > least_along
                    && along < length
                    && let aside = offset.length_squared() - along * along
                    && aside < best.0
                    && self.ways.may_take(self.nav, at, link)
                {
                    best = (aside, Some(link), along);
                }
            }
            let (aside, Some(link), along) = best else { return false };
            let (next, toll) = (link.to, self.ways.toll_of(self.nav, link));
            budget -= toll + (along - travelled) * self.rate(at, next);
            if budget < 0.0 {
                return false;
            }
            if next != to.cell {
                let (cell, position) = (self.nav.cell(next), from.position + direction * along);
                let room = if cell.bend < OPEN { BESIDE * self.nav.spacing } else { 0.8 * cell.clearance };
                if aside > room * room
                    || (position - cell.position).dot(cell.outward()).abs() > ABOVE * cell.clearance
                {
                    return false;
                }
                visit(Knot { position, cell: next, cost: 0.0 });
            }
            (at, travelled) = (next, along);
        }
        true
    }
}
