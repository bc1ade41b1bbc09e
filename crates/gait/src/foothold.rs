//! Choosing where a foot goes next.

use std::cell::LazyCell;

use arrayvec::ArrayVec;
use glam::{Affine3A, Quat, Vec2, Vec3};
use legwork_ik::lanes::Lane;
use legwork_skeleton::Frame;
use legwork_skeleton::easing::ramp;
use legwork_surface::{Hit, Part};

use crate::body::LegShape;
use crate::context::Context;
use crate::heights;
use crate::limb::{Kept, Limb, MARGIN};
use crate::swing::{Swing, foot_turn};

/// Places tried around the ideal foothold, outwards and sideways from it, in leg lengths. The last
/// ones are well in towards the body, for pillars and ledges narrower than the stance.
#[rustfmt::skip]
const TRIED: [[f32; 2]; 26] = [
    [0.0, 0.0],
    [0.09, 0.0], [-0.09, 0.0], [0.0, 0.09], [0.0, -0.09],
    [0.14, 0.12], [0.14, -0.12], [-0.14, 0.12], [-0.14, -0.12], [0.0, 0.2], [0.0, -0.2], [0.22, 0.0], [-0.22, 0.0],
    [0.16, 0.28], [0.16, -0.28], [-0.16, 0.3], [-0.16, -0.3], [0.0, 0.38], [0.0, -0.38], [0.36, 0.0],
    [-0.32, 0.16], [-0.32, -0.16], [-0.4, 0.0], [-0.5, 0.22], [-0.5, -0.22], [-0.62, 0.0],
];
/// Where each ring of those starts, with its nearest place.
const RINGS: [usize; 5] = [1, 5, 13, 22, TRIED.len()];
/// Swivels tried in turn until the leg is clear, in radians.
const SWIVELS: [f32; 7] = [0.0, 0.45, -0.45, 0.85, -0.85, 1.2, -1.2];
/// A foothold that costs less than this ends the search. Costs are in leg lengths from the ideal.
const GOOD_ENOUGH: f32 = 0.1;
/// The cosine, with the body's up, of ground that a leg meets as it does the flat; and how far its knees go above its hip,
/// in leg lengths.
const ALIKE: f32 = 0.92;
const KNEE_RISE: f32 = 0.3;
/// A foothold that costs less than this is not so far from its place as to crowd a neighbour.
const UNCROWDED: f32 = 0.25;
/// The most candidates whose bones are traced in one search.
const MOST_TRACED: usize = 12;
/// Feet keep this far on their own side of their neighbours', in leg lengths.
const ELBOW_ROOM: f32 = 0.09;

/// How much further out a running quadruped's hind and fore feet fall, in leg lengths. The hind legs
/// reach past the fore, on the outside.
const RUNNING_TRACK: [f32; 2] = [0.09, -0.06];

/// A heel strikes harder as a step forwards grows between these lengths, and not at all on one that climbs or
/// descends by more than this, all in leg lengths.
const STRIKING_STEP: (f32, f32) = (0.1, 1.2);
const STRIKING_CLIMB: f32 = 0.12;
/// Feet that fall nearer to the midline still keep this far from it, in leg lengths, and this share of their hips' width.
const NARROWEST: (f32, f32) = (0.055, 0.7);

/// A quadruped brakes on hind legs that it brings under itself: by this many times the travel that it loses within a
/// stance, and at most so many leg lengths.
const GATHERING: (f32, f32) = (2.0, 0.14);

/// A place on the level that a foot stands on.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Foothold {
    pub foot: Frame,
    pub normal: Vec3,
    part: Part,
}

impl Foothold {
    /// At a point of the level, for a foot with this turn.
    pub fn on(hit: &Hit, turn: Quat) -> Self {
        Self { foot: Frame::new(hit.point, turn), normal: hit.normal, part: hit.part }
    }

    /// The foot relative to its part, if that moves.
    pub fn on_part(&self, context: Context) -> Option<Frame> {
        context.surface.placement(self.part).map(|placement| rigid(placement).inverse() * self.foot)
    }

    /// Keeps up with its part, and returns how that has moved since the last call.
    pub fn follow_part(&mut self, context: Context, on_part: Frame) -> Option<Frame> {
        let foot = rigid(context.surface.placement(self.part)?) * on_part;
        let moved = foot * self.foot.inverse();
        (self.foot, self.normal) = (foot, (moved.rotation * self.normal).normalize());
        Some(moved)
    }
}

fn rigid(placement: Affine3A) -> Frame {
    Frame::new(placement.translation.into(), Quat::from_mat3a(&placement.matrix3).normalize())
}

