//! The mapping file: changes to the automatic mapping, as TOML, by name and in degrees.

use glam::{Quat, Vec3};
use legwork_skeleton::{NodeKind, Rig};
use serde::Deserialize;
use toml::{Spanned, Value};

use super::automatic::Pairing;
use super::{Link, Mapping, Mode, STRIDES, shape_file};
use crate::Motion;
use crate::bind::FARTHEST_OFFSET;
use crate::text::{ANGLES, FORMAT, Text, TextError, Triple, all, both, choices, degrees_of, turn_of};

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    format: u32,
    stride: Option<Spanned<f32>>,
    #[serde(default)]
    mirror: bool,
    #[serde(default)]
    rest: Vec<Spanned<String>>,
    #[serde(default)]
    link: Vec<WrittenLink>,
    #[serde(default)]
    shape: Vec<shape_file::WrittenShape>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenLink {
    limb: Spanned<Value>,
    channel: Option<Spanned<Value>>,
    mode: Option<Mode>,
    mirror: Option<bool>,
    phase: Option<Spanned<f32>>,
    offset: Option<Triple>,
    rotate: Option<Triple>,
    swivel: Option<Spanned<f32>>,
}

/// A mapping as an author edits it. It holds names, so one file serves many motions and rigs.
#[derive(Clone, Debug, PartialEq)]
pub struct MappingFile {
    text: Text,
    document: Document,
}

impl MappingFile {
    /// Checks the syntax, the version, and every key and number. Names are checked by [`Self::resolve`].
    pub fn parse(text: &str) -> Result<Self, TextError> {
        let (text, document) = Text::parse(text, "a mapping file")?;
        let file = Self { text, document };
        let (text, document) = (&file.text, &file.document);
        let link =
            |written| both(file.limb_names(written), file.edited(Link::new(0, 0, Mode::Absolute), written));
        let (links, shapes) =
            (document.link.iter().map(link), document.shape.iter().map(|shape| shape.gain(text)));
        both(text.number("stride", &document.stride, STRIDES), both(all(links), all(shapes)))?;
        Ok(file)
    }

    /// The automatic mapping of `motion` to `rig`, with the file's changes.
    pub fn resolve(&self, motion: &Motion, rig: &Rig) -> Result<Mapping, TextError> {
        let (text, document) = (&self.text, &self.document);
        let pairing = Pairing::new(motion, rig, document.mirror);
        let mut mapping = pairing.mapping();
        mapping.stride = document.stride.as_ref().map_or(mapping.stride, |stride| *stride.get_ref());
        let mut named = vec![false; rig.nodes().len()];
        let mut node_named = |name: &str, at: usize| {
            let node = find_node(rig, name).map_err(|message| text.fault_at(at, message))?;
            if std::mem::replace(&mut named[node], true) {
                return Err(
                    text.fault_at(at, format!("`{name}` is mapped twice, but a limb plays one channel"))
                );
            }
            Ok(node)
        };
        let rests = all(document.rest.iter().map(|name| {
            let node = node_named(name.get_ref(), name.span().start)?;
            if rig.nodes()[node].kind == NodeKind::Pelvis && mapping.link(node).is_some() {
                return Err(text.fault(name, "the pelvis carries the body, and cannot be left at rest"));
            }
            mapping.remove(node);
            Ok(())
        }));
        let links = all(document.link.iter().map(|written| {
            let names = self.limb_names(written)?;
            let nodes = all(names.iter().map(|name| node_named(name, written.limb.span().start)));
            let channel = written.channel.as_ref().map(|channel| self.channel(channel, motion)).transpose();
            let (nodes, channel) = both(nodes, channel)?;
            all(names.into_iter().zip(nodes).map(|(name, node)| {
                let link = channel.map(|channel| pairing.link(node, channel)).or(mapping.link(node));
                let idle =
                    || text.fault(&written.limb, format!("nothing drives `{name}`; give it a `channel`"));
                mapping.set(self.edited(link.ok_or_else(idle)?, written)?);
                Ok(())
            }))
        }));
        both(both(rests, links), shape_file::apply(text, &document.shape, motion, rig, &mut mapping))?;
        mapping.links.sort_by_key(|link| link.node);
        Ok(mapping)
    }

    fn limb_names<'a>(&self, written: &'a WrittenLink) -> Result<Vec<&'a str>, TextError> {
        let names = match written.limb.get_ref() {
            Value::Array(names) => names.iter().map(Value::as_str).collect(),
            name => name.as_str().map(|name| vec![name]),
        };
        names.ok_or_else(|| self.text.fault(&written.limb, "`limb` must be a name, or a list of names"))
    }

    fn channel(&self, written: &Spanned<Value>, motion: &Motion) -> Result<usize, TextError> {
        let names: Vec<&str> = motion.channels.iter().map(|channel| channel.name()).collect();
        let found = match written.get_ref() {
            Value::String(name) => (motion.channel_id(name))
                .ok_or_else(|| format!("the motion has no channel `{name}`{}", choices(name, &names))),
            &Value::Integer(id) => usize::try_from(id).ok().filter(|&id| id < names.len()).ok_or_else(|| {
                format!(
                    "the motion has no channel {id}; its ids run from 0 to {}",
                    names.len().saturating_sub(1)
                )
            }),
            _ => Err("`channel` must be a name or an id".to_owned()),
        };
        found.map_err(|message| self.text.fault(written, message))
    }

    fn edited(&self, link: Link, written: &WrittenLink) -> Result<Link, TextError> {
        let text = &self.text;
        let numbers = both(
            text.number("phase", &written.phase, -1.0..=1.0),
            text.number("swivel", &written.swivel, ANGLES),
        );
        let triples = both(
            text.triple("offset", &written.offset, FARTHEST_OFFSET),
            text.triple("rotate", &written.rotate, *ANGLES.end()),
        );
        let ((phase, swivel), (offset, rotate)) = both(numbers, triples)?;
        Ok(Link {
            mode: written.mode.unwrap_or(link.mode),
            mirror: written.mirror.unwrap_or(link.mirror),
            phase: phase.unwrap_or(link.phase),
            offset: offset.unwrap_or(link.offset),
            rotate: rotate.map_or(link.rotate, turn_of),
            swivel: swivel.map_or(link.swivel, f32::to_radians),
            ..link
        })
    }
}

fn find_node(rig: &Rig, name: &str) -> Result<usize, String> {
    let nodes = rig.nodes();
    let Some(index) = nodes.iter().position(|node| node.name == name) else {
        let limbs = nodes.iter().filter(|node| node.kind != NodeKind::Effector);
        let names: Vec<&str> = limbs.map(|node| node.name.as_str()).collect();
        return Err(format!("the rig has no limb `{name}`{}", choices(name, &names)));
    };
    match nodes[index].parent.filter(|_| nodes[index].kind == NodeKind::Effector) {
        Some(limb) => Err(format!("`{name}` is an effector, and goes with its limb `{}`", nodes[limb].name)),
        None => Ok(index),
    }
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
