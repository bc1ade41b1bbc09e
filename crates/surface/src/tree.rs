//! A tree of boxes with four branches to a node, which are tested at once.
//!
//! parry's tree has two, and divides by volume, which flat walls do not have.

use fearless_simd::prelude::*;
use glam::Vec3;

use crate::simd::{F32x4, splat};

const BRANCHES: usize = 4;
/// Set in a branch that is an item, not a node.
const ITEM: u32 = 1 << 31;
/// The places tried for a division, along each axis.
const BINS: usize = 12;
/// Deeper in the tree than this, items are halved by number, so that no level can exhaust the stack.
const DEEPEST_BY_AREA: u32 = 24;

/// One number for each branch of a node.
pub(crate) type Ranks = F32x4;

/// The least and greatest corners of a box.
#[derive(Clone, Copy)]
pub(crate) struct Bounds(pub Vec3, pub Vec3);

impl Bounds {
    const EMPTY: Self = Self(Vec3::INFINITY, Vec3::NEG_INFINITY);

    pub fn with(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.max(other.1))
    }

    fn middle(&self) -> Vec3 {
        self.0.midpoint(self.1)
    }

    fn area(&self) -> f32 {
        let size = self.1 - self.0;
        size.x * size.y + size.y * size.z + size.z * size.x
    }
}

/// The boxes of its branches, axis by axis.
#[derive(Clone)]
#[repr(align(64))]
pub(crate) struct Node {
    min: [Ranks; 3],
    max: [Ranks; 3],
    branches: [u32; BRANCHES],
    /// A bit for each branch that is not spare.
    used: u32,
}

impl Node {
    fn set(&mut self, place: usize, bounds: Bounds) {
        for axis in 0..3 {
            self.min[axis].as_mut_array()[place] = bounds.0[axis];
            self.max[axis].as_mut_array()[place] = bounds.1[axis];
        }
    }

    fn places(&self) -> std::ops::Range<usize> {
        0..self.used.count_ones() as usize
    }

    /// Around all its branches.
    fn bounds(&self) -> Bounds {
        let corner = |lanes: &[Ranks; 3], place: usize| Vec3::from(lanes.map(|axis| axis.as_array()[place]));
        let branches = self.places().map(|place| Bounds(corner(&self.min, place), corner(&self.max, place)));
        branches.fold(Bounds::EMPTY, Bounds::with)
    }

    /// The squared distance of each branch from a box.
    #[inline(always)]
    pub fn squared_gaps(&self, min: Vec3, max: Vec3) -> Ranks {
        let square = |axis: usize| {
            let gap = (self.min[axis] - max[axis]).max(min[axis] - self.max[axis]).max(splat(0.0));
            gap * gap
        };
        square(0) + square(1) + square(2)
    }

    /// The shares of its way at which a segment enters and leaves each branch, grown by `margin`. It misses those
    /// that it leaves first. `inverse` is one over the segment's span, and finite.
    #[inline(always)]
    pub fn passage(&self, from: Vec3, inverse: Vec3, margin: f32) -> (Ranks, Ranks) {
        let (mut enter, mut leave) = (splat(0.0), splat(1.0));
        for axis in 0..3 {
            let low = (self.min[axis] - margin - from[axis]) * inverse[axis];
            let high = (self.max[axis] + margin - from[axis]) * inverse[axis];
            (enter, leave) = (low.min(high).max(enter), low.max(high).min(leave));
        }
        (enter, leave)
    }
}

/// What a walk of the tree is looking for.
pub(crate) trait Quest {
    /// No item in a branch ranks lower than this. Never negative.
    fn rank(&self, node: &Node) -> Ranks;

    /// Branches that rank higher are left out. Never negative.
    fn limit(&self) -> f32;

    /// Looks at an item, by its place among the boxes that the tree was made of.
    fn visit(&mut self, item: usize);
}

#[derive(Clone)]
pub(crate) struct Tree {
    nodes: Vec<Node>,
}

