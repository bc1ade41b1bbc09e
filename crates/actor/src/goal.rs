//! Points for limbs to look at and reach for, laid over whatever else moves them.

use glam::{Quat, Vec3};
use legwork_posture::{Posture, Solver};
use legwork_skeleton::easing::eased;
use legwork_skeleton::{ChainPart, Frame, LimbKind, NodeKind, Pose, Rig, RigChain};

/// In radians: the furthest that a look turns a head or a spine aside, and up or down.
const WIDEST_LOOK: [f32; 2] = [1.4, 1.0];
/// In radians aside: a look lets go of a target between these. Right behind, it would snap from one
/// shoulder to the other.
const OUT_OF_SIGHT: [f32; 2] = [1.9, 2.7];
/// The share of its greatest reach that a limb is taken to. An elbow snaps in the last percent.
const LONGEST_REACH: f32 = 0.99;

/// A point in the level that one limb looks at or reaches for. Change it on any frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LimbGoal {
    chain: usize,
    reaches: bool,
    /// In the level's space. One that is not finite is ignored.
    pub target: Vec3,
    /// From 0 to 1.
    pub weight: f32,
    /// When it begins to fade in, in seconds since the actor was made. From 0 it does not fade in.
    pub start: f64,
    /// When it begins to fade out.
    pub end: Option<f64>,
    /// How long either fade takes, in seconds.
    pub fade: f64,
}

impl LimbGoal {
    /// A head or a spine turns to face `target`, as far as a neck can; any other limb points at it.
    /// `None` if `node` is not a spine or a limb of `rig` that can.
    pub fn look_at(rig: &Rig, node: usize, target: Vec3) -> Option<Self> {
        let kind = rig.nodes().get(node)?.kind;
        let chain = rig.chain_of(node, ChainPart::Extension)?;
        let can = faces(kind) || (kind != NodeKind::Pelvis && rig.chains()[chain].length > 0.0);
        can.then_some(Self { chain, reaches: false, target, weight: 1.0, start: 0.0, end: None, fade: 0.0 })
    }

    /// The end of a limb goes to `target`, or as near as it can. A leg lets go of the ground to do so.
    /// `None` if `node` has no bones.
    pub fn reach(rig: &Rig, node: usize, target: Vec3) -> Option<Self> {
        let goal = Self::look_at(rig, node, target).filter(|goal| rig.chains()[goal.chain].length > 0.0)?;
        Some(Self { reaches: true, ..goal })
    }

    fn share(&self, time: f64) -> f32 {
        let past = |moment: f64| match time - moment {
            since if since >= self.fade => 1.0,
            since => eased((since / self.fade) as f32),
        };
        let come = if self.start > 0.0 { past(self.start) } else { 1.0 };
        self.weight.clamp(0.0, 1.0) * come * (1.0 - self.end.map_or(0.0, past))
    }

    /// Edits the posture of an actor at `root`. `pose` is working memory.
    pub(crate) fn apply(
        &self,
        solver: &Solver,
        root: Frame,
        time: f64,
        pose: &mut Pose,
        posture: &mut Posture,
    ) {
        let (share, target) = (self.share(time), root.inverse_transform_point(self.target));
        if !(share > 0.0 && target.length_squared().is_finite() && self.chain < posture.goals.len()) {
            return;
        }
        let mut limb = Limb { solver, chain: self.chain, pose, posture };
        limb.settle();
        let rig = solver.rig();
        if self.reaches {
            limb.reach(target, share);
        } else if faces(rig.nodes()[rig.chains()[self.chain].node].kind) {
            limb.face(target, share);
        } else {
            limb.point(target, share);
        }
    }
}

fn faces(kind: NodeKind) -> bool {
    matches!(kind, NodeKind::Spine | NodeKind::Limb(LimbKind::Head))
}

/// The main chain of each limb of a kind.
pub(crate) fn extensions(rig: &Rig, kind: LimbKind) -> impl Iterator<Item = &RigChain> {
    let is_of_kind = move |node: usize| rig.nodes()[node].kind == NodeKind::Limb(kind);
    rig.chains().iter().filter(move |chain| chain.part == ChainPart::Extension && is_of_kind(chain.node))
}

/// The shortest turn between two directions; none if either has no length.
pub(crate) fn arc(from: Vec3, to: Vec3) -> Quat {
    from.try_normalize()
        .zip(to.try_normalize())
        .map_or(Quat::IDENTITY, |(from, to)| Quat::from_rotation_arc(from, to))
}

/// Gives a chain the shape that it has in `pose`, which `posture` solves to, in place of its goal.
pub(crate) fn take_shape(rig: &Rig, index: usize, pose: &Pose, posture: &mut Posture) {
    let (chain, into_body) = (&rig.chains()[index], posture.pelvis.rotation.conjugate());
    for (turn, &joint) in posture.turns[chain.bones.clone()].iter_mut().zip(&chain.joints) {
        *turn = into_body * pose.frames[joint].rotation;
    }
    posture.goals[index].weight = 0.0;
    goal_from_shape(rig, index, posture);
}

/// Turns one chain of a posture rigidly, in body space.
pub(crate) fn turn_chain(rig: &Rig, chain: usize, turn: Quat, posture: &mut Posture) {
    let goal = &mut posture.goals[chain];
    (goal.reach, goal.bend_normal, goal.end) = (turn * goal.reach, turn * goal.bend_normal, turn * goal.end);
    posture.turns[rig.chains()[chain].bones.clone()].iter_mut().for_each(|bone| *bone = turn * *bone);
}

