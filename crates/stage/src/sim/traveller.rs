//! Actors that find their own way, on the steps of their clips.

use std::sync::Arc;

use legwork_actor::{Routine, Scratch, Traveller};
use legwork_scene as scene;

use super::cue::Cues;
use super::part::Part;
use super::player::phases;
use super::spawn::seed_for;
use super::walker::{errand, starts};
use super::{Performer, Site, Tick, Workers};
use crate::error::{Error, Result};
use crate::load::{Assets, Bakes};

/// A traveller, with where it walks and what is in store for it.
pub(crate) struct Travelling {
    pub traveller: Traveller,
    pub(super) site: Site,
    cues: Cues,
    /// What it plays, for as long as that sets its speed.
    pacer: Option<Arc<Routine>>,
}

impl Travelling {
    pub(super) fn step(&mut self, tick: &Tick, scratch: &mut Scratch) {
        let pace = self.cues.pace;
        let mut speeds = self.cues.due(tick.time).iter().filter_map(|cue| cue.speed);
        if let Some(speed) = speeds.next_back() {
            self.traveller.set_speed(speed * pace);
            self.pacer = None;
        }
        let playhead = self.traveller.player_mut().playhead_mut();
        if let Some(cadence) = self.pacer.as_ref().and_then(|routine| routine.mix.cadence(playhead)) {
            self.traveller.set_speed(cadence.velocity.length() * pace);
        }
        match tick.among {
            Some((crowd, index)) => {
                self.traveller.step_among(&self.site.world(), crowd, index, tick.length, scratch)
            }
            None => self.traveller.step(&self.site.world(), tick.length, scratch),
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
    let (site, errand) = (Site::of(entry, assets, bakes), errand(entry, assets)?);
    let cues = Cues::of(entry, assets.role_of(entry))?;
    let spots = starts(entry, &Traveller::agent(parts[parts.len() / 2].plays(), &errand), assets, bakes)?;
    workers.try_map(parts.iter().zip(spots).zip(phases(entry, assets)), |((part, spot), phase)| {
        let (routine, mut errand) = (part.plays(), errand.clone());
        let pacer = entry.walk.as_ref().filter(|walk| walk.speed.is_none()).map(|_| routine.clone());
        errand.speed *= part.pace;
        let (seed, scratch) = (seed_for(assets, "actor", &part.name), &mut workers.bench().stepping);
        let traveller = Traveller::new(routine.clone(), errand, spot, seed, phase, &site.world(), scratch)
            .map_err(|fault| Error::new(fault).at(&entry.name.span))?;
        Ok(Performer::Traveller(Box::new(Travelling {
            traveller,
            site: site.clone(),
            pacer,
            cues: cues.at_pace(part.pace),
        })))
    })
}
