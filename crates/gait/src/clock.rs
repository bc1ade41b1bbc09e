//! The gait clock: how fast the cycle runs, and whose turn it is to step.

use std::f32::consts::TAU;

use glam::Vec2;
use legwork_ik::lanes::Lane;
use legwork_skeleton::easing::ramp;

use crate::context::Context;
use crate::math::closing;
use crate::{Body, Gait, GaitSettings};

/// The most cycles in a beat: just under 4 a second for a 1 m leg. It caps the speed.
const FASTEST_CYCLE: f32 = 1.25;
/// The shortest swing, in beats.
const SHORTEST_SWING: f32 = 0.5;
/// A sprinter keeps this much time for each swing, in beats, and has its feet down for what is left.
const SPRINT_SWING: f32 = 0.56;
/// Stride goes as this power of the Froude number (Alexander 1976).
const STRIDE_POWER: f32 = 0.3;
/// Over this share of a Froude number, its tangent is within a thousandth of it.
const SMALL_CHANGE: f32 = 0.09;
/// A slow body takes its steps more slowly once they are down to half of its longest: this share for each unit of stride.
const SHORTEST_STANCE: f32 = 0.5 / 2.3;
/// The least duty to which a biped lengthens its flight, once reach has capped its stance: a sprinter's.
const LEAST_DUTY: f32 = 0.22;
/// The heights of the ground's normal between which it becomes a slope: 6 and 28 degrees.
const SLOPE: (f32, f32) = (0.995, 0.88);
/// The most of a longest stance that counts for the shortest, in leg lengths.
const USUAL_STANCE: f32 = 0.8;
/// The time over which a change of gait is taken up, in beats.
const CHANGE_LAG: f32 = 1.5;

/// The share by which a careful step is shorter.
const SHORTER: f32 = 0.2;
/// The most that the clock speeds up so that a leg's turn comes before it runs out of reach.
const MOST_HURRY: f32 = 1.6;
/// A leg that steps within this share of a cycle before its turn has taken that turn.
const EARLY: f32 = 0.35;
/// The clock stops for a leg that has waited this share of a cycle for other feet to come down.
const LATE: f32 = 0.1;

/// A hand within this share of a cycle of its offset has reached it.
const IN_ORDER: f32 = 1e-4;

/// One leg's place in the cycle.
#[derive(Clone, Copy, Debug)]
struct Hand {
    offset: f32,
    /// Its share of the personality, of `i16::MAX` either way. A walker has many hands, and little memory to spare.
    quirk: i16,
    /// Set when its turn comes, and cleared when it steps or the turn has passed.
    due: bool,
    /// Set when it has taken its coming turn early.
    early: bool,
}

