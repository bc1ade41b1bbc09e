//! Moves a player's root as it is steered, and finds the pace at which its clips keep up.

use glam::{Quat, Vec3};
use legwork_gait::Steering;
use legwork_motion::Cadence;
use legwork_skeleton::easing::eased;
use legwork_skeleton::{Frame, Rig};
use legwork_surface::Surface;

/// In the clip's own speeds a second: it sets off within a step or two.
const ACCELERATION: f32 = 1.5;
/// The share of that with which it plans to stop, so that it can always stop in time.
const BRAKING: f32 = 0.6;
/// In radians a stride: the fastest that it turns. A planted foot cannot be left much further round.
const TURN: f32 = 2.2;
/// In strides: the time constant with which it takes up the last of a turn.
const TURN_LAG: f32 = 0.18;
/// In radians: with this much left to turn it turns on the spot.
const PIVOT: f32 = 2.6;
/// In radians: with less than this left it has finished turning.
const ALIGNED: f32 = 0.02;
/// In leg lengths: a greater change in the ground's height is a wall or a drop.
const HIGHEST_STAIR: f32 = 0.7;
/// The slowest that a clip is played. Below it steps only get shorter: slow motion looks weightless.
const LEAST_PACE: f32 = 0.75;
/// The longest steps, in the clip's own. Beyond it they only get quicker, for legs reach no further.
const LONGEST_STRIDE: f32 = 1.15;
/// The fastest that a clip is played; the body goes no faster than that allows.
const MOST_PACE: f32 = 2.5;
/// The share of the clip's stride below which its movement dies down towards standing.
const SHUFFLE: f32 = 0.45;
/// In leg lengths: the most that the body climbs or descends in a stride; two ordinary stairs.
const CLIMB: f32 = 0.4;
/// In leg lengths: the spacing at which the ground ahead is read, beginning two readings behind.
const SPACING: f32 = 0.15;
const READINGS: usize = 18;
/// The most of them that lie between the root and the front feet.
const MOST_AHEAD: usize = 24;
/// The readings that a slope is taken over: a few treads, so that a stair reads as a ramp.
const RUN: usize = 5;
/// The runs that are averaged, one after another.
const RUNS: usize = 4;
/// In strides: the time constant with which pace and vigour change.
const EASING: f32 = 0.12;
/// The steps in which the course ahead is worked out; each is a fraction of a turn or a stop.
const FORESIGHT: u8 = 8;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Drive {
    /// Along the ground, in metres a second.
    pub speed: f32,
    pub pace: f32,
    pub vigour: f32,
    /// What is left to turn, in radians about +Y.
    turn: f32,
    /// How far it has gone since its orders were given.
    gone: f32,
    orders: Orders,
}

/// What it has been asked for, and its limits in doing so. Lengths are metres.
#[derive(Clone, Copy, Debug, Default)]
struct Orders {
    /// The way that it goes, in its own space.
    onwards: Vec3,
    speed: f32,
    remaining: f32,
    acceleration: f32,
    turn_rate: f32,
    turn_lag: f32,
    /// The speed that the slope allows, at each `spacing` ahead.
    limits: [f32; READINGS - RUN - RUNS + 1],
    spacing: f32,
}

impl Drive {
    pub fn standing() -> Self {
        Self { speed: 0.0, pace: LEAST_PACE, vigour: 0.0, turn: 0.0, gone: 0.0, orders: Orders::default() }
    }

    pub fn is_still(&self) -> bool {
        self.speed == 0.0 && self.orders.speed == 0.0 && self.turn.abs() < ALIGNED
    }

