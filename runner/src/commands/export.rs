//! `legwork export`.

use std::path::PathBuf;

use legwork_stage::export::Shoot;
use legwork_stage::{Assets, Result};

use crate::export::Format;
use crate::inputs::Inputs;
use crate::shard::{self, Receipt, Recipe, Shard};
use crate::{console, host, outputs};

/// Simulate a scene, and write chosen actors as USD, FBX, GLB or a pose cache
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
    /// Write only share I of N of the actors, counted from 0, to a file named after it, unless that is up to date
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
}

fn rate(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|rate| (1.0..=1000.0).contains(rate)).ok_or("give a number from 1 to 1000")
}

pub(crate) fn execute(arguments: &Arguments) -> Result<()> {
    host::on_threads(arguments.threads, || export(arguments))
}

fn export(arguments: &Arguments) -> Result<()> {
    let Arguments { scene, out, actors, fps, shard, .. } = arguments;
    let (format, inputs) = (Format::of(out, arguments.instanceable)?, Inputs::noting(shard.is_some()));
    let assets = Assets::load(scene, &inputs)?;
    let whole = Shoot::new(&assets, actors, *fps).map_err(|error| error.of_file(scene))?;
    let (shoot, own) = match shard {
        Some(shard) => (whole.share(shard.index, shard.count), shard.file(out)),
        None => (whole.clone(), out.clone()),
    };
    let joiner = shard.filter(|&shard| format.is_joined_by(shard)).map(|shard| (shard, assets.clone()));
    joiner.iter().try_for_each(|_| outputs::check(out, format.kind(), &inputs))?;
    format.check(&shoot, &assets, &own, &inputs)?;

    let recipe = shard.and_then(|shard| Recipe::new(&(scene, format, actors, fps, shard), &inputs));
    let receipt = recipe.map(|recipe| recipe.receipt(&own));
    if let Some(outcome) = receipt.as_ref().and_then(Receipt::outcome) {
        outcome.into_iter().chain([shard::kept(&own)]).for_each(console::result);
    } else {
        let (mut stage, bar) = (host::set_stage(assets, &inputs)?, console::frame_bar(shoot.frames()));
        let write = || format.write(&shoot, &mut stage, &own, *shard, &inputs, || bar.inc(1));
        console::under(&bar, write)?.into_iter().for_each(console::note);
        host::show_notices(&mut stage);
        let digest = format!("digest {}", stage.digest());
        receipt.inspect(|receipt| receipt.sign(&inputs, vec![digest.clone()]));
        console::result(digest);
        let (actors, frames) = (shoot.actors().len(), shoot.frames());
        console::result(format_args!("wrote {actors} of the actors, {frames} frames, to {}", own.display()));
    }
    // On every try, since the receipt does not cover these.
    if let Some((shard, assets)) = joiner
        && format.join(&whole, &assets, out, shard, &inputs)?
    {
        console::result(format_args!("wrote {}, which refers to every shard's file", out.display()));
    }
    Ok(())
}
