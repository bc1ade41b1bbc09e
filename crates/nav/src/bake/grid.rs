//! A sparse grid that finds the points near a point while more are still being added.

use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use glam::Vec3;

/// How far a step along each axis goes in the table. Being odd and unlike, they spread any wall evenly over it,
/// and no two boxes of a cube of eight share a slot.
const STRIDES: [u32; 3] = [0x9E37_79B9, 0x85EB_CA6B, 1];
const LEAST_SLOTS: usize = 1 << 12;
/// Boxes are this many times as wide as they need be, so that rounding hides no point.
const ROOM: f64 = 1.001;
/// 1.5 * 2^52: adding it rounds to a whole number, and leaves that in the lowest bits.
const ROUNDER: f64 = 6_755_399_441_055_744.0;

/// The points of one slot that are kept together, and tested at once.
const LANES: usize = 8;
/// The last place of the first bundle, which stays empty. It ends every slot's chain, so a search needs no test for that.
const END: u32 = LANES as u32 - 1;

/// Axis by axis. Places that are not filled yet are no numbers, and so near to nothing.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Bundle {
    axes: [[f32; LANES]; 3],
    numbers: [u32; LANES],
}

impl Bundle {
    const EMPTY: Self = Self { axes: [[f32::NAN; LANES]; 3], numbers: [0; LANES] };
}

/// Points are numbered in the order added. Boxes far apart may share a slot, which only costs a few more tests.
pub(crate) struct Grid {
    radius: f32,
    half_boxes_per_metre: f64,
    /// The last place that is filled in each slot, counted through all bundles. Their number is a power of two.
    last: Vec<u32>,
    bundles: Vec<Bundle>,
    /// For each bundle, the one that was begun before it in its slot.
    before: Vec<u32>,
    count: u32,
    simd: Level,
}

impl Grid {
    pub fn new(radius: f32) -> Self {
        Self {
            radius,
            half_boxes_per_metre: (ROOM * f64::from(radius)).recip(),
            last: vec![END; LEAST_SLOTS],
            bundles: vec![Bundle::EMPTY],
            before: vec![0],
            count: 0,
            simd: Level::new(),
        }
    }

    /// A point's slot, and along each axis the step to the nearer box beside it. Boxes are a diameter wide, so a
    /// ball meets no others.
    #[inline]
    fn locate(&self, point: Vec3) -> (u32, [u32; 3]) {
        let (mut slot, mut steps) = (0_u32, STRIDES);
        for axis in 0..3 {
            let half = (f64::from(point[axis]) * self.half_boxes_per_metre + ROUNDER).to_bits();
            slot = slot.wrapping_add(((half >> 1) as u32).wrapping_mul(STRIDES[axis]));
            steps[axis] = if half & 1 == 0 { STRIDES[axis].wrapping_neg() } else { STRIDES[axis] };
        }
        (slot, steps)
    }

    pub fn add(&mut self, point: Vec3) {
        if 2 * self.bundles.len() > self.last.len() {
            self.last = vec![END; 8 * self.last.len()];
            self.before.truncate(1);
            for Bundle { axes, numbers } in std::mem::replace(&mut self.bundles, vec![Bundle::EMPTY]) {
                for lane in (0..LANES).filter(|&lane| !axes[0][lane].is_nan()) {
                    self.put(Vec3::from(axes.map(|axis| axis[lane])), numbers[lane]);
                }
            }
        }
        self.put(point, self.count);
        self.count += 1;
    }

    #[inline]
    fn put(&mut self, point: Vec3, number: u32) {
        let slot = self.locate(point).0 as usize & (self.last.len() - 1);
        let mut place = self.last[slot] as usize + 1;
        if place.is_multiple_of(LANES) {
            self.before.push(self.last[slot] / LANES as u32);
            place = LANES * self.bundles.len();
            self.bundles.push(Bundle::EMPTY);
        }
        self.last[slot] = place as u32;
        let Bundle { axes, numbers } = &mut self.bundles[place / LANES];
        (0..3).for_each(|axis| axes[axis][place % LANES] = point[axis]);
        numbers[place % LANES] = number;
    }

    /// Whether `accept` holds for some point within `radius`, which is at most the grid's.
    #[inline]
    pub fn any_within(&self, point: Vec3, radius: f32, mut accept: impl FnMut(u32) -> bool) -> bool {
        let (own, [x, y, z]) = self.locate(point);
        let across = x.wrapping_add(y);
        let mut bundles = [0; 8];
        for (pair, step) in bundles.chunks_exact_mut(2).zip([0, x, y, across]) {
            for (bundle, step) in pair.iter_mut().zip([step, step.wrapping_add(z)]) {
                *bundle = self.last[own.wrapping_add(step) as usize & (self.last.len() - 1)] / LANES as u32;
            }
        }
        // The eight chains are followed in step: an empty bundle costs less than a branch that is guessed wrongly.
        loop {
            let mut near = self.within(&bundles, point, radius * radius);
            while near != 0 {
                let bit = near.trailing_zeros() as usize;
                if accept(self.bundles[bundles[bit / LANES] as usize].numbers[bit % LANES]) {
                    return true;
                }
                near &= near - 1;
            }
            let mut any = 0;
            for bundle in &mut bundles {
                *bundle = self.before[*bundle as usize];
                any |= *bundle;
            }
            if any == 0 {
                return false;
            }
        }
    }

    /// Whether `accept` holds for some point within the grid's radius.
    #[inline]
    pub fn any_near(&self, point: Vec3, accept: impl FnMut(u32) -> bool) -> bool {
        self.any_within(point, self.radius, accept)
    }

    /// Calls `visit` with each point within the grid's radius, in no order.
    #[inline]
    pub fn each_near(&self, point: Vec3, mut visit: impl FnMut(u32)) {
        self.any_near(point, |number| {
            visit(number);
            false
        });
    }

    /// A bit for each place of some bundles whose squared distance from `point` is at `most` that.
    fn within(&self, bundles: &[u32; 8], point: Vec3, most: f32) -> u64 {
        dispatch!(self.simd, simd => {
            let mut near = 0;
            for (index, &bundle) in bundles.iter().enumerate() {
                let [x, y, z] = &self.bundles[bundle as usize].axes;
                let x = f32x8::load_array_ref(simd, x) - point.x;
                let y = f32x8::load_array_ref(simd, y) - point.y;
                let z = f32x8::load_array_ref(simd, z) - point.z;
                near |= (x * x + y * y + z * z).simd_le(most).to_bitmask() << (LANES * index);
            }
            near
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Enough points for the table to grow, and some in a heap, for long chains.
    #[test]
    fn finds_the_points_that_measuring_each_does() {
        let (mut random, mut grid, mut points) = (fastrand::Rng::with_seed(1), Grid::new(1.0), Vec::new());
        for count in 0..4000 {
            let size = if count % 20 == 0 { 2.0 } else { 40.0 };
            let point = (Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5) * size;
            let mut found = Vec::new();
            grid.each_near(point, |number| found.push(number as usize));
            found.sort_unstable();
            let is_near = |&other: &usize| point.distance_squared(points[other]) <= 1.0;
            assert_eq!(found, Vec::from_iter((0..count).filter(is_near)));
            grid.add(point);
            points.push(point);
        }
        assert!(grid.last.len() > LEAST_SLOTS);
    }
}
