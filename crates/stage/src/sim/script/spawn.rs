//! From a scene's `[[actor]]` entries to members in their first places.

use std::sync::Arc;

use glam::{Quat, Vec3};
use legwork_actor::{Mover, MoverError, MoverKind};
use legwork_nav::{NavVolume, Spot};
use legwork_scene as scene;

use super::formation::formation;
use super::gait::{gait_of, refusal, style_of};
use super::goals::goals_of;
use super::part::{Part, parts};
use super::prompter::{Script, script_of, stepless};
use super::rules::{rule_of, rules_by_name};
use super::trip::{flight_of, trip_of};
use super::{Terrain, in_level, preroll, seed_for};
use crate::error::{self, Error, Result};
use crate::load::{Assets, Variant, first_mover};
use crate::sim::member::Outfit;
use crate::sim::replay::Take;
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
    /// When each is due and where, if they are emitted.
    queue: Vec<(f64, ActorId, Spot)>,
    script: Script,
}

/// How an entry's members begin, before they have places.
struct Casting<'a> {
    entry: &'a scene::Actor,
    variants: &'a [Variant],
    parts: Vec<Part<'a>>,
    nav: Option<Arc<NavVolume>>,
    usual: Outfit,
    /// That of a typical member.
    mover: Mover,
    trip: Option<Trip>,
}

fn outfit_of(usual: &Outfit, entry: &scene::Actor, part: &Part) -> Outfit {
    let (gait, routine) = (gait_of(&usual.gait, entry, part), part.routine.cloned());
    Outfit { gait, routine, phase: part.phase, pace: part.pace, ..usual.clone() }
}

impl Stage {
    /// Adds the scene's actors to a stage that has had none, so that their ids are their places in the scene.
    pub(in crate::sim) fn add_scene(&mut self) -> Result<()> {
        let (mut count, mut rules) = (0, 0);
        let entries = self.assets.scene.actors.iter().enumerate().map(|(index, entry)| {
            let first = (count, rules);
            count += entry.count.unwrap_or(1) as u64;
            rules += entry.rules.len() as u64;
            (index, first)
        });
        let troupes =
            error::all(self.workers.threads.map(entries, |(index, first)| self.troupe(index, first)))?;
        let (named, mut queues) = (rules_by_name(&self.assets.scene), Vec::new());
        for (Troupe { members, briefing, queue, script }, entry) in
            troupes.into_iter().zip(&self.assets.scene.actors)
        {
            let mut cues = script.rules.into_iter();
            for (number, keys) in entry.rules.iter().enumerate() {
                let armed = members.iter().filter(|member| member.is_simulated()).map(Member::id).collect();
                let cues = cues.next().unwrap_or_default();
                self.rules.add(rule_of((number, keys), (armed, cues), &named, &self.assets));
            }
            self.members.extend(members);
            briefing.inspect(|briefing| self.direction.take_in(briefing));
            queues.push(queue);
            self.cues.extend(script.cues);
        }
        if self.assets.base.is_some() {
            // The base says who is there when.
            self.direction.is_by_id = true;
            self.direction.want_crowd();
        } else {
            queues.into_iter().for_each(|queue| self.queue(queue));
        }
        self.next_id = count;
        self.cues.sort_by(|a, b| a.time.total_cmp(&b.time));
        self.cues.reverse();
        Ok(())
    }

