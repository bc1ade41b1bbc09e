//! The files that are worked on.

use std::path::PathBuf;

use legwork_autorig::{Character, Hints, find_rig};
use legwork_formats::{Disk, Geometry, load_geometry, load_model};
use legwork_surface::{Level, LevelBuilder, PartSettings};

use crate::Result;

pub struct Data {
    folder: PathBuf,
    is_quick: bool,
}

impl Data {
    pub fn new(folder: PathBuf, is_quick: bool) -> Result<Self> {
        if !folder.is_dir() {
            return Err(format!("{} is not a folder", folder.display()).into());
        }
        Ok(Self { folder, is_quick })
    }

    /// How many rounds or seconds to spend.
    pub fn effort(&self, quick: usize, full: usize) -> usize {
        if self.is_quick { quick } else { full }
    }

    pub fn dungeon(&self) -> Result<(Geometry, Level)> {
        let mesh = load_geometry(self.folder.join("levels/dungeon.obj"), &Disk)?.value;
        let mut level = LevelBuilder::new();
        level.add_mesh(&mesh.vertices, &mesh.triangles, PartSettings::default());
        Ok((mesh, level.build()?))
    }

    /// One skeleton with a walk, and with a run.
    pub fn people(&self) -> Result<[Character; 2]> {
        let load = |name: &str| -> Result<Character> {
            let person = find_rig(load_model(self.folder.join(name), &Disk)?.value, &Hints::default())?;
            if person.model.clips.is_empty() {
                return Err(format!("{name} holds no animation").into());
            }
            Ok(person)
        };
        Ok([load("clips/pab_walk.fbx")?, load("clips/pab_run.fbx")?])
    }
}
