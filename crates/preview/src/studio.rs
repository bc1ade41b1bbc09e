//! A level, ready to have takes drawn in it.

use std::collections::BTreeSet;

use glam::{Vec3, vec2};

use crate::camera::Shot;
use crate::cutaway::{Set, Subject, cut_away, outlines};
use crate::figure::Figure;
use crate::level::{Level, Triangle};
use crate::marks::{Marks, Pen};
use crate::render::Renderer;
use crate::take::{Look, Moment, Take};
use crate::texture::Textures;
use crate::theme::{BLOCKED, CUT, FAINT_INK, INK, PAPER, TRAIL, side_colour};
use crate::view::View;
use crate::{Camera, Picture, underfoot};

/// Below this radius in pixels, an actor in a crowd is drawn as strokes: its skin would add nothing.
const SMALLEST_SKIN: f32 = 7.0;
/// The most triangles skinned for one picture, largest actors first. The rest are strokes.
const SKIN_BUDGET: usize = 400_000;
/// The most actors whose paths and footholds an overview shows. Any more are a crowd.
const MOST_MARKED: usize = 8;
/// From further off than this many of its radii, a picture is of the crowd more than of its lead.
const WIDE_SHOT: f32 = 10.0;
/// A close-up shows the footholds of this many frames before its own.
const RECENT_FRAMES: usize = 150;
/// The width that a filmstrip wraps at, in pixels.
const STRIP_WIDTH: usize = 1920;
/// The space between panels, in pixels.
pub(crate) const GUTTER: usize = 6;

/// Draws takes in one level. Keep it between pictures: it holds the sorted level, decoded textures
/// and its buffers.
pub struct Studio {
    pub(crate) level: Level,
    /// The triangles of the parts that come, go or move, by frame.
    parts: Option<Box<dyn Fn(usize) -> Vec<Triangle> + Send + Sync>>,
    renderer: Renderer,
    textures: Textures,
}

impl std::fmt::Debug for Studio {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Studio").finish_non_exhaustive()
    }
}

impl Studio {
    /// A studio for a level's triangles, wound either way. With none it has an endless floor at y = 0.
    pub fn new(triangles: impl IntoIterator<Item = [Vec3; 3]>) -> Self {
        Self {
            level: Level::new(triangles),
            parts: None,
            renderer: Renderer::new(),
            textures: Textures::default(),
        }
    }

    /// With parts that come, go or move, whose triangles `at` gives for a frame. A picture of several moments shows
    /// them as they are at the last, and in outline as they were before.
    pub fn with_parts(mut self, at: impl Fn(usize) -> Vec<[Vec3; 3]> + Send + Sync + 'static) -> Self {
        self.parts = Some(Box::new(at));
        self.bring_parts_to(0);
        self
    }

    fn bring_parts_to(&mut self, frame: usize) {
        if let Some(at) = &self.parts {
            self.level.set_loose(at(frame));
        }
    }

    /// The edges of the parts at the earlier of some frames, where they are not at the last.
    fn ghosts(&self, frames: &[usize]) -> Vec<[Vec3; 2]> {
        let (Some(at), [earlier @ .., last]) = (&self.parts, frames) else { return Vec::new() };
        let bits = |triangle: &Triangle| triangle.map(|corner| corner.to_array().map(f32::to_bits));
        let mut drawn: BTreeSet<_> =
            if earlier.is_empty() { [].into() } else { at(*last).iter().map(bits).collect() };
        let unseen = |&frame: &usize| at(frame).into_iter().filter(|it| drawn.insert(bits(it))).collect();
        earlier.iter().map(unseen).flat_map(outlines).collect()
    }

    /// Every take at one frame. A take that has ended holds its last frame.
    pub fn frame(&mut self, takes: &[Take], frame: usize, shot: &Shot) -> Picture {
        self.expose(takes, &[frame], shot).0
    }

    /// One picture for each of `frames`, in rows, labelled with frame and time.
    pub fn filmstrip(&mut self, takes: &[Take], frames: &[usize], fps: f32, shot: &Shot) -> Picture {
        let shots: Vec<_> = frames.iter().map(|&frame| (frame, shot.clone())).collect();
        self.storyboard(takes, &shots, fps)
    }

    /// A filmstrip in which each frame has a shot of its own. All are drawn at the size of the first.
    pub fn storyboard(&mut self, takes: &[Take], frames: &[(usize, Shot)], fps: f32) -> Picture {
        let size = frames.first().map_or(Shot::default().size, |(_, shot)| shot.pixels());
        let [width, height] = size.map(|side| side + GUTTER);
        let rows = frames.len().div_ceil((STRIP_WIDTH / (width - GUTTER)).max(1)).max(1);
        let columns = frames.len().div_ceil(rows).max(1);
        let mut strip = Picture::filled(columns * width + GUTTER, rows * height + GUTTER, PAPER);
        for (index, &(frame, ref shot)) in frames.iter().enumerate() {
            let mut picture = self.frame(takes, frame, &Shot { size, ..shot.clone() });
            picture.tag(&format!("{frame}: {:.2} s", frame as f32 / fps), vec2(6.0, 6.0));
            strip.paste(&picture, GUTTER + index % columns * width, GUTTER + index / columns * height);
        }
        strip
    }

