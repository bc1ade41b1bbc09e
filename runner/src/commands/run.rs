//! `legwork run`.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use legwork_stage::export::{Film, Spool, check_glb_size, write_report};
use legwork_stage::{Assets, Member, Result, Stage};

use crate::inputs::Inputs;
use crate::{console, export, host, outputs};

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
    /// report.json; no poses are kept, so a shot of any size and length fits
    Report,
}

pub(crate) fn execute(arguments: &Arguments) -> Result<()> {
    host::on_threads(arguments.threads, || run(arguments))
}

fn run(arguments: &Arguments) -> Result<()> {
    let (only_report, names) = match arguments.only {
        Some(Only::Report) => (true, &[export::REPORT][..]),
        None => (false, &export::NAMES[..]),
    };
    let inputs = Inputs::default();
    let assets = Assets::load(&arguments.scene, &inputs)?;
    names.iter().try_for_each(|&(name, kind)| outputs::check(&arguments.out.join(name), kind, &inputs))?;
    if !only_report {
        check_glb_size(&assets)?;
    }
    let mut stage = host::set_stage(assets, &inputs)?;
    let (report, kind) = (arguments.out.join(export::REPORT.0), export::REPORT.1);
    let film = if only_report {
        Film::spooled(Arc::new(Spool::new(outputs::scratch(&report)?)))
    } else {
        Film::default()
    };
    let mut films = vec![film; stage.actors().len()];
    let took = play(&mut stage, &mut films);
    host::show_notices(&mut stage);
    note_speed(films.len(), stage.frames_done(), took);

    if only_report {
        outputs::write_streamed(&report, kind, &[], &inputs, |file| {
            write_report(&stage, &films, file).map_err(|error| error.of_file(&report))
        })?;
    } else {
        outputs::write_all(&export::files(&stage, &films, &arguments.out)?, &inputs)?;
    }

    show_outcomes(stage.actors());
    console::result(format_args!("digest {}", stage.digest()));
    let names: Vec<_> = names.iter().map(|&(name, _)| name).collect();
    console::result(format_args!("wrote {} in {}", names.join(", "), arguments.out.display()));
    Ok(())
}

/// Steps through every frame, with a progress bar on a terminal.
fn play(stage: &mut Stage, films: &mut [Film]) -> Duration {
    let bar = console::frame_bar(stage.assets().scene().frames());
    let started = Instant::now();
    stage.run_observed(films, || bar.inc(1));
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

/// Each of a few actors. Of a crowd, how many got where, and who did not.
fn show_outcomes(members: &[Member]) {
    let show = |member: &Member| console::result(format_args!("{}: {}", member.name(), member.status()));
    if members.len() <= MOST_LISTED {
        members.iter().for_each(show);
    } else {
        console::result(export::tally(members));
        let mut blocked = members.iter().filter(|member| member.status().reason().is_some());
        blocked.by_ref().take(MOST_LISTED).for_each(show);
        match blocked.count() {
            0 => {}
            more => {
                console::result(format_args!("and {more} more are blocked; report.json has their reasons"))
            }
        }
    }
}
