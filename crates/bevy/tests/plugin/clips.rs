//! Clips of another skeleton, as assets.

use std::sync::Arc;

use bevy::mesh::morph::MorphWeights;
use bevy::prelude::*;
use legwork_bevy::prelude::*;
use legwork_model::ShapeOffsets;

use crate::support::{Game, body, glb, sample};

/// Keys that hold the right hand at this height over its shoulder, in arm lengths.
fn gesture(height: f32) -> String {
    let reach = format!("reach = [-0.5, {height}, 0.2]");
    format!(
        "format = 1\n[[channel]]\nname = 'right_arm'\nkeys = [{{ time = 0, {reach} }}, {{ time = 1, {reach} }}]"
    )
}

fn hand_height(game: &Game, person: Entity) -> f32 {
    let rig = &game.member(person).character().rig;
    let arm = rig.chains().iter().rfind(|chain| rig.nodes()[chain.node].name == "right_arm").unwrap();
    game.at(game.puppet(person).joint(*arm.joints.last().unwrap()).unwrap()).y
}

#[test]
fn a_clip_plays_above_a_walk_is_taken_up_when_saved_and_ends_when_removed() {
    let mut game = Game::new();
    game.floor();
    game.put("point.toml", gesture(0.7));
    let person = game.enter("person.glb", Go::wander(3.0));
    game.play(0.5);
    let hanging = hand_height(&game, person);
    let play = Play::new(game.load("point.toml"));
    game.entity(person).insert(play);
    game.until(|game| hand_height(game, person) > hanging + 0.8);
    assert_eq!(game.member(person).mover(), MoverKind::Gait);

    game.edit("point.toml", gesture(-0.1));
    game.until(|game| hand_height(game, person) < hanging + 0.65);
    game.play(1.0);
    assert!(hand_height(&game, person) > hanging + 0.3);
    game.entity(person).remove::<Play>();
    game.play(1.5);
    assert!(hand_height(&game, person) < hanging + 0.15 && game.said::<Refused>().is_empty());
}

#[test]
fn a_walk_of_another_skeleton_goes_its_own_way_or_follows_a_go() {
    let mut game = Game::new();
    game.floor();
    game.put("walk.bvh", sample("motions/walk.bvh"));
    let person =
        game.enter("person.glb", (Play::new(game.load("walk.bvh")), Transform::from_xyz(0.0, 0.0, -3.0)));
    game.play(1.5);
    assert!(game.at(person).z > -2.0 && game.member(person).mover() == MoverKind::Clips);

    // It has needed no nav volume until now.
    game.entity(person).insert(Go::to(Vec3::X * 2.0));
    game.until(|game| !game.said::<Arrived>().is_empty());
    assert!(game.at(person).distance(Vec3::X * 2.0) < 0.3 && game.misfit(person) < 1e-4);

    game.entity(person).remove::<Play>().insert(Go::to(Vec3::X * 3.0));
    game.arrive(person, 6);
    assert_eq!((game.member(person).mover(), game.said::<Refused>()), (MoverKind::Gait, &[][..]));
}

#[test]
fn a_person_walks_by_moves_and_takes_up_a_change_of_them() {
    let mut game = Game::new();
    game.floor();
    let files = ["walk.bvh", "stand.bvh", "start_stop.bvh"];
    files.iter().for_each(|file| game.put(file, sample(&format!("motions/{file}"))));
    let moves = Moves(files.map(|file| game.load(file)).into());
    let person = game.enter("person.glb", (moves, Go::to(Vec3::Z * 2.0)));
    game.arrive(person, 8);
    assert!(game.member(person).mover() == MoverKind::Moves && game.said::<Footfall>().len() >= 3);

    let id = game.puppet(person).id();
    game.edit("start_stop.bvh", sample("motions/run.bvh"));
    game.until(|game| game.puppet(person).id() != id);
    assert!(game.at(person).distance(Vec3::Z * 2.0) < 0.3 && game.said::<Refused>().is_empty());
}

#[test]
fn a_clip_that_cannot_be_played_is_refused_once_and_the_actor_walks_without_it() {
    let mut game = Game::new();
    game.floor();
    game.put("torn.bvh", "HIERARCHY\nROOT");
    game.put("walk.bvh", sample("motions/walk.bvh"));
    let unnamed = Play { take: Some("jig".into()), ..Play::new(game.load("walk.bvh")) };
    for (count, (play, word)) in
        [(Play::new(game.load("torn.bvh")), "torn.bvh"), (unnamed, "jig")].into_iter().enumerate()
    {
        let start = Transform::from_xyz(2.0 * count as f32, 0.0, 0.0);
        let go = Go::to(start.translation + Vec3::Z);
        let person = game.spawn((game.model("person.glb"), Actor::default(), start, play, go));
        game.until(|game| game.has_entered(person));
        game.arrive(person, 5);
        let refusals = &game.said::<Refused>()[count..];
        assert!(refusals.len() == 1 && refusals[0].cause.contains(word), "{refusals:?}");
    }

    game.edit("torn.bvh", sample("motions/walk.bvh"));
    game.until(|game| game.legwork().stage().unwrap().actors()[0].mover() == MoverKind::Clips);
}

#[test]
fn a_clip_drives_the_blend_shapes_that_it_names_and_leaves_the_rest_to_the_game() {
    let (mut game, mut model) = (Game::new(), body(2, 2));
    let mesh = Arc::make_mut(&mut model.meshes[0]);
    (mesh.shape_names, mesh.shape_weights) = (vec!["frown".into(), "smile".into()], vec![0.0; 2]);
    for primitive in &mut mesh.primitives {
        primitive.shapes =
            vec![ShapeOffsets::new(vec![glam::Vec3::Y * 0.01; primitive.positions.len()], Vec::new()); 2];
    }
    game.floor();
    game.put("face.glb", glb(&model));
    game.put("smile.toml", "format = 1\n[[shape]]\nname = 'smile'\nkeys = [{ time = 0, weight = 0.8 }, { time = 1, weight = 0.8 }]");
    let person = game.enter("face.glb", Play::new(game.load("smile.toml")));
    let mut weights = game.app.world_mut().query::<&mut MorphWeights>();
    weights.single_mut(game.app.world_mut()).unwrap().weights_mut()[0] = 0.3;
    game.play(0.5);
    assert!(
        Vec2::from_slice(weights.single(game.app.world()).unwrap().weights()).distance(Vec2::new(0.3, 0.8))
            < 1e-3
    );
    game.entity(person).remove::<Play>();
    game.play(2.0);
    assert!(
        Vec2::from_slice(weights.single(game.app.world()).unwrap().weights()).distance(Vec2::new(0.3, 0.0))
            < 1e-2
    );
}
