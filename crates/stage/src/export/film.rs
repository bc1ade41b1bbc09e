//! What is remembered of one actor's frames.

use std::io;
use std::sync::Arc;

use glam::Vec3;
use legwork_skeleton::{Frame, Pose};

use super::spool::{BATCH, Chain, Spool};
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
    /// For each leg, the first and last frame of each time it was planted, but for those that are in its spool.
    pub stances: Vec<Vec<[usize; 2]>>,
    /// The frames at the start in which it had not appeared yet.
    pub absent: usize,
    skips_poses: bool,
    /// Its path in the last frame.
    planned: Vec<Vec3>,
    /// Where its older stances are, with a chain for each leg.
    spool: Option<(Arc<Spool>, Vec<Chain>)>,
}

impl Film {
    /// One that keeps no roots, poses or path: enough for a report on a crowd of any size.
    pub fn without_poses() -> Self {
        Self { skips_poses: true, ..Self::default() }
    }

    /// As [`Self::without_poses`], and enough for a report of any length too: its older stances go to `spool`.
    pub fn spooled(spool: Arc<Spool>) -> Self {
        Self { spool: Some((spool, Vec::new())), ..Self::without_poses() }
    }

    /// All of one leg's stances.
    pub(super) fn stances_of(&self, leg: usize) -> io::Result<Vec<[usize; 2]>> {
        let chain = self.spool.as_ref().and_then(|(spool, chains)| Some((spool, *chains.get(leg)?)));
        let mut stances = chain.map_or(Ok(Vec::new()), |(spool, chain)| spool.read(chain))?;
        stances.extend(self.stances.get(leg).into_iter().flatten());
        Ok(stances)
    }

    /// Starts a stance. Those before it are over, and may be put away; if the spool is full they stay here.
    fn plant(&mut self, leg: usize, frame: usize) {
        let legs = self.stances.len();
        let stances = &mut self.stances[leg];
        if let (Some((spool, chains)), Some(batch)) = (&mut self.spool, stances.first_chunk()) {
            chains.resize(legs, Chain::default());
            if spool.put(&mut chains[leg], batch).is_ok() {
                stances.drain(..BATCH);
            }
        }
        stances.push([frame, frame]);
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
        self.stances.resize_with(actor.planted().len(), Vec::new);
        for (leg, _) in actor.planted().iter().enumerate().filter(|(_, planted)| **planted) {
            match self.stances[leg].last_mut() {
                Some([_, last]) if *last + 1 == frame => *last = frame,
                _ => self.plant(leg, frame),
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
