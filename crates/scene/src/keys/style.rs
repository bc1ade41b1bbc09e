//! The style of a gait.

use super::*;

/// How a walker carries itself. Whatever is left out is as in `like`, or else as is usual for its kind of body.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "`style`")]
#[non_exhaustive]
pub struct Style {
    /// The name of a motion, a steady walk or run, to measure the style from.
    #[schemars(transform = NameIn("motion"))]
    pub like: Option<Located<String>>,
    /// With some feet always down.
    pub walk: Option<Cycle>,
    /// With a flight: a run, a trot, a gallop or a sprint.
    pub run: Option<Cycle>,
    /// The Froude number, speed² / (gravity × leg length), above which it runs.
    #[schemars(transform = Number(0.01, 100.0, ""))]
    pub run_from: Option<f64>,
    /// In its own walk, how long each leg follows the one behind it, in cycles.
    #[schemars(transform = Number(0.0, 1.0, "cycles"))]
    pub lag: Option<f64>,
    /// How far breathing lifts its chest at rest, in degrees.
    #[schemars(transform = Degrees(0.0, 11.0))]
    pub breath: Option<f64>,
    /// How far it shifts its weight at rest, in leg lengths. With 0 it neither does that nor looks about.
    #[schemars(transform = Number(0.0, 0.1, "leg lengths"))]
    pub weight_shift: Option<f64>,
}

/// How a body moves through one cycle of its legs. A swing or a turn is from the middle to one side, at its longest stride.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "a style's `walk` or `run`")]
#[non_exhaustive]
pub struct Cycle {
    /// The length of a cycle at a Froude number of 1, in leg lengths. It goes as that number to the power of 0.3, until reach caps it.
    #[schemars(transform = Number(0.5, 5.0, "leg lengths"))]
    pub stride: Option<f64>,
    /// The share of a cycle for which a foot is down.
    #[schemars(transform = Number(0.2, 0.95, ""))]
    pub duty: Option<f64>,
    /// How high a foot rises on open ground, in leg lengths.
    #[schemars(transform = Number(0.0, 1.0, "leg lengths"))]
    pub lift: Option<f64>,
    /// How much more of that rise comes early in a swing.
    #[schemars(transform = Number(-1.0, 1.0, ""))]
    pub kick: Option<f64>,
    /// How far the toe of a flat foot is up as its heel strikes, in degrees.
    #[schemars(transform = Degrees(0.0, 45.0))]
    pub toe_lift: Option<f64>,
    /// How far its heel has risen when it is furthest behind, in degrees.
    #[schemars(transform = Degrees(0.0, 85.0))]
    pub heel_lift: Option<f64>,
    /// How far towards the midline upright feet fall.
    #[schemars(transform = Number(0.0, 1.0, ""))]
    pub narrowing: Option<f64>,
    /// How much lower the hips ride than the stride needs, in leg lengths.
    #[schemars(transform = Number(0.0, 0.4, "leg lengths"))]
    pub crouch: Option<f64>,
    /// The rise of the hips from their lowest to their highest, in leg lengths.
    #[schemars(transform = Number(0.0, 0.3, "leg lengths"))]
    pub bob: Option<f64>,
    /// Their shift towards the legs that stand, in leg lengths.
    #[schemars(transform = Number(0.0, 0.2, "leg lengths"))]
    pub sway: Option<f64>,
    /// The drop of the hip whose leg swings, in degrees.
    #[schemars(transform = Degrees(0.0, 28.0))]
    pub hip_roll: Option<f64>,
    /// The turn of the hips after the leg that leads, in degrees.
    #[schemars(transform = Degrees(0.0, 28.0))]
    pub hip_turn: Option<f64>,
    /// The forward lean of a torso, in degrees.
    #[schemars(transform = Degrees(-28.0, 68.0))]
    pub stoop: Option<f64>,
    /// The turn of its shoulders against that of the hips, in degrees.
    #[schemars(transform = Degrees(-28.0, 45.0))]
    pub shoulder_turn: Option<f64>,
    /// The swing of an upper arm against the leg of its side, in degrees.
    #[schemars(transform = Degrees(-85.0, 85.0))]
    pub arm_swing: Option<f64>,
    /// The mean bend of an elbow, in degrees.
    #[schemars(transform = Degrees(0.0, 135.0))]
    pub elbow: Option<f64>,
    /// The arching of a galloper's back, at each end, in degrees.
    #[schemars(transform = Degrees(0.0, 22.0))]
    pub spine_flex: Option<f64>,
    /// The dip of a neck as the front legs take the weight, in degrees.
    #[schemars(transform = Degrees(0.0, 34.0))]
    pub head_nod: Option<f64>,
    /// How far a neck that is carried out ahead is lowered, in degrees.
    #[schemars(transform = Degrees(-34.0, 45.0))]
    pub neck_reach: Option<f64>,
    /// The swing of the tip of a tail with each step, in degrees.
    #[schemars(transform = Degrees(0.0, 68.0))]
    pub tail_swing: Option<f64>,
    /// The share of its droop that a tail loses.
    #[schemars(transform = Number(0.0, 1.0, ""))]
    pub tail_lift: Option<f64>,
    /// The hardest gain in speed, in g.
    #[schemars(transform = Number(0.02, 3.0, "g"))]
    pub acceleration: Option<f64>,
    /// The hardest loss of speed, and change of direction, in g.
    #[schemars(transform = Number(0.02, 3.0, "g"))]
    pub braking: Option<f64>,
}
