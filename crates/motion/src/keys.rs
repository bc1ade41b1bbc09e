//! A replay's turns, riders and goals, stored number by number so that SIMD lanes load them as they lie.

use std::ops::Range;

use glam::Quat;
use legwork_ik::lanes::{Lane, Rotation, Vector, WIDEST};
use legwork_posture::Goal;
use legwork_skeleton::Frame;

/// Two frames, and the share of the way from the first to the second.
pub(crate) type Place = (usize, usize, f32);

/// The same number of values for each frame, each of `N` numbers of which the first four are a turn.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Keys<const N: usize> {
    width: usize,
    /// Each holds [`WIDEST`] values. A frame's last is filled up with copies.
    blocks: Vec<[[f32; WIDEST]; N]>,
}

/// A value that is stored as `N` numbers.
pub(crate) trait Key<const N: usize>: Copy {
    const BLANK: Self;

    fn numbers(self) -> [f32; N];

    /// What lies `share` of the way from a value to one that stands `still`, which may be far from it.
    #[inline(always)]
    fn calm<L: Lane>(own: [L; N], still: &[L; N], share: f32) -> [L; N] {
        chord(&own, still, share)
    }

    /// Overwrites one of `values` from each lane, with what lies `share` of the way between two.
    fn mix<L: Lane>(from: &[L; N], to: &[L; N], share: f32, values: &mut [Self]);
}

impl<const N: usize> Keys<N> {
    pub fn new() -> Self {
        Self { width: 0, blocks: Vec::new() }
    }

    /// Adds a frame. Each turn is put on the side of the one before it in time, so mixing needs no test of sign.
    pub fn push(&mut self, row: &[impl Key<N>]) {
        self.width = row.len();
        for values in row.chunks(WIDEST) {
            let before = self.blocks.len().checked_sub(row.len().div_ceil(WIDEST)).map(|at| &self.blocks[at]);
            let mut block = [[0.0; WIDEST]; N];
            for lane in 0..WIDEST {
                let mut numbers = values[lane.min(values.len() - 1)].numbers();
                if let Some(before) = before {
                    let last = Quat::from_array([0, 1, 2, 3].map(|part| before[part][lane]));
                    crate::math::beside(Quat::from_slice(&numbers), last).write_to_slice(&mut numbers);
                }
                block.iter_mut().zip(numbers).for_each(|(row, number)| row[lane] = number);
            }
            self.blocks.push(block);
        }
    }

    /// Writes at least those of a frame's values that are `wanted`, each taken a share of the way to the first frame of
    /// any keys that it is to `calm` to.
    #[inline(always)]
    pub fn sample<L: Lane, T: Key<N>>(
        &self,
        zero: L,
        ((from, to, share), calm): (Place, Option<(&Self, f32)>),
        wanted: &Range<usize>,
        into: &mut Vec<T>,
    ) {
        if into.len() != self.width {
            into.resize(self.width, T::BLANK);
        }
        let count = self.width.div_ceil(WIDEST);
        let (first, end) = (wanted.start / WIDEST, wanted.end.div_ceil(WIDEST).min(count));
        let row = |frame: usize| &self.blocks[frame * count..][first..end];
        let blocks = row(from).iter().zip(row(to));
        for (block, (values, (from, to))) in
            (first..).zip(into[first * WIDEST..].chunks_mut(WIDEST).zip(blocks))
        {
            for set in 0..WIDEST / L::WIDTH {
                let (first, mut ends) = (set * L::WIDTH, [[zero; N]; 2]);
                for number in 0..N {
                    ends[0][number] = zero.load(&from[number][first..]);
                    ends[1][number] = zero.load(&to[number][first..]);
                }
                let values = values.get_mut(first..).unwrap_or_default();
                if let Some((still, calm)) = calm {
                    let (own, mut rest) = (chord(&ends[0], &ends[1], share), [zero; N]);
                    for (number, row) in rest.iter_mut().zip(&still.blocks[block]) {
                        *number = zero.load(&row[first..]);
                    }
                    let calm = T::calm(own, &rest, calm);
                    T::mix(&calm, &calm, 0.0, values);
                } else {
                    T::mix(&ends[0], &ends[1], share, values);
                }
            }
        }
    }
}

/// The straight way between two values, with their turns on one side.
#[inline(always)]
fn chord<L: Lane, const N: usize>(from: &[L; N], to: &[L; N], share: f32) -> [L; N] {
    let side = from[0] * to[0] + from[1] * to[1] + from[2] * to[2] + from[3] * to[3];
    let (mut between, turning) = (*from, L::select(side.below(0.0), side.splat(-1.0), side.splat(1.0)));
    for (index, (number, &to)) in between.iter_mut().zip(to).enumerate() {
        *number = *number + (if index < 4 { to * turning } else { to } - *number) * share;
    }
    between
}

/// Exact at both ends.
#[inline(always)]
fn vector<L: Lane>(from: &[L], to: &[L], share: f32) -> Vector<L> {
    let (kept, taken) = (from[0].splat(1.0 - share), from[0].splat(share));
    Vector::new(from[0], from[1], from[2]) * kept + Vector::new(to[0], to[1], to[2]) * taken
}

