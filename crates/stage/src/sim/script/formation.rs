//! The points of an entry's `region`, `line` or `ranks`, before they are laid on the level.

use glam::{Quat, Vec3};
use legwork_scene as scene;

use super::{in_level, seed_for};
use crate::load::Assets;

/// In leg lengths: the gaps of ranks that give none. Sprawling neighbours then keep their feet apart.
const USUAL_GAP: f32 = 3.0;
/// The most that a member of a region strays from the middle of its cell, as a share of that. It breaks up the rows.
const JITTER: f32 = 0.5;
/// The golden ratio's fraction. Its multiples never bunch.
const GOLDEN: f32 = 0.618_034;

/// One point for each of `count` slots, if the entry has any of those keys.
pub(super) fn formation(
    entry: &scene::Actor,
    count: usize,
    leg_length: f32,
    assets: &Assets,
) -> Option<Vec<Vec3>> {
    let points = |points: &[[f64; 3]]| Vec::from_iter(points.iter().map(|&point| in_level(point, assets)));
    if let Some(corners) = &entry.region {
        let corners = points(corners);
        Some(in_region([corners[0], corners[1]], count, seed_for(assets, "spread", &entry.name)))
    } else if let Some(line) = &entry.line {
        Some(along(&points(line), count))
    } else {
        let ranks = entry.ranks.as_ref()?;
        let gaps =
            [0, 1].map(|axis| ranks.gaps.as_ref().map_or(USUAL_GAP * leg_length, |gaps| gaps[axis] as f32));
        let (front, turn) = (in_level(entry.at, assets), Quat::from_rotation_y(ranks.facing as f32));
        let place = |slot: usize| {
            let (rank, file) = (slot / ranks.abreast, slot % ranks.abreast);
            // A last rank that is short is centred too.
            let middle = 0.5 * (ranks.abreast.min(count - rank * ranks.abreast) - 1) as f32;
            front + turn * Vec3::new((file as f32 - middle) * gaps[0], 0.0, -(rank as f32) * gaps[1])
        };
        Some((0..count).map(place).collect())
    }
}

/// A jittered grid over the box's two longest sides, so that no two are close however flat it is.
fn in_region([from, to]: [Vec3; 2], count: usize, seed: u64) -> Vec<Vec3> {
    let (size, mut axes, mut random) = ((to - from).abs(), [0, 2, 1], fastrand::Rng::with_seed(seed));
    axes.sort_by(|&a, &b| size[b].total_cmp(&size[a]));
    let aspect = size[axes[1]] / size[axes[0]].max(f32::MIN_POSITIVE);
    let rows = ((count as f32 * aspect).sqrt().round() as usize).clamp(1, count);
    let mut points = Vec::with_capacity(count);
    for row in 0..rows {
        let cells = (row + 1) * count / rows - row * count / rows;
        for cell in 0..cells {
            let mut within =
                |cell: usize, of: usize| (cell as f32 + 0.5 + JITTER * (random.f32() - 0.5)) / of as f32;
            let mut shares = Vec3::splat((0.5 + points.len() as f32 * GOLDEN).fract());
            (shares[axes[0]], shares[axes[1]]) = (within(cell, cells), within(row, rows));
            points.push(from + (to - from) * shares);
        }
    }
    points
}

/// Evenly by length, with one on each end. One alone stands half way.
fn along(line: &[Vec3], count: usize) -> Vec<Vec3> {
    let length: f32 = line.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
    let place = |slot: usize| {
        let mut left = length * if count > 1 { slot as f32 / (count - 1) as f32 } else { 0.5 };
        let within = line.windows(2).find_map(|pair| {
            let span = pair[0].distance(pair[1]);
            left -= span;
            (left < 0.0).then(|| pair[1].lerp(pair[0], -left / span))
        });
        within.unwrap_or(line[line.len() - 1])
    };
    (0..count).map(place).collect()
}
