//! One flat-footed leg under an actor that glides, so that any foot left to itself slides.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};
use legwork_footing::{Footing, Ground, Job, Pins};
use legwork_posture::{Goal, Posture, Solver};
use legwork_skeleton::*;
use legwork_surface::{Hit, Part, Surface};

const DT: f32 = 1.0 / 60.0;
const HIPS: usize = 0;
const ANKLE: usize = 3;
const BALL: usize = 4;
const TOE: usize = 5;

struct Actor {
    solver: Arc<Solver>,
    footing: Footing,
    pins: Pins,
}

impl Actor {
    fn new() -> Self {
        let offsets = [[1.0, 0.0], [0.0, 0.0], [-0.45, 0.1], [-0.45, -0.1], [-0.08, 0.12], [0.0, 0.08]];
        let joint = |(index, [y, z]): (usize, [f32; 2])| {
            let at = Vec3::new(0.0, y, z);
            Joint::new(index.to_string(), index.checked_sub(1), Transform::from_translation(at))
        };
        let skeleton = Skeleton::new(offsets.into_iter().enumerate().map(joint).collect()).unwrap();
        let mut draft = RigDraft::default();
        let pelvis = draft.add(Node::new("pelvis", NodeKind::Pelvis, None, vec![HIPS]));
        let leg = draft.add(Node::new("leg", NodeKind::Limb(LimbKind::Leg), Some(pelvis), vec![1, 2, ANKLE]));
        draft.add(Node::new("toe", NodeKind::Effector, Some(leg), vec![BALL, TOE]));
        draft.nodes[leg].foot = Some(Foot::flat(Vec3::ZERO, Vec3::Z * -0.05, Vec3::Z * 0.2));
        let solver = Arc::new(Solver::new(&Rig::new(skeleton, draft).unwrap()));
        Self { footing: Footing::new(solver.clone()), solver, pins: Pins::default() }
    }

    /// The joints in the world, after `edit` has changed the leg's planted rest goal.
    fn step(&mut self, z: f32, ground: Ground, edit: impl FnOnce(&mut Goal)) -> Vec<Frame> {
        let rig = self.solver.rig();
        let (mut posture, mut pose, leg) = (Posture::rest(rig), Pose::default(), rig.legs()[0].chain);
        posture.goals[leg].contact = 1.0;
        edit(&mut posture.goals[leg]);
        let toe = &rig.chains()[leg + 1];
        posture.turns[toe.bones.start] = posture.goals[leg].end;
        let root = Frame::new(Vec3::Z * z, Quat::IDENTITY);
        self.footing.apply(&mut self.pins, root, ground, DT, &mut posture);
        self.solver.solve(&posture, &mut pose);
        pose.frames.iter().map(|&frame| root * frame).collect()
    }
}

/// An endless plane that may have slid along.
struct Slope {
    point: Vec3,
    normal: Vec3,
    slid: Vec3,
}

impl Surface for Slope {
    fn cast(&self, from: Vec3, to: Vec3) -> Option<Hit> {
        let (above, below) = ((from - self.point).dot(self.normal), (to - self.point).dot(self.normal));
        let point = from.lerp(to, above / (above - below));
        (above * below < 0.0).then(|| Hit::new(point, self.normal, point.distance(from), Part(0)))
    }

    fn nearest(&self, _: Vec3, _: f32) -> Option<Hit> {
        None
    }

    fn placement(&self, _: Part) -> Option<Affine3A> {
        Some(Affine3A::from_translation(self.slid))
    }
}

#[test]
fn a_foot_that_lands_within_one_frame_is_pinned_where_it_lands() {
    let (mut late, mut standing) = (Actor::new(), Actor::new());
    late.step(0.0, Ground::Flat, |goal| goal.contact = 0.0);
    let [landed, wanted] =
        [&mut late, &mut standing].map(|actor| actor.step(0.2, Ground::Flat, |_| {})[ANKLE]);
    assert!(landed.position.distance(wanted.position) < 1e-4, "{landed:?} for {wanted:?}");
}

#[test]
fn the_pelvis_sinks_before_a_planted_leg_runs_out_of_reach() {
    let mut actor = Actor::new();
    let mut height = 1.0;
    for frame in 0..=100 {
        let joints = actor.step(frame as f32 * 0.005, Ground::Flat, |_| {});
        assert!(joints[ANKLE].position.distance(Vec3::Y * 0.1) < 2e-4, "frame {frame}");
        assert!((0.0..0.002).contains(&(height - joints[HIPS].position.y + 1e-6)), "frame {frame}");
        height = joints[HIPS].position.y;
    }
    assert!(height < 0.995);
}

#[test]
fn the_body_gives_way_to_a_planted_foot_and_comes_back_when_it_lifts() {
    let mut actor = Actor::new();
    actor.step(0.0, Ground::Flat, |_| {});
    let mut hips_after = |contact: f32| {
        let hips = (0..180).map(|_| actor.step(0.2, Ground::Flat, |goal| goal.contact = contact)[HIPS]);
        hips.fold(0.0, |_, hips| hips.position.z)
    };
    assert!((hips_after(1.0) - 0.08).abs() < 1e-3);
    assert!((hips_after(0.0) - 0.2).abs() < 1e-3);
}

