//! The snapshot file. docs/guides/snapshots.md describes it.

use std::fmt::Write;
use std::str::FromStr;

use glam::{DQuat, DVec3};

use super::{Row, Sample, Snapshot, Track, WEIGHT_TOLERANCE};

const HEADER: &str = "legwork snapshot";
const FORMAT: u32 = 1;
const LEGEND: &str = "\
# Written by `legwork check --update`. A row holds a joint, its position in metres, its turn from
# rest as x y z w, and the metres it has travelled since the sample before.";

/// A name as it is written: bare if it is one plain word, and otherwise as a JSON string.
pub(crate) fn quoted(name: &str) -> String {
    let is_plain = |letter: char| !letter.is_whitespace() && !letter.is_control() && letter != '"';
    if !name.is_empty() && !name.starts_with('#') && name.chars().all(is_plain) {
        name.to_owned()
    } else {
        serde_json::Value::from(name).to_string()
    }
}

/// The decimals that resolve a tenth of `tolerance`, so that rounding spends little of it.
fn decimals(tolerance: f64) -> usize {
    let finer = std::iter::successors(Some(tolerance * 1.01), |tolerance| Some(tolerance * 10.0));
    finer.take(12).take_while(|&scaled| scaled < 10.0).count()
}

/// With no negative zero, which would make a diff of nothing.
fn fixed(value: f64, decimals: usize) -> String {
    let text = format!("{value:.decimals$}");
    let is_zero = text.bytes().all(|byte| matches!(byte, b'-' | b'0' | b'.'));
    format!("{:>1$}", if is_zero { text.trim_start_matches('-') } else { &text }, decimals + 3)
}

impl Snapshot {
    /// How every snapshot file starts, before its version.
    pub const HEADER: &str = HEADER;

    /// The text of its file.
    pub fn to_text(&self) -> String {
        let Self { frames, fps, digest, .. } = self;
        let mut text = format!("{HEADER} {FORMAT}\n{LEGEND}\nframes {frames} fps {fps} digest {digest}\n");
        for track in &self.tracks {
            let _ = match &track.actor {
                Some(name) => writeln!(text, "\nactor {} {}", quoted(name), track.status),
                None => writeln!(text, "\nothers {}", track.status),
            };
            let [fine, turn] = [track.tolerance.distance, track.tolerance.angle].map(decimals);
            for Sample { frame, digest, rows, shapes } in &track.samples {
                let _ = writeln!(text, "frame {frame} digest {digest} # {:.2} s", *frame as f64 / fps);
                let width = rows.iter().map(|row| quoted(&row.joint).chars().count()).max().unwrap_or(0);
                for Row { joint, position, rotation, travel, .. } in rows {
                    let rotation = if rotation.w < 0.0 { -*rotation } else { *rotation };
                    let position = position.to_array().map(|value| fixed(value, fine)).join(" ");
                    let rotation = rotation.to_array().map(|value| fixed(value, turn)).join(" ");
                    let travel = fixed(*travel, fine.saturating_sub(1));
                    let _ = writeln!(text, " {:width$} {position}  {rotation} {travel}", quoted(joint));
                }
                for (name, weight) in shapes {
                    let _ = writeln!(
                        text,
                        "shape {} {}",
                        quoted(name),
                        fixed(*weight, decimals(WEIGHT_TOLERANCE))
                    );
                }
            }
        }
        text + "\nend\n"
    }

    /// Fails with a line, counted from 1, and what is wrong there.
    pub(crate) fn parse(text: &str) -> Result<Self, (usize, String)> {
        let lines = (1..).zip(text.lines().map(str::trim));
        let mut lines = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
        let mut last = 1;
        let mut next = || {
            let found =
                lines.next().ok_or((last, "the snapshot is cut short: it has no `end`".to_owned()))?;
            last = found.0;
            Ok(found)
        };
        let (number, line) = next()?;
        version(line).map_err(|cause| (number, cause))?;
        let (number, line) = next()?;
        let mut snapshot = run(Words(line)).map_err(|cause| (number, cause))?;
        loop {
            match next()? {
                (_, "end") => break,
                (number, line) => snapshot.add(line).map_err(|cause| (number, cause))?,
            }
        }
        lines.next().map_or(Ok(snapshot), |(number, _)| Err((number, "nothing may follow `end`".into())))
    }

    fn add(&mut self, line: &str) -> Result<(), String> {
        if ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|marker| line.starts_with(marker)) {
            return Err("the snapshot holds a merge conflict".into());
        }
        let mut words = Words(line);
        let first = words.name()?;
        // Indentation is for readers, and a joint may be called `frame`: a row is known by its numbers.
        let is_row =
            words.0.split_whitespace().take(3).filter(|word| word.parse::<f64>().is_ok()).count() == 3;
        match &*first {
            "actor" | "others" if !is_row => {
                let actor = (first == "actor").then(|| words.name()).transpose()?;
                self.tracks.push(Track { actor, status: words.0.trim().to_owned(), ..Track::default() });
            }
            "frame" if !is_row => {
                let (frame, digest) = (words.number()?, words.after("digest")?.name()?);
                let track = self.tracks.last_mut().ok_or("a frame comes before any actor")?;
                track.samples.push(Sample { frame, digest, ..Sample::default() });
            }
            "shape" if !is_row => {
                let sample = self.tracks.last_mut().and_then(|track| track.samples.last_mut());
                sample.ok_or("a shape comes before any frame")?.shapes.push((words.name()?, words.number()?));
            }
            _ => {
                let mut numbers = [0.0; 8];
                numbers.iter_mut().try_for_each(|number| words.number().map(|value| *number = value))?;
                if !words.0.trim().is_empty() {
                    return Err("a row holds a joint and eight numbers, and this has more".into());
                }
                let (position, rotation) = (DVec3::from_slice(&numbers), DQuat::from_slice(&numbers[3..]));
                let sample = self.tracks.last_mut().and_then(|track| track.samples.last_mut());
                let row = Row { joint: first, position, rotation, travel: numbers[7], distance: None };
                sample.ok_or("a row comes before any frame")?.rows.push(row);
            }
        }
        Ok(())
    }
}

