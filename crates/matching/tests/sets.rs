//! Sets made of the shipped takes, whole and spoilt as real ones are.

use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use glam::{Quat, Vec3};
use legwork_autorig::{BodyPlan, Hints, build_body, find_rig};
use legwork_formats::Files;
use legwork_matching::{Database, DatabaseError, Gap, Matcher, Moves, Use};
use legwork_motion::{ConvertSettings, Motion};
use legwork_posture::{Posture, Solver};
use legwork_skeleton::Frame;

/// The speeds of the shipped walk and run, in leg lengths a second.
const WALK: f32 = 1.455;
const RUN: f32 = 3.53;

struct Text(String);

impl Files for Text {
    fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
        Ok(self.0.clone().into())
    }
}

/// A shipped take under another name, after `edit` has had its frames and the seconds between them.
fn spoilt(file: &str, name: &str, edit: impl Fn(&mut Vec<Vec<f32>>, &mut f32)) -> Motion {
    let text = fs::read_to_string(format!("{}/../../scenes/motions/{file}.bvh", env!("CARGO_MANIFEST_DIR")));
    let text = text.unwrap();
    let (skeleton, rest) = text.split_once("Frames:").unwrap();
    let numbers = |line: &str| line.split(' ').filter_map(|word| word.parse().ok()).collect::<Vec<f32>>();
    let mut frames: Vec<_> = rest.lines().skip(1).map(numbers).collect();
    let mut interval = frames.remove(0)[0];
    edit(&mut frames, &mut interval);
    let lines = frames.iter().map(|frame| frame.iter().map(|it| format!("{it} ")).collect::<String>() + "\n");
    let head = format!("{skeleton}Frames: {}\nFrame Time: {interval}\n", frames.len());
    let model = legwork_formats::load_model(format!("{name}.bvh"), &Text(head + &lines.collect::<String>()));
    let source = find_rig(model.unwrap().value, &Hints::default()).unwrap();
    Motion::convert(&source.rig, &source.model.clips[0], &ConvertSettings::default()).unwrap()
}

fn take(name: &str) -> Motion {
    spoilt(name, name, |_, _| {})
}

fn whole_set() -> Database {
    Database::build(&["walk", "run", "stand", "start_stop", "corner"].map(take)).unwrap()
}

fn uses(database: &Database) -> Vec<Use> {
    database.uses().map(|(_, used)| used).collect()
}

/// At a speed, turning by so many radians a second.
fn arc(speed: f32, turn: f32) -> impl Fn(f32) -> Frame + Copy {
    let facing = move |time: f32| Quat::from_rotation_y(turn * time);
    move |time| Frame::new(facing(time / 2.0) * Vec3::Z * speed * time, facing(time))
}

#[test]
fn takes_are_sorted_by_what_they_do_and_by_their_names() {
    let (junk, kick) =
        (spoilt("walk", "b", |frames, _| frames.truncate(9)), spoilt("walk", "Kick", |_, _| {}));
    let database = Database::build(&[take("walk"), take("start_stop"), take("stand"), junk, kick]).unwrap();
    assert_eq!(uses(&database), [Use::Loop, Use::Steps, Use::Stand, Use::Stepless, Use::Action]);
    assert_eq!(Database::build(&[take("stand")]), Err(DatabaseError::NoSteps));
    assert_eq!(Database::build(&[]), Err(DatabaseError::NoSteps));
    assert_eq!(uses(&Database::build(&[spoilt("walk", "crawl", |_, _| {})]).unwrap()), [Use::Loop]);
}

#[test]
fn one_step_is_no_walk_and_a_named_walk_that_is_left_out_is_told() {
    let lunge = spoilt("start_stop", "Walking", |frames, _| {
        let moves = |pair: &[Vec<f32>]| (pair[1][2] - pair[0][2]).abs() > 0.5;
        let first = frames.windows(2).position(moves).unwrap();
        frames.truncate(first + 22);
    });
    assert_eq!(Database::build(std::slice::from_ref(&lunge)), Err(DatabaseError::NoSteps));
    let database = Database::build(&[take("run"), lunge, spoilt("stand", "walkway", |_, _| {})]).unwrap();
    assert_eq!(database.unread_gaits().collect::<Vec<_>>(), ["Walking"]);
}

