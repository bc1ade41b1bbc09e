//! Motions, from clips in any format, motion files and keyed TOML.

use std::path::{Path, PathBuf};

use glam::Vec3;
use legwork_autorig::{Character, Hints};
use legwork_motion::{ConvertSettings, Motion};

use super::load_character;
use crate::error::{Error, Result};
use crate::host::Host;
use crate::text::read_source;

/// The extension of the files that `legwork convert` writes.
pub const MOTION_EXTENSION: &str = "motion";

/// How a file is turned into a motion. The default takes all of its first animation.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MotionOptions {
    /// The name of the animation, with or without its armature's.
    pub take: Option<String>,
    /// The rig file of the clip's own skeleton.
    pub rig: Option<PathBuf>,
    /// Overrides for how that skeleton is rigged.
    pub hints: Hints,
    /// The first and last time to keep, in seconds. `None` is that end of the motion.
    pub trim: [Option<f64>; 2],
    /// Whether to keep only the best cycle of what is left, with its seam closed.
    pub cycle: bool,
    /// `None` drops a clip's first frame only if it is an inserted T-pose.
    pub drop_first_frame: Option<bool>,
    /// Of the clip's floor above its resting feet, in metres. `None` finds it.
    pub floor_height: Option<f32>,
    /// Forwards, that a clip on the spot stands for, in metres a second. `None` infers it.
    pub ground_speed: Option<f32>,
    /// Whether it is wanted as a walk or a run, whatever its name.
    pub(crate) is_gait: bool,
}

/// The motion that `options` pick from the file at `path`. What was found on the way is told to the host.
pub fn load_motion(path: &Path, options: &MotionOptions, host: &dyn Host) -> Result<Motion> {
    let file = ClipFile::open(path, options, host)?;
    file.motion(file.choose(options.take.as_deref(), host)?, options, host)
}

/// A file that holds one or more takes.
pub struct ClipFile {
    pub(crate) path: PathBuf,
    contents: Contents,
}

enum Contents {
    Clips(Box<Character>),
    Motion(Box<Motion>),
}

