//! Where the body will be over the next step or so, if its steering holds.

use glam::{Quat, Vec3};
use legwork_skeleton::Frame;

use crate::carriage::{Drive, Twist, intent};
use crate::context::Context;
use crate::ground::{self, Ground};

/// The braking with which a body is taken to come up to a goal, in g: that of a person who is in no hurry.
const GENTLE_BRAKING: f32 = 0.12;
/// The number of steps in a forecast.
const FORECAST_STEPS: usize = 5;
/// In radians: ground that turns by less in one of those has gone on as it was.
const STEADY: f32 = 0.05;

/// Where it is after one step of a forecast, and how far it has gone by then. That fits where a [`Frame`] has a gap.
#[derive(Clone, Copy, Debug)]
struct Stage {
    rotation: Quat,
    position: Vec3,
    travel: f32,
}

impl Stage {
    fn new(Frame { position, rotation }: Frame, travel: f32) -> Self {
        Self { rotation, position, travel }
    }

    fn frame(&self) -> Frame {
        Frame::new(self.position, self.rotation)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Forecast {
    stages: [Stage; FORECAST_STEPS + 1],
    step: f32,
    /// The time in it that is now.
    start: f32,
}

impl Forecast {
    /// A body that stays where it is.
    pub fn still(frame: Frame) -> Self {
        Self { stages: [Stage::new(frame, 0.0); FORECAST_STEPS + 1], step: 1.0, start: 0.0 }
    }

    /// A body that keeps its velocity, whatever the ground does.
    pub fn coasting(frame: Frame, twist: Twist, horizon: f32) -> Self {
        let mut forecast = Self { step: horizon / FORECAST_STEPS as f32, ..Self::still(frame) };
        for index in 1..=FORECAST_STEPS {
            forecast.advance(index, twist);
        }
        forecast
    }

    /// Runs the body's own rules ahead for `horizon` seconds.
    pub fn new(
        context: Context,
        frame: Frame,
        mut twist: Twist,
        ground: &Ground,
        mut drive: Drive,
        horizon: f32,
    ) -> Self {
        let mut forecast = Self { step: horizon / FORECAST_STEPS as f32, ..Self::still(frame) };
        let (mut ground, mut is_steady) = (*ground, false);
        let needed = 0.5 * drive.asked * drive.asked / drive.remaining.max(context.length(0.01));
        let braking = needed.max(context.acceleration(GENTLE_BRAKING));
        for index in 1..=FORECAST_STEPS {
            let (last, gone) = (forecast.stages[index - 1].frame(), forecast.stages[index - 1].travel);
            // A body that scuttles takes ground that has just gone on as it was to do so for one more step.
            if std::mem::take(&mut is_steady) {
                ground.follow(twist.linear * forecast.step);
            } else if index > 1 {
                let before = ground.normal;
                ground = ground::feel(context, last, drive.direction, drive.gate);
                is_steady = context.body.scuttles() && before.distance(ground.normal) < STEADY;
                let carried = Quat::from_rotation_arc(before, ground.normal);
                drive.direction = carried * drive.direction;
                drive.facing = drive.facing.map(|facing| carried * facing);
            }
            // The speed in the middle of a step stands for all of it.
            let (left, half) = ((drive.remaining - gone).max(0.0), 0.5 * forecast.step);
            let asked = drive.asked.min(((2.0 * braking * left).sqrt() - braking * half).max(0.0));
            let time = if index == 1 { half } else { forecast.step };
            drive.speed = Drive::speed_after(context, (drive.speed, drive.braking), asked, time)
                .min(left / forecast.step);
            twist = twist.eased(
                context,
                intent(context, last, &ground, &mut drive, forecast.step),
                2.0 * forecast.step,
            );
            // A coarse step must not jump through what a fine one would have felt in time.
            let room = ground.distance.map_or(f32::MAX, |distance| 2.0 * distance);
            twist.linear = twist.linear.clamp_length_max(room / forecast.step);
            forecast.advance(index, twist);
        }
        forecast
    }

    fn advance(&mut self, index: usize, twist: Twist) {
        let last = self.stages[index - 1];
        self.stages[index] =
            Stage::new(twist.moved(last.frame(), self.step), last.travel + twist.linear.length() * self.step);
    }

    /// The same from `time` into it, for a body that has got to `position` by then.
    pub fn resumed(&self, time: f32, position: Vec3) -> Self {
        let (expected, gone) = self.at(time);
        let shift = position - expected.position;
        let stages =
            self.stages.map(|it| Stage { position: it.position + shift, travel: it.travel - gone, ..it });
        Self { stages, start: self.start + time, ..*self }
    }

    /// The frame after `time`, and the distance travelled by then.
    pub fn at(&self, time: f32) -> (Frame, f32) {
        let place = ((self.start + time) / self.step).clamp(0.0, FORECAST_STEPS as f32);
        let index = (place as usize).min(FORECAST_STEPS - 1);
        let share = place - index as f32;
        let (from, to) = (&self.stages[index], &self.stages[index + 1]);
        (from.frame().lerp(to.frame(), share), from.travel + (to.travel - from.travel) * share)
    }
}