#[test]
fn the_step_that_is_found_suits_the_speed_and_the_side_of_the_turn() {
    let database = whole_set();
    let after_a_while = |path| {
        let mut matcher = Matcher::under_way(&database, arc(WALK, 0.0));
        (0..90).for_each(|_| _ = matcher.advance(&database, 1.0 / 30.0, path));
        matcher
    };
    for speed in [WALK, RUN] {
        let found = after_a_while(arc(speed, 0.0)).velocity(&database).z;
        assert!((found / speed - 1.0).abs() < 0.1, "{found} for {speed}");
    }
    assert_eq!(after_a_while(arc(1.2, 1.2)).take(&database), ("corner", false));
    assert_eq!(after_a_while(arc(1.2, -1.2)).take(&database), ("corner", true));
    // The set has no corner at a run, and a walk's will not do.
    assert_eq!(after_a_while(arc(RUN, 1.2)).take(&database).0, "run");
    let start = |time: f32| Frame::new(Vec3::Z * 0.7 * time * time, Quat::IDENTITY);
    assert_eq!(Matcher::from_stand(&database, start).take(&database).0, "start_stop");
}

#[test]
fn a_gap_is_told_exactly_while_no_take_fills_it() {
    let (sparse, whole) = (Database::build(&[take("walk")]).unwrap().coverage(), whole_set().coverage());
    for gap in [Gap::Run, Gap::Corner(0), Gap::Start, Gap::Stop, Gap::Stand] {
        assert!(sparse.gaps.contains(&gap) && !whole.gaps.contains(&gap), "{gap}: {whole:?}");
    }
    let is_between = |gap: &Gap| matches!(*gap, Gap::Speeds([from, to]) if WALK < from && to < RUN);
    assert!(whole.gaps.iter().any(is_between) && whole.gaps.contains(&Gap::Corner(1)), "{whole:?}");
}

#[test]
fn a_walk_keeps_its_speed_on_the_spot_at_any_rate_and_with_any_ends() {
    let on_the_spot = |frames: &mut Vec<Vec<f32>>| frames.iter_mut().for_each(|frame| frame[2] = 0.0);
    let walks = [
        spoilt("walk", "on_the_spot", |frames, _| on_the_spot(frames)),
        spoilt("walk", "cut_short", |frames, _| (on_the_spot(frames), frames.truncate(62)).0),
        spoilt("walk", "sparse", |frames, interval| {
            (*frames, *interval) = (frames.iter().step_by(6).cloned().collect(), 6.0 * *interval);
        }),
        spoilt("corner", "calibrated", |frames, _| {
            let pose = (0..frames[0].len()).map(|at| if at == 1 { 99.0 } else { 0.0 });
            frames.insert(0, pose.collect());
        }),
        spoilt("corner", "glitched", |frames, _| frames[24].iter_mut().skip(6).for_each(|it| *it += 25.0)),
    ];
    for walk in walks {
        let database = Database::build(std::slice::from_ref(&walk));
        let speed = database.unwrap_or_else(|fault| panic!("{}: {fault}", walk.name())).usual_velocity().z;
        assert!((speed / WALK - 1.0).abs() < 0.12, "{}: {speed}", walk.name());
    }
}

/// On the spot, with stiff legs that swing as far one way as the other, under hips that `bounce` by so many centimetres.
fn pendulum(name: &str, bounce: f32) -> Motion {
    /// The columns of the pitch of the left and right thighs.
    const THIGHS: [usize; 2] = [47, 59];
    spoilt("walk", name, |frames, _| {
        let (period, height) = ((frames.len() - 1) as f32, frames[0][1]);
        for (at, frame) in frames.iter_mut().enumerate() {
            let swing = libm::sinf(at as f32 / period * std::f32::consts::TAU);
            frame.fill(0.0);
            frame[1] = height + bounce * swing * swing;
            (frame[THIGHS[0]], frame[THIGHS[1]]) = (30.0 * swing, -30.0 * swing);
        }
    })
}

#[test]
fn a_named_gait_whose_feet_keep_to_no_floor_still_walks_ahead() {
    for bounce in [0.0, 35.0] {
        let database = Database::build(&[pendulum("Walk_Loop", bounce)]).unwrap();
        // Each foot sweeps back by a leg length in half a cycle of 1.1 s.
        let speed = database.usual_velocity().z;
        assert!(uses(&database) == [Use::Loop] && (1.4..2.8).contains(&speed), "{bounce}: {speed}");
    }
    for name in ["wiggle", "walk_backwards"] {
        assert!(!pendulum(name, 0.0).is_in_place(), "nothing says that `{name}` goes ahead");
    }
}

