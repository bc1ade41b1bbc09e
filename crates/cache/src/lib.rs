#![doc = include_str!("../README.md")]

mod diff;
mod header;
mod read;
mod record;
mod write;

pub use diff::{Difference, Verdict, diff};
pub use header::{Actor, Header};
pub use read::Reader;
pub use record::{Record, Records};
pub use write::Writer;

/// The latest version of the format. The second added the stamp and the actors' extra bytes.
const VERSION: u32 = 2;

const MAGIC: [u8; 8] = *b"LEGWKPOS";
/// An actor's part of a frame before its joints: whether it is there, its root, and the unit of its positions.
const ACTOR_BYTES: usize = 1 + 4 * 8;
/// A joint's position and rotation, as `i16`.
const JOINT_BYTES: usize = 2 * 7;
const CHECKSUM_BYTES: usize = 4;
/// The greatest magnitude stored.
const STEPS: f32 = i16::MAX as f32;

/// Why a cache could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It starts with something else.
    #[error("this is not a pose cache")]
    NotACache,
    /// Holds the version that it has.
    #[error("the pose cache is of version {0}, and only versions 1 to {VERSION} can be read")]
    Version(u32),
    /// It ends early.
    #[error("the pose cache is cut short")]
    CutShort,
    /// Holds the frame whose checksum is wrong, or `None` for a header that is damaged or makes no sense.
    #[error("{} of the pose cache is damaged", .0.map_or("the header".into(), |frame| format!("frame {frame}")))]
    Damaged(Option<u32>),
    /// The caller asked for something that the header rules out.
    #[error("{0}")]
    Mismatch(&'static str),
    /// The stream failed.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// Takes `N` bytes off the front.
fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    let (first, rest) = bytes.split_first_chunk()?;
    *bytes = rest;
    Some(*first)
}

#[inline]
fn take_floats<const N: usize>(bytes: &mut &[u8]) -> Option<[f32; N]> {
    let (numbers, _) = bytes.split_off(..4 * N)?.as_chunks();
    Some(std::array::from_fn(|index| f32::from_le_bytes(numbers[index])))
}

fn put_floats<const N: usize>(bytes: &mut Vec<u8>, numbers: [f32; N]) {
    numbers.iter().for_each(|number| bytes.extend(number.to_le_bytes()));
}
