//! From a rig to the text of its file.

use glam::{Quat, Vec3};

use super::{FORMAT, RigSetup};
use crate::{BodyPart, Chain, Node, Rig, Side, Skeleton};

/// Decimal places kept of a direction, and of a distance on a body between 1 and 10 units in size.
const PLACES: i32 = 5;

const GUIDE: &str = "\
# A legwork rig. Delete every [[node]], `trunk` and `followers` to have the rig found again.
# Points are offsets from a chain's last moving joint, along the model's own axes and in its units.
# \"name#2\" is the second joint of that name. Either chain of a node also takes:
#   excluded = [\"twist\"]                   joints that IK leaves alone
#   bend_normal = [1, 0, 0]                the chain folds by a positive turn about it
#   solver = \"planar\"                      or two_bone, fabrik, ccd; the last two take `iterations`
#   limits = [{ joint = \"knee\", least = 0, greatest = 150 }]        in degrees
#   rolls = [{ joint = \"twist\", bone = \"elbow\", weight = 0.5 }]
#   stretch_measured_on = [\"hip\"]          and stretch_spread_over; [] turns stretch off
";

struct Writer<'a> {
    skeleton: &'a Skeleton,
    back: Quat,
    scale: f32,
    places: i32,
    text: String,
}

pub(super) fn write(rig: &Rig, setup: &RigSetup, turn: Quat, scale: f32) -> String {
    let skeleton = rig.skeleton();
    let pelvis = skeleton.rest_position(rig.pelvis());
    let points = rig.chains().iter().flat_map(|chain| &chain.points);
    let size = points.map(|point| point.distance(pelvis)).fold(0.0, f32::max) / scale;
    // Three times the size, so that a body of exactly 1 is not on the edge between two precisions.
    let places = PLACES - if size > 0.0 { libm::log10f(3.0 * size).floor() as i32 } else { 0 };
    let mut out = Writer {
        skeleton,
        back: turn.conjugate(),
        scale,
        places,
        text: format!("{GUIDE}format = {FORMAT}\n"),
    };

    let axis = |direction: Vec3| {
        let name = RigSetup::axis_name(direction);
        if name.starts_with('[') { name } else { quoted(&name) }
    };
    out.key("up", setup.up.map(axis));
    out.key("forward", setup.forward.map(axis));
    out.key("unit", setup.unit.map(|unit| format!("{unit:?}  # metres in one of the model's units")));
    out.key("rest", setup.rest.map(|rest| format!("{}  # nodes, bind or frames", word(rest))));
    let adjusts =
        setup.adjust_rest.map(|adjusts| format!("{adjusts}  # arches flat legs, raises a dragging tail"));
    out.key("adjust_rest", adjusts);
    out.key("hip_key", setup.hip_key.as_deref().map(quoted));
    out.key("foot_key", setup.foot_key.as_deref().map(quoted));
    let corners =
        rig.draft().trunk.map(|trunk| list([trunk.min, trunk.max].map(|at| out.point(rig.pelvis(), at))));
    out.key("trunk", corners.map(|corners| format!("{corners}  # two corners, from the pelvis")));
    let followers = rig.draft().followers.iter();
    out.rows(
        "followers",
        followers
            .map(|f| format!("joint = {}, leader = {}", out.joint(f.joint), out.joint(f.leader)))
            .collect(),
    );
    for node in rig.nodes() {
        out.node(node, node.parent.map(|parent| &rig.nodes()[parent]));
    }
    // A file's masses are those of the body at the file's own size.
    let growth = scale / setup.unit.unwrap_or(1.0);
    rig.draft().parts.iter().for_each(|part| out.part(part, growth));
    rig.shape_groups().iter().for_each(|group| out.shape_group(group));
    out.text
}

fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

fn word(value: impl serde::Serialize) -> String {
    toml::Value::try_from(value).map(|value| value.to_string()).unwrap_or_default()
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", items.into_iter().collect::<Vec<_>>().join(", "))
}

fn rounded(value: f32, places: i32) -> String {
    let step = libm::pow(10.0, places.into());
    // Adding zero clears a negative zero.
    format!("{:?}", ((f64::from(value) * step).round() / step + 0.0) as f32)
}

