//! Clips of any skeleton as assets, and the components that use them.

use std::sync::Arc;

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, AssetPath, LoadContext};
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use legwork_actor::Routine;
use legwork_stage::files::{ClipFile, MotionOptions};

use crate::figure::Figure;
use crate::host::{LogHost, SourceHost, absence};
use crate::jobs::{Attempt, Job, Store, explain};

/// The takes of a BVH, FBX, glTF, VRMA, motion or keyed TOML file, which play on any body. Whoever uses them takes up
/// a change of the file.
#[derive(Asset, TypePath)]
pub struct Clips(Arc<ClipFile>);

impl Clips {
    /// The name of each take; there is at least one.
    pub fn takes(&self) -> Vec<&str> {
        self.0.takes()
    }
}

/// Has an actor start, walk, run, turn and stop by every take of these files, by motion matching.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Component, Default)]
pub struct Moves(pub Vec<Handle<Clips>>);

/// Has an actor play one take, retargeted to its body. A walk follows the actor's [`Go`](crate::Go) or
/// [`Steer`](crate::Steer), and any other clip plays above its legs. With neither, it goes where the clip takes it.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Component, Default)]
pub struct Play {
    /// The file.
    pub clips: Handle<Clips>,
    /// By default, its first.
    pub take: Option<String>,
    /// What happens at its end.
    pub repeat: Repeat,
    /// How far into its loops an actor begins that enters with it, from 0 to 1.
    pub phase: f32,
}

impl Play {
    /// The first take of a file, in a loop.
    pub fn new(clips: Handle<Clips>) -> Self {
        Self { clips, ..default() }
    }
}

/// What happens at the end of a take.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Repeat {
    /// It starts again, with any jump at the seam closed.
    #[default]
    Loop,
    /// Only its best cycle is played, in a loop. It suits a captured walk.
    Cycle,
    /// It holds its last pose.
    Never,
}

#[derive(TypePath)]
pub(crate) struct ClipsLoader(AssetServer);

impl FromWorld for ClipsLoader {
    fn from_world(world: &mut World) -> Self {
        Self(world.resource::<AssetServer>().clone())
    }
}

impl AssetLoader for ClipsLoader {
    type Asset = Clips;
    type Settings = ();
    type Error = BevyError;

    async fn load(&self, _: &mut dyn Reader, _: &(), context: &mut LoadContext<'_>) -> Result<Clips> {
        let path: AssetPath = context.path().clone();
        let host = SourceHost::new(&self.0, &path);
        let file =
            ClipFile::open(path.path(), &MotionOptions::default(), &host).map_err(|it| explain(&it))?;
        host.watch(context).await;
        Ok(Clips(Arc::new(file)))
    }

    /// Any other file is loaded by the type of its handle, and so stays with the loader that Bevy has for it.
    fn extensions(&self) -> &[&str] {
        &["bvh", "motion", "vrma"]
    }
}

/// Each take is bound once to each figure.
#[derive(Resource, Default)]
pub(crate) struct Routines {
    bound: Store<(FigureId, AssetId<Clips>, Option<String>, Repeat), Arc<Routine>>,
}

/// The address of a figure. The weak pointer keeps any other from having it.
struct FigureId(std::sync::Weak<Figure>);

impl PartialEq for FigureId {
    fn eq(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0)
    }
}

impl Eq for FigureId {}

impl std::hash::Hash for FigureId {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.as_ptr().hash(state);
    }
}

#[derive(SystemParam)]
pub(crate) struct Library<'w> {
    clips: Res<'w, Assets<Clips>>,
    routines: ResMut<'w, Routines>,
    server: Res<'w, AssetServer>,
}

impl Library<'_> {
    pub fn file(&self, clips: &Handle<Clips>) -> Attempt<Arc<ClipFile>> {
        self.clips.get(clips).map(|clips| clips.0.clone()).ok_or_else(|| absence(&self.server, clips))
    }

    pub fn routine(&mut self, figure: &Arc<Figure>, play: &Play) -> Attempt<Arc<Routine>> {
        let (file, repeat) = (self.file(&play.clips)?, play.repeat);
        let key = (FigureId(Arc::downgrade(figure)), play.clips.id(), play.take.clone(), repeat);
        self.routines.bound.get(key, || {
            let (template, take) = (figure.template.clone(), play.take.clone());
            Job::start(move || {
                let mut options = MotionOptions::default();
                options.cycle = repeat == Repeat::Cycle;
                let motion = file.motion(file.choose(take.as_deref(), &LogHost)?, &options, &LogHost)?;
                template.routine(&motion, repeat != Repeat::Never)
            })
        })
    }

    /// Drops what was made from these files, or for a figure that is gone.
    pub fn forget(&mut self, clips: &[AssetId<Clips>]) {
        self.routines.bound.forget(|(figure, id, ..)| clips.contains(id) || figure.0.strong_count() == 0);
    }
}
