//! What changes among others: it steers round them, waits its turn to search, and being jostled is no setback.

use glam::Vec3;
use legwork_crowd::{Advice, Avoider, Presence, Terrain, Wish};
use legwork_gait::Steering;
use legwork_surface::Surface;

use super::walls::ledge_towards;
use super::{Among, Navigator};
use crate::mover::{Abilities, Handling};
use crate::{Status, World};

/// The beats for which it still counts as jostled after someone was in its way.
const RECOVERY: f32 = 4.0;
/// With no progress for this many beats it makes do: beside others on its goal it has arrived.
const MAKING_DO: f32 = 5.0;
/// With none for this many a wanderer picks another. Turning about in a crowd can take half of that.
const THWARTED: f32 = 12.0;
/// With none for this many it is in a jam: it says so, and looks for another way.
const JAM: f32 = 25.0;
/// After this many beats it makes do with twice the distance from its goal.
const STRETCHING: f32 = 80.0;
/// A chaser looks for this many beats for a way into the ring round its target.
const CIRCLING: f32 = 30.0;
/// Within this many sizes of its goal, there is no point in squeezing by anybody.
const BESIDE_GOAL: f32 = 1.2;
/// Getting this much nearer, in its sizes, is progress.
const PROGRESS: f32 = 0.3;
/// It steps aside only where there is ground this far out, in the room that it likes, and no further down
/// than this many times its height.
const SIDE_ROOM: f32 = 1.25;
const DROP: f32 = 1.8;
/// An upright body also needs this share of its width there, so many sizes over its lead.
const SCRAPING: f32 = 0.7;
const WAIST: f32 = 0.4;
/// The share of its speed at which an agile mover goes in a direction that it does not face yet.
pub(super) const SIDESTEP: f32 = 0.55;
/// The cosine of the sharpest turn that one who goes forwards makes for another. Beyond it, it shuffles back.
const SHARPEST_SWERVE: f32 = -0.2;

#[derive(Clone, Debug)]
pub(super) struct Avoidance {
    pub avoider: Avoider,
    /// Always, for one that is alone.
    has_turn: bool,
    pub wants_turn: bool,
    /// The seconds for which it still counts as jostled.
    jostled: f32,
    /// The least distance that it has had left while jostled, and the seconds since that was bettered.
    nearest: f32,
    held: f32,
    /// Whether it has gone round a gathering for long enough, and found no way further in.
    has_circled: bool,
}

impl Avoidance {
    pub fn new(me: &Abilities, seed: u64) -> Self {
        Self {
            avoider: Avoider::new(me.beat, fastrand::Rng::with_seed(!seed).f32()),
            has_turn: true,
            wants_turn: false,
            jostled: 0.0,
            nearest: f32::MAX,
            held: 0.0,
            has_circled: false,
        }
    }

    /// Starts a frame.
    pub fn begin(&mut self, among: Among) {
        self.has_turn = among.is_none_or(|(crowd, index)| crowd.searches.has_turn(index));
        self.wants_turn = false;
    }

    /// Whether it may search now. If not, it asks for a turn.
    pub fn may_search(&mut self) -> bool {
        self.wants_turn |= !self.has_turn;
        self.has_turn
    }

    pub fn is_jostled(&self) -> bool {
        self.jostled > 0.0
    }

    pub fn is_held(&self, me: &Abilities) -> bool {
        self.held > MAKING_DO * me.beat
    }

    pub fn is_thwarted(&self, me: &Abilities) -> bool {
        self.held > THWARTED * me.beat
    }

    pub fn is_jammed(&self, me: &Abilities) -> bool {
        self.held > JAM * me.beat
    }

    pub fn start_afresh(&mut self) {
        (self.nearest, self.held) = (f32::MAX, 0.0);
    }
}

/// The level around one body.
struct Surroundings<'a> {
    level: &'a dyn Surface,
    me: &'a Abilities<'a>,
    radius: f32,
    step: Option<f32>,
    /// Half the width of an upright body.
    girth: Option<f32>,
}

impl Terrain for Surroundings<'_> {
    fn is_in_sight(&self, from: Vec3, to: Vec3) -> bool {
        self.level.cast(from, to).is_none()
    }

    fn has_room(&self, towards: Vec3) -> bool {
        let beside = self.me.lead.position + towards * (SIDE_ROOM * self.radius);
        let below = beside - self.me.up() * (self.me.height * DROP);
        let has_ground =
            || self.level.cast(beside, below).is_some_and(|ground| self.level.grips(ground.part));
        // A line would pass a wall at a slant that the body could only scrape along.
        let waist = beside + self.me.up() * (WAIST * self.me.size);
        if self.girth.is_some_and(|girth| self.level.nearest(waist, SCRAPING * girth).is_some()) {
            return false;
        }
        let is_even = |step| ledge_towards(self.level, self.me, towards.with_y(0.0), step).is_none();
        self.is_in_sight(self.me.lead.position, beside)
            && self.step.is_none_or(is_even)
            && (self.me.air().is_some() || has_ground())
    }
}

