//! How deep a limb's probes are in a mass: probes side by side in SIMD lanes, and shapes likewise.
//!
//! Every list here is in rows of [`WIDEST`], whatever the lanes, so that sums have one order on any processor.
//! A row of probes is not tried against a shape again until it may have crossed the gap that it was last seen to have,
//! as in conservative advancement (Mirtich 1996).

use std::ops::Range;

use glam::{Mat3, Quat, Vec3};
use legwork_ik::lanes::{Lane, Mask, Rotation, Vector, WIDEST, ones};
use legwork_skeleton::Pose;

use crate::limb::{Limb, MOST_ROWS, Probes};
use crate::mass::{Body, Mass};
use crate::rows::{Row, Vectors, below, firsts, greatest, sum};
use crate::shape::Shape;

/// In limb lengths: a probe nearer the swing's axis than this asks for no more than one this far from it.
const LEAST_LEVER: f32 = 0.4;
/// The cosines, between the swing and a shape's way out, over which a probe starts to count. A hand
/// between the knees is not driven through a thigh.
const HELPFUL: (f32, f32) = (-0.7, 0.3);
/// In limb lengths: every gap is taken to be this much less, which is well over what rounding adds to it.
const ROUNDING: f32 = 1e-4;

/// From a limb's shoulder to each of its probes, in the actor's space.
#[derive(Clone, Debug, Default)]
pub(crate) struct Levers {
    rows: [Vectors; MOST_ROWS],
}

impl Levers {
    #[inline(always)]
    pub fn place<L: Lane>(&mut self, zero: L, limb: &Limb, pose: &Pose) {
        let shoulder = Vector::splat(zero, pose.frames[limb.shoulder].position);
        for (probes, levers) in limb.probes.iter().zip(&mut self.rows) {
            for first in firsts::<L>() {
                let (position, rotation) = match probes.carrier.map(|joint| pose.frames[joint]) {
                    Some(frame) => {
                        (Vector::splat(zero, frame.position), Rotation::splat(zero, frame.rotation))
                    }
                    None => frames(zero, pose, &probes.joints[first..]),
                };
                levers.store(first, position + rotation.rotate(probes.offsets.load(zero, first)) - shoulder);
            }
        }
    }

    /// Becomes `others` after a turn.
    #[inline(always)]
    pub fn turn_from<L: Lane>(&mut self, zero: L, others: &Self, turn: Quat) {
        let Mat3 { x_axis, y_axis, z_axis } = Mat3::from_quat(turn);
        let axes = [Vector::splat(zero, x_axis), Vector::splat(zero, y_axis), Vector::splat(zero, z_axis)];
        for (turned, levers) in self.rows.iter_mut().zip(&others.rows) {
            for first in firsts::<L>() {
                let lever = levers.load(zero, first);
                turned.store(first, axes[0] * lever.x + axes[1] * lever.y + axes[2] * lever.z);
            }
        }
    }

    /// For each row, how near its hub a shape must come to move any of its probes.
    #[inline(always)]
    pub fn ranges<L: Lane>(&self, zero: L, limb: &Limb) -> [f32; MOST_ROWS] {
        let mut ranges = [0.0; MOST_ROWS];
        for ((probes, levers), range) in limb.probes.iter().zip(&self.rows).zip(&mut ranges) {
            let (hub, mut each) = (levers.splat(zero, probes.hub), Row::default());
            for first in firsts::<L>() {
                let own = (levers.load(zero, first) - hub).length() - zero.load(&probes.allowed[first..]);
                own.store(&mut each[first..]);
            }
            *range = greatest(each) + ROUNDING * limb.length;
        }
        ranges
    }

    /// The furthest that a probe goes in a radian.
    #[inline(always)]
    pub fn longest<L: Lane>(&self, zero: L, limb: &Limb) -> f32 {
        let mut squares = Row::default();
        for first in firsts::<L>() {
            let mut square = zero;
            for levers in &self.rows[..limb.probes.len()] {
                square = square.max(levers.load(zero, first).length_squared());
            }
            square.store(&mut squares[first..]);
        }
        greatest(squares).sqrt()
    }

