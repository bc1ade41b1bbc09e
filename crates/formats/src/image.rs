//! Recognises the pictures that glTF can hold. They are copied, never decoded.

use std::io::Cursor;

use legwork_model::TextureWrap;

use crate::error::{Result, fail};

/// The type of a picture with a sound header, by its bytes: files often state the wrong one.
pub(crate) fn mime_type(bytes: &[u8]) -> Result<&'static str> {
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => match png::Decoder::new(Cursor::new(bytes)).read_info() {
            Ok(_) => Ok("image/png"),
            Err(_) => fail!("its PNG header is damaged"),
        },
        [0xff, 0xd8, segments @ ..] if has_jpeg_frame(segments) => Ok("image/jpeg"),
        [0xff, 0xd8, ..] => fail!("its JPEG header is damaged"),
        _ => fail!("it is neither PNG nor JPEG"),
    }
}

/// Whether whole segments lead to the one that gives the picture's size.
fn has_jpeg_frame(mut segments: &[u8]) -> bool {
    while let &[0xff, marker, high, low, ..] = segments {
        // A marker may be padded with further 0xff bytes.
        let length = if marker == 0xff { 1 } else { 2 + usize::from(u16::from_be_bytes([high, low])) };
        let Some(rest) = segments.get(length..) else { break };
        if matches!(marker, 0xc0..=0xc3 | 0xc5..=0xc7 | 0xc9..=0xcb | 0xcd..=0xcf) {
            return true;
        }
        segments = rest;
    }
    false
}

/// glTF's number for a way of wrapping.
pub(crate) fn wrap_code(wrap: TextureWrap) -> u32 {
    match wrap {
        TextureWrap::Repeat => 10497,
        TextureWrap::Clamp => 33071,
        TextureWrap::Mirror => 33648,
    }
}
