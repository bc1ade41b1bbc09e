//! Which of the limbs that do not stand are arms or wings, and which only ride on the body.

use glam::Vec3;
use legwork_skeleton::LimbKind;

use super::body::{Body, mean};
use super::limbs::{self, Branch, LegSeed, Pair, is_lateral};
use super::names::Role;
use super::weights::{STATED, arm::*, ramp, when};

/// A limb this many leg lengths long is a wing, unless the body is upright.
const WING_LENGTH: f32 = 1.5;
/// So is one whose skin spreads across it by this share of its length, and this many times less through it.
const VANE_CHORD: f32 = 0.08;
const VANE_FLATNESS: f32 = 3.5;
/// From this share of the body's span a pair is long enough for arms.
const LONG_ARM: f32 = 0.17;
/// The same on four legs or more, where long ears are likelier than arms.
const CENTAUR_ARM: f32 = 0.24;
/// A pair whose score is nearer zero than this leaves a doubt.
const CLOSE_CALL: f32 = 0.7;

#[derive(Default)]
pub(super) struct Arms {
    /// The first joint of each arm and wing.
    pub limbs: Vec<(usize, LimbKind)>,
    /// The same for a likeliest pair that is taken, or left, on little evidence.
    pub close_calls: Vec<usize>,
}

/// The arms and wings of a body that is upright and faces +Z.
pub(super) fn find(body: &Body, legs: &[LegSeed]) -> Arms {
    let touches_leg = |limb: &Branch| {
        let is_above = |a: usize, b: usize| body.upwards(b).any(|above| above == a);
        legs.iter().any(|leg| is_above(limb.start, leg.start) || is_above(leg.start, limb.start))
    };
    let mut pairs = limbs::pairs(body);
    pairs.retain(|pair| pair.limb.is_lateral && !pair.both().any(touches_leg));
    // Not the very longest, whose foot may have a stand or a stray vertex for skin.
    let mut lengths: Vec<f32> = legs.iter().map(|leg| body.reach[leg.start]).collect();
    lengths.sort_by(|a, b| b.total_cmp(a));
    let leg = lengths.get(1).or(lengths.first()).copied().unwrap_or(0.5 * body.span());
    let (wings, others): (Vec<&Pair>, Vec<&Pair>) =
        pairs.iter().partition(|pair| is_wing(body, pair, leg) || is_on_back(body, &pair.limb, legs, leg));

    let mut found = Arms::default();
    for (kind, pairs) in [(LimbKind::Wing, wings), (LimbKind::Arm, others)] {
        let scores: Vec<f32> = pairs.iter().map(|pair| evidence(body, pair, legs, kind)).collect();
        let Some(best) = super::body::least(0..pairs.len(), |index| -scores[index]) else { continue };
        for (pair, score) in pairs.iter().zip(&scores) {
            let (limb, first) = (&pair.limb, &pairs[best].limb);
            let is_other = limb.start != first.start;
            let unlike = (1.0 - limb.begins_like(first)) * (1.0 + ramp(limb.length / first.length, 0.6, 0.4));
            let is_only = !is_other && found.limbs.is_empty();
            let score = score - SECOND * unlike - when(is_other && first.is_stated, STATED)
                + when(is_only && is_at_shoulders(body, pair, legs), SHOULDERS);
            if is_only
                && pair.twin.is_some()
                && score.abs() < CLOSE_CALL
                && (legs.len() == 2 || score > 0.0 && !legs.is_empty())
            {
                found.close_calls.extend(pair.both().map(|limb| limb.start));
            }
            if score > 0.0 {
                found.limbs.extend(pair.both().map(|limb| (limb.start, kind)));
            }
        }
    }
    found
}

