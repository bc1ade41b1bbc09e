//! Moves a player's root as it is steered, and finds the pace at which its clips keep up.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3};
use legwork_footing::Steps;
use legwork_gait::{Fence, Steering};
use legwork_ik::lanes::{Lane, atan2, decay, sin_cos};
use legwork_motion::Cadence;
use legwork_skeleton::easing::{eased, ramp};
use legwork_skeleton::{Frame, Rig};
use legwork_surface::{Hit, Patch, Surface};

use crate::slopes::{HIGHEST_STAIR, RUNS, SLOPES, SPACING, Slopes};

/// In the clip's own speeds a second: it sets off within a step or two.
const ACCELERATION: f32 = 1.5;
/// The share of that with which it plans to stop, so that it can always stop in time.
const BRAKING: f32 = 0.6;
/// The share with which it slows for a bend.
const CORNERING: f32 = 0.45;
/// In radians a stride: the fastest that it turns. A planted foot cannot be left much further round.
const TURN: f32 = 2.2;
/// In leg lengths: feet further than this from the root would sweep out of reach, so such a body turns more slowly.
const COMPACT: f32 = 0.45;
/// In leg lengths: as the body sinks between these to reach a foot that it has turned from, it all but stops turning.
const STRAINED: (f32, f32) = (0.03, 0.09);
/// In strides: the time constant with which it takes up the last of a turn.
const TURN_LAG: f32 = 0.18;
/// In radians: with this much left to turn it turns on the spot.
const PIVOT: f32 = 2.6;
/// In radians: with less than this left it has finished turning.
const ALIGNED: f32 = 0.02;
/// In leg lengths: how near it walks up to a wall.
const WALL_ROOM: f32 = 0.25;
/// The sine of the steepest face that is no wall: 45 degrees.
pub(crate) const WALL: f32 = 0.7;
/// The slowest that a clip is played. Below it steps only get shorter: slow motion looks weightless.
const LEAST_PACE: f32 = 0.75;
/// The longest steps, in the clip's own. Beyond it they only get quicker, for legs reach no further.
const LONGEST_STRIDE: f32 = 1.15;
/// The fastest that a clip is played; the body goes no faster than that allows.
pub(crate) const MOST_PACE: f32 = 2.5;
/// The share of the clip's stride below which its movement dies down towards standing.
pub(crate) const SHUFFLE: f32 = 0.45;
/// In leg lengths: as a planted foot comes to trail the clip's by between these, the clip is hurried by up to this
/// share. The foot then lifts sooner, and does not drag the body down.
const TRAILING: (f32, f32) = (0.02, 0.16);
const HURRY: f32 = 0.4;
/// In leg lengths: the longest stride sideways, which keeps the feet from crossing, and backwards.
const SIDE_STRIDE: f32 = 0.3;
const BACK_STRIDE: f32 = 0.75;
/// The share of the clip's speed under which it can set off in any direction at once.
const AT_A_STAND: f32 = 0.05;
/// In leg lengths: the most that the body climbs or descends in a stride; two ordinary stairs.
const CLIMB: f32 = 0.4;
/// In leg lengths a second. One who is faster needs all of its sight to slow for a kerb, and reads at every spacing.
const BRISK: f32 = 2.2;
/// In strides: the time constant with which pace and vigour change.
const EASING: f32 = 0.12;
/// A share of a stand or of steps that does not show.
pub(crate) const UNSEEN: f32 = 2e-3;
/// In seconds: the time in which its feet come to expect that it is held up, or is free again.
const HEADWAY_TIME: f32 = 0.15;
/// The steps in which the course ahead is worked out; each is a fraction of a turn or a stop.
const FORESIGHT: u8 = 8;

/// How the clips that are being driven walk at a pace of 1.
#[derive(Clone, Copy)]
pub(crate) struct Pacing {
    /// As those of a [`Cadence`].
    pub velocity: Vec3,
    pub stride_time: f32,
    pub share: f32,
    /// The speed of any that go the [way](Drive::way) that the body does, when that is not their usual way.
    pub aside: f32,
    /// In metres a second squared: the most with which they gather speed.
    pub urge: f32,
    /// Multiplies the rate at which it may turn.
    pub agility: f32,
    pub bend: Bend,
}

/// A turn that the steering has yet to ask for. The default is none.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bend {
    /// In metres, and in radians about +Y.
    pub distance: f32,
    pub turn: f32,
    /// The share of its speed that it has given up by then.
    pub slowing: f32,
    /// From 0 to 1: how unsure the side of the turn is. Its course beyond then stays as slow, and turns less.
    pub doubt: f32,
}

