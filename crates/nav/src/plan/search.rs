//! A* twice: over clusters to find a corridor, then over the cells inside it.

use std::{cmp::Reverse, collections::BinaryHeap};

use glam::Vec3;
use petgraph::{algo::astar, graph::NodeIndex};

use super::Planner;
use crate::ways::NONE;

/// Estimates are inflated by this: a real way costs at least that much more than a straight line over
/// the cheapest floor, and straightening takes out what the haste leaves in.
const HASTE: f32 = 1.15;
/// Cells head for the cluster this many further along the corridor: enough to choose where to cross a corner.
const LOOK_AHEAD: usize = 4;
/// Costs further along the corridor are inflated by this, so that a search does not turn back to try again.
const ONWARD: f32 = 1.1;
/// Spacings that an end short of the goal gives up to be on a cell of the next lower cost.
const COMFORT: f32 = 0.5;
/// Cells that a search round exclusions may visit, a few milliseconds' worth, before it settles for less.
const DETOUR_BUDGET: usize = 30_000;
/// A chain of fewer cells than this spans only a few clusters, whose centres misprice it badly. If it is
/// also so many times the straight line, a search with no corridor gets so many cells to do better.
const SHORT_CHAIN: usize = 64;
const ROUNDABOUT: f32 = 2.5;
const SECOND_LOOK_BUDGET: usize = 4_000;

#[derive(Clone, Copy, Debug, Default)]
struct Visit {
    /// The rest is stale unless this is the search's own.
    stamp: u32,
    cost: f32,
    from: u32,
    is_closed: bool,
}

/// Where the cells of one cluster of the corridor head for.
#[derive(Clone, Copy, Debug, Default)]
struct Signpost {
    /// The cluster is outside the corridor unless this is the search's own.
    stamp: u32,
    aim: Vec3,
    /// The estimated cost from the aim onwards.
    beyond: f32,
}

/// petgraph's A* builds its maps afresh on each call, which over cells would cost more than the search.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    stamp: u32,
    visits: Vec<Visit>,
    /// By cluster.
    corridor: Vec<Signpost>,
    /// The bits of a positive estimate above the cell, which order as the estimate does.
    open: BinaryHeap<Reverse<u64>>,
    /// The cells of the last search, from start to end.
    pub found: Vec<u32>,
    /// The cells that all searches so far have visited.
    pub work: u64,
}

impl Scratch {
    fn trace_back(&mut self, last: u32) {
        let back = |&cell: &u32| Some(self.visits[cell as usize].from).filter(|&from| from != NONE);
        self.found.clear();
        self.found.extend(std::iter::successors(Some(last), back));
        self.found.reverse();
    }

