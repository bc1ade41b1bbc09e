//! Writes a skeleton and a clip as BVH.

use std::collections::BTreeSet;
use std::f64::consts::{PI, TAU};
use std::fmt::Write;

use glam::{DMat3, DQuat, DVec3};
use legwork_skeleton::{Clip, Joint, Pose, Skeleton, Transform};

use crate::error::{Error, fail};
use crate::repair::{frame_times, node_name};

/// A joint gets position channels once it leaves its offset by this share of the skeleton's size.
const STILL_SHARE: f64 = 2e-5;
/// The cosine of the middle angle below which the outer two turn about one axis, as far as f32 can tell.
const GIMBAL_COSINE: f64 = 2e-6;
/// Deeper joints are indented no further, so that a long chain cannot square the file's size.
const DEEPEST_INDENT: usize = 64;
const WITH_POSITION: &str = "6 Xposition Yposition Zposition";
const TURNS: &str = "Zrotation Xrotation Yrotation";

/// The text of a BVH file with one row per frame of the clip, in the skeleton's units.
///
/// BVH has no rest rotation or scale, so joints take the world's axes and the zero pose is the rest pose;
/// every joint keeps its world position and its turn from rest. A root has a zero offset, since readers
/// disagree on whether channels add to it. An only child named `PARENT_end` that does not move becomes an
/// End Site. Several roots are put under a new one named `skeleton`, since few readers take more.
pub fn write_bvh(skeleton: &Skeleton, clip: &Clip) -> Result<String, Error> {
    if skeleton.is_empty() {
        fail!("a BVH file needs at least one joint");
    }
    if skeleton.joints().iter().filter(|joint| joint.parent.is_none()).count() > 1 {
        let (skeleton, clip) = under_one_root(skeleton, clip)?;
        return write_bvh(&skeleton, &clip);
    }
    let frames = local_frames(skeleton, clip)?;
    let mut text = String::from("HIERARCHY\n");
    let columns = write_hierarchy(skeleton, &frames, &mut text);
    let step = if frames.len() > 1 {
        f64::from(clip.duration) / (frames.len() - 1) as f64
    } else {
        f64::from(clip.rate).recip()
    };
    _ = writeln!(text, "MOTION\nFrames: {}\nFrame Time: {}", frames.len(), step as f32);

    let mut angles = vec![DVec3::ZERO; columns.len()];
    for frame in &frames {
        for (&(joint, has_position), angles) in columns.iter().zip(&mut angles) {
            if has_position {
                write_numbers(frame[joint].position, &mut text);
            }
            *angles = nearest_angles(frame[joint].rotation, *angles);
            write_numbers(angles.map(|angle| (angle.to_degrees() * 1e6).round() / 1e6), &mut text);
        }
        end_line(&mut text);
    }
    Ok(text)
}

/// Whether a file starts as [`write_bvh`] starts all of its own. BVH has no place for a maker's name, but exporters
/// differ in their blanks, their digits and their order of channels.
pub fn is_written_bvh(head: &str) -> bool {
    let after_name = head.strip_prefix("HIERARCHY\nROOT ").and_then(|rest| rest.split_once('\n'));
    let root = format!("{{\n\tOFFSET 0 0 0\n\tCHANNELS {WITH_POSITION} {TURNS}\n");
    after_name.is_some_and(|(_, rest)| rest.starts_with(&root))
}

fn under_one_root(skeleton: &Skeleton, clip: &Clip) -> Result<(Skeleton, Clip), Error> {
    let mut joints = vec![Joint::new("skeleton", None, Transform::IDENTITY)];
    for joint in skeleton.joints() {
        joints.push(Joint::new(&joint.name, Some(joint.parent.map_or(0, |parent| parent + 1)), joint.rest));
    }
    let mut clip = clip.clone();
    clip.tracks.iter_mut().for_each(|track| track.joint = track.joint.saturating_add(1));
    Ok((Skeleton::new(joints).map_err(Error::new)?, clip))
}

/// A joint in its parent's turned world axes.
#[derive(Clone, Copy)]
struct Local {
    position: DVec3,
    rotation: DQuat,
    /// The rounding in `position`, which grows with its distance from the origin.
    noise: f64,
}

fn local_frames(skeleton: &Skeleton, clip: &Clip) -> Result<Vec<Vec<Local>>, Error> {
    let (mut frames, mut locals, mut matrices) = (Vec::new(), Vec::new(), Vec::new());
    for time in frame_times(clip)? {
        clip.sample(skeleton, time, &mut locals);
        skeleton.model_matrices(&locals, &mut matrices);
        if let Some(joint) = matrices.iter().position(|matrix| !matrix.is_finite()) {
            fail!("joint `{}` is not finite at {time} s", skeleton.joints()[joint].name);
        }
        let pose = Pose::from_matrices(skeleton, &matrices);
        let world = |joint: usize| {
            (pose.frames[joint].position.as_dvec3(), pose.frames[joint].rotation.as_dquat().normalize())
        };
        let row = skeleton.joints().iter().enumerate().map(|(index, joint)| {
            let (origin, turn) = joint.parent.map_or((DVec3::ZERO, DQuat::IDENTITY), world);
            let (position, rotation) = world(index);
            Local {
                position: turn.conjugate() * (position - origin),
                rotation: turn.conjugate() * rotation,
                noise: 8.0 * f64::from(f32::EPSILON) * position.length(),
            }
        });
        frames.push(row.collect());
    }
    Ok(frames)
}

