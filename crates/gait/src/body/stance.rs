//! Where the feet stand, and how long a stance they allow.

use glam::{Quat, Vec3};
use legwork_skeleton::{Frame, Side};

use super::{LegShape, Neighbour};
use crate::CycleStyle;
use crate::math::{nearest_between, small_turn};
use crate::spine::Trunk;

/// The longest stance of a sprawled and of an upright leg, in leg lengths.
const SPRAWLED_STANCE: f32 = 0.47;
const UPRIGHT_STANCE: f32 = 0.72;
/// A biped's may be this long, at a walk and at a run, so far as that sinks its hips by no more than this.
const STRIDING_STANCE: f32 = 0.92;
pub(super) const RUNNING_STANCE: f32 = 0.78;
const DEEPEST_STRIDE: f32 = 0.08;
/// Even crowded feet take a stance this long, in leg lengths, and rely on the planner to miss each other.
const SHORTEST_STANCE: f32 = 0.28;
/// What neighbouring feet keep between them at their closest, in leg lengths.
const FOOT_GAP: f32 = 0.09;
/// Crowded legs are turned apart by this much at a time, in radians, this many times at most, and no
/// nearer to straight ahead than this sine.
const FANNING: f32 = 0.02;
const FANNING_PASSES: usize = 14;
const LEAST_SPLAY: f32 = 0.3;
/// Reach kept in hand at each end of a stance for starts, turns and bumps, in leg lengths.
const SPARE_TRAVEL: f32 = 0.1;
/// A biped keeps less, since the turn of its hips gives it more.
const BIPED_SPARE_TRAVEL: f32 = 0.02;

/// A sprawled foot stands at least this share of its leg from the hip, which leaves it room to fold.
const LEAST_SPAN: f32 = 0.56;
/// An upright leg's stance is at most this share of its own length, if that is the shortest.
const STANCE_PER_LENGTH: f32 = 0.8;

/// How a body stands and strides, in metres.
pub(super) struct Stance {
    /// The furthest that the body travels over one planted foot.
    pub longest: f32,
    /// The hips' height when it stands.
    pub height: f32,
}

impl Stance {
    /// Orders the legs and settles their neutral points, for hips that rest at `height`.
    pub fn fit(legs: &mut [LegShape], trunk: &Trunk, (size, height): (f32, f32), walk: &CycleStyle) -> Self {
        let sprawl = legs.iter().map(|leg| leg.sprawl).sum::<f32>() / legs.len() as f32;
        let shortest = legs.iter().map(|leg| leg.chain_length + leg.drop.length()).fold(f32::MAX, f32::min);
        let upright = (UPRIGHT_STANCE * size).min(STANCE_PER_LENGTH * shortest);
        let wanted = upright + (SPRAWLED_STANCE * size - upright) * sprawl;
        let half_stance = 0.5 * wanted + SPARE_TRAVEL * size;
        legs.iter_mut().for_each(|leg| settle_neutral(leg, leg.outward, height, half_stance));
        if let [one, other] = legs
            && sprawl < 0.5
        {
            // It stands with its feet side by side, however it was modelled.
            let level = one.neutral.z.midpoint(other.neutral.z);
            (one.neutral.z, other.neutral.z) = (level, level);
        }
        let resting = legs.iter().map(|leg| (leg.neutral + trunk.segments[leg.segment].origin).with_y(0.0));
        let resting: Vec<Vec3> = resting.collect();
        link_neighbours(legs, &resting);

        // Legs that would cross are first fanned apart, and only then given a shorter stance.
        for _ in 0..FANNING_PASSES {
            let mut turns = vec![0.0; legs.len()];
            for (fore, hind) in crossing(legs, trunk, wanted, FOOT_GAP * size) {
                (turns[fore], turns[hind]) = (turns[fore] - FANNING, turns[hind] + FANNING);
            }
            for (leg, turn) in
                legs.iter_mut().zip(turns).filter(|(leg, turn)| *turn != 0.0 && leg.sprawl >= 0.5)
            {
                let way = (leg.neutral - leg.drop - leg.hip).with_y(0.0).normalize_or(leg.outward);
                let way = small_turn(Vec3::Y * turn * leg.hip.x.signum()) * way;
                if way.x.abs() > LEAST_SPLAY {
                    settle_neutral(leg, way, height, half_stance);
                }
            }
        }
        let mut longest = wanted;
        while longest > SHORTEST_STANCE * size
            && !crossing(legs, trunk, longest, 0.7 * FOOT_GAP * size).is_empty()
        {
            longest *= 0.97;
        }
        let height = height - deepest_sink(legs, height, (0.15 * size, 0.0), walk);
        if legs.len() == 2 && sprawl < 0.5 {
            let fits = |&stance: &f32| crouch(legs, (size, height), stance, walk) < DEEPEST_STRIDE * size;
            let tried = std::iter::successors(Some(STRIDING_STANCE * size), |stance| Some(0.98 * stance));
            longest = tried.take_while(|&stance| stance > longest).find(fits).unwrap_or(longest);
        }
        Self { longest, height }
    }
}

/// How far hips that stand at `height` must sink for upright legs to span a `stance`.
pub(super) fn crouch(legs: &[LegShape], (size, height): (f32, f32), stance: f32, cycle: &CycleStyle) -> f32 {
    let spare = size * if legs.len() == 2 { BIPED_SPARE_TRAVEL } else { SPARE_TRAVEL };
    deepest_sink(legs, height, (stance, spare), cycle)
}

