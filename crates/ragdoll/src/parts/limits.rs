//! How far a joint turns: its axes, its default ranges, and the measure that the solver keeps.

use glam::{Mat3, Quat, Vec3};
use legwork_skeleton::{ChainPart, LimbKind, NodeKind, Rig, RigChain, Side};

/// In degrees: a joint bent less than this at rest does not show which way it folds.
const TELLING_BEND: f32 = 12.0;
/// In degrees from straight: about where the flesh of a knee or an elbow meets.
const FULL_FOLD: f32 = 140.0;
/// In degrees: the most that a joint of a many-boned limb folds beyond its rest.
const SHORT_FOLD: f32 = 70.0;
/// The share of its resting bend that a sprawling leg always keeps. A straight one looks like a stick.
const KEPT_BEND: f32 = 0.4;
/// In degrees: the play of a hinge in twist and in splay.
const HINGE_PLAY: [f32; 2] = [6.0, 3.0];
/// A leg whose line points down by at least this cosine is under the body, and not beside it.
const UPRIGHT: f32 = 0.8;
/// The middle of a left arm's reach: out, down and forwards, whatever pose it was modelled in.
const MIDDLE_OF_REACH: Vec3 = Vec3::new(0.7, -0.55, 0.45);

/// The least and greatest turn from rest about a part's three axes, in radians.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Limits {
    pub least: Vec3,
    pub most: Vec3,
}

impl Limits {
    fn degrees(twist: [f32; 2], bend: [f32; 2], splay: [f32; 2]) -> Self {
        let end = |end: usize| Vec3::new(twist[end], bend[end], splay[end]).map(f32::to_radians);
        Self { least: end(0), most: end(1) }
    }

    fn even(twist: f32, bend: f32, splay: f32) -> Self {
        Self::degrees([-twist, twist], [-bend, bend], [-splay, splay])
    }

    /// The turn from rest to the middle of the ranges. Angles are measured from there, where they
    /// are small and so nearly independent.
    pub fn middle(self) -> Quat {
        let tangents = ((self.least + self.most) / 4.0).map(|half| libm::tanf(half.clamp(-1.57, 1.57)));
        Quat::from_vec4(tangents.extend(1.0)).normalize()
    }

    pub fn half_range(self) -> Vec3 {
        (self.most - self.least) / 2.0
    }
}

/// The three angles of a turn, as the solver's limits measure them.
pub(crate) fn angles(turn: Quat) -> Vec3 {
    let turn = if turn.w < 0.0 { -turn } else { turn };
    turn.xyz().map(|part| 2.0 * libm::atan2f(part, turn.w))
}

/// One joint of a chain.
pub(super) struct Site<'a> {
    pub rig: &'a Rig,
    pub chain: &'a RigChain,
    pub index: usize,
    /// Whether no earlier joint of the chain is physical, so that this one is its hip or shoulder.
    pub is_first: bool,
}

