//! Who is in the scene.

use super::*;

table! {
    /// One actor, or `count` of them.
    Actor, "[[actor]]" {
        /// Its name in the outputs.
        name: Located<String> => Required(At(Text)),
        /// The name of its character.
        character: Located<String> => Required(At(NameIn("character"))),
        /// It starts at the nearest point of the level to this.
        at: [f64; 3] => Or(POINT, [0.0; 3]),
        /// Makes this many, named NAME.0, NAME.1 and so on.
        count: Option<usize> => Optional(Whole(1..=MOST_ACTORS)),
        /// Scatters it over the surface that it can reach within this many metres of `at`.
        spread: Option<f64> => Optional(DISTANCE),
        /// How far its members differ from each other.
        vary: Option<Vary> => Optional(Table::OF),
        /// Makes its members appear one by one.
        emit: Option<Emit> => Optional(Table::OF),
        /// Where it goes. Without this it stands.
        walk: Option<Walk> => Optional(Table::OF),
        /// Outcomes that `legwork check` holds it to.
        expect: Option<Expect> => Optional(Table::OF),
        /// How it steps.
        gait: Gait => OrEmpty(Table::OF),
        /// Where it flies, in place of walking.
        fly: Option<Fly> => Optional(Table::OF),
        /// When physics takes it over.
        ragdoll: Option<Ragdoll> => Optional(Table::OF),
        /// What changes about its walk or flight, and when.
        changes as "change": Vec<Located<Change>> => OrEmpty(List(At(Table::OF), 0..=MOST_ENTRIES)),
        /// The layers of motion that it plays, the lowest first.
        play: Option<Vec<Layer>> => Optional(List(Table::OF, 1..=64)),
        /// Points that its head faces, or its other limbs point at.
        look_at: Vec<Located<Goal>> => OrEmpty(List(At(Table::OF), 0..=256)),
        /// Points that the ends of its limbs go to.
        reach: Vec<Located<Goal>> => OrEmpty(List(At(Table::OF), 0..=256)),
        /// Which way a player first faces: a turn about +Y, from +Z towards +X.
        facing: f64 => Or(Degrees(-3600.0..=3600.0), 0.0),
        /// Whether a player's planted feet are pinned to the ground.
        foot_lock: bool => Or(Flag, true),
        /// Whether a player's arms and wings are kept out of its body.
        clearance: bool => Or(Flag, true),
    }
    [
        AtMostOne(&["walk", "fly"]),
        AtMostOne(&["gait", "fly"]),
        AtMostOne(&["play", "fly"]),
        Need(&["vary", "emit"], "count"),
        AtMostOne(&["look_at", "fly"]),
        AtMostOne(&["reach", "fly"]),
        Need(&["foot_lock", "clearance"], "play"),
        OnlyFor {
            key: "facing",
            with: "play",
            without: &["walk", "gait", "fly"],
            help: "here it turns an actor that only plays; a walker takes `walk.facing`, or a `change` if it stands",
        },
    ]
}

impl Actor {
    /// Whether it needs a nav volume. One that only plays goes where its clips take it.
    #[doc(hidden)]
    pub fn finds_its_way(&self) -> bool {
        self.play.is_none() || self.walk.is_some() || self.sets_gait()
    }

    /// Whether it has a key that only procedural legs can act on, which then keeps them whatever it plays.
    #[doc(hidden)]
    pub fn sets_gait(&self) -> bool {
        let turns = self.walk.as_ref().is_some_and(|walk| walk.facing.is_some() || walk.sidle.is_some());
        let changes = |it: &Located<Change>| {
            it.gait.is_some() || it.facing.is_some() || it.sidle.is_some() || it.lose_leg.is_some()
        };
        let is_directed = |walk: &Walk| walk.chase.is_some() || walk.route.is_some() || walk.guide.is_some();
        self.gait != Gait::default()
            || self.walk.as_ref().is_some_and(is_directed)
            || turns
            || self.changes.iter().any(changes)
    }

    /// The name of each actor that this entry makes.
    pub fn names(&self) -> impl Iterator<Item = String> + '_ {
        (0..self.count.unwrap_or(1)).map(|member| match self.count {
            Some(_) => format!("{}.{member}", *self.name),
            None => self.name.value.clone(),
        })
    }
}
