//! The arc of a foot from one foothold to the next.

use glam::{Quat, Vec3};
use legwork_ik::lanes::{Lane, Vector};
use legwork_skeleton::Frame;
use legwork_skeleton::easing::ramp;

use crate::body::LegShape;
use crate::context::Context;
use crate::foothold::{Beside, Outlook};
use crate::limb::{Kept, Limb};
use crate::math::small_turn;

/// What is added to the usual lift, in leg lengths, in turn until the leg clears what is in its way.
const LIFTS: [f32; 4] = [0.0, 0.077, 0.176, 0.308];
/// The least that they are added to, in leg lengths. A lower step is for open ground alone.
const CAREFUL_LIFT: f32 = 0.11;
/// The shares of a swing between which the toe comes up for the heel to strike.
const TOE_UP: (f32, f32) = (0.55, 1.0);
/// A sprawled foot swings outwards by this share of its lift, round its own hip and clear of its neighbours.
const BOW: f32 = 0.35;
/// The shares of a swing at which its arc is traced.
const TRACED: [f32; 3] = [0.25, 0.5, 0.75];
/// The share of a swing spent speeding up, at a walk and at a run. A running foot must get going at
/// once, or the body leaves it behind.
const EASING: (f32, f32) = (0.42, 0.27);
/// A foot that kicks up also trails: for each unit of kick it takes this much longer to speed up, and less to slow down.
const TRAILING: (f32, f32) = (0.3, 0.075);
/// A biped's foot swings round the other at this distance, in leg lengths, and bows out by no more than this to do so.
const PASSING: (f32, f32) = (0.115, 0.2);
/// The length of arc that the briskest walking swing covers in one beat, in leg lengths.
const BRISKEST: f32 = 1.6;
/// How far a flat foot's toe hangs early in a swing, at a walk and at a run, in radians.
const TOE_HANG: (f32, f32) = (0.4, 0.8);

/// The share of its least easy reach to which a leg in the air folds.
pub(crate) const FOLDED: f32 = 0.92;

/// A cubic arc that leaves one surface and meets the next squarely.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Swing {
    pub from: Frame,
    /// How far that is from the foothold that it goes to.
    pub span: f32,
    /// From each end to its control point.
    rise: [Vec3; 2],
    swivel: [f32; 2],
    /// The shares of the swing spent speeding up, and slowing down.
    easing: [f32; 2],
    /// How far its toe is up as it lands on its heel, in radians.
    pub strike: f32,
}

impl Swing {
    /// The arcs that a foot might take, lowest first.
    pub fn arcs(
        context: Context,
        shape: &LegShape,
        outlook: &Outlook,
        from: (&Limb<Kept>, Vec3),
        to: (Frame, Vec3),
        (swivel, strike): (f32, f32),
        fellow: Option<&Beside>,
    ) -> impl Iterator<Item = Self> {
        let span = from.0.foot.position.distance(to.0.position);
        // A shuffle lifts less than a stride, and a crawl less than a walk.
        let scale = context.length(0.55 + 0.45 * ramp(0.0, context.length(0.5), span)) * outlook.lift;
        let (usual, kick) = (context.cycle().lift, context.cycle().kick);
        // On a step up or down, a low arc would shave the edge between.
        let is_level = (to.0.position - from.0.foot.position).dot(to.1).abs() < context.length(0.03);
        let ups = [outlook.now, outlook.land].map(|frame| frame.up());
        let ways = [(from.1 + ups[0] * 0.6).normalize_or(ups[0]), (to.1 + ups[1] * 0.6).normalize_or(ups[1])];
        let bow = outlook.now.rotation * shape.outward * (BOW * shape.sprawl);
        let (easing, trailing) =
            (EASING.0 + (EASING.1 - EASING.0) * outlook.running, if is_level { kick.max(0.0) } else { 0.0 });
        let easing = [easing + TRAILING.0 * trailing, easing - TRAILING.1 * trailing];
        let round = fellow
            .map_or(Vec3::ZERO, |fellow| way_round(context, [from.0.foot.position, to.0.position], fellow));
        LIFTS.into_iter().enumerate().map(move |(attempt, extra)| {
            let lifts = if attempt == 0 && is_level {
                [usual * (1.0 + kick), usual * (1.0 - kick)]
            } else {
                [usual.max(CAREFUL_LIFT) + extra; 2]
            };
            // A cubic rises to three quarters of its control points.
            let rise =
                [0, 1].map(|end| (ways[end] * lifts[end] + bow * usual) * (scale / 0.75) + round / 0.75);
            Self { from: from.0.foot, span, rise, swivel: [from.0.swivel, swivel], easing, strike }
        })
    }