impl Site<'_> {
    fn direction(&self, bone: usize) -> Option<Vec3> {
        (*self.chain.points.get(bone + 1)? - self.chain.points[bone]).try_normalize()
    }

    fn upper(&self) -> Option<Vec3> {
        (0..self.index).rev().find_map(|bone| self.direction(bone))
    }

    /// Where its bone ends at rest.
    pub fn end(&self) -> Option<Vec3> {
        self.chain.points.get(self.index + 1).copied()
    }

    /// X along the bone and Y along the bend normal.
    pub fn axes(&self) -> Quat {
        let node = &self.rig.nodes()[self.chain.node];
        let foot = node.foot.filter(|foot| foot.sole.is_some() && self.chain.part == ChainPart::Extension);
        let along = self.direction(self.index).or(foot.and_then(|foot| foot.direction.try_normalize()));
        let along = along.or(self.upper()).unwrap_or(Vec3::Y);
        // A leg that is not flat has a plane of its own at each joint.
        let own = self.upper().zip(self.direction(self.index)).map(|(upper, lower)| upper.cross(lower));
        let normal = match own.filter(|own| own.length() > libm::sinf(2.0 * TELLING_BEND.to_radians())) {
            _ if node.side == Side::Centre && !self.is_hinged() => Vec3::X,
            Some(own) => own * own.dot(self.chain.bend_normal).signum(),
            None => self.chain.bend_normal,
        };
        let square = normal.reject_from_normalized(along);
        let normal = if square.length() > 0.01 { square.normalize() } else { along.any_orthonormal_vector() };
        Quat::from_mat3(&Mat3::from_cols(along, normal, along.cross(normal))).normalize()
    }

    fn sprawls(&self) -> bool {
        let line = (self.chain.end() - self.chain.points[0]).normalize_or_zero();
        self.rig.nodes()[self.chain.node].kind == NodeKind::Limb(LimbKind::Leg) && -line.y < UPRIGHT
    }

    fn is_hinged(&self) -> bool {
        let kind = self.rig.nodes()[self.chain.node].kind;
        matches!(kind, NodeKind::Limb(LimbKind::Leg | LimbKind::Arm | LimbKind::Wing))
    }

    pub fn default_limits(&self, axes: Quat) -> Limits {
        let kind = self.rig.nodes()[self.chain.node].kind;
        // A back or a neck bends as far in all, however many joints it has.
        let share = |whole: f32, most: f32| (whole / self.chain.joints.len() as f32).clamp(6.0, most);
        let mut limits = match kind {
            _ if self.chain.part == ChainPart::Auxiliary => Limits::even(8.0, 15.0, 15.0),
            NodeKind::Pelvis => Limits::even(0.0, 0.0, 0.0),
            NodeKind::Spine => Limits::even(share(35.0, 15.0), share(50.0, 22.0), share(40.0, 18.0)),
            NodeKind::Limb(LimbKind::Head) => {
                Limits::even(share(70.0, 40.0), share(90.0, 30.0), share(90.0, 25.0))
            }
            NodeKind::Effector => Limits::even(5.0, 30.0, 10.0),
            NodeKind::Limb(LimbKind::Leg) if self.is_first => self.hip(axes),
            NodeKind::Limb(LimbKind::Leg) if self.end().is_none() => Limits::even(12.0, 35.0, 12.0),
            NodeKind::Limb(LimbKind::Arm) if self.is_first => self.shoulder(axes),
            NodeKind::Limb(LimbKind::Wing) if self.is_first => Limits::even(25.0, 55.0, 60.0),
            _ if self.is_hinged() && self.end().is_none() => Limits::even(30.0, 30.0, 40.0),
            _ if self.is_hinged() => self.hinge(axes),
            _ => Limits::even(share(30.0, 10.0), share(160.0, 25.0), share(160.0, 25.0)),
        };
        let joint = self.chain.joints[self.index];
        if let Some(limit) = self.rig.settings(self.chain).limits.iter().find(|limit| limit.joint == joint) {
            let rest = self.rest_bend(axes);
            (limits.least.y, limits.most.y) = (limit.least - rest, limit.greatest - rest);
        }
        limits
    }

    /// The signed angle from straight, in radians.
    fn rest_bend(&self, axes: Quat) -> f32 {
        let upper = axes.conjugate() * self.upper().unwrap_or(axes * Vec3::X);
        libm::atan2f(upper.z, upper.x)
    }

    /// A knee, hock or elbow: from straight to folded, on the side that it rests on.
    fn hinge(&self, axes: Quat) -> Limits {
        let rest = self.rest_bend(axes).to_degrees();
        let fold = if self.chain.bones.len() > 3 { rest.abs() + SHORT_FOLD } else { FULL_FOLD };
        let fold = fold.min(FULL_FOLD).max(rest.abs());
        let open = if self.sprawls() { KEPT_BEND * rest } else { 0.0 };
        let [least, most] = if rest < -TELLING_BEND {
            [-fold, open]
        } else if rest > TELLING_BEND || self.index == 1 {
            [rest.min(open), fold]
        } else {
            [rest - SHORT_FOLD / 2.0, rest + SHORT_FOLD / 2.0]
        };
        let [twist, splay] = HINGE_PLAY;
        Limits::degrees([-twist, twist], [least - rest, most - rest], [-splay, splay])
    }

    fn hip(&self, axes: Quat) -> Limits {
        let outwards = Vec3::X * self.chain.points[0].x.signum();
        // A positive bend moves the bone towards its -Z, and a positive splay towards its +Y.
        let towards = |moves: Vec3, way: Vec3, far: f32, near: f32| {
            if (axes * moves).dot(way) > 0.0 { [-near, far] } else { [-far, near] }
        };
        if self.sprawls() {
            return Limits::degrees(
                [-25.0, 25.0],
                towards(Vec3::NEG_Z, Vec3::NEG_Y, 60.0, 40.0),
                [-40.0, 40.0],
            );
        } else if (axes * Vec3::Y).x.abs() < UPRIGHT {
            return Limits::even(25.0, 55.0, 40.0);
        }
        let (forwards, backwards) = if self.rig.legs().len() == 2 { (95.0, 25.0) } else { (65.0, 55.0) };
        let bend = towards(Vec3::NEG_Z, Vec3::Z, forwards, backwards);
        Limits::degrees([-25.0, 25.0], bend, towards(Vec3::Y, outwards, 35.0, 20.0))
    }

    fn shoulder(&self, axes: Quat) -> Limits {
        let side = if self.rig.nodes()[self.chain.node].side == Side::Right { -1.0 } else { 1.0 };
        let middle = axes.conjugate() * (MIDDLE_OF_REACH * Vec3::new(side, 1.0, 1.0)).normalize();
        let middle = angles(Quat::from_rotation_arc(Vec3::X, middle)).map(f32::to_degrees);
        let around = |middle: f32| [(middle - 65.0).min(-10.0), (middle + 65.0).max(10.0)];
        Limits::degrees([-45.0, 45.0], around(middle.y), around(middle.z))
    }
}
