//! The leaps between clusters. Each cluster's are found when a search first comes to it, and then kept.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::Vec3;
use legwork_surface::{Level, Surface};

use super::arc::Leaper;
use crate::bake::Grid;
use crate::graph::{Closed, Offers};
use crate::ways::Ways;
use crate::{NavVolume, Spot};

// Lengths and costs are in bake heights, which are about half a leg.
/// A leap costs as much as a walk of so many times its length, and this much more for stopping, crouching and
/// landing. So it is taken only where it saves a good deal.
const EFFORT: (f32, f32) = (1.5, 9.0);
/// A shorter leap is a step, and this much of the longest is kept back for one who does not start just on its spot.
const SHORTEST: f32 = 2.0;
const SLACK: f32 = 0.3;
/// The cosine between a cell's sharp and fuzzy normals above which it is on a face, and not by an edge.
const ON_A_FACE: f32 = 0.9;
/// In the spread of its feet: how far round a spot ground is looked for. Each side that has none costs this much.
const FOOTING: (f32, f32) = (0.45, 4.0);
/// Likewise at this distance, which the feet of a long and narrow body need.
const MARGIN: (f32, f32) = (2.0, 1.5);
/// The places of each cluster that are paired, and the pairs whose arcs are swept.
const MOST_PLACES: usize = 12;
const MOST_TRIES: usize = 5;
/// In spacings: how far apart two tries must be to be worth making both.
const UNLIKE: f32 = 1.5;
/// The clusters that are walked to find out what a leap would save.
const MOST_WALKED: usize = 256;
/// Kinds of leaper remembered at once, for one kind of walker.
const REMEMBERED: usize = 8;

/// A place to take off from or to land on, and what it costs for being cramped.
#[derive(Clone, Copy)]
struct Pad {
    spot: Spot,
    cost: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Link {
    pub cluster: u32,
    pub from: Spot,
    pub to: Spot,
    pub rise: f32,
    /// Of the whole way, with the walks at either end.
    pub cost: f32,
}

/// What one kind of leaper has found out.
pub(super) struct Known {
    leaper: Leaper,
    /// Of the clusters' centres.
    grid: Grid,
    pads: Vec<OnceLock<Box<[Pad]>>>,
    links: Vec<OnceLock<Box<[Link]>>>,
}

/// All of it follows from the [`Ways`] that hold it, so remembering it changes no result.
#[derive(Default)]
pub(crate) struct LeapCache(Mutex<Vec<Arc<Known>>>);

impl Clone for LeapCache {
    fn clone(&self) -> Self {
        Self::default()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Linker<'a> {
    pub nav: &'a NavVolume,
    pub level: &'a Level,
    pub ways: &'a Ways,
    pub known: &'a Known,
}

impl Known {
    pub fn of(nav: &NavVolume, ways: &Ways, mut leaper: Leaper) -> Arc<Self> {
        leaper.longest -= SLACK * nav.height;
        let mut all = ways.leaps.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = all.iter().find(|known| known.leaper == leaper) {
            return known.clone();
        }
        let clusters = 0..ways.clusters.len() as u32;
        let extent = |cluster: u32| {
            let apart = |&cell: &u32| nav.cell(cell).surface().distance(ways.cluster(cluster).centre);
            ways.members(cluster).iter().map(apart).fold(0.0, f32::max)
        };
        let mut grid = Grid::new(
            leaper.longest.max(nav.height) + 2.0 * clusters.clone().map(extent).fold(0.0, f32::max),
        );
        clusters.clone().for_each(|cluster| grid.add(ways.cluster(cluster).centre));
        let (pads, links) = clusters.map(|_| (OnceLock::new(), OnceLock::new())).unzip();
        if all.len() == REMEMBERED {
            all.remove(0);
        }
        all.push(Arc::new(Self { leaper, grid, pads, links }));
        all[all.len() - 1].clone()
    }
}

impl<'a> Linker<'a> {
    /// What a leap of this length costs.
    fn effort(&self, length: f32) -> f32 {
        self.ways.cheapest * (EFFORT.0 * length + EFFORT.1 * self.nav.height)
    }

