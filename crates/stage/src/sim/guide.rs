//! A guide curve laid on the level, and the lanes along it.

use glam::{FloatExt, Vec3};
use legwork_nav::{Agent, NavVolume, Spot};
use legwork_scene as scene;
use legwork_surface::{Level, Surface};

use super::spawn::in_level;
use crate::load::Assets;

/// The distance between stations, in the walker's widths: near enough to hold a curve, and far enough that
/// it passes them at a walk.
const SPACING: f32 = 4.0;
/// The most stations between two of the curve's points.
const MOST_STATIONS: f32 = 16.0;

/// A place on the curve, and the way from it to the left edge of the lanes.
struct Station {
    spot: Spot,
    to_edge: Vec3,
}

pub(super) struct Guide<'a> {
    stations: Vec<Station>,
    level: &'a Level,
    nav: &'a NavVolume,
    agent: Agent,
}

impl<'a> Guide<'a> {
    pub fn new(keys: &scene::Guide, agent: Agent, nav: &'a NavVolume, assets: &'a Assets) -> Self {
        let points: Vec<Vec3> = keys.through.iter().map(|&point| in_level(point, assets)).collect();
        let (level, last): (&Level, _) = (&assets.level, points.len() - 1);
        let steps = |span: usize| {
            let steps = (points[span].distance(points[span + 1]) / (SPACING * agent.width)).round();
            let steps = steps.clamp(1.0, MOST_STATIONS) as u8;
            (0..steps).map(move |step| (span, f32::from(step) / f32::from(steps)))
        };
        let station = |(span, share): (usize, f32)| {
            let [centre, tangent] = on_curve(&points, span, share);
            let spot = nav.snap(level, &agent, centre)?;
            let (first, end) = (keys.width as f32, keys.end_width.unwrap_or(keys.width) as f32);
            let width = first.lerp(end, (span as f32 + share) / last as f32);
            Some(Station { spot, to_edge: spot.normal.cross(tangent).normalize_or_zero() * (0.5 * width) })
        };
        let stations = (0..last).flat_map(steps).chain([(last - 1, 1.0)]).filter_map(station).collect();
        Self { stations, level, nav, agent }
    }

    /// A lane for each start, from -1 to 1. They are in the order in which the starts lie across the curve, so
    /// that nobody has to cross another's way to reach its own.
    pub fn lanes(&self, starts: &[Spot]) -> Vec<f32> {
        let across =
            self.stations.iter().find_map(|station| station.to_edge.try_normalize()).unwrap_or(Vec3::X);
        let mut order: Vec<usize> = (0..starts.len()).collect();
        order.sort_by(|&a, &b| starts[a].point.dot(across).total_cmp(&starts[b].point.dot(across)));
        let mut lanes = vec![0.0; starts.len()];
        for (rank, start) in order.into_iter().enumerate() {
            lanes[start] = (2 * rank + 1) as f32 / starts.len() as f32 - 1.0;
        }
        lanes
    }

    /// The places to pass for a `lane` from -1 to 1. Where a wall stands in the lanes they crowd together.
    pub fn lane(&self, lane: f32) -> Vec<Spot> {
        let place = |Station { spot, to_edge }: &Station| {
            let (centre, edge) = (spot.point + spot.normal * self.agent.preferred, *to_edge * lane.signum());
            let room = self
                .level
                .cast(centre, centre + edge)
                .map_or(f32::MAX, |wall| wall.distance - 0.5 * self.agent.width);
            let aside = edge.clamp_length_max(room.max(0.0)) * lane.abs();
            self.nav.snap(self.level, &self.agent, Spot::new(centre + aside, spot.normal))
        };
        self.stations.iter().filter_map(place).collect()
    }
}

/// The point and tangent of a Catmull-Rom spline, `share` of the way from one of its points to the next.
fn on_curve(points: &[Vec3], span: usize, share: f32) -> [Vec3; 2] {
    let (from, to) = (points[span], points[span + 1]);
    // No longer than the span, or a short one beside a long one would loop.
    let slope = |at: usize| {
        let (before, after) = (at.saturating_sub(1), (at + 1).min(points.len() - 1));
        ((points[after] - points[before]) / (after - before) as f32).clamp_length_max(from.distance(to))
    };
    let (leaving, arriving) = (slope(span), slope(span + 1));
    let (square, cube) =
        (3.0 * (to - from) - 2.0 * leaving - arriving, 2.0 * (from - to) + leaving + arriving);
    [
        from + (leaving + (square + cube * share) * share) * share,
        leaving + (2.0 * square + 3.0 * cube * share) * share,
    ]
}
