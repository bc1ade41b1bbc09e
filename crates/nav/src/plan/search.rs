//! A* twice: over clusters to find a corridor, then over the cells inside it.

use glam::Vec3;
use petgraph::{graph::NodeIndex, visit::EdgeRef};

use super::Planner;
use crate::{frontier::Frontier, ways::NONE};

/// Estimates are inflated by this: a real way costs at least that much more than a straight line over
/// the cheapest floor, and straightening takes out what the haste leaves in.
const HASTE: f32 = 1.15;
/// Cells head for the cluster this many further along the corridor: enough to choose where to cross a corner.
const LOOK_AHEAD: usize = 4;
/// Within a corridor the great choices are made, so estimates are inflated by this, which halves the search.
const CORRIDOR_HASTE: f32 = 1.55;
/// Spacings that an end short of the goal gives up to be on a cell of the next lower cost.
const COMFORT: f32 = 0.5;
/// Cells that a search round exclusions may visit, a few milliseconds' worth, before it settles for less.
const DETOUR_BUDGET: usize = 30_000;
/// A chain of fewer cells than this spans only a few clusters, whose centres misprice it badly. If it is
/// also so many times the straight line, a search with no corridor gets so many cells to do better.
const SHORT_CHAIN: usize = 64;
const ROUNDABOUT: f32 = 2.5;
const SECOND_LOOK_BUDGET: usize = 4_000;

/// Where the cells of one cluster of the corridor head for.
#[derive(Clone, Copy, Debug)]
struct Signpost {
    aim: Vec3,
    /// The estimated cost from the aim onwards.
    beyond: f32,
}

#[derive(Debug, Default)]
pub(super) struct Scratch {
    frontier: Frontier,
    /// The clusters of the last route, from end to start.
    route: Vec<NodeIndex>,
    /// By cluster; `None` outside the corridor, and between searches.
    corridor: Vec<Option<Signpost>>,
    /// The cells of the last search, from start to end.
    pub found: Vec<u32>,
    /// The cells that all searches so far have visited.
    pub work: u64,
}

impl Scratch {
    fn trace_back(&mut self, last: u32) {
        self.found.clear();
        self.found.extend(self.frontier.way_back(last));
        self.found.reverse();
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
        let aims = if goals == [NONE; 2] { [self.nearest_cluster(start, towards), NONE] } else { goals };
        self.find_route(start, aims, scratch);
        self.mark_corridor(towards, scratch);
        let mut last = self.search_cells(start, goals, towards, None, scratch);
        for &cluster in &scratch.route {
            self.with_neighbours(cluster).for_each(|near| scratch.corridor[near] = None);
        }
        if !self.avoid.is_empty() && goals != [NONE; 2] && !goals.contains(&last) {
            // Clusters know nothing of exclusions, which may have closed the corridor.
            last = self.search_cells(start, goals, towards, Some(DETOUR_BUDGET), scratch);
        }
        scratch.trace_back(last);
        let straight = self.ways.stop(start).position.distance(self.ways.stop(last).position);
        let cells = scratch.found.len();
        if goals.contains(&last)
            && cells < SHORT_CHAIN
            && (cells - 1) as f32 * self.nav.spacing > ROUNDABOUT * straight.max(self.nav.spacing)
        {
            let cost = scratch.frontier.cost(last);
            let other = self.search_cells(start, goals, towards, Some(SECOND_LOOK_BUDGET), scratch);
            if goals.contains(&other) && scratch.frontier.cost(other) < cost {
                scratch.trace_back(other);
                return other;
            }
        }
        last
    }

    /// The middle cell of the reachable cluster nearest to a point.
    fn nearest_cluster(&self, start: u32, point: Vec3) -> u32 {
        let home = self.ways.region_of(start);
        let reachable = self.ways.clusters.node_weights().filter(|cluster| Some(cluster.region) == home);
        reachable
            .min_by_key(|cluster| cluster.centre.distance_squared(point).to_bits())
            .map_or(start, |cluster| cluster.middle)
    }

