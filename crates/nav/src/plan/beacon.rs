//! One search for all who share a goal: petgraph's Dijkstra floods the hubs outwards from it, a ring at a time and only as
//! far as it is asked. Each who asks then walks down the costs, as on a flow field.

use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};

use legwork_surface::Level;

use super::{Exclusion, HUB_WORK, Outcome, Path, Planner, Search};
use crate::graph::Closed;
use crate::locate::Berth;
use crate::update::View;
use crate::ways::Ways;
use crate::{Agent, Location, NavVolume};

/// The fewest hubs in a ring: about what one plan of its own would visit.
const LEAST_RING: usize = 64;
/// Hubs in a ring for each hub of the front, which every ring must take up afresh.
const RING_DEPTH: usize = 6;

/// A goal, with the cheapest way to it from every cell that anyone has asked from.
///
/// Any number of threads may plan to it, and each gets the same path whoever asked first. Once used, it
/// holds about 10 bytes for each cell of the volume.
pub struct Beacon {
    agent: Agent,
    flood: Mutex<Flood>,
}

struct Flood {
    place: Location,
    /// The key of the volume that is flooded, and where the goal lies in it; `None` until it is asked.
    source: Option<([u8; 32], [Option<Berth>; 2])>,
    closed: Closed,
    /// By cell, for hubs that are closed: the cost to the goal, and how many were closed before it.
    costs: Vec<(f32, u32)>,
    /// The hubs just beyond those, in the order of their places, each with its least cost so far.
    front: Vec<(u32, f32)>,
}

impl Beacon {
    /// A goal for agents of about this size.
    pub fn new(agent: Agent, place: impl Into<Location>) -> Self {
        let (closed, costs, front) = Default::default();
        Self { agent, flood: Mutex::new(Flood { place: place.into(), source: None, closed, costs, front }) }
    }

    /// Moves the goal. The next plan searches afresh, in the same memory.
    pub fn move_to(&self, place: impl Into<Location>) {
        let mut flood = self.lock();
        (flood.place, flood.source) = (place.into(), None);
    }

    fn lock(&self) -> MutexGuard<'_, Flood> {
        self.flood.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Beacon {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Beacon").field("place", &self.lock().place).finish_non_exhaustive()
    }
}

impl Flood {
    fn ends(&mut self, nav: &NavVolume, view: View, ways: &Ways) -> [Option<Berth>; 2] {
        if let Some((_, ends)) = self.source.filter(|(key, _)| *key == nav.key) {
            return ends;
        }
        let is_sound = self.place.point.is_finite();
        let ends =
            if is_sound { nav.berths(view.baked, ways, view.place(self.place), None) } else { [None; 2] };
        self.closed.reset(nav.cells.len());
        self.costs.resize(nav.cells.len(), (0.0, 0));
        self.front = ends.iter().flatten().map(|end| (ways.stop(end.cell).hub, 0.0)).collect();
        self.source = Some((nav.key, ends));
        ends
    }

    /// Closes one more ring, and returns the number of its hubs. No ring depends on who asked for it.
    fn widen(&mut self, nav: &NavVolume, ways: &Ways) -> usize {
        let (first, count) = (self.closed.nodes().len(), LEAST_RING.max(RING_DEPTH * self.front.len()));
        self.front = self
            .closed
            .dijkstra(&self.front, count, |from, offers| {
                offers.extend(ways.hops(nav, from).iter().map(|hop| (hop.to, hop.cost)))
            })
            .collect();
        self.front.retain(|&(cell, cost)| {
            self.costs[cell as usize].0 = cost;
            !self.closed.contains(cell)
        });
        self.front.sort_unstable_by_key(|&(cell, _)| nav.cell(cell).order());
        for (rank, &cell) in self.closed.nodes().iter().enumerate().skip(first) {
            self.costs[cell as usize].1 = rank as u32;
        }
        self.closed.nodes().len() - first
    }

    /// The next hub on the way from a closed one. Only those closed before it count, so that the way cannot
    /// loop where costs tie, nor depend on how far the flood has gone.
    fn downhill(&self, nav: &NavVolume, ways: &Ways, from: u32) -> Option<u32> {
        let rank = self.costs[from as usize].1;
        let hops = ways.hops(nav, from).iter();
        hops.filter(|hop| self.closed.contains(hop.to) && self.costs[hop.to as usize].1 < rank)
            .min_by_key(|hop| (self.costs[hop.to as usize].0 + hop.cost).to_bits())
            .map(|hop| hop.to)
    }

    /// Writes the cells from `start` to the goal, and returns the goal's berth. `None` if there is no way.
    fn follow(
        &mut self,
        (nav, view): (&NavVolume, View),
        ways: &Ways,
        start: u32,
        search: &mut Search,
    ) -> Option<Berth> {
        let home = ways.region_of(start)?;
        let ends = self.ends(nav, view, ways);
        ends.iter().flatten().find(|end| end.is_as_asked && ways.region_of(end.cell) == Some(home))?;
        let mut hub = ways.stop(start).hub;
        while !self.closed.contains(hub) {
            if self.front.is_empty() {
                return None;
            }
            search.cells.work += HUB_WORK * self.widen(nav, ways) as u64;
        }
        let found = &mut search.cells.found;
        found.clear();
        found.extend([start, hub]);
        loop {
            if let Some(end) = ends.into_iter().flatten().find(|end| ways.stop(end.cell).hub == hub) {
                found.push(end.cell);
                found.dedup();
                return Some(end);
            }
            let next = self.downhill(nav, ways, hub)?;
            ways.unfold(nav, hub, next, found);
            hub = next;
        }
    }
}

impl NavVolume {
    /// Like [`plan`](Self::plan), but reads the way off a shared search. An agent that this way does not suit,
    /// because of its size or its exclusions, makes a search of its own.
    #[expect(clippy::too_many_arguments, reason = "the request, and the caller's two buffers")]
    pub fn plan_to_beacon(
        &self,
        level: &Level,
        agent: &Agent,
        from: impl Into<Location>,
        beacon: &Beacon,
        avoid: &[Exclusion],
        search: &mut Search,
        path: &mut Path,
    ) -> Outcome {
        let from = from.into();
        let mut shared = || {
            let (own, common) = (self.ways_for(level, agent)?, self.ways_for(level, &beacon.agent)?);
            let view = self.view(level)?;
            let planner = Planner { nav: self, level: view.baked, agent, ways: &own, avoid };
            let start = from
                .point
                .is_finite()
                .then(|| self.berths(view.baked, &own, view.place(from), None)[0])??;
            let end = beacon.lock().follow((self, view), &common, start.cell, search)?;
            planner.tighten(&common, &mut search.cells.found);
            let suits = search.cells.found.windows(2).all(|pair| {
                own.toll(self, pair[0], pair[1]).is_some()
                    && !planner.is_excluded(own.stop(pair[0]).position, own.stop(pair[1]).position)
            });
            suits.then(|| planner.finish(&start, &end, search, path)).inspect(|_| view.lay(path))
        };
        shared().unwrap_or_else(|| {
            let place = beacon.lock().place;
            self.plan(level, agent, from, place, avoid, search, path)
        })
    }
}
