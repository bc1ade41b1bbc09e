//! The boxes of a patch's faces, a byte to a side, so that one box is tested against sixteen at a time.

use fearless_simd::prelude::*;
use fearless_simd::{i32x4, mask8x16};
use glam::Vec3;

use crate::simd::{Baseline, I8x16, floats, splat, splat_byte};
use crate::store::CAPACITY;

const LANES: usize = 16;
/// From the centre of the ball to its edge, in the units of a side.
const REACH: f32 = 126.0;

/// The least and the greatest corners of sixteen boxes, axis by axis.
#[derive(Clone, Copy, Debug)]
struct Block {
    min: [I8x16; 3],
    max: [I8x16; 3],
}

impl Default for Block {
    fn default() -> Self {
        Self { min: [splat_byte(0); 3], max: [splat_byte(0); 3] }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Boxes {
    blocks: [Block; CAPACITY / LANES],
    units_per_metre: f32,
    /// A bit for each box.
    present: u64,
}

impl Boxes {
    /// Up to [`CAPACITY`] boxes, as seen from inside a ball.
    pub fn new(centre: Vec3, radius: f32, boxes: impl Iterator<Item = (Vec3, Vec3)>) -> Self {
        let mut all = Self { units_per_metre: REACH / radius, ..Self::default() };
        for (index, (min, max)) in boxes.enumerate() {
            let (min, max, block) =
                (all.units(min - centre), all.units(max - centre), &mut all.blocks[index / LANES]);
            for axis in 0..3 {
                block.min[axis].as_mut_array()[index % LANES] = min[axis] as i8;
                block.max[axis].as_mut_array()[index % LANES] = max[axis] as i8;
            }
            all.present |= 1 << index;
        }
        all
    }

    /// A bit for each of the boxes `among` that may meet this one. Rounding keeps their order, so none is missed.
    /// Its corners are measured from the centre of the ball.
    #[inline]
    pub fn meeting(&self, among: u64, min: Vec3, max: Vec3) -> u64 {
        if among == 0 {
            return 0;
        }
        let (min, max, among) = (self.units(min), self.units(max), among & self.present);
        let spread = |[x, y, z, _]: [i32; 4]| [splat_byte(x as i8), splat_byte(y as i8), splat_byte(z as i8)];
        let (min, max) = (spread(min), spread(max));
        let mut apart = 0;
        for (index, block) in self.blocks.iter().enumerate() {
            if self.present >> (LANES * index) == 0 {
                break;
            }
            // Joined as integers: in a dev build, joining masks is a call.
            let on = |axis: usize| {
                block.min[axis].simd_gt(max[axis]).to_vector()
                    | min[axis].simd_gt(block.max[axis]).to_vector()
            };
            apart |= mask8x16::from_vector(on(0) | on(1) | on(2)).to_bitmask() << (LANES * index);
        }
        among & !apart
    }

    #[inline]
    fn units(&self, offset: Vec3) -> [i32; 4] {
        let offset = floats(offset.extend(0.0).to_array());
        let scaled = (offset * self.units_per_metre).max(splat(-REACH)).min(splat(REACH));
        scaled.to_int::<i32x4<Baseline>>().to_array()
    }
}
