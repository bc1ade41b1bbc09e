//! Who differs between two caches.

use std::collections::BTreeMap;
use std::io::Read;

use glam::DVec3;
use legwork_skeleton::Pose;

use crate::{Error, Reader};

/// About how many points of each actor's way are kept: enough to draw it.
const TRAIL_POINTS: u32 = 64;

/// How an actor of either cache fares in the other.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Verdict {
    /// Every bit of its root and joints is the same in every frame.
    Same,
    /// Some bit is not, or the caches differ in rate, length or origin.
    Changed {
        /// The first frame that differs.
        from: u32,
        /// The furthest that any joint is from its old place in one frame, in metres.
        by: f64,
    },
    /// Only the second has it.
    Added,
    /// Only the first has it.
    Removed,
}

/// One actor of two caches.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// What both call it.
    pub name: String,
    /// What became of it.
    pub verdict: Verdict,
    /// Some places of its root in the world, in order, in the first cache and in the second.
    pub trails: [Vec<DVec3>; 2],
}

/// Compares two caches that are at their starts, a frame at a time. Actors are matched by name: first come those
/// of the `old`, and then those that only the `new` has. An error says which of the two it is in, as 0 or 1.
pub fn diff<R: Read>(old: Reader<R>, new: Reader<R>) -> Result<Vec<Difference>, (usize, Error)> {
    let mut pairs: Vec<_> =
        old.header().actors.iter().zip(0..).map(|(it, at)| (it.name.clone(), [Some(at), None])).collect();
    let known: BTreeMap<&str, usize> =
        old.header().actors.iter().map(|it| it.name.as_str()).zip(0..).collect();
    for (index, actor) in new.header().actors.iter().enumerate() {
        match known.get(actor.name.as_str()) {
            Some(&pair) => pairs[pair].1[1] = Some(index),
            None => pairs.push((actor.name.clone(), [None, Some(index)])),
        }
    }
    let start = |(name, indices): (String, [Option<usize>; 2])| {
        let verdict = match indices {
            [None, _] => Verdict::Added,
            [_, None] => Verdict::Removed,
            _ => Verdict::Same,
        };
        (Difference { name, verdict, trails: Default::default() }, indices)
    };
    let (mut actors, mut readers): (Vec<_>, _) = (pairs.into_iter().map(start).collect(), [old, new]);
    let [first, second] = readers.each_ref().map(|it| (it.header().fps, it.header().origin));
    let (origins, lengths) = ([first.1, second.1], readers.each_ref().map(|it| it.header().frames));
    let mut poses: [Pose; 2] = Default::default();
    for frame in 0..lengths[0].max(lengths[1]) {
        for (side, reader) in readers.iter_mut().enumerate() {
            reader.next_frame().map_err(|fault| (side, fault))?;
        }
        for (actor, indices) in &mut actors {
            let records =
                [0, 1].map(|side| readers[side].record(indices[side]?).filter(|_| frame < lengths[side]));
            for side in (0..2).filter(|&side| {
                frame % lengths[side].div_ceil(TRAIL_POINTS).max(1) == 0 || frame + 1 == lengths[side]
            }) {
                let root = records[side].and_then(|record| record.root());
                actor.trails[side].extend(root.map(|root| origins[side] + root.position.as_dvec3()));
            }
            let [before, after] = records.map(|record| record.map(|record| record.body));
            if indices.contains(&None) || (before == after && first == second) {
                continue;
            }
            let (from, mut by) =
                if let Verdict::Changed { from, by } = actor.verdict { (from, by) } else { (frame, 0.0) };
            if let [Some(old), Some(new)] = [0, 1].map(|side| records[side]?.read(&mut poses[side])) {
                for (a, b) in poses[0].frames.iter().zip(&poses[1].frames) {
                    let shift =
                        ((new * *b).position - (old * *a).position).as_dvec3() + (origins[1] - origins[0]);
                    by = by.max(shift.length());
                }
            }
            actor.verdict = Verdict::Changed { from, by };
        }
    }
    Ok(actors.into_iter().map(|(actor, _)| actor).collect())
}
