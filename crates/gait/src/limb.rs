//! One leg in one pose: where its bones are, how near the level they come, and how strained it is.

use std::ops::{Deref, DerefMut};

use glam::{FloatExt, Mat3, Quat, Vec3};
use legwork_ik::lanes::{Lane, Vector};
use legwork_skeleton::Frame;
use legwork_skeleton::easing::ramp;
use legwork_surface::Hit;
use smallvec::SmallVec;

use crate::CycleStyle;
use crate::body::LegShape;
use crate::context::Context;
use crate::heights;
use crate::hinge::{Hinge, LegPlane};
use crate::math::{nearest_between, nearest_on, small_turn};

/// Hip, up to eight more joints, and the contact point.
pub(crate) const MAX_POINTS: usize = 10;
/// Bones shy away from whatever is nearer than this, in leg lengths: about a leg's thickness.
pub(crate) const MARGIN: f32 = 0.05;
/// How deep into that margin a bone may go towards the level and towards another leg: as a rule, and
/// while the body brakes for it.
const USUAL_DEPTH: [f32; 2] = [0.78, 0.52];
const BRAKING_DEPTH: [f32; 2] = [0.96, 0.76];
/// The end of the last bone that is expected to be near the ground, in leg lengths.
const TOE: f32 = 0.13;
/// The end of it that may touch the ground, in leg lengths.
const CLAW: f32 = 0.018;
/// How far the end of a flat foot may go into the level, in leg lengths.
const STUBBED: f32 = 0.025;
/// The sine of the slant, about 22 degrees, below which a pointed foot counts as crowded.
const LEAST_SLANT: f32 = 0.38;
/// The furthest that a knee swings out of its plane, in radians.
pub(crate) const MOST_SWIVEL: f32 = 1.35;

/// A heel lifts while its foot goes from this far behind its place to this far, in chain lengths.
pub(crate) const HEEL_OFF: (f32, f32) = (0.1, 0.74);

/// A foot this far below its place, in chain lengths, is on tiptoe, with this share of that lift.
const TIPTOE: (f32, f32) = (0.16, 0.7);

/// A sprawled foot that is close under its hip would whip the knee round as it swung out again. So it keeps this much
/// further out as it comes between these depths below the hip, all in chain lengths. Round an edge it is deeper.
const KEPT_OUT: f32 = 0.3;
const UNDER_HIP: (f32, f32) = (0.65, 0.48);

/// How near to things a leg may come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Leeway {
    Usual,
    Braking,
    /// The body has stalled. Legs may brush each other, or they might never come free.
    Stuck,
}

/// The points of a leg that is only being tried, on the stack.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tried([Vec3; MAX_POINTS], u8);

impl Tried {
    /// With those that are spare.
    pub fn all_mut(&mut self) -> &mut [Vec3; MAX_POINTS] {
        &mut self.0
    }

    /// Makes it so many, which hold whatever they did.
    pub fn resize(&mut self, count: usize) {
        self.1 = count as u8;
    }
}

impl Deref for Tried {
    type Target = [Vec3];

    fn deref(&self) -> &[Vec3] {
        &self.0[..usize::from(self.1)]
    }
}

impl DerefMut for Tried {
    fn deref_mut(&mut self) -> &mut [Vec3] {
        &mut self.0[..usize::from(self.1)]
    }
}

/// The points that a walker keeps. Those of a usual leg lie with the rest of it.
pub(crate) type Kept = SmallVec<[Vec3; 4]>;

/// A leg solved for one place of its foot.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Limb<Points = Tried> {
    /// The contact point, and the turn from rest of a flat foot.
    pub foot: Frame,
    /// Where that would be if the leg could reach anywhere.
    pub aim: Vec3,
    /// The turn of the bend plane about the line from hip to foot.
    pub swivel: f32,
    /// The goal that gives this pose, in the segment's space.
    pub reach: Vec3,
    pub bend_normal: Vec3,
    pub shift: Vec3,
    /// How far the chain falls short of the foot.
    pub shortfall: f32,
    /// From the hip to the contact point, in the world.
    pub points: Points,
}

