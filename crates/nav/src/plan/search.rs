//! Hierarchical A* (after Botea, Müller and Schaeffer 2004), by petgraph's `astar` twice: over clusters to find a
//! corridor, then over the hubs and cells inside it. Both are weighted (Pohl 1970), and landmarks guide the first (ALT:
//! Goldberg and Harrelson 2005).

use glam::Vec3;

use super::{HUB_WORK, Planner};
use crate::Exclusion;
use crate::graph::{Closed, Offers};
use crate::ways::{NONE, Stop};

/// Estimates are inflated by this: a real way costs at least that much more than a straight line over
/// the cheapest floor, and straightening takes out what the haste leaves in.
const HASTE: f32 = 1.15;
/// Cells head for the cluster this many further along the corridor: enough to choose where to cross a corner.
const LOOK_AHEAD: usize = 4;
/// Within a corridor the great choices are made, so estimates are inflated by this, which halves the search. From
/// about 1.7 a path would run along the foot of a wall rather than step away from it.
const CORRIDOR_HASTE: f32 = 1.55;
/// Spacings that an end short of the goal gives up to be on a cell of the next lower cost.
const COMFORT: f32 = 0.5;
/// Hubs that a search round exclusions may visit, a few milliseconds' worth, before it settles for less.
const DETOUR_BUDGET: usize = 10_000;
/// A chain of fewer cells than this spans only a few clusters, whose centres misprice it badly. If it is
/// also so many times the straight line, a search with no corridor gets so many hubs to do better.
const SHORT_CHAIN: usize = 64;
const ROUNDABOUT: f32 = 2.5;
const SECOND_LOOK_BUDGET: usize = 1_000;

/// Where the cells of one cluster of the corridor head for.
#[derive(Clone, Copy, Debug)]
struct Signpost {
    aim: Vec3,
    /// The estimated cost from the aim onwards.
    beyond: f32,
}

#[derive(Debug, Default)]
pub(super) struct Scratch {
    closed: Closed,
    /// By cluster; `None` outside the corridor, and between searches.
    corridor: Vec<Option<Signpost>>,
    /// The clusters of the corridor.
    marked: Vec<u32>,
    /// The cells of the last search, from start to end.
    pub found: Vec<u32>,
    /// The cells that all searches so far have visited.
    pub work: u64,
}

/// The hubs that one search may visit.
#[derive(Clone, Copy)]
enum Scope {
    Corridor,
    /// Any, up to so many.
    Budget(usize),
}

impl Scope {
    fn unbounded(self) -> Self {
        match self {
            Self::Corridor => self,
            Self::Budget(_) => Self::Budget(usize::MAX),
        }
    }
}

