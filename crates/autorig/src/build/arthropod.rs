//! Sprawled creatures: the trunk and legs of a crab, ant, spider or centipede.

use glam::{Quat, Vec3, vec3};
use legwork_skeleton::easing::ramp;

use super::arthropod_parts as parts;
use super::palette::Palette;
use super::plan::Form;
use super::sculpt::{Knot, oval, round, smooth};
use super::stance::{LegLine, SPRAWLED_HEIGHT, Spread, sprawled};
use super::torso;
use super::workshop::{Mount, Workshop};

/// Above this many leg bones, each gets fewer triangles.
const MOST_DETAILED_BONES: usize = 48;
/// The size of a torso on sprawled legs against a humanoid's, to suit the low, small body.
const RIDER_SIZE: f32 = 0.68;

/// The extent of a trunk along Z.
#[derive(Clone, Copy)]
struct Ends {
    front: f32,
    back: f32,
}

pub(super) fn build(shop: &mut Workshop) {
    let (plan, form) = (shop.plan, shop.plan.form());
    let spread = match form {
        Form::Crab => Spread::Radial { radius: 0.17 * plan.girth },
        Form::Ant => Spread::Rows { half_width: 0.075 * plan.girth, spacing: 0.12, fan: 44.0 },
        Form::Spider => Spread::Rows { half_width: 0.125 * plan.girth, spacing: 0.08, fan: 54.0 },
        _ => Spread::Rows { half_width: 0.125 * plan.girth, spacing: 0.24, fan: 42.0 },
    };
    let legs = sprawled(plan.legs, plan.bones, spread);
    let hips = Ends { front: legs[0].hip().z, back: legs[legs.len() - 1].hip().z };
    // One segment per pair puts each joint between its own hips, so a rear leg does not count.
    let last_pair = legs[if plan.legs > 3 { plan.legs / 2 * 2 - 1 } else { 2 }].hip().z;
    let mounts = backbone(shop, Ends { back: last_pair, ..hips });
    let (first, last) = (mounts[0], mounts[mounts.len() - 1]);
    let ends = match form {
        Form::Crab => shell(shop, first.joint, &legs),
        Form::Ant => thorax(shop, first.joint, hips),
        Form::Spider => carapace(shop, first.joint, hips),
        _ => plates(shop, &mounts, &legs),
    };
    for line in &legs {
        let mount = nearest(shop, &mounts, line.hip().z);
        let joints = shop.leg(mount, line, None);
        jointed_leg(shop, line, &joints);
    }

    let (front, back) = (on_axis(ends.front), on_axis(ends.back));
    if plan.arms > 0 {
        let seat =
            if form == Form::Crab { on_axis(0.0) + Vec3::Y * 0.08 } else { front + vec3(0.0, 0.05, 0.02) };
        torso::rider(shop, first, seat, RIDER_SIZE);
    } else {
        let head = shop.head(first, None, front)[0];
        match form {
            Form::Crab => parts::crab_face(shop, head, front),
            Form::Spider => parts::spider_face(shop, head, front),
            _ => parts::insect_head(shop, head, front),
        }
    }
    let has_rear_leg = plan.legs % 2 == 1;
    match form {
        // A sting has to rise before it meets a rear leg's knee.
        _ if plan.tail_bones() > 0 && has_rear_leg => {
            parts::sting(shop, last, back + vec3(0.0, 0.1, 0.16), 0.3)
        }
        _ if plan.tail_bones() > 0 => parts::sting(shop, last, back, 1.0),
        Form::Spider => parts::abdomen(shop, last.joint, back),
        Form::Ant => parts::gaster(shop, last.joint, back),
        Form::Centipede if !has_rear_leg => parts::streamers(shop, last.joint, back),
        _ => {}
    }
}

fn on_axis(z: f32) -> Vec3 {
    vec3(0.0, SPRAWLED_HEIGHT, z)
}

fn nearest(shop: &Workshop, mounts: &[Mount], z: f32) -> Mount {
    let gap = |mount: Mount| (shop.place_of(mount.joint).z - z).abs();
    mounts.iter().fold(mounts[0], |best, &next| if gap(next) < gap(best) { next } else { best })
}

