//! Named gaits: the order of footfalls and how long a foot stays down.

use legwork_skeleton::Side;
use legwork_skeleton::easing::ramp;

use crate::{Body, GaitError};

/// The order in which the feet fall.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Gait {
    /// Suits the number of legs, and changes with speed and slope.
    #[default]
    Auto,
    /// One leg at a time, from back to front, and one side after the other.
    Wave,
    /// A wave on each side, the two half a cycle apart.
    Ripple,
    /// Two alternating groups: the three-legged stance of a fast insect.
    Tripod,
    /// Two alternating groups of four on eight legs; diagonal pairs on six.
    Tetrapod,
    /// Short waves that run along a long body.
    Metachronal,
    /// Four beats: left hind, left fore, right hind, right fore.
    Walk,
    /// Diagonal pairs.
    Trot,
    /// The legs of one side together.
    Pace,
    /// Three beats on the right lead: left hind, the diagonal pair, right fore. Four legs only.
    Canter,
    /// Four beats and a flight: left hind, right hind, left fore, right fore. Four legs only.
    Gallop,
}

/// The Froude number, v² / (g L), at which four-legged animals break into a trot.
pub(crate) const TROT_FROUDE: f32 = 0.35;
/// The Froude numbers at which they canter, and gallop.
const CANTER_FROUDE: f32 = 1.5;
const GALLOP_FROUDE: f32 = 3.0;
/// A gait is kept until the Froude number is this share of its threshold, so that it does not flicker.
const KEEP: f32 = 0.8;
/// The height of up below which the ground counts as a wall: 60 degrees.
const STEEP: f32 = 0.5;
/// Alternating groups overlap by this much at each change, so that walking feet never all leave.
const ALTERNATING_DUTY: f32 = 0.56;

impl Gait {
    pub(crate) fn check(self, body: &Body) -> Result<(), GaitError> {
        if matches!(self, Self::Canter | Self::Gallop) && !body.is_quadruped() {
            return Err(GaitError::NotQuadruped { gait: self, legs: body.legs.len() });
        }
        Ok(())
    }

    /// What `Auto` means now, given what it meant a frame ago.
    pub(crate) fn suited(body: &Body, froude: f32, up_height: f32, last: Self) -> Self {
        let over = |threshold: f32, kept: bool| froude > threshold * if kept { KEEP } else { 1.0 };
        match body.legs.len() {
            4 if body.is_quadruped() => match last {
                _ if up_height < STEEP => Self::Walk,
                _ if over(GALLOP_FROUDE, last == Self::Gallop) => Self::Gallop,
                _ if over(CANTER_FROUDE, matches!(last, Self::Canter | Self::Gallop)) => Self::Canter,
                _ if over(TROT_FROUDE, last != Self::Walk) => Self::Trot,
                _ => Self::Walk,
            },
            2 if over(TROT_FROUDE * 1.5, last == Self::Trot) => Self::Trot,
            2 => Self::Walk,
            ..=5 => Self::Ripple,
            6 if up_height > STEEP && over(0.02, last == Self::Tripod) => Self::Tripod,
            6 | 7 => Self::Ripple,
            8..=12 => Self::Tetrapod,
            _ => Self::Metachronal,
        }
    }

    /// The share of a cycle for which each foot is down.
    pub(crate) fn duty(self, body: &Body, froude: f32) -> f32 {
        let legs = body.legs.len();
        let running = ramp(TROT_FROUDE, CANTER_FROUDE, froude);
        match self {
            Self::Wave => (1.0 - 1.0 / legs as f32).clamp(0.7, 0.9),
            Self::Auto | Self::Ripple if legs == 3 => 0.72,
            Self::Auto | Self::Ripple => 0.67,
            Self::Tetrapod if legs < 8 => 0.67,
            Self::Tetrapod => 0.58,
            Self::Metachronal => 0.65,
            Self::Walk if legs == 2 => 0.6,
            Self::Walk => 0.7,
            Self::Tripod => ALTERNATING_DUTY,
            Self::Trot | Self::Pace => ALTERNATING_DUTY - 0.16 * running,
            Self::Canter => 0.34,
            Self::Gallop => 0.23,
        }
    }

    /// The share of a cycle by which a leg's step is delayed.
    pub(crate) fn offset(self, body: &Body, leg: usize, duty: f32) -> f32 {
        let shape = &body.legs[leg];
        let (rank, is_left) = (shape.rank as f32, shape.side == Side::Left);
        let table = |[left_hind, left_fore, right_hind, right_fore]: [f32; 4]| match (is_left, shape.rank) {
            (true, 0) => left_hind,
            (true, _) => left_fore,
            (false, 0) => right_hind,
            (false, _) => right_fore,
        };
        // Each leg lags the one behind it, and the sides are half a cycle apart.
        let lag = match self {
            Self::Canter => return table([0.0, 0.28, 0.26, 0.55]),
            Self::Gallop => return table([0.0, 0.4, 0.13, 0.54]),
            Self::Walk if body.is_quadruped() => 0.25,
            Self::Trot | Self::Tripod => 0.5,
            Self::Tetrapod if body.legs.len() >= 8 => 0.46,
            Self::Pace => 0.0,
            Self::Metachronal => 1.0 / 6.0,
            Self::Auto | Self::Wave | Self::Ripple | Self::Tetrapod | Self::Walk => 1.0 - duty,
        };
        let offset = match shape.side {
            _ if body.legs.len() == 3 => leg as f32 / 3.0,
            Side::Left => rank * lag,
            Side::Right => rank * lag + 0.5,
            Side::Centre => rank * lag + 0.25,
        };
        offset - offset.floor()
    }
}
