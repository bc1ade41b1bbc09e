//! Writing a cache.

use std::io::Write;

use legwork_skeleton::{Frame, Pose};

use crate::{Error, Header, MAGIC, Record, STEPS, put_floats};

/// Writes a cache a frame at a time, with one call to its stream for each.
#[derive(Debug)]
pub struct Writer<W> {
    stream: W,
    offsets: Vec<usize>,
    frames_left: u32,
    frame: Vec<u8>,
    /// The actor that the frame lacks next.
    next: usize,
}

impl<W: Write> Writer<W> {
    /// Writes the header.
    pub fn new(mut stream: W, header: &Header) -> Result<Self, Error> {
        let bytes = header.to_bytes();
        let length = u32::try_from(bytes.len()).ok().filter(|_| header.is_sound());
        let length = length.ok_or(Error::Mismatch("the header has a bad rate, origin or skeleton index"))?;
        let checksum = crc32fast::hash(&bytes).to_le_bytes();
        stream.write_all(
            &[&MAGIC[..], &header.version().to_le_bytes(), &length.to_le_bytes(), &bytes, &checksum].concat(),
        )?;
        Ok(Self { stream, offsets: header.offsets(), frames_left: header.frames, frame: Vec::new(), next: 0 })
    }

    /// Writes the root and pose of each actor, in the header's order; `None` for one that is not there.
    pub fn write_frame<'a>(
        &mut self,
        actors: impl IntoIterator<Item = Option<(Frame, &'a Pose)>>,
    ) -> Result<(), Error> {
        self.frame.clear();
        self.next = 0;
        actors.into_iter().try_for_each(|actor| self.put(actor, &[]))?;
        self.end_frame()
    }

    /// Adds the next actor to a frame, with as many `extra` bytes as the header gives it.
    pub fn put(&mut self, actor: Option<(Frame, &Pose)>, extra: &[u8]) -> Result<(), Error> {
        match actor {
            Some((root, pose)) => put_actor(&mut self.frame, root, pose),
            None => self.frame.resize(self.next_end()?.saturating_sub(extra.len()), 0),
        }
        self.end_actor(extra)
    }

    /// As [`Self::put`], with every bit of a pose that was read. It stands at `root`, or by default where it did.
    pub fn copy(&mut self, record: Record<'_>, root: Option<Frame>, extra: &[u8]) -> Result<(), Error> {
        match root.filter(|_| record.root().is_some()) {
            Some(root) => {
                put_root(&mut self.frame, root);
                self.frame.extend_from_slice(record.pose_bytes());
            }
            None => self.frame.extend_from_slice(record.body),
        }
        self.end_actor(extra)
    }

    /// Writes the frame that [`Self::put`] and [`Self::copy`] have filled.
    pub fn end_frame(&mut self) -> Result<(), Error> {
        if self.next + 1 != self.offsets.len() {
            return Err(Error::Mismatch("a frame lacks an actor"));
        } else if self.frames_left == 0 {
            return Err(Error::Mismatch("there are more frames than the header says"));
        }
        self.frame.extend(crc32fast::hash(&self.frame).to_le_bytes());
        (self.frames_left, self.next) = (self.frames_left - 1, 0);
        let written = self.stream.write_all(&self.frame);
        self.frame.clear();
        Ok(written?)
    }

    fn next_end(&self) -> Result<usize, Error> {
        let end = self.offsets.get(self.next + 1).copied();
        end.ok_or(Error::Mismatch("there are more actors than the header says"))
    }

    fn end_actor(&mut self, extra: &[u8]) -> Result<(), Error> {
        self.frame.extend_from_slice(extra);
        if self.frame.len() != self.next_end()? {
            return Err(Error::Mismatch("a pose is not of its actor's skeleton"));
        }
        self.next += 1;
        Ok(())
    }

    /// Flushes the stream and gives it back, once every frame is written.
    pub fn finish(mut self) -> Result<W, Error> {
        if self.frames_left > 0 {
            return Err(Error::Mismatch("there are fewer frames than the header says"));
        }
        self.stream.flush()?;
        Ok(self.stream)
    }
}

fn put_root(bytes: &mut Vec<u8>, root: Frame) {
    bytes.push(1);
    put_floats(bytes, root.position.to_array());
    put_floats(bytes, root.rotation.to_array());
}

fn put_actor(bytes: &mut Vec<u8>, root: Frame, pose: &Pose) {
    let extent = pose.frames.iter().map(|joint| joint.position.abs().max_element()).fold(1e-30, f32::max);
    let unit = extent / STEPS;
    put_root(bytes, root);
    put_floats(bytes, [unit]);
    for joint in &pose.frames {
        let position = (joint.position / unit).to_array();
        for steps in position.into_iter().chain((joint.rotation * STEPS).to_array()) {
            bytes.extend(((steps + 0.5_f32.copysign(steps)) as i16).to_le_bytes());
        }
    }
}