/// The trunk's joints from front to back. The pelvis is the middle one, so that a long body bends
/// both ways from where its walker stands.
fn backbone(shop: &mut Workshop, hips: Ends) -> Vec<Mount> {
    let count = shop.plan.segment_count();
    if count == 1 {
        return vec![shop.pelvis(on_axis(0.0))];
    }
    let span = hips.front - hips.back;
    let mut points: Vec<Vec3> =
        (0..count).map(|index| on_axis(hips.front - span * index as f32 / (count - 1) as f32)).collect();
    let middle = count / 2;
    let pelvis = shop.pelvis(points[middle]);
    points[..middle].reverse();
    let ahead = shop.spine("spine", pelvis, &points[..middle]);
    let behind = shop.spine("rear_spine", pelvis, &points[middle + 1..]);
    ahead.into_iter().rev().chain([pelvis]).chain(behind).collect()
}

fn shell(shop: &mut Workshop, joint: usize, legs: &[LegLine]) -> Ends {
    let Palette { main, dark, pale, .. } = shop.palette;
    let radius = -legs[legs.len() - 1].hip().z + 0.05;
    let (centre, upright) = (on_axis(0.0), Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2));
    let height = 0.13 * shop.plan.girth.sqrt();
    (shop.skin.blob(centre + Vec3::Y * 0.025, vec3(radius * 1.05, radius, height), upright, main, 28))
        .paint(dark, |_, normal| ramp(0.8, 0.95, normal.y) * 0.85)
        .paint(pale, |_, normal| ramp(0.0, -0.4, normal.y))
        .trunk()
        .on(joint);
    for index in 0..7 {
        let out = Quat::from_rotation_y(std::f32::consts::TAU * (index as f32 + 0.5) / 7.0) * Vec3::Z;
        let root = centre + out * radius * 0.55 + Vec3::Y * (0.02 + height * 0.78);
        shop.horn(joint, &[root, root + out * 0.018 + Vec3::Y * 0.035], [0.022, 0.006], [main, pale]);
    }
    Ends { front: radius - 0.03, back: -radius }
}

fn thorax(shop: &mut Workshop, joint: usize, hips: Ends) -> Ends {
    let (Palette { main, dark, .. }, girth) = (shop.palette, shop.plan.girth);
    let ring = |z: f32, lift: f32, across: f32, deep: f32| {
        oval(on_axis(z) + Vec3::Y * lift, across * girth, deep * girth, main)
    };
    let knots = [
        ring(hips.back - 0.08, 0.01, 0.03, 0.035),
        ring(hips.back, 0.01, 0.075, 0.08),
        ring(hips.back / 2.0, 0.005, 0.07, 0.07),
        ring(0.0, 0.02, 0.085, 0.09),
        ring(hips.front * 0.8, 0.035, 0.095, 0.105),
        ring(hips.front + 0.07, 0.03, 0.045, 0.05),
    ];
    (shop.skin.tube(&smooth(&knots, 3), Vec3::X, 12))
        .paint(dark, |_, normal| ramp(-0.1, -0.8, normal.y))
        .trunk()
        .on(joint);
    Ends { front: hips.front + 0.07, back: hips.back - 0.08 }
}

fn carapace(shop: &mut Workshop, joint: usize, hips: Ends) -> Ends {
    let (Palette { main, dark, .. }, girth) = (shop.palette, shop.plan.girth);
    let radii = vec3(0.155 * girth, hips.front + 0.075, 0.1 * girth);
    let upright = Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2);
    (shop.skin.blob(on_axis(0.0) + Vec3::Y * 0.01, radii, upright, dark, 20))
        .paint(main, |_, normal| ramp(0.8, 0.92, normal.y) * ramp(0.995, 0.95, normal.y))
        .trunk()
        .on(joint);
    Ends { front: hips.front + 0.01, back: hips.back - 0.03 }
}

