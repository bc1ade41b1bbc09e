//! Lines and dots in level space, drawn over a rendered view.

use glam::Vec3;
use legwork_skeleton::Side;

use crate::Picture;
use crate::raster::{NOTHING, SAMPLES, Samples};
use crate::theme::{INK, PAPER, Rgb};
use crate::view::View;

/// How many pixels' worth of depth a mark may lie behind the level and still be on it.
const SLACK: f32 = 7.0;

/// How a mark is drawn.
#[derive(Clone, Copy)]
pub(crate) struct Pen {
    pub colour: Rgb,
    /// In pixels.
    pub width: f32,
    /// Its opacity in plain sight, and behind something.
    pub opacity: [f32; 2],
}

pub(crate) struct Marks<'a> {
    pub picture: &'a mut Picture,
    pub view: &'a View,
    pub samples: &'a Samples,
}

impl Marks<'_> {
    fn opacity(view: &View, samples: &Samples, pen: Pen, [x, y]: [usize; 2], nearness: f32) -> f32 {
        let sample = (y * SAMPLES.len() + 1) * view.width + x;
        let slack = if samples.identity[sample] < samples.first_of_figures { SLACK } else { 0.0 };
        pen.opacity[usize::from(nearness * (1.0 + slack / view.focal) < samples.nearness[sample])]
    }

    pub fn line(&mut self, ends: [Vec3; 2], pen: Pen) {
        let (view, samples) = (self.view, self.samples);
        let [from, to] = ends.map(|end| view.local(end));
        if !(from.is_finite() && to.is_finite()) || from.z.max(to.z) < view.near() {
            return;
        }
        let crossing = from.lerp(to, (view.near() - from.z) / (to.z - from.z));
        let [from, to] = [from, to].map(|end| if end.z < view.near() { crossing } else { end });
        self.picture.line([view.project(from), view.project(to)], pen.width, pen.colour, |x, y, share| {
            Self::opacity(view, samples, pen, [x, y], (1.0 - share) / from.z + share / to.z)
        });
    }

    /// Tints the pixels that a ball may cover. `meets` gives the depth along a pixel's ray at which it meets what
    /// is drawn, and the opacity there. What lies behind that is tinted, but no figure.
    pub fn glaze(
        &mut self,
        centre: Vec3,
        radius: f32,
        colour: Rgb,
        meets: impl Fn(Vec3) -> Option<(f32, f32)>,
    ) {
        let (view, samples, [min, max]) = (self.view, self.samples, self.view.bounds(centre, radius));
        self.picture.paint(min, max, colour, |pixel| {
            let Some((depth, opacity)) = meets(view.ray(pixel)) else { return 0.0 };
            let sample = (pixel.y as usize * SAMPLES.len() + 1) * view.width + pixel.x as usize;
            let is_behind = samples.nearness[sample] * (1.0 + 1.0 / view.focal) < depth.recip();
            if is_behind && !(samples.first_of_figures..NOTHING).contains(&samples.identity[sample]) {
                opacity
            } else {
                0.0
            }
        });
    }

    pub fn polyline(&mut self, points: &[Vec3], pen: Pen) {
        points.windows(2).for_each(|pair| self.line([pair[0], pair[1]], pen));
    }

    pub fn dot(&mut self, at: Vec3, pen: Pen) {
        let (view, local) = (self.view, self.view.local(at));
        let pixel = view.project(local);
        if local.z > view.near() && pixel.min_element() >= 0.0 && pixel.cmplt(view.half() * 2.0).all() {
            let opacity =
                Self::opacity(view, self.samples, pen, [pixel.x as usize, pixel.y as usize], 1.0 / local.z);
            self.picture.disc(pixel, pen.width / 2.0, pen.colour, opacity);
        }
    }

    /// Bones over everything else, edged so that they show on any colour.
    pub fn skeleton(&mut self, bones: &[([Vec3; 2], Side)], colour: impl Fn(Side) -> Rgb) {
        let pen = |colour: Rgb, width: f32| Pen { colour, width, opacity: [1.0; 2] };
        bones.iter().for_each(|&(ends, _)| self.line(ends, Pen { opacity: [0.7; 2], ..pen(PAPER, 3.8) }));
        bones.iter().for_each(|&(ends, side)| self.line(ends, pen(colour(side), 2.0)));
        for &([_, end], _) in bones {
            self.dot(end, pen(INK, 5.0));
            self.dot(end, pen(PAPER, 3.0));
        }
    }
}
