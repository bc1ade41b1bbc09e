//! A posture as a row of numbers and turns, each of which can be offset by itself.

use glam::{Quat, Vec3, Vec4};
use legwork_posture::{Posture, Solver};
use legwork_skeleton::{Frame, Pose, Rig};

use crate::goal::{arc, goal_from_shape, take_shape};

pub(super) enum Channel<'a> {
    Number(&'a mut f32),
    Vector(&'a mut Vec3),
    Turn(&'a mut Quat),
}

/// The short way from one turn to another, as a scaled axis.
pub(crate) fn between(from: Quat, to: Quat) -> Vec3 {
    let turn = to * from.conjugate();
    let sine = turn.xyz().length();
    // By the sine, since the cosine of a small turn rounds to 1.
    turn.xyz().normalize_or_zero() * (2.0 * libm::atan2f(sine, turn.w.abs())).copysign(turn.w)
}

impl Channel<'_> {
    pub fn value(&self) -> Vec4 {
        match self {
            Self::Number(number) => Vec4::X * **number,
            Self::Vector(vector) => vector.extend(0.0),
            Self::Turn(turn) => (**turn).into(),
        }
    }

    /// The offset that takes it to another [`value`](Self::value) of the same channel.
    pub fn gap_to(&self, other: Vec4) -> Vec3 {
        match self {
            Self::Turn(turn) => between(**turn, Quat::from_vec4(other)),
            _ => (other - self.value()).truncate(),
        }
    }

    /// The straight way to another [`value`](Self::value). For turns that are near each other it serves as well as
    /// the arc, and takes no trigonometry.
    pub fn chord_to(&self, other: Vec4) -> Vec4 {
        let (own, is_turn) = (self.value(), matches!(self, Self::Turn(_)));
        (if is_turn && own.dot(other) < 0.0 { -other } else { other }) - own
    }

    /// It leaves a turn off unit length.
    #[inline(always)]
    pub fn add_chord(self, chord: Vec4) {
        match self {
            Self::Number(number) => *number += chord.x,
            Self::Vector(vector) => *vector += chord.truncate(),
            Self::Turn(turn) => *turn = Quat::from_vec4(Vec4::from(*turn) + chord),
        }
    }

    pub fn add(self, offset: Vec3) {
        match self {
            Self::Number(number) => *number += offset.x,
            Self::Vector(vector) => *vector += offset,
            Self::Turn(turn) => *turn = (Quat::from_scaled_axis(offset) * *turn).normalize(),
        }
    }
}

/// Overwrites `posture` with `source` in a form that is alike whatever mover made it: every chain has its solved
/// shape and no goal, no list is empty, and turns are not relative to the pelvis. `space` moves all of it.
pub(super) fn spread(
    solver: &Solver,
    source: &Posture,
    space: Frame,
    pose: &mut Pose,
    posture: &mut Posture,
) {
    let rig = solver.rig();
    solver.solve(source, pose);
    posture.clone_from(source);
    for chain in (1..rig.chains().len()).filter(|&chain| source.goals[chain].weight > 0.0) {
        take_shape(rig, chain, pose, posture);
    }
    posture.slides.resize(posture.turns.len(), Vec3::ZERO);
    posture.riders.resize(rig.riders().len(), Frame::IDENTITY);
    posture.shape_weights.resize(rig.shapes().count(), 0.0);
    posture.pelvis = space * posture.pelvis;
    turn_all(posture.pelvis.rotation, posture);
}

/// Makes a posture again of one that was [spread], and moves it by `space`.
pub(super) fn gather(rig: &Rig, space: Frame, posture: &mut Posture) {
    turn_all(posture.pelvis.rotation.conjugate(), posture);
    posture.pelvis = space * posture.pelvis;
    (1..rig.chains().len()).for_each(|chain| goal_from_shape(rig, chain, posture));
}

fn turn_all(turn: Quat, posture: &mut Posture) {
    let ends = posture.goals.iter_mut().map(|goal| &mut goal.end);
    ends.chain(&mut posture.turns).for_each(|own| *own = turn * *own);
}

/// Visits each channel of a posture that has been [spread], always in the same order. The bones of legs are left to
/// [`blend_legs`].
pub(super) fn each(rig: &Rig, posture: &mut Posture, mut visit: impl FnMut(Channel)) {
    for frame in std::iter::once(&mut posture.pelvis).chain(&mut posture.riders) {
        visit(Channel::Vector(&mut frame.position));
        visit(Channel::Turn(&mut frame.rotation));
    }
    for goal in &mut posture.goals {
        visit(Channel::Turn(&mut goal.end));
        visit(Channel::Vector(&mut goal.shift));
        visit(Channel::Number(&mut goal.stretch));
    }
    for (_, chain) in
        rig.chains().iter().enumerate().filter(|&(index, _)| rig.legs().iter().all(|leg| leg.chain != index))
    {
        posture.turns[chain.bones.clone()].iter_mut().map(Channel::Turn).for_each(&mut visit);
    }
    posture.slides.iter_mut().map(Channel::Vector).for_each(&mut visit);
    posture.shape_weights.iter_mut().map(Channel::Number).for_each(&mut visit);
}

/// Visits each channel of a posture as its mover made it, always in the same order.
#[inline(always)]
pub(super) fn each_unspread(posture: &mut Posture, mut visit: impl FnMut(Channel)) {
    for frame in std::iter::once(&mut posture.pelvis).chain(&mut posture.riders) {
        visit(Channel::Vector(&mut frame.position));
        visit(Channel::Turn(&mut frame.rotation));
    }
    for goal in &mut posture.goals {
        visit(Channel::Vector(&mut goal.reach));
        visit(Channel::Vector(&mut goal.bend_normal));
        visit(Channel::Turn(&mut goal.end));
        visit(Channel::Vector(&mut goal.shift));
        visit(Channel::Number(&mut goal.stretch));
    }
    posture.turns.iter_mut().map(Channel::Turn).for_each(&mut visit);
    posture.slides.iter_mut().map(Channel::Vector).for_each(&mut visit);
    posture.shape_weights.iter_mut().map(Channel::Number).for_each(&mut visit);
}

/// Gives the legs of `posture` this share of the shapes that they have in `old`. Both have been [spread]. An offset
/// that straightens a bent knee would bend a straight one backwards, and a blend of two sound shapes cannot.
pub(super) fn blend_legs(rig: &Rig, old: &Posture, share: f32, posture: &mut Posture) {
    for leg in rig.legs() {
        let [from, to] = [old, &*posture].map(|it| it.pelvis.rotation * it.goals[leg.chain].reach);
        let (swing, bones) = (arc(from, to), rig.chains()[leg.chain].bones.clone());
        for (turn, &old) in posture.turns[bones.clone()].iter_mut().zip(&old.turns[bones]) {
            *turn = turn.lerp(swing * old, share);
        }
    }
}
