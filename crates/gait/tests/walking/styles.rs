//! Styles: how a person walks, runs, turns and stands by default, and styles that are set or measured.

use std::sync::Arc;

use glam::{Quat, Vec3};
use legwork_autorig::{BodyPlan, build_body};
use legwork_gait::{ArmSwing, Body, Gait, GaitError, GaitSettings, GaitStyle, Place, Steering, Walker};
use legwork_posture::{Posture, Solver};
use legwork_skeleton::{Frame, Pose};

use crate::yard::*;

fn person() -> Arc<Body> {
    let mut plan = BodyPlan::default();
    (plan.legs, plan.arms) = (2, 2);
    Arc::new(Body::new(Arc::new(Solver::new(&build_body(&plan).unwrap().rig))).unwrap())
}

/// A walk, and the root and posture of each frame that has been filmed.
struct Film {
    walk: Walk,
    frames: Vec<(Frame, Posture)>,
}

impl Film {
    /// Three seconds at a steady speed.
    fn steady(body: Arc<Body>, style: Option<GaitStyle>, speed: f32) -> Self {
        let settings = settings(|gait| (gait.style, gait.personality) = (style.map(Arc::new), 0.0));
        let mut film = Self { walk: Walk::new(body, &settings, &Deck::new()), frames: Vec::new() };
        film.walk.go_ahead(&Deck::new(), 3.0, speed);
        film.shoot(3.0, Vec3::Z * speed);
        film
    }

    fn shoot(&mut self, seconds: f32, velocity: Vec3) {
        self.frames.clear();
        for _ in 0..(seconds / DT).round() as usize {
            self.walk.go(&Deck::new(), DT, |_| Steering::along(velocity));
            self.frames.push((self.walk.walker.root(), self.walk.walker.posture().clone()));
        }
    }

    /// A joint in each frame, in the space of the root.
    fn joint(&self, name: &str) -> Vec<Frame> {
        let solver = self.walk.walker.body().solver();
        let skeleton = solver.rig().skeleton();
        let joint = skeleton.joints().iter().position(|joint| joint.name == name).unwrap();
        let mut pose = Pose::rest(skeleton);
        let solve = |(_, posture): &(Frame, Posture)| {
            solver.solve(posture, &mut pose);
            pose.frames[joint]
        };
        self.frames.iter().map(solve).collect()
    }

    fn along(&self, name: &str, axis: Vec3) -> Vec<f32> {
        self.joint(name).iter().map(|frame| frame.position.dot(axis)).collect()
    }

    /// How far a left joint is ahead of its right one.
    fn lead(&self, name: &str) -> Vec<f32> {
        let [left, right] = ["left", "right"].map(|side| self.along(&format!("{side}_{name}"), Vec3::Z));
        left.iter().zip(right).map(|(left, right)| left - right).collect()
    }

    /// The length of the last whole cycle.
    fn stride(&self) -> f32 {
        let [.., before, last] = self.walk.landings(0, 0)[..] else { panic!("it took no steps") };
        self.walk.feet[last][0].position.distance(self.walk.feet[before][0].position)
    }

    /// The share of the filmed frames in which no foot is down.
    fn flight(&self) -> f32 {
        let filmed = &self.walk.feet[self.walk.feet.len() - self.frames.len()..];
        filmed.iter().filter(|feet| feet.iter().all(|foot| !foot.planted)).count() as f32
            / filmed.len() as f32
    }

    fn measured(&self) -> Result<GaitStyle, GaitError> {
        GaitStyle::measure(self.walk.walker.body(), (self.frames.len() - 1) as f32 * DT, |time, posture| {
            let (root, filmed) = &self.frames[(time / DT).round() as usize];
            posture.clone_from(filmed);
            *root
        })
    }

    /// The hardest change of speed over a fifth of a second, in g.
    fn hardest_change(&self) -> f32 {
        let speed = |at: usize| {
            (self.frames[at + 1].0.position - self.frames[at].0.position).with_y(0.0).length() / DT
        };
        (0..self.frames.len() - 13)
            .map(|at| (speed(at + 12) - speed(at)).abs() / (12.0 * DT * 9.81))
            .fold(0.0, f32::max)
    }
}

