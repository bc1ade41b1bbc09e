//! The volume as one kind of agent sees it: what each cell costs, which cells join, and their clusters.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::{IVec3, Vec3};
use petgraph::graph::{NodeIndex, UnGraph};

use crate::{
    Agent, Cell, NavVolume,
    volume::{Link, MEASURED_HEIGHTS, TOLL_UNIT},
};

/// Extra cost per unit of bend. A square corner costs about three times a floor, so paths keep
/// away from corners, and refract to cross them within about 20 degrees of square.
const BEND_COST: f32 = 13.0;
/// More bend than this costs no more. A knife edge has twice as much, and crossing one would be worth a
/// detour of a dozen leg lengths.
const SHARPEST_BEND: f32 = 0.2;
/// Extra cost of a crouch to nothing; a slot of half the wanted height costs half of it.
const CROUCH_COST: f32 = 3.0;
/// Extra cost of surface with no width, such as a wire: worth a detour many times its length.
const NARROW_COST: f32 = 16.0;
/// The share of the feet's spread below which surface counts as narrow: legs can draw in that far.
const NARROW_SHARE: f32 = 0.4;
/// Spacings spanned by a cell and its neighbours, against which breadth is measured.
const BREADTH_SPAN: f32 = 2.0;
/// The highest step that counts as ground, in strides.
const STEP: f32 = 0.6;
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
/// Kinds of agent remembered at once.
const REMEMBERED: usize = 32;
/// The cluster of a cell that the agent cannot use.
pub(crate) const NONE: u32 = u32::MAX;

/// An agent's measures, rounded so that a crowd of slightly different sizes shares a few [`Ways`].
#[derive(Clone, Copy, PartialEq)]
struct Kind {
    least: f32,
    preferred: f32,
    stride: f32,
    width: f32,
    max_slope: Option<f32>,
}

impl Kind {
    fn of(agent: &Agent, height: f32) -> Self {
        let rounded = |length: f32, steps: f32| (length / height * steps).round().max(1.0) / steps * height;
        Self {
            least: rounded(agent.least, 16.0),
            preferred: rounded(agent.preferred, 4.0),
            stride: rounded(agent.stride.min(2.0 * agent.greatest), 8.0),
            width: rounded(agent.width, 1.0),
            max_slope: agent.max_slope,
        }
    }

    fn cost(&self, nav: &NavVolume, cell: &Cell, least_level: f32) -> f32 {
        // A cell of full height was not measured for more room than that, except overhead.
        let room = if cell.clearance < nav.height { cell.clearance } else { 0.5 * cell.headroom };
        if room < self.least || cell.normal.y.max(cell.outward().y) < least_level {
            return f32::INFINITY;
        }
        let crouch = (1.0 - room / self.preferred).max(0.0);
        let wanted_breadth = (NARROW_SHARE * self.width / (BREADTH_SPAN * nav.spacing)).min(0.8);
        // Squared, because the top of a thin wall measures a little narrow, and is no wire.
        let lack = (1.0 - cell.breadth / wanted_breadth).max(0.0);
        let narrowness = lack * lack;
        let bend = cell.bend.min(SHARPEST_BEND);
        cell.cost * (1.0 + BEND_COST * bend + CROUCH_COST * crouch + NARROW_COST * narrowness)
    }
}

/// Each [`Ways`] follows from the volume and the agent alone, so remembering them changes no result.
#[derive(Default)]
pub(crate) struct WaysCache(Mutex<Vec<(Kind, Slot)>>);

/// Filled outside the cache's lock, so that one kind's first plan does not hold up the others.
type Slot = Arc<OnceLock<Arc<Ways>>>;

/// What an agent makes of one cell.
#[derive(Clone, Copy)]
pub(crate) struct Stop {
    /// The cell's own, copied so that a search reads one small record.
    pub position: Vec3,
    /// Per metre; infinite where it cannot stand.
    pub cost: f32,
    pub cluster: u32,

    /// Whether it may take every link from here, as mostly it may.
    is_open: bool,
}

impl Stop {
    /// The cost of walking to a neighbour, tolls aside.
    #[inline]
    pub fn cost_to(&self, other: &Self) -> f32 {
        self.position.distance(other.position) * 0.5 * (self.cost + other.cost)
    }
}

