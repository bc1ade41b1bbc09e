//! The MOTION section.

use std::sync::Arc;

use glam::{DQuat, DVec3, Quat, Vec3};
use legwork_skeleton::{Clip, Curve, Interpolation, JointTrack};

use super::hierarchy::{Channel, Hierarchy, Quantity, expect};
use super::lost;
use crate::Location;
use crate::error::{Result, fail};
use crate::limits::Limit;
use crate::repair::{LONGEST_CLIP, bridged};
use crate::source::Source;
use crate::text::{Numbers, Word, Words};

/// The shortest frame time, in seconds: far beyond any capture system.
const SHORTEST_STEP: f64 = 1e-5;

/// `None` for a file that holds only a skeleton.
pub(super) fn read(
    words: &mut Words,
    numbers: &Numbers,
    hierarchy: &Hierarchy,
    source: &Source,
) -> Result<Option<Clip>> {
    if words.peek().is_none() {
        source.warn("there are no frames, only a skeleton");
        return Ok(None);
    }
    let count = labelled(words, &["Frames"])?;
    let Ok(promised) = count.text.parse::<u64>() else {
        fail!(at count.at; "expected the number of frames, found {}", count.quoted());
    };
    let step_word = labelled(words, &["Frame", "Time"])?;
    let step = numbers.read(step_word)?;
    let has = |channels: &[Channel], quantity| channels.iter().any(|channel| channel.quantity == quantity);
    let quantities = [Quantity::Position, Quantity::Rotation, Quantity::Scale];
    let curves =
        hierarchy.channels.iter().flat_map(|channels| quantities.map(|quantity| has(channels, quantity)));
    let keys_in_row = curves.filter(|&is_keyed| is_keyed).count().max(hierarchy.width / 3);
    Limit::Keys.check(words.lines_left().saturating_mul(keys_in_row))?;
    let (mut values, cut, first_lost) = read_rows(words, numbers, hierarchy.width)?;
    let frames = values.len().checked_div(hierarchy.width).unwrap_or(0);
    if cut || frames as u64 != promised {
        let cut = if cut { ", and a last row that is cut short" } else { "" };
        source.warn_at(
            count.at,
            format_args!("{promised} frames are promised; there are {frames} whole rows{cut}"),
        );
    }
    if frames == 0 {
        return Ok(None);
    }
    if step < SHORTEST_STEP {
        fail!(at step_word.at; "a frame time of {} seconds is out of range", step_word.quoted());
    } else if step * frames as f64 > LONGEST_CLIP {
        fail!(at step_word.at; "at this frame time the clip is over the limit of 24 hours; trim it");
    }
    if let Some(at) = first_lost {
        lost::report(&mut values, at, hierarchy, source);
    }

    let times: Arc<[f32]> = (0..frames).map(|frame| (frame as f64 * step) as f32).collect();
    let mut clip = Clip::new(source.stem(), times[frames - 1], step.recip() as f32);
    let rows = Rows { values: &values, width: hierarchy.width, times };
    for (joint, channels) in hierarchy.channels.iter().enumerate().filter(|(_, list)| !list.is_empty()) {
        let translation =
            rows.vectors(channels, Quantity::Position, hierarchy.joints[joint].rest.translation);
        // Some writers mean position channels to add to the offset, and leave them zero. No bone has no length.
        let is_unused = |curve: &Curve<Vec3>| {
            hierarchy.joints[joint].parent.is_some() && curve.values().iter().all(|&key| key == Vec3::ZERO)
        };
        clip.tracks.push(JointTrack {
            joint,
            translation: translation.filter(|curve| !is_unused(curve)),
            rotation: rows.rotations(channels),
            scale: rows.vectors(channels, Quantity::Scale, Vec3::ONE),
        });
    }
    Ok(Some(clip))
}