    /// The first frame of each take by itself, in a row that shows its front and its left under its name.
    pub fn line_up(&mut self, takes: &[Take], shot: &Shot) -> Picture {
        let [width, height] = shot.pixels().map(|side| side + GUTTER);
        let mut sheet = Picture::filled(2 * width + GUTTER, takes.len() * height + GUTTER, PAPER);
        for (row, take) in takes.iter().enumerate() {
            for (column, (view, azimuth)) in [("front", 0.3), ("left", 1.5)].into_iter().enumerate() {
                let camera = Camera::Follow { take: 0, azimuth, elevation: 0.25 };
                let mut picture = self.frame(std::slice::from_ref(take), 0, &Shot { camera, ..shot.clone() });
                picture.tag(&format!("{}: its {view}", take.name), vec2(6.0, 6.0));
                sheet.paste(&picture, GUTTER + column * width, GUTTER + row * height);
            }
        }
        sheet
    }

    /// Every take at each of `frames` in one picture, aimed for the first of them.
    pub(crate) fn expose(&mut self, takes: &[Take], frames: &[usize], shot: &Shot) -> (Picture, View) {
        // An overview must stand still from frame to frame.
        self.bring_parts_to(shot.camera.take().map_or(0, |_| frames[0]));
        let (view, subject) = shot.aim(&self.level, takes, frames[0]);
        self.bring_parts_to(frames[frames.len() - 1]);
        let ghosts = self.ghosts(frames);
        let mut set = cut_away(&self.level, &view, &subject);
        if self.level.triangles.is_empty() && self.parts.is_none() {
            set.triangles = floor(&view, &subject);
        }
        let lead = shot.camera.take().and_then(|take| takes.get(take));
        let mut cast = cast(takes, frames, &view, lead);
        let (mut figures, mut strokes, mut triangles) = (Vec::new(), Vec::new(), 0);
        for (take, moment, pixels) in cast.iter().filter(|(take, ..)| !matches!(take.look, Look::Overlay(_)))
        {
            let pelvis = take.carriage(moment).position;
            let is_extra = triangles > 0 && takes.len() > MOST_MARKED;
            if *pixels < SMALLEST_SKIN && takes.len() > MOST_MARKED || triangles > SKIN_BUDGET {
                strokes.push((take.bones(moment), pelvis, *pixels));
            } else if is_extra && self.is_out_of_sight(take, moment, &view, &set) {
                continue;
            } else {
                let figure = Figure::new(take, moment, &mut self.textures);
                triangles += figure.parts.iter().map(|part| part.triangles.len()).sum::<usize>();
                figures.extend(figure.radius.is_normal().then_some(figure));
            }
        }
        let size = lead.or(takes.first()).map_or(1.0, Take::size);
        let grid = shot.grid.then(|| grid_for(size, &view));
        let mut picture = self.renderer.render(&view, &set, &figures, grid);

        let mut marks = Marks { picture: &mut picture, view: &view, samples: &self.renderer.samples };
        set.cuts
            .iter()
            .for_each(|&cut| marks.line(cut, Pen { colour: CUT, width: 1.6, opacity: [0.9, 0.0] }));
        set.outlines
            .iter()
            .for_each(|&edge| marks.line(edge, Pen { colour: CUT, width: 1.0, opacity: [0.16, 0.0] }));
        ghosts
            .iter()
            .for_each(|&edge| marks.line(edge, Pen { colour: CUT, width: 1.0, opacity: [0.5, 0.0] }));
        for (take, moment, _) in cast.iter().filter(|(.., pixels)| *pixels >= SMALLEST_SKIN) {
            underfoot::draw(&mut marks, &self.level, &set, take, moment, grid);
        }
        let has_appeared = |take: &&Take| frames.iter().any(|&frame| frame >= take.first_frame);
        match lead {
            _ if !shot.marks => {}
            Some(take) => {
                footholds(&mut marks, take, frames[0].saturating_sub(RECENT_FRAMES)..=frames[0], 0.0)
            }
            None if takes.len() > MOST_MARKED => {}
            None => takes.iter().filter(has_appeared).for_each(|take| {
                way(&mut marks, take, matches!(shot.camera, Camera::Overview | Camera::OverviewFrom { .. }))
            }),
        }
        for (bones, pelvis, pixels) in strokes {
            let pen = Pen { colour: INK, width: (pixels * 0.06).max(0.6), opacity: [0.9, 0.0] };
            bones.iter().for_each(|&(ends, _)| marks.line(ends, pen));
            marks.dot(pelvis, Pen { colour: [214, 84, 28], width: (pixels * 0.45).max(2.5), ..pen });
        }
        if shot.marks && lead.is_none() {
            takes.iter().filter(|take| take.is_blocked).for_each(|take| stopping_place(&mut marks, take));
        }
        cast.reverse();
        for (take, moment, _) in &cast {
            match take.look {
                Look::Skin => {}
                Look::SkinAndSkeleton => marks.skeleton(&take.bones(moment), side_colour),
                Look::Overlay(colour) => marks.skeleton(&take.bones(moment), |_| colour),
            }
        }
        if shot.names {
            let named = cast.iter().rev().filter(|(take, ..)| !matches!(take.look, Look::Overlay(_)));
            let places = named.map(|(take, moment, _)| (take, view.local(take.carriage(moment).position)));
            let ahead = places.filter(|(_, local)| local.z > view.near());
            picture.names(ahead.map(|(take, local)| (take.name.clone(), view.project(local))));
        }
        (picture, view)
    }

