//! Makes a motion's last frame its first.

use std::ops::{Add, Mul, Sub};

use glam::{Quat, Vec3};
use legwork_skeleton::Frame;

use crate::math::beside;
use crate::{Motion, ShapeChannel};

/// In radians: a cycle that turns less than this, 15 degrees, was meant to go straight. Left as it is,
/// it would walk in a circle.
const STRAIGHT: f32 = 0.26;
/// In leg lengths: a cycle that gets no further than this was meant to stay where it is.
const NOWHERE: f32 = 0.05;
/// In seconds: how long a contact takes to fade on either side of the seam.
const CONTACT_EASE: f32 = 0.12;

impl Motion {
    /// The same motion, ending exactly as it begins. What its ends differ by is spread over its whole
    /// length. If it goes nearly straight, its travel is made straight and steady.
    pub fn closed(&self) -> Self {
        let mut motion = self.clone();
        if self.frame_count() < 2 {
            return motion;
        }
        motion.straighten();
        close_frames(&mut motion.hips);
        motion.loose.iter_mut().for_each(|track| close_frames(&mut track.keys));
        for ShapeChannel { weights, .. } in &mut motion.shapes {
            // A shape looks broken beyond the weights it was animated with, and most of all below zero.
            let [least, most] =
                [f32::min, f32::max].map(|pick| weights.iter().copied().fold(weights[0], pick));
            close(weights.iter_mut());
            weights.iter_mut().for_each(|weight| *weight = weight.clamp(least, most));
        }
        for track in motion.tracks_mut() {
            close(track.keys.iter_mut().map(|key| &mut key.reach));
            close(track.keys.iter_mut().map(|key| &mut key.stretch));
            close(track.keys.iter_mut().map(|key| &mut key.shift));
            close(track.keys.iter_mut().map(|key| &mut key.weight));
            track.keys.iter_mut().for_each(|key| key.weight = key.weight.clamp(0.0, 1.0));
            close_turns(track.keys.iter_mut().map(|key| &mut key.end));
            let bones = track.bones();
            for bone in 0..bones {
                close_turns(track.turns.iter_mut().skip(bone).step_by(bones));
                close(track.slides.iter_mut().skip(bone).step_by(bones));
            }
        }
        for foot in motion.channels.iter_mut().filter_map(|channel| channel.foot.as_mut()) {
            close(foot.positions.iter_mut());
            let last = foot.contacts.len() - 1;
            let seam = foot.contacts[0].max(foot.contacts[last]);
            for (frame, contact) in foot.contacts.iter_mut().enumerate() {
                *contact = contact.max(seam - frame.min(last - frame) as f32 / (CONTACT_EASE * self.rate));
            }
        }
        motion
    }

    /// Moves any unevenness of travel into the hips and feet, which stay where they were in the world.
    fn straighten(&mut self) {
        let last = self.frame_count() - 1;
        let whole = self.travel[last];
        let yaw = |direction: Vec3| libm::atan2f(direction.x, direction.z);
        let turn = yaw(whole.rotation * Vec3::Z);
        if self.travel.iter().any(|step| yaw(step.rotation * Vec3::Z).abs() > STRAIGHT) {
            return;
        }
        let goes = whole.position.length() > NOWHERE;
        let forwards = goes && (yaw(whole.position) - turn / 2.0).abs() < STRAIGHT;
        let facing = Quat::from_rotation_y(if forwards { yaw(whole.position) } else { turn / 2.0 });
        let way = match (goes, forwards) {
            (false, _) => Vec3::ZERO,
            (true, true) => Vec3::Z * whole.position.length(),
            (true, false) => facing.conjugate() * whole.position,
        };
        let facing = Frame::new(Vec3::ZERO, facing);
        for frame in 0..=last {
            let steady = Frame::new(way * (frame as f32 / last as f32), Quat::IDENTITY);
            let change = (facing * steady).inverse() * self.travel[frame];
            (self.travel[frame], self.hips[frame]) = (steady, change * self.hips[frame]);
            for foot in self.channels.iter_mut().filter_map(|channel| channel.foot.as_mut()) {
                foot.positions[frame] = change.transform_point(foot.positions[frame]);
            }
        }
        self.start = self.start * facing;
    }
}

/// Brings both ends half way to each other, so that neither strays far from the clip.
fn meet<'a, T: Copy + 'a>(series: impl Iterator<Item = &'a mut T>, shift: impl Fn([T; 2], f32, T) -> T) {
    let mut series: Vec<&mut T> = series.collect();
    let Some(last) = series.len().checked_sub(1).filter(|&last| last > 0) else { return };
    let ends = [*series[0], *series[last]];
    for (frame, value) in series.iter_mut().enumerate() {
        **value = shift(ends, frame as f32 / last as f32 - 0.5, **value);
    }
    *series[last] = *series[0];
}

fn close<'a, T>(series: impl Iterator<Item = &'a mut T>)
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T> + 'a,
{
    meet(series, |[first, last], share, value| value + (first - last) * share);
}

fn close_turns<'a>(series: impl Iterator<Item = &'a mut Quat>) {
    meet(series, |[first, last], share, turn| {
        let gap = beside(first * last.conjugate(), Quat::IDENTITY).to_scaled_axis();
        (Quat::from_scaled_axis(gap * share) * turn).normalize()
    });
}

fn close_frames(frames: &mut [Frame]) {
    close(frames.iter_mut().map(|frame| &mut frame.position));
    close_turns(frames.iter_mut().map(|frame| &mut frame.rotation));
}
