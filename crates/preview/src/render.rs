//! One view of the level and its figures, from triangles to pixels.

use glam::{Vec2, Vec3, vec2};
use legwork_skeleton::easing::ramp;

use crate::Picture;
use crate::cutaway::Set;
use crate::figure::{Figure, Part};
use crate::picture::pixels_between;
use crate::raster::{NOTHING, SAMPLES, Samples};
use crate::shading::{Face, HAZE, shade_skin};
use crate::shadow::Shadow;
use crate::theme::{PAPER, to_srgb};
use crate::view::View;

/// The steps of the table from linear light to sRGB: enough for the darkest greys to stay apart.
const TONES: usize = 4096;
/// How dark a cast shadow is, from 0 to 1.
const SHADOW: f32 = 0.5;
/// How far the dark spot round a foot reaches, in leg lengths. A lifted foot loses it.
const CONTACT_REACH: f32 = 0.085;
/// How dark the line on a fold or silhouette of the level is, from 0 to 1.
const EDGE: f32 = 0.4;

/// Buffers that are reused from picture to picture.
pub(crate) struct Renderer {
    pub samples: Samples,
    /// For each pixel, how much the level there is darkened.
    darkness: Vec<f32>,
    tones: Vec<u8>,
}

impl Renderer {
    pub fn new() -> Self {
        let tones = (0..TONES).map(|step| to_srgb(step as f32 / (TONES - 1) as f32)).collect();
        Self { samples: Samples::default(), darkness: Vec::new(), tones }
    }

    pub fn render(&mut self, view: &View, set: &Set, figures: &[Figure], grid: Option<f32>) -> Picture {
        let level = || set.triangles.iter().chain(&set.sliced);
        self.samples.clear(view);
        for (index, triangle) in level().enumerate() {
            self.samples.draw(view, triangle.map(|corner| view.local(corner)), index as u32);
        }
        // Before the figures are drawn, while every sample still holds the level.
        self.darken_edges(view);
        let shadows: Vec<Shadow> = figures.iter().map(|figure| Shadow::new(figure, view)).collect();
        let mut parts: Vec<(u32, &Part, &Shadow)> = Vec::new();
        for (figure, shadow) in figures.iter().zip(&shadows) {
            self.darken(view, figure.centre, figure.radius * 1.6, |point| shadow.at(point) * SHADOW);
            let reach = CONTACT_REACH * figure.size;
            for &foot in &figure.feet {
                self.darken(view, foot, reach, |point| ramp(reach, -reach * 0.4, point.distance(foot)) * 0.7);
            }
        }
        let mut first = level().count() as u32;
        self.samples.first_of_figures = first;
        for (figure, shadow) in figures.iter().zip(&shadows) {
            for part in &figure.parts {
                let points: Vec<Vec3> = part.positions.iter().map(|&point| view.local(point)).collect();
                for (identity, corners) in (first..).zip(&part.triangles) {
                    self.samples.draw(view, corners.map(|corner| points[corner as usize]), identity);
                }
                parts.push((first, part, shadow));
                first += part.triangles.len() as u32;
            }
        }

        let faces: Vec<Face> = level()
            .enumerate()
            .map(|(index, &corners)| Face::new(corners, view, index >= set.triangles.len()))
            .collect();
        self.resolve(view, |identity, pixel, dark| match faces.get(identity as usize) {
            Some(face) => face.shade(view, view.ray(pixel), grid, dark),
            None if identity == NOTHING => HAZE,
            None => {
                let (first, part, shadow) = parts[parts.partition_point(|entry| entry.0 <= identity) - 1];
                shade_skin(part, (identity - first) as usize, shadow, view, view.ray(pixel))
            }
        })
    }

    /// Nearness is linear across a plane, so its second difference finds folds and silhouettes.
    fn darken_edges(&mut self, view: &View) {
        let (width, stride) = (view.width, view.width * SAMPLES.len());
        self.darkness.clear();
        self.darkness.resize(width * view.height, 0.0);
        for row in (SAMPLES.len()..(view.height - 1) * SAMPLES.len()).step_by(2) {
            let line = |start: usize| &self.samples.nearness[start..start + width];
            let (above, here, below) =
                (line(row * width - stride), line(row * width), line(row * width + stride));
            let darkness = &mut self.darkness[row / SAMPLES.len() * width..][..width];
            for x in 1..width - 1 {
                let bend = (here[x - 1] + here[x + 1] - 2.0 * here[x]).abs()
                    + (above[x] + below[x] - 2.0 * here[x]).abs();
                if bend * view.focal > here[x] * 0.5 && here[x] > 0.0 {
                    darkness[x] += ramp(0.5, 2.5, bend * view.focal / here[x]) * EDGE / 2.0;
                }
            }
        }
    }

    /// Darkens the level within a ball by the share that `dark` gives for each point.
    fn darken(&mut self, view: &View, centre: Vec3, radius: f32, dark: impl Fn(Vec3) -> f32) {
        let [min, max] = view.bounds(centre, radius);
        for y in pixels_between(min.y, max.y, view.height) {
            for x in pixels_between(min.x, max.x, view.width) {
                let nearness = self.samples.nearness[(y * SAMPLES.len() + 1) * view.width + x];
                if nearness > 0.0 {
                    let point = view.eye + view.ray(sample_at(x, y, 1)) / nearness;
                    let old = &mut self.darkness[y * view.width + x];
                    *old += (1.0 - *old) * dark(point);
                }
            }
        }
    }

    fn resolve(&self, view: &View, shade: impl Fn(u32, Vec2, f32) -> Vec3) -> Picture {
        let mut picture = Picture::filled(view.width, view.height, PAPER);
        let rows = picture
            .pixels_mut()
            .chunks_mut(view.width)
            .zip(self.samples.identity.chunks(view.width * SAMPLES.len()));
        for (y, (pixels, identities)) in rows.enumerate() {
            for (x, pixel) in pixels.iter_mut().enumerate() {
                let owners: [u32; 4] = std::array::from_fn(|sample| identities[sample * view.width + x]);
                let dark = self.darkness[y * view.width + x];
                let colour = if owners == [owners[0]; 4] {
                    shade(owners[0], vec2(x as f32, y as f32) + 0.5, dark)
                } else {
                    let mut colours = [Vec3::ZERO; 4];
                    for (sample, &owner) in owners.iter().enumerate() {
                        colours[sample] = match owners[..sample].iter().position(|&earlier| earlier == owner)
                        {
                            Some(earlier) => colours[earlier],
                            None => shade(owner, sample_at(x, y, sample), dark).min(Vec3::ONE),
                        };
                    }
                    colours.iter().sum::<Vec3>() / 4.0
                };
                let tone = |light: f32| {
                    self.tones[((light * (TONES - 1) as f32 + 0.5) as u32 as usize).min(TONES - 1)]
                };
                *pixel = [tone(colour.x), tone(colour.y), tone(colour.z)];
            }
        }
        picture
    }
}

fn sample_at(x: usize, y: usize, sample: usize) -> Vec2 {
    vec2(x as f32 + SAMPLES[sample], y as f32 + (sample as f32 + 0.5) / SAMPLES.len() as f32)
}
