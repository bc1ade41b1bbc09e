//! Writing files whole or not at all, and never over an input or a file of another kind.

mod draft;
mod kind;

use std::collections::BTreeMap;
use std::path::{self, Component, Path, PathBuf};
use std::{fs, io, iter};

use draft::{Draft, folder_for};
pub(crate) use kind::Kind;
use legwork_stage::{Error, Result};

use crate::inputs::Inputs;
use crate::interrupt;

/// Refuses a path that [`write`] would refuse. Call it before long work, once the inputs are read.
pub(crate) fn check(path: &Path, kind: Kind, inputs: &Inputs) -> Result<()> {
    let refuse = |cause: &str| Err(Error::in_file(path, cause).with_help("choose another place with --out"));
    if let Some(above) = path.ancestors().skip(1).find(|above| above.exists()).filter(|it| !it.is_dir()) {
        return refuse(&format!("{} is not a folder", above.display()));
    }
    let place = destination(path);
    let Ok(about) = fs::metadata(&place) else { return Ok(()) };
    if !about.is_file() {
        return refuse("it exists and is not a file");
    }
    if inputs.holds(&place) {
        return refuse("writing it would overwrite an input");
    }
    let cause = match kind.would_destroy(&place) {
        // A scene is written by its author, and cannot be made again.
        _ if kind == Kind::Scene => "it exists already".to_owned(),
        Ok(None) => return Ok(()),
        Ok(Some(_)) if kind == Kind::Texture => "it is not the texture that legwork wrote there".to_owned(),
        Ok(Some(found)) => format!("it is {found}, which {} does not replace", kind.noun()),
        Err(cause) => format!("it exists, and cannot be read to tell what it is: {cause}"),
    };
    Err(Error::in_file(path, cause).with_help("choose another name, or remove it"))
}

/// Refuses what [`check`] would, and two outputs at one place.
pub(crate) fn check_all<'a>(
    files: impl IntoIterator<Item = (&'a Path, Kind)>,
    inputs: &Inputs,
) -> Result<()> {
    let mut places = BTreeMap::new();
    for (path, kind) in files {
        check(path, kind, inputs)?;
        if let Some(other) = places.insert(destination(path), kind) {
            let cause = format!("both {} and {} would be written there", other.noun(), kind.noun());
            return Err(Error::in_file(path, cause).with_help("give each output a name of its own"));
        }
    }
    Ok(())
}

/// Where `path` will lead once its folders are made. Until then the system cannot follow a `..` out of one.
pub(crate) fn destination(path: &Path) -> PathBuf {
    let mut place = PathBuf::new();
    for step in path::absolute(path).as_deref().unwrap_or(path).components() {
        match (fs::canonicalize(place.join(step)), step) {
            (Ok(real), Component::Normal(_)) => place = real,
            (_, Component::ParentDir) => _ = place.pop(),
            _ => place.push(step),
        }
    }
    place
}

/// Writes one file, making its folder if need be.
pub(crate) fn write(path: &Path, kind: Kind, bytes: &[u8], inputs: &Inputs) -> Result<()> {
    write_all(&[(path.to_owned(), kind, bytes)], inputs)
}

/// Writes files that belong together: none replaces its old version until all are on the disk, and
/// Ctrl-C waits until all are in place.
pub(crate) fn write_all(files: &[(PathBuf, Kind, impl AsRef<[u8]>)], inputs: &Inputs) -> Result<()> {
    let _deferred = interrupt::defer();
    put_all(files, inputs)
}

/// As [`write_all`], for a caller that holds Ctrl-C back.
fn put_all(files: &[(PathBuf, Kind, impl AsRef<[u8]>)], inputs: &Inputs) -> Result<()> {
    let check_each = || files.iter().try_for_each(|(path, kind, _)| check(path, *kind, inputs));
    check_each()?;
    let drafts = files.iter().map(|(path, _, bytes)| Draft::of(path, bytes.as_ref()).map_err(failed(path)));
    let drafts = drafts.collect::<Result<Vec<_>>>()?;
    // Again, now that the folders exist: a link through one of them led nowhere before.
    check_each()?;
    put_in_place(iter::zip(drafts, files.iter().map(|(path, ..)| &**path)))
}

/// All get their hidden names first, since that can still fail for want of room.
fn put_in_place<'a>(drafts: impl IntoIterator<Item = (Draft, &'a Path)>) -> Result<()> {
    let name = |(draft, path): (Draft, _)| Ok((draft.name_beside(path).map_err(failed(path))?, path));
    for (name, path) in drafts.into_iter().map(name).collect::<Result<Vec<_>>>()? {
        name.persist(path).map_err(|refusal| failed(path)(refusal.error))?;
    }
    Ok(())
}

