//! The three files of a run.

mod glb;
mod preview;
mod report;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub(crate) use glb::{Reel, check_glb_size, check_size, glb_of, scene_glb};
pub(crate) use preview::{check_film_size, preview_png, take};
pub(crate) use report::report_json;

use crate::console;
use crate::error::Result;
use crate::load::Assets;
use crate::outputs::Kind;
use crate::simulate::{Keep, Member, Simulation};

const GLB: (&str, Kind) = ("scene.glb", Kind::Glb);
const PREVIEW: (&str, Kind) = ("preview.png", Kind::Png);
pub(crate) const REPORT: (&str, Kind) = ("report.json", Kind::Report);
pub(crate) const NAMES: [(&str, Kind); 3] = [GLB, PREVIEW, REPORT];

/// The files of a finished run, in the order to write them: all three, or the report if no poses were kept.
pub(crate) fn files(
    assets: &Assets,
    simulation: &Simulation<'_>,
    keep: Keep,
    out: &Path,
) -> Result<Vec<(PathBuf, Kind, Vec<u8>)>> {
    let (members, mut files) = (simulation.members(), Vec::new());
    let file = |(name, kind): (&str, Kind), bytes| (out.join(name), kind, bytes);
    if keep == Keep::Poses {
        let both = || rayon::join(|| scene_glb(assets, members), || preview_png(assets, members));
        let (glb, preview) = console::busy("exporting", both);
        files.extend([file(GLB, glb?), file(PREVIEW, preview)]);
    }
    // Last, so that whoever sees a new report finds the other files new too.
    files.push(file(REPORT, report_json(&assets.scene, simulation)?));
    Ok(files)
}

/// Such as `3 arrived, 1 blocked`.
pub(crate) fn tally(members: &[Member<'_>]) -> String {
    let mut counts = BTreeMap::<&str, usize>::new();
    members.iter().for_each(|member| *counts.entry(member.outcome().status).or_default() += 1);
    let counts: Vec<_> = counts.iter().map(|(status, count)| format!("{count} {status}")).collect();
    if counts.is_empty() { "no actors".into() } else { counts.join(", ") }
}
