//! The coarsest graph of a search: clusters of cells, as in HPA* (Botea, Müller and Schaeffer 2004), with the
//! landmarks of ALT (Goldberg and Harrelson 2005), and the regions that they form.

use glam::Vec3;

use super::patches::Mended;
use super::{NONE, Stop, Ways};
use crate::store::{Set, put};
use crate::{NavVolume, graph::Closed};

/// Cells that cost this many times a floor cluster apart, or a wire would hide in the slabs it joins.
const DEAR: f32 = 7.0;
/// Far-flung clusters whose costs to all others guide a search round walls that a straight line ignores.
const LANDMARKS: usize = 8;
/// A region of fewer clusters is searched quickly enough without landmarks.
const SMALL_REGION: usize = 64;

/// A patch of joined cells that face about the same way.
#[derive(Clone)]
pub(crate) struct Cluster {
    pub centre: Vec3,
    /// The cell nearest the centre.
    pub middle: u32,
    pub cost: f32,
    /// The cost from each of its region's landmarks; all zero in a small region.
    landmarks: [f32; LANDMARKS],
}

impl Cluster {
    /// No way between two clusters of one region costs less, by the triangle inequality.
    #[inline]
    pub fn least_cost_to(&self, other: &Self) -> f32 {
        // Bits order as these do, and their greatest is found several at a time.
        let gaps = self.landmarks.iter().zip(&other.landmarks).map(|(a, b)| (a - b).abs().to_bits() as i32);
        f32::from_bits(gaps.fold(0, i32::max) as u32)
    }
}

impl Ways {
    pub fn cluster(&self, cluster: u32) -> &Cluster {
        &self.clusters[cluster as usize]
    }

    /// The cells of a cluster; none if its number is not in use.
    pub fn members(&self, cluster: u32) -> &[u32] {
        self.patches.members.of(cluster)
    }

    /// The neighbours of a cluster, each with the cost from centre to centre.
    #[inline]
    pub fn crossings(&self, cluster: u32) -> &[(u32, f32)] {
        self.crossings.of(cluster)
    }

    /// The same for all clusters that can be reached from each other; `NONE` for a number that is not in use.
    pub fn region_of_cluster(&self, cluster: u32) -> u32 {
        self.patches.components.label(cluster)
    }

    /// `None` for a cell the agent cannot use.
    pub fn region_of(&self, cell: u32) -> Option<u32> {
        let cluster = self.stop(cell).cluster;
        (cluster != NONE).then(|| self.region_of_cluster(cluster))
    }

    /// How many cells can be reached from one.
    pub fn region_size(&self, cell: u32) -> u32 {
        let cluster = self.stop(cell).cluster;
        if cluster == NONE { 0 } else { self.patches.components.sums(cluster)[0] }
    }

    /// Whether a cell that the agent can use lies inside a box or the like.
    pub fn is_solid(&self, cell: u32) -> bool {
        let cluster = self.stop(cell).cluster;
        let is_walled_in = || self.shells.as_ref().is_some_and(|shells| shells.is_solid(shells.of(cell)));
        cluster != NONE && (self.patches.is_solid(cluster) || is_walled_in())
    }

    /// Makes the clusters of some whole blocks anew, and returns them.
    pub(super) fn mend_clusters(&mut self, nav: &NavVolume, cells: &Set, removed: &[u32]) -> Vec<u32> {
        let block_of = |cell: u32| nav.site().tiling.block_of(nav.cell(cell).surface());
        if let Some(shells) = &mut self.shells {
            let blocks: Vec<_> = cells.nodes().iter().map(|&cell| Some(block_of(cell))).collect();
            let mended = shells.mend(nav, (cells, removed), &blocks, |_, _| true);
            shells.join_by_links(nav, mended);
        }
        let sort_of = |&cell: &u32| {
            let (normal, cost) = (nav.cell(cell).normal, self.stop(cell).cost);
            // Uneven weights keep a fan's diagonal normals from falling on a tie.
            let axis = (normal.abs() * Vec3::new(1.0, 1.1, 1.05)).max_position();
            cost.is_finite()
                .then(|| (block_of(cell), axis as u8, normal[axis] > 0.0, cost > DEAR * self.cheapest))
        };
        let sorts: Vec<_> = cells.nodes().iter().map(sort_of).collect();
        let mut patches = std::mem::take(&mut self.patches);
        let Mended { new, bordering } = patches.mend(nav, (cells, removed), &sorts, |from, link| {
            link.toll == 0 && self.may_take(nav, from, link)
        });
        cells.nodes().iter().for_each(|&cell| self.stops[cell as usize].cluster = patches.of(cell));
        self.patches = patches;
        for &cluster in &new {
            let measured = self.measure(self.members(cluster));
            put(&mut self.clusters, cluster, measured);
        }
        let (seeds, mut own) = ([&new[..], &bordering].concat(), Vec::new());
        for &cluster in &seeds {
            self.find_crossings(nav, cluster, &mut own);
            self.crossings.set(cluster, &own);
        }
        self.patches
            .components
            .mend(&seeds, |cluster| self.crossings.of(cluster).iter().map(|crossing| crossing.0));
        new
    }

