//! Motions keyed by hand: goals per channel, in TOML.

#![allow(const_item_mutation, reason = "schemars applies a rule through `&mut`, and none changes itself")]

mod channels;
mod curve;
mod shapes;

use std::collections::BTreeSet;

use glam::Vec3;
use legwork_skeleton::{Frame, LimbKind, NodeKind, Side};
use legwork_toml::rules::Number;
use legwork_toml::{Diagnostic, Faults, Format, Located, Source};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::channel::STANDING;
use crate::text::{ANGLE, FORMAT, OFFSET, turn_of};
use crate::{Motion, TextError};
use curve::Curve;

static KEYED_MOTION: Format<Document> = Format::new("a keyed motion");

/// In frames a second: fine enough that a quick wave shows no corners.
const DEFAULT_RATE: f32 = 60.0;
/// Frames times channels, which bounds the memory that a short text can ask for.
const MOST_CHANNEL_FRAMES: usize = 2_000_000;
const TIME: Number = Number(0.0, 3600.0, "seconds");
/// In limb lengths: no limb stretches further.
const LONGEST_REACH: f64 = 4.0;
type KnownLimb = (&'static str, NodeKind, Side);
const NAMES: [KnownLimb; 10] = [
    ("pelvis", NodeKind::Pelvis, Side::Centre),
    ("spine", NodeKind::Spine, Side::Centre),
    ("head", NodeKind::Limb(LimbKind::Head), Side::Centre),
    ("tail", NodeKind::Limb(LimbKind::Tail), Side::Centre),
    ("left_arm", NodeKind::Limb(LimbKind::Arm), Side::Left),
    ("right_arm", NodeKind::Limb(LimbKind::Arm), Side::Right),
    ("left_leg", NodeKind::Limb(LimbKind::Leg), Side::Left),
    ("right_leg", NodeKind::Limb(LimbKind::Leg), Side::Right),
    ("left_wing", NodeKind::Limb(LimbKind::Wing), Side::Left),
    ("right_wing", NodeKind::Limb(LimbKind::Wing), Side::Right),
];

#[derive(Deserialize, JsonSchema)]
#[schemars(title = "the top level, above the first table")]
struct Document {
    #[serde(rename = "format")]
    #[schemars(extend("const" = FORMAT))]
    _format: u32,
    name: Option<String>,
    #[schemars(transform = Number(1.0, 1000.0, "frames a second"), extend("default" = DEFAULT_RATE))]
    rate: f32,
    #[schemars(transform = TIME)]
    duration: Option<Located<f32>>,
    #[serde(default)]
    channel: Vec<WrittenChannel>,
    #[serde(default)]
    shape: Vec<shapes::WrittenShape>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(title = "[[channel]]")]
struct WrittenChannel {
    name: Located<String>,
    keys: Vec<WrittenKey>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(title = "a channel's `keys`")]
struct WrittenKey {
    #[schemars(transform = TIME)]
    time: Located<f32>,
    #[schemars(transform = Number(-LONGEST_REACH, LONGEST_REACH, "limb lengths"))]
    reach: Option<[f32; 3]>,
    #[schemars(transform = OFFSET)]
    elbow: Option<[f32; 3]>,
    #[schemars(transform = OFFSET)]
    offset: Option<[f32; 3]>,
    #[schemars(transform = ANGLE)]
    rotate: Option<[f32; 3]>,
    #[schemars(transform = ANGLE)]
    twist: Option<f32>,
    #[schemars(transform = Number(0.1, LONGEST_REACH, "limb lengths"))]
    stretch: Option<f32>,
}

/// One channel's goals over time. A curve with no keys is a goal that was never given.
#[derive(Default)]
struct Goals {
    reach: Curve,
    elbow: Curve,
    offset: Curve,
    /// In degrees.
    rotate: Curve,
    /// In degrees, along x, as are the two below.
    twist: Curve,
    stretch: Curve,
    weight: Curve,
}

impl Motion {
    /// Reads a motion keyed by hand. Its goals are in limb lengths and name no joints, so it plays on
    /// any body; [`Mapping::stand_ins`](crate::Mapping::stand_ins) says what takes a missing arm's part.
    /// `source` is the text, or a [`Source`], whose faults then name its file.
    ///
    /// ```
    /// let wave = legwork_motion::Motion::from_keys(r#"
    ///     format = 1
    ///     [[channel]]
    ///     name = "right_arm"
    ///     keys = [{ time = 0 }, { time = 0.5, reach = [-0.5, 0.5, 0.3] }, { time = 1 }]
    /// "#)?;
    /// assert_eq!(wave.duration(), 1.0);
    /// # Ok::<(), legwork_motion::TextError>(())
    /// ```
    pub fn from_keys(source: impl Into<Source>) -> Result<Self, TextError> {
        let source = source.into();
        KEYED_MOTION.read_then(&source, |document, faults| Self::keyed(document, &source, faults))
    }

    fn keyed(document: Document, source: &Source, faults: &mut Faults) -> Option<Self> {
        // What seems to be missing may be there under a misspelt key.
        let is_whole = faults.is_empty();
        let (mut parts, mut seen) = (Vec::new(), BTreeSet::new());
        for written @ WrittenChannel { name, keys } in &document.channel {
            check_order(name, keys.iter().map(|key| &key.time), faults);
            let Some((known, number)) = limb_named(name, faults) else { continue };
            if !seen.insert((known.0, number)) {
                faults.add(keyed_twice(name));
            }
            parts.push((name.as_str(), (known.1, known.2), goals(written, known.1, is_whole, faults)));
        }
        let weights = shapes::curves(&document.shape, faults);
        let times = document.channel.iter().flat_map(|channel| &channel.keys).map(|key| &key.time);
        let times = times.chain(document.shape.iter().flat_map(shapes::WrittenShape::times));
        let Some(last) = times.max_by(|a, b| a.total_cmp(b)) else {
            let fault = Diagnostic::new(&source.line(1), "a keyed motion needs a [[channel]] or a [[shape]]");
            faults.extend(faults.is_empty().then_some(fault));
            return None;
        };
        let end = document.duration.as_ref().unwrap_or(last);
        if end.value < last.value {
            faults.refuse::<()>(
                &end.span,
                "`duration` ends before the last key",
                format!("give at least {last}"),
            );
        }
        let (duration, wanted_rate) = (end.value, document.rate);
        let steps = (duration * wanted_rate).round() as usize;
        let count = parts.len() + weights.len();
        if steps * count > MOST_CHANNEL_FRAMES {
            let cause =
                format!("{count} channels times {steps} frames are over the limit of {MOST_CHANNEL_FRAMES}");
            return faults.refuse(&last.span, cause, "lower the `rate`");
        }
        if !faults.is_empty() {
            return None;
        }
        // The last key must fall on a frame, or a loop would not close.
        let rate = if steps > 0 { steps as f32 / duration } else { wanted_rate };
        let times: Vec<f32> = (0..=steps).map(|frame| frame as f32 / rate).collect();

        let pelvis = parts.iter().find(|part| part.1.0 == NodeKind::Pelvis).map(|part| &part.2);
        let hips_at = |&time: &f32| {
            pelvis.map_or(Frame::IDENTITY, |goals| {
                Frame::new(goals.offset.at(time, Vec3::ZERO), turn_of(goals.rotate.at(time, Vec3::ZERO)))
            })
        };
        let hips = times.iter().map(hips_at).collect();
        if parts.iter().any(|part| matches!(part.1.0, NodeKind::Pelvis | NodeKind::Spine)) {
            parts.push((STANDING, (NodeKind::Limb(LimbKind::Leg), Side::Centre), Goals::default()));
        }
        let channels =
            parts.iter().map(|(name, limb, goals)| channels::build(name, limb.0, limb.1, goals, &times));
        Some(Self {
            channels: channels.collect(),
            name: document.name.unwrap_or_else(|| "keyed".to_owned()),
            rate,
            start: Frame::IDENTITY,
            travel: vec![Frame::IDENTITY; times.len()],
            hips,
            rest_hips: Vec3::ZERO,
            loose: Vec::new(),
            shapes: shapes::channels(&document.shape, &weights, &times),
            findings: Vec::new(),
            keyed: true,
        })
    }
}

/// The limb, and its number from the front, that a name such as `left_leg_2` gives.
fn limb_named(written: &Located<String>, faults: &mut Faults) -> Option<(KnownLimb, usize)> {
    let name = written.as_str();
    let numbered = name.rsplit_once('_').and_then(|(stem, number)| Some((stem, number.parse().ok()?)));
    let (stem, number) = numbered.unwrap_or((name, 1));
    let is_counted = |kind: NodeKind| number == 1 || (number > 1 && matches!(kind, NodeKind::Limb(_)));
    let known = NAMES.iter().find(|known| known.0 == stem && is_counted(known.1));
    known
        .map(|&known| (known, number))
        .or_else(|| faults.unknown("no limb is named", written, NAMES.map(|known| known.0)))
}

fn keyed_twice(name: &Located<String>) -> Diagnostic {
    Diagnostic::new(&name.span, format!("`{name}` is keyed twice")).with_help("put all its keys in one list")
}

/// Checks that the channel or shape of this name has keys, and that their times rise.
fn check_order<'a>(
    name: &Located<String>,
    mut times: impl Iterator<Item = &'a Located<f32>>,
    faults: &mut Faults,
) {
    let Some(mut before) = times.next() else {
        let fault = Diagnostic::new(&name.span, format!("`{name}` has no keys"));
        return faults.extend((!faults.has_gaps()).then_some(fault));
    };
    for time in times {
        if time.value <= std::mem::replace(&mut before, time).value {
            faults.add(Diagnostic::new(&time.span, "each key's `time` must be later than the one before"));
        }
    }
}