/// Readers take a name's first word alone. One that had to change never becomes another joint's.
fn one_word_names(joints: &[Joint]) -> Vec<String> {
    let mut taken: BTreeSet<String> = joints.iter().map(|joint| joint.name.clone()).collect();
    let breaks = |letter: char| letter.is_whitespace() || letter.is_control() || "{}".contains(letter);
    let word = |(index, joint): (usize, &Joint)| {
        let mut word = node_name(joint.name.trim(), index).replace(breaks, "_");
        while word != joint.name && !taken.insert(word.clone()) {
            word = format!("{word}_{index}");
        }
        word
    };
    joints.iter().enumerate().map(word).collect()
}

/// Returns the joints that have channels, in the order of their columns, and whether each has a position.
fn write_hierarchy(skeleton: &Skeleton, frames: &[Vec<Local>], text: &mut String) -> Vec<(usize, bool)> {
    let joints = skeleton.joints();
    let mut children = vec![Vec::new(); joints.len()];
    for (index, joint) in joints.iter().enumerate() {
        joint.parent.into_iter().for_each(|parent| children[parent].push(index));
    }
    let rest = |joint: usize| skeleton.rest_position(joint).as_dvec3();
    let size = (0..joints.len()).map(|joint| rest(joint).distance(rest(0))).fold(0.0, f64::max);

    let (names, mut columns) = (one_word_names(joints), Vec::new());
    let mut depth = 0;
    // `None` closes the joint that was opened before it.
    let mut waiting: Vec<_> =
        (0..joints.len()).rev().filter(|&joint| joints[joint].parent.is_none()).map(Some).collect();
    while let Some(next) = waiting.pop() {
        depth -= usize::from(next.is_none());
        let indent = "\t".repeat(depth.min(DEEPEST_INDENT));
        let Some(index) = next else {
            _ = writeln!(text, "{indent}}}");
            continue;
        };
        let joint = &joints[index];
        let offset = joint.parent.map_or(DVec3::ZERO, |parent| rest(index) - rest(parent));
        let stays = |frame: &Vec<Local>| {
            frame[index].position.distance(offset) <= STILL_SHARE * size + frame[index].noise
        };
        let has_position = joint.parent.is_none() || !frames.iter().all(stays);
        let ends = |parent: usize| {
            children[parent].len() == 1 && joint.name.strip_suffix("_end") == Some(&joints[parent].name)
        };
        let is_end_site = children[index].is_empty() && !has_position && joint.parent.is_some_and(ends);

        let name = &names[index];
        let title = match joint.parent {
            None => format!("ROOT {name}"),
            Some(_) if is_end_site => "End Site".into(),
            Some(_) => format!("JOINT {name}"),
        };
        _ = write!(text, "{indent}{title}\n{indent}{{\n{indent}\tOFFSET ");
        write_numbers(offset, text);
        end_line(text);
        if !is_end_site {
            let lead = if has_position { WITH_POSITION } else { "3" };
            _ = writeln!(text, "{indent}\tCHANNELS {lead} {TURNS}");
            columns.push((index, has_position));
            // Many readers need every branch to finish with one.
            if children[index].is_empty() {
                _ = writeln!(
                    text,
                    "{indent}\tEnd Site\n{indent}\t{{\n{indent}\t\tOFFSET 0 0 0\n{indent}\t}}"
                );
            }
        }
        depth += 1;
        waiting.push(None);
        waiting.extend(children[index].iter().rev().copied().map(Some));
    }
    columns
}

/// The angles about Z, X and Y, in that order, that make `rotation` and lie nearest `last`.
fn nearest_angles(rotation: DQuat, last: DVec3) -> DVec3 {
    let matrix = DMat3::from_quat(rotation);
    let cosine = libm::hypot(matrix.y_axis.x, matrix.y_axis.y);
    let x = libm::atan2(matrix.y_axis.z, cosine);
    let z = if cosine < GIMBAL_COSINE { last[0] } else { libm::atan2(-matrix.y_axis.x, matrix.y_axis.y) };
    // What is left is the last turn, which so takes up any error of the first near the gimbal lock.
    let left = (DQuat::from_rotation_z(z) * DQuat::from_rotation_x(x)).conjugate() * rotation;
    let y = 2.0 * libm::atan2(left.y, left.w);
    let unwound = |angles: DVec3| angles + ((last - angles) / TAU).round() * TAU;
    let (one, other) = (unwound(DVec3::new(z, x, y)), unwound(DVec3::new(z + PI, PI - x, y + PI)));
    if one.distance_squared(last) <= other.distance_squared(last) { one } else { other }
}

fn write_numbers(numbers: DVec3, text: &mut String) {
    for number in numbers.to_array() {
        // Adding zero turns -0 into 0.
        _ = write!(text, "{} ", ((number * 1e9).round() / 1e9) as f32 + 0.0);
    }
}

fn end_line(text: &mut String) {
    text.pop();
    text.push('\n');
}
