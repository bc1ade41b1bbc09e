//! The face that an actor stands on, where it lies between the actor and the eye.
//!
//! Drawn solid it would hide the actor, and taken away it would leave the actor walking on air. So it is a pane of
//! glass, which fades out beyond the feet.

use glam::Vec3;

use crate::cutaway::Set;
use crate::level::{Level, Triangle, meet, normal_of};
use crate::marks::Marks;
use crate::take::{Moment, Take};
use crate::theme::CUT;

/// The radius of the pane, in radii of the actor.
const REACH: f32 = 1.5;
/// In leg lengths: a face this near a foot bears it, or is about to.
const BEARING: f32 = 0.25;
/// The cosine of the greatest fold within one pane: about 35 degrees, so that it follows a curved face.
const ONE_FACE: f32 = 0.8;
/// The opacity of the glass, and what a line of its grid adds.
const OPACITY: [f32; 2] = [0.2, 0.3];
/// Every pixel of a pane is tried against its triangles, so of more than this only the nearest are drawn.
const MOST_TRIANGLES: usize = 256;

/// Draws what was cut away under an actor's feet, ruled every `grid` metres.
pub(crate) fn draw(
    marks: &mut Marks,
    level: &Level,
    set: &Set,
    take: &Take,
    moment: &Moment,
    grid: Option<f32>,
) {
    let (centre, reach, bearing) =
        (take.carriage(moment).position, REACH * take.radius(), BEARING * take.size());
    let cut_near = |place, reach| {
        level.near(place, reach).filter(|&index| set.touched[index]).map(|index| level.triangles[index])
    };
    let height = |triangle: Triangle, point: Vec3| normal_of(triangle).dot(point - triangle[0]).abs();
    let borne = |foot: Vec3| {
        let near = cut_near(foot, bearing).filter(|&triangle| height(triangle, foot) < bearing);
        near.min_by(|&a, &b| height(a, foot).total_cmp(&height(b, foot)))
            .map(|triangle| (foot, normal_of(triangle)))
    };
    let feet: Vec<_> =
        take.rig.legs().iter().map(|leg| take.contact(moment, leg)).filter_map(borne).collect();
    if feet.is_empty() {
        return;
    }
    let is_underfoot = |&triangle: &Triangle| {
        let bears = |&(foot, normal): &(Vec3, Vec3)| {
            normal.dot(normal_of(triangle)).abs() > ONE_FACE && height(triangle, foot) < bearing
        };
        feet.iter().any(bears)
    };
    let mut pane: Vec<Triangle> = cut_near(centre, reach).filter(is_underfoot).collect();
    pane.sort_by_key(|[a, b, c]| centre.distance_squared((a + b + c) / 3.0).to_bits());
    pane.truncate(MOST_TRIANGLES);

    let (eye, focal) = (marks.view.eye, marks.view.focal);
    marks.glaze(centre, reach, CUT, |ray| {
        let (depth, triangle) =
            pane.iter().find_map(|&triangle| Some((meet(triangle, eye, ray)?, triangle)))?;
        let (point, normal) = (eye + ray * depth, normal_of(triangle));
        let fade = (3.0 * (1.0 - point.distance(centre) / reach)).clamp(0.0, 1.0);
        let line = grid.map_or(0.0, |grid| {
            let pixels = (point - (point / grid).round() * grid).abs() * focal / depth;
            let along_face = (0..3).filter(|&axis| axis != normal.abs().max_position());
            along_face.map(|axis| (1.2 - pixels[axis]).clamp(0.0, 1.0)).fold(0.0, f32::max)
        });
        Some((depth, fade * (OPACITY[0] + OPACITY[1] * line)))
    });
}
