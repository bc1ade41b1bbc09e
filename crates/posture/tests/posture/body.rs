//! The test body, and random postures of it.

use glam::{Quat, Vec3};
use legwork_posture::{Posture, Solver};
use legwork_skeleton::*;

/// Name, parent and offset.
const JOINTS: &[(&str, &str, [f32; 3])] = &[
    ("root", "", [0.0; 3]),
    ("pelvis", "root", [0.0, 1.0, 0.0]),
    ("back", "pelvis", [0.0, 0.1, 0.0]),
    ("chest", "back", [0.0, 0.3, 0.02]),
    ("clavicle", "chest", [0.05, 0.1, 0.0]),
    ("shoulder", "clavicle", [0.15, 0.0, 0.0]),
    ("shoulder_roll", "shoulder", [0.05, 0.0, 0.0]),
    ("elbow", "shoulder", [0.3, 0.0, 0.0]),
    ("forearm_roll", "elbow", [0.15, 0.0, 0.0]),
    ("wrist", "forearm_roll", [0.15, 0.0, 0.0]),
    ("socket", "wrist", [0.05, -0.02, 0.0]),
    ("finger", "wrist", [0.1, 0.0, 0.0]),
    ("hip", "pelvis", [0.1, 0.0, 0.0]),
    ("knee", "hip", [0.0, -0.5, 0.0]),
    ("ankle", "knee", [0.0, -0.4, 0.0]),
    ("loose_foot", "root", [0.1, 0.0, 0.1]),
    ("hind_hip", "pelvis", [-0.1, 0.0, 0.0]),
    ("stifle", "hind_hip", [0.0, -0.35, 0.15]),
    ("hock", "stifle", [-0.02, -0.35, -0.25]),
    ("tail", "pelvis", [0.0, 0.0, -0.1]),
    ("tail_link", "tail", [0.0; 3]),
    ("tail_middle", "tail_link", [0.0, 0.1, -0.3]),
    ("tail_end", "tail_middle", [0.0, -0.1, -0.3]),
    ("stub", "pelvis", [0.0, 0.0, 0.1]),
    ("stub_end", "stub", [0.0; 3]),
];

pub fn joint(name: &str) -> usize {
    JOINTS.iter().position(|joint| joint.0 == name).unwrap()
}

/// The chain that moves a joint.
pub fn chain(rig: &Rig, name: &str) -> usize {
    rig.chains().iter().position(|chain| chain.joints.contains(&joint(name))).unwrap()
}

pub fn rig() -> Rig {
    rig_with("hip", |_| {})
}

/// The rig, after `edit` has had the extension that starts at the joint `first`.
pub fn rig_with(first: &str, edit: impl FnOnce(&mut Chain)) -> Rig {
    let to_joint = |&(name, parent, at): &(&str, &str, [f32; 3])| {
        Joint::new(name, (!parent.is_empty()).then(|| joint(parent)), Transform::from_translation(at.into()))
    };
    let mut draft = RigDraft::default();
    let mut add = |kind, parent, names: &[&str]| {
        draft.add(Node::new(names[0], kind, parent, names.iter().map(|name| joint(name)).collect()))
    };
    let pelvis = Some(add(NodeKind::Pelvis, None, &["pelvis"]));
    let spine = add(NodeKind::Spine, pelvis, &["back", "chest"]);
    let arm =
        add(NodeKind::Limb(LimbKind::Arm), Some(spine), &["shoulder", "elbow", "forearm_roll", "wrist"]);
    add(NodeKind::Effector, Some(arm), &["finger"]);
    add(NodeKind::Limb(LimbKind::Leg), pelvis, &["hip", "knee", "ankle"]);
    let hind = add(NodeKind::Limb(LimbKind::Leg), pelvis, &["hind_hip", "stifle", "hock"]);
    add(NodeKind::Limb(LimbKind::Tail), pelvis, &["tail", "tail_link", "tail_middle", "tail_end"]);
    add(NodeKind::Limb(LimbKind::Other), pelvis, &["stub", "stub_end"]);
    draft.nodes[hind].extension.tip = Some(Vec3::new(-0.12, 0.0, 0.0));
    draft.nodes[arm].auxiliary = Chain::new(vec![joint("clavicle")]);
    draft.nodes[arm].extension.excluded = vec![joint("forearm_roll")];
    draft.nodes[arm].extension.rolls = vec![
        RollBone::new(joint("forearm_roll"), joint("elbow"), 0.5),
        RollBone::new(joint("shoulder_roll"), joint("shoulder"), -0.75),
    ];
    draft.followers.push(Follower::new(joint("loose_foot"), joint("ankle")));
    edit(&mut draft.nodes.iter_mut().find(|node| node.name == first).unwrap().extension);
    Rig::new(Skeleton::new(JOINTS.iter().map(to_joint).collect()).unwrap(), draft).unwrap()
}

pub fn solve(solver: &Solver, posture: &Posture) -> Pose {
    let mut pose = Pose::default();
    solver.solve(posture, &mut pose);
    pose
}

#[track_caller]
pub fn assert_same(a: &Pose, b: &Pose, tolerance: f32) {
    for ((a, b), joint) in a.frames.iter().zip(&b.frames).zip(JOINTS) {
        let turn = (a.rotation.conjugate() * b.rotation).xyz().length();
        assert!(
            a.position.distance(b.position) <= tolerance && turn <= tolerance,
            "{}: {a:?}, {b:?}",
            joint.0
        );
    }
}

pub struct Dice(fastrand::Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub fn share(&mut self) -> f32 {
        self.0.f32()
    }

    pub fn vector(&mut self, size: f32) -> Vec3 {
        (Vec3::new(self.share(), self.share(), self.share()) * 2.0 - 1.0) * size
    }

    pub fn turn(&mut self, radians: f32) -> Quat {
        Quat::from_scaled_axis(self.vector(radians))
    }

    pub fn posture(&mut self, rig: &Rig) -> Posture {
        let mut posture = Posture::rest(rig);
        posture.pelvis = Frame::new(self.vector(1.0), self.turn(3.0));
        posture.turns.fill_with(|| self.turn(0.6));
        for goal in &mut posture.goals {
            (goal.reach, goal.bend_normal, goal.end) = (self.vector(0.8), self.vector(1.0), self.turn(1.0));
            (goal.stretch, goal.shift) = (0.8 + 0.4 * self.share(), self.vector(0.05));
            goal.weight = (self.share() * 3.0 - 1.0).clamp(0.0, 1.0);
        }
        if self.share() < 0.3 {
            posture.riders =
                rig.riders().iter().map(|_| Frame::new(self.vector(0.1), self.turn(1.0))).collect();
        }
        posture
    }
}