/// The node, and the place in it, that holds each item and each node of a tree.
#[derive(Clone)]
pub(crate) struct Slots {
    items: Vec<(usize, usize)>,
    nodes: Vec<(usize, usize)>,
}

impl Slots {
    pub fn len(&self) -> usize {
        self.items.len()
    }
}

type Item = (Bounds, u32);

impl Tree {
    pub fn new(boxes: impl Iterator<Item = Bounds>) -> Self {
        let (mut items, mut tree): (Vec<Item>, _) = (boxes.zip(0..).collect(), Self { nodes: Vec::new() });
        tree.grow(&mut items, 0);
        tree
    }

    /// Gives every item a new box, and keeps the branches.
    pub fn refit(&mut self, bounds_of: impl Fn(usize) -> Bounds) {
        // A node comes before those under it.
        for index in (0..self.nodes.len()).rev() {
            for place in self.nodes[index].places() {
                let bounds = match self.nodes[index].branches[place] {
                    item @ ITEM.. => bounds_of((item - ITEM) as usize),
                    node => self.nodes[node as usize].bounds(),
                };
                self.nodes[index].set(place, bounds);
            }
        }
    }

    pub fn slots(&self) -> Slots {
        let mut slots = Slots { items: Vec::new(), nodes: vec![(0, 0); self.nodes.len()] };
        for (index, node) in self.nodes.iter().enumerate() {
            for place in node.places() {
                match node.branches[place] {
                    item @ ITEM.. => {
                        let item = (item - ITEM) as usize;
                        slots.items.resize(slots.items.len().max(item + 1), (0, 0));
                        slots.items[item] = (index, place);
                    }
                    node => slots.nodes[node as usize] = (index, place),
                }
            }
        }
        slots
    }

    /// Gives one item a new box.
    pub fn move_item(&mut self, slots: &Slots, item: usize, bounds: Bounds) {
        let (mut index, place) = slots.items[item];
        self.nodes[index].set(place, bounds);
        while index != 0 {
            let (bounds, (parent, place)) = (self.nodes[index].bounds(), slots.nodes[index]);
            self.nodes[parent].set(place, bounds);
            index = parent;
        }
    }

    /// Visits the items within the quest's limit, lowest ranking branches first.
    #[inline]
    pub fn search(&self, quest: &mut impl Quest) {
        self.descend(&self.nodes[0], quest);
    }

    /// Visits the items whose boxes are `within` that distance of the one from `min` to `max`.
    pub fn near(&self, min: Vec3, max: Vec3, within: f32, visit: impl FnMut(usize)) {
        struct Near<V>(Bounds, f32, V);
        impl<V: FnMut(usize)> Quest for Near<V> {
            fn rank(&self, node: &Node) -> Ranks {
                node.squared_gaps(self.0.0, self.0.1)
            }

            fn limit(&self) -> f32 {
                self.1
            }

            fn visit(&mut self, item: usize) {
                (self.2)(item);
            }
        }
        self.search(&mut Near(Bounds(min, max), within * within, visit));
    }

