//! From a scene's `[[actor]]` entries to members in their first places.

use std::sync::Arc;

use glam::{Quat, Vec3};
use legwork_actor::{Mover, MoverError, MoverKind};
use legwork_nav::{NavVolume, Spot};
use legwork_scene as scene;

use super::cue::Cue;
use super::gait::{gait_of, refusal, style_of};
use super::goals::goals_of;
use super::part::{Part, parts};
use super::prompter::{cues_of, stepless};
use super::trip::{flight_of, trip_of};
use super::{Terrain, in_level, preroll, seed_for};
use crate::error::{self, Error, Result};
use crate::load::{Assets, Variant, first_mover};
use crate::sim::member::Outfit;
use crate::sim::roster::{Recruit, place};
use crate::sim::trip::Briefing;
use crate::sim::{ActorId, Member, Stage, Trip, world};

/// The radius over which a crowd with no `spread` is scattered, in leg lengths times the root of its
/// count. It gives each a square of about three leg lengths.
const ELBOW_ROOM: f32 = 1.7;
/// The same for a flock, in body radii times the cube root of its count.
const WING_ROOM: f32 = 3.0;

/// What one entry brings to the stage.
struct Troupe {
    members: Vec<Member>,
    briefing: Option<Briefing>,
    /// When each is due, if they are emitted.
    queue: Vec<(f64, ActorId)>,
    cues: Vec<Cue>,
}

impl Stage {
    /// Adds the scene's actors to a stage that has had none, so that their ids are their places in the scene.
    pub(in crate::sim) fn add_scene(&mut self) -> Result<()> {
        let mut count = 0;
        let entries = self.assets.scene.actors.iter().enumerate().map(|(index, entry)| {
            let first = count;
            count += entry.count.unwrap_or(1) as u64;
            (index, first)
        });
        for troupe in
            error::all(self.workers.threads.map(entries, |(index, first)| self.troupe(index, first)))?
        {
            self.members.extend(troupe.members);
            troupe.briefing.inspect(|briefing| self.direction.take_in(briefing));
            self.direction.queue(troupe.queue);
            self.cues.extend(troupe.cues);
        }
        self.next_id = count;
        self.cues.sort_by(|a, b| a.time.total_cmp(&b.time));
        self.cues.reverse();
        Ok(())
    }

    /// The entry at `index`, whose first member has the id `first`.
    fn troupe(&self, index: usize, first: u64) -> Result<Troupe> {
        let (assets, entry) = (&self.assets, &self.assets.scene.actors[index]);
        let (variants, role, blame) = (&assets.variants[index], assets.role_of(entry), &entry.name.span);
        let (goals, parts) = (goals_of(entry, assets)?, parts(entry, variants, assets));
        let kind = first_mover(entry, role, variants[0].routine.as_ref().map(|routine| &routine.mix));
        let nav = entry.finds_its_way().then(|| self.bakes.of(role).cloned()).flatten();
        let mut usual = Outfit::new(&entry.character, kind, assets);
        if let Some(nav) = nav.as_ref().filter(|_| kind == MoverKind::Flight) {
            usual.flight = flight_of(entry.fly.as_ref(), variants, nav, blame, assets)?;
        }
        usual.gait.style = style_of(None, &entry.gait, entry, assets);
        let outfit = |part: &Part| Outfit {
            gait: gait_of(&usual.gait, entry, part),
            routine: part.routine.cloned(),
            phase: part.phase,
            pace: part.pace,
            ..usual.clone()
        };
        let mover = outfit(&parts[parts.len() / 2]).to_mover(role).map_err(|error| error.at(blame))?;
        let routine =
            variants[0].routine.as_ref().filter(|_| kind == MoverKind::Clips && entry.walk.is_some());
        if routine.is_some_and(|routine| !routine.mix.walks()) {
            return Err(stepless().at(entry.mover.as_ref().map_or(blame, |mover| &mover.span)));
        }
        let trip =
            entry.errand().map(|keys| trip_of(&keys, (role, kind), -preroll(assets), assets)).transpose()?;
        let starts = starts(entry, (variants, &parts), (&mover, trip.as_ref()), nav.as_ref(), assets)?;

        let world = world(&assets.level, &nav);
        let brief = |trip: &Trip| {
            // Where its entry puts it. The first frame moves the target to the actor itself.
            let chased = entry.errand().and_then(|keys| assets.scene.find_actor(keys.chase.as_ref()?));
            let chased =
                chased.map(|(it, _)| (assets.role_of(it), Spot::new(in_level(it.at, assets), Vec3::Y)));
            let points: Vec<Vec3> = starts.iter().map(|spot| spot.point).collect();
            Briefing::new(trip, (role, &mover), &points, chased, &world)
        };
        let briefing = trip.as_ref().map(brief).transpose()?;
        let members =
            self.workers.try_map(parts.iter().zip(&starts).enumerate(), |(place, (part, &spot))| {
                let outfit = Outfit { chased: briefing.as_ref().and_then(Briefing::chased), ..outfit(part) };
                let mover = outfit.to_mover(part.role).map_err(|error| error.at(blame))?;
                let recruit = Recruit {
                    id: ActorId(first + place as u64),
                    name: part.name.clone(),
                    role: part.role.clone(),
                    outfit,
                    nav: nav.clone(),
                    spot,
                    turn: Quat::from_rotation_y(entry.facing as f32),
                    errand: briefing.as_ref().map(|briefing| briefing.errand(place, part.pace, &world)),
                    goals: &goals,
                    is_waiting: entry.emit.is_some(),
                };
                recruit
                    .enter(&mover, assets, &mut self.workers.bench().stepping)
                    .map_err(|fault| explained(fault, entry))
            })?;
        let due = |(part, member): (&Part, &Member)| {
            let emit = entry.emit.as_ref()?;
            Some((emit.start.unwrap_or(-preroll(assets)) + part.slot as f64 / emit.rate, member.id))
        };
        let queue = parts.iter().zip(&members).filter_map(due).collect();
        let cues = cues_of(index, &members, nav.as_deref(), assets)?;
        Ok(Troupe { members, briefing, queue, cues })
    }
}

