//! Where a whole sole can stand, and how a foot is posed over such a place. Up is +Y.

use glam::{FloatExt, Mat3, Quat, Vec3};
use legwork_ik::lanes::Lane;
use legwork_skeleton::Frame;
use legwork_surface::{Hit, Part, Plane, Surface};

use crate::foot::{Foot, arc};
use crate::underfoot::Underfoot;

/// In leg lengths: how far above and below a foot's last place ground is looked for. Three stairs fit.
const PROBE: f32 = 0.9;
/// In leg lengths: the most that one swing climbs or descends.
const HIGHEST_STEP: f32 = 0.7;
/// In leg lengths: the spacing at which the ground is followed to a foothold, and the most readings of it.
const TRACKING: f32 = 0.2;
const MOST_TRACKED: f32 = 40.0;
/// The cosine of the steepest face that a sole lies along: 50 degrees.
const STEEPEST: f32 = 0.64;
/// In leg lengths: ground this near the plane of a sole is level with it.
const FLUSH: f32 = 0.015;
/// In leg lengths: a foothold this near a plane is on it.
const ON_FLOOR: f32 = 1e-3;
/// In leg lengths: the room wanted ahead of the toes and behind the heel, so that a foot can leave.
const TOE_ROOM: f32 = 0.07;
const HEEL_ROOM: f32 = 0.035;
/// Likewise between a sole and a wall, whose normal points up by less than this.
const WALL_ROOM: f32 = 0.09;
const UPRIGHT: f32 = 0.3;
/// A sole's half width, in its lengths.
const HALF_WIDTH: f32 = 0.2;
/// How far its corners are from the ankle, in the distances of its further end.
const WITH_WIDTH: f32 = 1.1;
/// Points of a sole, as shares from heel to tip, and what it costs to have nothing under each, in leg
/// lengths of detour. People climb stairs with their heels over the edge, and descend with their toes.
const SUPPORTS: [(f32, f32); 5] = [(0.0, 0.01), (0.25, 0.05), (0.45, 0.4), (0.72, 0.4), (1.0, 0.01)];
/// Likewise for having no room at one end.
const CRAMPED: f32 = 0.3;
/// In leg lengths: the height and radius of the room wanted round a shin, which is above an ordinary stair, and the cost
/// of each leg length that is lacking.
const SHIN_ROOM: (f32, f32, f32) = (0.38, 0.2, 5.0);
/// Likewise round an ankle. A kerb beside the foot is under that room, and a shin leans into it as the body turns that way.
const ANKLE_ROOM: (f32, f32, f32) = (0.16, 0.15, 6.0);
/// The cosine from the toes beyond which a step is behind the heel, where a shin never leans.
const BEHIND: f32 = -0.5;
/// In leg lengths: anything lower is only uneven ground.
const OFF_SOLE: f32 = 0.08;
/// In leg lengths: the difference in height that two feet take with ease, and the cost of each leg length
/// more. Two stairs at once are then worse than any detour.
const STRADDLE: (f32, f32) = (0.26, 3.0);
/// Likewise for the length of a step from one level to another. A full one onto a stair would pull the hips down.
/// At a higher cost a foot falls short of a stair, and the next step jolts the hips.
const LUNGE: (f32, f32) = (0.5, 1.0);
/// In leg lengths: the least rise of such a stair; and the least height of a tread's normal, which is no ramp's.
const LEAST_STAIR: f32 = 0.1;
const TREAD: f32 = 0.995;
/// The sines of the slopes down which a heel's lift starts to be spared, and would all be. It then ends at about the
/// pitch that it has on the flat.
const DOWNHILL: (f32, f32) = (0.1, 1.05);
/// In leg lengths: the spacing of the places tried, finer than the slack of a foot on a stair.
const SPACING: f32 = 0.02;
/// How many are tried on either side: more than half a stair.
const TRIES: i16 = 15;
/// In leg lengths: the lines that they are tried on, for a foot that goes along a riser, and what each costs.
const ASIDE: [f32; 5] = [0.0, -0.08, 0.08, -0.16, 0.16];
const ASIDE_COST: f32 = 3.0;
/// What it costs besides to step aside onto that riser, or off it.
const ASIDE_STAIR: f32 = 0.15;

/// A foot's place on the ground, whatever its roll from heel to toe.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Foothold {
    /// Under the ankle of the flat foot.
    pub point: Vec3,
    /// About +Y.
    pub heading: Quat,
    pub normal: Vec3,
    /// 1 beside an edge, and 0 on even ground.
    pub roughness: f32,
    /// What it is on, unless that is nothing.
    pub part: Option<Part>,
}

