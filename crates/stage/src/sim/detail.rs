//! Levels of detail: a distant actor takes one long step for several frames, and is shown on its way there.
//!
//! It is stepped ahead and not behind, so its level can change at the end of any step with no jump in time. What
//! shows in between goes straight from one solved pose to the next, through the level, so a foot that is planted in
//! both stays where it is.

use glam::Vec3;
use legwork_actor::{MoverKind, Report};
use legwork_posture::pose_between;
use legwork_skeleton::{Frame, Pose, Rig};
use legwork_surface::{Level, Surface};

use super::{BATCH, Member, Stage};
use crate::error::{Error, Result};

/// Each is measured against every actor in every frame.
const MOST_VIEWPOINTS: usize = 64;
/// The most frames in a step. Past this, nearly all of the cost is that of showing them.
const MOST_FRAMES: u32 = 16;
/// In beats, the root of leg length over gravity: the longest step. A foot swings for more than twice as long, so no
/// footfall comes and goes unseen.
const LONGEST_STEP: f32 = 0.45;
/// In leg lengths: the furthest that a step goes. A runner's foot is down for about three times that.
const FURTHEST_STEP: f32 = 0.25;
/// In metres a second squared. Clips are paced for it, whatever the scene's.
const GRAVITY: f32 = 9.81;
/// In leg lengths: nearer than this to a change of the level, an actor takes every frame, or its feet would be late.
const WARY: f32 = 3.0;
/// Halvings of the search for the distance that meets a budget, which find it to half a percent.
const HALVINGS: usize = 16;

/// Which actors of a stage are stepped less often than it is. See [`Stage::set_detail`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Detail {
    /// Where it is seen from, in the level's space; 64 at most. With none, every actor is far away.
    pub viewpoints: Vec<Vec3>,
    /// In metres. An actor that is within this of a viewpoint is stepped in every frame, one within twice this in
    /// every second, and so on. It may be infinite, to leave all to the budget.
    pub near: f32,
    /// How many actors may be stepped in a frame, on average. `near` shrinks until that holds, as far as they allow.
    pub budget: Option<u32>,
}

impl Detail {
    /// By distance alone.
    pub fn new(viewpoints: impl IntoIterator<Item = Vec3>, near: f32) -> Self {
        Self { viewpoints: viewpoints.into_iter().collect(), near, budget: None }
    }

    fn distance(&self, point: Vec3) -> f32 {
        self.viewpoints.iter().map(|it| it.distance_squared(point)).fold(f32::MAX, f32::min).sqrt()
    }
}

/// The frames in a step, as a power of two.
fn frames_at(distance: f32, near: f32, most: u32) -> u32 {
    let doublings = (0..MOST_FRAMES.ilog2()).map(|level| u32::from(distance > near * (1 << level) as f32));
    most.min(1 << doublings.sum::<u32>())
}

/// A stage's detail, as it applies to one frame.
pub(super) struct Schedule {
    detail: Detail,
    /// The detail's own, or less for its budget.
    near: f32,
    frame: u64,
    /// For each member, its distance and the most frames that it allows.
    demands: Vec<(f32, u32)>,
}

impl Schedule {
    /// Readies the next frame.
    pub fn prepare(&mut self, members: &[Member], frame: usize) {
        (self.near, self.frame) = (self.detail.near, frame as u64);
        let Some(budget) = self.detail.budget else { return };
        let stepped = members.iter().filter(|member| member.is_present() && member.is_simulated());
        self.demands.clear();
        self.demands.extend(stepped.map(|it| (self.detail.distance(it.hips()), it.shown.pacing.most)));
        let fits = |near: f32| {
            let share = |&(distance, most)| u64::from(MOST_FRAMES >> frames_at(distance, near, most).ilog2());
            self.demands.iter().map(share).sum::<u64>() <= u64::from(budget) * u64::from(MOST_FRAMES)
        };
        if !fits(self.near) {
            // Floats are ordered as their bits are, so this halves the range of the exponent first.
            let (mut least, mut most) = (0, self.near.to_bits());
            for _ in 0..HALVINGS {
                let middle = u32::midpoint(least, most);
                *(if fits(f32::from_bits(middle)) { &mut least } else { &mut most }) = middle;
            }
            self.near = f32::from_bits(least);
        }
    }
}

/// How often one member is stepped.
pub(super) struct Pacing {
    /// The frames in a step: those that it has, and the most that it allowed when it was last asked.
    frames: u32,
    most: u32,
    /// Of the level, at its last step.
    revision: u64,
    /// Only while its steps are longer than a frame.
    tween: Option<Box<Tween>>,
}

impl Default for Pacing {
    fn default() -> Self {
        Self { frames: 1, most: 1, revision: 0, tween: None }
    }
}

