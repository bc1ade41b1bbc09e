//! A sparse grid that finds the points near a point while more are still being added.

use std::{
    collections::HashMap,
    hash::{BuildHasherDefault, Hasher},
};

use glam::{IVec3, Vec3};

const END: u32 = u32::MAX;

/// Points are numbered in the order added. The map is only looked into, never iterated.
pub(super) struct Grid {
    radius: f32,
    last_in_box: HashMap<u64, u32, BuildHasherDefault<BoxHasher>>,
    /// Each point, and the one added to its box before it.
    points: Vec<(Vec3, u32)>,
}

impl Grid {
    pub fn new(radius: f32) -> Self {
        Self { radius, last_in_box: HashMap::default(), points: Vec::new() }
    }

    /// Boxes are a diameter wide, so a ball meets two along each axis.
    fn box_of(&self, point: Vec3) -> IVec3 {
        // Rounded down by hand, because `floor` is three calls into libm.
        let place = point * (0.5 / self.radius);
        let whole = place.as_ivec3();
        IVec3::select(whole.as_vec3().cmpgt(place), whole.saturating_sub(IVec3::ONE), whole)
    }

    pub fn add(&mut self, point: Vec3) {
        let before = self.last_in_box.insert(key(self.box_of(point).to_array()), self.points.len() as u32);
        self.points.push((point, before.unwrap_or(END)));
    }

    /// Calls `accept` with each point within the radius, until it returns true.
    pub fn any_near(&self, point: Vec3, mut accept: impl FnMut(u32) -> bool) -> bool {
        let (own, first) = (self.box_of(point), self.box_of(point - self.radius));
        let other = IVec3::select(own.cmpeq(first), own.saturating_add(IVec3::ONE), first);
        (0..8).any(|corner| {
            let place = [0, 1, 2].map(|axis| if corner >> axis & 1 == 0 { own[axis] } else { other[axis] });
            let mut next = self.last_in_box.get(&key(place)).copied().unwrap_or(END);
            while let Some(&(found, before)) = self.points.get(next as usize) {
                if found.distance_squared(point) <= self.radius * self.radius && accept(next) {
                    return true;
                }
                next = before;
            }
            false
        })
    }
}

/// Boxes two million apart share a key, which only costs a few more distance tests.
fn key(place: [i32; 3]) -> u64 {
    place.iter().fold(0, |key, &along| key << 21 | u64::from(along as u32 & 0x1F_FFFF))
}

/// The standard hasher would take a third of the bake.
#[derive(Default)]
struct BoxHasher(u64);

impl Hasher for BoxHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    fn write_u64(&mut self, word: u64) {
        self.0 = (self.0 ^ word ^ word >> 29).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    }

    fn finish(&self) -> u64 {
        self.0.rotate_left(26)
    }
}
