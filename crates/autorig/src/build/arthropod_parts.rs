//! What goes on the two ends of a sprawled creature. Each part starts at the point it is given.

use glam::{Quat, Vec3, vec3};
use legwork_skeleton::easing::ramp;

use super::palette::Palette;
use super::plan::Form;
use super::sculpt::{oval, round, smooth};
use super::workshop::{Mount, SIDES, Workshop};

/// Eight eyes, fangs and palps.
pub(super) fn spider_face(shop: &mut Workshop, head: usize, at: Vec3) {
    let (Palette { main, dark, pale, black }, size) = (shop.palette, shop.plan.girth.sqrt() * 1.12);
    let centre = at + vec3(0.0, 0.045, 0.04);
    (shop.skin.blob(centre, vec3(0.095, 0.085, 0.11) * size, Quat::IDENTITY, dark, 14))
        .paint(main, |_, normal| ramp(0.45, 0.8, normal.z) * ramp(-0.3, 0.0, normal.y))
        .trunk()
        .on(head);
    for side in SIDES {
        let place = |x: f32, y: f32, z: f32| centre + vec3(x, y, z) * side * size;
        for (eye, radius) in [
            (place(0.027, 0.022, 0.092), 0.025),
            (place(0.064, 0.032, 0.064), 0.015),
            (place(0.03, 0.061, 0.064), 0.011),
            (place(0.066, 0.054, 0.025), 0.011),
        ] {
            shop.eye(head, eye, radius * size, Vec3::Z, false);
        }
        let jaw = [place(0.028, -0.03, 0.08), place(0.032, -0.055, 0.11), place(0.03, -0.09, 0.118)];
        shop.mouthpart(head, &jaw, [0.031 * size, 0.02 * size], [dark, main]);
        let fang =
            [(jaw[2], 0.013), (place(0.027, -0.125, 0.112), 0.009), (place(0.012, -0.148, 0.09), 0.002)];
        let fang = fang.map(|(at, radius)| round(at, radius * size, black));
        shop.gloss.tube(&smooth(&fang, 2), Vec3::X, 5).on(head);
        let palp = [place(0.06, -0.04, 0.05), place(0.095, -0.015, 0.13), place(0.1, -0.1, 0.18)];
        shop.mouthpart(head, &palp, [0.018, 0.013], [dark, pale]);
    }
}

/// A spider's egg-shaped abdomen, with chevrons and spinnerets.
pub(super) fn abdomen(shop: &mut Workshop, joint: usize, at: Vec3) {
    let (Palette { main, dark, pale, .. }, girth) = (shop.palette, shop.plan.girth);
    let (centre, radii) = (at + vec3(0.0, 0.03, -0.215), vec3(0.165 * girth, 0.15 * girth, 0.225));
    let chevrons = |point: Vec3, normal: Vec3| {
        let place = (point - centre) / radii;
        let wave = libm::cosf((libm::asinf(place.z.clamp(-1.0, 1.0)) + place.x.abs() * 0.75) * 10.5);
        ramp(-0.1, 0.6, wave) * ramp(0.1, 0.5, normal.y)
    };
    shop.skin.blob(centre, radii, Quat::IDENTITY, dark, 32).paint(main, chevrons).trunk().on(joint);
    for side in SIDES {
        let spinneret = [vec3(0.018, -0.02, -0.21), vec3(0.03, -0.012, -0.255)];
        shop.horn(joint, &spinneret.map(|point| centre + point * side), [0.016, 0.008], [dark, pale]);
    }
}

/// The head of an ant or centipede: large eyes, mandibles and antennae.
pub(super) fn insect_head(shop: &mut Workshop, head: usize, at: Vec3) {
    let (Palette { main, dark, pale, .. }, size) = (shop.palette, shop.plan.girth.sqrt());
    let is_ant = shop.plan.form() == Form::Ant;
    let (centre, width) = if is_ant { (vec3(0.0, 0.055, 0.09), 0.11) } else { (vec3(0.0, 0.02, 0.11), 0.14) };
    let (centre, nod) = (at + centre, Quat::from_rotation_x(if is_ant { 0.35 } else { 0.1 }));
    (shop.skin.blob(centre, vec3(width, 0.092, 0.125) * size, nod, main, 16))
        .paint(dark, |_, normal| ramp(-0.1, -0.8, normal.y))
        .trunk()
        .on(head);
    for side in SIDES {
        let place = |x: f32, y: f32, z: f32| centre + nod * vec3(x, y, z) * side * size;
        shop.eye(head, place(width * 0.68, 0.03, 0.05), 0.036 * size, Vec3::Z, false);
        let jaw = [place(0.05, -0.03, 0.085), place(0.068, -0.035, 0.145), place(0.012, -0.035, 0.195)];
        shop.mouthpart(head, &jaw, [0.026, 0.005], [main, dark]);
        let feeler = [
            place(0.03, 0.055, 0.08),
            place(0.07, 0.14, 0.1),
            place(0.13, 0.18, 0.17),
            place(0.19, 0.15, 0.27),
        ];
        shop.horn(head, &feeler, [0.011, 0.007], [dark, pale]);
    }
}

