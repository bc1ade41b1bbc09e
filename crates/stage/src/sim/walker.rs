//! Actors that find their own way and their own footholds.

use std::sync::Arc;

use glam::Vec3;
use legwork_actor::{Actor, Blockage, Errand, Quarry, Scratch, Status};
use legwork_gait::GaitSettings;
use legwork_nav::{Agent, Spot};
use legwork_scene as scene;
use legwork_skeleton::Frame;

use super::cue::{Cues, facing};
use super::gait::{adjust, refusal};
use super::guide::Guide;
use super::part::Part;
use super::spawn::{in_level, pacing_gravity, preroll, scatter_radius, seed_for};
use super::{Performer, Site, Tick, Workers};
use crate::error::{Error, Result};
use crate::load::{Assets, Bakes, Role};

/// Speed squared over gravity times leg length, for a walker with no `speed`: an unhurried walk, well
/// below the 0.35 at which animals start to trot.
const STROLLING_FROUDE: f64 = 0.08;
/// From this many members, one search from their goal costs less than one for each.
const WORTH_SHARING: usize = 16;
/// How far a chaser with no `distance` stops from its quarry's body, in its own leg lengths.
const STANDING_OFF: f32 = 2.0;
/// The share of a cycle by which a `personality` of 1 lets each leg stray: still three feet down.
const RHYTHM_VARIETY: f32 = 0.03;
/// The greatest bob, sway or lean that a gait takes.
const MOST_EMPHASIS: f32 = 10.0;

/// A walker, with where it walks and what is in store for it.
pub(crate) struct Walking {
    pub actor: Actor,
    pub(super) quarry: Option<Arc<Quarry>>,
    pub(super) site: Site,
    /// Of the level, in the scene.
    origin: Vec3,
    cues: Cues,
}

impl Walking {
    /// With any place in it given as the scene has it.
    pub(super) fn status(&self) -> Status {
        let mut status = self.actor.status();
        if let Status::Blocked(Blockage::Refused(_, refusal)) = &mut status {
            refusal.place += self.origin;
        }
        status
    }

    pub(super) fn step(&mut self, tick: &Tick, scratch: &mut Scratch) {
        let pace = self.cues.pace;
        for cue in self.cues.due(tick.time) {
            cue.speed.inspect(|&speed| self.actor.set_speed(speed * pace));
            cue.apply(&mut self.actor);
        }
        match tick.among {
            Some((crowd, index)) => {
                self.actor.step_among(&self.site.world(), crowd, index, tick.length, scratch)
            }
            None => self.actor.step(&self.site.world(), tick.length, scratch),
        }
    }
}

