//! Numbers laid side by side for SIMD lanes.

use std::array;

use glam::Vec3;
use legwork_ik::lanes::{Lane, Vector, WIDEST};

pub(crate) type Row = [f32; WIDEST];

/// A row of vectors, axis by axis.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Vectors(pub [Row; 3]);

/// Where each set of lanes starts in a row.
#[inline(always)]
pub(crate) fn firsts<L: Lane>() -> impl Iterator<Item = usize> {
    (0..WIDEST / L::WIDTH).map(|set| set * L::WIDTH)
}

impl Vectors {
    pub fn new(vector: impl Fn(usize) -> Vec3) -> Self {
        Self([0, 1, 2].map(|axis| array::from_fn(|lane| vector(lane)[axis])))
    }

    /// One of them, in every lane.
    #[inline(always)]
    pub fn splat<L: Lane>(&self, zero: L, index: usize) -> Vector<L> {
        Vector::splat(zero, Vec3::new(self.0[0][index], self.0[1][index], self.0[2][index]))
    }

    #[inline(always)]
    pub fn load<L: Lane>(&self, zero: L, first: usize) -> Vector<L> {
        let [x, y, z] = &self.0;
        Vector::new(zero.load(&x[first..]), zero.load(&y[first..]), zero.load(&z[first..]))
    }

    #[inline(always)]
    pub fn store<L: Lane>(&mut self, first: usize, vector: Vector<L>) {
        vector.x.store(&mut self.0[0][first..]);
        vector.y.store(&mut self.0[1][first..]);
        vector.z.store(&mut self.0[2][first..]);
    }

    /// Joins each axis's numbers in pairs, which do not wait for each other.
    #[inline(always)]
    pub fn fold(&self, join: impl Fn(f32, f32) -> f32) -> Vec3 {
        let fold =
            |[a, b, c, d, e, f, g, h]: Row| join(join(join(a, e), join(c, g)), join(join(b, f), join(d, h)));
        Vec3::new(fold(self.0[0]), fold(self.0[1]), fold(self.0[2]))
    }
}
