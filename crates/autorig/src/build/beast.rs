//! Creatures on upright legs: the dog, the bird and the lower half of the humanoid.

use glam::{Quat, Vec3, vec3};
use legwork_skeleton::easing::ramp;

use super::palette::{Palette, from_hex};
use super::sculpt::{Knot, oval, round, smooth};
use super::stance::{Fold, LegLine, UPRIGHT_HEIGHT, upright};
use super::torso;
use super::workshop::{Mount, SIDES, Workshop};

/// From a dog's hips to its shoulders, in leg lengths: hind and front feet can pass a stride apart.
const BACK_LENGTH: f32 = 0.88;
/// A flat foot's ankle, from the ground under the hip, in leg lengths.
const ANKLE: Vec3 = vec3(0.0, 0.075, -0.02);
/// A humanoid's reach from hip to ankle at rest, over its longest: tall, with knees just unlocked.
const STANDING_REACH: f32 = 0.99;
/// The ball of a flat foot, which is its contact point, from the same place.
const BALL: Vec3 = vec3(0.0, 0.0, 0.1);

fn on_axis(lift: f32, z: f32) -> Vec3 {
    vec3(0.0, UPRIGHT_HEIGHT + lift, z)
}

fn pointed_pair(row: usize, hip: Vec3, bones: usize, fold: Fold) -> [LegLine; 2] {
    LegLine::pair(row, upright(hip, hip.with_y(0.0), 1.0, bones, fold))
}

/// The pelvis at `from` and the spine that runs on to `to`, with the points that bound their bones.
fn backbone(shop: &mut Workshop, from: Vec3, to: Vec3) -> (Vec<Mount>, Vec<usize>, Vec<Vec3>) {
    let count = shop.plan.segment_count();
    let points: Vec<Vec3> = (0..=count).map(|index| from.lerp(to, index as f32 / count as f32)).collect();
    let mut mounts = vec![shop.pelvis(from)];
    mounts.extend(shop.spine("spine", mounts[0], &points[1..count]));
    let joints = mounts.iter().map(|mount| mount.joint).collect();
    (mounts, joints, points)
}

/// Flesh along `points`, given as (share of the way, radius across, radius in the bend plane, colour).
fn fleshy_leg(shop: &mut Workshop, points: &[Vec3], joints: &[usize], profile: &[(f32, f32, f32, Vec3)]) {
    let total: f32 = points.windows(2).map(|bone| bone[0].distance(bone[1])).sum();
    let knot = |at: Vec3, share: f32| {
        let next = profile.iter().position(|entry| entry.0 > share).unwrap_or(profile.len() - 1).max(1);
        let (a, b) = (profile[next - 1], profile[next]);
        let t = ((share - a.0) / (b.0 - a.0)).clamp(0.0, 1.0);
        let girth = shop.plan.girth;
        oval(at, (a.1 + (b.1 - a.1) * t) * girth, (a.2 + (b.2 - a.2) * t) * girth, a.3.lerp(b.3, t))
    };
    let (mut knots, mut run) = (vec![knot(points[0], 0.0)], 0.0);
    // The top leans into the trunk, so that the limb grows out of it.
    knots[0].at.x *= 0.8;
    for bone in points.windows(2) {
        // No ring lies on a joint, so the corner there is rounded off.
        let length = bone[0].distance(bone[1]);
        let shares: &[f32] = if length > 0.2 { &[0.2, 0.5, 0.84] } else { &[0.5] };
        knots.extend(shares.iter().map(|&t| knot(bone[0].lerp(bone[1], t), (run + length * t) / total)));
        run += length;
    }
    // The rounded end stops at the last point.
    let mut end = knot(points[points.len() - 1], 1.0);
    let inset = end.radii.y * 1.2;
    knots.retain(|knot| knot.at.distance(end.at) > inset * 1.3);
    end.at = end.at.move_towards(knots[knots.len() - 1].at, inset);
    knots.push(end);
    shop.skin.tube(&smooth(&knots, 2), Vec3::X, 10).along(joints, points, 0.07);
}

fn furry_tail(shop: &mut Workshop, base: Mount, knots: &[Knot]) {
    if let Some((joints, points)) = shop.tail(base, knots) {
        shop.skin.tube(&smooth(knots, 3), Vec3::X, 10).along(&joints, &points, 0.1);
    }
}

