//! A legwork scene as an asset.

use std::io;
use std::path::Path;

use bevy::prelude::*;
use legwork_bevy::prelude::*;
use legwork_bevy::stage::Stage;
use legwork_formats::Files;

use crate::support::{Game, body, glb, sample};

const SCENE: &str = "duration = 2
    [[level]]
    box = [14, 0.2, 14]
    at = [0, -0.1, 0]
    [[level]]
    name = 'door'
    box = [1, 1, 0.2]
    at = [6, 0.5, 6]
    move = [{ to = [6, 2.5, 6], by = 1 }]
    [character.ant]
    model = '../models/ant.glb'
    leg_length = 0.8
    [character.man]
    build = { legs = 2, arms = 2, leg_length = 0.9 }
    moves = ['clips/*.bvh']
    [[actor]]
    name = 'ant'
    character = 'ant'
    count = 18
    spread = 5
    walk = { wander = 4 }
    [[actor]]
    name = 'man'
    character = 'man'
    at = [-6, 0, -6]
    walk = { to = [[-6, 0, 0]] }";

struct Memory;

impl Files for Memory {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        Ok(match path.extension().unwrap().to_str() {
            Some("glb") => glb(&body(6, 0)),
            Some("bvh") => sample("motions/walk.bvh"),
            _ => SCENE.into(),
        })
    }

    fn list(&self, _folder: &Path) -> io::Result<Vec<String>> {
        Ok(vec!["walk.bvh".into()])
    }
}

fn playing() -> Game {
    let mut game = Game::new();
    for file in ["scenes/yard.toml", "models/ant.glb", "scenes/clips/walk.bvh"] {
        game.put(file, Memory.read(Path::new(file)).unwrap());
    }
    game.app.insert_resource(CurrentScene(game.load("scenes/yard.toml")));
    game.until(|game| named(game, "man").is_some_and(|man| game.has_entered(man)));
    game
}

fn named(game: &Game, name: &str) -> Option<Entity> {
    game.legwork().entity(game.legwork().stage()?.find(name)?)
}

#[test]
fn a_scene_on_bevys_threads_gives_the_digest_of_the_stage_alone() {
    let mut game = playing();
    game.until(|game| game.has_entered(named(game, "ant.7").unwrap()));
    game.play(1.0);
    let (hosted, mut alone) =
        (game.legwork().stage().unwrap(), Stage::load("scenes/yard.toml", &Memory).unwrap());
    (0..hosted.frames_done()).for_each(|_| alone.step());
    assert_eq!(hosted.digest(), alone.digest());

    for name in ["man", "ant.7"] {
        let actor = named(&game, name).unwrap();
        assert!(game.misfit(actor) < 1e-4 && game.entity(actor).get::<Name>().unwrap().as_str() == name);
        assert_eq!(game.entity(actor).get(), Some(&Visibility::Inherited));
    }
    let mut places = game.app.world_mut().query::<(&Name, &Transform)>();
    let door = places.iter(game.app.world()).find(|it| it.0.as_str() == "part").unwrap().1.translation;
    assert!(door.distance(Vec3::new(6.0, 2.5, 6.0)) < 1e-4, "{door}");
}

#[test]
fn a_scene_starts_again_when_a_file_of_it_is_saved_and_leaves_nothing_when_it_ends() {
    let mut game = playing();
    let guest = game.enter("spider.glb", Transform::from_xyz(5.0, 0.0, -5.0));
    game.edit("models/ant.glb", glb(&body(4, 0)));
    game.until(|game| named(game, "ant.0").is_some_and(|ant| game.member(ant).planted().len() == 4));
    game.until(|game| game.has_entered(guest));
    assert_eq!(game.legwork().stage().unwrap().actors().len(), 20);

    game.entity(guest).despawn();
    game.app.world_mut().remove_resource::<CurrentScene>();
    game.play(0.1);
    assert_eq!(game.app.world_mut().query::<&Transform>().iter(game.app.world()).count(), 0);
    assert_eq!(game.app.world().resource::<Time<Fixed>>().timestep(), Time::<Fixed>::default().timestep());
}
