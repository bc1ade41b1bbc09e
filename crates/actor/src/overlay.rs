//! Clips above a gait or a flight, on the limbs that those leave free.

use std::sync::Arc;

use glam::Quat;
use legwork_motion::{Cadence, Playhead};
use legwork_posture::Posture;
use legwork_skeleton::{LimbKind, NodeKind};

use crate::goal::{goal_from_shape, turn_chain};
use crate::{Routine, Scratch};

/// How much a clip is hurried or held back for each stride that it is out of step.
const PULL: f32 = 2.5;
/// In its last stances: a leg that has been planted for this long is standing.
const STANDING: f32 = 1.3;
/// In swings: the longest stance of any gait, and the one that is assumed before any has been seen.
const LONGEST_STANCE: f32 = 9.0;
const USUAL_STANCE: f32 = 2.0;
/// In seconds: the time constant with which a walking clip dies down over legs that stand.
const CALMING: f32 = 0.2;

#[derive(Clone, Debug)]
pub(crate) struct Overlay {
    pub routine: Arc<Routine>,
    pub playhead: Playhead,
    /// For each chain, the mover's chain that it hangs from, and which joint of that; `None` for the mover's own.
    mounts: Vec<Option<(usize, usize)>>,
    rhythm: Rhythm,
    pub posture: Posture,
}

/// The rhythm of a walker's first leg, as seen from its footfalls. Times are in seconds.
#[derive(Clone, Copy, Debug, Default)]
struct Rhythm {
    is_lifted: bool,
    /// Since it landed or lifted, and since the middle of its last stance.
    since_change: f32,
    since_mid_stance: f32,
    /// The lengths of its last; zero before its first step.
    swing: f32,
    stance: f32,
    vigour: f32,
}

impl Overlay {
    /// Over a mover that now has the posture `under`, and moves its legs and these other `limbs` itself.
    pub fn new(routine: Arc<Routine>, playhead: Playhead, under: &Posture, limbs: &[LimbKind]) -> Self {
        let rig = routine.mix.solver().rig();
        let is_taken = |node: usize| {
            let mut upwards = std::iter::successors(Some(node), |&node| rig.nodes()[node].parent);
            rig.bears_weight(node)
                || upwards
                    .any(|node| limbs.iter().any(|&limb| rig.nodes()[node].kind == NodeKind::Limb(limb)))
        };
        let mut mounts: Vec<Option<(usize, usize)>> = Vec::new();
        for chain in rig.chains() {
            let holds = |(index, other): (usize, &legwork_skeleton::RigChain)| {
                Some((index, other.joints.iter().position(|&joint| Some(joint) == chain.anchor)?))
            };
            let anchor = rig.chains().iter().enumerate().find_map(holds);
            let mount = anchor.map(|anchor| mounts[anchor.0].unwrap_or(anchor));
            mounts.push(mount.filter(|_| !is_taken(chain.node)));
        }
        Self { playhead, routine, mounts, rhythm: Rhythm::default(), posture: under.clone() }
    }

    /// Forgets the legs' rhythm, as they are put at rest. A stride that was cut short would set the arms flailing.
    pub fn rest(&mut self) {
        self.rhythm = Rhythm::default();
    }

    /// `is_planted` is said of the mover's first leg, which loops that travel by steps keep time with.
    pub fn step(&mut self, under: &Posture, is_planted: bool, dt: f32, scratch: &mut Scratch) {
        let (mix, posture) = (&self.routine.mix, &mut self.posture);
        let rig = mix.solver().rig();
        posture.clone_from(under);
        if let Some(cadence) = mix.cadence(&self.playhead) {
            let pace = self.rhythm.follow(is_planted, &cadence, dt);
            self.playhead.set_pace(pace);
            self.playhead.set_vigour(self.rhythm.vigour);
        }
        mix.advance_in_place(&mut self.playhead, dt.into());

        // Clips know nothing of how the mover has bent the back, so they are mixed on a straight one.
        let mounted = || self.mounts.iter().enumerate().filter_map(|(chain, mount)| Some((chain, (*mount)?)));
        let bend = |(chain, joint): (usize, usize)| -> Quat {
            under.turns[rig.chains()[chain].bones.clone()]
                .get(joint)
                .copied()
                .unwrap_or(under.goals[chain].end)
        };
        for (chain, mount) in mounted() {
            goal_from_shape(rig, chain, posture);
            turn_chain(rig, chain, bend(mount).conjugate(), posture);
        }
        mix.overlay(&self.playhead, &mut scratch.mixing, posture);
        mounted().for_each(|(chain, mount)| turn_chain(rig, chain, bend(mount), posture));
        let shapes = std::mem::take(&mut posture.shape_weights);
        posture.blend_chains(rig, under, |chain| f32::from(self.mounts[chain].is_none()));
        posture.shape_weights = shapes;
        if let Some(clearance) = &self.routine.clearance {
            clearance.apply(posture, &mut scratch.clearing);
        }
    }
}

impl Rhythm {
    /// Gives the pace that brings a clip into step with the leg.
    fn follow(&mut self, is_planted: bool, cadence: &Cadence, dt: f32) -> f32 {
        (self.since_change, self.since_mid_stance) = (self.since_change + dt, self.since_mid_stance + dt);
        if self.is_lifted == is_planted {
            let lasted = std::mem::take(&mut self.since_change);
            self.is_lifted = !is_planted;
            if is_planted {
                self.swing = lasted;
                self.stance = if self.stance > 0.0 { self.stance } else { USUAL_STANCE * lasted };
            } else {
                // A long rest says nothing of the stride.
                self.stance = if lasted < LONGEST_STANCE * self.swing { lasted } else { self.stance };
                self.since_mid_stance = self.stance / 2.0;
            }
        }
        let is_walking = self.is_lifted || self.since_change < STANDING * self.stance;
        self.vigour += (f32::from(is_walking) - self.vigour) * (1.0 - libm::expf(-dt / CALMING));
        let stride_time = if self.swing > 0.0 { self.swing + self.stance } else { cadence.stride_time };
        let late = (self.since_mid_stance / stride_time - cadence.phase + 0.5).rem_euclid(1.0) - 0.5;
        cadence.stride_time / stride_time * (1.0 + PULL * late)
    }
}
