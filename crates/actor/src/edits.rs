//! What is laid over a mover's posture: a crouch, skin kept out of the level, and then the limbs' goals.

use glam::{Quat, Vec3};
use legwork_posture::{Posture, Solver};
use legwork_skeleton::easing::ramp;
use legwork_skeleton::{Frame, LimbKind, NodeKind, Pose, Rig};

use crate::LimbGoal;
use crate::brushing::{Brushing, Near};
use crate::foot::feet;
use crate::goal::turn_chain;
use crate::transition::Movement;

/// The share of the height of its lowest hip by which a full crouch sinks.
const SINK: f32 = 0.55;
/// In radians: how far an upright body then leans, to keep its weight over its feet.
const LEAN: f32 = 0.8;
/// In shares of the sinking: how far its hips go back meanwhile.
const SIT_BACK: f32 = 0.35;
/// In leans: how far its arms swing against that, so that they hang a little ahead.
const ARM_SWING: f32 = 1.4;
/// The cosines from the vertical between which a back counts as upright.
const UPRIGHT: (f32, f32) = (0.7, 0.9);

#[derive(Clone, Debug)]
pub(crate) struct Edits {
    /// From 0 to 1.
    pub crouch: f32,
    pub goals: Vec<LimbGoal>,
    pub brushing: Brushing,
    /// The mover's with these edits, unless there are none just now.
    posture: Posture,
    is_idle: bool,
}

impl Edits {
    pub fn none(movement: &Movement) -> Box<Self> {
        let (brushing, posture) = (Brushing::new(movement.mover.solver().rig()), movement.posture().clone());
        Box::new(Self { crouch: 0.0, goals: Vec::new(), brushing, posture, is_idle: true })
    }

    pub fn prefetch(&self) {
        if !self.is_idle {
            self.posture.prefetch();
        }
    }

    /// `None` while it is the mover's own.
    pub fn posture(&self) -> Option<&Posture> {
        (!self.is_idle).then_some(&self.posture)
    }

    pub fn apply(
        &mut self,
        movement: &Movement,
        near: Option<Near>,
        (time, dt): (f64, f32),
        pose: &mut Pose,
    ) {
        let is_brushing = near.is_some() || !self.brushing.is_at_rest();
        self.is_idle = self.crouch == 0.0 && self.goals.is_empty();
        if self.is_idle && !is_brushing {
            return;
        }
        let (solver, root) = (movement.mover.solver(), movement.root());
        self.posture.clone_from(movement.posture());
        if self.crouch > 0.0 && movement.mover.flier().is_none() {
            crouch(solver, self.crouch, movement.posture(), &mut self.posture);
        }
        if is_brushing {
            let minds_shins = movement.mover.walker().is_none();
            // A crouch takes its trunk and its arms down too.
            let stands = self.crouch == 0.0;
            let near = near.map(|near| Near {
                is_low: near.is_low && stands,
                is_solved: near.is_solved && stands,
                ..near
            });
            self.is_idle &=
                !self.brushing.apply(solver, (near, root), (minds_shins, dt), pose, &mut self.posture);
        }
        for goal in &self.goals {
            goal.apply(solver, root, time, pose, &mut self.posture);
        }
    }
}

/// Sinks `posture`, a copy of `standing`, over feet that stay as they are.
fn crouch(solver: &Solver, share: f32, standing: &Posture, posture: &mut Posture) {
    let (rig, root) = (solver.rig(), Frame::IDENTITY);
    let Some(hips) = feet(solver).map(|foot| foot.hip(root, standing).y).reduce(f32::min) else { return };
    let (sink, upright) = (SINK * hips.max(0.0) * share, uprightness(rig));
    posture.pelvis.position -= Vec3::new(0.0, 1.0, SIT_BACK * upright) * sink;
    let lean = LEAN * share * upright;
    posture.pelvis.rotation = Quat::from_rotation_x(lean) * posture.pelvis.rotation;
    for foot in feet(solver) {
        let ankle = foot.ankle(root, standing);
        foot.reach_for(ankle.position, root, posture);
        foot.turn_to(ankle.rotation, root, posture);
    }
    let is_arm = |node: &usize| rig.nodes()[*node].kind == NodeKind::Limb(LimbKind::Arm);
    for (index, chain) in rig.chains().iter().enumerate() {
        // Hands and fingers go with their arm.
        if std::iter::successors(Some(chain.node), |&node| rig.nodes()[node].parent).any(|node| is_arm(&node))
        {
            turn_chain(rig, index, Quat::from_rotation_x(-ARM_SWING * lean), posture);
        }
    }
}

/// 1 for a biped whose back stands over its hips, and 0 for a bird or a quadruped.
pub(crate) fn uprightness(rig: &Rig) -> f32 {
    let spines = rig.chains().iter().filter(|chain| rig.nodes()[chain.node].kind == NodeKind::Spine);
    let back: Vec3 = spines.map(|chain| chain.end() - chain.points[0]).sum();
    ramp(UPRIGHT.0, UPRIGHT.1, back.normalize_or_zero().y) * f32::from(rig.legs().len() == 2)
}