/// The part of a turn that is about +Y.
#[inline(always)]
pub(crate) fn heading_of(turn: Quat) -> Quat {
    glam::vec4(0.0, turn.y, 0.0, turn.w).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
}

/// `heading * vector`, for a turn that is only about +Y.
#[inline(always)]
pub(crate) fn about_y(heading: Quat, vector: Vec3) -> Vec3 {
    let (sin, cos) = (2.0 * heading.y * heading.w, 1.0 - 2.0 * heading.y * heading.y);
    Vec3::new(cos * vector.x + sin * vector.z, vector.y, cos * vector.z - sin * vector.x)
}

/// Where a foot's places are seen from: over the middle of its body, which is never in a wall. Probes from above
/// cannot tell of walls, for there is floor inside them too. `None` where no wall is near.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Eye(pub Option<Vec3>);

impl Eye {
    /// The wall on the way to over `point`, for a foot that comes from the height `level`.
    fn wall(self, surface: &dyn Surface, foot: &Foot, point: Vec3, level: f32) -> Option<Hit> {
        let height = level.max(self.0?.y) + PROBE * foot.length;
        surface
            .cast(self.0?.with_y(height), point.with_y(height))
            .filter(|wall| wall.normal.y.abs() < UPRIGHT)
    }

    /// `wanted`, moved out of any wall that hides its sole.
    pub fn clear_of_walls(self, surface: &dyn Surface, foot: &Foot, mut wanted: Frame, level: f32) -> Frame {
        let (Some(from), room) = (self.0, WALL_ROOM * foot.length) else { return wanted };
        for end in foot.ends() {
            let end = wanted.transform_point(end);
            let beyond = end + (end - from).with_y(0.0).normalize_or_zero() * room;
            if let Some(wall) = self.wall(surface, foot, beyond, level) {
                let depth = (wall.point - end).with_y(0.0).dot(wall.normal) + room;
                wanted.position += wall.normal.with_y(0.0) * depth.clamp(0.0, PROBE * foot.length);
            }
        }
        wanted
    }
}

/// The ground under or over `point`, near the height `level`.
pub(crate) fn ground_at(surface: &dyn Surface, foot: &Foot, point: Vec3, level: f32) -> Option<Hit> {
    let reach = PROBE * foot.length;
    surface.cast(point.with_y(level + reach), point.with_y(level - reach))
}

/// From a foothold to the ankle of a foot that has rolled by `tilt` over it.
#[inline(always)]
fn rolled(foot: &Foot, tilt: Quat) -> Vec3 {
    let (pivot, underside) = foot.support(Frame::new(Vec3::ZERO, tilt.conjugate()).up());
    (pivot - tilt * pivot).with_y(-underside)
}

/// Splits an ankle's frame into a footprint, at the height of its lowest point, and a tilt.
#[inline(always)]
pub(crate) fn footprint(foot: &Foot, ankle: Frame) -> (Frame, Quat) {
    if foot.sole.is_none() {
        return (Frame::new(ankle.position, Quat::IDENTITY), Quat::IDENTITY);
    }
    let heading = heading_of(ankle.rotation);
    let tilt = heading.conjugate() * ankle.rotation;
    (Frame::new(ankle.position - about_y(heading, rolled(foot, tilt)), heading), tilt)
}

impl Foothold {
    /// The ankle of a foot that has rolled by `tilt` here.
    #[inline(always)]
    pub fn ankle(&self, foot: &Foot, tilt: Quat) -> Frame {
        if self.roughness == 0.0 && self.normal == Vec3::Y {
            return Frame::new(self.point + about_y(self.heading, rolled(foot, tilt)), self.heading * tilt);
        }
        let flat = self.flat();
        let tilt = match foot.sole {
            Some(sole) if self.roughness > 0.0 || self.normal.y < TREAD => {
                self.rolling(flat, (sole.front - sole.heel).normalize_or(Vec3::Z), tilt)
            }
            _ => tilt,
        };
        Frame::new(self.point + flat * rolled(foot, tilt), (flat * tilt).normalize())
    }

    /// As much of `tilt` as suits it, for a sole that runs `onwards`. By an edge a foot lands flat: its heel may be
    /// over nothing. Downhill its heel is up already, and a whole roll would tip the ankle over the toes and into
    /// whatever is before them.
    fn rolling(&self, flat: Quat, onwards: Vec3, tilt: Quat) -> Quat {
        let toes = tilt * onwards;
        let downhill = || ((-(flat * onwards).y - DOWNHILL.0) / (DOWNHILL.1 - DOWNHILL.0)).max(0.0);
        let spared = if toes.y > 0.0 { self.roughness } else { downhill() };
        if spared == 0.0 {
            return tilt;
        }
        let pitch = libm::atan2f(toes.y, toes.with_y(0.0).dot(onwards));
        Quat::from_axis_angle(Vec3::Y.cross(onwards).normalize_or(Vec3::X), pitch * spared) * tilt
    }

