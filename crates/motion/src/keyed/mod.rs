//! Motions keyed by hand: goals per channel, in TOML.

mod channels;
mod curve;
mod shapes;

use glam::Vec3;
use legwork_skeleton::{Frame, LimbKind, NodeKind, Side};
use serde::Deserialize;
use toml::Spanned;

use crate::Motion;
use crate::bind::FARTHEST_OFFSET;
use crate::channel::STANDING;
use crate::text::{ANGLES, Text, TextError, Triple, all, both, choices, turn_of};
use curve::Curve;

/// In frames a second: fine enough that a quick wave shows no corners.
const DEFAULT_RATE: f32 = 60.0;
/// Frames times channels, which bounds the memory that a short text can ask for.
const MOST_CHANNEL_FRAMES: usize = 2_000_000;
/// In seconds.
const TIMES: std::ops::RangeInclusive<f32> = 0.0..=3600.0;
/// In limb lengths: no limb stretches further.
const LONGEST_REACH: f32 = 4.0;
const NAMES: [(&str, NodeKind, Side); 10] = [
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

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    #[serde(rename = "format")]
    _format: u32,
    name: Option<String>,
    rate: Option<Spanned<f32>>,
    duration: Option<Spanned<f32>>,
    #[serde(default)]
    channel: Vec<WrittenChannel>,
    #[serde(default)]
    shape: Vec<shapes::WrittenShape>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenChannel {
    name: Spanned<String>,
    keys: Vec<WrittenKey>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenKey {
    time: Spanned<f32>,
    reach: Option<Triple>,
    elbow: Option<Triple>,
    offset: Option<Triple>,
    rotate: Option<Triple>,
    twist: Option<Spanned<f32>>,
    stretch: Option<Spanned<f32>>,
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
    pub fn from_keys(text: &str) -> Result<Self, TextError> {
        let (text, document): (_, Document) = Text::parse(text, "a keyed motion")?;
        let mut keyed = Vec::new();
        let parts = all(document.channel.iter().map(|written| {
            let (name, limb) = (written.name.get_ref().as_str(), limb_named(&text, &written.name)?);
            if keyed.contains(&limb) {
                return Err(text.fault(&written.name, format!("`{name}` is keyed twice")));
            }
            keyed.push(limb);
            Ok((name, limb, goals(&text, written, limb.0)?))
        }));
        let wanted_rate = text.number("rate", &document.rate, 1.0..=1000.0);
        let (wanted_rate, (mut parts, weights)) =
            both(wanted_rate, both(parts, shapes::curves(&text, &document.shape)))?;
        let times = document.channel.iter().flat_map(|channel| &channel.keys).map(|key| &key.time);
        let times = times.chain(document.shape.iter().flat_map(shapes::WrittenShape::times));
        let Some(last) = times.max_by(|a, b| a.get_ref().total_cmp(b.get_ref())) else {
            return Err(text.fault_at(0, "a keyed motion needs a [[channel]] or a [[shape]]"));
        };
        let duration = text.number("duration", &document.duration, *last.get_ref()..=*TIMES.end())?;
        let duration = duration.unwrap_or(*last.get_ref());
        let wanted_rate = wanted_rate.unwrap_or(DEFAULT_RATE);
        let steps = (duration * wanted_rate).round() as usize;
        let count = parts.len() + weights.len();
        if steps * count > MOST_CHANNEL_FRAMES {
            let cause =
                format!("{count} channels times {steps} frames are over the limit of {MOST_CHANNEL_FRAMES}");
            return Err(text.fault(last, format!("{cause}; lower the `rate`")));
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
            parts.push((STANDING, (NodeKind::Limb(LimbKind::Leg), Side::Centre, 0), Goals::default()));
        }
        let channels =
            parts.iter().map(|(name, limb, goals)| channels::build(name, limb.0, limb.1, goals, &times));
        Ok(Self {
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

/// The kind, the side and the number from the front that a name such as `left_leg_2` gives.
fn limb_named(text: &Text, written: &Spanned<String>) -> Result<(NodeKind, Side, usize), TextError> {
    let name = written.get_ref().as_str();
    let numbered = name.rsplit_once('_').and_then(|(stem, number)| Some((stem, number.parse().ok()?)));
    let (stem, number) = numbered.unwrap_or((name, 1));
    let is_counted = |kind: NodeKind| number == 1 || (number > 1 && matches!(kind, NodeKind::Limb(_)));
    let known = NAMES.iter().find(|known| known.0 == stem && is_counted(known.1));
    known.map(|known| (known.1, known.2, number)).ok_or_else(|| {
        text.fault(
            written,
            format!("no limb is named `{name}`{}", choices(name, &NAMES.map(|known| known.0))),
        )
    })
}

fn goals(text: &Text, written: &WrittenChannel, kind: NodeKind) -> Result<Goals, TextError> {
    let name = written.name.get_ref();
    let allowed: &[&str] = match kind {
        NodeKind::Pelvis => &["offset", "rotate"],
        NodeKind::Limb(LimbKind::Leg) => &["offset"],
        NodeKind::Limb(LimbKind::Arm | LimbKind::Wing) => &["reach", "elbow", "rotate", "twist", "stretch"],
        _ => &["rotate", "stretch"],
    };
    let (mut goals, mut before) = (Goals::default(), None);
    all(written.keys.iter().map(|key| {
        let time = text.number("time", &Some(key.time.clone()), TIMES)?.unwrap_or(0.0);
        if before.replace(time).is_some_and(|before| time <= before) {
            return Err(text.fault(&key.time, "each key's `time` must be later than the one before"));
        }
        let given = [
            ("reach", text.triple("reach", &key.reach, LONGEST_REACH)?, &mut goals.reach, None),
            ("elbow", text.triple("elbow", &key.elbow, FARTHEST_OFFSET)?, &mut goals.elbow, None),
            ("offset", text.triple("offset", &key.offset, FARTHEST_OFFSET)?, &mut goals.offset, Some(0.0)),
            ("rotate", text.triple("rotate", &key.rotate, *ANGLES.end())?, &mut goals.rotate, Some(0.0)),
            (
                "twist",
                text.number("twist", &key.twist, ANGLES)?.map(Vec3::splat),
                &mut goals.twist,
                Some(0.0),
            ),
            (
                "stretch",
                text.number("stretch", &key.stretch, 0.1..=LONGEST_REACH)?.map(Vec3::splat),
                &mut goals.stretch,
                Some(1.0),
            ),
        ];
        let rests = given.iter().all(|goal| goal.1.is_none());
        for (goal, value, curve, at_rest) in given {
            if value.is_some() && !allowed.contains(&goal) {
                let message = format!("`{name}` takes no `{goal}`, only `{}`", allowed.join("`, `"));
                return Err(text.fault(&key.time, message));
            }
            if let Some(value) = value.or(at_rest.filter(|_| rests).map(Vec3::splat)) {
                curve.push(time, value);
            }
        }
        goals.weight.push(time, if rests { Vec3::ZERO } else { Vec3::ONE });
        Ok(())
    }))?;
    if written.keys.is_empty() {
        return Err(text.fault(&written.name, format!("`{name}` has no keys")));
    }
    if allowed.contains(&"reach") && goals.reach.is_empty() {
        return Err(text.fault(&written.name, format!("`{name}` needs a `reach` in at least one key")));
    }
    Ok(goals)
}
