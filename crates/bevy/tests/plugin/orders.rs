//! Components and commands as orders.

use bevy::prelude::*;
use legwork_bevy::prelude::*;
use legwork_bevy::stage::Event;
use legwork_bevy::{Happened, Physicalize, Status};

use crate::support::Game;

#[test]
fn a_steered_actor_takes_the_wanted_velocity_and_its_go_waits() {
    let mut game = Game::new();
    game.floor();
    let steer = Steer { velocity: Vec3::X * 1.2, ..default() };
    let spider =
        game.enter("spider.glb", (Transform::from_xyz(-3.0, 0.0, 0.0), steer, Go::to(Vec3::Z * 2.0)));
    game.play(2.0);
    let before = game.at(spider);
    game.play(1.0);
    assert!((game.at(spider) - before).distance(steer.velocity) < 0.15, "{}", game.at(spider) - before);

    game.entity(spider).insert(Steer::default());
    game.play(1.5);
    assert_eq!((game.member(spider).planted(), game.said::<Arrived>()), (&[true; 8][..], &[][..]));
    game.entity(spider).remove::<Steer>();
    game.arrive(spider, 8);
    assert!(game.at(spider).distance(Vec3::Z * 2.0) < 0.2);
}

#[test]
fn a_chaser_waits_for_its_quarry_and_stops_when_that_is_despawned() {
    let mut game = Game::new();
    game.floor();
    let quarry = game.spawn(Transform::from_xyz(3.5, 0.0, 3.5));
    let chaser =
        game.enter("spider.glb", (Transform::from_xyz(-3.0, 0.0, -3.0), Go::chase(quarry).at_speed(1.5)));
    game.play(0.5);
    assert!(game.at(chaser).distance(Vec3::new(-3.0, 0.0, -3.0)) < 0.2);
    let model = game.model("spider.glb");
    game.entity(quarry).insert((model, Actor::default()));
    game.until(|game| game.has_entered(quarry));
    game.play(2.0);
    assert!(game.at(chaser).x > -2.0 && game.member(chaser).status() == Status::Moving);
    game.entity(quarry).despawn();
    game.play(0.5);
    assert_eq!((game.member(chaser).status(), game.said::<Refused>()), (Status::Arrived, &[][..]));
}

#[test]
fn commands_are_obeyed_or_refused_and_removing_a_go_stops_it() {
    let mut game = Game::new();
    let floor = game.floor();
    let spider = game.enter("spider.glb", Go::to(Vec3::Z * 4.0));
    game.play(0.5);
    game.entity(spider).remove::<Go>();
    game.play(1.5);
    assert!(game.at(spider).z < 1.0 && game.member(spider).planted() == [true; 8]);

    game.order(spider, Order::GoLimp(Physicalize::default()));
    game.play(0.3);
    assert!(game.said::<Happened>().iter().any(|it| (it.actor, &it.event) == (spider, &Event::WentLimp)));
    assert!(game.misfit(spider) < 1e-4);

    game.order(spider, Order::LoseLeg(99));
    game.order(floor, Order::Stop);
    game.entity(spider).insert(Go::to(Vec3::NAN));
    game.play(0.1);
    assert_eq!(
        game.said::<Refused>().iter().map(|it| it.entity).collect::<Vec<_>>(),
        [floor, spider, spider]
    );
}

#[test]
fn an_actor_takes_off_when_its_mover_is_set_and_a_number_that_is_not_finite_is_refused_once() {
    let mut game = Game::new();
    game.floor();
    let (spider, goal) = (game.enter("spider.glb", ()), Vec3::new(2.0, 3.0, 0.0));
    game.entity(spider).insert((Actor { mover: Some(MoverKind::Flight), ..default() }, Go::to(goal)));
    game.arrive(spider, 10);
    assert!(game.at(spider).y > 2.0 && game.misfit(spider) < 1e-4, "{}", game.at(spider));

    game.entity(spider)
        .insert((Transform::from_translation(Vec3::NAN), Steer { velocity: Vec3::NAN, ..default() }));
    game.play(0.2);
    assert!(game.said::<Refused>().len() == 2 && game.at(spider).is_finite(), "{:?}", game.said::<Refused>());
}
