//! What Bevy's own transforms show of a walk.

use std::sync::Arc;
use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use legwork_bevy::prelude::*;
use legwork_bevy::stage::{self, Entrance, Stage, Trip};

use crate::support::{Game, RATE};

const ON_THE_WALL: Vec3 = Vec3::new(0.0, 2.5, 2.9);

fn climber() -> (Game, Entity) {
    let mut game = Game::new();
    game.floor();
    game.block([0.0, 2.0, 3.0], [8.0, 4.0, 0.2]);
    let spider = game.enter("spider.glb", Go::to(ON_THE_WALL).at_speed(1.0));
    (game, spider)
}

#[test]
fn a_gltf_walks_up_a_wall_and_its_planted_feet_stay_put_between_steps_too() {
    let (mut game, spider) = climber();
    // A display that keeps no time with the fixed steps.
    game.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(1.0 / 144.0)));
    let (mut holds, mut slide, mut stances, mut last) =
        ([None::<(usize, Vec3)>; 8], 0.0f32, 0, game.at(spider));
    let (mut stills, mut longest) = (0, 0.0f32);
    for frame in 0..12 * 144 {
        game.app.update();
        let step = game.legwork().stage().unwrap().frames_done();
        for (leg, hold) in holds.iter_mut().enumerate() {
            let sole = game.sole(spider, leg);
            match hold {
                _ if !game.member(spider).planted()[leg] => *hold = None,
                // What is drawn is still coming down in the step that plants it.
                Some((since, place)) if step > *since + 1 => slide = slide.max(sole.distance(*place)),
                Some((_, place)) => *place = sole,
                None => (*hold, stances) = (Some((step, sole)), stances + 1),
            }
        }
        let moved = std::mem::replace(&mut last, game.at(spider)).distance(last);
        if (72..216).contains(&frame) {
            (stills, longest) = (stills + usize::from(moved == 0.0), longest.max(moved));
        }
        if !game.said::<Arrived>().is_empty() {
            break;
        }
    }
    println!("{stances} stances, which slide at most {slide} m");
    assert!(stances > 40 && slide < 0.002, "{stances} stances, {slide} m");
    assert!(stills == 0 && longest < 1.5 / 144.0, "{stills} frames stand still, and one goes {longest} m");
    assert!(game.at(spider).distance(ON_THE_WALL) < 0.2, "{}", game.at(spider));
    assert!(game.global(spider).up().dot(Vec3::NEG_Z) > 0.95);
    assert_eq!(game.said::<Arrived>().iter().map(|it| it.actor).collect::<Vec<_>>(), [spider]);

    let footfalls = game.said::<Footfall>();
    let on_wall = footfalls.iter().filter(|it| (it.position.z - 2.9).abs() < 0.02).count();
    let on_floor = footfalls.iter().filter(|it| it.position.y.abs() < 0.02).count();
    assert!(on_wall > 8 && on_floor > 8 && on_wall + on_floor >= footfalls.len(), "{footfalls:?}");
}

#[test]
fn components_give_the_digest_of_a_stage_that_is_driven_by_hand() {
    let (mut game, spider) = climber();
    game.play(3.0);
    let (hosted, member) = (game.legwork().stage().unwrap(), game.member(spider));

    let mut stage = Stage::on_level(hosted.level().clone(), None).unwrap();
    stage.add_character("spider", Arc::unwrap_or_clone(member.character().clone())).unwrap();
    // The plugin's stage has run empty, while it baked.
    stage.step_by(1.0 / RATE as f32);
    let id = stage.add(Entrance::new(member.name(), "spider", glam::Vec3::ZERO)).unwrap();
    let mut trip = Trip::new(stage::Way::Visit(vec![ON_THE_WALL.to_array().into()]));
    trip.speed = Some(1.0);
    stage.order(id, Order::Go(trip)).unwrap();
    (0..=3 * RATE).for_each(|_| stage.step_by(1.0 / RATE as f32));
    assert_eq!(hosted.digest(), stage.digest());
}

#[cfg(feature = "gizmos")]
#[test]
fn gizmos_draw_rigs_footholds_and_paths_each_when_asked() {
    use bevy::gizmos::{GizmoAsset, GizmoPlugin};

    let mut game = Game::with(|app| _ = app.add_plugins((GizmoPlugin, LegworkGizmoPlugin)));
    game.floor();
    game.enter("spider.glb", Go::to(Vec3::Z * 4.0));
    let mut drawn = |[rigs, footholds, paths]: [bool; 3]| {
        let mut store = game.app.world_mut().resource_mut::<GizmoConfigStore>();
        *store.config_mut::<LegworkGizmos>().1 = LegworkGizmos { rigs, footholds, paths, only: None };
        game.play(0.1);
        let assets = game.app.world().resource::<Assets<GizmoAsset>>();
        let points = assets.iter().flat_map(|(_, it)| it.buffer().strip_positions.clone());
        points.filter(|point| point.is_finite()).collect::<Vec<_>>()
    };
    assert!(drawn([true, false, false]).iter().filter(|joint| joint.y > 0.1).count() >= 24);
    let marks = drawn([false, true, false]);
    assert!(marks.len() >= 4 * 12 && marks.iter().all(|point| point.y.abs() < 0.03));
    assert!(drawn([false, false, true]).last().unwrap().z > 3.9);
    assert_eq!(drawn([false; 3]), []);
}
