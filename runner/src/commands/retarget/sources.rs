//! The files that the command line names, with folders opened.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use legwork_stage::files::{MOTION_EXTENSION, read_text};
use legwork_stage::{Error, Result};
use legwork_toml::Document;

use crate::inputs::{self, Inputs};
use crate::outputs;

/// What is taken from a folder, besides keyed motions.
const EXTENSIONS: [&str; 7] = ["bvh", "fbx", "glb", "gltf", "vrm", "vrma", MOTION_EXTENSION];

#[derive(Debug)]
pub(super) struct Source {
    pub path: PathBuf,
    /// Its path below the folder it was found in, with no extension. No two are the same.
    pub name: PathBuf,
}

/// Every clip, a folder's in the order of their names. Folders are searched all the way down, but for
/// hidden entries, links to folders and whatever is among `spared`.
pub(super) fn gather(paths: &[PathBuf], spared: &[PathBuf]) -> Result<Vec<Source>> {
    let spared: BTreeSet<PathBuf> = spared.iter().map(|path| outputs::destination(path)).collect();
    let is_spared = |path: &Path| fs::canonicalize(path).is_ok_and(|path| spared.contains(&path));
    let mut sources = Vec::new();
    for path in paths {
        if !path.is_dir() {
            sources.push(Source { path: path.clone(), name: path.file_stem().unwrap_or_default().into() });
        } else if is_spared(path) {
            let cause = "the results would be mixed with the clips in it";
            return Err(Error::in_file(path, cause).with_help("choose another folder with --out"));
        } else {
            let before = sources.len();
            for found in
                inputs::walk(path, |entry| is_spared(entry.path()))?.into_iter().filter(|it| is_clip(it))
            {
                let name = found.strip_prefix(path).unwrap_or(&found).with_extension("");
                sources.push(Source { path: found, name });
            }
            if sources.len() == before {
                let help = format!("their names end in .{}", EXTENSIONS.join(", ."));
                return Err(Error::in_file(path, "it holds no clips").with_help(help));
            }
        }
    }
    tell_apart(&mut sources)?;
    Ok(sources)
}

fn is_clip(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    // Rig and mapping files lie beside clips, as may keys for `--shapes`. None of them has a channel at the top.
    let is_keyed = || {
        let text = read_text(path, &Inputs::default());
        text.is_ok_and(|text| Document::new(&text.as_str().into()).find("channel").is_some())
    };
    let is_known = EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known));
    (is_known && !path.is_dir()) || (extension.eq_ignore_ascii_case("toml") && is_keyed())
}

/// walk.bvh and walk.fbx become walk_bvh and walk_fbx. Case is ignored, as many disks ignore it.
fn tell_apart(sources: &mut [Source]) -> Result<()> {
    let key = |source: &Source| source.name.to_string_lossy().to_lowercase();
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    sources.iter().for_each(|source| *counts.entry(key(source)).or_default() += 1);
    let mut taken = BTreeMap::new();
    for source in sources {
        if counts[&key(source)] > 1 {
            source.name.as_mut_os_string().push("_");
            source.name.as_mut_os_string().push(source.path.extension().unwrap_or_default());
        }
        if let Some(other) = taken.insert(key(source), source.path.clone()) {
            let cause = format!("its result would have the same name as that of {}", other.display());
            return Err(Error::in_file(&source.path, cause).with_help("name the folder that holds both"));
        }
    }
    Ok(())
}