#[inline(always)]
fn turn<L: Lane>(from: &[L], to: &[L], share: f32) -> Rotation<L> {
    Rotation { xyz: vector(from, to, share), w: from[3] * (1.0 - share) + to[3] * share }.normalize()
}

/// Hands each of `values` its lane of four numbers. They are stored as one only if `put` copies them whole.
#[inline(always)]
fn put<L: Lane, T>(numbers: [L; 4], values: &mut [T], put: impl Fn(&mut T, [f32; 4])) {
    // With no branch between them, each four are one store.
    if let Some(values) = values.get_mut(..L::WIDTH) {
        return L::scatter4(
            numbers,
            #[inline(always)]
            |lane, numbers| put(&mut values[lane], numbers),
        );
    }
    L::scatter4(
        numbers,
        #[inline(always)]
        |lane, numbers| {
            if let Some(value) = values.get_mut(lane) {
                put(value, numbers);
            }
        },
    );
}

impl Key<4> for Quat {
    const BLANK: Self = Self::IDENTITY;

    fn numbers(self) -> [f32; 4] {
        self.to_array()
    }

    #[inline(always)]
    fn mix<L: Lane>(from: &[L; 4], to: &[L; 4], share: f32, values: &mut [Self]) {
        let Rotation { xyz, w } = turn(from, to, share);
        put([xyz.x, xyz.y, xyz.z, w], values, |value, parts| *value = bytemuck::cast(parts));
    }
}

impl Key<7> for Frame {
    const BLANK: Self = Self::IDENTITY;

    fn numbers(self) -> [f32; 7] {
        let Self { position: p, rotation: q } = self;
        [q.x, q.y, q.z, q.w, p.x, p.y, p.z]
    }

    #[inline(always)]
    fn mix<L: Lane>(from: &[L; 7], to: &[L; 7], share: f32, values: &mut [Self]) {
        let (Rotation { xyz, w }, p) = (turn(from, to, share), vector(&from[4..], &to[4..], share));
        put([xyz.x, xyz.y, xyz.z, w], values, |value, parts| value.rotation = bytemuck::cast(parts));
        put([p.x, p.y, p.z, p.z], values, |value, parts| {
            value.position.as_mut().copy_from_slice(&parts[..3])
        });
    }
}

impl Key<16> for Goal {
    const BLANK: Self = Self::BLANK;

    fn numbers(self) -> [f32; 16] {
        bytemuck::cast(self)
    }

    /// The reach swings round, so that a straight limb stays straight, and the contact stays as it is.
    #[inline(always)]
    fn calm<L: Lane>(own: [L; 16], still: &[L; 16], share: f32) -> [L; 16] {
        let mut calm = chord(&own, still, share);
        let (from, to) = (
            Vector::new(own[4], own[5], own[6]).length(),
            Vector::new(still[4], still[5], still[6]).length(),
        );
        let reach = Vector::new(calm[4], calm[5], calm[6]);
        let Vector { x, y, z } = reach.normalize_or(reach) * (from + (to - from) * share);
        [calm[4], calm[5], calm[6], calm[14]] = [x, y, z, own[14]];
        calm
    }

    #[inline(always)]
    fn mix<L: Lane>(from: &[L; 16], to: &[L; 16], share: f32, values: &mut [Self]) {
        let (Rotation { xyz, w }, r) = (turn(from, to, share), vector(&from[4..], &to[4..], share));
        let n = vector(&from[7..], &to[7..], share).normalize_or(Vector::new(from[7], from[8], from[9]));
        let s = vector(&from[10..], &to[10..], share);
        // These stay exactly as they are where they do not change.
        let (stretch, contact) =
            (from[13] + (to[13] - from[13]) * share, from[14] + (to[14] - from[14]) * share);
        let goals: &mut [[[f32; 4]; 4]] = bytemuck::cast_slice_mut(values);
        put([xyz.x, xyz.y, xyz.z, w], goals, |goal, numbers| goal[0] = numbers);
        put([r.x, r.y, r.z, n.x], goals, |goal, numbers| goal[1] = numbers);
        put([n.y, n.z, s.x, s.y], goals, |goal, numbers| goal[2] = numbers);
        put([s.z, stretch, contact, from[15]], goals, |goal, numbers| goal[3] = numbers);
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    #[test]
    fn calming_is_a_blend_that_keeps_a_limb_straight_and_its_contact() {
        let goal = |angle: f32, contact: f32| {
            let (mut goal, turn) = (Goal::BLANK, Quat::from_rotation_x(angle));
            (goal.reach, goal.bend_normal, goal.end, goal.contact) =
                (turn * Vec3::NEG_Y, Vec3::X, turn, contact);
            goal
        };
        let (own, mut still) = (goal(1.2, 0.25), goal(-0.3, 1.0));
        still.end = -still.end;
        let [mut keys, mut stills] = [Keys::<16>::new(), Keys::new()];
        keys.push(&[own]);
        stills.push(&[still]);
        let mut calm: Vec<Goal> = Vec::new();
        keys.sample(0.0, ((0, 0, 0.5), Some((&stills, 0.4))), &(0..1), &mut calm);
        let blend = own.lerp(&still, 0.4);
        assert!(calm[0].reach.abs_diff_eq(blend.reach, 1e-6) && calm[0].end.abs_diff_eq(blend.end, 1e-6));
        assert_eq!(calm[0].contact, 0.25);
    }
}