/// A step that is being shown.
#[derive(Default)]
struct Tween {
    /// What showed before it, and what it ends in.
    from: (Frame, Pose),
    to: (Frame, Pose),
    /// The frames that it is shown in, and those that have been, with this one. They are counted and not timed, so
    /// that the last shows its very end.
    frames: u32,
    shown: u32,
    /// In seconds: how far its end is ahead of the stage. Frames of uneven length leave some, or a debt, to the next.
    ahead: f32,
    /// What the member told the others at its end.
    report: Report,
    /// One for each leg.
    feet: Vec<Foot>,
}

/// A foot that rolls goes round its heel or its ball. Taken straight, its ankle would drag that to and fro.
struct Foot {
    /// The last of its leg, and all that this carries.
    joints: Vec<usize>,
    /// If it began the step planted: its stillest point as seen from that joint, and its two places in the level.
    pivot: Option<(Vec3, [Vec3; 2])>,
}

impl Tween {
    fn find_pivots(&mut self, rig: &Rig, planted: &[bool]) {
        let skeleton = rig.skeleton();
        for (index, leg) in rig.legs().iter().enumerate() {
            let Some(&ankle) = rig.chains()[leg.chain].joints.last() else { return };
            if index == self.feet.len() {
                let is_carried =
                    |&joint: &usize| joint == ankle || skeleton.ancestors(joint).any(|it| it == ankle);
                self.feet
                    .push(Foot { joints: (ankle..skeleton.len()).filter(is_carried).collect(), pivot: None });
            }
            let ends = [&self.from, &self.to].map(|(root, pose)| *root * pose.frames[ankle]);
            // Toes that bend leave the foot to roll over their first joint.
            let toes = self.feet[index].joints.get(1).map(|&toe| skeleton.rest_position(toe));
            let points = leg.foot.sole.into_iter().flatten().chain([leg.foot.contact]).chain(toes);
            let ways = points.filter(|_| planted[index]).map(|point| {
                let offset = point - skeleton.rest_position(ankle);
                (offset, ends.map(|end| end.transform_point(offset)))
            });
            let length = |(_, [from, to]): &(Vec3, [Vec3; 2])| from.distance_squared(*to);
            self.feet[index].pivot = ways.min_by(|a, b| length(a).total_cmp(&length(b)));
        }
    }

    /// Overwrites `pose` with what shows short of its end, and gives the root of that.
    fn between(&self, pose: &mut Pose) -> Frame {
        let share = self.shown as f32 / self.frames as f32;
        let root = pose_between((self.from.0, &self.from.1), (self.to.0, &self.to.1), share, pose);
        for Foot { joints, pivot } in &self.feet {
            let Some((offset, [from, to])) = *pivot else { continue };
            let wanted = root.inverse_transform_point(from + (to - from) * share);
            let shift = wanted - pose.frames[joints[0]].transform_point(offset);
            joints.iter().for_each(|&joint| pose.frames[joint].position += shift);
        }
        root
    }
}

impl Pacing {
    /// Whether this frame is part of an earlier one's step.
    pub fn coasts(&self) -> bool {
        self.tween.as_ref().is_some_and(|tween| tween.shown > 1)
    }

    /// Whether what shows is short of the end of a step.
    pub fn is_between(&self) -> bool {
        self.tween.as_ref().is_some_and(|tween| tween.shown < tween.frames)
    }
}

impl Member {
    /// How many frames its steps last: 1, unless its stage has a [`Detail`].
    pub fn frames_per_step(&self) -> u32 {
        self.shown.pacing.frames
    }

    /// The seconds to step by in a frame of `dt`; `None` if an earlier step covers it.
    #[inline]
    pub(super) fn time_to_step(
        &mut self,
        schedule: Option<&Schedule>,
        level: &Level,
        dt: f32,
    ) -> Option<f32> {
        if schedule.is_none() && self.shown.pacing.tween.is_none() {
            return Some(dt);
        }
        self.plan_step(schedule, level, dt)
    }

    fn plan_step(&mut self, schedule: Option<&Schedule>, level: &Level, dt: f32) -> Option<f32> {
        let mut lead = 0.0;
        if let Some(tween) = self.shown.pacing.tween.as_mut().filter(|_| !self.shown.is_cut) {
            if tween.shown < tween.frames {
                (tween.shown, tween.ahead) = (tween.shown + 1, tween.ahead - dt);
                return None;
            }
            lead = tween.ahead;
        }
        let most = self.most_frames(level, dt);
        let wanted = schedule.map_or(1, |it| frames_at(it.detail.distance(self.hips()), it.near, most));
        // Detail comes back by halves, or a foot that a long step left late would be snatched after.
        let frames = wanted.max(self.shown.pacing.frames / 2).min(most);
        // Those who are solved together step in the same frames, and other batches in the others.
        let late = schedule.map_or(0, |it| (it.frame + self.id.0 / BATCH as u64) % u64::from(frames));
        let (shown, count) = (&mut self.shown, frames - late as u32);
        let seconds = (count as f32 * dt - lead).max(0.0);
        let mut tween = shown.pacing.tween.take().filter(|_| frames > 1);
        if frames > 1 {
            let tween = tween.get_or_insert_default();
            tween.from.0 = shown.root;
            tween.from.1.clone_from(&shown.pose);
            (tween.frames, tween.shown, tween.ahead) = (count, 1, lead + seconds - dt);
        }
        shown.pacing = Pacing { frames, most, revision: level.revision(), tween };
        Some(seconds)
    }