fn range(values: &[f32]) -> f32 {
    values.iter().fold(f32::MIN, |a, &b| a.max(b)) - values.iter().fold(f32::MAX, |a, &b| a.min(b))
}

/// From -1 for series that move against each other to 1 for those that move together.
fn agreement(a: &[f32], b: &[f32]) -> f32 {
    let centred = |values: &[f32]| -> Vec<f32> {
        let mean = values.iter().sum::<f32>() / values.len() as f32;
        values.iter().map(|value| value - mean).collect()
    };
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    let (a, b) = (centred(a), centred(b));
    dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt()
}

#[test]
fn a_stride_follows_the_froude_number_at_a_walk_and_at_a_run() {
    for speed in [0.7, 1.0, 1.3, 3.0, 4.5] {
        let (stride, natural) =
            (Film::steady(person(), None, speed).stride(), 2.35 * libm::powf(speed * speed / 9.81, 0.3));
        assert!((stride / natural - 1.0).abs() < 0.06, "{stride} m at {speed} m/s, and not {natural}");
    }
}

#[test]
fn a_walker_vaults_and_a_runner_bounces_and_flies() {
    for (speed, sign, flight) in [(1.3, -1.0, 0.0..0.001), (3.5, 1.0, 0.25..0.6)] {
        let film = Film::steady(person(), None, speed);
        let (apart, height): (Vec<f32>, _) =
            (film.lead("leg_1_3").iter().map(|lead| lead.abs()).collect(), film.along("pelvis", Vec3::Y));
        assert!(sign * agreement(&apart, &height) > 0.4, "{speed}: {}", agreement(&apart, &height));
        assert!((0.025..0.1).contains(&range(&height)), "{speed}: it bobs by {}", range(&height));
        assert!(flight.contains(&film.flight()), "{speed}: it flies for {}", film.flight());
    }
}

#[test]
fn a_foot_lands_on_its_heel_which_stays_put_while_the_sole_comes_down() {
    let film = Film::steady(person(), None, 1.3);
    let rig = film.walk.walker.body().solver().rig();
    let heel = rig.legs()[0].foot.sole.unwrap()[0] - rig.legs()[0].foot.contact;
    let flat = *film.walk.landings(0, 0).last().unwrap();
    let [struck, down] = [flat - 5, flat].map(|frame| film.walk.feet[frame][0]);
    assert!((struck.rotation * Vec3::Z).y > 0.3 && !struck.planted, "{struck:?}");
    assert!((struck.position + struck.rotation * heel).distance(down.position + down.rotation * heel) < 1e-4);
}

#[test]
fn arms_and_shoulders_swing_against_the_legs_and_the_head_keeps_its_gaze() {
    for speed in [1.3, 3.5] {
        let film = Film::steady(person(), None, speed);
        // A runner's foot trails far behind the turn of its hips.
        let hips = (speed < 2.0).then_some(("leg_1_1", 1.0));
        for (joint, sign) in [("forearm", -1.0), ("upper_arm", -1.0)].into_iter().chain(hips) {
            let agreement = agreement(&film.lead("leg_1_3"), &film.lead(joint));
            assert!(sign * agreement > 0.6, "{joint} at {speed}: {agreement}");
        }
        let turn =
            |name| range(&film.joint(name).iter().map(|it| (it.rotation * Vec3::Z).x).collect::<Vec<_>>());
        assert!(turn("head") < 0.5 * turn("left_clavicle"), "{} at {speed}", turn("head"));
    }
}