/// Where a leg's segment is expected to be over one step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Outlook {
    pub now: Frame,
    pub land: Frame,
    pub middle: Frame,
    pub leave: Frame,
    /// The height it rides at.
    pub height: f32,
    /// The share of the usual lift that suits this step: less under a roof.
    pub lift: f32,
    /// From 0 at a walk to 1 when all feet leave the ground.
    pub running: f32,
    /// From 0 when it stands, turns or sidles to 1 when it strides straight ahead.
    pub striding: f32,
}

impl Outlook {
    /// Where the foot would stand on open ground.
    pub fn ideal(&self, context: Context, shape: &LegShape) -> Vec3 {
        // A crouching leg reaches further out, which keeps its knee down.
        let crouched = 0.55 * shape.sprawl * (context.tuning.height - self.height).max(0.0);
        let track = if context.body.legs.len() == 4 { RUNNING_TRACK[shape.rank.min(1)] } else { 0.0 };
        let spread = shape.outward * (crouched + context.length(track) * self.running * (1.0 - shape.sprawl));
        let spare = shape.neutral.x.abs() - context.length(NARROWEST.0).max(NARROWEST.1 * shape.hip.x.abs());
        let inwards = (context.cycle().narrowing * shape.neutral.x.abs()).min(spare).max(0.0) * self.striding;
        let spread = spread - Vec3::X * (inwards * shape.neutral.x.signum());
        let level = self.middle.transform_point((shape.neutral + spread).with_y(0.0))
            - (self.leave.position - self.land.position) * shape.trail(context.cycle());
        let [first, second] =
            [self.middle.position - self.land.position, self.leave.position - self.middle.position];
        let is_haunch = context.body.is_upright() && context.body.legs.len() == 4 && !shape.is_front;
        let slowing = (first.length() - second.length()).max(0.0) * f32::from(is_haunch);
        let gathered = first.normalize_or_zero() * (GATHERING.0 * slowing).min(context.length(GATHERING.1));
        level + gathered - context.plumb(self.middle.up()) * self.height
    }
}

/// A neighbouring leg, as it will be when this one lands.
pub(crate) struct Beside<'a> {
    pub shape: &'a LegShape,
    pub segment: Frame,
    pub foot: Frame,
    pub swivel: f32,
    /// The way from its foot to this leg's, in the world.
    pub away: Vec3,
}

