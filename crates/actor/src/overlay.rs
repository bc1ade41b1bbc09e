//! Clips and goals over a walker, whose legs stay its gait's.

use std::sync::Arc;

use glam::Quat;
use legwork_gait::Walker;
use legwork_motion::{Cadence, Playhead};
use legwork_posture::Posture;
use legwork_skeleton::Rig;

use crate::goal::{goal_from_shape, turn_chain};
use crate::{LimbGoal, Routine, Scratch};

/// How much a clip is hurried or held back for each stride that it is out of step.
const PULL: f32 = 2.5;
/// In its last stances: a leg that has been planted for this long is standing.
const STANDING: f32 = 1.3;
/// In swings: the longest stance of any gait, and the one that is assumed before any has been seen.
const LONGEST_STANCE: f32 = 9.0;
const USUAL_STANCE: f32 = 2.0;
/// In seconds: the time constant with which a walking clip dies down over legs that stand.
const CALMING: f32 = 0.2;

#[derive(Clone)]
pub(crate) struct Overlay {
    pub playing: Option<Playing>,
    pub goals: Vec<LimbGoal>,
    pub posture: Posture,
}

#[derive(Clone)]
pub(crate) struct Playing {
    routine: Arc<Routine>,
    pub playhead: Playhead,
    /// For each chain, the gait's chain that it hangs from, and which joint of that; `None` for the gait's own.
    mounts: Vec<Option<(usize, usize)>>,
    beat: Beat,
}

/// The rhythm of a walker's first leg, as seen from its footfalls. Times are in seconds.
#[derive(Clone, Copy, Default)]
struct Beat {
    is_lifted: bool,
    /// Since it landed or lifted, and since the middle of its last stance.
    since_change: f32,
    since_mid_stance: f32,
    /// The lengths of its last; zero before its first step.
    swing: f32,
    stance: f32,
    vigour: f32,
}

impl std::fmt::Debug for Overlay {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Overlay").field("goals", &self.goals).finish_non_exhaustive()
    }
}

/// Whether a node is a leg, is part of one, or carries one. Those are the gait's to move.
pub fn bears_weight(rig: &Rig, node: usize) -> bool {
    let upwards = |node: usize| std::iter::successors(Some(node), |&node| rig.nodes()[node].parent);
    rig.legs()
        .iter()
        .any(|leg| upwards(leg.node).any(|it| it == node) || upwards(node).any(|it| it == leg.node))
}

impl Overlay {
    pub fn new(walker: &Walker) -> Self {
        Self { playing: None, goals: Vec::new(), posture: walker.posture().clone() }
    }

    pub fn step(&mut self, walker: &Walker, time: f64, dt: f32, scratch: &mut Scratch) {
        self.posture.clone_from(walker.posture());
        if let Some(playing) = &mut self.playing {
            playing.step(walker, dt, scratch, &mut self.posture);
        }
        for goal in &self.goals {
            goal.apply(walker.body().solver(), walker.root(), time, &mut scratch.pose, &mut self.posture);
        }
    }
}

impl Playing {
    pub fn new(routine: Arc<Routine>, phase: f64) -> Self {
        let rig = routine.mix.solver().rig();
        let mut mounts: Vec<Option<(usize, usize)>> = Vec::new();
        for chain in rig.chains() {
            let holds = |(index, other): (usize, &legwork_skeleton::RigChain)| {
                Some((index, other.joints.iter().position(|&joint| Some(joint) == chain.anchor)?))
            };
            let anchor = rig.chains().iter().enumerate().find_map(holds);
            let mount = anchor.map(|anchor| mounts[anchor.0].unwrap_or(anchor));
            mounts.push(mount.filter(|_| !bears_weight(rig, chain.node)));
        }
        Self { playhead: routine.mix.playhead(phase), routine, mounts, beat: Beat::default() }
    }

    fn step(&mut self, walker: &Walker, dt: f32, scratch: &mut Scratch, posture: &mut Posture) {
        let (mix, gait) = (&self.routine.mix, walker.posture());
        let rig = mix.solver().rig();
        if let Some(cadence) = mix.cadence(&self.playhead) {
            let pace = self.beat.follow(walker.feet().next().is_some_and(|foot| foot.planted), &cadence, dt);
            self.playhead.set_pace(pace);
            self.playhead.set_vigour(self.beat.vigour);
        }
        mix.advance(&mut self.playhead, dt.into());

        // Clips know nothing of how the gait has bent the back, so they are mixed on a straight one.
        let mounted = || self.mounts.iter().enumerate().filter_map(|(chain, mount)| Some((chain, (*mount)?)));
        let bend = |(chain, joint): (usize, usize)| -> Quat {
            gait.turns[rig.chains()[chain].bones.clone()].get(joint).copied().unwrap_or(gait.goals[chain].end)
        };
        for (chain, mount) in mounted() {
            goal_from_shape(rig, chain, posture);
            turn_chain(rig, chain, bend(mount).conjugate(), posture);
        }
        mix.overlay(&self.playhead, &mut scratch.mixing, posture);
        mounted().for_each(|(chain, mount)| turn_chain(rig, chain, bend(mount), posture));
        let shapes = std::mem::take(&mut posture.shape_weights);
        posture.blend_chains(rig, gait, |chain| f32::from(self.mounts[chain].is_none()));
        posture.shape_weights = shapes;
        if let Some(clearance) = &self.routine.clearance {
            clearance.apply(posture, &mut scratch.clearing);
        }
    }
}

impl Beat {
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
