//! One ragdoll's bodies and joints in the physics world.

use std::sync::Arc;

use glam::Vec3;
use legwork_skeleton::{Frame, LimbKind, NodeKind};
use legwork_surface::Surface;
use rapier3d::math::Pose;
use rapier3d::prelude::{
    ActiveHooks, ColliderBuilder, GenericJoint, ImpulseJointHandle, JointAxesMask, MassProperties,
    PhysicsWorld, RigidBodyBuilder, RigidBodyHandle,
};

use crate::contacts::Tag;
use crate::guide::Guide;
use crate::joint::{Aim, EARTH, Socket, hand};
use crate::order::normalized;
use crate::settle::{Settling, TRAVEL_DAMPING};
use crate::{BodyParts, Part, Physicalize};

/// In body sizes: the least radius of gyration. A thin bone would otherwise spin about its own length
/// faster than its limits can answer.
const LEAST_GYRATION: f32 = 0.08;
/// In body sizes: the distance from a blow at which a part takes half of it.
const BLOW_REACH: f32 = 0.5;
/// In body sizes: how far back from a face a part is put that went through it.
const SET_BACK: f32 = 0.002;
/// The share of its friction that a body loses once it is held up. Feet that lag their animation would
/// otherwise catch, and be dragged behind.
const HELD_SLIP: f32 = 0.85;

pub(crate) struct Doll {
    pub body: Arc<BodyParts>,
    pub guide: Guide,
    strength: f32,
    hold: f32,
    /// One per part. Those that the animation still moves are kinematic.
    bodies: Vec<RigidBodyHandle>,
    /// Of each loose part that has a parent.
    sockets: Vec<(usize, ImpulseJointHandle, Socket)>,
    hand: Option<(RigidBodyHandle, ImpulseJointHandle)>,
    is_new: bool,
    settling: Settling,
    /// Of every solid, after the last step.
    centres: Vec<Vec3>,
    /// The ball within which the level has been fetched.
    pub fetched: (Vec3, f32),
}

fn pose(frame: Frame) -> Pose {
    Pose::from_parts(frame.position, frame.rotation)
}

/// From one frame to the next, in the level's space, as a scaled axis.
fn turned(from: Frame, to: Frame) -> Vec3 {
    let turn = to.rotation * from.rotation.conjugate();
    let (sine, axis) = (turn.xyz().length(), turn.xyz().normalize_or_zero() * turn.w.signum());
    axis * 2.0 * libm::atan2f(sine, turn.w.abs())
}

/// For each joint, whether it is in one of `nodes` or hangs from one.
fn taken_joints(body: &BodyParts, nodes: &[usize]) -> Vec<bool> {
    let mut taken = vec![false; body.owners.len()];
    for chain in body.rig.chains().iter().filter(|chain| nodes.is_empty() || nodes.contains(&chain.node)) {
        chain.joints.iter().for_each(|&joint| taken[joint] = true);
    }
    for &(joint, carrier) in &body.tree {
        // What no part carries, such as a root on the ground, stays where it was while the whole body falls.
        taken[joint] |= taken[carrier.unwrap_or(body.rig.pelvis())];
    }
    taken
}

fn mass_properties(part: &Part, size: f32) -> MassProperties {
    let squares = part.solids[0].size * part.solids[0].size;
    let gyration = (Vec3::splat(squares.element_sum()) - squares) / 14.0;
    // A sword weighs nothing, but a hand with no inertia to match it could not be levered up by it.
    let props = part.solids[1..].iter().map(|prop| prop.centre.length() + prop.size.length() / 2.0);
    let least = props.map(|reach| reach / 2.0).fold(LEAST_GYRATION * size, f32::max);
    let least = (least * least).max(gyration.max_element() / 3.0);
    let inertia = gyration.max(Vec3::splat(least)) * part.mass;
    MassProperties::with_principal_inertia_frame(part.centre(), part.mass, inertia, part.axes)
}

