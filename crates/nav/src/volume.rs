//! The baked volume.

use std::fmt;
use std::sync::OnceLock;

use glam::Vec3;

use crate::bounds::Bounds;
use crate::store::{Lists, NONE, Numbers, Set};
use crate::tiles::Site;
use crate::update::Updates;
use crate::{BakeSettings, air::AirCache, bytes::VERSION, ways::WaysCache};

/// Headroom and gaps are measured up to this many bake heights: twice what a tall walker stands.
pub(crate) const MEASURED_HEIGHTS: f32 = 4.0;

/// Bake heights per unit of a link's toll.
pub(crate) const TOLL_UNIT: f32 = 1.0 / 16.0;

/// One place for a body to be: at the bake's height over a surface, or midway where there is less room.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cell {
    /// The centre of the body.
    pub position: Vec3,
    /// From `position` to the nearest point of the surface that the cell belongs to.
    pub offset: Vec3,
    /// The fuzzy normal: blended over the connected surface within about a leg length.
    pub normal: Vec3,
    /// The radius of the empty ball around `position`, which is the length of `offset`.
    pub clearance: f32,
    /// The free height over the surface, measured up to four bake heights.
    pub headroom: f32,
    /// How much the blended normals disagree: 0 on a plane, about 0.15 at a square corner.
    pub(crate) bend: f32,
    /// How wide the surface around is, as a share of the width that the cell's links span.
    pub(crate) breadth: f32,
    /// The cost of the part below; infinite where it has no grip.
    pub(crate) cost: f32,
    /// Whether the winding of the face below points at the cell.
    pub(crate) in_front: bool,
    /// Whether it is ringed by cells of full height over its own plane.
    pub(crate) is_on_plane: bool,
}

impl Cell {
    pub(crate) fn surface(&self) -> Vec3 {
        self.position + self.offset
    }

    /// The sharp normal: straight away from the surface.
    pub(crate) fn outward(&self) -> Vec3 {
        self.offset * (-1.0 / self.clearance)
    }

    /// The same, of exactly unit length on a plane, where any less would count as a bend.
    pub(crate) fn sharp_normal(&self) -> Vec3 {
        -self.offset / self.offset.length().max(f32::MIN_POSITIVE)
    }

    /// What cells are sorted and ties broken by, since their numbers depend on past changes.
    #[inline]
    pub(crate) fn order(&self) -> [i32; 6] {
        let ordered =
            |number: f32| (number.to_bits() as i32) ^ ((number.to_bits() as i32 >> 31) as u32 >> 1) as i32;
        let [a, b] = [self.position, self.offset];
        [ordered(a.x), ordered(a.y), ordered(a.z), ordered(b.x), ordered(b.y), ordered(b.z)]
    }

    /// The half of its [order](Self::order) that its position decides, as one number of 96 bits.
    #[inline]
    pub(crate) fn place(&self) -> u128 {
        let [x, y, z, ..] = self.order();
        let unsigned = |number: i32| number.abs_diff(i32::MIN);
        joined([unsigned(x), unsigned(y), unsigned(z)])
    }
}

#[cfg(test)]
impl Cell {
    /// Over a face with that normal, and with nothing else of note.
    pub(crate) fn at(position: Vec3, normal: Vec3, clearance: f32) -> Self {
        let (headroom, bend, breadth, cost, in_front, is_on_plane) = Default::default();
        let offset = -normal * clearance;
        Self { position, offset, normal, clearance, headroom, bend, breadth, cost, in_front, is_on_plane }
    }
}

/// One number that orders as the three do, and is compared with no branch.
#[inline]
pub(crate) fn joined([a, b, c]: [u32; 3]) -> u128 {
    u128::from(a) << 64 | u128::from(b) << 32 | u128::from(c)
}

/// A straight way to a neighbouring cell that crosses no triangle.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Link {
    pub to: u32,
    /// The room along it, in 255ths of the bake's height.
    pub clearance: u8,
    /// The break in the surface below it, in 255ths of [`MEASURED_HEIGHTS`].
    pub gap: u8,
    /// The effort of changing faces along it, in [`TOLL_UNIT`]s of walking.
    pub toll: u8,
}

/// The links of each cell, in the [order](Cell::order) of their far ends. Each is there in both directions.
pub(crate) type Links = Lists<Link>;