/// A patch of joined cells that face about the same way.
pub(crate) struct Cluster {
    pub centre: Vec3,
    /// The cell nearest the centre.
    pub middle: u32,
    pub cost: f32,
    pub region: u32,
    /// The cost from each of its region's landmarks; all zero in a small region.
    landmarks: [f32; LANDMARKS],
}

impl Cluster {
    /// No way between two clusters of one region costs less, by the triangle inequality.
    pub fn least_cost_to(&self, other: &Self) -> f32 {
        self.landmarks.iter().zip(&other.landmarks).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
    }
}

/// All the cells that can be reached from each other.
#[derive(Clone, Copy, Default)]
pub(crate) struct Region {
    pub cells: u32,
    in_front: u32,
    links: u32,
    convex_links: u32,
}

impl Region {
    /// Whether it is the inside of a box or the like. Shape alone cannot tell that from a bare room, so
    /// here, and only to choose between two sides, faces that mostly point inwards are believed.
    pub fn is_solid(&self) -> bool {
        self.convex_links as f32 <= HOLLOW_SHARE * self.links as f32 && self.in_front <= self.cells / 2
    }
}

pub(crate) struct Ways {
    pub stops: Vec<Stop>,
    /// Edges hold the cost from centre to centre.
    pub clusters: UnGraph<Cluster, f32>,
    pub regions: Vec<Region>,
    /// The lowest cost of any cell, which scales estimates.
    pub cheapest: f32,
    least_clearance: u8,
    widest_gap: u8,
    /// For an agent that keeps off walls.
    highest_step: Option<f32>,
}

impl NavVolume {
    /// `None` for an agent that is not valid.
    pub(crate) fn ways_for(&self, agent: &Agent) -> Option<Arc<Ways>> {
        let kind = agent.is_valid().then(|| Kind::of(agent, self.height))?;
        let mut known = self.ways.0.lock().unwrap_or_else(PoisonError::into_inner);
        let slot =
            known.iter().find(|(other, _)| *other == kind).map(|(_, slot)| slot.clone()).unwrap_or_else(
                || {
                    if known.len() == REMEMBERED {
                        known.remove(0);
                    }
                    let slot = Slot::default();
                    known.push((kind, slot.clone()));
                    slot
                },
            );
        drop(known);
        Some(slot.get_or_init(|| Arc::new(Ways::new(self, &kind))).clone())
    }
}

impl Ways {
    fn new(nav: &NavVolume, kind: &Kind) -> Self {
        let least_level =
            kind.max_slope.map_or(f32::MIN, |slope| libm::cosf(slope.min(std::f32::consts::PI)) - 1e-3);
        let stop = |cell: &Cell| Stop {
            position: cell.position,
            cost: kind.cost(nav, cell, least_level),
            cluster: NONE,
            is_open: false,
        };
        let stops: Vec<Stop> = nav.cells.iter().map(stop).collect();
        let mut ways = Self {
            cheapest: stops.iter().map(|stop| stop.cost).fold(f32::MAX, f32::min),
            stops,
            clusters: UnGraph::default(),
            regions: Vec::new(),
            least_clearance: (255.0 * kind.least / nav.height) as u8,
            widest_gap: (255.0 * kind.stride / (MEASURED_HEIGHTS * nav.height)).ceil() as u8,
            highest_step: (least_level > 0.0).then_some(STEP * kind.stride),
        };
        for cell in 0..ways.stops.len() as u32 {
            ways.stops[cell as usize].is_open =
                nav.links.of(cell).iter().all(|link| ways.allows(nav, cell, link));
        }
        ways.gather_clusters(nav);
        ways.join_clusters(nav);
        ways.find_regions(nav);
        ways
    }

    #[inline]
    pub fn stop(&self, cell: u32) -> &Stop {
        &self.stops[cell as usize]
    }

    pub fn cluster(&self, cluster: u32) -> &Cluster {
        &self.clusters[NodeIndex::new(cluster as usize)]
    }

    /// `None` for a cell the agent cannot use.
    pub fn region_of(&self, cell: u32) -> Option<u32> {
        let cluster = self.stop(cell).cluster;
        (cluster != NONE).then(|| self.cluster(cluster).region)
    }

