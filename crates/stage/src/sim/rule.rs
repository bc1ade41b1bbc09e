//! Rules: orders that an actor takes once, when a condition first holds for it.
//!
//! Conditions are read off the last frame, between steps and on one thread, so no result depends on who steps first.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::Vec3;

use super::event::has_arrived;
use super::order::not_finite;
use super::script::{Act, Cue, seed_for};
use super::{ActorId, Member, Order, Stage, find};
use crate::error::{Error, Result};

/// Up to this many are each measured from; more are sorted into cells first.
const FEW: usize = 8;

/// Names one rule of a stage for good.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RuleId(pub(super) u64);

/// The condition of a [`Rule`]. Points are in the level's space, and distances between the centres of hips.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Trigger {
    /// It is near any of these actors, other than itself.
    Near {
        /// Whom.
        actors: Vec<ActorId>,
        /// In metres.
        within: f32,
    },
    /// Its hips are in the box that has these opposite corners.
    Inside([Vec3; 2]),
    /// It has just [arrived](super::Event::Arrived).
    Arrival,
    /// The stage has played for this many seconds.
    At(f64),
    /// It is near another for whom any of these rules has taken effect. One that lists [itself](Stage::next_rule)
    /// spreads from neighbour to neighbour.
    After {
        /// Which.
        rules: Vec<RuleId>,
        /// In metres.
        within: f32,
    },
}

/// A reaction, for [`Stage::add_rule`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rule {
    /// When it fires.
    pub trigger: Trigger,
    /// What the actor is then told, in order.
    pub orders: Vec<Order>,
    /// The least and the most seconds until it takes effect. Each actor draws its own. By default, none.
    pub delay: [f32; 2],
    /// What a report calls it.
    pub name: Option<String>,
}

impl Rule {
    /// One that takes effect at once.
    pub fn new(trigger: Trigger, orders: impl IntoIterator<Item = Order>) -> Self {
        Self { trigger, orders: orders.into_iter().collect(), delay: [0.0; 2], name: None }
    }
}

/// A rule that a stage holds.
pub(super) struct Standing {
    pub trigger: Trigger,
    pub delay: [f32; 2],
    pub name: Option<String>,
    /// Its place among the rules of its entry, which sets its delays apart from theirs.
    pub number: u64,
    /// Those for whom it has yet to fire.
    pub armed: Vec<ActorId>,
    /// Their times count from when it takes effect.
    pub cues: Vec<Cue>,
}

/// Something that a rule has yet to do to one actor: take effect, or else give the cue of this index.
type Pending = (RuleId, Option<usize>, ActorId);

#[derive(Default)]
pub(super) struct Rules {
    standing: BTreeMap<RuleId, Standing>,
    pending: Vec<(f64, Pending)>,
    next: u64,
}

impl Rules {
    pub fn add(&mut self, rule: Standing) -> RuleId {
        self.standing.insert(RuleId(self.next), rule);
        self.next += 1;
        RuleId(self.next - 1)
    }

    /// Whether the next step may make somebody go limp, which starts from the pose that showed last.
    pub fn may_drop(&self) -> bool {
        let mut cues = self.standing.values().flat_map(|rule| &rule.cues);
        cues.any(|cue| matches!(cue.act, Act::Order(Order::GoLimp(_))))
    }

    fn take_due(&mut self, time: f64, are_cues: bool) -> Vec<(f64, Pending)> {
        let is_due = |(due, (_, cue, _)): &mut (f64, Pending)| *due <= time && cue.is_some() == are_cues;
        let mut due: Vec<_> = self.pending.extract_if(.., is_due).collect();
        due.sort_by_key(|&(_, pending)| pending);
        due
    }
}

/// The hips of some actors, to be asked who is near them.
struct Sources {
    within: f32,
    /// By cell, each of which is `within` wide.
    hips: Vec<([i32; 3], ActorId, Vec3)>,
}