    fn measure(&self, members: &[u32]) -> Cluster {
        let (stops, count) = (members.iter().map(|&cell| self.stop(cell)), members.len() as f32);
        let centre = stops.clone().map(|stop| stop.position).sum::<Vec3>() / count;
        // The harmonic mean, because a path takes the cheap cells of a cluster.
        let cost = count / stops.map(|stop| stop.cost.recip()).sum::<f32>();
        let apart = |cell: u32| self.stop(cell).position.distance_squared(centre);
        let middle = members.iter().copied().min_by(|&a, &b| apart(a).total_cmp(&apart(b))).unwrap_or(NONE);
        Cluster { centre, middle, cost, landmarks: [0.0; LANDMARKS] }
    }

    /// Two clusters are as far apart as the cheapest way from centre to centre through one of their links.
    fn find_crossings(&self, nav: &NavVolume, cluster: u32, own: &mut Vec<(u32, f32)>) {
        let inward = |stop: &Stop| {
            let cluster = self.cluster(stop.cluster);
            stop.position.distance(cluster.centre) * cluster.cost
        };
        own.clear();
        for &from in self.members(cluster) {
            let a = self.stop(from);
            for (b, toll) in self.steps(nav, from).map(|(to, toll)| (self.stop(to), toll)) {
                if b.cluster != cluster {
                    let cost = toll + inward(a) + inward(b) + a.cost_to(b);
                    match own.iter_mut().find(|known| known.0 == b.cluster) {
                        Some(known) => known.1 = known.1.min(cost),
                        None => own.push((b.cluster, cost)),
                    }
                }
            }
        }
    }

    /// The clusters that can be reached from one, in ascending order, each with its cost from there.
    fn costs_from(&self, cluster: u32, closed: &mut Closed) -> Vec<(u32, f32)> {
        closed.reset(self.clusters.len());
        let mut costs: Vec<_> = closed
            .dijkstra(&[(cluster, 0.0)], usize::MAX, |from, offers| {
                offers.extend(self.crossings(from).iter().copied())
            })
            .collect();
        costs.sort_unstable_by_key(|&(cluster, _)| cluster);
        costs
    }

    /// In each region, each landmark is the cluster furthest from those before it. It is for clusters that were
    /// all made at once.
    pub(super) fn place_landmarks(&mut self) {
        let (mut closed, mut is_done) = (Closed::default(), vec![false; self.clusters.len()]);
        for seed in 0..self.clusters.len() as u32 {
            if std::mem::replace(&mut is_done[self.region_of_cluster(seed) as usize], true) {
                continue;
            }
            let members = self.costs_from(seed, &mut closed);
            for index in (0..LANDMARKS).filter(|_| members.len() >= SMALL_REGION) {
                let remoteness = |&&(cluster, from_seed): &&(u32, f32)| {
                    let from_landmarks = self.cluster(cluster).landmarks[..index].iter().copied();
                    from_landmarks.reduce(f32::min).unwrap_or(from_seed).to_bits()
                };
                let landmark = members.iter().max_by_key(remoteness).map_or(seed, |furthest| furthest.0);
                for (cluster, cost) in self.costs_from(landmark, &mut closed) {
                    self.clusters[cluster as usize].landmarks[index] = cost;
                }
            }
        }
        self.has_landmarks = true;
    }
}
