//! What happens between frames, on one thread: everyone's place is gathered, targets move, and members enter.

use std::sync::Arc;

use legwork_actor::{Crowd, Presence, Report, Target};

use super::trip::Briefing;
use super::{ActorId, Member, find};

/// Of one queue's members whose time has come, the first few look for room in a frame. The rest wait behind.
const MOST_TRYING: usize = 32;

#[derive(Default)]
pub(super) struct Direction {
    /// `None` until somebody steers among others, so that players pay nothing for it.
    crowd: Option<Crowd>,
    wants_crowd: bool,
    reports: Vec<Report>,
    /// Each with the actor that it stands for.
    targets: Vec<(Arc<Target>, ActorId)>,
    /// Queues of members that have yet to appear, with when each is due, the earliest last.
    queues: Vec<Vec<(f64, ActorId)>>,
    /// Those who have entered in this frame, and are not in the crowd yet.
    newcomers: Vec<Presence>,
}

impl Direction {
    pub fn crowd(&self) -> Option<&Crowd> {
        self.crowd.as_ref()
    }

    /// Takes note of a party that sets out.
    pub fn take_in(&mut self, briefing: &Briefing) {
        self.wants_crowd = true;
        self.targets.extend(briefing.target.clone());
    }

    /// Has members appear in the order of their times, each once there is room.
    pub fn queue(&mut self, mut members: Vec<(f64, ActorId)>) {
        if !members.is_empty() {
            members.sort_by(|a, b| b.0.total_cmp(&a.0));
            self.queues.push(members);
            self.wants_crowd = true;
        }
    }

    /// Drops the targets that stand for an actor that is gone, and tells if there were any.
    pub fn forget(&mut self, id: ActorId) -> bool {
        self.targets.extract_if(.., |target| target.1 == id).count() > 0
    }

    /// Readies the next step. Members that are due by `time` may enter.
    pub fn prepare(&mut self, members: &mut [Member], time: f64, search_budget: u32) {
        if self.wants_crowd && self.crowd.is_none() && members.len() > 1 {
            self.crowd = Some(Crowd::new(search_budget));
            members.iter_mut().for_each(|member| member.report = member.actor.report());
        }
        if let Some(crowd) = &mut self.crowd {
            self.reports.clear();
            let report = |member: &Member| if member.is_waiting { Report::default() } else { member.report };
            self.reports.extend(members.iter().map(report));
            crowd.update(&self.reports);
        }
        // One that no errand holds any more has no chasers.
        self.targets.retain(|(target, _)| Arc::strong_count(target) > 1);
        for (target, id) in &self.targets {
            find(members, *id).inspect(|&index| target.move_to(members[index].spot(), self.crowd.as_ref()));
        }
        self.admit(members, time);
    }

    fn admit(&mut self, members: &mut [Member], time: f64) {
        self.newcomers.clear();
        for queue in &mut self.queues {
            let mut tried = 0;
            for place in (0..queue.len()).rev() {
                let (due, id) = queue[place];
                if due > time || tried == MOST_TRYING {
                    break;
                }
                let Some(member) = find(members, id).map(|index| &mut members[index]) else {
                    queue.remove(place);
                    continue;
                };
                let presence = member.actor.report().presence().copied();
                let has_room = presence.zip(self.crowd.as_ref()).is_none_or(|(presence, crowd)| {
                    crowd.neighbours().has_room_for(&presence)
                        && !self.newcomers.iter().any(|other| other.crowds(&presence))
                });
                if has_room {
                    queue.remove(place);
                    member.is_waiting = false;
                    self.newcomers.extend(presence);
                } else {
                    tried += 1;
                }
            }
        }
        self.queues.retain(|queue| !queue.is_empty());
    }
}
