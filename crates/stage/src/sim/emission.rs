//! Members that appear one by one. One whose place is taken borrows another's, so that the rate holds.

use glam::Vec3;
use legwork_actor::Presence;
use legwork_nav::Spot;

use super::{ActorId, Stage, find};
use crate::host::Notice;

/// Of one queue's members whose time has come, the first few look for room in a frame. The rest wait behind.
const MOST_TRYING: usize = 32;
/// The places of others that each of those tries in a frame.
const MOST_PLACES: usize = 32;
/// In seconds after it is due: it looks elsewhere, it gives up the room that its own legs like, and it is warned of.
const IMPATIENT: f64 = 0.1;
const SQUEEZING: f64 = 0.3;
const OVERDUE: f64 = 2.0;
/// In leg lengths: well clear of rounding, and under any roof.
const JUST_ABOVE: f32 = 0.05;

/// Members that have yet to appear.
#[derive(Default)]
pub(super) struct Queue {
    /// Each with when it is due and where it stands, the earliest last.
    members: Vec<(f64, ActorId, Spot)>,
    /// Those of them all, and the next to be tried.
    places: Vec<Spot>,
    cursor: usize,
    has_warned: bool,
}

impl Queue {
    /// The nearest to `home` that is free, among the next few places.
    fn vacancy(&mut self, home: Spot, is_free: impl Fn(Vec3) -> bool) -> Option<Spot> {
        let places = self.places.iter().cycle().skip(self.cursor).take(MOST_PLACES.min(self.places.len()));
        let free = places.filter(|place| is_free(place.point - home.point));
        let nearest =
            free.min_by(|a, b| a.point.distance(home.point).total_cmp(&b.point.distance(home.point)));
        self.cursor = (self.cursor + MOST_PLACES) % self.places.len();
        nearest.copied()
    }
}

fn shifted(mut body: Presence, by: Vec3) -> Presence {
    body.axis = body.axis.map(|end| end + by);
    body
}

impl Stage {
    /// Has members appear in the order of their times, each once there is room.
    pub(super) fn queue(&mut self, mut members: Vec<(f64, ActorId, Spot)>) {
        if !members.is_empty() {
            let places = members.iter().map(|member| member.2).collect();
            members.sort_by(|a, b| b.0.total_cmp(&a.0));
            self.queues.push(Queue { members, places, ..Queue::default() });
            self.direction.want_crowd();
        }
    }

    /// Lets in those who are due by `time`.
    pub(super) fn admit(&mut self, time: f64) {
        // They are not in the crowd until the next frame.
        let mut newcomers: Vec<Presence> = Vec::new();
        for queue in &mut self.queues {
            let mut tried = 0;
            for turn in (0..queue.members.len()).rev() {
                let (due, id, home) = queue.members[turn];
                if due > time || tried == MOST_TRYING {
                    break;
                }
                let Some(member) = find(&self.members, id).map(|index| &mut self.members[index]) else {
                    queue.members.remove(turn);
                    continue;
                };
                let (late, body) = (time - due, member.actor.report().presence().copied());
                let is_free = |by: Vec3| {
                    body.zip(self.direction.crowd()).is_none_or(|(body, crowd)| {
                        let mut body = shifted(body, by);
                        body.radius = if late > SQUEEZING { body.core } else { body.radius };
                        crowd.neighbours().has_room_for(&body) && !newcomers.iter().any(|it| it.crowds(&body))
                    })
                };
                let mut has_room = is_free(Vec3::ZERO);
                if let Some(place) =
                    (!has_room && late > IMPATIENT).then(|| queue.vacancy(home, is_free)).flatten()
                {
                    let (world, actor) = (super::world(&self.assets.level, &member.nav), &mut member.actor);
                    let point = place.point + place.normal * (JUST_ABOVE * member.role.leg_length);
                    let heading = actor.root().rotation * Vec3::Z;
                    has_room =
                        actor.teleport(&world, point, heading, &mut self.workers.bench().stepping).is_ok();
                }
                if has_room {
                    queue.members.remove(turn);
                    member.is_waiting = false;
                    newcomers.extend(member.actor.report().presence());
                    continue;
                }
                tried += 1;
                if late > OVERDUE && queue.places.len() > 1 && !std::mem::replace(&mut queue.has_warned, true)
                {
                    self.notices.push(Notice::Warning(format!(
                        "`{}` was due at {due:.2} s, and others still fill every place where it could appear; \
                         give its crowd more room, a higher speed or a lower `rate`",
                        member.name
                    )));
                }
            }
        }
        self.queues.retain(|queue| !queue.members.is_empty());
    }
}
