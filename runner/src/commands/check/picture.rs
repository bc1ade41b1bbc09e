//! The snapshot's poses, drawn over the run's.

use std::collections::BTreeSet;
use std::path::PathBuf;

use legwork_autorig::Character;
use legwork_preview::{Change, Moment, Take};
use legwork_stage::Stage;
use legwork_stage::snapshot::Shift;

use crate::preview::studio;

/// A file name for each scene's picture: its own, numbered if an earlier scene has it too.
pub(super) fn names(scenes: &[PathBuf]) -> Vec<PathBuf> {
    let mut taken = BTreeSet::new();
    let name = |scene: &PathBuf| {
        let stem = scene.file_stem().unwrap_or_default().to_string_lossy();
        let mut names = (1..)
            .map(|number| if number == 1 { format!("{stem}.png") } else { format!("{stem}-{number}.png") });
        names.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default().into()
    };
    scenes.iter().map(name).collect()
}

/// The worst moments, if any joint of a written actor is out of place.
pub(super) fn png(shifts: &[Shift], stage: &Stage) -> Option<Vec<u8>> {
    let change = |shift: &Shift| {
        let (actor, root) = (&stage.actors()[shift.actor], shift.root);
        let Character { model, rig, .. } = &**actor.character();
        let [old, new] = shift
            .poses
            .clone()
            .map(|pose| Take::new(actor.name(), model, rig, 1, move |_| Moment::new(root, pose.clone())));
        Change::new(shift.caption.clone(), old, new, shift.places).in_frame(shift.frame)
    };
    let changes: Vec<_> = shifts.iter().map(change).collect();
    (!changes.is_empty()).then(|| studio(stage).changes(&changes).to_png())
}
