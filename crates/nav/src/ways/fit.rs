//! What the bake cannot tell of an agent, and the level is asked: whether a tall or broad body fits over a cell,
//! and whether a steep cell lies on a stair.

use glam::Vec3;
use legwork_surface::{Level, Surface};

use super::{Kind, Stop, Ways};
use crate::bake::{Change, REACH};
use crate::stance::LIFT;
use crate::store::Set;
use crate::{Agent, Cell, NavVolume, Spot};

/// The cosine from the vertical within which a body stands plumb, and not square to its ground.
const PLUMB: f32 = 0.6;
/// In girths: the least height of a body's lowest ball, which keeps it off a slope.
const LOWEST: f32 = 1.5;
/// The balls that stand for a body, one above another, as it is swept along a link.
const BALLS: u8 = 3;
/// Multiplies the cost of a cell that has a link closed to the body. Smoothing cuts corners, so paths keep away.
const BRUSHING: f32 = 2.5;
const MOST_RINGS: f32 = 3.0;
/// A cell whose normal points up by less than this may be on an edge. The ground is looked for so many of its
/// clearances out from there, and this share of the highest step down.
const LEANING: f32 = 0.95;
const BEYOND: f32 = 0.2;
const EASY_STAIR: f32 = 0.7;

/// Whether an upright body that is stood on a spot is clear of the level. A cell only vouches for the line through
/// its own centre, which at the foot of a wall is not over its surface.
pub(crate) fn fits(level: &Level, agent: &Agent, spot: Spot) -> bool {
    // One that keeps off walls stands plumb on a riser too.
    let is_plumb = spot.normal.y > PLUMB || agent.max_slope.is_some_and(|slope| libm::cosf(slope) > PLUMB);
    let up = if is_plumb { Vec3::Y } else { spot.normal };
    let [bottom, top] =
        [LOWEST * agent.girth, agent.height - agent.girth].map(|height| spot.point + up * height);
    agent.girth == 0.0 || level.nearest_to_segment(bottom, top, agent.girth).is_none()
}

/// What a cell is to an agent, whatever its neighbours are.
#[derive(Clone, Copy, Default)]
pub(super) struct Fit {
    /// Per metre; infinite where it cannot stand.
    cost: f32,
    /// Whether the level is near enough to its body to close a link.
    is_tight: bool,
}

impl Kind {
    /// In metres: nothing further from a cell's surface has a say in its fit, or in that of its links.
    fn influence(&self, nav: &NavVolume) -> Option<f32> {
        let body = (self.height > 0.0).then_some(self.height + self.girth + REACH * nav.spacing);
        let stairs = self.max_slope.map(|_| self.step);
        body.into_iter().chain(stairs).reduce(f32::max).map(|reach| reach + 2.0 * nav.height)
    }

    /// The line within a body that stands on a cell, above the ball that the bake found empty.
    fn upper_body(&self, nav: &NavVolume, cell: &Cell) -> Option<[Vec3; 2]> {
        let up = if cell.normal.y > PLUMB { Vec3::Y } else { cell.outward() };
        let top = self.height - self.girth;
        let bottom = (2.0 * nav.height).max(LOWEST * self.girth).min(top);
        (top > nav.height).then(|| [bottom, top].map(|height| cell.position + up * (height - cell.clearance)))
    }

    /// Whether a cell leans out from an edge that is higher than an easy stair.
    pub(super) fn is_over_edge(&self, level: &Level, cell: &Cell) -> bool {
        let beyond = cell.surface() + cell.outward() * (BEYOND * cell.clearance);
        let foot = beyond.with_y(cell.surface().y - EASY_STAIR * self.step);
        cell.outward().y < LEANING && level.cast(beyond, foot).is_none()
    }

    /// Whether a cell that is too steep lies on the edge or the riser of a step that the agent can climb.
    pub(super) fn is_on_stair(&self, level: &Level, cell: &Cell, least_level: f32) -> bool {
        let (point, out) = (cell.surface(), cell.outward().with_y(0.0).normalize_or_zero());
        let (margin, reach) = (LIFT * cell.clearance, Vec3::Y * self.step);
        let tread = |from: Vec3, to: Vec3| {
            level.cast(from, to).filter(|hit| hit.normal.y >= least_level && level.grips(hit.part))
        };
        let (before, beyond) = (point + out * margin, point - out * margin);
        let Some(below) = tread(before, before - reach).filter(|_| cell.outward().y > -LIFT) else {
            return false;
        };
        // From inside a wall that is hollow, its own floor would pass for a tread.
        let over = beyond.with_y(below.point.y) + reach;
        level.cast(over + out * (2.0 * margin), over).is_none()
            && tread(over, beyond - Vec3::Y * margin).is_some()
    }
}