/// Where bodies can be near a level's surfaces, and how those places join. Only [`update`](Self::update) changes it.
#[derive(Clone)]
pub struct NavVolume {
    /// Of the file that it was read from, or would be written as.
    pub(crate) version: u32,
    /// As [`Self::key`] gives it, until an update. It then only tells one state of the volume from another.
    pub(crate) key: [u8; 32],
    pub(crate) spacing: f32,
    pub(crate) height: f32,
    pub(crate) bounds: Option<(Vec3, Vec3)>,
    max_cells: usize,
    /// By number, with those that have been removed.
    pub(crate) cells: Vec<Cell>,
    pub(crate) numbers: Numbers,
    pub(crate) links: Links,
    /// A volume that was read has none until it is first used with its level.
    pub(crate) site: OnceLock<Site>,
    pub(crate) updates: Updates,
    pub(crate) ways: WaysCache,
    pub(crate) air: AirCache,
    /// Whether the cells are no longer numbered as a fresh bake's.
    pub(crate) is_shuffled: bool,
    /// How they would be, once anyone has asked.
    listing: OnceLock<(Vec<Cell>, Links)>,
}

impl NavVolume {
    pub(crate) fn new(key: [u8; 32], settings: &BakeSettings, cells: Vec<Cell>, links: Links) -> Self {
        let BakeSettings { spacing, height, bounds, max_cells } = *settings;
        let (site, updates, ways, air, is_shuffled, listing) = Default::default();
        let (version, numbers) = (VERSION, Numbers::from(cells.len() as u32));
        Self {
            version,
            key,
            spacing,
            height,
            bounds,
            max_cells,
            cells,
            numbers,
            links,
            site,
            updates,
            ways,
            air,
            is_shuffled,
            listing,
        }
    }

    /// Every cell, for drawing or counting.
    pub fn cells(&self) -> &[Cell] {
        self.listed().0
    }

    /// The indices of the cells that a cell is linked to, whoever may pass there.
    ///
    /// # Panics
    /// If `cell` is not an index into [`cells`](Self::cells).
    pub fn neighbours(&self, cell: usize) -> impl Iterator<Item = usize> {
        self.listed().1.of(cell as u32).iter().map(|link| link.to as usize)
    }

    /// The distance between cells, in metres.
    pub fn spacing(&self) -> f32 {
        self.spacing
    }

    /// What it was baked with. A file does not keep `max_cells`.
    pub fn settings(&self) -> BakeSettings {
        let Self { spacing, height, bounds, max_cells, .. } = *self;
        BakeSettings { spacing, height, bounds, max_cells }
    }

    /// The cells and links with no gaps in their numbers, as a fresh bake would have them.
    pub(crate) fn listed(&self) -> (&[Cell], &Links) {
        if !self.is_shuffled {
            return (&self.cells, &self.links);
        }
        let (cells, links) = self.listing.get_or_init(|| {
            let (order, mut places) = (Vec::from_iter(self.all_cells()), vec![NONE; self.cells.len()]);
            (0..).zip(&order).for_each(|(place, &cell)| places[cell as usize] = place);
            let links =
                order.iter().flat_map(|&cell| self.links.of(cell).iter().map(move |link| (cell, link)));
            let links = links
                .map(|(cell, link)| (places[cell as usize], Link { to: places[link.to as usize], ..*link }));
            (order.iter().map(|&cell| *self.cell(cell)).collect(), Links::gather(order.len(), links))
        });
        (cells, links)
    }

    pub(crate) fn note_edit(&mut self, touched: &[Bounds]) {
        let mut hasher = blake3::Hasher::new_keyed(&self.key);
        let numbers =
            touched.iter().flat_map(|touched| [touched.0, touched.1]).flat_map(|corner| corner.to_array());
        numbers.for_each(|number| _ = hasher.update(&number.to_le_bytes()));
        (self.key, self.is_shuffled, self.listing) = (hasher.finalize().into(), true, OnceLock::new());
    }

    /// Whether its cells are just those that a bake of its site would give.
    pub(crate) fn is_exact(&self) -> bool {
        self.version == VERSION && !self.updates.is_under_way()
    }

    pub(crate) fn site(&self) -> &Site {
        self.site.get().expect("every query begins by showing its level")
    }

    pub(crate) fn site_mut(&mut self) -> &mut Site {
        self.site.get_mut().expect("every update begins by showing its level")
    }

    #[inline]
    pub(crate) fn cell(&self, cell: u32) -> &Cell {
        &self.cells[cell as usize]
    }

    /// The cells that one is linked to.
    #[inline]
    pub(crate) fn around(&self, cell: u32) -> impl Iterator<Item = u32> + Clone {
        self.links.of(cell).iter().map(|link| link.to)
    }

    /// Those that are linked to a set and not in it, with repeats.
    pub(crate) fn cells_beside(&self, set: &Set) -> impl Iterator<Item = u32> {
        let inside = if set.len() == self.numbers.in_use() { &[] } else { set.nodes() };
        inside.iter().flat_map(|&cell| self.around(cell)).filter(|&cell| set.place_of(cell).is_none())
    }
}

impl fmt::Debug for NavVolume {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("NavVolume")
            .field("spacing", &self.spacing)
            .field("height", &self.height)
            .field("cells", &self.numbers.in_use())
            .finish_non_exhaustive()
    }
}
