//! The command line's handling of files, for another program.

use std::path::{Path, PathBuf};
use std::sync::PoisonError;

use legwork_stage::export::Shoot;
use legwork_stage::retarget::{Animation, Format, Target};
use legwork_stage::{Assets, Host, Notice, Result, Stage};

use crate::inputs::Inputs;
use crate::outputs::Kind;
use crate::{export, host, outputs};

/// Reads, caches and writes as the command line does: a file is written whole or not at all, and never over one
/// that this has read or one of another kind. It prints nothing, handles no signal, and works in the rayon pool that
/// its caller is in.
#[derive(Debug)]
pub struct Embedded(Inputs);

impl Embedded {
    /// Models may refer to files in the folders of `allow`, as well as in their own.
    pub fn new(allow: Vec<PathBuf>) -> Result<Self> {
        Inputs::of_caller(allow).map(Self)
    }

    /// For the calls of `legwork-stage` that take one.
    pub fn host(&self) -> &dyn Host {
        &self.0
    }

    /// Loads a scene, with its bakes from the user's cache.
    pub fn load(&self, scene: &Path) -> Result<Stage> {
        host::set_stage(Assets::load(scene, &self.0)?, &self.0)
    }

    /// Plays all of a stage that has not been stepped, and writes it as `legwork export` does. `progress` is called after each frame.
    pub fn export(
        &self,
        stage: &mut Stage,
        shoot: &Shoot,
        out: &Path,
        instanceable: bool,
        progress: impl FnMut(),
    ) -> Result<()> {
        let format = export::Format::of(out, instanceable)?;
        format.check(shoot, stage.assets(), out, &self.0)?;
        format.write(shoot, stage, out, None, &self.0, progress)?.into_iter().for_each(|it| self.0.tell(it));
        Ok(())
    }

    /// Writes a character with its animations, as `legwork retarget` does.
    pub fn save(&self, target: &Target, animations: &[Animation], out: &Path) -> Result<()> {
        let (bytes, notices) = target.encode(animations, out)?;
        notices.into_iter().for_each(|notice| self.0.tell(notice));
        let kind = Format::of(out).map_or(Kind::Glb, Kind::from);
        outputs::write(out, kind, &bytes, &self.0)
    }

    /// The warnings and notes since the last call, oldest first.
    pub fn take_notices(&self) -> Vec<Notice> {
        let notices = self.0.caller.iter().map(|caller| &caller.notices);
        notices
            .flat_map(|it| std::mem::take(&mut *it.lock().unwrap_or_else(PoisonError::into_inner)))
            .collect()
    }
}
