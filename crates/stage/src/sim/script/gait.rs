//! From a scene's `gait` keys to a walker's settings.

use legwork_gait::{Gait, GaitError, GaitSettings};
use legwork_scene::{self as scene, Span};

use super::part::Part;
use crate::error::Error;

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

/// Sets whatever `keys` gives, and leaves the rest.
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