#[test]
fn arms_hang_plumb_from_a_stoop() {
    let hands = [0.0, 0.5].map(|stoop| {
        let mut style = GaitStyle::of(&person());
        style.walk.stoop = stoop;
        let film = Film::steady(person(), Some(style), 1.2);
        let [hand, shoulder] = ["left_hand", "left_upper_arm"].map(|name| film.along(name, Vec3::Z));
        hand.iter().zip(&shoulder).map(|(hand, shoulder)| hand - shoulder).sum::<f32>() / hand.len() as f32
    });
    assert!((hands[0] - hands[1]).abs() < 0.03, "{hands:?}");
}

#[test]
fn starts_and_stops_take_time_and_end_with_the_feet_together() {
    for (body, speed, hardest) in [(person(), 1.4, 0.35), (person(), 4.0, 0.6), (body(4, 3), 7.0, 0.7)] {
        let mut film =
            Film { walk: Walk::new(body, &GaitSettings::default(), &Deck::new()), frames: Vec::new() };
        for velocity in [Vec3::Z * speed, Vec3::ZERO] {
            film.shoot(4.0, velocity);
            assert!(film.hardest_change() < hardest, "{} g towards {velocity}", film.hardest_change());
        }
        let feet = film.walk.feet.last().unwrap();
        assert!(feet.iter().all(|foot| foot.planted) && film.walk.worst_slide() == 0.0);
        assert!(feet.len() > 2 || (feet[0].position.z - feet[1].position.z).abs() < 0.09, "{feet:?}");
    }
}

#[test]
fn a_person_turns_about_in_steps_without_crossing_the_legs_whichever_foot_is_ahead() {
    for wait in 0..6 {
        let mut film = Film::steady(person(), None, 1.3);
        film.shoot(0.18 * wait as f32, Vec3::Z * 1.3);
        film.shoot(3.0, Vec3::NEG_Z * 1.3);
        let [left, right] = ["left", "right"].map(|side| film.joint(&format!("{side}_leg_1_3")));
        let gap = left.iter().zip(&right).map(|(a, b)| a.position.distance(b.position)).fold(1.0, f32::min);
        assert!(gap > 0.07 && film.hardest_change() < 0.5, "{wait}: {gap} m, {} g", film.hardest_change());
        let facing = |frame: usize| (film.frames[frame].0.rotation * Vec3::Z).z;
        assert!(facing(30) > 0.0 && facing(140) < -0.95, "{wait}: {} and {}", facing(30), facing(140));
    }
}

#[test]
fn a_body_at_rest_stirs_over_feet_that_stay_planted() {
    for body in [person(), body(4, 3), body(6, 3)] {
        let mut film =
            Film { walk: Walk::new(body, &GaitSettings::default(), &Deck::new()), frames: Vec::new() };
        film.shoot(8.0, Vec3::ZERO);
        let head = film.joint("head");
        let moved = |second: &[Frame]| {
            second.iter().map(|it| it.position.distance(second[0].position)).fold(0.0, f32::max)
        };
        assert!(head[120..].chunks(120).all(|span| (0.002..0.1).contains(&moved(span))));
        assert!(film.walk.feet.iter().all(|feet| *feet == film.walk.feet[0]) && film.walk.worst_pop() < 1e-3);
    }
}

#[test]
fn six_legs_sprint_by_leaving_the_ground_but_never_on_a_wall() {
    let film = Film::steady(body(6, 3), None, 4.0);
    let travel = film.frames[179].0.position.z - film.frames[119].0.position.z;
    assert!(travel > 3.9 && film.flight() > 0.1, "{travel} m/s, {} in flight", film.flight());

    let wall = boxes(&[([0.0, 0.0, -1.0], [9.0, 90.0, 2.0])]);
    let place = Place::new(Vec3::ZERO, Vec3::Z, Vec3::Y);
    let mut walker = Walker::new(body(6, 3), &GaitSettings::default(), &wall, place, 1).unwrap();
    for _ in 0..180 {
        walker.step(&wall, &Steering::along(Vec3::Y * 4.0), DT).unwrap();
        assert!(walker.feet().any(|foot| foot.planted));
    }
}

