//! Entities that become actors, and cease to be.

use std::f32::consts::FRAC_PI_2;

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use legwork_bevy::prelude::*;
use legwork_skeleton::{Frame, Skeleton};

use crate::support::{Game, body, glb};

#[test]
fn actors_are_despawned_and_spawned_again_and_leave_nothing_behind() {
    let mut game = Game::new();
    game.floor();
    let keeper = game.enter("spider.glb", Transform::from_xyz(3.0, 0.0, -3.0));
    let count = |game: &mut Game| game.app.world_mut().query::<&Transform>().iter(game.app.world()).count();
    let (entities, mut ids) = (count(&mut game), Vec::new());
    for _ in 0..3 {
        let spider = game.enter("spider.glb", Go::to(Vec3::Z * 1.5).at_speed(1.5));
        game.arrive(spider, 4);
        assert!(game.at(spider).distance(Vec3::Z * 1.5) < 0.2 && !ids.contains(&game.puppet(spider).id()));
        ids.push(game.puppet(spider).id());
        game.entity(spider).despawn();
        // One that goes before it has entered.
        let fleeting = game.spawn((game.model("spider.glb"), Actor::default()));
        game.app.update();
        game.entity(fleeting).despawn();
        game.play(0.1);
        assert_eq!((game.legwork().stage().unwrap().actors().len(), count(&mut game)), (1, entities));
    }

    game.entity(keeper).remove::<Actor>();
    game.play(0.1);
    assert!(game.legwork().stage().unwrap().actors().is_empty() && !game.has_entered(keeper));
    game.entity(keeper).insert((Actor::default(), Go::to(Vec3::X * 3.0).at_speed(1.5)));
    game.arrive(keeper, 6);
    assert!(game.misfit(keeper) < 1e-4);
}

#[test]
fn joints_are_drawn_where_the_stage_has_them_whatever_the_files_units_axes_and_names_and_the_entitys_parents()
{
    let mut game = Game::new();
    game.floor();
    let mut odd = body(8, 0);
    odd.scale(100.0).unwrap();
    odd.place(Frame::new(glam::Vec3::new(40.0, 7.0, 0.0), glam::Quat::from_rotation_y(FRAC_PI_2))).unwrap();
    game.put("centimetres.glb", glb(&odd));
    let mut joints = body(6, 0).skeleton.joints().to_vec();
    joints.iter_mut().for_each(|joint| joint.name = "bone".into());
    let mut uneven = body(6, 0);
    joints[0].rest.scale = glam::Vec3::new(1.0, 1.002, 1.0);
    uneven.skeleton = Skeleton::new(joints).unwrap();
    game.put("uneven.glb", glb(&uneven));

    let carrier = Transform::from_xyz(-3.0, 1.0, 0.0).with_rotation(Quat::from_rotation_y(1.0));
    let carrier = game.spawn(carrier.with_scale(Vec3::splat(2.0)));
    let small = Transform::from_xyz(3.0, 0.0, 3.0).with_scale(Vec3::splat(0.01));
    let cases = [
        (game.enter("centimetres.glb", small), 1.0),
        (game.enter("centimetres.glb", Actor::with_leg_length(1.2)), 1.2),
        (game.enter("spider.glb", (ChildOf(carrier), Transform::from_scale(Vec3::splat(0.55)))), 1.1),
        (game.enter("uneven.glb", Transform::from_xyz(3.0, 0.0, -3.0)), 1.0),
    ];
    cases.iter().for_each(|case| _ = game.entity(case.0).insert(Go::wander(3.0)));
    game.play(1.0);
    for (case, (actor, wanted)) in cases.into_iter().enumerate() {
        let (length, misfit) = (game.member(actor).character().rig.leg_length().unwrap(), game.misfit(actor));
        assert!(
            (length / wanted - 1.0).abs() < 0.05 && misfit < 1e-4,
            "{case}: legs of {length} m, {misfit} m off"
        );
    }
}

