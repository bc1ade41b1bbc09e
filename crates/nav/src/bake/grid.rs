//! A sparse grid that finds the points near a point while more are still being added.

use glam::Vec3;

const END: u32 = u32::MAX;
/// How far a step along each axis goes in the table. Being odd and unlike, they spread any wall evenly over it,
/// and no two boxes of a cube of eight share a slot.
const STRIDES: [u32; 3] = [0x9E37_79B9, 0x85EB_CA6B, 1];
const LEAST_SLOTS: usize = 1 << 12;

/// Points are numbered in the order added. Boxes far apart may share a slot, which only costs a few more tests.
pub(crate) struct Grid {
    radius: f32,
    /// The last point added to each slot. Their number is a power of two.
    last: Vec<u32>,
    /// Each point, and the one added to its slot before it.
    points: Vec<(Vec3, u32)>,
}

impl Grid {
    pub fn new(radius: f32) -> Self {
        Self { radius, last: vec![END; LEAST_SLOTS], points: Vec::new() }
    }

    /// A point's slot, and along each axis the step to the nearer box beside it. Boxes are a diameter wide, so a
    /// ball meets no others.
    #[inline]
    fn locate(&self, point: Vec3) -> (u32, [u32; 3]) {
        let (mut slot, mut steps) = (0_u32, STRIDES);
        for axis in 0..3 {
            let radii = point[axis] / self.radius;
            // Rounded down by hand, because `floor` is a call into libm.
            let whole = (radii as i64).wrapping_sub(i64::from((radii as i64) as f32 > radii));
            slot = slot.wrapping_add(((whole >> 1) as u32).wrapping_mul(STRIDES[axis]));
            steps[axis] = if whole & 1 == 0 { STRIDES[axis].wrapping_neg() } else { STRIDES[axis] };
        }
        (slot, steps)
    }

    pub fn add(&mut self, point: Vec3) {
        self.points.push((point, END));
        let mut first = self.points.len() - 1;
        if self.points.len() > self.last.len() {
            (self.last, first) = (vec![END; 4 * self.last.len()], 0);
        }
        for index in first..self.points.len() {
            let slot = self.locate(self.points[index].0).0 as usize & (self.last.len() - 1);
            self.points[index].1 = std::mem::replace(&mut self.last[slot], index as u32);
        }
    }

    /// Calls `visit` with each point of the eight boxes and whether it is within the radius, until that returns true.
    #[inline]
    fn any(&self, point: Vec3, mut visit: impl FnMut(u32, bool) -> bool) -> bool {
        let (own, [x, y, z]) = self.locate(point);
        let across = x.wrapping_add(y);
        [0, x, y, across].into_iter().any(|step| {
            [step, step.wrapping_add(z)].into_iter().any(|step| {
                let mut next = self.last[own.wrapping_add(step) as usize & (self.last.len() - 1)];
                while let Some(&(found, before)) = self.points.get(next as usize) {
                    if visit(next, found.distance_squared(point) <= self.radius * self.radius) {
                        return true;
                    }
                    next = before;
                }
                false
            })
        })
    }

    /// Whether `accept` holds for some point within the radius.
    pub fn any_near(&self, point: Vec3, mut accept: impl FnMut(u32) -> bool) -> bool {
        self.any(point, |index, is_near| is_near && accept(index))
    }

    /// The points within the radius, in no order. `buffer` is only memory.
    pub fn all_near<'a>(&self, point: Vec3, buffer: &'a mut Vec<u32>) -> &'a mut [u32] {
        let mut count = 0;
        // Each is written and most are then overwritten, since a branch here would often be mispredicted.
        self.any(point, |index, is_near| {
            match buffer.get_mut(count) {
                Some(slot) => *slot = index,
                None => buffer.push(index),
            }
            count += usize::from(is_near);
            false
        });
        &mut buffer[..count]
    }
}
