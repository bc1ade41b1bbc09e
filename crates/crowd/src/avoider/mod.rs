//! Steering round others: of a fan of directions, the one that gets furthest before it meets anybody
//! (Moussaïd, Helbing and Theraulaz 2011).

mod other;
mod yielding;

use glam::{FloatExt, Vec3};

use crate::{Neighbourhood, Presence};
use other::{MOST_HEEDED, Other, first_meeting, nearest};

// Times are in beats: the root of leg length over gravity.
/// The time between looks. Between them it holds its course, as an animal does.
const REACTION: f32 = 0.45;
/// It waits this much longer while nobody is in its way, or near enough to touch.
const AT_EASE: f32 = 0.45;
/// How far ahead it foresees a meeting.
const FORESIGHT: f32 = 4.5;
/// The time that it keeps between itself and a meeting, which sets its speed in a queue.
const HEADWAY: f32 = 1.1;
/// The time in which it steps out of another's room.
const GIVING_WAY: f32 = 0.9;
/// Held up for this long, it has given up the room that it likes, and keeps only so many times their trunks:
/// from one who goes first, and from any other. A crowd that all kept as little would lock into an arch at a door.
const PATIENCE: f32 = 3.0;
const SQUEEZE: (f32, f32) = (1.25, 1.02);
/// Held up for this long by one who comes the other way, it presses on that one.
const PRESSING: f32 = 4.0;
/// One who has tried for this long to make way, and cannot, is cornered. It then goes first for so long.
const CORNERED: f32 = 12.0;
const BREAKING_OUT: f32 = 40.0;
/// It tries this many times as long when others are behind it, and not a wall.
const QUEUE_PATIENCE: f32 = 3.0;
/// The share of the room beyond their bodies that it still leaves to one who must make way for it.
const RIGHT_OF_WAY: f32 = 0.5;
/// Trunks are watched in every frame if they could touch within this time.
const CONTACT_TIME: f32 = 1.6;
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
const HELD_UP: f32 = 0.45;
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
    /// Whether it may squeeze by those who stand and make way for nobody, for want of another way.
    pub squeezes: bool,
}

impl Wish {
    /// To go at `velocity` for ever.
    pub fn new(velocity: Vec3) -> Self {
        Self { velocity, pace: velocity.length(), remaining: f32::MAX, squeezes: true }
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
    /// Whether that velocity takes it out of another's way, and not along its own.
    pub is_yielding: bool,
    /// Whether the one most in its way makes way for nobody, and is not where it is going.
    pub is_barred: bool,
}

/// Where two trunks are about to touch.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// On the actor's own axis.
    pub point: Vec3,
    /// Of unit length, towards the other.
    pub towards: Vec3,
    /// Between their trunks, in metres; below zero where they overlap.
    pub gap: f32,
    /// How fast the other moves that way, in metres a second.
    pub retreat: f32,
}

/// One actor's way of dealing with others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Avoider {
    /// In seconds.
    beat: f32,
    until_look: f32,
    /// In beats: how long it has been held up, has failed to make way, and will still go first.
    held_up: f32,
    cornered: f32,
    breaking_out: f32,
    /// 1 for the left and -1 for the right.
    side: f32,
    advice: Advice,
    /// What it [declares](Self::declare).
    pressing: Vec3,
    lent_rank: Option<f32>,
    /// Those whose trunks it may touch before its next look, and how many they are.
    near: ([u32; MOST_HEEDED], u8),
}

