//! Fits a motion to a rig. All the work of retargeting happens here, once.

mod clasp;
mod effectors;
mod fingers;
mod hips;
mod limb;
mod plan;
mod stance;
mod strand;

use glam::{Quat, Vec3};
use legwork_posture::{Goal, Posture, Solver};
use legwork_skeleton::{ChainPart, Frame, LimbKind, NodeKind, Rig, RigChain};

use crate::convert::hips_centre;
use crate::math::beside;
use crate::variant::Variants;
use crate::{Mapping, Motion, MotionError, Replay};
use clasp::Clasp;
#[cfg(feature = "serde")]
pub(crate) use plan::FARTHEST_OFFSET;
use plan::{Fit, Plan};

/// The share of its resting height by which the tip of a wing or tail that nothing drives may sink.
const TIP_SINK: f32 = 0.7;

impl Replay {
    /// Fits each channel of `motion` to the node of `solver`'s rig that `mapping` gives it.
    ///
    /// Every chain is left with a shape that already meets its goal, so replay needs no IK.
    pub fn bind(motion: &Motion, solver: &Solver, mapping: &Mapping) -> Result<Self, MotionError> {
        let rig = solver.rig();
        plan::check(motion, rig, mapping)?;
        let swung = hips::swung_by_pelvis(motion, rig);
        let variants = Variants::new(swung.as_ref().unwrap_or(motion), mapping);
        let plan = Plan::new(&variants, rig, mapping);
        let (motion, carriage) = (plan.lead, plan.carriage);
        let strided = |frame: Frame| Frame::new(frame.position * mapping.stride(), frame.rotation);
        let sized = |frame: Frame| Frame::new(frame.position * plan.scale, frame.rotation);
        let mut replay = Self::empty(motion.rate, sized(motion.start));
        let mut body = Body {
            solver,
            posture: Posture::rest(rig),
            joint_turns: vec![Quat::IDENTITY; rig.skeleton().len()],
            scale: plan.scale,
            scales: plan.scales,
            hips: Frame::IDENTITY,
            sway: Vec3::ZERO,
            nudges: vec![Vec3::ZERO; rig.chains().len()],
            rest_hips: hips_centre(rig, |joint| rig.skeleton().rest_position(joint)),
        };
        if plan.fits.iter().any(|(_, fit)| matches!(fit, Fit::Copy(track) if !track.slides.is_empty())) {
            body.posture.slides = vec![Vec3::ZERO; rig.bone_count()];
        }
        if !plan.loose.is_empty() {
            body.posture.riders = vec![Frame::IDENTITY; rig.riders().len()];
        }
        let mut unweighted =
            vec![0.0; if mapping.shape_links().is_empty() { 0 } else { rig.shapes().count() }];
        for (index, (_, shape)) in rig.shapes().enumerate() {
            if mapping.shape_links().iter().any(|link| link.shape == index) {
                unweighted[index] = -shape.rest;
                replay.driven_shapes.push(index);
            }
        }
        let stances = plan
            .fits
            .iter()
            .filter_map(|(_, fit)| if let Fit::Limb(limb) = fit { limb.stance() } else { None });
        let sway = stance::sway(&stances.collect::<Vec<_>>(), motion);
        // On the clip's own skeleton hands meet already, and are left exactly as they were keyed.
        let is_copy = plan.fits.iter().all(|(_, fit)| matches!(fit, Fit::Copy(_)));
        let mut clasps = Clasp::all(&variants, rig, mapping);
        clasps.retain(|clasp| !(is_copy && clasp.has_same_shoulders()));
        for (frame, hips) in motion.hips.iter().enumerate() {
            body.sway = sway[frame];
            body.posture.pelvis = Frame::new(Vec3::ZERO, carriage.rotation * hips.rotation);
            body.hips = Frame::new(
                hips.position * plan.scales + carriage.position + body.sway,
                body.posture.pelvis.rotation,
            );
            // The trunk first: where the pelvis goes depends on where the trunk leaves the hips.
            let (trunk, limbs) = plan.fits.split_at(plan.trunk);
            trunk.iter().for_each(|(chain, fit)| body.pose(*chain, fit, frame));
            for (chain, fit) in limbs {
                let shift = if let Fit::Copy(track) = fit { track.keys[frame].shift } else { Vec3::ZERO };
                body.posture.goals[*chain].shift = shift * plan.scale;
            }
            body.posture.pelvis.position = plan.hips_offset + body.hips.position - body.hips_centre();
            limbs.iter().for_each(|(chain, fit)| body.pose(*chain, fit, frame));
            for clasp in &clasps {
                let Some(nudges) = clasp.nudges(&body, frame) else { continue };
                for (arm, nudge) in clasp.chains.into_iter().zip(nudges) {
                    let node = rig.chains()[arm].node;
                    let is_own = |it: usize| it == node || rig.nodes()[it].parent == Some(node);
                    body.nudges[arm] = nudge;
                    for (chain, fit) in limbs.iter().filter(|(chain, _)| is_own(rig.chains()[*chain].node)) {
                        body.pose(*chain, fit, frame);
                    }
                    body.nudges[arm] = Vec3::ZERO;
                }
            }
            for &(chain, contacts) in &plan.contacts {
                body.posture.goals[chain].contact = contacts[frame];
            }
            for &(rider, keys) in &plan.loose {
                body.posture.riders[rider] = sized(keys[frame]);
            }
            body.posture.shape_weights.clone_from(&unweighted);
            for link in mapping.shape_links() {
                let weight = variants.plain().shapes[link.channel].weights[frame];
                body.posture.shape_weights[link.shape] += link.gain * weight;
            }
            replay.push(sized(strided(motion.travel[frame])), &body.posture);
        }
        Ok(replay)
    }
}

