//! Members that keep the poses of an approved shot.
//!
//! One that no edit redirects is never stepped. One that is redirected rehearses: it is stepped from the start, unseen,
//! among the others as they were approved. So it comes to the edit's time with its errand as it stood, and mostly with
//! the very pose that the cache shows. If not, it takes over from that pose as one mover does from another.

mod dodge;
mod take;

use glam::Vec3;
use legwork_actor::{Crowd, Report, Scratch, Still, World};
use legwork_cache::{Record, Records};

pub(crate) use dodge::{beat, touched};
use take::BLEND;
pub(super) use take::Take;

use super::trace::Trace;
use super::{Member, RuleId, Spell, Stage, Status};
use crate::host::Notice;
use crate::load::Base;

/// In leg lengths: a live body this near to its approved self just goes on. A cache rounds to a tenth of it.
const SAME: f32 = 2e-3;
/// In leg lengths: one that has to be blended, and is further off than this, is first stood where its approved self is.
const ASTRAY: f32 = 0.3;

impl Member {
    /// Whether it is stepped. One that only keeps the poses of its scene's `base` is not.
    pub fn is_simulated(&self) -> bool {
        self.take.as_ref().is_none_or(|take| take.is_live() || take.is_dodging())
    }

    /// With a `base`, only one that an edit redirects does.
    pub(super) fn takes_orders(&self) -> bool {
        self.take.as_ref().is_none_or(|take| take.is_live())
    }

    /// Its record in the base, if that is what this frame shows, and whether no edit has touched it.
    pub(crate) fn record(&self) -> Option<(Record<'_>, bool)> {
        let take = self.take.as_ref().filter(|take| take.is_cached())?;
        Some((take.stored()?, !take.note.is_displaced()))
    }

    /// Takes from the cache all but the pose.
    pub(super) fn recall(&mut self) {
        let Some(take) = &mut self.take else { return };
        if take.is_cached() {
            if take.is_live() {
                take.rehearsed = self.report;
            }
            self.report = take.report();
        }
        let Some(trace) = take.trace().filter(|_| !take.is_live()) else { return };
        let (fired, rules) = (if take.is_held() { 0 } else { trace.fired() }, &self.outfit.rules);
        if fired != 0 {
            let fired = rules.clone().filter(|rule| (fired >> (rule - rules.start)) & 1 == 1);
            self.shown.fired.extend(fired.map(|rule| (RuleId(rule), take.frame)));
        }
        let later = |frame: usize| frame.saturating_add_signed(take.note.lag).min(take.base.frames - 1);
        self.outfit.spell =
            trace.spell().map(|it| Spell { frames: it.frames.map(later), at_rest: it.at_rest.map(later) });
        take.status = match trace.status() {
            Status::Arrived if take.mark.as_ref().is_some_and(|mark| mark.is_far) => Status::Moving,
            status => status,
        };
    }

    /// Has its live self go on from the cache's `last` frame, which showed at this `velocity`. False if it cannot.
    fn take_over(&mut self, last: Option<(Still, Vec3)>, world: &World, scratch: &mut Scratch) -> bool {
        let (Some(take), Some((now, velocity))) = (&self.take, last) else { return false };
        // Neither physics nor a leap can be entered halfway.
        let is_flung =
            take.trace().is_some_and(|trace| trace.is_airborne() || trace.status() == Status::Limp);
        if is_flung || self.ragdoll.is_some() {
            return false;
        }
        let step = (velocity, take.base.fps.recip() as f32);
        take.still(&self.role)
            .is_some_and(|next| self.actor.resume([&now, &next], step, world, scratch).is_ok())
    }
}

impl Stage {
    /// Lets a run that only copies the base leave the poses of replayed members unread.
    pub(crate) fn skip_replayed_poses(&mut self, skips: bool) {
        self.members.iter_mut().flat_map(|member| &mut member.take).for_each(|take| take.is_seen = !skips);
    }

