//! From a point in space to a place on the level, and the cell that stands over it.

use std::num::NonZero;

use glam::Vec3;
use legwork_surface::{Level, Surface};

use crate::{
    Agent, NavVolume,
    bounds::Bounds,
    stance::{LIFT, Stance},
    ways::Ways,
};

/// Cells that the kd-tree proposes: the nearest few on each face of a corner, on both sides.
const PROPOSED: NonZero<usize> = NonZero::new(24).unwrap();
/// Spacings within which cells are tried when none stands over the nearest point, before all are.
const FURTHER: f32 = 8.0;
/// Heights: a point further than this from a face says which side of it is meant.
const CLEARLY_OFF: f32 = 0.4;
/// A cell is on a side of a face if their normals have a cosine above this.
const SAME_SIDE: f32 = 0.3;
/// Heights: how far inside the rim of a floor one who keeps off walls stands.
const BRINK: f32 = 0.5;
/// A region of fewer cells is a pocket, to be passed over for a neighbour that leads somewhere.
const POCKET: u32 = 8;
/// In spacings: the handicap of a cell that does not lead where it should, and of one that is up or down a step too
/// high for the agent. The second is worse, since a path from there begins with a climb that cannot be made.
const ASTRAY: f32 = 4.0;
const OFF_LEVEL: f32 = 12.0;

/// A point on the level, with the side of it that a walker stands on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Spot {
    /// On the surface.
    pub point: Vec3,
    /// Of unit length, away from the surface.
    pub normal: Vec3,
}

impl Spot {
    /// A spot from its parts. As a [`Location`] it may be rough: a walker's position and up will do.
    pub fn new(point: Vec3, normal: Vec3) -> Self {
        Self { point, normal }
    }
}

/// Where a path starts or ends, made from a `Vec3` or a [`Spot`]. A bare point stands for the nearest
/// point of the level. A spot also says which way is up, which tells a slot's floor from its roof.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Location {
    pub(crate) point: Vec3,
    pub(crate) up: Option<Vec3>,
}

impl From<Vec3> for Location {
    fn from(point: Vec3) -> Self {
        Self { point, up: None }
    }
}

impl From<Spot> for Location {
    fn from(spot: Spot) -> Self {
        Self { point: spot.point, up: spot.normal.try_normalize() }
    }
}

/// A spot, and a cell from which it can be seen.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Berth {
    pub spot: Spot,
    pub cell: u32,
    /// Whether the spot is the place asked for, or as good as; if not, the agent cannot stand there.
    pub is_as_asked: bool,
}

impl NavVolume {
    /// The nearest point of the level, on the side that is open to a walker. Where the agent cannot
    /// stand there, the nearest cell on which it can. `None` if there is none, or the input is not valid.
    pub fn snap(&self, level: &Level, agent: &Agent, place: impl Into<Location>) -> Option<Spot> {
        let view = self.view(level)?;
        let [best, _] =
            self.berths(view.baked, &*self.ways_for(level, agent)?, view.place(place.into()), None);
        best.map(|berth| view.spot(berth.spot))
    }

    pub(crate) fn berth_at(&self, cell: u32, is_as_asked: bool) -> Berth {
        Berth { spot: Spot::new(self.cell(cell).surface(), self.cell(cell).outward()), cell, is_as_asked }
    }

    /// The likelier side of a place, and the other if that could be meant as well. Cells of the region
    /// `home` are preferred.
    pub(crate) fn berths(
        &self,
        level: &Level,
        ways: &Ways,
        place: Location,
        home: Option<u32>,
    ) -> [Option<Berth>; 2] {
        let Some(touch) = self.touch(level, place) else { return [None; 2] };
        let step = ways.highest_step.filter(|_| place.up.is_none());
        let touch = step.and_then(|step| self.back_from_brink(level, touch, step)).unwrap_or(touch);
        let near = self.cells_near(touch.surface, PROPOSED, self.berth_reach());
        let side = |normal| {
            let spot = Spot::new(touch.surface, normal);
            let cell = level.grips(touch.part).then(|| self.cell_over(level, ways, &near, spot, home))??;
            Some(Berth { spot, cell, is_as_asked: true })
        };
        let is_solid = |berth: &Berth| ways.is_solid(berth.cell);
        let facing = side(touch.up);
        let is_side_given = place.up.is_some() || touch.radius > CLEARLY_OFF * self.height;
        if facing.is_some_and(|berth| place.up.is_some() || (is_side_given && !is_solid(&berth))) {
            return [facing, None];
        }
        // Behind a face there is usually the inside of something. It will do only for want of a front.
        let behind = if place.up.is_some() { None } else { side(-touch.up) };
        let rank = |berth: &Berth| {
            let (region, size) = (ways.region_of(berth.cell), ways.region_size(berth.cell));
            (region == home, !is_solid(berth), berth.spot.normal.y > SAME_SIDE, size)
        };
        match (facing, behind) {
            (Some(a), Some(b)) if rank(&b) > rank(&a) => [behind, facing],
            (Some(_), Some(_)) => [facing, behind],
            (Some(only), None) | (None, Some(only))
                if !is_solid(&only) || ways.region_of(only.cell) == home =>
            {
                [Some(only), None]
            }
            _ => [self.nearest_berth(ways, touch.surface, home).or(facing).or(behind), None],
        }
    }

