//! The host's threads.

use std::sync::{Mutex, PoisonError};

/// A pool of threads. With rayon, `run` is `(0..count).into_par_iter().for_each(job)`; with Bevy's
/// task pools, it is a scope that spawns a task for each index.
pub trait Threads: Send + Sync {
    /// Calls `job` once with each index below `count`, in any order and on any threads, and returns
    /// when all are done. A job may call `run` again.
    fn run(&self, count: usize, job: &(dyn Fn(usize) + Sync));
}

/// No pool at all.
pub(crate) struct CallingThread;

impl Threads for CallingThread {
    fn run(&self, count: usize, job: &(dyn Fn(usize) + Sync)) {
        (0..count).for_each(job);
    }
}

impl dyn Threads {
    /// What `make` gives for each item, in the order of the items.
    pub(crate) fn map<T: Send, U: Send>(
        &self,
        items: impl IntoIterator<Item = T>,
        make: impl Fn(T) -> U + Sync,
    ) -> Vec<U> {
        // No lock is contended: each only hands one item to whichever thread gets its index.
        let slots: Vec<_> = items.into_iter().map(|item| Mutex::new((Some(item), None))).collect();
        let fill = |index: usize| {
            let (item, made) = &mut *slots[index].lock().unwrap_or_else(PoisonError::into_inner);
            *made = item.take().map(&make);
        };
        // Waking a pool costs more than a lone actor's step.
        if slots.len() > 1 {
            self.run(slots.len(), &fill)
        } else {
            CallingThread.run(slots.len(), &fill)
        }
        let made = slots.into_iter().map(|slot| slot.into_inner().unwrap_or_else(PoisonError::into_inner).1);
        made.map(|made| made.expect("`Threads::run` calls its job with every index")).collect()
    }
}
