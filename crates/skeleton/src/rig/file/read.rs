//! From a rig file's text to a rig, with every fault given its place.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Quat, Vec3};
use legwork_toml::{Diagnostic, Faults, Format, Located, Source, Span};

use super::schema::{self, Direction, GIVE_A_DIRECTION, KINDS, Name, Point};
use super::{RigFile, RigFileError, RigSetup};
use crate::rig::check::{self, Place};
use crate::{
    BodyPart, Bounds, Chain, Follower, Foot, JointLimit, Node, NodeKind, Rig, RigDraft, RollBone, Side,
    Skeleton,
};

static RIG_FILE: Format<schema::Document> = Format::new("a rig file");

/// The sine of the angle within which `forward` counts as along `up`: about half a degree.
const PARALLEL: f32 = 0.01;

/// The file keeps the faults that leave something to check.
pub(super) fn parse(source: Source) -> Result<RigFile, RigFileError> {
    let (document, mut faults) = RIG_FILE.salvage(&source)?;
    for direction in document.directions().filter(|direction| direction.vector().try_normalize().is_none()) {
        faults.refuse::<()>(&direction.span, "this points nowhere", GIVE_A_DIRECTION);
    }
    if let Some(unit) = document.unit.as_ref().filter(|unit| unit.value < f32::MIN_POSITIVE) {
        faults.add(Diagnostic::new(&unit.span, "`unit` must be a positive number of metres"));
    }
    // What is at fault is left to be found, so that the names can be checked on a rig.
    let usable = |way: &Option<Located<Direction>>| {
        way.as_ref().map(|way| way.vector()).filter(|way| way.try_normalize().is_some())
    };
    let is_along_up = usable(&document.up)
        .zip(usable(&document.forward))
        .is_some_and(|(up, forward)| up.normalize().cross(forward.normalize()).length() <= PARALLEL);
    if let Some(forward) = document.forward.as_ref().filter(|_| is_along_up) {
        faults.add(Diagnostic::new(&forward.span, "`forward` must not lie along `up`"));
    }
    if let Some(follower) =
        document.followers.first().filter(|_| document.node.is_empty() && !faults.has_gaps())
    {
        faults.add(Diagnostic::new(
            &follower.joint.span,
            "`followers` belong to a rig, but there is no [[node]]",
        ));
    }
    let setup = RigSetup {
        up: usable(&document.up),
        forward: usable(&document.forward).filter(|_| !is_along_up),
        unit: document.unit.as_ref().map(|unit| unit.value).filter(|&unit| unit >= f32::MIN_POSITIVE),
        rest: document.rest,
        adjust_rest: document.adjust_rest,
        hip_key: document.hip_key.clone(),
        foot_key: document.foot_key.clone(),
    };
    Ok(RigFile { setup, document, source, faults })
}

/// Turns a file's names into a skeleton's joints. It goes on past a name that is wrong, to find the rest.
pub(super) struct Reader<'a> {
    file: &'a RigFile,
    skeleton: &'a Skeleton,
    turn: Quat,
    scale: f32,
    /// The joints of each name, and the first node.
    joints: BTreeMap<&'a str, Vec<usize>>,
    nodes: BTreeMap<&'a str, usize>,
    /// How many names of joints were not found, and the nodes that have any.
    unknown: usize,
    misnamed: BTreeSet<usize>,
    pub faults: Faults,
}

impl<'a> Reader<'a> {
    pub fn new(file: &'a RigFile, skeleton: &'a Skeleton, turn: Quat, scale: f32) -> Self {
        let mut joints = BTreeMap::<_, Vec<_>>::new();
        for (index, joint) in skeleton.joints().iter().enumerate() {
            joints.entry(joint.name.as_str()).or_default().push(index);
        }
        let nodes =
            file.document.node.iter().enumerate().rev().map(|(index, node)| (node.name.as_str(), index));
        let (unknown, misnamed, faults) = (0, BTreeSet::new(), file.faults.clone());
        Self { file, skeleton, turn, scale, joints, nodes: nodes.collect(), unknown, misnamed, faults }
    }

    pub fn rig(mut self) -> Result<Rig, RigFileError> {
        let document = &self.file.document;
        let mut draft = RigDraft::default();
        for node in &document.node {
            let (before, index) = (self.unknown, draft.add(self.node(node)));
            self.misnamed.extend((self.unknown > before).then_some(index));
        }
        for schema::Follower { joint, leader } in &document.followers {
            draft.followers.push(Follower { joint: self.joint(joint), leader: self.joint(leader) });
        }
        let pelvis = draft.nodes.iter().find(|node| node.kind == NodeKind::Pelvis);
        let pelvis = pelvis.and_then(|node| node.extension.joints.first().copied());
        draft.trunk = document.trunk.map(|corners| {
            let [a, b] = corners.map(|corner| self.point(pelvis, corner));
            Bounds { min: a.min(b), max: a.max(b) }
        });
        self.finish(draft)
    }

