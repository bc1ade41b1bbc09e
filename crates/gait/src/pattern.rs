//! Named gaits: the order of footfalls and how long a foot stays down.

use legwork_skeleton::Side;
use legwork_skeleton::easing::ramp;

use crate::{Body, GaitError, GaitStyle};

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

/// Four-legged animals canter from this share of the Froude number at which they gallop.
pub(crate) const CANTER: f32 = 0.5;
/// A gait is kept until the Froude number is this share of its threshold, so that it does not flicker.
const KEEP: f32 = 0.8;
/// The height of up below which the ground counts as a wall: 60 degrees.
const STEEP: f32 = 0.5;
/// Alternating groups overlap by this much at each change, so that walking feet never all leave.
const ALTERNATING_DUTY: f32 = 0.56;
/// The Froude numbers between which a run's duty falls from that to the style's, in multiples of the one at which it
/// begins. So its first stride has a flight.
const FLIGHT: (f32, f32) = (-0.6, 2.2);
/// One that is asked for at a lower speed loses its flight between these multiples.
const GROUNDED: (f32, f32) = (0.7, 0.3);
/// Six legs take to the tripod above this Froude number.
const TRIPOD_FROUDE: f32 = 0.02;

impl Gait {
    pub(crate) fn check(self, body: &Body) -> Result<(), GaitError> {
        if matches!(self, Self::Canter | Self::Gallop) && !body.is_quadruped() {
            return Err(GaitError::NotQuadruped { gait: self, legs: body.legs.len() });
        }
        Ok(())
    }

    /// What a body walks by at an ordinary pace. Its style gives the timing of this gait.
    pub(crate) fn own_walk(body: &Body) -> Self {
        match body.legs.len() {
            2 => Self::Walk,
            4 if body.is_quadruped() => Self::Walk,
            6 => Self::Tripod,
            ..=7 => Self::Ripple,
            8..=12 => Self::Tetrapod,
            _ => Self::Metachronal,
        }
    }

    /// What `Auto` means now, given what it meant a frame ago.
    pub(crate) fn suited(body: &Body, style: &GaitStyle, froude: f32, up_height: f32, last: Self) -> Self {
        let over = |threshold: f32, kept: bool| froude > threshold * if kept { KEEP } else { 1.0 };
        match body.legs.len() {
            4 if body.is_quadruped() => match last {
                _ if up_height < STEEP => Self::Walk,
                _ if !over(style.run_from, last != Self::Walk) => Self::Walk,
                _ if over(style.gallop_from, last == Self::Gallop) => Self::Gallop,
                _ if over(CANTER * style.gallop_from, matches!(last, Self::Canter | Self::Gallop)) => {
                    Self::Canter
                }
                _ => Self::Trot,
            },
            2 if over(style.run_from, last == Self::Trot) => Self::Trot,
            6 if !(up_height > STEEP && over(TRIPOD_FROUDE, last == Self::Tripod)) => Self::Ripple,
            _ => Self::own_walk(body),
        }
    }

    /// Its duty, and the share of a cycle by which each leg lags the one behind it, in no particular style.
    pub(crate) fn usual_timing(self, body: &Body) -> (f32, f32) {
        let legs = body.legs.len();
        let wave = |duty: f32| (duty, 1.0 - duty);
        match self {
            Self::Wave => wave((1.0 - 1.0 / legs as f32).clamp(0.7, 0.9)),
            Self::Auto | Self::Ripple if legs == 3 => wave(0.72),
            Self::Auto | Self::Ripple => wave(0.67),
            Self::Tetrapod if legs < 8 => wave(0.67),
            Self::Tetrapod => (0.58, 0.46),
            Self::Metachronal => (0.65, 1.0 / 6.0),
            Self::Walk if legs == 2 => wave(0.6),
            Self::Walk if body.is_quadruped() => (0.7, 0.25),
            Self::Walk => wave(0.7),
            Self::Tripod | Self::Trot => (ALTERNATING_DUTY, 0.5),
            Self::Pace => (ALTERNATING_DUTY, 0.0),
            Self::Canter => (0.34, 0.0),
            Self::Gallop => (0.23, 0.0),
        }
    }

    /// The share of a cycle for which each foot is down.
    pub(crate) fn duty(self, body: &Body, style: &GaitStyle, froude: f32) -> f32 {
        match self {
            Self::Trot | Self::Pace => {
                let pace = froude / style.run_from;
                let flight = ramp(FLIGHT.0, FLIGHT.1, pace) * (1.0 - ramp(GROUNDED.0, GROUNDED.1, pace));
                ALTERNATING_DUTY + (style.run.duty - ALTERNATING_DUTY) * flight
            }
            _ if self == Self::own_walk(body) => style.walk.duty,
            _ => self.usual_timing(body).0,
        }
    }

    /// The share of a cycle by which a leg's step is delayed.
    pub(crate) fn offset(self, body: &Body, style: &GaitStyle, leg: usize, duty: f32) -> f32 {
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
            // In a wave each leg lifts as the one behind it lands, whatever the duty.
            Self::Auto | Self::Wave | Self::Ripple => 1.0 - duty,
            _ if self == Self::own_walk(body) => style.lag,
            _ => self.usual_timing(body).1,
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
