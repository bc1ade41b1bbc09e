//! Mixing postures of one rig.

use glam::{FloatExt, Quat, Vec3};
use legwork_skeleton::{Frame, Rig};

use crate::{Goal, Posture};

impl Goal {
    /// Part of the way to `other`. The reach swings round, so that a straight arm stays straight.
    #[must_use]
    pub fn lerp(&self, other: &Self, share: f32) -> Self {
        let goal = self.chord(other, share);
        Self { bend_normal: goal.bend_normal.normalize_or_zero(), end: goal.end.normalize(), ..goal }
    }

    /// [`lerp`](Self::lerp), with the bend normal and the end left short of unit length.
    #[inline(always)]
    fn chord(&self, other: &Self, share: f32) -> Self {
        let normal = self.bend_normal.lerp(other.bend_normal, share);
        let between = self.reach.lerp(other.reach, share);
        let distance = self.reach.length().lerp(other.reach.length(), share);
        Self {
            reach: between.try_normalize().map_or(between, |direction| direction * distance),
            bend_normal: if normal.length_squared().is_normal() { normal } else { self.bend_normal },
            end: chord(self.end, other.end, share),
            stretch: self.stretch.lerp(other.stretch, share),
            contact: self.contact.lerp(other.contact, share),
            weight: self.weight.lerp(other.weight, share),
            shift: self.shift.lerp(other.shift, share),
        }
    }
}

impl Posture {
    /// Moves `share`, from 0 to 1, of the way to `other`, a posture of the same rig. To mix several by
    /// weight, blend each in by its weight over the sum of the weights so far.
    ///
    /// Goals blend whatever their weight, so keep a weightless goal in step with its shape, as
    /// [`capture`](Self::capture) does.
    ///
    /// # Panics
    /// If `other` has fewer bones.
    pub fn blend(&mut self, other: &Self, share: f32) {
        if share > 0.0 {
            let chord_of_frames = |from: Frame, to: Frame, share| {
                Frame::new(from.position.lerp(to.position, share), chord(from.rotation, to.rotation, share))
            };
            self.pelvis = mix(self.pelvis, other.pelvis, share, Frame::lerp);
            for (goal, other) in self.goals.iter_mut().zip(&other.goals) {
                *goal = if share < 1.0 { goal.chord(other, share) } else { *other };
            }
            self.blend_bones(other, 0..self.turns.len(), share, chord);
            blend_sparse(&mut self.riders, &other.riders, Frame::IDENTITY, |_| share, chord_of_frames);
            blend_sparse(&mut self.shape_weights, &other.shape_weights, 0.0, |_| share, f32::lerp);
            if share < 1.0 {
                self.normalize();
            }
        }
    }

    /// As [`blend`](Self::blend), with a share for each of the rig's chains. The pelvis frame goes
    /// with chain 0, and a rider with the chain that carries it. Blend shapes are left as they are.
    ///
    /// # Panics
    /// If either posture is not of `rig`.
    pub fn blend_chains(&mut self, rig: &Rig, other: &Self, share_of: impl Fn(usize) -> f32) {
        for (index, chain) in rig.chains().iter().enumerate() {
            let share = share_of(index);
            let goal = &mut self.goals[index];
            *goal = mix(*goal, other.goals[index], share, |from, to, share| from.lerp(&to, share));
            self.blend_bones(other, chain.bones.clone(), share, Quat::lerp);
        }
        self.pelvis = mix(self.pelvis, other.pelvis, share_of(0), Frame::lerp);
        let share_of_rider = |rider| share_of(carrying_chain(rig, rider));
        blend_sparse(&mut self.riders, &other.riders, Frame::IDENTITY, share_of_rider, Frame::lerp);
    }

    fn blend_bones(
        &mut self,
        other: &Self,
        bones: std::ops::Range<usize>,
        share: f32,
        lerp: impl Fn(Quat, Quat, f32) -> Quat,
    ) {
        for (turn, other) in self.turns[bones.clone()].iter_mut().zip(&other.turns[bones.clone()]) {
            *turn = mix(*turn, *other, share, &lerp);
        }
        if !(self.slides.is_empty() && other.slides.is_empty()) {
            self.slides.resize(self.turns.len(), Vec3::ZERO);
            for bone in bones {
                let slide = other.slides.get(bone).copied().unwrap_or_default();
                self.slides[bone] = mix(self.slides[bone], slide, share, Vec3::lerp);
            }
        }
    }
}

/// Part of the straight way between two turns, the short way round. It falls short of unit length.
#[inline]
fn chord(from: Quat, to: Quat, share: f32) -> Quat {
    from * (1.0 - share) + to * if from.dot(to) < 0.0 { -share } else { share }
}

/// Exactly `from` at a share of 0 or NaN, and exactly `to` at 1.
#[inline]
fn mix<T>(from: T, to: T, share: f32, lerp: impl Fn(T, T, f32) -> T) -> T {
    if share >= 1.0 {
        to
    } else if share > 0.0 {
        lerp(from, to, share)
    } else {
        from
    }
}

/// Blends two lists in which a missing entry stands for `absent`.
fn blend_sparse<T: Copy>(
    own: &mut Vec<T>,
    other: &[T],
    absent: T,
    share_of: impl Fn(usize) -> f32,
    lerp: impl Fn(T, T, f32) -> T,
) {
    own.resize(own.len().max(other.len()), absent);
    for (index, value) in own.iter_mut().enumerate() {
        *value = mix(*value, other.get(index).copied().unwrap_or(absent), share_of(index), &lerp);
    }
}

/// The chain that a rider hangs from, through any other riders; the pelvis's if there is none.
fn carrying_chain(rig: &Rig, mut rider: usize) -> usize {
    while let Some(carrier) = rig.riders()[rider].carrier {
        match rig.riders().binary_search_by_key(&carrier, |rider| rider.joint) {
            Ok(above) => rider = above,
            Err(_) => {
                return rig.chains().iter().position(|chain| chain.joints.contains(&carrier)).unwrap_or(0);
            }
        }
    }
    0
}
