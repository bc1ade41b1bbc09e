//! Ids, orders and events.

use std::sync::Arc;
use std::thread;

use glam::{DVec3, Vec3};
use legwork_autorig::{BodyPlan, build_body};
use legwork_ragdoll::Physicalize;
use legwork_stage::{Entrance, Event, Facing, MoverKind, Notice, Order, Stage, Status, Threads, Trip, Way};
use legwork_surface::{LevelBuilder, PartSettings};

use crate::{go_to, news, pelvis, play, yard};

/// Two threads, of which one takes the odd jobs.
struct Pair;

impl Threads for Pair {
    fn run(&self, count: usize, job: &(dyn Fn(usize) + Sync)) {
        thread::scope(|scope| {
            scope.spawn(|| (1..count).step_by(2).rev().for_each(job));
            (0..count).step_by(2).for_each(job);
        });
    }
}

/// A floor with no scene and no actors, and a spider to cast.
fn bare(threads: Option<Arc<dyn Threads>>) -> Stage {
    let mut floor = LevelBuilder::new();
    floor.add_box(DVec3::NEG_Y * 0.1, DVec3::new(30.0, 0.2, 30.0), PartSettings::default());
    let mut stage = Stage::on_level(Arc::new(floor.build().unwrap()), threads).unwrap();
    stage.add_character("spider", build_body(&BodyPlan::default()).unwrap()).unwrap();
    stage
}

fn spider(name: &str, at: Vec3) -> Entrance {
    Entrance::new(name, "spider", at)
}

#[test]
fn an_id_outlasts_removals_and_is_never_given_again() {
    let mut stage = bare(None);
    let [a, b, c] = [-4.0, 0.0, 4.0].map(|x| stage.add(spider(&format!("at {x}"), Vec3::X * x)).unwrap());
    stage.step();
    assert_eq!(stage.events().collect::<Vec<_>>(), [a, b, c].map(|id| (id, Event::Appeared)));
    stage.remove(a).unwrap();
    stage.remove(c).unwrap();
    let d = stage.add(spider("at 4", Vec3::X * 4.0)).unwrap();
    assert!(![a, b, c].contains(&d) && stage.find("at 4") == Some(d));
    assert!(stage.actor(c).is_none() && stage.remove(c).is_err() && stage.order(a, Order::Stop).is_err());
    stage.step();
    assert_eq!(stage.actor(b).unwrap().name(), "at 0");
    assert_eq!(stage.events().collect::<Vec<_>>(), [(d, Event::Appeared)]);
    assert!(
        stage.add(Entrance::new("e", "spyder", Vec3::ZERO)).unwrap_err().render(false).contains("`spider`")
    );
}

#[test]
fn a_chaser_comes_up_to_its_target_and_stops_when_that_is_removed() {
    let mut stage = bare(None);
    let [prey, hunter] = [6.0, -3.0].map(|z| stage.add(spider("spider", Vec3::Z * z)).unwrap());
    let mut chase = Trip::new(Way::Chase { actor: prey, distance: Some(3.0) });
    chase.speed = Some(1.5);
    assert!(stage.order(prey, Order::Go(chase.clone())).is_err());
    stage.order(hunter, Order::Go(chase)).unwrap();
    assert!(play(&mut stage, 7).contains(&(hunter, Event::Arrived)));
    assert!((stage.actor(hunter).unwrap().root().position.z - 3.0).abs() < 0.7);

    stage.order(prey, Order::Teleport { point: Vec3::X * 12.0, heading: None }).unwrap();
    play(&mut stage, 2);
    assert_eq!(stage.actor(hunter).unwrap().status(), Status::Moving);
    stage.remove(prey).unwrap();
    play(&mut stage, 2);
    assert_eq!(stage.actor(hunter).unwrap().status(), Status::Arrived);
}