/// How near a limb is to the things around it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Crowding {
    /// How far inside the margin its worst bone is, from 0 to 1.
    pub depth: f32,
    /// The move that would free the foot's end of it, and the hip's end, in metres.
    pub foot_push: Vec3,
    pub hip_push: Vec3,
    /// The swivel that would free it, in radians.
    pub twist: f32,
    /// How far inside the margin it is towards the level, and towards another leg.
    depths: [f32; 2],
}

impl<Points> Limb<Points> {
    fn with<Other>(&self, points: Other) -> Limb<Other> {
        let Self { foot, aim, swivel, reach, bend_normal, shift, shortfall, .. } = *self;
        Limb { foot, aim, swivel, reach, bend_normal, shift, shortfall, points }
    }
}

impl Limb<Kept> {
    /// Takes on another pose of the same leg.
    #[inline]
    pub fn keep(&mut self, limb: &Limb) {
        match <&mut [Vec3; 4]>::try_from(&mut *self.points) {
            // With their number known, the copy is no call.
            Ok(points) => points.copy_from_slice(&limb.points.0[..4]),
            Err(_) => self.points.copy_from_slice(&limb.points),
        }
        (self.foot, self.aim, self.swivel, self.shortfall) =
            (limb.foot, limb.aim, limb.swivel, limb.shortfall);
        (self.reach, self.bend_normal, self.shift) = (limb.reach, limb.bend_normal, limb.shift);
    }

    pub fn tried(&self) -> Limb {
        let mut points = Tried([Vec3::ZERO; MAX_POINTS], self.points.len() as u8);
        points.0[..self.points.len()].copy_from_slice(&self.points);
        self.with(points)
    }
}

impl<Points: DerefMut<Target = [Vec3]>> Limb<Points> {
    pub fn carry(&mut self, by: Frame) {
        (self.foot, self.aim) = (by * self.foot, by.transform_point(self.aim));
        self.points.iter_mut().for_each(|point| *point = by.transform_point(*point));
    }
}

impl Limb {
    /// One that is yet to be placed.
    pub const BLANK: Self = Self {
        foot: Frame::new(Vec3::ZERO, Quat::from_array([0.0; 4])),
        aim: Vec3::ZERO,
        swivel: 0.0,
        reach: Vec3::ZERO,
        bend_normal: Vec3::ZERO,
        shift: Vec3::ZERO,
        shortfall: 0.0,
        points: Tried([Vec3::ZERO; MAX_POINTS], 0),
    };

    /// The same pose, in memory of its own.
    pub fn kept(&self) -> Limb<Kept> {
        self.with(Kept::from_slice(&self.points))
    }

    pub fn solve(context: Context, shape: &LegShape, segment: Frame, foot: Frame, swivel: f32) -> Self {
        let mut limb = Self::BLANK;
        limb.place(context, shape, segment, foot, swivel);
        limb
    }

    /// [`solve`](Self::solve) where it lies. A limb is large, and every leg tries one in every frame.
    pub fn place(&mut self, context: Context, shape: &LegShape, segment: Frame, foot: Frame, swivel: f32) {
        let line = shape.line(context.cycle(), segment, foot);
        let axis = line.normalize_or(Vec3::NEG_Y);
        let shift = shape.socket.map_or(Vec3::ZERO, |socket| axis * socket.shift(line.length()));
        let normal = Hinge::of(shape).normal(line.into(), axis.into(), swivel).into();

        let points = &mut self.points.0[..shape.point_count];
        self.shortfall =
            if line.is_finite() { shape.ik.offsets(line - shift, normal, points) } else { f32::INFINITY };
        let turn = Mat3::from_quat(segment.rotation);
        let hip = segment.position + turn * (shape.hip + shift);
        points.iter_mut().for_each(|point| *point = hip + turn * *point);
        self.points.0[shape.point_count] = foot.position;
        self.points.1 = (shape.point_count + usize::from(shape.drop != Vec3::ZERO)) as u8;
        (self.foot, self.aim, self.swivel, self.shift) = (foot, foot.position, swivel, shift);
        (self.reach, self.bend_normal) = ((line - shift) / shape.chain_length, normal);
    }

