//! Divides the air into cubes, halving only those that are near the level.

use glam::{IVec3, Vec3};
use legwork_surface::{Level, Surface};

use super::{AirError, ROOMY, SAFE};

/// As many as a bake's cells by default.
const MOST_CELLS: usize = 4_000_000;
/// The most smallest cubes along the root's side; past it f32 no longer tells their corners apart.
const LONGEST_SIDE: f32 = (1 << 21) as f32;
/// The smallest cubes of air kept around the level: enough for a roomy way round its outside.
const SKY: f32 = 6.0;
/// Moves that find the middle of a slot, or the way out of a corner of three faces.
const MOST_NUDGES: usize = 5;

/// A cube, in smallest cubes from the root's least corner.
#[derive(Clone, Copy, Debug)]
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
    pub fn nearest(&self, point: Vec3) -> Vec3 {
        point.clamp(self.low, self.high)
    }

    /// Where a way leaves this cell and enters a neighbour: near `aim`, if the boxes leave a choice.
    pub fn crossing(&self, next: &Self, aim: Vec3) -> [Vec3; 2] {
        let entry = next.nearest(self.nearest(aim));
        [self.nearest(entry), entry]
    }
}

#[derive(Clone, Copy)]
enum Node {
    Closed,
    Cell(u32),
    /// Holds the first of its eight children.
    Split(u32),
}

pub(super) struct Octree {
    pub cells: Vec<AirCell>,
    /// The side of the smallest cubes, in metres.
    pub unit: f32,
    pub bounds: Option<(Vec3, Vec3)>,
    corner: Vec3,
    root: Cube,
    nodes: Vec<Node>,
}

impl Octree {
    pub fn new(
        level: &Level,
        bounds: Option<(Vec3, Vec3)>,
        clearance: f32,
        unit: f32,
    ) -> Result<Self, AirError> {
        let too_many = AirError::TooManyCells { clearance, limit: MOST_CELLS };
        let (low, high) = level.bounds().unwrap_or_default();
        let around = (low - SKY * unit, high + SKY * unit);
        let (low, high) = bounds.unwrap_or(around);
        // Bounds far wider than the level hold nothing more to go round.
        let (low, high) = (around.0.clamp(low, high), around.1.clamp(low, high));
        let side = ((high - low).max_element() / unit).ceil();
        if side > LONGEST_SIDE {
            return Err(too_many);
        }
        let root = Cube { least: IVec3::ZERO, side: (side as u32).next_power_of_two() as i32 };
        let mut tree = Self { cells: Vec::new(), unit, bounds, corner: low, root, nodes: vec![Node::Closed] };
        let mut open = vec![(0, root)];
        while let Some((node, cube)) = open.pop() {
            tree.nodes[node as usize] = tree.examine(level, cube, clearance);
            if let Node::Split(first) = tree.nodes[node as usize] {
                tree.nodes.extend([Node::Closed; 8]);
                open.extend((0..8).map(|index| (first + index, cube.eighth(index))));
            }
            if tree.cells.len() > MOST_CELLS {
                return Err(too_many);
            }
        }
        Ok(tree)
    }

    fn examine(&mut self, level: &Level, cube: Cube, clearance: f32) -> Node {
        let [mut low, mut high] =
            [cube.least, cube.least + cube.side].map(|corner| self.corner + corner.as_vec3() * self.unit);
        if let Some((least, greatest)) = self.bounds {
            (low, high) = (low.max(least), high.min(greatest));
        }
        if low.cmpgt(high).any() {
            return Node::Closed;
        }
        let (centre, radius, roomy) = (low.midpoint(high), 0.5 * low.distance(high), ROOMY * clearance);
        let cell = match level.nearest(centre, radius + roomy) {
            None => AirCell { low, high, room: roomy, cube },
            Some(hit) if hit.distance + radius < clearance => return Node::Closed,
            Some(_) if cube.side > 1 => return Node::Split(self.nodes.len() as u32),
            Some(_) => {
                let (point, room) = roomiest(level, centre, roomy, |point| point.clamp(low, high));
                if room < SAFE * clearance {
                    return Node::Closed;
                }
                AirCell { low: point, high: point, room, cube }
            }
        };
        self.cells.push(cell);
        Node::Cell(self.cells.len() as u32 - 1)
    }

    /// Visits the cells that share one of a cell's three greater faces.
    pub fn beyond(&self, cell: &AirCell, mut visit: impl FnMut(u32)) {
        let Cube { least, side } = cell.cube;
        for axis in IVec3::AXES {
            self.overlap(0, self.root, [least + axis * side, least + (side - 1) + axis], &mut visit);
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
