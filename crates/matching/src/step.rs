//! Finds the steps of a take. A step begins as a foot lifts, and that is where the matcher cuts: no foot then changes
//! its mind in the air. Distances are in leg lengths.

use glam::{Quat, Vec3};
use legwork_posture::Goal;

use crate::take::Take;

/// In seconds: [`Matcher::velocity`](crate::Matcher::velocity) is the mean over this much of what is to come, which
/// is about a swing.
pub const COMING: f32 = 0.4;
/// The contact below which a foot has let go, and not only slipped.
const LET_GO: f32 = 0.4;
/// In seconds: feet that lift closer together than this share a step, which bounds how often it searches.
const SHORTEST_STEP: f32 = 0.15;
/// In seconds: a foot that is up for longer is being held up. A keyed loop may be slower than any capture.
const LONGEST_SWING: f32 = 1.1;
const LONGEST_LOOPED_SWING: f32 = 2.0;
/// In seconds: with every foot down for this long, a body has stopped.
pub(crate) const DWELL: f32 = 0.35;
/// In seconds: a take must go on for this long after a foot lands, and after a step, which is cut up to a frame late.
const AFTER_LANDING: f32 = 0.03;
/// In seconds: with no foot down for longer, it is a jump. A sprinter's flight is half as long.
const LONGEST_FLIGHT: f32 = 0.4;
/// The least and most height of the hips in a step, in their height at rest. A run's flight is within it.
const HIPS: (f32, f32) = (0.55, 1.3);
/// The cosine of the most that the pelvis tilts: 50 degrees.
const UPRIGHT: f32 = 0.64;
/// A foot that lands nearer than this to where it lifted, under a body that hardly turned, only fidgeted.
const FIDGET: (f32, f32) = (0.12, 0.3);
/// Two feet that both lift within this share of a swing, and land within it too, hop.
const TOGETHER: f32 = 0.3;

/// Times are in seconds of its take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Step {
    /// Twice the index of its take, and one more in the mirror image.
    pub reel: usize,
    pub leg: usize,
    pub start: f32,
    /// Until the next foot lifts, or the body has stopped, or the take ends.
    pub duration: f32,
    /// The leg that lifts next, and the step of this take that does so, if there is a sound one.
    pub next_leg: usize,
    pub next: Option<usize>,
    pub stride_time: f32,
    /// The mean over that stride, in its own space.
    pub velocity: Vec3,
    /// The coming ones, at its start and its end.
    pub velocities: [Vec3; 2],
    pub is_hop: bool,
}

impl Step {
    /// How far its take turns within its stride, in radians.
    pub fn turn(&self, take: &Take) -> f32 {
        take.travel(self.start, self.stride_time).rotation.angle_between(Quat::IDENTITY)
    }
}

/// In frames, which count on past the end of a loop.
#[derive(Clone, Copy)]
struct Swing {
    leg: usize,
    /// The last frame in which the foot is planted, and the first in which it is again.
    lifts: usize,
    lands: Option<usize>,
}

/// Every swing that begins in the take, or in two rounds of a loop, in order.
fn swings(take: &Take) -> Vec<Swing> {
    let mut swings = Vec::new();
    for leg in 0..take.leg_count() {
        let contact = |count: usize| Some(take.leg(leg, false).contacts()[take.frame(count)?]);
        for lifts in 0..take.last_frame() * if take.is_loop { 2 } else { 1 } {
            if contact(lifts) >= Some(Goal::PLANTED) && contact(lifts + 1) < Some(Goal::PLANTED) {
                let aloft =
                    || (lifts + 1..).map_while(contact).take_while(|&contact| contact < Goal::PLANTED);
                let lands = Some(lifts + 1 + aloft().count()).filter(|&lands| take.frame(lands).is_some());
                if lands.is_none() || aloft().any(|contact| contact <= LET_GO) {
                    swings.push(Swing { leg, lifts, lands });
                }
            }
        }
    }
    swings.sort_by_key(|swing| swing.lifts);
    swings
}