    fn descend<'a>(&'a self, mut node: &'a Node, quest: &mut impl Quest) {
        loop {
            let ranks = quest.rank(node);
            let mut open = ranks.simd_le(splat(quest.limit())).to_bitmask() as u32 & node.used;
            if open == 0 {
                return;
            }
            let mut place = open.trailing_zeros() as usize;
            // The last branch to be taken needs no call, and mostly there is only the one.
            while open & (open - 1) != 0 {
                place = lowest(ranks, open);
                match node.branches[place] {
                    item @ ITEM.. => quest.visit((item - ITEM) as usize),
                    index => self.descend(&self.nodes[index as usize], quest),
                }
                open &= !(1 << place) & ranks.simd_le(splat(quest.limit())).to_bitmask() as u32;
                if open == 0 {
                    return;
                }
                place = open.trailing_zeros() as usize;
            }
            match node.branches[place % BRANCHES] {
                item @ ITEM.. => return quest.visit((item - ITEM) as usize),
                index => node = &self.nodes[index as usize],
            }
        }
    }

    /// Adds a node over `items`, and returns its index.
    fn grow(&mut self, items: &mut [Item], depth: u32) -> u32 {
        let (index, whole) = (self.nodes.len(), 0..items.len());
        let mut node = Node { min: [splat(0.0); 3], max: [splat(0.0); 3], branches: [0; BRANCHES], used: 0 };
        self.nodes.push(node.clone());
        let mut groups = Vec::from_iter((!items.is_empty()).then(|| (around(items), whole)));
        while groups.len() < BRANCHES {
            let divisible = (0..groups.len()).filter(|&group| groups[group].1.len() > 1);
            let weight = |&group: &usize| match depth < DEEPEST_BY_AREA {
                true => u64::from((groups[group].0.area() * groups[group].1.len() as f32).to_bits()),
                false => groups[group].1.len() as u64,
            };
            let Some(widest) = divisible.max_by_key(weight) else { break };
            let (_, range) = groups.swap_remove(widest);
            let middle = range.start + divide(&mut items[range.clone()], depth);
            groups.extend(
                [range.start..middle, middle..range.end].map(|half| (around(&items[half.clone()]), half)),
            );
        }
        for (place, (bounds, range)) in groups.into_iter().enumerate() {
            node.set(place, bounds);
            node.used |= 1 << place;
            node.branches[place] = match &mut items[range] {
                [(_, item)] => ITEM | *item,
                several => self.grow(several, depth + 1),
            };
        }
        self.nodes[index] = node;
        index as u32
    }
}

/// The place of the lowest rank among those whose bit is set in `open`.
#[inline(always)]
fn lowest(ranks: Ranks, open: u32) -> usize {
    // The bits of a rank order as it does, and its last two hardly count.
    let key = |place: u32| ranks.as_array()[place as usize].to_bits() & !3 | place | (!open >> place) << 31;
    (key(0).min(key(1)).min(key(2).min(key(3))) & 3) as usize
}

fn around(items: &[Item]) -> Bounds {
    items.iter().fold(Bounds::EMPTY, |all, item| all.with(item.0))
}

/// Sorts two or more items into two groups whose boxes have little area. Returns where the second starts.
fn divide(items: &mut [Item], depth: u32) -> usize {
    let middles =
        items.iter().fold(Bounds::EMPTY, |all, (item, _)| all.with(Bounds(item.middle(), item.middle())));
    let span = middles.1 - middles.0;
    let bin_of = |item: &Item, axis: usize| {
        (((item.0.middle()[axis] - middles.0[axis]) / span[axis] * BINS as f32) as usize).min(BINS - 1)
    };
    let mut best = (f32::INFINITY, span.max_position(), items.len() / 2);
    for axis in (0..3).filter(|_| depth < DEEPEST_BY_AREA && items.len() > BRANCHES) {
        let mut bins = [(Bounds::EMPTY, 0); BINS];
        for item in &*items {
            let bin = &mut bins[bin_of(item, axis)];
            *bin = (bin.0.with(item.0), bin.1 + 1);
        }
        let join = |a: (Bounds, usize), b: (Bounds, usize)| (a.0.with(b.0), a.1 + b.1);
        let (mut below, mut above) = (bins, bins);
        for bin in 1..BINS {
            below[bin] = join(below[bin], below[bin - 1]);
            above[BINS - 1 - bin] = join(above[BINS - 1 - bin], above[BINS - bin]);
        }
        for (below, above) in below.iter().zip(&above[1..]).filter(|(a, b)| a.1 > 0 && b.1 > 0) {
            let cost = below.0.area() * below.1 as f32 + above.0.area() * above.1 as f32;
            if cost < best.0 {
                best = (cost, axis, below.1);
            }
        }
    }
    let (_, axis, count) = best;
    items.select_nth_unstable_by(count, |a, b| {
        a.0.middle()[axis].total_cmp(&b.0.middle()[axis]).then(a.1.cmp(&b.1))
    });
    count
}
