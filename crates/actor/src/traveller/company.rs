//! A traveller among others.

use glam::Vec3;
use legwork_crowd::{Avoider, Wish};

use super::Traveller;
use crate::manners::Surroundings;
use crate::{Crowd, Outline, Player, Report, Scratch, Status, World};

/// Clips are taken to be paced for Earth's gravity, in metres a second squared.
const GRAVITY: f32 = 9.81;

#[derive(Clone, Debug)]
pub(super) struct Company {
    outline: Outline,
    avoider: Avoider,
    velocity: Vec3,
    /// Always, for one that is alone.
    has_turn: bool,
    wants_turn: bool,
    work: u64,
}

impl Company {
    pub fn new(player: &Player, seed: u64) -> Self {
        let outline = Outline::of(player.routine().mix.solver().rig());
        let avoider =
            Avoider::new((player.leg_length() / GRAVITY).sqrt(), fastrand::Rng::with_seed(!seed).f32());
        Self { outline, avoider, velocity: Vec3::ZERO, has_turn: true, wants_turn: false, work: 0 }
    }

    /// Whether it may search now. If not, it asks for a turn.
    pub fn may_search(&mut self) -> bool {
        self.wants_turn |= !self.has_turn;
        self.has_turn
    }
}

impl Traveller {
    /// Runs on by `dt` seconds as the member of a crowd that has this index. It avoids the others, and searches
    /// only in its turn. Clips cannot step sideways or back, so it only turns and slows.
    pub fn step_among(&mut self, world: &World, crowd: &Crowd, index: usize, dt: f32, scratch: &mut Scratch) {
        let (work, before) = (scratch.search.work(), self.player.root().position);
        (self.company.has_turn, self.company.wants_turn) = (crowd.rota.has_turn(index), false);
        let mut steering = self.steer(world, scratch);
        if let Some(me) = crowd.neighbours.get(index).filter(|_| self.gives_way()) {
            let mut wish = Wish::new(steering.velocity);
            wish.remaining = steering.remaining.unwrap_or(f32::MAX);
            let down = Vec3::NEG_Y * self.agent.preferred;
            let around = Surroundings { level: world.level, hips: before - down, down, radius: me.radius };
            let advice = self.company.avoider.steer(&crowd.neighbours, index, &wish, &around, dt);
            if let Some(velocity) = advice.velocity {
                steering.velocity =
                    velocity * f32::from(velocity.dot(wish.velocity) > -0.2 * wish.pace * velocity.length());
            }
            if advice.gathering.is_some_and(|radius| wish.remaining < radius + 2.0 * me.radius) {
                self.status = Status::Arrived;
            }
        }
        self.player.steer(world.level, &steering, dt, scratch);
        self.company.velocity = (self.player.root().position - before) / dt.max(f32::MIN_POSITIVE);
        (self.company.has_turn, self.company.work) = (true, scratch.search.work() - work);
    }

    /// What to tell a [`Crowd`] before the next frame.
    pub fn report(&self) -> Report {
        let Company { outline, velocity, wants_turn, work, .. } = self.company;
        let mut presence = outline.at(self.player.root(), velocity);
        let left = self.path().last().map_or(0.0, |end| end.surface.distance(self.player.root().position));
        presence.rank = self.gives_way().then_some(left);
        (presence.party, presence.is_settled) = (self.errand.party(), self.status != Status::Moving);
        Report { presence: Some(presence), wants_search: wants_turn, work }
    }

    fn gives_way(&self) -> bool {
        self.errand.avoids && self.status == Status::Moving && self.errand.speed > 0.0
    }
}