#[test]
fn a_pause_after_the_cycle_of_a_named_gait_is_left_out() {
    let drawn_out = |name| {
        spoilt("walk", name, |frames, _| {
            frames.iter_mut().for_each(|frame| frame[2] = 0.0);
            frames.extend(vec![frames[0].clone(); 100]);
        })
    };
    let walk = drawn_out("Beast_Walk");
    assert!(walk.is_in_place() && walk.frame_count() == take("walk").frame_count(), "{:?}", walk.findings());
    assert_eq!(drawn_out("shuffle").frame_count(), walk.frame_count() + 100);
}

#[test]
fn a_stance_that_is_keyed_unevenly_stays_one_stance() {
    // Time runs twice as fast in the middle of each stance, and slower between.
    let walk = spoilt("walk", "eased", |frames, _| {
        let source = |at: usize| at as f32 + 4.5 * libm::sinf(at as f32 / 33.0 * std::f32::consts::TAU);
        let between = |at: f32| {
            let [from, to] = [at.floor(), at.ceil()].map(|at| &frames[(at as usize).min(66)]);
            from.iter().zip(to).map(|(from, to)| from + (to - from) * at.fract()).collect()
        };
        *frames = (0..frames.len()).map(source).map(between).collect();
        frames.iter_mut().for_each(|frame| frame[2] = 0.0);
    });
    let lifts = |motion: &Motion| {
        let pairs = motion.channels().iter().flat_map(|channel| channel.contacts().windows(2));
        pairs.filter(|pair| pair[0] >= 1.0 && pair[1] < 1.0).count()
    };
    assert!(lifts(&walk) > 2, "the take is not uneven enough to tell");
    assert_eq!(lifts(&walk.closed().with_whole_stances()), 2);
}

#[test]
fn a_tightened_corner_moves_as_it_did_with_its_hips_nearer_its_travel() {
    let (loose, tight) = (take("corner"), take("corner").tightened(1.1));
    let stray = |motion: &Motion| {
        let strays = motion.hips().iter().map(|hips| (hips.position - motion.rest_hips()).with_y(0.0));
        strays.map(Vec3::length).fold(0.0, f32::max)
    };
    assert!(stray(&tight) < 0.6 * stray(&loose), "{} against {}", stray(&tight), stray(&loose));
    let gone = |motion: &Motion, frame: usize| {
        (motion.hips()[0].inverse() * motion.travel()[frame] * motion.hips()[frame]).position
    };
    assert!((0..loose.frame_count()).all(|frame| gone(&loose, frame).distance(gone(&tight, frame)) < 1e-3));
}

#[test]
fn a_body_moves_at_a_stand_whether_its_set_has_an_idle_a_pose_or_neither() {
    let mut plan = BodyPlan::default();
    (plan.legs, plan.arms) = (2, 2);
    let solver = Arc::new(Solver::new(&build_body(&plan).unwrap().rig));
    let pose = spoilt("stand", "idle", |frames, _| *frames = vec![frames[0].clone(); 30]);
    for stand in [Some(take("stand")), Some(pose), None] {
        let takes = Vec::from_iter(stand.into_iter().chain([take("walk")]));
        let moves = Moves::bind(Arc::new(Database::build(&takes).unwrap()), solver.clone()).unwrap();
        let pelvis = |time: f64| {
            let mut posture = Posture::rest(solver.rig());
            moves.sample_stand(time, &mut posture);
            posture.pelvis.position
        };
        let furthest = (0..8).map(|second| pelvis(second.into()).distance(pelvis(0.0))).fold(0.0, f32::max);
        assert!((0.005..0.05).contains(&furthest), "{}: {furthest}", takes[0].name());
    }
}

#[test]
fn its_file_gives_the_same_database_and_no_other_file_gives_any() {
    let database = whole_set();
    let mut bytes = database.to_bytes();
    assert!(Database::from_bytes(&bytes) == Ok(database));
    assert_eq!(Database::from_bytes(&bytes[..bytes.len() - 1]), Err(DatabaseError::Damaged));
    assert_eq!(Database::from_bytes(&bytes[1..]), Err(DatabaseError::NotADatabase));
    bytes[8] = 9;
    assert_eq!(Database::from_bytes(&bytes), Err(DatabaseError::Version(9)));
}