impl Avoider {
    /// `beat` is the root of the actor's leg length over gravity, in seconds. Give each of a crowd its own
    /// `phase`, from 0 to 1, so that they do not all look in one frame.
    pub fn new(beat: f32, phase: f32) -> Self {
        let (held_up, cornered, breaking_out, advice, pressing, lent_rank, near) = Default::default();
        let (until_look, side) = (phase * REACTION * beat, -1.0);
        Self { beat, until_look, held_up, cornered, breaking_out, side, advice, pressing, lent_rank, near }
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
            if self.advice == Advice::default()
                && self.near.1 == 0
                && self.held_up == 0.0
                && self.cornered == 0.0
                && self.breaking_out <= 0.0
            {
                self.until_look += AT_EASE * self.beat;
            }
        }
        self.advice
    }

    /// Tells the others, through its next presence, if it needs them to make way.
    pub fn declare(&self, presence: &mut Presence) {
        (presence.pressing, presence.lent_rank) = (self.pressing, self.lent_rank);
    }

    /// Advice is only advice, and a body takes time to follow it. One that closes each of these gaps by no more
    /// than half in a frame never enters another.
    pub fn contacts<'a>(
        &'a self,
        crowd: &'a Neighbourhood,
        index: usize,
    ) -> impl Iterator<Item = Contact> + 'a {
        self.near.0[..usize::from(self.near.1)].iter().filter_map(move |&other| {
            let (me, them) = (crowd.get(index)?, crowd.get(other as usize)?);
            let [point, theirs] = me.nearest_points(them);
            let towards = (theirs - point).normalize_or(any_side(me, index < other as usize));
            let gap = point.distance(theirs) - me.core - them.core;
            (other as usize != index).then(|| Contact {
                point,
                towards,
                gap,
                retreat: them.velocity.dot(towards),
            })
        })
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
        let wanted = wish.velocity.reject_from_normalized(me.up);
        let (ahead, speed) = (wanted.normalize_or_zero(), wanted.length());
        let sight = (speed * FORESIGHT * self.beat).max(me.radius).min(wish.remaining);
        let horizon = if speed > 0.0 { sight / speed } else { 0.0 };
        let (mut others, mut count, mut gathering) = ([Other::default(); MOST_HEEDED], 0, None);
        for (their_index, them) in nearest(crowd, index, me, ahead, 1.5 * sight) {
            let [from, to] = me.nearest_points(them);
            let other = self.weigh((index, me), (their_index, them), to - from, wish);
            let (apart, room) = (other.offset.length(), other.room);
            // Only one that it could meet by some turn is heeded.
            let time = horizon.max(CONTACT_TIME * self.beat);
            let closing = speed.max(me.velocity.length()) + them.velocity.length();
            // One that it would meet only by turning aside is taken to be in sight, which at worst bars a way that a wall does.
            let matters = || {
                apart < BESIDE * room + CONTACT_TIME * self.beat * closing
                    || other.pressing != Vec3::ZERO
                    || other.meeting(ahead * speed) < horizon
            };
            if apart < BESIDE * room + time * closing
                && (!matters() || terrain.is_in_sight(me.chest_over(from), them.chest_over(to)))
            {
                if them.is_settled
                    && apart < BESIDE * room
                    && (other.is_of_party || wish.remaining < 2.0 * room)
                {
                    let settled = if other.is_of_party { crowd.settled_of(me.party) } else { 1 };
                    gathering = Some(room * (0.6 + PACKING * (settled as f32).sqrt()));
                }
                others[count] = other;
                count += 1;
            }
        }
        let others = &others[..count];
        self.watch(others, wish.pace.max(me.velocity.length()));
        if let Some(velocity) = self.make_way(others, me, (ahead, wish.pace), terrain, beats) {
            return Advice { velocity: Some(velocity), gathering, is_yielding: true, is_barred: false };
        }

        let meetings = others.iter().map(|other| (other.meeting(ahead * speed), other));
        let blocker = meetings.filter(|meeting| meeting.0 < horizon).min_by(|a, b| a.0.total_cmp(&b.0));
        let mut velocity = ahead * speed;
        if let Some((time, blocker)) = blocker {
            let tactic = match blocker {
                _ if me.is_settled => QUEUEING,
                Other { is_settled: true, .. } => SKIRTING,
                Other { is_of_party: true, .. } if gathering.is_some() => SKIRTING,
                Other { precedence: Some(_), is_of_party: true, .. } => QUEUEING,
                _ => DODGING,
            };
            velocity = self.dodge(others, (me.up, velocity), (time, horizon), tactic, terrain);
        } else if !others.iter().any(|other| other.is_settled) {
            self.side = -1.0;
        }
        let push = self.push(others, me, index).clamp_length_max(wish.pace);
        let aside = push.reject_from_normalized(if speed > 0.0 { ahead } else { me.up });
        let is_walled = aside.length() > SHUFFLE * wish.pace && !terrain.has_room(aside.normalize());
        velocity =
            (velocity + if is_walled { push - aside } else { push }).clamp_length_max(wish.pace.max(speed));

        // One who backs out before it is still in its way, so it goes on pressing.
        let is_faced = |other: &Other| other.offset.dot(ahead) > 0.0 && other.pressing.dot(ahead) > 0.0;
        let is_touching = |other: &Other| other.offset.dot(ahead) > 0.0 && other.offset.length() < other.room;
        let is_held = (blocker.is_some() || others.iter().any(is_touching))
            && velocity.dot(ahead).min(me.velocity.dot(ahead)) < HELD_UP * speed;
        let is_driving = self.pressing != Vec3::ZERO && others.iter().any(is_faced);
        let change = if is_held || is_driving { 1.0 } else { -0.5 };
        self.held_up = (self.held_up + change * beats).clamp(0.0, 1.5 * PRESSING);
        self.pressing = if self.held_up > PRESSING && !me.is_settled { ahead } else { Vec3::ZERO };
        let velocity = if velocity.length() < SHUFFLE * wish.pace { Vec3::ZERO } else { velocity };
        let velocity = (blocker.is_some() || is_held || push != Vec3::ZERO).then_some(velocity);
        let is_barred = gathering.is_none() && blocker.is_some_and(|(_, blocker)| blocker.is_settled);
        Advice { velocity, gathering, is_yielding: false, is_barred }
    }

    fn watch(&mut self, others: &[Other], speed: f32) {
        let may_touch = |other: &&Other| {
            other.offset.length() - other.touch < (speed + other.velocity.length()) * CONTACT_TIME * self.beat
        };
        self.near.1 = 0;
        for (slot, other) in self.near.0.iter_mut().zip(others.iter().filter(may_touch)) {
            (*slot, self.near.1) = (other.index as u32, self.near.1 + 1);
        }
    }

    /// The velocity that takes it out of the way of one who presses on it, if one does.
    fn make_way(
        &mut self,
        others: &[Other],
        me: &Presence,
        (ahead, pace): (Vec3, f32),
        terrain: &impl Terrain,
        beats: f32,
    ) -> Option<Vec3> {
        self.breaking_out -= beats;
        let is_held = self.held_up >= PRESSING;
        let yields_to = yielding::presser(others, |presser| yielding::must_yield(presser, ahead, is_held));
        let presser = yields_to.or_else(|| yielding::presser(others, |_| true));
        if self.breaking_out <= 0.0 || presser.is_some() {
            // Just behind the presser's, so that it never presses back.
            self.lent_rank = presser.and_then(|presser| presser.precedence).map(|rank| rank + 0.1 * me.core);
            self.breaking_out = 0.0;
        }
        let Some(presser) = yields_to else {
            self.cornered = (self.cornered - beats).max(0.0);
            return None;
        };
        let time = HEADWAY * self.beat;
        let out = yielding::way_out(presser, others, (me.up, ahead), (pace, time), terrain);
        let way = out.map(|[way, _]| way);
        let is_moving = way.is_some_and(|way| me.velocity.dot(way) > SHUFFLE * pace);
        // Those behind it take time to make way in their turn.
        let change = if is_moving {
            -1.0
        } else if way.is_some() {
            QUEUE_PATIENCE.recip()
        } else {
            1.0
        };
        self.cornered = (self.cornered + change * beats).max(0.0);
        if self.cornered > CORNERED {
            (self.cornered, self.breaking_out) = (0.0, BREAKING_OUT);
            self.lent_rank = self.lent_rank.map(|rank| rank - 1e3 * me.radius);
        }
        (self.pressing, self.held_up) = (out.map_or(presser.pressing, |[_, line]| line), PRESSING);
        let way = way.unwrap_or_default();
        Some(way * (pace * first_meeting(others, way * pace, time) / time))
    }

    /// The best of a fan of velocities about the one `wanted`, which meets somebody after `time`.
    fn dodge(
        &mut self,
        others: &[Other],
        (up, wanted): (Vec3, Vec3),
        (time, horizon): (f32, f32),
        Tactic { restlessness, habit }: Tactic,
        terrain: &impl Terrain,
    ) -> Vec3 {
        let (ahead, speed) = wanted.normalize_and_length();
        let mut best = (time * (1.0 + restlessness), time, ahead, self.side);
        for side in [self.side, -self.side] {
            let habit = if side == self.side { habit } else { 1.0 };
            for (cos, sin) in TURNS {
                if horizon * (cos + restlessness) * habit <= best.0 {
                    break;
                }
                let way = ahead * cos + up.cross(ahead) * (side * sin);
                let time = first_meeting(others, way * speed, horizon);
                let worth = time * (cos + restlessness) * habit;
                if worth > best.0 && terrain.has_room(way) {
                    best = (worth, time, way, side);
                }
            }
        }
        self.side = best.3;
        best.2 * speed * (best.1 / horizon.min(HEADWAY * self.beat)).min(1.0)
    }

    fn weigh(
        &self,
        (index, me): (usize, &Presence),
        (their_index, them): (usize, &Presence),
        offset: Vec3,
        wish: &Wish,
    ) -> Other {
        // What it has been lent does not count, or it would outrank the one that it makes way for.
        let own = if self.breaking_out > 0.0 { me.claim() } else { me.rank };
        let precedence = them.claim().filter(|&rank| (rank, their_index) < (own.unwrap_or(f32::MIN), index));
        let share = if precedence.is_some() || them.rank.is_none() { 1.0 } else { RIGHT_OF_WAY };
        let is_of_party = me.party != 0 && me.party == them.party;
        // There is no point in squeezing through those who have gathered where it is going.
        let is_gathered = is_of_party && them.is_settled && wish.remaining < f32::MAX;
        let is_bystander = them.rank.is_none() && !wish.squeezes;
        let patience =
            if is_gathered || is_bystander { 1.0 } else { (1.0 - self.held_up / PATIENCE).max(0.0) };
        let squeeze = if precedence.is_some() { SQUEEZE.0 } else { SQUEEZE.1 };
        let (touch, room) = (me.core + them.core, me.radius + them.radius);
        Other {
            index: their_index,
            offset,
            velocity: them.velocity,
            touch,
            room,
            keep: (squeeze * touch).min(room).lerp(room, share * patience),
            is_passed: !(is_gathered || is_bystander),
            precedence,
            pressing: them.pressing,
            is_of_party,
            is_settled: them.is_settled,
        }
    }

    /// The velocity that takes it out of the room of all who are too near.
    fn push(&self, others: &[Other], me: &Presence, index: usize) -> Vec3 {
        let from = |other: &Other| {
            let towards = other.offset.reject_from_normalized(me.up);
            towards.normalize_or(any_side(me, index < other.index)) * (other.offset.length() - other.keep)
        };
        let near = others.iter().filter(|other| other.offset.length_squared() < other.keep * other.keep);
        near.map(from).sum::<Vec3>() / (GIVING_WAY * self.beat)
    }
}

/// Two on one spot still need different ways out.
fn any_side(me: &Presence, is_first: bool) -> Vec3 {
    me.up.any_orthonormal_vector() * if is_first { 1.0 } else { -1.0 }
}
