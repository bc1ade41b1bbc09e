//! When physics takes an actor over, and gives it back.

use super::*;

const SHARE: Number = Number(0.0..=1.0, "");

table! {
    /// An actor's time as a ragdoll.
    Ragdoll, "`ragdoll`" {
        /// When physics takes over, in seconds.
        at: f64 => Or(TIME, 0.0),
        /// The limbs or spines that it takes, each with all that hangs from it. By default, the whole body.
        limbs: Option<Vec<Located<String>>> => Optional(List(At(Text), 1..=256)),
        /// A blow, as the velocity that it adds, in metres a second.
        impulse: Option<[f64; 3]> => Optional(Triple(Number(-200.0..=200.0, "metres a second"))),
        /// The limb, spine or pelvis that takes the blow. By default, all parts take it alike.
        struck: Option<Located<String>> => Optional(At(Text)),
        /// How hard its joints pull towards the animation.
        strength: f64 => Or(SHARE, 0.0),
        /// How hard its pelvis is pulled towards the animation. By default, `strength`.
        hold: Option<f64> => Optional(SHARE),
        /// When it begins to blend back, in seconds. By default, never.
        recover: Option<Located<f64>> => Optional(At(TIME)),
        /// How long blending back takes, in seconds.
        blend: f64 => Or(Number(0.1..=60.0, "seconds"), 1.2),
    }
    [AtMostOne(&["limbs", "hold"]), Need(&["struck"], "impulse"), Need(&["blend"], "recover")]
}