#[test]
fn an_emitted_actor_waits_for_its_time_and_then_for_room() {
    let mut stage = bare(None);
    let first = stage.add(spider("first", Vec3::ZERO)).unwrap();
    let [near, far] = [0.0, 8.0].map(|x| {
        let mut entrance = spider("later", Vec3::X * x);
        entrance.wait = Some(1.5);
        stage.add(entrance).unwrap()
    });
    assert_eq!(play(&mut stage, 1), [(first, Event::Appeared)]);
    assert_eq!(play(&mut stage, 1), [(far, Event::Appeared)]);
    stage.remove(first).unwrap();
    assert_eq!(play(&mut stage, 1), [(near, Event::Appeared)]);
}

#[test]
fn one_that_only_played_is_baked_for_and_arrives_on_every_mover() {
    let (mut stage, man) = yard("");
    assert_eq!(news(&mut stage, 1), [Event::Appeared]);
    assert!(stage.actors()[0].nav().is_none() && stage.actors()[0].status() == Status::Playing);
    stage.order(man, go_to(Vec3::new(2.0, 0.0, 4.0))).unwrap();
    assert_eq!(news(&mut stage, 8), [Event::Arrived]);
    for (mover, goal) in [
        (MoverKind::Gait, Vec3::new(-1.0, 0.0, 4.0)),
        (MoverKind::Flight, Vec3::new(-1.0, 4.0, -2.0)),
        (MoverKind::Moves, Vec3::new(3.0, 0.0, 1.0)),
        (MoverKind::Clips, Vec3::new(1.0, 0.0, -3.0)),
    ] {
        stage.order(man, Order::Mover(mover)).unwrap();
        stage.order(man, go_to(goal)).unwrap();
        assert_eq!(news(&mut stage, 12), [Event::MoverChanged(mover), Event::Arrived]);
        let miss = pelvis(&stage.actors()[0]) - goal;
        assert!(miss.with_y(0.0).length() < 0.3 && miss.y.abs() < 1.2, "{mover:?} misses by {miss}");
    }
    stage.order(man, Order::Release).unwrap();
    let footfalls = play(&mut stage, 3);
    assert_eq!(stage.actors()[0].status(), Status::Playing);
    assert!([0, 1].iter().all(|&leg| footfalls.contains(&(man, Event::Footfall(leg)))));
}

#[test]
fn a_refused_order_changes_no_bit() {
    let run = |is_pestered: bool| {
        let mut stage = bare(None);
        let id = stage.add(spider("spider", Vec3::ZERO)).unwrap();
        stage.order(id, Order::Go(Trip::new(Way::Wander(4.0)))).unwrap();
        play(&mut stage, 1);
        let (mut limp, mut gait) = (Physicalize::default(), stage.actors()[0].gait().clone());
        (limp.nodes, gait.offsets) = (vec![usize::MAX], Some(vec![0.0]));
        let orders = [
            go_to(Vec3::NAN),
            Order::Speed(-1.0),
            Order::Face(Facing::Sidle(f32::NAN)),
            Order::Teleport { point: Vec3::INFINITY, heading: None },
            Order::Mover(MoverKind::Clips),
            Order::Mover(MoverKind::Moves),
            Order::Play(yard("").0.actors()[0].routine().unwrap().clone()),
            Order::Gait(gait),
            Order::LoseLeg(99),
            Order::GoLimp(limp),
            Order::GetUp(f32::NAN),
        ];
        for order in orders.into_iter().filter(|_| is_pestered) {
            assert!(stage.order(id, order.clone()).is_err(), "{order:?}");
        }
        play(&mut stage, 6);
        stage.digest()
    };
    assert_eq!(run(true), run(false));
}

