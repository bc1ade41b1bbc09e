//! Runs one scene and holds it to its snapshot and its expectations.

use std::path::Path;

use legwork_stage::files::read_text;
use legwork_stage::snapshot::{Snapshot, Trial};
use legwork_stage::{Assets, Result};

use super::find::snapshot_of;
use super::{Arguments, Grade, Verdict, picture};
use crate::console::quoted;
use crate::inputs::Inputs;
use crate::outputs::Kind;
use crate::shard::{Receipt, Recipe};
use crate::{host, outputs};

/// The verdict, and a picture if joints are out of place. A shard keeps its receipt by the place for that `picture`.
pub(super) fn judge(
    scene: &Path,
    picture: &Path,
    arguments: &Arguments,
    inputs: &Inputs,
) -> Result<(Verdict, Option<Vec<u8>>)> {
    let (assets, path) = (Assets::load(scene, inputs)?, snapshot_of(scene));
    Trial::check(&assets)?;
    let recipe =
        arguments.shard.and_then(|_| Recipe::new(&(scene, arguments.update, arguments.exact), inputs));
    let receipt = recipe.map(|recipe| recipe.receipt(&picture.with_extension("")).of(&path));
    if let Some(details) = receipt.as_ref().and_then(Receipt::outcome) {
        let summary = "skipped, since nothing has changed".to_owned();
        return Ok((Verdict { grade: Grade::Passed, summary, details }, None));
    }
    let accept = format!("legwork check {} --update", quoted(&scene.to_string_lossy()));
    let cure = format!("restore it, or write it again with `{accept}`");
    let old =
        (!arguments.update && path.exists()).then(|| Snapshot::read(&path, inputs, &cure)).transpose()?;
    let mut stage = host::set_stage(assets, inputs)?;
    let trial = Trial::run(&mut stage)?;
    host::show_notices(&mut stage);

    let mut png = None;
    let mut verdict = match old.map(|old| trial.compare(&old, &stage)) {
        None if arguments.update => update(&path, trial.snapshot(), inputs)?,
        None => {
            let details = vec![format!("help: look at the scene, then accept it with `{accept}`")];
            Verdict { grade: Grade::Missing, summary: format!("there is no {}", path.display()), details }
        }
        Some(None) => Verdict { grade: Grade::Passed, summary: String::new(), details: Vec::new() },
        Some(Some(difference)) => {
            let grade = if difference.is_close && !arguments.exact { Grade::Passed } else { Grade::Failed };
            let mut verdict = Verdict { grade, summary: difference.summary, details: difference.details };
            png = picture::png(&difference.shifts, &stage);
            if verdict.grade.is_failure() {
                verdict.details.push(format!("help: if the change is meant, accept it with `{accept}`"));
            }
            verdict
        }
    };

    let unmet = trial.unmet();
    if !unmet.is_empty() && !verdict.grade.is_failure() {
        let written = if verdict.grade == Grade::Updated { "its snapshot is written, but " } else { "" };
        (verdict.grade, verdict.summary) = (Grade::Failed, format!("{written}an `expect` is not met"));
    }
    verdict.details.splice(..0, unmet.to_vec());
    if let Some(receipt) = receipt.filter(|_| !verdict.grade.is_failure() && png.is_none()) {
        let remark = Some(&verdict.summary).filter(|it| verdict.grade == Grade::Passed && !it.is_empty());
        receipt.sign(inputs, remark.into_iter().chain(&verdict.details).cloned().collect());
    }
    Ok((verdict, png))
}

fn update(path: &Path, new: &Snapshot, inputs: &Inputs) -> Result<Verdict> {
    let verdict = |grade, summary| Ok(Verdict { grade, summary, details: Vec::new() });
    if let Some(fault) = new.first_unsound() {
        return verdict(Grade::Failed, format!("{fault}, which is never accepted"));
    }
    // Read apart from the inputs, since this one is there to be overwritten. Git may have changed its line ends.
    let (text, old) = (new.to_text(), read_text(path, &Inputs::default()));
    if old.is_ok_and(|old| old.lines().eq(text.lines())) {
        return verdict(Grade::Passed, String::new());
    }
    outputs::write(path, Kind::Snapshot, text.as_bytes(), inputs)?;
    verdict(Grade::Updated, format!("wrote {}", path.display()))
}
