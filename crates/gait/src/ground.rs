//! Feeling for the ground around a body: its blended normal, its distance, walls and a low roof.

use glam::Vec3;
use legwork_skeleton::Frame;
use legwork_skeleton::easing::ramp;
use legwork_surface::Hit;

use crate::context::Context;
use crate::ring;

/// How far ground is felt for, in leg lengths.
const RANGE: f32 = 1.4;
/// The radius of the ring of probes and how far ahead it lies, as shares of the distance to the nearest
/// face. They sum to under 1, so no probe can be on the far side of anything.
const RING: f32 = 0.75;
const LEAD: f32 = 0.22;
/// Faces this much further off than the nearest still tilt the body, in leg lengths; it sets how
/// widely an inside corner is rounded.
const BLEND: f32 = 0.42;
/// A face whose normal has a cosine above this with the body's up is under it.
const UNDERFOOT: f32 = 0.85;
/// A roof is looked for this far ahead, in leg lengths: beyond the front knees, with time to duck.
const ROOF_AHEAD: f32 = 1.3;
/// Under a roof the hips ride at this share of the headroom, which leaves the rest for the knees.
const CRAWL_SHARE: f32 = 0.42;

/// The grade is read at these distances ahead, in leg lengths: about one step, and two.
const GRADE_AHEAD: [f32; 2] = [0.45, 0.9];
/// Anything steeper is a wall or a drop.
const STEEPEST_GRADE: f32 = 0.9;
/// The floor is looked for this much lower still, in leg lengths: a biped may be over the edge of its highest step.
const DEEPEST_STEP: f32 = 0.45;

/// What a body feels around it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Ground {
    /// The blended normal of the faces that count as ground.
    pub normal: Vec3,
    /// The distance to the nearest of them; `None` with no ground in range.
    pub distance: Option<f32>,
    /// The nearest face that is not ground: the way out from it, and its distance.
    pub obstacle: Option<(Vec3, f32)>,
}

impl Ground {
    /// The distance to the nearest of all that it has felt.
    pub fn room(&self) -> f32 {
        self.distance.unwrap_or(0.0).min(self.obstacle.map_or(f32::MAX, |(_, distance)| distance))
    }

    /// Takes what it has felt to be flat, for a body that has moved by `travel`.
    pub fn follow(&mut self, travel: Vec3) {
        self.distance.iter_mut().for_each(|distance| *distance += travel.dot(self.normal));
        self.obstacle.iter_mut().for_each(|(away, distance)| *distance += travel.dot(*away));
    }
}

/// Which faces count as ground.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gate {
    /// The normal of the ground ahead, if it is known.
    pub expected: Option<Vec3>,
}

impl Gate {
    /// Whether a face with this normal counts at all, for a body with this `up`.
    pub fn admits(self, context: Context, up: Vec3, normal: Vec3) -> bool {
        self.weight(context, up, normal) > 0.05
    }

    fn weight(self, context: Context, up: Vec3, normal: Vec3) -> f32 {
        let facing = match self.expected {
            _ if normal.dot(up) >= 0.7 => 1.0,
            Some(expected) => ramp(0.1, 0.5, normal.dot(expected)).max(ramp(0.3, 0.7, normal.dot(up))),
            None => ramp(-0.5, -0.1, normal.dot(up)),
        };
        // The edges of stairs are felt as steeper than the flight, so the limit is softened.
        facing * context.tuning.least_level.map_or(1.0, |least| ramp(least - 0.45, least - 0.15, normal.y))
    }
}

/// A plane that touches the level, seen from the body.
#[derive(Clone, Copy, Default)]
struct Touch {
    normal: Vec3,
    distance: f32,
    /// How much it counts as ground, from 0 to 1.
    gate: f32,
}

/// Feels the ground around `frame`, a little ahead along `travel`, a unit vector or zero.
pub(crate) fn feel(context: Context, frame: Frame, travel: Vec3, gate: Gate) -> Ground {
    let (centre, up) = (frame.position, frame.up());
    let range = context.length(RANGE);
    if let Some(plain) = plain(context, centre, up, gate).filter(|plain| plain.distance <= range) {
        return Ground { normal: plain.normal, distance: Some(plain.distance), obstacle: None };
    }
    let Some(nearest) = context.surface.nearest(centre, range) else {
        return Ground { normal: up, ..Ground::default() };
    };
    let mut ground = Ground::default();
    let lead = centre + travel * (LEAD * nearest.distance);
    let mut touch = |probe: Vec3, (point, grips): (Vec3, bool)| {
        let normal = (probe - point).normalize_or(nearest.normal);
        let distance = (centre - point).dot(normal).max(nearest.distance);
        // A wall with no grip is never ground, though a slippery patch of the floor is.
        let is_slippery = normal.dot(up) < UNDERFOOT && !grips;
        let weight = if is_slippery { 0.0 } else { gate.weight(context, up, normal) };
        if weight > 0.05 {
            return Touch { normal, distance, gate: weight };
        }
        if ground.obstacle.is_none_or(|(_, least)| distance < least) {
            ground.obstacle = Some((normal, distance));
        }
        // A roof or a wall hides the floor from this probe, so it looks straight down instead.
        let down = -context.plumb(up);
        context.surface.cast(probe, probe + down * range).map_or_else(Touch::default, |floor| {
            let distance = (centre - floor.point).dot(floor.normal).max(nearest.distance);
            Touch { normal: floor.normal, distance, gate: gate.weight(context, up, floor.normal) }
        })
    };
    let mut touches = [Touch::default(); 5];
    touches[0] = touch(centre, (nearest.point, context.surface.grips(nearest.part)));
    let (ahead, aside) = (frame.forward(), up.cross(frame.forward()));
    let probes = [ahead, -ahead, aside, -aside].map(|side| lead + side * (RING * nearest.distance));
    let found = ring::nearest((context.surface, context.patch), probes, &nearest);
    for index in 0..ring::PROBES {
        touches[1 + index] = touch(probes[index], found[index]);
    }
    let distance =
        touches.iter().filter(|touch| touch.gate > 0.05).map(|touch| touch.distance).reduce(f32::min);
    Ground { normal: blend(context, &touches, lead - centre).unwrap_or(up), distance, ..ground }
}

