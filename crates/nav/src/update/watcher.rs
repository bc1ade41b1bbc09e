//! What has become of a level's loose parts since they were baked, and whether that is worth a bake yet.

use std::collections::VecDeque;

use glam::{Affine3A, Vec3};
use legwork_surface::{Level, LoosePart, Part, Surface};

use crate::bounds::Bounds;

/// The cosine of 2 degrees: a part that has tilted by more has other slopes than those that were baked.
const UPRIGHT: f32 = 0.9994;
/// The latest editions whose places are kept. Whoever is further behind must take everything to have changed.
const REMEMBERED: usize = 64;

/// How far a bake may fall behind a part that is still moving, in metres.
#[derive(Clone, Copy)]
pub(crate) struct Slack {
    pub travel: f32,
    /// If set, any distance, while nothing else is this near to the part or to where it was baked.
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
        let (mut moved, mut swapped, mut left) = (Vec::new(), Vec::from_iter(gone.cloned()), Vec::new());
        let seen = std::mem::take(&mut self.moving);
        for now in level.loose_parts() {
            let Some(then) = counterpart(now, baked) else {
                swapped.push(now.clone());
                continue;
            };
            let last = seen.binary_search_by_key(&now.part(), |seen| seen.0).ok().map(|index| seen[index].1);
            if then.placement() == now.placement() {
            } else if last != Some(now.placement()) && slack.allows([(&then, baked), (now, level)]) {
                self.moving.push((now.part(), now.placement()));
                left.push(then);
            } else {
                moved.extend([then, now.clone()]);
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
    /// Of a part as it was baked and as it is, each with its level.
    fn allows(self, states @ [(then, _), (now, _)]: [(&LoosePart, &Level); 2]) -> bool {
        let Some((min, max)) = then.bounds() else { return true };
        let motion = now.placement() * then.placement().inverse();
        let is_near = |corner: Vec3| motion.transform_point3(corner).distance(corner) < self.travel;
        let is_alone = |room: f32, (part, level): (&LoosePart, &Level)| {
            let near =
                part.bounds().map_or(Vec::new(), |(min, max)| level.triangles_in(min - room, max + room));
            near.iter().all(|&(_, other)| other == part.part())
        };
        Bounds(min, max).corners().into_iter().all(is_near)
            || (motion.transform_vector3(Vec3::Y).y > UPRIGHT
                && self.elbow_room.is_some_and(|room| states.into_iter().all(|state| is_alone(room, state))))
    }
}
