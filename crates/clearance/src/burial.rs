//! How deep a limb's probes are in a mass: probes side by side in SIMD lanes, and shapes likewise.
//!
//! Every list here is in rows of [`WIDEST`], whatever the lanes, so that sums have one order on any processor.

use glam::{Mat3, Quat, Vec3};
use legwork_ik::lanes::{Lane, Mask, Rotation, Vector, WIDEST};
use legwork_skeleton::Pose;

use crate::limb::{Limb, MARGIN};
use crate::mass::Mass;
use crate::rows::{Row, Vectors, firsts};
use crate::shape::Shape;

/// In limb lengths: a probe nearer the swing's axis than this asks for no more than one this far from it.
const LEAST_LEVER: f32 = 0.4;
/// The cosines, between the swing and a shape's way out, over which a probe starts to count. A hand
/// between the knees is not driven through a thigh.
const HELPFUL: (f32, f32) = (-0.7, 0.3);

/// From a limb's shoulder to each of its probes, in the actor's space.
#[derive(Clone, Debug, Default)]
pub(crate) struct Levers {
    rows: Vec<Vectors>,
    /// Of a box round their ends: its middle, and half its sides.
    middle: Vec3,
    extent: Vec3,
}

impl Levers {
    #[inline(always)]
    pub fn place<L: Lane>(&mut self, zero: L, limb: &Limb, pose: &Pose) {
        let shoulder = Vector::splat(zero, pose.frames[limb.shoulder].position);
        self.rows.resize(limb.probes.len(), Vectors::default());
        for (probes, levers) in limb.probes.iter().zip(&mut self.rows) {
            for first in firsts::<L>() {
                let (position, rotation) = frames(zero, pose, &probes.joints[first..]);
                levers.store(first, position + rotation.rotate(probes.offsets.load(zero, first)) - shoulder);
            }
        }
        self.bound(zero);
    }

    /// Becomes `others` after a turn.
    #[inline(always)]
    pub fn turn_from<L: Lane>(&mut self, zero: L, others: &Self, turn: Quat) {
        let Mat3 { x_axis, y_axis, z_axis } = Mat3::from_quat(turn);
        let axes = [Vector::splat(zero, x_axis), Vector::splat(zero, y_axis), Vector::splat(zero, z_axis)];
        self.rows.resize(others.rows.len(), Vectors::default());
        for (turned, levers) in self.rows.iter_mut().zip(&others.rows) {
            for first in firsts::<L>() {
                let lever = levers.load(zero, first);
                turned.store(first, axes[0] * lever.x + axes[1] * lever.y + axes[2] * lever.z);
            }
        }
        self.bound(zero);
    }

    #[inline(always)]
    fn bound<L: Lane>(&mut self, zero: L) {
        let (mut lows, mut highs) = (Vectors::default(), Vectors::default());
        for first in firsts::<L>() {
            let (mut low, mut high) = (Vector::splat(zero, Vec3::MAX), Vector::splat(zero, Vec3::MIN));
            for levers in &self.rows {
                let Vector { x, y, z } = levers.load(zero, first);
                low = Vector::new(x.min(low.x), y.min(low.y), z.min(low.z));
                high = Vector::new(x.max(high.x), y.max(high.y), z.max(high.z));
            }
            lows.store(first, low);
            highs.store(first, high);
        }
        let (low, high) = (lows.fold(<f32 as Lane>::min), highs.fold(<f32 as Lane>::max));
        (self.middle, self.extent) = (0.5 * (low + high), 0.5 * (high - low));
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
        sums.fold(|a, b| a + b)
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
}

/// A mass as a pose has it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Posed {
    rows: Vec<Places>,
    /// A bit for each shape of each row whose box meets that of the levers.
    near: Vec<u32>,
}

impl Posed {
    #[inline(always)]
    pub fn place<L: Lane>(&mut self, zero: L, mass: &Mass, pose: &Pose) {
        self.rows.resize(mass.boxes.len(), Places::default());
        self.near.resize(mass.boxes.len(), 0);
        for (boxes, places) in mass.boxes.iter().zip(&mut self.rows) {
            for first in firsts::<L>() {
                let (position, rotation) = frames(zero, pose, &boxes.joints[first..]);
                places.origins.store(first, position);
                for (axis, own) in places.axes.iter_mut().zip(Vec3::AXES) {
                    axis.store(first, rotation.rotate(Vector::splat(zero, own)));
                }
            }
        }
    }