fn explained(fault: MoverError, entry: &scene::Actor) -> Error {
    let clearance = entry.fly.as_ref().and_then(|fly| fly.clearance.as_ref());
    match fault {
        MoverError::Gait(fault) => refusal(&fault, &entry.gait, &entry.name.span),
        MoverError::NoRoom(_) => Error::new(fault)
            .with_help("move `at`, or lower `clearance`")
            .at(clearance.map_or(&entry.name.span, |clearance| &clearance.span)),
        _ => Error::new(fault).at(&entry.name.span),
    }
}

/// Where each member of an entry first stands or hovers.
fn starts(
    entry: &scene::Actor,
    (variants, parts): (&[Variant], &[Part]),
    (mover, trip): (&Mover, Option<&Trip>),
    nav: Option<&Arc<NavVolume>>,
    assets: &Assets,
) -> Result<Vec<Spot>> {
    let (role, level, count) = (assets.role_of(entry), &*assets.level, parts.len());
    let nav = nav.map(|nav| &**nav).filter(|_| !entry.only_plays_at_first());
    let centre = place(in_level(entry.at, assets), (role, mover), trip, level, nav).map_err(|_| {
        let help = "it needs a part with grip and room for its body, within `max_slope` and the nav `bounds`";
        Error::new(format_args!("`{}` has nowhere to stand", *entry.name))
            .with_help(help)
            .at(&entry.name.span)
    })?;
    let room = match mover.kind() {
        MoverKind::Flight => {
            WING_ROOM * variants[variants.len() - 1].role.airframe().radius() * libm::cbrtf(count as f32)
        }
        _ => ELBOW_ROOM * role.leg_length * (count as f32).sqrt(),
    };
    let Some(radius) = entry.spread.map(|spread| spread as f32).or((count > 1).then_some(room)) else {
        return Ok(vec![centre]);
    };
    let (seed, upright) = (seed_for(assets, "spread", &entry.name), |point| Spot::new(point, Vec3::Y));
    Ok(match (nav, mover) {
        (None, _) => {
            let ground = Terrain::of(level, role);
            let seat = |part: &Part| {
                let seeds = [seed, seed_for(assets, "actor", &part.name)];
                upright(ground.seat(centre.point, radius, (part.slot, count), seeds))
            };
            parts.iter().map(seat).collect()
        }
        (Some(nav), Mover::Flight { airframe, settings }) => {
            let air =
                nav.airspace(level, settings.clearance.unwrap_or(airframe.radius())).map_err(Error::new)?;
            let centre = air.snap(level, centre.point).unwrap_or(centre.point);
            let pick = |part: &Part| air.pick(level, centre, radius, seed_for(assets, "spread", &part.name));
            parts.iter().map(|part| upright(pick(part).unwrap_or(centre))).collect()
        }
        (Some(nav), _) => nav.scatter(level, &Trip::agent(trip, mover), centre, radius, seed, count),
    })
}
