//! Movers that replace each other at any frame, with no pop and no slide.

use std::sync::Arc;

use glam::{Vec3, vec3};
use legwork_actor::*;
use legwork_motion::Mix;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::{DT, KINDS, joints, mover, spawn, walk_on, yard};

/// In leg lengths. A pop is the second difference of a position over frames, at 60 a second. With no swap at all,
/// the hips of two procedural legs pop by 0.0105 as they set off, and a knee by up to 0.06.
const BODY_POP: f32 = 0.012;
const JOINT_POP: f32 = 0.08;
/// In leg lengths, over one stance.
const SLIDE: f32 = 0.005;

/// The worst of an actor's frames, each with the frame that it was in.
#[derive(Debug, Default)]
struct Worst {
    body_pop: (f32, usize),
    joint_pop: (f32, usize),
    slide: (f32, usize),
    depth: (f32, usize),
}

#[derive(Default)]
struct Watch {
    frames: Vec<Vec<Vec3>>,
    /// For each foot, its heel, tip, contact point and ball a frame ago, and how far it has slid in this stance.
    stances: Vec<Option<([Vec3; 4], Vec3)>>,
    worst: Worst,
}

impl Watch {
    fn run(&mut self, actor: &mut Actor, frames: usize) {
        let mut scratch = Scratch::default();
        for _ in 0..frames {
            actor.step(&yard(), DT, &mut scratch);
            self.observe(actor);
        }
    }

    fn observe(&mut self, actor: &Actor) {
        let (rig, frame) = (actor.solver().rig(), self.frames.len());
        let note = |worst: &mut (f32, usize), value: f32| {
            assert!(value.is_finite());
            *worst = if value > worst.0 { (value, frame) } else { *worst };
        };
        self.frames.push(joints(actor));
        if let [.., a, b, c] = &self.frames[..] {
            let pop = |joint: usize| a[joint] - 2.0 * b[joint] + c[joint];
            let hips = rig.legs().iter().map(|leg| pop(rig.chains()[leg.chain].joints[0]));
            note(&mut self.worst.body_pop, hips.sum::<Vec3>().length() / rig.legs().len() as f32);
            (0..a.len()).for_each(|joint| note(&mut self.worst.joint_pop, pop(joint).length()));
        }
        let mut pose = legwork_skeleton::Pose::default();
        actor.solver().solve(actor.posture(), &mut pose);
        self.stances.resize(rig.legs().len(), None);
        for ((leg, planted), stance) in rig.legs().iter().zip(actor.planted()).zip(&mut self.stances) {
            let last = *rig.chains()[leg.chain].joints.last().unwrap();
            let at = |point: Vec3| {
                (actor.root() * pose.frames[last]).transform_point(point - rig.skeleton().rest_position(last))
            };
            let [heel, tip] = leg.foot.sole.unwrap_or([leg.foot.contact; 2]);
            let toe = rig.chains().iter().find(|toe| toe.anchor == Some(last));
            let now =
                [heel, tip, leg.foot.contact, toe.map_or(leg.foot.contact, |toe| toe.points[0])].map(at);
            // A foot may roll about any of them, so the stillest counts.
            let slid = stance.map_or(Vec3::ZERO, |(before, slid)| {
                let moves = [0, 1, 2, 3].map(|point| (now[point] - before[point]).with_y(0.0));
                slid + moves.into_iter().min_by(|a, b| a.length().total_cmp(&b.length())).unwrap()
            });
            *stance = planted.then_some((now, slid));
            note(&mut self.worst.slide, slid.length() * f32::from(planted));
            note(&mut self.worst.depth, -now[0].y.min(now[3].y));
        }
    }

    fn is_smooth(&self) -> bool {
        let Worst { body_pop, joint_pop, slide, depth } = self.worst;
        body_pop.0 < BODY_POP && joint_pop.0 < JOINT_POP && slide.0 < SLIDE && depth.0 < 0.03
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: ProptestConfig::default().cases / 4,
        rng_seed: RngSeed::Fixed(11),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..ProptestConfig::default()
    })]

    #[test]
    fn movers_swap_at_any_frame_with_no_pop_and_no_slide_and_the_errand_ends(
        legs in prop::sample::select(vec![2usize, 4, 6]),
        first in prop::sample::select(KINDS.to_vec()),
        swaps in prop::collection::vec((0..150usize, prop::sample::select(KINDS.to_vec())), 1..6),
        // Any faster, and the bob of two procedural legs is over the limit with no swap at all.
        speed in prop_oneof![1 => Just(0.0), 4 => 0.5..1.25f32],
        seed in 0..100u64,
    ) {
        let (routine, goals) = (walk_on(legs), vec![vec3(6.0, 0.0, -10.0), vec3(10.0, 0.0, -4.0)]);
        let mut actor = spawn(&mover(first, &routine), Errand::visit(goals.clone(), speed), vec3(3.0, 0.0, -15.0), seed);
        let mut watch = Watch::default();
        watch.run(&mut actor, 2);
        for &(frames, kind) in &swaps {
            watch.run(&mut actor, frames);
            let before = joints(&actor);
            actor.set_mover(&mover(kind, &routine), &yard(), &mut Scratch::default()).unwrap();
            prop_assert_eq!(joints(&actor), before, "it moves only when it is stepped");
        }
        watch.run(&mut actor, 240);
        prop_assert_eq!(actor.mover(), swaps[swaps.len() - 1].1);
        prop_assert!(watch.is_smooth(), "{:.4?}", watch.worst);

        actor.set_speed(1.2);
        (0..1200).for_each(|_| actor.step(&yard(), DT, &mut Scratch::default()));
        prop_assert_eq!(actor.status(), Status::Arrived);
        prop_assert!(actor.position().with_y(0.0).distance(goals[1]) < 0.2);
    }
}

