//! When physics takes an actor over, and gives it back.

use super::*;

const SHARE: Number = Number(0.0, 1.0, "");

/// An actor's time as a ragdoll.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "`ragdoll`")]
#[schemars(transform = AtMostOne("limbs, hold"))]
#[schemars(transform = Need("struck", "impulse"))]
#[schemars(transform = Need("blend", "recover"))]
#[non_exhaustive]
pub struct Ragdoll {
    /// When physics takes over, in seconds. By default at the start, or at the time of its `change`.
    #[schemars(transform = TIME)]
    pub at: Option<Located<f64>>,
    /// The limbs or spines that it takes, each with all that hangs from it. By default, the whole body.
    #[schemars(transform = Text, length(min = 1, max = 256))]
    pub limbs: Option<Vec<Located<String>>>,
    /// A blow, as the velocity that it adds, in metres a second.
    #[schemars(transform = Number(-200.0, 200.0, "metres a second"))]
    pub impulse: Option<[f64; 3]>,
    /// The limb, spine or pelvis that takes the blow. By default, all parts take it alike.
    #[schemars(transform = Text)]
    pub struck: Option<Located<String>>,
    /// How hard its joints pull towards the animation.
    #[serde(default)]
    #[schemars(transform = SHARE)]
    pub strength: f64,
    /// How hard its pelvis is pulled towards the animation. By default, `strength`.
    #[schemars(transform = SHARE)]
    pub hold: Option<f64>,
    /// When it begins to blend back, in seconds. By default, never.
    #[schemars(transform = TIME)]
    pub recover: Option<Located<f64>>,
    /// How long blending back takes, in seconds.
    #[schemars(transform = Number(0.1, 60.0, "seconds"), extend("default" = 1.2))]
    pub blend: f64,
}
