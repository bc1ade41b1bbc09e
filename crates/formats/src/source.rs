//! What every importer is handed: the file's place, the way to its neighbours, and its warnings.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use legwork_model::Image;

use crate::error::{Error, Result, fail};
use crate::files::without_dots;
use crate::limits::{Limit, MOST_DECODED};
use crate::{Files, Location, image};

/// Bytes that any file may decode to, however small it is.
const FREE_BYTES: usize = 64 << 20;
/// Decoded bytes allowed per byte read. Sparse blend shapes reach about 100.
const GREATEST_EXPANSION: usize = 512;
/// More warnings than this tell nobody anything.
const MOST_WARNINGS: usize = 50;

pub(crate) struct Source<'a> {
    path: &'a Path,
    files: &'a dyn Files,
    /// False when only triangles are wanted, so that a fault in a texture or clip does not matter.
    pub whole: bool,
    allowance: Cell<usize>,
    decoded: Cell<usize>,
    tallies: [Cell<usize>; Limit::COUNT],
    seen: RefCell<BTreeSet<PathBuf>>,
    warnings: RefCell<Vec<String>>,
}

impl<'a> Source<'a> {
    pub fn new(path: &'a Path, files: &'a dyn Files, whole: bool) -> Self {
        Self {
            path,
            files,
            whole,
            allowance: Cell::new(FREE_BYTES),
            decoded: Cell::new(0),
            tallies: Default::default(),
            seen: RefCell::default(),
            warnings: RefCell::default(),
        }
    }

    /// The file's name without its extension.
    pub fn stem(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn contents(&self) -> Result<Vec<u8>> {
        let bytes = self.read(self.path).map_err(|cause| Error::new(format!("cannot be read: {cause}")))?;
        if bytes.is_empty() {
            fail!("the file is empty");
        }
        if [&b"PK\x03\x04"[..], b"\x1f\x8b"].iter().any(|signature| bytes.starts_with(signature)) {
            fail!("this is a zip or gzip archive; unpack it first");
        }
        if bytes.starts_with(b"version https://git-lfs") {
            fail!("this is a Git LFS pointer, not the file itself; run `git lfs pull`");
        }
        Ok(bytes)
    }

    /// A file that this one refers to, by a path relative to its folder.
    pub fn neighbour(&self, reference: &str) -> Result<Vec<u8>> {
        let folder = self.path.parent().unwrap_or(Path::new(""));
        let path = folder.join(reference.replace('\\', "/"));
        if !self.files.allows(folder, &path) {
            fail!("`{reference}` lies outside the model's folder; {}", self.files.advice());
        }
        self.read(&path).map_err(|cause| Error::new(format!("`{reference}` cannot be read: {cause}")))
    }

    fn read(&self, path: &Path) -> std::io::Result<Vec<u8>> {
        let bytes = self.files.read(path)?;
        if self.seen.borrow_mut().insert(without_dots(path)) {
            self.allowance.update(|left| left.saturating_add(bytes.len().saturating_mul(GREATEST_EXPANSION)));
        } else {
            self.reserve(bytes.len(), 1).map_err(|_| std::io::Error::other("it is referred to too often"))?;
        }
        Ok(bytes)
    }

    /// Called before making `count` items of `size` bytes, wherever the file states a count without
    /// having to hold the items: memory then stays in proportion to the input.
    pub fn reserve(&self, count: usize, size: usize) -> Result<()> {
        let Some(left) = self.allowance.get().checked_sub(count.saturating_mul(size)) else {
            fail!("{count} items are claimed, far over the limit of what a file of this size can hold");
        };
        self.allowance.set(left);
        self.decoded.update(|bytes| bytes.saturating_add(count * size));
        self.foresee(0)
    }

    /// Fails if reserving this many more bytes is sure to, so that they need not be decoded first.
    pub fn foresee(&self, bytes: usize) -> Result<()> {
        if self.decoded.get().saturating_add(bytes) > MOST_DECODED {
            fail!(
                "the file's data unpacks to over the limit of {} MiB; split it, or export less",
                MOST_DECODED >> 20
            );
        }
        Ok(())
    }

    /// Counts `more` towards a limit for the whole file.
    pub fn tally(&self, limit: Limit, more: usize) -> Result<()> {
        let tally = &self.tallies[limit as usize];
        tally.update(|count| count.saturating_add(more));
        limit.check(tally.get())
    }

    /// The bytes that may still be reserved.
    pub fn allowance(&self) -> usize {
        self.allowance.get().min(MOST_DECODED.saturating_sub(self.decoded.get()))
    }

    pub fn warn(&self, message: impl Display) {
        self.note(Error::new(message));
    }

    pub fn warn_at(&self, location: Location, message: impl Display) {
        self.note(Error::at(location, message));
    }

    fn note(&self, warning: Error) {
        let mut warnings = self.warnings.borrow_mut();
        let warning = match warnings.len() {
            0..MOST_WARNINGS => warning,
            MOST_WARNINGS => Error::new("further warnings are left out"),
            _ => return,
        };
        let warning = warning.in_file(self.path).to_string();
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }

    /// The picture in `bytes`, or a warning if there are none or a GLB file could not hold them.
    pub fn image(&self, name: impl Display, bytes: Result<Vec<u8>>) -> Option<Image> {
        let image = bytes.and_then(|bytes| image::read(bytes, self));
        image.map_err(|error| self.warn(format_args!("{name} is left out: {error}"))).ok()
    }

    pub fn into_warnings(self) -> Vec<String> {
        self.warnings.into_inner()
    }
}
