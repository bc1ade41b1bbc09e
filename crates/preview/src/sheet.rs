//! The contact sheet: a whole run on one page.

use glam::{Vec3, vec2};

use crate::Picture;
use crate::camera::{Camera, Shot};
use crate::font::text_width;
use crate::footfalls::diagram;
use crate::studio::{GUTTER, Studio};
use crate::take::{Look, Take, spread};
use crate::theme::{FAINT_INK, INK, PAPER};

/// The height of a line of heading, in pixels.
const HEADING: usize = 32;
/// The actors of a crowd that get a row, as samples of the rest.
const CROWD_ROWS: usize = 2;
/// How far back from a close-up the view among a crowd stands: it takes in the actor's neighbours.
const CROWD_ZOOM: f32 = 0.16;

/// What a contact sheet shows.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SheetSettings {
    /// Written at the top, if not empty.
    pub title: String,
    /// In pixels, kept between 640 and 4096. The height follows from the contents.
    pub width: usize,
    /// The close-ups of each actor, kept between 2 and 12.
    pub moments: usize,
    /// With more actors than this, the sheet shows a crowd: from afar, from among it, and two of its actors.
    pub most_rows: usize,
    /// Of every panel, as [`Shot::zoom`].
    pub zoom: f32,
    /// As [`Shot::marks`].
    pub marks: bool,
    /// As [`Shot::grid`].
    pub grid: bool,
}

impl Default for SheetSettings {
    fn default() -> Self {
        Self {
            title: String::new(),
            width: 1600,
            moments: 6,
            most_rows: 4,
            zoom: 1.0,
            marks: true,
            grid: true,
        }
    }
}

/// Panels, laid out in bands from the top.
struct Page {
    width: usize,
    top: usize,
    panels: Vec<(Picture, usize, usize)>,
}

impl Page {
    /// The width of each of `count` panels side by side.
    fn share(&self, count: usize) -> usize {
        (self.width - GUTTER) / count - GUTTER
    }

    fn band(&mut self, pictures: impl IntoIterator<Item = Picture>) {
        let (mut x, y) = (GUTTER, self.top);
        for picture in pictures {
            let width = picture.width();
            self.top = self.top.max(y + picture.height() + GUTTER);
            self.panels.push((picture, x, y));
            x += width + GUTTER;
        }
    }

    fn heading(&mut self, name: &str, note: &str) {
        let mut line = Picture::filled(self.share(1), HEADING - GUTTER, PAPER);
        line.text(name, vec2(6.0, 20.0), 13.0, INK);
        line.text(note, vec2(20.0 + text_width(name, 13.0), 20.0), 10.5, FAINT_INK);
        self.band([line]);
    }

    fn finish(self) -> Picture {
        let mut sheet = Picture::filled(self.width, self.top, PAPER);
        self.panels.iter().for_each(|(picture, x, y)| sheet.paste(picture, *x, *y));
        sheet
    }
}

