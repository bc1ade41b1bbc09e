//! What differs between a body that balances on two legs and one that stands on more.

/// Lengths are in leg lengths, and times in beats.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    /// The longest swing.
    pub slowest_swing: f32,
    /// The longest stance on a slope, before care shortens it.
    pub climbing_stance: f32,
    /// In a turn, feet step as if they were at least this far from the middle.
    pub turning_radius: f32,
    /// The share of the ground's pitch that an upright trunk takes.
    pub pitch: f32,
    /// The share of its lean into an acceleration with which it leans back as it brakes.
    pub lean_back: f32,
    /// A standing foot this near its best place stays where it is.
    pub settling: f32,
}

impl Limits {
    pub fn of(legs: usize) -> Self {
        if legs == 2 { BIPED } else { MANY_LEGS }
    }
}

const BIPED: Limits = Limits {
    // Its leg swings as a pendulum.
    slowest_swing: 1.65,
    // About a tread to a step.
    climbing_stance: 0.55,
    // Two feet are too close together for reach to time their steps. This is about three steps to an about-turn.
    turning_radius: 0.5,
    pitch: 0.0,
    // It brakes with its feet out ahead of it.
    lean_back: 0.35,
    // Two feet show that they are not side by side sooner than many.
    settling: 0.045,
};

const MANY_LEGS: Limits = Limits {
    slowest_swing: 1.3,
    climbing_stance: f32::INFINITY,
    turning_radius: 0.0,
    pitch: 0.85,
    lean_back: 1.0,
    settling: 0.13,
};