    /// Whether the level hides an actor's pelvis and feet, so that a crowd behind a wall costs nothing.
    fn is_out_of_sight(&self, take: &Take, moment: &Moment, view: &View, set: &Set) -> bool {
        let pelvis = take.carriage(moment).position;
        let feet = take.rig.legs().iter().map(|leg| take.contact(moment, leg).lerp(pelvis, 0.1));
        let is_hidden = |point| self.level.between(point, view.eye).any(|triangle| !set.touched[triangle]);
        !take.rig.legs().is_empty() && [pelvis].into_iter().chain(feet).all(is_hidden)
    }
}

/// The actors in view with their radii in pixels: the lead first, and then the largest.
fn cast<'a>(
    takes: &'a [Take],
    frames: &[usize],
    view: &View,
    lead: Option<&Take>,
) -> Vec<(&'a Take<'a>, Moment, f32)> {
    let is_lead = |take: &Take| lead.is_some_and(|lead| std::ptr::addr_eq(lead, take));
    let mut cast = Vec::new();
    for take in takes {
        let radius = take.radius();
        let shown = frames.iter().filter(|&&frame| frame >= take.first_frame);
        for moment in shown.map(|&frame| take.at(frame)) {
            let centre = take.carriage(&moment).position;
            let local = view.local(centre);
            let (depth, aside) = (local.z, local.truncate().length());
            // In a crowd, those right in front of the lens would hide the lead.
            let hides = |lead: &Take| {
                view.distance < WIDE_SHOT * lead.radius()
                    && aside < radius + lead.radius() * depth / view.distance
            };
            let is_in_the_way = takes.len() > MOST_MARKED
                && depth < view.distance * 0.8
                && take.look == Look::Skin
                && lead.is_some_and(hides);
            if is_lead(take) || view.sees(centre, radius * 1.5) && !is_in_the_way {
                cast.push((take, moment, radius * view.focal / depth.max(view.near())));
            }
        }
    }
    cast.sort_by(|a, b| is_lead(b.0).cmp(&is_lead(a.0)).then(b.2.total_cmp(&a.2)));
    cast
}

/// A floor at y = 0 that reaches into the haze, unless it would hide the subject.
fn floor(view: &View, subject: &Subject) -> Vec<Triangle> {
    if view.eye.y <= 0.0
        || matches!(subject, Subject::Body { probes, .. } if probes.iter().all(|probe| probe.y < 0.0))
    {
        return Vec::new();
    }
    let corner = |way: Vec3| view.eye.with_y(0.0) + way * view.distance * 12.0;
    let [a, b, c, d] = [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z].map(corner);
    vec![[a, b, c], [a, c, d]]
}

/// A round number of metres near half a leg length, or more if that would be too fine to see.
fn grid_for(size: f32, view: &View) -> f32 {
    let least = (size * 0.4).max(14.0 * view.distance / view.focal);
    let decade = libm::powf(10.0, libm::log10f(least).floor());
    [1.0, 2.0, 5.0].map(|step| step * decade).into_iter().find(|&grid| grid >= least).unwrap_or(decade * 10.0)
}

fn footholds(marks: &mut Marks, take: &Take, frames: std::ops::RangeInclusive<usize>, hidden: f32) {
    let width = (take.size() * 0.035 * marks.view.focal / marks.view.distance).clamp(3.4, 6.0);
    for (at, side) in take.footholds(frames) {
        marks.dot(at, Pen { colour: side_colour(side), width, opacity: [0.85, hidden] });
    }
}

/// A red ring where an actor ends, which shows through the level.
fn stopping_place(marks: &mut Marks, take: &Take) {
    let at = take.carriage(&take.at(take.frames - 1)).position;
    for (colour, width) in [(BLOCKED, 13.0), (PAPER, 6.0)] {
        marks.dot(at, Pen { colour, width, opacity: [0.95, 0.95] });
    }
}

fn way(marks: &mut Marks, take: &Take, shows_hidden: bool) {
    let hidden = if shows_hidden { 0.25 } else { 0.0 };
    marks.polyline(&take.path, Pen { colour: FAINT_INK, width: 1.0, opacity: [0.9, hidden] });
    footholds(marks, take, 0..=usize::MAX, hidden);
    let trail: Vec<Vec3> = take.trail().into_iter().map(|(_, place)| place).collect();
    marks.polyline(&trail, Pen { colour: TRAIL, width: 2.2, opacity: [0.95, hidden] });
}
