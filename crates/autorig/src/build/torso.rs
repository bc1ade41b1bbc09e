//! An upright torso with a head and arms.

use glam::{Quat, Vec3, vec3};
use legwork_skeleton::{Chain, LimbKind, Node, NodeKind, RollBone, Side};

use super::palette::Palette;
use super::sculpt::{oval, round, smooth};
use super::workshop::{Mount, SIDES, Workshop};

/// From the pelvis to the base of the neck, in leg lengths, as in a human.
const TORSO_HEIGHT: f32 = 0.5;
/// The height that each further pair of arms adds, in leg lengths.
const ARM_ROW: f32 = 0.1;
/// How far the lowest arms hang from the sides, in degrees: clear of the hips, yet at ease.
const ARM_SPREAD: f32 = 14.0;
/// How much further each pair above is raised, in degrees, to clear the one below.
const ARM_FAN: f32 = 24.0;
/// The spine joints of a torso that sits on another body.
const RIDER_SPINE: usize = 3;

/// A centaur's torso, rising from `seat`.
pub(super) fn rider(shop: &mut Workshop, base: Mount, seat: Vec3, size: f32) {
    build(shop, base, seat, size, RIDER_SPINE);
}

/// A torso from `seat` upwards with `spine_joints` joints, `size` times as large as a humanoid's.
pub(super) fn build(shop: &mut Workshop, base: Mount, seat: Vec3, size: f32, spine_joints: usize) {
    let (Palette { main, dark, .. }, plan) = (shop.palette, shop.plan);
    let rows = plan.arms.div_ceil(2);
    let height = (TORSO_HEIGHT * plan.torso_length + ARM_ROW * (rows - 1) as f32) * size;
    let up = |share: f32| seat + Vec3::Y * height * share;
    // The last joint is the chest, which stays below the shoulders however many there are.
    let mut points: Vec<Vec3> =
        (0..=spine_joints).map(|index| up(0.66 * index as f32 / spine_joints.max(1) as f32)).collect();
    let name = if plan.legs == 2 { "spine" } else { "torso" };
    let mounts: Vec<Mount> = [base].into_iter().chain(shop.spine(name, base, &points[1..])).collect();
    let joints: Vec<usize> = mounts.iter().map(|mount| mount.joint).collect();
    let chest = mounts[mounts.len() - 1];
    points.push(up(1.0));

    let (wide, lower) = (size * plan.girth, if plan.legs == 2 { dark } else { main });
    let outline = [
        (-0.04, 0.145, 0.095, lower),
        (0.12, 0.135, 0.094, lower),
        (0.17, 0.128, 0.09, main),
        (0.34, 0.118, 0.085, main),
        (0.6, 0.148, 0.105, main),
        (0.8, 0.162, 0.1, main),
        (0.9, 0.14, 0.072, main),
    ]
    .map(|(share, across, deep, colour)| oval(up(share), across * wide, deep * wide, colour));
    (shop.skin.tube(&smooth(&outline, 2), Vec3::X, 16)).trunk().along(&joints, &points, 0.08);

    head(shop, chest, up(1.0), size);
    for index in 0..plan.arms {
        let row = index / 2;
        let collar = up(0.9) - Vec3::Y * ARM_ROW * size * row as f32;
        arm(shop, chest, index, collar, size, ARM_SPREAD + ARM_FAN * (rows - 1 - row) as f32);
    }
}

fn head(shop: &mut Workshop, chest: Mount, neck: Vec3, size: f32) {
    let Palette { main, dark, pale, .. } = shop.palette;
    let skull = neck + vec3(0.0, 0.09, 0.01) * size;
    let joints = shop.head(chest, Some(neck), skull);
    let throat = [round(neck - Vec3::Y * 0.02 * size, 0.048 * size, pale), round(skull, 0.04 * size, pale)];
    shop.skin.tube(&throat, Vec3::X, 10).on(joints[0]);
    let centre = skull + vec3(0.0, 0.075, 0.012) * size;
    // Face and hair share an axis, so that they meet in a clean line.
    let tilt = Quat::from_rotation_x(0.85);
    shop.skin.blob(centre, vec3(0.092, 0.104, 0.108) * size, tilt, pale, 16).trunk().on(joints[1]);
    let (hair, cap) = (centre - tilt * Vec3::Z * 0.035 * size, vec3(0.1, 0.113, 0.1) * size);
    shop.skin.blob(hair, cap, tilt, dark.lerp(main, 0.1), 16).trunk().on(joints[1]);
    shop.skin.ball(centre + vec3(0.0, -0.028, 0.101) * size, 0.015 * size, pale, 6).on(joints[1]);
    for side in SIDES {
        shop.eye(joints[1], centre + vec3(0.035, 0.0, 0.091) * side * size, 0.013 * size, Vec3::Z, false);
    }
}

