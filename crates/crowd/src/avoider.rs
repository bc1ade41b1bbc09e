//! Steering round others: of a fan of directions, the one that gets furthest before it meets anybody.

use glam::{FloatExt, Vec3};

use crate::{Neighbourhood, Presence};

// Times are in beats: the root of leg length over gravity.
/// The time between looks. Between them it holds its course, as an animal does.
const REACTION: f32 = 0.45;
/// How far ahead it foresees a meeting.
const FORESIGHT: f32 = 4.5;
/// The time that it keeps between itself and a meeting, which sets its speed in a queue.
const HEADWAY: f32 = 1.5;
/// The time in which it steps out of another's room.
const GIVING_WAY: f32 = 0.9;
/// Held up for this long by someone who should make way, or cannot, it has given up the room that it
/// likes. After the second time it passes through, so that nothing can block it for ever.
const PATIENCE: [f32; 2] = [12.0, 24.0];
/// The share of the room beyond their bodies that it still leaves to one who must make way for it.
const RIGHT_OF_WAY: f32 = 0.5;
/// The nearest few are all that it heeds.
const MOST_HEEDED: usize = 8;
/// The cosine and sine of each turn tried to either side: 15, 30, 50, 70, 95, 120 and 145 degrees.
const TURNS: [(f32, f32); 7] = [
    (0.966, 0.259),
    (0.866, 0.5),
    (0.643, 0.766),
    (0.342, 0.94),
    (-0.087, 0.996),
    (-0.5, 0.866),
    (-0.819, 0.574),
];

/// How it deals with whoever is most in its way.
#[derive(Clone, Copy)]
struct Tactic {
    /// What moving at all is worth, beside the cosine of the turn.
    restlessness: f32,
    /// The favour for the side that it last took, or at first for the right, so that two who meet agree.
    habit: f32,
}

/// Behind one of its own party it only fills gaps.
const QUEUEING: Tactic = Tactic { restlessness: -0.25, habit: 1.12 };
const DODGING: Tactic = Tactic { restlessness: 0.35, habit: 1.12 };
/// Those who have settled are followed round like a wall, and out of any pocket between them.
const SKIRTING: Tactic = Tactic { restlessness: 1.2, habit: 3.0 };

/// Under this share of its speed it stands, and does not shuffle.
const SHUFFLE: f32 = 0.12;
/// Under this share of its speed towards its goal it is held up.
const HELD_UP: f32 = 0.2;
/// Two within this many times the room that they like are side by side.
const BESIDE: f32 = 1.3;

/// The radius of a loose gathering, over the root of its number and the distance between neighbours.
const PACKING: f32 = 0.55;

/// What avoidance needs to know of the level. It is asked only when somebody is in the way.
pub trait Terrain {
    /// Whether nothing lies between two points. Those who cannot see each other do not heed each other.
    fn is_in_sight(&self, from: Vec3, to: Vec3) -> bool;

    /// Whether the actor has room and ground for a step in this direction, which is of unit length.
    fn has_room(&self, towards: Vec3) -> bool;
}

/// What an actor would do if it were alone.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Wish {
    /// Along its ground, in metres a second. With none it only steps out of others' way.
    pub velocity: Vec3,
    /// Its usual speed, which bounds such a step.
    pub pace: f32,
    /// The metres to where it will stop, or `f32::MAX`. Whoever is further on is not in its way.
    pub remaining: f32,
}

impl Wish {
    /// To go at `velocity` for ever.
    pub fn new(velocity: Vec3) -> Self {
        Self { velocity, pace: velocity.length(), remaining: f32::MAX }
    }
}

/// What it should do among the others.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Advice {
    /// `None` if nobody is in its way.
    pub velocity: Option<Vec3>,
    /// If it is beside one who has settled on its goal or shares that goal, the radius that all who have
    /// settled there would fill.
    pub gathering: Option<f32>,
}

/// One actor's way of dealing with others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Avoider {
    /// In seconds.
    beat: f32,
    until_look: f32,
    /// In beats.
    held_up: f32,
    /// 1 for the left and -1 for the right.
    side: f32,
    advice: Advice,
}

/// A neighbour, as seen from the actor.
#[derive(Clone, Copy, Default)]
struct Other {
    offset: Vec3,
    velocity: Vec3,
    /// The distance to keep.
    keep: f32,
    /// Whether it goes first and can be waited for.
    is_ahead: bool,
    is_of_party: bool,
    is_settled: bool,
    /// Whether it is worth waiting for, however long.
    is_awaited: bool,
}

