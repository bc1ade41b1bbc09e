//! Lays out the pelvis and the spines, and says what each limb on them is for.

use glam::Vec3;
use legwork_skeleton::LimbKind;

use super::body::{Body, least, mean};
use super::limbs::{LegSeed, is_lateral, split_stalk};
use super::names::{Place, Role};
use super::weights::when;
use super::{arms, graft};

/// A joint lower than this share of the hips' height is a root on the ground, and no pelvis.
const ROOT_HEIGHT: f32 = 0.3;
/// A back is upright if it rises by this share of its length.
const UPRIGHT_BACK: f32 = 0.8;
/// A tail may hang from the spine, if it starts within this share of the body's span from the pelvis.
const RUMP: f32 = 0.15;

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
    let Some(hips) = mean(legs.iter().map(|leg| body.at[leg.start])) else { return };
    let ground = legs.iter().map(|leg| body.lowest(leg.start, Vec3::Y)).fold(f32::MAX, f32::min);
    let is_leg = |joint: usize| legs.iter().any(|leg| leg.start == joint);
    let top = body.top;
    let gap = |joint: usize| body.at[joint].distance(hips);
    let holds =
        |joint: usize| legs.iter().filter(|leg| body.upwards(leg.start).any(|it| it == joint)).count();
    let central = || body.children[top].iter().copied().filter(|&it| !is_leg(it) && !is_lateral(body, it));

    // Under a root on the ground: the branch that holds the legs, or else the one that lies among them.
    let is_grounded = |joint: usize| body.at[joint].y - ground < ROOT_HEIGHT * (hips.y - ground);
    if is_grounded(top) {
        let beside = || {
            least(central(), gap)
                .filter(|&it| gap(it) < gap(top) && body.skin[top].len() <= body.skin[it].len())
        };
        if let Some(pelvis) = central().find(|&it| holds(it) == legs.len()).or_else(beside) {
            let others: Vec<usize> = body.children[top].iter().copied().filter(|&it| it != pelvis).collect();
            let (limbs, loose): (Vec<usize>, Vec<usize>) = others.into_iter().partition(|&it| holds(it) > 0);
            graft::hang(body, pelvis, &loose);
            limbs.into_iter().for_each(|limb| body.reparent(limb, Some(pelvis)));
            body.top = pelvis;
            while let [only] = body.children[body.top][..]
                && !is_leg(only)
            {
                body.top = only;
            }
            return body.measure(body.top);
        }
    }
    // A file may start at the head, which then hangs from the joint that most legs do.
    let behind = central().find(|&it| 2 * holds(it) > legs.len());
    if let Some(pelvis) = behind.filter(|_| body.names[top].stem == "head") {
        body.reparent(pelvis, None);
        let front: Vec<usize> = body.children[top].iter().copied().filter(|&it| is_leg(it)).collect();
        front.into_iter().chain([top]).for_each(|joint| body.reparent(joint, Some(pelvis)));
        body.top = pelvis;
        return body.measure(pelvis);
    }
    let own: Vec<usize> = body.children[top].iter().copied().filter(|&child| is_leg(child)).collect();
    let own_hips = mean(own.iter().map(|&leg| body.at[leg]));
    // Legs on the first joint of the spine, as 3ds Max's Biped has them.
    let above = body.parent[top].filter(|&it| {
        !is_grounded(it)
            && own_hips.is_some_and(|hips| body.at[it].distance(hips) < 0.8 * body.at[top].distance(hips))
    });
    let Some(pelvis) = above else { return seat_biped(body, legs, hips.y + 0.3 * (hips.y - ground)) };
    own.into_iter().for_each(|leg| body.reparent(leg, Some(pelvis)));
    body.top = pelvis;
    body.measure(pelvis);
}

