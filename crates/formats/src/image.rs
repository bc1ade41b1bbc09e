//! Recognises the pictures that glTF can hold. They are copied as they are.

use std::io::Cursor;

use legwork_model::TextureWrap;
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::error::{Result, fail};

/// The type of a picture with a sound header, by its bytes: files often state the wrong one.
pub(crate) fn mime_type(bytes: &[u8]) -> Result<&'static str> {
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => match png::Decoder::new(Cursor::new(bytes)).read_info() {
            Ok(_) => Ok("image/png"),
            Err(_) => fail!("its PNG header is damaged"),
        },
        [0xff, 0xd8, ..] if has_jpeg_header(bytes) => Ok("image/jpeg"),
        [0xff, 0xd8, ..] => fail!("its JPEG header is damaged"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Ok("image/webp"),
        _ if bytes.starts_with(b"\xabKTX 20\xbb\r\n\x1a\n") => Ok("image/ktx2"),
        [_, _, _, _, rest @ ..] if rest.starts_with(b"ftypavif") => Ok("image/avif"),
        _ => fail!("it is not PNG, JPEG, WebP, KTX2 or AVIF"),
    }
}

/// The types that glTF holds only through an extension, each with that extension.
pub(crate) const EXTENDED_TYPES: [(&str, &str); 3] = [
    ("image/webp", "EXT_texture_webp"),
    ("image/avif", "EXT_texture_avif"),
    ("image/ktx2", "KHR_texture_basisu"),
];

/// Undoes sRGB, in which OBJ and FBX store vertex colours.
pub(crate) fn linear(encoded: f64) -> f32 {
    let encoded = encoded.clamp(0.0, 1.0);
    (if encoded <= 0.04045 { encoded / 12.92 } else { libm::pow((encoded + 0.055) / 1.055, 2.4) }) as f32
}

fn has_jpeg_header(bytes: &[u8]) -> bool {
    // No pixels are decoded, so a picture may be as large as the format allows.
    let any_size = DecoderOptions::default().set_max_width(usize::MAX).set_max_height(usize::MAX);
    JpegDecoder::new_with_options(ZCursor::new(bytes), any_size).decode_headers().is_ok()
}

/// glTF's number for a way of wrapping.
pub(crate) fn wrap_code(wrap: TextureWrap) -> u32 {
    match wrap {
        TextureWrap::Repeat => 10497,
        TextureWrap::Clamp => 33071,
        TextureWrap::Mirror => 33648,
    }
}
