//! From a point to a place in the air, and random places near one.

use fastrand::Rng;
use glam::Vec3;
use legwork_surface::{Level, Surface};

use super::{Air, ROOMY, SAFE, octree::roomiest};

/// Clearances: a point nearer to a face than this lies on it, and could mean either side.
const ON_FACE: f32 = 0.02;
/// How far from a place with no room the air that stands for it may be, in smallest cubes.
const NEARBY: i32 = 3;
/// The height of the space that random places fill, over its width: fliers climb less than they travel.
const FLATNESS: f32 = 0.5;
/// Random places tried before giving up. A room that fills a twentieth of the space fails once in 700.
const MOST_TRIES: usize = 128;

/// A point in the air, and a cell that a clear line joins it to.
#[derive(Clone, Copy, Debug)]
pub(super) struct Perch {
    pub point: Vec3,
    pub cell: u32,
}

impl Air {
    pub(super) fn pick(&self, level: &Level, around: Vec3, radius: f32, random: u64) -> Option<Vec3> {
        let mut random = Rng::with_seed(random);
        let mut sample = |radius: f32| loop {
            let offset = Vec3::from_array([(); 3].map(|()| 2.0 * random.f32() - 1.0));
            if offset.length_squared() <= 1.0 {
                return around + offset * Vec3::new(radius, FLATNESS * radius, radius);
            }
        };
        (0..MOST_TRIES).find_map(|attempt| {
            // Later tries look nearer, for a flier in a room far smaller than the radius.
            let reach = radius / (1 + attempt / 16).pow(2) as f32;
            let (point, via) = (sample(reach), sample(reach));
            let is_round_a_corner = || {
                around.distance(via) + via.distance(point) <= radius
                    && self.is_clear(level, around, via)
                    && self.is_clear(level, via, point)
            };
            let is_near = point.is_finite()
                && self.confined(point) == point
                && (self.is_clear(level, around, point) || is_round_a_corner());
            is_near.then(|| self.perch_at(level, point))?.map(|perch| perch.point)
        })
    }

    pub(super) fn region_of(&self, perch: &Perch) -> u32 {
        self.regions.label(perch.cell)
    }

    fn confined(&self, point: Vec3) -> Vec3 {
        self.tree.bounds.map_or(point, |(low, high)| point.clamp(low, high))
    }

    /// The cells around a point, each with its own nearest point, nearest first.
    fn perches_around(&self, point: Vec3, reach: i32) -> Vec<Perch> {
        let mut perches = Vec::new();
        self.tree.around(point, reach, |cell| {
            perches.push(Perch { point: self.tree.cells[cell as usize].nearest(point), cell });
        });
        perches.sort_by_key(|perch| perch.point.distance(point).to_bits());
        perches
    }

    /// `None` if a flier does not fit at `point`. A lone cell in a nook is passed over for one that leads on.
    pub(super) fn perch_at(&self, level: &Level, point: Vec3) -> Option<Perch> {
        if level.nearest(point, SAFE * self.clearance).is_some() {
            return None;
        }
        let mut best: Option<Perch> = None;
        for perch in self.perches_around(point, 1) {
            if best.is_none_or(|best| self.air_at(&perch) > self.air_at(&best))
                && self.is_clear(level, point, perch.point)
            {
                best = Some(Perch { point, ..perch });
            }
        }
        best
    }

    fn air_at(&self, perch: &Perch) -> u32 {
        self.regions.sums(perch.cell)[0]
    }

    /// The place that `point` stands for. Of the two sides of a face, one in the region `home` is preferred.
    pub(super) fn perch_near(&self, level: &Level, point: Vec3, home: Option<u32>) -> Option<Perch> {
        let point = self.confined(point);
        if let Some(perch) = self.perch_at(level, point) {
            return Some(perch);
        }
        let Some(face) = level.nearest(point, ON_FACE * self.clearance) else {
            return self.perch_in_sight(level, point);
        };
        let side = |normal: Vec3| {
            let perch = self.perch_in_sight(level, face.point + normal * (ON_FACE * self.clearance))?;
            let rank = (Some(self.region_of(&perch)) == home, normal.y > 0.3, self.air_at(&perch));
            Some((rank, perch))
        };
        let sides = [-face.normal, face.normal].into_iter().filter_map(side);
        sides.max_by_key(|&(rank, _)| rank).map(|(_, perch)| perch)
    }

    /// A place near `point` with no face between the two.
    fn perch_in_sight(&self, level: &Level, point: Vec3) -> Option<Perch> {
        let is_in_sight = |perch: &Perch| level.cast(point, perch.point).is_none();
        let (moved, _) = roomiest(level, point, ROOMY * self.clearance, |point| self.confined(point));
        let nearby = || {
            let perches = self.perches_around(point, NEARBY).into_iter().filter(is_in_sight);
            perches.filter_map(|perch| self.perch_at(level, perch.point)).next()
        };
        self.perch_at(level, moved).filter(is_in_sight).or_else(nearby)
    }
}
