//! Lays out the pelvis and the spines, and says what each limb on them is for.

use glam::Vec3;
use legwork_skeleton::{LimbKind, Skeleton};

use super::body::{Body, least, mean};
use super::limbs::{LegSeed, is_lateral, split_stalk};

/// The least length of an arm, as a share of the body's span. Shorter pairs are ears, horns and fangs.
const SHORTEST_ARM: f32 = 0.12;
/// The same beyond the front legs of a body on four or more, where long ears are likelier than arms.
const SHORTEST_CENTAUR_ARM: f32 = 0.25;
/// A limb this many leg lengths long is a wing, unless the body is upright.
const WING_LENGTH: f32 = 1.5;

pub(super) struct Spine {
    pub joints: Vec<usize>,
    /// An earlier spine, or the pelvis if `None`.
    pub on: Option<usize>,
}

pub(super) struct Limb {
    pub kind: LimbKind,
    pub start: usize,
    pub lateral: bool,
    /// Its spine, or the pelvis if `None`.
    pub on: Option<usize>,
}

pub(super) struct Layout {
    pub pelvis: usize,
    pub spines: Vec<Spine>,
    pub limbs: Vec<Limb>,
}

/// Picks the pelvis and hangs the whole body from it.
pub(super) fn seat_pelvis(body: &mut Body, legs: &[LegSeed]) {
    let top = body.top;
    let own: Vec<usize> =
        legs.iter().map(|leg| leg.start).filter(|&leg| body.parent[leg] == Some(top)).collect();
    let Some(hips) = mean(own.iter().map(|&leg| body.at[leg])) else { return };
    let gap = |joint: usize| body.at[joint].distance(hips);
    let nearer = |joint: &usize| gap(*joint) < 0.8 * gap(top);
    // Legs beside the body, under a root on the ground.
    let beside =
        body.children[top].iter().copied().filter(|child| !own.contains(child) && !is_lateral(body, *child));
    let grounded = body.at[top].y - body.lowest(own[0], Vec3::Y) < 0.3 * (hips.y - body.at[top].y);
    let below = least(beside, gap).filter(nearer).filter(|_| grounded && body.skin[top].is_empty());
    // Legs on the first joint of the spine, as 3ds Max's Biped has them.
    let above = body.parent[top].filter(nearer);
    let Some(pelvis) = below.or(above) else { return };
    let moved = if below.is_some() { body.children[top].clone() } else { own };
    moved.into_iter().filter(|&joint| joint != pelvis).for_each(|joint| body.reparent(joint, pelvis));
    body.top = pelvis;
    body.measure(pelvis);
}

/// Hangs arms that a file parents to the pelvis from the joint of the back that they lie beside.
pub(super) fn seat_arms(body: &mut Body, legs: &[LegSeed]) {
    let has_leg = |branch: usize| legs.iter().any(|leg| body.upwards(leg.start).any(|joint| joint == branch));
    let free = body.children[body.top].iter().copied().filter(|&branch| !has_leg(branch));
    let (sides, central): (Vec<usize>, Vec<usize>) = free.partition(|&branch| is_lateral(body, branch));
    let backs: Vec<usize> = central.iter().flat_map(|&branch| body.main_path(branch)).collect();
    for arm in sides {
        let gap = |joint: usize| body.at[joint].distance(body.at[arm]);
        // Measured from the mirror plane, so that both arms of a pair choose the same joint.
        let inner = |joint: usize| (body.at[joint] - body.at[arm]).with_x(0.0).length();
        let beside = least(backs.iter().copied().filter(|&joint| body.count[joint] > 1), inner);
        if let Some(joint) = beside.filter(|&joint| gap(joint) < 0.7 * gap(body.top))
            && body.count[arm] > 2
            && body.reach[arm] > SHORTEST_ARM * body.span()
        {
            body.reparent(arm, joint);
        }
    }
    body.measure(body.top);
}

pub(super) fn lay_out(body: &Body, skeleton: &Skeleton, legs: &[LegSeed]) -> Layout {
    let is_leg = |joint: usize| legs.iter().any(|leg| leg.start == joint);
    // The joints that lead to a leg, and then those that lead to an arm.
    let mut bears = vec![false; body.at.len()];
    legs.iter().flat_map(|leg| body.upwards(leg.start).skip(1)).for_each(|joint| bears[joint] = true);
    for girdle in arm_girdles(body, legs, &bears) {
        body.upwards(girdle).for_each(|joint| bears[joint] = true);
    }

    let mut layout = Layout { pelvis: body.top, spines: Vec::new(), limbs: Vec::new() };
    let mut open = vec![(body.top, None)];
    while let Some((joint, on)) = open.pop() {
        let onward = |&child: &usize| bears[child] && !is_leg(child) && !is_lateral(body, child);
        let mut spines: Vec<usize> = body.children[joint].iter().copied().filter(onward).collect();
        spines.sort_by(|&a, &b| height_and_lead(body.centre[b]).total_cmp(&height_and_lead(body.centre[a])));
        for (rank, &child) in spines.iter().enumerate() {
            let spine = on.filter(|_| rank == 0).unwrap_or_else(|| {
                layout.spines.push(Spine { joints: Vec::new(), on });
                layout.spines.len() - 1
            });
            layout.spines[spine].joints.push(child);
            open.push((child, Some(spine)));
        }
        let mut rest: Vec<usize> =
            body.children[joint].iter().copied().filter(|c| !spines.contains(c)).collect();
        while let Some(branch) = rest.pop() {
            let lateral =
                body.upwards(branch).take_while(|&above| above != joint).any(|j| is_lateral(body, j));
            if is_leg(branch) {
                layout.limbs.push(Limb { kind: LimbKind::Leg, start: branch, lateral, on });
            } else if bears[branch] {
                rest.extend(&body.children[branch]);
            } else {
                let starts = if lateral { split_stalk(body, branch) } else { vec![branch] };
                layout.limbs.extend(starts.into_iter().map(|start| Limb {
                    kind: LimbKind::Other,
                    start,
                    lateral,
                    on,
                }));
            }
        }
    }
    // A lone marker, such as the end of a spine, is no limb.
    layout.limbs.retain(|limb| limb.kind == LimbKind::Leg || body.reach[limb.start] > 0.0 || !limb.lateral);
    name_ends(body, &mut layout);
    name_pairs(body, skeleton, legs, &mut layout);
    layout
}

