//! A character's `moves`: the files that its patterns name, and the database that its host is asked for.

use std::borrow::Borrow;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use legwork_formats::Files;
use legwork_matching::{Database, DatabaseError, MOST_FRAMES};
use legwork_model::Model;
use legwork_scene::Located;

use super::character::rig_loaded;
use super::{ClipFile, MOTION_EXTENSION, MotionOptions, accept};
use crate::error::{self, Error, Result};
use crate::host::{Host, Notice, PlainHost};
use crate::pattern::Pattern;

/// The most files in one set, and the most paths that a pattern may fit on the way to them.
const MOST_FILES: usize = 10_000;
/// The most takes that a message lists.
const MOST_NAMED: usize = 12;
/// In bytes: the models of so much of a set's files are kept from hashing for the build, and the rest parsed again.
const MOST_KEPT: u64 = 64 << 20;

/// Those that have been parsed already, by the index of their path.
type Models = BTreeMap<usize, Model>;

/// A database of moves that a scene needs. A scene gives the same result whether it is built or read.
pub struct MovesJob<'a> {
    paths: &'a [PathBuf],
    files: &'a dyn Files,
    key: blake3::Hash,
    models: RefCell<Models>,
}

impl MovesJob<'_> {
    /// A name to store it by: a hash of its files and of the release that reads them, in hexadecimal.
    pub fn name(&self) -> String {
        self.key.to_string()
    }

    /// Makes the database. `Database::to_bytes` gives what to store.
    pub fn build(&self) -> Result<Database> {
        // What a stored one could not repeat is not told.
        build(self.paths, self.models.take(), &PlainHost::new(self.files))
    }

    /// The database from stored bytes. It fails if they are damaged.
    pub fn read(&self, bytes: &[u8]) -> Result<Database> {
        Database::from_bytes(bytes).map_err(Error::new)
    }
}

/// The database of every take of the files that `patterns` name, as a character's `moves` would have it. It is built
/// afresh, and the host is warned of what had to be repaired.
pub fn load_moves(patterns: &[PathBuf], host: &dyn Host) -> Result<Database> {
    let paths = error::all(patterns.iter().map(|pattern| expand(pattern, host)))?;
    let quiet = PlainHost::new(host);
    let database = build(&distinct(paths.concat())?, Models::new(), &quiet);
    let warnings = quiet.into_notices().into_iter().filter(|notice| matches!(notice, Notice::Warning(_)));
    warnings.for_each(|warning| host.tell(warning));
    database
}

/// The databases of one load, by their files, so that characters share them.
#[derive(Default)]
pub(super) struct Sets(BTreeMap<Vec<PathBuf>, Arc<Database>>);

impl Sets {
    /// `None` with no patterns. `name` is the character's.
    pub fn load(
        &mut self,
        name: &str,
        patterns: &[Located<PathBuf>],
        host: &dyn Host,
    ) -> Result<Option<Arc<Database>>> {
        let Some(first) = patterns.first() else { return Ok(None) };
        let found =
            error::all(patterns.iter().map(|it| expand(it, host).map_err(|error| error.at(&it.span))))?;
        let blame = |error: Error| {
            let culprit = found.iter().position(|paths| paths.iter().any(|path| error.is_in(path)));
            error.at(&culprit.map_or(first, |at| &patterns[at]).span)
        };
        let paths = distinct(found.concat()).map_err(blame)?;
        if !self.0.contains_key(&paths) {
            let make = |host: &dyn Host| {
                let (key, models) = key(&paths, host)?;
                host.moves(&MovesJob { paths: &paths, files: host, key, models: models.into() })
            };
            let database =
                host.reuse(&format!("the moves of `{name}`"), paths.clone(), make).map_err(blame)?;
            self.0.insert(paths.clone(), database);
        }
        Ok(self.0.get(&paths).cloned())
    }
}

fn too_many() -> Error {
    Error::new(format!("the moves are over the limit of {MOST_FILES} files"))
}

/// In order, and each once.
fn distinct(mut paths: Vec<PathBuf>) -> Result<Vec<PathBuf>> {
    let mut seen = BTreeSet::new();
    paths.retain(|path| seen.insert(path.clone()));
    if paths.len() > MOST_FILES { Err(too_many()) } else { Ok(paths) }
}

