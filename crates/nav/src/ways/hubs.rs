//! The graph that most of a search runs on: hubs, a dominating set of the cells, joined by hops of up to three
//! links. It is the clique abstraction of PRA* (Sturtevant and Buro 2005) with stars for cliques, and joins exactly
//! the cells that links do.

use super::{NONE, Ways};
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

/// The cheapest way from one hub to the next, through a cell that each stands for.
#[derive(Clone, Copy)]
pub(crate) struct Hop {
    pub to: u32,
    pub cost: f32,
    /// Those two cells. Either may be its own hub.
    via: [u32; 2],
}

#[derive(Default)]
pub(crate) struct Hubs {
    /// Where each cell's hops start, and at the end their number. Only hubs have any.
    starts: Vec<u32>,
    hops: Vec<Hop>,
    /// No hop goes further than this from its hub, in metres.
    pub reach: f32,
}

impl Hubs {
    #[inline]
    pub fn hops(&self, from: u32) -> &[Hop] {
        &self.hops[self.starts[from as usize] as usize..self.starts[from as usize + 1] as usize]
    }

    /// Appends the cells of the hop between two hubs, up to and with the second.
    pub fn unfold(&self, from: u32, to: u32, cells: &mut Vec<u32>) {
        let via = self.hops(from).iter().find(|hop| hop.to == to).map_or([to; 2], |hop| hop.via);
        cells.extend(via.into_iter().filter(|&cell| cell != from && cell != to));
        cells.push(to);
    }
}

impl Ways {
    pub(super) fn place_hubs(&mut self, nav: &NavVolume) {
        let to_hub = self.choose_hubs(nav);
        let (mut hubs, mut own, mut furthest) = (Hubs::default(), Vec::<Hop>::new(), 0.0_f32);
        for (hub, centre) in (0..).zip(&self.stops) {
            hubs.starts.push(hubs.hops.len() as u32);
            if centre.hub != hub {
                continue;
            }
            let star =
                nav.links.of(hub).iter().map(|link| link.to).filter(|&cell| self.stop(cell).hub == hub);
            for exit in star.chain([hub]) {
                let here = self.stop(exit);
                for (entry, toll) in self.steps(nav, exit) {
                    let there = self.stop(entry);
                    if there.hub == hub {
                        continue;
                    }
                    let cost = to_hub[exit as usize] + toll + here.cost_to(there) + to_hub[entry as usize];
                    let hop = Hop { to: there.hub, cost, via: [exit, entry] };
                    match own.iter_mut().find(|known| known.to == hop.to) {
                        Some(known) if cost < known.cost => *known = hop,
                        Some(_) => {}
                        None => own.push(hop),
                    }
                }
            }
            for hop in &mut own {
                let [exit, entry, end] =
                    [hop.via[0], hop.via[1], hop.to].map(|cell| self.stop(cell).position);
                let [a, b, direct] = [exit, entry, end].map(|point| point.distance(centre.position));
                furthest = furthest.max(a).max(b).max(direct);
                // On one face the path will be straightened, so the zigzag of the cells is no part of the cost.
                if nav.cell(hub).outward().dot(nav.cell(hop.to).outward()) > SAME_FACE && direct > 0.0 {
                    hop.cost *= direct / (a + exit.distance(entry) + entry.distance(end));
                }
            }
            hubs.hops.append(&mut own);
        }
        hubs.starts.push(hubs.hops.len() as u32);
        hubs.hops.shrink_to_fit();
        self.hubs = Hubs { reach: furthest, ..hubs };
    }

    /// Gives every usable cell a hub, and returns the cost from each to its own.
    fn choose_hubs(&mut self, nav: &NavVolume) -> Vec<f32> {
        let (mut to_hub, mut cells) = (vec![f32::INFINITY; self.stops.len()], Vec::new());
        for cluster in 0..self.clusters.len() as u32 {
            // Cheapest first, so that hubs lie where a path would choose to go.
            cells.clear();
            cells.extend_from_slice(self.members(cluster));
            cells.sort_by_key(|&cell| self.stop(cell).cost.to_bits());
            for &hub in &cells {
                let centre = *self.stop(hub);
                if centre.hub != NONE {
                    continue;
                }
                (self.stops[hub as usize].hub, to_hub[hub as usize]) = (hub, 0.0);
                for link in nav.links.of(hub) {
                    let (stop, to) = (self.stop(link.to), link.to as usize);
                    if stop.cluster == cluster
                        && link.toll == 0
                        && nav.cell(hub).outward().dot(nav.cell(link.to).outward()) >= ALIKE
                        && may_stand_for(nav.cell(hub), nav.cell(link.to))
                        && self.may_take(nav, hub, link)
                        && let cost = centre.cost_to(stop)
                        && cost < to_hub[to]
                    {
                        (self.stops[to].hub, to_hub[to]) = (hub, cost);
                    }
                }
            }
        }
        to_hub
    }
}

/// Where a path crosses a corner is settled by the search, since smoothing cannot slide it along there. So near a
/// corner a hub stands only for cells across it, and every line of cells that crosses keeps hubs of its own.
fn may_stand_for(hub: &Cell, cell: &Cell) -> bool {
    let (turn, along) = (cell.normal - hub.normal, cell.position - hub.position);
    hub.bend.max(cell.bend) < NEAR_CORNER || turn.dot(along).abs() > ACROSS * turn.length() * along.length()
}
