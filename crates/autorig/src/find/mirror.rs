//! The planes that a body may be mirrored in.

use glam::Vec3;

use super::body::{Body, least, likeness, mean};

/// The most branches that are compared, longest first.
const BRANCHES: usize = 160;
/// The most branches whose pairs propose a plane.
const PROPOSERS: usize = 24;
/// Branches whose lengths are at least this alike may be each other's image.
const TWIN_LENGTH: f32 = 0.8;
/// The mismatch charged to a branch that has a twin and yet is its own image. Without it a flat
/// T-pose would be mirrored front to back.
const SELF_IMAGE: f32 = 0.2;
/// The most mismatch charged to one branch, so that an odd thumb cannot outweigh the legs.
const WORST: f32 = 0.5;
/// The most planes that are kept besides those square to the axes.
const SLANTED: usize = 6;
/// The most points of skin that are mirrored, and the most that their images are looked for among.
const PROBES: usize = 48;
const SKIN_POINTS: usize = 4000;
/// The cosine within which a normal is taken to be an axis: 5 degrees, more than captured bodies are uneven.
pub(super) const ON_AXIS: f32 = 0.996;

pub(super) struct Mirror {
    /// The normals of the likeliest planes, each with its mismatch.
    pub planes: Vec<(Vec3, f32)>,
    /// How far branches lie from their twins' images, as a mean share of their length, in the best plane.
    pub mismatch: f32,
}

/// How far the skin lies from its own image in a plane: the median gap, as a share of the body's size. Props and a
/// raised arm do not move a median. `None` without skin.
pub(super) fn skin_mismatch(body: &Body, normal: Vec3) -> Option<f32> {
    let count: usize = body.order.iter().map(|&joint| body.skin[joint].len()).sum();
    let all = body.order.iter().flat_map(|&joint| &body.skin[joint]);
    let points: Vec<Vec3> = all.copied().step_by(count.div_ceil(SKIN_POINTS).max(1)).collect();
    let joints = mean(body.order.iter().map(|&joint| body.at[joint]))?;
    let median = |middle: Vec3| {
        let probes = points.iter().step_by(points.len().div_ceil(PROBES).max(1));
        let images = probes.map(|point| (point - middle).reflect(normal) + middle);
        let mut gaps: Vec<f32> = images
            .map(|image| points.iter().map(|it| it.distance_squared(image)).fold(f32::MAX, f32::min))
            .collect();
        gaps.sort_by(f32::total_cmp);
        gaps.get(gaps.len() / 2).map(|gap| gap.sqrt() / body.size)
    };
    Some(median(joints)?.min(median(body.at[body.top])?))
}

impl Mirror {
    pub fn find(body: &Body) -> Self {
        let forks = body.order.iter().filter(|&&joint| body.children[joint].len() > 1);
        let mut branches: Vec<usize> = forks.flat_map(|&joint| body.children[joint].clone()).collect();
        branches.retain(|&branch| body.length(branch) > 0.0);
        branches.sort_by(|&a, &b| body.length(b).total_cmp(&body.length(a)));
        branches.truncate(BRANCHES);
        let depths: Vec<usize> = branches.iter().map(|&branch| body.upwards(branch).count()).collect();
        let are_twins = |a: usize, b: usize| {
            let (one, other) = (branches[a], branches[b]);
            a != b
                && depths[a] == depths[b]
                && likeness(body.count[one] as f32, body.count[other] as f32) > 0.7
                && likeness(body.length(one), body.length(other)) > TWIN_LENGTH
        };
        let all = 0..branches.len();
        let twins: Vec<Vec<usize>> = all
            .clone()
            .map(|a| all.clone().filter(|&b| are_twins(a, b)).map(|b| branches[b]).collect())
            .collect();

        let middle = mean(body.order.iter().map(|&joint| body.at[joint])).unwrap_or_default();
        let total: f32 = branches.iter().map(|&branch| body.length(branch)).sum();
        let gap = |normal: Vec3, a: usize, b: usize| {
            let apart = |of: &[Vec3]| (of[a] - middle).reflect(normal).distance(of[b] - middle);
            // The far end of a branch that is its own image may be either of its hands.
            let ends = if a == b { apart(&body.centre) } else { apart(&body.far) };
            ((apart(&body.at) + apart(&body.centre) + ends) / 3.0).min(WORST * body.length(a))
        };
        let mismatch = |normal: Vec3, self_image: f32| {
            let each = branches.iter().zip(&twins).map(|(&branch, twins)| {
                let penalty = if twins.is_empty() { 0.0 } else { self_image * body.length(branch) };
                twins
                    .iter()
                    .map(|&twin| gap(normal, branch, twin))
                    .fold(gap(normal, branch, branch) + penalty, f32::min)
            });
            each.sum::<f32>() / total.max(f32::MIN_POSITIVE)
        };
        let proposed = branches.iter().zip(&twins).take(PROPOSERS).flat_map(|(&branch, twins)| {
            let across = move |&twin: &usize| (body.centre[branch] - body.centre[twin]).try_normalize();
            twins.iter().filter(move |&&twin| twin > branch).filter_map(across)
        });
        // Twins that are posed apart still start square to the plane.
        let roots = branches
            .iter()
            .zip(&twins)
            .take(PROPOSERS)
            .filter_map(|(&branch, twins)| (body.at[branch] - body.at[*twins.first()?]).try_normalize());
        let mut slanted: Vec<(Vec3, f32)> = Vec::new();
        for normal in proposed.take(4 * PROPOSERS).chain(roots).filter(|it| it.abs().max_element() < ON_AXIS)
        {
            if slanted.iter().all(|plane| plane.0.dot(normal).abs() < 0.99999) {
                slanted.push((normal, mismatch(normal, SELF_IMAGE)));
            }
        }
        slanted.sort_by(|a, b| a.1.total_cmp(&b.1));
        let mut planes = Vec3::AXES.map(|axis| (axis, mismatch(axis, SELF_IMAGE))).to_vec();
        for plane in slanted {
            if planes.len() < 3 + SLANTED && planes.iter().all(|kept| kept.0.dot(plane.0).abs() < ON_AXIS) {
                planes.push(plane);
            }
        }
        let has_twins = twins.iter().any(|twins| !twins.is_empty());
        let cost =
            |(normal, cost): (Vec3, f32)| cost * if normal.abs().max_element() == 1.0 { 0.8 } else { 1.0 };
        let best = least(planes.iter().copied(), cost).filter(|_| has_twins).map_or(Vec3::X, |plane| plane.0);
        Self { planes, mismatch: mismatch(best, 0.0) }
    }
}
