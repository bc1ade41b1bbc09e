//! A walker's state, written as a posture.

use glam::Quat;
use legwork_skeleton::{Frame, NodeKind};

use super::Walker;
use crate::body::LegShape;
use crate::limb::{Kept, Limb};
use crate::math::last_bone_axes;
use crate::upper_body::Cues;

impl Walker {
    pub(super) fn write_posture(&mut self) {
        let (rig, trunk) = (self.body.solver.rig(), &self.body.trunk);
        self.root = self.state.carriage.moved_to(-trunk.segments[0].origin.with_y(self.tuning.height));
        let (segments, root) = (&self.state.segments, self.root);
        let carrier = trunk.of_joint[rig.pelvis()];
        let offset = rig.skeleton().rest_position(rig.pelvis()) - trunk.segments[carrier].origin;
        let pelvis = segments[carrier].moved_to(offset);
        self.posture.pelvis = Frame::new(
            root.inverse_transform_point(pelvis.position),
            root.rotation.conjugate() * pelvis.rotation,
        );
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
        let (sway, cycle) = (&self.state.sway, &self.tuning.cycle);
        let stir = self.state.idle.stir(self.settings.style_for(&self.body));
        let cues = Cues {
            cycle,
            stride: sway.upper.value.x,
            nod: sway.upper.value.y,
            effort: self.state.effort,
            haste: self.state.clock.haste(),
            trailing: sway.trailing((self.body.size / self.settings.gravity).sqrt()),
            tilt: sway.tilt() + stir.tilt,
            gaze: sway.gaze,
            grade: self.state.grade,
            stir,
            is_long: trunk.bends(),
        };
        for (leg, shape) in self.state.legs.iter().zip(&self.body.legs) {
            let (limb, goal) = (&leg.now.limb, &mut self.posture.goals[shape.chain]);
            (goal.reach, goal.bend_normal, goal.shift) = (limb.reach, limb.bend_normal, limb.shift);
            (goal.weight, goal.contact) = (1.0, f32::from(u8::from(leg.is_flat())));
            if shape.segment != carrier {
                let turn = to_body * segments[shape.segment].rotation;
                (goal.reach, goal.bend_normal, goal.shift) =
                    (turn * goal.reach, turn * goal.bend_normal, turn * goal.shift);
            }
            let end = match shape.last_bone {
                _ if !shape.is_pointed => to_body * shape.rolled(cycle, segments[shape.segment], limb.foot),
                Some(rest) => to_body * last_bone_turn(shape, limb, (segments[shape.segment].rotation, rest)),
                None => continue,
            };
            goal.end = end;
            for &(toe, stays_flat) in &shape.toes {
                let end = if stays_flat && !shape.is_pointed { to_body * limb.foot.rotation } else { end };
                self.posture.turns[rig.chains()[toe].bones.clone()].fill(end);
                self.posture.goals[toe].end = end;
            }
        }
        // A hair of an arch is not worth solving for.
        let arch = sway.upper.value.z * cycle.spine_flex;
        self.body.spine.flex(
            &self.body.solver,
            if arch.abs() > 1e-3 { arch } else { 0.0 },
            &mut self.posture,
        );
        self.body.appendages.iter().for_each(|appendage| appendage.pose(rig, &cues, &mut self.posture));
    }
}

/// The turn from rest of a leg's last bone, in the world, which a pointed foot shares.
fn last_bone_turn(shape: &LegShape, limb: &Limb<Kept>, (segment, rest): (Quat, Quat)) -> Quat {
    let posed = last_bone_axes(&limb.points[..shape.point_count], segment * limb.bend_normal);
    posed.map_or(segment, |posed| posed * rest.conjugate())
}