    #[inline(always)]
    pub fn mean<L: Lane>(&self, zero: L, limb: &Limb) -> Vec3 {
        let mut sums = Vectors::default();
        for first in firsts::<L>() {
            let mut sum = Vector::splat(zero, Vec3::ZERO);
            for (levers, probes) in self.rows.iter().zip(&limb.probes) {
                sum = sum + levers.load(zero, first) * zero.load(&probes.shares[first..]);
            }
            sums.store(first, sum);
        }
        sums.sum()
    }
}

#[inline(always)]
fn frames<L: Lane>(zero: L, pose: &Pose, joints: &[usize]) -> (Vector<L>, Rotation<L>) {
    let frame = |lane: usize| &pose.frames[joints[lane]];
    (Vector::gather(zero, |lane| frame(lane).position), Rotation::gather(zero, |lane| frame(lane).rotation))
}

/// Where a row of shapes is, in the actor's space.
#[derive(Clone, Debug, Default)]
struct Places {
    origins: Vectors,
    axes: [Vectors; 3],
    /// The shoulder of the limb in hand, in each one's space.
    shoulders: Vectors,
    /// For each row of that limb's probes, how far it may travel from where it was placed and be clear of each shape.
    gaps: [Row; MOST_ROWS],
}

/// A body as a pose has it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Posed {
    rows: Vec<Places>,
}

impl Posed {
    #[inline(always)]
    pub fn place<L: Lane>(&mut self, zero: L, body: &Body, pose: &Pose) {
        self.rows.resize(body.boxes.len(), Places::default());
        for (boxes, places) in body.boxes.iter().zip(&mut self.rows) {
            for first in firsts::<L>() {
                let (position, rotation) = frames(zero, pose, &boxes.joints[first..]);
                places.origins.store(first, position);
                for (axis, own) in places.axes.iter_mut().zip(Vec3::AXES) {
                    axis.store(first, rotation.rotate(Vector::splat(zero, own)));
                }
            }
        }
    }

    /// Takes a limb in hand, and notes the gap from the ball round each row of its probes to the box of each shape.
    #[inline(always)]
    pub fn find_gaps<L: Lane>(
        &mut self,
        zero: L,
        body: &Body,
        (limb, shoulder): (&Limb, Vec3),
        (levers, ranges): (&Levers, &[f32; MOST_ROWS]),
    ) {
        for (boxes, places) in body.boxes.iter().zip(&mut self.rows) {
            for first in firsts::<L>() {
                let [x, y, z] = &places.axes;
                let axes = [x.load(zero, first), y.load(zero, first), z.load(zero, first)];
                let shoulder =
                    inward(&axes, Vector::splat(zero, shoulder) - places.origins.load(zero, first));
                places.shoulders.store(first, shoulder);
                let (start, extent) =
                    (shoulder - boxes.centres.load(zero, first), boxes.extents.load(zero, first));
                for gaps in &mut places.gaps[limb.probes.len()..] {
                    zero.splat(f32::INFINITY).store(&mut gaps[first..]);
                }
                for (row, probes) in limb.probes.iter().enumerate().take(MOST_ROWS) {
                    let hub = start + inward(&axes, levers.rows[row].splat(zero, probes.hub));
                    let gap =
                        (hub.x.abs() - extent.x).max(hub.y.abs() - extent.y).max(hub.z.abs() - extent.z);
                    (gap - ranges[row]).store(&mut places.gaps[row][first..]);
                }
            }
        }
    }

