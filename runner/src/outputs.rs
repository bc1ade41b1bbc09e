//! Writing files whole or not at all.

use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::{fs, iter};

use tempfile::NamedTempFile;

use crate::error::{Error, Result};
use crate::inputs::Inputs;
use crate::interrupt;

/// Refuses a path that [`write`] would refuse. Call it before long work, once the inputs are read.
pub(crate) fn check(path: &Path, inputs: &Inputs) -> Result<()> {
    let refuse = |cause: &str| Err(Error::in_file(path, cause).with_help("choose another place with --out"));
    if inputs.holds(path) {
        return refuse("writing it would overwrite an input");
    }
    if fs::metadata(path).is_ok_and(|about| !about.is_file()) {
        return refuse("it exists and is not a file");
    }
    match path.ancestors().skip(1).find(|above| above.exists()) {
        Some(above) if !above.is_dir() => refuse(&format!("{} is not a folder", above.display())),
        _ => Ok(()),
    }
}

/// Writes one file, making its folder if need be.
pub(crate) fn write(path: &Path, bytes: &[u8], inputs: &Inputs) -> Result<()> {
    write_all(&[(path.to_owned(), bytes)], inputs)
}

/// Writes files that belong together: none replaces its old version until all are on the disk, and
/// Ctrl-C waits until all are in place.
pub(crate) fn write_all(files: &[(PathBuf, impl AsRef<[u8]>)], inputs: &Inputs) -> Result<()> {
    let failed = |path: &Path, cause: io::Error| Error::in_file(path, format!("cannot write it: {cause}"));
    files.iter().try_for_each(|(path, _)| check(path, inputs))?;
    let _deferred = interrupt::defer();
    let staged = files.iter().map(|(path, bytes)| stage(path, bytes.as_ref()).map_err(|e| failed(path, e)));
    for (file, (path, _)) in iter::zip(staged.collect::<Result<Vec<_>>>()?, files) {
        file.persist(path).map_err(|refusal| failed(path, refusal.error))?;
    }
    Ok(())
}

/// Writes a file too large for memory. It is made in one with no name, so that Ctrl-C need not wait for
/// `make` and leaves nothing behind.
pub(crate) fn write_streamed(
    path: &Path,
    inputs: &Inputs,
    make: impl FnOnce(&fs::File) -> Result<()>,
) -> Result<()> {
    let failed = |cause: io::Error| Error::in_file(path, format!("cannot write it: {cause}"));
    check(path, inputs)?;
    let mut draft = folder_for(path).and_then(tempfile::tempfile_in).map_err(failed)?;
    make(&draft)?;
    let _deferred = interrupt::defer();
    let staged = draft.rewind().and_then(|()| stage(path, draft)).map_err(failed)?;
    staged.persist(path).map(drop).map_err(|refusal| failed(refusal.error))
}

/// The folder that `path` lies in, made if need be.
fn folder_for(path: &Path) -> io::Result<&Path> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder).map(|()| folder)
}

/// Puts `contents` in a hidden file beside `path`, from where a rename is atomic.
fn stage(path: &Path, mut contents: impl Read) -> io::Result<NamedTempFile> {
    let folder = folder_for(path)?;
    let mut builder = tempfile::Builder::new();
    // A temporary file is private by default; an output takes the user's umask like any other.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut file = builder.prefix(".legwork-").tempfile_in(folder)?;
    io::copy(&mut contents, file.as_file_mut())?;
    Ok(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_input_is_not_overwritten_under_another_name() {
        let folder = tempfile::tempdir().unwrap();
        let (input, inputs) = (folder.path().join("walk.bvh"), Inputs::default());
        fs::create_dir(folder.path().join("below")).unwrap();
        fs::write(&input, "old").unwrap();
        inputs.text(&input).unwrap();

        let refusal = write(&folder.path().join("below/../walk.bvh"), b"new", &inputs).unwrap_err();
        assert!(refusal.to_string().contains("overwrite an input"), "{refusal}");
        assert_eq!(fs::read(&input).unwrap(), b"old");
    }

    #[test]
    fn one_file_that_cannot_be_written_leaves_the_others_as_they_were() {
        let folder = tempfile::tempdir().unwrap();
        let first = folder.path().join("first");
        fs::write(&first, "old").unwrap();
        let unnameable = folder.path().join("x".repeat(5000)).join("second");

        write_all(&[(first.clone(), "new"), (unnameable, "new")], &Inputs::default()).unwrap_err();
        assert_eq!(fs::read(&first).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
