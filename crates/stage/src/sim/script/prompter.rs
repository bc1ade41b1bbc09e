//! An entry's changes, rules, edits and `ragdoll`, as orders with their times. Whatever can be known to fail is
//! found as they are made, when the scene loads.

use std::ops::Range;

use glam::Vec3;
use legwork_actor::{MoverError, MoverKind};
use legwork_gait::{GaitSettings, Place, Walker};
use legwork_nav::NavVolume;
use legwork_scene::{self as scene, Located, Span};

use super::cue::{Act, Cue};
use super::gait::{adjust, refusal, style_of};
use super::in_level;
use super::limp::{physicalize, slack_legs};
use super::trip::{facing, flight_of, trip_of};
use crate::error::{Error, Result};
use crate::load::{Assets, Role, Variant, mover_named};
use crate::sim::{Member, Order};

/// An entry, followed through its changes.
struct Prompter<'a> {
    entry: &'a scene::Actor,
    variants: &'a [Variant],
    role: &'a Role,
    nav: Option<&'a NavVolume>,
    assets: &'a Assets,
    first: &'a Member,
    ids: Range<u64>,
    cues: Vec<Cue>,
    /// The mover that it has, and the last that it had on the ground.
    mover: MoverKind,
    on_ground: Option<MoverKind>,
    /// Whether the clips that it plays take steps, and whether the scene has given it an errand.
    steps: bool,
    has_errand: bool,
    has_flown: bool,
    /// That of its last walk, which the next keeps unless it names another.
    max_slope: Option<f32>,
    gait: GaitSettings,
    /// Tries each change of gait, from the first time that it has one.
    understudy: Option<Walker>,
    /// The time of the last change that ends a ragdoll.
    last_rising: f64,
}

/// All that an entry's members may be told. Cues of one time are in the order in which they are given.
#[derive(Default)]
pub(super) struct Script {
    pub cues: Vec<Cue>,
    /// Those of each of its rules, with times that count from when that takes effect.
    pub rules: Vec<Vec<Cue>>,
}

/// Of the entry at `index`, whose members have these `ids`. `first` is one of them.
pub(super) fn script_of(
    index: usize,
    (ids, first): (Range<u64>, &Member),
    nav: Option<&NavVolume>,
    assets: &Assets,
) -> Result<Script> {
    let entry = &assets.scene.actors[index];
    let rises = |orders: &scene::Orders| orders.get_up || orders.teleport.is_some();
    // A rule or an edit may raise it at any time.
    let untimed = entry.orders().skip(entry.changes.len()).any(rises).then_some(f64::from(u32::MAX));
    let risings = entry.changes.iter().filter(|change| rises(change)).map(|change| change.at);
    let (mover, last_rising) = (first.outfit.mover, risings.chain(untimed).fold(f64::MIN, f64::max));
    let mut changes: Vec<_> = entry.changes.iter().enumerate().collect();
    changes.sort_by(|a, b| a.1.at.total_cmp(&b.1.at));
    // The entry as its own keys leave it at a time.
    let at = |time: f64| -> Result<Prompter> {
        let mut prompter = Prompter {
            entry,
            variants: &assets.variants[index],
            role: assets.role_of(entry),
            nav,
            assets,
            first,
            ids: ids.clone(),
            cues: Vec::new(),
            mover,
            on_ground: (mover != MoverKind::Flight).then_some(mover),
            steps: first.routine().is_some_and(|routine| routine.mix.walks()),
            has_errand: entry.walk.is_some() || entry.fly.is_some(),
            has_flown: mover == MoverKind::Flight,
            max_slope: entry.walk.as_ref().and_then(|walk| walk.max_slope).map(|slope| slope as f32),
            gait: first.gait().clone(),
            understudy: None,
            last_rising,
        };
        if let Some(keys) = &entry.ragdoll {
            prompter.go_limp(keys, prompter.frame_at(keys.at.as_ref().map_or(0.0, |at| at.value)))?;
        }
        for (index, change) in changes.iter().take_while(|(_, change)| change.at <= time) {
            prompter.change(*index, change, (change.at, &change.span))?;
        }
        Ok(prompter)
    };
    // Only the cues of the later order at `index`.
    let alone = |index: usize, orders: &scene::Orders, (time, span): (f64, &Span)| -> Result<Vec<Cue>> {
        let mut prompter = at(time)?;
        prompter.cues.clear();
        prompter.change(entry.changes.len() + index, orders, (time, span))?;
        Ok(prompter.cues)
    };
    let mut script = Script { cues: at(f64::MAX)?.cues, rules: Vec::new() };
    for (index, rule) in entry.rules.iter().enumerate() {
        script.rules.push(alone(index, &rule.orders, (0.0, &rule.span))?);
    }
    for (index, edit) in (entry.rules.len()..).zip(&entry.redirects) {
        let named = ids.start + edit.members.start as u64..ids.start + edit.members.end as u64;
        let cues = alone(index, &edit.orders, (edit.at, &edit.span))?;
        script.cues.extend(cues.into_iter().map(|cue| Cue { ids: named.clone(), ..cue }));
    }
    Ok(script)
}

