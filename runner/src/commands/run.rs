//! `legwork run`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::error::{Error, Result};
use crate::export;
use crate::inputs::Inputs;
use crate::load::{Assets, Bakes};
use crate::simulate::{Keep, Member, Simulation};
use crate::{console, outputs};

/// With more actors than this, the result counts them and does not list them.
const MOST_LISTED: usize = 12;

/// Simulate a scene, and write scene.glb, report.json and preview.png
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The scene's TOML file
    scene: PathBuf,
    /// The folder to write to
    #[arg(long, value_name = "DIR", default_value = "out")]
    out: PathBuf,
    /// How many threads to use; the result is the same for any number [default: one per core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Write only this output
    #[arg(long, value_name = "OUTPUT")]
    only: Option<Only>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Only {
    /// report.json; no poses are kept, so a crowd of any size fits
    Report,
}

pub(crate) fn execute(arguments: &Arguments) -> Result<()> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(arguments.threads.map_or(0, usize::from)).build();
    let pool = pool.map_err(|fault| Error::new(format_args!("cannot start the threads: {fault}")))?;
    pool.install(|| run(arguments))
}

fn run(arguments: &Arguments) -> Result<()> {
    let (keep, names) = match arguments.only {
        Some(Only::Report) => (Keep::Report, &[export::REPORT][..]),
        None => (Keep::Poses, &export::NAMES[..]),
    };
    let inputs = Inputs::default();
    let assets = Assets::load(&arguments.scene, &inputs)?;
    names.iter().try_for_each(|&(name, kind)| outputs::check(&arguments.out.join(name), kind, &inputs))?;
    if keep == Keep::Poses {
        export::check_glb_size(&assets)?;
    }
    let bakes = Bakes::load(&assets)?;
    bakes.distinct.iter().filter_map(|bake| bake.file.as_ref().err()).take(1).for_each(console::warn);

    let mut simulation = Simulation::new(&assets, &bakes, keep)?;
    let took = play(&mut simulation, assets.scene.frames());
    let members = simulation.members();
    note_speed(members.len(), assets.scene.frames(), took);

    outputs::write_all(&export::files(&assets, &simulation, keep, &arguments.out)?, &inputs)?;

    show_outcomes(members);
    console::result(format_args!("digest {}", simulation.digest()));
    let names: Vec<_> = names.iter().map(|&(name, _)| name).collect();
    console::result(format_args!("wrote {} in {}", names.join(", "), arguments.out.display()));
    Ok(())
}

/// Steps through every frame, with a progress bar on a terminal.
fn play(simulation: &mut Simulation<'_>, frames: usize) -> Duration {
    let bar = console::frame_bar(frames);
    let started = Instant::now();
    for _ in 0..frames {
        simulation.advance();
        bar.inc(1);
    }
    bar.finish_and_clear();
    started.elapsed()
}

fn note_speed(actors: usize, frames: usize, took: Duration) {
    if actors > 0 {
        let each = took.as_secs_f64() * 1e6 / (actors as f64 * frames as f64);
        let [actors, frames, threads] =
            [(actors, "actor"), (frames, "frame"), (rayon::current_num_threads(), "thread")]
                .map(|(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" }));
        console::note(format_args!(
            "stepped {actors} through {frames} in {took:.2?} on {threads}: {each:.2} us per actor and frame"
        ));
    }
}

fn show_outcomes(members: &[Member<'_>]) {
    if members.len() <= MOST_LISTED {
        members
            .iter()
            .for_each(|member| console::result(format_args!("{}: {}", member.name, member.outcome())));
    } else {
        console::result(export::tally(members));
    }
}
