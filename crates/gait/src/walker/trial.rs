//! Asking every leg whether it can follow the body to a new place, and moving them once all have agreed.

use legwork_ik::lanes::dispatch;
use legwork_skeleton::Frame;

use super::{State, senses};
use crate::context::Context;
use crate::leg::{Abreast, Next, Phase, Trial};
use crate::limb::Leeway;

/// In leg lengths: the middle of a body keeps this far from whatever it heads for.
const NOSING: f32 = 0.05;

impl State {
    /// Whether every leg can follow the lead to `lead`. As a `last_resort` one that cannot stays as it was.
    pub(super) fn try_frame(
        &mut self,
        context: Context,
        lead: Frame,
        dt: f32,
        leeway: Leeway,
        last_resort: bool,
        next: &mut [Next],
    ) -> bool {
        let from = self.segments[0].position;
        let (way, length) = (lead.position - from).normalize_and_length();
        let reach = length + context.length(NOSING);
        // What it has felt is no older than so much travel.
        let is_close =
            || !context.body.scuttles() || self.ground.room() < reach + context.length(2.0 * senses::TRAVEL);
        if !last_resort
            && length > 0.0
            && is_close()
            && context.surface.cast(from, from + way * reach).is_some()
        {
            self.senses.rouse();
            return false;
        }
        if last_resort {
            self.tried.copy_from_slice(&self.segments);
        } else {
            context.body.trunk.lay(lead, &self.trail, &mut self.tried);
        }
        self.propose(context, dt, next);
        let mut is_as_proposed = true;
        for index in 0..self.legs.len() {
            if is_as_proposed && next[index].is_clear() {
                continue;
            }
            let follows = self.attempt(context, index, (dt, leeway), next);
            is_as_proposed &= next[index].is_proposed();
            if !is_as_proposed || next[index].moment.crowding.depth > 0.0 {
                self.senses.rouse();
            }
            if follows {
                continue;
            } else if !last_resort {
                self.legs[index].strained = true;
                return false;
            }
            next[index].moment = self.legs[index].now.tried();
        }
        true
    }

    /// Lifts each leg that cannot follow a body that will not wait, and carries it along.
    pub(super) fn let_go(&mut self, context: Context, lead: Frame, dt: f32, next: &mut [Next]) {
        context.body.trunk.lay(lead, &self.trail, &mut self.tried);
        self.propose(context, dt, next);
        for (index, shape) in context.body.legs.iter().enumerate() {
            if !self.attempt(context, index, (dt, Leeway::Stuck), next) {
                let leg = &mut self.legs[index];
                if leg.phase != Phase::Lost {
                    leg.enter(Phase::Held);
                }
                next[index].moment = leg.now.tried();
                next[index]
                    .moment
                    .limb
                    .carry(self.tried[shape.segment] * self.segments[shape.segment].inverse());
            }
        }
    }

    fn propose(&self, context: Context, dt: f32, next: &mut [Next]) {
        if context.body.walks_abreast() {
            let is_running = self.clock.running() > 0.0;
            dispatch(Abreast { context, legs: &self.legs, segments: &self.tried, is_running, dt, next });
        } else {
            next.iter_mut().for_each(Next::withdraw);
        }
    }

    /// Tells whether a leg can follow its segment. They are tried in order, so those before it have their `next` moments.
    pub(super) fn attempt(
        &self,
        context: Context,
        index: usize,
        (dt, leeway): (f32, Leeway),
        next: &mut [Next],
    ) -> bool {
        let shape = &context.body.legs[index];
        let (moved, own) = next.split_at_mut(index);
        let limb = |leg: usize| {
            moved.get(leg).map_or(&*self.legs[leg].now.limb.points, |next| &next.moment.limb.points)
        };
        let beside = |side: usize| shape.neighbours[side].as_ref().map(|neighbour| limb(neighbour.leg));
        let segment = self.tried[shape.segment];
        let trial = Trial {
            context,
            shape,
            before: self.segments[shape.segment],
            segment,
            beside: [beside(0), beside(1)],
            smooth_change: self.legs[index].smooth_change(context, segment.position, dt),
            leeway,
            dt,
        };
        self.legs[index].attempt(&trial, &mut own[0])
    }

    pub(super) fn commit(&mut self, next: &[Next], dt: f32) {
        self.segments.copy_from_slice(&self.tried);
        self.trail.record(self.carriage, self.is_backing);
        self.legs.iter_mut().zip(next).for_each(|(leg, next)| leg.commit(next, dt));
    }
}