    /// The first of the `arcs` to a foothold that is clear, or else the least crowded, with a cost for what is in its way.
    pub fn clearest(
        context: Context,
        shape: &LegShape,
        (outlook, to): (&Outlook, Frame),
        arcs: impl Iterator<Item = Self>,
    ) -> (Self, f32) {
        let mut best = (Self::default(), f32::MAX);
        for (attempt, swing) in arcs.enumerate() {
            let blocked = swing.obstruction(context, shape, outlook, to);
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

    fn obstruction(&self, context: Context, shape: &LegShape, outlook: &Outlook, to: Frame) -> f32 {
        let mut cost = 0.0;
        let mut last = self.at(shape, to, 0.06).position;
        for progress in TRACED {
            let segment = outlook.now.lerp(outlook.land, progress);
            let on_arc = self.at(shape, to, progress);
            let foot = within_reach(context, shape, segment, on_arc, None);
            let crowding =
                Limb::solve(context, shape, segment, foot, self.swivel_at(progress)).crowding(context, shape);
            let crosses = context.surface.cast(last, foot.position).is_some();
            cost += if crowding.touches_level() || crosses { 0.4 } else { 0.08 * crowding.depth };
            cost +=
                1.5 * foot.position.distance(on_arc.position) / context.body.size * (1.0 - outlook.running);
            last = foot.position;
        }
        cost + if context.surface.cast(last, self.at(shape, to, 0.94).position).is_some() { 0.4 } else { 0.0 }
    }

    /// Where a foot on its way `to` a foothold is at `progress`, from 0 to 1.
    pub fn at(&self, shape: &LegShape, to: Frame, progress: f32) -> Frame {
        let [early, late] = rise_shares(progress, self.running());
        let mut foot = self.from.lerp(to, travelled(self.easing, progress));
        foot.position += self.rise[0] * early + self.rise[1] * late;
        if let Some([heel, toe]) = shape.sole {
            // The toe must stay above the ground that the contact point has left.
            let limit = 0.6 * self.rise[0].length() / toe.length().max(f32::MIN_POSITIVE);
            let hang = (2.25 * (TOE_HANG.0 + (TOE_HANG.1 - TOE_HANG.0) * self.running())).min(limit) * early;
            foot.rotation *= small_turn(Vec3::Y.cross(toe - heel).normalize_or_zero() * hang);
            foot = shape.on_heel(foot, self.strike * ramp(TOE_UP.0, TOE_UP.1, progress));
        }
        foot
    }

    /// From 0 for a walking step to 1 for a running one.
    pub fn running(&self) -> f32 {
        running(self.easing)
    }

    /// Whether that is above 0, which is quicker to tell.
    pub fn is_running(&self) -> bool {
        self.easing[1] < EASING.0
    }

    /// The least time that it can take without looking like a flinch.
    pub fn least_time(&self, context: Context) -> f32 {
        let way = self.span + 0.75 * (self.rise[0].length() + self.rise[1].length());
        context.time((way / context.length(BRISKEST)).sqrt()) * (1.0 - 0.5 * self.running())
    }

    /// The greatest acceleration along the way, if it takes `time`.
    pub fn acceleration(&self, time: f32) -> f32 {
        self.span * cruising(self.easing) / (self.easing[0].min(self.easing[1]) * time * time)
    }

    pub fn swivel_at(&self, progress: f32) -> f32 {
        swivel_at(self.swivel, progress)
    }

    /// Moves the end that it left, as a platform under the body does.
    pub fn carry_start(&mut self, by: Frame) {
        self.from = by * self.from;
        self.rise = self.rise.map(|rise| by.rotation * rise);
    }
}

/// The swing of a pointed foot in each lane.
pub(crate) struct Swings<L> {
    ends: [Vector<L>; 2],
    rise: [Vector<L>; 2],
    swivel: [L; 2],
    easing: [L; 2],
}

impl<L: Lane> Swings<L> {
    #[inline(always)]
    pub fn gather<'a>(end: Vector<L>, swing: impl Fn(usize) -> &'a Swing) -> Self {
        let zero = end.x.splat(0.0);
        let [from, to, starting, stopping] = zero.gather4(|lane| {
            let Swing { swivel, easing, .. } = swing(lane);
            [swivel[0], swivel[1], easing[0], easing[1]]
        });
        Self {
            ends: [Vector::gather(zero, |lane| swing(lane).from.position), end],
            rise: [
                Vector::gather(zero, |lane| swing(lane).rise[0]),
                Vector::gather(zero, |lane| swing(lane).rise[1]),
            ],
            swivel: [from, to],
            easing: [starting, stopping],
        }
    }

    /// As [`Swing::at`].
    #[inline(always)]
    pub fn at(&self, progress: L) -> Vector<L> {
        let ([early, late], [from, to]) = (rise_shares(progress, running(self.easing)), self.ends);
        from + (to - from) * travelled(self.easing, progress) + (self.rise[0] * early + self.rise[1] * late)
    }

    #[inline(always)]
    pub fn swivel_at(&self, progress: L) -> L {
        swivel_at(self.swivel, progress)
    }
}

/// The share of the way covered: it speeds up evenly, holds its speed, and slows down evenly.
#[inline(always)]
fn travelled<L: Lane>(easing: [L; 2], progress: L) -> L {
    let ([starting, stopping], left, cruising) = (easing, -progress + 1.0, cruising(easing));
    let slowing = -(left * left * 0.5 / stopping * cruising) + 1.0;
    let later = L::select(left.less(stopping), slowing, (progress - starting * 0.5) * cruising);
    L::select(progress.less(starting), progress * progress * 0.5 / starting * cruising, later)
}

/// The greatest speed along the way, as a multiple of the mean.
#[inline(always)]
fn cruising<L: Lane>([starting, stopping]: [L; 2]) -> L {
    (-((starting + stopping) * 0.5) + 1.0).recip()
}

#[inline(always)]
fn running<L: Lane>([starting, stopping]: [L; 2]) -> L {
    let untrailed = (starting * TRAILING.1 + stopping * TRAILING.0) / (TRAILING.0 + TRAILING.1);
    ((untrailed - EASING.0) / (EASING.1 - EASING.0)).floored(0.0)
}

#[inline(always)]
fn swivel_at<L: Lane>([from, to]: [L; 2], progress: L) -> L {
    from + (to - from) * progress.ramp(0.0, 0.8)
}

/// The weights of an arc's two control points at `progress`.
#[inline(always)]
pub(crate) fn rise_shares<L: Lane>(progress: L, running: L) -> [L; 2] {
    // Mostly eased: enough to soften the landing, and little enough that the foot is seen to strike.
    let share = progress + (progress.eased() - progress) * (running * -0.4 + 0.8);
    let left = -share + 1.0;
    [share * 3.0 * left * left, share * 3.0 * share * left]
}

/// How far a foot must bow out from a straight `way` to pass its fellow on its own side.
fn way_round(context: Context, way: [Vec3; 2], fellow: &Beside) -> Vec3 {
    let (other, along) = (fellow.foot.position, way[1] - way[0]);
    let share = (other - way[0]).dot(along) / along.length_squared().max(f32::MIN_POSITIVE);
    let out = fellow.away.reject_from(along).normalize_or_zero();
    let lack = context.length(PASSING.0) - (way[0] - other).dot(out);
    // Near an end of the way no bow would help.
    out * (lack.clamp(0.0, context.length(PASSING.1)) * ramp(0.0, 0.2, share.min(1.0 - share)))
}

/// The nearest place to `foot` at which the leg is neither overstretched nor folded shut.
///
/// A leg that is already beyond those limits, at a distance of `span`, may stay there.
pub(crate) fn within_reach(
    context: Context,
    shape: &LegShape,
    segment: Frame,
    foot: Frame,
    span: Option<f32>,
) -> Frame {
    let line = shape.line(context.cycle(), segment, foot);
    let length = line.length();
    // Met gradually, since a knee that is nearly straight moves far for a small change of reach.
    let (over, give) = ((length - shape.reach.1).max(0.0), 0.012 * shape.chain_length);
    let easy = length.clamp(FOLDED * shape.reach.0, shape.reach.1) + over * give / (over + give);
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
