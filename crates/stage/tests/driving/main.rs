//! A stage that a host drives. One test program, so that it is linked once.

mod ahead;
mod detail;
mod falling;
mod limp;
mod orders;
mod rules;
mod steering;
mod styles;

use std::path::Path;
use std::{fs, io};

use glam::Vec3;
use legwork_formats::Files;
use legwork_stage::{ActorId, Event, Member, Order, Stage, Trip, Way};

const FPS: usize = 30;

/// A floor, and a person who has clips and moves to walk by, with these keys.
struct Yard(String);

impl Files for Yard {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if path.extension().is_some_and(|it| it == "bvh") {
            return fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../scenes/motions").join(path));
        }
        let scene = format!(
            "duration = 60\nfps = {FPS}
            character.person.build = {{ legs = 2, arms = 2 }}
            character.person.moves = ['walk.bvh', 'start_stop.bvh', 'stand.bvh']
            motion.walk = {{ clip = 'walk.bvh', loop = true }}
            [[level]]\nbox = [24, 0.2, 24]\nat = [0, -0.1, 0]
            [[actor]]\nname = 'man'\ncharacter = 'person'\nplay = [{{ motion = 'walk' }}]\n{}",
            self.0
        );
        Ok(scene.into())
    }
}

fn yard(keys: &str) -> (Stage, ActorId) {
    let stage = Stage::load("yard.toml", &Yard(keys.into())).unwrap();
    let man = stage.actors()[0].id();
    (stage, man)
}

fn go_to(goal: Vec3) -> Order {
    Order::Go(Trip::new(Way::Visit(vec![goal])))
}

fn pelvis(actor: &Member) -> Vec3 {
    (actor.root() * actor.pose().frames[actor.character().rig.pelvis()]).position
}

/// Steps for some seconds, and gives all that happened.
fn play(stage: &mut Stage, seconds: usize) -> Vec<(ActorId, Event)> {
    (0..seconds * FPS)
        .flat_map(|_| (stage.step_by(1.0 / FPS as f32), stage.events().collect::<Vec<_>>()).1)
        .collect()
}

/// The same, without footfalls.
fn news(stage: &mut Stage, seconds: usize) -> Vec<Event> {
    let events = play(stage, seconds).into_iter().map(|(_, event)| event);
    events.filter(|event| !matches!(event, Event::Footfall(_))).collect()
}