/// A soft body under overlapping plates, two for each pair of legs.
fn plates(shop: &mut Workshop, mounts: &[Mount], legs: &[LegLine]) -> Ends {
    let (Palette { main, dark, pale, .. }, girth) = (shop.palette, shop.plan.girth);
    let ends = Ends { front: legs[0].hip().z + 0.1, back: legs[legs.len() - 1].hip().z - 0.08 };
    let count = ((ends.front - ends.back) / 0.19).round().max(2.0) as usize;
    let pitch = (ends.front - ends.back) / count as f32;
    let mut knots: Vec<Knot> = Vec::new();
    for plate in 0..count {
        let middle = 2.0 * (plate as f32 + 0.5) / count as f32 - 1.0;
        let size = girth * (1.0 - 0.2 * middle * middle);
        for (share, swell, colour) in
            [(0.04, 0.8, dark), (0.3, 0.96, main), (0.72, 1.03, main), (0.96, 1.0, dark)]
        {
            let at = on_axis(ends.front - pitch * (plate as f32 + share)) + Vec3::Y * 0.015;
            knots.push(oval(at, 0.165 * size * swell, 0.115 * size * swell, colour));
        }
    }
    // Each segment is rigid round its own joint, and gives way halfway to the next.
    let places: Vec<Vec3> = mounts.iter().map(|mount| shop.place_of(mount.joint)).collect();
    let seams = places.windows(2).map(|pair| pair[0].midpoint(pair[1]));
    let points: Vec<Vec3> =
        [on_axis(ends.front)].into_iter().chain(seams).chain([on_axis(ends.back)]).collect();
    let joints: Vec<usize> = mounts.iter().map(|mount| mount.joint).collect();
    (shop.skin.tube(&knots, Vec3::X, 12))
        .paint(pale, |_, normal| ramp(-0.2, -0.7, normal.y) * 0.8)
        .trunk()
        .along(&joints, &points, 0.2);
    ends
}

/// One rigid, banded piece per bone. Their rounded ends overlap as ball joints.
fn jointed_leg(shop: &mut Workshop, line: &LegLine, joints: &[usize]) {
    let (Palette { main, dark, pale, .. }, plan) = (shop.palette, shop.plan);
    let (thickness, shaft, band, cuff) = match plan.form() {
        Form::Spider => (0.04, dark, main, pale),
        Form::Ant => (0.028, main.lerp(dark, 0.45), main, dark),
        Form::Crab => (0.046, main, main.lerp(dark, 0.7), pale),
        _ => (0.032, pale, pale.lerp(main, 0.6), main),
    };
    let is_detailed = plan.legs * plan.bones <= MOST_DETAILED_BONES;
    let mut run = 0.0;
    for (bone, (ends, &joint)) in line.points.windows(2).zip(joints).enumerate() {
        let (length, is_last) = (ends[0].distance(ends[1]), bone + 1 == joints.len());
        let start = if bone == 0 { shaft } else { band };
        let mut profile = if is_last {
            vec![
                (0.0, 0.95, start),
                (0.14, 1.05, start),
                (0.24, 1.0, shaft),
                (0.74, 0.9, shaft),
                (1.0, 0.3, dark),
            ]
        } else if is_detailed {
            let upper = [(0.0, 0.9, start), (0.2, 1.08, start), (0.34, 1.1, shaft), (0.72, 1.0, shaft)];
            upper.into_iter().chain([(0.84, 0.92, cuff), (1.0, 1.0, band)]).collect()
        } else {
            vec![(0.0, 0.9, start), (0.4, 1.1, shaft), (1.0, 0.95, band)]
        };
        if is_last && !is_detailed {
            profile.remove(1);
        }
        let knot = |&(share, swell, colour): &(f32, f32, Vec3)| {
            let radius = thickness * plan.girth * swell * (1.0 - 0.58 * (run + length * share));
            // The rounded end of the claw stops on the contact point.
            let along = if is_last { (length * share).min(length - radius) } else { length * share };
            round(ends[0].lerp(ends[1], along / length), radius, colour)
        };
        let knots: Vec<Knot> = profile.iter().map(knot).collect();
        let across = (line.tip() - line.hip()).cross(Vec3::Y);
        shop.skin.tube(&knots, across, if is_detailed { 7 } else { 5 }).on(joint);
        run += length;
    }
}
