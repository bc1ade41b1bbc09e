//! The actors of a snapshot that are not written out joint by joint.
//!
//! Each has one row, a weighted mean over its joints. A mean moves no further than its furthest joint, so
//! a run within the tolerances never fails by it. The weights are uneven, so that mirrored changes do not cancel.

use glam::{DQuat, DVec3};
use legwork_scene::Located;

use super::data::CENTRE;
use super::{Row, Sample};
use crate::sim::Member;

/// The most rows that they take over all samples, which is some 2 MB. Past it, neighbours in the cast share one.
const MOST_ROWS: usize = 20_000;
/// Steps whose multiples fill the unit cube evenly: the R3 sequence (Roberts, 2018).
const SCATTER: DVec3 = DVec3::new(0.819_172_513_4, 0.671_043_606_7, 0.549_700_477_9);

/// An actor, and the metres that each of its joints has travelled since the sample before.
pub(super) type Other<'a> = (&'a Member, &'a [f64]);

/// The rows and shapes of one of `samples` samples. `joints` are those that the scene chooses.
pub(super) fn sample(
    others: &[Other<'_>],
    samples: usize,
    joints: Option<&[Located<String>]>,
    (origin, distance): (DVec3, f64),
) -> Sample {
    let mut sample = Sample { rows: vec![centre(others, origin)], ..Sample::default() };
    for group in others.chunks(others.len().div_ceil((MOST_ROWS / samples).max(1)).max(1)) {
        let name = match group {
            [(first, _), .., (last, _)] => format!("{}..{}", first.name, last.name),
            _ => group[0].0.name.clone(),
        };
        let changes = group.iter().flat_map(|(member, _)| &member.pose().shape_weights).enumerate();
        let weighed = changes.map(|(index, &change)| (weight(index), f64::from(change)));
        let (total, sum) =
            weighed.fold((0.0, 0.0), |sums, (weight, it)| (sums.0 + weight, sums.1 + weight * it));
        if group.iter().any(|(member, _)| !member.role.character.rig.shape_groups().is_empty()) {
            sample.shapes.push((name.clone(), if total > 0.0 { sum / total } else { 0.0 }));
        }
        let largest = group.iter().map(|(member, _)| member.role.leg_length).fold(0.0, f32::max);
        let mean = mean(group, joints);
        let distance = Some(distance * f64::from(largest));
        sample.rows.push(Row { joint: name, position: origin + mean.position, distance, ..mean });
    }
    sample
}

/// The centre of their pelvises, and the mean travel of their joints.
fn centre(others: &[Other<'_>], origin: DVec3) -> Row {
    let count = others.len() as f64;
    let pelvis = |(member, _): &Other<'_>| {
        let pelvis = member.pose().frames[member.role.character.rig.pelvis()];
        member.root().transform_point(pelvis.position).as_dvec3()
    };
    let travel = |(_, travel): &Other<'_>| travel.iter().sum::<f64>() / travel.len() as f64;
    Row {
        joint: CENTRE.into(),
        position: origin + others.iter().map(pelvis).sum::<DVec3>() / count,
        travel: others.iter().map(travel).sum::<f64>() / count,
        ..Row::default()
    }
}

fn mean(group: &[Other<'_>], chosen: Option<&[Located<String>]>) -> Row {
    let (mut row, mut pointers, mut total) = (Row::default(), DVec3::ZERO, 0.0);
    let joints =
        group.iter().flat_map(|&other| followed(other.0, chosen).into_iter().map(move |it| (other, it)));
    for (index, ((member, travel), joint)) in joints.enumerate() {
        let (frame, weight) = (member.root() * member.pose().frames[joint], weight(index));
        // Turns have no mean, but the pointers that they carry do. Each points another way, so no axis goes unseen.
        let pointer = ((SCATTER * (index + 1) as f64).fract() - 0.25).normalize_or(DVec3::X);
        pointers += frame.rotation.as_dquat() * pointer * weight;
        row.position += frame.position.as_dvec3() * weight;
        row.travel += travel[joint] * weight;
        total += weight;
    }
    // As a turn, so that it is stored and compared as a joint's is. The angle between two is at most that of their joints.
    let rotation = DQuat::from_vec4((pointers / total / 2.0).extend(1.0).normalize());
    Row { position: row.position / total, rotation, travel: row.travel / total, ..row }
}

/// Its joints among those `chosen`, or its pelvis if it has none of them.
fn followed(member: &Member, chosen: Option<&[Located<String>]>) -> Vec<usize> {
    let rig = &member.role.character.rig;
    let Some(chosen) = chosen else { return (0..member.pose().frames.len()).collect() };
    let named = |name: &Located<String>| rig.skeleton().named(name.trim_end_matches(".tip")).next();
    let joints: Vec<usize> = chosen.iter().filter_map(named).collect();
    if joints.is_empty() { vec![rig.pelvis()] } else { joints }
}

/// From a half to one and a half.
fn weight(index: usize) -> f64 {
    0.5 + (index as f64 * (5f64.sqrt() - 1.0) / 2.0).fract()
}
