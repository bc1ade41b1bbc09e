//! From a rig file's text to a rig, with every fault given its line.

use glam::{Quat, Vec3};

use super::schema::{self, KINDS, Name};
use super::{FORMAT, RigFile, RigFileError, RigSetup};
use crate::{
    BodyPart, Bounds, Chain, Follower, Foot, JointLimit, Node, NodeKind, Rig, RigDraft, RigError, RollBone,
    Side, Skeleton,
};

/// How alike two names must be, from 0 to 1, for one to be offered as the fix of the other.
const LIKELY_TYPO: f64 = 0.5;

/// The most unknown joints that are reported after the first. The wrong model has none of them.
const MOST_FAULTS: usize = 9;

fn fault(text: &str, at: usize, message: impl Into<String>) -> RigFileError {
    let before = &text[..text.floor_char_boundary(at)];
    let column = 1 + before.chars().rev().take_while(|&letter| letter != '\n').count();
    RigFileError {
        line: 1 + before.matches('\n').count(),
        column,
        message: message.into(),
        others: Vec::new(),
    }
}

fn did_you_mean<'a>(wrong: &str, names: impl Iterator<Item = &'a str>) -> String {
    let wrong = wrong.to_lowercase();
    let likeness = |name: &str| {
        let name = name.to_lowercase();
        // A name that only lacks its prefix, such as `mixamorig:`, is as good as a typo.
        let floor = if name.ends_with(&wrong) { 0.8 } else { 0.0 };
        strsim::normalized_damerau_levenshtein(&wrong, &name).max(floor)
    };
    let best = names.map(|name| (name, likeness(name))).min_by(|a, b| b.1.total_cmp(&a.1));
    best.filter(|best| best.1 >= LIKELY_TYPO)
        .map_or_else(String::new, |best| format!("; did you mean `{}`?", best.0))
}

pub(super) fn parse(text: &str) -> Result<RigFile, RigFileError> {
    let located = |error: toml::de::Error| {
        let message =
            error.message().replace("unknown field", "unknown key").replace("missing field", "missing key");
        // The message quotes the wrong word first, and then the right ones.
        let mut quoted = message.split('`').skip(1).step_by(2);
        let wrong = quoted.next().filter(|_| message.starts_with("unknown"));
        let hint = wrong.map_or_else(String::new, |wrong| did_you_mean(wrong, quoted));
        fault(text, error.span().map_or(0, |span| span.start), format!("{message}{hint}"))
    };
    match toml::from_str::<schema::Version>(text).map_err(located)?.format {
        None => return Err(fault(text, 0, format!("a rig file starts with `format = {FORMAT}`"))),
        Some(format) if *format.get_ref() != FORMAT => {
            let message = format!(
                "this is a rig file of format {format}, but only format {FORMAT} can be read; use a newer legwork"
            );
            return Err(fault(text, format.span().start, message));
        }
        Some(_) => {}
    }
    let document: schema::Document = toml::from_str(text).map_err(located)?;
    if let Some(unit) =
        document.unit.as_ref().filter(|unit| !(f32::MIN_POSITIVE..=f32::MAX).contains(unit.get_ref()))
    {
        return Err(fault(text, unit.span().start, "`unit` must be a positive number of metres"));
    }
    if let (Some(up), Some(forward)) = (document.up, &document.forward)
        && up.0.normalize().cross(forward.get_ref().0.normalize()).length() <= 0.01
    {
        return Err(fault(text, forward.span().start, "`forward` must not lie along `up`"));
    }
    let setup = RigSetup {
        up: document.up.map(|up| up.0),
        forward: document.forward.as_ref().map(|forward| forward.get_ref().0),
        unit: document.unit.as_ref().map(|unit| *unit.get_ref()),
        rest: document.rest,
        hip_key: document.hip_key.clone(),
        foot_key: document.foot_key.clone(),
    };
    if document.node.is_empty() && (document.trunk.is_some() || !document.followers.is_empty()) {
        let at = text.find("\ntrunk").or_else(|| text.find("\nfollowers")).map_or(0, |at| at + 1);
        return Err(fault(text, at, "`trunk` and `followers` belong to a rig, but there is no [[node]]"));
    }
    Ok(RigFile { setup, document, text: text.to_owned() })
}

