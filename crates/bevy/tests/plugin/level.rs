//! Meshes that come, move and go.

use bevy::prelude::*;
use legwork_bevy::prelude::*;
use legwork_model::{Instance, Mesh as ModelMesh, Model, Primitive};
use legwork_skeleton::{Joint, Skeleton};

use crate::support::{Game, RATE, glb};

const SLIPPERY: Level = Level { grip: false, cost: 1.0 };

#[test]
fn a_door_that_is_added_blocks_the_way_until_it_is_moved_or_removed() {
    let mut game = Game::new();
    game.block([0.0, -0.1, 0.0], [3.0, 0.2, 10.0]);
    let walk = |z: f32| Go { max_slope: Some(0.7), ..Go::to(Vec3::Z * z).at_speed(1.5) };
    let person = game.enter("person.glb", Transform::from_xyz(0.0, 0.0, -2.0));
    let door = game.block([0.0, 1.5, 0.0], [4.0, 3.0, 0.2]);
    game.entity(door).insert(SLIPPERY);
    for (goal, is_removed) in [(2.0, false), (-2.0, true)] {
        game.entity(door).insert(Transform::from_xyz(0.0, 1.5, 0.0));
        game.play(0.5);
        let before = game.said::<Blocked>().len();
        game.entity(person).insert(walk(goal));
        game.play(1.0);
        assert!(game.said::<Blocked>().len() == before + 1 && game.at(person).z * goal < 0.0);
        match is_removed {
            true => game.entity(door).despawn(),
            false => _ = game.entity(door).insert(Transform::from_xyz(0.0, 4.5, 0.0)),
        }
        game.arrive(person, 8);
        assert!((game.at(person).z - goal).abs() < 0.2);
    }
    assert_eq!(game.legwork().stage().unwrap().level().loose_parts().count(), 1);
}

#[test]
fn an_actor_rides_a_mesh_whose_parent_moves() {
    let mut game = Game::new();
    let (lift, deck) = (game.spawn(Transform::IDENTITY), game.block([0.0, -0.1, 0.0], [4.0, 0.2, 4.0]));
    game.entity(deck).insert(ChildOf(lift));
    let spider = game.enter("spider.glb", ());
    let (start, foot) = (game.at(spider), game.sole(spider, 0));
    for _ in 0..RATE {
        game.entity(lift).get_mut::<Transform>().unwrap().translation +=
            Vec3::new(1.0, 0.5, 0.0) / RATE as f32;
        game.app.update();
    }
    game.play(0.5);
    assert!((game.at(spider) - start).distance(Vec3::new(1.0, 0.5, 0.0)) < 0.05, "{}", game.at(spider));
    assert!((game.sole(spider, 0) - foot).distance(Vec3::new(1.0, 0.5, 0.0)) < 0.005);
}

#[test]
fn a_gltf_scene_is_a_level_at_any_scale_and_an_actor_waits_for_it() {
    let corners =
        [[-1.0, 1.0, -1.0], [-1.0, 1.0, 1.0], [1.0, 1.0, 1.0], [1.0, 1.0, -1.0]].map(glam::Vec3::from);
    let mut ground = Model::new(Skeleton::new(vec![Joint::new("ground", None, default())]).unwrap());
    let square = Primitive::new(corners.into(), vec![[0, 1, 2], [0, 2, 3]]);
    ground.meshes.push(ModelMesh::new("ground", vec![square]).into());
    ground.instances.push(Instance::new(0, 0, None));
    let mut game = Game::new();
    game.put("ground.glb", glb(&ground));

    // With no level it is refused, and enters once there is one.
    let spider = game.spawn((game.model("spider.glb"), Actor::default(), Transform::from_xyz(3.0, 2.2, 0.0)));
    game.until(|game| !game.said::<Refused>().is_empty());
    game.spawn((
        game.model("ground.glb"),
        Level::default(),
        Transform::from_scale(Vec3::new(-5.0, 2.0, 3.0)),
    ));
    game.until(|game| game.has_entered(spider));
    assert!(game.at(spider).distance(Vec3::new(3.0, 2.0, 0.0)) < 0.2, "{}", game.at(spider));
    assert_eq!(game.said::<Refused>().len(), 1);
}

#[test]
fn an_actor_that_comes_with_its_ground_starts_on_that() {
    let mut game = Game::new();
    game.floor();
    game.enter("spider.glb", ());
    let island = game.block([12.0, 2.9, 0.0], [4.0, 0.2, 4.0]);
    let spider = game.enter("spider.glb", Transform::from_xyz(12.0, 3.1, 0.0));
    assert!(game.at(spider).distance(Vec3::new(12.0, 3.0, 0.0)) < 0.2, "{}", game.at(spider));

    let mesh = game.entity(island).get::<Mesh3d>().unwrap().0.clone();
    let mut meshes = game.app.world_mut().resource_mut::<Assets<Mesh>>();
    meshes.insert(&mesh, Cuboid::new(6.0, 0.2, 4.0).into()).unwrap();
    game.play(0.1);
    assert_eq!(game.legwork().stage().unwrap().level().bounds().unwrap().1.x, 15.0);
}

#[test]
fn a_part_with_bad_numbers_is_refused_once_and_the_rest_stands() {
    let mut game = Game::new();
    game.floor();
    let spider = game.enter("spider.glb", ());
    let [lost, dear] = [game.block([f32::NAN, 0.0, 0.0], [1.0; 3]), game.block([4.0, 0.0, 0.0], [1.0; 3])];
    game.entity(dear).insert(Level { cost: -1.0, ..default() });
    game.entity(spider).insert(Go::to(Vec3::Z));
    game.arrive(spider, 5);
    let refused: Vec<_> = game.said::<Refused>().iter().map(|it| it.entity).collect();
    assert!(refused.len() == 2 && refused.contains(&lost) && refused.contains(&dear), "{refused:?}");
}
