//! What has become of a level's loose parts since they were baked, and whether that is worth a bake yet.

use std::collections::VecDeque;

use glam::{Affine3A, Vec3};
use legwork_surface::{Level, LoosePart, Part, Surface};
use petgraph::unionfind::UnionFind;

use crate::bounds::Bounds;

/// The cosine of 2 degrees: a part that has tilted by more has other slopes than those that were baked.
const UPRIGHT: f32 = 0.9994;
/// The latest editions whose places are kept. Whoever is further behind must take everything to have changed.
const REMEMBERED: usize = 64;

/// How far a bake may fall behind a part that is still moving, in metres.
#[derive(Clone, Copy)]
pub(crate) struct Slack {
    pub travel: f32,
    /// If set, any distance, while nothing but what moves with it is this near to the part or to where it was baked.
    pub elbow_room: Option<f32>,
}

/// The level to bake next, and how it differs from the last.
pub(crate) struct Difference {
    pub level: Level,
    /// Each part that has moved, at both of its places.
    pub moved: Vec<LoosePart>,
    /// Those that have come or gone.
    pub swapped: Vec<LoosePart>,
}

#[derive(Clone, Default)]
pub(crate) struct Watcher {
    /// The revision of the level that was last looked at, unless some part of it was left for later.
    settled_at: Option<u64>,
    /// Where those parts were then, in the order of their ids.
    moving: Vec<(Part, Affine3A)>,
    pub edition: u64,
    /// For each of the latest editions, the boxes in which the level changed.
    log: VecDeque<Vec<Bounds>>,
}

impl Watcher {
    pub fn is_settled(&self, level: &Level) -> bool {
        self.settled_at == Some(level.revision())
    }

    /// `None` if there is nothing to bake yet. A part that is where the last look found it has stopped, and is baked.
    pub fn look(&mut self, baked: &Level, level: &Level, slack: Slack) -> Option<Difference> {
        if self.is_settled(level) {
            return None;
        }
        let counterpart = |part: &LoosePart, other: &'_ Level| {
            let is_same =
                |known: &&LoosePart| known.shape() == part.shape() && known.settings() == part.settings();
            other.loose_part(part.part()).filter(is_same).cloned()
        };
        let gone = baked.loose_parts().filter(|part| counterpart(part, level).is_none());
        let (mut swapped, mut displaced) = (Vec::from_iter(gone.cloned()), Vec::new());
        for now in level.loose_parts() {
            match counterpart(now, baked) {
                None => swapped.push(now.clone()),
                Some(then) if then.placement() != now.placement() => displaced.push([then, now.clone()]),
                Some(_) => {}
            }
        }
        let seen = std::mem::take(&mut self.moving);
        let has_stopped = |now: &LoosePart| {
            seen.binary_search_by_key(&now.part(), |seen| seen.0)
                .is_ok_and(|index| seen[index].1 == now.placement())
        };
        let (due, mut moved, mut left) =
            (slack.due(&displaced, [baked, level], has_stopped), Vec::new(), Vec::new());
        for ([then, now], is_due) in displaced.into_iter().zip(due) {
            if is_due {
                moved.extend([then, now]);
            } else {
                self.moving.push((now.part(), now.placement()));
                left.push(then);
            }
        }
        self.settled_at = left.is_empty().then(|| level.revision());
        (!moved.is_empty() || !swapped.is_empty()).then(|| {
            let mut level = level.clone();
            // It has been there before, so it is not refused.
            left.iter().for_each(|then| _ = level.place(then.part(), then.placement()));
            Difference { level, moved, swapped }
        })
    }

    pub fn publish(&mut self, touched: Vec<Bounds>) {
        if self.log.len() == REMEMBERED {
            self.log.pop_front();
        }
        self.log.push_back(touched);
        self.edition += 1;
    }

    /// Whether the level has changed within `margin` of a line, since an edition.
    pub fn has_changed(&self, since: u64, line: &[Vec3], margin: f32) -> bool {
        let Some(whole) = Bounds::around(line.iter().copied()) else { return false };
        let is_near = |touched: &Bounds| {
            let touched = touched.padded(margin);
            (touched.0.cmple(whole.1) & whole.0.cmple(touched.1)).all()
                && (touched.contains(line[0])
                    || line.windows(2).any(|pair| touched.passage(pair[0], pair[1]).is_some()))
        };
        let missed = self.edition.checked_sub(since).filter(|&missed| missed <= self.log.len() as u64);
        missed.is_none_or(|missed| self.log.iter().rev().take(missed as usize).flatten().any(is_near))
    }
}

impl Slack {
    /// Which of some parts must be baked again. Each is as it was baked and as it is, in the order of their ids, and so
    /// are the levels. Parts that travel together, as a ship and its cargo do, are all baked or all left.
    fn due(
        self,
        parts: &[[LoosePart; 2]],
        levels: [&Level; 2],
        has_stopped: impl Fn(&LoosePart) -> bool,
    ) -> Vec<bool> {
        let motions: Vec<Affine3A> =
            parts.iter().map(|[then, now]| now.placement() * then.placement().inverse()).collect();
        // How far apart two motions take a part.
        let parting = |index: usize, other: Affine3A| {
            let corners =
                parts[index][0].bounds().into_iter().flat_map(|(min, max)| Bounds(min, max).corners());
            corners
                .map(|at| motions[index].transform_point3(at).distance(other.transform_point3(at)))
                .fold(0.0, f32::max)
        };
        let is_far = |index: usize| parting(index, Affine3A::IDENTITY) >= self.travel;
        let (mut convoys, mut is_due) = (UnionFind::new(parts.len()), vec![false; parts.len()]);
        for index in 0..parts.len() {
            let is_stopped = has_stopped(&parts[index][1]);
            let Some(room) = self.elbow_room.filter(|_| is_stopped || is_far(index)) else {
                is_due[index] = is_stopped || is_far(index);
                continue;
            };
            is_due[index] = is_stopped || motions[index].transform_vector3(Vec3::Y).y < UPRIGHT;
            for (part, level) in parts[index].iter().zip(levels) {
                let mut near =
                    part.bounds().map_or(Vec::new(), |(min, max)| level.triangles_in(min - room, max + room));
                near.dedup_by_key(|&mut (_, other)| other);
                for (_, other) in near {
                    match parts.binary_search_by_key(&other, |[then, _]| then.part()) {
                        Ok(other) if parting(index, motions[other]) < self.travel => {
                            _ = convoys.union(index, other)
                        }
                        _ => is_due[index] = true,
                    }
                }
            }
        }
        let leaders: Vec<usize> = convoys.into_labeling();
        (0..parts.len()).for_each(|index| is_due[leaders[index]] |= is_due[index]);
        leaders.into_iter().map(|leader| is_due[leader]).collect()
    }
}
