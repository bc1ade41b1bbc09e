//! The arc of a foot from one foothold to the next.

use glam::{Quat, Vec3};
use legwork_skeleton::Frame;
use legwork_skeleton::easing::{eased, ramp};

use crate::body::LegShape;
use crate::context::Context;
use crate::foothold::Outlook;
use crate::limb::{Kept, Limb};
use crate::math::small_turn;

/// Multiples of the usual lift, tried in turn until the leg clears what is in its way.
const LIFTS: [f32; 4] = [1.0, 1.7, 2.6, 3.8];
/// A sprawled foot swings outwards by this share of its lift, round its own hip and clear of its neighbours.
const BOW: f32 = 0.35;
/// The shares of a swing at which its arc is traced.
const TRACED: [f32; 3] = [0.25, 0.5, 0.75];
/// The share of a swing spent speeding up, at a walk and at a run. A running foot must get going at
/// once, or the body leaves it behind.
const EASING: (f32, f32) = (0.42, 0.2);
/// The length of arc that the briskest walking swing covers in one beat, in leg lengths.
const BRISKEST: f32 = 1.6;
/// How far a flat foot's toe hangs early in a swing, and rises to meet the ground late in it, in radians.
const TOE_HANG: f32 = 0.5;
const TOE_RISE: f32 = 0.2;

/// A cubic arc that leaves one surface and meets the next squarely.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Swing {
    pub from: Frame,
    pub to: Frame,
    /// From each end to its control point.
    rise: [Vec3; 2],
    swivel: [f32; 2],
    /// The share of the swing spent speeding up, and again slowing down.
    easing: f32,
}

impl Swing {
    /// The lowest arc that is clear, or else the least crowded, with a cost for what is in its way.
    pub fn plan(
        context: Context,
        shape: &LegShape,
        outlook: &Outlook,
        from: (&Limb<Kept>, Vec3),
        to: (&Limb, Vec3),
    ) -> (Self, f32) {
        let span = from.0.foot.position.distance(to.0.foot.position);
        // A shuffle lifts less than a stride, and a crawl less than a walk.
        let lift = context.style.lift * (0.55 + 0.45 * ramp(0.0, context.length(0.5), span)) * outlook.lift;
        let ups = [outlook.now, outlook.land].map(|frame| frame.rotation * Vec3::Y);
        let ways = [(from.1 + ups[0] * 0.6).normalize_or(ups[0]), (to.1 + ups[1] * 0.6).normalize_or(ups[1])];
        let bow = outlook.now.rotation * shape.outward * (BOW * shape.sprawl);
        let easing = EASING.0 + (EASING.1 - EASING.0) * outlook.running;
        let mut best = (Self::default(), f32::MAX);
        for (attempt, factor) in LIFTS.into_iter().enumerate() {
            // A cubic rises to three quarters of its control points.
            let rise = ways.map(|way| (way * factor + bow) * (lift / 0.75));
            let swing =
                Self { from: from.0.foot, to: to.0.foot, rise, swivel: [from.0.swivel, to.0.swivel], easing };
            let blocked = swing.obstruction(context, shape, outlook);
            let cost = blocked + 0.03 * attempt as f32;
            if cost < best.1 {
                best = (swing, cost);
            }
            if blocked < 0.03 {
                break;
            }
        }
        best
    }

    fn obstruction(&self, context: Context, shape: &LegShape, outlook: &Outlook) -> f32 {
        let mut cost = 0.0;
        let mut last = self.at(shape, 0.06).position;
        for progress in TRACED {
            let segment = outlook.now.lerp(outlook.land, progress);
            let foot = within_reach(shape, segment, self.at(shape, progress), None);
            let crowding =
                Limb::solve(context, shape, segment, foot, self.swivel_at(progress)).crowding(context, shape);
            let crosses = context.surface.cast(last, foot.position).is_some();
            cost += if crowding.touches_level() || crosses { 0.4 } else { 0.08 * crowding.depth };
            cost += 1.5 * foot.position.distance(self.at(shape, progress).position) / context.body.size
                * (1.0 - outlook.running);
            last = foot.position;
        }
        cost + if context.surface.cast(last, self.at(shape, 0.94).position).is_some() { 0.4 } else { 0.0 }
    }