/// The target, as one frame is being fitted.
struct Body<'a> {
    solver: &'a Solver,
    posture: Posture,
    /// The body-space turn of each joint whose chain is done.
    joint_turns: Vec<Quat>,
    /// Metres per unit of the motion.
    scale: f32,
    /// The same along each axis, for the hips and for feet that are measured on the ground.
    scales: Vec3,
    /// The source's hips as the target takes them: scaled, and with the pelvis's offsets.
    hips: Frame,
    /// The part of the hips' place that gives way to planted feet. Lifted feet go along with it.
    sway: Vec3,
    /// For each chain, how far its end is moved from where its fit has it, in body space and metres.
    nudges: Vec<Vec3>,
    /// The centre of the target's hips at rest.
    rest_hips: Vec3,
}

impl<'a> Body<'a> {
    fn rig(&self) -> &'a Rig {
        self.solver.rig()
    }

    fn hips_centre(&self) -> Vec3 {
        let legs = self.rig().legs();
        let hips = legs.iter().map(|leg| self.solver.chain_root(&self.posture, leg.chain));
        hips.sum::<Vec3>() / legs.len().max(1) as f32
    }

    fn carrier_turn(&self, chain: &RigChain) -> Quat {
        chain.anchor.map_or(Quat::IDENTITY, |anchor| self.joint_turns[anchor])
    }

    /// The turn that keeps the tip of a resting wing or tail off the ground. Both are long enough to be
    /// driven into it by a slight roll of what carries them.
    fn lift(&self, index: usize) -> Quat {
        let chain = &self.rig().chains()[index];
        let kind = self.rig().nodes()[chain.node].kind;
        if !matches!(kind, NodeKind::Limb(LimbKind::Wing | LimbKind::Tail))
            || chain.part != ChainPart::Extension
        {
            return Quat::IDENTITY;
        }
        let pelvis = self.posture.pelvis.rotation;
        let line = pelvis * self.carrier_turn(chain) * (chain.end() - chain.points[0]);
        let (rest, tip) = (chain.end().y, self.solver.chain_root(&self.posture, index).y + line.y);
        if tip >= rest || rest <= 0.0 {
            return Quat::IDENTITY;
        }
        // It sinks freely at first, and then less and less.
        let room = TIP_SINK * rest;
        let rise = rest - room * libm::tanhf((rest - tip) / room) - tip;
        // One that hangs straight down has no way to swing, and so is lifted least.
        let axis = line.cross(Vec3::Y) / line.length_squared().max(f32::MIN_POSITIVE);
        Quat::from_scaled_axis(
            pelvis.conjugate() * (axis * rise).clamp_length_max(std::f32::consts::FRAC_PI_2),
        )
    }

    fn pose(&mut self, index: usize, fit: &Fit, frame: usize) {
        let chain = &self.rig().chains()[index];
        let mut goal = Goal::rest(chain);
        let mut turns: Vec<Quat> = match fit {
            Fit::Rest => vec![self.lift(index) * self.carrier_turn(chain); chain.joints.len()],
            Fit::Copy(track) => {
                goal.stretch = track.keys[frame].stretch;
                goal.shift = track.keys[frame].shift * self.scale;
                let slides = track.slides.iter().skip(frame * track.bones());
                for (bone, &slide) in chain.bones.clone().zip(slides) {
                    self.posture.slides[bone] = slide * self.scale;
                }
                (0..chain.joints.len()).map(|joint| track.turn(frame, joint)).collect()
            }
            Fit::Strand(strand) => strand.turns(self, chain, frame, &mut goal),
            Fit::Limb(limb) => limb.turns(self, index, frame, &mut goal),
        };
        let weight = match fit {
            Fit::Rest | Fit::Copy(_) => 1.0,
            Fit::Strand(strand) => strand.weight(frame),
            Fit::Limb(limb) => limb.weight(frame),
        };
        if weight < 1.0 {
            // Joint by joint, so that each folds from its rest and none takes the long way round.
            let (mut above, mut eased) = (self.carrier_turn(chain), self.carrier_turn(chain));
            for turn in &mut turns {
                eased *= Quat::IDENTITY.slerp(above.conjugate() * *turn, weight);
                above = std::mem::replace(turn, eased);
            }
            goal.stretch = 1.0 + (goal.stretch - 1.0) * weight;
        }
        let nudge = self.nudges[index];
        if nudge != Vec3::ZERO {
            // The hand keeps its turn, so palms that faced each other still do.
            goal.reach = self.posture.goals[index].reach + nudge / chain.length;
            limb::correct(self, index, &mut goal, &mut turns[..chain.bones.len()]);
        }
        // Roll bones tell a twist past half a turn by its sign, so signs start in step and never flip.
        let mut before = self.carrier_turn(chain);
        for (&joint, turn) in chain.joints.iter().zip(&turns) {
            before = beside(turn.normalize(), if frame == 0 { before } else { self.joint_turns[joint] });
            self.joint_turns[joint] = before;
        }
        for (turn, &joint) in self.posture.turns[chain.bones.clone()].iter_mut().zip(&chain.joints) {
            *turn = self.joint_turns[joint];
        }
        goal.end = self.joint_turns[chain.joints[chain.joints.len() - 1]];
        goal.weight = 0.0;
        if chain.length > 0.0 {
            let shape = &self.posture.turns[chain.bones.clone()];
            let mut points = vec![Vec3::ZERO; chain.points.len()];
            self.solver.chain_points(index, &goal, Some(shape), &mut points);
            goal.reach = match fit {
                Fit::Copy(track) if nudge == Vec3::ZERO => track.keys[frame].reach,
                _ => points[points.len() - 1] / chain.length,
            };
            let normal = shape[0] * chain.bend_normal;
            goal.bend_normal = normal.reject_from(goal.reach).normalize_or(normal);
        }
        self.posture.goals[index] = goal;
    }
}
