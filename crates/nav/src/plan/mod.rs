//! Planning: search for a chain of cells, tighten and straighten it, then rest it on the level.

mod beacon;
mod path;
mod polyline;
mod refine;
mod search;
mod straighten;
mod tighten;

use glam::Vec3;
use legwork_surface::Level;

pub use beacon::Beacon;
pub(crate) use path::Riding;
pub use path::{Path, Waypoint};

use crate::{Agent, Location, NavVolume, locate::Berth, ways::Ways};

/// The work of snapping a plan's ends, and of refining one cell of its way, in cells visited.
const PLAN_WORK: u64 = 100;
const CELL_WORK: u64 = 5;
/// The work of visiting a hub, which stands for several cells.
const HUB_WORK: u64 = 2;

/// A ball that one plan keeps the body's centre out of, such as where a walker found no foothold.
/// A path that starts inside one may leave it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Exclusion {
    /// Its centre.
    pub centre: Vec3,
    /// Its radius, in metres.
    pub radius: f32,
}

impl Exclusion {
    /// A ball from its parts.
    pub fn new(centre: Vec3, radius: f32) -> Self {
        Self { centre, radius }
    }
}

/// How a plan came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// The path ends over the goal.
    Complete,
    /// The goal cannot be reached. The path ends about as near to it as the agent can get.
    Partial,
    /// The agent can stand nowhere on the level. The path is empty.
    NoWay,
    /// A point is not finite, or a field of the [`Agent`] is not finite or out of its range. The path is empty.
    BadRequest,
    /// The volume is the bake of another level. The path is empty.
    WrongLevel,
}

/// Memory that plans reuse. Keep one per thread; it carries nothing from one plan to the next.
#[derive(Debug, Default)]
pub struct Search {
    cells: search::Scratch,
    chain: Vec<straighten::Knot>,
    guide: Vec<straighten::Knot>,
    samples: refine::Scratch,
    pub(crate) air: crate::air::Scratch,
    /// For leaps.
    pub(crate) clusters: crate::graph::Closed,
}

impl Search {
    /// The work of all its plans on foot so far, in cells visited, with the rest of a plan at what it costs in
    /// those. Unlike time, it is the same on every machine.
    pub fn work(&self) -> u64 {
        self.cells.work
    }

    pub(crate) fn add_work(&mut self, work: u64) {
        self.cells.work += work;
    }
}

/// What the stages of one plan share.
#[derive(Clone, Copy)]
struct Planner<'a> {
    nav: &'a NavVolume,
    level: &'a Level,
    agent: &'a Agent,
    ways: &'a Ways,
    avoid: &'a [Exclusion],
}

impl Planner<'_> {
    /// Whether a straight move leads deeper into an exclusion.
    #[inline]
    fn is_excluded(&self, from: Vec3, to: Vec3) -> bool {
        self.avoid.iter().any(|ball| {
            let (along, to_centre) = (to - from, ball.centre - from);
            let share = along.dot(to_centre) / along.length_squared();
            share > 0.0 && (along * share.min(1.0)).distance(to_centre) < ball.radius
        })
    }
}

impl NavVolume {
    /// Plans a path over the level that this volume was baked from, and writes it to `path`.
    ///
    /// `from` and `to` are each a `Vec3` or a [`Spot`](crate::Spot), and are snapped as by
    /// [`snap`](Self::snap), except that a goal on a face open on both sides is met on the nearer side.
    /// The first plan for a new size of agent also sorts the volume's cells for that size.
    #[expect(clippy::too_many_arguments, reason = "the request, and the caller's two buffers")]
    pub fn plan(
        &self,
        level: &Level,
        agent: &Agent,
        from: impl Into<Location>,
        to: impl Into<Location>,
        avoid: &[Exclusion],
        search: &mut Search,
        path: &mut Path,
    ) -> Outcome {
        path.clear();
        let Some(view) = self.view(level) else { return Outcome::WrongLevel };
        let (from, to) = (view.place(from.into()), view.place(to.into()));
        let Some(ways) =
            self.ways_for(level, agent).filter(|_| from.point.is_finite() && to.point.is_finite())
        else {
            return Outcome::BadRequest;
        };
        let outcome =
            Planner { nav: self, level: view.baked, agent, ways: &ways, avoid }.plan(from, to, search, path);
        view.lay(path);
        outcome
    }
}

impl Planner<'_> {
    fn plan(&self, from: Location, to: Location, search: &mut Search, path: &mut Path) -> Outcome {
        let Self { nav, level, ways, .. } = *self;
        let [Some(start), _] = nav.berths(level, ways, from, None) else { return Outcome::NoWay };
        let home = ways.region_of(start.cell);
        let sides = nav.berths(level, ways, to, home);
        let goals = sides.map(|side| side.filter(|berth| ways.region_of(berth.cell) == home));
        let towards = sides[0].map_or(to.point, |berth| nav.cell(berth.cell).position);

        let last = self.search(
            start.cell,
            goals.map(|goal| goal.map(|berth| berth.cell)),
            towards,
            &mut search.cells,
        );
        let end = goals.into_iter().flatten().find(|goal| goal.cell == last).unwrap_or_else(|| {
            if last == start.cell { Berth { is_as_asked: false, ..start } } else { nav.berth_at(last, false) }
        });
        self.finish(&start, &end, search, path)
    }

    /// Makes a path of the cells that were found.
    fn finish(&self, start: &Berth, end: &Berth, search: &mut Search, path: &mut Path) -> Outcome {
        search.cells.work += PLAN_WORK + CELL_WORK * search.cells.found.len() as u64;
        path.clear();
        let ends = [self.stand_over(start), self.stand_over(end)];
        self.straighten(&ends, &search.cells.found, &mut search.chain, &mut search.guide);
        self.refine(&ends, &search.guide, &search.chain, &mut search.samples, &mut path.points);
        // Each of a crowd keeps a path, and would otherwise keep room for twice the longest it ever had.
        path.points.shrink_to_fit();
        if end.is_as_asked { Outcome::Complete } else { Outcome::Partial }
    }
}