    /// Where the foot is at `progress`, from 0 to 1.
    pub fn at(&self, shape: &LegShape, progress: f32) -> Frame {
        // Mostly eased: enough to soften the landing, and little enough that the foot is seen to strike.
        let s = progress + (eased(progress) - progress) * (0.8 - 0.4 * self.running());
        let (early, late) = (3.0 * s * (1.0 - s) * (1.0 - s), 3.0 * s * s * (1.0 - s));
        let mut foot = self.from.lerp(self.to, self.travelled(progress));
        foot.position += self.rise[0] * early + self.rise[1] * late;
        if let Some([heel, toe]) = shape.sole {
            // Toe and heel must stay above the ground that the contact point has left.
            let limit = |rise: Vec3, end: Vec3| 0.6 * rise.length() / end.length().max(f32::MIN_POSITIVE);
            let hang = (TOE_HANG * 2.25).min(limit(self.rise[0], toe)) * early;
            let rise = (TOE_RISE * 2.25).min(limit(self.rise[1], heel)) * late;
            foot.rotation *= small_turn(Vec3::Y.cross(toe - heel).normalize_or_zero() * (hang - rise));
        }
        foot
    }

    /// The share of the way covered: it speeds up evenly, holds its speed, and slows down evenly.
    fn travelled(&self, progress: f32) -> f32 {
        let from_end = progress.min(1.0 - progress);
        let distance = if from_end < self.easing {
            0.5 * from_end * from_end / self.easing
        } else {
            from_end - 0.5 * self.easing
        };
        let share = distance / (1.0 - self.easing);
        if progress < 0.5 { share } else { 1.0 - share }
    }

    /// The least time that it can take without looking like a flinch.
    pub fn least_time(&self, context: Context) -> f32 {
        let way = self.from.position.distance(self.to.position)
            + 0.75 * (self.rise[0].length() + self.rise[1].length());
        context.time((way / context.length(BRISKEST)).sqrt()) * (1.0 - 0.5 * self.running())
    }

    /// From 0 for a walking step to 1 for a running one.
    pub fn running(&self) -> f32 {
        (self.easing - EASING.0) / (EASING.1 - EASING.0)
    }

    /// The greatest acceleration along the way, if it takes `time`.
    pub fn acceleration(&self, time: f32) -> f32 {
        self.from.position.distance(self.to.position) / (self.easing * (1.0 - self.easing) * time * time)
    }

    pub fn swivel_at(&self, progress: f32) -> f32 {
        self.swivel[0] + (self.swivel[1] - self.swivel[0]) * ramp(0.0, 0.8, progress)
    }

    /// Moves the end that it left, as a platform under the body does.
    pub fn carry_start(&mut self, by: Frame) {
        self.from = by * self.from;
        self.rise = self.rise.map(|rise| by.rotation * rise);
    }
}

/// The nearest place to `foot` at which the leg is neither overstretched nor folded shut.
///
/// A leg that is already beyond those limits, at a distance of `span`, may stay there.
pub(crate) fn within_reach(shape: &LegShape, segment: Frame, foot: Frame, span: Option<f32>) -> Frame {
    let line = shape.line(segment, foot);
    let length = line.length();
    // Met gradually, since a knee that is nearly straight moves far for a small change of reach.
    let (over, give) = ((length - shape.reach.1).max(0.0), 0.012 * shape.chain_length);
    let easy = length.clamp(0.92 * shape.reach.0, shape.reach.1) + over * give / (over + give);
    let wanted = span.map_or(easy, |span| length.clamp(easy.min(span), easy.max(span)));
    if wanted == length {
        return foot;
    }
    let shift = line.normalize_or(Vec3::NEG_Y) * (wanted - length);
    Frame::new(foot.position + segment.rotation * shift, foot.rotation)
}

/// The turn from rest of a foot that stands on `normal` under a body turned by `body`.
pub(crate) fn foot_turn(shape: &LegShape, body: Quat, normal: Vec3) -> Quat {
    if shape.sole.is_none() {
        return body;
    }
    (Quat::from_rotation_arc(body * Vec3::Y, normal) * body).normalize()
}
