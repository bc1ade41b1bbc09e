//! The one seam that all input passes, so that it is known exactly what a command depends on.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock};
use std::time::SystemTime;
use std::{fs, io};

use legwork_formats::{Disk, Files, Stream};
use legwork_stage::{Error, Memo, Notice, Result};
use walkdir::{DirEntry, WalkDir};

use crate::bakes::NotKept;

/// The folders that `--allow` opens to every model's references.
static ALLOWED: RwLock<Vec<PathBuf>> = RwLock::new(Vec::new());

/// Reads files and remembers every path it was asked for, found or not.
#[derive(Debug, Default)]
pub(crate) struct Inputs {
    asked: Mutex<BTreeMap<PathBuf, Reading>>,
    /// Without it, readings are left blank.
    notes_contents: bool,
    /// Only where a scene is loaded more than once.
    pub memo: Option<Memo>,
    /// Only where another program stands in for the command line.
    pub caller: Option<Caller>,
    bake_files: Mutex<Vec<Result<PathBuf, NotKept>>>,
}

/// What another program has in place of `--allow` and of the terminal.
#[derive(Debug)]
pub(crate) struct Caller {
    pub allowed: Vec<PathBuf>,
    pub notices: Mutex<Vec<Notice>>,
}

/// A file as it was when it was read.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Reading {
    /// `None` if it could not be read.
    bytes: Option<blake3::Hash>,
    stamp: Option<Stamp>,
}

/// What tells that a file has changed, without reading it. Two releases from one archive can agree in date and
/// size, so it also says which file the path leads to.
#[derive(Clone, Debug, PartialEq)]
struct Stamp {
    date: Option<SystemTime>,
    size: u64,
    /// With every link on the way followed.
    place: Option<PathBuf>,
    /// Another folder may have been renamed into the same place.
    #[cfg(unix)]
    inode: u64,
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let about = fs::metadata(path).ok()?;
        Some(Self {
            date: about.modified().ok(),
            size: about.len(),
            place: fs::canonicalize(path).ok(),
            #[cfg(unix)]
            inode: std::os::unix::fs::MetadataExt::ino(&about),
        })
    }
}

impl Reading {
    /// The file as it is now.
    pub fn of(path: &Path) -> Self {
        Self { stamp: Stamp::of(path), bytes: hash_of(path) }
    }

    /// The hash of its bytes, in hexadecimal, unless it could not be read.
    pub fn contents(&self) -> Option<String> {
        self.bytes.map(|hash| hash.to_string())
    }

    /// Whether `path` now has another date or size, or leads to another file.
    pub fn is_outdated(&self, path: &Path) -> bool {
        Stamp::of(path) != self.stamp
    }

    fn take(path: &Path) -> (Self, io::Result<Vec<u8>>) {
        let (stamp, bytes) = (Stamp::of(path), read(path));
        (Self { bytes: bytes.as_deref().ok().map(blake3::hash).or_else(|| hash_of(path)), stamp }, bytes)
    }
}

impl Inputs {
    /// Inputs that note what each file held, and reuse what they can of `memo`.
    pub fn watched(memo: &Memo) -> Self {
        Self { memo: Some(memo.clone()), ..Self::noting(true) }
    }

    /// Inputs that may note what each file held.
    pub fn noting(notes_contents: bool) -> Self {
        Self { notes_contents, ..Self::default() }
    }

    /// Inputs that print nothing, and let models refer to files in these folders.
    pub fn of_caller(allowed: Vec<PathBuf>) -> Result<Self> {
        check_folders(&allowed, "`allow`")?;
        Ok(Self { caller: Some(Caller { allowed, notices: Mutex::default() }), ..Self::default() })
    }

    pub fn note_bake_file(&self, file: Result<PathBuf, NotKept>) {
        self.bake_files.lock().unwrap_or_else(PoisonError::into_inner).push(file);
    }

    /// Where each bake since the last call is cached, or why it is not.
    pub fn take_bake_files(&self) -> Vec<Result<PathBuf, NotKept>> {
        std::mem::take(&mut self.bake_files.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Every path that was asked for, and what was found there the first time.
    pub fn readings(&self) -> BTreeMap<PathBuf, Reading> {
        self.asked().clone()
    }

    /// Counts these files as read.
    pub fn adopt(&self, readings: impl IntoIterator<Item = (PathBuf, Reading)>) {
        let mut asked = self.asked();
        for (path, reading) in readings {
            asked.entry(path).or_insert(reading);
        }
    }

    /// Counts files as inputs before they are read, so that no output of the same command takes their place.
    pub fn expect<'a>(&self, paths: impl IntoIterator<Item = &'a PathBuf>) {
        self.adopt(paths.into_iter().map(|path| (path.clone(), Reading::default())));
    }

    /// Whether the regular file at `path` is an input, under any name: through a link, or in other capitals.
    pub fn holds(&self, path: &Path) -> bool {
        // Comparing two files opens both, which is slow over a thousand clips and hangs on a pipe.
        let size = |path: &Path| fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|it| it.len());
        let Some(wanted) = size(path) else { return false };
        let mut alike = self.readings().into_keys().filter(|input| size(input) == Some(wanted));
        alike.any(|input| same_file::is_same_file(input, path).unwrap_or(false))
    }

