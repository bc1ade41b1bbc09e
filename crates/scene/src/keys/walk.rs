//! Where a walker goes, and how it steps.

use std::ops::Deref;

use super::*;

const PATTERN: Choice =
    Choice("auto, wave, ripple, tripod, tetrapod, metachronal, walk, trot, pace, canter, gallop");
/// Of a movement to its usual size.
const EMPHASIS: Number = Number(0.0, 10.0, "");
pub(super) const SPEED: Number = Number(0.0001, 1000.0, "metres a second");
pub(super) const TURN: Degrees = Degrees(-3600.0, 3600.0);

/// The keys that `walk` and `fly` share.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(transform = ExactlyOne("to, wander, chase, flee, route"))]
#[schemars(transform = AtMostOne("to, wander, route, distance"))]
#[schemars(transform = AtMostOne("flee, guide"))]
#[schemars(transform = AtMostOne("route, speed"))]
#[schemars(transform = AtMostOne("route, guide"))]
#[schemars(transform = AtMostOne("route, avoid"))]
#[schemars(transform = AtMostOne("facing, sidle"))]
#[non_exhaustive]
pub struct Errand {
    /// Goals to visit in order, each at the nearest point of the level, or of air that has room. It stays at the last.
    #[schemars(transform = POINT, length(min = 1, max = MOST_ENTRIES))]
    pub to: Option<Vec<[f64; 3]>>,
    /// Picks one goal after another within this many metres.
    #[schemars(transform = DISTANCE)]
    pub wander: Option<f64>,
    /// The name of an actor to follow.
    #[schemars(transform = Text)]
    pub chase: Option<Located<String>>,
    /// The name of an actor to run from.
    #[schemars(transform = Text)]
    pub flee: Option<Located<String>>,
    /// How far from that actor it stops, in metres. By default, two leg lengths from the body that it chases, and
    /// six times both their leg lengths from one that it flees.
    #[schemars(transform = DISTANCE)]
    pub distance: Option<f64>,
    /// Goals to reach at given times, at whatever speed that takes.
    #[schemars(length(min = 1, max = MOST_ENTRIES))]
    pub route: Option<Vec<Stop>>,
    /// A curve to follow first.
    pub guide: Option<Guide>,
    /// Whether it makes way for other actors. If not, they still make way for it.
    #[schemars(extend("default" = true))]
    pub avoid: bool,
    /// In metres a second. By default, a walk or a cruise for its size, or its clips' own.
    #[schemars(transform = SPEED)]
    pub speed: Option<f64>,
    /// Keeps it facing one way: a turn about +Y, from +Z towards +X.
    #[schemars(transform = TURN)]
    pub facing: Option<Located<f64>>,
    /// Turns it this far to the left of the way it goes: 90 walks sideways, and 180 backwards.
    #[schemars(transform = TURN)]
    pub sidle: Option<Located<f64>>,
}

/// A walker's errand: exactly one of `to`, `wander`, `chase`, `flee` and `route`.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "`walk`")]
#[non_exhaustive]
pub struct Walk {
    #[serde(flatten)]
    errand: Errand,
    /// The steepest ground it takes. By default it takes walls and ceilings too.
    #[schemars(transform = Degrees(0.0, 180.0))]
    pub max_slope: Option<f64>,
    /// The longest leap that it makes, in metres from take-off to landing. By default it makes none.
    #[schemars(transform = Number(0.0, 1000.0, "metres"))]
    pub leap: Option<f64>,
}

/// A flier's errand: exactly one of `to`, `wander`, `chase`, `flee` and `route`.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "`fly`")]
#[non_exhaustive]
pub struct Fly {
    #[serde(flatten)]
    errand: Errand,
    /// The least distance from its hips to any surface, in metres. By default, enough for its whole body.
    #[schemars(transform = SIZE)]
    pub clearance: Option<Located<f64>>,
    /// The most that it accelerates, in g.
    #[schemars(transform = Number(0.01, 20.0, "g"), extend("default" = 0.7))]
    pub agility: f64,
}

/// How a walker steps. Whatever is left out follows from its rig and speed.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "`gait`")]
#[non_exhaustive]
pub struct Gait {
    /// How it carries itself. The other keys override or scale parts of this.
    pub style: Option<Box<Style>>,
    /// The order of the footfalls, by name.
    #[schemars(transform = PATTERN)]
    pub pattern: Option<Located<String>>,
    /// The share of a cycle by which each leg's step is delayed, in the order of the report's legs.
    #[schemars(transform = Number(0.0, 1.0, "cycles"), length(min = 1, max = 256))]
    pub offsets: Option<Located<Vec<f64>>>,
    /// The share of a cycle for which a foot is planted.
    #[schemars(transform = Number(0.2, 0.95, ""))]
    pub duty: Option<f64>,
    /// The most that the body travels in one cycle, in leg lengths.
    #[schemars(transform = Number(0.05, 10.0, "leg lengths"))]
    pub stride: Option<f64>,
    /// How high a foot is lifted, in leg lengths.
    #[schemars(transform = Number(0.0, 1.0, "leg lengths"))]
    pub lift: Option<f64>,
    /// How high the hips are carried, in leg lengths.
    #[schemars(transform = Number(0.05, 1.0, "leg lengths"))]
    pub ride_height: Option<f64>,
    /// The greatest seeded change to each leg's offset; 0 makes all actors alike.
    #[schemars(transform = Number(0.0, 0.25, "cycles"))]
    pub personality: Option<f64>,
    /// Scales the rise and fall of the body with its steps.
    #[schemars(transform = EMPHASIS)]
    pub bob: Option<f64>,
    /// Scales its sideways shift and roll.
    #[schemars(transform = EMPHASIS)]
    pub sway: Option<f64>,
    /// Scales its tilt into an acceleration.
    #[schemars(transform = EMPHASIS)]
    pub lean: Option<f64>,
}

impl Fly {
    /// The keys that it shares with `walk`.
    pub fn errand(&self) -> Walk {
        Walk { errand: self.errand.clone(), max_slope: None, leap: None }
    }
}

impl Deref for Walk {
    type Target = Errand;

    fn deref(&self) -> &Errand {
        &self.errand
    }
}

impl Deref for Fly {
    type Target = Errand;

    fn deref(&self) -> &Errand {
        &self.errand
    }
}
