//! Hangs a body from its pelvis, wherever its file starts.

use glam::Vec3;
use legwork_skeleton::LimbKind;

use super::body::{Body, least, mean};
use super::join;
use super::limbs::{LegSeed, is_lateral};
use super::names::Role;

/// A joint lower than this share of the hips' height is a root on the ground, and no pelvis.
const ROOT_HEIGHT: f32 = 0.3;
/// A back is upright if it rises by this share of its length.
const UPRIGHT_BACK: f32 = 0.8;
/// A root with no skin lies outside a legless body if every branch starts this share of the span from it.
const OUTSIDE: f32 = 0.3;

/// Picks the pelvis and hangs the whole body from it.
pub(super) fn seat(body: &mut Body, legs: &[LegSeed]) {
    if legs.is_empty() {
        seat_legless(body)
    } else {
        seat_pelvis(body, legs)
    }
    turn_tail(body);
}

/// A flier's root lies on the ground below it.
fn seat_legless(body: &mut Body) {
    let (top, mut branches) = (body.top, body.children[body.top].clone());
    let is_outside = branches.iter().all(|&it| body.offset(it) > OUTSIDE * body.span());
    let largest = least(branches.iter().copied(), |it| -(body.count[it] as f32));
    let pelvis = largest
        .filter(|&it| is_outside && body.has_skin && body.skin[top].is_empty() && !is_lateral(body, it));
    let Some(pelvis) = pelvis else { return };
    branches.retain(|&it| it != pelvis);
    branches.into_iter().for_each(|it| body.reparent(it, Some(pelvis)));
    body.top = pelvis;
    body.measure(pelvis);
}

/// A file may start at the tip of the tail, which then hangs from the pelvis.
fn turn_tail(body: &mut Body) {
    let is_row = |&joint: &usize| body.children[joint].len() == 1 && !body.skin[joint].is_empty();
    let row: Vec<usize> = body.upwards(body.top).skip(1).take_while(is_row).collect();
    let Some(&tip) = row.last() else { return };
    let line = body.at[tip] - body.at[body.top];
    if -line.z <= line.y.abs() || row.len() < 2 && body.names[tip].role != Some(Role::Tail) {
        return;
    }
    let mut above = body.top;
    body.reparent(above, None);
    for joint in row {
        body.reparent(joint, Some(std::mem::replace(&mut above, joint)));
    }
    body.measure(body.top);
}

fn seat_pelvis(body: &mut Body, legs: &[LegSeed]) {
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
            join::hang(body, pelvis, &loose);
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