pub(super) fn dog(shop: &mut Workshop) {
    let (Palette { main, dark, pale, .. }, plan) = (shop.palette, shop.plan);
    let (half, girth) = (BACK_LENGTH * plan.torso_length / 2.0, plan.girth);
    let (mounts, joints, points) = backbone(shop, on_axis(0.0, -half), on_axis(0.0, half));
    let (pelvis, chest) = (mounts[0], mounts[mounts.len() - 1]);
    let ring = |lift: f32, z: f32, across: f32, deep: f32| {
        oval(on_axis(lift, z), across * girth, deep * girth, main)
    };
    let body = [
        ring(0.0, -half - 0.03, 0.135, 0.135),
        ring(0.0, -half * 0.75, 0.152, 0.152),
        ring(0.0, -half * 0.3, 0.135, 0.14),
        ring(-0.03, half * 0.25, 0.16, 0.185),
        ring(-0.03, half * 0.75, 0.17, 0.205),
        ring(-0.005, half + 0.04, 0.14, 0.17),
    ];
    (shop.skin.tube(&smooth(&body, 3), Vec3::X, 16))
        .paint(dark, |_, normal| ramp(0.55, 1.0, normal.y) * 0.55)
        .paint(pale, |_, normal| ramp(-0.45, -0.8, normal.y).max(ramp(0.6, 0.85, normal.z)))
        .trunk()
        .along(&joints, &points, 0.15);

    for (row, mount, z, fold) in
        [(0, chest, half, Fold::ElbowBackwards), (1, pelvis, -half, Fold::KneeForwards)]
    {
        let haunch = if fold == Fold::KneeForwards { 1.25 } else { 1.0 };
        let profile = [
            (0.0, 0.06, 0.115 * haunch, main),
            (0.16, 0.068, 0.105 * haunch, main),
            (0.38, 0.05, 0.062 * haunch, main),
            (0.66, 0.036, 0.041, main),
            (0.8, 0.034, 0.037, pale),
            (1.0, 0.035, 0.035, pale),
        ];
        for line in pointed_pair(row, on_axis(0.0, z).with_x(0.125 * girth), plan.bones, fold) {
            let joints = shop.leg(mount, &line, None);
            fleshy_leg(shop, &line.points, &joints, &profile);
            let radii = vec3(0.05, 0.036, 0.066) * girth;
            let paw = line.tip() + vec3(0.0, radii.y, 0.012);
            shop.skin.blob(paw, radii, Quat::IDENTITY, pale, 10).on(joints[joints.len() - 1]);
        }
    }

    if plan.arms > 0 {
        torso::rider(shop, chest, on_axis(0.14, half + 0.07), 1.15);
    } else {
        dog_head(shop, chest, on_axis(0.04, half + 0.02));
    }
    let tail = [(0.07, 0.09, 0.035, main), (0.13, 0.22, 0.052, main), (0.26, 0.31, 0.062, main)];
    let tail = tail.into_iter().chain([(0.38, 0.31, 0.048, main), (0.47, 0.25, 0.014, pale)]);
    let knot = |(lift, back, radius, colour): (f32, f32, f32, Vec3)| {
        round(on_axis(lift, -half - back), radius * girth, colour)
    };
    furry_tail(shop, pelvis, &tail.map(knot).collect::<Vec<_>>());
}

