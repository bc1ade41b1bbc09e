//! The user's folder of bakes and of databases of moves. Once it is full, those that were used longest ago make room.

use std::fs::{self, DirEntry, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fmt};

/// Names the cache folder, in place of the system's.
const CACHE_VARIABLE: &str = "LEGWORK_CACHE";
/// The most that the folder's bakes take, in bytes: several of the largest, or thousands of usual ones.
const MOST_KEPT: u64 = 2 << 30;
/// Of a bake's hash, which is its name.
const NAME_DIGITS: usize = 64;

/// Why a bake has no file.
#[derive(Debug)]
pub(crate) struct NotKept(pub String);

impl fmt::Display for NotKept {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "the bake is not cached: {}; set {CACHE_VARIABLE} to a folder that can be written",
            self.0
        )
    }
}

pub(crate) fn cache_folder() -> Result<PathBuf, NotKept> {
    let named = env::var_os(CACHE_VARIABLE).filter(|value| !value.is_empty()).map(PathBuf::from);
    let folder = named.or_else(|| Some(dirs::cache_dir()?.join("legwork")));
    folder.ok_or_else(|| NotKept("there is no home folder".into()))
}

/// Dates a bake to now. A folder that cannot be written is never trimmed either, so failing does no harm.
pub(crate) fn mark_used(bake: &Path) {
    let _ = File::options().append(true).open(bake).and_then(|file| file.set_modified(SystemTime::now()));
}

/// Trims the folder that a new bake was written to.
pub(crate) fn make_room(bake: &Path) {
    trim(bake, MOST_KEPT);
}

/// The folder may be one of the user's own, so only files that are named as bakes count or go.
fn trim(newest: &Path, most: u64) -> Option<()> {
    let about = |entry: DirEntry| {
        let name = entry.file_name().into_string().ok()?;
        let is_hash =
            |stem: &&str| stem.len() == NAME_DIGITS && stem.bytes().all(|it| it.is_ascii_hexdigit());
        name.strip_suffix(".nav").or(name.strip_suffix(".moves")).filter(is_hash)?;
        let about = entry.metadata().ok().filter(fs::Metadata::is_file)?;
        Some((about.modified().ok()?, about.len(), entry.path()))
    };
    let mut bakes: Vec<_> = fs::read_dir(newest.parent()?).ok()?.flatten().filter_map(about).collect();
    bakes.sort();
    let mut total: u64 = bakes.iter().map(|&(_, size, _)| size).sum();
    for (_, size, path) in bakes {
        if total > most && path != newest && fs::remove_file(path).is_ok() {
            total -= size;
        }
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn the_bakes_used_longest_ago_go_and_no_other_file_does() {
        let folder = tempfile::tempdir().unwrap();
        let [used, old, recent, new] = ["a", "b", "c", "d"].map(|digit| digit.repeat(NAME_DIGITS) + ".nav");
        let paths = ["level.nav", &used, &old, &recent, &new].map(|name| folder.path().join(name));
        for (seconds, path) in (1..).zip(&paths) {
            let file = File::create(path).unwrap();
            file.set_len(10).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds)).unwrap();
        }
        mark_used(&paths[1]);
        trim(&paths[4], 30);
        assert_eq!(paths.each_ref().map(|path| path.exists()), [true, true, false, true, true]);
        trim(&paths[4], 0);
        assert_eq!(paths.each_ref().map(|path| path.exists()), [true, false, false, false, true]);
    }
}
