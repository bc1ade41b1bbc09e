//! Work on a line of samples that needs no level: spacing, smoothing and thinning.

use glam::Vec3;

use super::Waypoint;

/// Passes of smoothing that round corners, over about one preferred distance.
const ROUNDING_PASSES: usize = 2;
/// Passes from knot to knot, sideways only, that take out the zigzag of the cells.
const SIDEWAYS_PASSES: usize = 2;
/// Passes that blend `up` along the path: over about a leg length, or three steps of a stair.
const UP_PASSES: usize = 3;
/// The fewest samples where `up` turns: three to a square corner.
const SAMPLES_PER_RADIAN: f32 = 2.0;
/// The cosine of 20 degrees, the most that `up` turns between waypoints.
const MOST_TURN: f32 = 0.94;
/// The cosine of 40 degrees: a sharper turn of the path is a kink.
const KINK: f32 = 0.77;
/// The share of its clearance that a sample gives up to ease a kink.
const GIVE: f32 = 0.3;
/// Preferred distances, and radians, by which a dropped waypoint may differ from the line that replaces it.
pub(super) const SAME: f32 = 0.04;

#[derive(Clone, Copy, Debug)]
pub(super) struct Sample {
    pub point: Waypoint,
    /// The radius of a ball around it that is known to be empty.
    pub clearance: f32,
    /// Where it was before smoothing.
    pub home: Vec3,
    /// Whether the bake found only a plane around it, so that the level need not be asked again.
    pub is_on_plane: bool,
}

impl Sample {
    pub fn shares_plane(&self, next: &Self) -> bool {
        self.is_on_plane && next.is_on_plane
    }
}

/// Spaces samples at most `step` apart, from the first of `coarse` to its last. Across a plane it adds none.
pub(super) fn resample(coarse: &[Sample], step: f32, fine: &mut Vec<Sample>) {
    fine.clear();
    for run in coarse.chunk_by(|a, b| !a.shares_plane(b)) {
        fine.push(run[0]);
        if run.len() > 1 {
            space_evenly(run, step, fine);
        }
    }
}

/// Adds the samples after the first.
fn space_evenly(coarse: &[Sample], step: f32, fine: &mut Vec<Sample>) {
    /// Bounds the memory of a path through a volume whose cells are absurdly far apart.
    const MOST_PER_KNOT: f32 = 64.0;
    let span = |pair: &[Sample]| {
        let (a, b) = (&pair[0].point, &pair[1].point);
        a.position.distance(b.position).max(step * SAMPLES_PER_RADIAN * a.up.distance(b.up))
    };
    let length: f32 = coarse.windows(2).map(span).sum();
    let step = length / (length / step).ceil().clamp(1.0, MOST_PER_KNOT * coarse.len() as f32);
    let (mut next, mut passed, first) = (step, 0.0, fine.len() - 1);
    for pair in coarse.windows(2) {
        let (a, b, span) = (&pair[0], &pair[1], span(pair));
        while next < (passed + span).min(length - 0.5 * step) {
            let share = (next - passed) / span;
            let position = a.point.position.lerp(b.point.position, share);
            let nearer = if share < 0.5 { a } else { b };
            let point = Waypoint { position, ..nearer.point };
            let (home, is_on_plane) = (a.home.lerp(b.home, share), nearer.is_on_plane);
            fine.push(Sample { point, clearance: a.clearance.min(b.clearance), home, is_on_plane });
            next = step * (fine.len() - first) as f32;
        }
        passed += span;
    }
    fine.push(coarse[coarse.len() - 1]);
}

pub(super) fn iron(knots: &mut [Sample], leash: f32) {
    smooth(knots, SIDEWAYS_PASSES, leash, |sample, span, shift| {
        let side = span.cross(sample.point.up);
        Some(side * (side.dot(shift) / side.length_squared().max(f32::MIN_POSITIVE)))
    });
}

pub(super) fn round_corners(samples: &mut [Sample], leash: f32) {
    smooth(samples, ROUNDING_PASSES, leash, |sample, _, shift| (!sample.is_on_plane).then_some(shift));
}

/// Draws each sample towards its neighbours, by what `allowed` leaves of that. It is also given the span between them.
#[inline]
fn smooth(
    samples: &mut [Sample],
    passes: usize,
    leash: f32,
    allowed: impl Fn(&Sample, Vec3, Vec3) -> Option<Vec3>,
) {
    for _ in 0..passes {
        let mut before = samples[0].point.position;
        for index in 1..samples.len() - 1 {
            let (after, sample) = (samples[index + 1].point.position, &mut samples[index]);
            let (position, home) = (sample.point.position, sample.home);
            if let Some(shift) = allowed(sample, after - before, 0.25 * (before + after) - 0.5 * position) {
                sample.point.position =
                    home + (position + shift - home).clamp_length_max(leash * sample.clearance);
            }
            before = position;
        }
    }
}

