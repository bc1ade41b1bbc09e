//! The level, and how it is baked.

use legwork_toml::Diagnostic;

use super::*;

/// One part of the level: exactly one of `mesh` and `box_size`, scaled, then rotated, then moved.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "[[level]]", transform = ExactlyOne("mesh, box"))]
#[non_exhaustive]
pub struct Level {
    /// What a host and the outputs call it. A host can move and remove a part that has one.
    pub name: Option<Located<String>>,
    /// An OBJ, glTF, GLB or FBX file.
    pub mesh: Option<Located<PathBuf>>,
    /// The full sizes of a centred box, in metres.
    #[serde(rename = "box")]
    #[schemars(transform = DISTANCE)]
    pub box_size: Option<[f64; 3]>,
    /// Multiplies its size.
    #[schemars(transform = FACTOR, extend("default" = 1.0))]
    pub scale: f64,
    /// Turns about the fixed X, Y and Z axes, in that order.
    #[serde(default)]
    #[schemars(transform = Degrees(-3600.0, 3600.0))]
    pub rotate: [f64; 3],
    /// Where its own origin goes.
    #[serde(default)]
    #[schemars(transform = POINT)]
    pub at: [f64; 3],
    /// Whether feet can hold on to it.
    #[schemars(extend("default" = true))]
    pub grip: bool,
    /// How many metres of plain ground a metre on it counts as, when a path is chosen.
    #[schemars(transform = Number(1.0, 1000.0, ""), extend("default" = 1.0))]
    pub cost: f64,
    /// When it appears, in seconds. By default it is there from the start.
    #[schemars(transform = TIME)]
    pub from: Option<f64>,
    /// When it is gone, in seconds. By default it stays.
    #[schemars(transform = TIME)]
    pub until: Option<Located<f64>>,
    /// Its `at` over time: from `at` at 0 s, in a straight line to each of these in turn.
    #[serde(rename = "move", default)]
    #[schemars(length(max = MOST_ENTRIES))]
    pub moves: Vec<Waymark>,
}

/// Where a moving part is at one time.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "`move`")]
#[non_exhaustive]
pub struct Waymark {
    /// Where its own origin is then. The same place twice is a wait.
    #[schemars(transform = POINT)]
    pub to: [f64; 3],
    /// When it gets there, in seconds.
    #[schemars(transform = TIME)]
    pub by: Located<f64>,
}

/// As many as a level takes.
const MOST_LOOSE: usize = 10_000;

impl Level {
    /// Whether it can come, go or move, by its own keys or at a host's call.
    pub fn is_loose(&self) -> bool {
        self.name.is_some() || self.from.is_some() || self.until.is_some() || !self.moves.is_empty()
    }
}

/// What is wrong with the names and times of a level's parts.
pub(crate) fn faults_of_parts(parts: &[Located<Level>]) -> Vec<Diagnostic> {
    let (mut faults, mut taken) = (Vec::new(), BTreeMap::new());
    if let Some(part) = parts.iter().filter(|part| part.is_loose()).nth(MOST_LOOSE) {
        let cause =
            format!("the level is over the limit of {MOST_LOOSE} parts that have a name, a time or a `move`");
        return vec![
            Diagnostic::new(&part.span, cause).with_help("leave `name` out of those that never change"),
        ];
    }
    for part in parts {
        if let Some(name) = &part.name
            && let Some(first) = taken.insert(name.as_str(), &name.span)
        {
            let fault = Diagnostic::new(&name.span, format!("two parts are named `{}`", name.value));
            faults.push(fault.with_help(format!("rename this one or the one on line {}", first.line())));
        }
        if let Some(until) = part.until.as_ref().filter(|until| until.value <= part.from.unwrap_or(0.0)) {
            let fault = Diagnostic::new(&until.span, "this part is gone before it is ever there");
            faults.push(fault.with_help("make `until` later than `from`, and than 0"));
        }
        let times = std::iter::once(0.0).chain(part.moves.iter().map(|mark| mark.by.value));
        if let Some((before, mark)) = times.zip(&part.moves).find(|(before, mark)| mark.by.value <= *before) {
            let fault = Diagnostic::new(&mark.by.span, format!("`by` must be later than {before} s"));
            faults.push(
                fault.with_help("a part is at `at` at 0 s, and then at each `to` in the order of time"),
            );
        }
    }
    faults
}

/// Settings of the nav volume.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "[nav]")]
#[non_exhaustive]
pub struct Nav {
    /// The size of a cell, in metres. By default it follows from each character's leg length.
    #[schemars(transform = Number(0.0001, 1000.0, "metres"))]
    pub spacing: Option<Located<f64>>,
    /// The box that walkers plan within. By default, the whole level.
    pub bounds: Option<Located<Bounds>>,
    /// The cells of each volume that may be baked again in a frame, on average, when the level changes. By default 500.
    #[schemars(range(min = 1, max = 1_000_000_000))]
    pub budget: Option<u32>,
}

/// A box along the axes, with `min` less than `max` on each.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "`bounds`")]
#[non_exhaustive]
pub struct Bounds {
    /// Its least corner.
    #[schemars(transform = POINT)]
    pub min: [f64; 3],
    /// Its greatest corner.
    #[schemars(transform = POINT)]
    pub max: [f64; 3],
}
