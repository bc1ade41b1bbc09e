//! The one seam that all input passes, so that it is known exactly what a command depends on.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};
use std::time::SystemTime;
use std::{fs, io};

use legwork_formats::{Disk, Files};

use crate::error::{Error, Result};
use crate::stages::Stages;

/// The largest TOML file or snapshot, in bytes. Parsing one takes up to a hundred times as much memory.
const LARGEST_TEXT: usize = 8 << 20;

/// The folders that `--allow` opens to every model's references.
static ALLOWED: RwLock<Vec<PathBuf>> = RwLock::new(Vec::new());

/// How many mistyped letters of a file's name still get a "did you mean".
const MOST_SLIPS: usize = 2;

/// Reads files and remembers every path it was asked for, found or not.
#[derive(Debug, Default)]
pub(crate) struct Inputs {
    asked: Mutex<BTreeMap<PathBuf, Reading>>,
    /// Only where a scene is loaded more than once; without them, readings are left blank.
    stages: Option<Stages>,
}

/// A file as it was when it was read.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Reading {
    /// `None` if it could not be read.
    bytes: Option<blake3::Hash>,
    date_and_size: Option<(Option<SystemTime>, u64)>,
}

impl Reading {
    /// The file as it is now.
    pub fn of(path: &Path) -> Self {
        Self::take(path).0
    }

    pub fn has_bytes_of(&self, other: &Self) -> bool {
        self.bytes == other.bytes
    }

    /// With the date and size that the file has now.
    pub fn redated(self, path: &Path) -> Self {
        Self {
            date_and_size: fs::metadata(path).ok().map(|about| (about.modified().ok(), about.len())),
            ..self
        }
    }

    fn take(path: &Path) -> (Self, io::Result<Vec<u8>>) {
        let (dated, bytes) = (Self::default().redated(path), read(path));
        (Self { bytes: bytes.as_deref().ok().map(blake3::hash), ..dated }, bytes)
    }
}

impl Inputs {
    /// Inputs that note what each file held, and reuse what they can of `stages`.
    pub fn watched(stages: &Stages) -> Self {
        Self { asked: Mutex::default(), stages: Some(stages.clone()) }
    }

    /// Inputs that have read nothing, and reuse the same stages.
    pub fn fresh(&self) -> Self {
        Self { asked: Mutex::default(), stages: self.stages.clone() }
    }

    /// One stage of loading, which must depend only on `key` and on what it reads through the inputs that it
    /// is handed. `legwork watch` runs it again only if those change, and then prints its `name`.
    pub fn stage<K: PartialEq + Send + 'static, T: Send + Sync + 'static>(
        &self,
        name: &str,
        key: K,
        make: impl FnOnce(&Self) -> Result<T>,
    ) -> Result<Arc<T>> {
        match &self.stages {
            Some(stages) => stages.reuse(name, key, self, make),
            None => make(self).map(Arc::new),
        }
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

    /// The text of a file, with `\n` line ends.
    pub fn text(&self, path: &Path) -> Result<String> {
        let bytes = self.read(path).map_err(|cause| Error::in_file(path, cause))?;
        if bytes.len() > LARGEST_TEXT {
            let cause =
                format!("it is over the limit of {} MiB for a scene or other text file", LARGEST_TEXT >> 20);
            return Err(
                Error::in_file(path, cause).with_help("put geometry in a mesh file, and keys in a clip")
            );
        }
        let text =
            decode(bytes).map_err(|cause| Error::in_file(path, cause).with_help("save it as UTF-8"))?;
        Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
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
            if self.stages.is_some() { Reading::take(path) } else { (Reading::default(), read(path)) };
        self.adopt([(path.to_owned(), reading)]);
        bytes
    }

    fn allows(&self, folder: &Path, path: &Path) -> bool {
        let allowed = ALLOWED.read().unwrap_or_else(PoisonError::into_inner);
        Disk.allows(folder, path) || allowed.iter().any(|folder| Disk.allows(folder, path))
    }

    fn advice(&self) -> &str {
        "move it inside, or name its folder with --allow"
    }
}

/// Lets models refer to files in these folders as well as in their own.
pub(crate) fn allow(folders: Vec<PathBuf>) -> Result<()> {
    if let Some(wrong) = folders.iter().find(|folder| !folder.is_dir()) {
        return Err(Error::in_file(wrong, "it is given to --allow, and is not a folder"));
    }
    *ALLOWED.write().unwrap_or_else(PoisonError::into_inner) = folders;
    Ok(())
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            let hint = near_miss(path).map(|name| format!("; did you mean `{name}`?")).unwrap_or_default();
            Err(io::Error::new(error.kind(), format!("there is no such file{hint}")))
        }
        _ => Disk.read(path),
    }
}

/// The name of a file beside `path` that it may be a slip for.
fn near_miss(path: &Path) -> Option<String> {
    let wanted = path.file_name()?.to_str()?.to_lowercase();
    let beside = fs::read_dir(Path::new(".").join(path.parent()?)).ok()?;
    let names = beside.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
    let (slips, name) =
        names.map(|name| (strsim::damerau_levenshtein(&name.to_lowercase(), &wanted), name)).min()?;
    (slips <= MOST_SLIPS && path.file_name()? != &*name).then_some(name)
}

/// UTF-8, or the UTF-16 with a byte-order mark that Windows tools write. The mark is dropped.
fn decode(bytes: Vec<u8>) -> Result<String, String> {
    let wide = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, odd) = rest.as_chunks();
        let text = String::from_utf16(&pairs.iter().copied().map(unit).collect::<Vec<_>>());
        text.ok().filter(|_| odd.is_empty()).ok_or_else(|| "its UTF-16 text is damaged".to_owned())
    };
    match bytes.as_slice() {
        [0xFF, 0xFE, rest @ ..] => wide(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => wide(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => str::from_utf8(rest).map(str::to_owned).map_err(|error| {
            let line = 1 + rest[..error.valid_up_to()].iter().filter(|&&byte| byte == b'\n').count();
            format!("line {line} is not UTF-8 text")
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_the_same_in_every_encoding_that_marks_itself() {
        let wide = |unit: fn(u16) -> [u8; 2]| "\u{FEFF}é = 1".encode_utf16().flat_map(unit).collect();
        for bytes in ["é = 1".into(), "\u{FEFF}é = 1".into(), wide(u16::to_le_bytes), wide(u16::to_be_bytes)]
        {
            assert_eq!(decode(bytes).unwrap(), "é = 1");
        }
    }

    #[test]
    fn a_legacy_encoding_is_refused_with_its_line() {
        assert_eq!(decode(b"a = 1\n# caf\xE9".into()).unwrap_err(), "line 2 is not UTF-8 text");
    }
}
