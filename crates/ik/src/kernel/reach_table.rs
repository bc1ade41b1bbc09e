//! A leg's rest shape, solved beforehand for every distance: a foot planner tries many goals a frame.

use glam::Vec3;

use super::{Axes, RestShape};
use crate::lanes::Vector;

/// The number of parabolas that cover all distances. With this many a plain leg needs the solver only
/// near its least reach.
const PIECES: usize = 32;

/// How far a parabola may stray from the solver where it is checked, in chain lengths.
const GREATEST_ERROR: f32 = 5e-5;

/// The slack, in chain lengths, under which the solver's care for rounding shows in the knee.
const LEAST_SLACK: f32 = 1e-4;

/// Samples lie evenly along the square root of the slack, in which a knee moves smoothly even at full reach.
#[derive(Clone, Debug)]
pub struct ReachTable {
    axes: Axes<f32>,
    length: f32,
    bones: usize,
    /// The end of each bone in chain space, at the ends and the middle of each piece.
    samples: Vec<Vec3>,
    /// Whether each piece matches the solver and reaches its goals.
    is_sound: [bool; PIECES],
}

impl ReachTable {
    pub fn new(rest: &RestShape) -> Self {
        let (length, bones) = (rest.length(), rest.bones().len());
        let distance_at = |pieces: f32| length * (1.0 - (pieces / PIECES as f32) * (pieces / PIECES as f32));
        let solve = |pieces: f32| {
            let mut points = vec![Vec3::ZERO; bones + 1];
            rest.place(Vec3::X * distance_at(pieces).max(length * LEAST_SLACK), Vec3::Z, &mut points);
            points.into_iter().skip(1)
        };
        let samples = (0..=2 * PIECES).flat_map(|sample| solve(sample as f32 * 0.5)).collect();
        let mut table = Self { axes: rest.axes(), length, bones, samples, is_sound: [false; PIECES] };
        let is_close = |a: Vec3, b: Vec3| a.distance(b) < GREATEST_ERROR * length;
        table.is_sound = std::array::from_fn(|piece| {
            [0.1, 0.25, 0.4, 0.6, 0.75, 0.9].into_iter().all(|share| {
                let goal = Vec3::X * distance_at(piece as f32 + share);
                table.ends(piece, share).zip(solve(piece as f32 + share)).all(|(a, b)| is_close(a, b))
                    && table.ends(piece, share).last().is_some_and(|end| is_close(end, goal))
            })
        });
        table
    }

    /// As [`RestShape::place`], if the table covers that reach. Returns whether it does.
    #[inline]
    pub fn place(&self, reach: Vec3, normal: Vec3, points: &mut [Vec3]) -> bool {
        let slack = 1.0 - Vector::from(reach).length() / self.length;
        let pieces = slack.sqrt() * PIECES as f32;
        let piece = pieces as usize;
        if slack < LEAST_SLACK || self.is_sound.get(piece) != Some(&true) {
            return false;
        }
        let aimed = Axes::aimed(self.axes, reach.into(), normal.into());
        points[0] = Vec3::ZERO;
        for (point, end) in points[1..].iter_mut().zip(self.ends(piece, pieces - piece as f32)) {
            *point = aimed.outward(end.into()).into();
        }
        true
    }

    /// The end of each bone, `share` of the way through a piece.
    #[inline]
    fn ends(&self, piece: usize, share: f32) -> impl Iterator<Item = Vec3> {
        let (rest, centred) = (1.0 - share, 2.0 * share - 1.0);
        let weights = [-rest * centred, 4.0 * share * rest, share * centred];
        let rows = &self.samples[2 * piece * self.bones..];
        (0..self.bones).map(move |bone| {
            rows[bone] * weights[0]
                + rows[self.bones + bone] * weights[1]
                + rows[2 * self.bones + bone] * weights[2]
        })
    }
}
