//! `legwork rig`.

mod rival;

use std::path::PathBuf;

use glam::Vec3;
use legwork_autorig::{Character, Hints};
use legwork_ragdoll::BodyParts;
use legwork_skeleton::{NodeKind, Rig, RigSetup};
use legwork_stage::files::load_character;
use legwork_stage::{Error, Result};
use serde_json::{Value, json};

use crate::inputs::Inputs;
use crate::outputs::Kind;
use crate::{console, outputs};

/// Show the rig found in a model, or write it as an editable file
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A glTF, GLB, FBX or BVH file
    model: PathBuf,
    /// Print the rig as JSON
    #[arg(long)]
    json: bool,
    /// Write the rig to this TOML file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write every body part's physics into that file too
    #[arg(long, requires = "out")]
    parts: bool,
    /// Draw the rig, and any other that was almost as likely, in this PNG file
    #[arg(long, value_name = "FILE")]
    picture: Option<PathBuf>,
    /// Take the rig from this file instead of finding it
    #[arg(long, value_name = "FILE")]
    rig: Option<PathBuf>,
    /// Text in the name of every leg's hip joint, or their whole names with commas between
    #[arg(long, value_name = "TEXT")]
    hip_key: Option<String>,
    /// Text in the name of every leg's foot joint
    #[arg(long, value_name = "TEXT")]
    foot_key: Option<String>,
    /// The model's up axis, such as y or z
    #[arg(long, value_name = "AXIS", value_parser = axis, allow_hyphen_values = true)]
    up: Option<Vec3>,
    /// The axis the model faces along, such as z or -y, or a direction such as 1,0,1
    #[arg(long, value_name = "AXIS", value_parser = direction, allow_hyphen_values = true)]
    forward: Option<Vec3>,
    /// Metres in one of the model's units
    #[arg(long, value_name = "METRES")]
    unit: Option<f32>,
}

pub(super) fn axis(name: &str) -> Result<Vec3, &'static str> {
    RigSetup::parse_axis(name).ok_or("expected x, y, z, -x, -y or -z")
}

fn direction(text: &str) -> Result<Vec3, &'static str> {
    let numbers: Option<Vec<f32>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
    match numbers.as_deref() {
        Some(&[x, y, z]) => Ok(Vec3::new(x, y, z)),
        _ => axis(text),
    }
}

pub(crate) fn execute(arguments: &Arguments) -> Result<()> {
    let mut hints = Hints::default();
    (hints.hip_key, hints.foot_key) = (arguments.hip_key.clone(), arguments.foot_key.clone());
    (hints.up, hints.forward, hints.unit) = (arguments.up, arguments.forward, arguments.unit);
    let inputs = Inputs::default();
    let mut character = load_character(&arguments.model, arguments.rig.as_deref(), hints.clone(), &inputs)?;
    let files = [(&arguments.out, Kind::Rig), (&arguments.picture, Kind::Png)];
    outputs::check_all(files.into_iter().filter_map(|(path, kind)| Some((path.as_deref()?, kind))), &inputs)?;
    if let Some(out) = &arguments.out {
        if arguments.parts {
            let mut draft = character.rig.draft().clone();
            draft.parts = BodyParts::fit(&character.rig, &character.model).settings();
            character.rig = Rig::new(character.rig.skeleton().clone(), draft).map_err(Error::new)?;
        }
        let file = character.rig_file().map_err(|fault| Error::in_file(out, fault))?;
        let doubts = character
            .doubts
            .iter()
            .map(|doubt| format!("# Check: {}\n", doubt.replace(char::is_control, " ")));
        let text: String = doubts.chain([file.text().to_owned()]).collect();
        outputs::write(out, Kind::Rig, text.as_bytes(), &inputs)?;
        console::note(format_args!("wrote {}", out.display()));
    }
    if arguments.json {
        console::result(format_args!("{:#}", as_json(&character, arguments)));
    } else {
        tree(&character).iter().for_each(console::result);
        character.doubts.iter().for_each(console::warn);
    }
    rival::show(arguments, &character, hints, &inputs)
}

fn names<'a>(rig: &'a Rig, joints: &[usize]) -> Vec<&'a str> {
    joints.iter().map(|&joint| rig.skeleton().joints()[joint].name.as_str()).collect()
}

fn children(rig: &Rig, parent: Option<usize>) -> Vec<usize> {
    (0..rig.nodes().len()).filter(|&node| rig.nodes()[node].parent == parent).collect()
}

fn tree(character: &Character) -> Vec<String> {
    let rig = &character.rig;
    let mut rows = Vec::new();
    let mut open: Vec<(usize, usize)> = children(rig, None).into_iter().map(|node| (node, 0)).collect();
    while let Some((index, depth)) = open.pop() {
        rows.push((format!("{}{}", "  ".repeat(depth), rig.nodes()[index].name), chains(rig, index)));
        open.extend(children(rig, Some(index)).into_iter().rev().map(|child| (child, depth + 1)));
    }
    for group in rig.shape_groups() {
        let shapes: Vec<&str> = group.shapes.iter().map(|shape| shape.name.as_str()).collect();
        rows.push((group.name.clone(), format!("blend shapes {}", shapes.join(", "))));
    }
    let width = rows.iter().map(|row| row.0.chars().count()).max().unwrap_or(0);
    let axis = |direction: Option<Vec3>| direction.map(RigSetup::axis_name).unwrap_or_default();
    let legs = match (rig.legs().len(), rig.leg_length()) {
        (count, Some(length)) => {
            format!("{count} {} of {length:.2} m", if count == 1 { "leg" } else { "legs" })
        }
        _ => "no legs".to_owned(),
    };
    let (up, forward) = (axis(character.setup.up), axis(character.setup.forward));
    let summary =
        format!("{:.2} m tall, {legs}; in its file up is {up} and it faces {forward}", character.height());
    std::iter::once(summary)
        .chain(rows.into_iter().map(|(name, chains)| format!("{name:width$}  {chains}")))
        .collect()
}

