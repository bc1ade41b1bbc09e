//! What changes for a pilot among others: it waits its turn to search, and being jostled is no setback.

use legwork_crowd::{Advice, Presence, Wish};
use legwork_gait::{Steering, Walker};

use super::{Pilot, beat_of};
use crate::Status;

/// The beats for which it still counts as jostled after someone was in its way.
const RECOVERY: f32 = 4.0;
/// With no progress for this many beats it makes do: beside others on its goal it has arrived, and a
/// wanderer picks another.
const MAKING_DO: f32 = 5.0;
/// After this many beats it makes do with twice the distance from its goal.
const STRETCHING: f32 = 80.0;
/// A chaser looks for this many beats for a way into the ring round its quarry.
const CIRCLING: f32 = 30.0;
/// Getting this much nearer, in leg lengths, is progress.
const PROGRESS: f32 = 0.3;

#[derive(Clone, Debug)]
pub(crate) struct Company {
    /// Always, for one that is alone.
    pub has_turn: bool,
    pub wants_turn: bool,
    /// The seconds for which it still counts as jostled.
    jostled: f32,
    /// The least distance that it has had left while jostled, and the seconds since that was bettered.
    nearest: f32,
    held: f32,
    /// Whether it has gone round a gathering for long enough, and found no way further in.
    has_circled: bool,
}

impl Default for Company {
    fn default() -> Self {
        Self {
            has_turn: true,
            wants_turn: false,
            jostled: 0.0,
            nearest: f32::MAX,
            held: 0.0,
            has_circled: false,
        }
    }
}

impl Company {
    /// Whether it may search now. If not, it asks for a turn.
    pub(super) fn may_search(&mut self) -> bool {
        self.wants_turn |= !self.has_turn;
        self.has_turn
    }

    pub(super) fn is_jostled(&self) -> bool {
        self.jostled > 0.0
    }

    pub(super) fn is_held(&self, walker: &Walker) -> bool {
        self.held > MAKING_DO * beat_of(walker)
    }

    pub(super) fn start_afresh(&mut self) {
        (self.nearest, self.held) = (f32::MAX, 0.0);
    }
}

impl Pilot {
    /// Whether it makes way for others just now.
    fn gives_way(&self) -> bool {
        let is_under_way = self.status == Status::Moving || self.errand.quarry.is_some();
        self.errand.avoids && is_under_way && self.errand.speed > 0.0
    }

    /// What its steering means to the crowd; `None` if it makes way for nobody.
    pub fn wish(&self, steering: &Steering) -> Option<Wish> {
        let mut wish = Wish::new(steering.velocity);
        wish.pace = self.errand.speed;
        wish.remaining = if self.is_last_goal() { self.remaining } else { f32::MAX };
        self.gives_way().then_some(wish)
    }

    /// Adds its claim to go first.
    pub fn introduce(&self, presence: &mut Presence) {
        let (errand, guide) = (&self.errand, &self.errand.guide[self.guided..]);
        // Whoever has fewer goals left is ahead, however near the next one is.
        let goals_left = guide.len() + errand.goals.len().saturating_sub(self.goal + 1);
        let rank = self.remaining + 1e3 * presence.radius * goals_left as f32;
        presence.rank = self.gives_way().then_some(rank);
        presence.party = errand.party();
        let has_circled = errand.quarry.is_some() && self.company.has_circled;
        presence.is_settled = self.status != Status::Moving || has_circled;
    }

    pub fn take_advice(&mut self, walker: &Walker, advice: &Advice, dt: f32) {
        let company = &mut self.company;
        company.jostled =
            if advice.velocity.is_some() { RECOVERY * beat_of(walker) } else { company.jostled - dt };
        if !company.is_jostled() || self.remaining < company.nearest - PROGRESS * walker.body().leg_length() {
            (company.nearest, company.held) = (self.remaining, 0.0);
        }
        company.held += dt;
        company.has_circled = advice.gathering.is_some() && company.held > CIRCLING * beat_of(walker);
        // In a passage a gathering is longer than it would be in the open.
        let stretch = 1.0 + company.held / (STRETCHING * beat_of(walker));
        let has_joined = advice.gathering.is_some_and(|radius| self.remaining < stretch * radius);
        if has_joined && company.is_held(walker) && self.is_last_goal() && self.status == Status::Moving {
            self.status = Status::Arrived;
        }
    }
}
