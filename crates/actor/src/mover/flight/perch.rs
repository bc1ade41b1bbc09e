//! Between the ground and the air. A take-off or a landing is a few Hermite keys for the hips, with legs that
//! hold their footholds for as long as they reach.

use glam::{FloatExt, Quat, Vec3};
use legwork_posture::{Posture, Solver};
use legwork_skeleton::Frame;
use legwork_skeleton::easing::ramp;
use legwork_surface::{Level, Surface};

use super::{Flier, ROOMY};
use crate::foot::{Foot, feet, soft_limit};
use crate::mover::keys::{Key, sample};
use crate::mover::{Handover, MoverError};

// Times are in beats: the root of the distance between ground and air over gravity.
/// The time of the crouch before a take-off, and its depth as a share of the hips' height.
const CROUCH: (f32, f32) = (1.3, 0.18);
/// In hip heights a beat: from this speed it takes off in its stride, with no crouch.
const RUNNING_START: f32 = 0.3;
/// The times of a leap into the air, which starts at about 1 g, and of a descent.
const LEAP: f32 = 2.0;
const DESCENT: f32 = 2.6;
/// The time added for each radian between upright and the ground's normal.
const RIGHTING: f32 = 1.0;
/// The speed at the end of either, as a share of its mean. The legs absorb that of a landing.
const CARRY: f32 = 0.6;
/// In clearances: the least that a take-off rises.
const LEAST_RISE: f32 = 0.4;
/// In clearances: how far off the air that it leaps into may be. Further would be a dart and no leap.
const FURTHEST_AIR: f32 = 3.0;
/// The share of its greatest reach from which a leg that has been bent lets go.
const LETTING_GO: f32 = 0.88;
/// In its own lengths: a foothold this far out of reach no longer draws a leg.
const FORGOTTEN: f32 = 0.9;

#[derive(Clone, Copy, Debug)]
struct Foothold {
    ankle: Frame,
    /// The furthest from the hip that the leg still stands on it, in metres.
    reach: f32,
    is_left: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Manoeuvre {
    keys: Vec<Key>,
    time: f32,
    is_landing: bool,
    /// The turn of the hips on the ground, and the last that they had in the air, on the same side of it.
    perched: Quat,
    flying: Quat,
    /// A point of the ground, and its normal.
    ground: (Vec3, Vec3),
    footholds: Vec<Option<Foothold>>,
}

impl Manoeuvre {
    pub fn take_off(flier: &Flier, level: &Level, hips: Frame, from: &Handover) -> Result<Self, MoverError> {
        let (start, clearance) = (hips.position, flier.clearance());
        let (up, range) = (from.root.rotation * Vec3::Y, 2.0 * ROOMY * clearance);
        let (point, normal) = match from.is_airborne {
            true => {
                level.nearest(start, range).map_or((from.root.position, up), |hit| (hit.point, hit.normal))
            }
            // A body that crouches has its root under the ground.
            false => (level.cast(start, from.root.position).map_or(from.root.position, |hit| hit.point), up),
        };
        let (height, drift) = ((start - point).dot(normal), from.velocity.reject_from_normalized(normal));
        let rise = (ROOMY * clearance - height).max(LEAST_RISE * clearance);
        let beat = (rise / flier.gravity).sqrt();

        let mut keys = vec![Key { time: 0.0, position: start, velocity: from.velocity }];
        let is_standing = from.feet.iter().any(|foot| foot.planted);
        let stillness = ramp(RUNNING_START * height / beat, 0.0, drift.length()) * f32::from(is_standing);
        // One that is already on its way up does not crouch again.
        if stillness > 0.25 && from.velocity.dot(normal).abs() < RUNNING_START * height / beat {
            let time = CROUCH.0 * beat * stillness.sqrt();
            let position = start + drift * time - normal * (CROUCH.1 * height * stillness);
            keys.push(Key { time, position, velocity: drift });
        }
        let (last, time) =
            (keys[keys.len() - 1], beat * (LEAP + RIGHTING * libm::acosf(normal.y.clamp(-1.0, 1.0))));
        // On its way if there is room, and otherwise straight up.
        let in_air = |drift: Vec3| {
            let wanted = start + normal * rise + drift * (last.time + time);
            let wanted = level.cast(start, wanted).map_or(wanted, |hit| start.midpoint(hit.point));
            let position = flier.air.snap(level, wanted).filter(|&end| {
                end.distance(wanted) < FURTHEST_AIR * clearance && level.cast(start, end).is_none()
            })?;
            let onwards = [drift + normal * (CARRY * rise / time), drift, Vec3::ZERO];
            let velocity = onwards
                .into_iter()
                .find(|&velocity| flier.obstacle(level, position, velocity, beat).is_none())?;
            Some(Key { time: last.time + time, position, velocity })
        };
        keys.push(in_air(drift).or_else(|| in_air(Vec3::ZERO)).ok_or(MoverError::NoRoom(clearance))?);
        let footholds = footholds(flier.airframe.solver(), from.root, from.posture);
        let (perched, ground) = (hips.rotation, (point, normal));
        Ok(Self { keys, time: 0.0, is_landing: false, perched, flying: perched, ground, footholds })
    }

