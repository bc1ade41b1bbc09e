//! An entry's `change` and `ragdoll` keys, as orders with their times. Whatever can be known to fail is
//! found as they are made, when the scene loads.

use std::ops::Range;

use glam::Vec3;
use legwork_actor::MoverKind;
use legwork_gait::{GaitSettings, Place, Walker};
use legwork_scene::{self as scene, Located, Span};

use super::gait::{adjust, refusal};
use super::limp::{physicalize, slack_legs};
use super::on_a_frame;
use super::trip::facing;
use crate::error::{Error, Result};
use crate::load::{Assets, Role};
use crate::sim::{ActorId, Member, Order, Stage};

/// One thing that all the members of an entry do.
pub(in crate::sim) struct Cue {
    /// It is given before the first step whose middle is not earlier.
    pub time: f64,
    ids: Range<u64>,
    act: Act,
}

enum Act {
    Order(Order),
    /// Each keeps what these keys do not name.
    Gait(scene::Gait),
    /// A gait that can spare this leg learns to do without it.
    Spare(usize),
}

/// An entry, followed through its changes.
struct Prompter<'a> {
    entry: &'a scene::Actor,
    role: &'a Role,
    assets: &'a Assets,
    first: &'a Member,
    ids: Range<u64>,
    cues: Vec<Cue>,
    mover: MoverKind,
    /// Whether the clips that it plays take steps.
    steps: bool,
    gait: GaitSettings,
    /// Tries each change of gait, from the first time that it has one.
    understudy: Option<Walker>,
}

/// The cues of the entry at `index`, in the order in which those of one time are given.
pub(super) fn cues_of(index: usize, members: &[Member], assets: &Assets) -> Result<Vec<Cue>> {
    let (entry, first) = (&assets.scene.actors[index], &members[0]);
    let mut prompter = Prompter {
        entry,
        role: assets.role_of(entry),
        assets,
        first,
        ids: first.id.0..first.id.0 + members.len() as u64,
        cues: Vec::new(),
        mover: first.outfit.mover,
        steps: first.routine().is_some_and(|routine| routine.mix.walks()),
        gait: first.gait().clone(),
        understudy: None,
    };
    entry.ragdoll.iter().try_for_each(|keys| prompter.go_limp(keys))?;
    let mut changes: Vec<_> = entry.changes.iter().collect();
    changes.sort_by(|a, b| a.at.total_cmp(&b.at));
    changes.into_iter().try_for_each(|change| prompter.change(change))?;
    Ok(prompter.cues)
}

impl Prompter<'_> {
    fn cue(&mut self, time: f64, act: Act) {
        self.cues.push(Cue { time, ids: self.ids.clone(), act });
    }

    fn order(&mut self, time: f64, order: Order) {
        self.cue(time, Act::Order(order));
    }

    fn go_limp(&mut self, keys: &scene::Ragdoll) -> Result<()> {
        let (order, frame) = (physicalize(keys, self.role)?, self.assets.scene.fps.recip());
        let (start, slack) = (on_a_frame(keys.at, self.assets), slack_legs(&order, &self.role.character.rig));
        // The step to its last animated frame gives it its speed.
        self.order(start - frame, Order::GoLimp(order));
        match &keys.recover {
            Some(time) => self.order(time.value.max(start + frame), Order::GetUp(keys.blend as f32)),
            None => slack.into_iter().for_each(|leg| self.cue(start, Act::Spare(leg))),
        }
        Ok(())
    }

    fn change(&mut self, change: &Located<scene::Change>) -> Result<()> {
        let (at, turns) = (change.at, change.facing.is_some() || change.sidle.is_some());
        let needs_gait = change.gait.is_some()
            || change.lose_leg.is_some()
            || (turns && self.mover == MoverKind::Clips && !self.steps);
        if let Some(keys) = &change.gait {
            self.understudy(&change.span)?;
            adjust(&mut self.gait, keys);
            let tried = self.understudy.iter_mut().try_for_each(|walker| walker.set_settings(&self.gait));
            tried.map_err(|fault| refusal(&fault, keys, &change.span))?;
            self.cue(at, Act::Gait(keys.clone()));
        }
        if needs_gait && self.mover != MoverKind::Gait {
            self.understudy(&change.span)?;
            self.mover = MoverKind::Gait;
            self.order(at, Order::Mover(self.mover));
        }
        change.speed.inspect(|&speed| self.order(at, Order::Speed(speed as f32)));
        if let Some(facing) = facing(&change.facing, &change.sidle, (self.role, self.mover))? {
            self.order(at, Order::Face(facing));
        }
        if let Some(name) = &change.lose_leg {
            let leg = leg_named(name, self.role)?;
            self.understudy(&change.span)?.lose_leg(leg).map_err(|_| {
                Error::new("it has no more legs to spare")
                    .with_help("a walker keeps at least two")
                    .at(&name.span)
            })?;
            self.order(at, Order::LoseLeg(leg));
        }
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

impl Stage {
    /// Gives the scene's orders that are due by `time`.
    pub(in crate::sim) fn give_cues(&mut self, time: f64) {
        while let Some(Cue { time, ids, act }) = self.cues.pop_if(|cue| cue.time <= time) {
            let ids: Vec<ActorId> = ids.map(ActorId).filter(|&id| self.actor(id).is_some()).collect();
            let refusals = match &act {
                Act::Order(order) => self.order_all(&ids, order),
                Act::Gait(keys) => self.order_each(&ids, |member| {
                    let mut gait = member.gait().clone();
                    adjust(&mut gait, keys);
                    Order::Gait(gait)
                }),
                Act::Spare(leg) => {
                    // Any other mover, or a gait with only two legs left, goes on as it was.
                    self.order_all(&ids, &Order::LoseLeg(*leg));
                    continue;
                }
            };
            self.note_refusals(
                time,
                refusals.into_iter().map(|(id, error)| (id, error.to_string())).collect(),
            );
        }
    }

    fn order_each(&mut self, ids: &[ActorId], order: impl Fn(&Member) -> Order) -> Vec<(ActorId, Error)> {
        let give = |&id: &ActorId| Some((id, self.order(id, order(self.actor(id)?)).err()?));
        ids.iter().filter_map(give).collect()
    }
}