    /// The leaps from a cluster that are cheaper than walking.
    pub fn links(&self, cluster: u32) -> &'a [Link] {
        self.known.links[cluster as usize].get_or_init(|| {
            let (ways, centre) = (self.ways, self.ways.cluster(cluster).centre);
            if self.pads(cluster).is_empty() {
                return Box::default();
            }
            let mut closed = Closed::default();
            closed.reset(ways.clusters.len());
            let steps =
                |from, offers: &mut Offers<'_, u32>| offers.extend(ways.crossings(from).iter().copied());
            let mut walks: Vec<_> = closed.dijkstra(&[(cluster, 0.0)], MOST_WALKED, steps).collect();
            walks.sort_unstable_by_key(|walk| walk.0);
            let link = |&other: &u32| {
                let walk =
                    walks.binary_search_by_key(&other, |walk| walk.0).map_or(f32::MAX, |at| walks[at].1);
                let there = ways.cluster(other).centre;
                let may_save =
                    walk > self.effort(SHORTEST * self.nav.height) + ways.cheapest * centre.distance(there);
                may_save.then(|| self.between([cluster, other], [centre, there], walk)).flatten()
            };
            let mut near = Vec::new();
            self.known.grid.each_near(centre, |other| near.push(other));
            near.retain(|&other| !ways.members(other).is_empty());
            near.sort_unstable_by_key(|&other| self.nav.cell(ways.cluster(other).middle).order());
            near.iter().filter_map(link).collect()
        })
    }

    /// The best leap between two clusters on a way between two `ends`, if that way then costs less than `most`.
    pub fn between(&self, clusters: [u32; 2], ends: [Vec3; 2], most: f32) -> Option<Link> {
        let (ways, leaper, cheapest) = (self.ways, &self.known.leaper, self.ways.cheapest);
        let [starts, stops] = [0, 1].map(|side| {
            let towards = ways.cluster(clusters[1 - side]).centre;
            let walked =
                |pad: &Pad| Pad { cost: pad.cost + cheapest * pad.spot.point.distance(ends[side]), ..*pad };
            let mut pads: Vec<Pad> = self.pads(clusters[side]).iter().map(walked).collect();
            // The nearest are kept, even if further ones are as cheap, since those may be out of range.
            let rank = |pad: &Pad| pad.cost + 2.0 * self.effort(pad.spot.point.distance(towards));
            pads.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
            let mut count = 0;
            // Half are from all over the cluster, for what must be cleared may stand right by the nearest.
            let stride = (2 * pads.len()).div_ceil(MOST_PLACES).max(1);
            pads.retain(|_| {
                count += 1;
                count <= MOST_PLACES / 2 || count % stride == 0
            });
            pads
        });
        let mut pairs = Vec::new();
        for (from, to) in starts.iter().flat_map(|from| stops.iter().map(move |to| (from, to))) {
            let length = from.spot.point.distance(to.spot.point);
            let cost = from.cost + self.effort(length) + to.cost;
            if cost < most
                && length > SHORTEST * self.nav.height
                && leaper.rises(from.spot, to.spot).next().is_some()
            {
                pairs.push(Link { cluster: clusters[1], from: from.spot, to: to.spot, rise: 0.0, cost });
            }
        }
        pairs.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        for _ in 0..MOST_TRIES {
            let tried = *pairs.first()?;
            if let Some(rise) = leaper.rise(self.level, tried.from, tried.to) {
                return Some(Link { rise, ..tried });
            }
            let apart = |a: Spot, b: Spot| a.point.distance(b.point) > UNLIKE * self.nav.spacing;
            pairs.retain(|pair| apart(pair.from, tried.from) || apart(pair.to, tried.to));
        }
        None
    }

    fn pads(&self, cluster: u32) -> &'a [Pad] {
        self.known.pads[cluster as usize].get_or_init(|| {
            let (nav, ways) = (self.nav, self.ways);
            let pad = |&index: &u32| {
                let cell = nav.cell(index);
                let spot = Spot::new(cell.surface(), cell.outward());
                let is_open = !ways.is_solid(index) && cell.clearance > 0.9 * nav.height;
                if !is_open || cell.normal.dot(spot.normal) < ON_A_FACE {
                    return None;
                }
                let bare = |radius: f32| bare_sides(self.level, spot, radius, nav.height) as f32;
                let cramp = FOOTING.1 * bare(FOOTING.0 * self.known.leaper.width)
                    + MARGIN.1 * bare(MARGIN.0 * nav.height);
                let cost = ways.stop(index).cost + ways.cheapest * (cramp - 1.0);
                Some(Pad { spot, cost: cost * nav.height })
            };
            ways.members(cluster).iter().filter_map(pad).collect()
        })
    }
}

/// On how many of four sides of a spot there is no ground at `radius`, within `range` of its plane.
fn bare_sides(level: &Level, spot: Spot, radius: f32, range: f32) -> usize {
    let ((across, along), reach) = (spot.normal.any_orthonormal_pair(), spot.normal * (0.5 * range));
    let is_bare = |way: &Vec3| {
        let point = spot.point + *way * radius;
        level.cast(point + reach, point - reach).is_none_or(|hit| !level.grips(hit.part))
    };
    [across, -across, along, -along].into_iter().filter(is_bare).count()
}