    fn asked(&self) -> MutexGuard<'_, BTreeMap<PathBuf, Reading>> {
        self.asked.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Files for Inputs {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let (reading, bytes) =
            if self.notes_contents { Reading::take(path) } else { (Reading::default(), read(path)) };
        self.adopt([(path.to_owned(), reading)]);
        bytes
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Stream>> {
        let reading = if self.notes_contents { Reading::of(path) } else { Reading::default() };
        self.adopt([(path.to_owned(), reading)]);
        check_exists(path).and_then(|()| Disk.open(path))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        // A folder's date changes as files come and go, so a watch sees those too.
        let place = Path::new(".").join(folder);
        let reading = if self.notes_contents { Reading::of(&place) } else { Reading::default() };
        self.adopt([(place, reading)]);
        Disk.list(folder)
    }

    fn allows(&self, folder: &Path, path: &Path) -> bool {
        let allowed = self.caller.as_ref().map_or_else(allowed, |caller| caller.allowed.clone());
        Disk.allows(folder, path) || allowed.iter().any(|folder| Disk.allows(folder, path))
    }

    fn advice(&self) -> &str {
        match self.caller {
            Some(_) => "move it inside, or name its folder in `allow`",
            None => "move it inside, or name its folder with --allow",
        }
    }
}

/// Of a regular file. It is streamed, since a pose cache or an export can be larger than memory.
pub(crate) fn hash_of(path: &Path) -> Option<blake3::Hash> {
    // Opening a pipe would wait for ever.
    let file = path.is_file().then(|| fs::File::open(path))?.ok()?;
    Some(blake3::Hasher::new().update_reader(file).ok()?.finalize())
}

/// Lets models refer to files in these folders as well as in their own.
pub(crate) fn allow(folders: Vec<PathBuf>) -> Result<()> {
    check_folders(&folders, "--allow")?;
    *ALLOWED.write().unwrap_or_else(PoisonError::into_inner) = folders;
    Ok(())
}

/// The folders of `--allow`.
pub(crate) fn allowed() -> Vec<PathBuf> {
    ALLOWED.read().unwrap_or_else(PoisonError::into_inner).clone()
}

fn check_folders(folders: &[PathBuf], option: &str) -> Result<()> {
    match folders.iter().find(|folder| !folder.is_dir()) {
        Some(wrong) => Err(Error::in_file(wrong, format!("it is given to {option}, and is not a folder"))),
        None => Ok(()),
    }
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    check_exists(path).and_then(|()| Disk.read(path))
}

fn check_exists(path: &Path) -> io::Result<()> {
    match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            let hint = near_miss(path).map(|name| format!("; did you mean `{name}`?")).unwrap_or_default();
            Err(io::Error::new(error.kind(), format!("there is no such file{hint}")))
        }
        _ => Ok(()),
    }
}

/// The name of a file beside `path` that it may be a slip for.
fn near_miss(path: &Path) -> Option<String> {
    let wanted = path.file_name()?.to_str()?;
    let beside = fs::read_dir(Path::new(".").join(path.parent()?)).ok()?;
    let names: Vec<_> = beside.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect();
    legwork_toml::closest(wanted, names.iter().map(String::as_str))
        .filter(|&name| name != wanted)
        .map(Into::into)
}

/// All that is under `folder`, in the order of its names. Links are not followed, since one could lead in a circle.
/// Hidden entries are passed over, as are those that `is_skipped` picks.
pub(crate) fn walk(folder: &Path, is_skipped: impl Fn(&DirEntry) -> bool) -> Result<Vec<PathBuf>> {
    let is_hidden = |entry: &DirEntry| entry.file_name().as_encoded_bytes().starts_with(b".");
    let entries = WalkDir::new(folder).min_depth(1).sort_by_file_name();
    let entries = entries.into_iter().filter_entry(|entry| !is_hidden(entry) && !is_skipped(entry));
    entries.map(|entry| entry.map(DirEntry::into_path).map_err(Error::new)).collect()
}
