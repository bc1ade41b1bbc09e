//! Lays out the pelvis and the spines, and says what each limb on them is for.

use glam::Vec3;
use legwork_skeleton::LimbKind;

use super::arms;
use super::body::{Body, least, mean};
use super::limbs::{LegSeed, is_lateral, split_stalk};
use super::names::{Place, Role};
use super::weights::when;

/// A row of more joints than this is a limb, though it is named as part of the trunk.
const FLESH_JOINTS: usize = 3;
/// On a legless body, a row of more joints than this is a back, whose last two are the neck and the head.
const SNAKE_JOINTS: usize = 5;
/// A nameless tail that rises ends at least this share of the body's span behind the pelvis.
const BEHIND: f32 = 0.02;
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
    // Nor is a control, unless a head or a tail hangs from it.
    layout.limbs.retain(|limb| {
        limb.kind != LimbKind::Other || !body.below(limb.start).iter().all(|&it| body.names[it].is_control)
    });
    name_ends(body, &mut layout);
    // The bones of the hips, the ribs and the belly ride on the trunk.
    let is_flesh = |joint: usize| {
        body.is_marker(joint) || matches!(body.names[joint].place, Some(Place::Back | Place::Girdle))
    };
    layout.limbs.retain(|limb| {
        let joints = body.below(limb.start);
        limb.kind != LimbKind::Other
            || body.names[limb.start].place.is_none()
            || joints.len() > FLESH_JOINTS
            || !joints.into_iter().all(is_flesh)
    });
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
    // A head or a tail that is posed to one side has no twin.
    for role in [Role::Head, Role::Tail] {
        let mut called =
            layout.limbs.iter_mut().filter(|it| it.kind == LimbKind::Other && is_called(it, role));
        if let (Some(only), None) = (called.next(), called.next()) {
            only.lateral = false;
        }
    }
    let leads = |limb: &Limb| {
        let sets_out = heading(limb.start).z + 0.8 * heading(limb.start).y.max(0.0) > 0.3;
        // Eyes or a beak on a body with no joint for its head are no head.
        let is_feature = body.names[limb.start].role == Some(Role::Face);
        is_called(limb, Role::Head) || sets_out && !is_called(limb, Role::Tail) && !is_feature
    };
    let heads =
        (0..layout.limbs.len()).filter(|&index| is_free(&layout.limbs[index]) && leads(&layout.limbs[index]));
    let rank = |limb: &Limb| {
        height_and_lead(central_end(body, limb.start)) + when(is_called(limb, Role::Head), body.size)
    };
    if let Some(head) = least(heads, |index| -rank(&layout.limbs[index])) {
        layout.limbs[head].kind = LimbKind::Head;
    }
    // A hydra's other heads.
    let has_neck =
        |limb: &Limb| body.names[limb.start].place == Some(Place::Neck) && body.count[limb.start] > 2;
    for limb in layout.limbs.iter_mut().filter(|it| it.kind == LimbKind::Other && it.lateral && has_neck(it))
    {
        limb.kind = LimbKind::Head;
    }
    let pelvis = body.at[layout.pelvis];
    let legs = layout.limbs.iter().filter(|limb| limb.kind == LimbKind::Leg).count();
    let is_biped = legs == 2;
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
        // A ghost ends in a tail where its legs would be.
        let hangs = legs == 0 && heading(limb.start).y < -0.7 && body.count[limb.start] > 2;
        // A walker may hold its tail up, but what rises from a swimmer is a fin.
        let goes_back = heading(limb.start).z < when(legs == 0, -0.5)
            && body.far[limb.start].z < pelvis.z - when(heading(limb.start).y > 0.0, BEHIND * body.span());
        let trails = from_rear && (hangs || goes_back);
        let is_otherwise =
            matches!(body.names[limb.start].role, Some(Role::Face | Role::Leg | Role::Foot | Role::Wing))
                || body.names[limb.start].place == Some(Place::Girdle) && body.count[limb.start] == 1;
        if trails && !limb.lateral && !is_lump && !is_otherwise
            || is_called(limb, Role::Tail) && !is_called(limb, Role::Head)
        {
            limb.kind = LimbKind::Tail;
        }
    }
    // Beside a tail of several bones, a nameless one is flesh.
    let is_tail = |limb: &Limb| limb.kind == LimbKind::Tail;
    if layout.limbs.iter().any(|limb| is_tail(limb) && body.count[limb.start] > 2) {
        layout
            .limbs
            .retain(|limb| !is_tail(limb) || body.count[limb.start] > 1 || is_called(limb, Role::Tail));
    }
}

/// Where no limb hangs from the back, the head would start at the pelvis. Names tell the back from the neck.
fn part_back_from_head(body: &Body, layout: &mut Layout) {
    let is_legless = layout.limbs.iter().all(|it| it.kind != LimbKind::Leg);
    let Some(head) = layout.limbs.iter_mut().find(|it| it.kind == LimbKind::Head && it.on.is_none()) else {
        return;
    };
    let path = central_path(body, head.start);
    let is_neck = |&joint: &usize| {
        body.names[joint].place == Some(Place::Neck) || body.names[joint].role == Some(Role::Head)
    };
    let unnamed = (is_legless && path.len() > SNAKE_JOINTS).then(|| path.len() - 2);
    let Some(neck) = path.iter().position(is_neck).or(unnamed) else { return };
    let parts = |joint: usize| {
        body.children[joint].iter().filter(|&&it| body.names[it].role != Some(Role::Accessory)).count()
    };
    if neck == 0 || path[..neck].iter().any(|&joint| parts(joint) > 1) {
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
