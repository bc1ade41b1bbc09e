//! The volume as one kind of agent sees it: what each cell costs, which cells join, and two coarser graphs of them.

mod clusters;
mod fit;
mod hubs;
mod patches;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::Vec3;
use legwork_surface::{Level, Surface};

use clusters::Cluster;
use fit::Fit;
pub(crate) use fit::fits;
use hubs::Hubs;
use patches::Patches;

pub(crate) use crate::store::NONE;
use crate::{
    Agent, Cell, NavVolume,
    bake::Change,
    store::{Lists, Set},
    tiles::Key,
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
/// Extra cost of the air beyond a ledge to a body that keeps off walls, which may cross it but cannot walk along it.
const OVER_EDGE: f32 = 12.0;
/// The highest step that counts as ground, in strides.
const STEP: f32 = 0.6;
/// No cell of a stair has a blended normal that points less far up than this.
const STAIR_LEAN: f32 = 0.3;
/// A link with this toll turns by over 120 degrees, as from a floor to an overhang. Legs often fail at that, so it
/// costs so many times as much, and a way round by the overhang's edge is taken if there is one.
const HAIRPIN: (u8, f32) = (100, 12.0);
/// Kinds of agent remembered at once.
const REMEMBERED: usize = 32;

/// An agent's measures, rounded so that a crowd of slightly different sizes shares a few [`Ways`].
#[derive(Clone, Copy, PartialEq)]
struct Kind {
    least: f32,
    preferred: f32,
    stride: f32,
    width: f32,
    max_slope: Option<f32>,
    step: f32,
    height: f32,
    girth: f32,
}

impl Kind {
    fn of(agent: &Agent, height: f32) -> Self {
        let rounded = |length: f32, steps: f32| (length / height * steps).round().max(1.0) / steps * height;
        let stride = rounded(agent.stride.min(2.0 * agent.greatest), 8.0);
        Self {
            least: rounded(agent.least, 16.0),
            preferred: rounded(agent.preferred, 4.0),
            stride,
            width: rounded(agent.width, 1.0),
            max_slope: agent.max_slope,
            // A climber takes any step, so those that differ only in this share their ways.
            step: agent
                .step
                .filter(|_| agent.max_slope.is_some())
                .map_or(STEP * stride, |step| rounded(step, 8.0)),
            height: (agent.height / height * 8.0).ceil() / 8.0 * height,
            girth: rounded(agent.girth, 8.0),
        }
    }

    fn cost(&self, nav: &NavVolume, level: &Level, cell: &Cell, least_level: f32) -> f32 {
        // A cell of full height was not measured for more room than that, except overhead.
        let room = if cell.clearance < nav.height { cell.clearance } else { 0.5 * cell.headroom };
        let is_steep = cell.normal.y.max(cell.outward().y) < least_level;
        // The normal of a stair's cell leans towards the treads around it.
        let is_on_stair = || cell.normal.y > STAIR_LEAN && self.is_on_stair(level, cell, least_level);
        if room < self.least || (is_steep && !is_on_stair()) {
            return f32::INFINITY;
        }
        let crouch = (1.0 - room / self.preferred).max(0.0);
        let wanted_breadth = (NARROW_SHARE * self.width / (BREADTH_SPAN * nav.spacing)).min(0.8);
        // Squared, because the top of a thin wall measures a little narrow, and is no wire.
        let lack = (1.0 - cell.breadth / wanted_breadth).max(0.0);
        let narrowness = lack * lack;
        let bend = cell.bend.min(SHARPEST_BEND);
        let edge = OVER_EDGE * f32::from(least_level > 0.0 && self.is_over_edge(level, cell));
        cell.cost * (1.0 + BEND_COST * bend + CROUCH_COST * crouch + NARROW_COST * narrowness + edge)
    }
}

/// Each [`Ways`] follows from the volume, its level and the agent alone, so remembering them changes no result.
#[derive(Default)]
pub(crate) struct WaysCache(Mutex<Vec<(Kind, Slot)>>);

impl Clone for WaysCache {
    /// The two share what is filled, until either is mended.
    fn clone(&self) -> Self {
        let known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        Self(Mutex::new(known.iter().map(|(kind, slot)| (*kind, Arc::new((**slot).clone()))).collect()))
    }
}

/// Filled outside the cache's lock, so that one kind's first plan does not hold up the others.
type Slot = Arc<OnceLock<Arc<Ways>>>;

/// What an agent makes of one cell.
#[derive(Clone, Copy)]
pub(crate) struct Stop {
    /// The cell's own, copied so that a search reads one small record.
    pub position: Vec3,
    /// Per metre; infinite where it cannot stand.
    pub cost: f32,
    /// `NONE` where it cannot stand.
    pub cluster: u32,
    /// The hub that stands for it: itself, or a neighbour in its cluster.
    pub hub: u32,
    /// Whether it may take every link from here, as mostly it may.
    is_open: bool,
    /// Whether its body does not fit along some link from here.
    is_hemmed: bool,
}

impl Stop {
    const UNKNOWN: Self = Self {
        position: Vec3::ZERO,
        cost: f32::NAN,
        cluster: NONE,
        hub: NONE,
        is_open: false,
        is_hemmed: false,
    };

    /// The cost of walking to a neighbour, tolls aside.
    #[inline]
    pub fn cost_to(&self, other: &Self) -> f32 {
        self.position.distance(other.position) * 0.5 * (self.cost + other.cost)
    }
}

#[derive(Clone)]
pub(crate) struct Ways {
    kind: Kind,
    fits: Vec<Fit>,
    pub stops: Vec<Stop>,
    /// By number, with those that are not in use.
    pub clusters: Vec<Cluster>,
    patches: Patches,
    crossings: Lists<(u32, f32)>,
    /// For an agent that keeps off walls, all cells as links join them. Its floor inside a pillar looks like any
    /// other: it is the walls around that tell.
    shells: Option<Patches>,
    /// Landmarks depend on the whole level, so only one that has never changed has them.
    pub has_landmarks: bool,
    pub hubs: Hubs,
    pub leaps: crate::leap::LeapCache,
    /// The lowest cost of any fixed part, which scales estimates.
    pub cheapest: f32,
    /// The cosine of the steepest ground.
    least_level: f32,
    least_clearance: u8,
    widest_gap: u8,
    /// For an agent that keeps off walls.
    pub highest_step: Option<f32>,
    /// For each cell that is hemmed, the far ends of the links that its body does not fit along.
    closed_links: BTreeMap<u32, Vec<u32>>,
}

impl NavVolume {
    /// `None` for an agent that is not valid, or a level that is not this volume's.
    pub(crate) fn ways_for(&self, level: &Level, agent: &Agent) -> Option<Arc<Ways>> {
        let kind = (agent.is_valid() && self.serves(level)).then(|| Kind::of(agent, self.height))?;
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
        Some(slot.get_or_init(|| Arc::new(Ways::new(self, kind))).clone())
    }

    pub(crate) fn mend_ways(&mut self, change: &Change, set: &mut Set) {
        let mut cache = std::mem::take(&mut self.ways);
        for (_, slot) in cache.0.get_mut().unwrap_or_else(PoisonError::into_inner) {
            if let Some(ways) = Arc::make_mut(slot).get_mut() {
                Arc::make_mut(ways).mend(self, change, set);
            }
        }
        self.ways = cache;
    }
}

impl Ways {
    fn new(nav: &NavVolume, kind: Kind) -> Self {
        let level = &nav.site().level;
        let least_level =
            kind.max_slope.map_or(f32::MIN, |slope| libm::cosf(slope.min(std::f32::consts::PI)) - 1e-3);
        // An upright body needs its height above it, which is checked apart, and only its girth beside it.
        let beside = if kind.height > 0.0 { kind.least.min(kind.girth) } else { kind.least };
        let parts = level.fixed_triangles().map(|(_, part)| level.settings(part));
        let mut ways = Self {
            kind,
            fits: Vec::new(),
            stops: Vec::new(),
            clusters: Vec::new(),
            patches: Patches::default(),
            crossings: Lists::default(),
            shells: (least_level > 0.0).then(Patches::default),
            has_landmarks: false,
            hubs: Hubs::new(nav),
            leaps: Default::default(),
            cheapest: parts.filter(|part| part.grip).map(|part| part.cost).reduce(f32::min).unwrap_or(1.0),
            least_level,
            least_clearance: (255.0 * beside / nav.height) as u8,
            widest_gap: (255.0 * kind.stride / (MEASURED_HEIGHTS * nav.height)).ceil() as u8,
            highest_step: (least_level > 0.0).then_some(kind.step),
            closed_links: BTreeMap::new(),
        };
        ways.mend(
            nav,
            &Change { altered: nav.all_cells().collect(), ..Change::default() },
            &mut Set::default(),
        );
        if level.revision() == 0 {
            ways.place_landmarks();
        }
        ways
    }

    /// Prices the cells near a change again, and makes the clusters and hubs of the blocks in which anything differs.
    fn mend(&mut self, nav: &NavVolume, change: &Change, set: &mut Set) {
        (self.has_landmarks, self.leaps) = Default::default();
        self.stops.resize(nav.cells.len(), Stop::UNKNOWN);
        let repriced = self.price(nav, change, set);

        set.reset(nav.cells.len());
        if change.altered.len() == nav.numbers.in_use() {
            set.extend(nav.all_cells());
        } else {
            whole_blocks(nav, change.altered.iter().chain(&change.removed).chain(&repriced), set);
        }
        let clusters = self.mend_clusters(nav, set, &change.removed);
        self.mend_hubs(nav, set, &change.removed, &clusters);
    }

    #[inline]
    pub fn stop(&self, cell: u32) -> &Stop {
        &self.stops[cell as usize]
    }

    /// The cells that the agent can step to from one it can use, each with the toll of the step.
    #[inline]
    pub fn steps<'a>(&'a self, nav: &'a NavVolume, from: u32) -> impl Iterator<Item = (u32, f32)> + 'a {
        let is_open = self.stop(from).is_open;
        nav.links
            .of(from)
            .iter()
            .filter(move |link| is_open || self.allows(nav, from, link))
            .map(move |link| (link.to, self.toll_of(nav, link)))
    }

    /// The toll of the step between two cells; `None` if the agent has no such step.
    #[inline]
    pub fn toll(&self, nav: &NavVolume, from: u32, to: u32) -> Option<f32> {
        let link = nav.links.of(from).iter().find(|link| link.to == to)?;
        self.may_take(nav, from, link).then(|| self.toll_of(nav, link))
    }

    #[inline]
    pub fn may_take(&self, nav: &NavVolume, from: u32, link: &Link) -> bool {
        self.stop(from).is_open || self.allows(nav, from, link)
    }

    #[inline]
    pub fn toll_of(&self, nav: &NavVolume, link: &Link) -> f32 {
        let toll = f32::from(link.toll) * if link.toll >= HAIRPIN.0 { HAIRPIN.1 } else { 1.0 };
        TOLL_UNIT * nav.height * self.cheapest * toll
    }

    #[inline]
    fn allows(&self, nav: &NavVolume, from: u32, link: &Link) -> bool {
        link.clearance >= self.least_clearance
            && link.gap <= self.widest_gap
            && self.stop(link.to).cost.is_finite()
            && !(self.stop(from).is_hemmed && self.closed_links[&from].contains(&link.to))
            && self.highest_step.is_none_or(|step| {
                let (a, b) = (nav.cell(from), nav.cell(link.to));
                let across = b.surface() - a.surface();
                // A ramp may rise by more, but then neither end stands out from the other's plane.
                let ledge = across.dot(a.outward()).abs().max(across.dot(b.outward()).abs());
                across.y.abs().min(ledge) <= step
            })
    }
}

/// Adds to a set all that shares a block with any of `cells`.
fn whole_blocks<'a>(nav: &NavVolume, cells: impl Iterator<Item = &'a u32>, set: &mut Set) {
    let (site, mut blocks, mut last) = (nav.site(), BTreeMap::<Key, BTreeSet<Key>>::new(), None);
    let block_of = |cell: u32| site.tiling.block_of(nav.cell(cell).surface());
    for block in cells.map(|&cell| block_of(cell)) {
        if last.replace(block) != Some(block) {
            blocks.entry(site.tiling.tile_over(block)).or_default().insert(block);
        }
    }
    for (tile, blocks) in blocks.iter().filter_map(|(key, blocks)| Some((site.tiles.get(key)?, blocks))) {
        set.extend(tile.cells.iter().copied().filter(|&cell| blocks.contains(&block_of(cell))));
    }
}
