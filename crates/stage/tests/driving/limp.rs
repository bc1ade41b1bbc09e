//! Going limp and getting up, in any frame and on any mover.

use glam::Vec3;
use legwork_ragdoll::Physicalize;
use legwork_stage::{Event, MoverKind, Order, Stage, Status};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::{FPS, go_to, news, pelvis, yard};

const MOVERS: [MoverKind; 4] = [MoverKind::Gait, MoverKind::Clips, MoverKind::Flight, MoverKind::Moves];
/// In metres, on legs of 1 m: the most that the pelvis's step may change from one frame to the next. Gravity
/// alone changes it by 0.011.
const PELVIS_POP: f32 = 0.03;
/// The same for any joint. A foot that lands or leaves at a walk changes its step by about half of this.
const JOINT_POP: f32 = 0.12;

/// Where the pelvis and then every joint is, in each frame.
#[derive(Default)]
struct Track(Vec<Vec<Vec3>>);

impl Track {
    fn step(&mut self, stage: &mut Stage, frames: usize) {
        for _ in 0..frames {
            stage.step();
            let man = &stage.actors()[0];
            let rig = &man.character().rig;
            let joints = rig.chains().iter().flat_map(|chain| &chain.joints);
            let joints = joints.map(|&joint| (man.root() * man.pose().frames[joint]).position);
            self.0.push([pelvis(man)].into_iter().chain(joints).collect());
        }
    }

    /// The second differences of the pelvis and of the worst joint, about the frame before the last.
    fn pop(&self) -> [f32; 2] {
        let [.., a, b, c] = &self.0[..] else { panic!("too few frames") };
        let pop = |joint: usize| (a[joint] - 2.0 * b[joint] + c[joint]).length();
        [pop(0), (0..a.len()).map(pop).fold(0.0, f32::max)]
    }

    fn pelvis(&self) -> Vec3 {
        self.0[self.0.len() - 1][0]
    }
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(11), failure_persistence: None, ..Config::default() })]

    /// The fall comes in the middle of a change of mover, which may be a take-off or a landing.
    #[test]
    fn a_fall_and_a_rise_have_no_pop_and_it_goes_on_from_where_it_lay(
        [first, second] in [0..4usize, 0..4],
        (walking, changing, lying) in (20..50usize, 1..70usize, 50..80usize),
    ) {
        let word = ["gait", "clip", "flight", "moves"][first];
        let errand = if word == "flight" { "fly" } else { "walk" };
        let keys = format!("at = [0, 2, -9]\nmover = '{word}'\n{errand} = {{ to = [[0, 2, 5]], speed = 1.3 }}");
        let ((mut stage, man), mut track) = (yard(&keys), Track::default());
        track.step(&mut stage, walking);
        stage.order(man, Order::Mover(MOVERS[second])).unwrap();
        track.step(&mut stage, changing);

        stage.order(man, Order::GoLimp(Physicalize::default())).unwrap();
        track.step(&mut stage, 2);
        prop_assert!(stage.events().any(|(_, event)| event == Event::WentLimp));
        prop_assert!(track.pop()[0] < PELVIS_POP && track.pop()[1] < JOINT_POP, "falling: {:?}", track.pop());
        track.step(&mut stage, lying);
        let lay = track.pelvis();
        prop_assert!(lay.y < 0.5 && stage.actors()[0].status() == Status::Limp, "it lies at {lay}");

        stage.order(man, Order::GetUp(1.5)).unwrap();
        for frame in 0..2 * FPS {
            track.step(&mut stage, 1);
            prop_assert!(track.pop()[0] < PELVIS_POP && track.pop()[1] < JOINT_POP, "rising, in frame {frame}: {:?}", track.pop());
            let drift = (track.pelvis() - lay).with_y(0.0).length();
            prop_assert!(frame > FPS * 4 / 5 || drift < 0.25, "it has slid {drift} m by frame {frame}");
        }
        prop_assert_eq!(stage.actors()[0].mover(), MOVERS[second]);
        prop_assert_eq!(news(&mut stage, 16), [Event::Arrived]);
        let (end, goal) = (pelvis(&stage.actors()[0]), Vec3::Z * 5.0);
        prop_assert!((end - goal).with_y(0.0).length() < 0.2, "it ends at {end}, not {goal}");
    }
}

