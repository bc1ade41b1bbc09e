//! Work that goes on while Python does, and still hears Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{mem, panic, process, thread};

use legwork_stage::{Error, Result};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// How often Python's signal handlers get their turn: too soon for a person to notice, and seldom enough to cost nothing.
pub const LISTENING: Duration = Duration::from_millis(50);

/// As for the command line's `--threads`.
const MOST_THREADS: usize = 1024;

/// A stage's own threads. rayon's global pool would hang in a child of `multiprocessing`, which a fork leaves with none.
pub struct Pool {
    threads: ThreadPool,
    process: u32,
}

impl Pool {
    pub fn new(count: Option<isize>) -> Result<Self> {
        let count = match count.map(usize::try_from) {
            None => 0,
            Some(Ok(count @ 1..=MOST_THREADS)) => count,
            Some(_) => return Err(Error::new(format_args!("`threads` is from 1 to {MOST_THREADS}"))),
        };
        let threads = ThreadPoolBuilder::new().num_threads(count).build();
        let threads =
            threads.map_err(|fault| Error::new(format_args!("cannot start the threads: {fault}")))?;
        Ok(Self { threads, process: process::id() })
    }

    pub fn install<T: Send>(&mut self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        if self.process != process::id() {
            let new = Self::new(Some(self.threads.current_num_threads().cast_signed()))?;
            // Dropping it would wake threads that are not in this process.
            mem::forget(mem::replace(self, new));
        }
        self.threads.install(work)
    }
}

/// Does `work` on another thread, while this one runs Python's signal handlers. If one of them raises, `stop` is set and
/// the work is waited for. Work with no `stop` is left to end unheeded, so it must change nothing that matters.
pub fn listening<T: Send + 'static>(
    py: Python<'_>,
    stop: Option<&AtomicBool>,
    work: impl FnOnce() -> T + Send + 'static,
) -> PyResult<T> {
    let (alive, mut ended) = mpsc::channel::<()>();
    let worker = thread::Builder::new().spawn(move || {
        let _alive = alive;
        work()
    })?;
    loop {
        let ended = &mut ended;
        if py.detach(move || ended.recv_timeout(LISTENING)) != Err(RecvTimeoutError::Timeout) {
            return Ok(worker.join().unwrap_or_else(|fault| panic::resume_unwind(fault)));
        } else if let Err(interruption) = py.check_signals() {
            if let Some(stop) = stop {
                stop.store(true, Ordering::Relaxed);
                py.detach(|| drop(worker.join()));
            }
            return Err(interruption);
        }
    }
}