    #[inline(always)]
    fn flat(&self) -> Quat {
        if self.normal == Vec3::Y { self.heading } else { arc(Vec3::Y, self.normal) * self.heading }
    }

    /// The same, moved along its own plane to `place`.
    pub fn slid_to(&self, place: Frame) -> Self {
        let rise = (self.point - place.position).dot(self.normal) / self.normal.y;
        Self { point: place.position + Vec3::Y * rise, heading: place.rotation, ..*self }
    }

    #[inline(always)]
    pub fn lerp(&self, other: &Self, share: f32) -> Self {
        Self {
            point: self.point.lerp(other.point, share),
            heading: self.heading.lerp(other.heading, share),
            normal: self.normal.lerp(other.normal, share).normalize_or(Vec3::Y),
            roughness: self.roughness.lerp(other.roughness, share),
            part: other.part,
        }
    }

    /// Follows the ground from here towards `wanted`, and gives the furthest point of it that one swing can
    /// climb or descend to. A probe from this height alone could begin inside a hill.
    pub fn furthest_towards(&self, surface: &dyn Surface, foot: &Foot, wanted: Vec3) -> Vec3 {
        let way = (wanted - self.point).with_y(0.0);
        let count = (way.length() / (TRACKING * foot.length)).ceil().clamp(1.0, MOST_TRACKED);
        let mut last = self.point;
        for reading in 1..=count as u32 {
            let point = (self.point + way * reading as f32 / count).with_y(last.y);
            let point = ground_at(surface, foot, point, last.y).map_or(point, |hit| hit.point);
            match (point.y - self.point.y) / (HIGHEST_STEP * foot.length) {
                1.0.. => break,
                // It may pass over a pit, but not end in one.
                ..-1.0 => {}
                _ => last = point,
            }
        }
        last
    }

    /// The best place on or beside the line `along` through `wanted`, for a foot that comes from the height
    /// `level`, and may have a fellow standing elsewhere. With no ground near, it is `wanted` at `level`.
    pub fn choose(
        (ground, eye): (Underfoot, Eye),
        foot: &Foot,
        wanted: Frame,
        along: Vec3,
        (level, fellow): (f32, Option<Vec3>),
    ) -> Self {
        let point = wanted.position.with_y(level);
        let mut best =
            (Self { point, heading: wanted.rotation, normal: Vec3::Y, roughness: 0.0, part: None }, f32::MAX);
        let steps = || std::iter::once(0).chain((1..=TRIES).flat_map(|step| [-step, step]));
        for (aside, step) in ASIDE.into_iter().flat_map(|aside| steps().map(move |step| (aside, step))) {
            let offset = f32::from(step) * SPACING;
            let detour = offset.abs() + ASIDE_COST * aside.abs();
            if detour >= best.1 {
                continue;
            }
            let place = Frame::new(
                point + (along * offset + Vec3::Y.cross(along) * aside) * foot.length,
                wanted.rotation,
            );
            let Some((hold, cost)) = Self::fit(ground, foot, place, level) else { continue };
            let cost = cost + fellow.map_or(0.0, |fellow| hold.strain((hold.point - fellow) / foot.length));
            let is_stair = aside != 0.0 && (hold.point.y - level).abs() > LEAST_STAIR * foot.length;
            let cost = cost + ASIDE_STAIR * f32::from(is_stair);
            let is_hidden = || {
                let ends = foot.ends();
                ends.iter()
                    .any(|&end| eye.wall(ground.surface, foot, place.transform_point(end), level).is_some())
            };
            if cost + detour < best.1 && (detour == 0.0 || !is_hidden()) {
                best = (Self { roughness: f32::from(cost + detour > 0.0), ..hold }, cost + detour);
            }
        }
        best.0
    }

    /// The cost of standing here, so far `apart` from the other foot, in leg lengths.
    fn strain(&self, apart: Vec3) -> f32 {
        let is_stair = apart.y.abs() > LEAST_STAIR && self.normal.y > TREAD;
        let lunge = (apart.with_y(0.0).length() - LUNGE.0).max(0.0) * f32::from(is_stair);
        STRADDLE.1 * (apart.y.abs() - STRADDLE.0).max(0.0) + LUNGE.1 * lunge
    }