impl Doll {
    pub fn new(
        world: &mut PhysicsWorld,
        index: usize,
        body: Arc<BodyParts>,
        order: &Physicalize,
        [before, now]: [Vec<Frame>; 2],
        seconds: f32,
    ) -> Self {
        let guide = Guide::new(taken_joints(&body, &order.nodes), now, order.is_driven());
        let centre = |part: &Part, frames: &[Frame]| frames[part.joint].transform_point(part.centre());
        let struck = order.struck.map(|node| {
            let joints =
                body.rig.chains().iter().filter(|chain| chain.node == node).flat_map(|it| &it.joints);
            let parts = joints.filter_map(|&joint| Some(&body.parts[body.owners[joint]?]));
            parts.map(|part| centre(part, &guide.after)).collect::<Vec<_>>()
        });
        let rate = if seconds > 0.0 { seconds.recip() } else { 0.0 };

        let (mut bodies, mut centres) = (Vec::new(), Vec::new());
        for (number, part) in body.parts.iter().enumerate() {
            let (frame, at) = (guide.after[part.joint], centre(part, &guide.after));
            let far = struck.iter().flatten().map(|point| point.distance(at)).reduce(f32::min).unwrap_or(0.0);
            let far = far / (BLOW_REACH * body.size);
            let builder = if guide.taken[part.joint] {
                RigidBodyBuilder::dynamic()
                    .linvel((at - centre(part, &before)) * rate + order.impulse / (1.0 + far * far))
                    .angvel(turned(before[part.joint], frame) * rate)
                    .angular_damping(part.damping * body.tempo)
                    .linear_damping(part.damping * body.tempo * TRAVEL_DAMPING)
                    .additional_mass_properties(mass_properties(part, body.size))
            } else {
                RigidBodyBuilder::kinematic_position_based()
            };
            let handle = world.insert_body(builder.pose(pose(frame)));
            for solid in &part.solids {
                let collider = ColliderBuilder::new(solid.shape.clone())
                    .position(Pose::from_rotation(part.axes) * solid.pose())
                    .density(0.0)
                    .friction(part.friction)
                    .restitution(part.bounce)
                    .active_hooks(ActiveHooks::FILTER_CONTACT_PAIRS | ActiveHooks::MODIFY_SOLVER_CONTACTS)
                    .user_data(Tag { doll: index, part: number, is_prop: solid.is_prop }.pack());
                world.insert_collider(collider, Some(handle));
                centres.push(frame.transform_point(part.axes * solid.centre));
            }
            bodies.push(handle);
        }

        let mut sockets = Vec::new();
        for (number, part) in body.parts.iter().enumerate().filter(|(_, part)| guide.taken[part.joint]) {
            let Some(parent) = part.parent else { continue };
            let frames = [body.parts[parent].joint, part.joint].map(|joint| guide.after[joint]);
            let turn = part.turn(frames[0].rotation, frames[1].rotation);
            let mut socket = Socket::new(part, turn);
            let mut joint = GenericJoint::new(JointAxesMask::LOCKED_SPHERICAL_AXES);
            socket.update(
                &mut joint,
                part,
                turn,
                &Aim { frames, spin: Vec3::ZERO, strength: 0.0 },
                body.size,
            );
            sockets.push((number, world.insert_impulse_joint(bodies[parent], bodies[number], joint), socket));
        }
        let [strength, hold] = [order.strength, order.hold].map(|share| share.clamp(0.0, 1.0));
        Self {
            body,
            guide,
            strength,
            hold,
            bodies,
            sockets,
            hand: None,
            is_new: true,
            settling: Settling::default(),
            centres,
            fetched: (Vec3::ZERO, 0.0),
        }
    }

    pub fn remove(self, world: &mut PhysicsWorld) {
        for handle in self.bodies.into_iter().chain(self.hand.map(|hand| hand.0)) {
            world.remove_body(handle);
        }
    }

    /// Wakes it, and has the level round it fetched again, since that has changed.
    pub fn disturb(&mut self, world: &mut PhysicsWorld) {
        self.fetched.1 = 0.0;
        self.settling.stir();
        self.bodies.iter().for_each(|&body| world.wake_up(body, true));
    }

    pub fn size(&self) -> f32 {
        self.body.size
    }

    /// Whether it has yet to take a step.
    pub fn is_new(&self) -> bool {
        self.is_new
    }

    /// Call it after each step.
    pub fn finish_step(&mut self, world: &mut PhysicsWorld, level: &dyn Surface) {
        self.is_new = false;
        if self.is_asleep(world) {
            // Whatever wakes it finds it loose again.
            self.settling.stir();
        } else {
            self.keep_out(world, level);
            let (weight, seconds) = (world.gravity.length() / EARTH, world.integration_parameters.dt);
            self.settling.update(&mut world.bodies, &self.body, &self.bodies, weight, seconds);
        }
    }

    /// Puts back any solid whose centre has been whipped through a face. Faces are two-sided, so its
    /// contacts would hold it on the wrong side for good.
    fn keep_out(&mut self, world: &mut PhysicsWorld, level: &dyn Surface) {
        let (pelvis, mut centres) = (self.centres[0], self.centres.iter_mut());
        for (part, &handle) in self.body.parts.iter().zip(&self.bodies) {
            for (solid, last) in part.solids.iter().zip(&mut centres) {
                let mut now = world.bodies[handle].position().transform_point(part.axes * solid.centre);
                let crossing = self.guide.taken[part.joint].then(|| level.cast(*last, now)).flatten();
                // One that began behind a face is free to come out to the body's side.
                if let Some(hit) = crossing.filter(|hit| hit.normal.dot(pelvis - hit.point) > 0.0) {
                    let back = hit.normal * (hit.normal.dot(hit.point - now) + SET_BACK * self.body.size);
                    let rigid = &mut world.bodies[handle];
                    rigid.set_translation(rigid.translation() + back, false);
                    rigid.set_linvel(
                        rigid.linvel() - hit.normal * hit.normal.dot(rigid.linvel()).min(0.0),
                        false,
                    );
                    now += back;
                }
                *last = now;
            }
        }
    }