/// As `auxiliary | extension`, with the joints that IK leaves alone in brackets.
fn chains(rig: &Rig, index: usize) -> String {
    let node = &rig.nodes()[index];
    let rows = [&node.auxiliary, &node.extension].into_iter().filter(|chain| !chain.joints.is_empty()).map(
        |chain| {
            let joints = chain.joints.iter().zip(names(rig, &chain.joints));
            let shown = joints.map(|(joint, name)| {
                if chain.excluded.contains(joint) { format!("({name})") } else { name.to_owned() }
            });
            shown.chain(chain.tip.map(|_| "tip".to_owned())).collect::<Vec<_>>().join(" > ")
        },
    );
    let mut parts = vec![rows.collect::<Vec<_>>().join(" | ")];
    parts.extend(node.foot.and_then(|foot| foot.sole).map(|_| "flat foot".to_owned()));
    for (label, joints) in [("rolls", rolls(rig, index)), ("carries", followers(rig, index))] {
        parts.extend((!joints.is_empty()).then(|| format!("{label} {}", joints.join(", "))));
    }
    parts.join("; ")
}

fn rolls(rig: &Rig, node: usize) -> Vec<&str> {
    let node = &rig.nodes()[node];
    names(
        rig,
        &node.auxiliary.rolls.iter().chain(&node.extension.rolls).map(|roll| roll.joint).collect::<Vec<_>>(),
    )
}

fn followers(rig: &Rig, node: usize) -> Vec<&str> {
    let node = &rig.nodes()[node];
    let leads =
        |joint: usize| node.auxiliary.joints.contains(&joint) || node.extension.joints.contains(&joint);
    let carried = rig.draft().followers.iter().filter(|follower| leads(follower.leader));
    names(rig, &carried.map(|follower| follower.joint).collect::<Vec<_>>())
}

/// The shortest decimal that is this f32, where a plain conversion would print 17 digits.
fn number(value: f32) -> Value {
    value.to_string().parse::<f64>().map_or(Value::Null, Value::from)
}

fn point(point: Vec3) -> Value {
    point.to_array().map(number).into()
}

fn node_json(rig: &Rig, index: usize) -> Value {
    let node = &rig.nodes()[index];
    let (auxiliary, extension) = (names(rig, &node.auxiliary.joints), names(rig, &node.extension.joints));
    let mut entry = json!({
        "name": node.name,
        "kind": node.kind.name(),
        "side": node.side,
        "parent": node.parent.map(|parent| &rig.nodes()[parent].name),
        "joints": ([&auxiliary[..], &extension[..]].concat()),
        "auxiliary": auxiliary,
        "extension": extension,
        "excluded": names(rig, &[&node.auxiliary.excluded[..], &node.extension.excluded[..]].concat()),
        "rolls": rolls(rig, index),
        "followers": followers(rig, index),
    });
    if let NodeKind::Limb(_) = node.kind {
        entry["effectors"] =
            children(rig, Some(index)).into_iter().map(|child| node_json(rig, child)).collect();
    }
    if let Some(leg) = rig.legs().iter().find(|leg| leg.node == index) {
        entry["length"] = number(leg.length);
        entry["contact"] = point(leg.foot.contact);
        entry["sole"] = leg.foot.sole.map(|ends| ends.map(point)).into();
    }
    entry
}

fn as_json(character: &Character, arguments: &Arguments) -> Value {
    let rig = &character.rig;
    let nodes = |wanted: fn(NodeKind) -> bool| -> Value {
        (0..rig.nodes().len())
            .filter(|&node| wanted(rig.nodes()[node].kind))
            .map(|node| node_json(rig, node))
            .collect()
    };
    let groups = rig.shape_groups().iter().map(|group| {
        let shapes: Vec<&str> = group.shapes.iter().map(|shape| shape.name.as_str()).collect();
        json!({ "name": group.name, "mesh": rig.skeleton().joints()[group.joint].name, "shapes": shapes })
    });
    json!({
        "format": 1,
        "up": character.setup.up.map(point),
        "forward": character.setup.forward.map(point),
        "unit": character.setup.unit.map(number),
        "rest": character.setup.rest,
        "height": number(character.height()),
        "leg_length": rig.leg_length().map(number),
        "pelvis": rig.skeleton().joints()[rig.pelvis()].name,
        "spines": nodes(|kind| kind == NodeKind::Spine),
        "limbs": nodes(|kind| matches!(kind, NodeKind::Limb(_))),
        "shape_groups": groups.collect::<Vec<_>>(),
        "doubts": character.doubts,
        "rival": character.rival.as_ref().map(|rival| rival::command(arguments, rival)),
    })
}
