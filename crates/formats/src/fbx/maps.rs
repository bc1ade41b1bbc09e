//! Joins the images that FBX keeps apart into those of glTF: alpha goes with the colour, and roughness and metal
//! are the green and blue of one image.

use std::io::Cursor;

use legwork_model::Image;
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::error::{Error, Result, fail};
use crate::image::{allow, to_png};
use crate::source::Source;

/// An image, row by row.
struct Pixels {
    size: [usize; 2],
    /// In each pixel: grey, grey and alpha, or the colours with or without alpha.
    channels: usize,
    data: Vec<u8>,
}

/// A map's own alpha counts if it has any that is not opaque, and else its brightness does.
pub(super) fn with_alpha(colour: Option<&Image>, alpha: &Image, source: &Source) -> Result<Image> {
    let (colour, alpha) = (Pixels::of(colour, source)?, Pixels::of(Some(alpha), source)?);
    let pixels = alpha.data.chunks_exact(alpha.channels);
    let channel = if pixels.map(rgba).any(|pixel| pixel[3] < u8::MAX) { 3 } else { 1 };
    join([&colour, &alpha], source, |[[red, green, blue, _], map]| [red, green, blue, map[channel]])
}

/// A gloss map is bright where the surface is smooth. A map that is absent is white, which leaves its factor as it is.
pub(super) fn metal_and_roughness(
    maps: [Option<&Image>; 2],
    is_gloss: bool,
    source: &Source,
) -> Result<Image> {
    let (metal, rough) = (Pixels::of(maps[0], source)?, Pixels::of(maps[1], source)?);
    let flip = if is_gloss && maps[1].is_some() { u8::MAX } else { 0 };
    // One image for both has been packed already, as glTF and Unreal pack theirs.
    let metal_channel = if maps[0] == maps[1] { 2 } else { 1 };
    join([&metal, &rough], source, |[metal, rough]| [u8::MAX, rough[1] ^ flip, metal[metal_channel], u8::MAX])
}

/// 3ds Max and Maya put normal maps and heights in one slot. Normals mostly point outwards, which is blue.
pub(super) fn as_normal_map(image: Image, source: &Source) -> Result<Image> {
    let Pixels { size, channels, data } = Pixels::of(Some(&image), source)?;
    let blue = data.chunks_exact(channels).map(rgba).filter(|&[red, green, blue, _]| blue > red.max(green));
    if 2 * blue.count() <= size[0] * size[1] {
        fail!("glTF has no maps of height; bake it to a normal map");
    }
    Ok(image)
}

/// A PNG as large as the larger of `parts`.
fn join(parts: [&Pixels; 2], source: &Source, mix: impl Fn([[u8; 4]; 2]) -> [u8; 4]) -> Result<Image> {
    let size @ [width, height] =
        allow([0, 1].map(|axis| parts[0].size[axis].max(parts[1].size[axis])), source)?;
    let mut data = Vec::with_capacity(width * height);
    for y in 0..height {
        let [first, second] = parts.map(|part| part.row(y, size));
        data.extend(first.zip(second).map(|pair| mix(pair.into())));
    }
    to_png(size, data.as_flattened(), source)
}

fn rgba(pixel: &[u8]) -> [u8; 4] {
    match *pixel {
        [red, green, blue, alpha] => [red, green, blue, alpha],
        [red, green, blue] => [red, green, blue, u8::MAX],
        [grey, alpha] => [grey, grey, grey, alpha],
        _ => [pixel[0], pixel[0], pixel[0], u8::MAX],
    }
}

impl Pixels {
    /// One white pixel for no image.
    fn of(image: Option<&Image>, source: &Source) -> Result<Self> {
        let Some(image) = image else { return Ok(Self { size: [1, 1], channels: 1, data: vec![u8::MAX] }) };
        let (size, channels, data) = match &*image.mime_type {
            "image/png" => {
                let mut decoder = png::Decoder::new(Cursor::new(&image.bytes[..]));
                decoder.set_transformations(png::Transformations::normalize_to_color8());
                let mut reader = decoder.read_info().map_err(Error::new)?;
                allow(<[u32; 2]>::from(reader.info().size()).map(|side| side as usize), source)?;
                let mut data = vec![0; reader.output_buffer_size().unwrap_or(0)];
                let info = reader.next_frame(&mut data).map_err(Error::new)?;
                ([info.width as usize, info.height as usize], info.color_type.samples(), data)
            }
            "image/jpeg" => {
                let options = DecoderOptions::default().jpeg_set_out_colorspace(ColorSpace::RGB);
                let mut decoder = JpegDecoder::new_with_options(ZCursor::new(&image.bytes[..]), options);
                decoder.decode_headers().map_err(Error::new)?;
                let size = allow(decoder.dimensions().unwrap_or_default().into(), source)?;
                let data = decoder.decode().map_err(Error::new)?;
                (size, data.len() / (size[0] * size[1]), data)
            }
            _ => fail!("only PNG and JPEG images can be converted for glTF"),
        };
        if !(1..=4).contains(&channels) || data.len() < size[0] * size[1] * channels {
            fail!("its image is damaged");
        }
        Ok(Self { size, channels, data })
    }

    /// Row `y` of it, stretched to another size.
    fn row(&self, y: usize, [width, height]: [usize; 2]) -> impl Iterator<Item = [u8; 4]> {
        let row = &self.data[y * self.size[1] / height * self.size[0] * self.channels..];
        (0..width).map(move |x| rgba(&row[x * self.size[0] / width * self.channels..][..self.channels]))
    }
}