    /// The point of the level that a place stands for.
    fn touch(&self, level: &Level, place: Location) -> Option<Stance> {
        let probe = place.point + place.up.unwrap_or(Vec3::ZERO) * (LIFT * self.height);
        let hit = level.nearest(probe, f32::INFINITY)?;
        let nearest = Stance::touching(&hit, probe);
        let Some(up) = place.up.filter(|&up| !nearest.is_underfoot(up)) else {
            let is_off = nearest.radius > CLEARLY_OFF * self.height;
            return Some(Stance { up: if is_off { nearest.up } else { hit.normal }, ..nearest });
        };
        let ground = level.cast(probe, probe - up * (2.0 * self.height + nearest.radius));
        Some(ground.map_or(nearest, |hit| Stance {
            surface: hit.point,
            up: hit.normal,
            radius: hit.distance,
            part: hit.part,
        }))
    }

    /// A point beyond a floor touches its rim from the side, where only a climber could be. This is the floor just
    /// inside that rim, if there is a drop of more than `step` from it.
    fn back_from_brink(&self, level: &Level, touch: Stance, step: f32) -> Option<Stance> {
        let (out, lift) = (touch.up.with_y(0.0).try_normalize()?, Vec3::Y * (BRINK * self.height));
        let (beyond, inside) = (touch.surface + out * (0.5 * lift.y), touch.surface - out * lift.y);
        if level.cast(beyond + lift, beyond - Vec3::Y * step).is_some()
            || level.cast(beyond + lift, inside + lift).is_some()
        {
            return None;
        }
        let floor = level.cast(inside + lift, inside - lift).filter(|floor| floor.normal.y > SAME_SIDE)?;
        Some(Stance { surface: floor.point, up: floor.normal, radius: lift.y, part: floor.part })
    }

    /// The best of the proposed cells that the level confirms: nothing lies between it and the spot.
    fn cell_over(
        &self,
        level: &Level,
        ways: &Ways,
        near: &[u32],
        spot: Spot,
        home: Option<u32>,
    ) -> Option<u32> {
        let mut ranked = [(f32::INFINITY, 0); PROPOSED.get()];
        for (slot, &index) in ranked.iter_mut().zip(near) {
            let (cell, Some(region)) = (self.cell(index), ways.region_of(index)) else { continue };
            let (apart, cosine) = (cell.surface().distance(spot.point), cell.outward().dot(spot.normal));
            if cosine > SAME_SIDE && apart < self.berth_reach() {
                let is_astray = home.map_or(ways.region_size(index) < POCKET, |home| home != region);
                let way = cell.surface() - spot.point;
                let is_off_level =
                    ways.highest_step.is_some_and(|step| way.y.abs().min(way.dot(spot.normal).abs()) > step);
                let handicap = ASTRAY * f32::from(is_astray) + OFF_LEVEL * f32::from(is_off_level);
                *slot = (apart + self.spacing * (1.0 - cosine + handicap), index);
            }
        }
        ranked.sort_by_key(|&(rank, _)| rank.to_bits());
        let lifted = spot.point + spot.normal * (LIFT * self.height);
        let mut cells = ranked.iter().take_while(|(rank, _)| rank.is_finite()).map(|&(_, cell)| cell);
        // A spot at the foot of a wall lies in that wall's plane, so the line stops just short of it.
        let is_in_sight =
            |from: Vec3| level.cast(from, lifted.move_towards(from, 0.1 * LIFT * self.height)).is_none();
        cells.find(|&cell| is_in_sight(self.cell(cell).position))
    }

    /// The furthest that a point of open surface lies from a cell's: into a corner, from a lattice's far side.
    fn berth_reach(&self) -> f32 {
        1.5 * self.height + self.spacing
    }

    /// The nearest usable cell that is not inside a solid. A point that is covered, as by a crate, does not mean
    /// the underside of its floor while there is anywhere else.
    fn nearest_berth(&self, ways: &Ways, point: Vec3, home: Option<u32>) -> Option<Berth> {
        let rank = |index: u32| {
            let (region, cell) = (ways.region_of(index)?, self.cell(index));
            let is_open = Some(region) == home || !ways.is_solid(index);
            let way = cell.surface() - point;
            let is_underside = cell.outward().y < -SAME_SIDE && way.dot(cell.outward()) > LIFT * self.height;
            is_open.then(|| (is_underside, way.length().to_bits(), cell.order(), index))
        };
        let reach = FURTHER * self.spacing;
        let nearby = self.cells_in(Bounds::at(point).padded(reach)).filter_map(rank).min();
        let nearby = nearby.filter(|best| !best.0 && f32::from_bits(best.1) < reach);
        let (_, apart, _, cell) = nearby.or_else(|| self.all_cells().filter_map(rank).min())?;
        Some(self.berth_at(cell, f32::from_bits(apart) < self.spacing))
    }
}
