//! The host's threads, with working memory for each job that is under way.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, PoisonError};

use crate::{Result, Threads};

/// One job's working memory. Nothing in it outlives the job.
#[derive(Default)]
pub(super) struct Bench {
    pub stepping: legwork_actor::Scratch,
    pub solving: legwork_posture::Scratch,
    /// Lent to a batch whose own poses need not be kept.
    pub poses: [legwork_skeleton::Pose; super::BATCH],
}

pub(super) struct Workers {
    pub threads: Arc<dyn Threads>,
    /// The workers that no job has. There come to be about as many as threads.
    #[expect(clippy::vec_box, reason = "a bench is large, and changes hands for every batch")]
    idle: Mutex<Vec<Box<Bench>>>,
}

impl Workers {
    pub fn new(threads: Arc<dyn Threads>) -> Self {
        Self { threads, idle: Mutex::default() }
    }

    /// A bench for as long as the loan lives.
    pub fn bench(&self) -> Loan<'_> {
        let idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop();
        Loan { workers: self, bench: Some(idle.unwrap_or_default()) }
    }

    /// Turns round each thread's share of `jobs`, if threads take equal runs of them, as those that steal work do.
    /// Turning the whole list would hand every job to another core, whose cache has none of it.
    pub fn reverse_shares<T>(&self, jobs: &mut [T]) {
        let threads = self.idle.lock().unwrap_or_else(PoisonError::into_inner).len().max(1);
        jobs.chunks_mut(jobs.len().div_ceil(threads).max(1)).for_each(<[T]>::reverse);
    }

    /// Makes each item on any thread. All are made before an error is chosen, so it is always the first's.
    pub fn try_map<T: Send, U: Send>(
        &self,
        items: impl IntoIterator<Item = T>,
        make: impl Fn(T) -> Result<U> + Sync,
    ) -> Result<Vec<U>> {
        self.threads.map(items, make).into_iter().collect()
    }
}

pub(super) struct Loan<'a> {
    workers: &'a Workers,
    bench: Option<Box<Bench>>,
}

impl Deref for Loan<'_> {
    type Target = Bench;

    fn deref(&self) -> &Bench {
        self.bench.as_ref().expect("a loan has its bench until it is dropped")
    }
}

impl DerefMut for Loan<'_> {
    fn deref_mut(&mut self) -> &mut Bench {
        self.bench.as_mut().expect("a loan has its bench until it is dropped")
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        self.workers.idle.lock().unwrap_or_else(PoisonError::into_inner).extend(self.bench.take());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::threads::CallingThread;

    #[test]
    fn each_threads_share_is_reversed_in_its_place() {
        let (workers, mut jobs) = (Workers::new(Arc::new(CallingThread)), [0, 1, 2, 3, 4]);
        workers.reverse_shares(&mut jobs[..0]);
        workers.reverse_shares(&mut jobs);
        assert_eq!(jobs, [4, 3, 2, 1, 0]);
        drop([workers.bench(), workers.bench()]);
        workers.reverse_shares(&mut jobs);
        assert_eq!(jobs, [2, 3, 4, 0, 1]);
    }
}
