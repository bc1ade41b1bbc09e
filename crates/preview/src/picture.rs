//! Finished pixels, and flat drawing on them.

use std::ops::Range;

use glam::{Vec2, vec2};

use crate::theme::Rgb;

/// An opaque sRGB picture.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    width: usize,
    height: usize,
    pixels: Vec<Rgb>,
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "Picture({} by {})", self.width, self.height)
    }
}

impl Picture {
    /// In pixels; at least 1.
    pub fn width(&self) -> usize {
        self.width
    }

    /// In pixels; at least 1.
    pub fn height(&self) -> usize {
        self.height
    }

    /// Red, green and blue of each pixel, row by row from the top.
    pub fn pixels(&self) -> &[[u8; 3]] {
        &self.pixels
    }

    /// The contents of a PNG file.
    pub fn to_png(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Fast);
        (encoder.write_header())
            .and_then(|mut writer| writer.write_image_data(self.pixels.as_flattened()).and(writer.finish()))
            .expect("a picture is never empty, and writing to memory cannot fail");
        bytes
    }

    pub(crate) fn filled(width: usize, height: usize, colour: Rgb) -> Self {
        let (width, height) = (width.max(1), height.max(1));
        Self { width, height, pixels: vec![colour; width * height] }
    }

    pub(crate) fn pixels_mut(&mut self) -> &mut [Rgb] {
        &mut self.pixels
    }

    /// Copies `other` in with its top left corner at (`x`, `y`). It must fit.
    pub(crate) fn paste(&mut self, other: &Picture, x: usize, y: usize) {
        for (row, pixels) in other.pixels.chunks(other.width).enumerate() {
            self.pixels[(y + row) * self.width + x..][..other.width].copy_from_slice(pixels);
        }
    }

    fn blend(&mut self, x: usize, y: usize, colour: Rgb, share: f32) {
        if share > 0.0 {
            for (old, new) in self.pixels[y * self.width + x].iter_mut().zip(colour) {
                *old = (f32::from(*old) + (f32::from(new) - f32::from(*old)) * share.min(1.0) + 0.5) as u8;
            }
        }
    }

    /// Covers each pixel of a box by the share that `cover` gives for its centre.
    pub(crate) fn paint(&mut self, min: Vec2, max: Vec2, colour: Rgb, cover: impl Fn(Vec2) -> f32) {
        for y in pixels_between(min.y, max.y, self.height) {
            for x in pixels_between(min.x, max.x, self.width) {
                self.blend(x, y, colour, cover(vec2(x as f32, y as f32) + 0.5));
            }
        }
    }

    /// A box with rounded corners.
    pub(crate) fn slab(&mut self, min: Vec2, max: Vec2, rounding: f32, colour: Rgb, opacity: f32) {
        let (centre, half) = (min.midpoint(max), (max - min) / 2.0);
        let rounding = rounding.min(half.min_element());
        self.paint(min, max, colour, |pixel| {
            let outside = (pixel - centre).abs() - half + rounding;
            let distance = outside.max(Vec2::ZERO).length() + outside.max_element().min(0.0) - rounding;
            (0.5 - distance).clamp(0.0, 1.0) * opacity
        });
    }

    pub(crate) fn disc(&mut self, centre: Vec2, radius: f32, colour: Rgb, opacity: f32) {
        self.slab(centre - radius, centre + radius, radius, colour, opacity);
    }

    /// A line whose `opacity` is asked for each pixel, with its share of the way along.
    pub(crate) fn line(
        &mut self,
        ends: [Vec2; 2],
        width: f32,
        colour: Rgb,
        opacity: impl Fn(usize, usize, f32) -> f32,
    ) {
        // Stepping along the longer axis costs length, not area, and joined lines do not overlap.
        let is_steep = (ends[1].y - ends[0].y).abs() > (ends[1].x - ends[0].x).abs();
        let [from, to] = ends.map(|end| if is_steep { vec2(end.y, end.x) } else { end });
        let (long, short) = if is_steep { (self.height, self.width) } else { (self.width, self.height) };
        let slant = from.distance(to) / (to.x - from.x).abs();
        let step = |at: f32| ((at + 0.5) as usize).min(long);
        for major in step(from.x.min(to.x))..step(from.x.max(to.x)) {
            let share = (major as f32 + 0.5 - from.x) / (to.x - from.x);
            let (middle, half) = (from.y + (to.y - from.y) * share, width / 2.0 * slant);
            for minor in pixels_between(middle - half, middle + half, short) {
                let cover = (middle + half).min(minor as f32 + 1.0) - (middle - half).max(minor as f32);
                let (x, y) = if is_steep { (minor, major) } else { (major, minor) };
                self.blend(x, y, colour, cover * opacity(x, y, share));
            }
        }
    }
}

/// The pixels, of `count`, that the stretch from `from` to `to` touches.
pub(crate) fn pixels_between(from: f32, to: f32, count: usize) -> Range<usize> {
    (from as usize).min(count)..((to + 1.0) as usize).min(count)
}