impl Writer<'_> {
    fn key(&mut self, key: &str, value: Option<String>) {
        self.text.extend(value.map(|value| format!("{key} = {value}\n")));
    }

    fn rows(&mut self, key: &str, rows: Vec<String>) {
        let lines: String = rows.iter().map(|row| format!("    {{ {row} }},\n")).collect();
        self.key(key, (!rows.is_empty()).then(|| format!("[\n{lines}]")));
    }

    fn joint(&self, joint: usize) -> String {
        let name = &self.skeleton.joints()[joint].name;
        match self.skeleton.named(name).count() {
            1 => quoted(name),
            _ => quoted(&format!(
                "{name}#{}",
                1 + self.skeleton.named(name).take_while(|&j| j < joint).count()
            )),
        }
    }

    fn joints(&self, joints: &[usize]) -> String {
        list(joints.iter().map(|&joint| self.joint(joint)))
    }

    fn point(&self, from: usize, point: Vec3) -> String {
        let offset = self.back * (point - self.skeleton.rest_position(from)) / self.scale;
        list(offset.to_array().map(|value| rounded(value, self.places)))
    }

    fn direction(&self, direction: Vec3) -> String {
        list((self.back * direction).to_array().map(|value| rounded(value, PLACES)))
    }

    fn node(&mut self, node: &Node, parent: Option<&Node>) {
        self.text += "\n[[node]]\n";
        self.key("name", Some(quoted(&node.name)));
        self.key("kind", Some(quoted(node.kind.name())));
        self.key("parent", parent.map(|parent| quoted(&parent.name)));
        self.key("side", (node.side != Side::Centre).then(|| word(node.side)));
        self.chain("auxiliary", &node.auxiliary);
        self.chain("extension", &node.extension);
        let (Some(foot), Some(last)) = (node.foot, node.extension.bending().last()) else { return };
        // A pointed foot stands on the tip, and goes with it when the tip is edited.
        let end = node.extension.tip.unwrap_or(self.skeleton.rest_position(last));
        self.key("foot.contact", (foot.contact != end).then(|| self.point(last, foot.contact)));
        match foot.sole {
            Some([heel, toe]) => {
                self.key("foot.heel", Some(self.point(last, heel)));
                self.key("foot.toe", Some(self.point(last, toe)));
                let follows_sole = foot.direction == (toe - heel).normalize_or(Vec3::Z);
                self.key("foot.direction", (!follows_sole).then(|| self.direction(foot.direction)));
            }
            None => self.key("foot.direction", Some(self.direction(foot.direction))),
        }
    }

    fn part(&mut self, part: &BodyPart, growth: f32) {
        let number = |value: f32| format!("{value:?}");
        let range = |range: [f32; 2]| list(range.map(|angle| rounded(angle.to_degrees(), 1)));
        let kilograms = |mass: f32| rounded(mass, 3 - libm::log10f(mass).floor() as i32);
        let size = |size: Vec3| list((size / self.scale).to_array().map(|side| rounded(side, self.places)));
        let keys = [
            ("joint", Some(self.joint(part.joint))),
            ("physical", part.physical.map(|physical| physical.to_string())),
            ("shape", part.shape.map(word)),
            ("size", part.size.map(size)),
            ("centre", part.centre.map(|centre| self.point(part.joint, centre))),
            ("mass", part.mass.map(|mass| kilograms(mass / (growth * growth * growth)))),
            ("twist", part.twist.map(range)),
            ("bend", part.bend.map(range)),
            ("splay", part.splay.map(range)),
            ("friction", part.friction.map(number)),
            ("bounce", part.bounce.map(number)),
            ("damping", part.damping.map(number)),
            ("stiffness", part.stiffness.map(number)),
        ];
        self.text += "\n[[part]]\n";
        keys.into_iter().for_each(|(key, value)| self.key(key, value));
    }

    fn shape_group(&mut self, group: &crate::ShapeGroup) {
        self.text += "\n[[shape_group]]  # rename it or its shapes, to match those of a motion\n";
        self.key("name", Some(quoted(&group.name)));
        self.key("mesh", Some(self.joint(group.joint)));
        self.key("shapes", Some(list(group.shapes.iter().map(|shape| quoted(&shape.name)))));
    }

    fn chain(&mut self, part: &str, chain: &Chain) {
        if chain.joints.is_empty() {
            return;
        }
        let keys = [
            ("joints", Some(self.joints(&chain.joints))),
            ("excluded", (!chain.excluded.is_empty()).then(|| self.joints(&chain.excluded))),
            ("tip", chain.tip.zip(chain.bending().last()).map(|(tip, last)| self.point(last, tip))),
            ("bend_normal", chain.bend_normal.map(|normal| self.direction(normal))),
            ("solver", chain.solver.map(word)),
            ("iterations", chain.iterations.map(|count| count.to_string())),
            ("stretch_measured_on", chain.stretch.measured_on.as_ref().map(|joints| self.joints(joints))),
            ("stretch_spread_over", chain.stretch.spread_over.as_ref().map(|joints| self.joints(joints))),
        ];
        keys.into_iter().for_each(|(key, value)| self.key(&format!("{part}.{key}"), value));
        let limits = chain.limits.iter().map(|limit| {
            let [least, greatest] = [limit.least, limit.greatest].map(|angle| rounded(angle.to_degrees(), 3));
            format!("joint = {}, least = {least}, greatest = {greatest}", self.joint(limit.joint))
        });
        self.rows(&format!("{part}.limits"), limits.collect());
        let rolls = chain.rolls.iter().map(|roll| {
            format!(
                "joint = {}, bone = {}, weight = {:?}",
                self.joint(roll.joint),
                self.joint(roll.bone),
                roll.weight
            )
        });
        self.rows(&format!("{part}.rolls"), rolls.collect());
    }
}
