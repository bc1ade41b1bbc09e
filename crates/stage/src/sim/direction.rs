//! What happens between frames, on one thread: everyone's place is gathered, and targets move.

use std::sync::Arc;

use legwork_actor::{Crowd, Report, Target};

use super::trip::Briefing;
use super::{ActorId, Member, find};

#[derive(Default)]
pub(super) struct Direction {
    /// `None` until somebody steers among others, so that players pay nothing for it.
    crowd: Option<Crowd>,
    wants_crowd: bool,
    reports: Vec<Report>,
    /// Each with the actor that it stands for.
    targets: Vec<(Arc<Target>, ActorId)>,
    /// Whether anybody has been told to flee.
    pub has_fugitives: bool,
    /// With a `base`, a member's place in a crowd is its id, so that a removal changes nobody else's.
    pub is_by_id: bool,
    /// Everybody as the base has them, while some member is stepped unseen towards its edit.
    pub approved: Option<Crowd>,
}

impl Direction {
    pub fn crowd(&self) -> Option<&Crowd> {
        self.crowd.as_ref()
    }

    /// Takes note of a party that sets out.
    pub fn take_in(&mut self, briefing: &Briefing) {
        self.wants_crowd = true;
        self.has_fugitives |= briefing.threat.is_some();
        self.targets.extend(briefing.target.clone());
    }

    pub fn want_crowd(&mut self) {
        self.wants_crowd = true;
    }

    /// The crowd that the member of this index steps in, and its place there.
    pub fn among(&self, index: usize, member: &Member) -> Option<(&Crowd, usize)> {
        let approved =
            self.approved.as_ref().filter(|_| member.take.as_ref().is_some_and(|it| it.is_cached()));
        Some((
            approved.unwrap_or(self.crowd.as_ref()?),
            if self.is_by_id { member.id.0 as usize } else { index },
        ))
    }

    /// Drops the targets that stand for an actor that is gone, and tells if there were any.
    pub fn forget(&mut self, id: ActorId) -> bool {
        self.targets.extract_if(.., |target| target.1 == id).count() > 0
    }

    /// Readies the next step.
    pub fn prepare(&mut self, members: &mut [Member], search_budget: u32) {
        if self.wants_crowd && self.crowd.is_none() && members.len() > 1 {
            self.crowd = Some(Crowd::new(search_budget));
            let live = members.iter_mut().filter(|member| member.is_simulated());
            live.for_each(|member| member.report = member.actor.report());
        }
        if let Some(crowd) = &mut self.crowd {
            self.reports.clear();
            let report = |member: &Member| if member.is_waiting { Report::default() } else { member.report };
            for member in &*members {
                if self.is_by_id {
                    self.reports.resize(member.id.0 as usize, Report::default());
                }
                self.reports.push(report(member));
            }
            crowd.update(&self.reports);
        }
        // One that no errand holds any more has no chasers.
        self.targets.retain(|(target, _)| Arc::strong_count(target) > 1);
        for (target, id) in &self.targets {
            find(members, *id).inspect(|&index| target.move_to(members[index].spot(), self.crowd.as_ref()));
        }
    }
}