/// Hangs a biped from the joint that carries its legs, where that lies beside the spine, as Daz has it, or at the
/// end of a spine that starts in the chest. The swing of the hips is keyed there. `waist` is a height.
fn seat_biped(body: &mut Body, legs: &[LegSeed], waist: f32) {
    let [one, other] = legs else { return };
    let Some(pelvis) = body.parent[one.start].filter(|&it| Some(it) == body.parent[other.start]) else {
        return;
    };
    let row: Vec<usize> = body.upwards(pelvis).take_while(|&joint| joint != body.top).collect();
    let Some(&first) = row.last() else { return };
    let rises = (body.at[body.top] - body.at[pelvis]).normalize_or_zero().y > UPRIGHT_BACK;
    if body.below(pelvis).into_iter().skip(1).any(|joint| body.at[joint].y >= waist)
        || first != pelvis && !rises
    {
        return;
    }
    let top = body.top;
    if first == pelvis {
        let others: Vec<usize> = body.children[top].iter().copied().filter(|&it| it != pelvis).collect();
        others.into_iter().for_each(|joint| body.reparent(joint, Some(pelvis)));
    } else {
        body.reparent(pelvis, None);
        row.iter()
            .zip(row[1..].iter().chain([&top]))
            .for_each(|(&low, &high)| body.reparent(high, Some(low)));
    }
    body.top = pelvis;
    body.measure(pelvis);
}

/// Hangs arms that a file parents to the pelvis from the joint of the back that they lie beside.
pub(super) fn seat_arms(body: &mut Body, legs: &[LegSeed], arms: &[(usize, LimbKind)]) {
    let has_leg = |branch: usize| legs.iter().any(|leg| body.upwards(leg.start).any(|joint| joint == branch));
    let central = body.children[body.top].iter().copied().filter(|&it| !has_leg(it) && !is_lateral(body, it));
    let is_back = |&joint: &usize| body.names[joint].role != Some(Role::Head);
    let backs: Vec<usize> =
        central.flat_map(|branch| body.main_path(branch).into_iter().take_while(is_back)).collect();
    for &(arm, _) in arms {
        let gap = |joint: usize| body.at[joint].distance(body.at[arm]);
        // Measured from the mirror plane, so that both arms of a pair choose the same joint.
        let inner = |joint: usize| (body.at[joint] - body.at[arm]).with_x(0.0).length();
        let beside = least(backs.iter().copied().filter(|&joint| body.count[joint] > 1), inner);
        if body.parent[arm] == Some(body.top)
            && let Some(joint) = beside.filter(|&joint| gap(joint) < 0.7 * gap(body.top))
            && (body.at[joint] - body.at[body.top]).dot(Vec3::new(0.0, 1.0, 1.0)) > 0.0
            && body.upwards(joint).all(|above| above != arm)
        {
            body.reparent(arm, Some(joint));
        }
    }
    body.measure(body.top);
}