    /// The most frames of `dt` that its next step may take, as a power of two.
    fn most_frames(&self, level: &Level, dt: f32) -> u32 {
        let (size, root) = (self.role.leg_length, self.shown.root);
        let has_unsure_ground = || {
            let reach = root.rotation * Vec3::Y * size;
            let ground = level.cast(root.position + 0.5 * reach, root.position - reach);
            level.has_changed(self.shown.pacing.revision, root.position, WARY * size)
                || ground.is_some_and(|hit| level.placement(hit.part).is_some())
        };
        // Physics and a base go frame by frame, wingbeats and landings are too quick, and a turn to search lasts a frame.
        let needs_every_frame = self.shown.is_cut
            || !self.shown.condition[0].is_present
            || self.ragdoll.is_some()
            || self.take.is_some()
            || self.mover() == MoverKind::Flight
            || self.actor.is_airborne()
            || self.actor.report().searches().0
            || (level.revision() > 0 && has_unsure_ground());
        if needs_every_frame {
            return 1;
        }
        let tempo = self.clip_tempo();
        let longest = (LONGEST_STEP * (size / GRAVITY).sqrt())
            .min(FURTHEST_STEP * size / self.actor.velocity().length());
        1 << ((longest / (dt * tempo)) as u32).clamp(1, MOST_FRAMES).ilog2()
    }

    /// Once a step's end has been solved into the pose, replaces that by what shows in this frame.
    #[inline]
    pub(super) fn show_between(&mut self) {
        let Some(mut tween) = self.shown.pacing.tween.take() else { return };
        let (is_first, is_last) = (tween.shown == 1, tween.shown == tween.frames);
        if is_first {
            std::mem::swap(&mut tween.to.1, &mut self.shown.pose);
            (tween.to.0, tween.report) = (self.actor.root(), self.report);
            tween.find_pivots(&self.role.character.rig, self.planted());
        }
        self.shown.root = if is_last {
            self.shown.pose.clone_from(&tween.to.1);
            tween.to.0
        } else {
            tween.between(&mut self.shown.pose)
        };
        // Others go round where it shows. It is charged for its searches once, and asks for a turn when it can take it.
        let behind = self.shown.root.position - tween.to.0.position;
        let mut presence = tween.report.presence().copied();
        presence.iter_mut().for_each(|presence| presence.axis = presence.axis.map(|end| end + behind));
        let (wants_search, work) = tween.report.searches();
        self.report = Report::new(presence, (wants_search && is_last, work * u64::from(is_first)));
        self.shown.pacing.tween = Some(tween);
    }

    /// The root that goes with its animated pose in this frame.
    #[inline]
    pub(super) fn animated_root(&self) -> Frame {
        let is_as_shown = self.shown.pacing.tween.is_some() || !self.is_simulated();
        if is_as_shown { self.shown.root } else { self.actor.root() }
    }
}

impl Stage {
    /// Steps distant actors less often, from the next frame on; or with `None`, as at first, all in every frame. Call
    /// it whenever a viewpoint moves. Every actor still has a pose in every frame, and none pops or slides as its level
    /// changes. A distant one obeys an order up to one of its steps late, and tells its status as much early.
    ///
    /// # Errors
    /// If `near` is negative or not a number, a viewpoint is not finite, or there are too many. Nothing then changes.
    pub fn set_detail(&mut self, detail: Option<Detail>) -> Result<()> {
        if let Some(Detail { viewpoints, near, .. }) = &detail {
            if near.is_nan() || *near < 0.0 {
                return Err(Error::new(format_args!("`near` must be a distance from 0, and is {near}")));
            } else if viewpoints.len() > MOST_VIEWPOINTS {
                let count = viewpoints.len();
                return Err(Error::new(format_args!(
                    "{count} viewpoints are over the limit of {MOST_VIEWPOINTS}"
                )));
            } else if let Some(index) = viewpoints.iter().position(|point| !point.is_finite()) {
                return Err(Error::new(format_args!("viewpoint {index} is not finite")));
            }
        }
        let demands = self.schedule.take().map(|schedule| schedule.demands).unwrap_or_default();
        // Negative zero would spoil the order of the bits.
        let detail = detail.map(|detail| Detail { near: detail.near.abs(), ..detail });
        self.schedule = detail.map(|detail| Schedule { near: detail.near, detail, frame: 0, demands });
        Ok(())
    }
}
