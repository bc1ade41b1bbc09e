//! What one load made, kept so that the next redoes only the parts whose key or files changed.

use std::any::Any;
use std::cell::RefCell;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use legwork_formats::Files;
use legwork_matching::Database;
use legwork_nav::NavVolume;

use crate::{BakeJob, Host, MovesJob, Notice, Result};

/// The level, characters, motions, moves and bakes of a scene that is loaded again and again. Clones share them.
///
/// A part is reused if its keys in the scene and the bytes of its files are the same. Its files are read
/// again to see that, so the host still learns of every input. Its warnings are not repeated.
#[derive(Clone, Debug, Default)]
pub struct Memo(Arc<Mutex<Shelf>>);

#[derive(Debug, Default)]
struct Shelf {
    parts: Vec<Part>,
    redone: Vec<String>,
}

/// A file's path and the hash of its bytes, unless it could not be read.
type Reading = (PathBuf, Option<blake3::Hash>);

#[derive(Debug)]
struct Part {
    key: Box<dyn Any + Send>,
    value: Arc<dyn Any + Send + Sync>,
    files: Vec<Reading>,
    /// Whether it was asked for since the last sweep.
    is_wanted: bool,
}

impl Memo {
    /// Forgets the parts that no load asked for since the last sweep, and names those that were made.
    pub fn sweep(&self) -> Vec<String> {
        let mut shelf = self.shelf();
        shelf.parts.retain_mut(|part| std::mem::take(&mut part.is_wanted));
        std::mem::take(&mut shelf.redone)
    }

    /// The values of one type that it holds, the latest first.
    pub(crate) fn earlier<T: Send + Sync + 'static>(&self) -> Vec<Arc<T>> {
        self.shelf().parts.iter().rev().filter_map(|part| part.value.clone().downcast().ok()).collect()
    }

    fn shelf(&self) -> MutexGuard<'_, Shelf> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl dyn Host + '_ {
    /// What `make` gives, or gave before if `key` is equal and the files that it read hold the same bytes.
    /// So `make` must depend on nothing else, and read through the host that it is handed.
    pub(crate) fn reuse<K: PartialEq + Send + 'static, T: Send + Sync + 'static>(
        &self,
        name: &str,
        key: K,
        make: impl FnOnce(&dyn Host) -> Result<T>,
    ) -> Result<Arc<T>> {
        let Some(memo) = self.memo() else { return make(self).map(Arc::new) };
        let fits = |part: &&mut Part| {
            part.value.is::<T>()
                && part.key.downcast_ref() == Some(&key)
                && part.files.iter().all(|(path, then)| hash(&self.read(path)) == *then)
        };
        if let Some(part) = memo.shelf().parts.iter_mut().find(fits)
            && let Ok(value) = part.value.clone().downcast()
        {
            part.is_wanted = true;
            return Ok(value);
        }
        let noting = Noting { host: self, files: RefCell::default() };
        let value = Arc::new(make(&noting)?);
        let (files, mut shelf) = (noting.files.into_inner(), memo.shelf());
        shelf.parts.push(Part { key: Box::new(key), value: value.clone(), files, is_wanted: true });
        if !shelf.redone.iter().any(|done| done == name) {
            shelf.redone.push(name.to_owned());
        }
        Ok(value)
    }
}

fn hash(bytes: &io::Result<Vec<u8>>) -> Option<blake3::Hash> {
    bytes.as_deref().ok().map(blake3::hash)
}

/// A host, with a note of what one part reads through it.
struct Noting<'a> {
    host: &'a dyn Host,
    files: RefCell<Vec<Reading>>,
}

impl Files for Noting<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let bytes = self.host.read(path);
        self.files.borrow_mut().push((path.to_owned(), hash(&bytes)));
        bytes
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        self.host.list(folder)
    }

    fn allows(&self, folder: &Path, path: &Path) -> bool {
        self.host.allows(folder, path)
    }

    fn advice(&self) -> &str {
        self.host.advice()
    }
}

impl Host for Noting<'_> {
    fn tell(&self, notice: Notice) {
        self.host.tell(notice);
    }

    fn bake(&self, job: &BakeJob<'_>) -> Result<NavVolume> {
        self.host.bake(job)
    }

    fn moves(&self, job: &MovesJob<'_>) -> Result<Database> {
        self.host.moves(job)
    }
}