    /// Gives `draft` the file's body parts, and validates it.
    pub fn finish(mut self, mut draft: RigDraft) -> Result<Rig, RigFileError> {
        let document = &self.file.document;
        draft.parts = document.part.iter().map(|part| self.part(part)).collect();
        for (place, error) in check::faults(self.skeleton, &draft) {
            if !self.faults.has_gaps() && !self.is_down_to_a_name(place, &draft) {
                self.faults.add(Diagnostic::new(&self.span_of(place), error));
            }
        }
        let whole = self.span_of(Place::Whole);
        let draft = self.faults.finish(Some(draft))?;
        Rig::new(self.skeleton.clone(), draft).map_err(|error| Diagnostic::new(&whole, error).into())
    }

    /// Whether a rule may be broken only because a name was not found, which has been told already.
    fn is_down_to_a_name(&self, place: Place, draft: &RigDraft) -> bool {
        let (is_unknown, any_chain) =
            (|joint: usize| joint >= self.skeleton.len(), !self.misnamed.is_empty());
        match place {
            Place::Whole | Place::Node(_) | Place::Part(_) => false,
            Place::Parent(node) => {
                draft.nodes[node].parent.is_none()
                    && self.file.document.node.get(node).is_some_and(|written| written.parent.is_some())
            }
            Place::Chains(node) => self.misnamed.contains(&node),
            Place::Follower(index) => is_unknown(draft.followers[index].joint),
            Place::Leader(index) => any_chain || is_unknown(draft.followers[index].leader),
            Place::PartJoint(index) => any_chain || is_unknown(draft.parts[index].joint),
        }
    }

    fn span_of(&self, place: Place) -> Span {
        let schema::Document { node: nodes, followers, part: parts, .. } = &self.file.document;
        let name = match place {
            Place::Whole => nodes.first().map(|node| &node.name),
            Place::Node(node) | Place::Parent(node) | Place::Chains(node) => {
                nodes.get(node).map(|node| &node.name)
            }
            Place::Follower(index) => followers.get(index).map(|follower| &follower.joint),
            Place::Leader(index) => followers.get(index).map(|follower| &follower.leader),
            Place::Part(index) | Place::PartJoint(index) => parts.get(index).map(|part| &part.joint),
        };
        name.map_or_else(|| self.file.source.line(1), |name| name.span.clone())
    }

    fn node(&mut self, written: &schema::Node) -> Node {
        let kind = KINDS.iter().find(|kind| kind.0 == written.kind).map_or(NodeKind::Effector, |kind| kind.1);
        let names = self.file.document.node.iter().map(|node| node.name.as_str());
        let parent = written.parent.as_ref().filter(|_| !self.faults.has_gaps()).and_then(|parent| {
            let found = self.nodes.get(parent.as_str()).copied();
            found.or_else(|| self.faults.unknown("no node is named", parent, names))
        });
        let mut node = Node::new(&written.name.value, kind, parent, Vec::new());
        node.side = written.side.unwrap_or(Side::Centre);
        node.auxiliary = written.auxiliary.as_ref().map(|chain| self.chain(chain)).unwrap_or_default();
        node.extension = self.chain(&written.extension);
        node.foot = written.foot.as_ref().map(|foot| {
            let last = node.extension.bending().last();
            let point = |point: Option<Point>| point.map(|point| self.point(last, point));
            let contact = point(foot.contact).or(node.extension.tip).unwrap_or(self.point(last, [0.0; 3]));
            let mut made = match point(foot.heel).zip(point(foot.toe)) {
                Some((heel, toe)) => Foot::flat(contact, heel, toe),
                None => Foot::pointed(contact, Vec3::Z),
            };
            made.direction = foot.direction.as_ref().map_or(made.direction, |way| self.direction(way));
            made
        });
        node
    }

