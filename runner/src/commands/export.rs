//! `legwork export`.

use std::path::PathBuf;

use legwork_stage::export::Shoot;
use legwork_stage::{Assets, Error, Result};

use crate::inputs::Inputs;
use crate::outputs::Kind;
use crate::{console, host, outputs};

/// Simulate a scene, and write chosen actors at a chosen rate as a pose cache or a GLB
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The scene's TOML file
    scene: PathBuf,
    /// A .poses file, which is streamed and so fits any crowd and length, or a .glb file
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Names of actors or of whole crowds, with commas between; * is any text [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    actors: Vec<String>,
    /// Frames a second in the file; the simulation keeps its own [default: the scene's]
    #[arg(long, value_name = "N", value_parser = rate)]
    fps: Option<f64>,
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
    let has_extension = |wanted| out.extension().is_some_and(|found| found.eq_ignore_ascii_case(wanted));
    if !has_extension("glb") && !has_extension("poses") {
        return Err(
            Error::in_file(out, "there is no such kind of export").with_help("end it in .poses or .glb")
        );
    }
    let inputs = Inputs::default();
    let assets = Assets::load(&arguments.scene, &inputs)?;
    let kind = if has_extension("glb") { Kind::Glb } else { Kind::Poses };
    outputs::check(out, kind, &inputs)?;
    let shoot = Shoot::new(&assets, &arguments.actors, arguments.fps);
    let shoot = shoot.map_err(|error| error.of_file(&arguments.scene))?;
    if kind == Kind::Glb {
        let help = "choose fewer --actors or a lower --fps, or write a .poses file";
        shoot.check_glb_size().map_err(|error| error.of_file(out).with_help(help))?;
    }
    let (mut stage, bar) = (host::set_stage(assets, &inputs)?, console::frame_bar(shoot.frames()));
    console::under(&bar, || match kind {
        Kind::Glb => outputs::write(out, kind, &shoot.glb(&mut stage, || bar.inc(1))?, &inputs),
        _ => outputs::write_streamed(out, kind, &inputs, |file| {
            shoot.write_poses(&mut stage, file, || bar.inc(1)).map_err(|error| error.of_file(out))
        }),
    })?;
    host::show_notices(&mut stage);
    console::result(format_args!("digest {}", stage.digest()));
    let (actors, frames) = (shoot.actors().len(), shoot.frames());
    console::result(format_args!("wrote {actors} of the actors, {frames} frames, to {}", out.display()));
    Ok(())
}
