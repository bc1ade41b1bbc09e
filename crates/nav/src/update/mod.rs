//! Keeping a volume up with its level: only the tiles that a change touches are baked again, a little at a time.

mod view;
mod watcher;

use std::collections::{BTreeMap, HashMap};

use glam::Vec3;
use legwork_surface::{Level, LoosePart, Part};

pub(crate) use view::View;
pub(crate) use watcher::{Slack, Watcher};

use crate::bake::{Sampled, sample};
use crate::bounds::{Bounds, outline};
use crate::store::Set;
use crate::tiles::{Key, Site, Tiling};
use crate::{BakeError, NavVolume};

/// Spacings that a part may move, beside something else, before it is baked again: well under a stride.
const TRAVEL: f32 = 0.5;
/// So many sampled cells are joined to the rest at once. A door is fewer, and so shuts in one edition.
const BATCH: usize = 4096;

/// Tiles to be sampled, each with the box around the triangles in it that have come or gone.
type Dirty = BTreeMap<Key, Option<Bounds>>;

#[derive(Clone, Default)]
pub(crate) struct Updates {
    pub watcher: Watcher,
    round: Option<Round>,
    /// Work beyond the budget, which the next calls pay for.
    debt: usize,
    pub work: u64,
    set: Set,
}

/// The way from one baked level to the next. Later changes wait for the next round.
#[derive(Clone)]
struct Round {
    level: Level,
    /// The last is next.
    waiting: Vec<(Key, Option<Bounds>)>,
    /// So many of those may be left for a later batch. The rest are of parts that have moved, and who stand on those
    /// must find all the cells at the old place or all at the new.
    separable: usize,
    sampled: Vec<Sampled>,
}

impl Updates {
    pub fn is_under_way(&self) -> bool {
        self.round.is_some()
    }
}

impl NavVolume {
    /// Catches up with the loose parts of its level, as far as `budget` allows: that many cells are sampled or joined,
    /// on average over the calls. Call it once a frame. Returns whether it has caught up. It then gives the very ways
    /// that a fresh bake of the level would, whatever the changes were.
    ///
    /// Plans can be made at any time. A part that moves with nothing near it is not baked again until it stops.
    ///
    /// # Errors
    /// The level is not this volume's, or its new parts need more than `max_cells`. Nothing has then changed.
    pub fn update(&mut self, level: &Level, budget: usize) -> Result<bool, BakeError> {
        if !self.serves(level) {
            return Err(BakeError::WrongLevel);
        }
        if self.updates.round.is_none() && !self.updates.watcher.is_settled(level) {
            self.check_room(level)?;
        }
        let budget = budget.max(1);
        let mut spent = std::mem::take(&mut self.updates.debt);
        let owed = spent;
        if spent < budget {
            spent += self.air.update(level);
            self.updates.round = self.updates.round.take().or_else(|| self.begin_round(level));
            // One step is always taken, so that fliers cannot use up every frame's budget.
            while let Some(round) = self.updates.round.take() {
                spent += self.advance(round);
                if spent >= budget {
                    break;
                }
            }
        }
        self.updates.work += (spent - owed) as u64;
        self.updates.debt = spent.saturating_sub(budget);
        Ok(self.is_up_to_date(level))
    }

    /// Whether [`update`](Self::update) has nothing to do.
    pub fn is_up_to_date(&self, level: &Level) -> bool {
        self.updates.round.is_none()
            && self.updates.watcher.is_settled(level)
            && self.air.is_up_to_date(level)
    }

    /// Fails if the parts of `level` that are not baked yet would take this volume over its `max_cells`.
    ///
    /// # Errors
    /// That, or the level is not this volume's.
    pub fn check_room(&self, level: &Level) -> Result<(), BakeError> {
        let baked = self.view(level).ok_or(BakeError::WrongLevel)?.baked;
        let new = level.loose_parts().filter(|part| baked.loose_part(part.part()).is_none());
        match sample::estimate(new.flat_map(LoosePart::triangles), &self.settings()) {
            0 => Ok(()),
            more => self.settings().check_count(more.saturating_add(self.numbers.in_use() as u64)),
        }
    }

    /// A number that rises whenever an update changes the ways.
    pub fn edition(&self) -> u64 {
        self.updates.watcher.edition
    }

    /// Whether, since that edition, the ways have changed for a body that follows `line` and reaches `radius` metres
    /// from it.
    pub fn has_changed(&self, since: u64, line: &[Vec3], radius: f32) -> bool {
        self.updates.watcher.has_changed(since, line, radius + self.spacing)
    }

    /// The work of all its bakes and updates so far, in cells. Unlike time, it is the same on every machine.
    pub fn work(&self) -> u64 {
        self.updates.work
    }

    fn begin_round(&mut self, level: &Level) -> Option<Round> {
        let slack =
            Slack { travel: TRAVEL * self.spacing, elbow_room: Some(sample::influence(&self.settings())) };
        let baked = &self.site.get()?.level;
        let difference = self.updates.watcher.look(baked, level, slack)?;
        let mut together = self.dirty(difference.moved.iter().flat_map(LoosePart::triangles));
        let mut waiting = Vec::new();
        for (key, touched) in self.dirty(difference.swapped.iter().flat_map(LoosePart::triangles)) {
            match together.get_mut(&key) {
                Some(known) => *known = known.iter().copied().chain(touched).reduce(Bounds::with),
                None => waiting.push((key, touched)),
            }
        }
        let separable = waiting.len();
        waiting.extend(together);
        Some(Round { level: difference.level, waiting, separable, sampled: Vec::new() })
    }

