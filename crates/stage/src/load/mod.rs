//! From files to what a simulation needs, in steps: the scene, then its level, characters and
//! motions, then the routines and the bakes.
//!
//! Each step is a function of one part of the scene, which compares by value, and of the files it
//! reads through the host. So a step whose part and files are unchanged need not run again, and
//! a [`Memo`](crate::Memo) sees to that.

mod base;
mod character;
mod doubts;
mod level;
mod motion;
mod moves;
mod nav;
mod role;
mod routine;
mod seam;
mod style;
mod template;
mod variant;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;
use std::sync::Arc;

use legwork_autorig::Character;
use legwork_formats::Loaded;
use legwork_nav::NavVolume;
use legwork_scene::{Actor, Scene, Source};
use legwork_surface::Level;

pub(crate) use base::{Base, Note, stamp};
pub use character::load_character;
pub(crate) use character::load_character_with_meshes;
pub(crate) use level::Prop;
pub(crate) use motion::without_armature;
pub use motion::{ClipFile, MOTION_EXTENSION, MotionOptions, load_motion};
pub use moves::{MovesJob, load_moves};
pub(crate) use nav::Bakes;
pub use nav::{Bake, BakeJob, Baked};
pub(crate) use role::Role;
pub(crate) use routine::{first_mover, mover_named, set_limb_mode, unused_shapes};
pub use template::Template;
pub(crate) use variant::Variant;

use crate::error::{self, Error, Result};
use crate::host::Host;
use crate::text::read_text;

/// What is given in place of a scene by mistake: its extensions, its kind, and what to do with it.
const NOT_SCENES: [(&[&str], &str, &str); 3] = [
    (
        &["bvh", "vrma", MOTION_EXTENSION],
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

/// A scene with its files loaded, before anything is baked or placed. Clones share what is large.
#[derive(Clone)]
pub struct Assets {
    pub(crate) scene: Scene,
    pub(crate) level: Arc<Level>,
    /// The scene's loose parts, in its order.
    pub(crate) props: Vec<Prop>,
    /// The characters that some actor uses, by name.
    pub(crate) roles: BTreeMap<String, Arc<Role>>,
    /// For each of the scene's `actors`, the sizes that its members come in, with what they play.
    pub(crate) variants: Vec<Vec<Variant>>,
    pub(crate) styles: style::Styles,
    pub(crate) base: Option<Arc<Base>>,
}

impl Assets {
    /// Reads the scene at `path` and every file that its level and its actors use.
    pub fn load(path: impl AsRef<Path>, host: &dyn Host) -> Result<Self> {
        let scene = read_scene(path.as_ref(), host)?;
        let used: BTreeSet<&String> = scene.actors.iter().map(|actor| &*actor.character).collect();
        let walking = scene.actors.iter().filter(|actor| actor.goes_on_foot());
        let walking: BTreeSet<&String> = walking.map(|actor| &*actor.character).collect();
        let mut sets = moves::Sets::default();
        let load = |name: &String| {
            let (entry, walks) = (&scene.characters[name], walking.contains(name));
            let moves = sets.load(name, &entry.moves, host)?;
            let make = |host: &dyn Host| Role::load(entry, walks, moves.clone(), host);
            let key = (entry.clone(), walks, moves.clone());
            Ok((name.clone(), host.reuse(&format!("character `{name}`"), key, make)?))
        };
        let level = host.reuse("level", scene.level.clone(), |host| level::load_level(&scene.level, host));
        let stage = error::both(level, error::all(used.into_iter().map(load)));
        let ((set, roles), motions) = error::both(stage, routine::load_motions(&scene, host))?;
        let roles: BTreeMap<_, _> = roles.into_iter().collect();
        let usual = routine::load_routines(&scene, &roles, &motions, host)?;
        let variants = error::all(
            scene
                .actors
                .iter()
                .zip(usual)
                .map(|(entry, usual)| variant::load_variants(&scene, entry, usual, &motions, host)),
        )?;
        let styles = style::measure_styles(&scene, &roles, &motions)?;
        let (level, props) = (set.level.clone(), set.props.clone());
        let mut assets = Self { scene, level, props, roles, variants, styles, base: None };
        assets.base =
            assets.scene.base.as_ref().map(|path| Base::load(path, &assets, host)).transpose()?.map(Arc::new);
        doubts::warn_of(&assets, host);
        Ok(assets)
    }

    /// A level, in a scene that has nothing but defaults.
    pub(crate) fn of_level(level: Arc<Level>) -> Result<Self> {
        let scene = Scene::parse(&Source::new(Path::new("stage"), "duration = 0"))?;
        Ok(Self {
            scene,
            level,
            props: Vec::new(),
            roles: BTreeMap::new(),
            variants: Vec::new(),
            styles: BTreeMap::new(),
            base: None,
        })
    }

    /// Fails if the name of `path` shows that it is no scene, as [`Self::load`] would.
    pub fn check_name(path: &Path) -> Result<()> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        if let Some((_, kind, help)) =
            NOT_SCENES.iter().find(|kind| kind.0.iter().any(|&end| extension == end))
        {
            return Err(
                Error::in_file(path, format!("this is {kind}, and a scene is a TOML file")).with_help(help)
            );
        }
        Ok(())
    }

    /// The scene, as it was written.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// All the parts of its level, as one. Those of a stage are as its last step left them.
    pub fn level(&self) -> &Arc<Level> {
        &self.level
    }

    /// The character of that name at its usual size, if some actor uses it.
    pub fn character(&self, name: &str) -> Option<&Arc<Character>> {
        self.roles.get(name).map(|role| &role.character)
    }

    /// The nav volumes that the scene needs: one for each size of actor that finds its own way.
    pub fn bake(&self, host: &dyn Host) -> Result<Vec<Arc<NavVolume>>> {
        Ok(Bakes::load(self, host)?.into_volumes())
    }

    pub(crate) fn role_of(&self, actor: &Actor) -> &Role {
        &self.roles[&*actor.character]
    }
}

/// The scene at `path`, with all that it includes.
fn read_scene(path: &Path, host: &dyn Host) -> Result<Scene> {
    Assets::check_name(path)?;
    let included = |path: &Path| read_text(path, host).map_err(|error| io::Error::other(error.to_string()));
    Ok(Scene::parse_with(&Source::new(path, &read_text(path, host)?), included)?)
}

/// Tells what had to be repaired in a file, and gives its contents.
fn accept<T>(loaded: Loaded<T>, host: &dyn Host) -> T {
    loaded.warnings.iter().for_each(|warning| host.warn(warning));
    loaded.value
}