pub(super) struct Reader<'a> {
    pub file: &'a RigFile,
    pub skeleton: &'a Skeleton,
    pub turn: Quat,
    pub scale: f32,
}

impl Reader<'_> {
    pub fn rig(&self) -> Result<Rig, RigFileError> {
        let document = &self.file.document;
        let mut unknown = document.joint_names().filter_map(|name| self.joint(name).err());
        if let Some(first) = unknown.next() {
            return Err(RigFileError { others: unknown.take(MOST_FAULTS).collect(), ..first });
        }
        let mut draft = RigDraft::default();
        for node in &document.node {
            draft.add(self.node(node)?);
        }
        for follower in &document.followers {
            draft.followers.push(Follower {
                joint: self.joint(&follower.joint)?,
                leader: self.joint(&follower.leader)?,
            });
        }
        let pelvis = draft.nodes.iter().find(|node| node.kind == NodeKind::Pelvis);
        let pelvis = pelvis.and_then(|node| node.extension.joints.first().copied());
        draft.trunk = document.trunk.map(|corners| {
            let [a, b] = corners.map(|corner| self.point(pelvis, corner.0));
            Bounds { min: a.min(b), max: a.max(b) }
        });
        self.finish(draft)
    }

    /// Gives `draft` the file's body parts, and validates it.
    pub fn finish(&self, mut draft: RigDraft) -> Result<Rig, RigFileError> {
        let document = &self.file.document;
        draft.parts = document.part.iter().map(|part| self.part(part)).collect::<Result<_, _>>()?;
        Rig::new(self.skeleton.clone(), draft).map_err(|error| {
            let name = match &error {
                RigError::Node { node, .. } => {
                    document.node.iter().map(|n| &n.name).rfind(|name| name.get_ref() == node)
                }
                RigError::Follower { joint, .. } => {
                    document.followers.iter().map(|f| &f.joint).find(|name| name.get_ref().starts_with(joint))
                }
                RigError::Part { index, .. } => document.part.get(*index).map(|part| &part.joint),
                _ => document.node.first().map(|node| &node.name),
            };
            fault(&self.file.text, name.map_or(0, |name| name.span().start), error.to_string())
        })
    }

    pub(super) fn refuse<T>(&self, name: &Name, message: String) -> Result<T, RigFileError> {
        Err(fault(&self.file.text, name.span().start, message))
    }

    fn node(&self, written: &schema::Node) -> Result<Node, RigFileError> {
        let Some(&(_, kind)) = KINDS.iter().find(|kind| kind.0 == written.kind.get_ref()) else {
            let hint = did_you_mean(written.kind.get_ref(), KINDS.iter().map(|kind| kind.0));
            let all = KINDS.map(|kind| kind.0).join(", ");
            return self.refuse(
                &written.kind,
                format!("unknown kind `{}`, expected one of {all}{hint}", written.kind),
            );
        };
        let names = || self.file.document.node.iter().map(|node| node.name.get_ref().as_str());
        let parent =
            written.parent.as_ref().map(|parent| match names().position(|name| name == parent.get_ref()) {
                Some(index) => Ok(index),
                None => self.refuse(
                    parent,
                    format!("no node is named `{parent}`{}", did_you_mean(parent.get_ref(), names())),
                ),
            });
        let mut node = Node::new(written.name.get_ref(), kind, parent.transpose()?, Vec::new());
        node.side = written.side.unwrap_or(Side::Centre);
        node.auxiliary =
            written.auxiliary.as_ref().map(|chain| self.chain(chain)).transpose()?.unwrap_or_default();
        node.extension = self.chain(&written.extension)?;
        if let Some(foot) = &written.foot {
            let last = node.extension.bending().last();
            let point = |point: Option<schema::Point>| point.map(|point| self.point(last, point.0));
            let contact = point(foot.contact).or(node.extension.tip).unwrap_or(self.point(last, Vec3::ZERO));
            let mut made = match (point(foot.heel), point(foot.toe)) {
                (Some(heel), Some(toe)) => Foot::flat(contact, heel, toe),
                (None, None) => Foot::pointed(contact, Vec3::Z),
                _ => {
                    return self.refuse(
                        &written.name,
                        format!("the foot of `{}` needs both `heel` and `toe`, or neither", node.name),
                    );
                }
            };
            made.direction = foot.direction.map_or(made.direction, |direction| self.direction(direction));
            node.foot = Some(made);
        }
        Ok(node)
    }

    fn chain(&self, written: &schema::Chain) -> Result<Chain, RigFileError> {
        let joints =
            |names: &Vec<Name>| names.iter().map(|name| self.joint(name)).collect::<Result<Vec<_>, _>>();
        let mut chain = Chain::new(joints(&written.joints)?);
        chain.excluded = joints(&written.excluded)?;
        chain.tip = written.tip.map(|tip| self.point(chain.bending().last(), tip.0));
        chain.bend_normal = written.bend_normal.map(|normal| self.direction(normal));
        (chain.solver, chain.iterations) = (written.solver, written.iterations);
        for limit in &written.limits {
            let (least, greatest) = (limit.least.to_radians(), limit.greatest.to_radians());
            chain.limits.push(JointLimit { joint: self.joint(&limit.joint)?, least, greatest });
        }
        for roll in &written.rolls {
            chain.rolls.push(RollBone {
                joint: self.joint(&roll.joint)?,
                bone: self.joint(&roll.bone)?,
                weight: roll.weight,
            });
        }
        chain.stretch.measured_on = written.stretch_measured_on.as_ref().map(joints).transpose()?;
        chain.stretch.spread_over = written.stretch_spread_over.as_ref().map(joints).transpose()?;
        Ok(chain)
    }

    fn part(&self, written: &schema::Part) -> Result<BodyPart, RigFileError> {
        let joint = self.joint(&written.joint)?;
        Ok(BodyPart {
            joint,
            physical: written.physical,
            shape: written.shape,
            size: written.size.map(|size| size.0 * self.scale),
            centre: written.centre.map(|centre| self.point(Some(joint), centre.0)),
            mass: written.mass,
            twist: written.twist.map(|range| range.0),
            bend: written.bend.map(|range| range.0),
            splay: written.splay.map(|range| range.0),
            friction: written.friction,
            bounce: written.bounce,
            damping: written.damping,
            stiffness: written.stiffness,
        })
    }

    fn point(&self, from: Option<usize>, offset: Vec3) -> Vec3 {
        from.map_or(Vec3::ZERO, |joint| self.skeleton.rest_position(joint)) + self.turn * offset * self.scale
    }

    fn direction(&self, direction: schema::Direction) -> Vec3 {
        // Left as written when only rounding keeps it from unit length, so that it is written back the same.
        let near_unit = (direction.0.length() - 1.0).abs() < 1e-4;
        self.turn * if near_unit { direction.0 } else { direction.0.normalize() }
    }

    /// A joint by its name, or by `name#2` for the second of that name.
    pub(super) fn joint(&self, name: &Name) -> Result<usize, RigFileError> {
        let text = name.get_ref();
        let numbered = || {
            let (name, number) = text.rsplit_once('#')?;
            self.skeleton.named(name).nth(number.parse::<usize>().ok()?.checked_sub(1)?)
        };
        match self.skeleton.named(text).collect::<Vec<_>>()[..] {
            [joint] => Ok(joint),
            [] => numbered().map(Ok).unwrap_or_else(|| {
                let hint = did_you_mean(text, self.skeleton.joints().iter().map(|joint| joint.name.as_str()));
                self.refuse(name, format!("the model has no joint named `{text}`{hint}"))
            }),
            ref several => {
                let choices = several.iter().enumerate().take(4).map(|(index, &joint)| {
                    let parent = self.skeleton.joints()[joint].parent;
                    let under = parent.map_or("a root".to_owned(), |p| {
                        format!("under `{}`", self.skeleton.joints()[p].name)
                    });
                    format!("`{text}#{}` ({under})", index + 1)
                });
                let choices = choices.collect::<Vec<_>>().join(" or ");
                self.refuse(
                    name,
                    format!("{} joints are named `{text}`; did you mean {choices}?", several.len()),
                )
            }
        }
    }
}
