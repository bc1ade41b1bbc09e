//! Scenes of people who play the shipped motions, and measures of how they moved.

use std::fmt::Write;
use std::fs;

use glam::Vec3;
use serde_json::Value as Json;

use crate::support::{Desk, Export, in_project, index};

const CAST: &str = "
[character.person]
build = { legs = 2, arms = 2 }

[character.centaur]
build = { legs = 4, arms = 2 }

[motion]
walk = { clip = 'walk.bvh', loop = true }
once = { clip = 'walk.bvh' }
run = { clip = 'run.bvh', loop = true }
wave = { clip = 'wave.toml' }
hug = { clip = 'hug.toml' }
";

/// Puts the left wrist in the middle of the chest.
const HUG: &str =
    "format = 1\n[[channel]]\nname = 'left_arm'\nkeys = [{ time = 0, reach = [-0.3, -0.4, 0.08] }]";

/// A scene at 30 frames a second, in the making. Its actors pass through each other.
pub struct Stage {
    text: String,
    actors: usize,
}

impl Stage {
    pub fn new(duration: f32) -> Self {
        Self { text: format!("duration = {duration}\nfps = 30\n{CAST}"), actors: 0 }
    }

    /// Adds whole tables.
    pub fn with(mut self, tables: &str) -> Self {
        writeln!(self.text, "{tables}").unwrap();
        self
    }

    /// Adds a person with these keys.
    pub fn actor(self, keys: &str) -> Self {
        self.actor_of("person", keys)
    }

    pub fn actor_of(mut self, character: &str, keys: &str) -> Self {
        writeln!(self.text, "[[actor]]\nname = 'a{}'\ncharacter = '{character}'\n{keys}", self.actors)
            .unwrap();
        self.actors += 1;
        self
    }

    pub fn desk(self) -> Desk {
        let desk = Desk::with(&self.text);
        for name in ["walk.bvh", "run.bvh", "wave.toml"] {
            desk.write(name, fs::read(in_project("scenes/motions").join(name)).unwrap());
        }
        desk.write("hug.toml", HUG);
        desk
    }

    pub fn run(self) -> Export {
        let desk = self.desk();
        desk.run(&[]);
        Export::of(&desk)
    }
}

/// Runs a scene of scenes/.
pub fn shipped(name: &str) -> Export {
    let desk = Desk::new();
    desk.succeeds(&["run", in_project(&format!("scenes/{name}.toml")).to_str().unwrap()]);
    Export::of(&desk)
}

impl Export {
    /// The model's joint of this name under an actor's node.
    pub fn named(&self, actor: &Json, name: &str) -> usize {
        let (skeleton, top) = (&self.model.skeleton, self.joint(&actor["node"]));
        let mut named = skeleton.named(name);
        named.find(|&joint| skeleton.ancestors(joint).any(|above| above == top)).expect(name)
    }

    /// Where an actor's joint is in the world.
    pub fn place(&self, actor: &Json, name: &str, frame: usize) -> Vec3 {
        self.matrices(frame)[self.named(actor, name)].translation.into()
    }
}

/// The first and last frame of each time that a leg was planted.
pub fn stances(actor: &Json, leg: usize) -> Vec<[usize; 2]> {
    let stances = actor["legs"][leg]["stance"].as_array().unwrap();
    stances.iter().map(|stance| [index(&stance[0]), index(&stance[1])]).collect()
}

/// For each frame and leg, the skin that moves with the leg's last joint or what hangs from it.
pub fn feet(export: &Export, actor: &Json) -> Vec<Vec<Vec<Vec3>>> {
    let (model, legs) = (&export.model, actor["legs"].as_array().unwrap());
    let resting = model.posed(model.skeleton.rest_matrices());
    let vertices_of = |leg: &Json| {
        let ankle = export.joint(leg["joints"].as_array().unwrap().last().unwrap());
        let is_foot = |joint| joint == ankle || model.skeleton.ancestors(joint).any(|above| above == ankle);
        let all = resting
            .iter()
            .enumerate()
            .flat_map(|(part, it)| (0..it.positions.len()).map(move |at| (part, at)));
        let share = |&(part, at): &(usize, usize)| {
            resting[part].movers(model, at).filter(|mover| is_foot(mover.0)).map(|mover| mover.1).sum::<f32>()
        };
        all.filter(|vertex| share(vertex) > 0.9).collect::<Vec<_>>()
    };
    let vertices: Vec<_> = legs.iter().map(vertices_of).collect();
    assert!(vertices.iter().all(|foot| !foot.is_empty()));
    let at = |frame| {
        let posed = model.posed(&export.matrices(frame));
        vertices
            .iter()
            .map(|foot| foot.iter().map(|&(part, at)| posed[part].positions[at]).collect())
            .collect()
    };
    (0..=export.last_frame()).map(at).collect()
}

/// The furthest that any foot slid in one stance, in metres. A foot rolls, so each frame counts what
/// the stillest point of its skin moved along the ground.
pub fn slide(export: &Export, actor: &Json) -> f32 {
    let feet = feet(export, actor);
    let step = |leg: usize, frame: usize| {
        let points = feet[frame][leg].iter().zip(&feet[frame + 1][leg]);
        points
            .map(|(from, to)| (to - from).with_y(0.0))
            .min_by(|a, b| a.length().total_cmp(&b.length()))
            .unwrap()
    };
    let slides = (0..feet[0].len()).flat_map(|leg| {
        let slid =
            move |[first, last]: [usize; 2]| (first..last).map(|frame| step(leg, frame).length()).sum();
        stances(actor, leg).into_iter().map(slid)
    });
    slides.reduce(f32::max).expect("no foot was planted")
}
