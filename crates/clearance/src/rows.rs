//! Numbers laid side by side for SIMD lanes.

use std::array;

use glam::Vec3;
use legwork_ik::lanes::{Lane, Mask, Vector, WIDEST};

pub(crate) type Row = [f32; WIDEST];

/// A row of vectors, axis by axis.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Vectors(pub [Row; 3]);

/// Where each set of lanes starts in a row.
#[inline(always)]
pub(crate) fn firsts<L: Lane>() -> impl Iterator<Item = usize> {
    (0..WIDEST / L::WIDTH).map(|set| set * L::WIDTH)
}

/// Joins a row's numbers in pairs, which do not wait for each other.
#[inline(always)]
fn fold([a, b, c, d, e, f, g, h]: Row, join: impl Fn(f32, f32) -> f32) -> f32 {
    join(join(join(a, e), join(c, g)), join(join(b, f), join(d, h)))
}

#[inline(always)]
pub(crate) fn greatest(row: Row) -> f32 {
    fold(row, <f32 as Lane>::max)
}

#[inline(always)]
pub(crate) fn sum(row: Row) -> f32 {
    fold(row, |a, b| a + b)
}

/// A bit for each number that is below `bound`.
#[inline(always)]
pub(crate) fn below<L: Lane>(zero: L, row: &Row, bound: f32) -> u64 {
    let mut bits = 0;
    for first in firsts::<L>() {
        bits |= u64::from(zero.load(&row[first..]).below(bound).bits()) << first;
    }
    bits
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

    #[inline(always)]
    pub fn sum(&self) -> Vec3 {
        Vec3::new(sum(self.0[0]), sum(self.0[1]), sum(self.0[2]))
    }
}
