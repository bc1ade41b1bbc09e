//! The faces of a patch. They are the level's own where it lends them, so that a crowd holds no copies.

use std::{fmt, sync::Arc};

use glam::Vec3;

use crate::{Surface, face::Face};

/// Each face is one bit of a mask.
pub(crate) const CAPACITY: usize = u64::BITS as usize;

#[derive(Clone)]
pub(crate) struct Store {
    source: Arc<Vec<Face>>,
    chosen: [u32; CAPACITY],
    /// Over the capacity when there was no room for all.
    count: u32,
    /// Whether it holds everything in the ball.
    pub(crate) is_complete: bool,
}

impl Default for Store {
    fn default() -> Self {
        Self { source: Arc::default(), chosen: [0; CAPACITY], count: 0, is_complete: false }
    }
}

fn is_within(face: &Face, centre: Vec3, radius: f32) -> bool {
    face.height(centre).abs() <= radius && face.nearest(centre).distance_squared(centre) <= radius * radius
}

impl Store {
    /// Takes the faces within `radius` of `centre`.
    pub(crate) fn gather(&mut self, surface: &dyn Surface, centre: Vec3, radius: f32) {
        self.count = 0;
        #[cfg(feature = "level")]
        if surface.as_level().is_some_and(|level| level.lend_faces(centre, radius, self)) {
            self.is_complete = self.count as usize <= CAPACITY;
            return;
        }
        self.is_complete = self.copy(surface, centre, radius) && self.count as usize <= CAPACITY;
    }

    fn copy(&mut self, surface: &dyn Surface, centre: Vec3, radius: f32) -> bool {
        if Arc::get_mut(&mut self.source).is_none() {
            self.source = Arc::default();
        }
        let copies = Arc::make_mut(&mut self.source);
        copies.clear();
        copies.reserve_exact(CAPACITY + 1);
        let is_listed = surface.triangles_near(centre, radius, &mut |corners, part| {
            if copies.len() <= CAPACITY {
                copies.extend(Face::new(corners, part).filter(|face| is_within(face, centre, radius)));
            }
        });
        (self.count, self.chosen) = (copies.len() as u32, std::array::from_fn(|face| face as u32));
        is_listed
    }

    /// Makes `source` the faces that [`Store::offer`] chooses from.
    #[cfg(feature = "level")]
    pub(crate) fn borrow(&mut self, source: &Arc<Vec<Face>>) {
        // Threads would fight over the count of references.
        if !Arc::ptr_eq(&self.source, source) {
            self.source = source.clone();
        }
    }

    #[cfg(feature = "level")]
    pub(crate) fn offer(&mut self, face: usize, centre: Vec3, radius: f32) {
        if self.count as usize <= CAPACITY && is_within(&self.source[face], centre, radius) {
            self.chosen[self.count as usize % CAPACITY] = face as u32;
            self.count += 1;
        }
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> &Face {
        &self.source[self.chosen[index % CAPACITY] as usize]
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Face> {
        (0..CAPACITY.min(self.count as usize)).map(|index| self.get(index))
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.iter()).finish()
    }
}