fn deepest_sink(legs: &[LegShape], height: f32, (stance, spare): (f32, f32), cycle: &CycleStyle) -> f32 {
    let ends = legs.iter().filter(|leg| leg.sprawl < 0.5).flat_map(|leg| {
        [0.5 * stance + 0.3 * spare, -0.5 * stance - spare]
            .map(|end| sink(leg, height, end - leg.trail(cycle) * stance, cycle))
    });
    ends.fold(0.0, f32::max).min(0.2 * height)
}

/// The pairs of legs on one side, fore and hind, that come within `gap` of each other, seen from above,
/// when the fore foot ends a stance as the hind one starts it.
fn crossing(legs: &[LegShape], trunk: &Trunk, stance: f32, gap: f32) -> Vec<(usize, usize)> {
    let outer_half = |leg: &LegShape, ahead: f32| {
        let [hip, foot] = [leg.hip, leg.neutral + Vec3::Z * ahead]
            .map(|point| (point + trunk.segments[leg.segment].origin).with_y(0.0));
        [hip.lerp(foot, 0.6), foot]
    };
    let mut pairs = Vec::new();
    for (index, fore) in legs.iter().enumerate() {
        for hind in fore
            .neighbours
            .iter()
            .flatten()
            .filter(|beside| beside.in_line && legs[beside.leg].rank < fore.rank)
        {
            let is_near = |share: f32| {
                let [a, b] = nearest_between(
                    outer_half(fore, -share * stance),
                    outer_half(&legs[hind.leg], share * stance),
                );
                a.distance(b) < gap
            };
            // Earlier moments count too, since by the last the two may have passed each other.
            pairs.extend([0.2, 0.3, 0.4, 0.5].into_iter().any(is_near).then_some((index, hind.leg)));
        }
    }
    pairs
}

/// How far hips at `height` must sink for a foot to stand `ahead` of its neutral point.
fn sink(leg: &LegShape, height: f32, ahead: f32, cycle: &CycleStyle) -> f32 {
    let foot = Frame::new(leg.neutral.with_y(-height) + Vec3::Z * ahead, Quat::IDENTITY);
    let foot = if ahead > 0.0 { leg.on_heel(foot, cycle.toe_lift) } else { foot };
    let line = leg.line(cycle, Frame::IDENTITY, foot);
    -line.y - (leg.reach.1 * leg.reach.1 - line.with_y(0.0).length_squared()).max(0.0).sqrt()
}

/// Moves a foot in or out along `way` until it can travel `half_stance` both ways without straining.
fn settle_neutral(leg: &mut LegShape, way: Vec3, height: f32, half_stance: f32) {
    if leg.sprawl < 0.5 {
        // A model posed in mid-stride or with its legs splayed should still walk with its feet under it.
        let limit = Vec3::new(0.1, 0.0, 0.12) * leg.chain_length;
        leg.neutral = leg.hip + leg.drop + (leg.neutral - leg.drop - leg.hip).clamp(-limit, limit);
        leg.neutral.y = -height;
        return;
    }
    let fall = leg.hip.y + height + leg.drop.y;
    let level_reach = (leg.reach.1 * leg.reach.1 - fall * fall).max(0.0).sqrt();
    // The greatest radius r for which |r * way + half_stance * Z| stays within that reach.
    let ahead = half_stance * way.z.abs();
    let greatest =
        (ahead * ahead + level_reach * level_reach - half_stance * half_stance).max(0.0).sqrt() - ahead;
    let least =
        ((LEAST_SPAN * leg.chain_length * LEAST_SPAN * leg.chain_length) - fall * fall).max(0.0).sqrt();
    let radius = (leg.neutral - leg.drop - leg.hip).with_y(0.0).length();
    leg.neutral = leg.hip + leg.drop + way * radius.max(least).min(greatest).max(0.3 * leg.chain_length);
}

/// Ranks each side from the back, and joins the legs in a ring around the body.
fn link_neighbours(legs: &mut [LegShape], resting: &[Vec3]) {
    let middle = resting.iter().map(|foot| foot.z).sum::<f32>() / legs.len() as f32;
    let on = |side| {
        let mut row: Vec<usize> = (0..legs.len()).filter(|&leg| legs[leg].side == side).collect();
        row.sort_by(|&a, &b| resting[a].z.total_cmp(&resting[b].z));
        row
    };
    let (left, right, centre) = (on(Side::Left), on(Side::Right), on(Side::Centre));
    for row in [&left, &right] {
        row.iter().enumerate().for_each(|(rank, &leg)| legs[leg].rank = rank);
        row.last().into_iter().for_each(|&leg| legs[leg].is_front = true);
    }
    let (fore, aft): (Vec<usize>, Vec<usize>) = centre.iter().partition(|&&leg| resting[leg].z > middle);
    fore.iter().for_each(|&leg| legs[leg].rank = left.len());
    let ring: Vec<usize> = left.iter().chain(&fore).chain(right.iter().rev()).chain(&aft).copied().collect();
    for (place, &leg) in ring.iter().enumerate() {
        let beside = [ring[(place + 1) % ring.len()], ring[(place + ring.len() - 1) % ring.len()]];
        for (slot, other) in beside.into_iter().enumerate().take(ring.len() - 1) {
            let away = (resting[leg] - resting[other]).normalize_or_zero();
            legs[leg].neighbours[slot] =
                Some(Neighbour { leg: other, away, in_line: legs[leg].side == legs[other].side });
        }
    }
}
