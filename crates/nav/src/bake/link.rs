//! Joins neighbouring cells, and measures the room along each link and the gap below it.

use std::cmp::Ordering;
use std::ops::Range;

use glam::Vec3;
use legwork_surface::{Excerpt, Surface};

use super::{BakeSettings, LEAST_CLEARANCE, grid::Grid, sample};
use crate::{
    Cell, NavVolume,
    bounds::Bounds,
    store::Set,
    tiles::Site,
    volume::{Link, Links, MEASURED_HEIGHTS, TOLL_UNIT},
};

/// Spacings: past a lattice's diagonal, and past the widest hole that sampling leaves.
pub(crate) const REACH: f32 = 1.6;
/// Cells whose normals have a cosine below this face each other, as a slot's floor and roof do.
const OPPOSED: f32 = -0.75;
/// With less than this share of the height around it, a body has no room to roll onto another face...
const TIGHT: f32 = 0.75;
/// ...whose normal has a cosine below this with its own.
const TIGHT_TURN: f32 = 0.4;
/// A neck between two empty balls that is this share of the smaller one needs no exact measure.
const WIDE_NECK: f32 = 0.7;
/// Normals with a cosine above this are taken to be of one smooth surface.
const SMOOTH: f32 = 0.95;
/// Turning between normals whose cosine is above this, as round an edge or over rubble, is free.
const EASY_TURN: f32 = 0.5;
/// Heights of walking per unit of cosine beyond that: a square inside corner is worth 1.4 leg lengths, so
/// that no one takes to a wall to save a step. It doubles over a gap.
const TURN_TOLL: f32 = 6.0;
/// Heights: a gap narrower than this is no gap to any walker.
const LEAST_GAP: f32 = 0.9;
/// Heights: the middle between the surface points of two linked cells is seldom further than this from the level.
const USUAL_DIP: f32 = 0.7;

/// The links for each cell of a level with many corners, each counted once.
const USUAL_LINKS: usize = 5;

/// In metres: the furthest apart that the surface points of linked cells are. Nothing further from both has a say in
/// their link.
pub(super) fn influence(settings: &BakeSettings) -> f32 {
    REACH * settings.spacing + 2.0 * settings.height
}

/// By their [order](Cell::order), of which mostly the first number decides.
#[inline]
fn compare(a: &Cell, b: &Cell) -> Ordering {
    let by = |axis: usize| a.position[axis].total_cmp(&b.position[axis]);
    by(0).then_with(|| by(1)).then_with(|| by(2)).then_with(|| a.order().cmp(&b.order()))
}

#[inline]
pub(crate) fn sort_links(cells: &[Cell], links: &mut [Link]) {
    links.sort_unstable_by(|a, b| compare(&cells[a.to as usize], &cells[b.to as usize]));
}