    /// Finds the clusters on the cheapest way to either of the cells `aims`.
    fn find_route(&self, start: u32, aims: [u32; 2], Scratch { frontier, route, .. }: &mut Scratch) {
        let (ways, first) = (self.ways, aims[0].min(aims[1]));
        let aims = aims.map(|aim| ways.stop(if aim == NONE { first } else { aim }).cluster);
        let estimate = |cluster: u32, aim: u32| {
            let (here, aim) = (ways.cluster(cluster), ways.cluster(aim));
            HASTE * here.least_cost_to(aim).max(ways.cheapest * here.centre.distance(aim.centre))
        };
        route.clear();
        frontier.begin(ways.clusters.node_count(), [ways.stop(start).cluster]);
        while let Some((from, so_far)) = frontier.close_next() {
            if aims.contains(&from) {
                return route.extend(frontier.way_back(from).map(NodeIndex::from));
            }
            for edge in ways.clusters.edges(from.into()) {
                let (to, cost) = (edge.target().index() as u32, so_far + edge.weight());
                if frontier.is_better(to, cost) {
                    let other = if aims[0] == aims[1] { f32::MAX } else { estimate(to, aims[1]) };
                    frontier.reach(to, from, cost, estimate(to, aims[0]).min(other));
                }
            }
        }
    }

    fn with_neighbours(&self, cluster: NodeIndex) -> impl Iterator<Item = usize> {
        self.ways.clusters.neighbors(cluster).chain([cluster]).map(NodeIndex::index)
    }

    /// Marks the clusters of the route, and their neighbours.
    fn mark_corridor(&self, towards: Vec3, Scratch { route, corridor, .. }: &mut Scratch) {
        let graph = &self.ways.clusters;
        corridor.resize(graph.node_count().max(corridor.len()), None);
        // From the end backwards, so that a cluster beside several of the route heads where the earliest does.
        let mut post = Signpost { aim: towards, beyond: 0.0 };
        for (index, &cluster) in route.iter().enumerate() {
            if let Some(&[next, aim, ..]) = index.checked_sub(LOOK_AHEAD + 1).map(|next| &route[next..]) {
                post.aim = graph[aim].centre;
                post.beyond += CORRIDOR_HASTE * graph.find_edge(aim, next).map_or(0.0, |edge| graph[edge]);
            }
            self.with_neighbours(cluster).for_each(|near| corridor[near] = Some(post));
        }
    }

    /// Returns the goal reached, or the visited cell nearest `towards`. With no budget of cells, it keeps
    /// to the corridor.
    fn search_cells(
        &self,
        start: u32,
        goals: [u32; 2],
        towards: Vec3,
        budget: Option<usize>,
        scratch: &mut Scratch,
    ) -> u32 {
        let (ways, Scratch { frontier, corridor, work, .. }) = (self.ways, scratch);
        frontier.begin(self.nav.cells.len(), [start]);
        let mut nearest = (f32::INFINITY, start);
        let everywhere = budget.map(|_| Signpost { aim: towards, beyond: 0.0 });
        let pace = ways.cheapest * if budget.is_some() { HASTE } else { CORRIDOR_HASTE };
        for _ in 0..budget.unwrap_or(usize::MAX) {
            let Some((from, so_far)) = frontier.close_next() else { break };
            if goals.contains(&from) {
                return from;
            }
            *work += 1;
            let here = ways.stop(from);
            let shortfall =
                here.position.distance(towards) + COMFORT * self.nav.spacing * here.cost / ways.cheapest;
            if shortfall < nearest.0 {
                nearest = (shortfall, from);
            }
            for (to, toll) in ways.steps(self.nav, from) {
                let there = ways.stop(to);
                let cost = so_far + toll + here.cost_to(there);
                if frontier.is_better(to, cost)
                    && let Some(post) = everywhere.or(corridor[there.cluster as usize])
                    && !self.is_excluded(here.position, there.position)
                {
                    frontier.reach(to, from, cost, pace * there.position.distance(post.aim) + post.beyond);
                }
            }
        }
        nearest.1
    }
}