#[test]
fn a_walk_that_is_cut_to_a_standing_clip_steps_up_to_it_and_does_not_slide() {
    let walk = walk_on(2);
    let stand = Arc::new(Routine::new(Mix::new(walk.mix.solver().clone(), Vec::new()).unwrap()));
    for frames in (100..170).step_by(7) {
        let errand = Errand::visit(vec![vec3(20.0, 0.0, -8.0)], 1.2);
        let (mut actor, mut watch) =
            (spawn(&mover(MoverKind::Clips, &walk), errand, vec3(0.0, 0.0, -8.0), 1), Watch::default());
        watch.run(&mut actor, frames);
        actor.play(stand.clone(), 0.0);
        watch.run(&mut actor, 180);
        let feet: Vec<_> = actor.feet().collect();
        assert!(watch.is_smooth(), "cut at frame {frames}: {:.4?}", watch.worst);
        assert!(
            feet.iter().all(|foot| foot.planted) && (feet[0].position - feet[1].position).x.abs() < 0.16,
            "{feet:?}"
        );
    }
}

#[test]
fn a_leg_that_was_lost_stays_lost_after_a_flight() {
    let (routine, mut watch) = (walk_on(6), Watch::default());
    let mut actor =
        spawn(&mover(MoverKind::Gait, &routine), Errand::visit(Vec::new(), 0.0), Vec3::X * 8.0, 1);
    actor.walker_mut().unwrap().lose_leg(2).unwrap();
    for kind in [MoverKind::Flight, MoverKind::Gait] {
        actor.set_mover(&mover(kind, &routine), &yard(), &mut Scratch::default()).unwrap();
        watch.run(&mut actor, 240);
    }
    assert_eq!(actor.planted().collect::<Vec<_>>(), [true, true, false, true, true, true]);
}

/// To a centimetre, so that it holds with and without glam's `scalar-math`.
#[test]
fn the_poses_through_a_change_from_gait_to_clips() {
    let (routine, mut watch) = (walk_on(2), Watch::default());
    let errand = Errand::visit(vec![vec3(5.0, 0.0, 20.0)], 1.2);
    let mut actor = spawn(&mover(MoverKind::Gait, &routine), errand, Vec3::X * 5.0, 1);
    watch.run(&mut actor, 90);
    actor.set_mover(&mover(MoverKind::Clips, &routine), &yard(), &mut Scratch::default()).unwrap();
    watch.run(&mut actor, 60);
    let skeleton = actor.solver().rig().skeleton();
    let row = |name: &str| {
        let joint = skeleton.named(name).next().unwrap();
        let places = [89, 95, 110, 149]
            .map(|frame| (watch.frames[frame][joint] * 100.0).round().as_ivec3().to_string());
        format!("{name}: {}", places.join(" "))
    };
    insta::assert_snapshot!(
        ["pelvis", "head", "left_hand", "left_leg_1_2", "right_leg_1_3"].map(row).join("\n")
    );
}

#[test]
fn a_goal_that_a_landing_glides_over_is_not_gone_back_to() {
    let (routine, goals) = (walk_on(4), vec![vec3(10.0, 0.0, -10.0), vec3(10.0, 0.0, 0.0)]);
    let mut actor =
        spawn(&mover(MoverKind::Flight, &routine), Errand::visit(goals, 1.2), vec3(10.0, 0.0, -15.0), 1);
    let step = |actor: &mut Actor| actor.step(&yard(), DT, &mut Scratch::default());
    while actor.position().z < -11.0 {
        step(&mut actor);
    }
    actor.set_mover(&mover(MoverKind::Gait, &routine), &yard(), &mut Scratch::default()).unwrap();
    for _ in 0..900 {
        step(&mut actor);
        assert!((actor.root().rotation * Vec3::Z).z > 0.8, "it turns round at {}", actor.position());
    }
    assert_eq!((actor.mover(), actor.status()), (MoverKind::Gait, Status::Arrived));
}
