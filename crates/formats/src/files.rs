//! The one seam that all input passes.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use crate::limits::LARGEST_FILE;

/// An open file, which can be read from any place.
pub trait Stream: io::Read + io::Seek + Send {}

impl<T: io::Read + io::Seek + Send> Stream for T {}

/// A source of files. Implement it to load from memory or an archive, or to note what was read.
pub trait Files {
    /// The whole contents of a file.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// A file that may be too large to hold, such as a pose cache. By default it is read whole, so a wrapper
    /// should pass this call on.
    fn open(&self, path: &Path) -> io::Result<Box<dyn Stream>> {
        Ok(Box::new(io::Cursor::new(self.read(path)?)))
    }

    /// The names of the files and folders in a folder, in any order, for a path with wildcards. An empty `folder` is
    /// the current one. By default it fails, so a wrapper should pass this call on.
    fn list(&self, _folder: &Path) -> io::Result<Vec<String>> {
        Err(io::Error::new(io::ErrorKind::Unsupported, "this program lists no folders; name each file"))
    }

    /// Whether a model in `folder` may refer to `path` for a buffer, texture or material.
    ///
    /// By default only what is spelt as lying inside the folder, so that a stranger's model cannot copy
    /// a private file into the output. A wrapper should pass this call on.
    fn allows(&self, folder: &Path, path: &Path) -> bool {
        spelt_inside(folder, path)
    }

    /// What the user can do about a reference that is not allowed. It ends the message that says so.
    fn advice(&self) -> &str {
        "move it inside"
    }
}

/// The file system, up to 512 MiB a file that is read whole. A model's references stay inside its folder, through symbolic links too.
#[derive(Clone, Copy, Debug, Default)]
pub struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if length_of(path)? > LARGEST_FILE {
            let cause = format!(
                "it is over the limit of {} MiB for one file; split it, or export less",
                LARGEST_FILE >> 20
            );
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, cause));
        }
        fs::read(path)
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Stream>> {
        length_of(path)?;
        Ok(Box::new(fs::File::open(path)?))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        let entries = fs::read_dir(Path::new(".").join(folder))?;
        entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
    }

    fn allows(&self, folder: &Path, path: &Path) -> bool {
        match (Path::new(".").join(folder).canonicalize(), path.canonicalize()) {
            (Ok(folder), Ok(path)) => path.starts_with(folder),
            _ => spelt_inside(folder, path),
        }
    }
}

/// Fails for a pipe or a device, which may never end.
fn length_of(path: &Path) -> io::Result<u64> {
    let about = Some(fs::metadata(path)?).filter(fs::Metadata::is_file);
    Ok(about.ok_or_else(|| io::Error::new(io::ErrorKind::InvalidInput, "it is not a regular file"))?.len())
}

/// Files whose models may also refer to anything in one more folder, such as a project's root.
#[derive(Clone, Debug)]
pub struct Widened<F> {
    files: F,
    folder: PathBuf,
}

impl<F: Files> Widened<F> {
    /// `files`, with references into `folder` allowed.
    pub fn new(files: F, folder: impl Into<PathBuf>) -> Self {
        Self { files, folder: folder.into() }
    }
}

impl<F: Files> Files for Widened<F> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.files.read(path)
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Stream>> {
        self.files.open(path)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        self.files.list(folder)
    }

    fn allows(&self, folder: &Path, path: &Path) -> bool {
        self.files.allows(folder, path) || self.files.allows(&self.folder, path)
    }

    fn advice(&self) -> &str {
        self.files.advice()
    }
}

fn spelt_inside(folder: &Path, path: &Path) -> bool {
    let path = without_dots(path);
    let rest = path.strip_prefix(without_dots(folder));
    rest.is_ok_and(|rest| rest.components().all(|part| matches!(part, Component::Normal(_))))
}

pub(crate) fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            _ => plain.push(part),
        }
    }
    plain
}
