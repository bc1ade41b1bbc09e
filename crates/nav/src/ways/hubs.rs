//! The graph that most of a search runs on: hubs, a dominating set of the cells, joined by hops of up to three
//! links. It is the clique abstraction of PRA* (Sturtevant and Buro 2005) with stars for cliques, and joins exactly
//! the cells that links do.

use std::sync::OnceLock;

use super::{NONE, Ways};
use crate::bake::REACH;
use crate::store::Set;
use crate::{Cell, NavVolume};

/// Cells bent more than this are within about a leg length of a corner or an edge.
const NEAR_CORNER: f32 = 0.04;
/// The cosine of 37 degrees: a link within that of the way the surface bends runs across the corner.
const ACROSS: f32 = 0.8;
/// Normals whose cosine is above this are of one face, or as good as.
const SAME_FACE: f32 = 0.95;
/// The cosine of 6 degrees: a hub stands only for cells that face its way to within that. On broken ground a detour
/// through a hub would misprice the way over the top, and the path would lean along the sides of blocks instead.
const ALIKE: f32 = 0.995;

/// Room for the hops of a hub, which few exceed.
const USUAL_HOPS: usize = 16;

/// The cheapest way from one hub to the next, through a cell that each stands for.
#[derive(Clone, Copy)]
pub(crate) struct Hop {
    pub to: u32,
    pub cost: f32,
    /// Those two cells. Either may be its own hub.
    via: [u32; 2],
}

#[derive(Clone)]
pub(crate) struct Hubs {
    /// By cell, once a search has come there. Most of a level is never walked, and they are half the work of readying it.
    hops: Vec<OnceLock<Box<[Hop]>>>,
    /// No hop goes further than this from its hub, in metres.
    pub reach: f32,
}

impl Hubs {
    pub(super) fn new(nav: &NavVolume) -> Self {
        Self { hops: Vec::new(), reach: 3.0 * REACH * nav.spacing }
    }
}

impl Ways {
    /// Those of a cell that is a hub.
    #[inline]
    pub fn hops(&self, nav: &NavVolume, hub: u32) -> &[Hop] {
        self.hubs.hops[hub as usize].get_or_init(|| self.find_hops(nav, hub))
    }

    /// Appends the cells of the hop between two hubs, up to and with the second.
    pub fn unfold(&self, nav: &NavVolume, from: u32, to: u32, cells: &mut Vec<u32>) {
        let hops = if self.stop(from).hub == from { self.hops(nav, from) } else { &[] };
        let via = hops.iter().find(|hop| hop.to == to).map_or([to; 2], |hop| hop.via);
        cells.extend(via.into_iter().filter(|&cell| cell != from && cell != to));
        cells.push(to);
    }

    /// Gives new `clusters`, which replace all those of `cells`, their hubs, and forgets the hops of the hubs around.
    pub(super) fn mend_hubs(&mut self, nav: &NavVolume, cells: &Set, removed: &[u32], clusters: &[u32]) {
        self.hubs.hops.resize_with(nav.cells.len(), OnceLock::new);
        for &cell in cells.nodes().iter().chain(removed) {
            self.stops[cell as usize].hub = NONE;
            self.hubs.hops[cell as usize].take();
        }
        clusters.iter().for_each(|&cluster| self.choose_hubs(nav, cluster));
        for hub in
            nav.cells_beside(cells).map(|cell| self.stops[cell as usize].hub).filter(|&hub| hub != NONE)
        {
            self.hubs.hops[hub as usize].take();
        }
    }

    fn cost_to_hub(&self, cell: u32) -> f32 {
        let stop = self.stop(cell);
        self.stops.get(stop.hub as usize).map_or(f32::INFINITY, |hub| hub.cost_to(stop))
    }

    #[cold]
    fn find_hops(&self, nav: &NavVolume, hub: u32) -> Box<[Hop]> {
        let mut own: Vec<Hop> = Vec::with_capacity(USUAL_HOPS);
        for exit in nav.around(hub).filter(|&cell| self.stop(cell).hub == hub).chain([hub]) {
            let (here, to_exit) = (self.stop(exit), self.cost_to_hub(exit));
            for (entry, toll) in self.steps(nav, exit) {
                let there = self.stop(entry);
                if there.hub == hub {
                    continue;
                }
                let cost = to_exit + toll + here.cost_to(there) + self.cost_to_hub(entry);
                let hop = Hop { to: there.hub, cost, via: [exit, entry] };
                match own.iter_mut().find(|known| known.to == hop.to) {
                    Some(known) if cost < known.cost => *known = hop,
                    Some(_) => {}
                    None => own.push(hop),
                }
            }
        }
        for hop in &mut own {
            let [start, exit, entry, end] =
                [hub, hop.via[0], hop.via[1], hop.to].map(|cell| self.stop(cell).position);
            let direct = start.distance(end);
            // On one face the path will be straightened, so the zigzag of the cells is no part of the cost.
            if nav.cell(hub).outward().dot(nav.cell(hop.to).outward()) > SAME_FACE && direct > 0.0 {
                hop.cost *= direct / (start.distance(exit) + exit.distance(entry) + entry.distance(end));
            }
        }
        own.into()
    }

    /// Gives every cell of a cluster a hub.
    fn choose_hubs(&mut self, nav: &NavVolume, cluster: u32) {
        // Cheapest first, so that hubs lie where a path would choose to go.
        let mut cells = self.members(cluster).to_vec();
        cells.sort_by_key(|&cell| self.stop(cell).cost.to_bits());
        for hub in cells {
            let centre = *self.stop(hub);
            if centre.hub != NONE {
                continue;
            }
            self.stops[hub as usize].hub = hub;
            for link in nav.links.of(hub) {
                let stop = self.stop(link.to);
                if stop.cluster == cluster
                    && link.toll == 0
                    && nav.cell(hub).outward().dot(nav.cell(link.to).outward()) >= ALIKE
                    && may_stand_for(nav.cell(hub), nav.cell(link.to))
                    && self.may_take(nav, hub, link)
                    && centre.cost_to(stop) < self.cost_to_hub(link.to)
                {
                    self.stops[link.to as usize].hub = hub;
                }
            }
        }
    }
}

/// Where a path crosses a corner is settled by the search, since smoothing cannot slide it along there. So near a
/// corner a hub stands only for cells across it, and every line of cells that crosses keeps hubs of its own.
fn may_stand_for(hub: &Cell, cell: &Cell) -> bool {
    let (turn, along) = (cell.normal - hub.normal, cell.position - hub.position);
    hub.bend.max(cell.bend) < NEAR_CORNER || turn.dot(along).abs() > ACROSS * turn.length() * along.length()
}
