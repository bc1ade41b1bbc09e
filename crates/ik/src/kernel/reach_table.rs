//! A leg's rest shape, solved beforehand for every distance: a foot planner tries many goals a frame.

use glam::Vec3;

use super::{Axes, RestShape, span};
use crate::lanes::{Lane, Vector, WIDEST};

/// The number of parabolas that cover all distances. With this many a plain leg needs the solver only
/// near its least reach.
const PIECES: usize = 32;

/// How far a parabola may stray from the solver where it is checked, in chain lengths.
const GREATEST_ERROR: f32 = 5e-5;

/// The slack, in chain lengths, under which the solver's care for rounding shows in the knee.
const LEAST_SLACK: f32 = 1e-4;

/// In chain lengths: that error would show in the direction of a shorter bone.
const SHORTEST_BONE: f32 = 0.05;

/// The factors of 1, of a share and of its square. Each is padded to four numbers, which are one load.
type Parabola = [[f32; 4]; 3];

/// Pieces lie evenly along the square root of the slack, in which a knee moves smoothly even at full reach.
#[derive(Clone, Debug)]
pub struct ReachTable {
    axes: Axes<f32>,
    /// Of its chain, and the distance at which that rests.
    pub length: f32,
    pub resting: f32,
    /// For each piece, the way that each joint between two bones goes in chain space.
    joints: Vec<Parabola>,
    /// Each piece's own number, or NaN if it strays from the solver or misses its goals.
    starts: [f32; PIECES],
    /// Whether reading it is a quicker way to the turns of the bones than bending them, and as good.
    pub gives_turns: bool,
}

impl ReachTable {
    pub fn new(rest: &RestShape) -> Self {
        let (length, bones) = (rest.length(), rest.bones().len());
        let distance_at = |pieces: f32| length * (1.0 - (pieces / PIECES as f32) * (pieces / PIECES as f32));
        let solve = |pieces: f32| {
            let mut points = vec![Vec3::ZERO; bones + 1];
            rest.place(Vec3::X * distance_at(pieces).max(length * LEAST_SLACK), Vec3::Z, &mut points);
            points
        };
        let samples = Vec::from_iter((0..=2 * PIECES).map(|sample| solve(sample as f32 * 0.5)));
        let parabola = |piece: usize, joint: usize| {
            let [start, middle, end] = [0, 1, 2].map(|sample| samples[2 * piece + sample][joint]);
            let (first, second) = (middle - start, end - middle);
            [start, 3.0 * first - second, 2.0 * (second - first)].map(|factor| factor.extend(0.0).to_array())
        };
        let joints = (0..PIECES).flat_map(|piece| (1..bones).map(move |joint| (piece, joint)));
        let joints = Vec::from_iter(joints.map(|(piece, joint)| parabola(piece, joint)));
        let is_sound = |piece: usize, share: f32| {
            let at = |parabola: &Parabola| Vec3::from(point_of(share, |_| parabola));
            let own = joints[piece * (bones - 1)..][..bones - 1].iter().map(at);
            let own = own.chain([Vec3::X * distance_at(piece as f32 + share)]);
            own.zip(&solve(piece as f32 + share)[1..]).all(|(a, &b)| a.distance(b) < GREATEST_ERROR * length)
        };
        let starts = std::array::from_fn(|piece| {
            let is_sound = [0.1, 0.25, 0.4, 0.6, 0.75, 0.9].into_iter().all(|share| is_sound(piece, share));
            if is_sound { piece as f32 } else { f32::NAN }
        });
        let gives_turns = bones > 2 && rest.bones().iter().all(|bone| bone.length > SHORTEST_BONE * length);
        Self { axes: rest.axes(), length, resting: span(rest.bones()).x, joints, starts, gives_turns }
    }

    /// As [`RestShape::place`], if the table covers that reach. Returns whether it does.
    #[inline]
    pub fn place(&self, reach: Vec3, normal: Vec3, points: &mut [Vec3]) -> bool {
        let reading = Reading::new(Vector::from(reach).length(), points.len() - 1, |_| self);
        if !reading.is_covered {
            return false;
        }
        let aimed = Axes::aimed(self.axes, reach.into(), normal.into());
        points[0] = Vec3::ZERO;
        for (bone, point) in points[1..].iter_mut().enumerate() {
            *point = aimed.outward(reading.end(bone)).into();
        }
        true
    }
}

/// One distance of one table in each lane.
pub struct Reading<'a, L: Lane> {
    joints: [&'a [Parabola]; WIDEST],
    share: L,
    distance: L,
    /// Where the rest is of any use.
    pub is_covered: L::Mask,
}

impl<'a, L: Lane> Reading<'a, L> {
    /// The `table` of each lane is of a chain with so many `bones`.
    #[inline(always)]
    pub fn new(distance: L, bones: usize, table: impl Fn(usize) -> &'a ReachTable) -> Self {
        let slack = -(distance / distance.gather(|lane| table(lane).length)) + 1.0;
        let pieces = slack.within(0.0, 1.0).sqrt() * PIECES as f32;
        let (mut joints, mut starts) = ([&[][..]; WIDEST], [0.0; WIDEST]);
        pieces.store(&mut starts);
        for lane in 0..L::WIDTH {
            let piece = usize::from(starts[lane] as u8) % PIECES;
            joints[lane] = &table(lane).joints[piece * (bones - 1)..][..bones - 1];
            starts[lane] = table(lane).starts[piece];
        }
        let share = pieces - distance.gather(|lane| starts[lane]);
        Self { joints, share, distance, is_covered: slack.above(LEAST_SLACK) & share.below(1.0) }
    }

    /// The same, for no lane but these.
    #[inline(always)]
    pub fn only(self, lanes: L::Mask) -> Self {
        Self { is_covered: self.is_covered & lanes, ..self }
    }

    /// Where a bone ends, in chain space.
    #[inline(always)]
    pub fn end(&self, bone: usize) -> Vector<L> {
        if bone < self.joints[0].len() {
            point_of(self.share, |lane| &self.joints[lane][bone])
        } else {
            Vector::new(self.distance, self.share.splat(0.0), self.share.splat(0.0))
        }
    }
}

#[inline(always)]
fn point_of<'a, L: Lane>(share: L, parabola: impl Fn(usize) -> &'a Parabola) -> Vector<L> {
    let [x, y, z, _] = share.gather4(|lane| parabola(lane)[2]);
    let mut point = Vector::new(x, y, z);
    for factor in [1, 0] {
        let [x, y, z, _] = share.gather4(|lane| parabola(lane)[factor]);
        point = point * share + Vector::new(x, y, z);
    }
    point
}
