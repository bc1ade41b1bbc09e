//! Who is in the scene.

use super::*;

const PLAYERS_FACING: Tie = OnlyFor {
    key: "facing",
    with: "play",
    without: "walk, gait, fly",
    help: "here it turns an actor that only plays; a walker takes `walk.facing`, or a `change` if it stands",
};

/// One actor, or `count` of them.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "[[actor]]")]
#[schemars(transform = AtMostOne("walk, fly"))]
#[schemars(transform = AtMostOne("gait, fly"))]
#[schemars(transform = AtMostOne("play, fly"))]
#[schemars(transform = Need("vary, emit", "count"))]
#[schemars(transform = AtMostOne("look_at, fly"))]
#[schemars(transform = AtMostOne("reach, fly"))]
#[schemars(transform = Need("foot_lock, clearance", "play"))]
#[schemars(transform = PLAYERS_FACING)]
#[non_exhaustive]
pub struct Actor {
    /// Its name in the outputs.
    #[schemars(transform = Text)]
    pub name: Located<String>,
    /// The name of its character.
    #[schemars(transform = NameIn("character"))]
    pub character: Located<String>,
    /// It starts at the nearest point of the level to this.
    #[serde(default)]
    #[schemars(transform = POINT)]
    pub at: [f64; 3],
    /// Makes this many, named NAME.0, NAME.1 and so on.
    #[schemars(range(min = 1, max = MOST_ACTORS))]
    pub count: Option<usize>,
    /// Scatters it over the surface that it can reach within this many metres of `at`.
    #[schemars(transform = DISTANCE)]
    pub spread: Option<f64>,
    /// How far its members differ from each other.
    pub vary: Option<Vary>,
    /// Makes its members appear one by one.
    pub emit: Option<Emit>,
    /// Where it goes. Without this it stands.
    pub walk: Option<Walk>,
    /// Outcomes that `legwork check` holds it to.
    pub expect: Option<Expect>,
    /// How it steps.
    #[serde(default)]
    pub gait: Gait,
    /// Where it flies, in place of walking.
    pub fly: Option<Fly>,
    /// When physics takes it over.
    pub ragdoll: Option<Ragdoll>,
    /// What changes about its walk or flight, and when.
    #[serde(rename = "change", default)]
    #[schemars(length(max = MOST_ENTRIES))]
    pub changes: Vec<Located<Change>>,
    /// The layers of motion that it plays, the lowest first.
    #[schemars(length(min = 1, max = 64))]
    pub play: Option<Vec<Layer>>,
    /// Points that its head faces, or its other limbs point at.
    #[serde(default)]
    #[schemars(length(max = 256))]
    pub look_at: Vec<Located<Goal>>,
    /// Points that the ends of its limbs go to.
    #[serde(default)]
    #[schemars(length(max = 256))]
    pub reach: Vec<Located<Goal>>,
    /// Which way a player first faces: a turn about +Y, from +Z towards +X.
    #[serde(default)]
    #[schemars(transform = Degrees(-3600.0, 3600.0))]
    pub facing: f64,
    /// Whether a player's planted feet are pinned to the ground.
    #[schemars(extend("default" = true))]
    pub foot_lock: bool,
    /// Whether a player's arms and wings are kept out of its body.
    #[schemars(extend("default" = true))]
    pub clearance: bool,
}

impl Actor {
    /// Whether it starts by going where its clips take it, with no errand.
    pub fn only_plays_at_first(&self) -> bool {
        self.play.is_some() && self.walk.is_none() && self.fly.is_none() && self.gait == Gait::default()
    }

    /// Whether it is ever steered on the ground.
    pub fn goes_on_foot(&self) -> bool {
        let steers = |it: &Located<Change>| {
            it.gait.is_some() || it.facing.is_some() || it.sidle.is_some() || it.lose_leg.is_some()
        };
        self.fly.is_none() && (!self.only_plays_at_first() || self.changes.iter().any(steers))
    }

    /// Whether it ever needs a nav volume, on foot or in the air.
    pub fn finds_its_way(&self) -> bool {
        self.goes_on_foot() || self.fly.is_some()
    }

    /// Where it first goes, whether it walks or flies.
    pub fn errand(&self) -> Option<Walk> {
        self.walk.clone().or_else(|| self.fly.as_ref().map(Fly::errand))
    }

    /// The name of each actor that this entry makes.
    pub fn names(&self) -> impl Iterator<Item = String> + '_ {
        (0..self.count.unwrap_or(1)).map(|member| match self.count {
            Some(_) => format!("{}.{member}", *self.name),
            None => self.name.value.clone(),
        })
    }
}
