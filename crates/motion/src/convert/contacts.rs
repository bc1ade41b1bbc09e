//! Finds the floor, and when each foot stands on it. Distances are in leg lengths.

use glam::Vec3;
use legwork_skeleton::Frame;

use crate::math::{percentile, smoothed, velocities};

/// In seconds, each way: enough to quiet marker noise, and short beside a running stance.
const STEADYING: f32 = 0.025;
/// In leg lengths a second: a planted foot of a standing body is slower than this.
const STILL_SPEED: f32 = 0.25;
/// The share of the body's speed added to that, for feet roll and slip more at a run.
const SLIP_SHARE: f32 = 0.15;
/// The same for inferred travel: a keyed cycle never moves its stance feet at one steady speed.
const KEYED_SLIP_SHARE: f32 = 0.5;
/// A planted foot is within this of the floor. Captured floors tilt by about half as much.
const NEAR_FLOOR: f32 = 0.1;
/// An ankle within this of its standing height has its heel down.
const HEEL_DOWN: f32 = 0.03;
/// In seconds: a foot that is free for less than this never left.
const SHORTEST_STEP: f32 = 0.07;
/// In seconds: a foot that is still for less than this only turned round.
const SHORTEST_STANCE: f32 = 0.05;
/// In seconds: how long before and after a stance its contact fades.
const EASE: f32 = 0.12;
/// In frames a second: below this the frames either side of one are a good part of a stance apart.
const SPARSE: f32 = 20.0;

/// Where a foot is in each frame of the clip.
pub(super) struct FootPath {
    /// The end of the leg's extension.
    pub ankle: Vec<Vec3>,
    /// What a flat foot rolls over when its heel lifts.
    pub ball: Option<Vec<Vec3>>,
    /// Of the ankle and the ball, at rest.
    pub rest_height: f32,
    pub ball_height: f32,
}

pub(super) struct Stance {
    pub contacts: Vec<f32>,
    pub flat: Vec<usize>,
}

pub(super) struct Ground {
    pub floor: f32,
    pub stances: Vec<Stance>,
}

/// `drift` is the velocity that a clip on the spot stands for.
pub(super) fn find(feet: &[FootPath], hips: &[Frame], drift: Vec3, rate: f32, floor: Option<f32>) -> Ground {
    let speeds = |path: &[Vec3], steadying: f32| -> Vec<f32> {
        let steady = smoothed(path, (steadying * rate) as usize);
        velocities(&steady, rate).into_iter().map(|velocity| (velocity + drift).length()).collect()
    };
    let along_floor: Vec<Vec3> = hips.iter().map(|hips| hips.position.with_y(0.0)).collect();
    let share = if drift == Vec3::ZERO { SLIP_SHARE } else { KEYED_SLIP_SHARE };
    let limits: Vec<f32> =
        speeds(&along_floor, EASE).into_iter().map(|speed| STILL_SPEED + share * speed).collect();
    let stillness = |path: &[Vec3]| -> Vec<bool> {
        if rate < SPARSE {
            // A foot that stands from one frame to the next is down in both.
            let stands = |to: usize| {
                let step = path.get(to).zip(path.get(to.wrapping_sub(1)));
                step.is_some_and(|(now, before)| ((now - before) * rate + drift).length() < limits[to])
            };
            return (0..path.len())
                .map(|frame| path.len() == 1 || stands(frame) || stands(frame + 1))
                .collect();
        }
        speeds(path, STEADYING).iter().zip(&limits).map(|(speed, limit)| speed < limit).collect()
    };
    let still_ankles: Vec<Vec<bool>> = feet.iter().map(|foot| stillness(&foot.ankle)).collect();
    // A low percentile, for a still ankle may be on tiptoe or held in the air.
    let standing_height = |(foot, still): (&FootPath, &Vec<bool>)| {
        let heights = || foot.ankle.iter().map(|ankle| ankle.y - foot.rest_height);
        let lowest = percentile(heights(), 0.02).unwrap_or(0.0);
        let held = heights().zip(still).filter(|(_, still)| **still).map(|(height, _)| height);
        percentile(held.filter(|&height| height < lowest + 2.0 * NEAR_FLOOR), 0.35).unwrap_or(lowest)
    };
    let levels: Vec<f32> = feet.iter().zip(&still_ankles).map(standing_height).collect();
    let floor = floor.unwrap_or_else(|| {
        let lowest = levels.iter().copied().fold(f32::MAX, f32::min);
        let grounded = || levels.iter().filter(|&&level| level < lowest + NEAR_FLOOR);
        grounded().sum::<f32>() / grounded().count().max(1) as f32
    });

    let stance = |((foot, still_ankle), level): ((&FootPath, &Vec<bool>), &f32)| {
        let standing = floor + foot.rest_height;
        let still_ball = foot.ball.as_deref().map(stillness);
        let (mut planted, mut flat) = (Vec::new(), Vec::new());
        for (frame, ankle) in foot.ankle.iter().enumerate() {
            let on_heel = still_ankle[frame] && ankle.y < standing + NEAR_FLOOR;
            let on_ball = (foot.ball.as_ref().zip(still_ball.as_ref()))
                .map(|(ball, still)| still[frame] && ball[frame].y < standing + 0.5 * NEAR_FLOOR);
            planted.push(on_heel || on_ball == Some(true));
            if on_heel && on_ball != Some(false) && ankle.y < level + foot.rest_height + HEEL_DOWN {
                flat.push(frame);
            }
        }
        flip_short_runs(&mut planted, false, SHORTEST_STEP * rate);
        flip_short_runs(&mut planted, true, SHORTEST_STANCE * rate);
        // A keyed run may sweep a foot back faster than its travel, so that it is never still.
        if drift != Vec3::ZERO && !planted.contains(&true) {
            let is_sweeping = |(ankle, velocity): (&Vec3, Vec3)| {
                ankle.y < standing + NEAR_FLOOR && velocity.dot(drift) < 0.0
            };
            planted = foot.ankle.iter().zip(velocities(&foot.ankle, rate)).map(is_sweeping).collect();
        }
        Stance { contacts: eased(&planted, rate), flat }
    };
    Ground { floor, stances: feet.iter().zip(&still_ankles).zip(&levels).map(stance).collect() }
}

/// Flips each run of `value` that is shorter than `least` frames, unless the clip's end cuts it short.
fn flip_short_runs(flags: &mut [bool], value: bool, least: f32) {
    let mut runs: Vec<&mut [bool]> = flags.chunk_by_mut(|a, b| a == b).collect();
    runs.pop();
    for run in runs.into_iter().skip(1).filter(|run| run[0] == value && (run.len() as f32) < least) {
        run.fill(!value);
    }
}

/// 1 while planted, falling to 0 on either side. `rate` is in frames a second.
pub(crate) fn eased(planted: &[bool], rate: f32) -> Vec<f32> {
    let fall = 1.0 / (EASE * rate).max(1.0);
    let mut contacts: Vec<f32> = planted.iter().map(|&planted| f32::from(planted)).collect();
    for frame in 1..contacts.len() {
        contacts[frame] = contacts[frame].max(contacts[frame - 1] - fall);
    }
    for frame in (1..contacts.len()).rev() {
        contacts[frame - 1] = contacts[frame - 1].max(contacts[frame] - fall);
    }
    contacts
}