impl ClipFile {
    /// Reads a clip in any format, a motion file or keyed TOML.
    pub fn open(path: &Path, options: &MotionOptions, host: &dyn Host) -> Result<Self> {
        let has = |wanted: &str| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(wanted));
        if has("toml") || has(MOTION_EXTENSION) {
            if options.rig.is_some() || options.hints != Hints::default() {
                return Err(Error::in_file(
                    path,
                    "it has no skeleton for a rig file, axes or a unit to apply to",
                ));
            }
            if options.floor_height.or(options.ground_speed).is_some() {
                return Err(Error::in_file(path, "its floor and its speed were settled when it was made"));
            }
            let motion = if has("toml") {
                Motion::from_keys(read_source(path, host)?).map_err(Error::in_text)?
            } else {
                let bytes = host.read(path).map_err(|cause| Error::in_file(path, cause))?;
                Motion::from_bytes(&bytes).map_err(|cause| Error::in_file(path, cause))?
            };
            return Ok(Self { path: path.to_owned(), contents: Contents::Motion(Box::new(motion)) });
        }
        Self::of(path, load_character(path, options.rig.as_deref(), options.hints.clone(), host)?, host)
    }

    /// The clips of a character that was read from `path`.
    pub(super) fn of(path: &Path, character: Character, host: &dyn Host) -> Result<Self> {
        if character.model.clips.is_empty() {
            return Err(Error::in_file(path, "it holds no animation"));
        }
        character.doubts.iter().for_each(|doubt| host.note(format_args!("{}: {doubt}", path.display())));
        Ok(Self { path: path.to_owned(), contents: Contents::Clips(Box::new(character)) })
    }

    /// The body that the takes were made on. A motion file or keyed TOML has none.
    pub fn character(&self) -> Option<&Character> {
        match &self.contents {
            Contents::Clips(character) => Some(character),
            Contents::Motion(_) => None,
        }
    }

    /// The name of each take; there is at least one.
    pub fn takes(&self) -> Vec<&str> {
        match &self.contents {
            Contents::Clips(character) => character.model.clips.iter().map(|clip| &*clip.name).collect(),
            Contents::Motion(motion) => vec![motion.name()],
        }
    }

    /// The index of the take of that name, or else of the first.
    pub fn choose(&self, wanted: Option<&str>, host: &dyn Host) -> Result<usize> {
        let takes = self.takes();
        let Some(wanted) = wanted else {
            if let [first, _, ..] = takes[..] {
                let (path, count) = (self.path.display(), takes.len());
                host.warn(format_args!(
                    "{path}: no take is named, so `{first}` is used, the first of {count}"
                ));
            }
            return Ok(0);
        };
        let unprefixed = || takes.iter().position(|take| without_armature(take) == wanted);
        takes.iter().position(|&take| take == wanted).or_else(unprefixed).ok_or_else(|| {
            Error::in_file(&self.path, format!("it has no take `{wanted}`"))
                .with_choices(wanted, takes.iter().map(|take| without_armature(take)))
        })
    }

    /// One take, converted, trimmed and closed as `options` say.
    pub fn motion(&self, take: usize, options: &MotionOptions, host: &dyn Host) -> Result<Motion> {
        let takes = self.takes();
        if take >= takes.len() {
            return Err(Error::in_file(&self.path, format!("it has no take {take}, counting from 0")));
        }
        let named = if takes.len() > 1 { format!("`{}`: ", takes[take]) } else { String::new() };
        let note = |remark: String| host.note(format_args!("{}: {named}{remark}", self.path.display()));
        let failure = |cause: String| Error::in_file(&self.path, format!("{named}{cause}"));
        let mut motion = match &self.contents {
            Contents::Motion(motion) => Motion::clone(motion),
            Contents::Clips(character) => {
                let clip = &character.model.clips[take];
                let mut settings = ConvertSettings::default();
                settings.drop_first_frame = options.drop_first_frame;
                settings.drop_pause = options.is_gait.then_some(true);
                settings.floor = options.floor_height;
                settings.in_place_velocity = options.ground_speed.map(|speed| Vec3::Z * speed);
                let motion = Motion::convert(&character.rig, clip, &settings);
                let motion = motion.map_err(|cause| failure(cause.to_string()))?;
                motion.findings().iter().for_each(|finding| note(finding.to_string()));
                motion
            }
        };
        if options.trim != [None; 2] {
            motion = trim(&motion, options.trim).map_err(failure)?;
        }
        if options.cycle {
            let found =
                motion.find_cycle().and_then(|cycle| Some((motion.trimmed(cycle.frames.clone())?, cycle)));
            let (part, cycle) = found.ok_or_else(|| {
                failure("no part of it repeats".into())
                    .with_help("trim it to a steady stretch, or ask for no cycle")
            })?;
            let from = options.trim[0].unwrap_or(0.0) as f32 + *cycle.frames.start() as f32 / motion.rate();
            let (to, percent) = (from + part.duration(), 100.0 * cycle.mismatch);
            note(format!("its cycle runs from {from:.2} to {to:.2} s; a seam of {percent:.0}% is closed"));
            motion = part.closed();
        }
        Ok(motion)
    }
}

/// A take's own name. Exporters put the armature's before it.
pub(crate) fn without_armature(take: &str) -> &str {
    take.rsplit('|').next().unwrap_or(take)
}

fn trim(motion: &Motion, [from, to]: [Option<f64>; 2]) -> Result<Motion, String> {
    let duration = f64::from(motion.duration());
    let (from, to) = (from.unwrap_or(0.0), to.unwrap_or(duration));
    let frame = |time: f64| (time * f64::from(motion.rate())).round() as usize;
    // Durations are shown to a hundredth of a second, and may be typed back as shown.
    let fits = 0.0 <= from && from <= to && to <= duration + 0.005;
    let trimmed = fits.then(|| motion.trimmed(frame(from)..=frame(to).min(motion.frame_count() - 1)));
    trimmed
        .flatten()
        .ok_or_else(|| format!("it lasts {duration:.2} s, and has no part from {from:.2} to {to:.2} s"))
}
