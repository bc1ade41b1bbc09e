//! A scene's orders, and giving them when they are due.

use std::ops::Range;
use std::sync::Arc;

use legwork_actor::{MoverKind, Routine};
use legwork_gait::GaitStyle;
use legwork_scene as scene;

use super::gait::adjust;
use crate::error::Error;
use crate::sim::{ActorId, Member, Order, Stage};

/// One thing that members of an entry do.
pub(in crate::sim) struct Cue {
    /// It is given before the first step whose middle is not earlier.
    pub time: f64,
    /// Who does it, unless a rule says, and all of their entry.
    pub ids: Range<u64>,
    pub entry: Range<u64>,
    pub act: Act,
}

pub(in crate::sim) enum Act {
    Order(Order),
    /// Only for those that have the element of this mover, air or ground. The rest have refused to change to it.
    Errand(Order, MoverKind),
    /// Each keeps what these keys do not name. With the style that they give, if any.
    Gait(scene::Gait, Option<Arc<GaitStyle>>),
    /// One for each of the entry's variants.
    Play(Vec<Arc<Routine>>),
    /// A gait that can spare this leg learns to do without it.
    Spare(usize),
}

impl Stage {
    /// Gives the scene's orders that are due by `time`.
    pub(in crate::sim) fn give_cues(&mut self, time: f64) {
        while let Some(cue) = self.cues.pop_if(|cue| cue.time <= time) {
            self.give(&cue, cue.ids.clone().map(ActorId), cue.time);
        }
    }

    /// Gives a cue to those of `ids` who are still there to take it.
    pub(in crate::sim) fn give(&mut self, cue: &Cue, ids: impl Iterator<Item = ActorId>, time: f64) {
        let all = &cue.entry;
        let mut ids: Vec<ActorId> =
            ids.filter(|&id| self.actor(id).is_some_and(Member::takes_orders)).collect();
        let refusals = match &cue.act {
            Act::Order(order) => self.order_all(&ids, order),
            Act::Errand(order, mover) => {
                let flies = |mover: MoverKind| mover == MoverKind::Flight;
                ids.retain(|&id| self.actor(id).is_some_and(|it| flies(it.outfit.mover) == flies(*mover)));
                self.order_all(&ids, order)
            }
            Act::Gait(keys, style) => self.order_each(&ids, |member| {
                let mut gait = member.gait().clone();
                gait.style = style.clone().or(gait.style);
                adjust(&mut gait, keys);
                Order::Gait(gait)
            }),
            Act::Play(routines) => self.order_each(&ids, |member| {
                let variant = (member.id.0 - all.start) * routines.len() as u64 / (all.end - all.start);
                Order::Play(routines[variant as usize].clone())
            }),
            Act::Spare(leg) => {
                // Any other mover, or a gait with only two legs left, goes on as it was.
                self.order_all(&ids, &Order::LoseLeg(*leg));
                return;
            }
        };
        self.note_refusals(time, refusals.into_iter().map(|(id, error)| (id, error.to_string())).collect());
    }

    fn order_each(&mut self, ids: &[ActorId], order: impl Fn(&Member) -> Order) -> Vec<(ActorId, Error)> {
        let give = |&id: &ActorId| Some((id, self.order(id, order(self.actor(id)?)).err()?));
        ids.iter().filter_map(give).collect()
    }
}
