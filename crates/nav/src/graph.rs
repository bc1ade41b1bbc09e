//! Shows cells and clusters to petgraph's A* (Hart, Nilsson and Raphael 1968) and to its Dijkstra, as an implicit
//! graph: a node's edges are worked out when it is expanded, so a search pays only for what it visits.

use std::cell::{Cell, RefCell, RefMut};
use std::cmp::Ordering;
use std::hash::Hash;
use std::{iter, ops::Add};

use petgraph::algo::{astar, dijkstra::with_dynamic_goal};
use petgraph::visit::{
    Data, EdgeRef, GraphBase, IntoEdgeReferences, IntoEdges, IntoNeighbors, VisitMap, Visitable,
};

/// Room for a node's edges, which few exceed.
const USUAL_DEGREE: usize = 32;

/// A place in a graph whose places are numbered from zero.
pub(crate) trait Node: Copy + Eq + Hash {
    fn index(self) -> u32;
}

impl Node for u32 {
    fn index(self) -> u32 {
        self
    }
}

/// The nodes that have been expanded, to which no edge leads any more. With inflated estimates A* would otherwise
/// expand them again and again, and the bound on its path holds without that (Likhachev, Gordon and Thrun 2003).
#[derive(Debug, Default)]
pub(crate) struct Closed {
    marks: Vec<bool>,
    order: Vec<u32>,
    costs: Costs,
}

/// The least cost at which the running search has reached each node. petgraph keeps the same in a hash map, and most
/// edges better nothing, so they are spared that map and their estimate.
#[derive(Debug, Default)]
struct Costs {
    least: Vec<f32>,
    reached: Vec<u32>,
}

impl Closed {
    /// Opens every node of a graph of so many, in time that follows the number that were closed.
    pub fn reset(&mut self, nodes: usize) {
        self.order.drain(..).for_each(|node| self.marks[node as usize] = false);
        // One more, for the source of a flood.
        self.marks.resize(self.marks.len().max(nodes + 1), false);
    }

    pub fn contains(&self, node: u32) -> bool {
        self.marks[node as usize]
    }

    /// In the order of their expansion.
    pub fn nodes(&self) -> &[u32] {
        &self.order
    }

    /// The cost and nodes of a way from `start` to a goal, if one is found by expanding `budget` nodes.
    /// `steps` offers the edges of a node.
    pub fn astar<N: Node>(
        &mut self,
        start: N,
        budget: usize,
        steps: impl Fn(N, &mut Offers<'_, N>),
        is_goal: impl Fn(N) -> bool,
        estimate: impl Fn(N) -> f32,
    ) -> Option<(f32, Vec<N>)> {
        // petgraph requires that nothing is estimated to lie beyond a goal.
        let estimate = |node| Cost(if is_goal(node) { 0.0 } else { estimate(node) });
        let (cost, way) =
            astar(&self.graph(start.index(), budget, steps), start, &is_goal, |step| step.cost, estimate)?;
        Some((cost.0, way))
    }

    /// Closes up to `count` more nodes, cheapest first, going out from the nodes of `front` at their costs.
    /// Returns the cost of every node that it reached, closed or not, in no fixed order.
    pub fn dijkstra<F: Fn(u32, &mut Offers<'_, u32>)>(
        &mut self,
        front: &[(u32, f32)],
        count: usize,
        steps: F,
    ) -> impl Iterator<Item = (u32, f32)> + use<F> {
        // petgraph starts from one node, so one is added that leads to all of the front.
        let (source, first) = (self.marks.len() as u32 - 1, self.order.len());
        let steps = |from, offers: &mut Offers<'_, u32>| {
            if from == source { offers.extend(front.iter().copied()) } else { steps(from, offers) }
        };
        let mut expanded = 0;
        let is_enough = |_: &u32| {
            expanded += 1;
            expanded - 1 > count
        };
        let costs =
            with_dynamic_goal(&self.graph(source, usize::MAX, steps), source, is_enough, |step| step.cost);
        self.marks[self.order.remove(first) as usize] = false;
        costs.scores.into_iter().filter(move |&(node, _)| node != source).map(|(node, cost)| (node, cost.0))
    }

    fn graph<N, F>(&mut self, start: u32, budget: usize, steps: F) -> Graph<'_, N, F> {
        let Costs { least, reached } = &mut self.costs;
        reached.drain(..).for_each(|node| least[node as usize] = f32::INFINITY);
        least.resize(self.marks.len(), f32::INFINITY);
        least[start as usize] = 0.0;
        reached.push(start);
        let marks = Marks(Cell::from_mut(&mut self.marks[..]).as_slice_of_cells());
        let offers = RefCell::new(Offers {
            marks,
            least,
            reached,
            so_far: 0.0,
            edges: Vec::with_capacity(USUAL_DEGREE),
        });
        Graph { marks, order: RefCell::new(&mut self.order), budget, steps, offers }
    }
}

/// Takes the edges of the node that is being expanded.
pub(crate) struct Offers<'a, N> {
    marks: Marks<'a>,
    least: &'a mut [f32],
    reached: &'a mut Vec<u32>,
    /// The cost up to that node.
    so_far: f32,
    edges: Vec<(N, f32)>,
}