    /// The tiles whose cells these triangles can have a say in.
    fn dirty(&self, triangles: impl Iterator<Item = [Vec3; 3]>) -> Dirty {
        let (tiling, settings, mut dirty) = (self.site().tiling, self.settings(), Dirty::new());
        let margin = sample::influence(&settings);
        // What lies just outside the bounds has no cells, but is in the way of some.
        let limits = settings.limits().map(|limits| limits.padded(margin + tiling.side()));
        for polygon in triangles.map(|corners| outline(corners, limits)) {
            tiling.tiles_near(polygon.clone(), margin, &mut |key| {
                let inside = sample::rim(&tiling, key, &settings).clip(polygon.clone());
                let touched = dirty.entry(key).or_default();
                let corners = inside.iter().map(|corner| Bounds::at(corner.as_vec3()));
                *touched = corners.chain(*touched).reduce(Bounds::with);
            });
        }
        dirty
    }

    /// Samples one tile or joins one batch, and returns the work of that.
    fn advance(&mut self, mut round: Round) -> usize {
        let is_full = round.sampled.iter().map(|tile| tile.cells.len()).sum::<usize>() >= BATCH;
        let may_join = is_full && round.waiting.len() <= round.separable;
        if let Some((key, touched)) = round.waiting.pop_if(|_| !may_join) {
            let (cells, work) = sample::tile(&round.level, &self.settings(), &self.site().tiling, key);
            round.sampled.push(Sampled { key, cells, touched });
            self.updates.round = Some(round);
            return work;
        }
        self.site_mut().level = round.level.clone();
        let mut set = std::mem::take(&mut self.updates.set);
        let change = self.mend(std::mem::take(&mut round.sampled), &mut set);
        self.mend_ways(&change, &mut set);
        self.note_edit(&change.touched);
        self.updates.watcher.publish(change.touched);
        (self.updates.set, self.updates.round) = (set, Some(round).filter(|round| !round.waiting.is_empty()));
        change.altered.len() + change.removed.len()
    }

    /// The bake of another level with the same settings, bit for bit, made by baking only the tiles in which the two
    /// levels differ. It suits an editor. Moving the largest face moves the lattice, and so every cell.
    ///
    /// # Errors
    /// As [`bake`](Self::bake).
    pub fn rebake(&self, level: &Level) -> Result<Self, BakeError> {
        let settings = self.settings();
        let is_alike = |site: &&Site| site.tiling == Tiling::of(level, &settings);
        let Some(site) = self.site.get().filter(is_alike).filter(|_| self.is_exact()) else {
            return Self::bake(level, &settings);
        };
        settings.check_count(sample::estimate(level.triangles().map(|(corners, _)| corners), &settings))?;
        let mut volume =
            Self::new(Self::key(level, &settings), &settings, self.cells.clone(), self.links.clone());
        (volume.numbers, volume.site, volume.is_shuffled) = (self.numbers.clone(), site.clone().into(), true);
        volume.site_mut().level = level.clone();
        let mut sampled = Vec::new();
        for (key, touched) in volume.dirty(differences(&site.level, level).into_iter()) {
            let (cells, work) = sample::tile(level, &settings, &site.tiling, key);
            sampled.push(Sampled { key, cells, touched });
            volume.updates.work += work as u64;
        }
        let change = volume.mend(sampled, &mut Set::default());
        volume.updates.work += (change.altered.len() + change.removed.len()) as u64;
        settings.check_count(volume.numbers.in_use() as u64)?;
        Ok(volume)
    }
}

/// The triangles that only one of two levels has. Sampling goes by their order, so one that is out of it counts too.
fn differences(old: &Level, new: &Level) -> Vec<[Vec3; 3]> {
    let bits = |level: &Level, (corners, part): ([Vec3; 3], Part)| {
        let settings = level.settings(part);
        (corners.map(|corner| corner.to_array().map(f32::to_bits)), settings.grip, settings.cost.to_bits())
    };
    let (mut places, mut is_kept) = (HashMap::<_, Vec<usize>>::new(), vec![false; old.triangles().len()]);
    old.triangles()
        .enumerate()
        .for_each(|(index, triangle)| places.entry(bits(old, triangle)).or_default().push(index));
    let (mut differences, mut next) = (Vec::new(), 0);
    for triangle in new.triangles() {
        let places = places.get(&bits(new, triangle)).map_or(&[][..], Vec::as_slice);
        match places.get(places.partition_point(|&place| place < next)) {
            Some(&place) => (is_kept[place], next) = (true, place + 1),
            None => differences.push(triangle.0),
        }
    }
    differences
        .extend(old.triangles().zip(is_kept).filter(|(_, is_kept)| !is_kept).map(|(triangle, _)| triangle.0));
    differences
}
