//! Reading a cache.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;

use legwork_skeleton::{Frame, Pose};

use crate::{CHECKSUM_BYTES, Error, Header, MAGIC, Record, Records, VERSION, take};

/// The magic, the version and the header's length.
const OPENING_BYTES: usize = 16;

/// Reads a cache a frame at a time. It takes no more memory than the stream has given it.
#[derive(Debug)]
pub struct Reader<R> {
    stream: R,
    header: Header,
    /// Of a frame, without its checksum.
    length: usize,
    /// Where the first frame starts.
    start: u64,
    next: u32,
    /// It has no bytes unless a sound frame is loaded.
    frame: Arc<Records>,
    /// The frame before, whose memory is used again once the caller has let go of it.
    spare: Option<Arc<Records>>,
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
        let header = Header::from_bytes(&bytes[..length], version).ok_or(Error::Damaged(None))?;
        let start = (OPENING_BYTES + length + CHECKSUM_BYTES) as u64;
        let offsets = header.offsets();
        let bound = |(ends, actor): (&[usize], &crate::Actor)| [ends[0], ends[1] - actor.extra, ends[1]];
        let bounds = offsets.windows(2).zip(&header.actors).map(bound).collect();
        let (length, frame) = (offsets[offsets.len() - 1], Arc::new(Records { bytes: Vec::new(), bounds }));
        Ok(Self { stream, header, length, start, next: 0, frame, spare: None })
    }

    /// Loads the next frame. False after the last.
    pub fn next_frame(&mut self) -> Result<bool, Error> {
        if self.next == self.header.frames {
            return Ok(false);
        }
        if Arc::get_mut(&mut self.frame).is_none() {
            let spare = self.spare.take().unwrap_or_else(|| self.frame.clone());
            self.spare = Some(std::mem::replace(&mut self.frame, spare));
        }
        let (frame, bytes) = (self.next, &mut Arc::make_mut(&mut self.frame).bytes);
        self.next += 1;
        read_checked(&mut self.stream, self.length, Some(frame), bytes).inspect_err(|_| bytes.clear())?;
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
        self.frame.get(index)
    }

    /// All of the loaded frame. A clone keeps it, for any thread, while the reader goes on.
    pub fn records(&self) -> &Arc<Records> {
        &self.frame
    }
}

impl<R: Read + Seek> Reader<R> {
    /// Loads a frame by its number. The cache must be at the start of its stream.
    pub fn seek(&mut self, frame: u32) -> Result<(), Error> {
        if frame >= self.header.frames {
            return Err(Error::Mismatch("the cache has no such frame"));
        }
        let stride = (self.length as u64).saturating_add(CHECKSUM_BYTES as u64);
        self.stream.seek(SeekFrom::Start(stride.saturating_mul(frame.into()).saturating_add(self.start)))?;
        self.next = frame;
        self.next_frame().map(drop)
    }
}

/// Reads `length` bytes and the checksum after them.
fn read_checked(
    mut stream: impl Read,
    length: usize,
    frame: Option<u32>,
    bytes: &mut Vec<u8>,
) -> Result<(), Error> {
    let wanted = length.saturating_add(CHECKSUM_BYTES);
    if bytes.len() == wanted {
        // The stream has given as much before, so it is read in one piece.
        let is_short = |fault: &io::Error| fault.kind() == io::ErrorKind::UnexpectedEof;
        stream
            .read_exact(bytes)
            .map_err(|fault| if is_short(&fault) { Error::CutShort } else { fault.into() })?;
    } else {
        bytes.clear();
        if stream.take(wanted as u64).read_to_end(bytes)? < wanted {
            return Err(Error::CutShort);
        }
    }
    if bytes[length..] != crc32fast::hash(&bytes[..length]).to_le_bytes() {
        return Err(Error::Damaged(frame));
    }
    Ok(())
}