impl Sources {
    fn new<'a>(members: impl Iterator<Item = &'a Member>, within: f32) -> Self {
        let place = |member: &Member| (Self::cell(member.hips(), within), member.id, member.hips());
        let mut hips: Vec<_> = members.filter(|member| member.is_present()).map(place).collect();
        hips.sort_unstable_by_key(|&(cell, ..)| cell);
        Self { within, hips }
    }

    fn cell(point: Vec3, width: f32) -> [i32; 3] {
        (point / width).floor().as_ivec3().to_array()
    }

    fn are_near(&self, member: &Member) -> bool {
        let any_of = |range: Range<usize>| {
            self.hips[range]
                .iter()
                .any(|&(_, id, at)| id != member.id && at.distance(member.hips()) < self.within)
        };
        if self.hips.len() <= FEW {
            return any_of(0..self.hips.len());
        }
        let [x, y, z] = Self::cell(member.hips(), self.within);
        (0..9).any(|row: i32| {
            let cell = |step: i32| {
                [x.saturating_add(row / 3 - 1), y.saturating_add(row % 3 - 1), z.saturating_add(step)]
            };
            any_of(
                self.hips.partition_point(|it| it.0 < cell(-1))
                    ..self.hips.partition_point(|it| it.0 <= cell(1)),
            )
        })
    }
}

impl Trigger {
    /// Its key in a scene.
    fn word(&self) -> &'static str {
        match self {
            Self::Near { .. } => "near",
            Self::Inside(_) => "inside",
            Self::Arrival => "arrival",
            Self::At(_) => "at",
            Self::After { .. } => "after",
        }
    }

    fn sources(&self, members: &[Member]) -> Option<Sources> {
        match self {
            Self::Near { actors, within } => Some(Sources::new(
                actors.iter().filter_map(|&id| Some(&members[find(members, id)?])),
                *within,
            )),
            Self::After { rules, within } => {
                let has_fired =
                    |member: &&Member| member.fired().iter().any(|(rule, _)| rules.contains(rule));
                Some(Sources::new(members.iter().filter(has_fired), *within))
            }
            _ => None,
        }
    }

    fn holds(&self, member: &Member, sources: Option<&Sources>, time: f64) -> bool {
        match *self {
            Self::Inside([a, b]) => {
                member.hips().cmpge(a.min(b)).all() && member.hips().cmple(a.max(b)).all()
            }
            Self::Arrival => has_arrived(member),
            Self::At(at) => at <= time,
            Self::Near { .. } | Self::After { .. } => sources.is_some_and(|it| it.are_near(member)),
        }
    }
}

impl Stage {
    /// Gives each of these actors a rule, which fires once for each. It is then an [`Event::Fired`](super::Event::Fired),
    /// and any order that cannot be obeyed an [`Event::Refused`](super::Event::Refused).
    ///
    /// # Errors
    /// If it names an actor or a rule that the stage does not have, waits only for itself, or has a number out of range.
    pub fn add_rule(&mut self, actors: &[ActorId], rule: Rule) -> Result<RuleId> {
        let (Rule { trigger, orders, delay, name }, own) = (rule, self.next_rule());
        actors.iter().try_for_each(|&id| self.index_of(id).map(drop))?;
        match &trigger {
            Trigger::Near { within, .. } | Trigger::After { within, .. }
                if !(within.is_finite() && *within > 0.0) =>
            {
                return Err(Error::new("a rule's distance must be finite, and above zero"));
            }
            Trigger::Near { actors, .. } if actors.is_empty() => {
                return Err(Error::new("the rule names nobody"));
            }
            Trigger::Near { actors, .. } => actors.iter().try_for_each(|&id| self.index_of(id).map(drop))?,
            Trigger::After { rules, .. } if rules.iter().all(|&rule| rule == own) => {
                return Err(Error::new("nothing starts a rule that waits only for itself"));
            }
            Trigger::After { rules, .. } if rules.iter().any(|&rule| rule > own) => {
                return Err(no_such_rule());
            }
            Trigger::Inside([a, b]) if !(a.is_finite() && b.is_finite()) => return Err(not_finite()),
            Trigger::At(time) if !time.is_finite() => return Err(not_finite()),
            _ => {}
        }
        if !(0.0 <= delay[0] && delay[0] <= delay[1] && delay[1].is_finite()) {
            return Err(Error::new("a rule's delays must be finite, not below zero, and the shorter first"));
        }
        let cue = |order| Cue { time: 0.0, ids: 0..0, entry: 0..0, act: Act::Order(order) };
        let (cues, mut armed) = (orders.into_iter().map(cue).collect(), actors.to_vec());
        armed.sort_unstable();
        armed.dedup();
        Ok(self.rules.add(Standing { trigger, delay, name, number: own.0, armed, cues }))
    }