impl Ways {
    /// Sets the cost of every cell that a change can have reached, and which of its links are open. Returns those
    /// for which either differs.
    pub(super) fn price(&mut self, nav: &NavVolume, change: &Change, set: &mut Set) -> Vec<u32> {
        let (level, kind) = (&nav.site().level, self.kind);
        self.fits.resize(nav.cells.len(), Fit::default());
        change.removed.iter().for_each(|cell| _ = self.closed_links.remove(cell));
        set.reset(nav.cells.len());
        set.extend(change.altered.iter().copied());
        if let Some(reach) = kind.influence(nav) {
            change.touched.iter().for_each(|touched| set.extend(nav.cells_in(touched.padded(reach))));
        }
        set.nodes().iter().for_each(|&cell| self.fits[cell as usize] = self.fit(nav, level, nav.cell(cell)));

        // A broad body's feet keep off what has no grip, where there is room: a ring of cells for each spacing that
        // they spread beyond its ball.
        let rings = ((0.5 * kind.width - nav.height) / nav.spacing).ceil().clamp(0.0, MOST_RINGS) as u32;
        let spread = if set.len() == nav.numbers.in_use() { 0 } else { rings.max(1) };
        let rim = set.grow(0, spread, |cell| nav.around(cell));
        let reached = set.len();
        set.grow(rim, spread, |cell| nav.around(cell));
        let shyness = rings_short_of_grip(nav, set, rings);

        let mut repriced = Vec::new();
        for (&cell, left) in set.nodes()[..reached].iter().zip(shyness) {
            let closed = self.closed_from(nav, level, cell);
            let is_hemmed = !closed.is_empty();
            let feet = 1.0 + BRUSHING * left as f32 / rings.max(1) as f32;
            let cost = self.fits[cell as usize].cost * if is_hemmed { BRUSHING } else { 1.0 } * feet;
            let stop = &mut self.stops[cell as usize];
            let were_closed = if stop.is_hemmed { self.closed_links.remove(&cell) } else { None };
            if stop.cost != cost || were_closed.unwrap_or_default() != closed {
                repriced.push(cell);
            }
            *stop = Stop { position: nav.cell(cell).position, cost, is_hemmed, ..*stop };
            self.closed_links.extend(is_hemmed.then_some((cell, closed)));
        }
        for &cell in &set.nodes()[..reached] {
            self.stops[cell as usize].is_open =
                nav.links.of(cell).iter().all(|link| self.allows(nav, cell, link));
        }
        repriced
    }

    fn fit(&self, nav: &NavVolume, level: &Level, cell: &Cell) -> Fit {
        let (kind, cost) = (&self.kind, self.kind.cost(nav, level, cell, self.least_level));
        // Whatever is in the way of a link is this near to one of its ends.
        let range = kind.girth + 0.5 * REACH * nav.spacing;
        match kind.upper_body(nav, cell).filter(|&body| cost.is_finite() && touches(level, body, range)) {
            Some(body) if touches(level, body, kind.girth) => Fit { cost: f32::INFINITY, is_tight: false },
            body => Fit { cost, is_tight: body.is_some() },
        }
    }

    /// The far ends of the links along which the body would touch the level.
    fn closed_from(&self, nav: &NavVolume, level: &Level, from: u32) -> Vec<u32> {
        let (kind, own) = (&self.kind, self.fits[from as usize]);
        let is_closed = |&to: &u32| {
            let other = self.fits[to as usize];
            if !(other.cost.is_finite() && (own.is_tight || other.is_tight)) {
                return false;
            }
            // Both ends must come to one answer.
            let mut ends = [from, to].map(|cell| nav.cell(cell));
            ends.sort_by_key(|cell| cell.order());
            let [Some(a), Some(b)] = ends.map(|cell| kind.upper_body(nav, cell)) else { return false };
            let mut shares = (0..BALLS).map(|ball| f32::from(ball) / f32::from(BALLS - 1));
            shares
                .any(|share| touches(level, [a, b].map(|[bottom, top]| bottom.lerp(top, share)), kind.girth))
        };
        if kind.height > 0.0 && own.cost.is_finite() {
            nav.around(from).filter(is_closed).collect()
        } else {
            Vec::new()
        }
    }
}

fn touches(level: &Level, [from, to]: [Vec3; 2], radius: f32) -> bool {
    level.nearest_to_segment(from, to, radius).is_some()
}

/// For each cell of a set: `rings` if it is next to one with no grip, one less if it is next to that, and so on to zero.
fn rings_short_of_grip(nav: &NavVolume, set: &Set, rings: u32) -> Vec<u32> {
    let (mut short, mut front) = (vec![0; set.len()], set.nodes().to_vec());
    front.retain(|&cell| nav.cell(cell).cost.is_infinite());
    for left in (1..=rings).rev() {
        for cell in std::mem::take(&mut front).into_iter().flat_map(|cell| nav.around(cell)) {
            if let Some(place) = set.place_of(cell).filter(|&place| short[place as usize] == 0) {
                short[place as usize] = left;
                front.push(cell);
            }
        }
    }
    short
}