    /// Moves `root` along the ground for `dt` seconds.
    pub fn step(
        &mut self,
        root: &mut Frame,
        steering: &Steering,
        cadence: &Cadence,
        (surface, rig): (&dyn Surface, &Rig),
        dt: f32,
    ) {
        let (own, stride_time) = (cadence.velocity.with_y(0.0).length(), cadence.stride_time);
        if !(own > 0.0 && stride_time.is_finite()) {
            *self = Self::standing();
            return;
        }
        let level = |way: Vec3| way.with_y(0.0).try_normalize();
        let (way, onwards) = (level(steering.velocity), level(cadence.velocity).unwrap_or(Vec3::Z));
        let angle = |from: Vec3, to: Vec3| libm::atan2f(from.cross(to).y, from.dot(to));
        self.turn = match (way, steering.facing.and_then(level)) {
            (Some(way), _) => angle(root.rotation * onwards, way),
            (None, Some(facing)) => angle(root.rotation * Vec3::Z, facing),
            (None, None) => 0.0,
        };
        let asked = way.map_or(0.0, |_| steering.velocity.length()).min(own * MOST_PACE * LONGEST_STRIDE);
        let size = rig.leg_length().unwrap_or(1.0);
        let (spacing, strides) = (SPACING * size, self.pace / stride_time);
        // The slope is that under its front feet, which meet it first, and whose stride it must limit.
        let front = rig.legs().iter().map(|leg| leg.foot.contact.dot(onwards)).fold(0.0, f32::max);
        let skipped = ((front / spacing) as usize).min(MOST_AHEAD);
        let slopes = slopes(surface, root.position, root.rotation * onwards * spacing, (skipped, size));
        self.gone = 0.0;
        self.orders = Orders {
            onwards,
            speed: asked * cadence.share,
            remaining: steering.remaining.filter(|left| *left >= 0.0).unwrap_or(f32::INFINITY),
            acceleration: ACCELERATION * own.max(asked),
            turn_rate: TURN * strides * cadence.share,
            turn_lag: TURN_LAG * stride_time,
            limits: slopes.map(|slope| CLIMB * size * strides / slope),
            spacing,
        };
        self.run(root, dt);

        // People share a change of speed about evenly between the length and the rate of their steps.
        let pace = (asked / own).sqrt().max(asked / own / LONGEST_STRIDE).max(LEAST_PACE);
        let ease = 1.0 - libm::expf(-dt / (EASING * stride_time));
        self.pace += (pace - self.pace) * ease;
        self.vigour += (eased(self.speed / (own * self.pace * SHUFFLE)) - self.vigour) * ease;
    }

    /// Where a root will be in `time` seconds, if the steering stays as it is.
    pub fn ahead(&self, mut root: Frame, time: f32) -> Frame {
        let mut future = *self;
        (0..FORESIGHT).for_each(|_| future.run(&mut root, time.max(0.0) / f32::from(FORESIGHT)));
        root
    }

    fn run(&mut self, root: &mut Frame, dt: f32) {
        let Orders { onwards, speed, remaining, acceleration, turn_rate, turn_lag, limits, spacing } =
            self.orders;
        if acceleration == 0.0 {
            return;
        }
        let turned = (self.turn * (1.0 - libm::expf(-dt / turn_lag))).clamp(-turn_rate * dt, turn_rate * dt);
        let left = (remaining - self.gone).max(0.0);
        // It slows for a slope before its feet are on it.
        let coming = limits.iter().skip(((self.gone / spacing) as usize).min(limits.len() - 1)).take(RUNS);
        let wanted = (speed * eased(1.0 - (self.turn - turned / 2.0).abs() / PIVOT))
            .min(coming.copied().fold(f32::INFINITY, f32::min))
            .min((2.0 * BRAKING * acceleration * left).sqrt());
        let change = (wanted - self.speed).clamp(-acceleration * dt, acceleration * dt);
        let (distance, half) =
            (((self.speed + change / 2.0) * dt).min(left), Quat::from_rotation_y(turned / 2.0));
        root.position += half * root.rotation * onwards * distance;
        root.rotation = (half * half * root.rotation).normalize();
        (self.speed, self.turn, self.gone) = (self.speed + change, self.turn - turned, self.gone + distance);
    }
}

/// The steepness of the ground, up or down, at each `spacing` ahead, after `skipped` of them.
fn slopes<const COUNT: usize>(
    surface: &dyn Surface,
    from: Vec3,
    spacing: Vec3,
    (skipped, size): (usize, f32),
) -> [f32; COUNT] {
    let mut level = from.y;
    let mut read = |reading: usize| {
        let (point, reach) =
            ((from + spacing * (reading as f32 - 2.0)).with_y(level), Vec3::Y * HIGHEST_STAIR * size);
        level = surface.cast(point + reach, point - reach).map_or(level, |hit| hit.point.y);
        level
    };
    (0..skipped).for_each(|reading| _ = read(reading));
    let heights: [f32; READINGS] = std::array::from_fn(|reading| read(skipped + reading));
    std::array::from_fn(|first| {
        let rise: f32 = (first..first + RUNS).map(|at| heights[at + RUN] - heights[at]).sum();
        rise.abs() / ((RUN * RUNS) as f32 * spacing.length())
    })
}
