//! A walker's state, written as a posture.

use glam::{Quat, Vec3};
use legwork_skeleton::easing::ramp;
use legwork_skeleton::{Frame, NodeKind, Side};

use super::Walker;
use crate::body::LegShape;
use crate::limb::{Kept, Limb};
use crate::math::last_bone_axes;
use crate::upper_body::Cues;

impl Walker {
    /// How far the front left foot is ahead of the right, in leg lengths.
    fn stride(&self) -> f32 {
        let ahead = |side| {
            let on_side = self.state.legs.iter().zip(&self.body.legs).filter(|(_, shape)| shape.side == side);
            on_side
                .max_by_key(|(_, shape)| shape.rank)
                .map_or(0.0, |(leg, shape)| leg.now.limb.reach.z * shape.chain_length)
        };
        (ahead(Side::Left) - ahead(Side::Right)) / self.body.size
    }

    pub(super) fn write_posture(&mut self) {
        let (rig, trunk) = (self.body.solver.rig(), &self.body.trunk);
        let (segments, root) = (&self.state.segments, self.root());
        let carrier = trunk.of_joint[rig.pelvis()];
        let offset = rig.skeleton().rest_position(rig.pelvis()) - trunk.segments[carrier].origin;
        let pelvis = segments[carrier] * Frame::new(offset, Quat::IDENTITY);
        self.posture.pelvis = root.inverse() * pelvis;
        let to_body = pelvis.rotation.conjugate();

        if trunk.bends() {
            for (index, chain) in rig.chains().iter().enumerate().skip(1) {
                let is_spine = rig.nodes()[chain.node].kind == NodeKind::Spine;
                let turn = |joint: usize| {
                    to_body
                        * segments[if is_spine { trunk.of_joint[joint] } else { trunk.segment_of(index) }]
                            .rotation
                };
                self.posture.turns[chain.bones.clone()]
                    .iter_mut()
                    .zip(&chain.joints)
                    .for_each(|(slot, &joint)| *slot = turn(joint));
                self.posture.goals[index].end = turn(chain.joints[chain.joints.len() - 1]);
            }
        }
        // In leg lengths a beat, from a brisk walk to a gallop.
        let pace = ramp(0.5, 1.7, self.state.speed * self.style.beat / self.body.size);
        let cues = Cues { stride: self.stride(), trailing: self.state.sway.tail.value, pace };
        for ornament in &self.body.ornaments {
            let segment = to_body * segments[trunk.segment_of(ornament.chain)].rotation;
            ornament.pose(rig, &cues, segment, &mut self.posture);
        }
        for (leg, shape) in self.state.legs.iter().zip(&self.body.legs) {
            let limb = &leg.now.limb;
            let segment = segments[shape.segment].rotation;
            let is_rigid_foot = shape.drop != Vec3::ZERO || shape.sole.is_some();
            let end = to_body
                * if is_rigid_foot {
                    shape.rolled(segments[shape.segment], limb.foot)
                } else {
                    last_bone_turn(shape, limb, segment)
                };
            let goal = &mut self.posture.goals[shape.chain];
            (goal.reach, goal.bend_normal, goal.shift) =
                (limb.reach, limb.bend_normal.normalize_or(shape.bend_normal), limb.shift);
            if shape.segment != carrier {
                let turn = to_body * segment;
                (goal.reach, goal.bend_normal, goal.shift) =
                    (turn * goal.reach, turn * goal.bend_normal, turn * goal.shift);
            }
            (goal.end, goal.weight, goal.contact) = (end, 1.0, f32::from(u8::from(leg.is_planted())));
            for &(toe, stays_flat) in &shape.toes {
                let end = if stays_flat && is_rigid_foot { to_body * limb.foot.rotation } else { end };
                self.posture.turns[rig.chains()[toe].bones.clone()].fill(end);
                self.posture.goals[toe].end = end;
            }
        }
    }
}

/// The turn from rest of a leg's last bone, in the world, which a pointed foot shares.
fn last_bone_turn(shape: &LegShape, limb: &Limb<Kept>, segment: Quat) -> Quat {
    let posed = last_bone_axes(&limb.points[..shape.point_count], segment * limb.bend_normal);
    posed.zip(shape.last_bone).map_or(segment, |(posed, rest)| posed * rest.conjugate())
}