    /// Lays a sole on the highest ground under it, and says how badly it fits there: 0 on even ground.
    pub fn fit(ground: Underfoot, foot: &Foot, place: Frame, level: f32) -> Option<(Self, f32)> {
        let surface = ground.surface;
        let [heel, front] =
            foot.sole.map_or([Vec3::ZERO; 2], |sole| [sole.heel, sole.front].map(|end| end.with_y(0.0)));
        let middle = ground_at(surface, foot, place.transform_point(heel.midpoint(front)), level)?;
        let normal = if middle.normal.y >= STEEPEST { middle.normal } else { Vec3::Y };
        let point = place.position - Vec3::Y * (place.position - middle.point).dot(normal) / normal.y;
        let mut hold =
            Self { point, heading: place.rotation, normal, roughness: 0.0, part: Some(middle.part) };
        let flat = hold.flat();
        let onwards = (front - heel).normalize_or(Vec3::Z);
        let toe_room = if foot.sole.is_some() { TOE_ROOM } else { HEEL_ROOM };
        let [back, along, aside] =
            [heel, onwards, Vec3::Y.cross(front - heel) * HALF_WIDTH].map(|way| flat * way);
        let (back, length) = (point + back, front.distance(heel));
        let [behind, ahead] =
            [-HEEL_ROOM * foot.length, length + toe_room * foot.length].map(|far| back + along * far);
        let [a, b, c, d, e] = SUPPORTS.map(|(share, _)| back + along * (share * length));
        let (points, reach) = (
            [a, b, c, d, e, behind + aside, behind - aside, ahead + aside, ahead - aside],
            PROBE * foot.length,
        );
        let mut heights = [0.0; 9];
        ground.plumb(level + reach, &points.map(|point| point.with_y(level - reach)), &mut heights);
        heights.iter_mut().zip(points).for_each(|(height, point)| *height -= point.y);
        let (under, beyond) = heights.split_at(SUPPORTS.len());

        let top = under.iter().copied().fold(0.0, f32::max);
        let hanging = SUPPORTS.iter().zip(under).filter(|(_, height)| **height < top - FLUSH * foot.length);
        let mut cost: f32 = hanging.map(|((_, cost), _)| cost).sum();
        for end in beyond.chunks(2) {
            cost += CRAMPED * f32::from(end[0].max(end[1]) > top + 2.0 * FLUSH * foot.length);
        }
        hold.point.y += top;
        let shin =
            surface.nearest(hold.point + Vec3::Y * (SHIN_ROOM.0 * foot.length), SHIN_ROOM.1 * foot.length);
        cost += shin.map_or(0.0, |step| SHIN_ROOM.2 * (SHIN_ROOM.1 - step.distance / foot.length));
        let ankle = hold.point + normal * (ANKLE_ROOM.0 * foot.length);
        let kerb = surface
            .nearest(ankle, ANKLE_ROOM.1 * foot.length)
            .filter(|kerb| (kerb.point - ankle).dot(along) > BEHIND * kerb.distance)
            .filter(|kerb| {
                foot.sole.is_some() && (kerb.point - hold.point).dot(normal) > OFF_SOLE * foot.length
            });
        cost += kerb.map_or(0.0, |kerb| ANKLE_ROOM.2 * (ANKLE_ROOM.1 - kerb.distance / foot.length));
        // A tread may run on inside a higher block, whose top the probes from `level` began under.
        let [probed, above] = [level, hold.point.y].map(|y| middle.point.with_y(y + PROBE * foot.length));
        let is_covered = || above.y > probed.y + FLUSH * foot.length && surface.cast(probed, above).is_some();
        let is_sound = (hold.point.y - level).abs() <= HIGHEST_STEP * foot.length
            && surface.grips(middle.part)
            && !is_covered();
        is_sound.then_some((hold, cost))
    }
}

impl Underfoot<'_> {
    /// The greatest depth under the ground of any of `points`, which a foot has on its way between two footholds.
    /// Ground that is more than `room` below them may be overlooked.
    fn deepest<const COUNT: usize>(
        self,
        foot: &Foot,
        points: [Vec3; COUNT],
        over: &Foothold,
        room: f32,
    ) -> f32 {
        let top = over.point.y + PROBE * foot.length;
        let mut heights = [0.0; COUNT];
        self.plumb(top, &points.map(|point| point.with_y((point.y - room).min(top))), &mut heights);
        points.iter().zip(heights).map(|(point, height)| height - point.y).fold(f32::MIN, f32::max)
    }
}