/// The paths that fit a pattern, in the order of their names. As in a shell, a star passes over hidden files, such
/// as the `._walk.bvh` that a Mac leaves beside `walk.bvh`.
fn expand(pattern: &Path, files: &dyn Files) -> Result<Vec<PathBuf>> {
    let (mut paths, mut is_wild) = (vec![PathBuf::new()], false);
    for part in pattern.iter() {
        let Some(text) = part.to_str().filter(|text| text.contains('*')) else {
            paths.iter_mut().for_each(|path| path.push(part));
            continue;
        };
        let (wanted, mut found) = (Pattern::new(text)?, Vec::new());
        for folder in &paths {
            let mut names = match files.list(folder) {
                // An earlier star also fits files, and folders that lack the rest.
                Err(cause)
                    if is_wild
                        && matches!(cause.kind(), io::ErrorKind::NotADirectory | io::ErrorKind::NotFound) =>
                {
                    continue;
                }
                names => names.map_err(|cause| Error::in_file(folder, cause))?,
            };
            names.retain(|name| wanted.fits(name) && (!name.starts_with('.') || text.starts_with('.')));
            names.sort();
            found.extend(names.iter().map(|name| folder.join(name)));
            if found.len() > MOST_FILES {
                return Err(too_many());
            }
        }
        (paths, is_wild) = (found, true);
    }
    if paths.is_empty() {
        return Err(Error::new(format_args!("no file matches {}", pattern.display())));
    }
    Ok(paths)
}

fn build(paths: &[PathBuf], mut models: Models, host: &dyn Host) -> Result<Database> {
    let options = MotionOptions::default();
    let open = |(index, path): (usize, &PathBuf)| match models.remove(&index) {
        Some(model) => ClipFile::of(path, rig_loaded(path, model, false, &options.hints)?, host),
        None => ClipFile::open(path, &options, host),
    };
    build_from(paths.iter().enumerate().map(open), host)
}

/// The database of every take of `files`, each of which is dropped before the next is opened.
pub(super) fn build_from(
    files: impl Iterator<Item = Result<impl Borrow<ClipFile>>>,
    host: &dyn Host,
) -> Result<Database> {
    let (options, mut motions, mut frames) =
        (MotionOptions { is_gait: true, ..Default::default() }, Vec::new(), 0);
    let too_large =
        || Error::new(DatabaseError::TooLarge).with_help("name only the clips that walk, run and stand");
    for file in files {
        let file = file?;
        let file: &ClipFile = file.borrow();
        for take in 0..file.takes().len() {
            let motion = file.motion(take, &options, host)?;
            frames += motion.frame_count();
            if frames > MOST_FRAMES {
                return Err(too_large());
            }
            motions.push(motion);
        }
    }
    Database::build(&motions).map_err(|fault| {
        let names = Vec::from_iter(motions.iter().take(MOST_NAMED).map(|motion| format!("`{}`", motion.name())));
        let others = if motions.len() > MOST_NAMED { " or the rest" } else { "" };
        Error::new(fault).with_help(format!(
            "no whole stride is in {}{others}; add a loop of a walk, or a capture in which each foot lifts and lands",
            names.join(", ")
        ))
    })
}

/// Hashes all that a build would read, and tells of what has to be repaired in it.
fn key(paths: &[PathBuf], host: &dyn Host) -> Result<(blake3::Hash, Models)> {
    let (hashing, mut models) = (Hashing { host, hasher: RefCell::default() }, Models::new());
    hashing.add(format!("{} {}", env!("CARGO_PKG_VERSION"), Database::VERSION).as_bytes());
    for (index, path) in paths.iter().enumerate() {
        let has = |wanted: &str| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(wanted));
        if has("toml") || has(MOTION_EXTENSION) {
            hashing.read(path).map_err(|cause| Error::in_file(path, cause))?;
        } else {
            // A model may keep its animation in a file beside it.
            let model = accept(legwork_formats::load_model(path, &hashing)?, host);
            models.extend((hashing.hasher.borrow().count() <= MOST_KEPT).then_some((index, model)));
        }
    }
    Ok((hashing.hasher.into_inner().finalize(), models))
}

/// A host's files, with a hash of the names and bytes of those that are read. A take may be named by its file.
struct Hashing<'a> {
    host: &'a dyn Host,
    hasher: RefCell<blake3::Hasher>,
}

impl Hashing<'_> {
    fn add(&self, bytes: &[u8]) {
        self.hasher.borrow_mut().update(&(bytes.len() as u64).to_le_bytes()).update(bytes);
    }
}

impl Files for Hashing<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.add(path.file_name().unwrap_or_default().as_encoded_bytes());
        self.host.read(path).inspect(|bytes| self.add(bytes))
    }

    fn allows(&self, folder: &Path, path: &Path) -> bool {
        self.host.allows(folder, path)
    }

    fn advice(&self) -> &str {
        self.host.advice()
    }
}
