//! Recognises the pictures that glTF can hold. They are copied as they are, and a few other kinds become PNG.

use std::io::Cursor;

use ::image::{ImageFormat, ImageReader};
use legwork_model::{Image, TextureWrap};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::error::{Error, Result, fail};
use crate::limits::Limit;
use crate::source::Source;

/// The longest side of an image that is decoded. Three of this size are held at once, in 800 MB.
const LONGEST_SIDE: usize = 8192;

/// `bytes` as glTF can hold them.
pub(crate) fn read(bytes: Vec<u8>, source: &Source) -> Result<Image> {
    let fault = match mime_type(&bytes) {
        Ok(kind) => return Ok(Image::new(kind, bytes)),
        Err(fault) => fault,
    };
    // TGA has no signature.
    let format = ::image::guess_format(&bytes).unwrap_or(ImageFormat::Tga);
    let reader = || ImageReader::with_format(Cursor::new(&bytes), format);
    let (width, height) = reader().into_dimensions().map_err(|_| fault)?;
    let size = allow([width as usize, height as usize], source)?;
    to_png(size, &reader().decode().map_err(Error::new)?.into_rgba8(), source)
}

/// Called before an image of this size is decoded or made.
pub(crate) fn allow(size: [usize; 2], source: &Source) -> Result<[usize; 2]> {
    source.tally(Limit::Texels, within_limit(size)?.iter().product()).map(|()| size)
}

/// As [`allow`], for an image that is not kept.
pub(crate) fn within_limit(size @ [width, height]: [usize; 2]) -> Result<[usize; 2]> {
    if !size.iter().all(|side| (1..=LONGEST_SIDE).contains(side)) {
        fail!("an image of {width}x{height} is outside the limit of {LONGEST_SIDE} pixels a side");
    }
    Ok(size)
}

pub(crate) fn to_png(size: [usize; 2], rgba: &[u8], source: &Source) -> Result<Image> {
    let bytes = encode_png(size, rgba)?;
    source.reserve(bytes.len(), 1)?;
    Ok(Image::new("image/png", bytes))
}

pub(crate) fn encode_png([width, height]: [usize; 2], rgba: &[u8]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header().map_err(Error::new)?;
    writer.write_image_data(rgba).and(writer.finish()).map_err(Error::new)?;
    Ok(bytes)
}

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

/// The opposite of [`linear`].
pub(crate) fn encoded(linear: f32) -> f64 {
    let linear = f64::from(linear);
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * libm::pow(linear, 1.0 / 2.4) - 0.055 }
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
