//! Puts freshly sampled tiles into a volume, and joins them to the rest. A whole bake is the same, into an empty one.

use glam::Vec3;

use super::{blend, link};
use crate::bounds::Bounds;
use crate::store::{Set, put};
use crate::tiles::{Key, Tile};
use crate::{Cell, NavVolume};

/// One tile's new cells, with no links and no fuzzy normals yet.
#[derive(Clone)]
pub(crate) struct Sampled {
    pub key: Key,
    pub cells: Vec<Cell>,
    /// Around the triangles in it that have come or gone.
    pub touched: Option<Bounds>,
}

/// What a mend did, for all that is derived from the cells.
#[derive(Default)]
pub(crate) struct Change {
    /// The cells that are new, or differ in a field or a link.
    pub altered: Vec<u32>,
    /// They can still be read, until the next mend.
    pub removed: Vec<u32>,
    pub touched: Vec<Bounds>,
}

impl Cell {
    /// Whether sampling gave the two alike.
    fn is_sampled_as(&self, other: &Self) -> bool {
        let sampled = |cell: &Self| {
            let vectors = [cell.position, cell.offset, Vec3::new(cell.clearance, cell.headroom, cell.cost)];
            (vectors.map(|vector| vector.to_array().map(f32::to_bits)), cell.in_front)
        };
        sampled(self) == sampled(other)
    }
}

impl NavVolume {
    pub(crate) fn mend(&mut self, sampled: Vec<Sampled>, set: &mut Set) -> Change {
        let (mut change, mut stirred) = (Change::default(), Vec::new());
        let (reach, is_whole) = (link::influence(&self.settings()), self.cells.is_empty());
        self.cells.reserve(sampled.iter().filter(|_| is_whole).map(|tile| tile.cells.len()).sum());
        for Sampled { key, cells, touched } in sampled {
            let firsts = [change.altered.len(), change.removed.len()];
            self.swap_cells(key, cells, &mut change);
            let swapped = change.altered[firsts[0]..].iter().chain(&change.removed[firsts[1]..]);
            stirred.extend(Bounds::around(swapped.map(|&cell| self.cell(cell).surface())));
            stirred.extend(touched.map(|touched| touched.padded(reach)));
            change.touched.extend(touched);
        }
        self.links.widen(self.cells.len());

        // First those that lose their links, then those whose links are measured, then all that they may be joined to.
        set.reset(self.cells.len());
        set.extend(change.removed.iter().chain(&change.altered).copied());
        change.touched.iter().for_each(|touched| set.extend(self.cells_in(touched.padded(reach))));
        let measured = change.removed.len()..set.len();
        if !is_whole {
            set.grow(0, 1, |cell| self.around(cell));
            stirred.iter().for_each(|stirred| set.extend(self.cells_in(stirred.padded(reach))));
        }
        let relinked = link::mend(self, set, measured);

        set.reset(self.cells.len());
        set.extend(change.altered.drain(..).chain(relinked));
        change.altered = blend::mend(self, set);
        change.removed.iter().for_each(|&cell| self.numbers.give_back(cell));
        change
    }

    /// A cell that was sampled as before keeps its number, and with it all that was derived from it.
    fn swap_cells(&mut self, key: Key, cells: Vec<Cell>, change: &mut Change) {
        let tiling = self.site().tiling;
        let tile = self.site_mut().tiles.remove(&key).unwrap_or_default();
        let (mut old, mut new) = (tile.cells.iter().copied().peekable(), Vec::with_capacity(cells.len()));
        for cell in cells {
            while let Some(gone) = old.next_if(|&old| tiling.order(self.cell(old)) < tiling.order(&cell)) {
                change.removed.push(gone);
            }
            new.push(old.next_if(|&old| self.cell(old).is_sampled_as(&cell)).unwrap_or_else(|| {
                let number = self.numbers.take();
                put(&mut self.cells, number, cell);
                change.altered.push(number);
                number
            }));
        }
        change.removed.extend(old);
        if !new.is_empty() {
            self.site_mut().tiles.insert(key, if new == tile.cells { tile } else { Tile::new(new) });
        }
    }
}
