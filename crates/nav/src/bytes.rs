//! The nav file. `docs/reference/navigation.md` gives its layout.

use glam::Vec3;
use legwork_surface::Level;

use crate::{
    BakeSettings, Cell, NavVolume,
    bake::sort_links,
    tiles::Site,
    volume::{Link, Links},
};

const MAGIC: &[u8; 8] = b"LEGWKNAV";
/// Rises with every change to the layout, or to what a bake puts in it. Earlier versions must go on opening.
pub(crate) const VERSION: u32 = 2;
const CELL_BYTES: usize = 14 * 4 + 1;
const LINK_BYTES: usize = 2 * 4 + 3;
/// The bits of a cell's last byte.
const IN_FRONT: u8 = 1;
const ON_PLANE: u8 = 2;
/// Metres: no level reaches this far, and its square still fits an f32.
const FURTHEST: f32 = 1e9;
/// Stands for no bounds.
const UNBOUNDED: (Vec3, Vec3) = (Vec3::NEG_INFINITY, Vec3::INFINITY);

/// Why bytes are not a usable bake. The cure is always to bake again.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// The bytes are of some other kind of file.
    #[error("not a legwork nav file")]
    NotNav,
    /// Another version of legwork wrote them.
    #[error(
        "the nav file is of version {found}, but this build reads versions 1 to {VERSION}; bake it again"
    )]
    Version {
        /// The file's version.
        found: u32,
    },
    /// They were cut short or altered.
    #[error("the nav file is damaged; bake it again")]
    Damaged,
}

impl NavVolume {
    /// A hash of all that a bake depends on: the level, the settings and the file version.
    pub fn key(level: &Level, settings: &BakeSettings) -> [u8; 32] {
        Self::key_in(VERSION, level, settings)
    }

    fn key_in(version: u32, level: &Level, settings: &BakeSettings) -> [u8; 32] {
        let mut bytes = version.to_le_bytes().to_vec();
        let (min, max) = settings.bounds.unwrap_or(UNBOUNDED);
        put(&mut bytes, &[min, max], &[settings.spacing, settings.height]);
        for (corners, part) in level.triangles() {
            let part = level.settings(part);
            put(&mut bytes, &corners, &[part.cost, f32::from(part.grip)]);
        }
        blake3::hash(&bytes).into()
    }

    /// Whether this is the bake of that level with those settings. Ask after [`from_bytes`](Self::from_bytes).
    pub fn is_bake_of(&self, level: &Level, settings: &BakeSettings) -> bool {
        let fits = self.file_key() == Self::key_in(self.version, level, settings);
        if fits {
            self.site.get_or_init(|| Site::new(level.clone(), settings, &self.cells));
        }
        fits
    }

    /// Whether this is a bake of `level`, whatever has become of its loose parts since. Every query asks that, and
    /// refuses another level. A volume that was read must first be shown its level as it was baked, or with only
    /// more loose parts if it had none.
    #[inline]
    pub fn serves(&self, level: &Level) -> bool {
        match self.site.get() {
            Some(site) => site.level.fingerprint() == level.fingerprint(),
            None => {
                self.is_bake_of(level, &self.settings())
                    || self.is_bake_of(&without_loose_parts(level), &self.settings())
            }
        }
    }

    /// In the middle of an update, it is that of no level.
    fn file_key(&self) -> [u8; 32] {
        let site = self.site.get().filter(|_| self.edition() > 0 && !self.updates.is_under_way());
        site.map_or(self.key, |site| Self::key_in(self.version, &site.level, &self.settings()))
    }

    /// The bake as a file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = [&MAGIC[..], &self.version.to_le_bytes(), &self.file_key()].concat();
        let (cells, links) = self.listed();
        let link_count = (0..cells.len() as u32).map(|cell| links.of(cell).len()).sum::<usize>() / 2;
        let (min, max) = self.bounds.unwrap_or(UNBOUNDED);
        put(&mut bytes, &[min, max], &[self.spacing, self.height]);
        for count in [cells.len(), link_count] {
            bytes.extend((count as u32).to_le_bytes());
        }
        for cell in cells {
            let measures = [cell.clearance, cell.headroom, cell.bend, cell.breadth, cell.cost];
            put(&mut bytes, &[cell.position, cell.offset, cell.normal], &measures);
            bytes.push(u8::from(cell.in_front) * IN_FRONT + u8::from(cell.is_on_plane) * ON_PLANE);
        }
        for from in 0..cells.len() as u32 {
            for link in links.of(from).iter().filter(|link| link.to < from) {
                bytes.extend_from_slice([from.to_le_bytes(), link.to.to_le_bytes()].as_flattened());
                bytes.extend([link.clearance, link.gap, link.toll]);
            }
        }
        let checksum = blake3::hash(&bytes);
        bytes.extend(checksum.as_bytes());
        bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    ///
    /// # Errors
    /// Bytes of another kind or version, or damaged in any way.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ReadError> {
        let mut reader = Reader(bytes.strip_prefix(MAGIC).ok_or(ReadError::NotNav)?);
        let found = reader.whole().ok_or(ReadError::Damaged)?;
        if !(1..=VERSION).contains(&found) {
            return Err(ReadError::Version { found });
        }
        let (body, checksum) = reader.0.split_last_chunk::<32>().ok_or(ReadError::Damaged)?;
        if blake3::hash(&bytes[..bytes.len() - checksum.len()]) != *checksum {
            return Err(ReadError::Damaged);
        }
        let mut volume = Reader(body).volume().ok_or(ReadError::Damaged)?;
        volume.version = found;
        Ok(volume)
    }
}

