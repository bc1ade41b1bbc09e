//! Who is near whom: a hashed grid, sorted afresh each frame.

use glam::{IVec3, Vec3};

use crate::Presence;

/// The side of a cell, in mean extents of a body. A look ahead then spans two or three cells each way.
const CELL: f32 = 10.0;
/// A body of more than this many mean extents is listed apart, so that it does not widen every query.
const GIANT: f32 = 2.0;

#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    cell: IVec3,
    centre: Vec3,
    extent: f32,
    index: u32,
}

/// Where everyone was at the end of the last frame. Any number of threads may read it while they move on.
#[derive(Clone, Debug, Default)]
pub struct Neighbourhood {
    presences: Vec<Option<Presence>>,
    unsorted: Vec<Entry>,
    /// By bucket.
    entries: Vec<Entry>,
    /// Where each bucket starts, and at the end the number of entries.
    starts: Vec<u32>,
    giants: Vec<Entry>,
    /// The party of each who has settled, in order.
    settled: Vec<u64>,
    cells_a_metre: f32,
    /// The greatest extent of those that are no giants.
    widest: f32,
    /// The greatest stature of all.
    pub(crate) tallest: f32,
}

impl Neighbourhood {
    /// Replaces everyone. An actor's index is its place in `presences`; one that is `None`, or not finite,
    /// is absent. It allocates only for more actors than it has held before.
    pub fn rebuild(&mut self, presences: impl IntoIterator<Item = Option<Presence>>) {
        let is_sound = |presence: &Presence| presence.centre().is_finite() && presence.extent().is_finite();
        self.presences.clear();
        self.presences.extend(presences.into_iter().map(|presence| presence.filter(is_sound)));
        let count = self.presences.len();
        self.settled.clear();
        self.settled.reserve(count);
        self.settled.extend(self.presences.iter().flatten().filter(|it| it.is_settled).map(|it| it.party));
        self.settled.sort_unstable();
        for list in [&mut self.unsorted, &mut self.entries, &mut self.giants] {
            list.clear();
            list.reserve(count);
        }
        self.unsorted.extend((0..).zip(&self.presences).filter_map(|(index, presence)| {
            presence.map(|it| Entry { cell: IVec3::ZERO, centre: it.centre(), extent: it.extent(), index })
        }));
        let mean = self.unsorted.iter().map(|entry| entry.extent).sum::<f32>() / self.unsorted.len() as f32;
        let mean = mean.max(1e-9);
        self.giants.extend(self.unsorted.extract_if(.., |entry| entry.extent > GIANT * mean));
        self.widest = self.unsorted.iter().map(|entry| entry.extent).fold(0.0, f32::max);
        self.tallest = self.presences.iter().flatten().map(|it| it.stature).fold(0.0, f32::max);
        self.cells_a_metre = (CELL * mean).recip();

        let buckets = (2 * count).next_power_of_two();
        self.starts.clear();
        self.starts.resize(buckets + 1, 0);
        for entry in &mut self.unsorted {
            entry.cell = (entry.centre * self.cells_a_metre).floor().as_ivec3();
            self.starts[bucket(entry.cell, buckets)] += 1;
        }
        (1..=buckets).for_each(|bucket| self.starts[bucket] += self.starts[bucket - 1]);
        self.entries.resize(self.unsorted.len(), Entry::default());
        for entry in self.unsorted.iter().rev() {
            let slot = &mut self.starts[bucket(entry.cell, buckets)];
            *slot -= 1;
            self.entries[*slot as usize] = *entry;
        }
    }

    /// One actor, if it is present.
    pub fn get(&self, index: usize) -> Option<&Presence> {
        self.presences.get(index)?.as_ref()
    }

    /// How many of a party have settled.
    pub(crate) fn settled_of(&self, party: u64) -> usize {
        self.settled.partition_point(|&other| other <= party)
            - self.settled.partition_point(|&other| other < party)
    }

    /// Calls `visit` with the index of everyone whose room may come within `range` metres of `point`, and with
    /// how near it may come.
    pub fn each_near(&self, point: Vec3, range: f32, mut visit: impl FnMut(usize, f32)) {
        let mut offer = |entry: &Entry| {
            let squared = entry.centre.distance_squared(point);
            if squared < (range + entry.extent) * (range + entry.extent) {
                visit(entry.index as usize, squared.sqrt() - entry.extent);
            }
        };
        self.giants.iter().for_each(&mut offer);
        let reach = range + self.widest;
        let [low, high] = [-reach, reach].map(|reach| ((point + reach) * self.cells_a_metre).floor());
        let cells = (high - low + 1.0).element_product();
        if !cells.is_finite() || cells >= self.entries.len() as f32 {
            return self.entries.iter().for_each(offer);
        }
        let (low, high, buckets) = (low.as_ivec3(), high.as_ivec3(), self.starts.len() - 1);
        for z in low.z..=high.z {
            for y in low.y..=high.y {
                for cell in (low.x..=high.x).map(|x| IVec3::new(x, y, z)) {
                    let bucket = bucket(cell, buckets);
                    let entries =
                        &self.entries[self.starts[bucket] as usize..self.starts[bucket + 1] as usize];
                    entries.iter().filter(|entry| entry.cell == cell).for_each(&mut offer);
                }
            }
        }
    }

    /// Whether a newcomer would have the room that it likes.
    pub fn has_room_for(&self, newcomer: &Presence) -> bool {
        let mut has_room = true;
        self.each_near(newcomer.centre(), newcomer.extent(), |index, _| {
            has_room &= self.get(index).is_none_or(|other| !newcomer.crowds(other));
        });
        has_room
    }
}

impl Presence {
    /// Whether either is in the room that the other likes.
    pub fn crowds(&self, other: &Self) -> bool {
        let [own, theirs] = self.nearest_points(other);
        own.distance(theirs) < self.radius + other.radius
    }
}

/// `buckets` is a power of two. The factors are large odd numbers, whose high bits mix well.
fn bucket(cell: IVec3, buckets: usize) -> usize {
    let [x, y, z] = cell.to_array().map(|whole| u64::from(whole as u32));
    let mixed = x.wrapping_mul(0x9E37_79B9_7F4A_7C15)
        ^ y.wrapping_mul(0xC2B2_AE3D_27D4_EB4F)
        ^ z.wrapping_mul(0x1656_67B1_9E37_79F9);
    (mixed >> 32) as usize & (buckets - 1)
}