/// How far a foot must rise to be out of the ground, with `room` metres to spare at either end. For a
/// foot in the air it is negative, and exact down to minus that. `over` is the place that it is over, between the `ends` of its swing.
pub(crate) fn buried(
    ground: Underfoot,
    foot: &Foot,
    ankle: Frame,
    (over, ends): (&Foothold, [&Foothold; 2]),
    room: f32,
) -> f32 {
    // Most steps are over one open floor, and need no probe. A foot rests on the place that it is posed over.
    let spread = foot.ends().iter().fold(0.0, |all, end| Lane::max(all, end.length_squared())).sqrt()
        * WITH_WIDTH
        + room;
    let (min, max) =
        (ankle.position - spread, (ankle.position + spread).with_y(over.point.y + PROBE * foot.length));
    let is_stood_on =
        |floor: &Plane| ends.iter().all(|end| floor.height(end.point).abs() < ON_FLOOR * foot.length);
    if let Some(floor) = ground.patch.open_ground(min.with_y(over.point.y), max).filter(is_stood_on) {
        return -floor.height(over.point) / over.normal.y;
    }
    let flat = over.flat();
    let Some(sole) = foot.sole else {
        let onwards = flat * Vec3::Z * room;
        return ground.deepest(foot, [ankle.position + onwards, ankle.position - onwards], over, room);
    };
    let (flat, turn) = (Mat3::from_quat(flat), Mat3::from_quat(ankle.rotation));
    let onwards = flat * (sole.front - sole.heel).normalize_or(Vec3::Z);
    let heel = ankle.position + turn * sole.heel;
    let ball = ankle.position + turn * sole.ball - over.normal * sole.ball_height;
    // Toes that point down may be bent level, and then reach furthest.
    let tip = ankle.position + turn * sole.front;
    let bent = ball + onwards * (sole.front - sole.ball).length();
    let tip = if (tip - ball).dot(over.normal) < 0.0 { bent } else { tip };
    let aside = flat * Vec3::Y.cross(sole.front - sole.heel) * HALF_WIDTH;
    let (back, front) = (heel - onwards * room, tip + onwards * room);
    let points = [back - aside, back + aside, heel.midpoint(ball), ball, front - aside, front + aside];
    ground.deepest(foot, points, over, room)
}

#[cfg(test)]
mod tests {
    use glam::DVec3;
    use legwork_surface::{LevelBuilder, PartSettings};

    use super::*;
    use crate::foot::Sole;

    fn foot() -> Foot {
        let [heel, ball, front] = [-0.06, 0.13, 0.2].map(|ahead| Vec3::new(0.0, -0.08, ahead));
        let sole = Some(Sole { heel, ball, ball_height: 0.0, front });
        Foot {
            chain: 1,
            length: 0.9,
            rest: Vec3::ZERO,
            stand: Frame::IDENTITY,
            sole,
            toes: Vec::new(),
            play: 0.0,
        }
    }

    #[test]
    fn a_foot_that_goes_along_a_kerb_leaves_room_for_its_shin() {
        let mut level = LevelBuilder::new();
        level.add_box(DVec3::Y * -0.5, DVec3::new(9.0, 1.0, 9.0), PartSettings::default());
        level.add_box(DVec3::X, DVec3::new(2.0, 0.38, 9.0), PartSettings::default());
        let (level, wanted) = (level.build().unwrap(), Frame::new(Vec3::X * -0.06, Quat::IDENTITY));
        let ground = Underfoot { surface: &level, patch: &Default::default() };
        let hold = Foothold::choose((ground, Eye(None)), &foot(), wanted, Vec3::Z, (0.0, None));
        assert!((-0.22..-0.12).contains(&hold.point.x) && hold.point.y.abs() < 1e-4, "{}", hold.point);
    }

    #[test]
    fn downhill_a_rolling_ankle_passes_its_toes_no_further_than_on_the_flat() {
        let (foot, ball) = (foot(), foot().sole.unwrap().ball);
        let past_ball = |slope: f32, roll: f32| {
            let normal = Quat::from_rotation_x(slope.to_radians()) * Vec3::Y;
            let hold =
                Foothold { point: Vec3::ZERO, heading: Quat::IDENTITY, normal, roughness: 0.0, part: None };
            let ankle = hold.ankle(&foot, Quat::from_rotation_x(roll.to_radians()));
            let stands_on = ankle.transform_point(ball);
            assert!(stands_on.distance(hold.flat() * ball.with_y(0.0)) < 1e-5, "its ball stays in place");
            ankle.position.z - stands_on.z
        };
        for slope in [10.0, 25.0, 45.0] {
            assert!(past_ball(slope, 70.0) < past_ball(0.0, 70.0) + 0.02, "{slope}");
            assert!(past_ball(slope, 70.0) > past_ball(slope, 0.0) + 0.05, "its heel still lifts");
        }
    }
}
