//! Weighted A* (Pohl 1970) over air cells, by petgraph's `astar`, and the string pulling that replaces its chain
//! by a few straight lines.

use std::hash::{Hash, Hasher};

use glam::Vec3;
use legwork_surface::{Level, Surface};

use super::{Air, ROOMY, SAFE, place::Perch};
use crate::graph::{Closed, Node, Offers};

/// Estimates are inflated by this: steps between cubes zigzag, and pulling takes out what haste leaves in.
const HASTE: f32 = 1.5;
/// The extra cost of a metre at the bare clearance, so that a wide way round beats a squeeze.
const SQUEEZE_COST: f32 = 2.0;
/// A line may keep this share of the room of those it replaces, or none would pass a curved wall.
const GIVE: f32 = 0.95;
/// Pulls from alternate ends; each moves the corners that the one before left.
const PULLS: usize = 4;
/// The most points that one line is cut into for a pull.
const MOST_CUTS: f32 = 16.0;

/// A cell, and where one way comes into it. Costs run from entry to entry, since a large cell's centre is far off
/// any way. Ways into one cell count as one node, so the search keeps the entry of the cheapest.
#[derive(Clone, Copy)]
struct Entry {
    cell: u32,
    point: Vec3,
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.cell == other.cell
    }
}

impl Eq for Entry {}

impl Hash for Entry {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.cell.hash(state);
    }
}

impl Node for Entry {
    fn index(self) -> u32 {
        self.cell
    }
}

#[derive(Debug, Default)]
pub(crate) struct Scratch {
    closed: Closed,
    line: Vec<Vec3>,
    /// Points of `line`, each with the room along the way from the one before.
    cuts: Vec<(Vec3, f32)>,
}

impl Air {
    /// The corners of a way between two places of one region, both included.
    pub(super) fn route<'a>(
        &self,
        level: &Level,
        start: Perch,
        goal: Perch,
        scratch: &'a mut Scratch,
    ) -> &'a [Vec3] {
        scratch.line.clear();
        let room = self.room_along(level, start.point, start.point);
        let room = room.min(self.room_along(level, goal.point, goal.point));
        if self.keeps(level, start.point, goal.point, room) {
            scratch.line.extend([start.point, goal.point]);
        } else {
            self.search(start, goal, scratch);
            for _ in 0..PULLS {
                self.pull(level, scratch);
                scratch.line.reverse();
            }
            self.drop_corners(level, &mut scratch.line);
        }
        &scratch.line
    }

    fn search(&self, start: Perch, goal: Perch, Scratch { closed, line, .. }: &mut Scratch) {
        let cell = |index: u32| &self.tree.cells[index as usize];
        let steps = |Entry { cell: from, point: here }, offers: &mut Offers<'_, Entry>| {
            let (heading, left) = (goal.point - here).normalize_and_length();
            for &to in self.neighbours.of(from) {
                if !offers.is_open(to) {
                    continue;
                }
                // Into an open cell, it crosses as near to the line to the goal as the shared face allows.
                let gap = cell(to).nearest(here).distance(here);
                let [exit, entry] = cell(from).crossing(cell(to), here + heading * gap.min(left));
                let squeeze = (ROOMY - cell(to).room / self.clearance) / (ROOMY - 1.0);
                let step = exit.distance(entry) * (1.0 + SQUEEZE_COST * squeeze.max(0.0));
                offers.push(Entry { cell: to, point: entry }, here.distance(exit) + step);
            }
        };
        let first = Entry { cell: start.cell, point: cell(start.cell).nearest(start.point) };
        let estimate = |entry: Entry| HASTE * entry.point.distance(goal.point);
        closed.reset(self.tree.cells.len());
        let (_, way) = closed
            .astar(first, usize::MAX, steps, |entry| entry.cell == goal.cell, estimate)
            .expect("the cells of a region are joined");
        line.extend([start.point, first.point]);
        for pair in way.windows(2) {
            line.extend([cell(pair[0].cell).nearest(pair[1].point), pair[1].point]);
        }
        line.extend([cell(goal.cell).nearest(goal.point), goal.point]);
    }

    /// Replaces runs of the line by straight ones that keep about as much room.
    fn pull(&self, level: &Level, Scratch { line, cuts, .. }: &mut Scratch) {
        cuts.clear();
        cuts.push((line[0], 0.0));
        for pair in line.windows(2) {
            let count = (2.0 * pair[0].distance(pair[1]) / self.tree.unit).ceil().min(MOST_CUTS) as u8;
            for cut in 1..=count {
                let share = f32::from(cut) / f32::from(count);
                let point = if cut == count { pair[1] } else { pair[0].lerp(pair[1], share) };
                cuts.push((point, self.room_along(level, cuts[cuts.len() - 1].0, point)));
            }
        }
        line.truncate(1);
        let mut from = 0;
        while from + 1 < cuts.len() {
            // Long lines are dear to check, so the reach doubles while they pass, and halves once one fails.
            let (mut to, mut room) = (from + 1, cuts[from + 1].1);
            let (mut stride, mut failed) = (1, cuts.len());
            while to + 1 < failed {
                let further =
                    (to + stride).min(if failed == cuts.len() { failed - 1 } else { to.midpoint(failed) });
                let least = cuts[to + 1..=further].iter().fold(room, |room, cut| room.min(cut.1));
                if self.keeps(level, cuts[from].0, cuts[further].0, least) {
                    (to, room, stride) = (further, least, 2 * stride);
                } else {
                    failed = further;
                }
            }
            line.push(cuts[to].0);
            from = to;
        }
    }

    /// Pulling leaves clusters of small corners. Two that one can stand for make a wider, faster turn.
    fn drop_corners(&self, level: &Level, line: &mut Vec<Vec3>) {
        let mut index = 0;
        while let Some(&[before, first, second, after]) = line.get(index..index + 4) {
            let (arriving, leaving) =
                ((first - before).normalize_or_zero(), (after - second).normalize_or_zero());
            let (between, cosine) = (second - first, arriving.dot(leaving));
            // Where the lines before and after the pair pass nearest to each other.
            let beyond = (between.dot(arriving) - cosine * between.dot(leaving)) / (1.0 - cosine * cosine);
            let corner = first + arriving * beyond.max(0.0).min(between.length());
            let room = [[before, first], [first, second], [second, after]]
                .map(|[from, to]| self.room_along(level, from, to))
                .into_iter()
                .fold(f32::MAX, f32::min);
            let is_cluster = between.length() < 0.5 * before.distance(first).max(second.distance(after));
            if is_cluster
                && self.tree.bounds.is_none_or(|(low, high)| corner.clamp(low, high) == corner)
                && self.keeps(level, before, corner, room)
                && self.keeps(level, corner, after, room)
            {
                line[index + 1] = corner;
                line.remove(index + 2);
            } else {
                index += 1;
            }
        }
    }

    fn room_along(&self, level: &Level, from: Vec3, to: Vec3) -> f32 {
        let roomy = ROOMY * self.clearance;
        level.nearest_to_segment(from, to, roomy).map_or(roomy, |hit| hit.distance)
    }

    fn keeps(&self, level: &Level, from: Vec3, to: Vec3, room: f32) -> bool {
        level.nearest_to_segment(from, to, (GIVE * room).max(SAFE * self.clearance)).is_none()
    }
}