impl Navigator {
    pub fn wants_turn(&self) -> bool {
        self.avoidance.wants_turn
    }

    /// Whether it makes way for others just now.
    pub(super) fn gives_way(&self) -> bool {
        let is_under_way = self.status == Status::Moving || self.errand.target.is_some();
        let is_under_way = is_under_way && self.errand.steer.is_none();
        self.errand.avoids && is_under_way && self.errand.speed > 0.0 && !self.is_lost
    }

    /// Adds its claim to go first.
    pub fn introduce(&self, presence: &mut Presence) {
        let (errand, guide) = (&self.errand, &self.errand.guide[self.guided..]);
        // Whoever has fewer goals left is ahead, however near the next one is.
        let goals_left = guide.len() + errand.goals.len().saturating_sub(self.goal.saturating_add(1));
        let rank = self.remaining + 1e3 * presence.radius * goals_left as f32;
        let rank = if self.is_overdue { -self.headway.seconds } else { rank };
        presence.rank = self.gives_way().then_some(rank);
        if presence.rank.is_some() {
            self.avoidance.avoider.declare(presence);
        }
        presence.party = errand.party();
        let has_circled = errand.target.is_some() && self.avoidance.has_circled;
        presence.is_settled = self.status != Status::Moving || has_circled;
    }

    /// Changes `steering` for whoever is in the way.
    pub(super) fn avoid(
        &mut self,
        world: &World,
        me: &Abilities,
        among: Among,
        steering: &mut Steering,
        dt: f32,
    ) {
        let Some((crowd, index)) = among.filter(|_| self.gives_way()) else { return };
        let mut wish = Wish::new(steering.velocity);
        wish.squeezes = (self.detour.is_hemmed_in || self.avoidance.is_held(me))
            && self.remaining > BESIDE_GOAL * me.size;
        wish.pace = self.errand.speed;
        wish.remaining = if self.is_last_goal() { self.remaining } else { f32::MAX };
        let radius = crowd.neighbours.get(index).map_or(0.0, |presence| presence.radius);
        let around = Surroundings {
            level: &me.around(world.level),
            me,
            radius,
            step: self.upright_step(me),
            girth: self.hull().filter(|_| me.air().is_none()).map(|hull| hull.radius),
        };
        let advice = self.avoidance.avoider.steer(&crowd.neighbours, index, &wish, &around, dt);
        advice.velocity.inspect(|&velocity| swerve(me, velocity, advice.is_yielding, steering));
        if advice.is_barred && self.detour.is_hemmed_in && self.avoidance.is_jammed(me) {
            // It has tried to squeeze by, and now waits.
            *steering = Steering::default();
        }
        self.note_progress(me, &advice, dt);
    }

    fn note_progress(&mut self, me: &Abilities, advice: &Advice, dt: f32) {
        let own = &mut self.avoidance;
        own.jostled = if advice.velocity.is_some() { RECOVERY * me.beat } else { own.jostled - dt };
        if !own.is_jostled() || self.remaining < own.nearest - PROGRESS * me.size {
            (own.nearest, own.held) = (self.remaining, 0.0);
        }
        own.held += dt;
        own.has_circled = advice.gathering.is_some() && own.held > CIRCLING * me.beat;
        // In a passage a gathering is longer than it would be in the open.
        let stretch = 1.0 + own.held / (STRETCHING * me.beat);
        let has_joined = advice.gathering.is_some_and(|radius| self.remaining < stretch * radius);
        if has_joined && own.is_held(me) && self.is_last_goal() && self.status == Status::Moving {
            self.arrive(me);
        }
    }
}

/// Takes as much of the `advised` velocity, which lies along its ground, as the mover's handling allows.
fn swerve(me: &Abilities, advised: Vec3, is_yielding: bool, steering: &mut Steering) {
    let (way, ahead) = (advised.normalize_or_zero(), steering.velocity.normalize_or_zero());
    steering.velocity = match me.handling {
        // It keeps its heading, to go on once the other has passed.
        Handling::Agile | Handling::Forwards if is_yielding => {
            (steering.facing, steering.remaining) = (Some(me.forward()), None);
            advised * SIDESTEP
        }
        Handling::Long(_) if is_yielding => advised,
        Handling::Long(_) => advised * f32::from(way.dot(ahead) > 0.0),
        Handling::Forwards if way.dot(ahead) > SHARPEST_SWERVE || advised == Vec3::ZERO => advised,
        Handling::Forwards => {
            steering.facing = steering.facing.or(Some(me.forward()));
            advised * SIDESTEP
        }
        // Others are passed on the level, and it climbs as it meant to.
        Handling::Airborne(_) => advised.with_y(steering.velocity.y),
        Handling::Agile => {
            // With a way to face it sidesteps at once, where otherwise it would turn first.
            let facing = if way.dot(ahead) > 0.0 { way + 0.5 * ahead } else { ahead };
            if advised != Vec3::ZERO {
                steering.facing = steering.facing.or(facing.try_normalize()).or(Some(me.forward()));
            }
            advised * (SIDESTEP + (1.0 - SIDESTEP) * way.dot(me.forward()).max(0.0))
        }
    };
}
