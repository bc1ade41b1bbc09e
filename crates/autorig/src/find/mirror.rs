//! The plane that a body is mirrored in.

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
/// The mismatch by which a plane must beat the X axis, which most files use.
const HABIT: f32 = 0.002;
/// The cosine within which a normal is taken to be an axis: 5 degrees, more than captured bodies are uneven.
pub(super) const ON_AXIS: f32 = 0.996;

pub(super) struct Mirror {
    pub normal: Vec3,
    /// How far branches lie from their twins' images, as a mean share of their length.
    pub mismatch: f32,
    /// The first joints of the branches that have a twin.
    pub paired: Vec<usize>,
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
        let normals = Vec3::AXES.into_iter().chain(proposed.filter(|n| n.abs().max_element() < ON_AXIS));
        let cost = |normal: Vec3| {
            let on_axis = normal.abs().max_element() == 1.0;
            mismatch(normal, SELF_IMAGE) * if on_axis { 0.8 } else { 1.0 }
                + if normal == Vec3::X { 0.0 } else { HABIT }
        };
        let has_twins = twins.iter().any(|twins| !twins.is_empty());
        let normal = least(normals, cost).filter(|_| has_twins).unwrap_or(Vec3::X);
        let paired = branches.iter().zip(&twins).filter(|&(&branch, twins)| {
            twins.iter().any(|&twin| {
                gap(normal, branch, twin) < gap(normal, branch, branch) + 0.05 * body.length(branch)
            })
        });
        Self { normal, mismatch: mismatch(normal, 0.0), paired: paired.map(|(&branch, _)| branch).collect() }
    }
}