    /// How much further about `axis` the buried probes ask the limb to swing; `None` if there are none. With no axis,
    /// it only tells that. No probe has gone further than `travel` since its [gaps](Self::find_gaps) were found.
    #[inline(always)]
    pub fn asked_angle<L: Lane>(
        &mut self,
        zero: L,
        (body, mass): (&Body, &Mass),
        (limb, levers, travel): (&Limb, &Levers, f32),
        axis: Option<Vec3>,
    ) -> Option<f32> {
        let mut asks = Asks::default();
        let Range { start, end } = mass.shapes;
        for first in (start - start % WIDEST..end).step_by(WIDEST) {
            let (shapes, places) = (&body.shapes[first..], &mut self.rows[first / WIDEST]);
            // A byte for each row of probes, and in it a bit for each shape.
            let (mut due, mut near) = (0, 0);
            for (row, gaps) in places.gaps.iter().enumerate() {
                let own = below(zero, gaps, travel);
                (due, near) = (due | own << (WIDEST * row), near | own);
            }
            let of_mass = (1 << (end - first).min(WIDEST)) - (1 << start.saturating_sub(first));
            for lane in ones(near & of_mass).map(|lane| lane % WIDEST) {
                let shape = (&shapes[lane], places.seen(zero, lane));
                for row in ones(due >> lane & u64::from_le_bytes([1; WIDEST])).map(|bit| bit / WIDEST) {
                    let probes = (&limb.probes[row], &levers.rows[row]);
                    let excesses = asks.add(zero, shape, (probes, limb.length), axis);
                    if axis.is_some() {
                        places.gaps[row][lane] = travel - greatest(excesses) - ROUNDING * limb.length;
                    } else if below(zero, &excesses, f32::MIN_POSITIVE) != (1 << WIDEST) - 1 {
                        return Some(0.0);
                    }
                }
            }
        }
        axis?;
        let [asked, weights] = [sum(asks.cubes), sum(asks.squares)];
        (weights > 0.0).then(|| asked / weights)
    }
}

/// One shape's axes in the actor's space, and the shoulder in the shape's, in every lane.
#[derive(Clone, Copy)]
struct Seen<L> {
    axes: [Vector<L>; 3],
    shoulder: Vector<L>,
}

impl Places {
    #[inline(always)]
    fn seen<L: Lane>(&self, zero: L, lane: usize) -> Seen<L> {
        let [x, y, z] = &self.axes;
        Seen {
            axes: [x.splat(zero, lane), y.splat(zero, lane), z.splat(zero, lane)],
            shoulder: self.shoulders.splat(zero, lane),
        }
    }
}

#[inline(always)]
fn inward<L: Lane>(axes: &[Vector<L>; 3], way: Vector<L>) -> Vector<L> {
    Vector::new(axes[0].dot(way), axes[1].dot(way), axes[2].dot(way))
}

/// Sums over the angles that probes ask for. Their ratio is nearly the greatest, without the corner where one probe
/// takes over from another.
#[derive(Default)]
struct Asks {
    cubes: Row,
    squares: Row,
}

impl Asks {
    /// Takes in those of a row of probes that are buried in one shape, if there is an axis. Gives how much deeper
    /// than it is allowed each is, at the most.
    #[inline(always)]
    fn add<L: Lane>(
        &mut self,
        zero: L,
        (shape, seen): (&Shape, Seen<L>),
        ((probes, levers), length): ((&Probes, &Vectors), f32),
        axis: Option<Vec3>,
    ) -> Row {
        let mut excesses = Row::default();
        for first in firsts::<L>() {
            let lever = inward(&seen.axes, levers.load(zero, first));
            let (point, allowed) = (seen.shoulder + lever, zero.load(&probes.allowed[first..]));
            let excess = shape.depth(point, allowed) - allowed;
            excess.store(&mut excesses[first..]);
            let Some(axis) = axis else { continue };
            if excess.above(0.0).any() {
                let course = inward(&seen.axes, Vector::splat(zero, axis)).cross(lever);
                let course_length = course.length().floored(LEAST_LEVER * length);
                let cosine = course.dot(shape.way_out(point)) / course_length;
                let helps = cosine.ramp(HELPFUL.0, HELPFUL.1);
                let own = L::select(excess.above(0.0), helps * excess / course_length, zero);
                (zero.load(&self.cubes[first..]) + own * own * own).store(&mut self.cubes[first..]);
                (zero.load(&self.squares[first..]) + own * own).store(&mut self.squares[first..]);
            }
        }
        excesses
    }
}
