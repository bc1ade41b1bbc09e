//! Nav volumes, baked once and kept in the user's cache folder.

use std::path::PathBuf;
use std::time::Instant;
use std::{env, fmt};

use glam::DVec3;
use legwork_formats::{Disk, Files};
use legwork_nav::{BakeError, BakeSettings, NavVolume};
use legwork_scene as scene;
use legwork_surface::Level;

use crate::error::{Error, Result};
use crate::inputs::Inputs;
use crate::{console, outputs};

/// Names the cache folder, in place of the system's.
const CACHE_VARIABLE: &str = "LEGWORK_CACHE";

/// A nav volume, and what became of its file.
pub(crate) struct Bake {
    pub settings: BakeSettings,
    pub volume: NavVolume,
    /// Where it is kept, or why it could not be.
    pub file: Result<PathBuf, NotKept>,
}

#[derive(Debug)]
pub(crate) struct NotKept(String);

impl fmt::Display for NotKept {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "the bake is not cached: {}; set {CACHE_VARIABLE} to a folder that can be written",
            self.0
        )
    }
}

/// What to bake for a walker with legs of this length.
pub(super) fn settings_for(nav: &scene::Nav, level: &Level, leg_length: f32) -> BakeSettings {
    // Three digits, so that bodies which differ only by rounding share a bake.
    let leg_length = format!("{leg_length:.2e}").parse().unwrap_or(leg_length);
    let mut settings = BakeSettings::for_leg_length(leg_length);
    settings.spacing = nav.spacing.as_ref().map_or(settings.spacing, |spacing| spacing.value as f32);
    let local = |corner: [f64; 3]| (DVec3::from(corner) - level.origin()).as_vec3();
    settings.bounds = nav.bounds.as_ref().map(|bounds| (local(bounds.min), local(bounds.max)));
    settings
}

/// A scene has no key for the height of cells, which follows from the legs.
fn explained(fault: BakeError) -> Error {
    match fault {
        BakeError::Mismatch { spacing, height, .. } => {
            let usual = BakeSettings::default();
            let (leg_length, suited) = (height / usual.height, height / usual.height * usual.spacing);
            Error::new(format!("a nav `spacing` of {spacing} m does not suit legs of {leg_length:.3} m"))
                .with_help(format!("try one near {suited:.3}, or leave it out"))
        }
        _ => Error::new(fault).with_help("set `spacing` or `bounds` under [nav]"),
    }
}

/// The cached bake of this level and these settings, or else a new one.
pub(super) fn load_bake(level: &Level, settings: BakeSettings) -> Result<Bake> {
    let key = NavVolume::key(level, &settings);
    let path = cache_folder().map(|folder| folder.join(format!("{}.nav", blake3::Hash::from(key))));
    // The cache is no input: a scene gives the same result whatever is in it.
    if let Ok(path) = &path
        && let Ok(bytes) = Disk.read(path)
    {
        match NavVolume::from_bytes(&bytes) {
            Ok(volume) if volume.is_bake_of(level, &settings) => {
                return Ok(Bake { settings, volume, file: Ok(path.clone()) });
            }
            Ok(_) => console::warn(format_args!("{}: it is the bake of another level", path.display())),
            Err(fault) => console::warn(format_args!("{}: {fault}", path.display())),
        }
    }
    let started = Instant::now();
    let volume =
        console::busy("baking the level", || NavVolume::bake(level, &settings)).map_err(explained)?;
    console::note(format_args!("baked {} nav cells in {:.2?}", volume.cells().len(), started.elapsed()));
    let file = path.and_then(|path| {
        match outputs::write(&path, outputs::Kind::Bake, &volume.to_bytes(), &Inputs::default()) {
            Ok(()) => Ok(path),
            Err(fault) => Err(NotKept(fault.to_string())),
        }
    });
    Ok(Bake { settings, volume, file })
}

fn cache_folder() -> Result<PathBuf, NotKept> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let system = || match env::consts::OS {
        "windows" => variable("LOCALAPPDATA"),
        "macos" => Some(env::home_dir()?.join("Library/Caches")),
        _ => variable("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache"))),
    };
    let folder = variable(CACHE_VARIABLE).or_else(|| Some(system()?.join("legwork")));
    folder.ok_or_else(|| NotKept("there is no home folder".into()))
}
