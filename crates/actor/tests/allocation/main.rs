//! A steady frame allocates nothing, path searches aside.

mod cast;

use allocation_counter::measure;
use glam::Vec3;
use legwork_actor::{Actor, Crowd, Errand, Mover, Player, Repertoire, Scratch, Steering, World};
use legwork_footing::Ground;
use legwork_matching::{Database, Moves};
use legwork_skeleton::{Frame, Pose};

use cast::DT;

fn moves() -> Mover {
    let database = Database::build(&["walk", "corner", "start_stop"].map(cast::take)).unwrap();
    let moves = Moves::bind(database.into(), cast::walk(1).mix.solver().clone()).unwrap();
    Mover::Moves { repertoire: Repertoire::new(moves, None).into() }
}

/// Frames in which buffers may still grow to their size.
const SETTLING: usize = 120;

#[test]
fn walkers_in_a_crowd_allocate_only_when_they_search() {
    const COUNT: usize = 12;
    let (yard, mut scratch) = (cast::yard(), Scratch::default());
    let (solver, mut actors) = cast::spiders(&yard, COUNT, &mut scratch);
    let (world, mut crowd) = (World::new(&yard.0, &yard.1), Crowd::default());
    let mut reports: Vec<_> = actors.iter().map(Actor::report).collect();
    let (mut solving, mut poses) = (legwork_posture::Scratch::default(), vec![Pose::default(); COUNT]);
    let mut searches = 0;
    for frame in 0..900 {
        let mut count = measure(|| crowd.update(&reports)).count_total;
        for (index, (actor, report)) in actors.iter_mut().zip(&mut reports).enumerate() {
            let way = actor.path().to_vec();
            let step = measure(|| {
                actor.step_among(&world, &crowd, index, DT, &mut scratch);
                *report = actor.report();
            });
            if actor.path() == way {
                count += step.count_total;
            } else {
                searches += 1;
            }
        }
        let solve = || solver.solve_batch(&mut solving, actors.iter().map(Actor::posture).zip(&mut poses));
        count += measure(solve).count_total;
        assert!(frame > 0 || count > 0, "the counter counts");
        assert!(frame < SETTLING || count == 0, "{count} allocations in frame {frame}");
    }
    assert!((1..10 * COUNT).contains(&searches), "{searches} steps were excused");
}

#[test]
fn an_eight_legged_walker_holds_no_more_as_time_goes_on() {
    let (yard, mut scratch) = (cast::yard(), Scratch::default());
    let (world, mut actor) =
        (World::new(&yard.0, &yard.1), cast::spiders(&yard, 1, &mut scratch).1.remove(0));
    for _ in 0..10 {
        (0..300).for_each(|_| actor.step(&world, DT, &mut scratch));
        let held = measure(|| drop(std::hint::black_box(Box::new(actor.clone())))).bytes_max;
        assert!((4096..=8192).contains(&held), "{held} bytes");
    }
}

#[test]
fn a_body_that_matches_its_moves_allocates_only_when_it_searches_for_a_way() {
    let ((level, nav), mover, mut scratch) = (cast::yard(), moves(), Scratch::default());
    let (world, errand) = (World::new(&level, &nav), Errand::wander(5.0, 1.4));
    let start = nav.snap(&level, &mover.agent(&errand), Vec3::Y * 0.1).unwrap();
    let mut actor = Actor::with_mover(&mover, errand, start, 1, &world, &mut scratch).unwrap();
    // Its buffers grow until it has made its first cut and its longest swing.
    (0..1200).for_each(|_| actor.step(&world, DT, &mut scratch));
    for frame in 0..600 {
        let way = actor.path().to_vec();
        let count = measure(|| actor.step(&world, DT, &mut scratch)).count_total;
        assert!(count == 0 || actor.path() != way, "{count} allocations in frame {frame}");
    }
}

#[test]
fn players_allocate_nothing_whether_steered_or_not() {
    let ((level, _), routine, mut scratch) = (cast::yard(), cast::walk(2), Scratch::default());
    let ground = Ground::Surface(&level);
    let mut players =
        [0.0, 0.4].map(|phase| Player::new(routine.clone(), Frame::IDENTITY, phase, ground, &mut scratch));
    let (mut solving, mut poses) = (legwork_posture::Scratch::default(), vec![Pose::default(); 2]);
    let mut run = |frames: usize| {
        for _ in 0..frames {
            players[0].step(ground, DT, &mut scratch);
            players[1].steer(&level, &Steering::along(Vec3::Z * 0.6), DT, &mut scratch);
            routine
                .mix
                .solver()
                .solve_batch(&mut solving, players.iter().map(Player::posture).zip(&mut poses));
        }
    };
    assert!(measure(|| run(SETTLING)).count_total > 0);
    assert_eq!(measure(|| run(300)).count_total, 0);
    assert!(players.iter().all(|player| player.root().position.length() > 2.0));
}
