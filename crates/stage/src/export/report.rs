//! report.json: what became of each actor, and where its legs are in scene.glb.

use std::io::{BufWriter, Write};

use glam::Vec3;
use legwork_skeleton::{Leg, Rig};
use serde::{Serialize, Serializer, ser};
use serde_json::Number;

use super::Film;
use super::glb::actor_nodes;
use crate::error::{Error, Result};
use crate::sim::{Member, Spell, Stage};

const FORMAT: u32 = 1;

/// A contact point this near a leg's last joint is that joint, in leg lengths: rounding alone.
const SAME_POINT: f32 = 1e-4;

#[derive(Serialize)]
struct Report<'a> {
    format: u32,
    fps: Option<Number>,
    frames: usize,
    digest: String,
    actors: Vec<ActorEntry<'a>>,
}

#[derive(Serialize)]
struct ActorEntry<'a> {
    name: &'a str,
    character: &'a str,
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    enters: Option<usize>,
    node: usize,
    pelvis: usize,
    legs: Vec<LegEntry<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ragdoll: Option<Spell>,
    events: Vec<EventEntry<'a>>,
}

#[derive(Serialize)]
struct EventEntry<'a> {
    frame: usize,
    rule: u64,
    on: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
}

#[derive(Serialize)]
struct LegEntry<'a> {
    name: &'a str,
    joints: Vec<usize>,
    tip: [f32; 3],
    stance: Stances<'a>,
}

/// Those of one leg of a film, which are fetched only when their turn comes.
struct Stances<'a>(&'a Film, usize);

impl Serialize for Stances<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.stances_of(self.1).map_err(ser::Error::custom)?.serialize(serializer)
    }
}

/// What became of each actor so far, and where its legs are in the GLB. It needs a film of each actor.
pub fn report_json(stage: &Stage, films: &[Film]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    write_report(stage, films, &mut bytes).map(|()| bytes)
}

/// As [`report_json`], streamed to `out`.
pub fn write_report(stage: &Stage, films: &[Film], out: impl Write) -> Result<()> {
    let (scene, members) = (&stage.assets().scene, stage.actors());
    if films.len() != members.len() {
        return Err(Error::new("a report needs a film of each actor"));
    }
    let report = Report {
        format: FORMAT,
        fps: if scene.fps.fract() == 0.0 {
            Some((scene.fps as u64).into())
        } else {
            Number::from_f64(scene.fps)
        },
        frames: stage.frames_done(),
        digest: stage.digest(),
        actors: members
            .iter()
            .zip(films)
            .zip(actor_nodes(members))
            .map(|it| actor_entry(stage, it))
            .collect(),
    };
    let mut out = BufWriter::new(out);
    let written = serde_json::to_writer(&mut out, &report).map_err(Into::into);
    written
        .and_then(|()| writeln!(out))
        .and_then(|()| out.flush())
        .map_err(|fault| Error::new(format_args!("cannot write it: {fault}")))
}

fn actor_entry<'a>(
    stage: &'a Stage,
    ((member, film), node): ((&'a Member, &'a Film), usize),
) -> ActorEntry<'a> {
    let (rig, node_of) = (&member.role.character.rig, |joint: usize| node + 1 + joint);
    let legs = rig.legs().iter().enumerate().map(|(index, leg)| LegEntry {
        name: &rig.nodes()[leg.node].name,
        joints: rig.chains()[leg.chain].joints.iter().copied().map(node_of).collect(),
        tip: tip(rig, leg).into(),
        stance: Stances(film, index),
    });
    let (status, pelvis) = (member.status(), node_of(rig.pelvis()));
    let enters = Some(film.absent).filter(|&frame| frame > 0);
    let events = member.fired().iter().filter_map(|&(rule, frame)| {
        stage.describe_rule(rule).map(|(rule, on, name)| EventEntry { frame, rule, on, name })
    });
    ActorEntry {
        events: events.collect(),
        name: &member.name,
        character: member.character_name(),
        status: status.name(),
        reason: status.reason(),
        enters,
        node,
        pelvis,
        legs: legs.collect(),
        ragdoll: member.spell(),
    }
}

/// The contact point in the own space of the leg's last joint, with that joint's axes and scale.
fn tip(rig: &Rig, leg: &Leg) -> Vec3 {
    let joints = &rig.chains()[leg.chain].joints;
    let rest = rig.skeleton().rest_matrices()[joints[joints.len() - 1]];
    let offset = leg.foot.contact - Vec3::from(rest.translation);
    if offset.length() < SAME_POINT * leg.length {
        Vec3::ZERO
    } else {
        rest.inverse().transform_vector3(offset)
    }
}
