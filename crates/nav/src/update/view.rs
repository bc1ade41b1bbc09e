//! How a moving part carries its cells: they stay where they were baked, and a query is taken there and back.

use glam::{Affine3A, Vec3};
use legwork_surface::{Hit, Level, Part, Surface};

use crate::plan::Riding;
use crate::stance::LIFT;
use crate::volume::MEASURED_HEIGHTS;
use crate::{Location, NavVolume, Path, Spot};

/// A volume's level as it was baked, and as the caller has it now.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub baked: &'a Level,
    now: &'a Level,
    height: f32,
}

impl NavVolume {
    /// `None` if this is the bake of another level.
    pub(crate) fn view<'a>(&'a self, level: &'a Level) -> Option<View<'a>> {
        self.serves(level).then(|| View { baked: &self.site().level, now: level, height: self.height })
    }
}

impl View<'_> {
    fn is_all_fixed(&self) -> bool {
        self.baked.loose_parts().next().is_none()
    }

    /// From where a part was baked to where it is, if it has moved.
    fn motion(&self, part: Part) -> Option<Affine3A> {
        let (then, now) = (self.baked.placement(part)?, self.now.placement(part)?);
        (then != now).then(|| now * then.inverse())
    }

    /// What a place stands on. Its own floor counts before a wall that is nearer.
    fn ground(&self, level: &Level, point: Vec3, up: Option<Vec3>) -> Option<Hit> {
        let under = |up: Vec3| {
            level.cast(point + up * (LIFT * self.height), point - up * (MEASURED_HEIGHTS * self.height))
        };
        up.and_then(under).or_else(|| level.nearest(point, f32::INFINITY))
    }

    /// Where a place of the present level is among the cells.
    pub fn place(&self, place: Location) -> Location {
        let motion = || self.motion(self.ground(self.now, place.point, place.up)?.part);
        let back = (!self.is_all_fixed() && place.point.is_finite())
            .then(motion)
            .flatten()
            .map(|motion| motion.inverse());
        back.map_or(place, |back| Location {
            point: back.transform_point3(place.point),
            up: place.up.map(|up| back.transform_vector3(up).normalize_or(up)),
        })
    }

    /// Where a spot among the cells is in the present level.
    pub fn spot(&self, spot @ Spot { point, normal }: Spot) -> Spot {
        let motion = || self.motion(self.ground(self.baked, point, Some(normal))?.part);
        (!self.is_all_fixed()).then(motion).flatten().map_or(spot, |motion| {
            Spot::new(motion.transform_point3(point), motion.transform_vector3(normal).normalize_or(normal))
        })
    }

    /// Ties a new path to the loose parts that it runs over, and takes it to where they are now.
    pub fn lay(&self, path: &mut Path) {
        if self.is_all_fixed() {
            return;
        }
        for (index, point) in path.points.iter().enumerate() {
            let ground = self
                .baked
                .nearest(point.surface.move_towards(point.position, LIFT * self.height), self.height);
            let Some((part, placement)) =
                ground.and_then(|hit| Some((hit.part, self.baked.placement(hit.part)?)))
            else {
                continue;
            };
            let riding = path.riding.get_or_insert_default();
            match riding.last_mut() {
                Some(last) if last.part == part && last.points.end == index => last.points.end += 1,
                _ => riding.push(Riding { points: index..index + 1, part, placement }),
            }
        }
        path.carry(self.now);
    }
}
