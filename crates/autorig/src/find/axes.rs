//! Which way is up, and which way a body faces.

use glam::{Mat3, Quat, Vec3};
use legwork_skeleton::{Frame, LimbKind, NodeKind, Rig, Side};

use super::body::{Body, least, mean};
use super::mirror::{Mirror, ON_AXIS};

/// Each axis that may be up, with how readily it is believed.
const UPS: [(Vec3, f32); 6] = [
    (Vec3::Y, 1.6),
    (Vec3::Z, 1.0),
    (Vec3::NEG_Z, 0.8),
    (Vec3::X, 0.8),
    (Vec3::NEG_X, 0.8),
    (Vec3::NEG_Y, 0.7),
];
/// The height above the lowest point, as a share of a limb's length, at which it bears no weight.
const AIRBORNE: f32 = 0.2;
/// The lead that one facing needs over the other to leave no doubt, in votes.
pub(super) const CLEAR_LEAD: f32 = 1.0;

/// The axis along which paired limbs come down furthest to the lowest point of the body.
pub(super) fn find_up(body: &Body, mirror: &Mirror) -> Vec3 {
    let ends: Vec<usize> = body.order.iter().copied().filter(|&j| body.children[j].is_empty()).collect();
    let longest = mirror.paired.iter().map(|&limb| body.length(limb)).fold(0.0, f32::max);
    let limbs = || mirror.paired.iter().copied().filter(|&limb| body.reach[limb] > 0.25 * longest);
    let support = |up: Vec3| -> f32 {
        let height = |leaf: usize| body.far[leaf].dot(up).min(body.at[leaf].dot(up));
        let ground = ends.iter().map(|&leaf| height(leaf)).fold(f32::MAX, f32::min);
        let (mut descent, mut standing) = (0.0, 0.0);
        for limb in limbs() {
            let path = body.main_path(limb);
            let foot = height(path[path.len() - 1]);
            let top = path.iter().map(|&joint| body.at[joint].dot(up)).fold(foot, f32::max);
            let bears = (1.0 - (foot - ground) / (AIRBORNE * body.length(limb))).max(0.0);
            descent += (top - foot) * bears;
            standing += bears * ((top - foot) / (AIRBORNE * body.length(limb))).min(1.0);
        }
        // A spider stood on its front legs has a long way down too, but on few of its limbs.
        descent * standing.sqrt()
    };
    let level = UPS.into_iter().filter(|(up, _)| up.dot(mirror.normal).abs() < 0.5);
    // Less support than this is a fin or an ear, and says nothing.
    let enough = 0.25 * body.span();
    let best = least(level, |(up, belief)| -support(up) * belief);
    best.map(|best| best.0).filter(|&up| support(up) > enough).unwrap_or(Vec3::Y)
}

/// Of the two level directions in the mirror plane, the one that files with that up axis mostly face.
pub(super) fn usual_forward(up: Vec3, mirror: &Mirror) -> Vec3 {
    let usual = Quat::from_rotation_arc(Vec3::Y, up) * Vec3::Z;
    let forward = mirror.normal.cross(up).try_normalize().unwrap_or(usual);
    if forward.dot(usual) < -1e-3 { -forward } else { forward }
}

/// The facing that the hips show, before `turn`. Limbs that swing do not move them.
pub(super) fn square_to_hips(rig: &Rig, turn: Frame) -> Option<Vec3> {
    let hips = |side: Side| {
        let legs = rig.legs().iter().filter(|leg| rig.nodes()[leg.node].side == side);
        mean(legs.map(|leg| rig.chains()[leg.chain].points[0]))
    };
    let across = hips(Side::Left)? - hips(Side::Right)?;
    let forward = (turn.rotation.conjugate() * across.cross(Vec3::Y)).try_normalize()?;
    Some(if forward.abs().max_element() >= ON_AXIS { forward.round() } else { forward })
}

/// The turn that takes `up` to +Y and `forward` to +Z; `None` if they span no plane.
pub(super) fn upright(up: Vec3, forward: Vec3) -> Option<Frame> {
    let up = up.try_normalize()?;
    let left = Some(up.cross(forward.try_normalize()?)).filter(|left| left.length() > 0.01)?.normalize();
    let turn = Quat::from_mat3(&Mat3::from_cols(left, up, left.cross(up))).normalize().conjugate();
    Some(Frame::new(Vec3::ZERO, turn))
}

/// Votes for +Z, less those for -Z, from a rig found as if the body faced +Z.
pub(super) fn facing_votes(body: &Body, rig: &Rig) -> f32 {
    let firm = |value: f32, sure: f32| (value / sure.max(f32::MIN_POSITIVE)).clamp(-1.0, 1.0);
    let size = rig.leg_length().unwrap_or(body.span());
    let pelvis = body.at[rig.pelvis()];
    let legs = || rig.legs().iter().map(|leg| (leg, &rig.chains()[leg.chain]));
    let hips = mean(legs().map(|(_, chain)| chain.points[0])).unwrap_or(pelvis);
    // The habit of files, which only decides a tie.
    let mut votes = 0.4;

    // Feet reach further before the ankle than behind it.
    let toes =
        legs().filter_map(|(leg, chain)| Some((leg.foot.sole?[0] + leg.foot.sole?[1]) / 2.0 - chain.end()));
    votes += 3.0 * firm(mean(toes).unwrap_or_default().z, 0.04 * size);
    match rig.legs().len() {
        // A hierarchy starts at the head end of a snake as often as not, so shape says nothing.
        0 => {}
        1 | 2 => {
            let knees = legs().map(|(_, chain)| chain.points[1] - (chain.points[0] + chain.end()) / 2.0);
            votes += 0.5 * firm(mean(knees).unwrap_or_default().z, 0.02 * size);
        }
        count => {
            // The spine runs forwards from the pelvis.
            votes += 2.0 * firm(hips.z - pelvis.z, 0.3 * size);
            // An insect's or a spider's bulk is its abdomen.
            if let Some(trunk) = rig.draft().trunk.filter(|_| count > 4) {
                let skin = body.order.iter().flat_map(|&joint| &body.skin[joint]);
                let inner = skin.filter(|point| (point.x - hips.x).abs() < 0.1 * (trunk.max.x - trunk.min.x));
                let (back, front) =
                    inner.fold((hips.z, hips.z), |(back, front), p| (back.min(p.z), front.max(p.z)));
                votes += 1.5 * firm(hips.z - (back + front) / 2.0, 0.1 * size);
            }
        }
    }
    // Of a body's two ends, the head is the one that forks, into jaws, eyes and ears.
    for (index, node) in rig.nodes().iter().enumerate() {
        if matches!(node.kind, NodeKind::Limb(LimbKind::Head | LimbKind::Tail)) {
            let parts = rig.nodes().iter().filter(|part| part.parent == Some(index)).count();
            let first = node.extension.joints[0];
            votes += firm(parts as f32 - 1.0, 1.0).max(0.0) * firm(body.far[first].z - hips.z, 0.5 * size);
        }
    }
    let named = |word: &str| {
        let has = |joint: &&usize| rig.skeleton().joints()[**joint].name.to_lowercase().contains(word);
        mean(body.order.iter().filter(has).map(|&joint| body.at[joint] - hips)).unwrap_or_default().z
    };
    votes + 0.5 * (firm(named("head"), 0.2 * size) - firm(named("tail"), 0.2 * size))
}