pub(super) fn stepless() -> Error {
    Error::new("its clips take no steps, so they cannot follow a path")
        .with_help("play a loop that travels, or set `mover = \"gait\"`")
}

impl Prompter<'_> {
    fn frame_at(&self, time: f64) -> i64 {
        (time * self.assets.scene.fps).round() as i64
    }

    /// For the step that follows `frame`.
    fn cue(&mut self, frame: i64, act: Act) {
        self.cues.push(Cue {
            time: frame as f64 / self.assets.scene.fps,
            ids: self.ids.clone(),
            entry: self.ids.clone(),
            act,
        });
    }

    fn order(&mut self, frame: i64, order: Order) {
        self.cue(frame, Act::Order(order));
    }

    /// `start` is its last animated frame.
    fn go_limp(&mut self, keys: &scene::Ragdoll, start: i64) -> Result<()> {
        let order = physicalize(keys, self.role)?;
        let slack = slack_legs(&order, &self.role.character.rig);
        self.order(start - 1, Order::GoLimp(order));
        if let Some(time) = &keys.recover {
            self.order(self.frame_at(time.value).max(start + 1), Order::GetUp(keys.blend as f32));
        } else if self.frame_at(self.last_rising) < start {
            slack.into_iter().for_each(|leg| self.cue(start, Act::Spare(leg)));
        }
        Ok(())
    }

    /// The settings come first, then the mover that has them, then where it is, and then where it goes.
    fn change(&mut self, index: usize, change: &scene::Orders, (time, span): (f64, &Span)) -> Result<()> {
        let (frame, errand) = (self.frame_at(time), change.errand());
        let routines: Vec<_> =
            self.variants.iter().filter_map(|variant| variant.later[index].clone()).collect();
        if let Some(routine) = routines.first() {
            self.steps = routine.mix.walks();
            self.cue(frame, Act::Play(routines));
        }
        if let Some(keys) = &change.gait {
            self.understudy(span)?;
            self.gait.style = style_of(self.gait.style.take(), keys, self.entry, self.assets);
            adjust(&mut self.gait, keys);
            let tried = self.understudy.iter_mut().try_for_each(|walker| walker.set_settings(&self.gait));
            tried.map_err(|fault| refusal(&fault, keys, span))?;
            self.cue(
                frame,
                Act::Gait(keys.clone(), self.gait.style.clone().filter(|_| keys.style.is_some())),
            );
        }
        self.has_errand |= errand.is_some() || change.stop || change.turns();
        self.change_mover(change, frame, span)?;
        change.teleport.inspect(|&to| {
            self.order(frame, Order::Teleport { point: in_level(to, self.assets), heading: None })
        });
        if change.let_go {
            if self.mover == MoverKind::Flight {
                let help = "give it a `walk` to land it, or a `ragdoll` to drop it";
                return Err(Error::new(MoverError::Flying).with_help(help).at(span));
            }
            self.order(frame, Order::LetGo);
        }
        if change.get_up {
            self.order(frame, Order::GetUp(change.blend as f32));
        }
        if let Some(keys) = &errand {
            let start = frame as f64 / self.assets.scene.fps;
            let mut trip = trip_of(keys, (self.role, self.mover), start, self.assets)?;
            if self.mover != MoverKind::Flight {
                // Half a turn bars no slope, and so gives it the walls back.
                self.max_slope =
                    trip.max_slope.or(self.max_slope).filter(|&slope| slope < std::f32::consts::PI);
                trip.max_slope = self.max_slope;
            }
            self.cue(frame, Act::Errand(Order::Go(trip), self.mover));
        } else if change.stop {
            self.order(frame, Order::Stop);
        }
        change.speed.inspect(|&speed| self.order(frame, Order::Speed(speed as f32)));
        if let Some(facing) = facing(&change.facing, &change.sidle, (self.role, self.mover))? {
            self.order(frame, Order::Face(facing));
        }
        if let Some(name) = &change.lose_leg {
            let leg = leg_named(name, self.role)?;
            self.understudy(span)?.lose_leg(leg).map_err(|_| {
                Error::new("it has no more legs to spare")
                    .with_help("a walker keeps at least two")
                    .at(&name.span)
            })?;
            self.order(frame, Order::LoseLeg(leg));
        }
        // A teleport would make it whole again, so that has a frame to itself.
        change
            .ragdoll
            .iter()
            .try_for_each(|keys| self.go_limp(keys, frame + i64::from(change.teleport.is_some())))
    }

    fn change_mover(&mut self, change: &scene::Orders, frame: i64, span: &Span) -> Result<()> {
        let blame = change.mover.as_ref().map_or(span, |mover| &mover.span);
        let is_steered = change.walk.is_some() || (change.turns() && self.mover != MoverKind::Flight);
        let prefers_clips =
            self.on_ground.map_or(self.entry.gait == scene::Gait::default(), |last| last == MoverKind::Clips);
        let mover = match change.needed_mover() {
            Some(word) => mover_named(word),
            None if is_steered && prefers_clips && self.steps => MoverKind::Clips,
            None if is_steered => match self.on_ground {
                Some(last @ (MoverKind::Gait | MoverKind::Moves)) => last,
                _ if self.entry.gait == scene::Gait::default() => self.role.usual_mover(),
                _ => MoverKind::Gait,
            },
            None => self.mover,
        };
        match (mover, self.nav) {
            (MoverKind::Gait, _) if self.mover != mover => _ = self.understudy(blame)?,
            (MoverKind::Clips, _) if is_steered && !self.steps => {
                return Err(stepless().at(blame));
            }
            (MoverKind::Flight, Some(nav)) if change.fly.is_some() || !self.has_flown => {
                let settings = flight_of(change.fly.as_ref(), self.variants, nav, blame, self.assets)?;
                self.order(frame, Order::Flight(settings));
                self.has_flown = true;
            }
            _ => {}
        }
        let is_new = std::mem::replace(&mut self.mover, mover) != mover;
        // An earlier change to the same mover may have been refused.
        if is_new || change.needed_mover().is_some() || change.walk.is_some() {
            self.order(frame, Order::Mover(mover));
        }
        if is_new && mover == MoverKind::Clips && !self.has_errand {
            self.order(frame, Order::Release);
        }
        self.on_ground = if mover == MoverKind::Flight { self.on_ground } else { Some(mover) };
        Ok(())
    }

    /// `blame` is what needs a gait.
    fn understudy(&mut self, blame: &Span) -> Result<&mut Walker> {
        let walker = match self.understudy.take() {
            Some(walker) => walker,
            None => {
                let body = self.first.role.body().map_err(|error| error.at(blame))?.clone();
                let place = Place::new(self.first.root().position, Vec3::Y, Vec3::Z);
                Walker::new(body, &self.gait, &*self.assets.level, place, 0)
                    .map_err(|fault| refusal(&fault, &self.entry.gait, blame))?
            }
        };
        Ok(self.understudy.insert(walker))
    }
}

fn leg_named(name: &Located<String>, role: &Role) -> Result<usize> {
    let rig = &role.character.rig;
    let names = || rig.legs().iter().map(|leg| &rig.nodes()[leg.node].name);
    names().position(|known| *known == name.value).ok_or_else(|| {
        let known: Vec<_> = names().map(|name| format!("`{name}`")).collect();
        Error::new(format_args!("the character has no leg `{}`", name.value))
            .with_help(format!("it has {}", known.join(", ")))
            .at(&name.span)
    })
}