/// Measures all links of the cells at the places `measured` of a set. Those before them have been removed, and those
/// after are all the rest that are near. Returns the cells whose links have changed.
pub(super) fn mend(nav: &mut NavVolume, set: &Set, measured: Range<usize>) -> Vec<u32> {
    let (Site { level, tiling, .. }, nodes) = (nav.site(), set.nodes());
    let mut around: Option<(Bounds, Excerpt)> = None;
    let (mut grid, mut pairs) =
        (Grid::new(REACH * nav.spacing), Vec::with_capacity(USUAL_LINKS * measured.len()));
    let mut added = Vec::with_capacity(nodes.len());
    for place in (measured.end..nodes.len()).chain(measured.clone()) {
        let cell = nav.cell(nodes[place]);
        let own = (cell, cell.sharp_normal());
        if place < measured.end {
            // Cells come tile by tile, so an excerpt serves many.
            around.take_if(|(tile, _)| !tile.contains(cell.surface()));
            let (_, excerpt) = around.get_or_insert_with(|| {
                let tile = sample::rim(tiling, tiling.tile_of(cell.surface()), &nav.settings());
                let asked = tile.padded(influence(&nav.settings()));
                (tile, level.excerpt(asked.0, asked.1, USUAL_DIP * nav.height))
            });
            grid.each_near(cell.position, |near| {
                let (other, up): (u32, Vec3) = added[near as usize];
                // Half of those near are on the far side of a face.
                if own.1.dot(up) < OPPOSED {
                    return;
                }
                let theirs = (nav.cell(nodes[other as usize]), up);
                // Rounding must not depend on which of the two came first.
                let [a, b] = if compare(cell, theirs.0).is_gt() { [own, theirs] } else { [theirs, own] };
                if let Some(link) = measure(excerpt, nav.height, a, b, other) {
                    pairs.push((place as u32, link));
                }
            });
        }
        grid.add(cell.position);
        added.push((place as u32, own.1));
    }
    drop((grid, added));
    let turned = |from: u32, to: u32, link: Link| (from, Link { to: nodes[to as usize], ..link });
    let both =
        pairs.iter().flat_map(|&(from, link)| [turned(from, link.to, link), turned(link.to, from, link)]);
    let mut found = Links::gather(nodes.len(), both);
    drop(pairs);

    // In a whole bake the places are the cells, and there is nothing to compare with.
    if nav.links.is_empty() && nodes.iter().copied().eq(0..nav.cells.len() as u32) && measured.start == 0 {
        nodes.iter().for_each(|&cell| sort_links(&nav.cells, found.of_mut(cell)));
        nav.links = found;
        return nodes.iter().copied().filter(|&cell| !nav.links.of(cell).is_empty()).collect();
    }
    let (mut relinked, mut links) = (Vec::new(), Vec::new());
    let stays = |link: &&Link| set.place_of(link.to).is_none_or(|place| place as usize >= measured.end);
    for (place, &cell) in nodes.iter().enumerate() {
        links.clear();
        links.extend(nav.links.of(cell).iter().filter(|link| place >= measured.end && stays(link)));
        links.extend(found.of(place as u32));
        sort_links(&nav.cells, &mut links);
        if links != nav.links.of(cell) {
            nav.links.set(cell, &links);
            relinked.extend((place >= measured.start).then_some(cell));
        }
    }
    relinked
}

/// The link between two cells, each with its sharp normal, if there can be one. They are not [`OPPOSED`].
fn measure(
    level: &Excerpt,
    height: f32,
    (a, up_a): (&Cell, Vec3),
    (b, up_b): (&Cell, Vec3),
    to: u32,
) -> Option<Link> {
    let cosine = up_a.dot(up_b);
    let (across, room) = (b.position - a.position, a.clearance.min(b.clearance));
    if room < TIGHT * height && cosine < TIGHT_TURN {
        return None;
    }
    let neck_squared = room * room - 0.25 * across.length_squared();
    let is_level = cosine > SMOOTH && across.dot(up_a + up_b).abs() < 0.2 * room;
    let is_open = neck_squared > if is_level { 0.05 } else { WIDE_NECK * WIDE_NECK } * room * room;
    let obstacle =
        if is_open { None } else { level.nearest_to_segment(a.position, b.position, WIDE_NECK * room) };
    let clearance = obstacle.map_or(room, |hit| hit.distance);
    if clearance < LEAST_CLEARANCE * height {
        return None;
    }
    let gap =
        if is_level && is_open { 0.0 } else { gap(level, a.surface(), b.surface(), LEAST_GAP * height) };
    let toll = TURN_TOLL * (EASY_TURN - cosine).max(0.0) * if gap > 0.0 { 2.0 } else { 1.0 };
    Some(Link {
        to,
        clearance: (255.0 * clearance / height).round() as u8,
        gap: (255.0 * gap / (MEASURED_HEIGHTS * height)).ceil() as u8,
        toll: (toll / TOLL_UNIT) as u8,
    })
}

/// The width of the break between two surface points: the pair is drawn together along the surface
/// until it meets, or will come no closer.
fn gap(level: &Excerpt, mut a: Vec3, mut b: Vec3, least: f32) -> f32 {
    loop {
        let span = a.distance(b);
        if span < least {
            return 0.0;
        }
        // Both ends are on the level, so it is no further than they are. The bound spares much of the tree.
        let near = level.nearest(a.midpoint(b), 0.51 * span).or_else(|| level.nearest(a.midpoint(b), span));
        let Some(between) = near.map(|hit| hit.point) else { return span };
        let (to_a, to_b) = (between.distance(a), between.distance(b));
        if to_a.max(to_b) > 0.95 * span {
            return span;
        }
        *(if to_a < to_b { &mut a } else { &mut b }) = between;
    }
}