#[test]
fn writing_its_transform_teleports_it_and_scaling_it_resizes_it() {
    let mut game = Game::new();
    game.floor();
    let spider = game.enter("spider.glb", Transform::from_rotation(Quat::from_rotation_y(-FRAC_PI_2)));
    game.play(0.1);
    assert!(game.global(spider).back().dot(Vec3::NEG_X) > 0.99);

    game.entity(spider)
        .insert(Transform::from_xyz(3.0, 0.4, 2.0).with_rotation(Quat::from_rotation_y(FRAC_PI_2)));
    for _ in 0..3 {
        game.app.update();
        assert!(game.at(spider).distance(Vec3::new(3.0, 0.0, 2.0)) < 0.1, "{}", game.at(spider));
        assert!(game.global(spider).back().dot(Vec3::X) > 0.99);
    }

    game.entity(spider).get_mut::<Transform>().unwrap().scale = Vec3::splat(1.25);
    game.until(|game| game.member(spider).character().rig.leg_length().unwrap() > 1.2);
    assert!(game.misfit(spider) < 1e-4 && game.at(spider).distance(Vec3::new(3.0, 0.0, 2.0)) < 0.2);
}

#[test]
fn a_model_that_is_saved_again_is_rigged_again_and_goes_on() {
    let mut game = Game::new();
    game.floor();
    let actor = game.enter("spider.glb", Go::to(Vec3::Z * 2.0));
    game.order(actor, Order::Speed(0.0));
    game.play(0.2);
    game.edit("spider.glb", glb(&body(6, 0)));
    game.until(|game| game.member(actor).planted().len() == 6);
    game.arrive(actor, 6);
    assert!(game.misfit(actor) < 1e-4 && game.legwork().stage().unwrap().actors().len() == 1);
}

#[test]
fn a_built_body_is_an_actor_with_no_file() {
    let mut game = Game::new();
    game.floor();
    let build = |mut bodies: Bodies| bodies.build(&BodyPlan::default()).unwrap();
    let model = game.app.world_mut().run_system_once(build).unwrap();
    let spider = game.spawn((model, Actor::default(), Go::to(Vec3::X)));
    game.until(|game| game.has_entered(spider));
    game.arrive(spider, 6);
    assert_eq!(game.member(spider).planted().len(), 8);
}

#[test]
fn what_cannot_be_an_actor_is_refused_once_with_the_cause() {
    let mut game = Game::new();
    game.floor();
    game.put("torn.glb", &glb(&body(8, 0))[..200]);
    let (spider, flat) = (game.model("spider.glb"), Transform::from_scale(Vec3::new(1.0, 0.5, 1.0)));
    let cases = [
        (game.spawn(Actor::default()), "WorldAssetRoot"),
        (game.spawn((Actor::default(), game.model("missing.glb"))), "missing.glb"),
        (game.spawn((Actor::default(), game.model("torn.glb"))), "torn.glb"),
        (game.spawn((Actor::default(), spider.clone(), flat)), "scale"),
        (game.spawn((Actor::with_leg_length(f32::NAN), spider.clone())), "NaN"),
        (game.spawn((Actor { rig: Some("../rig.toml".into()), ..default() }, spider)), "outside the assets"),
    ];
    game.until(|game| game.said::<Refused>().len() >= cases.len());
    game.play(0.2);
    for (entity, word) in cases {
        let causes: Vec<_> = game.said::<Refused>().iter().filter(|it| it.entity == entity).collect();
        assert!(causes.len() == 1 && causes[0].cause.contains(word), "{word}: {causes:?}");
    }
}

/// These have no textures, for which Bevy would need another feature.
#[test]
#[ignore = "needs the acceptance data"]
fn real_models_are_drawn_where_the_stage_has_them() {
    let mut game = Game::new();
    game.floor();
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data");
    let names = ["spider", "horse", "hexapod", "robot_expressive", "quad_bot"];
    let wild = ["ant_in_parts", "rat", "mannequiny"].map(|name| format!("wild/{name}.glb"));
    for file in names.map(|name| format!("characters/{name}.glb")).into_iter().chain(wild) {
        game.put(&file, std::fs::read(folder.join(&file)).unwrap());
        let actor = game.enter(&file, (Actor::with_leg_length(1.0), Go::to(Vec3::Z * 2.0)));
        game.play(1.0);
        let misfit = game.misfit(actor);
        game.arrive(actor, 8);
        assert!(misfit < 1e-3 && game.at(actor).z > 1.5, "{file}: {misfit} m off, at {}", game.at(actor));
        game.entity(actor).despawn();
    }
}
