//! From a scene's `gait` keys to a walker's settings.

use std::sync::Arc;

use legwork_gait::{CycleStyle, Gait, GaitError, GaitSettings, GaitStyle};
use legwork_scene::{self as scene, Span};

use super::part::Part;
use crate::error::Error;
use crate::load::Assets;

/// The share of a cycle by which a `personality` of 1 lets each leg stray: still three feet down.
const RHYTHM_VARIETY: f32 = 0.03;
/// The greatest bob, sway or lean that a gait takes.
const MOST_EMPHASIS: f32 = 10.0;

const PATTERNS: [(&str, Gait); 11] = [
    ("auto", Gait::Auto),
    ("wave", Gait::Wave),
    ("ripple", Gait::Ripple),
    ("tripod", Gait::Tripod),
    ("tetrapod", Gait::Tetrapod),
    ("metachronal", Gait::Metachronal),
    ("walk", Gait::Walk),
    ("trot", Gait::Trot),
    ("pace", Gait::Pace),
    ("canter", Gait::Canter),
    ("gallop", Gait::Gallop),
];

/// One member's own.
pub(super) fn gait_of(usual: &GaitSettings, entry: &scene::Actor, part: &Part<'_>) -> GaitSettings {
    let mut gait = usual.clone();
    gait.personality += RHYTHM_VARIETY * entry.vary.as_ref().map_or(0.0, |vary| vary.personality as f32);
    adjust(&mut gait, &entry.gait);
    for (emphasis, flair) in [&mut gait.bob, &mut gait.sway, &mut gait.lean].into_iter().zip(part.flair) {
        *emphasis = (*emphasis * flair).min(MOST_EMPHASIS);
    }
    gait
}

/// Sets each of these fields for which there is a key.
macro_rules! set {
    ($numbers:ident from $keys:ident: $($field:ident),*) => {
        $($numbers.$field = $keys.$field.map_or($numbers.$field, |value| value as f32);)*
    };
}

/// The style that an entry has after `keys`, given the one that it had. `None` is the usual one.
pub(super) fn style_of(
    before: Option<Arc<GaitStyle>>,
    keys: &scene::Gait,
    entry: &scene::Actor,
    assets: &Assets,
) -> Option<Arc<GaitStyle>> {
    let Some(keys) = &keys.style else { return before };
    let measured =
        keys.like.as_ref().map(|like| assets.styles[&(entry.character.value.clone(), like.value.clone())]);
    // A body that cannot walk is refused where its gait is made.
    let mut style = measured
        .or(before.as_deref().copied())
        .or_else(|| Some(GaitStyle::of(assets.role_of(entry).body().ok()?)))?;
    set!(style from keys: run_from, lag, breath, weight_shift);
    keys.walk.iter().for_each(|keys| adjust_cycle(&mut style.walk, keys));
    keys.run.iter().for_each(|keys| adjust_cycle(&mut style.run, keys));
    Some(Arc::new(style))
}

fn adjust_cycle(cycle: &mut CycleStyle, keys: &scene::Cycle) {
    set!(cycle from keys: stride, duty, lift, kick, toe_lift, heel_lift, narrowing, crouch, bob, sway);
    set!(cycle from keys: hip_roll, hip_turn, stoop, shoulder_turn, arm_swing, elbow, spine_flex);
    set!(cycle from keys: head_nod, neck_reach, tail_swing, tail_lift, acceleration, braking);
}

/// Sets whatever `keys` gives but a style, and leaves the rest.
pub(super) fn adjust(gait: &mut GaitSettings, keys: &scene::Gait) {
    let narrow = |value: Option<f64>| value.map(|value| value as f32);
    let named = |pattern: &str| PATTERNS.iter().find(|(name, _)| *name == pattern);
    if let Some(&(_, pattern)) = keys.pattern.as_ref().and_then(|pattern| named(pattern)) {
        // Earlier offsets would hide the new order.
        (gait.gait, gait.offsets) = (pattern, None);
    }
    if let Some(offsets) = &keys.offsets {
        gait.offsets = Some(offsets.iter().map(|&offset| offset as f32).collect());
    }
    gait.duty = narrow(keys.duty).or(gait.duty);
    gait.stride = narrow(keys.stride).or(gait.stride);
    gait.lift = narrow(keys.lift).or(gait.lift);
    gait.ride_height = narrow(keys.ride_height).or(gait.ride_height);
    gait.personality = narrow(keys.personality).unwrap_or(gait.personality);
    gait.bob = narrow(keys.bob).unwrap_or(gait.bob);
    gait.sway = narrow(keys.sway).unwrap_or(gait.sway);
    gait.lean = narrow(keys.lean).unwrap_or(gait.lean);
}

/// Points at the key that does not suit the actor's body, or else at `elsewhere`.
pub(super) fn refusal(fault: &GaitError, keys: &scene::Gait, elsewhere: &Span) -> Error {
    let error = Error::new(fault);
    match (fault, &keys.offsets, &keys.pattern) {
        (GaitError::OffsetCount { .. }, Some(key), _) => {
            error.with_help("give one for each leg").at(&key.span)
        }
        (GaitError::NotQuadruped { .. }, _, Some(key)) => error.with_help("remove `pattern`").at(&key.span),
        _ => error.at(elsewhere),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_of_the_schema_is_known() {
        let schema: serde_json::Value = serde_json::from_str(&legwork_scene::json_schema()).unwrap();
        let gait = &schema["properties"]["actor"]["items"]["properties"]["gait"];
        assert_eq!(
            gait["properties"]["pattern"]["anyOf"][0]["enum"],
            serde_json::json!(PATTERNS.map(|(name, _)| name))
        );
    }
}