    fn casting(&self, index: usize) -> Result<Casting<'_>> {
        let (assets, entry) = (&self.assets, &self.assets.scene.actors[index]);
        let (variants, role, blame) = (&assets.variants[index], assets.role_of(entry), &entry.name.span);
        let parts = parts(entry, variants, assets);
        let kind = first_mover(entry, role, variants[0].routine.as_ref().map(|routine| &routine.mix));
        let nav = entry.finds_its_way().then(|| self.bakes.of(role).cloned()).flatten();
        let mut usual = Outfit::new(&entry.character, kind, assets);
        if let Some(nav) = nav.as_ref().filter(|_| kind == MoverKind::Flight) {
            usual.flight = flight_of(entry.fly.as_ref(), variants, nav, blame, assets)?;
        }
        usual.gait.style = style_of(None, &entry.gait, entry, assets);
        let mover = outfit_of(&usual, entry, &parts[parts.len() / 2])
            .to_mover(role)
            .map_err(|error| error.at(blame))?;
        let routine =
            variants[0].routine.as_ref().filter(|_| kind == MoverKind::Clips && entry.walk.is_some());
        if routine.is_some_and(|routine| !routine.mix.walks()) {
            return Err(stepless().at(entry.mover.as_ref().map_or(blame, |mover| &mover.span)));
        }
        let trip =
            entry.errand().map(|keys| trip_of(&keys, (role, kind), -preroll(assets), assets)).transpose()?;
        Ok(Casting { entry, variants, parts, nav, usual, mover, trip })
    }

    /// The entry with the longest legs in the same cast. Places that suit it suit them all.
    fn largest_of_cast(&self, index: usize) -> usize {
        let entries = &self.assets.scene.actors;
        let is_later = |index: &usize| entries[*index].share.is_some_and(|share| share.first > 0);
        let first = (0..=index).rfind(|index| !is_later(index)).unwrap_or(index);
        let size = |index: &usize| self.assets.role_of(&entries[*index]).leg_length;
        let cast = std::iter::once(first).chain((first + 1..entries.len()).take_while(is_later));
        cast.max_by(|a, b| size(a).total_cmp(&size(b))).unwrap_or(index)
    }

    /// The entry at `index`, with the ids of its first member and its first rule.
    fn troupe(&self, index: usize, (first, first_rule): (u64, u64)) -> Result<Troupe> {
        let (assets, entry) = (&self.assets, &self.assets.scene.actors[index]);
        let (goals, casting) = (goals_of(entry, assets)?, self.casting(index)?);
        let Casting { parts, nav, usual, mover, trip, .. } = &casting;
        let (role, blame, largest) = (assets.role_of(entry), &entry.name.span, self.largest_of_cast(index));
        let largest = (largest != index).then(|| self.casting(largest)).transpose()?;
        let starts = starts(largest.as_ref().unwrap_or(&casting), parts, assets)?;

        let world = world(&assets.level, nav);
        let brief = |trip: &Trip| {
            // Where its entry puts it. The first frame moves the target to the actor itself.
            let chased = entry.errand().and_then(|keys| assets.scene.find_actor(keys.chase.as_ref()?));
            let chased =
                chased.map(|(it, _)| (assets.role_of(it), Spot::new(in_level(it.at, assets), Vec3::Y)));
            let points: Vec<Vec3> = starts.iter().map(|spot| spot.point).collect();
            Briefing::new(trip, (role, mover), &points, chased, &world)
        };
        let briefing = trip.as_ref().map(brief).transpose()?;
        let kept = || (0..parts.len()).filter(|place| !entry.removed.contains(place));
        let members = self.workers.try_map(kept(), |place| {
            let (part, id) = (&parts[place], first as usize + place);
            let take = assets.base.as_ref().and_then(|base| {
                Some(Take::new(base, base.indices[id]?, base.notes.get(&id).copied().unwrap_or_default()))
            });
            // One that is only replayed is spared its first search.
            let briefing = briefing.as_ref().filter(|_| take.as_ref().is_none_or(Take::is_live));
            let outfit = Outfit {
                chased: briefing.and_then(Briefing::chased),
                fleeing: briefing.and_then(|briefing| briefing.fleeing(part.pace, &world)),
                rules: first_rule..first_rule + entry.rules.len() as u64,
                ..outfit_of(usual, entry, part)
            };
            let mover = outfit.to_mover(part.role).map_err(|error| error.at(blame))?;
            let recruit = Recruit {
                id: ActorId(id as u64),
                name: part.name.clone(),
                role: part.role.clone(),
                outfit,
                nav: nav.clone(),
                spot: starts[place],
                turn: Quat::from_rotation_y(
                    (entry.facing + entry.ranks.as_ref().map_or(0.0, |it| it.facing)) as f32,
                ),
                errand: briefing.map(|briefing| briefing.errand(place, part.pace, &world)),
                goals: &goals,
                is_waiting: entry.emit.is_some(),
            };
            let member = recruit.enter(&mover, assets, &mut self.workers.bench().stepping);
            Ok(Member { take: take.map(Box::new), ..member.map_err(|fault| explained(fault, entry))? })
        })?;
        let due = |(place, member): (usize, &Member)| {
            let emit = entry.emit.as_ref()?;
            let time = emit.start.unwrap_or(-preroll(assets)) + parts[place].slot as f64 / emit.rate;
            Some((time, member.id, starts[place]))
        };
        let queue = kept().zip(&members).filter_map(due).collect();
        let ids = first..first + parts.len() as u64;
        let script = members.first().map(|member| script_of(index, (ids, member), nav.as_deref(), assets));
        Ok(Troupe { script: script.transpose()?.unwrap_or_default(), members, briefing, queue })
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

/// Where each of `parts` first stands or hovers. They are those of `casting`, or of another entry of its cast.
fn starts(casting: &Casting, parts: &[Part], assets: &Assets) -> Result<Vec<Spot>> {
    let (Casting { entry, variants, mover, nav, .. }, trip) = (casting, casting.trip.as_ref());
    let (role, level) = (assets.role_of(entry), &*assets.level);
    let count = entry.share.map_or(parts.len(), |share| share.of);
    let nav = nav.as_deref().filter(|_| !entry.only_plays_at_first());
    let near = |point: Vec3| {
        place(point, (role, mover), trip, level, nav).map_err(|_| {
            let help =
                "it needs a part with grip and room for its body, within `max_slope` and the nav `bounds`";
            Error::new(format_args!("`{}` has nowhere to stand", *entry.name))
                .with_help(help)
                .at(&entry.name.span)
        })
    };
    if let Some(points) = formation(entry, count, role.leg_length, assets) {
        return parts.iter().map(|part| near(points[part.slot])).collect();
    }
    let centre = near(in_level(entry.at, assets))?;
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
        (Some(nav), _) => {
            let spots = nav.scatter(level, &Trip::agent(trip, mover), centre, radius, seed, count);
            let index = |(place, part): (usize, &Part)| if entry.share.is_some() { part.slot } else { place };
            parts.iter().enumerate().map(|it| spots.get(index(it)).copied().unwrap_or(centre)).collect()
        }
    })
}
