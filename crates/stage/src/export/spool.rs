//! Footfalls that wait outside memory for the report.

use std::fmt;
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use legwork_formats::Store;

/// How many stances of one leg are put away at a time. A crowd of 10,000 spiders holds 40 MB of them at most.
const BATCH: usize = 32;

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
struct Chain {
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
    fn put(&self, chain: &mut Chain, stances: &[[usize; 2]; BATCH]) -> io::Result<()> {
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
    fn read(&self, chain: Chain) -> io::Result<Vec<[usize; 2]>> {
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

/// The stances of one actor, of which only the latest are in memory.
#[derive(Clone, Debug)]
pub(super) struct Footfalls {
    spool: Arc<Spool>,
    legs: Vec<Leg>,
    /// The latest frame, and a bit for each of the first legs that was planted in it. In most frames no foot lands or
    /// lifts, and then nothing else is touched.
    frame: usize,
    planted: Option<u64>,
}

#[derive(Clone, Debug, Default)]
struct Leg {
    spooled: Chain,
    /// Those that ended since.
    recent: Vec<[usize; 2]>,
    planted_since: Option<usize>,
}

impl Footfalls {
    pub fn new(spool: Arc<Spool>) -> Self {
        Self { spool, legs: Vec::new(), frame: 0, planted: None }
    }

    /// Takes each frame in turn.
    pub fn observe(&mut self, frame: usize, planted: &[bool]) {
        let bits =
            (planted.len() <= 64).then(|| planted.iter().fold(0, |bits, &is| (bits << 1) | u64::from(is)));
        let before = std::mem::replace(&mut self.frame, frame);
        if std::mem::replace(&mut self.planted, bits) == bits && bits.is_some() {
            return;
        }
        self.legs.resize_with(planted.len(), Leg::default);
        for (leg, &is_planted) in self.legs.iter_mut().zip(planted) {
            if is_planted {
                leg.planted_since.get_or_insert(frame);
            } else if let Some(first) = leg.planted_since.take() {
                leg.recent.push([first, before]);
                // If the store fails, they stay here.
                if leg
                    .recent
                    .first_chunk()
                    .is_some_and(|batch| self.spool.put(&mut leg.spooled, batch).is_ok())
                {
                    leg.recent.drain(..BATCH);
                }
            }
        }
    }

    /// All of one leg's.
    pub fn of(&self, leg: usize) -> io::Result<Vec<[usize; 2]>> {
        let Some(leg) = self.legs.get(leg) else { return Ok(Vec::new()) };
        let mut stances = self.spool.read(leg.spooled)?;
        stances.extend(leg.recent.iter().copied().chain(leg.planted_since.map(|first| [first, self.frame])));
        Ok(stances)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use super::*;

    #[test]
    fn stances_come_back_in_order_and_few_stay_in_memory() {
        let mut footfalls = Footfalls::new(Arc::new(Spool::new(Cursor::new(Vec::new()))));
        for frame in 0..1002 {
            footfalls.observe(frame, &[frame % 5 < 3, true, frame % 2 == 1]);
            assert!(footfalls.legs.iter().all(|leg| leg.recent.len() < BATCH));
            // Reading on the way changes nothing.
            footfalls.of(frame % 3).unwrap();
        }
        let every_fifth = (0..=200).map(|step| [5 * step, (5 * step + 2).min(1001)]);
        assert_eq!(footfalls.of(0).unwrap(), Vec::from_iter(every_fifth));
        assert_eq!(footfalls.of(1).unwrap(), [[0, 1001]]);
        assert_eq!(footfalls.of(2).unwrap().len(), 501);
    }
}