    /// What its friction is multiplied by.
    pub fn grip(&self) -> f32 {
        1.0 - HELD_SLIP * (2.0 * self.guide.tensed(self.hold)).min(1.0)
    }

    /// Whether physics moves a part.
    pub fn is_loose(&self, part: usize) -> bool {
        self.guide.taken[self.body.parts[part].joint]
    }

    pub fn parts_meet(&self, a: usize, b: usize) -> bool {
        let kind = |part: usize| self.body.rig.nodes()[self.body.parts[part].node].kind;
        // An animated leg cannot give way, so it would crush a limp one against the ground.
        let crushes = self.is_loose(a) != self.is_loose(b)
            && [a, b].iter().all(|&part| kind(part) == NodeKind::Limb(LimbKind::Leg));
        !crushes && !self.body.overlaps[a * self.bodies.len() + b]
    }

    pub fn is_asleep(&self, world: &PhysicsWorld) -> bool {
        (0..self.bodies.len())
            .all(|part| !self.is_loose(part) || world.bodies[self.bodies[part]].is_sleeping())
    }

    /// A ball round it, and the speed of its fastest point.
    pub fn extent(&self, world: &PhysicsWorld) -> (Vec3, f32, f32) {
        let centre = world.bodies[self.bodies[0]].translation();
        let (mut radius, mut speed) = (0.0f32, 0.0f32);
        for (part, &handle) in self.body.parts.iter().zip(&self.bodies) {
            let rigid = &world.bodies[handle];
            let reaches = part.solids.iter().map(|solid| solid.centre.length() + solid.size.length() / 2.0);
            let reach = reaches.fold(0.0, f32::max);
            radius = radius.max(rigid.translation().distance(centre) + reach);
            speed = speed.max(rigid.linvel().length() + rigid.angvel().length() * reach / 2.0);
        }
        (centre, radius, speed)
    }

    /// Sets the aims for a step that ends `share` of the way through a frame of `seconds`.
    pub fn steer(&mut self, world: &mut PhysicsWorld, share: f32, seconds: f32) {
        let (body, guide) = (&*self.body, &self.guide);
        let stirs = guide.is_moving() && (guide.before != guide.after || guide.progress().is_some());
        if stirs {
            self.settling.stir();
        } else if self.is_asleep(world) {
            return;
        }
        let aim = |joint: usize| guide.before[joint].lerp(guide.after[joint], share);
        let spin = |joint: usize| turned(guide.before[joint], guide.after[joint]) / seconds;
        for (part, &handle) in
            body.parts.iter().zip(&self.bodies).filter(|(part, _)| !guide.taken[part.joint])
        {
            world.bodies[handle].set_next_kinematic_position(pose(aim(part.joint)));
        }

        let strength = guide.tensed(self.strength);
        for (number, handle, socket) in &mut self.sockets {
            let part = &body.parts[*number];
            let Some(parent) = part.parent else { continue };
            let [above, own] = [parent, *number].map(|part| *world.bodies[self.bodies[part]].rotation());
            let carrier = body.parts[parent].joint;
            let frames = [aim(carrier), aim(part.joint)];
            let aim = Aim { frames, spin: spin(part.joint) - spin(carrier), strength };
            if let Some(joint) = world.impulse_joints.get_mut(*handle, stirs) {
                socket.update(&mut joint.data, part, part.turn(above, own), &aim, body.size);
            }
        }

        let (pelvis, hold) = (&body.parts[0], guide.tensed(self.hold));
        if hold > 0.0 && guide.taken[pelvis.joint] {
            let grip = hand(pelvis, body.mass(), body.size, hold);
            let (leader, joint) = *self.hand.get_or_insert_with(|| {
                let start = pose(guide.before[pelvis.joint]);
                let leader = world.insert_body(RigidBodyBuilder::kinematic_position_based().pose(start));
                (leader, world.insert_impulse_joint(leader, self.bodies[0], grip))
            });
            world.bodies[leader].set_next_kinematic_position(pose(aim(pelvis.joint)));
            world.impulse_joints.get_mut(joint, stirs).into_iter().for_each(|joint| joint.data = grip);
        }
    }

    /// Where physics has a joint, in the level's space.
    pub fn frame(&self, world: &PhysicsWorld, joint: usize) -> Frame {
        let aim = &self.guide.after;
        let Some(part) = self.body.owners[joint].filter(|&part| self.is_loose(part)) else {
            return aim[joint];
        };
        let rigid = world.bodies[self.bodies[part]].position();
        let ride = aim[self.body.parts[part].joint].inverse() * aim[joint];
        normalized(Frame::new(rigid.translation, rigid.rotation) * ride)
    }
}
