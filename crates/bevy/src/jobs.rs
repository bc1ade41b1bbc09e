//! Work that is too long for a frame, on Bevy's pool for such work.

use std::hash::Hash;

use bevy::platform::collections::HashMap;
use bevy::tasks::futures::check_ready;
use bevy::tasks::{AsyncComputeTaskPool, Task};

/// Why something cannot be had in this step.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Halt {
    /// It is still being loaded or made.
    Waiting,
    /// Holds the cause.
    Refused(String),
}

pub(crate) type Attempt<T> = Result<T, Halt>;

impl From<legwork_stage::Error> for Halt {
    fn from(error: legwork_stage::Error) -> Self {
        Self::Refused(explain(&error))
    }
}

/// An error with its place and its likely fix.
pub(crate) fn explain(error: &legwork_stage::Error) -> String {
    error.render(false).trim_start_matches("error: ").to_owned()
}

/// Dropping it drops its work too, unless that has begun.
pub(crate) struct Job<T>(Task<legwork_stage::Result<T>>);

impl<T: Send + 'static> Job<T> {
    pub fn start(work: impl FnOnce() -> legwork_stage::Result<T> + Send + 'static) -> Self {
        Self(AsyncComputeTaskPool::get().spawn(async move { work() }))
    }

    /// The outcome of the job in `slot` once it has ended, which empties the slot.
    pub fn take(slot: &mut Option<Self>) -> Attempt<T> {
        let outcome = slot.as_mut().and_then(|job| check_ready(&mut job.0)).ok_or(Halt::Waiting)?;
        *slot = None;
        Ok(outcome?)
    }
}

/// What jobs have made or failed to make, so that all who want one thing share one job.
pub(crate) struct Store<K, T>(HashMap<K, (Option<Job<T>>, Attempt<T>)>);

impl<K, T> Default for Store<K, T> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<K: Eq + Hash, T: Clone + Send + 'static> Store<K, T> {
    /// `start` is called only if nothing is known by this key.
    pub fn get(&mut self, key: K, start: impl FnOnce() -> Job<T>) -> Attempt<T> {
        let (job, outcome) = self.0.entry(key).or_insert_with(|| (Some(start()), Err(Halt::Waiting)));
        if job.is_some() {
            *outcome = Job::take(job);
        }
        outcome.clone()
    }

    pub fn forget(&mut self, is_outdated: impl Fn(&K) -> bool) {
        self.0.retain(|key, _| !is_outdated(key));
    }
}