#[test]
fn a_galloper_arches_its_back_and_a_walker_does_not() {
    let arch = |speed| {
        let film = Film::steady(body(4, 3), None, speed);
        let bend = |(rear, front): (&Frame, Frame)| (rear.rotation.conjugate() * front.rotation).x * 2.0;
        range(&film.joint("pelvis").iter().zip(film.joint("spine_3")).map(bend).collect::<Vec<_>>())
    };
    assert!(arch(0.8) == 0.0 && arch(6.5) > 0.15, "{} and {}", arch(0.8), arch(6.5));
}

#[test]
fn a_slow_gallop_that_is_measured_gallops_at_its_own_speed_and_a_trot_trots() {
    for (gallop_from, gait) in [(0.6, Gait::Gallop), (9.0, Gait::Trot)] {
        let mut style = GaitStyle::of(&body(4, 3));
        style.gallop_from = gallop_from;
        let found = Film::steady(body(4, 3), Some(style), 3.2).measured().unwrap();
        assert_eq!(Film::steady(body(4, 3), Some(found), 3.2).walk.walker.gait(), gait, "{found:?}");
    }
}

#[test]
fn a_tail_swishes_at_rest_with_its_tip_behind_its_root() {
    let mut film = Film::steady(body(4, 3), None, 0.0);
    film.shoot(12.0, Vec3::ZERO);
    let [root, tip] = ["tail_1", "tail_4"]
        .map(|joint| Vec::from_iter(film.joint(joint).iter().map(|frame| 2.0 * frame.rotation.y)));
    assert!(range(&tip) > 0.2, "{}", range(&tip));
    assert!(agreement(&root[..root.len() - 25], &tip[25..]) > agreement(&root, &tip) + 0.1);
}

#[test]
fn borrowed_arms_swing_against_the_legs_as_the_gaits_own_do() {
    let (mut film, body) = (Film::steady(person(), None, 1.4), person());
    let (own, rig) = (film.lead("hand"), body.solver().rig());
    let (arms, rest) = (ArmSwing::new(rig).unwrap(), Posture::rest(rig));
    for (_, posture) in &mut film.frames {
        for chain in rig.chains().iter().filter(|chain| !rig.bears_weight(chain.node)) {
            posture.turns[chain.bones.clone()].copy_from_slice(&rest.turns[chain.bones.clone()]);
        }
        arms.apply(body.solver(), 1.4, posture);
    }
    let borrowed = film.lead("hand");
    assert!(agreement(&own, &borrowed) > 0.8 && range(&borrowed) > 0.5 * range(&own), "{}", range(&borrowed));
    assert!(ArmSwing::new(crate::yard::body(4, 3).solver().rig()).is_none());
}

#[test]
fn a_style_changes_in_mid_stride_without_a_jump_and_a_bad_one_is_named() {
    let mut film = Film::steady(person(), None, 1.2);
    let mut style = GaitStyle::of(&person());
    (style.walk.stoop, style.walk.elbow, style.walk.crouch, style.walk.heel_lift) = (0.7, 1.6, 0.12, 0.1);
    let height =
        |film: &Film, at: usize| film.frames[at].0.transform_point(film.joint("head")[at].position).y;
    let upright = height(&film, 179);
    film.walk.walker.set_settings(&settings(|gait| gait.style = Some(style.into()))).unwrap();
    film.shoot(2.0, Vec3::Z * 1.2);
    let sunk = [0, 119].map(|at| upright - height(&film, at));
    assert!(
        sunk[0] < 0.02 && sunk[1] > 0.15 && film.walk.worst_pop() < 0.08,
        "{sunk:?} {}",
        film.walk.worst_pop()
    );

    style.run.elbow = f32::NAN;
    let refusal =
        film.walk.walker.set_settings(&settings(|gait| gait.style = Some(style.into()))).unwrap_err();
    assert!(refusal.to_string().starts_with("`elbow` is NaN"), "{refusal}");
}