/// Arm `index`, left before right and from the top, hanging `spread` degrees from the side.
fn arm(shop: &mut Workshop, chest: Mount, index: usize, collar: Vec3, size: f32, spread: f32) {
    let (Palette { main, dark, pale, .. }, plan) = (shop.palette, shop.plan);
    let (side, word) = [(Side::Left, "left"), (Side::Right, "right")][index % 2];
    let mirror = SIDES[index % 2];
    let name = |part: &str| match index / 2 {
        0 => format!("{word}_{part}"),
        row => format!("{word}_{part}_{}", row + 1),
    };
    let raise = Quat::from_rotation_z(spread.to_radians());
    let heading = |forwards: f32| raise * vec3(0.0, -1.0, forwards).normalize() * mirror;
    let (length, wide) = (size * plan.arm_length, size * plan.girth);
    let shoulder = collar + vec3(0.175 * wide, -0.015 * size, 0.0) * mirror;
    let elbow = shoulder + heading(-0.1) * 0.27 * length;
    // A centaur holds its forearms up, clear of its own front legs.
    let forwards = heading(if plan.legs == 2 { 0.28 } else { 3.0 });
    let wrist = elbow + forwards * 0.24 * length;

    let clavicle = shop.joint(name("clavicle"), Some(chest.joint), collar + Vec3::X * 0.025 * size * mirror);
    let upper = shop.joint(name("upper_arm"), Some(clavicle), shoulder);
    let forearm = shop.joint(name("forearm"), Some(upper), elbow);
    let hand = shop.joint(name("hand"), Some(forearm), wrist);
    let mut node =
        Node::new(name("arm"), NodeKind::Limb(LimbKind::Arm), Some(chest.node), vec![upper, forearm, hand]);
    (node.side, node.auxiliary) = (side, Chain::new(vec![clavicle]));
    let (mut joints, mut points) = (vec![upper, forearm], vec![shoulder, elbow]);
    if plan.roll_bones {
        for (part, weight) in [("forearm_roll_a", 1.0 / 3.0), ("forearm_roll_b", 2.0 / 3.0)] {
            let at = elbow.lerp(wrist, weight);
            let joint = shop.joint(name(part), Some(forearm), at);
            node.extension.rolls.push(RollBone::new(joint, forearm, weight));
            joints.push(joint);
            points.push(at);
        }
    }
    shop.draft.add(node);
    let fingers = wrist + forwards * 0.125 * size;
    joints.push(hand);
    points.extend([wrist, fingers]);

    let sleeve = [
        round(shoulder.lerp(elbow, 0.06), 0.054 * wide, main),
        round(shoulder.lerp(elbow, 0.45), 0.046 * wide, main),
        round(shoulder.lerp(elbow, 0.88), 0.036 * wide, main),
        round(elbow.lerp(wrist, 0.2), 0.038 * wide, main),
        round(elbow.lerp(wrist, 0.6), 0.032 * wide, main),
        round(elbow.lerp(wrist, 0.95), 0.026 * wide, main),
    ];
    // A stripe down the forearm shows how its skin twists.
    let thumbwards = forwards.cross(Vec3::X).normalize();
    let stripe = |at: Vec3, normal: Vec3| {
        f32::from((at - elbow).dot(forwards) > 0.0 && normal.dot(thumbwards).abs() > 0.85)
    };
    shop.skin.tube(&smooth(&sleeve, 2), Vec3::X, 10).paint(dark, stripe).along(&joints, &points, 0.05 * size);
    let yoke =
        [round(collar + Vec3::Y * 0.005 * size, 0.055 * wide, main), round(shoulder, 0.047 * wide, main)];
    shop.skin.tube(&yoke, Vec3::Z, 8).on(clavicle);
    let mitten = [(0.05, 0.024, 0.02), (0.5, 0.04, 0.019), (1.0, 0.028, 0.012)]
        .map(|(share, across, deep)| oval(wrist.lerp(fingers, share), across * size, deep * size, pale));
    shop.skin.tube(&smooth(&mitten, 2), thumbwards, 8).on(hand);
    let thumb = [wrist.lerp(fingers, 0.25), wrist.lerp(fingers, 0.5) + thumbwards * 0.058 * size];
    shop.horn(hand, &thumb, [0.016 * size, 0.011 * size], [pale, pale]);
}