fn version(line: &str) -> Result<(), String> {
    match line.strip_prefix(HEADER).and_then(|version| version.trim().parse::<u32>().ok()) {
        Some(FORMAT) => Ok(()),
        Some(other) => Err(format!(
            "this is a snapshot of format {other}, but only format {FORMAT} can be read; use a newer legwork"
        )),
        None => Err(format!("a snapshot starts with `{HEADER} {FORMAT}`")),
    }
}

fn run(mut words: Words<'_>) -> Result<Snapshot, String> {
    let (frames, fps) = (words.after("frames")?.number()?, words.after("fps")?.number()?);
    Ok(Snapshot { frames, fps, digest: words.after("digest")?.name()?, tracks: Vec::new() })
}

/// What is left of a line.
struct Words<'a>(&'a str);

impl<'a> Words<'a> {
    fn word(&mut self) -> Option<&'a str> {
        let rest = self.0.trim_start();
        let (word, rest) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
        self.0 = rest;
        Some(word).filter(|word| !word.is_empty())
    }

    fn after(&mut self, key: &str) -> Result<&mut Self, String> {
        if self.word() == Some(key) { Ok(self) } else { Err(format!("`{key}` is missing from this line")) }
    }

    fn number<T: FromStr>(&mut self) -> Result<T, String> {
        let word = self.word().ok_or("a number is missing from this line")?;
        word.parse().map_err(|_| format!("`{word:.40}` is not the number that belongs here"))
    }

    fn name(&mut self) -> Result<String, String> {
        let rest = self.0.trim_start();
        if !rest.starts_with('"') {
            return Ok(self.word().ok_or("this line ends too soon")?.to_owned());
        }
        let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<String>();
        let name = strings.next().and_then(Result::ok).ok_or("a name in quotes is not closed")?;
        self.0 = &rest[strings.byte_offset()..];
        Ok(name)
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Tolerance, compare};
    use super::*;

    fn snapshot(names: &[&str]) -> Snapshot {
        let row = |name: &&str| Row {
            joint: (*name).into(),
            position: DVec3::new(1.5, -2.0, 0.0),
            ..Row::default()
        };
        let sample = Sample {
            frame: 30,
            digest: "ab".into(),
            rows: names.iter().map(row).collect(),
            shapes: names.iter().map(|&name| (name.into(), 0.25)).collect(),
        };
        let track = |actor: Option<&&str>| Track {
            actor: actor.map(|&name| name.into()),
            status: "3 moving".into(),
            samples: vec![sample.clone()],
            tolerance: Tolerance { distance: 0.001, angle: 0.002 },
        };
        let tracks = names.iter().map(Some).chain([None]).map(track).collect();
        Snapshot { frames: 31, fps: 29.97, digest: "cd".into(), tracks }
    }

    #[test]
    fn any_name_survives_the_file() {
        let names = [
            "hip",
            "",
            "left foot",
            "\"",
            "#1",
            "a\nb\u{2028}",
            "frame",
            "actor",
            "end",
            "others",
            "shape",
            "7",
            "足",
        ];
        let mut written = snapshot(&names);
        let read = Snapshot::parse(&written.to_text()).unwrap();
        written.tracks.iter_mut().for_each(|track| track.tolerance = Tolerance::default());
        assert_eq!(read, written);
    }

    #[test]
    fn a_negative_zero_and_a_negated_turn_are_written_as_the_plain_ones() {
        let (plain, mut other) = (snapshot(&["hip"]), snapshot(&["hip"]));
        let row = &mut other.tracks[0].samples[0].rows[0];
        (row.position.z, row.rotation) = (-1e-9, -row.rotation);
        assert_eq!(other.to_text(), plain.to_text());
    }

    #[test]
    fn every_cut_is_refused_and_no_damage_panics() {
        let (whole, mut random) = (snapshot(&["hip", "left foot"]), fastrand::Rng::with_seed(1));
        let text = whole.to_text();
        assert!((0..text.trim_end().len()).all(|cut| Snapshot::parse(&text[..cut]).is_err()));
        for _ in 0..5000 {
            let mut bytes = text.clone().into_bytes();
            for _ in 0..random.usize(1..4) {
                let at = random.usize(..bytes.len());
                bytes[at] = if random.bool() { random.u8(..) } else { bytes[random.usize(..bytes.len())] };
            }
            match Snapshot::parse(&String::from_utf8_lossy(&bytes)) {
                Ok(damaged) => drop(compare(&damaged, &whole)),
                Err((line, cause)) => assert!(line > 0 && !cause.is_empty()),
            }
        }
    }
}
