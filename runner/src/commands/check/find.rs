//! The scenes under some paths, and the snapshots there that have none.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use legwork_scene::{Scene, Source};
use legwork_stage::files::read_text;
use legwork_stage::snapshot::Snapshot;
use legwork_stage::{Error, Result};

use crate::inputs::{self, Inputs};

const SNAPSHOTS: &str = "snapshots";
const EXTENSION: &str = "snap";
/// Folders that hold other tools' files by the thousand. Hidden ones are passed over too.
const PASSED_OVER: [&str; 2] = ["target", "node_modules"];

#[derive(Default)]
pub(super) struct Found {
    pub scenes: Vec<PathBuf>,
    pub orphans: Vec<PathBuf>,
}

pub(super) fn snapshot_of(scene: &Path) -> PathBuf {
    scene.with_file_name(SNAPSHOTS).join(scene.with_extension(EXTENSION).file_name().unwrap_or_default())
}

pub(super) fn find(paths: &[PathBuf]) -> Result<Found> {
    let mut found = Found::default();
    for path in paths {
        let before = found.scenes.len() + found.orphans.len();
        if path.is_dir() {
            found.search(path)?
        } else {
            found.scenes.push(path.clone())
        }
        if found.scenes.len() + found.orphans.len() == before {
            let help = "a scene is a .toml file with a `duration`, an [[actor]] or a [[level]]";
            return Err(Error::in_file(path, "there is no scene in this folder").with_help(help));
        }
    }
    for list in [&mut found.scenes, &mut found.orphans] {
        let mut seen = BTreeSet::new();
        // By its folder, since a scene that is a link has a snapshot of its own.
        let real = |path: &Path| {
            (
                fs::canonicalize(Path::new(".").join(path.with_file_name(""))).ok(),
                path.file_name().map(Into::<PathBuf>::into),
            )
        };
        list.retain(|path| seen.insert(real(path)));
    }
    Ok(found)
}

impl Found {
    fn search(&mut self, folder: &Path) -> Result<()> {
        let mut entries =
            inputs::walk(folder, |entry| PASSED_OVER.iter().any(|name| entry.file_name() == *name))?;
        // A folder's own scenes come before those of its subfolders.
        entries.sort_by(|a, b| a.parent().cmp(&b.parent()));
        let scenes: Vec<_> =
            entries.iter().filter(|path| has_extension(path, "toml") && is_scene(path)).collect();
        let claimed: BTreeSet<_> = scenes.iter().map(|scene| snapshot_of(scene)).collect();
        // Not those right in `folder`: their scenes would lie above it, where nothing was searched.
        let is_stored = |path: &Path| path.parent().is_some_and(|it| it.ends_with(SNAPSHOTS) && it != folder);
        let is_orphan = |path: &&PathBuf| {
            is_stored(path) && !claimed.contains(*path) && has_extension(path, EXTENSION) && is_ours(path)
        };
        self.orphans.extend(entries.iter().filter(is_orphan).cloned());
        self.scenes.extend(scenes.into_iter().cloned());
        Ok(())
    }
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted)) && path.is_file()
}

/// Rigs, mappings, keyed motions and included files are TOML too. One that cannot be read counts, so
/// that its fault is shown.
fn is_scene(path: &Path) -> bool {
    let has_keys = || {
        read_text(path, &Inputs::default()).map_or(true, |text| Scene::is_meant_by(&Source::new(path, &text)))
    };
    snapshot_of(path).exists() || has_keys()
}

/// Other tools keep `snapshots/*.snap` too, and theirs are never touched.
fn is_ours(path: &Path) -> bool {
    let mut start = Vec::new();
    let read = File::open(path)
        .and_then(|file| file.take(Snapshot::HEADER.len() as u64 + 3).read_to_end(&mut start));
    read.is_ok()
        && String::from_utf8_lossy(&start).trim_start_matches('\u{FEFF}').starts_with(Snapshot::HEADER)
}
