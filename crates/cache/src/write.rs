//! Writing a cache.

use std::io::Write;

use legwork_skeleton::{Frame, Pose};

use crate::{Error, Header, MAGIC, STEPS, VERSION, put_floats};

/// Writes a cache a frame at a time, with one call to its stream for each.
#[derive(Debug)]
pub struct Writer<W> {
    stream: W,
    offsets: Vec<usize>,
    frames_left: u32,
    frame: Vec<u8>,
}

impl<W: Write> Writer<W> {
    /// Writes the header.
    pub fn new(mut stream: W, header: &Header) -> Result<Self, Error> {
        let bytes = header.to_bytes();
        let length = u32::try_from(bytes.len()).ok().filter(|_| header.is_sound());
        let length = length.ok_or(Error::Mismatch("the header has a bad rate, origin or skeleton index"))?;
        let checksum = crc32fast::hash(&bytes).to_le_bytes();
        stream.write_all(
            &[&MAGIC[..], &VERSION.to_le_bytes(), &length.to_le_bytes(), &bytes, &checksum].concat(),
        )?;
        Ok(Self { stream, offsets: header.offsets(), frames_left: header.frames, frame: Vec::new() })
    }

    /// Writes the root and pose of each actor, in the header's order; `None` for one that is not there.
    pub fn write_frame<'a>(
        &mut self,
        actors: impl IntoIterator<Item = Option<(Frame, &'a Pose)>>,
    ) -> Result<(), Error> {
        let (mut actors, bytes) = (actors.into_iter(), &mut self.frame);
        bytes.clear();
        for &end in &self.offsets[1..] {
            match actors.next().ok_or(Error::Mismatch("a frame lacks an actor"))? {
                Some((root, pose)) => put_actor(bytes, root, pose),
                None => bytes.resize(end, 0),
            }
            if bytes.len() != end {
                return Err(Error::Mismatch("a pose is not of its actor's skeleton"));
            }
        }
        if actors.next().is_some() || self.frames_left == 0 {
            return Err(Error::Mismatch("there are more actors or frames than the header says"));
        }
        bytes.extend(crc32fast::hash(bytes).to_le_bytes());
        self.frames_left -= 1;
        Ok(self.stream.write_all(bytes)?)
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

fn put_actor(bytes: &mut Vec<u8>, root: Frame, pose: &Pose) {
    let extent = pose.frames.iter().map(|joint| joint.position.abs().max_element()).fold(1e-30, f32::max);
    let unit = extent / STEPS;
    bytes.push(1);
    put_floats(bytes, root.position.to_array());
    put_floats(bytes, root.rotation.to_array());
    put_floats(bytes, [unit]);
    for joint in &pose.frames {
        let position = (joint.position / unit).to_array();
        for steps in position.into_iter().chain((joint.rotation * STEPS).to_array()) {
            bytes.extend(((steps + 0.5_f32.copysign(steps)) as i16).to_le_bytes());
        }
    }
}
