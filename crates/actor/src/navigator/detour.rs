//! Planning round those who stand, and waiting where they leave no way.

use glam::Vec3;
use legwork_crowd::Presence;
use legwork_nav::Exclusion;

use super::{Among, Navigator};
use crate::mover::Abilities;
use crate::{Blockage, Scratch, Status, World};

/// The beats between two looks along its path, and how far it looks, in sizes.
const LOOK_INTERVAL: f32 = 3.0;
const LOOK_RANGE: f32 = 5.0;
/// In sizes: those who stand this near are all planned round at once, so that a row is seen as a row.
const ROW: f32 = 12.0;
/// The nearest so many, since each adds to the cost of a search.
const MOST_BALLS: usize = 48;
/// One who moves slower than this, in the sizes a beat of whoever looks, stands.
const STANDING: f32 = 0.02;
/// One on a timetable does not trouble to go round a trunk under this share of its own.
const UNDERFOOT: f32 = 0.5;
/// The beats after which one that has given up tries again, if its way may open.
const RETRY: f32 = 8.0;

/// What a navigator remembers of those in its way.
#[derive(Clone, Debug, Default)]
pub(super) struct Detour {
    /// Round those who stood when it last planned.
    pub balls: Vec<Exclusion>,
    /// Whether no way led round them.
    pub is_hemmed_in: bool,
    /// In seconds.
    until_look: f32,
}

impl Navigator {
    /// Plans again if somebody stands on the coming stretch of its path, or if it is time to try again.
    pub(super) fn look_for_detour(
        &mut self,
        world: &World,
        me: &Abilities,
        among: Among,
        dt: f32,
        scratch: &mut Scratch,
    ) {
        self.detour.until_look -= dt;
        if self.detour.until_look > 0.0 || me.air().is_some() || self.errand.target.is_some() {
            return;
        }
        let waits = self.status == Status::Blocked(Blockage::NowhereToGo);
        // In a jam that does not clear, all who are at a stand count, and it looks for another way.
        let is_jammed = self.avoidance.is_jammed(me);
        let is_barred = self.status == Status::Moving && (is_jammed || self.is_barred(me, among));
        if (waits || is_barred) && !self.avoidance.may_search() {
            return;
        }
        let is_slow = waits || is_jammed;
        self.detour.until_look = me.beat * if is_slow { RETRY } else { LOOK_INTERVAL };
        if !(waits || is_barred) {
            return;
        }
        let mut balls = std::mem::take(&mut self.detour.balls);
        balls.clear();
        self.each_ball(me, among, (ROW * me.size, is_jammed), |ball| balls.push(ball));
        let apart = |ball: &Exclusion| ball.centre.distance(me.lead.position) - ball.radius;
        balls.sort_unstable_by(|a, b| apart(a).total_cmp(&apart(b)));
        balls.truncate(MOST_BALLS);
        self.detour.balls = balls;
        self.plan(world, me, scratch);
    }

    /// Whether one who stands is on its path, and it has not planned round that one.
    fn is_barred(&self, me: &Abilities, among: Among) -> bool {
        let (Some(next), range) = (self.next, LOOK_RANGE * me.size) else { return false };
        let mut is_barred = false;
        self.each_ball(me, among, (range, false), |ball| {
            let is_known = |known: &Exclusion| known.centre.distance(ball.centre) < 0.25 * ball.radius;
            let mut from = me.lead.position;
            let meets = |point: &legwork_nav::Waypoint| {
                let start = std::mem::replace(&mut from, point.position);
                let along = point.position - start;
                let share = along.dot(ball.centre - start) / along.length_squared();
                (start.distance(me.lead.position) < range).then(|| {
                    share > 0.0 && (start + along * share.min(1.0)).distance(ball.centre) < ball.radius
                })
            };
            is_barred = is_barred
                || (self.path()[next..].iter().map_while(meets).any(|meets| meets)
                    && !self.detour.balls.iter().any(is_known));
        });
        is_barred
    }

    /// The balls that keep its lead off those who stand within `range`. Those on its goal are left to be met there.
    fn each_ball(
        &self,
        me: &Abilities,
        among: Among,
        (range, is_jammed): (f32, bool),
        mut visit: impl FnMut(Exclusion),
    ) {
        // Those who move make way for one that keeps to a timetable, but those who stand do not.
        let is_timed = !self.errand.times.is_empty();
        let Some((crowd, index)) = among.filter(|_| self.errand.avoids || is_timed) else { return };
        let Some(own) = crowd.neighbours.get(index).filter(|_| is_jammed || crowd.has_bystanders) else {
            return;
        };
        let goal = self.errand.goals.get(self.goal).copied();
        crowd.neighbours.each_near(me.lead.position, range, |other, _| {
            let stands = |them: &&Presence| {
                let is_own = them.party != 0 && them.party == own.party;
                let is_on_goal = goal.is_some_and(|goal| {
                    goal.distance(them.centre()) < them.extent() + 2.0 * own.radius + me.height
                });
                (them.rank.is_none() || is_jammed)
                    && them.velocity.length() < STANDING * me.size / me.beat
                    && !(is_own || is_on_goal || (is_timed && them.core < UNDERFOOT * own.core))
                    && them.up.dot(own.up) > 0.0
            };
            let Some(them) = crowd.neighbours.get(other).filter(|_| other != index).filter(stands) else {
                return;
            };
            let radius = them.radius + own.radius;
            let lift: Vec3 =
                them.up * (self.agent.preferred.min(0.45 * me.size) - own.radius.min(them.radius));
            let count = (them.axis[0].distance(them.axis[1]) / radius).ceil().min(8.0) as u8;
            for share in (0..=count).map(|ball| f32::from(ball) / f32::from(count.max(1))) {
                visit(Exclusion::new(them.axis[0].lerp(them.axis[1], share) + lift, radius));
            }
        });
    }
}
