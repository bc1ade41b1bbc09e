//! A comparison in words.

use std::collections::BTreeSet;

use super::{Comparison, Offset, Snapshot, length, quoted};

/// The most joints or actors in one list. A body that has moved takes all its joints along.
const MOST_LISTED: usize = 6;

/// A summary and its details; `None` if nothing differs.
pub(super) fn describe(
    comparison: &Comparison<'_>,
    old: &Snapshot,
    new: &Snapshot,
) -> Option<(String, Vec<String>)> {
    let Comparison { mismatches, poses, ways, redigested, rows, lacks_others } = comparison;
    let time = |frame: usize| format!("{:.2}", frame as f64 / new.fps);
    let mut details = mismatches.clone();
    let summary = if let Some(first) = poses.iter().min_by_key(|offset| offset.sample.frame) {
        let row = |offset: &Offset<'_>| {
            let degrees = offset.angle().to_degrees();
            [format!("{} s", time(offset.sample.frame)), length(offset.distance()), format!("{degrees:.2}°")]
        };
        details.extend(table(poses, ["time", "moved", "turned"], row));
        let (actor, joint, [when, moved, turned]) =
            (first.track.label(), quoted(&first.new.joint), row(first));
        let (distance, angle) = (
            length(first.new.distance.unwrap_or(first.track.tolerance.distance)),
            first.track.tolerance.angle.to_degrees(),
        );
        details.push(format!("it shows first at {when}, most in {joint} of {actor}: {moved} and {turned}"));
        details.push(format!("{actor} is allowed {distance} and {angle:.2}°"));
        format!("{} of {rows} sampled joints are out of place", poses.len())
    } else if !ways.is_empty() {
        let row = |Offset { sample, since, old, new, .. }: &Offset<'_>| {
            [format!("{} to {} s", time(*since), time(sample.frame)), length(new.travel), length(old.travel)]
        };
        details.extend(table(ways, ["time", "travelled", "before"], row));
        "the samples agree, but the frames between them changed".to_owned()
    } else if !mismatches.is_empty() {
        "it does not match its snapshot".to_owned()
    } else if old.digest != new.digest || !redigested.is_empty() {
        "the samples are within tolerance, but the digest says that frames changed".to_owned()
    } else {
        return None;
    };
    for (track, spans) in redigested.iter().take(MOST_LISTED) {
        let spans: Vec<_> =
            spans.iter().map(|&[from, to]| format!("{} and {} s", time(from), time(to))).collect();
        details.push(format!("frames of {} changed between {}", track.label(), spans.join(", and ")));
    }
    if *lacks_others {
        details.push(
            "the snapshot has only the centre of (others); once updated, it guards each of them".into(),
        );
    }
    Some((summary, details))
}

/// The worst sample of each of the worst joints, in columns.
fn table(
    offsets: &[Offset<'_>],
    titles: [&str; 3],
    cells: impl Fn(&Offset<'_>) -> [String; 3],
) -> Vec<String> {
    let mut seen = BTreeSet::new();
    let worst: Vec<_> =
        offsets.iter().filter(|offset| seen.insert((&offset.track.actor, &offset.new.joint))).collect();
    let row = |offset: &&Offset<'_>| {
        let [first, second, third] = cells(offset);
        [offset.track.label(), quoted(&offset.new.joint), first, second, third]
    };
    let head = ["actor", "joint", titles[0], titles[1], titles[2]].map(String::from);
    let rows: Vec<_> = [head].into_iter().chain(worst.iter().take(MOST_LISTED).map(row)).collect();
    let [a, b, c, d, e] =
        [0, 1, 2, 3, 4].map(|column| rows.iter().map(|row| row[column].chars().count()).fold(0, usize::max));
    let lines = rows.iter().map(|[actor, joint, time, first, second]| {
        format!("{actor:a$}  {joint:b$}  {time:>c$}  {first:>d$}  {second:>e$}")
    });
    let more = worst.len().saturating_sub(MOST_LISTED);
    lines.chain((more > 0).then(|| format!("and {more} more, by less"))).collect()
}
