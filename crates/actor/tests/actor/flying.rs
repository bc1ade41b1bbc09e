//! Fliers in a hall with a pillar and a sealed vault.

use std::sync::Arc;

use glam::{DVec3, Vec3, vec3};
use legwork_actor::{
    Actor, Airframe, Blockage, Errand, FlightSettings, Mover, MoverError, Scratch, Status, World,
};
use legwork_nav::{BakeSettings, NavVolume, Spot};
use legwork_posture::Solver;
use legwork_skeleton::{Joint, LimbKind, Node, NodeKind, Pose, Rig, RigDraft, Skeleton, Transform};
use legwork_surface::{Level, LevelBuilder, PartSettings, Surface};

const START: Vec3 = vec3(0.0, 3.0, -9.0);
const VAULT: Vec3 = vec3(-9.0, 3.0, 9.0);
const TIPS: [usize; 2] = [3, 6];
const FOOT: usize = 9;

/// Two wings and one leg.
fn bird() -> Solver {
    let mut joints = vec![Joint::new("pelvis", None, Transform::from_translation(Vec3::Y * 0.5))];
    let mut draft = RigDraft::default();
    let pelvis = draft.add(Node::new("pelvis", NodeKind::Pelvis, None, vec![0]));
    let limbs = [(LimbKind::Wing, Vec3::X), (LimbKind::Wing, Vec3::NEG_X), (LimbKind::Leg, Vec3::NEG_Y)];
    for (kind, way) in limbs {
        let first = joints.len();
        for (parent, length) in [(0, 0.05), (first, 0.25), (first + 1, 0.25)] {
            let name = format!("joint_{}", joints.len());
            joints.push(Joint::new(name, Some(parent), Transform::from_translation(way * length)));
        }
        draft.add(Node::new(
            format!("limb_{first}"),
            NodeKind::Limb(kind),
            Some(pelvis),
            (first..first + 3).collect(),
        ));
    }
    Solver::new(&Rig::new(Skeleton::new(joints).unwrap(), draft).unwrap())
}

fn launch(errand: Errand, clearance: f32, agility: f32) -> (Level, NavVolume, Result<Actor, MoverError>) {
    let mut builder = LevelBuilder::new();
    for (centre, size) in
        [(Vec3::Y * 4.0, [24.0, 8.0, 24.0]), (Vec3::Y * 4.0, [5.0, 8.0, 5.0]), (VAULT, [4.0; 3])]
    {
        builder.add_box(centre.as_dvec3(), DVec3::from(size), PartSettings::default());
    }
    let level = builder.build().unwrap();
    let nav = NavVolume::bake(&level, &BakeSettings::for_leg_length(1.5)).unwrap();
    let mut settings = FlightSettings::default();
    (settings.clearance, settings.agility) = (Some(clearance), agility);
    let mover = Mover::Flight { airframe: Arc::new(Airframe::new(Arc::new(bird()))), settings };
    let (start, world) = (Spot::new(START, Vec3::Y), World::new(&level, &nav));
    let flier = Actor::with_mover(&mover, errand, start, 1, &world, &mut Scratch::default());
    (level, nav, flier)
}

/// The flier after each step, checked for clearance, speed and acceleration.
fn fly(errand: Errand, seconds: f32, fps: f32) -> Vec<Actor> {
    let (speed, (level, nav, flier)) = (errand.speed, launch(errand, 0.8, FlightSettings::default().agility));
    let (mut frames, mut scratch) = (vec![flier.unwrap()], Scratch::default());
    while frames.len() as f32 <= seconds * fps {
        let mut flier = frames[frames.len() - 1].clone();
        flier.step(&World::new(&level, &nav), fps.recip(), &mut scratch);
        assert_eq!(level.nearest(flier.position(), 0.8), None);
        assert!(flier.velocity().length() <= 1.001 * speed && flier.root().rotation.is_normalized());
        frames.push(flier);
    }
    let most = FlightSettings::default().agility * 9.81;
    for (frame, [a, b, c]) in
        frames.windows(3).map(|three| [0, 1, 2].map(|at| three[at].position())).enumerate()
    {
        let acceleration = ((c - b) - (b - a)).length() * fps * fps;
        assert!(acceleration < 1.05 * most, "{acceleration} in frame {frame} at {fps} a second");
    }
    frames
}

