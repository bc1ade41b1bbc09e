//! Pose snapshots: taking one of a run, storing it as text, and comparing two.
//!
//! A [`Trial`] runs a stage, and holds its [`Snapshot`] and the `expect` keys that were not met.

mod compare;
mod data;
mod expect;
mod message;
mod observe;
mod others;
mod shift;
mod text;

use std::path::Path;

use legwork_formats::Files;
use legwork_toml::Diagnostic;

use compare::{Comparison, Offset, compare};
pub use data::Snapshot;
use data::{Row, Sample, Tolerance, Track, WEIGHT_TOLERANCE};
use expect::Expectations;
use observe::{Sampler, joint_labels};
pub use shift::Shift;
use text::quoted;

use crate::error::{Error, Result};
use crate::load::Assets;
use crate::sim::Stage;
use crate::text::{LARGEST_TEXT, read_source};

/// A whole run, sampled and held to what its scene expects.
pub struct Trial {
    snapshot: Snapshot,
    unmet: Vec<String>,
    sampler: Sampler,
}

/// How a run differs from a snapshot.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Difference {
    /// Whether it is within the scene's tolerances, so that only the digests tell.
    pub is_close: bool,
    /// In a few words.
    pub summary: String,
    /// Lines on which joints, when and by how much.
    pub details: Vec<String>,
    /// The worst few moments, to be drawn.
    pub shifts: Vec<Shift>,
}

impl Trial {
    /// Refuses a scene's `[snapshot]` as [`Trial::run`] would, before anything is baked or placed.
    pub fn check(assets: &Assets) -> Result<()> {
        observe::plan(assets).map(drop)
    }

    /// Steps a stage from its first frame to its last. It fails if the stage has been stepped already.
    pub fn run(stage: &mut Stage) -> Result<Self> {
        if stage.frames_done() > 0 {
            return Err(Error::new("a trial starts at the first frame, and this stage has been stepped"));
        }
        let scene = stage.assets().scene.clone();
        let (mut sampler, mut expectations) =
            (Sampler::new(stage.assets(), stage.actors())?, Expectations::new(&scene));
        for frame in 0..scene.frames() {
            sampler.step(stage);
            expectations.observe(frame, stage.actors());
        }
        let unmet = expectations.unmet(stage.actors(), scene.fps, stage.assets().level.origin());
        let snapshot = sampler.snapshot(&scene, stage);
        // Long names and blend shapes can fill a file that has few rows, and it could not be read again.
        if snapshot.to_text().len() > LARGEST_TEXT {
            let fault =
                Error::new(format_args!("its snapshot is over the limit of {} MiB", LARGEST_TEXT >> 20));
            return Err(fault
                .with_help("give [snapshot] fewer `times` or `actors`")
                .at(&scene.duration.span));
        }
        Ok(Self { snapshot, unmet, sampler })
    }

    /// What to store, if the run is accepted.
    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    /// A line for each `expect` key that is not met, with its place in the scene.
    pub fn unmet(&self) -> &[String] {
        &self.unmet
    }

    /// `None` if every bit is as in `old`. `stage` is the one that was run.
    pub fn compare(&self, old: &Snapshot, stage: &Stage) -> Option<Difference> {
        let comparison = compare(old, &self.snapshot);
        let (summary, details) = message::describe(&comparison, old, &self.snapshot)?;
        let shifts = shift::worst(&comparison, stage, &self.sampler);
        Some(Difference { is_close: comparison.is_close(), summary, details, shifts })
    }
}

impl Snapshot {
    /// Reads a snapshot file. If it is damaged, the error ends with `cure`.
    pub fn read(path: &Path, files: &dyn Files, cure: &str) -> Result<Self> {
        let source = read_source(path, files)?;
        Self::parse(source.text()).map_err(|(line, cause)| {
            Error::in_text(Diagnostic::new(&source.line(line), cause).with_help(cure).into())
        })
    }

    /// Names the first joint that is not a number. Such a run differs even from its own snapshot.
    pub fn first_unsound(&self) -> Option<String> {
        let mut samples =
            self.tracks.iter().flat_map(|track| track.samples.iter().map(move |it| (track, it)));
        samples.find_map(|(track, sample)| {
            let row = sample.rows.iter().find(|row| !row.is_finite())?;
            let (joint, actor, time) = (quoted(&row.joint), track.label(), sample.frame as f64 / self.fps);
            Some(format!("{joint} of {actor} is not a number by {time:.2} s"))
        })
    }
}

/// A length with a unit that suits it.
fn length(metres: f64) -> String {
    match metres.abs() {
        0.0 | 1e-4..1.0 => format!("{:.1} mm", metres * 1e3),
        ..1e-4 => format!("{:.4} mm", metres * 1e3),
        _ => format!("{metres:.3} m"),
    }
}