#[test]
fn a_walk_that_is_measured_gives_back_its_style() {
    let mut given = GaitStyle::of(&person());
    let walk = &mut given.walk;
    (walk.stride, walk.lift, walk.crouch, walk.sway, walk.toe_lift) = (1.8, 0.12, 0.08, 0.045, 0.2);
    (walk.stoop, walk.arm_swing, walk.elbow, walk.shoulder_turn, walk.hip_turn) = (0.4, 0.7, 1.0, 0.25, 0.2);
    let found = Film::steady(person(), Some(given), 1.2).measured().unwrap();
    let numbers = |GaitStyle { walk: it, .. }| {
        [
            it.stride,
            it.duty,
            it.lift,
            it.crouch,
            it.sway,
            it.stoop,
            it.arm_swing,
            it.elbow,
            it.shoulder_turn,
            it.hip_turn,
        ]
    };
    let is_near = |(given, found): (f32, f32)| (found / given - 1.0).abs() < 0.2;
    assert!(numbers(given).into_iter().zip(numbers(found)).all(is_near), "{:?}", found.walk);
    assert_eq!(found.run, given.run);

    let run = Film::steady(person(), None, 3.5).measured().unwrap();
    assert!(run.walk == GaitStyle::of(&person()).walk && (run.run.elbow - 1.55).abs() < 0.15, "{run:?}");
}

#[test]
fn the_footfalls_of_four_legs_are_measured_and_a_stand_is_refused() {
    let mut ambling = GaitStyle::of(&body(4, 3));
    (ambling.lag, ambling.walk.duty) = (0.12, 0.64);
    let mut film = Film::steady(body(4, 3), Some(ambling), 1.0);
    assert_eq!(film.walk.walker.gait(), Gait::Walk);
    let found = film.measured().unwrap();
    assert!((found.lag - 0.12).abs() < 0.02 && (found.walk.duty - 0.64).abs() < 0.04, "{found:?}");

    film.frames.iter_mut().for_each(|(root, _)| *root = Frame::new(Vec3::ZERO, Quat::IDENTITY));
    assert_eq!(film.measured(), Err(GaitError::NoSteps));
    film.shoot(4.0, Vec3::ZERO);
    film.shoot(1.0, Vec3::ZERO);
    assert_eq!(film.measured(), Err(GaitError::NoSteps));
}

#[test]
fn a_person_slows_for_stairs_and_keeps_going_up_and_down_them() {
    let flight = |tread: usize| {
        ([0.0, 0.085 * tread as f64, 6.0], [4.0, 0.17 * tread as f64, 6.5 - 0.58 * tread as f64])
    };
    let level = boxes(&Vec::from_iter((1..=8).map(flight).chain([([0.0, -0.5, 0.0], [4.0, 1.0, 40.0])])));
    for (speed, start) in
        [0.7, 1.0, 1.4, 3.0].into_iter().flat_map(|speed| [0.0, 0.2, 0.4].map(|start| (speed, start)))
    {
        let mut walk = Walk::new(person(), &settings(|gait| gait.max_slope = Some(0.8)), &level);
        walk.walker.teleport(&level, Place::new(Vec3::Z * start, Vec3::Y, Vec3::Z)).unwrap();
        let mut speeds = Vec::new();
        while walk.walker.position().z < 10.0 && speeds.len() < 1800 {
            let before = walk.walker.carriage().position;
            walk.go(&level, DT, |_| Steering::along(Vec3::Z * speed));
            speeds.push(walk.walker.carriage().position.distance(before) / DT);
        }
        let slow = speeds[60..].iter().filter(|&&speed| speed < 0.35).count() as f32 * DT;
        let on_stairs =
            walk.centres().into_iter().skip(1).zip(&speeds).filter(|(at, _)| (8.0..9.0).contains(&at.z));
        let fastest = on_stairs.map(|(_, &speed)| speed).fold(0.0, f32::max);
        assert!(
            slow < 0.25 && fastest < (0.7 * speed).max(1.1),
            "{speed} from {start}: {slow} s halted, {fastest} m/s"
        );
    }
}
