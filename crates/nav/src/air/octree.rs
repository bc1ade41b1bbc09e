//! Divides the air into cubes, halving only those that are near the level.

use glam::{IVec3, Vec3};
use legwork_surface::{Level, Surface};

use super::{AirError, ROOMY, SAFE};
use crate::bounds::Bounds;
use crate::store::{Numbers, put};

/// As many as a bake's cells by default.
const MOST_CELLS: usize = 4_000_000;
/// The most smallest cubes along the root's side; past it f32 no longer tells their corners apart.
const LONGEST_SIDE: f32 = (1 << 21) as f32;
/// The smallest cubes of air kept around the level: enough for a roomy way round its outside.
const SKY: f32 = 6.0;
/// Moves that find the middle of a slot, or the way out of a corner of three faces.
const MOST_NUDGES: usize = 5;

/// A cube, in smallest cubes from the root's least corner.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Cube {
    least: IVec3,
    side: i32,
}

impl Cube {
    fn eighth(self, index: u32) -> Self {
        let (side, index) = (self.side / 2, index as i32);
        Self { least: self.least + IVec3::new(index & 1, (index >> 1) & 1, index >> 2) * side, side }
    }
}

/// The box of places that a flier may take in one cube: all of it in open air, and one point near the level.
#[derive(Clone, Copy, Debug)]
pub(super) struct AirCell {
    pub low: Vec3,
    pub high: Vec3,
    /// No point of the box is nearer to the level than this.
    pub room: f32,
    cube: Cube,
}

impl AirCell {
    /// What cells are sorted by, since their numbers depend on past changes.
    pub fn order(&self) -> [i32; 3] {
        self.cube.least.to_array()
    }

    pub fn nearest(&self, point: Vec3) -> Vec3 {
        point.clamp(self.low, self.high)
    }

    /// Where a way leaves this cell and enters a neighbour: near `aim`, if the boxes leave a choice.
    pub fn crossing(&self, next: &Self, aim: Vec3) -> [Vec3; 2] {
        let entry = next.nearest(self.nearest(aim));
        [self.nearest(entry), entry]
    }
}

enum Verdict {
    Closed,
    Open(AirCell),
    Split,
}

#[derive(Clone, Copy)]
enum Node {
    Closed,
    Cell(u32),
    /// Holds the first of its eight children.
    Split(u32),
}

/// The cells that a refresh made, and those that it took away. Their numbers are all different.
#[derive(Default)]
pub(super) struct Refreshed {
    pub added: Vec<u32>,
    pub removed: Vec<u32>,
}

#[derive(Clone)]
pub(super) struct Octree {
    pub numbers: Numbers,
    /// By number, with those that are not in use.
    pub cells: Vec<AirCell>,
    /// The side of the smallest cubes, in metres.
    pub unit: f32,
    pub bounds: Option<(Vec3, Vec3)>,
    corner: Vec3,
    root: Cube,
    nodes: Vec<Node>,
    /// The first of each eight nodes that are not in use.
    vacant: Vec<u32>,
}

impl Octree {
    /// With no cells until it is refreshed all over.
    pub fn new(
        level: &Level,
        bounds: Option<(Vec3, Vec3)>,
        clearance: f32,
        unit: f32,
    ) -> Result<Self, AirError> {
        let with_sky = |(low, high): (Vec3, Vec3), sky: f32| {
            let around = (low - sky * unit, high + sky * unit);
            let (low, high) = bounds.unwrap_or(around);
            // Bounds far wider than the level hold nothing more to go round.
            (around.0.clamp(low, high), around.1.clamp(low, high))
        };
        let (mut corner, high) = with_sky(level.fixed_bounds().unwrap_or_default(), SKY);
        let mut side = (((high - corner).max_element() / unit).ceil().min(2.0 * LONGEST_SIDE) as u32)
            .next_power_of_two() as f32;
        // For loose parts the root only doubles, so that few changes make another.
        let (low, high) = with_sky(level.bounds().unwrap_or_default(), 0.5 * SKY);
        while side <= LONGEST_SIDE && (low.cmplt(corner) | high.cmpgt(corner + side * unit)).any() {
            corner = Vec3::select(low.cmplt(corner), corner - side * unit, corner);
            side *= 2.0;
        }
        if side > LONGEST_SIDE {
            return Err(AirError::TooManyCells { clearance, limit: MOST_CELLS });
        }
        let (root, (numbers, cells, vacant)) =
            (Cube { least: IVec3::ZERO, side: side as i32 }, Default::default());
        Ok(Self { numbers, cells, unit, bounds, corner, root, nodes: vec![Node::Closed], vacant })
    }

