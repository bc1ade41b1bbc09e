//! Colour textures, decoded once and kept small.

use std::io::Cursor;
use std::sync::Arc;

use glam::{Vec2, Vec3};
use legwork_model::{Image, Texture, TextureWrap};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::Picture;
use crate::theme::{to_linear, to_srgb};

/// The longest side kept, in texels: about what a close-up can show without shimmering.
const LARGEST: usize = 512;
/// The most memory an image may decode to, in bytes.
const MOST_BYTES: usize = 256 << 20;

/// Linear colours.
pub(crate) struct Texels {
    size: [usize; 2],
    colours: Vec<Vec3>,
}

/// Every image met so far. Holding its bytes keeps their address from being reused.
#[derive(Default)]
pub(crate) struct Textures(Vec<(Image, Option<Arc<Texels>>)>);

impl Textures {
    /// `None` for an image that cannot be decoded; its material's plain colour shows instead.
    pub fn get(&mut self, image: &Image) -> Option<Arc<Texels>> {
        if let Some((_, texels)) = self.0.iter().find(|(seen, _)| Arc::ptr_eq(&seen.bytes, &image.bytes)) {
            return texels.clone();
        }
        let texels = decode(&image.bytes).map(Arc::new);
        self.0.push((image.clone(), texels.clone()));
        texels
    }
}

fn decode(bytes: &[u8]) -> Option<Texels> {
    match bytes {
        [0xff, 0xd8, ..] => decode_jpeg(bytes),
        [b'R', b'I', b'F', b'F', ..] => decode_webp(bytes),
        _ => decode_png(bytes),
    }
}

fn decode_webp(bytes: &[u8]) -> Option<Texels> {
    let mut decoder = image_webp::WebPDecoder::new(Cursor::new(bytes)).ok()?;
    let mut data = vec![0; decoder.output_buffer_size().filter(|size| (1..=MOST_BYTES).contains(size))?];
    decoder.read_image(&mut data).ok()?;
    let (width, height) = decoder.dimensions();
    Some(shrink(&data, [width as usize, height as usize], if decoder.has_alpha() { 4 } else { 3 }))
}

fn decode_jpeg(bytes: &[u8]) -> Option<Texels> {
    let options = DecoderOptions::default().jpeg_set_out_colorspace(ColorSpace::RGB);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers().ok()?;
    decoder.output_buffer_size().filter(|size| (1..=MOST_BYTES).contains(size))?;
    let (data, (width, height)) = (decoder.decode().ok()?, decoder.dimensions()?);
    Some(shrink(&data, [width, height], decoder.output_colorspace()?.num_components()))
}

fn decode_png(bytes: &[u8]) -> Option<Texels> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info().ok()?;
    let mut data = vec![0; reader.output_buffer_size().filter(|&size| size <= MOST_BYTES)?];
    let info = reader.next_frame(&mut data).ok()?;
    Some(shrink(&data, [info.width as usize, info.height as usize], info.color_type.samples()))
}

fn shrink(data: &[u8], [width, height]: [usize; 2], channels: usize) -> Texels {
    let linear: [f32; 256] = std::array::from_fn(|value| to_linear(value as u8));
    let step = width.max(height).div_ceil(LARGEST);
    let size = [width.div_ceil(step), height.div_ceil(step)];
    let mut sums = vec![glam::Vec4::ZERO; size[0] * size[1]];
    for (y, row) in data.chunks_exact(width * channels).take(height).enumerate() {
        for (sum, block) in sums[y / step * size[0]..].iter_mut().zip(row.chunks(step * channels)) {
            for texel in block.chunks_exact(channels) {
                let colour = [0, 1, 2]
                    .map(|channel| linear[usize::from(texel[if channels < 3 { 0 } else { channel }])]);
                *sum += Vec3::from(colour).extend(1.0);
            }
        }
    }
    Texels { size, colours: sums.iter().map(|sum| sum.truncate() / sum.w).collect() }
}

impl Picture {
    /// A model's image as the studio samples it: opaque, and shrunk to at most 512 pixels a side. `None` if it
    /// cannot be decoded.
    pub fn from_image(image: &Image) -> Option<Self> {
        let Texels { size: [width, height], colours } = decode(&image.bytes)?;
        let mut picture = Self::filled(width, height, [0; 3]);
        for (pixel, colour) in picture.pixels_mut().iter_mut().zip(colours) {
            *pixel = colour.to_array().map(to_srgb);
        }
        Some(picture)
    }
}

impl Texels {
    pub fn sample(&self, texture: &Texture, uv: Vec2) -> Vec3 {
        let at = uv * Vec2::from(self.size.map(|side| side as f32)) - 0.5;
        let corner = at.floor();
        let share = if texture.nearest { (at - corner).round() } else { at - corner };
        let index = |axis: usize, step: i64| {
            let (texel, count) = (i64::from(corner[axis] as i32) + step, self.size[axis] as i64);
            (match texture.wrap[axis] {
                TextureWrap::Clamp => texel.clamp(0, count - 1),
                TextureWrap::Mirror => texel.rem_euclid(2 * count).min((-1 - texel).rem_euclid(2 * count)),
                TextureWrap::Repeat => texel.rem_euclid(count),
            }) as usize
        };
        let row = |step: i64| {
            let row = &self.colours[index(1, step) * self.size[0]..];
            row[index(0, 0)].lerp(row[index(0, 1)], share.x)
        };
        row(0).lerp(row(1), share.y)
    }
}
