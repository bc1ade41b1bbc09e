//! A pose as model-space matrices, one joint in each SIMD lane.

use glam::{Affine3A, Vec3A, Vec4};
use legwork_ik::lanes::{Kernel, Lane, Rotation, Vector, WIDEST};
use legwork_skeleton::{Frame, Skeleton};

/// The three axes of each joint at rest: for every few joints, each number of each axis for every lane.
#[derive(Clone, Debug)]
pub(crate) struct RestAxes(Vec<[[[f32; WIDEST]; 3]; 3]>);

impl RestAxes {
    pub fn new(skeleton: &Skeleton) -> Self {
        let block = |joints: &[Affine3A]| {
            let number = |axis, part, lane| {
                joints.get(lane).map_or(0.0, |joint: &Affine3A| joint.matrix3.col(axis)[part])
            };
            [0, 1, 2].map(|axis| [0, 1, 2].map(|part| std::array::from_fn(|lane| number(axis, part, lane))))
        };
        Self(skeleton.rest_matrices().chunks(WIDEST).map(block).collect())
    }
}

pub(crate) struct Matrices<'a> {
    pub rest: &'a RestAxes,
    pub frames: &'a [Frame],
    pub matrices: &'a mut [Affine3A],
}

impl Kernel for Matrices<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lane>(self, zero: L) {
        let (frames, last_frames) = self.frames.as_chunks();
        let (matrices, last_matrices) = self.matrices.as_chunks_mut();
        for ((rest, frames), matrices) in self.rest.0.iter().zip(frames).zip(matrices) {
            turn_axes(zero, rest, frames, matrices);
        }
        if let (Some(rest), count @ 1..) = (self.rest.0.last(), last_frames.len()) {
            let (mut frames, mut matrices) = ([Frame::IDENTITY; WIDEST], [Affine3A::IDENTITY; WIDEST]);
            frames[..count].copy_from_slice(last_frames);
            turn_axes(zero, rest, &frames, &mut matrices);
            last_matrices.copy_from_slice(&matrices[..count]);
        }
    }
}

#[inline(always)]
fn turn_axes<L: Lane>(
    zero: L,
    rest: &[[[f32; WIDEST]; 3]; 3],
    frames: &[Frame; WIDEST],
    matrices: &mut [Affine3A; WIDEST],
) {
    for first in (0..WIDEST).step_by(L::WIDTH) {
        let turn = Rotation::gather(zero, |lane| frames[first + lane].rotation);
        for (axis, [x, y, z]) in rest.iter().enumerate() {
            let rest = Vector::new(zero.load(&x[first..]), zero.load(&y[first..]), zero.load(&z[first..]));
            let Vector { x, y, z } = turn.rotate(rest);
            L::scatter4([x, y, z, z], |lane, parts| {
                *matrices[first + lane].matrix3.col_mut(axis) = Vec3A::from_vec4(Vec4::from_array(parts));
            });
        }
    }
    for (matrix, frame) in matrices.iter_mut().zip(frames) {
        matrix.translation = frame.position.into();
    }
}