fn without_loose_parts(level: &Level) -> Level {
    let mut bare = level.clone();
    level.loose_parts().for_each(|loose| _ = bare.remove(loose.part()));
    bare
}

fn put(bytes: &mut Vec<u8>, vectors: &[Vec3], numbers: &[f32]) {
    for number in vectors.iter().flat_map(|vector| vector.to_array()).chain(numbers.iter().copied()) {
        bytes.extend_from_slice(&number.to_le_bytes());
    }
}

/// Checks every value too: a checksum shows that bytes are whole, not that legwork wrote them.
struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    #[inline]
    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (taken, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*taken)
    }

    #[inline]
    fn whole(&mut self) -> Option<u32> {
        self.take().map(u32::from_le_bytes)
    }

    #[inline]
    fn number(&mut self, least: f32, most: f32) -> Option<f32> {
        self.take().map(f32::from_le_bytes).filter(|number| (least..=most).contains(number))
    }

    #[inline]
    fn vector(&mut self, most: f32) -> Option<Vec3> {
        Some(Vec3::new(self.number(-most, most)?, self.number(-most, most)?, self.number(-most, most)?))
    }

    fn volume(mut self) -> Option<NavVolume> {
        let (key, bounds) = (self.take()?, (self.vector(f32::INFINITY)?, self.vector(f32::INFINITY)?));
        let (spacing, height) = (self.number(1e-6, 1e6)?, self.number(1e-6, 1e6)?);
        let bounds = Some(bounds).filter(|&bounds| bounds != UNBOUNDED);
        let settings = BakeSettings { spacing, height, bounds, ..BakeSettings::default() };
        settings.check().ok()?;
        let (cell_count, link_count) = (self.whole()?, self.whole()?);
        let expected = u64::from(cell_count) * CELL_BYTES as u64 + u64::from(link_count) * LINK_BYTES as u64;
        if expected != self.0.len() as u64 {
            return None;
        }
        let mut cells = Vec::with_capacity(cell_count as usize);
        for _ in 0..cell_count {
            cells.push(self.cell(height)?);
        }
        let pair = |&[a, b, c, d, e, f, g, h, clearance, gap, toll]: &[u8; LINK_BYTES]| {
            (
                u32::from_le_bytes([a, b, c, d]),
                Link { to: u32::from_le_bytes([e, f, g, h]), clearance, gap, toll },
            )
        };
        let pairs = self.0.as_chunks().0.iter().map(pair);
        pairs.clone().all(|(from, link)| link.to < from && from < cell_count).then_some(())?;
        let both = pairs.flat_map(|(from, link)| [(from, link), (link.to, Link { to: from, ..link })]);
        let mut links = Links::gather(cells.len(), both);
        (0..cell_count).for_each(|cell| sort_links(&cells, links.of_mut(cell)));
        Some(NavVolume::new(key, &settings, cells, links))
    }

    #[inline]
    fn cell(&mut self, height: f32) -> Option<Cell> {
        let cell = Cell {
            position: self.vector(FURTHEST)?,
            offset: self.vector(2.0 * height)?,
            normal: self.vector(2.0)?,
            clearance: self.number(0.01 * height, 2.0 * height)?,
            headroom: self.number(0.0, FURTHEST)?,
            bend: self.number(0.0, 1.0)?,
            breadth: self.number(0.0, 1.0)?,
            cost: self.number(0.0, f32::INFINITY)?,
            in_front: false,
            is_on_plane: false,
        };
        let [flags] = self.take().filter(|&[flags]| flags <= IN_FRONT + ON_PLANE)?;
        Some(Cell { in_front: flags & IN_FRONT != 0, is_on_plane: flags & ON_PLANE != 0, ..cell })
    }
}
