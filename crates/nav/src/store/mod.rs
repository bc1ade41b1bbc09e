//! Containers for graphs that are mended in place, in time that follows the change and not the graph.
//!
//! A node keeps its number for as long as it lives, and numbers are used again. So they depend on the order of past
//! changes, and nothing that decides a way may sort or break a tie by them.

mod components;

pub(crate) use components::Components;

/// No node.
pub(crate) const NONE: u32 = u32::MAX;

/// Sets an item, and fills any gap before it with copies.
pub(crate) fn put<T: Clone>(items: &mut Vec<T>, index: u32, item: T) {
    match items.get_mut(index as usize) {
        Some(slot) => *slot = item,
        None => items.resize(index as usize + 1, item),
    }
}

/// Hands out numbers from zero, those that were given back first.
#[derive(Clone, Debug, Default)]
pub(crate) struct Numbers {
    next: u32,
    vacant: Vec<u32>,
}

impl Numbers {
    /// With so many in use.
    pub fn from(next: u32) -> Self {
        Self { next, vacant: Vec::new() }
    }

    pub fn take(&mut self) -> u32 {
        self.vacant.pop().unwrap_or_else(|| {
            self.next += 1;
            self.next - 1
        })
    }

    pub fn give_back(&mut self, number: u32) {
        self.vacant.push(number);
    }

    pub fn in_use(&self) -> usize {
        self.next as usize - self.vacant.len()
    }
}

/// A short list for each node, all in one array.
#[derive(Clone, Debug)]
pub(crate) struct Lists<T> {
    /// Where each node's list starts and ends.
    spans: Vec<[u32; 2]>,
    items: Vec<T>,
    /// By length, the starts of the stretches that no list has.
    vacant: Vec<Vec<u32>>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self { spans: Vec::new(), items: Vec::new(), vacant: Vec::new() }
    }
}

impl<T: Copy> Lists<T> {
    /// From each item with its node. Those of one node keep their order.
    pub fn gather(nodes: usize, entries: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let (mut spans, mut total) = (vec![[0; 2]; nodes], 0);
        entries.clone().for_each(|(node, _)| spans[node as usize][1] += 1);
        for span in &mut spans {
            (*span, total) = ([total; 2], total + span[1]);
        }
        let mut items = entries.clone().next().map_or(Vec::new(), |(_, any)| vec![any; total as usize]);
        entries.for_each(|(node, item)| {
            let end = &mut spans[node as usize][1];
            items[*end as usize] = item;
            *end += 1;
        });
        Self { spans, items, vacant: Vec::new() }
    }

    /// Gives an empty list to each of so many nodes that has none.
    pub fn widen(&mut self, nodes: usize) {
        self.spans.resize(self.spans.len().max(nodes), [0; 2]);
    }

    /// Whether no node has ever had an item.
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    #[inline]
    pub fn of(&self, node: u32) -> &[T] {
        let [start, end] = self.spans[node as usize];
        &self.items[start as usize..end as usize]
    }

    pub fn of_mut(&mut self, node: u32) -> &mut [T] {
        let [start, end] = self.spans[node as usize];
        &mut self.items[start as usize..end as usize]
    }

    pub fn set(&mut self, node: u32, list: &[T]) {
        self.widen(node as usize + 1);
        let [start, end] = self.spans[node as usize];
        let length = (end - start) as usize;
        if length > 0 {
            self.vacant.resize(self.vacant.len().max(length + 1), Vec::new());
            self.vacant[length].push(start);
        }
        let start =
            self.vacant.get_mut(list.len()).and_then(Vec::pop).map_or(self.items.len(), |at| at as usize);
        match self.items.get_mut(start..start + list.len()) {
            Some(stretch) => stretch.copy_from_slice(list),
            None => self.items.extend_from_slice(list),
        }
        self.spans[node as usize] = [start, start + list.len()].map(|index| index as u32);
    }

    pub fn shrink_to_fit(&mut self) {
        self.items.shrink_to_fit();
    }
}

/// A set of nodes that keeps their order and is emptied at once (Briggs and Torczon 1993).
#[derive(Clone, Debug, Default)]
pub(crate) struct Set {
    places: Vec<u32>,
    nodes: Vec<u32>,
}

impl Set {
    /// Empties it, for a graph of so many nodes.
    pub fn reset(&mut self, nodes: usize) {
        self.nodes.clear();
        self.places.resize(self.places.len().max(nodes), 0);
    }

    /// How many were inserted before it.
    #[inline]
    pub fn place_of(&self, node: u32) -> Option<u32> {
        Some(self.places[node as usize]).filter(|&place| self.nodes.get(place as usize) == Some(&node))
    }

    #[inline]
    pub fn insert(&mut self, node: u32) {
        if self.place_of(node).is_none() {
            self.places[node as usize] = self.nodes.len() as u32;
            self.nodes.push(node);
        }
    }

    pub fn extend(&mut self, nodes: impl IntoIterator<Item = u32>) {
        nodes.into_iter().for_each(|node| self.insert(node));
    }

    pub fn nodes(&self) -> &[u32] {
        &self.nodes
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Takes in all that is within so many edges of the nodes from the place `first` on. Returns where the last
    /// ring starts, from which it can be grown further.
    pub fn grow<I: Iterator<Item = u32>>(
        &mut self,
        mut first: usize,
        rings: u32,
        around: impl Fn(u32) -> I,
    ) -> usize {
        for _ in 0..rings {
            let ring = first..self.len();
            first = ring.end;
            ring.for_each(|place| self.extend(around(self.nodes[place])));
        }
        first
    }
}