    /// Whether the chain ends where the foot is.
    pub fn reaches(&self, context: Context) -> bool {
        self.shortfall.abs() < context.length(0.001)
    }

    /// How near the level each bone comes.
    #[inline]
    pub fn crowding(&self, context: Context, shape: &LegShape) -> Crowding {
        let (mut points, count) = ([Vector::from(Vec3::ZERO); MAX_POINTS], self.points.len());
        points.iter_mut().zip(&*self.points).for_each(|(lanes, &point)| *lanes = point.into());
        let heights = &mut [0.0; MAX_POINTS][..count];
        heights::measure(context.patch, (&points[..count], true), context.length(MARGIN), heights);
        if shape.sole.is_none() && is_in_the_open(context, &points[..count], heights) {
            return Crowding::default();
        }
        self.crowding_of_bones(context, shape, heights)
    }

    /// The same, for one whose points are at least at these `heights`, which leave it in doubt.
    #[inline(never)]
    pub fn crowding_of_bones(&self, context: Context, shape: &LegShape, heights: &[f32]) -> Crowding {
        let (points, margin, mut crowding) = (&*self.points, context.length(MARGIN), Crowding::default());
        let tip = self.foot.position;
        // A flat foot lies along the ground, so all of it is expected to be near.
        let toe = TOE + shape.drop.length() / context.body.size;
        let mut to_tip: f32 = points.windows(2).map(|bone| bone[0].distance(bone[1])).sum();
        for (bone, heights) in points.windows(2).zip(heights.windows(2)) {
            let length = bone[0].distance(bone[1]);
            let share = |short: f32| ((to_tip - context.length(short)) / length).min(1.0);
            let up_to = |short: f32| bone[0].lerp(bone[1], share(short));
            let is_clear = || heights[0] > margin && heights[0].lerp(heights[1], share(toe)) > margin;
            if to_tip > context.length(toe) && length > 0.0 && !is_clear() {
                let clear = [bone[0], up_to(toe)];
                if let Some(hit) = context.surface.nearest_to_segment(clear[0], clear[1], margin) {
                    let near = nearest_on(clear, hit.point);
                    let away = if hit.distance > 0.0 {
                        (near - hit.point).normalize_or(hit.normal)
                    } else {
                        hit.normal
                    };
                    crowding.add(context, points, near, away, hit.distance);
                    crowding.depths[0] = crowding.depths[0].max(1.0 - hit.distance / margin);
                }
            }
            if to_tip - length < context.length(toe) && to_tip > context.length(CLAW) && length > 0.0 {
                let from = if to_tip > context.length(toe) { up_to(toe) } else { bone[0] };
                self.crowd_toe(context, [from, up_to(CLAW)], shape.sole.is_none(), &mut crowding);
            }
            to_tip -= length;
        }
        // A toe or heel against a step only pushes, until it would show.
        for end in shape.sole.iter().flatten() {
            let end = tip + self.foot.rotation * (*end + Vec3::Y * context.length(0.03));
            if let Some(hit) = context.surface.cast(points[shape.point_count - 1], end) {
                crowding.depth = crowding.depth.max(0.8);
                let depth = (hit.point - end).dot(hit.normal);
                crowding.foot_push += hit.normal * depth;
                crowding.depths[0] = crowding.depths[0].max(USUAL_DEPTH[0] * depth / context.length(STUBBED));
            }
        }
        crowding
    }

