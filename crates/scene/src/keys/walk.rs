//! Where a walker goes, and how it steps.

use super::*;

const PATTERN: Choice = Choice(&[
    "auto",
    "wave",
    "ripple",
    "tripod",
    "tetrapod",
    "metachronal",
    "walk",
    "trot",
    "pace",
    "canter",
    "gallop",
]);
/// Of a movement to its usual size.
const EMPHASIS: Number = Number(0.0..=10.0, "");
pub(super) const SPEED: Number = Number(0.0001..=1000.0, "metres a second");
const TURN: Degrees = Degrees(-3600.0..=3600.0);

table! {
    /// A walker's errand: exactly one of `to`, `wander`, `chase` and `route`.
    Walk, "`walk`" {
        /// Goals to visit in order, each at the nearest point of the level. It stops on the last.
        to: Option<Vec<[f64; 3]>> => Optional(List(POINT, 1..=MOST_ENTRIES)),
        /// Picks one goal after another within this many metres.
        wander: Option<f64> => Optional(DISTANCE),
        /// The name of an actor to follow.
        chase: Option<Located<String>> => Optional(At(Text)),
        /// How far short of that actor it stops, in metres. By default, two leg lengths from its body.
        distance: Option<f64> => Optional(DISTANCE),
        /// Goals to reach at given times, at whatever speed that takes.
        route: Option<Vec<Stop>> => Optional(List(Table::OF, 1..=MOST_ENTRIES)),
        /// A curve to follow first.
        guide: Option<Guide> => Optional(Table::OF),
        /// Whether it makes way for other actors. If not, they still make way for it.
        avoid: bool => Or(Flag, true),
        /// In metres a second. By default, a walking pace for its leg length.
        speed: Option<f64> => Optional(SPEED),
        /// The steepest ground it takes. By default it takes walls and ceilings too.
        max_slope: Option<f64> => Optional(Degrees(0.0..=180.0)),
        /// Keeps it facing one way: a turn about +Y, from +Z towards +X.
        facing: Option<Located<f64>> => Optional(At(TURN)),
        /// Turns it this far to the left of the way it goes: 90 walks sideways, and 180 backwards.
        sidle: Option<Located<f64>> => Optional(At(TURN)),
    }
    [
        ExactlyOne(&["to", "wander", "chase", "route"]),
        Need(&["distance"], "chase"),
        AtMostOne(&["route", "speed"]),
        AtMostOne(&["route", "guide"]),
        AtMostOne(&["route", "avoid"]),
        AtMostOne(&["facing", "sidle"]),
    ]
}

table! {
    /// A flier's errand: exactly one of `to` and `wander`.
    Fly, "`fly`" {
        /// Goals to pass in order, each in the nearest air that has room. It hovers on the last.
        to: Option<Vec<[f64; 3]>> => Optional(List(POINT, 1..=MOST_ENTRIES)),
        /// Picks one goal after another within this many metres of its start.
        wander: Option<f64> => Optional(DISTANCE),
        /// In metres a second. By default, a cruise for its size.
        speed: Option<f64> => Optional(SPEED),
        /// The least distance from its hips to any surface, in metres. By default, enough for its whole body.
        clearance: Option<Located<f64>> => Optional(At(SIZE)),
        /// The most that it accelerates, in g.
        agility: f64 => Or(Number(0.01..=20.0, "g"), 0.7),
    }
    [ExactlyOne(&["to", "wander"])]
}

table! {
    /// What changes about an actor at one time. Whatever is left out stays as it was.
    Change, "[[actor.change]]" {
        /// When, in seconds.
        at: f64 => Required(TIME),
        /// Its new speed, in metres a second. At 0 it waits.
        speed: Option<f64> => Optional(Number(0.0..=1000.0, "metres a second")),
        /// The keys of its gait that change.
        gait: Option<Gait> => Optional(Table::OF),
        /// Keeps it facing one way: a turn about +Y, from +Z towards +X.
        facing: Option<Located<f64>> => Optional(At(TURN)),
        /// Turns it this far to the left of the way it goes; 0 faces ahead again.
        sidle: Option<Located<f64>> => Optional(At(TURN)),
        /// The name of a leg that it folds away for good.
        lose_leg: Option<Located<String>> => Optional(At(Text)),
    }
    [AtMostOne(&["facing", "sidle"])]
}

table! {
    /// How a walker steps. Whatever is left out follows from its rig and speed.
    #[derive(Default)]
    Gait, "`gait`" {
        /// The order of the footfalls, by name.
        pattern: Option<Located<&'static str>> => Optional(At(PATTERN)),
        /// The share of a cycle by which each leg's step is delayed, in the order of the report's legs.
        offsets: Option<Located<Vec<f64>>> => Optional(At(List(Number(0.0..=1.0, "cycles"), 1..=256))),
        /// The share of a cycle for which a foot is planted.
        duty: Option<f64> => Optional(Number(0.2..=0.95, "")),
        /// The most that the body travels in one cycle, in leg lengths.
        stride: Option<f64> => Optional(Number(0.05..=10.0, "leg lengths")),
        /// How high a foot is lifted, in leg lengths.
        lift: Option<f64> => Optional(Number(0.0..=1.0, "leg lengths")),
        /// How high the hips are carried, in leg lengths.
        ride_height: Option<f64> => Optional(Number(0.05..=1.0, "leg lengths")),
        /// The greatest seeded change to each leg's offset; 0 makes all actors alike.
        personality: Option<f64> => Optional(Number(0.0..=0.25, "cycles")),
        /// Scales the rise and fall of the body with its steps.
        bob: Option<f64> => Optional(EMPHASIS),
        /// Scales its sideways shift and roll.
        sway: Option<f64> => Optional(EMPHASIS),
        /// Scales its tilt into an acceleration.
        lean: Option<f64> => Optional(EMPHASIS),
    }
    []
}
