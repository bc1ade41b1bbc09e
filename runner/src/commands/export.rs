//! `legwork export`.

use std::path::PathBuf;

use legwork_stage::export::Shoot;
use legwork_stage::{Assets, Result};

use crate::export::Format;
use crate::inputs::Inputs;
use crate::{console, host};

/// Simulate a scene, and write chosen actors at a chosen rate as USD, FBX, GLB or a pose cache
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The scene's TOML file
    scene: PathBuf,
    /// A .usd, .usda or .poses file, which are streamed and so fit any crowd and length, or an .fbx or .glb file
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Names of actors or of whole crowds, with commas between; * is any text [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    actors: Vec<String>,
    /// Frames a second in the file; the simulation keeps its own [default: the scene's]
    #[arg(long, value_name = "N", value_parser = rate)]
    fps: Option<f64>,
    /// Make USD's actors instances, which a renderer loads once; Blender does not play those
    #[arg(long)]
    instanceable: bool,
    /// How many threads to use; the result is the same for any number [default: one per core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

fn rate(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|rate| (1.0..=1000.0).contains(rate)).ok_or("give a number from 1 to 1000")
}

pub(crate) fn execute(arguments: &Arguments) -> Result<()> {
    host::on_threads(arguments.threads, || export(arguments))
}

fn export(arguments: &Arguments) -> Result<()> {
    let out = &arguments.out;
    let (format, inputs) = (Format::of(out, arguments.instanceable)?, Inputs::default());
    let assets = Assets::load(&arguments.scene, &inputs)?;
    let shoot = Shoot::new(&assets, &arguments.actors, arguments.fps);
    let shoot = shoot.map_err(|error| error.of_file(&arguments.scene))?;
    format.check(&shoot, &assets, out, &inputs)?;
    let (mut stage, bar) = (host::set_stage(assets, &inputs)?, console::frame_bar(shoot.frames()));
    let warnings = console::under(&bar, || format.write(&shoot, &mut stage, out, &inputs, || bar.inc(1)))?;
    warnings.into_iter().for_each(console::note);
    host::show_notices(&mut stage);
    console::result(format_args!("digest {}", stage.digest()));
    let (actors, frames) = (shoot.actors().len(), shoot.frames());
    console::result(format_args!("wrote {actors} of the actors, {frames} frames, to {}", out.display()));
    Ok(())
}
