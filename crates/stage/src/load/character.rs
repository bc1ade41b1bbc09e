//! Models and their rigs, from files.

use std::path::Path;

use legwork_autorig::{AutorigError, Character, Hints, find_rig};
use legwork_formats::MOST_JOINTS;
use legwork_model::{Instance, Model};
use legwork_skeleton::RigFile;

use super::accept;
use crate::error::{Error, Result};
use crate::host::Host;
use crate::pattern::Pattern;
use crate::text::read_source;

/// A model with its rig: that of `rig_file`, or else the one that is found. Its doubts are left for
/// the caller to show.
pub fn load_character(
    path: &Path,
    rig_file: Option<&Path>,
    mut hints: Hints,
    host: &dyn Host,
) -> Result<Character> {
    if let Some(path) = rig_file {
        hints.rig_file = Some(RigFile::parse_deferring(read_source(path, host)?).map_err(Error::in_text)?);
    }
    rig_model(path, rig_file.is_some(), &hints, host).map_err(|error| {
        // A key at fault may be why no rig was found, and is to be mended in any case.
        let keys = hints.rig_file.as_ref().and_then(|file| file.check_keys().err());
        keys.filter(|_| !rig_file.is_some_and(|file| error.is_in(file))).map_or(error, Error::in_text)
    })
}

fn rig_model(path: &Path, has_rig_file: bool, hints: &Hints, host: &dyn Host) -> Result<Character> {
    rig_loaded(path, accept(legwork_formats::load_model(path, host)?, host), has_rig_file, hints)
}

/// Finds the rig of a model that was read from `path`.
pub(super) fn rig_loaded(path: &Path, model: Model, has_rig_file: bool, hints: &Hints) -> Result<Character> {
    if model.skeleton.len() > MOST_JOINTS {
        let cause =
            format!("its {} joints are over the limit of {MOST_JOINTS} for one body", model.skeleton.len());
        return Err(
            Error::in_file(path, cause).with_help("export one character, with only the bones that deform it")
        );
    }
    find_rig(model, hints).map_err(|fault| match fault {
        AutorigError::File(faults) if has_rig_file => Error::in_text(faults),
        _ => Error::in_file(path, fault),
    })
}

/// As [`load_character`], with only the meshes that `patterns` choose; see [`keep_meshes`].
pub(crate) fn load_character_with_meshes(
    path: &Path,
    rig_file: Option<&Path>,
    hints: Hints,
    patterns: &[String],
    host: &dyn Host,
) -> Result<Character> {
    // The rig is found on the whole model, so that it is the one `legwork rig` shows.
    let mut character = load_character(path, rig_file, hints, host)?;
    keep_meshes(&mut character.model, patterns).map_err(|error| error.of_file(path))?;
    Ok(character)
}

/// Keeps the meshes whose own name or node's name fits a pattern, in which `*` is any text. A pattern
/// that starts with `!` leaves meshes out instead; with no others, the rest stay.
///
/// Fails if a pattern fits nothing.
fn keep_meshes(model: &mut Model, patterns: &[String]) -> Result<()> {
    let (joints, meshes) = (model.skeleton.joints(), &model.meshes);
    let fits = |pattern: &Pattern, instance: &Instance| {
        pattern.fits(&joints[instance.joint].name) || pattern.fits(&meshes[instance.mesh].name)
    };
    let (mut keeps, mut drops) = (Vec::new(), Vec::new());
    for text in patterns {
        let pattern = Pattern::new(text.strip_prefix('!').unwrap_or(text))?;
        if !model.instances.iter().any(|instance| fits(&pattern, instance)) {
            let names: Vec<_> =
                model.instances.iter().map(|it| format!("`{}`", joints[it.joint].name)).collect();
            let names = if names.is_empty() { "no meshes".to_owned() } else { names.join(", ") };
            return Err(Error::new(format!("no mesh matches `{text}`")).with_help(format!("it has {names}")));
        }
        if text.starts_with('!') { drops.push(pattern) } else { keeps.push(pattern) }
    }
    model.instances.retain(|instance| {
        let any_fits = |patterns: &[Pattern]| patterns.iter().any(|pattern| fits(pattern, instance));
        (keeps.is_empty() || any_fits(&keeps)) && !any_fits(&drops)
    });
    for clip in &mut model.clips {
        clip.shapes.retain(|track| model.instances.iter().any(|instance| instance.joint == track.joint));
    }
    Ok(())
}
