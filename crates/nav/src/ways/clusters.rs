//! The coarsest graph of a search: clusters of cells, as in HPA* (Botea, Müller and Schaeffer 2004), with the
//! landmarks of ALT (Goldberg and Harrelson 2005), and the regions that they form.

use std::ops::Range;

use glam::{IVec3, Vec3};
use petgraph::unionfind::UnionFind;

use super::{NONE, Stop, Ways};
use crate::{Cell, NavVolume, graph::Closed, volume::Link};

/// Spacings along a side of the block that bounds a cluster.
const CLUSTER_SIDE: f32 = 8.0;
/// Cells that cost this many times a floor cluster apart, or a wire would hide in the slabs it joins.
const DEAR: f32 = 7.0;
/// A region is hollow if under this share of its links bend outwards; a few come from rounding.
const HOLLOW_SHARE: f32 = 0.002;
/// Far-flung clusters whose costs to all others guide a search round walls that a straight line ignores.
const LANDMARKS: usize = 8;
/// A region of fewer clusters is searched quickly enough without landmarks.
const SMALL_REGION: usize = 64;

/// A patch of joined cells that face about the same way.
pub(crate) struct Cluster {
    pub centre: Vec3,
    /// The cell nearest the centre.
    pub middle: u32,
    pub cost: f32,
    pub region: u32,
    /// Its shares of the lists in [`Ways`].
    members: Range<u32>,
    crossings: Range<u32>,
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

/// All the cells that can be reached from each other.
#[derive(Clone, Copy, Default)]
pub(crate) struct Region {
    pub cells: u32,
    /// Whether it lies inside a box or the like.
    pub is_solid: bool,
}

/// What tells the inside of a solid from a room: counts over some cells that join.
#[derive(Clone, Copy, Default)]
struct Shell {
    cells: u32,
    in_front: u32,
    links: u32,
    convex_links: u32,
}

impl Shell {
    /// Whether it is the inside of a box or the like. Shape alone cannot tell that from a bare room, so
    /// here, and only to choose between two sides, faces that mostly point inwards are believed.
    fn is_solid(&self) -> bool {
        self.convex_links as f32 <= HOLLOW_SHARE * self.links as f32 && self.in_front <= self.cells / 2
    }
}

impl Ways {
    pub fn cluster(&self, cluster: u32) -> &Cluster {
        &self.clusters[cluster as usize]
    }

    /// The cells of a cluster.
    pub fn members(&self, cluster: u32) -> &[u32] {
        let Range { start, end } = self.cluster(cluster).members;
        &self.members[start as usize..end as usize]
    }

    /// The neighbours of a cluster, each with the cost from centre to centre.
    #[inline]
    pub fn crossings(&self, cluster: u32) -> &[(u32, f32)] {
        let Range { start, end } = self.cluster(cluster).crossings;
        &self.crossings[start as usize..end as usize]
    }

    pub(super) fn gather_clusters(&mut self, nav: &NavVolume) {
        let corner = nav.cells.first().map_or(Vec3::ZERO, |cell| cell.position - 0.37 * nav.spacing);
        let sort_of = |(cell, stop): (&Cell, &Stop)| {
            let block = ((cell.position - corner) / (CLUSTER_SIDE * nav.spacing)).floor().as_ivec3();
            // Uneven weights keep a fan's diagonal normals from falling on a tie.
            let axis = (cell.normal.abs() * Vec3::new(1.0, 1.1, 1.05)).max_position();
            (block, axis as u8, cell.normal[axis] > 0.0, stop.cost > DEAR * self.cheapest)
        };
        let sorts: Vec<(IVec3, u8, bool, bool)> = nav.cells.iter().zip(&self.stops).map(sort_of).collect();
        let mut members = Vec::new();
        for seed in 0..self.stops.len() {
            if self.stops[seed].cluster != NONE || !self.stops[seed].cost.is_finite() {
                continue;
            }
            let cluster = self.clusters.len() as u32;
            self.stops[seed].cluster = cluster;
            members.clear();
            members.push(seed as u32);
            let mut done = 0;
            while let Some(&from) = members.get(done) {
                for link in nav.links.of(from) {
                    let to = link.to as usize;
                    if self.stops[to].cluster == NONE
                        && sorts[to] == sorts[seed]
                        && link.toll == 0
                        && self.may_take(nav, from, link)
                    {
                        self.stops[to].cluster = cluster;
                        members.push(link.to);
                    }
                }
                done += 1;
            }
            let (stops, count) = (members.iter().map(|&cell| self.stop(cell)), members.len() as f32);
            let centre = stops.clone().map(|stop| stop.position).sum::<Vec3>() / count;
            // The harmonic mean, because a path takes the cheap cells of a cluster.
            let cost = count / stops.map(|stop| stop.cost.recip()).sum::<f32>();
            let apart = |cell: u32| self.stop(cell).position.distance_squared(centre);
            let middle =
                members.iter().copied().min_by(|&a, &b| apart(a).total_cmp(&apart(b))).unwrap_or(seed as u32);
            let first = self.members.len() as u32;
            self.members.extend(&members);
            self.clusters.push(Cluster {
                members: first..self.members.len() as u32,
                crossings: 0..0,
                centre,
                middle,
                cost,
                region: NONE,
                landmarks: [0.0; LANDMARKS],
            });
        }
    }

