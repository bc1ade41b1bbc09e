//! Ending the steps of several players at once, with one in each SIMD lane.

use std::sync::Arc;

use arrayvec::ArrayVec;
use legwork_footing::{Ground, Job};
use legwork_skeleton::Pose;
use legwork_surface::Level;

use super::{Lookout, Player, Routine};
use crate::Scratch;

/// The players that are settled at once: one for each lane of the widest SIMD.
const TOGETHER: usize = 8;

/// When the pins, clearance and goals of a step are seen to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Finish {
    AtOnce,
    /// Not in the next step, but with other players'.
    Later,
    /// That step has been taken, and lasted this many seconds.
    Owed(f32),
    /// It has been settled, and its posture was solved on the way.
    Solved,
}

/// A player, its pose, and the length of the step that it has yet to end.
type Owing<'a> = (&'a mut Player, &'a mut Pose, f32);

impl Finish {
    pub fn puts_off(&mut self, dt: f32) -> bool {
        *self = if *self == Self::Later { Self::Owed(dt) } else { Self::AtOnce };
        *self != Self::AtOnce
    }
}

impl Player {
    /// Leaves the end of its next [`step`](Self::step) to [`settle`](Self::settle).
    #[inline]
    pub(crate) fn defer(&mut self, level: &Level) {
        self.finish = Finish::Later;
        // One that is steered asks the patch of its steps.
        match self.steered {
            Some(_) => self.lookout = Lookout::default(),
            None => self.lookout.keep_up(level, self.root, self.leg_length),
        }
    }

    /// Ends the steps that were deferred. Each comes with a pose, which may be [solved](Self::is_solved) on the way.
    pub(crate) fn settle<'a>(
        players: impl Iterator<Item = (&'a mut Self, &'a mut Pose)>,
        ground: Ground,
        scratch: &mut Scratch,
    ) {
        let mut owing = players
            .filter_map(|(player, pose)| match std::mem::replace(&mut player.finish, Finish::AtOnce) {
                Finish::Owed(dt) => Some((player, pose, dt)),
                _ => None,
            })
            .peekable();
        let kind = |(it, ..): &Owing| (Arc::as_ptr(&it.routine), it.steered.is_some());
        while let Some(first) = owing.peek().map(kind) {
            let fellows = std::iter::from_fn(|| owing.next_if(|it| kind(it) == first));
            Self::settle_together(fellows.take(TOGETHER).collect(), ground, scratch);
        }
    }

    /// Just after it is [settled](Self::settle): whether the pose that it came with is now that of its posture.
    pub(crate) fn is_solved(&self) -> bool {
        self.finish == Finish::Solved
    }

    /// They have one routine, and all or none are steered.
    fn settle_together(mut players: ArrayVec<Owing, TOGETHER>, ground: Ground, scratch: &mut Scratch) {
        let ground = players.iter().all(|(player, ..)| player.steered.is_none()).then_some(ground);
        // The routine is borrowed and not cloned, since all threads would contend for its count.
        let (mut shared, mut jobs) = (None, ArrayVec::<Job, TOGETHER>::new());
        let mut poses = ArrayVec::<&mut Pose, TOGETHER>::new();
        for (Self { routine, pins, steered, root, posture, lookout, .. }, pose, dt) in &mut players {
            shared = Some(&**routine);
            let pins = steered.as_mut().map_or(pins, |steered| steered.1.pins_mut());
            jobs.push(Job { pins, clearing: lookout.clearing, root: *root, dt: *dt, posture });
            poses.push(pose);
        }
        let Some(Routine { footing, clearance, .. }) = shared else { return };
        if let Some(footing) = footing {
            footing.apply_batch(ground, &mut jobs);
        }
        let clearance = clearance.as_ref().filter(|clearance| !clearance.is_empty());
        let (is_solved, each) = (clearance.is_some(), jobs.into_iter().map(|job| job.posture).zip(poses));
        match clearance {
            Some(clearance) => clearance.solve_batch(each, &mut scratch.clearing),
            None => drop(each),
        }
        for (player, ..) in &mut players {
            player.finish =
                if is_solved && player.goals.is_empty() { Finish::Solved } else { Finish::AtOnce };
            player.reach(scratch);
        }
    }
}
