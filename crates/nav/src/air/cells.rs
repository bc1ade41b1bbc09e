//! The cells of an airspace and their links, which are mended where the level changes.

use glam::Vec3;
use legwork_surface::{Level, LoosePart, Surface};

use super::octree::{Octree, Refreshed};
use super::{AirError, SAFE};
use crate::bounds::Bounds;
use crate::store::{Components, Lists, Set};
use crate::update::{Slack, Watcher};

/// Clearances that a part may move before the air round it is divided again: what a flier keeps in hand.
const TRAVEL: f32 = 0.5;

#[derive(Clone)]
pub(super) struct Air {
    pub clearance: f32,
    pub tree: Octree,
    /// By cell, in the order of their places.
    pub neighbours: Lists<u32>,
    pub regions: Components<1>,
    pub watcher: Watcher,
    /// As it was divided.
    level: Level,
    set: Set,
}

impl Air {
    pub fn new(
        level: &Level,
        bounds: Option<(Vec3, Vec3)>,
        clearance: f32,
        unit: f32,
    ) -> Result<Self, AirError> {
        let mut tree = Octree::new(level, bounds, clearance, unit)?;
        let all = tree.refresh(level, clearance, None);
        tree.check_count(clearance)?;
        let (neighbours, regions, watcher, set) = Default::default();
        let mut air = Self { clearance, tree, neighbours, regions, watcher, level: level.clone(), set };
        air.join(&all);
        Ok(air)
    }

    /// Returns the work, in cells.
    pub fn update(&mut self, level: &Level) -> usize {
        let slack = Slack { travel: TRAVEL * self.clearance, elbow_room: None };
        let Some(difference) = self.watcher.look(&self.level, level, slack) else { return 0 };
        let parts = difference.moved.iter().chain(&difference.swapped);
        let touched: Vec<Bounds> =
            parts.filter_map(LoosePart::bounds).map(|(min, max)| Bounds(min, max)).collect();
        self.level = difference.level;
        // A part so far out that no root could hold it is left outside the old one.
        let root = Octree::new(&self.level, self.tree.bounds, self.clearance, self.tree.unit).ok();
        let refreshed = match root.filter(|root| !root.has_root_of(&self.tree)) {
            Some(root) => {
                (self.tree, self.neighbours, self.regions) = (root, Lists::default(), Components::default());
                self.tree.refresh(&self.level, self.clearance, None)
            }
            None => self.tree.refresh(&self.level, self.clearance, Some(&touched)),
        };
        self.join(&refreshed);
        self.watcher.publish(touched);
        refreshed.added.len()
    }

    fn join(&mut self, Refreshed { added, removed }: &Refreshed) {
        let Self { tree, level, set, neighbours, regions, clearance, .. } = self;
        neighbours.widen(tree.cells.len());
        set.reset(tree.cells.len());
        set.extend(removed.iter().chain(added).copied());
        let swapped = set.len();
        let is_swapped =
            |set: &Set, cell: u32| set.place_of(cell).is_some_and(|place| (place as usize) < swapped);
        let (mut pairs, safe) = (Vec::new(), SAFE * *clearance);
        let mut offer = |from: u32, to: u32| {
            let (here, there) = (&tree.cells[from as usize], &tree.cells[to as usize]);
            let [exit, entry] = here.crossing(there, here.low);
            // The empty balls around the ends often cover the line, and spare a query.
            let is_covered = here.room + there.room - exit.distance(entry) >= 2.0 * safe;
            if is_covered || level.nearest_to_segment(exit, entry, safe).is_none() {
                pairs.extend([(from, to), (to, from)]);
            }
        };
        for &cell in added {
            tree.beyond(&tree.cells[cell as usize], |to| offer(cell, to));
            if added.len() < tree.numbers.in_use() {
                tree.before(&tree.cells[cell as usize], |from| {
                    if !is_swapped(set, from) {
                        offer(from, cell);
                    }
                });
            }
        }
        set.grow(0, 1, |cell| neighbours.of(cell).iter().copied());
        set.extend(pairs.iter().map(|pair| pair.0));
        let found =
            Lists::gather(set.len(), pairs.iter().filter_map(|&(from, to)| Some((set.place_of(from)?, to))));
        let mut own = Vec::new();
        for (place, &cell) in (0..).zip(set.nodes()) {
            own.clear();
            own.extend(
                neighbours.of(cell).iter().filter(|&&to| !is_swapped(set, cell) && !is_swapped(set, to)),
            );
            own.extend(found.of(place));
            own.sort_unstable_by_key(|&to| tree.cells[to as usize].order());
            neighbours.set(cell, &own);
        }
        removed.iter().for_each(|&cell| regions.remove(cell));
        added.iter().for_each(|&cell| regions.insert(cell, [1]));
        regions.mend(&set.nodes()[removed.len()..], |cell| neighbours.of(cell).iter().copied());
    }

    pub fn is_clear(&self, level: &Level, from: Vec3, to: Vec3) -> bool {
        level.nearest_to_segment(from, to, SAFE * self.clearance).is_none()
    }
}