impl Studio {
    /// An overview with paths and footholds, then for each actor close-ups at numbered moments and a
    /// footfall diagram. The moments are spread over the time in which that actor moves.
    pub fn contact_sheet(&mut self, takes: &[Take], fps: f32, settings: &SheetSettings) -> Picture {
        let mut page = Page { width: settings.width.clamp(640, 4096), top: GUTTER, panels: Vec::new() };
        let count = settings.moments.clamp(2, 12);
        let actors: Vec<usize> =
            (0..takes.len()).filter(|&take| !matches!(takes[take].look, Look::Overlay(_))).collect();
        let last = takes.iter().map(|take| take.frames - 1).max().unwrap_or(0);
        let SheetSettings { zoom, marks, grid, .. } = *settings;
        let sized = |size| Shot { size, zoom, marks, grid, ..Shot::default() };
        let summary = format!("{:.1} s at {fps} fps", last as f32 / fps);
        let moments_of = |take: &Take| take.moments(take.last_lively_frame(), count).collect::<Vec<_>>();

        if let [actor] = actors[..] {
            let (take, moments) = (&takes[actor], moments_of(&takes[actor]));
            let title = if settings.title.is_empty() {
                take.name.clone()
            } else {
                format!("{}: {}", settings.title, take.name)
            };
            page.heading(&title, format!("{summary}   {}", take.note).trim_end());
            let columns = count.div_ceil(2);
            let width = page.width * 62 / 100 / columns - GUTTER;
            let (size, left) = ([width, width * 9 / 10], page.width - columns * (width + GUTTER));
            for (index, picture) in
                self.close_ups(takes, actor, &moments, fps, sized(size)).into_iter().enumerate()
            {
                let (x, y) = (index % columns * (size[0] + GUTTER), index / columns * (size[1] + GUTTER));
                page.panels.push((picture, left + x, page.top + y));
            }
            page.band([self.overview(
                takes,
                &moments,
                take,
                sized([left - 2 * GUTTER, 2 * size[1] + GUTTER]),
            )]);
            page.band(diagram(take, &moments, fps, page.share(1)));
            return page.finish();
        }

        let title = if settings.title.is_empty() { "scene" } else { &settings.title };
        page.heading(title, &format!("{summary}   {} actors", actors.len()));
        let size = [page.share(2), page.width * 3 / 10];
        let is_crowd = actors.len() > settings.most_rows;
        let whole = Shot { camera: Camera::Overview, ..sized(size) };
        let among = |take| Shot {
            camera: Camera::CloseUp { take },
            zoom: CROWD_ZOOM * zoom,
            marks: false,
            names: true,
            ..sized(size)
        };
        let second =
            if is_crowd { among(actors[actors.len() / 2]) } else { Shot { names: true, ..whole.clone() } };
        page.band([(last / 3, whole), (last, second)].map(|(frame, shot)| {
            let mut picture = self.frame(takes, frame, &shot);
            picture.tag(&seconds(frame, fps), vec2(6.0, 6.0));
            picture
        }));
        let rows = if is_crowd { CROWD_ROWS.min(settings.most_rows) } else { actors.len() };
        for actor in spread(actors.len().saturating_sub(1), rows).map(|row| actors[row]) {
            let (take, moments, width) = (&takes[actor], moments_of(&takes[actor]), page.share(count));
            page.heading(&take.name, &take.note);
            page.band(self.close_ups(takes, actor, &moments, fps, sized([width, width * 9 / 10])));
            page.band(diagram(take, &moments, fps, page.share(1)));
        }
        page.finish()
    }

    fn close_ups(
        &mut self,
        takes: &[Take],
        take: usize,
        moments: &[usize],
        fps: f32,
        panel: Shot,
    ) -> Vec<Picture> {
        let close_up = |(index, &frame): (usize, &usize)| {
            let shot = Shot { camera: Camera::CloseUp { take }, side_on: index % 2 == 1, ..panel.clone() };
            let mut picture = self.frame(takes, frame, &shot);
            picture.badge(index + 1, vec2(17.0, 17.0));
            picture.tag(&seconds(frame, fps), vec2(31.0, 6.0));
            picture
        };
        moments.iter().enumerate().map(close_up).collect()
    }

    /// The takes at all of `frames` at once, with a badge over each appearance of `take`.
    fn overview(&mut self, takes: &[Take], frames: &[usize], take: &Take, panel: Shot) -> Picture {
        let shot = Shot { camera: Camera::Overview, ..panel };

        // An actor that stays in one place appears once, and not as a tangle.
        let mut shown: Vec<(usize, Vec3)> = Vec::new();
        for (index, &frame) in frames.iter().enumerate() {
            let place = take.carriage(&take.at(frame)).position;
            if shown.iter().all(|(_, other)| other.distance(place) > take.radius() * 0.9) {
                shown.push((index, place));
            }
        }
        let frames: Vec<usize> = shown.iter().map(|&(index, _)| frames[index]).collect();
        let (mut picture, view) = self.expose(takes, &frames, &shot);
        for (index, place) in shown.into_iter().filter(|_| take.first_frame < take.frames) {
            let above = view.local(place + view.up * take.radius() * 0.85);
            picture.badge(index + 1, view.project(above) - vec2(0.0, 10.0));
        }
        picture
    }
}

fn seconds(frame: usize, fps: f32) -> String {
    format!("{:.2} s", frame as f32 / fps)
}
