//! The books of a cheapest-first search. petgraph's searches build theirs afresh on each call, which would cost
//! more than most of ours do in all.

use std::{cmp::Reverse, collections::BinaryHeap};

#[derive(Clone, Copy, Debug, Default)]
struct Visit {
    /// The search's own once the node is reached, and one more once it is closed. Otherwise the rest is stale.
    stamp: u32,
    cost: f32,
    /// The node itself, for one that the search started from.
    from: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Frontier {
    stamp: u32,
    visits: Vec<Visit>,
    /// The bits of a positive estimate above the node, which order as the estimate does.
    open: BinaryHeap<Reverse<u64>>,
}

impl Frontier {
    /// Forgets the last search, and starts one over so many nodes.
    pub fn begin(&mut self, nodes: usize, starts: impl IntoIterator<Item = u32>) {
        if self.stamp > u32::MAX - 4 {
            *self = Self::default();
        }
        self.stamp += 2;
        self.visits.resize(nodes.max(self.visits.len()), Visit::default());
        self.open.clear();
        starts.into_iter().for_each(|start| self.reach(start, start, 0.0, 0.0));
    }

    #[inline]
    pub fn is_closed(&self, node: u32) -> bool {
        self.visits[node as usize].stamp > self.stamp
    }

    /// Whether a way of this cost is the best so far to a node that is not closed.
    #[inline]
    pub fn is_better(&self, node: u32, cost: f32) -> bool {
        let visit = &self.visits[node as usize];
        (visit.stamp < self.stamp) | ((visit.stamp == self.stamp) & (cost < visit.cost))
    }

    /// Notes a way to `node`, which is estimated to cost `onward` more from there.
    #[inline]
    pub fn reach(&mut self, node: u32, from: u32, cost: f32, onward: f32) {
        self.visits[node as usize] = Visit { stamp: self.stamp, cost, from };
        self.open.push(Reverse(u64::from((cost + onward).to_bits()) << 32 | u64::from(node)));
    }

    /// Closes the most promising node, and returns it with its cost.
    #[inline]
    pub fn close_next(&mut self) -> Option<(u32, f32)> {
        loop {
            let node = self.open.pop()?.0 as u32;
            let visit = &mut self.visits[node as usize];
            if std::mem::replace(&mut visit.stamp, self.stamp + 1) == self.stamp {
                return Some((node, visit.cost));
            }
        }
    }

    /// The cost of a node that has been reached.
    pub fn cost(&self, node: u32) -> f32 {
        self.visits[node as usize].cost
    }

    /// From a node that has been reached to the start, both included.
    pub fn way_back(&self, node: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(node), |&node| {
            Some(self.visits[node as usize].from).filter(|&from| from != node)
        })
    }
}