    fn begin(&mut self, cells: usize, clusters: usize) {
        if self.stamp == u32::MAX {
            *self = Self { found: std::mem::take(&mut self.found), work: self.work, ..Self::default() };
        }
        self.stamp += 1;
        self.visits.resize(cells.max(self.visits.len()), Visit::default());
        self.corridor.resize(clusters.max(self.corridor.len()), Signpost::default());
        self.open.clear();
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
        let begin =
            |scratch: &mut Scratch| scratch.begin(self.nav.cells.len(), self.ways.clusters.node_count());
        begin(scratch);
        self.mark_corridor(start, aims, towards, scratch);
        let mut last = self.search_cells(start, goals, towards, None, scratch);
        if !self.avoid.is_empty() && goals != [NONE; 2] && !goals.contains(&last) {
            // Clusters know nothing of exclusions, which may have closed the corridor.
            begin(scratch);
            last = self.search_cells(start, goals, towards, Some(DETOUR_BUDGET), scratch);
        }
        scratch.trace_back(last);
        let straight = self.ways.stop(start).position.distance(self.ways.stop(last).position);
        let cells = scratch.found.len();
        if goals.contains(&last)
            && cells < SHORT_CHAIN
            && (cells - 1) as f32 * self.nav.spacing > ROUNDABOUT * straight.max(self.nav.spacing)
        {
            let cost = scratch.visits[last as usize].cost;
            begin(scratch);
            let other = self.search_cells(start, goals, towards, Some(SECOND_LOOK_BUDGET), scratch);
            if goals.contains(&other) && scratch.visits[other as usize].cost < cost {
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

    /// Marks the clusters on the cheapest way to either of the cells `aims`, and their neighbours.
    fn mark_corridor(&self, start: u32, aims: [u32; 2], towards: Vec3, scratch: &mut Scratch) {
        let graph = &self.ways.clusters;
        let cluster_of = |cell: u32| NodeIndex::new(self.ways.stop(cell).cluster as usize);
        let first = aims[0].min(aims[1]);
        let aims = aims.map(|aim| cluster_of(if aim == NONE { first } else { aim }));
        let estimate = |cluster: NodeIndex| {
            let (here, cheapest) = (&graph[cluster], self.ways.cheapest);
            let [a, b] = aims.map(|aim| {
                here.least_cost_to(&graph[aim]).max(cheapest * here.centre.distance(graph[aim].centre))
            });
            HASTE * a.min(b)
        };
        let is_aim = |cluster| aims.contains(&cluster);
        let Some((_, route)) = astar(graph, cluster_of(start), is_aim, |edge| *edge.weight(), estimate)
        else {
            return;
        };

        // From the end backwards, so that a cluster beside several of the route heads where the earliest does.
        let mut post = Signpost { stamp: scratch.stamp, aim: towards, beyond: 0.0 };
        for (index, &cluster) in route.iter().enumerate().rev() {
            if let Some(&[aim, next, ..]) = route.get(index + LOOK_AHEAD..) {
                post.aim = graph[aim].centre;
                post.beyond += ONWARD * graph.find_edge(aim, next).map_or(0.0, |edge| graph[edge]);
            }
            for near in graph.neighbors(cluster) {
                scratch.corridor[near.index()] = post;
            }
        }
        scratch.corridor[route[0].index()] = post;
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
        let Scratch { stamp, visits, corridor, open, work, .. } = scratch;
        let (ways, stamp, pace) = (self.ways, *stamp, HASTE * self.ways.cheapest);
        visits[start as usize] = Visit { stamp, cost: 0.0, from: NONE, is_closed: false };
        open.push(Reverse(u64::from(start)));
        let mut nearest = (f32::INFINITY, start);
        let (in_corridor, mut budget) = (budget.is_none(), budget.unwrap_or(usize::MAX));
        while let Some(Reverse(entry)) = open.pop().filter(|_| budget > 0) {
            let from = entry as u32;
            if goals.contains(&from) {
                return from;
            }
            if std::mem::replace(&mut visits[from as usize].is_closed, true) {
                continue;
            }
            budget -= 1;
            *work += 1;
            let (here, so_far) = (ways.stop(from), visits[from as usize].cost);
            let shortfall =
                here.position.distance(towards) + COMFORT * self.nav.spacing * here.cost / ways.cheapest;
            if shortfall < nearest.0 {
                nearest = (shortfall, from);
            }
            for (to, toll) in ways.steps(self.nav, from) {
                let (there, visit) = (ways.stop(to), &mut visits[to as usize]);
                let (is_seen, post) = (visit.stamp == stamp, &corridor[there.cluster as usize]);
                if (is_seen && visit.is_closed) || (in_corridor && post.stamp != stamp) {
                    continue;
                }
                let cost =
                    so_far + toll + here.position.distance(there.position) * 0.5 * (here.cost + there.cost);
                if (!is_seen || cost < visit.cost) && !self.is_excluded(here.position, there.position) {
                    *visit = Visit { stamp, cost, from, is_closed: false };
                    let (aim, beyond) = if in_corridor { (post.aim, post.beyond) } else { (towards, 0.0) };
                    let estimate = cost + pace * there.position.distance(aim) + beyond;
                    open.push(Reverse(u64::from(estimate.to_bits()) << 32 | u64::from(to)));
                }
            }
        }
        nearest.1
    }
}
