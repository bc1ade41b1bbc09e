//! A shoot as USD.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use legwork_formats::{Store, TEXTURE_FOLDER, UsdActor, UsdShot, UsdWriter, identifiers};

use super::Shoot;
use super::cast::{Cast, scenery};
use crate::error::{Error, Result};
use crate::host::Notice;
use crate::load::Assets;
use crate::sim::Stage;

/// A shoot that is ready to be written as USD. Its memory does not grow with its length.
#[derive(Debug)]
pub struct Usd<'a> {
    shoot: &'a Shoot,
    cast: Cast,
    instanceable: bool,
}

impl Shoot {
    /// Prepares its characters. If actors are `instanceable`, a renderer loads each character once, but Blender
    /// does not play them.
    pub fn usd(&self, assets: &Assets, instanceable: bool) -> Result<Usd<'_>> {
        Ok(Usd { shoot: self, cast: Cast::of(self, assets)?, instanceable })
    }

    /// A small USD file that composes the files of each [share](Self::share), in order, into the stage that the whole
    /// shoot would give. Their paths start from its own folder.
    pub fn join_usd(&self, shares: &[String], as_text: bool) -> Result<Vec<u8>> {
        let anchored: Vec<_> = shares.iter().map(|path| format!("./{path}")).collect();
        UsdShot { fps: self.fps, frames: self.frames(), ..UsdShot::default() }
            .join(&anchored, as_text)
            .map_err(failed)
    }
}

impl Usd<'_> {
    /// The images that the file refers to, by their paths from its folder. A name has its image's checksum.
    pub fn textures(&self) -> Vec<(PathBuf, &[u8])> {
        let pictures = self.cast.puppets.iter().flat_map(|(_, puppet)| puppet.pictures());
        let distinct: BTreeMap<_, _> = pictures.map(|it| (it.name(), &it.bytes()[..])).collect();
        distinct.into_iter().map(|(name, bytes)| (Path::new(TEXTURE_FOLDER).join(name), bytes)).collect()
    }

    /// What the file cannot hold.
    pub fn warnings(&self) -> Vec<Notice> {
        self.cast.warnings()
    }

    /// Runs a stage that has not been stepped, and streams binary USD into `out`, which must be empty. `progress` is
    /// called after each frame.
    pub fn write(&self, stage: &mut Stage, mut out: impl Store, progress: impl FnMut()) -> Result<()> {
        self.record(stage, &mut out, progress, |writer| writer.finish())
    }

    /// As [`Self::write`], as text. The poses wait in `scratch`, which must be empty.
    pub fn write_text(
        &self,
        stage: &mut Stage,
        mut out: impl Write,
        mut scratch: impl Store,
        progress: impl FnMut(),
    ) -> Result<()> {
        self.record(stage, &mut scratch, progress, |writer| writer.finish_text(&mut out))
    }

    fn record(
        &self,
        stage: &mut Stage,
        store: &mut dyn Store,
        progress: impl FnMut(),
        finish: impl FnOnce(UsdWriter) -> io::Result<()>,
    ) -> Result<()> {
        let (shoot, assets) = (self.shoot, stage.assets());
        shoot.check_stage(stage)?;
        // From all of the scene's names, so that a prim has one path in every export of it.
        let actor_ids = identifiers(stage.actors().iter().map(|member| member.name()));
        let character_ids: BTreeMap<_, _> =
            assets.roles.keys().cloned().zip(identifiers(assets.roles.keys())).collect();
        let mut actors = Vec::new();
        for (&index, member) in shoot.actors().iter().zip(shoot.members(stage)) {
            let (character, size) = self.cast.part_of(member)?;
            actors.push(UsdActor {
                identifier: &actor_ids[index],
                name: member.name().to_owned(),
                character,
                size,
            });
        }
        let characters =
            self.cast.puppets.iter().map(|(name, it)| (&**character_ids.get(name).unwrap_or(name), it));
        let shot = UsdShot {
            fps: shoot.fps,
            frames: shoot.frames(),
            origin: stage.level().origin(),
            scenery: shoot.is_first_share.then(|| scenery(stage, shoot.fps, shoot.frames())).transpose()?,
            characters: characters.collect(),
            actors,
            instanceable: self.instanceable,
        };
        let mut writer = UsdWriter::new(shot, store).map_err(failed)?;
        shoot.roll(stage, progress, |samples| {
            samples.iter().try_for_each(|it| writer.put(it.now.0, &it.now.1, it.is_there)).map_err(failed)
        })?;
        finish(writer).map_err(failed)
    }
}

fn failed(fault: io::Error) -> Error {
    Error::new(format_args!("cannot write it: {fault}"))
}