fn dog_head(shop: &mut Workshop, chest: Mount, neck: Vec3) {
    let (Palette { main, dark, pale, black }, size) = (shop.palette, shop.plan.girth.sqrt() * 1.1);
    let skull = neck + vec3(0.0, 0.24, 0.19);
    let joints = shop.head(chest, Some(neck), skull);
    let head = joints[1];
    let scruff = [(-0.1, 0.13), (0.45, 0.112), (0.9, 0.095)]
        .map(|(share, radius)| round(neck.lerp(skull, share), radius * size, main));
    (shop.skin.tube(&smooth(&scruff, 3), Vec3::X, 14))
        .paint(pale, |_, normal| ramp(0.4, 0.75, normal.z - normal.y * 0.3))
        .trunk()
        .along(&[chest.joint, joints[0], head], &[neck - Vec3::Z * 0.2, neck, skull, skull + Vec3::Z], 0.1);
    let outline = [
        (0.015, -0.01, 0.105, 0.1),
        (0.012, 0.05, 0.118, 0.108),
        (0.0, 0.115, 0.09, 0.084),
        (-0.025, 0.165, 0.054, 0.051),
        (-0.032, 0.23, 0.04, 0.038),
    ]
    .map(|(y, z, across, deep)| oval(skull + vec3(0.0, y, z) * size, across * size, deep * size, main));
    (shop.skin.tube(&smooth(&outline, 3), Vec3::X, 16))
        .paint(pale, |point, _| ramp(0.0, -0.03, (point.y - skull.y) / size))
        .trunk()
        .on(head);
    let nose = skull + vec3(0.0, -0.014, 0.258) * size;
    shop.gloss.blob(nose, vec3(0.024, 0.018, 0.018) * size, Quat::IDENTITY, black, 8).on(head);
    for side in SIDES {
        let place = |x: f32, y: f32, z: f32| skull + vec3(x, y, z) * side * size;
        shop.eye(head, place(0.055, 0.047, 0.134), 0.019 * size, Vec3::Z, false);
        let ear = [
            oval(place(0.062, 0.08, 0.015), 0.048 * size, 0.026 * size, main),
            oval(place(0.078, 0.14, 0.02), 0.038 * size, 0.018 * size, main),
            oval(place(0.092, 0.205, 0.03), 0.008 * size, 0.006 * size, dark),
        ];
        (shop.skin.tube(&smooth(&ear, 2), Vec3::X, 8))
            .paint(pale, |_, normal| ramp(0.85, 0.98, normal.z))
            .on(head);
    }
}

pub(super) fn bird(shop: &mut Workshop) {
    let (Palette { main, dark, pale, .. }, plan) = (shop.palette, shop.plan);
    let (half, girth, horn) = (0.24 * plan.torso_length, plan.girth, from_hex(0xf2a530));
    let (mounts, joints, points) = backbone(shop, on_axis(0.0, 0.0), on_axis(0.06, half));
    let (pelvis, chest) = (mounts[0], mounts[mounts.len() - 1]);
    let body = [(0.07, -1.2, 0.08), (0.03, -0.6, 0.155), (0.02, 0.1, 0.185), (0.06, 0.7, 0.15)]
        .map(|(lift, share, radius)| round(on_axis(lift, half * share), radius * girth, main));
    (shop.skin.tube(&smooth(&body, 4), Vec3::X, 16))
        .paint(pale, |_, normal| ramp(0.35, 0.7, normal.z * 0.7 - normal.y * 0.7))
        .trunk()
        .along(&joints, &points, 0.1);
    for side in SIDES {
        let wing =
            [(0.155, 0.1, 0.4, 0.06, main), (0.185, 0.08, -0.2, 0.1, main), (0.12, 0.11, -1.4, 0.02, dark)]
                .map(|(x, lift, share, deep, colour)| {
                    oval(on_axis(lift, half * share).with_x(x * girth) * side, deep * 0.35, deep, colour)
                });
        shop.skin.tube(&smooth(&wing, 3), Vec3::X, 8).along(&joints, &points, 0.1);
    }
    let profile = [
        (0.0, 0.06, 0.1, dark),
        (0.36, 0.045, 0.055, dark),
        (0.5, 0.025, 0.028, horn),
        (1.0, 0.02, 0.02, horn),
    ];
    for line in pointed_pair(0, on_axis(0.0, 0.0).with_x(0.115 * girth), plan.bones, Fold::KneeForwards) {
        let joints = shop.leg(pelvis, &line, None);
        fleshy_leg(shop, &line.points, &joints, &profile);
        for toe in [
            vec3(0.0, 0.012, 0.11),
            vec3(0.06, 0.012, 0.08),
            vec3(-0.06, 0.012, 0.08),
            vec3(0.0, 0.02, -0.05),
        ] {
            let points = [line.tip() + Vec3::Y * 0.02, line.tip() + toe];
            shop.horn(joints[joints.len() - 1], &points, [0.02, 0.008], [horn, horn]);
        }
    }

    let neck = on_axis(0.11, half * 0.85);
    let skull = neck + vec3(0.0, 0.33, 0.12);
    let joints = shop.head(chest, Some(neck), skull);
    let throat =
        [round(neck, 0.1, main), round(neck + vec3(0.0, 0.14, 0.08), 0.056, main), round(skull, 0.05, main)];
    (shop.skin.tube(&smooth(&throat, 4), Vec3::X, 12))
        .paint(pale, |_, normal| ramp(0.5, 0.9, normal.z))
        .trunk()
        .along(&[chest.joint, joints[0], joints[1]], &[points[0], neck, skull, skull + Vec3::Z], 0.1);
    shop.skin
        .blob(skull + Vec3::Z * 0.02, vec3(0.08, 0.08, 0.095), Quat::IDENTITY, main, 14)
        .trunk()
        .on(joints[1]);
    let beak = [vec3(0.0, -0.005, 0.09), vec3(0.0, -0.01, 0.16), vec3(0.0, -0.035, 0.23)];
    shop.horn(joints[1], &beak.map(|point| skull + point), [0.04, 0.005], [horn, horn]);
    for side in SIDES {
        shop.eye(
            joints[1],
            skull + vec3(0.052, 0.022, 0.055) * side,
            0.028,
            vec3(1.0, 0.1, 0.8) * side,
            true,
        );
    }
    for back in [0.0, 0.035, 0.07] {
        let plume = [vec3(0.0, 0.06, 0.04 - back), vec3(0.0, 0.14 - back * 0.5, -back * 1.7)];
        shop.horn(joints[1], &plume.map(|point| skull + point), [0.016, 0.01], [dark, horn]);
    }
    let tail = [
        (0.07, 0.0, 0.06, main),
        (0.11, 0.14, 0.09, main),
        (0.18, 0.28, 0.11, dark),
        (0.23, 0.36, 0.06, pale),
    ]
    .map(|(lift, back, wide, colour)| {
        oval(on_axis(lift, -half * 1.2 - back), wide, 0.045 - back * 0.09, colour)
    });
    furry_tail(shop, pelvis, &tail);
}