    /// Adds how near the level the end of the leg comes. Its margin is narrow, so that a foot may stand
    /// at a slant but is warned before its bone lies flat or meets an edge.
    fn crowd_toe(&self, context: Context, toe: [Vec3; 2], is_pointed: bool, crowding: &mut Crowding) {
        let (tip, margin) = (
            self.foot.position,
            context.length(CLAW) * if is_pointed { LEAST_SLANT } else { 0.2 * LEAST_SLANT },
        );
        let is_buried = |hit: &Hit| (tip - hit.point).dot(hit.normal) < -context.length(0.2 * CLAW);
        let buried = context.surface.cast(toe[1], tip.lerp(toe[1], 0.2)).filter(is_buried);
        if let Some(hit) = buried.or_else(|| context.surface.nearest_to_segment(toe[0], toe[1], margin)) {
            let gap = if buried.is_some() { 0.0 } else { hit.distance };
            let near = nearest_on(toe, hit.point);
            let away = if gap > 0.0 { (near - hit.point).normalize_or(hit.normal) } else { hit.normal };
            crowding.add(context, &self.points, near, away, context.length(MARGIN) * gap / margin);
            crowding.depths[0] = crowding.depths[0].max(1.0 - gap / margin);
        }
    }

    /// Adds how near it comes to other legs. First bones are left out: they meet at the body.
    #[inline]
    pub fn crowd_by(&self, context: Context, others: [Option<&[Vec3]>; 2], crowding: &mut Crowding) {
        let plane = LegPlane::of(context, self.points.len(), |point| self.points[point].into());
        for other in others.into_iter().flatten() {
            if !plane.is_apart(other.len(), |point| other[point].into()) {
                self.crowd_by_bones(context, other, crowding);
            }
        }
    }

    fn crowd_by_bones(&self, context: Context, other: &[Vec3], crowding: &mut Crowding) {
        let margin = context.length(MARGIN);
        for own in self.points.windows(2).skip(1) {
            let (low, high) = (own[0].min(own[1]) - margin, own[0].max(own[1]) + margin);
            for theirs in other.windows(2).skip(1) {
                if theirs[0].min(theirs[1]).cmpgt(high).any() || theirs[0].max(theirs[1]).cmplt(low).any() {
                    continue;
                }
                let [near, far] = nearest_between([own[0], own[1]], [theirs[0], theirs[1]]);
                let gap = near.distance(far);
                if gap < margin {
                    let hip_push = crowding.hip_push;
                    crowding.add(context, &self.points, near, (near - far).normalize_or_zero(), gap);
                    // Moving the body does not part two of its own legs.
                    crowding.hip_push = hip_push;
                    crowding.depths[1] = crowding.depths[1].max(1.0 - gap / margin);
                }
            }
        }
    }
}

/// Whether a leg with a pointed foot stands or swings well clear of everything, as most do. Its `points` are at least
/// at these `heights`.
#[inline(always)]
pub(crate) fn is_in_the_open<L: Lane>(context: Context, points: &[Vector<L>], heights: &[L]) -> L::Mask {
    let (last, margin) = (points.len() - 1, context.length(MARGIN));
    let (raised, lowest) = (heights[last - 1], heights[last]);
    let slant = (raised - lowest) / (points[last - 1] - points[last]).length();
    let mut is_clear = lowest.above(-context.length(0.1 * CLAW))
        & (lowest + slant * context.length(TOE)).above(margin)
        & (lowest + slant * context.length(CLAW)).above(context.length(CLAW * LEAST_SLANT));
    for joint in &heights[..last] {
        is_clear = is_clear & joint.above(margin);
    }
    is_clear
}

impl Crowding {
    pub const NONE: Self =
        Self { depth: 0.0, foot_push: Vec3::ZERO, hip_push: Vec3::ZERO, twist: 0.0, depths: [0.0; 2] };

    fn add(&mut self, context: Context, points: &[Vec3], near: Vec3, away: Vec3, gap: f32) {
        let (hip, tip) = (points[0], points[points.len() - 1]);
        let push = away * (context.length(MARGIN) - gap);
        let axis = (tip - hip).normalize_or_zero();
        let footward = near.distance(hip) / (near.distance(hip) + near.distance(tip)).max(f32::MIN_POSITIVE);
        let lever = axis.cross(near - hip);
        self.depth = self.depth.max(1.0 - gap / context.length(MARGIN));
        self.foot_push += push * footward;
        self.hip_push += push * (1.0 - footward);
        self.twist += lever.dot(push) / (lever.length_squared() + context.length(0.1) * context.length(0.1));
    }

    pub fn touches_level(&self) -> bool {
        self.depths[0] > USUAL_DEPTH[0]
    }