/// Whether a biped's pair starts above its hips and below its head, and does not stand up as ears do.
fn is_at_shoulders(body: &Body, pair: &Pair, legs: &[LegSeed]) -> bool {
    let ([leg, _], limb) = (legs, &pair.limb) else { return false };
    let (hips, root) = (body.at[leg.start].y, limb.hip().y);
    let is_head = |&joint: &usize| !is_lateral(body, joint) && body.far[joint].y > root + 0.2 * limb.length;
    let mut beside = body.upwards(limb.start).skip(1).take(1).flat_map(|girdle| &body.children[girdle]);
    pair.twin.is_some() && root > hips && limb.end().y < root + 0.3 * limb.length && beside.any(is_head)
}

fn is_wing(body: &Body, pair: &Pair, leg: f32) -> bool {
    let limb = &pair.limb;
    let rise = limb.root() - body.at[body.top];
    let is_feathered = limb.path.iter().filter(|&&joint| body.children[joint].len() > 1).count() > 3;
    let has_thumb = body.below(limb.start).into_iter().any(|joint| body.names[joint].digit == Some(0));
    let is_built_so = !has_thumb
        && limb.length > WING_LENGTH * leg
        && spread(limb) > 0.6
        && (is_feathered || rise.y < rise.z.abs().max(0.05 * limb.length));
    // A hand may be flat too, so a limb with one must dwarf the legs.
    let has_hand = limb.path.iter().any(|&joint| body.names[joint].role == Some(Role::Hand));
    let is_vane =
        limb.length > if has_hand { 2.0 * leg } else { leg } && pair.both().all(|limb| has_vane(body, limb));
    // A wing's first bones are often named as an arm's, and a bird's always are wings.
    let joints = body.below(limb.start);
    let is_vaned = |joint: &&usize| {
        body.names[**joint].role == Some(Role::Wing) || body.names[**joint].stem.contains("feather")
    };
    let is_named_so = 3 * joints.iter().filter(is_vaned).count() > joints.len()
        || has_beak(body) && !has_hand && !has_thumb;
    limb.role == Some(Role::Wing) || (is_built_so || is_vane || is_named_so) && !limb.is_stated
}

pub(super) fn has_beak(body: &Body) -> bool {
    body.order
        .iter()
        .any(|&joint| body.names[joint].role == Some(Role::Face) && body.names[joint].stem.contains("beak"))
}

/// Whether a long limb rises from the back of a body on four legs or more. Antlers start ahead of the legs, and a
/// centaur's arms far above them.
fn is_on_back(body: &Body, limb: &Branch, legs: &[LegSeed], leg: f32) -> bool {
    let Some(front) = super::body::least(legs.iter().map(|leg| body.at[leg.start]), |at| -at.z) else {
        return false;
    };
    let from_front = (limb.root() - front) / leg;
    // An insect's legs are long for its wings, which it may hold level.
    let (shortest, droop) =
        if legs.len() > 4 && from_front.y > 0.0 && from_front.z < 0.0 { (0.4, 0.1) } else { (0.8, 0.0) };
    legs.len() > 2
        && limb.length > shortest * leg
        && limb.end().y > limb.root().y - droop * limb.length
        && from_front.z < 0.1
        && from_front.y < 0.5
        && spread(limb) > 0.4
}

/// Whether some bone of a limb has skin that is broad and thin, by its principal axes across that bone.
fn has_vane(body: &Body, limb: &Branch) -> bool {
    limb.path.iter().enumerate().any(|(index, &joint)| {
        let next = limb.path.get(index + 1).map_or(limb.end(), |&next| body.at[next]);
        let Some(along) = (next - body.at[joint]).try_normalize() else { return false };
        let ((one, other), skin) = (along.any_orthonormal_pair(), &body.skin[joint]);
        let middle = mean(skin.iter().copied()).unwrap_or_default();
        let moments = skin.iter().map(|point| {
            let (x, y) = ((point - middle).dot(one), (point - middle).dot(other));
            Vec3::new(x * x, y * y, x * y)
        });
        let [xx, yy, xy] = mean(moments).unwrap_or_default().to_array();
        let (both, skew) = ((xx + yy) / 2.0, libm::hypotf((xx - yy) / 2.0, xy));
        let (broad, thin) = ((both + skew).sqrt(), (both - skew).max(0.0).sqrt());
        broad > VANE_CHORD * limb.length && broad > VANE_FLATNESS * thin
    })
}

