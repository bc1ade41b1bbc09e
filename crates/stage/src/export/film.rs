//! What is remembered of one actor's frames.

use std::io;
use std::sync::Arc;

use glam::Vec3;
use legwork_skeleton::{Frame, Pose};

use super::spool::{Footfalls, Spool};
use crate::sim::{Member, Observer};

/// An actor's movement, in the level's space. It records by observing the actor from the first frame.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Film {
    /// One per frame.
    pub roots: Vec<Frame>,
    /// One per frame, in the root's space.
    pub poses: Vec<Pose>,
    /// Each path that it planned, one after another.
    pub path: Vec<Vec3>,
    /// For each leg, the first and last frame of each time it was planted. Empty if it is [spooled](Self::spooled).
    pub stances: Vec<Vec<[usize; 2]>>,
    /// The frames at the start in which it had not appeared yet.
    pub absent: usize,
    skips_poses: bool,
    /// Its path in the last frame.
    planned: Vec<Vec3>,
    /// Takes the place of `stances`.
    spooled: Option<Footfalls>,
}

impl Film {
    /// One that keeps no roots, poses or path: enough for a report on a crowd of any size.
    pub fn without_poses() -> Self {
        Self { skips_poses: true, ..Self::default() }
    }

    /// As [`Self::without_poses`], and enough for a report of any length too: its stances go to `spool`.
    pub fn spooled(spool: Arc<Spool>) -> Self {
        Self { spooled: Some(Footfalls::new(spool)), ..Self::without_poses() }
    }

    /// All of one leg's stances.
    pub(super) fn stances_of(&self, leg: usize) -> io::Result<Vec<[usize; 2]>> {
        let kept = || Ok(self.stances.get(leg).cloned().unwrap_or_default());
        self.spooled.as_ref().map_or_else(kept, |footfalls| footfalls.of(leg))
    }
}

/// Whether a path is the last frame's, which a moving part has taken a little way along.
fn is_carried(before: &[Vec3], now: &[Vec3]) -> bool {
    /// The share of its length by which a path is carried in a frame, at most.
    const LITTLE: f32 = 0.1;
    let length: f32 = now.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
    let shift = |(old, new): (&Vec3, &Vec3)| old.distance(*new);
    before.len() == now.len() && before.iter().zip(now).all(|pair| shift(pair) <= LITTLE * length)
}

impl Observer for Film {
    fn wants_poses(&self) -> bool {
        !self.skips_poses
    }

    fn observe(&mut self, frame: usize, actor: &Member) {
        self.absent += usize::from(!actor.is_present());
        if let Some(footfalls) = &mut self.spooled {
            return footfalls.observe(frame, actor.planted());
        }
        self.stances.resize_with(actor.planted().len(), Vec::new);
        for (stances, _) in self.stances.iter_mut().zip(actor.planted()).filter(|(_, planted)| **planted) {
            match stances.last_mut() {
                Some([_, last]) if *last + 1 == frame => *last = frame,
                _ => stances.push([frame, frame]),
            }
        }
        if !self.skips_poses {
            self.roots.push(actor.root());
            self.poses.push(actor.pose().clone());
            let planned = actor.path();
            if !self.path.ends_with(&planned) && !is_carried(&self.planned, &planned) {
                self.path.extend(&planned);
            }
            self.planned = planned;
        }
    }
}