pub(super) fn humanoid(shop: &mut Workshop) {
    let (Palette { main, dark, pale, .. }, plan) = (shop.palette, shop.plan);
    let is_flat = plan.bones > 2;
    let height =
        if is_flat { STANDING_REACH * (1.0 - ANKLE.distance(BALL)) + ANKLE.y } else { STANDING_REACH };
    let above_hips = |lift: f32, z: f32| vec3(0.0, height + lift, z);
    let seat = above_hips(0.04, 0.0);
    let pelvis = shop.pelvis(seat);
    let hip = above_hips(0.0, 0.0).with_x(0.092 * plan.girth.max(0.8));
    let ground = hip.with_y(0.0);
    let lines = if is_flat {
        let mut points =
            upright(hip, ground + ANKLE, 1.0 - ANKLE.distance(BALL), plan.bones - 1, Fold::KneeForwards);
        points.push(ground + BALL);
        LegLine::pair(0, points)
    } else {
        pointed_pair(0, hip, plan.bones, Fold::KneeForwards)
    };
    let profile = [
        (0.0, 0.074, 0.082, dark),
        (0.18, 0.073, 0.08, dark),
        (0.5, 0.049, 0.052, dark),
        (0.66, 0.052, 0.056, dark),
        (1.0, 0.032, 0.034, dark),
    ];
    for line in lines {
        let under = line.hip().with_y(0.0);
        let sole = [under + Vec3::Z * (ANKLE.z - 0.05), under + Vec3::Z * (BALL.z + 0.06)];
        let joints = shop.leg(pelvis, &line, is_flat.then_some(sole));
        let shank = joints.len() - usize::from(is_flat);
        fleshy_leg(shop, &line.points[..=shank], &joints[..shank], &profile);
        if is_flat {
            let shoe =
                [(-0.035, 0.038, 0.042), (0.01, 0.043, 0.046), (0.07, 0.048, 0.032), (0.135, 0.04, 0.024)]
                    .map(|(z, across, deep)| oval(under + vec3(0.0, deep, z), across, deep, main));
            (shop.skin.tube(&smooth(&shoe, 2), Vec3::X, 10))
                .paint(pale, |point, _| ramp(0.025, 0.01, point.y))
                .on(joints[shank]);
            shop.skin.ball(under + ANKLE, 0.04 * plan.girth.min(1.5), main, 10).on(joints[shank]);
        } else {
            shop.skin.ball(line.tip() + Vec3::Y * 0.048, 0.048, pale, 10).on(joints[shank - 1]);
        }
    }
    torso::build(shop, pelvis, seat, 1.0, plan.segment_count() - 1);
    let tail = [(0.02, 0.08, 0.04), (-0.08, 0.25, 0.036), (-0.12, 0.45, 0.028), (0.0, 0.62, 0.012)];
    furry_tail(shop, pelvis, &tail.map(|(lift, back, radius)| round(above_hips(lift, -back), radius, main)));
}