    /// From where the flier is to a body that stands with this root and posture.
    pub fn landing(flier: &Flier, root: Frame, posture: &Posture) -> Self {
        let (hips, normal) = (flier.airframe.hips(root, posture), root.rotation * Vec3::Y);
        let fall = hips.position.distance(flier.position).max(LEAST_RISE * flier.clearance());
        let beats = DESCENT + RIGHTING * libm::acosf(normal.y.clamp(-1.0, 1.0));
        let time = beats * (fall / flier.gravity).sqrt();
        let keys = vec![
            Key { time: 0.0, position: flier.position, velocity: flier.velocity },
            Key { time, position: hips.position, velocity: normal * (-CARRY * fall / time) },
        ];
        let footholds = footholds(flier.airframe.solver(), root, posture);
        let (perched, ground) = (hips.rotation, (root.position, normal));
        Self { keys, time: 0.0, is_landing: true, perched, flying: perched, ground, footholds }
    }

    fn last(&self) -> Key {
        self.keys[self.keys.len() - 1]
    }

    /// Its end that is clear of the level.
    pub fn in_the_air(&self) -> Vec3 {
        if self.is_landing { self.keys[0].position } else { self.last().position }
    }

    pub fn has_landed(&self) -> bool {
        self.is_landing && self.time >= self.last().time
    }

    pub fn has_taken_off(&self) -> bool {
        !self.is_landing && self.time >= self.last().time
    }

    /// Runs on by `dt` seconds, and gives the position and velocity of the hips. Past its end they coast.
    pub fn advance(&mut self, dt: f32) -> (Vec3, Vec3) {
        self.time += dt;
        let now = sample(&self.keys, self.time);
        (now.position, now.velocity)
    }

    /// The turn of hips that would have `flying` in open air. They turn only while they are clear of the ground.
    pub fn rotation(&mut self, flying: Quat) -> Quat {
        // From a ceiling either way round is as short, so it keeps to the one that it began with.
        self.flying = if flying.dot(self.flying) < 0.0 { -flying } else { flying };
        let (first, end) = (self.keys[self.keys.len() - 2].time, self.last().time);
        let share = (self.time - first) / (end - first);
        let airborne = ramp(0.2, 1.0, if self.is_landing { 1.0 - share } else { share });
        (self.perched * (1.0 - airborne) + self.flying * airborne).normalize()
    }

    /// Puts legs that `posture` has in flight on their footholds, as far as they reach.
    pub fn pose_legs(&mut self, solver: &Solver, root: Frame, posture: &mut Posture) {
        // However short the way, the legs are wholly in flight at its far end.
        let left = if self.is_landing { self.time } else { self.last().time - self.time };
        let near = ramp(0.0, 0.5 * self.last().time, left);
        for (foot, foothold) in feet(solver).zip(&mut self.footholds) {
            let (hip, mut ankle) = (foot.hip(root, posture), foot.ankle(root, posture));
            let mut is_planted = false;
            if let Some(hold) = foothold {
                let (way, distance) = (hold.ankle.position - hip).normalize_and_length();
                let longest = foot.longest(posture);
                if !self.is_landing {
                    // A leg that has crouched lets go before it is straight, and never takes hold again.
                    hold.reach = hold.reach.min(distance.max(LETTING_GO * longest));
                    hold.is_left |= distance > hold.reach + 1e-4 * longest;
                }
                let reach = soft_limit(distance, hold.reach, hold.reach.midpoint(longest));
                let share = near * ramp(FORGOTTEN * foot.length(), 0.0, distance - reach);
                let own = ankle.position - hip;
                let length = own.length().lerp(reach, share);
                ankle.position = hip + own.normalize_or(way).lerp(way, share).normalize_or(way) * length;
                ankle.rotation = ankle.rotation.slerp(hold.ankle.rotation, share);
                is_planted = !hold.is_left && ankle.position.distance(hold.ankle.position) < 1e-3 * longest;
            } else {
                // One that was in mid-step dangles, and must not do so through the ground.
                let depth = foot.depth(ankle, self.ground);
                let margin = 0.1 * foot.length();
                let within = (depth + margin).max(0.0);
                let lift = if depth > margin { depth } else { within * within / (4.0 * margin) };
                ankle.position += self.ground.1 * lift * near;
            }
            foot.reach_for(ankle.position, root, posture);
            foot.turn_to(ankle.rotation, root, posture);
            posture.goals[foot.leg.chain].contact = f32::from(is_planted);
        }
    }
}

/// Where the planted feet of a posture stand.
fn footholds(solver: &Solver, root: Frame, posture: &Posture) -> Vec<Option<Foothold>> {
    let hold = |foot: Foot| {
        let ankle = foot.ankle(root, posture);
        let reach = ankle.position.distance(foot.hip(root, posture)).max(LETTING_GO * foot.longest(posture));
        foot.is_planted(posture).then_some(Foothold { ankle, reach, is_left: false })
    };
    feet(solver).map(hold).collect()
}
