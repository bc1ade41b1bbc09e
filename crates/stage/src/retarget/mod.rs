//! Clip files replayed on another skeleton.
//!
//! [`retarget`] does one take of one file. For many, load a [`Target`] once, have it
//! [`perform`](Target::perform) each take, and [`encode`](Target::encode) the animations together or apart.

mod animation;
mod target;
mod write;

use std::path::{Path, PathBuf};

use legwork_autorig::Hints;
use legwork_formats::Files;
use legwork_motion::Mode;

pub use animation::Animation;
pub(crate) use animation::root_joint;
pub use legwork_formats::OwnClips;
pub use target::{Performance, Target};
pub use write::Format;

use crate::error::Result;
use crate::host::{Host, Notice, PlainHost};
use crate::load::{ClipFile, MotionOptions};

/// How clips are retargeted. The defaults are those of `legwork retarget`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// How a clip is read, and which part of it is kept.
    pub clip: MotionOptions,
    /// A clip, motion file or keyed TOML file whose blend shapes are played too.
    pub shapes: Option<PathBuf>,
    /// The character's rig file.
    pub rig: Option<PathBuf>,
    /// Overrides for how the character is rigged.
    pub hints: Hints,
    /// The meshes to keep, by names in which `*` is any text; `!` before one leaves it out. None keeps all.
    pub meshes: Vec<String>,
    /// A mapping file: which channel drives which limb.
    pub mapping: Option<PathBuf>,
    /// Multiplies each step and the travel, from 0 to 10. `None` is the mapping's.
    pub stride: Option<f32>,
    /// How every leg, arm and wing replays. `None` chooses by limb.
    pub mode: Option<Mode>,
    /// Whether planted feet are pinned.
    pub foot_lock: bool,
    /// Whether limbs are kept out of the body.
    pub clearance: bool,
    /// Frames a second, from 1 to 1000. `None` is the clip's.
    pub rate: Option<f32>,
    /// Where the clip's travel goes.
    pub travel: Travel,
    /// What becomes of the character's own animations in a GLB file. By default a glTF character keeps them, after
    /// the new ones. Any other has them converted only for [`OwnClips::First`].
    pub own_clips: OwnClips,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            clip: MotionOptions::default(),
            shapes: None,
            rig: None,
            hints: Hints::default(),
            meshes: Vec::new(),
            mapping: None,
            stride: None,
            mode: None,
            foot_lock: true,
            clearance: true,
            rate: None,
            travel: Travel::AsRecorded,
            own_clips: OwnClips::default(),
        }
    }
}

/// Where a clip's travel goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Travel {
    /// The whole skeleton retraces the clip from where it began, moved by its topmost joint; in FBX, by a root on the ground.
    AsRecorded,
    /// The character stays at the origin.
    InPlace,
    /// The root joint alone travels, from the origin. A GLB or FBX file is given one if the character has none.
    OnRoot,
}

/// One take of the file at `clip` on the character at `to`, with the warnings and notes that arose.
pub fn retarget(
    clip: impl AsRef<Path>,
    to: impl AsRef<Path>,
    options: &Options,
    files: &dyn Files,
) -> Result<(Animation, Vec<Notice>)> {
    let (clip, to, plain) = (clip.as_ref(), to.as_ref(), PlainHost::new(files));
    let host: &dyn Host = &plain;
    let target = Target::load(to, options, host)?;
    if clip != to {
        target
            .character()
            .doubts
            .iter()
            .for_each(|doubt| host.note(format_args!("{}: {doubt}", to.display())));
    }
    let file = ClipFile::open(clip, &options.clip, host)?;
    let performance = target.perform(&file, file.choose(options.clip.take.as_deref(), host)?, host)?;
    Ok((target.animation(performance.name(), &performance), plain.into_notices()))
}
