//! Random places: where a crowd starts, and where a wanderer goes next.

use fastrand::Rng;
use glam::{Quat, Vec3};
use legwork_surface::{Level, Surface};

use crate::{
    Agent, Location, NavVolume, Spot,
    bake::Grid,
    graph::{Closed, Offers},
    locate::Berth,
    stance::Stance,
    ways::{Ways, fits},
};

/// A cell that costs up to this many times its part is roomy and flat enough to stop on.
const COMFORTABLE: f32 = 2.0;
/// The shortest stroll, as a share of the radius, so that a wanderer gets somewhere between turns.
const SHORTEST_STROLL: f32 = 0.3;
/// How much a stroll shuns a dear cell, as the cosine it gives up to avoid one of twice the cost.
const SHYNESS: f32 = 0.15;
/// The cosine between two normals below which they are of the two sides of a slab.
const FAR_SIDE: f32 = -0.3;
/// The spots that are tried for each of a scatter's.
const DARTS: usize = 12;
/// Bounds the work of one stroll, however large the radius.
const MOST_STEPS: usize = 1024;

impl NavVolume {
    /// `count` spots spread evenly by area over the surface that is within `radius` of `around` on foot.
    /// They are the agent's width apart, and out of corners and tight places, while there is room for that. None is
    /// on the far side of the face that `around` is on. Empty if the agent can stand nowhere.
    pub fn scatter(
        &self,
        level: &Level,
        agent: &Agent,
        around: impl Into<Location>,
        radius: f32,
        seed: u64,
        count: usize,
    ) -> Vec<Spot> {
        let Some((view, ways)) = self.view(level).zip(self.ways_for(level, agent)) else { return Vec::new() };
        let level = view.baked;
        let [Some(home), _] = self.berths(level, &ways, view.place(around.into()), None) else {
            return Vec::new();
        };
        let mut cells = self.cells_within(&ways, &home, radius);
        cells.retain(|&cell| {
            let (cell, Spot { point, normal }) = (self.cell(cell), home.spot);
            cell.outward().dot(normal) > FAR_SIDE || (cell.position - point).dot(normal) > 0.0
        });
        if cells.is_empty() {
            return vec![view.spot(home.spot); count];
        }
        if cells.iter().filter(|&&cell| self.is_comfortable(&ways, cell)).count()
            >= count.min(cells.len().div_ceil(2))
        {
            cells.retain(|&cell| self.is_comfortable(&ways, cell));
        }
        let mut random = Rng::with_seed(seed);
        let mut spot = |index: usize| {
            // A shuffle as it goes: no cell is used twice until all have been used.
            let slot = index % cells.len();
            let other = random.u32(slot as u32..cells.len() as u32);
            cells.swap(slot, other as usize);
            let spot = self.spot_in(level, cells[slot], &mut random);
            if spot.point.distance(home.spot.point) <= radius {
                spot
            } else {
                self.berth_at(cells[slot], true).spot
            }
        };
        let mut thrown = 0..;
        let dart = |_| {
            let mut tries = thrown.by_ref().take(DARTS).map(&mut spot);
            let first = tries.next().unwrap_or(home.spot);
            std::iter::once(first).chain(tries).find(|&spot| fits(level, agent, spot)).unwrap_or(first)
        };
        let spots = spaced((0..count.saturating_mul(DARTS)).map(dart), agent.width.max(agent.least), count);
        spots.into_iter().map(|spot| view.spot(spot)).collect()
    }

    /// One spot within `radius` of `around`, on foot as well as through the air: the end of a stroll
    /// in a direction that `random` decides. `None` if there is nowhere else to go.
    pub fn pick(
        &self,
        level: &Level,
        agent: &Agent,
        around: impl Into<Location>,
        radius: f32,
        random: u64,
    ) -> Option<Spot> {
        let (view, ways) = (self.view(level)?, self.ways_for(level, agent)?);
        let [home, _] = self.berths(view.baked, &ways, view.place(around.into()), None);
        let (home, mut random) = (home?, Rng::with_seed(random));
        let mut left = radius * (SHORTEST_STROLL + (1.0 - SHORTEST_STROLL) * random.f32().sqrt());
        let (mut at, mut best) = (home.cell, None);
        let mut heading = tangent(self.cell(at).normal, &mut random);
        for _ in 0..MOST_STEPS {
            let here = self.cell(at);
            let appeal = |(to, _): (u32, f32)| {
                let ahead = (ways.stop(to).position - here.position).normalize_or_zero().dot(heading);
                (ahead - SHYNESS * (ways.stop(to).cost / ways.stop(at).cost - 1.0).max(0.0), to)
            };
            let Some((appeal, to)) = ways.steps(self, at).map(appeal).max_by(|a, b| a.0.total_cmp(&b.0))
            else {
                break;
            };
            let there = self.cell(to);
            left -= here.position.distance(there.position).max(0.5 * self.spacing);
            if appeal <= 0.0 {
                heading = tangent(here.normal, &mut random);
            } else if there.surface().distance(home.spot.point) <= radius {
                (at, heading) = (
                    to,
                    Quat::from_rotation_arc(
                        here.normal.normalize_or(Vec3::Y),
                        there.normal.normalize_or(Vec3::Y),
                    ) * heading,
                );
                let is_no_worse = self.is_comfortable(&ways, to)
                    || best.is_none_or(|best| ways.stop(to).cost <= ways.stop(best).cost);
                best = if is_no_worse && to != home.cell { Some(to) } else { best };
            }
            if left <= 0.0 {
                break;
            }
        }
        best.map(|cell| view.spot(self.berth_at(cell, true).spot))
    }

