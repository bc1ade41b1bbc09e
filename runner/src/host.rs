//! The command line as the host of a stage: the terminal, rayon's threads, and the user's cache of bakes.

use std::path::PathBuf;
use std::sync::{Arc, PoisonError};
use std::time::Instant;

use legwork_formats::{Disk, Files};
use legwork_matching::Database;
use legwork_nav::NavVolume;
use legwork_stage::{Assets, BakeJob, Error, Host, Memo, MovesJob, Notice, Result, Stage, Threads};
use rayon::prelude::*;

use crate::bakes::{self, NotKept, cache_folder};
use crate::inputs::Inputs;
use crate::outputs::Kind;
use crate::{console, outputs};

/// Does `work` in a pool of so many threads, or of one per core.
pub(crate) fn on_threads<T: Send>(count: Option<u16>, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(count.map_or(0, usize::from)).build();
    pool.map_err(|fault| Error::new(format_args!("cannot start the threads: {fault}")))?.install(work)
}

/// Sets the stage, and warns once if its bakes could not be cached.
pub(crate) fn set_stage(assets: Assets, inputs: &Inputs) -> Result<Stage> {
    let stage = Stage::new(assets, inputs);
    if let Some(cause) = inputs.take_bake_files().into_iter().find_map(Result::err) {
        inputs.tell(Notice::Warning(cause.to_string()));
    }
    stage
}

/// Prints what stepping had to say.
pub(crate) fn show_notices(stage: &mut Stage) {
    stage.take_notices().into_iter().for_each(console::note);
}

/// The pool that the caller is in.
struct Pool;

impl Threads for Pool {
    fn run(&self, count: usize, job: &(dyn Fn(usize) + Sync)) {
        // One at a time, so that a long path search holds back no other job.
        (0..count).into_par_iter().with_max_len(1).for_each(job);
    }
}

impl Host for Inputs {
    fn tell(&self, notice: Notice) {
        match &self.caller {
            Some(caller) => caller.notices.lock().unwrap_or_else(PoisonError::into_inner).push(notice),
            None => console::note(notice),
        }
    }

    fn threads(&self) -> Arc<dyn Threads> {
        Arc::new(Pool)
    }

    fn memo(&self) -> Option<&Memo> {
        self.memo.as_ref()
    }

    fn bake(&self, job: &BakeJob<'_>) -> Result<NavVolume> {
        let bake = || {
            let started = Instant::now();
            let volume = self.busy("baking the level", || job.bake())?;
            let (cells, time) = (volume.cells().len(), started.elapsed());
            // A whole bake samples every cell and then joins it.
            let work = if volume.work() < cells as u64 { "the changed tiles of " } else { "" };
            self.tell(Notice::Note(format!("baked {work}{cells} nav cells in {time:.2?}")));
            Ok(volume)
        };
        let (volume, file) = self.cached(
            (job.name() + ".nav", Kind::Bake),
            |bytes| job.read(bytes),
            bake,
            NavVolume::to_bytes,
        )?;
        self.note_bake_file(file);
        Ok(volume)
    }

    fn moves(&self, job: &MovesJob<'_>) -> Result<Database> {
        let build = || self.busy("reading the moves", || job.build());
        // Whoever has moves has a bake too, whose warning tells of a folder that cannot be written.
        Ok(self
            .cached((job.name() + ".moves", Kind::Moves), |bytes| job.read(bytes), build, Database::to_bytes)?
            .0)
    }
}

impl Inputs {
    fn busy<T>(&self, doing: &'static str, work: impl FnOnce() -> T) -> T {
        if self.caller.is_some() { work() } else { console::busy(doing, work) }
    }

    /// What the cache has by this name, or else what `make` gives, which is then stored; and the file that holds it.
    fn cached<T>(
        &self,
        (name, kind): (String, Kind),
        read: impl Fn(&[u8]) -> Result<T>,
        make: impl Fn() -> Result<T>,
        to_bytes: impl Fn(&T) -> Vec<u8>,
    ) -> Result<(T, Result<PathBuf, NotKept>)> {
        let path = cache_folder().map(|folder| folder.join(name));
        // The cache is no input: a scene gives the same result whatever is in it.
        let cached = path.as_ref().ok().and_then(|path| {
            let value = read(&Disk.read(path).ok()?);
            value.inspect_err(|fault| self.tell(Notice::Warning(format!("{}: {fault}", path.display())))).ok()
        });
        if let Some(value) = cached {
            return Ok((value, path.inspect(|path| bakes::mark_used(path))));
        }
        let value = make()?;
        let file = path.and_then(|path| {
            let written = outputs::write(&path, kind, &to_bytes(&value), self);
            written.map_err(|fault| NotKept(fault.to_string()))?;
            bakes::make_room(&path);
            Ok(path)
        });
        Ok((value, file))
    }
}