#[test]
fn it_rounds_a_pillar_nose_first_banks_into_the_turn_and_stops_on_its_goal() {
    let goal = vec3(0.0, 5.0, 9.0);
    let frames = fly(Errand::visit(vec![goal], 4.0), 9.0, 60.0);
    let last = &frames[frames.len() - 1];
    assert!(last.status() == Status::Arrived && last.position().distance(goal) < 1e-3);
    let mut deepest = 0.0_f32;
    for flier in frames.iter().filter(|flier| flier.velocity().length() > 1.0) {
        let rotation = flier.root().rotation;
        assert!(
            (rotation * Vec3::Z).with_y(0.0).normalize().dot(flier.velocity().with_y(0.0).normalize()) > 0.98
        );
        deepest = deepest.max((rotation * Vec3::Y).x * -flier.position().x.signum());
    }
    assert!(deepest > 0.2, "it leans towards the pillar by {deepest}");
}

#[test]
fn it_doubles_back_repeats_goals_and_passes_each_at_any_frame_rate() {
    let goals = [vec3(8.0, 3.0, -9.0), START, START, START.with_y(6.5), vec3(8.0, 2.0, 8.0)];
    for fps in [5.0, 60.0] {
        let frames = fly(Errand::visit(goals.to_vec(), 50.0), 25.0, fps);
        assert_eq!(frames[frames.len() - 1].status(), Status::Arrived);
        assert!(goals.iter().all(|&goal| frames.iter().any(|flier| flier.position().distance(goal) < 0.8)));
    }
}

#[test]
fn a_wanderer_keeps_flying_near_its_start() {
    let frames = fly(Errand::wander(9.0, 3.0), 60.0, 30.0);
    assert!(
        frames
            .iter()
            .all(|flier| flier.status() == Status::Moving && flier.position().distance(START) < 10.0)
    );
    let mean = frames.iter().map(|flier| flier.velocity().length()).sum::<f32>() / frames.len() as f32;
    assert!(mean > 2.3, "its mean speed is {mean}");
}

#[test]
fn a_sealed_goal_leaves_it_blocked_on_the_goal_before() {
    let first = vec3(5.0, 3.0, -9.0);
    let last = fly(Errand::visit(vec![first, VAULT], 3.0), 5.0, 30.0).pop().unwrap();
    assert_eq!(last.status(), Status::Blocked(Blockage::NoAirway(1)));
    assert!(last.position().distance(first) < 1e-3);
}

#[test]
fn wings_beat_together_and_the_leg_is_tucked_at_speed() {
    let solver = bird();
    let pose = |flier: &Actor| {
        let mut pose = Pose::default();
        solver.solve(flier.posture(), &mut pose);
        pose.frames.iter().map(|frame| frame.position - pose.frames[0].position).collect::<Vec<_>>()
    };
    let poses: Vec<_> =
        fly(Errand::visit(vec![vec3(10.0, 3.0, -9.0)], 3.0), 2.5, 60.0).iter().map(pose).collect();
    assert!(poses.iter().all(|pose| pose[TIPS[0]].abs_diff_eq(pose[TIPS[1]] * vec3(-1.0, 1.0, 1.0), 1e-4)));
    let heights = || poses.iter().map(|pose| pose[TIPS[0]].y);
    assert!(heights().any(|height| height > 0.2) && heights().any(|height| height < -0.15));
    let foot = poses[poses.len() - 1][FOOT];
    assert!(foot.y > -0.35 && foot.z < -0.1, "{foot}");
}

#[test]
fn no_room_and_no_agility_are_refused() {
    assert_eq!(launch(Errand::wander(5.0, 1.0), 6.0, 0.7).2.unwrap_err(), MoverError::NoRoom(6.0));
    assert_eq!(
        launch(Errand::wander(5.0, 1.0), 1.0, f32::NAN).2.unwrap_err(),
        MoverError::NotPositive("agility")
    );
}
