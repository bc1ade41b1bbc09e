//! A reading of a model that was almost as likely as the one taken: its picture, and the line that picks it.

use std::io;
use std::path::Path;

use glam::Vec3;
use legwork_autorig::{Character, Hints};
use legwork_formats::Files;
use legwork_preview::{Look, Moment, Shot, Studio, Take};
use legwork_skeleton::{Frame, Pose, RigSetup};
use legwork_stage::files::load_character;
use legwork_stage::{Host, Notice, Result};

use super::Arguments;
use crate::inputs::Inputs;
use crate::outputs::Kind;
use crate::{bakes, console, outputs};

/// The size of each view, in pixels.
const VIEW: [usize; 2] = [640, 480];

/// The inputs, for loading a model whose warnings have been told already.
struct Unheard<'a>(&'a Inputs);

impl Files for Unheard<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.read(path)
    }

    fn allows(&self, folder: &Path, path: &Path) -> bool {
        self.0.allows(folder, path)
    }
}

impl Host for Unheard<'_> {
    fn tell(&self, _: Notice) {}
}

/// Draws the rig where `--picture` says. A close call is drawn unasked, in the cache, unless the output is JSON.
pub(super) fn show(
    arguments: &Arguments,
    taken: &Character,
    mut hints: Hints,
    inputs: &Inputs,
) -> Result<()> {
    if arguments.picture.is_none() && (arguments.json || taken.rival.is_none()) {
        return Ok(());
    }
    let other = taken.rival.as_ref().map(|rival| {
        console::note(format_args!("for the other reading: {}", command(arguments, rival)));
        (hints.up, hints.forward) = (rival.up, rival.forward);
        hints.hip_key = rival.hip_key.clone().or(hints.hip_key.take());
        load_character(&arguments.model, arguments.rig.as_deref(), hints, &Unheard(inputs))
    });
    let other = other.transpose()?;
    let takes: Vec<Take> =
        [take("taken", taken)].into_iter().chain(other.iter().map(|it| take("other", it))).collect();
    let mut shot = Shot::default();
    shot.size = VIEW;
    let png = Studio::new([]).line_up(&takes, &shot).to_png();
    if let Some(path) = &arguments.picture {
        outputs::write(path, Kind::Png, &png, inputs)?;
        console::note(format_args!("wrote {}", path.display()));
        return Ok(());
    }
    let stem = arguments.model.file_stem().unwrap_or_default().to_string_lossy();
    let path = bakes::cache_folder().ok().map(|folder| folder.join(format!("{stem}.readings.png")));
    match path.filter(|path| outputs::write(path, Kind::Png, &png, inputs).is_ok()) {
        Some(path) => console::note(format_args!("both are drawn in {}", path.display())),
        None => console::note("the cache folder cannot be written; `--picture FILE` draws both"),
    }
    Ok(())
}

fn take<'a>(label: &str, character: &'a Character) -> Take<'a> {
    let Character { model, rig, setup, .. } = character;
    let [up, forward] =
        [setup.up, setup.forward].map(|way| axis(way.map(|way| (way * 100.0).round() / 100.0)));
    let name = format!("{label}, {} legs, up {up}, forward {forward}", rig.legs().len());
    let mut take =
        Take::new(name, model, rig, 1, |_| Moment::new(Frame::IDENTITY, Pose::rest(rig.skeleton())));
    take.look = Look::SkinAndSkeleton;
    take
}

/// A direction as the command line takes it.
fn axis(direction: Option<Vec3>) -> String {
    direction.map(RigSetup::axis_name).unwrap_or_default().replace(['[', ']', ' '], "")
}

/// Safe to paste into a shell, whatever a file calls its joints.
fn quoted(text: &str) -> String {
    shlex::try_quote(text).unwrap_or_default().into_owned()
}

/// The command that gave this rig, changed to give its rival.
pub(super) fn command(arguments: &Arguments, rival: &Hints) -> String {
    let options = [
        ("rig", arguments.rig.as_ref().map(|path| path.to_string_lossy().into_owned())),
        ("unit", arguments.unit.map(|unit| unit.to_string())),
        ("hip-key", rival.hip_key.clone().or(arguments.hip_key.clone())),
        ("foot-key", arguments.foot_key.clone()),
    ];
    let options =
        options.into_iter().filter_map(|(name, value)| Some(format!(" --{name} {}", quoted(&value?))));
    let model = quoted(&arguments.model.to_string_lossy());
    format!(
        "legwork rig {model} --up {} --forward {}{}",
        axis(rival.up),
        axis(rival.forward),
        options.collect::<String>()
    )
}
