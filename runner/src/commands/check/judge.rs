//! Runs one scene and holds it to its snapshot and its expectations.

use std::path::Path;

use super::find::snapshot_of;
use super::{Arguments, Grade, Verdict, message, picture};
use crate::error::{Error, Result};
use crate::inputs::Inputs;
use crate::load::{Assets, Bakes};
use crate::outputs::Kind;
use crate::simulate::{Keep, Simulation};
use crate::snapshot::{Expectations, Observer, Snapshot, compare, quoted};
use crate::{console, outputs};

pub(super) fn judge(scene: &Path, picture: &Path, arguments: &Arguments, inputs: &Inputs) -> Result<Verdict> {
    let (assets, path) = (Assets::load(scene, inputs)?, snapshot_of(scene));
    let accept = format!("legwork check {} --update", quoted(&scene.to_string_lossy()));
    let old = (!arguments.update && path.exists()).then(|| read(&path, &accept, inputs)).transpose()?;
    let bakes = Bakes::load(&assets)?;
    bakes.distinct.iter().filter_map(|bake| bake.file.as_ref().err()).take(1).for_each(console::warn);

    let mut simulation = Simulation::new(&assets, &bakes, Keep::Latest)?;
    let mut observer = Observer::new(&assets, simulation.members())?;
    let mut expectations = Expectations::new(&assets.scene);
    for frame in 0..assets.scene.frames() {
        simulation.advance();
        observer.observe(frame, simulation.members());
        expectations.observe(frame, simulation.members());
    }
    let new = observer.snapshot(&assets.scene, &simulation);

    // A picture from an earlier failure would mislead. There is seldom one to remove.
    outputs::remove(picture, Kind::Png, inputs);
    let mut verdict = match &old {
        None if arguments.update => update(&path, &new, inputs)?,
        None => {
            let details = vec![format!("help: look at the scene, then accept it with `{accept}`")];
            Verdict { grade: Grade::Missing, summary: format!("there is no {}", path.display()), details }
        }
        Some(old) => {
            let comparison = compare(old, &new);
            let mut verdict = message::verdict(&comparison, old, &new, arguments.exact);
            if let Some(png) = picture::png(&comparison, &assets, simulation.members(), &observer) {
                match outputs::write(picture, Kind::Png, &png, inputs) {
                    Ok(()) => verdict.details.push(format!("old over new: {}", picture.display())),
                    Err(error) => console::warn(error),
                }
            }
            if verdict.grade.is_failure() {
                verdict.details.push(format!("help: if the change is meant, accept it with `{accept}`"));
            }
            verdict
        }
    };

    let unmet = expectations.unmet(simulation.members(), assets.scene.fps, assets.level.origin());
    if !unmet.is_empty() && !verdict.grade.is_failure() {
        let written = if verdict.grade == Grade::Updated { "its snapshot is written, but " } else { "" };
        (verdict.grade, verdict.summary) = (Grade::Failed, format!("{written}an `expect` is not met"));
    }
    verdict.details.splice(..0, unmet);
    Ok(verdict)
}

fn read(path: &Path, accept: &str, inputs: &Inputs) -> Result<Snapshot> {
    let text = inputs.text(path)?;
    Snapshot::parse(&text).map_err(|(line, cause)| {
        Error::in_text(
            path,
            &text,
            [(line, 1, format!("{cause}; restore it, or write it again with `{accept}`"))],
        )
    })
}

fn update(path: &Path, new: &Snapshot, inputs: &Inputs) -> Result<Verdict> {
    let verdict = |grade, summary| Ok(Verdict { grade, summary, details: Vec::new() });
    for track in &new.tracks {
        for sample in &track.samples {
            if let Some(row) = sample.rows.iter().find(|row| !row.is_finite()) {
                let (joint, actor, time) = (quoted(&row.joint), track.label(), sample.frame as f64 / new.fps);
                return verdict(
                    Grade::Failed,
                    format!("{joint} of {actor} is not a number by {time:.2} s, which is never accepted"),
                );
            }
        }
    }
    // Read apart from the inputs, since this one is there to be overwritten. Git may have changed its line ends.
    let (text, old) = (new.to_text(), Inputs::default().text(path));
    if old.is_ok_and(|old| old.lines().eq(text.lines())) {
        return verdict(Grade::Passed, String::new());
    }
    outputs::write(path, Kind::Snapshot, text.as_bytes(), inputs)?;
    verdict(Grade::Updated, format!("wrote {}", path.display()))
}
