//! One search for all who share a goal: a flood outwards from it, which goes only as far as it is asked.

use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};

use legwork_surface::Level;

use super::{Exclusion, Outcome, Path, Planner, Search};
use crate::frontier::Frontier;
use crate::locate::Berth;
use crate::ways::Ways;
use crate::{Agent, Location, NavVolume};

/// A goal, with the cheapest way to it from every cell that anyone has asked from.
///
/// Any number of threads may plan to it, and each gets the same path whoever asked first. Once used, it
/// holds 12 bytes for each cell of the volume.
pub struct Beacon {
    agent: Agent,
    flood: Mutex<Flood>,
}

struct Flood {
    place: Location,
    /// The key of the volume that is flooded, and where the goal lies in it; `None` until it is asked.
    source: Option<([u8; 32], [Option<Berth>; 2])>,
    frontier: Frontier,
}

impl Beacon {
    /// A goal for agents of about this size.
    pub fn new(agent: Agent, place: impl Into<Location>) -> Self {
        Self {
            agent,
            flood: Mutex::new(Flood { place: place.into(), source: None, frontier: Frontier::default() }),
        }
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
    fn ends(&mut self, nav: &NavVolume, level: &Level, ways: &Ways) -> [Option<Berth>; 2] {
        if let Some((_, ends)) = self.source.filter(|(key, _)| *key == nav.key) {
            return ends;
        }
        let is_sound = self.place.point.is_finite();
        let ends = if is_sound { nav.berths(level, ways, self.place, None) } else { [None; 2] };
        self.frontier.begin(nav.cells.len(), ends.iter().flatten().map(|end| end.cell));
        self.source = Some((nav.key, ends));
        ends
    }

    /// Writes the cells from `start` to the goal, and returns the goal's berth. `None` if there is no way.
    fn follow(
        &mut self,
        planner: &Planner<'_>,
        ways: &Ways,
        start: u32,
        search: &mut Search,
    ) -> Option<Berth> {
        let (nav, home) = (planner.nav, ways.region_of(start)?);
        let ends = self.ends(nav, planner.level, ways);
        ends.iter().flatten().find(|end| end.is_as_asked && ways.region_of(end.cell) == Some(home))?;
        while !self.frontier.is_closed(start) {
            let (from, so_far) = self.frontier.close_next()?;
            search.cells.work += 1;
            for (to, toll) in ways.steps(nav, from) {
                let cost = so_far + toll + ways.stop(from).cost_to(ways.stop(to));
                if self.frontier.is_better(to, cost) {
                    self.frontier.reach(to, from, cost, 0.0);
                }
            }
        }
        let found = &mut search.cells.found;
        found.clear();
        found.extend(self.frontier.way_back(start));
        ends.into_iter().flatten().find(|end| Some(&end.cell) == found.last())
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
            let (own, common) = (self.ways_for(agent)?, self.ways_for(&beacon.agent)?);
            let planner = Planner { nav: self, level, agent, ways: &own, avoid };
            let start = from.point.is_finite().then(|| self.berths(level, &own, from, None)[0])??;
            let end = beacon.lock().follow(&planner, &common, start.cell, search)?;
            let suits = search.cells.found.windows(2).all(|pair| {
                own.steps(self, pair[0]).any(|(to, _)| to == pair[1])
                    && !planner.is_excluded(own.stop(pair[0]).position, own.stop(pair[1]).position)
            });
            suits.then(|| planner.finish(&start, &end, search, path))
        };
        shared().unwrap_or_else(|| {
            let place = beacon.lock().place;
            self.plan(level, agent, from, place, avoid, search, path)
        })
    }
}
