//! Waiting for the next finished save of any file that a load depended on.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{self, Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{fs, thread};

use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use crate::console;
use crate::inputs::Reading;

/// The quiet after which a save counts as finished. An editor's few steps take a millisecond or two.
const SETTLED: Duration = Duration::from_millis(25);
/// The quiet needed while a changed file is empty or missing, as it is in the middle of many a save.
const SETTLED_EMPTY: Duration = Duration::from_millis(750);
/// How often files are looked at anyway, since network drives send no events, nor does a link further up their path.
const POLL: Duration = Duration::from_millis(500);

/// One save, of one file or of several at once.
pub(super) struct Save {
    pub files: Vec<PathBuf>,
    /// When its last step was noticed, before the wait for quiet.
    pub at: Instant,
}

pub(super) struct Saves {
    /// `None` if the system has no watches to spare.
    watcher: Option<RecommendedWatcher>,
    events: Receiver<(Instant, Event)>,
    folders: BTreeSet<PathBuf>,
    /// Each file by its real folder, and by what it links to.
    places: BTreeSet<PathBuf>,
}

impl Saves {
    pub fn new() -> Self {
        let (sender, events) = mpsc::channel();
        let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            // Our own reading of a file is an event too.
            if let Some(event) = event.ok().filter(|event| !matches!(event.kind, EventKind::Access(_))) {
                let _ = sender.send((Instant::now(), event));
            }
        });
        let warn = |fault: &_| console::warn(format_args!("saves will be noticed late: {fault}"));
        let (folders, places) = Default::default();
        Self { watcher: watcher.inspect_err(warn).ok(), events, folders, places }
    }

    /// Waits until some of `files` are no longer as they were read, and nothing is writing them.
    pub fn next(&mut self, files: &BTreeMap<PathBuf, Reading>) -> Save {
        loop {
            self.follow(files.keys());
            // Looking after the watches are set catches a save that came before them.
            let is_outdated = files.iter().any(|(path, then)| then.is_outdated(path));
            let noticed = if is_outdated { Some(Instant::now()) } else { self.event_within(POLL) };
            let Some(mut at) = noticed else { continue };
            let changed = loop {
                while let Some(later) = self.event_within(SETTLED.saturating_sub(at.elapsed())) {
                    at = later;
                }
                let changed = changed(files);
                let is_hollow = |path: &PathBuf| !fs::metadata(path).is_ok_and(|about| about.len() > 0);
                match changed.iter().any(is_hollow).then(|| self.event_within(SETTLED_EMPTY)) {
                    Some(Some(later)) => at = later,
                    _ => break changed,
                }
            };
            if !changed.is_empty() {
                return Save { files: changed, at };
            }
        }
    }

    /// Watches folders, because a watch on a file dies at the first save by rename.
    fn follow<'a>(&mut self, files: impl Iterator<Item = &'a PathBuf>) {
        self.places =
            files.flat_map(|file| [in_real_folder(file), fs::canonicalize(file).ok()]).flatten().collect();
        let folders = self.places.iter().filter_map(|place| place.parent()).map(Path::to_owned).collect();
        if let Some(watcher) = &mut self.watcher {
            self.folders.difference(&folders).for_each(|folder| drop(watcher.unwatch(folder)));
            // All of them, since one may have been deleted and made anew. Polling covers one that refuses.
            folders.iter().for_each(|folder| drop(watcher.watch(folder, RecursiveMode::NonRecursive)));
        }
        self.folders = folders;
    }

    /// The time of the next event that concerns a file. Other files in its folder do not count.
    fn event_within(&self, patience: Duration) -> Option<Instant> {
        let deadline = Instant::now() + patience;
        loop {
            match self.events.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok((at, event)) if event.paths.iter().any(|path| self.places.contains(path)) => {
                    return Some(at);
                }
                Ok(_) => {}
                Err(RecvTimeoutError::Timeout) => return None,
                Err(RecvTimeoutError::Disconnected) => {
                    thread::sleep(patience);
                    return None;
                }
            }
        }
    }
}

/// Whether `files` stay as they were read, once a save that may be under way has had time to finish.
pub(super) fn are_settled(files: &BTreeMap<PathBuf, Reading>) -> bool {
    let is_just_emptied = |path: &PathBuf| {
        let emptied = fs::metadata(path).ok().filter(|about| about.len() == 0);
        emptied.and_then(|about| about.modified().ok()?.elapsed().ok()).is_some_and(|age| age < SETTLED_EMPTY)
    };
    loop {
        thread::sleep(SETTLED);
        if !files.keys().any(is_just_emptied) {
            return changed(files).is_empty();
        }
    }
}

/// Those of `files` that were saved since they were read.
fn changed(files: &BTreeMap<PathBuf, Reading>) -> Vec<PathBuf> {
    files.iter().filter(|(path, then)| Reading::of(path) != **then).map(|(path, _)| path.clone()).collect()
}

/// Where `file` is; or, while its folder is missing, the first step of the way there that does not exist.
fn in_real_folder(file: &Path) -> Option<PathBuf> {
    let file = path::absolute(file).ok()?;
    file.ancestors().find_map(|step| Some(fs::canonicalize(step.parent()?).ok()?.join(step.file_name()?)))
}
