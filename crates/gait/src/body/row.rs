//! The measures of [`WIDEST`] legs, laid side by side for SIMD lanes.

use std::array;

use legwork_ik::lanes::{Lane, Vector, WIDEST};

use super::LegShape;
use crate::hinge::Hinge;

/// Spare lanes repeat its first leg. Masks have a bit for each lane.
#[derive(Clone, Debug)]
pub(crate) struct Row {
    numbers: [[f32; WIDEST]; 13],
    /// The lanes that are not spare.
    pub real: u32,
    /// On either side, the lane of each one's neighbour, and those who have none.
    pub neighbours: [[u8; WIDEST]; 2],
    pub lone: [u32; 2],
    /// Those who have a neighbour in another row.
    pub strangers: u32,
}

/// Those of the leg in each lane, as a [`LegShape`] has them.
pub(crate) struct Measures<L> {
    pub hinge: Hinge<L>,
    pub hip: Vector<L>,
    pub reach: [L; 2],
}

impl Row {
    /// Those of a body's legs; none unless they are many, pointed and alike.
    pub fn all_of(legs: &[LegShape]) -> Vec<Self> {
        let is_alike =
            |leg: &LegShape| leg.is_pointed && leg.socket.is_none() && leg.point_count == legs[0].point_count;
        let rows = legs.chunks(WIDEST).enumerate().map(|(row, legs)| Self::new(row, legs));
        if legs.len() > 2 && legs.iter().all(is_alike) { rows.collect() } else { Vec::new() }
    }

    fn new(row: usize, legs: &[LegShape]) -> Self {
        let leg = |lane: usize| legs.get(lane).unwrap_or(&legs[0]);
        let numbers =
            |&LegShape { bend_normal: n, outward: o, hip: h, sprawl, chain_length, reach, .. }: &LegShape| {
                [n.x, n.y, n.z, o.x, o.y, o.z, h.x, h.y, h.z, sprawl, chain_length, reach.0, reach.1]
            };
        let beside = |side: usize, lane: usize| leg(lane).neighbours[side].map(|neighbour| neighbour.leg);
        let mask =
            |holds: &dyn Fn(usize) -> bool| (0..WIDEST).map(|lane| u32::from(holds(lane)) << lane).sum();
        Self {
            numbers: array::from_fn(|number| array::from_fn(|lane| numbers(leg(lane))[number])),
            real: mask(&|lane| lane < legs.len()),
            neighbours: [0, 1]
                .map(|side| array::from_fn(|lane| (beside(side, lane).unwrap_or(0) % WIDEST) as u8)),
            lone: [0, 1].map(|side| mask(&|lane| beside(side, lane).is_none())),
            strangers: mask(&|lane| {
                (0..2).filter_map(|side| beside(side, lane)).any(|leg| leg / WIDEST != row)
            }),
        }
    }

    /// From the `first` lane on.
    #[inline(always)]
    pub fn load<L: Lane>(&self, zero: L, first: usize) -> Measures<L> {
        let mut numbers = [zero; 13];
        for (number, row) in numbers.iter_mut().zip(&self.numbers) {
            *number = zero.load(&row[first..]);
        }
        let [nx, ny, nz, ox, oy, oz, hx, hy, hz, sprawl, chain_length, least, greatest] = numbers;
        let hinge =
            Hinge { rest: Vector::new(nx, ny, nz), outward: Vector::new(ox, oy, oz), sprawl, chain_length };
        Measures { hinge, hip: Vector::new(hx, hy, hz), reach: [least, greatest] }
    }
}
