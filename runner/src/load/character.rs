//! Models and their rigs, from files.

use std::path::Path;

use legwork_autorig::{AutorigError, Character, Hints, find_rig};
use legwork_model::{Instance, Model};
use legwork_skeleton::{RigFile, RigFileError};

use super::accept;
use crate::error::{Error, Result};
use crate::inputs::Inputs;

/// The most joints in a model that is rigged. A film character's face and body come to about 1,000.
const MOST_JOINTS: usize = 5000;

/// A model with its rig: that of `rig_file`, or else the one that is found. Its doubts are left for
/// the caller to show.
pub(crate) fn load_character(
    path: &Path,
    rig_file: Option<&Path>,
    mut hints: Hints,
    inputs: &Inputs,
) -> Result<Character> {
    let text = rig_file.map(|rig_file| inputs.text(rig_file)).transpose()?;
    let in_rig_file = |fault: RigFileError| {
        let faults = [&fault].into_iter().chain(&fault.others);
        let faults = faults.map(|fault| (fault.line, fault.column, fault.message.clone()));
        Error::in_text(rig_file.unwrap_or(path), text.as_deref().unwrap_or_default(), faults)
    };
    if let Some(text) = &text {
        hints.rig_file = Some(RigFile::parse(text).map_err(in_rig_file)?);
    }
    let model = accept(legwork_formats::load_model(path, inputs)?);
    if model.skeleton.len() > MOST_JOINTS {
        let cause =
            format!("its {} joints are over the limit of {MOST_JOINTS} for one body", model.skeleton.len());
        return Err(
            Error::in_file(path, cause).with_help("export one character, with only the bones that deform it")
        );
    }
    find_rig(model, &hints).map_err(|fault| match fault {
        AutorigError::File(fault) => in_rig_file(fault),
        _ => Error::in_file(path, fault),
    })
}

/// As [`load_character`], with only the meshes that `patterns` choose; see [`keep_meshes`].
pub(crate) fn load_character_with_meshes(
    path: &Path,
    rig_file: Option<&Path>,
    hints: Hints,
    patterns: &[String],
    inputs: &Inputs,
) -> Result<Character> {
    // The rig is found on the whole model, so that it is the one `legwork rig` shows.
    let mut character = load_character(path, rig_file, hints, inputs)?;
    keep_meshes(&mut character.model, patterns).map_err(|(pattern, names)| {
        let help = if names.is_empty() { "it has no meshes".to_owned() } else { format!("it has {names}") };
        Error::in_file(path, format!("no mesh matches `{pattern}`")).with_help(help)
    })?;
    Ok(character)
}

/// Keeps the meshes whose own name or node's name fits a pattern, in which `*` is any text. A pattern
/// that starts with `!` leaves meshes out instead; with no others, the rest stay.
///
/// Fails with a pattern that fits nothing, and a list of the names there are.
fn keep_meshes<'a>(model: &mut Model, patterns: &'a [String]) -> Result<(), (&'a str, String)> {
    let (joints, meshes) = (model.skeleton.joints(), &model.meshes);
    let fits = |pattern: &str, instance: &Instance| {
        let pattern = pattern.strip_prefix('!').unwrap_or(pattern);
        glob(pattern, &joints[instance.joint].name) || glob(pattern, &meshes[instance.mesh].name)
    };
    if let Some(idle) = patterns.iter().find(|pattern| !model.instances.iter().any(|it| fits(pattern, it))) {
        let names: Vec<_> = model.instances.iter().map(|it| format!("`{}`", joints[it.joint].name)).collect();
        return Err((idle, names.join(", ")));
    }
    let (drops, keeps): (Vec<_>, Vec<_>) = patterns.iter().partition(|pattern| pattern.starts_with('!'));
    model.instances.retain(|instance| {
        let any_fits = |patterns: &[&String]| patterns.iter().any(|pattern| fits(pattern, instance));
        (keeps.is_empty() || any_fits(&keeps)) && !any_fits(&drops)
    });
    for clip in &mut model.clips {
        clip.shapes.retain(|track| model.instances.iter().any(|instance| instance.joint == track.joint));
    }
    Ok(())
}

pub(crate) fn glob(pattern: &str, name: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = name.strip_prefix(head).and_then(|name| name.strip_suffix(tail));
    between
        .and_then(|name| middle.split('*').try_fold(name, |name, piece| Some(name.split_once(piece)?.1)))
        .is_some()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_star_stands_for_any_text() {
        for (pattern, fits) in [("Round_Shield", true), ("*", true), ("*_S*d", true), ("R*d_*", true)]
            .into_iter()
            .chain([("Round", false), ("*Sword", false), ("Round_S*Shield", false), ("*S*R*", false)])
        {
            assert_eq!(super::glob(pattern, "Round_Shield"), fits, "{pattern}");
        }
    }
}