impl Other {
    /// The time until it is too near, at this velocity.
    fn meeting(&self, velocity: Vec3) -> f32 {
        let closing = velocity - self.velocity;
        let (towards, gap) = (closing.dot(self.offset), self.offset.length_squared() - self.keep * self.keep);
        let root = towards * towards - closing.length_squared() * gap;
        if towards <= 0.0 || root <= 0.0 { f32::MAX } else { gap.max(0.0) / (towards + root.sqrt()) }
    }
}

impl Avoider {
    /// `beat` is the root of the actor's leg length over gravity, in seconds. Give each of a crowd its own
    /// `phase`, from 0 to 1, so that they do not all look in one frame.
    pub fn new(beat: f32, phase: f32) -> Self {
        Self {
            beat,
            until_look: phase * REACTION * beat,
            held_up: 0.0,
            side: -1.0,
            advice: Advice::default(),
        }
    }

    /// Runs on by `dt` seconds, for the actor of this index. It allocates nothing.
    pub fn steer(
        &mut self,
        crowd: &Neighbourhood,
        index: usize,
        wish: &Wish,
        terrain: &impl Terrain,
        dt: f32,
    ) -> Advice {
        self.until_look -= dt;
        if self.until_look <= 0.0 {
            self.until_look = (self.until_look + REACTION * self.beat).max(0.0);
            let beats = REACTION.max(dt / self.beat);
            let look = |me| self.look(crowd, index, me, wish, terrain, beats);
            self.advice = crowd.get(index).map(look).unwrap_or_default();
        }
        self.advice
    }

    fn look(
        &mut self,
        crowd: &Neighbourhood,
        index: usize,
        me: &Presence,
        wish: &Wish,
        terrain: &impl Terrain,
        beats: f32,
    ) -> Advice {
        let (ahead, speed) = wish.velocity.reject_from_normalized(me.up).normalize_and_length();
        let sight = (speed * FORESIGHT * self.beat).max(me.radius).min(wish.remaining);
        let horizon = if speed > 0.0 { sight / speed } else { 0.0 };
        let (mut others, mut count) = ([Other::default(); MOST_HEEDED], 0);
        let (mut gathering, mut is_inside) = (None, false);
        for (their_index, them) in nearest(crowd, index, me, ahead, 1.5 * sight) {
            let [from, to] = me.nearest_points(them);
            let other = self.weigh((index, me), (their_index, them), to - from, wish);
            let (apart, room) = (other.offset.length(), me.radius + them.radius);
            // Only one that it could meet by some turn is worth a look through the level.
            let reach = other.keep.max(BESIDE * room) + horizon * (speed + them.velocity.length());
            if apart < reach && terrain.is_in_sight(from, to) {
                if them.is_settled
                    && apart < BESIDE * room
                    && (other.is_of_party || wish.remaining < 2.0 * room)
                {
                    let settled = if other.is_of_party { crowd.settled_of(me.party) } else { 1 };
                    gathering = Some(room * (0.6 + PACKING * (settled as f32).sqrt()));
                }
                is_inside |= apart < me.core + them.core;
                others[count] = other;
                count += 1;
            }
        }
        let others = &others[..count];
        let meetings = others.iter().map(|other| (other.meeting(ahead * speed), other));
        let blocker = meetings.filter(|meeting| meeting.0 < horizon).min_by(|a, b| a.0.total_cmp(&b.0));
        let push = self.push(others, me, index).clamp_length_max(wish.pace);

        let left = me.up.cross(ahead);
        let mut sides = [None; 2];
        let mut is_open =
            |side: f32| *sides[usize::from(side > 0.0)].get_or_insert_with(|| terrain.has_room(left * side));
        let mut velocity = ahead * speed;
        if let Some((time, blocker)) = blocker {
            let Tactic { restlessness, habit } = match blocker {
                _ if me.is_settled => QUEUEING,
                Other { is_settled: true, .. } => SKIRTING,
                Other { is_of_party: true, .. } if gathering.is_some() => SKIRTING,
                Other { is_ahead: true, is_of_party: true, .. } => QUEUEING,
                _ => DODGING,
            };
            let mut best = (time * (1.0 + restlessness), time, ahead, self.side);
            for side in [self.side, -self.side] {
                let habit = if side == self.side { habit } else { 1.0 };
                for (cos, sin) in TURNS {
                    if horizon * (cos + restlessness) * habit <= best.0 {
                        break;
                    }
                    let way = ahead * cos + left * (side * sin);
                    let time = others.iter().map(|other| other.meeting(way * speed)).fold(horizon, f32::min);
                    let worth = time * (cos + restlessness) * habit;
                    if worth > best.0 && is_open(side) {
                        best = (worth, time, way, side);
                    }
                }
            }
            self.side = best.3;
            velocity = best.2 * speed * (best.1 / horizon.min(HEADWAY * self.beat)).min(1.0);
        } else if !others.iter().any(|other| other.is_settled) {
            self.side = -1.0;
        }
        let aside = if speed > 0.0 { left * push.dot(left) } else { push };
        let is_walled = aside.length() > SHUFFLE * wish.pace
            && !if speed > 0.0 {
                is_open(push.dot(left).signum())
            } else {
                terrain.has_room(push.normalize())
            };
        velocity =
            (velocity + if is_walled { push - aside } else { push }).clamp_length_max(wish.pace.max(speed));

        // Waiting for one who goes first always ends, since the first of all waits for nobody.
        let is_held =
            blocker.is_some_and(|(_, blocker)| !blocker.is_awaited) && velocity.dot(ahead) < HELD_UP * speed;
        let change = if is_held { 1.0 } else { -0.5 * f32::from(!is_inside) };
        self.held_up = (self.held_up + change * beats).clamp(0.0, 1.2 * PATIENCE[1]);
        let velocity = if velocity.length() < SHUFFLE * wish.pace { Vec3::ZERO } else { velocity };
        Advice { velocity: (blocker.is_some() || push != Vec3::ZERO).then_some(velocity), gathering }
    }