/// The word after a label such as `Frame Time:`, wherever the blanks fall around its colon.
fn labelled<'a>(words: &mut Words<'a>, label: &[&str]) -> Result<Word<'a>> {
    let wanted = format!("`{}:`", label.join(" "));
    let mut word = expect(words, &wanted)?;
    for part in label.iter().chain(&[":"]) {
        match word.text.split_at_checked(part.len()).filter(|(head, _)| head.eq_ignore_ascii_case(part)) {
            Some((_, "")) => word = expect(words, &format!("{wanted} and a number"))?,
            Some((_, rest)) => (word.text, word.at.column) = (rest, word.at.column + part.len()),
            None if *part == ":" => {}
            None => fail!(at word.at; "expected {wanted}, found {}", word.quoted()),
        }
    }
    Ok(word)
}

/// The values of all whole rows, whether the last row was cut, and the place of the first value that is not
/// finite, each of which is NaN. A row is a line, so that a missing value cannot shift the columns after it.
fn read_rows(
    words: &mut Words,
    numbers: &Numbers,
    width: usize,
) -> Result<(Vec<f64>, bool, Option<Location>)> {
    let (mut values, mut row, mut first_lost) = (Vec::new(), Vec::new(), None);
    while let Some(first) = words.next() {
        row.clear();
        row.push(first);
        row.extend(std::iter::from_fn(|| words.next_on_line()).take(width));
        let surplus = std::iter::from_fn(|| words.next_on_line()).count();
        let start = values.len();
        let is_last = words.peek().is_none();
        for (index, &word) in row.iter().enumerate() {
            match numbers.read(word) {
                Ok(value) => values.push(value),
                Err(_) if lost::is_lost(word.text) => {
                    values.push(f64::NAN);
                    first_lost.get_or_insert(word.at);
                }
                // A file may be cut within a number, as in `-` or `1e`.
                Err(_) if is_last && index + 1 == row.len() && is_start_of_number(word.text) => {}
                Err(error) => return Err(error),
            }
        }
        let count = values.len() - start + surplus;
        if is_last && count < width {
            values.truncate(start);
            return Ok((values, true, first_lost));
        }
        if count != width {
            let at = row.get(width).unwrap_or(&first).at;
            fail!(at at; "this row has {count} values, but the joints have {width} channels");
        }
    }
    Ok((values, false, first_lost))
}

fn is_start_of_number(text: &str) -> bool {
    text.parse::<f64>().is_err() && format!("{text}0").parse::<f64>().is_ok()
}

struct Rows<'a> {
    values: &'a [f64],
    width: usize,
    times: Arc<[f32]>,
}

impl Rows<'_> {
    /// Channels replace the parts of `rest` that they name. `None` if the value never leaves it.
    fn vectors(&self, channels: &[Channel], quantity: Quantity, rest: Vec3) -> Option<Curve<Vec3>> {
        let keys = self.values.chunks_exact(self.width).map(|row| {
            let mut key = rest;
            for channel in channels.iter().filter(|channel| channel.quantity == quantity) {
                key[channel.axis] = row[channel.column] as f32;
            }
            key
        });
        if keys.clone().all(|key| key == rest) {
            return None;
        }
        let keys = bridged(&self.times, keys.collect(), Vec3::is_finite)?;
        Curve::new(self.times.clone(), keys, Interpolation::Linear)
    }

    fn rotations(&self, channels: &[Channel]) -> Option<Curve<Quat>> {
        let keys = self.values.chunks_exact(self.width).map(|row| {
            let turns = channels.iter().filter(|channel| channel.quantity == Quantity::Rotation);
            let turn = |channel: &Channel| {
                DQuat::from_axis_angle(DVec3::AXES[channel.axis], row[channel.column].to_radians())
            };
            turns.fold(DQuat::IDENTITY, |outer, channel| outer * turn(channel)).as_quat()
        });
        let (mut keys, mut last) = (bridged(&self.times, keys.collect(), Quat::is_finite)?, Quat::IDENTITY);
        for key in &mut keys {
            last = if key.dot(last) < 0.0 { -*key } else { *key };
            *key = last;
        }
        let moves = keys.iter().any(|&key| key != Quat::IDENTITY);
        moves.then(|| Curve::new(self.times.clone(), keys, Interpolation::Linear)).flatten()
    }
}
