//! Clearance on a stout built body.

#[path = "../../posture/tests/posture/table.rs"]
mod table;

use std::sync::Arc;

use glam::{Quat, Vec3};
use legwork_autorig::{BodyPlan, Character, build_body};
use legwork_clearance::{Clearance, Scratch};
use legwork_model::Model;
use legwork_posture::{Posture, Solver};
use legwork_skeleton::{Frame, LimbKind, NodeKind, Pose, Side};
use table::table;

struct Person {
    character: Character,
    solver: Arc<Solver>,
    clearance: Clearance,
    /// The chain of the left arm.
    arm: usize,
}

/// Into the hip, for an arm on the left.
const INWARDS: Vec3 = Vec3::new(-0.15, -1.0, 0.0);

impl Person {
    fn new(leg_length: f32) -> Self {
        let mut plan = BodyPlan::default();
        (plan.legs, plan.arms, plan.girth, plan.leg_length) = (2, 2, 2.0, leg_length);
        let character = build_body(&plan).unwrap();
        let (rig, solver) = (&character.rig, Arc::new(Solver::new(&character.rig)));
        let arm = rig.chains().iter().rposition(|chain| {
            let node = &rig.nodes()[chain.node];
            (node.kind, node.side) == (NodeKind::Limb(LimbKind::Arm), Side::Left)
        });
        Self {
            clearance: Clearance::fit(solver.clone(), &character.model),
            solver,
            arm: arm.unwrap(),
            character,
        }
    }

    /// The left arm reaches along `way`, by its goal alone.
    fn reaching(&self, way: Vec3) -> Posture {
        let mut posture = Posture::rest(&self.character.rig);
        let goal = &mut posture.goals[self.arm];
        goal.end = Quat::from_rotation_arc(goal.reach.normalize(), way.normalize());
        (goal.reach, goal.bend_normal, goal.weight) =
            (way.normalize() * 0.95, goal.end * goal.bend_normal, 1.0);
        posture
    }

    fn cleared(&self, mut posture: Posture) -> Posture {
        self.clearance.apply(&mut posture, &mut Scratch::default());
        posture
    }

    fn pose(&self, posture: &Posture) -> Pose {
        let mut pose = Pose::default();
        self.solver.solve(posture, &mut pose);
        pose
    }
}

#[test]
fn a_buried_arm_swings_out_in_one_piece_and_nothing_else_moves() {
    let person = Person::new(1.0);
    let buried = person.reaching(INWARDS);
    let (before, after) = (person.pose(&buried), person.pose(&person.cleared(buried)));
    let (rig, joints) = (&person.character.rig, &person.character.rig.chains()[person.arm].joints);
    let moved = after.frames[joints[2]].position - before.frames[joints[2]].position;
    assert!(moved.x > 0.05, "{moved}");

    let swing = after.frames[joints[0]] * before.frames[joints[0]].inverse();
    for (joint, (&before, after)) in before.frames.iter().zip(&after.frames).enumerate() {
        let on_arm = joint == joints[0] || rig.skeleton().ancestors(joint).any(|above| above == joints[0]);
        let expected = if on_arm { swing * before } else { before };
        assert!(after.to_affine().abs_diff_eq(expected.to_affine(), 1e-3), "joint {joint}");
    }
}

#[test]
fn hands_that_touch_leave_the_belly_together() {
    let person = Person::new(1.0);
    let rig = &person.character.rig;
    let is_arm = |chain: &legwork_skeleton::RigChain| {
        rig.nodes()[chain.node].side == Side::Right
            && rig.nodes()[chain.node].kind == NodeKind::Limb(LimbKind::Arm)
    };
    let arms = [person.arm, rig.chains().iter().rposition(is_arm).unwrap()];
    let mut posture = Posture::rest(rig);
    for (arm, x) in arms.into_iter().zip([0.03, -0.03]) {
        let (chain, goal) = (&rig.chains()[arm], &mut posture.goals[arm]);
        let wrist = (chain.points[0] + Vec3::new(0.0, -0.5, 0.3) * chain.length).with_x(x);
        (goal.reach, goal.bend_normal, goal.weight) =
            ((wrist - chain.points[0]) / chain.length, Vec3::ZERO, 1.0);
    }
    let wrists =
        |posture: &Posture| arms.map(|arm| person.pose(posture).frames[rig.chains()[arm].joints[2]].position);
    let (before, after) = (wrists(&posture), wrists(&person.cleared(posture)));
    assert!((after[0] - after[1]).distance(before[0] - before[1]) < 0.005, "{before:?} to {after:?}");
    assert!(after[0].z > before[0].z + 0.03, "{before:?} to {after:?}");
}