fn height_and_lead(point: Vec3) -> f32 {
    point.y + point.z
}

/// The joints beyond the legs' that carry arms or wings, and not merely ears.
fn arm_girdles(body: &Body, legs: &[LegSeed], bears: &[bool]) -> Vec<usize> {
    let shortest = body.span() * if legs.len() > 2 { SHORTEST_CENTAUR_ARM } else { SHORTEST_ARM };
    let (mut girdles, mut open) = (Vec::new(), vec![(body.top, shortest)]);
    while let Some((joint, mut shortest)) = open.pop() {
        let others = body.children[joint].iter().copied().filter(|&c| legs.iter().all(|leg| leg.start != c));
        let (sides, onward): (Vec<usize>, Vec<usize>) = others.partition(|&child| is_lateral(body, child));
        let jointed = sides.iter().filter(|&&side| body.count[side] > 1 && !bears[side]);
        let longest = jointed.map(|&side| body.reach[side]).fold(0.0, f32::max);
        // With no neck beyond it this joint may be a head, so the pair has to be long.
        if longest > shortest && (!onward.is_empty() || longest > 3.0 * SHORTEST_ARM * body.span()) {
            girdles.push(joint);
            shortest = if bears[joint] { shortest } else { shortest.max(0.7 * longest) };
        }
        open.extend(onward.into_iter().map(|child| (child, shortest)));
    }
    girdles
}

/// Finds heads and tails among the limbs on the mirror plane.
fn name_ends(body: &Body, layout: &mut Layout) {
    // Where a limb sets out to: a scorpion's tail ends above its head.
    let heading = |start: usize| {
        let from = if body.reach[start] > 0.0 { start } else { body.parent[start].unwrap_or(start) };
        let steps = body.main_path(start).into_iter().map(|joint| body.at[joint]).chain([body.far[start]]);
        let mut steps = steps.map(|point| point - body.at[from]);
        let step = steps.find(|step| step.length() > 0.3 * body.reach[start].max(1e-3 * body.offset(start)));
        step.unwrap_or(body.far[start] - body.at[from]).normalize_or_zero()
    };
    let is_free = |limb: &Limb| limb.kind == LimbKind::Other && !limb.lateral;
    let leads = |limb: &Limb| heading(limb.start).z + 0.8 * heading(limb.start).y.max(0.0) > 0.3;
    let heads =
        (0..layout.limbs.len()).filter(|&index| is_free(&layout.limbs[index]) && leads(&layout.limbs[index]));
    if let Some(head) = least(heads, |index| -height_and_lead(body.far[layout.limbs[index].start])) {
        layout.limbs[head].kind = LimbKind::Head;
    }
    let pelvis = body.at[layout.pelvis];
    for limb in layout.limbs.iter_mut().filter(|limb| is_free(limb)) {
        let from_rear = limb.on.is_none() || body.at[limb.start].z < pelvis.z - 0.1 * body.span();
        if from_rear && heading(limb.start).z < 0.0 && body.far[limb.start].z < pelvis.z {
            limb.kind = LimbKind::Tail;
        }
    }
}

/// Finds arms and wings among the limbs at the sides.
fn name_pairs(body: &Body, skeleton: &Skeleton, legs: &[LegSeed], layout: &mut Layout) {
    let leg = legs.iter().map(|leg| body.reach[leg.start]).reduce(f32::max).unwrap_or(0.5 * body.span());
    let is_free = |limb: &Limb| {
        limb.kind == LimbKind::Other
            && limb.lateral
            && body.count[limb.start] > 1
            && body.reach[limb.start] > SHORTEST_ARM * body.span()
    };
    for limb in layout.limbs.iter_mut().filter(|limb| is_free(limb)) {
        let path = body.main_path(limb.start);
        let rise = body.at[limb.start] - body.at[layout.pelvis];
        let feathered = path.iter().filter(|&&joint| body.children[joint].len() > 1).count() > 3;
        let spread = (body.far[limb.start].x - body.at[limb.start].x).abs() > 0.6 * body.reach[limb.start];
        let long = body.reach[limb.start] > WING_LENGTH * leg;
        let named = path.iter().any(|&joint| skeleton.joints()[joint].name.to_lowercase().contains("wing"));
        if (long && spread && (feathered || rise.y < rise.z.abs())) || (named && (long || spread)) {
            limb.kind = LimbKind::Wing;
        }
    }
    // Skirts and straps are shorter than the arms, or hang from the pelvis while the arms do not.
    let on_spine = layout.limbs.iter().any(|limb| is_free(limb) && limb.on.is_some());
    let may_reach = |limb: &Limb| is_free(limb) && (limb.on.is_some() || !on_spine);
    let longest =
        layout.limbs.iter().filter(|l| may_reach(l)).map(|l| body.reach[l.start]).fold(0.0, f32::max);
    for limb in
        layout.limbs.iter_mut().filter(|limb| may_reach(limb) && body.reach[limb.start] > 0.6 * longest)
    {
        limb.kind = LimbKind::Arm;
    }
}