/// An ant's waist and banded hind body.
pub(super) fn gaster(shop: &mut Workshop, joint: usize, at: Vec3) {
    let (Palette { main, dark, pale, .. }, girth) = (shop.palette, shop.plan.girth);
    shop.skin.blob(at + vec3(0.0, 0.03, -0.02), vec3(0.04, 0.06, 0.035), Quat::IDENTITY, main, 8).on(joint);
    let profile = [(0.07, 0.05), (0.12, 0.11), (0.21, 0.145), (0.3, 0.13), (0.38, 0.08), (0.43, 0.02)];
    let outline = profile.map(|(back, radius)| {
        let lift = 0.05 - 1.3 * (back - 0.2) * (back - 0.2);
        oval(at + vec3(0.0, lift, -back), radius * girth, radius * girth * 0.95, dark)
    });
    let mut knots = smooth(&outline, 4);
    for knot in knots.iter_mut().skip(6).step_by(4) {
        knot.colour = main.lerp(pale, 0.5);
    }
    shop.skin.tube(&knots, Vec3::X, 16).trunk().on(joint);
}

/// Eyes on stalks, and small mouthparts.
pub(super) fn crab_face(shop: &mut Workshop, head: usize, at: Vec3) {
    let Palette { main, pale, .. } = shop.palette;
    for side in SIDES {
        let place = |x: f32, y: f32, z: f32| at + vec3(x, y, z) * side;
        shop.horn(head, &[place(0.04, 0.04, -0.02), place(0.055, 0.11, 0.02)], [0.02, 0.014], [main, main]);
        shop.eye(head, place(0.057, 0.125, 0.025), 0.036, Vec3::Z, true);
        let jaw = [place(0.035, 0.0, 0.0), place(0.04, -0.02, 0.05), place(0.012, -0.05, 0.065)];
        shop.mouthpart(head, &jaw, [0.022, 0.006], [main, pale]);
    }
}

/// The two long feelers that trail behind a centipede.
pub(super) fn streamers(shop: &mut Workshop, joint: usize, at: Vec3) {
    let Palette { main, pale, .. } = shop.palette;
    for side in SIDES {
        let points = [vec3(0.04, 0.02, -0.04), vec3(0.08, 0.07, -0.18), vec3(0.15, 0.09, -0.32)];
        shop.horn(joint, &points.map(|point| at + point * side), [0.026, 0.006], [main, pale]);
    }
}

/// A scorpion's tail. `sweep` scales how far back it goes before it curls over.
pub(super) fn sting(shop: &mut Workshop, base: Mount, at: Vec3, sweep: f32) {
    let (Palette { main, dark, black, .. }, girth) = (shop.palette, shop.plan.girth);
    let curl =
        [(0.0, 0.0, 0.085), (0.05, 0.2, 0.07), (0.2, 0.35, 0.055), (0.4, 0.34, 0.045), (0.52, 0.18, 0.04)]
            .map(|(up, back, radius)| round(at + vec3(0.0, up, -back * sweep), radius * girth, dark));
    let Some((joints, points)) = shop.tail(base, &curl) else { return };
    let mut knots = smooth(&curl, 6);
    for knot in knots.iter_mut().step_by(3) {
        (knot.radii, knot.colour) = (knot.radii * 0.78, main);
    }
    shop.skin.tube(&knots, Vec3::X, 10).along(&joints, &points, 0.06);
    let (end, last) = (curl[4].at, joints[joints.len() - 1]);
    shop.skin.blob(end + Vec3::Z * 0.05, vec3(0.05, 0.05, 0.07) * girth, Quat::IDENTITY, main, 10).on(last);
    let barb = [vec3(0.0, 0.0, 0.09), vec3(0.0, -0.015, 0.16), vec3(0.0, -0.07, 0.2)];
    shop.horn(last, &barb.map(|point| end + point), [0.022, 0.002], [main, black]);
}
