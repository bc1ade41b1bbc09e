//! How a run differs from its snapshot.

use std::collections::BTreeMap;

use glam::DQuat;

use super::data::CENTRE;
use super::{Row, Sample, Snapshot, Tolerance, Track, WEIGHT_TOLERANCE, quoted};

/// A joint's travel may change by this many times the distance allowed, since it adds up many frames.
const TRAVEL_SLACK: f64 = 10.0;
/// In the order of the worst, an angle counts this much of its excess: a short bone turns far and shows little.
const ANGLE_WEIGHT: f64 = 0.25;
/// The most names in one line of a message.
const MOST_NAMED: usize = 5;

#[derive(Default)]
pub(crate) struct Comparison<'a> {
    /// What is in one and not the other, or ended differently.
    pub mismatches: Vec<String>,
    /// Joints that are out of place at a sample, worst first.
    pub poses: Vec<Offset<'a>>,
    /// Joints that are in place at a sample but came by another way, worst first.
    pub ways: Vec<Offset<'a>>,
    /// For each track with any, the first and last frame of the samples' spans whose digests changed.
    pub redigested: Vec<(&'a Track, Vec<[usize; 2]>)>,
    /// How many rows were compared.
    pub rows: usize,
    /// Whether the snapshot has only the centre of the actors that are not written out.
    pub lacks_others: bool,
}

/// One joint at one sample.
pub(crate) struct Offset<'a> {
    /// Of the run.
    pub track: &'a Track,
    /// Of the snapshot.
    pub sample: &'a Sample,
    /// The frame of the sample before, or 0.
    pub since: usize,
    pub old: &'a Row,
    pub new: &'a Row,
    /// The change over its tolerance; infinite where there is no number.
    excess: f64,
}

impl Offset<'_> {
    pub fn distance(&self) -> f64 {
        self.old.position.distance(self.new.position)
    }

    pub fn angle(&self) -> f64 {
        angle_between(self.old.rotation, self.new.rotation)
    }
}

/// From the sine of the half angle, since its cosine cannot tell small turns apart.
fn angle_between(a: DQuat, b: DQuat) -> f64 {
    let turn = (a.conjugate() * b).normalize();
    2.0 * libm::atan2(turn.xyz().length(), turn.w.abs())
}

/// The tolerances are those of `new`.
pub(crate) fn compare<'a>(old: &'a Snapshot, new: &'a Snapshot) -> Comparison<'a> {
    let mut found = Comparison::default();
    if (old.frames, old.fps) != (new.frames, new.fps) {
        let [old, new] = [old, new].map(|run| format!("{} frames at {} fps", run.frames, run.fps));
        found.mismatches.push(format!("the run has {new}, and the snapshot {old}"));
        return found;
    }
    let tracks = pair(&old.tracks, &new.tracks, Track::label, "actors", &mut found.mismatches);
    for (before, now) in tracks {
        found.add_track(before, now, new.fps);
    }
    found.mismatches.dedup();
    for offsets in [&mut found.poses, &mut found.ways] {
        offsets.sort_by(|a, b| b.excess.total_cmp(&a.excess));
    }
    found
}

impl<'a> Comparison<'a> {
    /// Whether everything is within tolerance.
    pub fn is_close(&self) -> bool {
        self.mismatches.is_empty() && self.poses.is_empty() && self.ways.is_empty()
    }

    fn add_track(&mut self, old: &'a Track, track: &'a Track, fps: f64) {
        let label = track.label();
        if old.status != track.status {
            self.mismatches
                .push(format!("{label} ends {}, and in the snapshot {}", track.status, old.status));
        }
        let frame = |sample: &Sample| sample.frame.to_string();
        let samples = pair(&old.samples, &track.samples, frame, "sampled frames", &mut self.mismatches);
        // Travel and digests cover the time since the sample before, so they compare only if all times do.
        let spans_agree = samples.len() == old.samples.len().max(track.samples.len());
        let (mut since, mut spans) = (0, Vec::<[usize; 2]>::new());
        for (sample, now) in samples {
            let (joint, what) = (|row: &Row| quoted(&row.joint), format!("joints of {label}"));
            let is_centre_only =
                track.actor.is_none() && matches!(&sample.rows[..], [only] if only.joint == CENTRE);
            let (rows, shapes) = match now.rows.get(..1).filter(|_| is_centre_only) {
                Some(centre) => (centre, &[][..]),
                None => (&now.rows[..], &now.shapes[..]),
            };
            self.lacks_others |= is_centre_only;
            for (old, new) in pair(&sample.rows, rows, joint, &what, &mut self.mismatches) {
                self.add_row(Offset { track, sample, since, old, new, excess: 0.0 }, spans_agree);
            }
            let (name, what) = (|shape: &(String, f64)| quoted(&shape.0), format!("shapes of {label}"));
            let shapes = pair(&sample.shapes, shapes, name, &what, &mut self.mismatches);
            let changes = shapes.into_iter().map(|(old, new)| ((old.1 - new.1).abs(), old.1, new));
            let changed = changes.filter(|(change, ..)| change.total_cmp(&WEIGHT_TOLERANCE).is_gt());
            if let Some((_, old, new)) = changed.max_by(|a, b| a.0.total_cmp(&b.0)) {
                let (shape, weight, time) = (name(new), new.1, now.frame as f64 / fps);
                self.mismatches.push(format!(
                    "shape {shape} of {label} weighs {weight:.3} at {time:.2} s, and in the snapshot {old:.3}"
                ));
            }
            match spans.last_mut() {
                _ if !spans_agree || sample.digest == now.digest => {}
                Some([_, last]) if *last == since => *last = now.frame,
                _ => spans.push([since, now.frame]),
            }
            since = now.frame;
        }
        self.redigested.extend((!spans.is_empty()).then_some((track, spans)));
    }

