//! Reading a cache.

use std::io::{Read, Seek, SeekFrom};

use legwork_skeleton::{Frame, Pose};

use crate::{CHECKSUM_BYTES, Error, Header, MAGIC, Record, VERSION, take};

/// The magic, the version and the header's length.
const OPENING_BYTES: usize = 16;

/// Reads a cache a frame at a time. It takes no more memory than the stream has given it.
#[derive(Debug)]
pub struct Reader<R> {
    stream: R,
    header: Header,
    offsets: Vec<usize>,
    /// Where the first frame starts.
    start: u64,
    next: u32,
    /// Empty unless a sound frame is loaded.
    frame: Vec<u8>,
}

impl<R: Read> Reader<R> {
    /// Reads the header.
    pub fn new(mut stream: R) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        stream.by_ref().take(OPENING_BYTES as u64).read_to_end(&mut bytes)?;
        let mut opening = bytes.strip_prefix(&MAGIC).ok_or(Error::NotACache)?;
        let mut whole = || take(&mut opening).map(u32::from_le_bytes).ok_or(Error::CutShort);
        let (version, length) = (whole()?, whole()? as usize);
        if !(1..=VERSION).contains(&version) {
            return Err(Error::Version(version));
        }
        read_checked(&mut stream, length, None, &mut bytes)?;
        let header = Header::from_bytes(&bytes, version).ok_or(Error::Damaged(None))?;
        let start = (OPENING_BYTES + length + CHECKSUM_BYTES) as u64;
        Ok(Self { stream, offsets: header.offsets(), header, start, next: 0, frame: Vec::new() })
    }

    /// Loads the next frame. False after the last.
    pub fn next_frame(&mut self) -> Result<bool, Error> {
        if self.next == self.header.frames {
            return Ok(false);
        }
        let (frame, length) = (self.next, self.frame_bytes());
        self.next += 1;
        read_checked(&mut self.stream, length, Some(frame), &mut self.frame)
            .inspect_err(|_| self.frame.clear())?;
        Ok(true)
    }
}

impl<R> Reader<R> {
    /// Who is in it, and for how long.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Writes an actor's pose in the loaded frame to `pose`, and returns the root whose space that is in.
    /// `None` if the actor is not there, or no frame is loaded.
    pub fn actor(&self, index: usize, pose: &mut Pose) -> Option<Frame> {
        self.record(index)?.read(pose)
    }

    /// An actor's part of the loaded frame, as it is stored.
    pub fn record(&self, index: usize) -> Option<Record<'_>> {
        self.record_in(&self.frame, index)
    }

    pub(crate) fn record_in<'a>(&self, frame: &'a [u8], index: usize) -> Option<Record<'a>> {
        let bytes = frame.get(*self.offsets.get(index)?..*self.offsets.get(index + 1)?)?;
        let (body, extra) =
            bytes.split_at_checked(bytes.len().checked_sub(self.header.actors[index].extra)?)?;
        Some(Record { body, extra })
    }

    /// The same place in no stream, and where its frames start.
    pub(crate) fn detached(self) -> (Reader<()>, usize) {
        let Self { header, offsets, start, next, frame, .. } = self;
        (Reader { stream: (), header, offsets, start, next, frame }, start as usize)
    }

    pub(crate) fn frame_bytes(&self) -> usize {
        self.offsets[self.offsets.len() - 1]
    }
}

impl<R: Read + Seek> Reader<R> {
    /// Loads a frame by its number. The cache must be at the start of its stream.
    pub fn seek(&mut self, frame: u32) -> Result<(), Error> {
        if frame >= self.header.frames {
            return Err(Error::Mismatch("the cache has no such frame"));
        }
        let stride = (self.frame_bytes() as u64).saturating_add(CHECKSUM_BYTES as u64);
        self.stream.seek(SeekFrom::Start(stride.saturating_mul(frame.into()).saturating_add(self.start)))?;
        self.next = frame;
        self.next_frame().map(drop)
    }
}

/// Reads `length` bytes and the checksum after them.
fn read_checked(
    stream: impl Read,
    length: usize,
    frame: Option<u32>,
    bytes: &mut Vec<u8>,
) -> Result<(), Error> {
    let wanted = length.saturating_add(CHECKSUM_BYTES);
    bytes.clear();
    if stream.take(wanted as u64).read_to_end(bytes)? < wanted {
        return Err(Error::CutShort);
    }
    if bytes[length..] != crc32fast::hash(&bytes[..length]).to_le_bytes() {
        return Err(Error::Damaged(frame));
    }
    bytes.truncate(length);
    Ok(())
}
