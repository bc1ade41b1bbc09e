//! Plays keyed goals on plain limbs of length 1, which gives channels like any clip's.

use glam::{Quat, Vec3};
use legwork_skeleton::easing::ramp;
use legwork_skeleton::{LimbKind, NodeKind, Side};

use super::Goals;
use crate::Channel;
use crate::channel::{FootTrack, Key, Member, Track};
use crate::math::align;
use crate::text::turn_of;

/// Where a left elbow points unless it is keyed: down, out and back, as a relaxed arm's does.
const RELAXED_ELBOW: Vec3 = Vec3::new(0.4, -0.7, -0.6);
/// In leg lengths: a foot lifted by this has left the ground.
const LIFTED: f32 = 0.02;
/// How many bones share the turn of a spine, a neck or a tail.
const STRAND_BONES: usize = 3;
const AT_REST: Key =
    Key { reach: Vec3::NEG_Y, end: Quat::IDENTITY, stretch: 1.0, shift: Vec3::ZERO, weight: 1.0 };

pub(super) fn build(name: &str, kind: NodeKind, side: Side, goals: &Goals, times: &[f32]) -> Channel {
    let (extension, foot) = match kind {
        NodeKind::Pelvis => (still(vec![Vec3::ZERO], times), None),
        NodeKind::Limb(LimbKind::Leg) => (still(hanging(), times), Some(foot(goals, times))),
        NodeKind::Limb(LimbKind::Arm | LimbKind::Wing) => (arm(side, goals, times), None),
        NodeKind::Limb(LimbKind::Tail) => (strand(Vec3::NEG_Z, goals, times), None),
        _ => (strand(Vec3::Y, goals, times), None),
    };
    let limb = Member { name: name.to_owned(), side, auxiliary: None, extension };
    Channel { kind, parent: None, limb, effectors: Vec::new(), foot }
}

fn hanging() -> Vec<Vec3> {
    vec![Vec3::Y, Vec3::Y * 0.5, Vec3::ZERO]
}

fn still(points: Vec<Vec3>, times: &[f32]) -> Track {
    let turns = vec![Quat::IDENTITY; times.len() * (points.len() - 1)];
    Track {
        points,
        ends_at_joint: true,
        hinge: Vec3::X,
        keys: vec![AT_REST; times.len()],
        turns,
        slides: Vec::new(),
    }
}

fn foot(goals: &Goals, times: &[f32]) -> FootTrack {
    let positions: Vec<Vec3> = times.iter().map(|&time| goals.offset.at(time, Vec3::ZERO)).collect();
    // A foot that is keyed to slide along the ground must not be pinned.
    let contact = |(frame, place): (usize, &Vec3)| {
        let slides = (*place - positions[frame.saturating_sub(1)]).with_y(0.0) != Vec3::ZERO;
        if slides { 0.0 } else { ramp(LIFTED, 0.0, place.y) }
    };
    let contacts = positions.iter().enumerate().map(contact).collect();
    FootTrack {
        direction: Vec3::Z,
        sole_length: None,
        positions,
        contacts,
        flat: Vec::new(),
        sole_normal: None,
    }
}

/// What every kind of chain takes from its goals alike.
fn key(goals: &Goals, time: f32) -> Key {
    let weight = goals.weight.at(time, Vec3::ONE).x.clamp(0.0, 1.0);
    Key { stretch: goals.stretch.at(time, Vec3::ONE).x, weight, ..AT_REST }
}

fn arm(side: Side, goals: &Goals, times: &[f32]) -> Track {
    let mut track = Track { hinge: Vec3::NEG_X, ..still(hanging(), &[]) };
    let relaxed = RELAXED_ELBOW * Vec3::new(if side == Side::Right { -1.0 } else { 1.0 }, 1.0, 1.0);
    let (mut along, mut hinge) = (Vec3::NEG_Y, track.hinge);
    for &time in times {
        let (key, reach) = (key(goals, time), goals.reach.at(time, Vec3::NEG_Y));
        // A goal on the shoulder, or an elbow along the reach, keeps the last direction.
        along = reach.normalize_or(along);
        hinge = goals.elbow.at(time, relaxed).cross(along).normalize_or(hinge);
        let extent = (reach.length() / key.stretch).min(1.0);
        let (whole, fold) = (align((Vec3::NEG_Y, track.hinge), (along, hinge)), libm::acosf(extent));
        let [upper, lower] = [-fold, fold].map(|angle| whole * Quat::from_axis_angle(track.hinge, angle));
        let twist = Quat::from_rotation_y(-goals.twist.at(time, Vec3::ZERO).x.to_radians());
        let end = turn_of(goals.rotate.at(time, Vec3::ZERO)) * lower * twist;
        track.turns.extend([upper, lower]);
        track.keys.push(Key { reach: along * extent * key.stretch, end, ..key });
    }
    track
}

fn strand(line: Vec3, goals: &Goals, times: &[f32]) -> Track {
    let share = |joint: usize| joint as f32 / STRAND_BONES as f32;
    let mut track = still((0..=STRAND_BONES).map(|joint| line * share(joint)).collect(), &[]);
    for &time in times {
        let degrees = goals.rotate.at(time, Vec3::ZERO);
        let turns: [Quat; STRAND_BONES] = std::array::from_fn(|bone| turn_of(degrees * share(bone + 1)));
        let reach = turns.iter().map(|&turn| turn * line * share(1)).sum();
        track.turns.extend(turns);
        track.keys.push(Key { reach, end: turn_of(degrees), weight: 1.0, ..key(goals, time) });
    }
    track
}
