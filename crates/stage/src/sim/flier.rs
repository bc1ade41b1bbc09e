//! Actors that find their way through the air.

use std::sync::Arc;

use legwork_actor::{Airframe, Errand, Flier, FlightSettings, Scratch};
use legwork_scene as scene;
use legwork_surface::Level;

use super::cue::Cues;
use super::part::Part;
use super::spawn::{in_level, pacing_gravity, seed_for};
use super::{Performer, Site, Tick, Workers};
use crate::error::{Error, Result};
use crate::load::{Assets, Bakes};

/// Speed squared over gravity times the body's radius, for a flier with no `speed`. It can then turn
/// within a few radii.
const CRUISING_FROUDE: f32 = 1.2;
/// The radius over which a flock with no `spread` is scattered, in body radii times the cube root of its count.
const WING_ROOM: f32 = 3.0;

/// A flier, with where it flies and what is in store for it.
pub(crate) struct Flying {
    pub flier: Flier,
    pub(super) site: Site,
    cues: Cues,
}

impl Flying {
    pub(super) fn step(&mut self, tick: &Tick, scratch: &mut Scratch) {
        let pace = self.cues.pace;
        for speed in self.cues.due(tick.time).iter().filter_map(|cue| cue.speed) {
            self.flier.set_speed(speed * pace);
        }
        self.flier.step(&self.site.world(), tick.length, scratch);
    }
}

/// Puts each actor of an entry in the air.
pub(super) fn troupe(
    entry: &scene::Actor,
    fly: &scene::Fly,
    parts: &[Part<'_>],
    assets: &Assets,
    bakes: &Bakes,
    workers: &Workers,
) -> Result<Vec<Performer>> {
    // The largest sets the clearance, so that all share one airspace.
    let (role, level): (_, &Level) = (parts[parts.len() - 1].role, &assets.level);
    let (frame, cues) = (Airframe::new(&role.solver), Cues::of(entry, role)?);
    let clearance = fly.clearance.as_ref().map_or(frame.radius(), |clearance| clearance.value as f32);
    let culprit = fly.clearance.as_ref().map_or(&entry.name.span, |clearance| &clearance.span);
    let air = bakes.of(entry).airspace(level, clearance).map_err(|fault| {
        Error::new(fault).with_help("raise `clearance`, or set `bounds` under [nav]").at(culprit)
    })?;

    let mut settings = FlightSettings::default();
    (settings.gravity, settings.agility) = (pacing_gravity(assets) as f32, fly.agility as f32);
    settings.clearance = Some(clearance);
    let cruise = (CRUISING_FROUDE * settings.gravity * frame.radius()).sqrt();
    let speed = fly.speed.map_or(cruise, |speed| speed as f32);
    let errand = match fly.wander {
        Some(radius) => Errand::wander(radius as f32, speed),
        None => Errand::visit(fly.to.iter().flatten().map(|&goal| in_level(goal, assets)).collect(), speed),
    };
    let centre = in_level(entry.at, assets);
    let centre = air.snap(level, centre).unwrap_or(centre);
    let room = |count: usize| WING_ROOM * frame.radius() * libm::cbrtf(count as f32);
    let spread =
        entry.spread.map(|spread| spread as f32).or(entry.count.filter(|&count| count > 1).map(room));
    let sizes = parts.chunk_by(|a, b| Arc::ptr_eq(a.role, b.role));
    let framed = sizes
        .flat_map(|size| size.iter().zip(std::iter::repeat(Arc::new(Airframe::new(&size[0].role.solver)))));
    workers.try_map(framed, |(Part { name, pace, .. }, frame)| {
        let mut errand = errand.clone();
        errand.speed *= pace;
        let start =
            spread.and_then(|spread| air.pick(level, centre, spread, seed_for(assets, "spread", name)));
        let (seed, scratch) = (seed_for(assets, "actor", name), &mut workers.bench().stepping);
        let (start, site) = (start.unwrap_or(centre), Site::of(entry, assets, bakes));
        let flier = Flier::new(frame, &settings, errand, start, seed, &site.world(), scratch)
            .map_err(|fault| Error::new(fault).with_help("move `at`, or lower `clearance`").at(culprit))?;
        Ok(Performer::Flier(Box::new(Flying { flier, site, cues: cues.at_pace(*pace) })))
    })
}
