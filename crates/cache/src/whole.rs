//! A cache in memory.

use crate::{CHECKSUM_BYTES, Error, Header, Reader, Record};

/// All of a cache, checked once, for reading any actor in any frame on any thread.
#[derive(Debug)]
pub struct Whole {
    layout: Reader<()>,
    bytes: Vec<u8>,
    start: usize,
}

impl Whole {
    /// Fails if any of it is damaged or missing.
    pub fn new(bytes: Vec<u8>) -> Result<Self, Error> {
        let (layout, start) = Reader::new(&bytes[..])?.detached();
        let mut rest = &bytes[start..];
        for frame in 0..layout.header().frames {
            let mut take = |length| rest.split_off(..length).ok_or(Error::CutShort);
            if crc32fast::hash(take(layout.frame_bytes())?).to_le_bytes() != take(CHECKSUM_BYTES)? {
                return Err(Error::Damaged(Some(frame)));
            }
        }
        Ok(Self { layout, bytes, start })
    }

    /// Who is in it, and for how long.
    pub fn header(&self) -> &Header {
        self.layout.header()
    }

    /// `None` if it has no such frame or actor.
    pub fn record(&self, frame: usize, actor: usize) -> Option<Record<'_>> {
        let length = self.layout.frame_bytes();
        let start = (frame < self.header().frames as usize)
            .then(|| self.start + frame * (length + CHECKSUM_BYTES))?;
        self.layout.record_in(&self.bytes[start..start + length], actor)
    }
}