    fn chain(&mut self, written: &schema::Chain) -> Chain {
        let mut joints = |names: &Vec<Name>| self.joint_list(names);
        let mut chain = Chain::new(joints(&written.joints));
        chain.excluded = joints(&written.excluded);
        chain.stretch.measured_on = written.stretch_measured_on.as_ref().map(&mut joints);
        chain.stretch.spread_over = written.stretch_spread_over.as_ref().map(&mut joints);
        chain.tip = written.tip.map(|tip| self.point(chain.bending().last(), tip));
        chain.bend_normal = written.bend_normal.as_ref().map(|normal| self.direction(normal));
        (chain.solver, chain.iterations) = (written.solver, written.iterations);
        for limit in &written.limits {
            let (least, greatest) = (limit.least.to_radians(), limit.greatest.to_radians());
            chain.limits.push(JointLimit { joint: self.joint(&limit.joint), least, greatest });
        }
        for schema::Roll { joint, bone, weight } in &written.rolls {
            chain.rolls.push(RollBone { joint: self.joint(joint), bone: self.joint(bone), weight: *weight });
        }
        chain
    }

    fn part(&mut self, written: &schema::Part) -> BodyPart {
        let joint = self.joint(&written.joint);
        let radians = |angles: [f32; 2]| angles.map(f32::to_radians);
        BodyPart {
            joint,
            physical: written.physical,
            shape: written.shape,
            size: written.size.map(|size| Vec3::from(size) * self.scale),
            centre: written.centre.map(|centre| self.point(Some(joint), centre)),
            mass: written.mass,
            twist: written.twist.map(radians),
            bend: written.bend.map(radians),
            splay: written.splay.map(radians),
            friction: written.friction,
            bounce: written.bounce,
            damping: written.damping,
            stiffness: written.stiffness,
        }
    }

    fn point(&self, from: Option<usize>, offset: Point) -> Vec3 {
        let from = from.filter(|&joint| joint < self.skeleton.len());
        from.map_or(Vec3::ZERO, |joint| self.skeleton.rest_position(joint))
            + self.turn * Vec3::from(offset) * self.scale
    }

    fn direction(&self, direction: &Direction) -> Vec3 {
        // Left as written when only rounding keeps it from unit length, so that it is written back the same.
        let vector = direction.vector();
        self.turn * if (vector.length() - 1.0).abs() < 1e-4 { vector } else { vector.normalize_or(Vec3::X) }
    }

    /// One that is longer than the skeleton is cut short, since the rules compare each joint with each.
    fn joint_list(&mut self, names: &[Name]) -> Vec<usize> {
        let (mut joints, most): (Vec<_>, _) =
            (names.iter().map(|name| self.joint(name)).collect(), self.skeleton.len());
        if let Some(name) = names.get(most) {
            self.faults.add(Diagnostic::new(
                &name.span,
                format!("this list is longer than the model's {most} joints"),
            ));
            self.unknown += 1;
        }
        joints.truncate(most);
        joints
    }

    /// A joint, or one past the last once its fault is recorded.
    fn joint(&mut self, name: &Name) -> usize {
        let found = self.find_joint(name);
        self.unknown += usize::from(found.is_none());
        found.unwrap_or(self.skeleton.len())
    }

    /// A joint by its name, or by `name#2` for the second of that name.
    pub fn find_joint(&mut self, name: &Name) -> Option<usize> {
        let joints = self.skeleton.joints();
        // A model saved as Latin-1 loads without its accents, which a rig file may still spell out.
        let as_loaded = |name: &str| {
            let bytes: Vec<u8> =
                name.chars().map(|letter| u8::try_from(letter).ok()).collect::<Option<_>>()?;
            self.joints.get(&*String::from_utf8_lossy(&bytes))
        };
        let named =
            |name: &str| self.joints.get(name).or_else(|| as_loaded(name)).map_or(&[][..], Vec::as_slice);
        let numbered = || {
            let (name, number) = name.rsplit_once('#')?;
            named(name).get(number.parse::<usize>().ok()?.checked_sub(1)?).copied()
        };
        match *named(name) {
            [joint] => Some(joint),
            [] => numbered().or_else(|| {
                self.faults.unknown(
                    "the model has no joint named",
                    name,
                    joints.iter().map(|it| it.name.as_str()),
                )
            }),
            ref several => {
                let choices = several.iter().enumerate().take(4).map(|(index, &joint)| {
                    let under = joints[joint]
                        .parent
                        .map_or("a root".into(), |p| format!("under `{}`", joints[p].name));
                    format!("`{name}#{}` ({under})", index + 1)
                });
                let help = format!("did you mean {}?", choices.collect::<Vec<_>>().join(" or "));
                self.faults.refuse(&name.span, format!("{} joints are named `{name}`", several.len()), help)
            }
        }
    }
}