#[test]
fn it_can_be_knocked_down_again_while_it_rises_and_a_limp_arm_joins_in() {
    let ((mut stage, man), mut track) = (yard("mover = 'gait'"), Track::default());
    let (rig, mut arm) = (stage.actors()[0].character().rig.clone(), Physicalize::default());
    arm.nodes = vec![rig.nodes().iter().position(|node| node.name == "left_arm").unwrap()];
    stage.order(man, go_to(Vec3::Z * 8.0)).unwrap();
    stage.order(man, Order::GoLimp(arm)).unwrap();
    assert_eq!(news(&mut stage, 1), [Event::Appeared, Event::WentLimp]);
    assert_eq!(stage.actors()[0].status(), Status::Moving);
    for rising in [10, 25, 60] {
        track.step(&mut stage, 2);
        stage.order(man, Order::GoLimp(Physicalize::default())).unwrap();
        track.step(&mut stage, 2);
        assert!(track.pop()[0] < PELVIS_POP && track.pop()[1] < JOINT_POP, "{:?}", track.pop());
        track.step(&mut stage, 2 * FPS);
        assert!(track.pelvis().y < 0.5 && stage.actors()[0].status() == Status::Limp);
        stage.order(man, Order::GetUp(1.2)).unwrap();
        track.step(&mut stage, rising);
    }
    assert_eq!(news(&mut stage, 12), [Event::Arrived]);
}

#[test]
fn a_teleport_makes_it_whole_and_lends_the_next_fall_no_speed() {
    let (mut stage, man) = yard("mover = 'gait'\nragdoll = {}");
    news(&mut stage, 2);
    stage.order(man, Order::Teleport { point: Vec3::X * 8.0, heading: None }).unwrap();
    stage.order(man, Order::GoLimp(Physicalize::default())).unwrap();
    assert_eq!(news(&mut stage, 2), [Event::GotUp, Event::WentLimp]);
    assert!(pelvis(&stage.actors()[0]).distance(Vec3::X * 8.0) < 1.2);
}

#[test]
fn it_gets_up_by_way_of_a_squat_with_its_feet_under_it() {
    let (mut stage, man) = yard("mover = 'gait'\nragdoll = { impulse = [0, 0, -3], struck = 'head' }");
    news(&mut stage, 3);
    stage.order(man, Order::GetUp(2.0)).unwrap();
    (0..FPS * 6 / 5).for_each(|_| stage.step());
    let actor = &stage.actors()[0];
    let (rig, hips) = (&actor.character().rig, pelvis(actor));
    for leg in rig.legs() {
        let ankle = *rig.chains()[leg.chain].joints.last().unwrap();
        let ankle = (actor.root() * actor.pose().frames[ankle]).position;
        assert!(ankle.y < 0.2 && (ankle - hips).with_y(0.0).length() < 0.35, "{ankle} under {hips}");
    }
    assert!((0.4..0.75).contains(&hips.y), "{hips}");
    news(&mut stage, 1);
    assert!(pelvis(&stage.actors()[0]).y > 0.95);
}

#[test]
fn a_body_that_is_knocked_off_its_goal_has_not_arrived() {
    for (impulse, status) in [(0, Status::Arrived), (7, Status::Limp)] {
        let fall = format!("ragdoll = {{ at = 4, impulse = [{impulse}, {impulse}, 0] }}");
        let (mut stage, _) = yard(&format!("mover = 'gait'\nwalk = {{ to = [[0, 0, 1]] }}\n{fall}"));
        news(&mut stage, 7);
        assert_eq!(stage.actors()[0].status(), status);
    }
}