impl<N: Node> Offers<'_, N> {
    /// Whether an edge to this node is worth working out.
    #[inline]
    pub fn is_open(&self, node: u32) -> bool {
        !self.marks.is_visited(&node)
    }

    /// Whether an edge is the cheapest way to a node yet.
    #[inline]
    pub fn is_better(&self, node: u32, cost: f32) -> bool {
        self.so_far + cost < self.least[node as usize]
    }

    /// Adds an edge to a node that is open.
    #[inline]
    pub fn push(&mut self, to: N, cost: f32) {
        if self.is_better(to.index(), cost) {
            self.least[to.index() as usize] = self.so_far + cost;
            self.reached.push(to.index());
            self.edges.push((to, cost));
        }
    }

    /// Adds those of the edges that lead to open nodes.
    #[inline]
    pub fn extend(&mut self, edges: impl Iterator<Item = (N, f32)>) {
        for (to, cost) in edges {
            if self.is_open(to.index()) {
                self.push(to, cost);
            }
        }
    }
}

/// Never negative, so its bits order as it does, and they compare in fewer instructions than floats.
#[derive(Clone, Copy, Debug, Default)]
struct Cost(f32);

impl PartialEq for Cost {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0.to_bits() == other.0.to_bits()
    }
}

impl PartialOrd for Cost {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.0.to_bits().cmp(&other.0.to_bits()))
    }
}

impl Add for Cost {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

#[derive(Clone, Copy)]
struct Step<N> {
    from: N,
    to: N,
    cost: Cost,
}

impl<N: Node> EdgeRef for Step<N> {
    type NodeId = N;
    type EdgeId = (N, N);
    type Weight = Cost;

    fn source(&self) -> N {
        self.from
    }

    fn target(&self) -> N {
        self.to
    }

    fn weight(&self) -> &Cost {
        &self.cost
    }

    fn id(&self) -> (N, N) {
        (self.from, self.to)
    }
}

#[derive(Clone, Copy)]
struct Marks<'a>(&'a [Cell<bool>]);

impl<N: Node> VisitMap<N> for Marks<'_> {
    fn visit(&mut self, node: N) -> bool {
        !self.0[node.index() as usize].replace(true)
    }

    fn is_visited(&self, node: &N) -> bool {
        self.0[node.index() as usize].get()
    }

    fn unvisit(&mut self, node: N) -> bool {
        self.0[node.index() as usize].replace(false)
    }
}

/// Asking for a node's edges closes it. Once `budget` nodes are closed, the rest have no edges.
struct Graph<'a, N, F> {
    marks: Marks<'a>,
    order: RefCell<&'a mut Vec<u32>>,
    budget: usize,
    steps: F,
    offers: RefCell<Offers<'a, N>>,
}

/// The edges of one node. A search goes through them before it asks for another's.
struct Steps<'g, N> {
    from: N,
    edges: RefMut<'g, Vec<(N, f32)>>,
}

impl<N: Node> Iterator for Steps<'_, N> {
    type Item = Step<N>;

    #[inline]
    fn next(&mut self) -> Option<Step<N>> {
        self.edges.pop().map(|(to, cost)| Step { from: self.from, to, cost: Cost(cost) })
    }
}

impl<'g, N: Node, F: Fn(N, &mut Offers<'_, N>)> IntoEdges for &'g Graph<'_, N, F> {
    type Edges = Steps<'g, N>;

    #[inline]
    fn edges(self, from: N) -> Self::Edges {
        let (mut order, mut offers) = (self.order.borrow_mut(), self.offers.borrow_mut());
        offers.edges.clear();
        if order.len() < self.budget && offers.marks.visit(from) {
            order.push(from.index());
            offers.so_far = offers.least[from.index() as usize];
            (self.steps)(from, &mut offers);
        }
        Steps { from, edges: RefMut::map(offers, |offers| &mut offers.edges) }
    }
}

impl<'g, N: Node, F: Fn(N, &mut Offers<'_, N>)> IntoNeighbors for &'g Graph<'_, N, F> {
    type Neighbors = iter::Map<Steps<'g, N>, fn(Step<N>) -> N>;

    fn neighbors(self, from: N) -> Self::Neighbors {
        self.edges(from).map(|step| step.to)
    }
}

/// `IntoEdges` requires it, though no search calls it. An implicit graph stores no edges to list.
impl<N: Node, F> IntoEdgeReferences for &Graph<'_, N, F> {
    type EdgeRef = Step<N>;
    type EdgeReferences = iter::Empty<Step<N>>;

    fn edge_references(self) -> Self::EdgeReferences {
        iter::empty()
    }
}

impl<N: Node, F> GraphBase for Graph<'_, N, F> {
    type NodeId = N;
    type EdgeId = (N, N);
}

impl<N: Node, F> Data for Graph<'_, N, F> {
    type NodeWeight = ();
    type EdgeWeight = Cost;
}

/// The marks outlast one search, so that a flood can go on where it stopped.
impl<'a, N: Node, F> Visitable for Graph<'a, N, F> {
    type Map = Marks<'a>;

    fn visit_map(&self) -> Marks<'a> {
        self.marks
    }

    fn reset_map(&self, marks: &mut Marks<'a>) {
        self.order.borrow_mut().drain(..).for_each(|node| marks.0[node as usize].set(false));
    }
}