    /// The id that the next rule will be given.
    pub fn next_rule(&self) -> RuleId {
        RuleId(self.rules.next)
    }

    /// Takes a rule away, even from those whose delay is running.
    ///
    /// # Errors
    /// If there is no such rule.
    pub fn remove_rule(&mut self, rule: RuleId) -> Result<()> {
        self.rules.pending.retain(|(_, pending)| pending.0 != rule);
        self.rules.standing.remove(&rule).map(drop).ok_or_else(no_such_rule)
    }

    /// A rule's number, the key of its condition, and its name.
    pub fn describe_rule(&self, rule: RuleId) -> Option<(u64, &'static str, Option<&str>)> {
        self.rules.standing.get(&rule).map(|it| (it.number, it.trigger.word(), it.name.as_deref()))
    }

    /// Fires the rules whose conditions held in the frame at `before`, and gives the orders that are due by `time`.
    pub(super) fn apply_rules(&mut self, before: f64, time: f64) {
        let (Rules { standing, pending, .. }, members) = (&mut self.rules, &self.members);
        for (&id, rule) in standing.iter_mut().filter(|(_, rule)| !rule.armed.is_empty()) {
            let (sources, [least, most]) = (rule.trigger.sources(members), rule.delay);
            rule.armed.retain(|&actor| {
                let Some(member) = find(members, actor).map(|index| &members[index]) else { return false };
                let fires = member.is_present() && rule.trigger.holds(member, sources.as_ref(), time);
                if fires {
                    let seed = seed_for(&self.assets, &format!("delay {}", rule.number), &member.name);
                    let delay = least + (most - least) * fastrand::Rng::with_seed(seed).f32();
                    pending.push((before + f64::from(delay), (id, None, actor)));
                }
                !fires
            });
        }
        for (_, (rule, _, actor)) in self.rules.take_due(time, false) {
            let Some(index) = find(&self.members, actor) else { continue };
            // An edit's order has the last word.
            if self.members[index].take.as_ref().is_some_and(|take| !take.is_cached())
                && self.members[index].outfit.rules.contains(&rule.0)
            {
                continue;
            }
            self.members[index].shown.fired.push((rule, self.frames_done));
            let cues = self.rules.standing[&rule].cues.iter().enumerate();
            self.rules.pending.extend(cues.map(|(step, cue)| (before + cue.time, (rule, Some(step), actor))));
        }
        // Those who are told in one frame go as a party, and share their searches.
        for party in self.rules.take_due(time, true).chunk_by(|(_, a), (_, b)| (a.0, a.1) == (b.0, b.1)) {
            let (id, step, _) = party[0].1;
            if let Some((rule, step)) = self.rules.standing.remove(&id).zip(step) {
                self.give(&rule.cues[step], party.iter().map(|(_, pending)| pending.2), before);
                self.rules.standing.insert(id, rule);
            }
        }
    }
}

fn no_such_rule() -> Error {
    Error::new("the stage has no such rule")
}