    pub fn touches(&self) -> bool {
        self.touches_level() || self.depths[1] > USUAL_DEPTH[1]
    }

    /// Whether it is clear, or no deeper than it was. One that starts out tangled must be free to leave.
    pub fn is_allowed_after(&self, last: &Self, leeway: Leeway) -> bool {
        let limits = match leeway {
            Leeway::Usual => USUAL_DEPTH,
            Leeway::Braking => BRAKING_DEPTH,
            Leeway::Stuck => [BRAKING_DEPTH[0], 1.0],
        };
        (0..2).all(|kind| self.depths[kind] <= limits[kind].max(last.depths[kind]))
    }
}

/// The number of ways in which a leg can run out of room.
pub(crate) const LIMITS: usize = 5;

impl LegShape {
    /// From the hip to where the chain must end, in the segment's space.
    #[inline]
    pub fn line(&self, cycle: &CycleStyle, segment: Frame, foot: Frame) -> Vec3 {
        let drop = if self.is_pointed { Vec3::ZERO } else { self.rolled(cycle, segment, foot) * self.drop };
        segment.inverse_transform_point(foot.position - drop) - self.hip
    }

    /// The turn of a flat foot, whose heel lifts about the contact point as the body leaves it behind.
    /// It lifts too where the ground is lower, so that on a stair a leg pushes off its toes and lands on them.
    pub fn rolled(&self, cycle: &CycleStyle, segment: Frame, foot: Frame) -> Quat {
        let Some([heel, toe]) = self.sole else { return foot.rotation };
        let off = (self.neutral - segment.inverse_transform_point(foot.position)) / self.chain_length;
        let left_behind = ramp(HEEL_OFF.0, HEEL_OFF.1, off.z);
        let lift =
            cycle.heel_lift * (left_behind + (1.0 - left_behind) * TIPTOE.1 * ramp(0.0, TIPTOE.0, off.y));
        // A rigid foot comes up against its limit softly.
        let near = lift / self.most_heel_lift.max(f32::EPSILON);
        let lift = lift / (1.0 + near * near * near * near).sqrt().sqrt();
        foot.rotation * small_turn(Vec3::Y.cross(toe - heel).normalize_or_zero() * lift)
    }

    /// A flat foot, turned about its heel until its toe is up by `pitch` radians.
    pub fn on_heel(&self, foot: Frame, pitch: f32) -> Frame {
        let Some([heel, toe]) = self.sole.filter(|_| pitch != 0.0) else { return foot };
        let rotation = foot.rotation * small_turn((toe - heel).cross(Vec3::Y).normalize_or_zero() * pitch);
        Frame::new(foot.transform_point(heel) - rotation * heel, rotation)
    }

    /// How far the foot may still move before the leg is too long, too short, swung too far, tucked
    /// under the body or raised too high. Negative once it is.
    #[inline]
    pub fn room(&self, context: Context, segment: Frame, foot: Frame) -> [f32; LIMITS] {
        self.room_along(context, self.line(context.cycle(), segment, foot))
    }

    /// The same, from its [line](Self::line).
    #[inline]
    pub fn room_along(&self, context: Context, line: Vec3) -> [f32; LIMITS] {
        let length = line.length();
        let leash = 0.5 * context.body.longest_stance + context.length(0.28);
        let from_neutral = line + self.hip + self.drop - self.neutral;
        let kept_out = KEPT_OUT * ramp(UNDER_HIP.0, UNDER_HIP.1, -line.y / self.chain_length);
        [
            self.reach.1 - length,
            length - self.reach.0,
            leash - (from_neutral.x * self.outward.z - from_neutral.z * self.outward.x).abs(),
            line.dot(self.outward) + self.chain_length * (0.4 - (0.2 + kept_out) * self.sprawl),
            self.chain_length * (0.75 * self.sprawl - 0.15) - line.y,
        ]
    }

    /// The least of [`LegShape::room`].
    pub fn least_room(&self, context: Context, segment: Frame, foot: Frame) -> f32 {
        self.room(context, segment, foot).into_iter().fold(f32::MAX, Lane::min)
    }
}
