//! A guide curve, which is a Catmull-Rom spline laid on the level, and the lanes along it.

use glam::{FloatExt, Vec3};
use legwork_nav::{Agent, Location, Spot};
use legwork_surface::Surface;

use crate::World;

/// The distance between stations, in the agent's widths: near enough to hold a curve, and far enough that
/// it passes them at a walk.
const SPACING: f32 = 4.0;
/// The most stations between two of the curve's points.
const MOST_STATIONS: f32 = 16.0;

/// A place on the curve, and the way from it to the left edge of the lanes.
#[derive(Clone, Debug)]
struct Station {
    spot: Spot,
    to_edge: Vec3,
}

/// A curve with lanes beside each other, any of which can be an [`Errand::guide`](crate::Errand::guide).
#[derive(Clone, Debug)]
pub struct Guide {
    stations: Vec<Station>,
    agent: Agent,
    is_on_ground: bool,
}

impl Guide {
    /// The curve through `points`, laid on the level where `agent` can stand. `widths` are those across all
    /// the lanes at its first and its last point, in metres.
    pub fn on_ground(points: &[Vec3], widths: [f32; 2], agent: Agent, world: &World) -> Self {
        Self::new(points, widths, agent, Some(world))
    }

    /// The curve through `points` as it is, with its lanes level, for fliers of about the size of `agent`.
    pub fn in_air(points: &[Vec3], widths: [f32; 2], agent: Agent) -> Self {
        Self::new(points, widths, agent, None)
    }

    fn new(points: &[Vec3], widths: [f32; 2], agent: Agent, ground: Option<&World>) -> Self {
        let spans = points.len().saturating_sub(1);
        let steps = |span: usize| {
            let steps = (points[span].distance(points[span + 1]) / (SPACING * agent.width)).round();
            let steps = steps.clamp(1.0, MOST_STATIONS) as u8;
            (0..steps).map(move |step| (span, f32::from(step) / f32::from(steps)))
        };
        let station = |(span, share): (usize, f32)| {
            let [centre, tangent] = on_curve(points, span, share);
            let spot =
                ground.map_or(Some(Spot::new(centre, Vec3::Y)), |world| snap(world, &agent, centre))?;
            let width = widths[0].lerp(widths[1], (span as f32 + share) / spans as f32);
            Some(Station { spot, to_edge: spot.normal.cross(tangent).normalize_or_zero() * (0.5 * width) })
        };
        let end = spans.checked_sub(1).map(|last| (last, 1.0));
        let stations = (0..spans).flat_map(steps).chain(end).filter_map(station).collect();
        Self { stations, agent, is_on_ground: ground.is_some() }
    }

    /// A lane for each start, from -1 to 1. They are in the order in which the starts lie across the curve, so
    /// that nobody has to cross another's way to reach its own.
    pub fn lanes(&self, starts: &[Vec3]) -> Vec<f32> {
        let across =
            self.stations.iter().find_map(|station| station.to_edge.try_normalize()).unwrap_or(Vec3::X);
        let mut order: Vec<usize> = (0..starts.len()).collect();
        order.sort_by(|&a, &b| starts[a].dot(across).total_cmp(&starts[b].dot(across)));
        let mut lanes = vec![0.0; starts.len()];
        for (rank, start) in order.into_iter().enumerate() {
            lanes[start] = (2 * rank + 1) as f32 / starts.len() as f32 - 1.0;
        }
        lanes
    }

    /// The places to pass for a `lane` from -1 to 1. Where a wall stands in the lanes they crowd together.
    pub fn lane(&self, lane: f32, world: &World) -> Vec<Spot> {
        let height = if self.is_on_ground { self.agent.preferred } else { 0.0 };
        let place = |Station { spot, to_edge }: &Station| {
            let (centre, edge) = (spot.point + spot.normal * height, *to_edge * lane.signum());
            let wall = world.level.cast(centre, centre + edge);
            let room = wall.map_or(f32::MAX, |wall| wall.distance - 0.5 * self.agent.width);
            let place = Spot::new(centre + edge.clamp_length_max(room.max(0.0)) * lane.abs(), spot.normal);
            if self.is_on_ground { snap(world, &self.agent, place) } else { Some(place) }
        };
        self.stations.iter().filter_map(place).collect()
    }
}

fn snap(world: &World, agent: &Agent, place: impl Into<Location>) -> Option<Spot> {
    world.nav?.snap(world.level, agent, place)
}

/// The point and tangent of the spline, `share` of the way from one of its points to the next.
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
