//! A camera that orbits a point or an actor.

use std::f32::consts::FRAC_PI_2;

use glam::camera::rh::{proj::directx, view};
use glam::{EulerRot, Mat3, Mat4, Quat, Vec2, Vec3};
use legwork_skeleton::Frame;

use crate::{Actor, Show};

/// Half the height of the view at a distance of 1: a lens of 35 degrees, which hardly distorts a body.
pub(crate) const HALF_HEIGHT: f32 = 0.315;
/// Radians for a drag across the height of the view.
const TURN: f32 = 4.0;
/// Seconds either side over which a followed actor is averaged: the camera must not share its bob.
const STEADYING: f64 = 0.4;
/// How far away an actor is framed from, in its radii. It then fills a little over half the height.
const FRAMING: f32 = 4.6;
/// From the front left and a little above, in radians.
const THREE_QUARTERS: Vec2 = Vec2::new(0.95, 0.38);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Mount {
    /// It stays where it is.
    Free,
    /// It moves with the actor, and stays upright.
    #[default]
    Follow,
    /// It turns with the actor too, so a wall looks like a floor.
    Ride,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Camera {
    pub mount: Mount,
    /// Where the actor was last seen, and how the camera is turned with it.
    anchor: Frame,
    /// From the anchor to the point looked at, in the anchor's space.
    offset: Vec3,
    /// Round the anchor's up from its +Z, and above its horizon, in radians.
    angles: Vec2,
    pub distance: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            mount: Mount::Follow,
            anchor: Frame::IDENTITY,
            offset: Vec3::ZERO,
            angles: THREE_QUARTERS,
            distance: 10.0,
        }
    }
}

impl Camera {
    pub fn target(&self) -> Vec3 {
        self.anchor.transform_point(self.offset)
    }

    /// It looks along its own -Z.
    pub fn rotation(&self) -> Quat {
        self.anchor.rotation * Quat::from_euler(EulerRot::YXZ, self.angles.x, -self.angles.y, 0.0)
    }

    pub fn eye(&self) -> Vec3 {
        self.target() + self.rotation() * Vec3::Z * self.distance
    }

    /// From level space, less the eye's position, to clip space. Leaving the eye out keeps f32 exact far from zero.
    pub fn projection(&self, aspect: f32) -> Mat4 {
        let lens =
            directx::perspective_infinite(2.0 * libm::atanf(HALF_HEIGHT), aspect, self.distance * 0.03);
        lens * view::look_to_mat4(Vec3::ZERO, self.rotation() * Vec3::NEG_Z, self.rotation() * Vec3::Y)
    }

    /// The direction through a place in the view, given rightwards and downwards from its middle, in heights.
    pub fn ray(&self, place: Vec2) -> Vec3 {
        self.rotation() * (place * Vec2::new(2.0, -2.0) * HALF_HEIGHT).extend(-1.0).normalize()
    }

    /// `drag` is rightwards and downwards, in heights of the view.
    pub fn orbit(&mut self, drag: Vec2) {
        self.angles = Vec2::new(
            self.angles.x - drag.x * TURN,
            (self.angles.y + drag.y * TURN).clamp(-FRAC_PI_2, FRAC_PI_2),
        );
    }

    /// What is at the target stays under the pointer.
    pub fn pan(&mut self, drag: Vec2) {
        let shift = (drag * Vec2::new(-2.0, 2.0) * HALF_HEIGHT * self.distance).extend(0.0);
        self.offset += self.anchor.rotation.inverse() * self.rotation() * shift;
    }

    pub fn zoom(&mut self, doublings: f32) {
        self.distance = (self.distance * libm::exp2f(-doublings)).clamp(1e-4, 1e6);
    }

    /// Keeps up with an actor. It depends on the frame alone, so scrubbing and playing give the same view.
    pub fn track(&mut self, show: &Show, actor: &Actor, frame: usize) {
        let steady = steadied(show, actor, frame);
        match self.mount {
            Mount::Free => {}
            Mount::Follow => self.anchor = Frame::new(steady.position, Quat::IDENTITY),
            Mount::Ride => self.anchor = steady,
        }
    }

    /// Fills the view with an actor, from the present direction.
    pub fn frame_actor(&mut self, show: &Show, actor: &Actor, frame: usize) {
        self.anchor.position = steadied(show, actor, frame).position;
        (self.offset, self.distance) = (Vec3::ZERO, actor.radius * FRAMING);
    }

    /// Turns to look at an actor from `angles`, counted from its front and its horizon.
    pub fn look_from(&mut self, angles: Option<Vec2>, show: &Show, actor: &Actor, frame: usize) {
        self.track(show, actor, frame);
        let (body, angles) = (steadied(show, actor, frame).rotation, angles.unwrap_or(THREE_QUARTERS));
        let turn =
            self.anchor.rotation.inverse() * body * Quat::from_euler(EulerRot::YXZ, angles.x, -angles.y, 0.0);
        let (back, right) = (turn * Vec3::Z, turn * Vec3::X);
        // Straight down, the direction alone does not say which way is right.
        let yaw =
            if back.y.abs() > 0.99 { libm::atan2f(-right.z, right.x) } else { libm::atan2f(back.x, back.z) };
        self.angles = Vec2::new(yaw, libm::asinf(back.y.clamp(-1.0, 1.0)));
    }

    /// Lets go of the actor, and shows the whole of a box.
    pub fn frame_bounds(&mut self, min: Vec3, max: Vec3) {
        (self.mount, self.anchor, self.offset) =
            (Mount::Free, Frame::new(min.midpoint(max), Quat::IDENTITY), Vec3::ZERO);
        self.distance = (min.distance(max) / 2.0 / HALF_HEIGHT).max(1e-3);
    }
}

/// At an actor's pelvis, with +Y away from its surface and +Z the way it faces, averaged over a moment.
fn steadied(show: &Show, actor: &Actor, frame: usize) -> Frame {
    let (reach, here) = (show.frame_at(STEADYING), actor.pelvis(frame));
    let (mut shift, mut left, mut up, mut total) = (Vec3::ZERO, Vec3::ZERO, Vec3::ZERO, 0.0);
    for other in actor.around(frame, reach) {
        let (pelvis, weight) = (
            actor.at(other).joint(actor.rig().pelvis()),
            (reach + 1).saturating_sub(other.abs_diff(frame)).max(1) as f32,
        );
        shift += (pelvis.position - here) * weight;
        left += pelvis.rotation * Vec3::X * weight;
        up += actor.at(other).up() * weight;
        total += weight;
    }
    let up = up.normalize_or(Vec3::Y);
    let left = left.reject_from_normalized(up).normalize_or(up.any_orthonormal_vector());
    Frame::new(here + shift / total, Quat::from_mat3(&Mat3::from_cols(left, up, left.cross(up))))
}
