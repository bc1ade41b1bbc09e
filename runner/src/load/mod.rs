//! From files to what a simulation needs, in stages: the scene, then its level, characters and
//! motions, then the routines and the bakes.
//!
//! Each stage is a function of one part of the scene, which compares by value, and of the files it
//! reads through [`Inputs`]. So a stage whose part and files are unchanged need not run again:
//! [`Inputs::stage`] sees to that.

mod character;
mod doubts;
mod level;
mod motion;
mod nav;
mod role;
mod routine;
mod seam;
mod variant;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;
use std::sync::Arc;

use legwork_formats::Loaded;
use legwork_nav::NavVolume;
use legwork_scene::{Actor, Scene, Source};
use legwork_surface::Level;

pub(crate) use character::{glob, load_character, load_character_with_meshes};
pub(crate) use motion::{ClipFile, MOTION_EXTENSION, MotionOptions, load_motion, without_armature};
pub(crate) use nav::Bake;
pub(crate) use role::Role;
pub(crate) use routine::{set_limb_mode, steps_by_clip, unused_shapes};
pub(crate) use variant::Variant;

use crate::console;
use crate::error::{self, Error, Result};
use crate::inputs::Inputs;

/// What is given in place of a scene by mistake: its extensions, its kind, and what to do with it.
const NOT_SCENES: [(&[&str], &str, &str); 3] = [
    (
        &["bvh", MOTION_EXTENSION],
        "a clip",
        "play it with `legwork retarget CLIP --to MODEL --out FILE`, or start a scene with `legwork new FILE`",
    ),
    (
        &["glb", "gltf", "vrm", "fbx"],
        "a model",
        "`legwork new FILE` writes a scene, in which it can be a character's `model` or a level's `mesh`",
    ),
    (&["obj"], "a mesh", "`legwork new FILE` writes a scene, in which it can be a level's `mesh`"),
];

/// A scene with its files loaded.
pub(crate) struct Assets {
    pub scene: Scene,
    pub level: Arc<Level>,
    /// The characters that some actor uses, by name.
    pub roles: BTreeMap<String, Arc<Role>>,
    /// For each of the scene's `actors`, the sizes that its members come in, with what they play.
    pub variants: Vec<Vec<Variant>>,
    /// For later stages, which read no input.
    stages: Inputs,
}

impl Assets {
    pub fn load(path: &Path, inputs: &Inputs) -> Result<Self> {
        let scene = read_scene(path, inputs)?;
        let used: BTreeSet<&String> = scene.actors.iter().map(|actor| &*actor.character).collect();
        let walking = scene.actors.iter().filter(|actor| actor.finds_its_way() && actor.fly.is_none());
        let walking: BTreeSet<&String> = walking.map(|actor| &*actor.character).collect();
        let load = |name: &String| {
            let (entry, walks) = (&scene.characters[name], walking.contains(name));
            let make = |inputs: &Inputs| Role::load(entry, walks, inputs);
            Ok((name.clone(), inputs.stage(&format!("character `{name}`"), (entry.clone(), walks), make)?))
        };
        let level =
            inputs.stage("level", scene.level.clone(), |inputs| level::load_level(&scene.level, inputs));
        let stage = error::both(level, error::all(used.into_iter().map(load)));
        let ((level, roles), motions) = error::both(stage, routine::load_motions(&scene, inputs))?;
        let roles: BTreeMap<_, _> = roles.into_iter().collect();
        let routines = routine::load_routines(&scene, &roles, &motions, inputs)?;
        let variants = error::all(scene.actors.iter().zip(routines).map(|(entry, routine)| {
            let usual = Variant { role: roles[&*entry.character].clone(), routine };
            variant::load_variants(&scene, entry, usual, &motions, inputs)
        }))?;
        let assets = Self { scene, level, roles, variants, stages: inputs.fresh() };
        doubts::warn_of(&assets);
        Ok(assets)
    }

    pub fn role_of(&self, actor: &Actor) -> &Role {
        &self.roles[&*actor.character]
    }
}

/// Fails if the name of `path` shows that it is no scene.
pub(crate) fn refuse_other_kinds(path: &Path) -> Result<()> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    if let Some((_, kind, help)) = NOT_SCENES.iter().find(|kind| kind.0.iter().any(|&end| extension == end)) {
        return Err(
            Error::in_file(path, format!("this is {kind}, and a scene is a TOML file")).with_help(help)
        );
    }
    Ok(())
}

/// The scene at `path`, with all that it includes.
fn read_scene(path: &Path, inputs: &Inputs) -> Result<Scene> {
    refuse_other_kinds(path)?;
    let included = |path: &Path| inputs.text(path).map_err(|error| io::Error::other(error.to_string()));
    Ok(Scene::parse_with(&Source::new(path, &inputs.text(path)?), included)?)
}

/// The characters of the actors that find their own way, on foot or in the air, and so need a bake.
pub(crate) fn walking_characters(scene: &Scene) -> BTreeSet<&String> {
    scene.actors.iter().filter(|actor| actor.finds_its_way()).map(|actor| &*actor.character).collect()
}

/// The nav volumes of a scene. Characters that need the same settings share one.
#[derive(Default)]
pub(crate) struct Bakes {
    pub distinct: Vec<Arc<Bake>>,
    by_role: BTreeMap<String, usize>,
}

impl Bakes {
    pub fn load(assets: &Assets) -> Result<Self> {
        let (Assets { scene, level, roles, .. }, mut bakes) = (assets, Self::default());
        for name in walking_characters(scene) {
            let role = &roles[name];
            let settings = nav::settings_for(&scene.nav, level, role.nav_size());
            let shared = bakes.distinct.iter().position(|bake| bake.settings == settings);
            bakes.by_role.insert(name.clone(), shared.unwrap_or(bakes.distinct.len()));
            if shared.is_none() {
                // Without a spacing of the scene's own, it is the character's size that sets the cells.
                let cause = scene.nav.spacing.as_ref().map_or(&scene.characters[name].span, |key| &key.span);
                let bake = assets
                    .stages
                    .stage("nav", NavVolume::key(level, &settings), |_| nav::load_bake(level, settings));
                bakes.distinct.push(bake.map_err(|error| error.at(cause))?);
            }
        }
        Ok(bakes)
    }

    /// The bake of an actor's character, if it has one.
    #[cfg(feature = "viewer")]
    pub fn shared_by(&self, actor: &Actor) -> Option<&Arc<Bake>> {
        self.by_role.get(&*actor.character).map(|&index| &self.distinct[index])
    }

    pub fn of(&self, actor: &Actor) -> &Bake {
        &self.distinct[self.by_role[&*actor.character]]
    }
}

/// Shows what had to be repaired in a file, and gives its contents.
fn accept<T>(loaded: Loaded<T>) -> T {
    loaded.warnings.iter().for_each(console::warn);
    loaded.value
}