    /// The cells that a walk of at most `radius` reaches, in the order of their places.
    fn cells_within(&self, ways: &Ways, home: &Berth, radius: f32) -> Vec<u32> {
        let surface = |cell: u32| self.cell(cell).surface();
        // No walk is shorter than the straight line, so the flood need not leave this ball.
        let is_near = |to: u32| surface(to).distance(home.spot.point) <= radius;
        let steps = |from, offers: &mut Offers<'_, u32>| {
            for (to, _) in ways.steps(self, from) {
                if offers.is_open(to) && is_near(to) {
                    // Round an edge the body travels further than the feet, and across a corner less far.
                    let step = surface(from).distance(surface(to));
                    offers.push(to, step.max(self.cell(from).position.distance(self.cell(to).position)));
                }
            }
        };
        let (mut closed, first) =
            (Closed::default(), [(home.cell, home.spot.point.distance(surface(home.cell)))]);
        closed.reset(self.cells.len());
        let walks = closed.dijkstra(&first, usize::MAX, steps);
        let mut cells: Vec<u32> =
            walks.filter(|&(_, walked)| walked <= radius).map(|(cell, _)| cell).collect();
        cells.sort_by_cached_key(|&cell| self.cell(cell).order());
        cells
    }

    fn is_comfortable(&self, ways: &Ways, cell: u32) -> bool {
        ways.stop(cell).cost <= COMFORTABLE * self.cell(cell).cost
    }

    /// A point of the surface somewhere under a cell's empty ball, so that a crowd does not stand in rows.
    fn spot_in(&self, level: &Level, index: u32, random: &mut Rng) -> Spot {
        let cell = self.cell(index);
        let aside =
            tangent(cell.outward(), random) * (0.5 * cell.clearance.min(self.spacing) * random.f32().sqrt());
        Stance::below(level, cell.position + aside, cell.outward(), cell.clearance)
            .filter(|stance| stance.up.dot(cell.outward()) > 0.95 && level.grips(stance.part))
            .map_or(self.berth_at(index, true).spot, |stance| Spot::new(stance.surface, stance.up))
    }
}

/// `count` of the `darts`, by dart throwing (Cook 1986). Where they cannot be `apart`, they are as far as they can.
fn spaced(darts: impl Iterator<Item = Spot>, apart: f32, count: usize) -> Vec<Spot> {
    let (mut spots, mut missed, mut grid) = (Vec::with_capacity(count), Vec::new(), Grid::new(apart));
    let mut throw = |spot: Spot, apart: f32, spots: &mut Vec<Spot>| {
        let is_near = |other: u32| spots[other as usize].point.distance(spot.point) < apart;
        let has_room = spots.len() < count && !grid.any_near(spot.point, is_near);
        if has_room {
            grid.add(spot.point);
            spots.push(spot);
        }
        has_room
    };
    for spot in darts {
        if spots.len() == count {
            return spots;
        }
        missed.extend((!throw(spot, apart, &mut spots)).then_some(spot));
    }
    for share in [0.75, 0.5] {
        missed.retain(|&spot| !throw(spot, share * apart, &mut spots));
    }
    missed.truncate(count - spots.len());
    spots.extend(missed);
    spots
}

/// A random direction square to `normal`.
fn tangent(normal: Vec3, random: &mut Rng) -> Vec3 {
    let (across, along) = normal.normalize_or(Vec3::Y).any_orthonormal_pair();
    let (sin, cos) = libm::sincosf(std::f32::consts::TAU * random.f32());
    across * cos + along * sin
}
