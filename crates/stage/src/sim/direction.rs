//! What happens between frames, on one thread: everyone's place is gathered, quarries move, and members enter.

use std::sync::Arc;

use glam::Vec3;
use legwork_actor::{Crowd, Presence, Quarry, Report};
use legwork_nav::Spot;
use legwork_scene::Scene;

use super::{Member, Performer};

/// Of one entry's members whose time has come, the first few look for room in a frame. The rest queue behind.
const MOST_TRYING: usize = 32;

/// The members of one entry that have yet to appear: when each is due and its index, the earliest last.
pub(super) type Wings = Vec<(f64, usize)>;

pub(super) struct Direction {
    /// `None` if nobody steers among others, so that players pay nothing for it.
    crowd: Option<Crowd>,
    reports: Vec<Report>,
    /// Each with the index of the member that it stands for.
    quarries: Vec<(Arc<Quarry>, usize)>,
    wings: Vec<Wings>,
    /// Those who have entered in this frame, and are not in the crowd yet.
    newcomers: Vec<Presence>,
}

impl Direction {
    pub fn new(scene: &Scene, members: &[Member], wings: Vec<Wings>) -> Self {
        let (mut first, mut quarries) = (0, Vec::new());
        for entry in &scene.actors {
            let chased = entry.walk.as_ref().and_then(|walk| scene.find_actor(walk.chase.as_ref()?));
            if let (Some((_, index)), Performer::Walker(walking)) = (chased, &members[first].performer) {
                quarries.extend(walking.quarry.clone().map(|quarry| (quarry, index)));
            }
            first += entry.count.unwrap_or(1);
        }
        let minds = scene.actors.iter().any(|entry| entry.walk.is_some() || entry.emit.is_some());
        let crowd = (minds && members.len() > 1).then(|| Crowd::new(scene.search_budget));
        Self { crowd, reports: Vec::new(), quarries, wings, newcomers: Vec::new() }
    }

    pub fn crowd(&self) -> Option<&Crowd> {
        self.crowd.as_ref()
    }

    /// Readies the step that follows `time`.
    pub fn prepare(&mut self, members: &mut [Member], time: f64) {
        if let Some(crowd) = &mut self.crowd {
            self.reports.clear();
            let report = |member: &Member| if member.is_waiting { Report::default() } else { member.report };
            self.reports.extend(members.iter().map(report));
            crowd.update(&self.reports);
        }
        for (quarry, index) in &self.quarries {
            let root = members[*index].performer.root();
            quarry.move_to(Spot::new(root.position, root.rotation * Vec3::Y), self.crowd.as_ref());
        }
        self.newcomers.clear();
        for wings in &mut self.wings {
            let mut tried = 0;
            for place in (0..wings.len()).rev() {
                let (due, index) = wings[place];
                if due > time || tried == MOST_TRYING {
                    break;
                }
                let presence = members[index].report.presence().copied();
                let has_room = presence.zip(self.crowd.as_ref()).is_none_or(|(presence, crowd)| {
                    crowd.neighbours().has_room_for(&presence)
                        && !self.newcomers.iter().any(|other| other.crowds(&presence))
                });
                if has_room {
                    wings.remove(place);
                    members[index].is_waiting = false;
                    self.newcomers.extend(presence);
                } else {
                    tried += 1;
                }
            }
        }
    }
}
