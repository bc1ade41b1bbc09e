//! A sparse grid that finds the points near a point while more are still being added.

use glam::Vec3;

const END: u32 = u32::MAX;
/// How far a step along each axis goes in the table. Being odd and unlike, they spread any wall evenly over it,
/// and no two boxes of a cube of eight share a slot.
const STRIDES: [u32; 3] = [0x9E37_79B9, 0x85EB_CA6B, 1];
const LEAST_SLOTS: usize = 1 << 12;

/// The points of one slot that are kept together, and tested at once.
const LANES: usize = 8;

/// Axis by axis. Places that are not filled yet are no numbers, and so near to nothing.
#[derive(Clone, Copy)]
struct Bundle {
    axes: [[f32; LANES]; 3],
    numbers: [u32; LANES],
    filled: usize,
    /// The one that was begun before it in its slot.
    before: u32,
}

/// Points are numbered in the order added. Boxes far apart may share a slot, which only costs a few more tests.
pub(crate) struct Grid {
    radius: f32,
    /// The last bundle of each slot. Their number is a power of two.
    last: Vec<u32>,
    bundles: Vec<Bundle>,
    count: u32,
}

impl Grid {
    pub fn new(radius: f32) -> Self {
        Self { radius, last: vec![END; LEAST_SLOTS], bundles: Vec::new(), count: 0 }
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
        if 2 * self.bundles.len() > self.last.len() {
            self.last = vec![END; 8 * self.last.len()];
            for Bundle { axes, numbers, filled, .. } in std::mem::take(&mut self.bundles) {
                (0..filled).for_each(|lane| self.put(Vec3::from(axes.map(|axis| axis[lane])), numbers[lane]));
            }
        }
        self.put(point, self.count);
        self.count += 1;
    }

    fn put(&mut self, point: Vec3, number: u32) {
        let slot = self.locate(point).0 as usize & (self.last.len() - 1);
        let last = &mut self.last[slot];
        if self.bundles.get(*last as usize).is_none_or(|bundle| bundle.filled == LANES) {
            let before = std::mem::replace(last, self.bundles.len() as u32);
            self.bundles.push(Bundle {
                axes: [[f32::NAN; LANES]; 3],
                numbers: [0; LANES],
                filled: 0,
                before,
            });
        }
        let Bundle { axes, numbers, filled, .. } = &mut self.bundles[*last as usize];
        (0..3).for_each(|axis| axes[axis][*filled] = point[axis]);
        numbers[*filled] = number;
        *filled += 1;
    }

    /// Whether `accept` holds for some point within the radius.
    #[inline]
    pub fn any_near(&self, point: Vec3, mut accept: impl FnMut(u32) -> bool) -> bool {
        let (own, [x, y, z]) = self.locate(point);
        let (across, most) = (x.wrapping_add(y), self.radius * self.radius);
        for step in [0, x, y, across] {
            for step in [step, step.wrapping_add(z)] {
                let mut next = self.last[own.wrapping_add(step) as usize & (self.last.len() - 1)];
                while let Some(bundle) = self.bundles.get(next as usize) {
                    let mut near = within(&bundle.axes, point, most);
                    while near != 0 {
                        if accept(bundle.numbers[near.trailing_zeros() as usize % LANES]) {
                            return true;
                        }
                        near &= near - 1;
                    }
                    next = bundle.before;
                }
            }
        }
        false
    }

    /// Calls `visit` with each point within the radius, in no order.
    #[inline]
    pub fn each_near(&self, point: Vec3, mut visit: impl FnMut(u32)) {
        self.any_near(point, |number| {
            visit(number);
            false
        });
    }
}

/// A bit for each lane whose squared distance from `point` is at `most` that.
#[inline(always)]
fn within([x, y, z]: &[[f32; LANES]; 3], point: Vec3, most: f32) -> u32 {
    let mut bits = [0; LANES];
    for lane in 0..LANES {
        let [x, y, z] = [x[lane] - point.x, y[lane] - point.y, z[lane] - point.z];
        bits[lane] = u32::from(x * x + y * y + z * z <= most).wrapping_neg() & (1 << lane);
    }
    bits.into_iter().fold(0, |all, bit| all | bit)
}
