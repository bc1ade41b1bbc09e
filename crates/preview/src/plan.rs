//! Actors' names beside their places, and a plan of who differs between two runs.

use glam::{Vec2, Vec3, Vec3Swizzles, vec2};

use crate::Picture;
use crate::change::{NEW, OLD};
use crate::font::text_width;
use crate::theme::{FAINT_INK, INK, PAPER, RULE, Rgb};

/// In pixels: the capitals of a name, the height of its tag, and how far that stands off from its place.
const LETTERS: f32 = 8.5;
const TAG: f32 = 15.0;
const LEADER: f32 = 7.0;
/// In pixels: a plan, and the margin round its trails.
const PLAN: Vec2 = vec2(1200.0, 900.0);
const MARGIN: f32 = 70.0;
const UNCHANGED: Rgb = [188, 193, 202];

/// Where one actor went in two runs, for [`Picture::plan`].
#[derive(Clone, Debug, PartialEq)]
pub struct Trails {
    name: String,
    ways: [Vec<Vec3>; 2],
    differs: bool,
}

impl Trails {
    /// `ways` are its places in the old run and in the new, of which either may be empty.
    pub fn new(name: impl Into<String>, mut ways: [Vec<Vec3>; 2], differs: bool) -> Self {
        ways.iter_mut().for_each(|way| way.retain(|point| point.is_finite()));
        Self { name: name.into(), ways, differs }
    }
}

impl Picture {
    /// Everybody's way from above, with +X to the right and +Z down. Those who differ are named, and drawn in red as
    /// they were and in blue as they are.
    pub fn plan(title: &str, actors: &[Trails]) -> Self {
        let mut picture = Self::filled(PLAN.x as usize, PLAN.y as usize, PAPER);
        let points = || actors.iter().flat_map(|actor| actor.ways.iter().flatten()).map(|point| point.xz());
        let [min, max] = [Vec2::min, Vec2::max].map(|pick| points().reduce(pick).unwrap_or_default());
        let scale = ((PLAN - 2.0 * MARGIN) / (max - min).max(Vec2::splat(0.01))).min_element();
        let project = |point: &Vec3| (point.xz() - min.midpoint(max)) * scale + PLAN / 2.0;
        // A round number of metres, at least 40 pixels long.
        let cell = libm::powf(10.0, libm::log10f(40.0 / scale).ceil());
        let corner =
            project(&((min / cell).floor() * cell).extend(0.0).xzy()).rem_euclid(Vec2::splat(cell * scale));
        for at in (0..=PLAN.x as usize / 40).map(|step| corner + step as f32 * cell * scale) {
            picture.line([vec2(at.x, 0.0), vec2(at.x, PLAN.y)], 1.0, RULE, |_, _, _| 1.0);
            picture.line([vec2(0.0, at.y), vec2(PLAN.x, at.y)], 1.0, RULE, |_, _, _| 1.0);
        }
        for (differs, side, colour, width) in
            [(false, 1, UNCHANGED, 1.2), (true, 0, OLD, 4.0), (true, 1, NEW, 2.2)]
        {
            for way in actors.iter().filter(|actor| actor.differs == differs).map(|actor| &actor.ways[side]) {
                for pair in way.windows(2) {
                    picture.line([project(&pair[0]), project(&pair[1])], width, colour, |_, _, _| 1.0);
                }
                way.last().inspect(|end| picture.disc(project(end), 2.0 + width, colour, 1.0));
            }
        }
        let name = |actor: &Trails| match &actor.ways {
            [old, new] if new.is_empty() => Some((format!("{} (removed)", actor.name), project(old.last()?))),
            [old, new] if old.is_empty() => Some((format!("{} (added)", actor.name), project(new.last()?))),
            [_, new] => Some((actor.name.clone(), project(new.last()?))),
        };
        picture.names(actors.iter().filter(|actor| actor.differs).filter_map(name));
        picture.text(title, vec2(12.0, 24.0), 12.0, INK);
        let mut at = vec2(12.0, PLAN.y - 14.0);
        let key = format!("from above, +X to the right. A dot ends each way. Grid: {cell} m");
        for (text, colour) in [("before", OLD), ("after", NEW), (key.as_str(), FAINT_INK)] {
            picture.text(text, at, 10.5, colour);
            at.x += text_width(text, 10.5) + 18.0;
        }
        picture
    }

    /// Ties a tag to each place. One that finds no room beside the earlier ones is left out.
    pub(crate) fn names(&mut self, names: impl IntoIterator<Item = (String, Vec2)>) {
        let (size, mut taken) = (vec2(self.width() as f32, self.height() as f32), Vec::<[Vec2; 2]>::new());
        for (name, place) in names {
            let tag = vec2(text_width(&name, LETTERS) + 7.0, TAG);
            let boxes = [Vec2::NEG_Y, Vec2::Y, Vec2::X, Vec2::NEG_X].map(|way| {
                let centre = place + way * (LEADER + tag / 2.0);
                (way, [centre - tag / 2.0, centre + tag / 2.0])
            });
            let is_free = |(_, [min, max]): &(Vec2, [Vec2; 2])| {
                let is_inside = min.cmpge(Vec2::ZERO).all() && max.cmple(size).all();
                is_inside && taken.iter().all(|[from, to]| max.cmple(*from).any() || min.cmpge(*to).any())
            };
            if let Some((way, [min, max])) = boxes.into_iter().find(is_free) {
                self.slab(min, max, 3.0, PAPER, 0.8);
                self.text(&name, min + vec2(4.0, 12.0), LETTERS, INK);
                self.line([place, place + way * LEADER], 1.2, INK, |_, _, _| 1.0);
                self.disc(place, 2.0, INK, 1.0);
                taken.extend([[min, max], [place - 2.0, place + 2.0]]);
            }
        }
    }
}