fn failed(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::in_file(path, format!("cannot write it: {cause}"))
}

/// Removes an earlier output, if there is one that [`write`] would replace.
pub(crate) fn remove(path: &Path, kind: Kind, inputs: &Inputs) {
    if check(path, kind, inputs).is_ok() {
        let _ = fs::remove_file(path);
    }
}

/// Writes a file too large for memory. It is made in one with no name, so that Ctrl-C need not wait for
/// `make` and leaves nothing behind. The `textures` that it refers to, by their paths from its folder, get there first.
pub(crate) fn write_streamed(
    path: &Path,
    kind: Kind,
    textures: &[(PathBuf, &[u8])],
    inputs: &Inputs,
    make: impl FnOnce(&fs::File) -> Result<()>,
) -> Result<()> {
    check(path, kind, inputs)?;
    missing_textures(path, textures, inputs)?;
    let draft = scratch(path)?;
    make(&draft)?;
    let _deferred = interrupt::defer();
    check(path, kind, inputs)?;
    put_all(&missing_textures(path, textures, inputs)?, inputs)?;
    put_in_place([(Draft::Nameless(draft), path)])
}

/// Writes those that are not beside `path` yet.
pub(crate) fn write_textures(path: &Path, textures: &[(PathBuf, &[u8])], inputs: &Inputs) -> Result<()> {
    write_all(&missing_textures(path, textures, inputs)?, inputs)
}

/// Those that are not beside `path` yet. One that has been painted on since is refused.
fn missing_textures<'a>(
    path: &Path,
    textures: &[(PathBuf, &'a [u8])],
    inputs: &Inputs,
) -> Result<Vec<(PathBuf, Kind, &'a [u8])>> {
    let placed = textures.iter().map(|(name, bytes)| (path.with_file_name(name), Kind::Texture, *bytes));
    let missing: Vec<_> = placed.filter(|(place, _, bytes)| !holds(place, bytes)).collect();
    missing.iter().try_for_each(|(place, kind, _)| check(place, *kind, inputs))?;
    Ok(missing)
}

/// Whether the file at `path` has just these bytes.
pub(crate) fn holds(path: &Path, bytes: &[u8]) -> bool {
    fs::metadata(path).is_ok_and(|it| it.is_file() && it.len() == bytes.len() as u64)
        && fs::read(path).is_ok_and(|found| found == bytes)
}

/// A file with no name on the disk that `path` will lie on. The system's own folder for those is often in memory.
pub(crate) fn scratch(path: &Path) -> Result<fs::File> {
    folder_for(path).and_then(tempfile::tempfile_in).map_err(failed(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_outputs_at_one_place_are_refused() {
        let folder = tempfile::tempdir().unwrap();
        let [first, same, other] = ["a.png", "new/../a.png", "b.png"].map(|name| folder.path().join(name));
        let with = |second| check_all([(&*first, Kind::Rig), (second, Kind::Png)], &Inputs::default());
        with(&other).unwrap();
        let refusal = with(&same).unwrap_err().to_string();
        assert!(refusal.contains("both a rig file and a PNG picture"), "{refusal}");
    }

    #[test]
    fn an_input_is_not_overwritten_under_another_name() {
        let folder = tempfile::tempdir().unwrap();
        let (input, inputs) = (folder.path().join("walk.bvh"), Inputs::default());
        fs::create_dir(folder.path().join("below")).unwrap();
        fs::write(&input, "old").unwrap();
        legwork_formats::Files::read(&inputs, &input).unwrap();

        let refusal =
            write(&folder.path().join("below/../walk.bvh"), Kind::Bvh, b"new", &inputs).unwrap_err();
        assert!(refusal.to_string().contains("overwrite an input"), "{refusal}");
        assert_eq!(fs::read(&input).unwrap(), b"old");
    }

    #[test]
    fn one_file_that_cannot_be_written_leaves_the_others_as_they_were() {
        let folder = tempfile::tempdir().unwrap();
        let first = folder.path().join("first.nav");
        fs::write(&first, "old").unwrap();
        let unnameable = folder.path().join("x".repeat(5000)).join("second");

        write_all(&[(first.clone(), Kind::Bake, "new"), (unnameable, Kind::Bake, "new")], &Inputs::default())
            .unwrap_err();
        assert_eq!(fs::read(&first).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
