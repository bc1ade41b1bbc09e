//! Decoded images.

use std::io::Cursor;

use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::error::{Error, Result, fail};
use crate::image::mime_type;

/// An image, row by row.
pub(crate) struct Pixels {
    pub size: [usize; 2],
    /// In each pixel: grey, grey and alpha, or the colours with or without alpha.
    channels: usize,
    data: Vec<u8>,
}

impl Pixels {
    /// One pixel.
    pub fn white() -> Self {
        Self { size: [1, 1], channels: 1, data: vec![u8::MAX] }
    }

    /// `allow` may refuse its size, before any pixel is decoded.
    pub fn decode(bytes: &[u8], allow: impl Fn([usize; 2]) -> Result<[usize; 2]>) -> Result<Self> {
        let allow_sides = |sides: (u32, u32)| allow([sides.0 as usize, sides.1 as usize]);
        let (size, channels, data) = match mime_type(bytes)? {
            "image/png" => {
                let mut decoder = png::Decoder::new(Cursor::new(bytes));
                decoder.set_transformations(png::Transformations::normalize_to_color8());
                let mut reader = decoder.read_info().map_err(Error::new)?;
                allow_sides(reader.info().size())?;
                let mut data = vec![0; reader.output_buffer_size().unwrap_or(0)];
                let info = reader.next_frame(&mut data).map_err(Error::new)?;
                ([info.width as usize, info.height as usize], info.color_type.samples(), data)
            }
            "image/jpeg" => {
                let options = DecoderOptions::default().jpeg_set_out_colorspace(ColorSpace::RGB);
                let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
                decoder.decode_headers().map_err(Error::new)?;
                let size = allow(decoder.dimensions().unwrap_or_default().into())?;
                let data = decoder.decode().map_err(Error::new)?;
                (size, data.len() / (size[0] * size[1]), data)
            }
            "image/webp" => {
                let mut decoder = image_webp::WebPDecoder::new(Cursor::new(bytes)).map_err(Error::new)?;
                let size = allow_sides(decoder.dimensions())?;
                let mut data = vec![0; decoder.output_buffer_size().unwrap_or(0)];
                decoder.read_image(&mut data).map_err(Error::new)?;
                (size, 3 + usize::from(decoder.has_alpha()), data)
            }
            _ => fail!("only PNG, JPEG and WebP images can be converted"),
        };
        if !(1..=4).contains(&channels) || data.len() < size[0] * size[1] * channels {
            fail!("its image is damaged");
        }
        Ok(Self { size, channels, data })
    }

    /// Each one's red, green, blue and alpha.
    pub fn all(&self) -> impl Iterator<Item = [u8; 4]> {
        self.data.chunks_exact(self.channels).take(self.size[0] * self.size[1]).map(rgba)
    }

    /// Row `y` of it, stretched to another size.
    pub fn row(&self, y: usize, [width, height]: [usize; 2]) -> impl Iterator<Item = [u8; 4]> {
        let row = &self.data[y * self.size[1] / height * self.size[0] * self.channels..];
        (0..width).map(move |x| rgba(&row[x * self.size[0] / width * self.channels..][..self.channels]))
    }
}

fn rgba(pixel: &[u8]) -> [u8; 4] {
    match *pixel {
        [red, green, blue, alpha] => [red, green, blue, alpha],
        [red, green, blue] => [red, green, blue, u8::MAX],
        [grey, alpha] => [grey, grey, grey, alpha],
        _ => [pixel[0], pixel[0], pixel[0], u8::MAX],
    }
}
