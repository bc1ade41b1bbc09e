//! Going on from poses that the actor did not make, such as those of a pose cache.

use glam::Vec3;
use legwork_posture::Posture;
use legwork_skeleton::{Frame, Pose};

use super::Actor;
use crate::transition::Movement;
use crate::{MoverError, Scratch, World};

/// One frame of a recording of an actor's body.
#[derive(Clone, Debug, Default)]
pub struct Still {
    /// In the level's space.
    pub root: Frame,
    /// In the space of that root.
    pub pose: Pose,
    /// For each of the rig's legs, whether the foot is planted.
    pub planted: Vec<bool>,
}

impl Actor {
    /// Takes over from a recording as from another mover: planted feet keep their places, and any other difference
    /// dies away. It showed `now` at this `velocity`, and would have shown `next` after the coming step of `dt` seconds.
    ///
    /// # Errors
    /// If the place does not suit its mover.
    ///
    /// # Panics
    /// If a pose is of another skeleton.
    pub fn resume(
        &mut self,
        [now, next]: [&Still; 2],
        (velocity, dt): (Vec3, f32),
        world: &World,
        scratch: &mut Scratch,
    ) -> Result<(), MoverError> {
        self.begin_routine(world, scratch);
        let shown = self.posture_of(now, None);
        let coming = (next.root, self.posture_of(next, Some(&shown)));
        let mut mover = self.movement.mover.clone();
        mover.velocity = velocity;
        let mut movement = Movement::recorded(mover.clone(), (now.root, shown), coming);
        mover.take_over(&movement.handover(world, dt), self.navigator.is_some(), world, scratch)?;
        movement.replace(mover, false, scratch);
        self.movement = movement;
        self.contacts.iter_mut().zip(&now.planted).for_each(|(contact, &is)| *contact = [is; 2]);
        self.edits.iter_mut().for_each(|edits| edits.brushing.release());
        self.replan(world, scratch);
        Ok(())
    }

    fn posture_of(&self, still: &Still, previous: Option<&Posture>) -> Posture {
        let mut posture = self.solver().capture(&still.pose, previous);
        for (leg, &is_planted) in self.solver().rig().legs().iter().zip(&still.planted) {
            posture.goals[leg.chain].contact = f32::from(is_planted);
        }
        posture
    }
}