/// Resting moves each sample alone, which on rough ground leaves kinks. They ease within the balls known to be empty.
pub(super) fn ease_kinks(samples: &mut [Sample], least: f32) {
    for sample in samples.iter_mut() {
        sample.home = sample.point.position;
    }
    for _ in 0..ROUNDING_PASSES {
        for index in 1..samples.len() - 1 {
            let (before, after) = (samples[index - 1].point.position, samples[index + 1].point.position);
            let Sample { point, clearance, home, .. } = &mut samples[index];
            let (arriving, leaving) = (point.position - before, after - point.position);
            if arriving.dot(leaving) < KINK * (arriving.length_squared() * leaving.length_squared()).sqrt() {
                let give = (GIVE * *clearance).min(*clearance - least).max(0.0);
                point.position =
                    *home + (point.position.midpoint(before.midpoint(after)) - *home).clamp_length_max(give);
            }
        }
    }
    for sample in samples {
        sample.clearance -= sample.point.position.distance(sample.home);
    }
}

/// Blending along the path, not over all that is near, keeps a walker level beside a wall and under a lintel.
pub(super) fn blend_ups(samples: &mut [Sample]) {
    for _ in 0..UP_PASSES {
        let mut before = samples[0].point.up;
        for index in 1..samples.len() - 1 {
            let (own, after) = (samples[index].point.up, samples[index + 1].point.up);
            samples[index].point.up = (before + 2.0 * own + after).normalize_or(own);
            before = own;
        }
    }
}

fn between(a: &Waypoint, b: &Waypoint, share: f32) -> Waypoint {
    Waypoint {
        position: a.position.lerp(b.position, share),
        up: a.up.lerp(b.up, share).normalize_or(a.up.any_orthonormal_vector()),
        surface: if share < 0.5 { a.surface } else { b.surface },
        headroom: a.headroom + (b.headroom - a.headroom) * share,
    }
}

/// Keeps the samples that say something, and adds points where `up` would turn abruptly.
pub(super) fn simplify(samples: &[Sample], tolerance: f32, out: &mut Vec<Waypoint>) {
    let (mut from, last) = (0, samples.len() - 1);
    out.push(samples[0].point);
    while from < last {
        let start = &samples[from].point;
        let stands_in = |to: usize| {
            let end = &samples[to].point;
            let (direction, length) = (end.position - start.position).normalize_and_length();
            samples[from + 1..to].iter().all(|Sample { point, .. }| {
                let share =
                    (direction.dot(point.position - start.position) / length.max(tolerance)).clamp(0.0, 1.0);
                start.position.lerp(end.position, share).distance_squared(point.position)
                    <= tolerance * tolerance
                    && start.up.lerp(end.up, share).distance_squared(point.up) <= SAME * SAME
                    && (start.headroom + (end.headroom - start.headroom) * share - point.headroom).abs()
                        <= 0.1 * point.headroom
            })
        };
        let (mut to, mut stride) = (from + 1, 1);
        while stride > 0 && to < last {
            let further = last.min(to + stride);
            (to, stride) = if stands_in(further) { (further, 2 * stride) } else { (to, stride / 4) };
        }
        append(&samples[to].point, tolerance, out);
        from = to;
    }
    // A last point too near the one before has replaced it, which must not cost the path its start.
    if out.len() == 1 && samples[0].point.surface.distance(samples[last].point.surface) > tolerance {
        out.insert(0, samples[0].point);
    }
}

fn append(point: &Waypoint, tolerance: f32, out: &mut Vec<Waypoint>) {
    /// Halvings that bring half a turn under [`MOST_TURN`].
    const MOST_SPLITS: u32 = 4;
    fn split(a: &Waypoint, b: &Waypoint, splits: u32, out: &mut Vec<Waypoint>) {
        if a.up.dot(b.up) >= MOST_TURN || splits == 0 {
            return out.push(*b);
        }
        let middle = between(a, b, 0.5);
        split(a, &middle, splits - 1, out);
        split(&middle, b, splits - 1, out);
    }
    if out.last().is_some_and(|last| last.position.distance(point.position) < 0.01 * tolerance) {
        out.pop();
    }
    match out.last().copied() {
        Some(last) => split(&last, point, MOST_SPLITS, out),
        None => out.push(*point),
    }
}