/// One leg's search for a foothold.
pub(crate) struct Search<'a> {
    pub context: Context<'a>,
    pub shape: &'a LegShape,
    pub outlook: &'a Outlook,
    pub beside: [Option<Beside<'a>>; 2],
    /// The leg as it is and the way its foot leaves the ground; `None` when it is first put down.
    pub from: Option<(&'a Limb<Kept>, Vec3)>,
    /// A foothold that has just failed.
    pub shunned: Option<Vec3>,
    /// Whether nothing crowded the leg in its last step, for which it needed no swivel.
    pub was_easy: bool,
}

/// The best step that a search found.
pub(crate) struct Step {
    pub foothold: Foothold,
    /// That of the leg on it.
    pub swivel: f32,
    pub swing: Swing,
    cost: f32,
}

impl Search<'_> {
    pub fn run(&self) -> Option<Step> {
        let ideal = self.outlook.ideal(self.context, self.shape);
        let rotation = self.outlook.middle.rotation;
        let (outward, aside) = (rotation * self.shape.outward, rotation * Vec3::Y.cross(self.shape.outward));
        let candidate = |[out, side]: [f32; 2]| {
            let hit = self.trace(ideal + (outward * out + aside * side) * self.context.body.size)?;
            Some((self.place_cost(&hit, ideal)?, hit))
        };
        let limbs = LazyCell::new(|| {
            let solve = |it: &Beside| Limb::solve(self.context, it.shape, it.segment, it.foot, it.swivel);
            self.beside.each_ref().map(|beside| beside.as_ref().map(solve))
        });
        let step_to = |hit: &Hit, cost: f32, to_beat: f32| {
            let beside = || limbs.each_ref().map(|limb| limb.as_ref().map(|limb| &*limb.points));
            self.like_the_last(hit, cost).or_else(|| self.try_out(hit, beside(), cost, to_beat))
        };
        let mut best = candidate(TRIED[0]).and_then(|(cost, hit)| step_to(&hit, cost, f32::MAX));
        if best.as_ref().is_some_and(|step| step.cost < GOOD_ENOUGH) {
            return best;
        }
        // The cheapest first. One costs about its distance at the least, so each ring waits until it could be that.
        let (mut others, mut traced) = (ArrayVec::<(f32, Hit), { TRIED.len() }>::new(), 0);
        let mut rings = RINGS.windows(2).map(|ends| &TRIED[ends[0]..ends[1]]).peekable();
        loop {
            let to_beat = best.as_ref().map_or(f32::MAX, |step| step.cost);
            let ring = rings.peek().map_or(f32::MAX, |ring| Vec2::from(ring[0]).length());
            let cheapest = others.last().map_or(f32::MAX, |&(cost, _)| cost);
            if ring.min(cheapest) + 0.5 * GOOD_ENOUGH >= to_beat || (traced >= MOST_TRACED && best.is_some())
            {
                break;
            }
            if let Some(ring) = rings.next_if(|_| ring < cheapest) {
                others.extend(ring.iter().copied().filter_map(candidate));
                others.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
            } else if let Some((cost, hit)) = others.pop() {
                (best, traced) = (step_to(&hit, cost, to_beat).or(best), traced + 1);
            }
        }
        best
    }

    /// The level's answer to a wished-for spot: a wall on the way to it, the ground under it, or the
    /// nearest point where the ground has fallen away.
    fn trace(&self, spot: Vec3) -> Option<Hit> {
        let (context, middle) = (self.context, self.outlook.middle);
        let up = context.plumb(middle.up());
        let above = spot + up * (0.55 * self.outlook.height);
        let hit = (context.surface.cast(middle.transform_point(self.shape.hip), above))
            .or_else(|| context.surface.cast(above, spot - up * context.length(0.22)))
            .or_else(|| context.surface.nearest(spot - up * context.length(0.08), context.length(0.8)))?;
        let holds = context.tuning.least_level.is_none_or(|least| hit.normal.y > least - 0.15);
        (holds && context.surface.grips(hit.part)).then_some(hit)
    }

    fn foot_at(&self, hit: &Hit) -> Frame {
        Frame::new(hit.point, foot_turn(self.shape, self.outlook.middle.rotation, hit.normal))
    }

    /// How far the toe is up as the heel comes down on a foothold, in radians.
    fn strike(&self, hit: &Hit) -> f32 {
        let (Some((from, _)), Some(_)) = (self.from, self.shape.sole) else { return 0.0 };
        let step = (hit.point - from.foot.position) / self.context.body.size;
        let ahead = ramp(STRIKING_STEP.0, STRIKING_STEP.1, step.dot(self.outlook.land.forward()));
        self.context.cycle().toe_lift * ahead * ramp(STRIKING_CLIMB, 0.0, step.dot(hit.normal).abs())
    }

    /// What can be said against a foothold without solving the leg; `None` if it is out of reach.
    fn place_cost(&self, hit: &Hit, ideal: Vec3) -> Option<f32> {
        let (context, outlook) = (self.context, self.outlook);
        let foot = self.foot_at(hit);
        let lack =
            |segment| (-self.shape.least_room(context, segment, foot) / context.body.size).floored(0.0);
        let (strike, landing) = (self.strike(hit), self.shape.room(context, outlook.land, foot));
        let on_heel = match strike {
            0.0 => landing,
            _ => self.shape.room(context, outlook.land, self.shape.on_heel(foot, strike)),
        };
        if on_heel.iter().any(|&room| room < 0.0) {
            return None;
        }
        let up = outlook.middle.up();
        let off = (hit.point - ideal) / context.body.size;
        let mut cost = off.reject_from_normalized(up).length() + 0.25 * off.dot(up).abs();
        cost += 1.5 * (1.0 - outlook.running) * lack(outlook.now.lerp(outlook.land, 0.6))
            + 8.0 * lack(outlook.middle)
            + 2.5 * lack(outlook.leave);
        // A foot that lands at the end of its reach holds the body up at once.
        cost += 4.0 * (0.04 - landing[0] / context.body.size).max(0.0) * self.shape.sprawl;
        cost += (0.08 + 0.5 * (1.0 - self.shape.sprawl)) * (1.0 - hit.normal.dot(context.plumb(up)));
        for beside in self.beside.iter().flatten() {
            let apart = (hit.point - beside.foot.position) / context.body.size;
            let in_order = apart.dot(beside.away) + 0.25 * apart.reject_from(beside.away).length();
            cost += 6.0 * (ELBOW_ROOM - in_order).max(0.0);
        }
        if let Some(shunned) = self.shunned {
            cost += 6.0 * (0.12 - hit.point.distance(shunned) / context.body.size).max(0.0);
        }
        Some(cost)
    }

    /// The step to a good foothold, if that is as sure to be easy as the last one was: the ground lies alike, and nothing
    /// is in the space that the leg sweeps. Most are, and are spared a [try-out](Self::try_out).
    fn like_the_last(&self, hit: &Hit, cost: f32) -> Option<Step> {
        let (context, shape, outlook) = (self.context, self.shape, self.outlook);
        let is_alike = self.was_easy && cost < UNCROWDED && hit.normal.dot(outlook.middle.up()) > ALIKE;
        let from = self.from.filter(|from| is_alike && self.sweeps_nothing(from.0, hit))?;
        let foothold = Foothold::on(hit, self.foot_at(hit).rotation);
        let swing = Swing::arcs(context, shape, outlook, from, (foothold.foot, hit.normal), (0.0, 0.0), None)
            .next()?;
        Some(Step { foothold, swivel: 0.0, swing, cost })
    }

    /// Whether it is plain that nothing is in the space which a sprawled leg sweeps, `from` a pose to the end of a stance.
    fn sweeps_nothing(&self, from: &Limb<Kept>, hit: &Hit) -> bool {
        let (outlook, ends) = (self.outlook, [from.foot.position, hit.point]);
        let knees = outlook.middle.up() * (outlook.height + self.context.length(KNEE_RISE));
        let swept =
            [from.points[0], outlook.leave.transform_point(self.shape.hip), ends[0] + knees, ends[1] + knees];
        heights::is_hull_clear(self.context.patch, swept, ends, self.context.length(MARGIN))
    }

    /// Solves the leg on a foothold through its whole stance and swing; `None` unless it costs less than `to_beat`.
    fn try_out(&self, hit: &Hit, beside: [Option<&[Vec3]>; 2], mut cost: f32, to_beat: f32) -> Option<Step> {
        let (context, shape, outlook) = (self.context, self.shape, self.outlook);
        let foot = self.foot_at(hit);
        cost += self.overhang(foot);
        let strike = self.strike(hit);
        let mut best: Option<(f32, f32)> = None;
        for swivel in SWIVELS {
            let least = best.map_or(to_beat - cost, |(_, least)| least);
            // Mirrored, so that the knees of both sides lean the same way along the body.
            let swivel = swivel * shape.outward.x.signum();
            let mut own = swivel.abs() * (0.1 + 0.3 * (1.0 - shape.sprawl));
            if own >= least {
                break;
            }
            let landed = Limb::solve(context, shape, outlook.land, shape.on_heel(foot, strike), swivel);
            let mut crowding = landed.crowding(context, shape);
            landed.crowd_by(context, beside, &mut crowding);
            if crowding.touches() || !landed.reaches(context) {
                continue;
            }
            own += 0.3 * crowding.depth;
            // Between two ends that are both clear, a sprawled leg is too.
            for (segment, weight, is_between) in [(outlook.leave, 0.12, false), (outlook.middle, 0.3, true)] {
                if own < least && !(is_between && own == 0.0 && context.body.scuttles()) {
                    let crowding =
                        Limb::solve(context, shape, segment, foot, swivel).crowding(context, shape);
                    own += weight * (crowding.depth + f32::from(u8::from(crowding.touches_level())));
                }
            }
            if own < least {
                best = Some((swivel, own));
            }
        }
        let (swivel, own) = best?;
        let fellow = self.beside[0].as_ref().filter(|_| context.body.is_biped());
        let (swing, in_the_way) = self.from.map_or((Swing::default(), 0.0), |from| {
            let mut arcs =
                Swing::arcs(context, shape, outlook, from, (foot, hit.normal), (swivel, strike), fellow);
            let is_free = context.body.scuttles() && swivel == 0.0 && self.sweeps_nothing(from.0, hit);
            let lowest = is_free.then(|| arcs.next()).flatten();
            lowest
                .map_or_else(|| Swing::clearest(context, shape, (outlook, foot), arcs), |swing| (swing, 0.0))
        });
        cost += own + in_the_way;
        let foothold = Foothold { foot, normal: hit.normal, part: hit.part };
        (cost < to_beat).then_some(Step { foothold, swivel, swing, cost })
    }

    /// A cost for each end of a flat sole that has nothing under it.
    fn overhang(&self, foot: Frame) -> f32 {
        let depth = foot.up() * self.context.length(0.04);
        let hangs = |end: &&Vec3| {
            let end = foot.transform_point(**end * 0.7);
            self.context.surface.cast(end + depth, end - depth).is_none()
        };
        0.15 * self.shape.sole.iter().flatten().filter(hangs).count() as f32
    }
}