    /// Replaces `bytes` by what a cache keeps of a member beside its joints.
    pub(crate) fn write_trace(&self, member: &Member, bytes: &mut Vec<u8>) {
        let report = match self.direction.crowd() {
            _ if member.is_waiting => Report::default(),
            None if member.take.is_none() => member.actor.report(),
            _ => member.report,
        };
        member.write_trace(report, self.frames_done.saturating_sub(1), bytes);
    }

    /// Brings every take to the frame that is about to be played.
    pub(super) fn wind_takes(&mut self, frame: usize) {
        let Some(base) = self.assets.base.clone() else { return };
        let (before, records) = (base.frame(frame.saturating_sub(1)).ok(), base.frame(frame));
        if let (Err(fault), true) = (&records, before.is_some() || frame == 0) {
            self.notices.push(Notice::Warning(format!(
                "the `base` has changed since it was loaded, so its actors hold still from {:.2} s: {fault}",
                frame as f64 / base.fps
            )));
        }
        let (records, mut rehearsing, mut arriving) = (records.ok(), Vec::new(), Vec::new());
        for (index, member) in self.members.iter_mut().enumerate() {
            let Some(take) = &mut member.take else { continue };
            if frame > 0 && frame - 1 == take.last() {
                let velocity = take.report().presence().map_or(Vec3::ZERO, |body| body.velocity);
                arriving.push((index, take.still(&member.role).map(|still| (still, velocity))));
            }
            take.wind(frame, records.as_ref());
            member.is_waiting = take.is_waiting();
            if take.is_live() && take.is_cached() {
                let own = if frame == 0 { member.report } else { take.rehearsed };
                rehearsing.push((member.id.0 as usize, Some(own).filter(|_| !member.is_waiting)));
            } else if frame == 0 {
                member.report = take.report();
            }
        }
        arriving.into_iter().for_each(|(index, last)| self.go_live(index, last));
        match before.filter(|_| !rehearsing.is_empty()) {
            Some(before) => self.gather_approved(&base, &before, &rehearsing),
            None => self.direction.approved = None,
        }
    }

    /// Gives those who are `rehearsing`, each a place with its own report, the crowd that the approved run had.
    fn gather_approved(&mut self, base: &Base, before: &Records, rehearsing: &[(usize, Option<Report>)]) {
        let report = |index: &Option<usize>| {
            Some(Trace::new(before.get((*index)?)?.extra())?.report(Vec3::ZERO, base.largest))
        };
        let mut reports: Vec<_> =
            base.indices.iter().map(|index| report(index).unwrap_or_default()).collect();
        // Its own turn to search must answer its own asking.
        rehearsing.iter().for_each(|&(place, own)| reports[place] = own.unwrap_or(reports[place]));
        let budget = self.assets.scene.search_budget;
        self.direction.approved.get_or_insert_with(|| Crowd::new(budget)).update(&reports);
    }

    /// Gives a member's body to its live self.
    fn go_live(&mut self, index: usize, last: Option<(Still, Vec3)>) {
        let (member, scratch) = (&mut self.members[index], &mut self.workers.bench().stepping);
        let (nav, size) = (member.nav.clone(), member.role.leg_length);
        let world = super::world(&self.assets.level, &nav);
        let is_same = member.take.as_ref().is_some_and(|take| take.gap <= SAME * size);
        if !is_same && !member.take_over(last, &world, scratch) {
            let root = member.shown.root;
            if member.actor.root().position.distance(root.position) > ASTRAY * size {
                // If it cannot stand there, the blend takes it to where it is.
                _ = member.actor.teleport(&world, root.position, root.rotation * Vec3::Z, scratch);
            }
            member.take.iter_mut().for_each(|take| take.is_blended = true);
            self.notices.push(Notice::Warning(format!(
                "`{}` is limp, in a leap or where it cannot stand at {:.2} s, so it is blended from its approved \
                 pose for {BLEND} s, in which it slides; give its order at another time",
                member.name, self.frames_done.saturating_sub(1) as f64 / self.assets.scene.fps
            )));
        }
        member.report = member.actor.report();
    }
}
