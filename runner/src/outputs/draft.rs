//! An output on its way to its place. On Linux it has no name until it is whole, so not even SIGKILL leaves half of one.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use tempfile::{Builder, TempPath};

/// How the name of a draft begins.
const HIDDEN: &str = ".legwork-";

/// All of an output, on the disk of its folder.
pub(super) enum Draft {
    Nameless(File),
    Named(TempPath),
}

impl Draft {
    pub fn of(path: &Path, bytes: &[u8]) -> io::Result<Self> {
        let folder = folder_for(path)?;
        match system::nameless(folder) {
            Ok(mut file) => file.write_all(bytes).map(|()| Self::Nameless(file)),
            Err(_) => copy(folder, bytes).map(Self::Named),
        }
    }

    /// Gives it a hidden name beside `path`, from where a rename is atomic.
    pub fn name_beside(self, path: &Path) -> io::Result<TempPath> {
        match self {
            Self::Named(name) => Ok(name),
            Self::Nameless(mut file) => {
                let folder = folder_for(path)?;
                match Builder::new().prefix(HIDDEN).make_in(folder, |name| system::link(&file, name)) {
                    Ok(linked) => Ok(linked.into_temp_path()),
                    // Another system, or a disk such as NFS, where a file that has lost its name never gets one again.
                    Err(_) => file.rewind().and_then(|()| copy(folder, file)),
                }
            }
        }
    }
}

/// The folder that `path` lies in, made if need be.
pub(super) fn folder_for(path: &Path) -> io::Result<&Path> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder).map(|()| folder)
}

fn copy(folder: &Path, mut contents: impl Read) -> io::Result<TempPath> {
    let mut builder = Builder::new();
    // A temporary file is private by default; an output takes the user's umask like any other.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut file = builder.prefix(HIDDEN).tempfile_in(folder)?;
    io::copy(&mut contents, file.as_file_mut())?;
    Ok(file.into_temp_path())
}

/// `O_TMPFILE`, as open(2) describes it.
#[cfg(target_os = "linux")]
mod system {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::path::Path;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    pub fn nameless(folder: &Path) -> io::Result<File> {
        let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
        Ok(rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666))?.into())
    }

    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        let open = format!("/proc/self/fd/{}", file.as_raw_fd());
        Ok(rustix::fs::linkat(CWD, open, CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use std::fs::File;
    use std::io;
    use std::path::Path;

    pub fn nameless(_folder: &Path) -> io::Result<File> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn link(_file: &File, _name: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(unix)]
    fn a_draft_that_cannot_be_linked_is_copied_and_is_as_readable_as_any_file() {
        let folder = tempfile::tempdir().unwrap();
        let [plain, linked, copied] = ["plain", "linked", "copied"].map(|name| folder.path().join(name));
        fs::write(&plain, "whole").unwrap();
        let mut unlinked = tempfile::NamedTempFile::new_in(folder.path()).unwrap().into_file();
        unlinked.write_all(b"whole").unwrap();
        for (draft, path) in
            [(Draft::of(&linked, b"whole").unwrap(), linked), (Draft::Nameless(unlinked), copied)]
        {
            draft.name_beside(&path).unwrap().persist(&path).unwrap();
            assert_eq!(fs::read(&path).unwrap(), b"whole");
            assert_eq!(path.metadata().unwrap().permissions(), plain.metadata().unwrap().permissions());
        }
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
    }
}
