//! Boxes along the axes, and polygons cut to them.

use glam::{DVec3, Vec3};

/// The least and greatest corners of a box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds(pub Vec3, pub Vec3);

impl Bounds {
    pub fn at(point: Vec3) -> Self {
        Self(point, point)
    }

    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        points.into_iter().map(Self::at).reduce(Self::with)
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.max(other.1))
    }

    pub fn padded(self, margin: f32) -> Self {
        Self(self.0 - margin, self.1 + margin)
    }

    #[inline]
    pub fn contains(self, point: Vec3) -> bool {
        (self.0.cmple(point) & point.cmple(self.1)).all()
    }

    pub fn corners(self) -> [Vec3; 8] {
        std::array::from_fn(|index| {
            Vec3::select([0, 1, 2].map(|axis| index >> axis & 1 == 1).into(), self.1, self.0)
        })
    }

    pub fn distance(self, point: Vec3) -> f32 {
        point.max(self.0).min(self.1).distance(point)
    }

    /// The shares of its way at which a segment enters and leaves; `None` if it misses.
    pub fn passage(self, from: Vec3, to: Vec3) -> Option<[f32; 2]> {
        let (mut enter, mut leave) = (0.0_f32, 1.0_f32);
        for axis in 0..3 {
            let (start, span) = (from[axis], to[axis] - from[axis]);
            if span != 0.0 {
                let [low, high] = [self.0[axis], self.1[axis]].map(|side| (side - start) / span);
                (enter, leave) = (enter.max(low.min(high)), leave.min(low.max(high)));
            } else if !(self.0[axis]..=self.1[axis]).contains(&start) {
                return None;
            }
        }
        (enter <= leave).then_some([enter, leave])
    }

    /// The part of an outline that is inside (Sutherland and Hodgman 1974); empty if there is none.
    pub fn clip(self, mut outline: Vec<DVec3>) -> Vec<DVec3> {
        for axis in 0..3 {
            for (limit, sign) in [(self.0[axis], 1.0), (self.1[axis], -1.0)] {
                let depth = |corner: DVec3| sign * (corner[axis] - f64::from(limit));
                if outline.iter().all(|&corner| depth(corner) >= 0.0) {
                    continue;
                }
                let mut kept = Vec::with_capacity(outline.len() + 1);
                for pair in outline.windows(2) {
                    let [from, to] = [pair[0], pair[1]].map(depth);
                    kept.extend((from >= 0.0).then_some(pair[0]));
                    kept.extend((from * to < 0.0).then(|| pair[0].lerp(pair[1], from / (from - to))));
                }
                kept.extend(kept.first().copied());
                outline = kept;
            }
        }
        outline
    }
}

/// The part of a triangle that is inside `bounds`, with its first corner again at the end.
pub(crate) fn outline(corners: [Vec3; 3], bounds: Option<Bounds>) -> Vec<DVec3> {
    let outline = [0, 1, 2, 0].map(|corner| corners[corner].as_dvec3()).to_vec();
    match bounds {
        Some(bounds) => bounds.clip(outline),
        None => outline,
    }
}
