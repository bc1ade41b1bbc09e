//! Pictures, one after another, as a looping GIF.

mod lzw;
mod palette;

use std::borrow::Cow;

use gif::{DisposalMethod, Encoder, Frame, Repeat};

use crate::Picture;
use palette::{Palette, UNCHANGED};

/// The shortest frame that browsers show for as long as it asks, in hundredths of a second.
const SHORTEST_DELAY: f64 = 2.0;
/// The loss at which the palette is half its full size.
const HALVING_LOSS: usize = 12;
const IN_MEMORY: &str = "the sizes are in range, and writing to memory cannot fail";

/// A looping GIF that is made one frame at a time, so that its frames need not all be held.
///
/// All frames share one palette, which keeps colours from flickering.
pub struct Gif {
    encoder: Encoder<Vec<u8>>,
    palette: Palette,
    size: [usize; 2],
    /// The palette index that each pixel shows so far; [`UNCHANGED`] before the first frame.
    shown: Vec<u8>,
    loss: u8,
    /// The length so far as asked for, and as written, in hundredths of a second.
    clock: (f64, f64),
}

impl std::fmt::Debug for Gif {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Gif").finish_non_exhaustive()
    }
}

impl Gif {
    /// A GIF of the size of `first`, in colours chosen from it and from `others`, which are a few frames
    /// from all over the animation. It has no frame yet.
    ///
    /// `loss` is how far colours may stray, of 255, to make the file smaller. They stray a quarter as far
    /// in flat areas, where it would show, and up to four times as far on sharp edges. At 0 each pixel
    /// has the palette's nearest colour.
    pub fn new(first: &Picture, others: &[Picture], loss: u8) -> Self {
        // Colours that differ by less than the loss would only make strings that seldom recur.
        let colours = usize::from(UNCHANGED) * HALVING_LOSS / (HALVING_LOSS + usize::from(loss));
        let palette =
            Palette::new([first].into_iter().chain(others).flat_map(Picture::pixels).copied(), colours);
        let size = [first.width(), first.height()].map(|side| side.min(u16::MAX.into()));
        let mut encoder =
            Encoder::new(Vec::new(), size[0] as u16, size[1] as u16, palette.colours.as_flattened())
                .expect(IN_MEMORY);
        encoder.set_repeat(Repeat::Infinite).expect(IN_MEMORY);
        Self { encoder, palette, size, shown: vec![UNCHANGED; size[0] * size[1]], loss, clock: (0.0, 0.0) }
    }

    /// Shows `picture` for this many seconds, at least 0.02. One of another size is cut or padded.
    pub fn add(&mut self, picture: &Picture, seconds: f64) {
        let [width, height] = self.size;
        let pixel = |index: usize| {
            let (x, y) =
                ((index % width).min(picture.width() - 1), (index / width).min(picture.height() - 1));
            picture.pixels()[y * picture.width() + x]
        };
        let wanted: Vec<_> = (0..width * height).map(pixel).collect();
        let nearest: Vec<u8> = wanted.iter().map(|&colour| self.palette.nearest(colour)).collect();
        let slack = slack(&wanted, width, self.loss);
        let job = lzw::Job {
            colours: &self.palette.colours,
            wanted: &wanted,
            nearest: &nearest,
            slack: &slack,
            loss: self.loss,
        };
        let buffer = Cow::Owned(job.compress(&mut self.shown));

        // Delays are whole hundredths, so the remainder is carried and the pace stays true.
        self.clock.0 += (seconds * 100.0).max(SHORTEST_DELAY);
        let delay = (self.clock.0 - self.clock.1).round();
        self.clock.1 += delay;
        let frame = Frame {
            delay: delay as u16,
            dispose: DisposalMethod::Keep,
            transparent: Some(UNCHANGED),
            width: width as u16,
            height: height as u16,
            buffer,
            ..Frame::default()
        };
        self.encoder.write_lzw_pre_encoded_frame(&frame).expect(IN_MEMORY);
    }

    /// The contents of the file.
    pub fn finish(self) -> Vec<u8> {
        self.encoder.into_inner().expect(IN_MEMORY)
    }
}

/// How far each pixel may stray. The eye misses an error that is small beside the contrast round it.
fn slack(pixels: &[[u8; 3]], width: usize, loss: u8) -> Vec<u8> {
    let of = |(index, own): (usize, &[u8; 3])| {
        let beside = [index.wrapping_sub(1), index + 1, index.wrapping_sub(width), index + width];
        let gaps = beside.into_iter().filter_map(|index| pixels.get(index)).flatten().zip(own.iter().cycle());
        let contrast = gaps.map(|(other, own)| other.abs_diff(*own)).fold(0, u8::max);
        (loss / 4 + contrast / 3).min(loss.saturating_mul(4))
    };
    pixels.iter().enumerate().map(of).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A gradient with a noisy band that moves: enough codes to fill the dictionary several times.
    fn picture(frame: usize) -> Picture {
        let mut picture = Picture::filled(200, 150, [0; 3]);
        for (index, pixel) in picture.pixels_mut().iter_mut().enumerate() {
            let noise =
                ((index + frame) as u32).wrapping_mul(0x9E37_79B9).rotate_left(7).wrapping_mul(0x85EB_CA6B);
            let in_band = (frame * 10..frame * 10 + 90).contains(&(index / 200));
            let level = if in_band { 90 + (noise >> 27) as u8 } else { (index % 200) as u8 };
            *pixel = [level, 255 - level, 40];
        }
        picture
    }

    /// The file's size, its length in hundredths of a second, and its worst error in any channel.
    fn round_trip(loss: u8) -> (usize, u16, u8) {
        let pictures: Vec<_> = (0..3).map(picture).collect();
        let mut gif = Gif::new(&pictures[0], &pictures[1..], loss);
        pictures.iter().for_each(|picture| gif.add(picture, 1.0 / 30.0));
        let bytes = gif.finish();

        let mut decoder = gif::DecodeOptions::new().read_info(&bytes[..]).unwrap();
        let colours = decoder.global_palette().unwrap().to_vec();
        let (mut screen, mut length, mut worst) = (vec![UNCHANGED; 200 * 150], 0, 0);
        for picture in &pictures {
            let frame = decoder.read_next_frame().unwrap().unwrap();
            length += frame.delay;
            for ((shown, &index), wanted) in screen.iter_mut().zip(&*frame.buffer).zip(picture.pixels()) {
                *shown = if index == UNCHANGED { *shown } else { index };
                let errors =
                    (0..3).map(|channel| colours[*shown as usize * 3 + channel].abs_diff(wanted[channel]));
                worst = errors.fold(worst, u8::max);
            }
        }
        assert!(decoder.read_next_frame().unwrap().is_none());
        (bytes.len(), length, worst)
    }

    #[test]
    fn frames_decode_to_their_pictures_at_their_pace() {
        let (_, length, worst) = round_trip(0);
        assert_eq!(length, 10);
        assert!(worst <= 1, "{worst}");
    }

    #[test]
    fn loss_shrinks_the_file_and_bounds_the_error() {
        let ((exact, ..), (lossy, _, worst)) = (round_trip(0), round_trip(16));
        assert!(lossy * 4 < exact * 3, "{lossy} against {exact}");
        assert!(worst <= 16 * 4, "{worst}");
    }
}
