//! What an actor is told in the course of a scene.

use super::walk::TURN;
use super::*;

/// What changes about an actor at one time. Whatever is left out stays as it was.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "[[actor.change]]")]
#[non_exhaustive]
pub struct Change {
    /// When, in seconds.
    #[schemars(transform = TIME)]
    pub at: f64,
    /// What it is told.
    #[serde(flatten)]
    pub orders: Orders,
}

impl std::ops::Deref for Change {
    type Target = Orders;

    fn deref(&self) -> &Orders {
        &self.orders
    }
}

/// What a change, a rule or an edit can tell an actor.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(transform = AtMostOne("facing, sidle"))]
#[schemars(transform = AtMostOne("walk, fly, stop"))]
#[schemars(transform = AtMostOne("ragdoll, get_up"))]
#[schemars(transform = Need("blend", "get_up"))]
#[non_exhaustive]
pub struct Orders {
    /// Its new speed, in metres a second. At 0 it waits.
    #[schemars(transform = Number(0.0, 1000.0, "metres a second"))]
    pub speed: Option<f64>,
    /// The keys of its gait that change.
    pub gait: Option<Gait>,
    /// Keeps it facing one way: a turn about +Y, from +Z towards +X.
    #[schemars(transform = TURN)]
    pub facing: Option<Located<f64>>,
    /// Turns it this far to the left of the way it goes; 0 faces ahead again.
    #[schemars(transform = TURN)]
    pub sidle: Option<Located<f64>>,
    /// The name of a leg that it folds away for good.
    #[schemars(transform = Text)]
    pub lose_leg: Option<Located<String>>,
    /// What moves it from now on.
    #[schemars(transform = MOVER)]
    pub mover: Option<Located<String>>,
    /// Where it goes next on the ground. A flier lands first.
    pub walk: Option<Walk>,
    /// Where it flies next. One on the ground takes off.
    pub fly: Option<Fly>,
    /// Ends its errand, so that it stands or hovers.
    #[serde(default)]
    pub stop: bool,
    /// Puts it at once at the nearest place to this point.
    #[schemars(transform = POINT)]
    pub teleport: Option<[f64; 3]>,
    /// Lets go of a wall or a ceiling: it falls, rights itself, lands and goes on.
    #[serde(default)]
    pub let_go: bool,
    /// The layers that it plays in place of any others. Their times count from this change.
    #[schemars(length(min = 1, max = 64))]
    pub play: Option<Vec<Layer>>,
    /// Lets physics take it over.
    pub ragdoll: Option<Ragdoll>,
    /// Blends whatever is limp back, where it lies.
    #[serde(default)]
    pub get_up: bool,
    /// How long getting up takes, in seconds.
    #[schemars(transform = Number(0.1, 60.0, "seconds"), extend("default" = 1.2))]
    pub blend: f64,
}

impl Orders {
    /// Whether it tells nothing.
    pub fn is_empty(&self) -> bool {
        let goes = self.errand().is_some() || self.speed.is_some() || self.teleport.is_some() || self.turns();
        let is_recast = self.needed_mover().is_some() || self.play.is_some() || self.ragdoll.is_some();
        !(goes || is_recast || self.stop || self.let_go || self.get_up)
    }

    /// Where it goes next, whether it walks or flies.
    pub fn errand(&self) -> Option<Walk> {
        self.walk.clone().or_else(|| self.fly.as_ref().map(Fly::errand))
    }

    /// The mover that it names, or that its other keys need.
    pub fn needed_mover(&self) -> Option<&str> {
        let flight = self.fly.as_ref().map(|_| "flight");
        let gait = (self.gait.is_some() || self.lose_leg.is_some()).then_some("gait");
        self.mover.as_ref().map(|mover| mover.as_str()).or(flight).or(gait)
    }

    /// Whether it has `facing` or `sidle`.
    pub fn turns(&self) -> bool {
        self.facing.is_some() || self.sidle.is_some()
    }
}
