//! `legwork diff`.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use legwork_cache::{Difference, Reader, Verdict};
use legwork_preview::{Picture, Trails};
use legwork_stage::{Error, Result};
use serde_json::{Map, json};

use crate::inputs::Inputs;
use crate::outputs::Kind;
use crate::{console, outputs};

/// With more differences than this, the rest are counted and not listed.
const MOST_LISTED: usize = 40;

/// Tell which actors differ between two pose caches
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The earlier .poses file
    old: PathBuf,
    /// The later one
    new: PathBuf,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// Also draw everybody's way from above as a PNG, with those who differ in colour
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub(crate) fn execute(arguments: &Arguments) -> Result<ExitCode> {
    let (paths, inputs) = ([&arguments.old, &arguments.new], Inputs::default());
    inputs.expect(paths);
    if let Some(out) = &arguments.out {
        if !out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
            return Err(Error::in_file(out, "the picture is a PNG").with_help("end it in .png"));
        }
        outputs::check(out, Kind::Png, &inputs)?;
    }
    let (old, new) = (open(paths[0])?, open(paths[1])?);
    let fps = new.header().fps;
    let actors = legwork_cache::diff(old, new).map_err(|(side, fault)| Error::in_file(paths[side], fault))?;
    let named = |is: fn(Verdict) -> bool| -> Vec<&str> {
        actors.iter().filter(|actor| is(actor.verdict)).map(|actor| actor.name.as_str()).collect()
    };
    let changed = named(|verdict| matches!(verdict, Verdict::Changed { .. }));
    let (added, removed) =
        (named(|verdict| verdict == Verdict::Added), named(|verdict| verdict == Verdict::Removed));
    let same = actors.len() - changed.len() - added.len() - removed.len();
    let tally = format!(
        "{} changed, {} added, {} removed, {same} the same",
        changed.len(),
        added.len(),
        removed.len()
    );
    if let Some(out) = &arguments.out {
        outputs::write(out, Kind::Png, &picture(&tally, &actors), &inputs)?;
    }
    if arguments.json {
        let change = |actor: &Difference| match actor.verdict {
            Verdict::Changed { from, by } => {
                Some((actor.name.clone(), json!({ "frame": from, "distance": by })))
            }
            _ => None,
        };
        let changes: Map<_, _> = actors.iter().filter_map(change).collect();
        console::result(json!({
            "format": 1, "changed": changed, "added": added, "removed": removed, "same": same, "changes": changes
        }));
    } else {
        let mut lines = actors.iter().filter_map(|actor| line(actor, fps));
        lines.by_ref().take(MOST_LISTED).for_each(console::result);
        match lines.count() {
            0 => {}
            more => console::result(format_args!("and {more} more, which --json lists")),
        }
        console::result(tally);
    }
    Ok(ExitCode::from(u8::from(same < actors.len())))
}

fn open(path: &Path) -> Result<Reader<BufReader<File>>> {
    let failed = |fault| Error::in_file(path, format_args!("cannot read it: {fault}"));
    // Opening a pipe would wait for ever.
    if !fs::metadata(path).map_err(failed)?.is_file() {
        return Err(Error::in_file(path, "it is not a file"));
    }
    Reader::new(BufReader::new(File::open(path).map_err(failed)?))
        .map_err(|fault| Error::in_file(path, fault))
}

fn line(Difference { name, verdict, .. }: &Difference, fps: f64) -> Option<String> {
    match *verdict {
        Verdict::Changed { from, by } => Some(format!(
            "{name}: changed from frame {from} ({:.2} s), by up to {by:.3} m",
            f64::from(from) / fps
        )),
        Verdict::Added => Some(format!("{name}: added")),
        Verdict::Removed => Some(format!("{name}: removed")),
        _ => None,
    }
}

fn picture(title: &str, actors: &[Difference]) -> Vec<u8> {
    // From a point among them, so that f32 is exact enough in a level far from zero.
    let first = actors.iter().flat_map(|actor| actor.trails.iter().flatten()).next();
    let origin = first.map(|point| (*point / 1000.0).round() * 1000.0).unwrap_or_default();
    let trails = |actor: &Difference| {
        let ways =
            actor.trails.each_ref().map(|way| way.iter().map(|&point| (point - origin).as_vec3()).collect());
        Trails::new(&actor.name, ways, actor.verdict != Verdict::Same)
    };
    Picture::plan(title, &actors.iter().map(trails).collect::<Vec<_>>()).to_png()
}
