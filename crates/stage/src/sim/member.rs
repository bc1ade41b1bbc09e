//! One actor on a stage, as its host sees it.

use std::sync::Arc;

use glam::Vec3;
use legwork_actor::{Report, Scratch};
use legwork_autorig::Character;
use legwork_nav::NavVolume;
use legwork_skeleton::{Frame, Pose};

use super::{Digest, Performer, Ragdoll, Spell, Status, Tick};
use crate::load::Role;

/// One actor of a stage, as the latest frame left it.
pub struct Member {
    pub(crate) name: String,
    pub(crate) role: Arc<Role>,
    pub(super) performer: Performer,
    /// Whether it has yet to appear. Until then it stands unseen at its place.
    pub(super) is_waiting: bool,
    /// Multiplies the rate of the clips of one that only plays.
    pub(super) tempo: f32,
    /// What it tells the others, if there are any to tell.
    pub(super) report: Report,
    pub(super) ragdoll: Option<Box<Ragdoll>>,
    pub(super) shown: Shown,
}

/// What a member looks like in the latest frame, and a hash of all frames so far.
pub(super) struct Shown {
    root: Frame,
    pub pose: Pose,
    planted: Vec<bool>,
    pub digest: Digest,
}

impl Shown {
    pub fn at_rest(role: &Role, root: Frame) -> Self {
        let rig = &role.character.rig;
        let (pose, planted) = (Pose::rest(rig.skeleton()), vec![false; rig.legs().len()]);
        Self { root, pose, planted, digest: Digest::default() }
    }

    /// Ends a frame whose pose is in place. A leg that `stands` denies is not planted.
    pub fn finish(&mut self, root: Frame, performer: &Performer, stands: impl Fn(usize) -> bool) {
        self.root = root;
        self.digest.add(&[root]);
        self.digest.add(&self.pose.frames);
        self.digest.add_weights(&self.pose.shape_weights);
        self.planted.fill(false);
        performer.each_planted(|leg| self.planted[leg] = stands(leg));
    }
}

impl Member {
    /// Its entry's name, with its number after a dot if it is one of a `count`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its model and rig, at its own size. Actors of one character and size share them.
    pub fn character(&self) -> &Arc<Character> {
        &self.role.character
    }

    /// Where it is, in the level's space.
    pub fn root(&self) -> Frame {
        self.shown.root
    }

    /// In the space of its root. Before the first step, it is the rest pose.
    pub fn pose(&self) -> &Pose {
        &self.shown.pose
    }

    /// For each of its rig's legs, whether the foot is planted.
    pub fn planted(&self) -> &[bool] {
        &self.shown.planted
    }

    /// How it is getting on.
    pub fn status(&self) -> Status {
        self.ragdoll.as_ref().and_then(|it| it.status()).unwrap_or_else(|| self.performer.status())
    }

    /// False until an emitted actor appears.
    pub fn is_present(&self) -> bool {
        !self.is_waiting
    }

    /// The way that it last planned, in the level's space.
    pub fn path(&self) -> Vec<Vec3> {
        self.performer.path()
    }

    /// The volume that it finds its way in, if it does.
    pub fn nav(&self) -> Option<&Arc<NavVolume>> {
        self.performer.site().map(|site| &site.nav)
    }

    /// When it was a ragdoll, if it has been one.
    pub fn spell(&self) -> Option<Spell> {
        self.ragdoll.as_ref()?.spell
    }

    fn is_paused(&self) -> bool {
        self.ragdoll.as_ref().is_some_and(|ragdoll| ragdoll.pauses())
    }

    pub(super) fn step(&mut self, tick: &Tick, scratch: &mut Scratch) {
        if self.is_waiting {
            return;
        }
        if self.is_paused() {
            // Its performer is not where it lies.
            self.report = Report::default();
            return;
        }
        let before = tick.among.map(|_| self.performer.root().position);
        self.performer.step(&Tick { length: tick.length * self.tempo, ..*tick }, scratch);
        if let Some(before) = before {
            let velocity = (self.performer.root().position - before) / tick.length;
            self.report = self.performer.report(&self.role, velocity);
        }
    }
}