/// The ground under `centre`, if every probe would find that and nothing else.
fn plain(context: Context, centre: Vec3, up: Vec3, gate: Gate) -> Option<Hit> {
    let (ground, room) = context.patch.plain_under(centre)?;
    let (spread, cosine) = ((RING + LEAD) * ground.distance, ground.normal.dot(up));
    // A probe looks as far as it is high, and a tilt raises some.
    let sight = spread + ground.distance + spread * ground.normal.cross(up).length();
    let is_ground = cosine >= UNDERFOOT && gate.admits(context, up, ground.normal);
    (room > spread && is_ground && context.patch.is_open(centre, sight)).then_some(ground)
}

fn blend(context: Context, touches: &[Touch; 5], lead: Vec3) -> Option<Vec3> {
    let ahead = |touch: &Touch| touch.distance + lead.dot(touch.normal);
    let least = touches.iter().filter(|touch| touch.gate > 0.05).map(ahead).reduce(f32::min)?;
    // A face counts once however many probes found it, or its weight would jump as each one did.
    let mut alike = [1.0; 5];
    for one in 1..touches.len() {
        for other in 0..one {
            let likeness = ramp(0.5, 1.0, touches[one].normal.dot(touches[other].normal));
            (alike[one], alike[other]) = (alike[one] + likeness, alike[other] + likeness);
        }
    }
    let mut sum = Vec3::ZERO;
    for (touch, alike) in touches.iter().zip(alike) {
        let near = (1.0 - (ahead(touch) - least) / context.length(BLEND)).clamp(0.0, 1.0);
        sum += touch.normal * (touch.gate * near / alike);
    }
    sum.try_normalize()
}

/// The rise over the run of the ground ahead of an upright body that goes along `travel`, and how far below it
/// the floor is. `None` over a drop.
pub(crate) fn grade(context: Context, frame: Frame, travel: Vec3) -> Option<(f32, f32)> {
    let down = frame.rotation * Vec3::NEG_Y;
    let depth = |ahead: f32| {
        let from = frame.position + travel * context.length(ahead);
        let range = context.tuning.height + context.length(STEEPEST_GRADE * ahead + DEEPEST_STEP);
        context.surface.cast(from, from + down * range).map(|floor| floor.distance)
    };
    let here = depth(0.0)?;
    let grades =
        GRADE_AHEAD.map(|ahead| depth(ahead).map_or(0.0, |there| (here - there) / context.length(ahead)));
    Some((grades[0].midpoint(grades[1]).clamp(-STEEPEST_GRADE, STEEPEST_GRADE), here))
}

/// The height to ride at under whatever roof is over the body or about to be; `None` in the open. `onward` is as
/// in [`Steering`](crate::Steering).
pub(crate) fn height_under_roof(
    context: Context,
    frame: Frame,
    ground: &Ground,
    (travel, onward): (Vec3, Option<Vec3>),
) -> Option<f32> {
    let (body, up) = (context.body, ground.normal);
    let low = context.length(0.12);
    let needed = (context.tuning.height / CRAWL_SHARE)
        .min(context.tuning.height + body.back.max(context.length(0.3)) + low);
    let start = frame.position - up * (ground.distance? - low).max(0.0);
    let along = travel.reject_from_normalized(up).normalize_or(frame.forward());
    let mut headroom = needed;
    for ahead in [ROOF_AHEAD, 0.65, 0.0, -0.7] {
        let foot = start + along * context.length(ahead);
        let roof =
            context.surface.cast(foot, foot + up * (needed - low)).filter(|roof| roof.normal.dot(up) < -0.7);
        // The path is above it before it gets there, or lies on something as high.
        let is_climbed = |roof: &Hit, onward: Vec3| {
            let above = (onward - roof.point).dot(up);
            let is_before = (onward - roof.point).dot(along) < 0.0;
            ahead > 0.0
                && above > 0.0
                && (is_before || context.surface.cast(onward, onward - up * above).is_some())
        };
        let roof = roof.filter(|roof| !onward.is_some_and(|onward| is_climbed(roof, onward)));
        // A roof inside a solid, such as the top of a step, is none.
        if let Some(roof) = roof.filter(|_| context.surface.cast(start, foot).is_none()) {
            headroom = headroom.min(roof.distance + low);
        }
    }
    (headroom < needed).then(|| {
        // An upright back and head stay as tall as they are, so the hips sink by all that is lacking.
        let under_back = if body.is_upright() { headroom - body.back - 0.5 * low } else { f32::MAX };
        (context.tuning.height * headroom / needed)
            .min(under_back)
            .min(headroom * (1.0 - body.sprawl * (1.0 - CRAWL_SHARE)))
            .max(body.least_height())
    })
}
