//! What happened in the last step. Events are read off each member's last two frames, so a host that
//! does not ask pays nothing for them, and their order owes nothing to threads.

use legwork_actor::{Blockage, MoverKind};

use super::{ActorId, Member, RuleId, Stage, Status};

/// Something that happened to an actor.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// It could not obey an order of its scene, or could not go limp after all. Holds the cause.
    Refused(String),
    /// This rule has taken effect, after its delay.
    Fired(RuleId),
    /// It is shown for the first time.
    Appeared,
    /// This mover now has its body: it has begun to take off, has touched down, or has changed legs.
    MoverChanged(MoverKind),
    /// It is in the air: it has leapt, let go, or lost its ground. A flier's take-off is a change of mover.
    TookOff,
    /// Its feet have met the ground after that. One that a teleport, flight or physics takes from the air has not.
    Landed,
    /// Physics has taken its body or a limb.
    WentLimp,
    /// Physics has given all of it back.
    GotUp,
    /// The foot of this leg of its rig has come down.
    Footfall(usize),
    /// It has come to the end of its trip, or up to the actor that it chases.
    Arrived,
    /// It has given up its trip, or is getting nowhere. In the second case it may yet go on.
    Blocked(Blockage),
}

/// What events are changes of.
#[derive(Clone, Copy)]
pub(super) struct Condition {
    pub is_present: bool,
    /// Whether it has been given a trip since.
    pub is_sent: bool,
    is_limp: bool,
    is_airborne: bool,
    /// Whether it has come down in this frame.
    lands: bool,
    mover: MoverKind,
    pub has_arrived: bool,
    is_blocked: bool,
}

impl Condition {
    pub fn unseen(mover: MoverKind) -> Self {
        Self {
            is_present: false,
            is_sent: false,
            is_limp: false,
            is_airborne: false,
            lands: false,
            mover,
            has_arrived: true,
            is_blocked: false,
        }
    }

    pub fn of(member: &Member) -> Self {
        let last = member.shown.condition[0];
        if member.is_waiting {
            return last;
        }
        // One with no errand has nowhere to arrive, and is spared the question.
        let status = if member.is_steered { member.status() } else { Status::Arrived };
        let is_airborne = member.is_airborne();
        let is_on_its_feet =
            !member.shown.is_cut && member.mover() != MoverKind::Flight && status != Status::Limp;
        Self {
            is_airborne,
            lands: last.is_airborne && !member.actor.is_airborne() && is_on_its_feet,
            is_present: true,
            is_sent: false,
            is_limp: member.ragdoll.as_ref().is_some_and(|ragdoll| ragdoll.is_limp()),
            mover: member.mover(),
            // A take-off or a fall at the end of a trip is not a second arrival.
            has_arrived: status == Status::Arrived
                || (last.has_arrived && !last.is_sent && member.outfit.chased.is_none()),
            is_blocked: matches!(status, Status::Blocked(_)),
        }
    }
}

fn events_of(member: &Member) -> impl Iterator<Item = Event> + '_ {
    let ([now, before], (planted, was_planted)) = (member.shown.condition, member.shown.planted());
    let changes = [
        (now.is_present && !before.is_present).then_some(Event::Appeared),
        (now.mover != before.mover).then_some(Event::MoverChanged(now.mover)),
        (now.is_airborne && !before.is_airborne).then_some(Event::TookOff),
        now.lands.then_some(Event::Landed),
        (now.is_limp != before.is_limp).then_some(if now.is_limp { Event::WentLimp } else { Event::GotUp }),
    ];
    let footfalls = (0..planted.len()).filter(|&leg| planted[leg] && !was_planted[leg]).map(Event::Footfall);
    let is_news = |is: bool, was: bool| now.is_present && is && (!was || before.is_sent);
    let end = match member.is_steered {
        true if is_news(now.has_arrived, before.has_arrived) => Some(Event::Arrived),
        true if is_news(now.is_blocked, before.is_blocked) => match member.status() {
            Status::Blocked(blockage) => Some(Event::Blocked(blockage)),
            _ => None,
        },
        _ => None,
    };
    changes.into_iter().flatten().chain(footfalls).chain(end)
}

pub(super) fn has_arrived(member: &Member) -> bool {
    events_of(member).any(|event| event == Event::Arrived)
}

impl Stage {
    /// What happened in the last step, and in no earlier one; read them before giving orders. Refusals come
    /// first, and then each actor's events, in the order of [`Self::actors`] and of [`Event`]'s variants.
    pub fn events(&self) -> impl Iterator<Item = (ActorId, Event)> + '_ {
        let refusals = self.refusals.iter().map(|(id, cause)| (*id, Event::Refused(cause.clone())));
        refusals.chain(self.members.iter().flat_map(|member| {
            let fired = member.fired().iter().filter(|(_, frame)| frame + 1 == self.frames_done);
            fired
                .map(|&(rule, _)| Event::Fired(rule))
                .chain(events_of(member))
                .map(|event| (member.id, event))
        }))
    }
}
