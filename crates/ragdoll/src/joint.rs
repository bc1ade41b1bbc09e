//! The constraints between two parts, and between the pelvis and the hand that holds it.

use glam::{Quat, Vec3};
use legwork_skeleton::Frame;
use rapier3d::math::Pose;
use rapier3d::prelude::{GenericJoint, JointAxesMask, JointAxis, MotorModel};

use crate::parts::{Part, angles};

const ANGULAR: [JointAxis; 3] = [JointAxis::AngX, JointAxis::AngY, JointAxis::AngZ];
const LINEAR: [JointAxis; 3] = [JointAxis::LinX, JointAxis::LinY, JointAxis::LinZ];

/// In metres per second squared. Muscle and tissue are as strong as life on Earth needs, under any gravity.
pub(crate) const EARTH: f32 = 9.81;
/// The friction in a limp joint, as a share of the torque that would hold its limb out level. Unlike
/// damping, it ends a swing in a finite time.
const TISSUE: f32 = 0.1;
/// In radians per second, for a body of 1 m: a joint that turns slower than this meets less friction.
const CREEP: f32 = 0.02;
/// In radians: how far a limb that is held out level sags at full strength.
const SAG: f32 = 0.015;
/// In body sizes: how far the held pelvis sags under the whole weight at full hold.
const HOLD_SAG: f32 = 0.01;
/// In body weights: the most that the hand pulls at full hold.
const HOLD_FORCE: f32 = 4.0;

/// Where a joint should be, and how fast that is changing.
pub(crate) struct Aim {
    /// Of the parent and of the part, in the level's space.
    pub frames: [Frame; 2],
    /// Of the part against its parent, in the level's space, in radians per second.
    pub spin: Vec3,
    pub strength: f32,
}

/// A ball joint whose limits are widened just enough to let in the poses it is given, so that switching on
/// never moves anything. They close again behind it.
pub(crate) struct Socket {
    /// From the middle of the part's limits.
    least: Vec3,
    most: Vec3,
}

impl Socket {
    pub fn new(part: &Part, turn: Quat) -> Self {
        let (half, now) = (part.limits.half_range(), angles(turn));
        Self { least: now.min(-half), most: now.max(half) }
    }

    /// Readies `joint`, which is now at `turn`, for the next step.
    pub fn update(&mut self, joint: &mut GenericJoint, part: &Part, turn: Quat, aim: &Aim, size: f32) {
        let [parent, own] = aim.frames;
        let (half, now) = (part.limits.half_range(), angles(turn));
        let wanted = part.turn(parent.rotation, own.rotation);
        (self.least, self.most) = (self.least.max(now).min(-half), self.most.min(now).max(half));
        if aim.strength > 0.0 {
            (self.least, self.most) = (self.least.min(angles(wanted)), self.most.max(angles(wanted)));
        }

        let axes = part.axes * part.limits.middle();
        joint.set_local_frame1(Pose::from_parts(parent.inverse_transform_point(own.position), axes));
        joint.set_local_frame2(Pose::from_rotation(part.axes));

        let (muscle, tone) = (aim.strength * aim.strength, part.stiffness * part.stiffness);
        let load = part.moment * EARTH;
        let spring = (muscle + tone) * load / SAG;
        let goal = motor_angles(wanted) * muscle + motor_angles(part.limits.middle().conjugate()) * tone;
        let spin = (parent.rotation * axes).conjugate() * aim.spin * muscle;
        for (index, axis) in ANGULAR.into_iter().enumerate() {
            joint.set_limits(axis, [self.least[index], self.most[index]]);
            joint.set_motor_model(axis, MotorModel::ForceBased);
            if spring > 0.0 {
                // However weak the spring, its damping is no less than that of a hanging limb's swing.
                let damping = 2.0 * (spring.max(TISSUE * load) * part.inertia).sqrt();
                let [goal, spin] = [goal, spin].map(|sum| sum[index] / (muscle + tone));
                joint.set_motor(axis, goal, spin, spring, damping);
                joint.set_motor_max_force(axis, f32::MAX);
            } else {
                joint.set_motor(axis, 0.0, 0.0, 0.0, TISSUE * load * size.sqrt() / CREEP);
                joint.set_motor_max_force(axis, TISSUE * load);
            }
        }
    }
}

/// The solver's motors measure a turn by sines, where its limits use tangents.
fn motor_angles(turn: Quat) -> Vec3 {
    (turn.xyz() * turn.w.signum()).map(|sine| 2.0 * libm::asinf(sine.clamp(-1.0, 1.0)))
}

/// Springs from a body that follows the animation to the pelvis of a ragdoll of `mass`.
pub(crate) fn hand(pelvis: &Part, mass: f32, size: f32, hold: f32) -> GenericJoint {
    let mut joint = GenericJoint::new(JointAxesMask::empty());
    let grip = hold * hold * EARTH;
    let linear = (LINEAR, mass, grip * mass / (HOLD_SAG * size), grip * mass);
    let angular = (ANGULAR, pelvis.inertia, grip * pelvis.moment / SAG, grip * pelvis.moment);
    for (axes, inertia, spring, load) in [linear, angular] {
        for axis in axes.into_iter().filter(|_| hold > 0.0) {
            joint.set_motor_model(axis, MotorModel::ForceBased);
            joint.set_motor(axis, 0.0, 0.0, spring, 2.0 * (spring * inertia).sqrt());
            joint.set_motor_max_force(axis, HOLD_FORCE * load);
        }
    }
    joint
}
