//! The mapping file: changes to the automatic mapping, as TOML, by name and in degrees.

#![allow(const_item_mutation, reason = "schemars applies a rule through `&mut`, and none changes itself")]

use glam::{Quat, Vec3};
use legwork_skeleton::{NodeKind, Rig};
use legwork_toml::rules::Number;
use legwork_toml::{Diagnostic, Faults, Format, Located, Source};
use schemars::JsonSchema;
use serde::Deserialize;
use toml::Value;

use super::automatic::Pairing;
use super::{Link, Mapping, Mode, STRIDES, shape_file};
use crate::text::{ANGLE, FORMAT, OFFSET, degrees_of, turn_of};
use crate::{Motion, TextError};

static MAPPING_FILE: Format<Document> = Format::new("a mapping file");

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "the top level, above the first table")]
struct Document {
    #[schemars(extend("const" = FORMAT))]
    format: u32,
    #[schemars(transform = Number(*STRIDES.start(), *STRIDES.end(), ""))]
    stride: Option<f32>,
    #[serde(default)]
    mirror: bool,
    #[serde(default)]
    rest: Vec<Located<String>>,
    #[serde(default)]
    link: Vec<WrittenLink>,
    #[serde(default)]
    shape: Vec<shape_file::WrittenShape>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(title = "[[link]]")]
struct WrittenLink {
    limb: Limbs,
    channel: Option<WrittenChannel>,
    mode: Option<Mode>,
    mirror: Option<bool>,
    #[schemars(transform = Number(-1.0, 1.0, "cycles"))]
    phase: Option<f32>,
    #[schemars(transform = OFFSET)]
    offset: Option<[f32; 3]>,
    #[schemars(transform = ANGLE)]
    rotate: Option<[f32; 3]>,
    #[schemars(transform = ANGLE)]
    swivel: Option<f32>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(untagged)]
#[schemars(description = "give a name, or a list of names")]
enum Limbs {
    One(Located<String>),
    Several(Vec<Located<String>>),
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(untagged)]
#[schemars(description = "give a channel's name or its id")]
enum WrittenChannel {
    Name(Located<String>),
    Id(Located<i64>),
}

/// A mapping as an author edits it. It holds names, so one file serves many motions and rigs.
#[derive(Clone, Debug, PartialEq)]
pub struct MappingFile {
    document: Document,
    /// Those of its keys, which resolving it reports.
    faults: Faults,
}

impl MappingFile {
    /// Checks the syntax, the version, and every key and number. Names are checked by [`Self::resolve`].
    ///
    /// `source` is the text, or a [`Source`], whose faults then name its file.
    pub fn parse(source: impl Into<Source>) -> Result<Self, TextError> {
        let file = Self::parse_deferring(source)?;
        file.faults.clone().finish(Some(file))
    }

    /// As [`Self::parse`], but the faults of its keys are kept, and [`Self::resolve`] shows them with its own.
    pub fn parse_deferring(source: impl Into<Source>) -> Result<Self, TextError> {
        MAPPING_FILE.salvage(&source.into()).map(|(document, faults)| Self { document, faults })
    }

    /// The automatic mapping of `motion` to `rig`, with the file's changes, but for those that
    /// [`Self::left_out`] lists.
    pub fn resolve(&self, motion: &Motion, rig: &Rig) -> Result<Mapping, TextError> {
        let (document, mut faults) = (&self.document, self.faults.clone());
        let pairing = Pairing::new(motion, rig, document.mirror);
        let mut mapping = pairing.mapping();
        mapping.stride = document.stride.unwrap_or(mapping.stride);
        let mut is_named = vec![false; rig.nodes().len()];
        for name in &document.rest {
            let Some(node) = claim_node(rig, name, &mut is_named, &mut faults) else { continue };
            if rig.nodes()[node].kind == NodeKind::Pelvis && mapping.link(node).is_some() {
                faults.add(Diagnostic::new(
                    &name.span,
                    "the pelvis carries the body, and cannot be left at rest",
                ));
            }
            mapping.remove(node);
        }
        for written in &document.link {
            let channel = written.channel.as_ref().map(|channel| channel.find(motion, &mut faults));
            for name in written.limb.names() {
                let Some(node) = claim_node(rig, name, &mut is_named, &mut faults) else { continue };
                let link = match channel {
                    Some(found) => found.map(|channel| pairing.link(node, channel)),
                    None => (mapping.link(node)).or_else(|| {
                        faults.refuse(&name.span, format!("nothing drives `{name}`"), "give it a `channel`")
                    }),
                };
                if let Some(link) = link {
                    mapping.set(written.edited(link));
                }
            }
        }
        shape_file::apply(&document.shape, motion, rig, &mut mapping, &mut faults);
        mapping.links.sort_by_key(|link| link.node);
        faults.finish(Some(mapping))
    }

    /// A warning for each name that a found rig could have, such as `tail` or `left_leg_3`, but that `rig` or
    /// `motion` lacks. Such a name is no typing error: the file was written for another reading, or another body.
    pub fn left_out(&self, motion: &Motion, rig: &Rig) -> Vec<String> {
        let links = &self.document.link;
        let limbs = self.document.rest.iter().chain(links.iter().flat_map(|link| link.limb.names()));
        let limbs = limbs.filter(|name| rig.nodes().iter().all(|node| node.name != name.value));
        let channels = links.iter().filter_map(|link| match &link.channel {
            Some(WrittenChannel::Name(name)) if motion.channel_id(name).is_none() => Some(name),
            _ => None,
        });
        let lacking = (limbs.map(|name| ("the rig has no limb", name)))
            .chain(channels.map(|name| ("the motion has no channel", name)));
        let warning = |(cause, name): (&str, &Located<String>)| {
            let (path, line) = (name.span.path().display(), name.span.line());
            format!(
                "{path}:{line}: {cause} `{name}`, so it is left out; remove the name, or add that node in a rig file"
            )
        };
        lacking.filter(|(_, name)| is_generated(name)).map(warning).collect()
    }
}