impl From<Cadence> for Pacing {
    fn from(Cadence { velocity, stride_time, share, .. }: Cadence) -> Self {
        Self {
            velocity,
            stride_time,
            share,
            aside: 0.0,
            urge: f32::INFINITY,
            agility: 1.0,
            bend: Bend::default(),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Drive {
    /// Along the ground, in metres a second.
    pub speed: f32,
    pub pace: f32,
    pub vigour: f32,
    /// The share of its travel that fences have lately left it.
    pub headway: f32,
    /// What is left to turn, in radians about +Y.
    turn: f32,
    /// From the way that its clips go to the way that it does, and what is left to turn of that way, likewise.
    bearing: f32,
    veer: f32,
    /// How far it has gone since its orders were given.
    gone: f32,
    slopes: Slopes,
    /// The end of its sight when it last found no wall within that, and a spacing beyond.
    cleared: Option<Vec3>,
    orders: Orders,
}

/// What it has been asked for, and its limits in doing so. Lengths are metres.
#[derive(Clone, Copy, Debug, Default)]
struct Orders {
    /// The way that its clips go, in its own space.
    onwards: Vec3,
    /// The speed wanted, and what is allowed of it.
    asked: f32,
    speed: f32,
    remaining: f32,
    acceleration: f32,
    urge: f32,
    bend: Bend,
    turn_rate: f32,
    turn_lag: f32,
    /// The speed that the slope allows, at each `spacing` ahead.
    limits: [f32; SLOPES],
    spacing: f32,
}

impl Drive {
    pub fn standing() -> Self {
        let (speed, vigour, turn, bearing, veer, gone, slopes, cleared, orders) = Default::default();
        Self {
            speed,
            pace: LEAST_PACE,
            headway: 1.0,
            vigour,
            turn,
            bearing,
            veer,
            gone,
            slopes,
            cleared,
            orders,
        }
    }

    /// As it would be after a while at `velocity`, which is in its own space.
    pub fn moving(velocity: Vec3, cadence: &Pacing) -> Self {
        let (own, speed) = (cadence.velocity.with_y(0.0).length(), velocity.with_y(0.0).length());
        if !(own > 0.0 && speed > AT_A_STAND * own) {
            return Self::standing();
        }
        let (pace, bearing) = (pace_for(speed / own), angle(cadence.velocity, velocity));
        let drive = Self { speed, pace, bearing, ..Self::standing() };
        Self { vigour: drive.wanted_vigour(own), ..drive }
    }

    /// A walk suits only the part of its speed that goes forwards. The rest is a shuffle.
    fn wanted_vigour(&self, own: f32) -> f32 {
        eased(self.speed * sin_cos(self.bearing).1 / (own * self.pace * SHUFFLE))
    }

    /// Vigour only ever nears 1, and a share of standing that does not show is not worth mixing in.
    pub fn shown_vigour(&self) -> f32 {
        (self.vigour / (1.0 - UNSEEN)).min(1.0)
    }

    /// In radians: what is left to turn, or how far aside it goes, if that is more.
    pub fn turning(&self) -> f32 {
        self.turn.abs().max(self.bearing.abs() * f32::from(self.orders.speed > 0.0))
    }

    /// Whether it is on stairs or a slope, or about to be.
    pub fn is_climbing(&self) -> bool {
        self.orders.limits[0] < self.orders.speed
    }

    /// Whether it is at about a run.
    pub fn is_brisk(&self) -> bool {
        self.speed * SPACING > BRISK * self.orders.spacing
    }

    pub fn is_still(&self) -> bool {
        self.speed == 0.0 && self.orders.speed == 0.0 && self.turn.abs() < ALIGNED
    }

    /// The travel of `root` along the ground in `dt` seconds, and its new rotation.
    pub fn step(
        &mut self,
        root: Frame,
        (steering, fences): (&Steering, &[Fence]),
        cadence: &Pacing,
        (surface, rig, steps): (&dyn Surface, &Rig, &Steps),
        dt: f32,
    ) -> Frame {
        let mut moved = Frame::new(Vec3::ZERO, root.rotation);
        let (own, stride_time) = (cadence.velocity.with_y(0.0).length(), cadence.stride_time);
        if !(own > 0.0 && stride_time.is_finite()) {
            *self = Self::standing();
            return moved;
        }
        let surface = &Patch::if_current(Some(steps.patch()), surface);
        let level = |way: Vec3| way.with_y(0.0).try_normalize();
        let (way, onwards) = (level(steering.velocity), level(cadence.velocity).unwrap_or(Vec3::Z));
        let (ahead, is_standing) = (root.rotation * onwards, self.speed < AT_A_STAND * own);
        let to_facing = steering.facing.and_then(level).map(|facing| angle(root.forward(), facing));
        let to_way = way.map(|way| angle(ahead, way));
        self.turn = to_facing.or(to_way).unwrap_or(0.0);
        if is_standing {
            self.bearing = to_facing.and(to_way).unwrap_or(0.0);
        }
        self.veer = to_way.map_or(self.turn, |to_way| wrapped(to_way - self.bearing));
        let asked = way.map_or(0.0, |_| steering.velocity.length()).min(own * MOST_PACE * LONGEST_STRIDE);
        let size = rig.leg_length().unwrap_or(1.0);
        let (spacing, strides) = (SPACING * size, self.pace / stride_time);
        // The slope is that under its front feet, which meet it first, and whose stride it must limit.
        let front = rig.legs().iter().map(|leg| leg.foot.contact.dot(onwards)).fold(0.0, f32::max);
        let travel = self.way(ahead);
        let slopes = self.slopes.ahead(surface, (root.position, travel), (front, size), self.is_brisk());
        let (aside, along) = sin_cos(self.bearing);
        let awkwardness = (aside.abs() / SIDE_STRIDE).max(-along / BACK_STRIDE) * eased(self.bearing.abs());
        let spread = rig
            .legs()
            .iter()
            .map(|leg| leg.foot.contact.with_y(0.0).length_squared())
            .fold(0.0, f32::max)
            .sqrt();
        let ease_off = ramp(STRAINED.1 * size, STRAINED.0 * size, steps.sag()).max(0.1);
        let acceleration = ACCELERATION * own.max(asked);
        let sight =
            WALL_ROOM * size + self.speed * dt + self.speed * self.speed / (2.0 * BRAKING * acceleration);
        let end = root.position + travel * sight;
        let mut room = f32::INFINITY;
        if self.cleared.is_none_or(|seen| seen.distance(end) > 0.5 * spacing) {
            let wall = wall_ahead(surface, root.position, travel, (sight + spacing, size));
            room = wall.map_or(room, |wall| (wall.distance - WALL_ROOM * size).max(0.0));
            self.cleared = (wall.is_none() && self.speed > 0.0).then_some(end);
        }
        self.gone = 0.0;
        self.orders = Orders {
            onwards,
            asked,
            speed: asked.min((size * strides / awkwardness).max(LONGEST_STRIDE * cadence.aside))
                * cadence.share,
            remaining: steering.remaining.filter(|left| *left >= 0.0).unwrap_or(f32::INFINITY).min(room),
            acceleration,
            urge: cadence.urge.min(acceleration),
            bend: cadence.bend,
            turn_rate: TURN
                * strides
                * cadence.share
                * (COMPACT * size / spread).min(1.0)
                * ease_off
                * cadence.agility,
            turn_lag: TURN_LAG * stride_time,
            limits: slopes.map(|slope| CLIMB * size * strides / slope),
            spacing,
        };
        let turn = self.turn;
        self.run(&mut moved, dt);
        let mut allowed = 1.0;
        if dt > 0.0 && !fences.is_empty() {
            let wanted = (moved.position / dt + steps.surge(), (turn - self.turn) / dt);
            let (velocity, rate) =
                Fence::hold(fences, (root.position, Vec3::Y, spread.max(0.5 * size)), wanted);
            moved = Frame::new(
                (velocity - steps.surge()) * dt,
                Quat::from_rotation_y((rate - wanted.1) * dt) * moved.rotation,
            );
            // Its steps shorten to what it is allowed, and it gathers speed again from there.
            self.speed = self.speed.min(velocity.length() + acceleration * dt);
            allowed = (velocity.length() / wanted.0.length()).min(1.0);
        }
        let change = dt.max(0.0) / HEADWAY_TIME;
        self.headway = allowed.clamp(self.headway - change, self.headway + change);
        moved
    }

    /// After a step, eases pace and vigour to those at which one loop keeps up.
    pub fn keep_up(&mut self, cadence: &Pacing, steps: &Steps, dt: f32) {
        let own = cadence.velocity.with_y(0.0).length();
        if own > 0.0 && cadence.stride_time.is_finite() {
            let ease = 1.0 - decay(dt / (EASING * cadence.stride_time));
            self.pace +=
                ((pace_for(self.orders.asked / own) * hurry(steps)).min(MOST_PACE) - self.pace) * ease;
            self.vigour += (self.wanted_vigour(own) - self.vigour) * ease;
        }
    }

    /// The way that it goes in its own space, if its clips go `onwards`.
    pub fn way(&self, onwards: Vec3) -> Vec3 {
        if self.bearing == 0.0 { onwards } else { Quat::from_rotation_y(self.bearing) * onwards }
    }

    /// Where a root will be in `time` seconds, if the steering stays as it is.
    pub fn ahead(&self, mut root: Frame, time: f32) -> Frame {
        let mut future = *self;
        (0..FORESIGHT).for_each(|_| future.run(&mut root, time.max(0.0) / f32::from(FORESIGHT)));
        root
    }

    /// The same at each `interval` of seconds from now, as seen from where it is. It takes no heed of fences: a
    /// body that a high step holds back gets up it only by aiming a foot beyond.
    pub fn course<const COUNT: usize>(&self, interval: f32) -> [Frame; COUNT] {
        let (mut future, mut root) = (*self, Frame::IDENTITY);
        std::array::from_fn(|index| {
            if index > 0 {
                future.run(&mut root, interval);
            }
            root
        })
    }

    fn run(&mut self, root: &mut Frame, dt: f32) {
        let Orders {
            onwards, speed, remaining, acceleration, turn_rate, turn_lag, ref limits, spacing, ..
        } = self.orders;
        if acceleration == 0.0 {
            return;
        }
        let Orders { urge, bend, .. } = self.orders;
        if self.gone > bend.distance {
            let turn = bend.turn * (1.0 - bend.doubt);
            (self.turn, self.veer) = (self.turn + turn, self.veer + turn);
            self.orders.bend = Bend { slowing: bend.slowing * bend.doubt, doubt: 1.0, ..Bend::default() };
        }
        let share = 1.0 - decay(dt / turn_lag);
        let [turned, veered] =
            [self.turn, self.veer].map(|left| (left * share).clamp(-turn_rate * dt, turn_rate * dt));
        let left = (remaining - self.gone).max(0.0);
        // It slows for a slope before its feet are on it.
        let first = usize::from((self.gone / spacing) as u8).min(limits.len() - 1);
        let coming = limits[first..limits.len().min(first + RUNS)]
            .iter()
            .copied()
            .fold(f32::INFINITY, |all, it| Lane::min(it, all));
        let wanted = (speed * eased(1.0 - (self.veer - veered / 2.0).abs() / PIVOT))
            .min(coming)
            .min((2.0 * BRAKING * acceleration * left).sqrt());
        let (cornering, before) = (speed * (1.0 - bend.slowing), (bend.distance - self.gone).max(0.0));
        let wanted = wanted.min((cornering * cornering + 2.0 * CORNERING * acceleration * before).sqrt());
        let change = (wanted - self.speed).clamp(-acceleration * dt, urge * dt);
        let distance = ((self.speed + change / 2.0) * dt).min(left);
        root.position += turned_by(root.rotation, self.bearing + veered / 2.0) * onwards * distance;
        root.rotation = turned_by(root.rotation, turned).normalize();
        (self.bearing, self.veer) = (wrapped(self.bearing + veered - turned), self.veer - veered);
        (self.speed, self.turn, self.gone) = (self.speed + change, self.turn - turned, self.gone + distance);
    }
}

/// The wall within `range` metres along a level `way`, for a body of this `size` whose root is at `from`.
pub(crate) fn wall_ahead(
    surface: &dyn Surface,
    from: Vec3,
    way: Vec3,
    (range, size): (f32, f32),
) -> Option<Hit> {
    let from = from + Vec3::Y * (HIGHEST_STAIR * size);
    surface
        .cast(from, from + way.with_y(0.0).try_normalize()? * range)
        .filter(|hit| hit.normal.y.abs() < WALL)
}

/// The pace of clips that go at this share of their own speed. People share a change of speed about evenly
/// between the length and the rate of their steps.
pub(crate) fn pace_for(share: f32) -> f32 {
    share.sqrt().max(share / LONGEST_STRIDE).max(LEAST_PACE)
}

/// What a pace is multiplied by, for a foot that trails.
pub(crate) fn hurry(steps: &Steps) -> f32 {
    1.0 + HURRY * ramp(TRAILING.0, TRAILING.1, steps.trailing())
}

/// About +Y, in radians.
pub(crate) fn angle(from: Vec3, to: Vec3) -> f32 {
    atan2(from.cross(to).y, from.with_y(0.0).dot(to))
}

/// `rotation`, and then so many radians about +Y.
#[inline]
fn turned_by(rotation: Quat, angle: f32) -> Quat {
    let ((sin, cos), [x, y, z, w]) = (sin_cos(0.5 * angle), rotation.to_array());
    Quat::from_xyzw(cos * x + sin * z, cos * y + sin * w, cos * z - sin * x, cos * w - sin * y)
}

/// The same turn, from -π to π.
fn wrapped(angle: f32) -> f32 {
    if angle.abs() <= PI { angle } else { (angle + PI).rem_euclid(TAU) - PI }
}
