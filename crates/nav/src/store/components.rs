//! Which nodes of a changing graph can reach each other.
//!
//! After a change, floods go out in step from the nodes beside it, and stop once they have met or all but one have
//! run dry (Even and Shiloach 1981). So the work follows the way round the change, or the smaller side that it cuts off.

use petgraph::unionfind::UnionFind;

use super::{NONE, Numbers, Set, put};

/// Each node has `N` counts, which are summed over its component. The first is its size, and is never zero.
#[derive(Clone, Debug, Default)]
pub(crate) struct Components<const N: usize> {
    labels: Vec<u32>,
    counts: Vec<[u32; N]>,
    sums: Vec<[u32; N]>,
    numbers: Numbers,
    flooded: Set,
}

impl<const N: usize> Components<N> {
    /// The same for nodes that can reach each other.
    #[inline]
    pub fn label(&self, node: u32) -> u32 {
        self.labels[node as usize]
    }

    /// Over the component of a node.
    pub fn sums(&self, node: u32) -> [u32; N] {
        self.sums[self.label(node) as usize]
    }

    /// It has no label until the next [`mend`](Self::mend).
    pub fn insert(&mut self, node: u32, counts: [u32; N]) {
        put(&mut self.labels, node, NONE);
        put(&mut self.counts, node, counts);
    }

    pub fn remove(&mut self, node: u32) {
        self.relabel(node, NONE);
    }

    fn relabel(&mut self, node: u32, label: u32) {
        let (counts, old) =
            (self.counts[node as usize], std::mem::replace(&mut self.labels[node as usize], label));
        if let Some(sums) = self.sums.get_mut(label as usize) {
            *sums = std::array::from_fn(|index| sums[index] + counts[index]);
        }
        if let Some(sums) = self.sums.get_mut(old as usize) {
            *sums = std::array::from_fn(|index| sums[index] - counts[index]);
            if sums[0] == 0 {
                self.numbers.give_back(old);
            }
        }
    }

    /// `seeds` are the new nodes, and every other that has gained or lost an edge.
    pub fn mend<I: Iterator<Item = u32>>(&mut self, seeds: &[u32], around: impl Fn(u32) -> I) {
        let mut flooded = std::mem::take(&mut self.flooded);
        flooded.reset(self.labels.len());
        flooded.extend(seeds.iter().copied());
        let seeds = flooded.nodes().to_vec();
        // By place in `flooded`, the seed whose flood came there.
        let mut sources: Vec<u32> = (0..seeds.len() as u32).collect();
        let (mut floods, mut front) = (UnionFind::<u32>::new(seeds.len()), Vec::new());
        let mut advancing = sources.clone();
        // Each flood that still runs, with each old label that it holds.
        let mut claims = Vec::new();
        while !advancing.is_empty() {
            for place in advancing.drain(..) {
                let source = sources[place as usize];
                for node in around(flooded.nodes()[place as usize]) {
                    if let Some(other) = flooded.place_of(node) {
                        floods.union(source, sources[other as usize]);
                    } else {
                        front.push(flooded.len() as u32);
                        flooded.insert(node);
                        sources.push(source);
                    }
                }
            }
            let flood_at = |place: u32| floods.find(sources[place as usize]);
            let running = sorted(front.iter().map(|&place| flood_at(place)));
            let held = (0..).zip(&seeds).map(|(place, &seed)| (self.label(seed), flood_at(place)));
            claims =
                sorted(held.filter(|(label, flood)| *label != NONE && running.binary_search(flood).is_ok()));
            let rivals = claims.chunk_by(|a, b| a.0 == b.0).filter(|rivals| rivals.len() > 1);
            let rivals = sorted(rivals.flatten().map(|claim| claim.1));
            advancing.extend(front.extract_if(.., |place| rivals.binary_search(&flood_at(*place)).is_ok()));
        }

        // One that still runs keeps the label of the largest component in it. One that ran dry is a new component.
        let mut labels = vec![NONE; seeds.len()];
        claims.sort_by_key(|&(label, _)| self.sums[label as usize][0]);
        claims.iter().for_each(|&(label, flood)| labels[flood as usize] = label);
        for (&node, &source) in flooded.nodes().iter().zip(&sources) {
            let label = &mut labels[floods.find_mut(source) as usize];
            if *label == NONE {
                *label = self.numbers.take();
                put(&mut self.sums, *label, [0; N]);
            }
            self.relabel(node, *label);
        }
        // The smaller components that it has joined are renamed to their ends.
        let mut open: Vec<u32> = front.iter().map(|&place| flooded.nodes()[place as usize]).collect();
        while let Some(from) = open.pop() {
            for node in around(from) {
                if self.label(node) != self.label(from) {
                    self.relabel(node, self.label(from));
                    open.push(node);
                }
            }
        }
        self.flooded = flooded;
    }
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort_unstable();
    items.dedup();
    items
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Near the threshold of percolation, where most changes split or join something.
    #[test]
    fn holes_in_a_lattice_give_the_components_of_a_fresh_count() {
        const SIDE: u32 = 14;
        let (mut random, mut is_there) = (fastrand::Rng::with_seed(1), [false; (SIDE * SIDE) as usize]);
        let beside = |node: u32| {
            let is_next = move |other: &u32| {
                (other / SIDE).abs_diff(node / SIDE) + (other % SIDE).abs_diff(node % SIDE) == 1
            };
            [node.wrapping_sub(SIDE), node.wrapping_sub(1), node + 1, node + SIDE]
                .into_iter()
                .filter(|&other| other < SIDE * SIDE)
                .filter(is_next)
        };
        let mut components = Components::<1>::default();
        components.insert(SIDE * SIDE, [1]);
        for _ in 0..1500 {
            let mut seeds = Vec::new();
            for node in sorted((0..3).map(|_| random.u32(..SIDE * SIDE))) {
                if is_there[node as usize] {
                    components.remove(node);
                }
                is_there[node as usize] = random.f32() < 0.6;
                if is_there[node as usize] {
                    components.insert(node, [1]);
                }
                seeds.extend(beside(node).chain([node]));
            }
            seeds.retain(|&node| is_there[node as usize]);
            let around = |node| beside(node).filter(|&other| is_there[other as usize]);
            components.mend(&seeds, around);

            let (mut fresh, nodes) =
                (UnionFind::new(is_there.len()), (0..SIDE * SIDE).filter(|&node| is_there[node as usize]));
            nodes.clone().for_each(|node| around(node).for_each(|other| _ = fresh.union(node, other)));
            let pairs: Vec<_> =
                nodes.clone().map(|node| (fresh.find(node), components.label(node))).collect();
            for (node, own) in nodes.zip(&pairs) {
                assert!(pairs.iter().all(|other| (other.0 == own.0) == (other.1 == own.1)));
                assert_eq!(
                    components.sums(node),
                    [pairs.iter().filter(|&other| other == own).count() as u32]
                );
            }
        }
    }
}