/// Whether a spine or limb of a found rig could have this name: a side, a kind and a number.
fn is_generated(name: &str) -> bool {
    let unsided = name.strip_prefix("left_").or(name.strip_prefix("right_")).unwrap_or(name);
    let (kind, number) =
        unsided.split_once('_').map_or((unsided, None), |(kind, number)| (kind, Some(number)));
    let counts_from = |least: u32| {
        number.is_some_and(|text| text.parse().is_ok_and(|n: u32| n >= least && n.to_string() == text))
    };
    match kind {
        "leg" | "other" => counts_from(1),
        "spine" if unsided != name => false,
        // The first of these has no number.
        "spine" | "arm" | "wing" | "head" | "tail" => number.is_none() || counts_from(2),
        _ => false,
    }
}

impl Limbs {
    fn names(&self) -> &[Located<String>] {
        match self {
            Self::One(name) => std::slice::from_ref(name),
            Self::Several(names) => names,
        }
    }
}

impl WrittenChannel {
    fn find(&self, motion: &Motion, faults: &mut Faults) -> Option<usize> {
        let (names, count) = (motion.channels.iter().map(|channel| channel.name()), motion.channels.len());
        match self {
            Self::Name(name) if is_generated(name) => motion.channel_id(name),
            Self::Name(name) => {
                motion.channel_id(name).or_else(|| faults.unknown("the motion has no channel", name, names))
            }
            Self::Id(id) => usize::try_from(id.value).ok().filter(|&id| id < count).or_else(|| {
                let help = format!("its ids run from 0 to {}", count.saturating_sub(1));
                faults.refuse(&id.span, format!("the motion has no channel {id}"), help)
            }),
        }
    }
}

impl WrittenLink {
    fn edited(&self, link: Link) -> Link {
        Link {
            mode: self.mode.unwrap_or(link.mode),
            mirror: self.mirror.unwrap_or(link.mirror),
            phase: self.phase.unwrap_or(link.phase),
            offset: self.offset.map_or(link.offset, Vec3::from),
            rotate: self.rotate.map(Vec3::from).map_or(link.rotate, turn_of),
            swivel: self.swivel.map_or(link.swivel, f32::to_radians),
            ..link
        }
    }
}

/// The pelvis, spine or limb of this name, unless the file has named it before.
fn claim_node(
    rig: &Rig,
    name: &Located<String>,
    is_named: &mut [bool],
    faults: &mut Faults,
) -> Option<usize> {
    let nodes = rig.nodes();
    let Some(index) = nodes.iter().position(|node| node.name == name.value) else {
        if is_generated(name) {
            return None;
        }
        let limbs = nodes.iter().filter(|node| node.kind != NodeKind::Effector);
        return faults.unknown("the rig has no limb", name, limbs.map(|node| node.name.as_str()));
    };
    if let Some(limb) = nodes[index].parent.filter(|_| nodes[index].kind == NodeKind::Effector) {
        let help = format!("it goes with its limb `{}`", nodes[limb].name);
        return faults.refuse(&name.span, format!("`{name}` is an effector"), help);
    }
    if std::mem::replace(&mut is_named[index], true) {
        return faults.refuse(
            &name.span,
            format!("`{name}` is mapped twice"),
            "a limb plays one channel; keep one",
        );
    }
    Some(index)
}

impl Mapping {
    /// The mapping file that resolves to this mapping of `motion` to `rig`, with every link written out.
    /// A link to a node or channel that does not exist is left out.
    pub fn to_toml(&self, motion: &Motion, rig: &Rig) -> String {
        let quoted = |name: &str| Value::from(name).to_string();
        let triple = |vector: Vec3| format!("[{}, {}, {}]", vector.x + 0.0, vector.y + 0.0, vector.z + 0.0);
        let tidy = |degrees: f32| (degrees * 1e3).round() / 1e3;
        let mut lines = vec![format!("format = {FORMAT}"), format!("stride = {}", self.stride)];
        let resting: Vec<String> = self.unmapped(rig).map(|node| quoted(&node.name)).collect();
        lines.push(format!("rest = [{}]\n\n# The motion's channels, by id:", resting.join(", ")));
        let listed = motion.channels.iter().enumerate();
        lines.extend(listed.map(|(id, channel)| format!("# {id:>3} {}", channel.name().escape_debug())));
        for link in &self.links {
            let Some((node, channel)) = rig.nodes().get(link.node).zip(motion.channels.get(link.channel))
            else {
                continue;
            };
            let mode = if link.mode == Mode::Absolute { "absolute" } else { "rest_relative" };
            let (limb, channel) = (quoted(&node.name), quoted(channel.name()));
            lines.push(format!("\n[[link]]\nlimb = {limb}\nchannel = {channel}\nmode = \"{mode}\""));
            let extras = [
                link.mirror.then(|| "mirror = true".to_owned()),
                (link.phase != 0.0).then(|| format!("phase = {}", link.phase % 1.0)),
                (link.offset != Vec3::ZERO).then(|| format!("offset = {}", triple(link.offset))),
                (link.rotate != Quat::IDENTITY)
                    .then(|| format!("rotate = {}", triple(degrees_of(link.rotate).map(tidy)))),
                (link.swivel != 0.0).then(|| format!("swivel = {}", tidy(link.swivel.to_degrees() % 360.0))),
            ];
            lines.extend(extras.into_iter().flatten());
        }
        lines.extend(shape_file::tables(self, motion, rig));
        lines.join("\n") + "\n"
    }
}
