//! Keeps a leg out of a high step as a climber does: the knee turns out, and then the hips hang back. Clips are
//! captured on the flat, and a gait sees to its own legs.

use glam::{Quat, Vec3};
use legwork_posture::Posture;
use legwork_skeleton::{Frame, Pose};
use legwork_surface::{Hit, Surface};

use crate::drive::WALL;
use crate::foot::Foot;

/// In leg lengths: how near to the level a knee turns out, and the hips give way. The second is its skin.
const MARGINS: (f32, f32) = (0.09, 0.055);
/// Nearer than this, half its skin is in the level, and it is caught.
const CAUGHT: f32 = 0.028;
/// The points that are looked at, as shares from the knee to the ankle: those that a knee moves, and those that a
/// foot does. The last of these is left out where it is a pointed foot's tip.
const POINTS: [f32; 4] = [0.0, 0.2, 0.4, 0.6];
const LOW_POINTS: [f32; 3] = [0.6, 0.8, 1.0];
/// In leg lengths: how near two crossings are if they are one.
const SAME_FACE: f32 = 0.01;
/// In radians, outwards: the swivels that are tried. A knee goes much further out than in.
const SWIVELS: [f32; 8] = [0.2, -0.2, 0.4, -0.45, 0.65, -0.7, 0.95, 1.3];
/// In radians: the range of those, and the spacing at which it is searched for a leg that is caught.
const SWIVEL_RANGE: (f32, f32) = (-0.9, 1.5);
const FINE_SWIVEL: f32 = 0.08;
/// The depth in leg lengths that is as bad as a radian of swivel. A change of swivel counts half.
const AWKWARD: f32 = 0.012;
/// In radians a second: the fastest that a knee turns out, and back.
const RATES: (f32, f32) = (7.0, 3.0);
/// The hips move about this many times as far as the shin that they draw out, and at most so many leg lengths a second.
pub(super) const LEVER: f32 = 2.0;
const FASTEST_PUSH: f32 = 2.5;

/// One leg, in the level.
pub(super) struct Shin<'a> {
    level: &'a dyn Surface,
    hip: Vec3,
    knee: Vec3,
    ankle: Vec3,
    /// As [`outwards`].
    axis: Vec3,
    length: f32,
}

/// In body space: about this, a positive turn takes a knee that points forwards away from the other.
fn outwards(foot: Foot, posture: &Posture) -> Vec3 {
    posture.goals[foot.leg.chain].reach.normalize_or_zero() * -side(foot)
}

/// 1 for the left, and -1 for the right.
fn side(foot: Foot) -> f32 {
    foot.solver.rig().chains()[foot.leg.chain].points[0].x.signum()
}

/// Turns a knee out by `angle` radians.
pub(super) fn swivel(foot: Foot, angle: f32, posture: &mut Posture) {
    let turn = Quat::from_scaled_axis(outwards(foot, posture) * angle);
    let normal = &mut posture.goals[foot.leg.chain].bend_normal;
    *normal = turn * *normal;
}

/// A swivel after `dt` seconds of turning towards the one that is `wanted`.
pub(super) fn follow(swivel: f32, wanted: f32, dt: f32) -> f32 {
    let most = dt * if wanted.abs() > swivel.abs() { RATES.0 } else { RATES.1 };
    wanted.clamp(swivel - most, swivel + most)
}

