//! Footfalls that wait outside memory for the report.

use std::fmt;
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use legwork_formats::Store;

/// How many stances of one leg are put away at a time. A crowd of 10,000 spiders holds 40 MB of them at most.
pub(super) const BATCH: usize = 32;

/// A batch in the store, in bytes: the place of the leg's last one, and then two frames for each stance.
const RECORD: usize = 8 * (1 + 2 * BATCH);

/// The place of no batch.
const NOWHERE: u64 = u64::MAX;

/// A store that the films of a run share, so that their memory does not grow with its length.
pub struct Spool(Mutex<Inner>);

struct Inner {
    store: BufWriter<Box<dyn Store + Send>>,
    length: u64,
    /// Whether the store stands where the next batch goes.
    is_at_end: bool,
}

impl fmt::Debug for Spool {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Spool").finish_non_exhaustive()
    }
}

/// The batches of one leg.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Chain {
    last: Option<u64>,
}

impl Spool {
    /// Keeps them in `store`, such as a temporary file.
    pub fn new(store: impl Store + Send + 'static) -> Self {
        Self(Mutex::new(Inner { store: BufWriter::new(Box::new(store)), length: 0, is_at_end: false }))
    }

    fn lock(&self) -> MutexGuard<'_, Inner> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds a batch to a chain, which stays as it was if that fails.
    pub(super) fn put(&self, chain: &mut Chain, stances: &[[usize; 2]; BATCH]) -> io::Result<()> {
        let frames = stances.as_flattened().iter().map(|&frame| frame as u64);
        let words: Vec<_> =
            [chain.last.unwrap_or(NOWHERE)].into_iter().chain(frames).map(u64::to_le_bytes).collect();
        let inner = &mut *self.lock();
        if !std::mem::take(&mut inner.is_at_end) {
            inner.store.seek(SeekFrom::Start(inner.length))?;
        }
        inner.store.write_all(words.as_flattened())?;
        chain.last = Some(inner.length);
        (inner.length, inner.is_at_end) = (inner.length + RECORD as u64, true);
        Ok(())
    }

    /// The stances of a chain, oldest first.
    pub(super) fn read(&self, chain: Chain) -> io::Result<Vec<[usize; 2]>> {
        let (inner, mut stances, mut next) = (&mut *self.lock(), Vec::new(), chain.last);
        while let Some(place) = next {
            let mut record = [0; RECORD];
            inner.is_at_end = false;
            inner.store.seek(SeekFrom::Start(place))?;
            inner.store.get_mut().read_exact(&mut record)?;
            let (link, frames) = record.as_chunks::<8>().0.split_at(1);
            let stance = |pair: &[[u8; 8]; 2]| pair.map(|frame| u64::from_le_bytes(frame) as usize);
            stances.extend(frames.as_chunks().0.iter().rev().map(stance));
            next = Some(u64::from_le_bytes(link[0])).filter(|&earlier| earlier < place);
        }
        stances.reverse();
        Ok(stances)
    }
}
