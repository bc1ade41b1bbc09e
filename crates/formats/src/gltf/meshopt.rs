//! Unpacks meshopt-compressed buffer views.
//!
//! The safe functions of the meshopt crate need the stride at compile time and leave out the filters,
//! so this calls the library's decoders directly. They are built for untrusted data.
#![allow(unsafe_code)]

use ::meshopt::ffi;

use super::schema::Packed;
use crate::error::{Result, fail};

pub(super) fn unpack(packed: &Packed, bytes: &[u8]) -> Result<Vec<u8>> {
    let (count, stride) = (packed.count, packed.byte_stride);
    let decode: unsafe extern "C" fn(_, _, _, _, _) -> _ = match (packed.mode.as_str(), stride) {
        ("ATTRIBUTES", 4..=256) if stride % 4 == 0 => ffi::meshopt_decodeVertexBuffer,
        ("TRIANGLES", 2 | 4) if count % 3 == 0 => ffi::meshopt_decodeIndexBuffer,
        ("INDICES", 2 | 4) => ffi::meshopt_decodeIndexSequence,
        (mode, _) => fail!("meshopt mode `{mode}` cannot hold {count} elements of {stride} bytes"),
    };
    let filter: Option<unsafe extern "C" fn(_, _, _)> = match (packed.filter.as_deref(), stride) {
        (None | Some("NONE"), _) => None,
        (Some("OCTAHEDRAL"), 4 | 8) => Some(ffi::meshopt_decodeFilterOct),
        (Some("QUATERNION"), 8) => Some(ffi::meshopt_decodeFilterQuat),
        (Some("COLOR"), 4 | 8) => Some(ffi::meshopt_decodeFilterColor),
        (Some("EXPONENTIAL"), 4..) => Some(ffi::meshopt_decodeFilterExp),
        (Some(filter), _) => {
            fail!("meshopt filter `{filter}` on elements of {stride} bytes is not supported")
        }
    };
    let Some(length) = count.checked_mul(stride) else { fail!("{count} meshopt elements are too many") };
    let mut words = vec![0u32; length.div_ceil(4)];
    // SAFETY: `words` holds `count * stride` bytes aligned for the widest element, `bytes` is passed with its
    // length, and the matches above admit only the counts and strides that each function requires.
    unsafe {
        if decode(words.as_mut_ptr().cast(), count, stride, bytes.as_ptr(), bytes.len()) != 0 {
            fail!("its meshopt data is broken");
        }
        if let Some(filter) = filter {
            filter(words.as_mut_ptr().cast(), count, stride);
        }
    }
    Ok(words.iter().flat_map(|word| word.to_ne_bytes()).take(length).collect())
}