    /// Two clusters are as far apart as the cheapest way from centre to centre through one of their links.
    pub(super) fn join_clusters(&mut self, nav: &NavVolume) {
        let (mut crossings, mut own) = (Vec::new(), Vec::<(u32, f32)>::new());
        let inward = |stop: &Stop| {
            let cluster = self.cluster(stop.cluster);
            stop.position.distance(cluster.centre) * cluster.cost
        };
        for cluster in 0..self.clusters.len() as u32 {
            for &from in self.members(cluster) {
                let a = self.stop(from);
                for (b, toll) in self.steps(nav, from).map(|(to, toll)| (self.stop(to), toll)) {
                    if b.cluster < cluster {
                        let cost = toll + inward(a) + inward(b) + a.cost_to(b);
                        match own.iter_mut().find(|known| known.0 == b.cluster) {
                            Some(known) => known.1 = known.1.min(cost),
                            None => own.push((b.cluster, cost)),
                        }
                    }
                }
            }
            crossings.extend(own.drain(..).map(|(other, cost)| (cluster, other, cost)));
        }
        let mut both: Vec<_> =
            crossings.iter().flat_map(|&(a, b, cost)| [(a, b, cost), (b, a, cost)]).collect();
        both.sort_unstable_by_key(|&(a, b, _)| (a, b));
        for own in both.chunk_by(|a, b| a.0 == b.0) {
            let first = self.crossings.len() as u32;
            self.crossings.extend(own.iter().map(|&(_, to, cost)| (to, cost)));
            self.clusters[own[0].0 as usize].crossings = first..self.crossings.len() as u32;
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

    /// Each landmark is the cluster furthest from those before it.
    fn place_landmarks(&mut self, members: &[(u32, f32)], closed: &mut Closed) {
        for index in 0..LANDMARKS {
            let remoteness = |&&(cluster, from_seed): &&(u32, f32)| {
                let from_landmarks = self.cluster(cluster).landmarks[..index].iter().copied();
                from_landmarks.reduce(f32::min).unwrap_or(from_seed).to_bits()
            };
            let Some(&(landmark, _)) = members.iter().max_by_key(remoteness) else { return };
            for (cluster, cost) in self.costs_from(landmark, closed) {
                self.clusters[cluster as usize].landmarks[index] = cost;
            }
        }
    }

    pub(super) fn find_regions(&mut self, nav: &NavVolume) {
        let mut closed = Closed::default();
        for seed in 0..self.clusters.len() as u32 {
            if self.cluster(seed).region == NONE {
                let members = self.costs_from(seed, &mut closed);
                for &(cluster, _) in &members {
                    self.clusters[cluster as usize].region = self.regions.len() as u32;
                }
                if members.len() >= SMALL_REGION {
                    self.place_landmarks(&members, &mut closed);
                }
                self.regions.push(Region::default());
            }
        }
        // A walker's floor inside a pillar looks like any other. It is the walls around it that tell.
        let (mut joined, mut shells) =
            (UnionFind::<u32>::new(nav.cells.len()), vec![Shell::default(); self.regions.len()]);
        let frames: Vec<[Vec3; 2]> = nav.cells.iter().map(|cell| [cell.outward(), cell.surface()]).collect();
        let count = |shell: &mut Shell, from: u32| {
            let ([outward, surface], links) = (frames[from as usize], nav.links.of(from));
            let is_convex = |link: &&Link| {
                let [other_outward, other_surface] = frames[link.to as usize];
                (other_outward - outward).dot(other_surface - surface) > 0.02 * nav.spacing
            };
            shell.cells += 1;
            shell.in_front += u32::from(nav.cell(from).in_front);
            shell.links += links.len() as u32;
            shell.convex_links += links.iter().filter(is_convex).count() as u32;
        };
        for from in 0..nav.cells.len() as u32 {
            self.region_of(from).inspect(|&region| count(&mut shells[region as usize], from));
        }
        for (region, shell) in self.regions.iter_mut().zip(shells) {
            (region.cells, region.is_solid) = (shell.cells, shell.is_solid());
        }
        if self.highest_step.is_none() {
            return;
        }
        for from in 0..nav.cells.len() as u32 {
            nav.links
                .of(from)
                .iter()
                .filter(|link| link.to < from)
                .for_each(|link| _ = joined.union(from, link.to));
        }
        let (labels, mut shells) = (joined.into_labeling(), vec![Shell::default(); nav.cells.len()]);
        (0..).zip(&labels).for_each(|(from, &label)| count(&mut shells[label as usize], from));
        for cluster in &self.clusters {
            self.regions[cluster.region as usize].is_solid |=
                shells[labels[cluster.middle as usize] as usize].is_solid();
        }
    }
}