#[test]
fn clear_postures_keep_every_bit() {
    let person = Person::new(1.0);
    let ways = [Vec3::X, Vec3::Z, Vec3::new(1.0, -1.0, 0.0), Vec3::new(1.0, 1.0, -1.0)];
    for posture in
        ways.map(|way| person.reaching(way)).into_iter().chain([Posture::rest(&person.character.rig)])
    {
        assert_eq!(person.cleared(posture.clone()), posture);
    }
}

#[test]
fn an_arm_that_swings_through_the_hip_never_jumps() {
    const STEP: f32 = 0.002;
    let person = Person::new(1.0);
    let reach = |step: i32| {
        let way = Quat::from_rotation_x(step as f32 * STEP) * INWARDS;
        person.cleared(person.reaching(way)).goals[person.arm].reach
    };
    let path: Vec<Vec3> = (-700..700).map(reach).collect();
    assert!(path[0].x < 0.0 && path[700].x > 0.0, "the sweep starts clear and passes through the body");
    let longest = path.windows(2).map(|pair| pair[0].distance(pair[1])).fold(0.0, f32::max);
    assert!(longest < 5.0 * STEP, "{longest}");
}

#[test]
fn the_swing_depends_on_neither_size_nor_place_nor_what_came_before() {
    let (person, giant) = (Person::new(1.0), Person::new(100.0));
    let expected = person.cleared(person.reaching(INWARDS));

    let (mut scratch, mut posture) = (Scratch::default(), giant.reaching(INWARDS));
    posture.pelvis = Frame::new(Vec3::new(30.0, 5.0, -70.0), Quat::from_scaled_axis(Vec3::ONE));
    giant.clearance.apply(&mut posture, &mut scratch);
    assert!(posture.goals[giant.arm].reach.abs_diff_eq(expected.goals[person.arm].reach, 0.02));

    let mut posture = person.reaching(INWARDS);
    person.clearance.apply(&mut posture, &mut scratch);
    assert_eq!(posture, expected);
}

#[test]
fn a_posture_that_is_not_finite_keeps_its_arms() {
    let person = Person::new(1.0);
    let mut posture = person.reaching(INWARDS);
    posture.pelvis.position = Vec3::NAN;
    assert_eq!(person.cleared(posture.clone()).goals, posture.goals);
}

#[test]
fn bare_bones_have_nothing_to_clear() {
    let person = Person::new(1.0);
    assert!(!person.clearance.is_empty());
    assert!(Clearance::fit(person.solver, &Model::new(person.character.model.skeleton)).is_empty());
}

#[test]
fn cleared_arms() {
    let person = Person::new(1.0);
    let rig = &person.character.rig;
    let ways = [
        ("into the hip", INWARDS),
        ("across the belly", Vec3::new(-0.6, -0.8, 0.25)),
        ("behind the back", Vec3::new(-0.4, -0.9, -0.2)),
    ];
    let arm = |(name, way)| {
        let pose = person.pose(&person.cleared(person.reaching(way)));
        format!("{name}\n{}", table(rig, &pose, rig.chains()[person.arm].joints.iter().copied()))
    };
    insta::assert_snapshot!(ways.map(arm).concat());
}

#[test]
fn a_batch_gives_each_posture_the_bits_that_it_gets_alone() {
    let person = Person::new(1.0);
    let posture = |step: i32| person.reaching(Quat::from_rotation_x(step as f32 * 0.25) * INWARDS);
    let mut batched: Vec<Posture> = (-5..6).map(posture).collect();
    let mut poses = vec![Pose::default(); batched.len()];
    person.clearance.solve_batch(batched.iter_mut().zip(&mut poses), &mut Scratch::default());
    assert_eq!(poses, Vec::from_iter(batched.iter().map(|posture| person.pose(posture))));
    assert_eq!(batched, Vec::from_iter((-5..6).map(|step| person.cleared(posture(step)))));
    assert!(batched[5] != posture(0));
}