pub(super) fn lay_out(body: &Body, legs: &[LegSeed], arms: &[(usize, LimbKind)]) -> Layout {
    let mut kinds = vec![None; body.at.len()];
    // The joints that lead to a leg, an arm or a wing.
    let mut bears = vec![false; body.at.len()];
    for (start, kind) in legs.iter().map(|leg| (leg.start, LimbKind::Leg)).chain(arms.iter().copied()) {
        kinds[start] = Some(kind);
        body.upwards(start).skip(1).for_each(|joint| bears[joint] = true);
    }

    let mut layout = Layout { pelvis: body.top, spines: Vec::new(), limbs: Vec::new() };
    let mut open = vec![(body.top, None)];
    while let Some((joint, on)) = open.pop() {
        let onward = |&child: &usize| bears[child] && kinds[child].is_none() && !is_lateral(body, child);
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
            if let Some(kind) = kinds[branch] {
                layout.limbs.push(Limb { kind, start: branch, lateral, on });
            } else if bears[branch] {
                rest.extend(&body.children[branch]);
            } else {
                let mut starts = if lateral { split_stalk(body, branch) } else { vec![branch] };
                starts.retain(|&start| !arms::is_accessory(body, start, lateral));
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
    part_back_from_head(body, &mut layout);
    layout
}

fn height_and_lead(point: Vec3) -> f32 {
    point.y + point.z
}

/// Finds heads and tails among the limbs on the mirror plane.
fn name_ends(body: &Body, layout: &mut Layout) {
    // Where a limb sets out to: a scorpion's tail ends above its head, and hair hangs below it.
    let heading = |start: usize| {
        let mut points: Vec<Vec3> = central_path(body, start).iter().map(|&joint| body.at[joint]).collect();
        points.push(central_end(body, start));
        let length: f32 = points.windows(2).map(|bone| bone[0].distance(bone[1])).sum();
        let from = if length > 0.0 { start } else { body.parent[start].unwrap_or(start) };
        let mut steps = points.iter().map(|point| point - body.at[from]);
        let step = steps.find(|step| step.length() > 0.3 * length.max(1e-3 * body.offset(start)));
        step.unwrap_or(body.far[start] - body.at[from]).normalize_or_zero()
    };
    let is_free = |limb: &Limb| limb.kind == LimbKind::Other && !limb.lateral;
    let is_called =
        |limb: &Limb, role: Role| body.below(limb.start).iter().any(|&it| body.names[it].role == Some(role));
    let leads = |limb: &Limb| {
        let sets_out = heading(limb.start).z + 0.8 * heading(limb.start).y.max(0.0) > 0.3;
        is_called(limb, Role::Head) || sets_out && !is_called(limb, Role::Tail)
    };
    let heads =
        (0..layout.limbs.len()).filter(|&index| is_free(&layout.limbs[index]) && leads(&layout.limbs[index]));
    let rank = |limb: &Limb| {
        height_and_lead(central_end(body, limb.start)) + when(is_called(limb, Role::Head), body.size)
    };
    if let Some(head) = least(heads, |index| -rank(&layout.limbs[index])) {
        layout.limbs[head].kind = LimbKind::Head;
    }
    let pelvis = body.at[layout.pelvis];
    let is_biped = layout.limbs.iter().filter(|limb| limb.kind == LimbKind::Leg).count() == 2;
    let has_named =
        layout.limbs.iter().any(|limb| limb.kind == LimbKind::Other && is_called(limb, Role::Tail));
    for limb in layout.limbs.iter_mut().filter(|limb| limb.kind == LimbKind::Other) {
        // One bone behind a person, or beside a tail that is called so, is a pouch or a buttock.
        let bones = body.below(limb.start).into_iter().filter(|&it| body.moves_skin[it] == body.has_skin);
        let is_of_trunk = matches!(body.names[limb.start].place, Some(Place::Back | Place::Girdle));
        let is_short = body.far[limb.start].z > pelvis.z - RUMP * body.span();
        let is_lump = bones.count() <= 1 && (has_named || is_biped && (is_of_trunk || is_short));
        let from_rear = limb.on.is_none()
            || body.at[limb.start].z < pelvis.z - 0.1 * body.span()
            || body.at[limb.start].distance(pelvis) < RUMP * body.span();
        let trails = from_rear && heading(limb.start).z < 0.0 && body.far[limb.start].z < pelvis.z;
        if trails && !limb.lateral && !is_lump || is_called(limb, Role::Tail) && !is_called(limb, Role::Head)
        {
            limb.kind = LimbKind::Tail;
        }
    }
}

/// Where no limb hangs from the back, the head would start at the pelvis. Names tell the back from the neck.
fn part_back_from_head(body: &Body, layout: &mut Layout) {
    let Some(head) = layout.limbs.iter_mut().find(|it| it.kind == LimbKind::Head && it.on.is_none()) else {
        return;
    };
    let path = central_path(body, head.start);
    let is_back = |joint: usize| body.names[joint].place == Some(Place::Back);
    let Some(neck) = path.iter().position(|&joint| !is_back(joint)) else { return };
    let name = &body.names[path[neck]];
    let is_plain = path[..neck].iter().all(|&joint| body.children[joint].len() == 1);
    if neck == 0 || !is_plain || name.place != Some(Place::Neck) && name.role != Some(Role::Head) {
        return;
    }
    layout.spines.push(Spine { joints: path[..neck].to_vec(), on: None });
    (head.start, head.on) = (path[neck], Some(layout.spines.len() - 1));
}

/// The longest way down from a joint that keeps to the mirror plane, and out of hair and hats.
pub(super) fn central_path(body: &Body, start: usize) -> Vec<usize> {
    let onward = |&joint: &usize| {
        let is_central = |&it: &usize| !is_lateral(body, it) && body.names[it].role != Some(Role::Accessory);
        let has_head = |it: usize| body.below(it).iter().any(|&it| body.names[it].role == Some(Role::Head));
        let central = body.children[joint].iter().copied().filter(is_central);
        least(central, |child| -body.length(child) - when(has_head(child), body.size))
    };
    std::iter::successors(Some(start), onward).collect()
}

/// Where that way ends.
fn central_end(body: &Body, start: usize) -> Vec3 {
    let last = central_path(body, start).pop().unwrap_or(start);
    body.tip(last).or_else(|| mean(body.skin[last].iter().copied())).unwrap_or(body.at[last])
}
