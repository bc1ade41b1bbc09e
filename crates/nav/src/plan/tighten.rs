//! A way from hub to hub swerves to pass through each. Local descent, a discrete form of curve shortening, moves
//! its cells back to the cheapest line. Unlike straightening, it works on curved surface and round corners.

use glam::Vec3;

use super::Planner;
use crate::ways::Ways;

/// A cell is drawn towards the line between those this far behind and ahead of it. Its neighbours alone could not
/// tell a swerve from a straight way, since on a grid many chains cost the same.
const SPAN: usize = 5;
/// The cost of a metre of that swerve, in metres of floor. Much less would not outweigh the grid.
const PULL: f32 = 3.0;
/// A cell gives way to none that costs more than this many times as much, or the pull would drag a path along walls.
const DEARER: f32 = 1.1;
/// Spacings from that line within which a cell stays.
const ON_LINE: f32 = 0.35;

impl Planner<'_> {
    /// Drops or replaces each cell between two others, where that is better. The ends stay.
    pub(super) fn tighten(&self, ways: &Ways, cells: &mut Vec<u32>) {
        let (mut kept, last) = (1, cells.len() - 1);
        for index in 1..last {
            let trio @ [before, cell, after] = [cells[kept - 1], cells[index], cells[index + 1]];
            if cell == before || before == after {
                continue;
            }
            // Straightening does better on an even plane, except at the ends, where a chain may double back.
            let is_even = (3..last.saturating_sub(2)).contains(&index)
                && self.nav.cell(cell).is_on_plane
                && [before, after].iter().all(|&other| ways.stop(other).cost == ways.stop(cell).cost);
            let line = || {
                [kept.saturating_sub(SPAN), last.min(index + SPAN)].map(|at| ways.stop(cells[at]).position)
            };
            if let Some(cell) = if is_even { Some(cell) } else { self.between(ways, trio, line()) } {
                cells[kept] = cell;
                kept += 1;
            }
        }
        cells.drain(kept.min(last)..last);
        cells.dedup();
    }

    /// The best cell to pass in place of the middle one of three; `None` if the outer two need none.
    fn between(
        &self,
        ways: &Ways,
        [before, cell, after]: [u32; 3],
        [behind, ahead]: [Vec3; 2],
    ) -> Option<u32> {
        let (from, to) = (ways.stop(before), ways.stop(after));
        let span = from.position.distance_squared(to.position);
        // Most cells are as near the line as the grid allows, and lead onwards.
        let (here, side) = (ways.stop(cell).position, (ahead - behind).cross(self.nav.cell(cell).normal));
        let (aside, slack) = ((here - behind).dot(side), ON_LINE * self.nav.spacing);
        if aside * aside < slack * slack * side.length_squared()
            && (here - from.position).dot(to.position - here) > 0.0
        {
            return Some(cell);
        }
        let most = ways.stop(cell).cost * DEARER;
        let mut best = (f32::INFINITY, cell);
        for (middle, toll) in ways.steps(self.nav, before) {
            let stop = ways.stop(middle);
            if middle == after && toll == 0.0 && !self.is_excluded(from.position, to.position) {
                return None;
            }
            if middle != cell && (stop.cost > most || stop.position.distance_squared(to.position) >= span) {
                continue;
            }
            let Some(onward) = ways.toll(self.nav, after, middle) else { continue };
            let swerve = behind.distance(stop.position) + stop.position.distance(ahead);
            let cost = toll + onward + from.cost_to(stop) + stop.cost_to(to) + PULL * ways.cheapest * swerve;
            if cost < best.0
                && !self.is_excluded(from.position, stop.position)
                && !self.is_excluded(stop.position, to.position)
            {
                best = (cost, middle);
            }
        }
        Some(best.1)
    }
}
