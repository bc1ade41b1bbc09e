//! The command line as the host of a stage: the terminal, rayon's threads, and the user's cache of bakes.

use std::sync::Arc;
use std::time::Instant;

use legwork_formats::{Disk, Files};
use legwork_nav::NavVolume;
use legwork_stage::{Assets, BakeJob, Error, Host, Memo, Notice, Result, Stage, Threads};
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
    inputs.take_bake_files().into_iter().filter_map(Result::err).take(1).for_each(console::warn);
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
        console::note(notice);
    }

    fn threads(&self) -> Arc<dyn Threads> {
        Arc::new(Pool)
    }

    fn memo(&self) -> Option<&Memo> {
        self.memo.as_ref()
    }

    fn bake(&self, job: &BakeJob<'_>) -> Result<NavVolume> {
        let path = cache_folder().map(|folder| folder.join(job.name() + ".nav"));
        // The cache is no input: a scene gives the same result whatever is in it.
        let cached = path.as_ref().ok().and_then(|path| {
            let volume = job.read(&Disk.read(path).ok()?);
            volume.inspect_err(|fault| console::warn(format_args!("{}: {fault}", path.display()))).ok()
        });
        if let Some(volume) = cached {
            self.note_bake_file(path.inspect(|path| bakes::mark_used(path)));
            return Ok(volume);
        }
        let started = Instant::now();
        let volume = console::busy("baking the level", || job.bake())?;
        console::note(format_args!("baked {} nav cells in {:.2?}", volume.cells().len(), started.elapsed()));
        self.note_bake_file(path.and_then(|path| {
            let written = outputs::write(&path, Kind::Bake, &volume.to_bytes(), self);
            written.map_err(|fault| NotKept(fault.to_string()))?;
            bakes::make_room(&path);
            Ok(path)
        }));
        Ok(volume)
    }
}