impl Planner<'_> {
    /// Finds the cells from `start` to the nearer of `goals`, or else to the cell nearest `towards`.
    /// Returns the last of them.
    pub(super) fn search(
        &self,
        start: u32,
        goals: [Option<u32>; 2],
        towards: Vec3,
        scratch: &mut Scratch,
    ) -> u32 {
        let goals = goals.map(|goal| goal.unwrap_or(NONE));
        let is_reachable = goals != [NONE; 2];
        let aims = if is_reachable { goals } else { [self.nearest_cluster(start, towards), NONE] };
        let route = self.find_route(start, aims, &mut scratch.closed);
        self.mark_corridor(&route, towards, scratch);
        let ends = if is_reachable {
            goals
        } else {
            let cells = scratch.marked.iter().flat_map(|&cluster| self.ways.members(cluster));
            [self.best_end(cells, towards), NONE]
        };

        let mut scope = Scope::Corridor;
        let mut way = self.search_cells(start, ends, towards, scope, scratch);
        if way.is_none() && is_reachable {
            // Clusters know nothing of exclusions, which have closed the corridor.
            scope = Scope::Budget(DETOUR_BUDGET);
            way = self.search_cells(start, ends, towards, scope, scratch);
        }
        let (cost, mut cells) = way.unwrap_or_else(|| {
            // A search that fails gives no way, so it is made again as far as the best cell that it came to.
            let end = self.best_end(scratch.closed.nodes().iter(), towards);
            let way = self.search_cells(start, [end, NONE], towards, scope.unbounded(), scratch);
            way.unwrap_or((0.0, vec![start]))
        });
        scratch.marked.drain(..).for_each(|cluster| scratch.corridor[cluster as usize] = None);

        self.tighten(self.ways, &mut cells);
        let last = cells[cells.len() - 1];
        let straight = self.ways.stop(start).position.distance(self.ways.stop(last).position);
        if goals.contains(&last)
            && cells.len() < SHORT_CHAIN
            && (cells.len() - 1) as f32 * self.nav.spacing > ROUNDABOUT * straight.max(self.nav.spacing)
            && let Some(other) =
                self.search_cells(start, goals, towards, Scope::Budget(SECOND_LOOK_BUDGET), scratch)
            && other.0 < cost
        {
            cells = other.1;
            self.tighten(self.ways, &mut cells);
        }
        scratch.found = cells;
        scratch.found[scratch.found.len() - 1]
    }

    /// Where among `cells` to stop, short of a goal at `towards`.
    fn best_end<'a>(&self, cells: impl Iterator<Item = &'a u32>, towards: Vec3) -> u32 {
        let shortfall = |&cell: &u32| {
            let stop = self.ways.stop(cell);
            let discomfort = COMFORT * self.nav.spacing * stop.cost / self.ways.cheapest;
            (stop.position.distance(towards) + discomfort).to_bits()
        };
        cells.copied().min_by_key(shortfall).unwrap_or(NONE)
    }

    /// The middle cell of the reachable cluster nearest to a point.
    fn nearest_cluster(&self, start: u32, point: Vec3) -> u32 {
        let (ways, home) = (self.ways, self.ways.region_of(start));
        let reachable =
            (0..).zip(&ways.clusters).filter(|&(cluster, _)| Some(ways.region_of_cluster(cluster)) == home);
        let nearest = reachable.map(|(_, cluster)| (cluster.centre.distance_squared(point), cluster.middle));
        let order = |cell: u32| self.nav.cell(cell).order();
        nearest
            .min_by(|a, b| a.0.total_cmp(&b.0).then_with(|| order(a.1).cmp(&order(b.1))))
            .map_or(start, |best| best.1)
    }

    /// The clusters on the cheapest way to either of the cells `aims`.
    fn find_route(&self, start: u32, aims: [u32; 2], closed: &mut Closed) -> Vec<u32> {
        let (ways, first) = (self.ways, aims[0].min(aims[1]));
        let aims = aims.map(|aim| ways.stop(if aim == NONE { first } else { aim }).cluster);
        let least_cost = |cluster: u32, aim: u32| {
            let (here, aim) = (ways.cluster(cluster), ways.cluster(aim));
            let straight = ways.cheapest * here.centre.distance(aim.centre);
            if ways.has_landmarks { here.least_cost_to(aim).max(straight) } else { straight }
        };
        let estimate = |cluster: u32| {
            let cost = least_cost(cluster, aims[0]);
            HASTE * if aims[0] == aims[1] { cost } else { cost.min(least_cost(cluster, aims[1])) }
        };
        let steps = |from, offers: &mut Offers<'_, u32>| offers.extend(ways.crossings(from).iter().copied());
        closed.reset(ways.clusters.len());
        let route =
            closed.astar(ways.stop(start).cluster, usize::MAX, steps, |at| aims.contains(&at), estimate);
        route.unwrap_or_default().1
    }

    /// Marks the clusters of the route, and their neighbours.
    fn mark_corridor(&self, route: &[u32], towards: Vec3, Scratch { corridor, marked, .. }: &mut Scratch) {
        let ways = self.ways;
        corridor.resize(ways.clusters.len().max(corridor.len()), None);
        // From the end backwards, so that a cluster beside several of the route heads where the earliest does.
        let mut post = Signpost { aim: towards, beyond: 0.0 };
        for (index, &cluster) in route.iter().enumerate().rev() {
            if let Some(&[aim, next, ..]) = route.get(index + LOOK_AHEAD..) {
                let crossing = ways.crossings(aim).iter().find(|crossing| crossing.0 == next);
                post.aim = ways.cluster(aim).centre;
                post.beyond += CORRIDOR_HASTE * crossing.map_or(0.0, |crossing| crossing.1);
            }
            for near in ways.crossings(cluster).iter().map(|crossing| crossing.0).chain([cluster]) {
                if corridor[near as usize].replace(post).is_none() {
                    marked.push(near);
                }
            }
        }
    }

    /// The cost and cells of a way to either of `goals`.
    fn search_cells(
        &self,
        start: u32,
        goals: [u32; 2],
        towards: Vec3,
        scope: Scope,
        Scratch { closed, corridor, work, .. }: &mut Scratch,
    ) -> Option<(f32, Vec<u32>)> {
        let (ways, corridor) = (self.ways, &corridor[..]);
        let (everywhere, haste, budget) = match scope {
            Scope::Corridor => (None, CORRIDOR_HASTE, usize::MAX),
            Scope::Budget(cells) => (Some(Signpost { aim: towards, beyond: 0.0 }), HASTE, cells),
        };
        let pace = haste * ways.cheapest;
        let signpost = |stop: &Stop| everywhere.as_ref().or(corridor[stop.cluster as usize].as_ref());
        let end_hubs =
            [start, goals[0], goals[1]].map(|end| if end == NONE { NONE } else { ways.stop(end).hub });
        // Hops pass by the ends and know nothing of exclusions, so near those the search goes cell by cell.
        let is_fine = |hub: u32| {
            let is_near = |ball: &Exclusion| {
                ways.stop(hub).position.distance(ball.centre) < ball.radius + ways.hubs.reach
            };
            end_hubs.contains(&hub) || self.avoid.iter().any(is_near)
        };
        let steps = |from, offers: &mut Offers<'_, u32>| {
            let here = ways.stop(from);
            let is_fine = is_fine(here.hub);
            if here.hub == from && !is_fine {
                for hop in ways.hops(self.nav, from) {
                    if offers.is_better(hop.to, hop.cost)
                        && offers.is_open(hop.to)
                        && signpost(ways.stop(hop.to)).is_some()
                    {
                        offers.push(hop.to, hop.cost);
                    }
                }
                return;
            }
            for (to, toll) in ways.steps(self.nav, from) {
                let there = ways.stop(to);
                if (is_fine || there.hub == to || goals.contains(&to))
                    && offers.is_open(to)
                    && signpost(there).is_some()
                    && !self.is_excluded(here.position, there.position)
                {
                    offers.push(to, toll + here.cost_to(there));
                }
            }
        };
        let estimate = |cell| {
            let stop = ways.stop(cell);
            signpost(stop).map_or(0.0, |post| pace * stop.position.distance(post.aim) + post.beyond)
        };
        closed.reset(self.nav.cells.len());
        let way = closed.astar(start, budget, steps, |cell| goals.contains(&cell), estimate);
        *work += HUB_WORK * closed.nodes().len() as u64;
        let (cost, way) = way?;
        let mut cells = Vec::with_capacity(3 * way.len());
        cells.push(start);
        for pair in way.windows(2) {
            if is_fine(pair[0]) {
                cells.push(pair[1])
            } else {
                ways.unfold(self.nav, pair[0], pair[1], &mut cells)
            }
        }
        Some((cost, cells))
    }
}