/// Makes a chain's goal agree with its shape.
pub(crate) fn goal_from_shape(rig: &Rig, index: usize, posture: &mut Posture) {
    let (chain, goal) = (&rig.chains()[index], &mut posture.goals[index]);
    let turns = &posture.turns[chain.bones.clone()];
    if chain.length > 0.0 {
        let span: Vec3 =
            chain.points.windows(2).zip(turns).map(|(bone, &turn)| turn * (bone[1] - bone[0])).sum();
        (goal.reach, goal.bend_normal) = (span * goal.stretch / chain.length, turns[0] * chain.bend_normal);
    }
}

/// One chain of a posture, and the pose that it was last solved to.
struct Limb<'a> {
    solver: &'a Solver,
    chain: usize,
    pose: &'a mut Pose,
    posture: &'a mut Posture,
}

impl Limb<'_> {
    /// Solves the posture, and gives the chain the shape that it then has in place of its goal.
    fn settle(&mut self) {
        self.solver.solve(self.posture, self.pose);
        take_shape(self.solver.rig(), self.chain, self.pose, self.posture);
    }

    /// From one of its joints to a point of the actor's space, in body space.
    fn way(&self, joint: usize, target: Vec3) -> Vec3 {
        self.posture.pelvis.rotation.conjugate() * (target - self.pose.frames[joint].position)
    }

    fn face(&mut self, target: Vec3, share: f32) {
        let rig = self.solver.rig();
        let chain = &rig.chains()[self.chain];
        let (last, body) = (chain.joints[chain.joints.len() - 1], self.posture.pelvis.rotation);
        // Angles are from the front of what carries it, so that a turned chest lets a head turn further.
        let base = chain.anchor.map_or(body, |anchor| self.pose.frames[anchor].rotation);
        let angles = |way: Vec3| [libm::atan2f(way.x, way.z), libm::atan2f(way.y, way.with_y(0.0).length())];
        let looking = |[aside, up]: [f32; 2]| Quat::from_rotation_y(aside) * Quat::from_rotation_x(-up);
        let own = angles(base.conjugate() * self.pose.frames[last].rotation * Vec3::Z);
        let [aside, up] = angles(base.conjugate() * (target - self.pose.frames[last].position));
        let share = share * eased((OUT_OF_SIGHT[1] - aside.abs()) / (OUT_OF_SIGHT[1] - OUT_OF_SIGHT[0]));
        let wanted =
            [aside.clamp(-WIDEST_LOOK[0], WIDEST_LOOK[0]), up.clamp(-WIDEST_LOOK[1], WIDEST_LOOK[1])];
        let base = body.conjugate() * base;
        let part = |share: f32| {
            let between = [0, 1].map(|axis| own[axis] + (wanted[axis] - own[axis]) * share);
            base * looking(between) * (base * looking(own)).conjugate()
        };
        for (bone, turn) in self.posture.turns[chain.bones.clone()].iter_mut().enumerate() {
            *turn = part(share * (bone + 1) as f32 / chain.joints.len() as f32) * *turn;
        }
        goal_from_shape(rig, self.chain, self.posture);
        self.carry(part(share));
    }

    fn point(&mut self, target: Vec3, share: f32) {
        let way = self.way(self.solver.rig().chains()[self.chain].joints[0], target);
        let length = self.solver.rig().chains()[self.chain].length;
        let beyond = self.posture.pelvis.rotation * way.normalize_or_zero() * length;
        self.reach(target + beyond, share);
    }

    fn reach(&mut self, target: Vec3, share: f32) {
        let chain = &self.solver.rig().chains()[self.chain];
        let (way, last) = (self.way(chain.joints[0], target) / chain.length, chain.bones.end - 1);
        let (before, goal) = (self.posture.turns[last], &mut self.posture.goals[self.chain]);
        let longest =
            (LONGEST_REACH * self.solver.reach_range(self.chain).1 * goal.stretch).max(goal.reach.length());
        let length = goal.reach.length() + (way.length().min(longest) - goal.reach.length()) * share;
        let swing = Quat::IDENTITY.slerp(arc(goal.reach, way), share);
        goal.reach = swing * goal.reach.normalize_or(way.normalize_or_zero()) * length;
        (goal.bend_normal, goal.weight) = (swing * goal.bend_normal, 1.0);
        goal.contact *= 1.0 - share;
        self.settle();
        self.carry(self.posture.turns[last] * before.conjugate());
    }

    /// Turns its end, and all that hangs from it but legs, as its last bone was turned.
    fn carry(&mut self, turn: Quat) {
        let rig = self.solver.rig();
        let goal = &mut self.posture.goals[self.chain];
        goal.end = turn * goal.end;
        let own = rig.chains()[self.chain].node;
        for (index, chain) in rig.chains().iter().enumerate().filter(|(_, chain)| chain.node != own) {
            let mut above = std::iter::successors(Some(chain.node), |&node| rig.nodes()[node].parent);
            let stops =
                |&node: &usize| node == own || rig.nodes()[node].kind == NodeKind::Limb(LimbKind::Leg);
            if above.find(stops) == Some(own) {
                turn_chain(rig, index, turn, self.posture);
            }
        }
    }
}