/// The steps of a take that are walking or running. Their `reel` is 0, and `next` counts among them.
pub(crate) fn steps_of(take: &Take) -> Vec<Step> {
    let (swings, rate, last) = (swings(take), take.motion.rate(), take.last_frame());
    let seconds = |frames: usize| frames as f32 / rate;
    let mut steps: Vec<(Step, usize, Option<usize>)> = Vec::new();
    for (index, swing) in swings.iter().enumerate().take_while(|(_, swing)| swing.lifts < last) {
        let is_shared = |other: &&Swing| seconds(other.lifts - swing.lifts) < SHORTEST_STEP;
        let (shared, later) = swings[index..].split_at(swings[index..].iter().take_while(is_shared).count());
        let landings: Option<Vec<usize>> = shared.iter().map(|swing| sound_landing(take, swing)).collect();
        let Some(landings) = landings else { continue };
        let (lands, all_down) = (landings[0], landings.iter().copied().max().unwrap_or_default());

        let is_soon = |next: &&Swing| take.is_loop || seconds(next.lifts) < seconds(all_down) + DWELL;
        let (start, next) = (seconds(swing.lifts), later.first().filter(is_soon));
        let end = match next {
            Some(next) => seconds(next.lifts),
            None if take.is_loop => start + take.motion.duration(),
            None => (seconds(all_down) + DWELL).min(take.motion.duration() - AFTER_LANDING),
        };
        // A stride is the same foot's next lift; failing that, a foot is down for about as long as it is up.
        let nearby = || later.iter().take(2 * take.leg_count());
        let again = nearby().find(|other| other.leg == swing.leg).map(|other| seconds(other.lifts) - start);
        let alternate = (take.leg_count() == 2 && next.is_some()).then_some(2.0 * (end - start));
        let swing_time = seconds(lands - swing.lifts);
        let stride_time = again.filter(|_| next.is_some()).or(alternate).unwrap_or(2.0 * swing_time);
        let longest_down = swings[..index].iter().rev().take(take.leg_count() - 1).next_back();
        let step = Step {
            reel: 0,
            leg: swing.leg,
            start,
            duration: end - start,
            next_leg: next.or(longest_down).map_or((swing.leg + 1) % take.leg_count(), |next| next.leg),
            next: None,
            stride_time,
            velocity: take.travel(start, stride_time).position / stride_time,
            velocities: [start, end].map(|time| take.travel(time, COMING).position / COMING),
            is_hop: take.leg_count() == 2 && is_hop(take, swing, lands),
        };
        if step.duration > 0.0 && (take.is_loop || !is_fidget(take, swing, lands)) {
            steps.push((step, swing.lifts, next.and_then(|next| take.frame(next.lifts))));
        }
    }
    let linked = |&(step, _, next_lift): &(Step, usize, Option<usize>)| {
        let first = next_lift.map(|lift| (lift, steps.partition_point(|other| other.1 < lift)));
        let next = first.filter(|&(lift, at)| steps.get(at).is_some_and(|other| other.1 == lift));
        Step { next: next.map(|(_, at)| at), ..step }
    };
    steps.iter().map(linked).collect()
}

/// The frame in which a swing lands, if the body walks or runs throughout it.
fn sound_landing(take: &Take, swing: &Swing) -> Option<usize> {
    let (motion, lands) = (&take.motion, swing.lands?);
    let longest = if take.is_loop { LONGEST_LOOPED_SWING } else { LONGEST_SWING };
    take.frame(lands + (AFTER_LANDING * motion.rate()).ceil() as usize)?;
    if (lands - swing.lifts) as f32 > longest * motion.rate() {
        return None;
    }
    // A cartoon bounces higher than any capture, so a loop on the spot is judged by its mean.
    let usual_height = (take.is_loop && motion.is_in_place()).then_some(take.mean_height);
    let mut flight = 0.0;
    for frame in (swing.lifts..=lands).filter_map(|count| take.frame(count)) {
        let is_down =
            (0..take.leg_count()).any(|leg| take.leg(leg, false).contacts()[frame] >= Goal::PLANTED);
        flight = if is_down { 0.0 } else { flight + motion.rate().recip() };
        // A sprawling body rests with its hips near the floor, so its range is that of a body with half a leg's height.
        let (hips, rest) = (motion.hips()[frame], motion.rest_hips().y);
        let height = 1.0 + (usual_height.unwrap_or(hips.position.y) - rest) / rest.max(0.5);
        if flight > LONGEST_FLIGHT
            || !(HIPS.0..HIPS.1).contains(&height)
            || (hips.rotation * Vec3::Y).y < UPRIGHT
        {
            return None;
        }
    }
    Some(lands)
}

fn is_fidget(take: &Take, swing: &Swing, lands: usize) -> bool {
    let (travel, ankles) = (take.motion.travel(), take.leg(swing.leg, false).ankles());
    let [from, to] = [swing.lifts, lands].map(|frame| travel[frame].transform_point(ankles[frame]));
    from.distance(to) < FIDGET.0
        && travel[swing.lifts].rotation.angle_between(travel[lands].rotation) < FIDGET.1
}

/// Whether the other of two feet is in the air for all but the ends of this swing.
fn is_hop(take: &Take, swing: &Swing, lands: usize) -> bool {
    let margin = (TOGETHER * (lands - swing.lifts) as f32).ceil() as usize;
    let other = take.leg(1 - swing.leg, false).contacts();
    let mut middle =
        (swing.lifts + margin..=lands.saturating_sub(margin)).filter_map(|count| take.frame(count));
    middle.all(|frame| other[frame] < Goal::PLANTED)
}
