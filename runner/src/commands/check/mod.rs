//! `legwork check`.

mod find;
mod judge;
mod junit;
mod picture;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use legwork_stage::{Error, Result};
use rayon::prelude::*;

use crate::inputs::Inputs;
use crate::outputs::Kind;
use crate::shard::{self, Shard};
use crate::{console, host, outputs};

/// The exit code when a snapshot differs, is missing or is orphaned, or an `expect` is not met.
const FAILED: u8 = 1;

/// Compare each scene's poses with snapshots/NAME.snap beside it, and test what it expects
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Scenes, or folders to search for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Accept the poses as they are now, and remove the snapshots that have no scene
    #[arg(long)]
    update: bool,
    /// Fail if any bit of any frame has changed, even within the tolerances
    #[arg(long)]
    exact: bool,
    /// Write the results to this file too, as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// The folder for pictures of what has changed
    #[arg(long, value_name = "DIR", default_value = "out/check")]
    out: PathBuf,
    /// How many threads to use [default: one per core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Do only share I of N of the scenes, counted from 0, and skip those that an earlier try has passed
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Grade {
    Passed,
    Updated,
    Removed,
    Failed,
    Missing,
    Orphaned,
}

/// What became of one scene, or of one snapshot that has none.
struct Verdict {
    grade: Grade,
    /// A few words for the line that names the file.
    summary: String,
    details: Vec<String>,
}

struct Case {
    path: PathBuf,
    verdict: Result<Verdict>,
    took: Duration,
}

impl Grade {
    fn is_failure(self) -> bool {
        self >= Self::Failed
    }

    fn word(self) -> &'static str {
        ["ok", "updated", "removed", "FAILED", "MISSING", "ORPHANED"][self as usize]
    }
}

pub(crate) fn execute(arguments: &Arguments) -> Result<ExitCode> {
    let (inputs, shard) = (Inputs::default(), arguments.shard);
    let found = find::find(&arguments.paths)?;
    inputs.expect(&found.scenes);
    let junit = arguments.junit.as_ref().map(|path| shard.map_or(path.clone(), |shard| shard.file(path)));
    junit.iter().try_for_each(|path| outputs::check(path, Kind::Junit, &inputs))?;
    // Pictures are named among all the scenes, so that no two shards choose one name.
    let pictures = picture::names(&found.scenes).into_iter().map(|name| arguments.out.join(name));
    let scenes: Vec<_> = shard::share(shard, found.scenes.into_iter().zip(pictures).collect());
    // They are not shared out, since one shard may have removed some before another looks.
    let orphans = if shard.is_none_or(Shard::is_first) { found.orphans } else { Vec::new() };

    let style = ProgressStyle::with_template("scene {pos}/{len} {wide_bar} {elapsed}");
    let bar = ProgressBar::new(scenes.len() as u64)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let judge = |(scene, picture): &(PathBuf, PathBuf)| {
        let (started, read) = (Instant::now(), Inputs::noting(shard.is_some()));
        let judged = judge::judge(scene, picture, arguments, &read);
        inputs.adopt(read.readings());
        bar.inc(1);
        (judged, started.elapsed())
    };
    let jobs = scenes.par_iter().with_max_len(1);
    let judged: Vec<_> =
        console::under(&bar, || host::on_threads(arguments.threads, || Ok(jobs.map(judge).collect())))?;
    // Only now is every scene's every input known, so that no picture can take the place of one.
    let (mut cases, mut unwritten) = (Vec::new(), Vec::new());
    for ((judged, took), (path, picture)) in judged.into_iter().zip(scenes) {
        let verdict = judged.map(|(mut verdict, png)| {
            unwritten.extend(add_picture(&mut verdict, png, &picture, &inputs).err());
            verdict
        });
        cases.push(Case { path, verdict, took });
    }
    let orphan =
        |path: PathBuf| Case { verdict: orphan(&path, arguments.update), path, took: Duration::ZERO };
    cases.extend(orphans.into_iter().map(orphan));

    show(&cases);
    unwritten.iter().for_each(|error| console::note(error.render(console::is_coloured())));
    if let Some(path) = &junit {
        outputs::write(path, Kind::Junit, junit::xml(&cases)?.as_bytes(), &inputs)?;
    }
    let has_failure = cases.iter().flat_map(|case| &case.verdict).any(|verdict| verdict.grade.is_failure());
    Ok(match cases.iter().find_map(|case| case.verdict.as_ref().err()) {
        Some(_) => ExitCode::from(super::BAD_INPUT),
        None if !unwritten.is_empty() => ExitCode::from(super::BAD_INPUT),
        None if has_failure => ExitCode::from(FAILED),
        None => ExitCode::SUCCESS,
    })
}

/// Writes a failure's picture, or removes that of an earlier one, which would mislead.
fn add_picture(verdict: &mut Verdict, png: Option<Vec<u8>>, path: &Path, inputs: &Inputs) -> Result<()> {
    let Some(png) = png else {
        outputs::remove(path, Kind::Png, inputs);
        return Ok(());
    };
    outputs::write(path, Kind::Png, &png, inputs)?;
    let before_help = verdict.details.len().saturating_sub(1);
    verdict.details.insert(before_help, format!("old over new: {}", path.display()));
    Ok(())
}

fn orphan(path: &Path, update: bool) -> Result<Verdict> {
    let summary = "its scene is gone".to_owned();
    if update {
        fs::remove_file(path)
            .map_err(|cause| Error::in_file(path, format_args!("cannot remove it: {cause}")))?;
        return Ok(Verdict { grade: Grade::Removed, summary, details: Vec::new() });
    }
    let details = vec!["help: rename it if the scene was renamed; otherwise --update removes it".into()];
    Ok(Verdict { grade: Grade::Orphaned, summary, details })
}

/// In the order of the paths, whichever finished first.
fn show(cases: &[Case]) {
    if cases.is_empty() {
        return console::result("this shard has no scene");
    }
    let mut counts = BTreeMap::<Option<Grade>, usize>::new();
    for Case { path, verdict, .. } in cases {
        *counts.entry(verdict.as_ref().ok().map(|verdict| verdict.grade)).or_default() += 1;
        match verdict {
            Ok(Verdict { grade, summary, details }) => {
                let colon = if summary.is_empty() { "" } else { ": " };
                console::result(format_args!("{:8} {}{colon}{summary}", grade.word(), path.display()));
                details.iter().for_each(|line| console::result(format_args!("    {line}")));
            }
            Err(error) => {
                console::result(format_args!("{:8} {}", "ERROR", path.display()));
                console::note(error.render(console::is_coloured()));
            }
        }
    }
    let count = |(grade, count): (&Option<Grade>, _)| {
        format!("{count} {}", grade.map_or("in error", Grade::word).to_lowercase())
    };
    console::result(counts.iter().map(count).collect::<Vec<_>>().join(", "));
}