impl<'a> Shin<'a> {
    /// `posture` solves to `pose`. `None` for a leg with no knee.
    pub fn of(
        foot: Foot,
        (level, root): (&'a dyn Surface, Frame),
        pose: &Pose,
        posture: &Posture,
    ) -> Option<Self> {
        let [hip, knee] = *foot.solver.rig().chains()[foot.leg.chain].joints.first_chunk()?;
        let at = |joint: usize| root.transform_point(pose.frames[joint].position);
        let (hip, line) =
            (at(hip), root.rotation * (posture.pelvis.rotation * posture.goals[foot.leg.chain].reach));
        let axis = line.normalize_or_zero() * -side(foot);
        Some(Self {
            level,
            hip,
            knee: at(knee),
            ankle: hip + line * foot.length(),
            axis,
            length: foot.length(),
        })
    }

    /// The one that takes it clearest of the level, for a knee that is not swivelled here and was by `last`. `None` if
    /// nothing is near.
    pub fn best_swivel(&self, last: f32) -> Option<f32> {
        let awkwardness = |angle: f32| AWKWARD * (angle.abs() + 0.5 * (angle - last).abs());
        let depth = |angle: f32| self.way_out(angle, &POINTS, MARGINS.0).length() / self.length;
        let mut best = (0.0, awkwardness(0.0) + Some(depth(0.0)).filter(|&depth| depth > 0.0)?);
        for angle in SWIVELS {
            if awkwardness(angle) < best.1 {
                let cost = awkwardness(angle) + depth(angle);
                best = if cost < best.1 { (angle, cost) } else { best };
            }
        }
        Some(best.0)
    }

    /// How far the hips move for it in `dt` seconds.
    pub fn push(&self, dt: f32) -> Vec3 {
        (LEVER * self.way_out(0.0, &POINTS, MARGINS.1)).clamp_length_max(FASTEST_PUSH * self.length * dt)
    }

    /// What would free it, were its knee swivelled by `angle`; zero if it would not be caught.
    pub fn caught(&self, angle: f32) -> Vec3 {
        self.way_out(angle, &POINTS, CAUGHT)
    }

    /// The move of its foot that would free its lower end.
    pub fn caught_low(&self, has_sole: bool) -> Vec3 {
        self.way_out(0.0, &LOW_POINTS[..2 + usize::from(has_sole)], CAUGHT) / LOW_POINTS[1]
    }

    /// The move that would free its foot from a riser or a lip, given the `ball` of that and the `tip` of its toes.
    pub fn stubbed(&self, ball: Vec3, tip: Vec3) -> Vec3 {
        // Toes that point down may be bent level, and then reach furthest.
        let bent = ball + (tip - ball).with_y(0.0).normalize_or_zero() * tip.distance(ball);
        let tip = if tip.y < ball.y { bent } else { tip };
        let wall = self.level.cast(self.ankle, tip).filter(|hit| hit.normal.y.abs() < WALL);
        wall.map_or(Vec3::ZERO, |wall| (wall.point - tip).project_onto_normalized(wall.normal))
    }

    /// The least further swivel that frees it, for a knee that is swivelled by `now`.
    pub fn freeing_swivel(&self, now: f32) -> Option<f32> {
        let count = ((SWIVEL_RANGE.1 - SWIVEL_RANGE.0) / FINE_SWIVEL) as u8;
        let turns = (1..=count).map(|turn| f32::from(turn) * FINE_SWIVEL).flat_map(|turn| [turn, -turn]);
        let mut turns = turns.filter(|turn| (SWIVEL_RANGE.0..SWIVEL_RANGE.1).contains(&(now + turn)));
        turns.find(|&turn| self.caught(turn) == Vec3::ZERO)
    }

    /// What takes the deepest of its `points` to `margin` leg lengths from the level, with its knee swivelled by `angle`.
    fn way_out(&self, angle: f32, points: &[f32], margin: f32) -> Vec3 {
        let swivelled = || self.hip + Quat::from_scaled_axis(self.axis * angle) * (self.knee - self.hip);
        let knee = if angle == 0.0 { self.knee } else { swivelled() };
        let (level, margin, end) =
            (self.level, margin * self.length, knee.lerp(self.ankle, points[points.len() - 1]));
        if level.nearest_to_segment(knee, end, margin).is_none() && level.cast(self.hip, knee).is_none() {
            return Vec3::ZERO;
        }
        let way_out = |point: Vec3| {
            // Steps are climbed from above, and a wall lies between the hip and whatever is in it.
            let is_walled = |wall: Hit| {
                wall.normal.y.abs() < WALL
                    && level
                        .cast(point, self.hip)
                        .is_some_and(|back| back.point.distance(wall.point) < SAME_FACE * self.length)
            };
            let is_inside = level.cast(point.with_y(self.hip.y.max(point.y)), point).is_some()
                || level.cast(self.hip, point).is_some_and(is_walled);
            let hit = level.nearest(point, if is_inside { self.length } else { margin })?;
            let side = if is_inside { -1.0 } else { 1.0 };
            Some((point - hit.point).normalize_or(hit.normal) * (side * margin - hit.distance))
        };
        let ways = points.iter().filter_map(|&share| way_out(knee.lerp(self.ankle, share)));
        ways.max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or_default()
    }
}
