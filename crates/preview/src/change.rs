//! A picture of how a pose has changed.

use glam::{Vec2, Vec3, vec2};

use crate::Picture;
use crate::camera::{Camera, Shot};
use crate::font::text_width;
use crate::studio::{GUTTER, Studio};
use crate::take::{Look, Take};
use crate::theme::{INK, PAPER, Rgb};

/// Red and blue stay apart for every kind of colour vision.
pub(crate) const OLD: Rgb = [222, 45, 38];
pub(crate) const NEW: Rgb = [33, 102, 214];
const HIGHLIGHT: Rgb = [255, 221, 51];
const PANEL: [usize; 2] = [480, 400];
/// The height of a row's caption, in pixels.
const CAPTION: usize = 28;
/// The radius of the ring round the joint, in pixels, if old and new are at one place.
const RING: f32 = 12.0;

/// One actor at one moment, as a snapshot has it and as it is now, for [`Studio::changes`]. Each take is drawn at its first frame.
pub struct Change<'a> {
    caption: String,
    old: Take<'a>,
    new: Take<'a>,
    places: [Vec3; 2],
    frame: usize,
}

impl<'a> Change<'a> {
    /// `places` are where the point to ring and look closely at was and is, in level space.
    pub fn new(caption: impl Into<String>, old: Take<'a>, new: Take<'a>, places: [Vec3; 2]) -> Self {
        Self { caption: caption.into(), old, new, places, frame: 0 }
    }

    /// With the level's [moving parts](Studio::with_parts) as they are in this frame, and not in the first.
    pub fn in_frame(self, frame: usize) -> Self {
        Self { frame, ..self }
    }
}

impl Studio {
    /// A row for each change: the old skeleton over the new body from two sides, and the joint up close.
    pub fn changes(&mut self, changes: &[Change]) -> Picture {
        let ([width, height], row) = (PANEL.map(|side| side + GUTTER), PANEL[1] + GUTTER + CAPTION);
        let mut page = Picture::filled(3 * width + GUTTER, (changes.len() * row).max(height), PAPER);
        for (index, change) in changes.iter().enumerate() {
            page.text(&change.caption, vec2(12.0, (index * row) as f32 + 20.0), 11.5, INK);
            for (column, panel) in self.panels(change).iter().enumerate() {
                page.paste(panel, GUTTER + column * width, index * row + CAPTION);
            }
        }
        page
    }

    fn panels(&mut self, Change { old, new, places, frame, .. }: &Change) -> [Picture; 3] {
        let takes =
            [(new, Look::Skin), (old, Look::Overlay(OLD)), (new, Look::Overlay(NEW))].map(|(take, look)| {
                let mut copy = Take::new("", take.model, take.rig, 1, |_| take.at(0));
                copy.look = look;
                copy
            });
        let (body, gap) = (new.carriage(&new.at(0)), places[0].distance(places[1]));
        // Far enough back to hold both bodies.
        let zoom = 1.0 / (1.0 + old.carriage(&old.at(0)).position.distance(body.position) / new.radius());
        let close_up = Shot { size: PANEL, marks: false, zoom, ..Shot::default() };
        let above =
            Shot { camera: Camera::Follow { take: 0, azimuth: 1.57, elevation: 1.2 }, ..close_up.clone() };

        // From outside the body, and across the change so that it is not foreshortened.
        let (target, up) = (places[0].midpoint(places[1]), body.rotation * Vec3::Y);
        let outside =
            (target - body.position).reject_from(up).normalize_or(body.rotation * Vec3::X) + up * 0.8;
        let shift = (places[1] - places[0]).normalize_or_zero();
        let across = outside - shift * outside.dot(shift) * 0.8;
        let eye = target + across.normalize_or(up) * (new.size() * 1.2 + gap * 3.0);
        let detail = Shot { camera: Camera::Aimed { take: 0, eye, target }, zoom: 1.0, ..close_up.clone() };

        let mut panels = [close_up, above, detail].map(|shot| {
            let (mut picture, view) = self.expose(&takes, &[*frame], &shot);
            let [from, to] = places.map(|place| view.project(view.local(place)));
            if places.iter().all(|&place| view.local(place).z > view.near()) {
                ring(&mut picture, from.midpoint(to), RING + from.distance(to) / 2.0);
            }
            picture
        });
        let mut at = vec2(6.0, 6.0);
        for (name, colour) in [("   snapshot", OLD), ("   now", NEW)] {
            panels[0].tag(name, at);
            panels[0].disc(at + vec2(16.0, 11.0), 5.5, colour, 1.0);
            at.x += text_width(name, 10.5) + 18.0;
        }
        panels
    }
}

fn ring(picture: &mut Picture, centre: Vec2, radius: f32) {
    for (colour, half_width) in [(INK, 2.4), (HIGHLIGHT, 1.4)] {
        let cover = |pixel: Vec2| half_width - (pixel.distance(centre) - radius).abs();
        picture.paint(centre - radius - 3.0, centre + radius + 3.0, colour, cover);
    }
}