fn goals(written: &WrittenChannel, kind: NodeKind, is_whole: bool, faults: &mut Faults) -> Goals {
    let name = &written.name;
    let allowed: &[&str] = match kind {
        NodeKind::Pelvis => &["offset", "rotate"],
        NodeKind::Limb(LimbKind::Leg) => &["offset"],
        NodeKind::Limb(LimbKind::Arm | LimbKind::Wing) => &["reach", "elbow", "rotate", "twist", "stretch"],
        _ => &["rotate", "stretch"],
    };
    let mut goals = Goals::default();
    for key in &written.keys {
        let given = [
            ("reach", key.reach.map(Vec3::from), &mut goals.reach, None),
            ("elbow", key.elbow.map(Vec3::from), &mut goals.elbow, None),
            ("offset", key.offset.map(Vec3::from), &mut goals.offset, Some(0.0)),
            ("rotate", key.rotate.map(Vec3::from), &mut goals.rotate, Some(0.0)),
            ("twist", key.twist.map(Vec3::splat), &mut goals.twist, Some(0.0)),
            ("stretch", key.stretch.map(Vec3::splat), &mut goals.stretch, Some(1.0)),
        ];
        let rests = given.iter().all(|goal| goal.1.is_none());
        for (goal, value, curve, at_rest) in given {
            if value.is_some() && !allowed.contains(&goal) {
                let help = format!("it takes only `{}`", allowed.join("`, `"));
                faults.refuse::<()>(&key.time.span, format!("`{name}` takes no `{goal}`"), help);
            }
            if let Some(value) = value.or(at_rest.filter(|_| rests).map(Vec3::splat)) {
                curve.push(*key.time, value);
            }
        }
        goals.weight.push(*key.time, if rests { Vec3::ZERO } else { Vec3::ONE });
    }
    if is_whole && !written.keys.is_empty() && allowed.contains(&"reach") && goals.reach.is_empty() {
        faults.add(Diagnostic::new(&name.span, format!("`{name}` needs a `reach` in at least one key")));
    }
    goals
}
