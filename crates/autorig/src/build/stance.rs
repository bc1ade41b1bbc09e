//! Where the legs are at rest: the shape of one leg, and how many are arranged round a body.

use glam::{Vec2, Vec3, vec2, vec3};
use legwork_skeleton::Side;

/// The height of sprawled hips, in leg lengths: low enough to be stable, high enough to clear rubble.
pub(super) const SPRAWLED_HEIGHT: f32 = 0.45;
/// The height of upright hips, in leg lengths, which leaves reach for a stride of about one.
pub(super) const UPRIGHT_HEIGHT: f32 = 0.8;
/// From a sprawled hip straight to its foot, in leg lengths: room both to stretch and to fold.
const SPRAWLED_REACH: f32 = 0.72;
/// The least gap between sprawled feet, in leg lengths, so that neighbours can stride out of phase.
const FOOT_GAP: f32 = 0.43;
/// How much the hips spread at each try for that gap, in leg lengths.
const SPREAD_STEP: f32 = 0.005;

/// One leg at rest.
pub(super) struct LegLine {
    pub name: String,
    pub side: Side,
    /// From the hip to the contact point.
    pub points: Vec<Vec3>,
}

impl LegLine {
    /// Both legs of the pair `row` from the front, given the left one.
    pub fn pair(row: usize, left: Vec<Vec3>) -> [Self; 2] {
        let right = left.iter().map(|point| point.with_x(-point.x)).collect();
        [
            Self { name: format!("left_leg_{}", row + 1), side: Side::Left, points: left },
            Self { name: format!("right_leg_{}", row + 1), side: Side::Right, points: right },
        ]
    }

    pub fn hip(&self) -> Vec3 {
        self.points[0]
    }

    pub fn tip(&self) -> Vec3 {
        self.points[self.points.len() - 1]
    }
}

/// The value between 0 and `most` at which `is_past` turns true.
fn bisect(most: f32, is_past: impl Fn(f32) -> bool) -> f32 {
    let (mut low, mut high) = (0.0, most);
    for _ in 0..f32::MANTISSA_DIGITS {
        let middle = (low + high) / 2.0;
        *(if is_past(middle) { &mut high } else { &mut low }) = middle;
    }
    high
}

/// A sprawled leg in its own plane, as (outwards, height) from hip to foot.
fn arch(bones: usize) -> Vec<Vec2> {
    // The bones below the knee, as (share of their length, degrees below the horizontal).
    let lower: &[(f32, f32)] = match bones {
        2 => &[(1.0, 68.0)],
        3 => &[(0.48, 47.0), (0.52, 69.0)],
        4 => &[(0.24, 28.0), (0.4, 58.0), (0.36, 69.0)],
        5 => &[(0.17, 20.0), (0.31, 51.0), (0.29, 62.0), (0.23, 69.0)],
        _ => &[(0.14, 14.0), (0.2, 44.0), (0.25, 57.0), (0.23, 64.0), (0.18, 69.0)],
    };
    let hip = vec2(0.0, SPRAWLED_HEIGHT);
    let foot = vec2((SPRAWLED_REACH * SPRAWLED_REACH - hip.y * hip.y).sqrt(), 0.0);
    let rise = |&(share, slope): &(f32, f32)| -Vec2::from_angle(-slope.to_radians()) * share;
    let to_knee: Vec2 = lower.iter().map(rise).sum();
    // The thigh joins the knee to the hip, and takes whatever length the others leave.
    let length = bisect(1.0, |length| length + hip.distance(foot + to_knee * length) > 1.0);
    let mut points = vec![foot];
    for bone in lower.iter().rev() {
        points.push(points[points.len() - 1] + rise(bone) * length);
    }
    points.push(hip);
    points.reverse();
    points
}

/// How sprawled legs are arranged.
#[derive(Clone, Copy)]
pub(super) enum Spread {
    /// Evenly round a body of this radius.
    Radial { radius: f32 },
    /// In two rows. The end legs are turned by `fan` degrees, and hips are at least `spacing` apart.
    Rows { half_width: f32, spacing: f32, fan: f32 },
}

/// Sprawled legs whose hips are centred over the origin.
pub(super) fn sprawled(count: usize, bones: usize, spread: Spread) -> Vec<LegLine> {
    let arch = arch(bones);
    let mut extra = 0.0;
    let mut legs = loop {
        let legs = arrange(count, &arch, spread, extra);
        // A leg's neighbour along its side comes two after it, or last if it is the rear leg.
        let is_roomy = |(index, leg): (usize, &LegLine)| {
            legs[index + 1..].iter().take(2).all(|other| other.tip().distance(leg.tip()) >= FOOT_GAP)
        };
        if legs.iter().enumerate().all(is_roomy) {
            break legs;
        }
        extra += SPREAD_STEP;
    };
    let centre = legs.iter().map(|leg| leg.hip().z).sum::<f32>() / count as f32;
    legs.iter_mut().flat_map(|leg| &mut leg.points).for_each(|point| point.z -= centre);
    legs
}

