//! Pure pursuit along a polyline.

use glam::Vec3;

/// A place on a path: part of the way from one of its points to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Along {
    /// The point before it.
    pub from: usize,
    /// The point after it; the same one on a path of one point.
    pub to: usize,
    /// From 0 to 1.
    pub share: f32,
}

/// What to head for.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Aim {
    /// The point of the path that lies the look-ahead distance on, or its end.
    pub target: Vec3,
    /// Where that is on the path.
    pub ahead: Along,
    /// The first point of the path that it has not passed.
    pub next: usize,
    /// The length of path left, in metres.
    pub remaining: f32,
    /// The distance from the path, in metres.
    pub astray: f32,
}

/// One walker's place along one path. Start a new one for each path.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Follower {
    /// The stretch it is on, and how far along that.
    stretch: usize,
    offset: f32,
    /// The length of path from the start of that stretch; measured on the first call.
    from_stretch: Option<f32>,
}

impl Follower {
    /// Moves on to the point nearest `position` and looks `look_ahead` metres further. It never goes
    /// back, and never skips to a later part of the path that happens to pass close by, such as the far
    /// side of a thin wall. `None` for an empty path.
    pub fn aim<P>(
        &mut self,
        path: &[P],
        point: impl Fn(&P) -> Vec3,
        position: Vec3,
        look_ahead: f32,
    ) -> Option<Aim> {
        let last = path.len().checked_sub(1)?;
        let ends = |stretch: usize| [point(&path[stretch.min(last)]), point(&path[(stretch + 1).min(last)])];
        let length = |stretch: usize| ends(stretch)[0].distance(ends(stretch)[1]);
        let at = |stretch: usize, offset: f32| ends(stretch)[0].move_towards(ends(stretch)[1], offset);
        let mut from_stretch = *self.from_stretch.get_or_insert_with(|| (0..last).map(length).sum());

        let mut astray = at(self.stretch, self.offset).distance(position);
        let (first, mut passed, mut left) = (self.stretch, -self.offset, from_stretch);
        for stretch in first..last {
            let [start, end] = ends(stretch);
            let least = if stretch == first { self.offset } else { 0.0 };
            let offset =
                (position - start).dot((end - start).normalize_or_zero()).min(length(stretch)).max(least);
            let gap = at(stretch, offset).distance(position);
            if gap < astray {
                (astray, self.stretch, self.offset, from_stretch) = (gap, stretch, offset, left);
            }
            (passed, left) = (passed + length(stretch), left - length(stretch));
            if passed > look_ahead {
                break;
            }
        }
        self.from_stretch = Some(from_stretch);

        let (mut stretch, mut offset) = (self.stretch, self.offset + look_ahead);
        while stretch + 1 < last && offset > length(stretch) {
            offset -= length(stretch);
            stretch += 1;
        }
        let share = (offset / length(stretch).max(f32::MIN_POSITIVE)).min(1.0);
        let ahead = Along { from: stretch.min(last), to: (stretch + 1).min(last), share };
        Some(Aim {
            target: at(stretch, offset),
            ahead,
            next: (self.stretch + 1).min(last),
            remaining: (from_stretch - self.offset).max(0.0),
            astray,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_far_side_of_a_hairpin_is_not_taken_for_progress() {
        let path = [Vec3::ZERO, Vec3::Y * 3.0, Vec3::new(0.0, 3.0, 0.1), Vec3::Z * 0.1];
        let aim = Follower::default().aim(&path, |&point| point, Vec3::new(0.0, 1.0, 0.09), 0.5).unwrap();
        assert_eq!(aim.target, Vec3::Y * 1.5);
    }

    #[test]
    fn paths_of_one_point_and_of_none_are_ordinary() {
        let aim = Follower::default().aim(&[Vec3::X], |&point| point, Vec3::ZERO, 0.5).unwrap();
        assert_eq!((aim.target, aim.remaining, aim.astray), (Vec3::X, 0.0, 1.0));
        assert_eq!(Follower::default().aim(&[], |&point: &Vec3| point, Vec3::ZERO, 0.5), None);
    }
}