#[test]
fn a_scenes_refused_order_is_an_event_and_a_warning_and_a_dead_end_is_an_event() {
    // It is sent under the floor, where clips cannot hang.
    let (mut stage, man) = yard("mover = 'gait'\nat = [0, -0.5, 0]\nchange = [{ at = 0.5, mover = 'clip' }]");
    let events = news(&mut stage, 1);
    assert!(
        matches!(&events[..], [Event::Appeared, Event::Refused(cause)] if cause.contains("too steep")),
        "{events:?}"
    );
    let notices = stage.take_notices();
    let is_it = |text: &str| text.contains("`man` refused an order at 0.50 s: clips keep a body upright");
    assert!(matches!(notices.last(), Some(Notice::Warning(text)) if is_it(text)), "{notices:?}");
    assert_eq!(stage.actors()[0].mover(), MoverKind::Gait);

    let mut trip = Trip::new(Way::Visit(vec![Vec3::Y]));
    trip.max_slope = Some(0.5);
    stage.order(man, Order::Go(trip)).unwrap();
    let events = news(&mut stage, 3);
    assert!(matches!(events[..], [Event::Blocked(_)]), "{events:?}");
}

#[test]
fn orders_give_the_same_digest_and_events_on_one_thread_and_two() {
    let run = |threads: Option<Arc<dyn Threads>>| {
        let mut stage = bare(threads);
        let place = |index: usize| {
            Vec3::new((index % 6) as f32, 0.0, (index / 6) as f32) * 4.0 - Vec3::new(10.0, 0.0, 10.0)
        };
        let ids: Vec<_> =
            (0..36).map(|index| stage.add(spider(&index.to_string(), place(index))).unwrap()).collect();
        let mut chase = Trip::new(Way::Chase { actor: ids[35], distance: None });
        (chase.guide, chase.guide_widths) = (vec![Vec3::X * -6.0, Vec3::X * 6.0], [6.0; 2]);
        assert!(stage.order_all(&ids[..20], &Order::Go(chase)).is_empty());
        assert!(stage.order_all(&ids[20..], &Order::Go(Trip::new(Way::Wander(5.0)))).is_empty());
        let mut events = play(&mut stage, 1);
        stage.remove(ids[3]).unwrap();
        stage.order(ids[17], Order::GoLimp(Physicalize::default())).unwrap();
        stage.order(ids[33], Order::Mover(MoverKind::Flight)).unwrap();
        events.extend(play(&mut stage, 1));
        stage.order(ids[17], Order::GetUp(0.5)).unwrap();
        events.extend(play(&mut stage, 1));
        assert!([Event::WentLimp, Event::GotUp].into_iter().all(|event| events.contains(&(ids[17], event))));
        (stage.digest(), events)
    };
    assert_eq!(run(None), run(Some(Arc::new(Pair))));
}

#[test]
fn a_flight_that_cannot_take_off_is_left_out_whole_and_a_later_one_is_flown() {
    let changes = "{ at = 1, fly = { to = [[0, 1, -4]] } }, { at = 9, fly = { to = [[0, 4, 10]] } }";
    let roof = "[[level]]\nbox = [8, 0.2, 8]\nat = [0, 1.9, 0]";
    let (mut stage, _) = yard(&format!(
        "mover = 'gait'\nwalk = {{ to = [[0, 0, 7]], speed = 1.2 }}\nchange = [{changes}]\n{roof}"
    ));
    let events = news(&mut stage, 8);
    assert!(matches!(events[..], [Event::Appeared, Event::Refused(_), Event::Arrived]), "{events:?}");
    assert!(pelvis(&stage.actors()[0]).z > 6.5);
    news(&mut stage, 4);
    assert_eq!(stage.actors()[0].mover(), MoverKind::Flight);
}

#[test]
fn a_limit_on_slopes_outlasts_a_flight() {
    let changes = "{ at = 1, fly = { to = [[0, 2, 4], [3, 2, 4]] } }, { at = 2, mover = 'gait' }";
    let wall = "[[level]]\nbox = [16, 5, 0.2]\nat = [0, 2.5, 5.3]";
    let (mut stage, _) = yard(&format!(
        "mover = 'gait'\nwalk = {{ to = [[0, 0, 1]], max_slope = 45 }}\nchange = [{changes}]\n{wall}"
    ));
    news(&mut stage, 14);
    let man = &stage.actors()[0];
    assert!(man.mover() == MoverKind::Gait && (man.root().rotation * Vec3::Y).y > 0.9, "{:?}", man.root());
}