fn arrange(count: usize, arch: &[Vec2], spread: Spread, extra: f32) -> Vec<LegLine> {
    let pairs = count / 2;
    let place = |hip: Vec3, outwards: Vec3| -> Vec<Vec3> {
        arch.iter().map(|point| hip + outwards * point.x + Vec3::Y * point.y).collect()
    };
    let heading = |degrees_forward: f32| {
        let turn = Vec2::from_angle(degrees_forward.to_radians());
        vec3(turn.x, 0.0, turn.y)
    };
    let left = |row: usize| match spread {
        Spread::Radial { radius } => {
            // The front pair stays far enough round to leave room for a face.
            let first = (180.0 / count as f32).max(38.0);
            let outwards = heading(90.0 - first - (180.0 - first) * row as f32 / pairs as f32);
            place(outwards * (radius + extra), outwards)
        }
        Spread::Rows { half_width, spacing, fan } => {
            let middle = (pairs - 1) as f32 / 2.0;
            let ahead = middle - row as f32;
            let share = ahead / middle.max(0.5);
            let hip = vec3(half_width * (1.0 - 0.2 * share * share), 0.0, ahead * (spacing + extra));
            place(hip, heading(fan * share))
        }
    };
    let mut legs: Vec<LegLine> = (0..pairs).flat_map(|row| LegLine::pair(row, left(row))).collect();
    if count % 2 == 1 {
        let behind = match spread {
            Spread::Radial { radius } => -radius - extra,
            Spread::Rows { spacing, .. } => legs[count - 2].hip().z - (spacing + extra) * 0.6,
        };
        let points = place(Vec3::Z * behind, Vec3::NEG_Z);
        legs.push(LegLine { name: "rear_leg".into(), side: Side::Centre, points });
    }
    legs
}

/// Which way an upright leg folds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fold {
    KneeForwards,
    ElbowBackwards,
}

/// An upright leg of the given length from `hip` to `end`, folding along Z.
pub(super) fn upright(hip: Vec3, end: Vec3, length: f32, bones: usize, fold: Fold) -> Vec<Vec3> {
    // Each bone as (share of the length, how far it leans forwards against the others).
    let zigzag: &[(f32, f32)] = match (fold, bones) {
        (Fold::KneeForwards, 2) => &[(0.5, 1.0), (0.5, -1.0)],
        (Fold::KneeForwards, 3) => &[(0.37, 1.0), (0.37, -1.2), (0.26, 0.25)],
        (Fold::KneeForwards, 4) => &[(0.35, 1.0), (0.35, -1.25), (0.21, 0.1), (0.09, 0.7)],
        (Fold::KneeForwards, 5) => &[(0.33, 1.0), (0.34, -1.3), (0.18, 0.05), (0.08, 0.5), (0.07, 0.8)],
        (Fold::KneeForwards, _) => {
            &[(0.32, 1.0), (0.17, -1.1), (0.17, -1.4), (0.19, 0.05), (0.08, 0.5), (0.07, 0.8)]
        }
        (Fold::ElbowBackwards, 2) => &[(0.42, -1.0), (0.58, 1.0)],
        (Fold::ElbowBackwards, 3) => &[(0.31, -1.4), (0.45, 0.6), (0.24, 0.25)],
        (Fold::ElbowBackwards, 4) => &[(0.31, -1.4), (0.42, 0.55), (0.18, 0.2), (0.09, 0.7)],
        (Fold::ElbowBackwards, 5) => &[(0.3, -1.4), (0.39, 0.55), (0.16, 0.15), (0.08, 0.5), (0.07, 0.8)],
        (Fold::ElbowBackwards, _) => {
            &[(0.3, -1.4), (0.2, 0.65), (0.19, 0.45), (0.16, 0.15), (0.08, 0.5), (0.07, 0.8)]
        }
    };
    // As (down, forwards).
    let bone = |&(share, lean): &(f32, f32), folding: f32| Vec2::from_angle(lean * folding) * share * length;
    let reach = |folding: f32| zigzag.iter().map(|entry| bone(entry, folding)).sum::<Vec2>();
    let wanted = vec2(hip.y - end.y, end.z - hip.z);
    let folding = bisect(1.5, |folding| reach(folding).length() < wanted.length());
    let aim = Vec2::from_angle(reach(folding).angle_to(wanted));
    let mut points = vec![hip];
    for entry in &zigzag[..bones - 1] {
        let step = aim.rotate(bone(entry, folding));
        points.push(points[points.len() - 1] + vec3(0.0, -step.x, step.y));
    }
    points.push(end);
    points
}