    fn weigh(
        &self,
        (index, me): (usize, &Presence),
        (their_index, them): (usize, &Presence),
        offset: Vec3,
        wish: &Wish,
    ) -> Other {
        let goes_first = |rank: f32| (rank, their_index) < (me.rank.unwrap_or(f32::MIN), index);
        let is_ahead = them.rank.is_some_and(goes_first);
        let share = if is_ahead || them.rank.is_none() { 1.0 } else { RIGHT_OF_WAY };
        let is_of_party = me.party != 0 && me.party == them.party;
        // There is no point in squeezing through those who have gathered where it is going.
        let is_awaited = is_ahead || (is_of_party && them.is_settled && wish.remaining < f32::MAX);
        let patience =
            if is_awaited { 1.0 } else { (2.0 - 2.0 * self.held_up / PATIENCE[0]).clamp(0.0, 1.0) };
        let keep = (me.core + them.core).lerp(me.radius + them.radius, share * patience);
        Other {
            offset,
            velocity: them.velocity,
            keep: if self.held_up > PATIENCE[1] && !is_awaited { 0.0 } else { keep },
            is_ahead,
            is_of_party,
            is_settled: them.is_settled,
            is_awaited,
        }
    }

    /// The velocity that takes it out of the room of all who are too near.
    fn push(&self, others: &[Other], me: &Presence, index: usize) -> Vec3 {
        let from = |other: &Other| {
            // Two on one spot still need different ways out.
            let (across, along) = me.up.any_orthonormal_pair();
            let anyhow = [across, along, -across, -along][index % 4];
            let away = (-other.offset).reject_from_normalized(me.up).normalize_or(anyhow);
            away * (other.keep - other.offset.length())
        };
        let near = others.iter().filter(|other| other.offset.length_squared() < other.keep * other.keep);
        near.map(from).sum::<Vec3>() / (GIVING_WAY * self.beat)
    }
}

/// The few who are nearest to a point a little ahead of the actor, within `range` of its own room.
fn nearest<'a>(
    crowd: &'a Neighbourhood,
    index: usize,
    me: &Presence,
    ahead: Vec3,
    range: f32,
) -> impl Iterator<Item = (usize, &'a Presence)> {
    let mut found = [(f32::MAX, usize::MAX); MOST_HEEDED];
    let focus = me.centre() + ahead * me.radius;
    crowd.each_near(focus, range + me.extent() + me.radius, |other, gap| {
        if other != index && gap < found[MOST_HEEDED - 1].0 {
            let place = found.partition_point(|&(nearer, _)| nearer <= gap);
            found[place..].rotate_right(1);
            found[place] = (gap, other);
        }
    });
    found.into_iter().filter_map(|(_, other)| Some((other, crowd.get(other)?)))
}
