//! Which of the limbs that do not stand are arms or wings, and which only ride on the body.

use legwork_skeleton::LimbKind;

use super::body::{Body, mean};
use super::limbs::{self, Branch, LegSeed, Pair, is_lateral};
use super::names::Role;
use super::weights::{STATED, arm::*, ramp, when};

/// A limb this many leg lengths long is a wing, unless the body is upright.
const WING_LENGTH: f32 = 1.5;
/// From this share of the body's span a pair is long enough for arms.
const LONG_ARM: f32 = 0.17;
/// The same on four legs or more, where long ears are likelier than arms.
const CENTAUR_ARM: f32 = 0.24;

/// The first joint of each arm and wing, on a body that is upright and faces +Z.
pub(super) fn find(body: &Body, legs: &[LegSeed]) -> Vec<(usize, LimbKind)> {
    let touches_leg = |limb: &Branch| {
        let is_above = |a: usize, b: usize| body.upwards(b).any(|above| above == a);
        legs.iter().any(|leg| is_above(limb.start, leg.start) || is_above(leg.start, limb.start))
    };
    let mut pairs = limbs::pairs(body);
    pairs.retain(|pair| pair.limb.is_lateral && !pair.both().any(touches_leg));
    let leg = legs.iter().map(|leg| body.reach[leg.start]).reduce(f32::max).unwrap_or(0.5 * body.span());
    let (wings, others): (Vec<&Pair>, Vec<&Pair>) =
        pairs.iter().partition(|pair| is_wing(body, &pair.limb, leg));

    let mut found = Vec::new();
    for (kind, pairs) in [(LimbKind::Wing, wings), (LimbKind::Arm, others)] {
        let scores: Vec<f32> = pairs.iter().map(|pair| evidence(body, pair, legs)).collect();
        let Some(best) = super::body::least(0..pairs.len(), |index| -scores[index]) else { continue };
        for (pair, score) in pairs.iter().zip(&scores) {
            let (limb, first) = (&pair.limb, &pairs[best].limb);
            let is_other = limb.start != first.start;
            let unlike = (1.0 - limb.begins_like(first)) * (1.0 + ramp(limb.length / first.length, 0.6, 0.4));
            if score - SECOND * unlike - when(is_other && first.is_stated, STATED) > 0.0 {
                found.extend(pair.both().map(|limb| (limb.start, kind)));
            }
        }
    }
    found
}

fn is_wing(body: &Body, limb: &Branch, leg: f32) -> bool {
    let rise = limb.root() - body.at[body.top];
    let is_feathered = limb.path.iter().filter(|&&joint| body.children[joint].len() > 1).count() > 3;
    let is_built_so =
        limb.length > WING_LENGTH * leg && spread(limb) > 0.6 && (is_feathered || rise.y < rise.z.abs());
    limb.role == Some(Role::Wing) || is_built_so && !limb.is_stated
}

fn spread(limb: &Branch) -> f32 {
    (limb.end().x - limb.root().x).abs() / limb.length
}

fn evidence(body: &Body, pair: &Pair, legs: &[LegSeed]) -> f32 {
    let limb = &pair.limb;
    let words = match limb.role {
        Some(Role::Arm | Role::Wing) => WORD + when(limb.is_stated, STATED),
        Some(Role::Leg) => WORD / 2.0,
        Some(_) => -OTHER_WORD,
        None => 0.0,
    };
    let long = if legs.len() > 2 { CENTAUR_ARM } else { LONG_ARM };
    let has_fingers = limb.path.iter().skip(1).any(|&joint| body.children[joint].len() > 2);
    let strand = (limb.strand() * ramp(limb.points.len() as f32, 3.0, 5.0)).max(ramp(
        limb.points.len() as f32,
        8.0,
        11.0,
    ));
    let girdle = body.upwards(limb.start).skip(1).find(|&joint| !is_lateral(body, joint)).unwrap_or(body.top);
    let leads_on = |&child: &usize| !is_lateral(body, child) && !is_accessory(body, child, true);
    let on_head = girdle != body.top && !body.children[girdle].iter().any(leads_on)
        || body.upwards(girdle).any(|joint| body.names[joint].role == Some(Role::Head));
    let hips = mean(legs.iter().map(|leg| body.at[leg.start])).filter(|_| legs.len() == 2);
    let on_hips =
        hips.map_or(0.0, |hips| ramp((limb.root() - hips).with_x(0.0).length() / body.span(), 0.2, 0.1));
    PRIOR + words + when(has_fingers, FINGERS) + when(hips.is_some(), SPREAD * ramp(spread(limb), 0.3, 0.6))
        - SHORT * ramp(limb.length / body.span(), long, 0.5 * long)
        - when(limb.path.len() == 1, ONE_BONE)
        - when(!has_fingers, STRAND * strand)
        - when(on_head, ON_HEAD)
        - ON_HIPS * on_hips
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
