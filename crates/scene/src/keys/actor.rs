//! Who is in the scene.

use std::collections::BTreeSet;

use super::*;
use crate::Redirect;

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
#[schemars(transform = Need("vary, emit, cast, ranks", "count"))]
#[schemars(transform = ExactlyOne("character, cast"))]
#[schemars(transform = AtMostOne("spread, region, line, ranks"))]
#[schemars(transform = AtMostOne("at, region, line"))]
#[schemars(transform = Need("foot_lock, clearance", "play"))]
#[schemars(transform = PLAYERS_FACING)]
#[non_exhaustive]
pub struct Actor {
    /// Its name in the outputs.
    #[schemars(transform = Text)]
    pub name: Located<String>,
    /// The name of its character.
    #[serde(default)]
    #[schemars(with = "Option<Located<String>>", transform = NameIn("character"))]
    pub character: CharacterName,
    /// In place of `character`: several, each with its share of `count`.
    pub(crate) cast: Option<Located<Cast>>,
    /// Its part of a cast.
    #[serde(skip)]
    pub share: Option<Share>,
    /// The places in it of the members that edits remove.
    #[serde(skip)]
    pub removed: BTreeSet<usize>,
    /// What edits tell its members.
    #[serde(skip)]
    pub redirects: Vec<Redirect>,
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
    /// Spreads it evenly through the box that has these opposite corners.
    #[schemars(transform = POINT, length(equal = 2))]
    pub region: Option<Vec<[f64; 3]>>,
    /// Spaces it evenly along the line through these points, from the first to the last.
    #[schemars(transform = POINT, length(min = 2, max = 256))]
    pub line: Option<Vec<[f64; 3]>>,
    /// Stands it in rows behind `at`.
    pub ranks: Option<Ranks>,
    /// How far its members differ from each other.
    pub vary: Option<Vary>,
    /// Makes its members appear one by one.
    pub emit: Option<Emit>,
    /// What moves it at the start. By default, what its other keys suggest.
    #[schemars(transform = MOVER)]
    pub mover: Option<Located<String>>,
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
    /// What it is told later, and when.
    #[serde(rename = "change", default)]
    #[schemars(length(max = MOST_ENTRIES))]
    pub changes: Vec<Located<Change>>,
    /// What it reacts to.
    #[serde(rename = "on", default)]
    #[schemars(length(max = rule::MOST_RULES))]
    pub rules: Vec<Located<Rule>>,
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
    /// All that it may be told later: by its changes, then its rules, and then edits.
    pub fn orders(&self) -> impl Iterator<Item = &Orders> {
        let changes = self.changes.iter().map(|change| &change.orders);
        changes
            .chain(self.rules.iter().map(|rule| &rule.orders))
            .chain(self.redirects.iter().map(|it| &it.orders))
    }

    /// The same, to alter.
    pub fn orders_mut(&mut self) -> impl Iterator<Item = &mut Orders> {
        let changes = self.changes.iter_mut().map(|change| &mut change.value.orders);
        let rules = self.rules.iter_mut().map(|rule| &mut rule.value.orders);
        changes.chain(rules).chain(self.redirects.iter_mut().map(|it| &mut it.orders))
    }

    /// The mover that it starts with, if it names one or its other keys need one.
    pub fn needed_mover(&self) -> Option<&str> {
        let flight = self.fly.as_ref().map(|_| "flight");
        let gait = (self.gait != Gait::default() || self.play.is_none()).then_some("gait");
        self.mover.as_ref().map(|mover| mover.as_str()).or(flight).or(gait)
    }

    /// Whether it starts by going where its clips take it, with no errand.
    pub fn only_plays_at_first(&self) -> bool {
        self.walk.is_none() && self.needed_mover().is_none_or(|mover| mover == "clip")
    }

    /// Whether it is ever steered on the ground, or lands.
    pub fn goes_on_foot(&self) -> bool {
        let (flies, only_plays) = (self.flies(), self.only_plays_at_first());
        let steers = |change: &Orders| match change.needed_mover() {
            Some(mover) if mover == "gait" || mover == "moves" || flies => mover != "flight",
            _ => change.walk.is_some() || (only_plays && change.turns()),
        };
        (!only_plays && self.needed_mover() != Some("flight")) || self.orders().any(steers)
    }

    /// Whether it ever needs a nav volume, on foot or in the air.
    pub fn finds_its_way(&self) -> bool {
        self.goes_on_foot() || self.flies()
    }

    fn flies(&self) -> bool {
        let later = self.orders().map(|change| change.needed_mover());
        later.chain([self.needed_mover()]).any(|mover| mover == Some("flight"))
    }

    /// Every layer that it ever plays.
    pub fn layers(&self) -> impl Iterator<Item = &Layer> {
        self.play.iter().chain(self.orders().flat_map(|change| &change.play)).flatten()
    }

    /// The motions that its gait takes a style from, at the start and in its changes.
    pub fn styles(&self) -> impl Iterator<Item = &Located<String>> {
        let later = self.orders().flat_map(|change| &change.gait);
        std::iter::once(&self.gait).chain(later).filter_map(|gait| gait.style.as_ref()?.like.as_ref())
    }

    /// Where it first goes, whether it walks or flies.
    pub fn errand(&self) -> Option<Walk> {
        self.walk.clone().or_else(|| self.fly.as_ref().map(Fly::errand))
    }

    /// The name of each actor that this entry makes, and no edit removes.
    pub fn names(&self) -> impl Iterator<Item = String> + '_ {
        let members = (0..self.count.unwrap_or(1)).filter(|member| !self.removed.contains(member));
        members.map(|member| self.name_of(member))
    }

    /// The name of the actor at this place in it.
    pub fn name_of(&self, member: usize) -> String {
        match self.count {
            Some(_) => format!("{}.{}", *self.name, member + self.share.map_or(0, |share| share.first)),
            None => self.name.value.clone(),
        }
    }
}