    fn add_row(&mut self, offset: Offset<'a>, spans_agree: bool) {
        let (Tolerance { distance, angle }, Offset { old, new, .. }) = (offset.track.tolerance, &offset);
        let distance = new.distance.unwrap_or(distance);
        let is_sound = old.is_finite() && new.is_finite() && offset.angle().is_finite();
        let [moved, turned] = if is_sound {
            [offset.distance() / distance, offset.angle() / angle]
        } else {
            [f64::INFINITY; 2]
        };
        let way = (old.travel - new.travel).abs() / (distance * TRAVEL_SLACK);
        self.rows += 1;
        if moved.max(turned) > 1.0 {
            self.poses.push(Offset { excess: moved.max(turned * ANGLE_WEIGHT), ..offset });
        } else if way > 1.0 && spans_agree {
            self.ways.push(Offset { excess: way, ..offset });
        }
    }
}

/// The items that both lists have, in the order of `new`. Those that only one has are noted.
fn pair<'a, T>(
    old: &'a [T],
    new: &'a [T],
    key: impl Fn(&T) -> String,
    what: &str,
    notes: &mut Vec<String>,
) -> Vec<(&'a T, &'a T)> {
    let mut waiting = BTreeMap::<String, Vec<&T>>::new();
    old.iter().rev().for_each(|item| waiting.entry(key(item)).or_default().push(item));
    let (mut pairs, mut added) = (Vec::new(), Vec::new());
    for item in new {
        match waiting.get_mut(&key(item)).and_then(Vec::pop) {
            Some(partner) => pairs.push((partner, item)),
            None => added.push(key(item)),
        }
    }
    let removed = waiting.into_values().flatten().map(&key).collect();
    for (names, place) in [(added, "the run"), (removed, "the snapshot")] {
        let more = names.len().saturating_sub(MOST_NAMED);
        let rest = if more > 0 { format!(" and {more} more") } else { String::new() };
        let note = format!("{what} only in {place}: {}{rest}", names[..names.len() - more].join(", "));
        if !names.is_empty() && !notes.contains(&note) {
            notes.push(note);
        }
    }
    pairs
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;

    fn snapshot(edit: impl Fn(&mut Row)) -> Snapshot {
        let mut row = Row { joint: "hip".into(), rotation: DQuat::from_rotation_y(3.0), ..Row::default() };
        edit(&mut row);
        let samples = vec![Sample { frame: 1, rows: vec![row], ..Sample::default() }];
        let tolerance = Tolerance { distance: 1e-3, angle: 1e-5 };
        Snapshot { tracks: vec![Track { samples, tolerance, ..Track::default() }], ..Snapshot::default() }
    }

    fn is_close(old: impl Fn(&mut Row), new: impl Fn(&mut Row)) -> bool {
        compare(&snapshot(old), &snapshot(new)).is_close()
    }

    #[test]
    fn either_side_of_zero_and_either_sign_of_a_turn_are_equal() {
        assert!(is_close(|row| row.position.x = 1e-9, |row| row.position.x = -1e-9));
        assert!(is_close(|_| {}, |row| row.rotation = -row.rotation));
    }

    #[test]
    fn what_is_not_a_number_differs_even_from_itself() {
        let edits: [fn(&mut Row); 4] = [
            |row| row.position.y = f64::NAN,
            |row| row.rotation.x = f64::NAN,
            |row| row.travel = f64::NAN,
            |row| row.rotation = DQuat::from_array([0.0; 4]),
        ];
        for edit in edits {
            assert!(!is_close(edit, edit) && !is_close(edit, |_| {}) && !is_close(|_| {}, edit));
        }
    }

    #[test]
    fn a_blend_shape_is_compared_by_its_weight() {
        let smiling = |weight: f64| {
            let mut snapshot = snapshot(|_| {});
            snapshot.tracks[0].samples[0].shapes.push(("face/smile".into(), weight));
            snapshot
        };
        assert!(compare(&smiling(0.5), &smiling(0.5009)).is_close());
        for weight in [0.502, f64::NAN] {
            assert!(compare(&smiling(0.5), &smiling(weight)).mismatches[0].contains("face/smile"));
        }
    }

    #[test]
    fn the_tolerances_are_a_distance_and_an_angle() {
        assert!(is_close(|_| {}, |row| row.position = DVec3::splat(0.00057)));
        assert!(!is_close(|_| {}, |row| row.position = DVec3::splat(0.00058)));
        assert!(is_close(|_| {}, |row| row.rotation *= DQuat::from_rotation_x(0.9e-5)));
        assert!(!is_close(|_| {}, |row| row.rotation *= DQuat::from_rotation_x(1.1e-5)));
    }
}