/// Stands each actor of an entry on the level.
pub(super) fn troupe(
    entry: &scene::Actor,
    parts: &[Part<'_>],
    assets: &Assets,
    bakes: &Bakes,
    workers: &Workers,
) -> Result<Vec<Performer>> {
    let (role, nav) = (assets.role_of(entry), bakes.of(entry));
    let (mut errand, cues) = (errand(entry, assets)?, Cues::of(entry, role)?);
    let site = Site::of(entry, assets, bakes);
    let (world, agent) = (site.world(), Actor::agent(role.body(), &errand));
    let quarry = entry.walk.as_ref().and_then(|walk| quarry(walk, role, agent, assets));
    if let Some(quarry) = &quarry {
        let usual = errand;
        errand = Errand::chase(quarry.clone(), usual.speed);
        (errand.max_slope, errand.facing, errand.avoids) = (usual.max_slope, usual.facing, usual.avoids);
    }
    if parts.len() >= WORTH_SHARING {
        errand.share_searches(agent);
    }
    let guide =
        entry.walk.as_ref().and_then(|walk| Some(Guide::new(walk.guide.as_ref()?, agent, nav, assets)));
    let starts = starts(entry, &agent, assets, bakes)?;
    let lanes = guide.as_ref().map_or(vec![0.0; starts.len()], |guide| guide.lanes(&starts));
    workers.try_map(parts.iter().zip(starts).zip(lanes), |((part, spot), lane)| {
        let (seed, scratch) = (seed_for(assets, "actor", &part.name), &mut workers.bench().stepping);
        let (mut errand, gait) = (errand.clone(), gait_of(entry, part, assets));
        errand.speed *= part.pace;
        errand.guide = guide.as_ref().map_or(Vec::new(), |guide| guide.lane(lane));
        let actor = Actor::new(part.role.body().clone(), &gait, errand, spot, seed, &world, scratch)
            .map_err(|fault| refusal(&fault, &entry.gait, &entry.name.span))?;
        if part.slot == 0 {
            cues.rehearse(entry, actor.clone())?;
        }
        let (quarry, cues) = (quarry.clone(), cues.at_pace(part.pace));
        Ok(Performer::Walker(Box::new(Walking {
            actor,
            quarry,
            site: site.clone(),
            origin: assets.level.origin().as_vec3(),
            cues,
        })))
    })
}

fn gait_of(entry: &scene::Actor, part: &Part<'_>, assets: &Assets) -> GaitSettings {
    let mut gait = GaitSettings::default();
    gait.gravity = pacing_gravity(assets) as f32;
    gait.personality += RHYTHM_VARIETY * entry.vary.as_ref().map_or(0.0, |vary| vary.personality as f32);
    adjust(&mut gait, &entry.gait);
    for (emphasis, flair) in [&mut gait.bob, &mut gait.sway, &mut gait.lean].into_iter().zip(part.flair) {
        *emphasis = (*emphasis * flair).min(MOST_EMPHASIS);
    }
    gait
}

/// What it chases, where that actor's entry puts it. The first frame moves it to the actor itself.
fn quarry(walk: &scene::Walk, role: &Role, agent: Agent, assets: &Assets) -> Option<Arc<Quarry>> {
    let (chased, _) = assets.scene.find_actor(walk.chase.as_ref()?)?;
    let body = assets.role_of(chased).outline.at(Frame::IDENTITY, Vec3::ZERO);
    let usual = body.radius + 0.5 * body.axis[0].distance(body.axis[1]) + STANDING_OFF * role.leg_length;
    let start = Spot::new(in_level(chased.at, assets), Vec3::Y);
    Some(Arc::new(Quarry::new(start, agent, walk.distance.map_or(usual, |distance| distance as f32))))
}

pub(super) fn errand(entry: &scene::Actor, assets: &Assets) -> Result<Errand> {
    let role = assets.role_of(entry);
    let stroll = (STROLLING_FROUDE * pacing_gravity(assets) * f64::from(role.leg_length)).sqrt();
    let Some(walk) = &entry.walk else { return Ok(Errand::visit(Vec::new(), stroll as f32)) };
    let speed = walk.speed.unwrap_or(stroll) as f32;
    let timed = |stop: &scene::Stop| (in_level(stop.to, assets), (*stop.by + preroll(assets)) as f32);
    let mut errand = match (walk.wander, &walk.route) {
        (Some(radius), _) => Errand::wander(radius as f32, speed),
        (_, Some(route)) => Errand::timed(route.iter().map(timed)),
        _ => Errand::visit(walk.to.iter().flatten().map(|&goal| in_level(goal, assets)).collect(), speed),
    };
    errand.avoids &= walk.avoid;
    errand.max_slope = walk.max_slope.map(|slope| slope as f32);
    errand.facing = facing(&walk.facing, &walk.sidle, role)?.unwrap_or_default();
    Ok(errand)
}

/// Where each actor of an entry first stands.
pub(super) fn starts(
    entry: &scene::Actor,
    agent: &Agent,
    assets: &Assets,
    bakes: &Bakes,
) -> Result<Vec<Spot>> {
    let (role, volume, level) = (assets.role_of(entry), bakes.of(entry), &*assets.level);
    let count = entry.count.unwrap_or(1);
    let centre = volume.snap(level, agent, in_level(entry.at, assets)).ok_or_else(|| {
        let help = "it needs a part with grip and room for its body, within `max_slope` and the nav `bounds`";
        Error::new(format_args!("`{}` has nowhere to stand", *entry.name))
            .with_help(help)
            .at(&entry.name.span)
    })?;
    let Some(radius) = scatter_radius(entry, role) else { return Ok(vec![centre]) };
    Ok(volume.scatter(level, agent, centre, radius, seed_for(assets, "spread", &entry.name), count))
}
