//! What is remembered of one actor's frames.

use glam::Vec3;
use legwork_skeleton::{Frame, Pose};

use super::{Digest, Performer};

/// How much of each frame is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keep {
    /// The digest and the stances.
    Report,
    /// The pose of the last frame too.
    Latest,
    /// The digest and the last pose but no stances, so that its memory does not grow.
    Passing,
    /// The digest, the stances and every pose.
    Poses,
}

/// An actor's movement, in the level's space.
#[derive(Debug, Default)]
pub(crate) struct Film {
    /// One per frame.
    pub roots: Vec<Frame>,
    /// One per frame, in the root's space.
    pub poses: Vec<Pose>,
    /// Each path that it planned, one after another.
    pub path: Vec<Vec3>,
    /// The frames at the start in which it had not appeared yet.
    pub absent: usize,
}

#[derive(Debug)]
pub(crate) struct Record {
    /// For each leg, the first and last frame of each time it was planted.
    pub stances: Vec<Vec<[usize; 2]>>,
    /// Empty unless poses are kept.
    pub film: Film,
    pub(super) digest: Digest,
    keep: Keep,
}

impl Record {
    pub(super) fn new(legs: usize, keep: Keep) -> Self {
        Self { stances: vec![Vec::new(); legs], film: Film::default(), digest: Digest::default(), keep }
    }

    /// The root and pose of the last frame, which must have been kept.
    pub fn latest(&self) -> (Frame, &Pose) {
        let last = self.film.poses.len() - 1;
        (self.film.roots[last], &self.film.poses[last])
    }

    pub(super) fn add(&mut self, frame: usize, performer: &Performer<'_>, pose: &Pose) {
        self.add_placed(frame, performer, (performer.root(), pose), |_| true);
    }

    /// With a root that may not be the performer's, and no stance for a leg that `stands` denies.
    pub(super) fn add_placed(
        &mut self,
        frame: usize,
        performer: &Performer<'_>,
        (root, pose): (Frame, &Pose),
        stands: impl Fn(usize) -> bool,
    ) {
        self.digest.add(&[root]);
        self.digest.add(&pose.frames);
        self.digest.add_weights(&pose.shape_weights);
        let has_stances = self.keep != Keep::Passing && frame >= self.film.absent;
        performer.each_planted(|leg| match self.stances[leg].last_mut() {
            _ if !has_stances || !stands(leg) => {}
            Some([_, last]) if *last + 1 == frame => *last = frame,
            _ => self.stances[leg].push([frame, frame]),
        });
        if matches!(self.keep, Keep::Latest | Keep::Passing) {
            self.film.roots.resize(1, root);
            self.film.poses.resize_with(1, Pose::default);
            self.film.roots[0] = root;
            self.film.poses[0].frames.clone_from(&pose.frames);
            self.film.poses[0].shape_weights.clone_from(&pose.shape_weights);
        }
        if self.keep == Keep::Poses {
            self.film.roots.push(root);
            self.film.poses.push(pose.clone());
            let planned = performer.path();
            if !self.film.path.ends_with(&planned) {
                self.film.path.extend(planned);
            }
        }
    }
}