    pub fn has_root_of(&self, other: &Self) -> bool {
        (self.corner, self.root) == (other.corner, other.root)
    }

    /// Examines again every cube that a change within the boxes can matter to; with `None`, all. Past the limit of
    /// cells it leaves the rest closed.
    pub fn refresh(&mut self, level: &Level, clearance: f32, touched: Option<&[Bounds]>) -> Refreshed {
        let (mut refreshed, mut open) =
            (Refreshed::default(), vec![(0, self.root, touched.map(<[_]>::to_vec))]);
        while let Some((node, cube, mut touched)) = open.pop() {
            if let Some(touched) = &mut touched {
                let [low, high] = self.corners(cube);
                // A little over what `examine` asks about, for rounding.
                let reach = 1.01 * (0.5 * low.distance(high) + ROOMY * clearance);
                touched.retain(|touched| touched.distance(low.midpoint(high)) <= reach);
                if touched.is_empty() {
                    continue;
                }
            }
            let (old, verdict) = (self.nodes[node as usize], self.examine(level, cube, clearance));
            if !matches!((old, &verdict), (Node::Split(_), Verdict::Split)) {
                self.dissolve(old, &mut refreshed.removed);
                touched = None;
                self.nodes[node as usize] = match verdict {
                    _ if self.numbers.in_use() - refreshed.removed.len() > MOST_CELLS => Node::Closed,
                    Verdict::Closed => Node::Closed,
                    Verdict::Split => Node::Split(self.eight_nodes()),
                    Verdict::Open(cell) => {
                        let number = self.numbers.take();
                        put(&mut self.cells, number, cell);
                        refreshed.added.push(number);
                        Node::Cell(number)
                    }
                };
            }
            if let Node::Split(first) = self.nodes[node as usize] {
                open.extend((0..8).map(|index| (first + index, cube.eighth(index), touched.clone())));
            }
        }
        refreshed.removed.iter().for_each(|&cell| self.numbers.give_back(cell));
        refreshed
    }

    pub fn check_count(&self, clearance: f32) -> Result<(), AirError> {
        (self.numbers.in_use() <= MOST_CELLS)
            .then_some(())
            .ok_or(AirError::TooManyCells { clearance, limit: MOST_CELLS })
    }

    fn eight_nodes(&mut self) -> u32 {
        self.vacant.pop().unwrap_or_else(|| {
            self.nodes.extend([Node::Closed; 8]);
            self.nodes.len() as u32 - 8
        })
    }

    fn dissolve(&mut self, node: Node, removed: &mut Vec<u32>) {
        match node {
            Node::Closed => {}
            Node::Cell(cell) => removed.push(cell),
            Node::Split(first) => {
                for child in first as usize..first as usize + 8 {
                    let child = std::mem::replace(&mut self.nodes[child], Node::Closed);
                    self.dissolve(child, removed);
                }
                self.vacant.push(first);
            }
        }
    }

    fn corners(&self, cube: Cube) -> [Vec3; 2] {
        [cube.least, cube.least + cube.side].map(|corner| self.corner + corner.as_vec3() * self.unit)
    }