impl Hand {
    /// The share of a cycle since its turn, at this phase. Both that and its offset are from 0 to 1.
    fn since_turn(&self, phase: f32) -> f32 {
        let share = phase - self.offset;
        share + f32::from(share < 0.0)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Clock {
    hands: Box<[Hand]>,
    phase: f32,
    /// Whether it is fast enough to run.
    is_fast: bool,
    /// The gait and the duty whose offsets the hands have reached, if they have.
    ordered: Option<(Gait, f32)>,
    /// A recent Froude number, and the [stride](Self::unit_stride) at that.
    unit_stride: (f32, f32),
    /// The cycles a second that its speed calls for.
    pub rate: f32,
    /// How much faster than that the legs need it to run.
    hurry: f32,
    /// The gait in use, which is never `Auto`.
    pub gait: Gait,
    pub duty: f32,
    /// What that makes it: from 0 at a walk to 1 when all feet leave the ground.
    running: f32,
    /// The distance that the body travels over a planted foot.
    pub stance: f32,
    pub swing_time: f32,
    pub stance_time: f32,
}

impl Clock {
    pub fn new(body: &Body, settings: &GaitSettings, seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let style = settings.style_for(body);
        let gait = if settings.gait == Gait::Auto {
            Gait::suited(body, style, 0.0, 1.0, Gait::Walk)
        } else {
            settings.gait
        };
        let duty = settings.duty.unwrap_or_else(|| gait.duty(body, style, 0.0));
        let hands = (0..body.legs.len())
            .map(|_| Hand {
                offset: 0.0,
                quirk: ((random.f32() * 2.0 - 1.0) * f32::from(i16::MAX)) as i16,
                due: false,
                early: false,
            })
            .collect();
        let mut clock = Self {
            hands,
            phase: random.f32(),
            is_fast: false,
            ordered: None,
            unit_stride: (0.0, 0.0),
            rate: 0.0,
            hurry: 1.0,
            gait,
            duty,
            running: running(duty),
            stance: 0.0,
            swing_time: 0.0,
            stance_time: 0.0,
        };
        for leg in 0..body.legs.len() {
            clock.hands[leg].offset = fraction(clock.wanted_offset(body, settings, leg));
        }
        clock
    }

    fn wanted_offset(&self, body: &Body, settings: &GaitSettings, leg: usize) -> f32 {
        let offset = settings.offsets.as_ref().map_or_else(
            || self.gait.offset(body, settings.style_for(body), leg, self.duty),
            |offsets| offsets[leg],
        );
        offset + f32::from(self.hands[leg].quirk) / f32::from(i16::MAX) * settings.personality
    }

    /// The fastest that the legs can carry the body in the gait in use.
    pub fn top_speed(&self, context: Context, settings: &GaitSettings, up_height: f32) -> f32 {
        let sprint = Self::sprinting_duty(context, settings, up_height).unwrap_or(self.duty);
        self.longest_stance(context, settings) / self.duty.min(sprint) * FASTEST_CYCLE / context.time(1.0)
    }

    /// The least duty of legs that have no running gait, and so run by leaving the ground in the order of their
    /// walk. On a wall they would fall off.
    fn sprinting_duty(context: Context, settings: &GaitSettings, up_height: f32) -> Option<f32> {
        let body = context.body;
        let sprints = settings.duty.is_none() && body.legs.len() > 4 && settings.gait == Gait::Auto;
        (sprints && up_height > SLOPE.1).then(|| settings.style_for(body).run.duty)
    }

    /// The length of a cycle that legs of unlimited reach would take.
    pub fn natural_stride(body: &Body, stride: f32, froude: f32) -> f32 {
        stride * body.size * libm::powf(froude, STRIDE_POWER)
    }

    /// The same for a style's stride of 1. Its power is slow to work out, and is nearly straight over a small change.
    fn unit_stride(&mut self, body: &Body, froude: f32) -> f32 {
        let change = froude / self.unit_stride.0 - 1.0;
        if change.abs() < SMALL_CHANGE {
            return self.unit_stride.1 * (1.0 + STRIDE_POWER * change);
        }
        self.unit_stride = (froude, Self::natural_stride(body, 1.0, froude));
        self.unit_stride.1
    }

    fn longest_stance(&self, context: Context, settings: &GaitSettings) -> f32 {
        let reach = context.body.longest_stance_at(self.running());
        settings.stride.map_or(reach, |stride| (context.length(stride) * self.duty).min(1.25 * reach))
    }

    /// Runs on by `dt`. `effort` is the speed of the ground past the feet, `speed` the body's own, and
    /// `up_height` the height of the ground's normal.
    pub fn advance(
        &mut self,
        context: Context,
        settings: &GaitSettings,
        (effort, speed): (f32, f32),
        up_height: f32,
        dt: f32,
    ) {
        let body = context.body;
        let froude =
            |speed: f32| (speed * context.time(1.0) / body.size) * (speed * context.time(1.0) / body.size);
        let style = settings.style_for(body);
        self.gait = if settings.gait == Gait::Auto {
            Gait::suited(body, style, froude(speed), up_height, self.gait)
        } else {
            settings.gait
        };
        let stride = context.cycle().stride * self.unit_stride(body, froude(effort));
        let (reach, mut duty) =
            (self.longest_stance(context, settings), self.gait.duty(body, style, froude(speed)));
        self.is_fast = froude(speed) > style.run_from;
        if body.is_biped() && duty < 0.5 && settings.stride.is_none() {
            duty = duty.min((reach / stride).max(LEAST_DUTY));
        } else if let Some(least) =
            Self::sprinting_duty(context, settings, up_height).filter(|_| self.is_fast)
        {
            duty = duty.min((reach / (reach + effort * context.time(SPRINT_SWING))).max(least));
        }
        let change = closing(dt, context.time(CHANGE_LAG));
        self.duty += (settings.duty.unwrap_or(duty) - self.duty) * change;
        self.running = running(self.duty);

        let natural = stride * self.duty;
        // Upright legs shorten their steps on a slope, and when they have to catch the body in pairs.
        let slope = (1.0 - body.sprawl) * ramp(SLOPE.0, SLOPE.1, up_height);
        let in_pairs = (1.0 - body.sprawl)
            * ramp(0.68, 0.58, self.duty)
            * (1.0 - self.running())
            * f32::from(!body.is_biped());
        let climbing = (reach - context.length(body.limits.climbing_stance)).max(0.0) * slope;
        let longest = (reach - climbing) * (1.0 - SHORTER * slope.max(in_pairs));
        let shortest = SHORTEST_STANCE * context.cycle().stride * longest.min(context.length(USUAL_STANCE));
        self.stance =
            if settings.stride.is_some() { longest } else { natural.clamp(shortest.min(longest), longest) };
        let rate = (effort * self.duty / self.stance).min(1.1 * FASTEST_CYCLE / context.time(1.0));
        let cycle = 1.0 / rate.max(1e-3 / context.time(1.0));
        self.rate = rate;
        self.swing_time = ((1.0 - self.duty) * cycle / self.hurry.sqrt())
            .clamp(context.time(SHORTEST_SWING), context.time(body.limits.slowest_swing));
        self.stance_time = (cycle - self.swing_time).clamp(0.0, context.time(12.0));

        let before = self.phase;
        let waits = |hand: &Hand| hand.due && hand.since_turn(before) > LATE;
        let ticked =
            rate * dt * if self.duty > 0.52 && self.hands.iter().any(waits) { 0.25 } else { self.hurry };
        self.phase = fraction(before + ticked);
        let is_ordered =
            self.ordered.is_some_and(|(gait, duty)| gait == self.gait && (duty - self.duty).abs() < IN_ORDER);
        if !is_ordered {
            self.ordered = Some((self.gait, self.duty));
        }
        for leg in 0..self.hands.len() {
            let mut own = self.hands[leg].since_turn(before) + ticked;
            if !is_ordered {
                let gap =
                    fraction(self.wanted_offset(body, settings, leg) - self.hands[leg].offset + 0.5) - 0.5;
                // An offset drifts more slowly than the clock runs, so that no leg loses or repeats a turn.
                let drift = (gap * change).clamp(-0.3 * ticked, 0.3 * ticked);
                (own, self.hands[leg].offset) = (own - drift, fraction(self.hands[leg].offset + drift));
                self.ordered = self.ordered.filter(|_| gap.abs() < IN_ORDER);
            }
            let hand = &mut self.hands[leg];
            hand.due = if own >= 1.0 { !hand.early } else { hand.due && own < 0.5 * self.duty };
            hand.early &= own < 1.0;
        }
    }

    /// Takes the gait, duty and offsets that it would have after a long time at `speed`.
    pub fn settle(&mut self, context: Context, settings: &GaitSettings, speed: f32, up_height: f32) {
        // Each gait is reached from the one below it.
        for _ in 0..3 {
            self.advance(context, settings, (speed, speed), up_height, context.time(100.0 * CHANGE_LAG));
        }
        self.hands.iter_mut().for_each(|hand| (hand.due, hand.early) = (false, false));
    }

    /// Winds to the phase that agrees best with its legs. Each is given as its index, whether it is planted,
    /// and the share of its stance or swing that is over.
    pub fn fall_in_with(&mut self, legs: &[(usize, bool, f32)]) {
        let swing = 1.0 - self.duty;
        let votes = legs.iter().map(|&(leg, is_planted, share)| {
            let own = if is_planted { swing + self.duty * share } else { swing * share };
            Vec2::from_angle(TAU * (own + self.hands[leg].offset))
        });
        self.phase = fraction(votes.sum::<Vec2>().to_angle() / TAU);
        for &(leg, is_planted, _) in legs {
            // By the clock a foot may have just lifted, or be about to, when it has not or already has.
            let (own, hand) = (self.hands[leg].since_turn(self.phase), &mut self.hands[leg]);
            (hand.due, hand.early) =
                (is_planted && own < 0.5 * swing, !is_planted && own > 1.0 - 0.5 * self.duty);
        }
    }

    /// Has the hands look for their offsets again, as after a change of settings.
    pub fn disorder(&mut self) {
        self.ordered = None;
    }

    pub fn prefetch(&self) {
        legwork_posture::prefetch(&*self.hands);
    }

    pub fn is_due(&self, leg: usize) -> bool {
        self.hands[leg].due
    }

    /// The share of a cycle until a leg's next turn.
    fn until_turn(&self, leg: usize) -> f32 {
        let hand = &self.hands[leg];
        if hand.due { 0.0 } else { 1.0 - hand.since_turn(self.phase) + f32::from(u8::from(hand.early)) }
    }

    /// The seconds until a leg's next turn, if the clock does not hurry.
    pub fn time_to_turn(&self, leg: usize) -> f32 {
        (self.until_turn(leg) / self.rate.max(f32::MIN_POSITIVE)).min(self.stance_time + self.swing_time)
    }

    /// The seconds until any leg's next turn, at the rate that the clock now runs.
    pub fn time_to_first_turn(&self) -> f32 {
        let first = (0..self.hands.len()).map(|leg| self.until_turn(leg)).fold(1.0, Lane::min);
        first / (self.rate * self.hurry).max(f32::MIN_POSITIVE)
    }

    pub fn is_nearly_due(&self, leg: usize) -> bool {
        self.until_turn(leg) < 0.5 * EARLY
    }

    /// Winds on to the next leg's turn, so that a body at rest sets off with a step.
    pub fn set_off(&mut self) {
        self.hands.iter_mut().for_each(|hand| (hand.due, hand.early) = (false, false));
        let soonest = (0..self.hands.len()).map(|leg| self.until_turn(leg)).fold(1.0, f32::min);
        self.phase = fraction(self.phase + soonest - 1e-4);
    }

    /// Runs `factor` times faster for a while.
    pub fn hurry(&mut self, factor: f32, share: f32) {
        // A running leg needs no turn: it lifts early, and the flight is longer.
        let most = MOST_HURRY + (1.0 - MOST_HURRY) * self.running();
        self.hurry += (factor.clamp(1.0, most) - self.hurry) * share;
    }

    /// Notes that a leg steps now, or has let its turn pass.
    pub fn take_turn(&mut self, leg: usize) {
        self.hands[leg].early |=
            !self.hands[leg].due && self.until_turn(leg) < EARLY + (1.0 - self.duty) * 0.5;
        self.hands[leg].due = false;
    }

    /// How long a leg that lifts now should swing, so as to land about when the cycle expects it.
    pub fn swing_time_of(&self, leg: usize) -> f32 {
        let until = self.until_turn(leg);
        let late = if self.hands[leg].due { self.hands[leg].since_turn(self.phase) } else { -until };
        // A runner's stance is all that its reach allows, so only its swing can bring it back into step.
        let running = self.running();
        let change =
            if until < EARLY + 0.2 * running { -late / (1.0 - self.duty) } else { -0.1 - 0.15 * running };
        self.swing_time * (1.0 + change.clamp(-0.12 - 0.1 * running, 0.3))
    }

    /// From 0 at a walk to 1 when all feet leave the ground.
    pub fn running(&self) -> f32 {
        self.running
    }

    /// From 0 at a trot to 1 with the duty of a gallop.
    pub fn haste(&self) -> f32 {
        ramp(0.37, 0.24, self.duty)
    }

    /// The fewest feet that must stay down, of `legs` that work.
    pub fn fewest_down(&self, legs: usize) -> usize {
        match legs {
            _ if self.duty < 0.52 || (legs <= 4 && self.is_fast) => 0,
            ..=2 => 1,
            3..=5 => 2,
            _ => 3.max(legs * 3 / 8),
        }
    }
}

/// From 0 for the duty of a walk to 1 for that of a full run.
pub(crate) fn running(duty: f32) -> f32 {
    ramp(0.58, 0.35, duty)
}

/// Through an integer where it can, since flooring a float is a call on some processors.
fn fraction(value: f32) -> f32 {
    if value.abs() >= 1e6 {
        return value - value.floor();
    }
    let whole = value as i32 as f32;
    value - if whole > value { whole - 1.0 } else { whole }
}