    /// Notes the shapes that a probe may be in, and tells if there are any.
    #[inline(always)]
    pub fn find_near<L: Lane>(
        &mut self,
        zero: L,
        mass: &Mass,
        limb: &Limb,
        shoulder: Vec3,
        levers: &Levers,
    ) -> bool {
        let (middle, extent) = (Vector::splat(zero, levers.middle), Vector::splat(zero, levers.extent));
        let mut any = 0;
        for ((boxes, places), near) in mass.boxes.iter().zip(&mut self.rows).zip(&mut self.near) {
            let mut gaps = Row::default();
            for first in firsts::<L>() {
                let (apart, mut gap) =
                    (Vector::splat(zero, shoulder) - places.origins.load(zero, first), zero.splat(f32::MIN));
                for (index, axis) in places.axes.iter().enumerate() {
                    let axis = axis.load(zero, first);
                    let [centre, own] = [&boxes.centres.0[index][first..], &boxes.extents.0[index][first..]];
                    let reach =
                        Vector::new(axis.x.abs(), axis.y.abs(), axis.z.abs()).dot(extent) + zero.load(own);
                    let shoulder = axis.dot(apart);
                    shoulder.store(&mut places.shoulders.0[index][first..]);
                    gap = gap.max((shoulder + axis.dot(middle) - zero.load(centre)).abs() - reach);
                }
                gap.store(&mut gaps[first..]);
            }
            // No probe keeps a wider margin than this from a shape, and so from its box.
            *near = (0..WIDEST)
                .fold(0, |near, lane| near | u32::from(gaps[lane] <= MARGIN * limb.length) << lane);
            any |= *near;
        }
        any != 0
    }

    /// How much further about `axis` the probes that are buried in the [near](Self::find_near) shapes ask the limb to
    /// swing; `None` if there are none. With no axis, it only tells that.
    #[inline(always)]
    pub fn asked_angle<L: Lane>(
        &self,
        zero: L,
        mass: &Mass,
        (limb, levers): (&Limb, &Levers),
        axis: Option<Vec3>,
    ) -> Option<f32> {
        let mut asks = Asks::default();
        for ((shapes, places), &near) in mass.shapes.chunks(WIDEST).zip(&self.rows).zip(&self.near) {
            let mut left = near;
            while left != 0 {
                let lane = left.trailing_zeros() as usize % WIDEST;
                left &= left - 1;
                let (shape, seen) = (&shapes[lane], places.seen(zero, lane));
                // Most often none is even in its box, and one branch for them all is easier to foresee.
                let mut boxed = 0_u32;
                for (row, (probes, levers)) in limb.probes.iter().zip(&levers.rows).enumerate() {
                    for first in firsts::<L>() {
                        let point = seen.shoulder + seen.inward(levers.load(zero, first));
                        let is_in = shape.depth_in_box(point).greater(zero.load(&probes.allowed[first..]));
                        boxed |= u32::from(is_in.any()) << row;
                    }
                }
                if boxed != 0 && asks.add(zero, (shape, seen), (limb, levers, boxed), axis) && axis.is_none()
                {
                    return Some(0.0);
                }
            }
        }
        axis?;
        let [asked, weights] = [asks.cubes, asks.squares].map(|row| row.iter().sum::<f32>());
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

impl<L: Lane> Seen<L> {
    #[inline(always)]
    fn inward(&self, way: Vector<L>) -> Vector<L> {
        Vector::new(self.axes[0].dot(way), self.axes[1].dot(way), self.axes[2].dot(way))
    }
}

/// Sums over the angles that probes ask for. Their ratio is nearly the greatest, without the corner where one probe
/// takes over from another.
#[derive(Default)]
struct Asks {
    cubes: Row,
    squares: Row,
}

impl Asks {
    /// Takes in the probes that are buried in one shape, if there is an axis, and tells whether any are. `boxed` has
    /// a bit for each row of them that reaches into its box.
    #[inline(always)]
    fn add<L: Lane>(
        &mut self,
        zero: L,
        (shape, seen): (&Shape, Seen<L>),
        (limb, levers, mut boxed): (&Limb, &Levers, u32),
        axis: Option<Vec3>,
    ) -> bool {
        let mut is_buried = false;
        while boxed != 0 {
            let row = boxed.trailing_zeros() as usize;
            let (probes, levers) = (&limb.probes[row], &levers.rows[row]);
            boxed &= boxed - 1;
            for first in firsts::<L>() {
                let lever = seen.inward(levers.load(zero, first));
                let (point, allowed) = (seen.shoulder + lever, zero.load(&probes.allowed[first..]));
                let Some(depth) = shape.depth(point, allowed) else { continue };
                is_buried = true;
                let Some(axis) = axis else { return true };
                let course = seen.inward(Vector::splat(zero, axis)).cross(lever);
                let course_length = course.length().floored(LEAST_LEVER * limb.length);
                let cosine = course.dot(shape.way_out(point)) / course_length;
                let helps = cosine.ramp(HELPFUL.0, HELPFUL.1);
                let own = L::select(depth.greater(allowed), helps * (depth - allowed) / course_length, zero);
                (zero.load(&self.cubes[first..]) + own * own * own).store(&mut self.cubes[first..]);
                (zero.load(&self.squares[first..]) + own * own).store(&mut self.squares[first..]);
            }
        }
        is_buried
    }
}
