//! How steep the ground is ahead of a steered player. It is read again only once the last readings no longer serve.

use glam::Vec3;
use legwork_surface::Surface;

/// In leg lengths: a greater change in the ground's height is a wall or a drop.
pub(crate) const HIGHEST_STAIR: f32 = 0.7;
/// In leg lengths: the spacing at which the ground ahead is read, beginning two readings behind.
pub(crate) const SPACING: f32 = 0.15;
const READINGS: usize = 18;
/// The most of them that lie between the root and the front feet.
const MOST_AHEAD: usize = 24;
/// The readings that a slope is taken over: a few treads, so that a stair reads as a ramp.
const RUN: usize = 5;
/// A slope below this slows nobody, and such ground is not read again until the readings would end this many
/// spacings away. A stair shows in the furthest of them long before that.
const FLAT: (f32, f32) = (0.06, 2.0);
/// Other ground is read again once they would end this many spacings to one side, which its slope hardly changes within,
/// or so many further on.
const UNEVEN: (f32, f32) = (2.5, 3.0);
/// The runs that are averaged, one after another.
pub(crate) const RUNS: usize = 4;
pub(crate) const SLOPES: usize = READINGS - RUN - RUNS + 1;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Slopes {
    /// The far end of the last readings, and the slopes that they found.
    read: Option<(Vec3, [f32; SLOPES])>,
}

impl Slopes {
    /// One for each spacing along the unit `travel`, for a body of this `size` whose feet begin so far in `front`.
    #[inline]
    pub fn ahead(
        &mut self,
        surface: &dyn Surface,
        (from, travel): (Vec3, Vec3),
        (front, size): (f32, f32),
        is_brisk: bool,
    ) -> [f32; SLOPES] {
        let spacing = SPACING * size;
        let skipped = ((front / spacing) as usize).min(MOST_AHEAD);
        let far = from + travel * (READINGS as f32 * spacing);
        let is_flat = |slopes: &[f32]| slopes.iter().all(|&slope| slope < FLAT.0);
        match self.read {
            Some((seen, slopes)) if is_flat(&slopes) && seen.distance(far) < FLAT.1 * spacing => {
                Default::default()
            }
            Some((seen, slopes))
                if let Some(gone) = spacings_on((far - seen) / spacing, travel, is_brisk) =>
            {
                std::array::from_fn(|at| slopes[(at + gone).min(slopes.len() - 1)])
            }
            last => {
                let (line, was_flat) = ((from, travel * spacing), last.is_some_and(|it| is_flat(&it.1)));
                let slopes = match was_flat && is_even(surface, line, (skipped, size)) {
                    true => Default::default(),
                    false => read_slopes(surface, line, (skipped, size)),
                };
                self.read.insert((far, slopes)).1
            }
        }
    }
}

/// The whole spacings that readings have been `moved` along the way of `travel`, if they still serve.
fn spacings_on(moved: Vec3, travel: Vec3, is_brisk: bool) -> Option<usize> {
    let (along, most) = (moved.dot(travel).max(0.0), if is_brisk { (1.0, 1.0) } else { UNEVEN });
    ((moved - travel * along).length() < most.0 && along < most.1).then_some(along as usize)
}

/// Whether a glance at a few of the places that [`read_slopes`] would read finds them all level with `from`.
fn is_even(surface: &dyn Surface, (from, spacing): (Vec3, Vec3), (skipped, size): (usize, f32)) -> bool {
    let reach = Vec3::Y * (FLAT.0 * RUN as f32 * SPACING * size);
    (0..READINGS).rev().step_by(RUN).all(|reading| {
        let point = from + spacing * ((skipped + reading) as f32 - 2.0);
        let floor = surface.cast(point + Vec3::Y * (HIGHEST_STAIR * size), point - reach);
        floor.is_some_and(|floor| floor.point.y < from.y + reach.y)
    })
}

/// The steepness of the ground, up or down, at each `spacing` ahead, after `skipped` of them.
fn read_slopes<const COUNT: usize>(
    surface: &dyn Surface,
    (from, spacing): (Vec3, Vec3),
    (skipped, size): (usize, f32),
) -> [f32; COUNT] {
    let mut level = from.y;
    let mut read = |reading: usize| {
        let (point, reach) =
            ((from + spacing * (reading as f32 - 2.0)).with_y(level), Vec3::Y * HIGHEST_STAIR * size);
        level = surface.cast(point + reach, point - reach).map_or(level, |hit| hit.point.y);
        level
    };
    (0..skipped).for_each(|reading| _ = read(reading));
    let heights: [f32; READINGS] = std::array::from_fn(|reading| read(skipped + reading));
    std::array::from_fn(|first| {
        let rise: f32 = (first..first + RUNS).map(|at| heights[at + RUN] - heights[at]).sum();
        rise.abs() / ((RUN * RUNS) as f32 * spacing.length())
    })
}
