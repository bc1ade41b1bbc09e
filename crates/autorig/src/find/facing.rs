//! The evidence for which end of a body is its front.

use glam::Vec3;
use legwork_skeleton::Node;

use super::body::{Body, mean};
use super::limbs::Branch;
use super::names::Role;
use super::steps::Steps;
use super::weights::{STATED, facing::*, lean, ramp, when};

/// The top of a body is this share of its height.
const CROWN_LAYER: f32 = 0.15;

/// The evidence that an upright body faces +Z, which is as much evidence against -Z. `nodes` are its `legs`, shaped.
pub(super) fn forwards(body: &Body, legs: &[Branch], nodes: &[Node], steps: &Steps) -> f32 {
    let size = average(legs.iter().map(|leg| leg.length)).unwrap_or(body.span());
    let hips = mean(legs.iter().map(Branch::root)).unwrap_or(body.at[body.top]);
    let stepping = average(legs.iter().map(|leg| steps.forwards(leg))).unwrap_or(0.0);
    shape(body, legs, nodes, hips, size)
        + words(body, legs, hips, size)
        + STEPS * stepping
        + outline(body, legs.len())
}

/// What the skin alone shows of a long body: its head is its highest part, and has the most vertices for its size.
fn outline(body: &Body, legs: usize) -> f32 {
    let Some(middle) = mean(body.cloud.iter().copied()).filter(|_| legs <= 4) else { return 0.0 };
    let (min, max) = body.cloud.iter().fold((middle, middle), |(min, max), &it| (min.min(it), max.max(it)));
    let size = max - min;
    let crown = mean(body.cloud.iter().copied().filter(|it| it.y >= max.y - CROWN_LAYER * size.y));
    let ahead = |point: Vec3| point.z - (min.z + max.z) / 2.0;
    // A swimmer's highest part is a fin, and a person's may be hair or a hat.
    let crown = when(legs > 0, CROWN * lean(crown.map_or(0.0, ahead), 0.25 * size.z));
    (crown + DETAIL * lean(ahead(middle), 0.1 * size.z)) * ramp(size.z / size.y, 0.4, 0.7)
}

fn average(values: impl Iterator<Item = f32>) -> Option<f32> {
    mean(values.map(Vec3::splat)).map(|mean| mean.x)
}

fn shape(body: &Body, legs: &[Branch], nodes: &[Node], hips: Vec3, size: f32) -> f32 {
    // A sprawling leg's foot points outwards, whichever way the body faces.
    let toes = nodes.iter().zip(legs).map(|(node, leg)| {
        let (Some([heel, toe]), Some(&ankle)) =
            (node.foot.and_then(|it| it.sole), node.extension.joints.last())
        else {
            return 0.0;
        };
        let ahead = lean(((heel + toe) / 2.0 - body.at[ankle]).z, 0.04 * size);
        ahead * if legs.len() > 4 { leg.upright() } else { 1.0 }
    });
    let mut evidence = TOES * lean(average(toes).unwrap_or(0.0), 0.5);
    if legs.len() <= 2 {
        // With no legs, shape says nothing: a hierarchy starts at the head of a snake as often as not.
        let knees = nodes.iter().filter_map(|node| {
            let mut points =
                node.extension.joints.iter().map(|&joint| body.at[joint]).chain(node.extension.tip);
            let (hip, knee) = (points.next()?, points.next()?);
            Some(knee - (hip + points.last()?) / 2.0)
        });
        return evidence + KNEES * lean(mean(knees).unwrap_or_default().z, 0.02 * size);
    }
    evidence += SPINE * lean(hips.z - body.at[body.top].z, 0.3 * size);

    let mut on_leg = vec![false; body.at.len()];
    legs.iter().flat_map(|leg| body.below(leg.start)).for_each(|joint| on_leg[joint] = true);
    let rest = || body.order.iter().copied().filter(|&joint| !on_leg[joint]);
    if legs.len() > 4 {
        let skin = || rest().flat_map(|joint| &body.skin[joint]);
        let width = skin().map(|point| (point.x - hips.x).abs()).fold(0.0, f32::max);
        let inner = skin().filter(|point| (point.x - hips.x).abs() < 0.2 * width);
        let (back, front) = inner.fold((hips.z, hips.z), |(back, front), p| (back.min(p.z), front.max(p.z)));
        evidence += BULK * lean(hips.z - (back + front) / 2.0, 0.1 * size);
    }
    let twigs = rest().filter(|&joint| {
        body.parent[joint].is_some_and(|above| body.children[above].len() > 1)
            && body.names[joint].role != Some(Role::Accessory)
    });
    evidence + FORKS * lean(twigs.map(|joint| lean(body.centre[joint].z - hips.z, 0.3 * size)).sum(), 3.0)
}

fn words(body: &Body, legs: &[Branch], hips: Vec3, size: f32) -> f32 {
    let joints = || body.order.iter().copied();
    let ahead = |roles: &[Role]| {
        let named =
            joints().filter(|&joint| body.names[joint].role.is_some_and(|role| roles.contains(&role)));
        let from_hips =
            mean(named.map(|joint| (body.at[joint] + body.far[joint]) / 2.0 - hips)).unwrap_or_default();
        // An upright body's head may lie a little either way.
        lean(from_hips.z, 0.3 * size) * ramp(from_hips.normalize_or_zero().z.abs(), 0.15, 0.5)
    };
    let rear: &[Role] = if legs.len() > 4 { &[Role::Tail, Role::Abdomen] } else { &[Role::Tail] };
    let ends = lean(ahead(&[Role::Head, Role::Face]) - ahead(rear), 1.0);

    let fronts = legs.iter().map(|leg| {
        let front = lean(leg.path.iter().map(|&joint| body.names[joint].front).sum(), 1.0);
        when(legs.len() > 2, front * lean(body.centre[leg.start].z - hips.z, 0.1 * size))
    });
    let sides = |stated: bool| {
        let sided = joints().filter(|&it| body.names[it].left != 0.0 && body.names[it].is_stated == stated);
        average(sided.map(|it| body.names[it].left * lean(body.at[it].x - hips.x, 0.05 * size)))
            .unwrap_or(0.0)
    };
    let is_arm = |joint: usize| body.names[joint].role == Some(Role::Arm);
    let arms = joints().filter(|&it| legs.len() == 2 && is_arm(it) && !body.parent[it].is_some_and(is_arm));
    let held_out = average(arms.map(|it| (body.far[it] - body.at[it]).normalize_or_zero().z)).unwrap_or(0.0);
    ARMS * held_out.signum() * ramp(held_out.abs(), 0.6, 0.9)
        + END_WORDS * ends
        + LEG_WORDS * lean(average(fronts).unwrap_or(0.0), 0.6)
        + SIDE_WORDS * sides(false)
        + STATED * sides(true)
}