fn spread(limb: &Branch) -> f32 {
    (limb.end().x - limb.root().x).abs() / limb.length
}

fn evidence(body: &Body, pair: &Pair, legs: &[LegSeed], kind: LimbKind) -> f32 {
    let limb = &pair.limb;
    let words = match limb.role {
        Some(Role::Arm | Role::Wing) => WORD + when(limb.is_stated, STATED),
        Some(Role::Leg) => WORD / 2.0,
        Some(_) => -OTHER_WORD,
        None => 0.0,
    };
    let long = if legs.len() > 2 { CENTAUR_ARM } else { LONG_ARM };
    let has_fingers = limb.path.iter().skip(1).any(|&joint| body.children[joint].len() > 2);
    // On four legs, a hanging limb with more joints than an arm needs is far likelier a floppy ear.
    let (joints, most) =
        (limb.points.len() as f32, if legs.len() == 4 && limb.end().y < limb.root().y { 5.0 } else { 8.0 });
    let strand = (limb.strand() * ramp(joints, 3.0, 5.0)).max(ramp(joints, most, most + 3.0));
    let girdle = body.upwards(limb.start).skip(1).find(|&joint| !is_lateral(body, joint)).unwrap_or(body.top);
    let leads_on = |&child: &usize| !is_lateral(body, child) && !is_accessory(body, child, true);
    // A biped with no joint in its head has long arms where its trunk ends.
    let is_long =
        matches!(legs, [leg, _] if limb.length > 0.7 * body.reach[leg.start] && limb.end().y < limb.top);
    let on_head = girdle != body.top && !is_long && !body.children[girdle].iter().any(leads_on)
        || body.upwards(girdle).any(|joint| body.names[joint].role == Some(Role::Head));
    let hips = mean(legs.iter().map(|leg| body.at[leg.start])).filter(|_| legs.len() == 2);
    let on_hips =
        hips.map_or(0.0, |hips| ramp((limb.root() - hips).with_x(0.0).length() / body.span(), 0.2, 0.1));
    // A crab holds up claws that are longer than its legs.
    let is_claw = girdle == body.top && legs.iter().all(|leg| limb.length > 1.5 * body.reach[leg.start]);
    // A feeler may droop at its tip.
    let rise = (limb.end().y - limb.root().y).max(2.0 * (limb.middle().y - limb.root().y)) / limb.length;
    // A spread wing is a straight row, and on a short body starts near the hips.
    let hangs = 1.0 - when(kind == LimbKind::Wing, ramp(spread(limb), 0.6, 0.8));
    PRIOR + words + when(has_fingers, FINGERS) + when(hips.is_some(), SPREAD * ramp(spread(limb), 0.3, 0.6))
        - SHORT * ramp(limb.length / body.span(), long, 0.5 * long)
        - when(limb.path.len() == 1, ONE_BONE)
        - when(!has_fingers, STRAND * strand * hangs)
        - when(legs.len() > 2 && kind == LimbKind::Arm && !is_claw, RISES * ramp(rise, 0.25, 0.5))
        - when(on_head, ON_HEAD)
        - when(body.names[girdle].role == Some(Role::Tail), OTHER_WORD)
        - ON_HIPS * on_hips * hangs
        - when(pair.twin.is_none(), UNPAIRED)
}

/// Whether a branch that is no leg, arm or wing is hair, cloth or a prop, by its names or because it hangs like one.
pub(super) fn is_accessory(body: &Body, start: usize, is_lateral: bool) -> bool {
    let limb = Branch::new(body, start, is_lateral);
    match limb.role {
        Some(role) => role == Role::Accessory,
        None => is_lateral && limb.strand() * limb.upright() > 0.5,
    }
}