    fn examine(&self, level: &Level, cube: Cube, clearance: f32) -> Verdict {
        let [mut low, mut high] = self.corners(cube);
        if let Some((least, greatest)) = self.bounds {
            (low, high) = (low.max(least), high.min(greatest));
        }
        if low.cmpgt(high).any() {
            return Verdict::Closed;
        }
        let (centre, radius, roomy) = (low.midpoint(high), 0.5 * low.distance(high), ROOMY * clearance);
        let cell = match level.nearest(centre, radius + roomy) {
            None => AirCell { low, high, room: roomy, cube },
            Some(hit) if hit.distance + radius < clearance => return Verdict::Closed,
            Some(_) if cube.side > 1 => return Verdict::Split,
            Some(_) => {
                let (point, room) = roomiest(level, centre, roomy, |point| point.clamp(low, high));
                if room < SAFE * clearance {
                    return Verdict::Closed;
                }
                AirCell { low: point, high: point, room, cube }
            }
        };
        Verdict::Open(cell)
    }

    /// Visits the cells that share one of a cell's three greater faces.
    pub fn beyond(&self, cell: &AirCell, mut visit: impl FnMut(u32)) {
        let Cube { least, side } = cell.cube;
        for axis in IVec3::AXES {
            self.overlap(0, self.root, [least + axis * side, least + (side - 1) + axis], &mut visit);
        }
    }

    /// The same of its three lesser faces.
    pub fn before(&self, cell: &AirCell, mut visit: impl FnMut(u32)) {
        let Cube { least, side } = cell.cube;
        for axis in IVec3::AXES {
            self.overlap(0, self.root, [least - axis, least + (side - 1) - axis * side], &mut visit);
        }
    }

    /// Visits the cells within `reach` smallest cubes of the one that holds `point`, or is nearest to it.
    pub fn around(&self, point: Vec3, reach: i32, mut visit: impl FnMut(u32)) {
        let at = ((point - self.corner) / self.unit).floor().as_ivec3();
        let at = at.clamp(IVec3::ZERO, IVec3::splat(self.root.side - 1));
        self.overlap(0, self.root, [at - reach, at + reach], &mut visit);
    }

    fn overlap(&self, node: u32, cube: Cube, range: [IVec3; 2], visit: &mut impl FnMut(u32)) {
        if cube.least.cmpgt(range[1]).any() || (cube.least + cube.side).cmple(range[0]).any() {
            return;
        }
        match self.nodes[node as usize] {
            Node::Closed => {}
            Node::Cell(cell) => visit(cell),
            Node::Split(first) => {
                (0..8).for_each(|index| self.overlap(first + index, cube.eighth(index), range, visit));
            }
        }
    }
}

/// Moves a point away from the level, as far as `confine` allows, until it has the `wanted` room.
/// Returns it with the room that it has, up to that.
pub(super) fn roomiest(
    level: &Level,
    from: Vec3,
    wanted: f32,
    confine: impl Fn(Vec3) -> Vec3,
) -> (Vec3, f32) {
    let measure = |point: Vec3| {
        let hit = level.nearest(point, wanted);
        hit.map_or((wanted, Vec3::ZERO), |hit| (hit.distance, (point - hit.point).normalize_or(hit.normal)))
    };
    let (mut point, (mut room, mut away)) = (from, measure(from));
    let (mut best, mut push) = ((point, room), wanted - room);
    for _ in 0..MOST_NUDGES {
        let next = confine(point + away * push);
        if next.distance(point) < 0.01 * wanted {
            break;
        }
        let (next_room, next_away) = measure(next);
        // Between facing walls the middle has the mean of their distances, less the move that joined them.
        let is_slot = next_away.dot(away) < -0.5;
        push = if is_slot { 0.5 * (room + next.distance(point) - next_room) } else { wanted - next_room };
        (point, room, away) = (next, next_room, next_away);
        if room > best.1 {
            best = (point, room);
        }
    }
    best
}
