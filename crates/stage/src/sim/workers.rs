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
