//! The boxes of a patch's faces, a byte to a side, so that one box is tested against sixteen at a time.

use glam::Vec3;
use wide::{f32x4, i8x16};

use crate::store::CAPACITY;

const LANES: usize = 16;
/// From the centre of the ball to its edge, in the units of a side.
const REACH: f32 = 126.0;

/// The least and the greatest corners of sixteen boxes, axis by axis.
#[derive(Clone, Copy, Debug, Default)]
struct Block {
    min: [i8x16; 3],
    max: [i8x16; 3],
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Boxes {
    blocks: [Block; CAPACITY / LANES],
    centre: Vec3,
    units_per_metre: f32,
    /// A bit for each box.
    present: u64,
}

impl Boxes {
    /// Up to [`CAPACITY`] boxes, as seen from inside a ball.
    pub fn new(centre: Vec3, radius: f32, boxes: impl Iterator<Item = (Vec3, Vec3)>) -> Self {
        let mut all = Self { centre, units_per_metre: REACH / radius, ..Self::default() };
        for (index, (min, max)) in boxes.enumerate() {
            let (min, max, block) = (all.units(min), all.units(max), &mut all.blocks[index / LANES]);
            for axis in 0..3 {
                block.min[axis].as_mut_array()[index % LANES] = min[axis] as i8;
                block.max[axis].as_mut_array()[index % LANES] = max[axis] as i8;
            }
            all.present |= 1 << index;
        }
        all
    }

    /// A bit for each of the boxes `among` that may meet this one. Rounding keeps their order, so none is missed.
    #[inline]
    pub fn meeting(&self, among: u64, min: Vec3, max: Vec3) -> u64 {
        if among == 0 {
            return 0;
        }
        let (min, max, among) = (self.units(min), self.units(max), among & self.present);
        let spread =
            |[x, y, z, _]: [i32; 4]| [i8x16::splat(x as i8), i8x16::splat(y as i8), i8x16::splat(z as i8)];
        let (min, max) = (spread(min), spread(max));
        let mut apart = 0;
        for (index, block) in self.blocks.iter().enumerate() {
            if self.present >> (LANES * index) == 0 {
                break;
            }
            let on = |axis: usize| block.min[axis].simd_gt(max[axis]) | min[axis].simd_gt(block.max[axis]);
            apart |= u64::from((on(0) | on(1) | on(2)).to_bitmask()) << (LANES * index);
        }
        among & !apart
    }

    #[inline]
    fn units(&self, point: Vec3) -> [i32; 4] {
        let offset = f32x4::from_array((point - self.centre).extend(0.0).to_array());
        let scaled =
            (offset * self.units_per_metre).fast_max(f32x4::splat(-REACH)).fast_min(f32x4::splat(REACH));
        scaled.fast_trunc_int().to_array()
    }
}