    /// The cells that the agent can step to from one it can use, each with the toll of the step.
    #[inline]
    pub fn steps<'a>(&'a self, nav: &'a NavVolume, from: u32) -> impl Iterator<Item = (u32, f32)> + 'a {
        let (unit, is_open) = (TOLL_UNIT * nav.height * self.cheapest, self.stop(from).is_open);
        nav.links
            .of(from)
            .iter()
            .filter(move |link| is_open || self.allows(nav, from, link))
            .map(move |link| (link.to, unit * f32::from(link.toll)))
    }

    fn allows(&self, nav: &NavVolume, from: u32, link: &Link) -> bool {
        link.clearance >= self.least_clearance
            && link.gap <= self.widest_gap
            && self.stop(link.to).cost.is_finite()
            && self.highest_step.is_none_or(|step| {
                let (a, b) = (nav.cell(from), nav.cell(link.to));
                let across = b.surface() - a.surface();
                // A ramp may rise by more, but then neither end stands out from the other's plane.
                let ledge = across.dot(a.outward()).abs().max(across.dot(b.outward()).abs());
                across.y.abs().min(ledge) <= step
            })
    }

    fn gather_clusters(&mut self, nav: &NavVolume) {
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
            let cluster = self.clusters.node_count() as u32;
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
                        && self.allows(nav, from, link)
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
            self.clusters.add_node(Cluster {
                centre,
                middle,
                cost,
                region: NONE,
                landmarks: [0.0; LANDMARKS],
            });
        }
    }

    /// Two clusters are as far apart as the cheapest way from centre to centre through one of their links.
    fn join_clusters(&mut self, nav: &NavVolume) {
        let mut crossings = Vec::new();
        for (from, a) in (0..).zip(&self.stops).filter(|(_, stop)| stop.cluster != NONE) {
            for (b, toll) in self
                .steps(nav, from)
                .map(|(to, toll)| (self.stop(to), toll))
                .filter(|(b, _)| b.cluster < a.cluster)
            {
                let inward = |stop: &Stop| {
                    let cluster = self.cluster(stop.cluster);
                    stop.position.distance(cluster.centre) * cluster.cost
                };
                let cost = toll + inward(a) + inward(b) + a.cost_to(b);
                crossings.push((a.cluster, b.cluster, cost));
            }
        }
        crossings.sort_unstable_by_key(|&(a, b, cost)| (a, b, cost.to_bits()));
        crossings.dedup_by_key(|&mut (a, b, _)| (a, b));
        self.clusters.reserve_exact_edges(crossings.len());
        for (a, b, cost) in crossings {
            self.clusters.add_edge(a.into(), b.into(), cost);
        }
    }

    /// Each landmark is the cluster furthest from those before it.
    fn place_landmarks(&mut self, members: &[NodeIndex]) {
        for index in 0..LANDMARKS {
            let remoteness = |cluster: &NodeIndex| {
                self.clusters[*cluster].landmarks[..index].iter().copied().fold(f32::MAX, f32::min).to_bits()
            };
            let Some(landmark) = members.iter().copied().max_by_key(remoteness) else { return };
            let costs = petgraph::algo::dijkstra(&self.clusters, landmark, None, |edge| *edge.weight());
            for cluster in members {
                self.clusters[*cluster].landmarks[index] = costs.get(cluster).copied().unwrap_or(0.0);
            }
        }
    }

    fn find_regions(&mut self, nav: &NavVolume) {
        let mut walk = petgraph::visit::Dfs::empty(&self.clusters);
        for seed in self.clusters.node_indices() {
            if self.clusters[seed].region == NONE {
                walk.move_to(seed);
                let members: Vec<NodeIndex> = std::iter::from_fn(|| walk.next(&self.clusters)).collect();
                for &cluster in &members {
                    self.clusters[cluster].region = self.regions.len() as u32;
                }
                if members.len() >= SMALL_REGION {
                    self.place_landmarks(&members);
                }
                self.regions.push(Region::default());
            }
        }
        for (from, cell) in (0..).zip(&nav.cells) {
            let Some(region) = self.region_of(from) else { continue };
            let region = &mut self.regions[region as usize];
            region.cells += 1;
            region.in_front += u32::from(cell.in_front);
            for other in nav.links.of(from).iter().map(|link| nav.cell(link.to)) {
                let parting = (other.outward() - cell.outward()).dot(other.surface() - cell.surface());
                region.links += 1;
                region.convex_links += u32::from(parting > 0.02 * nav.spacing);
            }
        }
    }
}