#[test]
fn a_lifting_heel_rolls_over_the_ball_and_bends_the_toes() {
    let mut actor = Actor::new();
    for frame in 0..=40 {
        let joints =
            actor.step(0.0, Ground::Flat, |goal| goal.end = Quat::from_rotation_x(frame as f32 * 0.02));
        assert!(joints[BALL].position.distance(Vec3::new(0.0, 0.02, 0.12)) < 2e-4, "frame {frame}");
        assert!((joints[TOE].position.y - 0.02).abs() < 1e-3, "frame {frame}");
        assert!(frame < 40 || joints[ANKLE].position.y > 0.15);
    }
}

#[test]
fn a_wobbling_foot_lies_flat_and_still() {
    let mut actor = Actor::new();
    for frame in 0..30 {
        let wobble = Quat::from_scaled_axis(Vec3::new(0.05, 0.1, 0.05) * libm::sinf(frame as f32 * 0.3));
        let joints = actor.step(0.0, Ground::Flat, |goal| goal.end = wobble);
        assert!(joints[ANKLE].rotation.xyz().length() < 1e-4, "frame {frame}");
    }
}

#[test]
fn a_lifted_foot_eases_back_to_the_clip() {
    let mut actor = Actor::new();
    actor.step(0.0, Ground::Flat, |_| {});
    let mut last = actor.step(0.1, Ground::Flat, |_| {})[ANKLE].position;
    for frame in 1..60 {
        let ankle =
            actor.step(0.1, Ground::Flat, |goal| goal.contact = 1.0 - frame as f32 / 7.0)[ANKLE].position;
        assert!(ankle.distance(last) < 0.012, "frame {frame}");
        last = ankle;
    }
    assert!(last.distance(Vec3::new(0.0, 0.1, 0.1)) < 1e-3);
}

#[test]
fn a_sole_lies_on_a_slope_above_or_below_the_actor() {
    for height in [0.15, -0.15] {
        let normal = Vec3::new(0.2, 1.0, -0.3).normalize();
        let slope = Slope { point: Vec3::Y * height, normal, slid: Vec3::ZERO };
        let ankle = Actor::new().step(0.0, Ground::Surface(&slope), |_| {})[ANKLE];
        for z in [-0.05, 0.2] {
            let sole = ankle.transform_point(Vec3::new(0.0, -0.1, z));
            assert!((sole - slope.point).dot(normal).abs() < 1e-3, "{height}");
        }
    }
}

#[test]
fn a_moving_platform_carries_the_foot() {
    let mut actor = Actor::new();
    for frame in 0..20 {
        let slid = Vec3::X * 0.005 * frame as f32;
        let platform = Slope { point: Vec3::ZERO, normal: Vec3::Y, slid };
        let ankle = actor.step(0.0, Ground::Surface(&platform), |_| {})[ANKLE].position;
        assert!(ankle.distance(slid + Vec3::Y * 0.1) < 2e-4, "frame {frame}");
    }
}

#[test]
fn one_frame_of_nan_leaves_the_next_normal() {
    let mut actor = Actor::new();
    actor.step(0.0, Ground::Flat, |_| {});
    actor.step(f32::NAN, Ground::Flat, |_| {});
    assert!(actor.step(0.0, Ground::Flat, |_| {})[ANKLE].position.distance(Vec3::Y * 0.1) < 2e-4);
}

#[test]
fn a_batch_gives_each_actor_the_bits_that_it_gets_alone() {
    const COUNT: usize = 11;
    let Actor { solver, footing, .. } = Actor::new();
    let (rig, mut pins) = (solver.rig(), [(); 2].map(|()| vec![Pins::default(); COUNT]));
    for frame in 0..90 {
        let normal = Vec3::new(0.1, 1.0, -0.2).normalize();
        let slope = Slope { point: Vec3::ZERO, normal, slid: Vec3::X * 0.002 * frame as f32 };
        // Each rolls, swivels, lands and lifts in its own time, and one is lost for a frame.
        let posture = |actor: usize| {
            let (mut posture, wave) = (Posture::rest(rig), libm::sinf(0.1 * frame as f32 + actor as f32));
            let goal = &mut posture.goals[rig.legs()[0].chain];
            (goal.contact, goal.end) =
                ((wave + 0.7).clamp(0.0, 1.0), Quat::from_scaled_axis(Vec3::new(0.6, 0.3, 0.0) * wave));
            posture.pelvis.position.x = if (actor, frame) == (3, 40) { f32::INFINITY } else { 0.0 };
            posture
        };
        let root = |actor: usize| {
            Frame::new(Vec3::Z * 0.001 * (actor * frame) as f32, Quat::from_rotation_y(actor as f32))
        };
        let dt = |actor: usize| DT * (1 + actor % 3) as f32;
        let mut batched: Vec<Posture> = (0..COUNT).map(posture).collect();
        let jobs = pins[0].iter_mut().zip(&mut batched).enumerate();
        let mut jobs: Vec<_> = jobs
            .map(|(actor, (pins, posture))| Job {
                pins,
                clearing: Default::default(),
                root: root(actor),
                dt: dt(actor),
                posture,
            })
            .collect();
        footing.apply_batch(Some(Ground::Surface(&slope)), &mut jobs);
        for (actor, batched) in batched.iter().enumerate() {
            let mut alone = posture(actor);
            footing.apply(&mut pins[1][actor], root(actor), Ground::Surface(&slope), dt(actor), &mut alone);
            // Printing tells the two zeros apart.
            assert_eq!(format!("{alone:?}"), format!("{batched:?}"), "actor {actor} in frame {frame}");
        }
    }
}
