//! Where a posture has a foot in the level, and how to put it somewhere else.

use glam::{Quat, Vec3};
use legwork_gait::FootState;
use legwork_posture::{Posture, Solver};
use legwork_skeleton::{Frame, Leg};
use legwork_surface::Surface;

use crate::goal::{arc, turn_chain};

/// In leg lengths: how far from a planted foot its ground is looked for.
const GROUND_RANGE: f32 = 0.15;
/// The share of its greatest reach that a leg is taken to. A knee snaps in the last half percent.
pub(crate) const LONGEST_REACH: f32 = 0.995;
/// The places in a stride that are tried, when a body is taken over in mid-stride.
pub(crate) const PHASES_TRIED: u8 = 32;
/// What a foot that is planted in only one of the two counts for there, in leg lengths squared.
const CONTACT_COST: f32 = 0.05;

/// One leg of a solver's rig.
#[derive(Clone, Copy)]
pub(crate) struct Foot<'a> {
    pub solver: &'a Solver,
    pub leg: &'a Leg,
}

/// In the order of the rig's legs.
pub(crate) fn feet(solver: &Solver) -> impl ExactSizeIterator<Item = Foot<'_>> {
    solver.rig().legs().iter().map(move |leg| Foot { solver, leg })
}

/// How unlike the `given` feet those of a posture are, in leg lengths squared.
pub(crate) fn unlikeness(solver: &Solver, root: Frame, posture: &Posture, given: &[FootState]) -> f32 {
    let unlikeness = |(foot, given): (Foot, &FootState)| {
        let own = foot.state(root, posture);
        let gap = (own.position - given.position).with_y(0.0) / solver.rig().leg_length().unwrap_or(1.0);
        gap.length_squared() + CONTACT_COST * f32::from(own.planted != given.planted)
    };
    feet(solver).zip(given).map(unlikeness).sum()
}

/// The ankle of the leg with this chain, if its foot among the `given` is planted.
pub(crate) fn planted_ankle(solver: &Solver, given: &[FootState], chain: usize) -> Option<Frame> {
    let (foot, given) = feet(solver).zip(given).find(|(foot, _)| foot.leg.chain == chain)?;
    given.planted.then(|| Frame::new(given.position - given.rotation * foot.drop(), given.rotation))
}

impl Foot<'_> {
    pub fn is_planted(self, posture: &Posture) -> bool {
        posture.goals[self.leg.chain].contact >= legwork_posture::Goal::PLANTED
    }

    /// From hip to ankle when straight, in metres.
    pub fn length(self) -> f32 {
        self.solver.rig().chains()[self.leg.chain].length
    }

    /// The furthest that the ankle can be from the hip, in metres.
    pub fn longest(self, posture: &Posture) -> f32 {
        self.solver.reach_range(self.leg.chain).1 * posture.goals[self.leg.chain].stretch * self.length()
    }

    /// From the ankle to a point of the foot, both at rest.
    fn to(self, point: Vec3) -> Vec3 {
        point - self.solver.rig().chains()[self.leg.chain].end()
    }

    /// From the ankle to the contact point, at rest.
    pub fn drop(self) -> Vec3 {
        self.to(self.leg.foot.contact)
    }

    pub fn hip(self, root: Frame, posture: &Posture) -> Vec3 {
        root.transform_point(self.solver.chain_root(posture, self.leg.chain))
    }

    /// The end of the leg and its turn from rest.
    pub fn ankle(self, root: Frame, posture: &Posture) -> Frame {
        let (goal, body) = (&posture.goals[self.leg.chain], root.rotation * posture.pelvis.rotation);
        Frame::new(self.hip(root, posture) + body * goal.reach * self.length(), (body * goal.end).normalize())
    }

    /// From the ankle to the heel and to the tip of a flat foot, at rest.
    pub fn sole(self) -> impl Iterator<Item = Vec3> {
        self.leg.foot.sole.into_iter().flatten().map(move |end| self.to(end))
    }

    /// From the ankle to what a foot with this turn stands on, at rest: its heel while its toes are up.
    fn pivot(self, turn: Quat, up: Vec3) -> Vec3 {
        self.sole().next().filter(|&heel| (turn * (heel - self.drop())).dot(up) < 0.0).unwrap_or(self.drop())
    }

    /// How far a foot at `ankle` is under a plane, which is given as a point and its normal.
    pub fn depth(self, ankle: Frame, (point, normal): (Vec3, Vec3)) -> f32 {
        (point - ankle.transform_point(self.pivot(ankle.rotation, normal))).dot(normal)
    }

    pub fn state(self, root: Frame, posture: &Posture) -> FootState {
        let (ankle, mut state) = (self.ankle(root, posture), FootState::default());
        (state.position, state.rotation) = (ankle.transform_point(self.drop()), ankle.rotation);
        (state.planted, state.normal) = (self.is_planted(posture), root.rotation * Vec3::Y);
        state
    }

    /// As [`state`](Self::state), with a planted sole laid flat on its footprint. Movers roll a foot each in
    /// their own way, and this is what they have in common.
    pub fn footprint(self, surface: &dyn Surface, root: Frame, posture: &Posture) -> FootState {
        let mut state = self.state(root, posture);
        if state.planted {
            let (pivot, range) = (self.pivot(state.rotation, state.normal), GROUND_RANGE * self.length());
            let point = state.position + state.rotation * (pivot - self.drop());
            let ground = surface.cast(point + state.normal * range, point - state.normal * range);
            state.normal = ground.map_or(state.normal, |hit| hit.normal);
            if self.leg.foot.sole.is_some() {
                state.rotation = (arc(state.rotation * Vec3::Y, state.normal) * state.rotation).normalize();
                state.position = point + state.rotation * (self.drop() - pivot);
            }
        }
        state
    }

    /// Takes the end of the leg to `ankle`, with the knee swung along.
    pub fn reach_for(self, ankle: Vec3, root: Frame, posture: &mut Posture) {
        let into_body = (root.rotation * posture.pelvis.rotation).conjugate();
        let reach = into_body * (ankle - self.hip(root, posture)) / self.length().max(f32::MIN_POSITIVE);
        let goal = &mut posture.goals[self.leg.chain];
        (goal.bend_normal, goal.weight) = (arc(goal.reach, reach) * goal.bend_normal, 1.0);
        goal.reach = reach;
    }

    /// Gives the foot and its toes this turn from rest, in the level.
    pub fn turn_to(self, turn: Quat, root: Frame, posture: &mut Posture) {
        let (rig, end) = (self.solver.rig(), (root.rotation * posture.pelvis.rotation).conjugate() * turn);
        let change = end * std::mem::replace(&mut posture.goals[self.leg.chain].end, end).conjugate();
        for (index, chain) in rig.chains().iter().enumerate() {
            if rig.nodes()[chain.node].parent == Some(self.leg.node) {
                turn_chain(rig, index, change, posture);
            }
        }
    }
}

/// `wanted`, eased off between `from` and `most`. A knee that is pulled straight at a steady rate snaps.
pub(crate) fn soft_limit(wanted: f32, from: f32, most: f32) -> f32 {
    let room = most - from;
    if wanted <= from || room <= 0.0 {
        wanted.min(from)
    } else {
        from + room * libm::tanhf((wanted - from) / room)
    }
}
