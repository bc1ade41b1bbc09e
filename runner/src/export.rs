//! The three files of a run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use legwork_stage::export::{Film, report_json, scene_glb};
use legwork_stage::{Member, Result, Stage};

use crate::console;
use crate::outputs::Kind;
use crate::preview::preview_png;

const GLB: (&str, Kind) = ("scene.glb", Kind::Glb);
const PREVIEW: (&str, Kind) = ("preview.png", Kind::Png);
pub(crate) const REPORT: (&str, Kind) = ("report.json", Kind::Report);
pub(crate) const NAMES: [(&str, Kind); 3] = [GLB, PREVIEW, REPORT];

/// The files of a finished run, in the order to write them: all three, or only the report.
pub(crate) fn files(
    stage: &Stage,
    films: &[Film],
    only_report: bool,
    out: &Path,
) -> Result<Vec<(PathBuf, Kind, Vec<u8>)>> {
    let mut files = Vec::new();
    let file = |(name, kind): (&str, Kind), bytes| (out.join(name), kind, bytes);
    if !only_report {
        let both = || rayon::join(|| scene_glb(stage, films), || preview_png(stage, films));
        let (glb, preview) = console::busy("exporting", both);
        files.extend([file(GLB, glb?), file(PREVIEW, preview)]);
    }
    // Last, so that whoever sees a new report finds the other files new too.
    files.push(file(REPORT, report_json(stage, films)?));
    Ok(files)
}

/// Such as `3 arrived, 1 blocked`.
pub(crate) fn tally(members: &[Member]) -> String {
    let mut counts = BTreeMap::<&str, usize>::new();
    members.iter().for_each(|member| *counts.entry(member.status().name()).or_default() += 1);
    let counts: Vec<_> = counts.iter().map(|(status, count)| format!("{count} {status}")).collect();
    if counts.is_empty() { "no actors".into() } else { counts.join(", ") }
}
