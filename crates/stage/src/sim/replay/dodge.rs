//! Keeping edited members out of the way of the approved crowd, which cannot see them.
//!
//! One with an errand avoids others as any actor does. One that is only moved or retimed has none, and one that has
//! arrived would stand its ground. Those chase a mark: the cache's body, or the place where they stood.

use std::sync::Arc;

use glam::Vec3;
use legwork_actor::{Crowd, Errand, Facing, MoverKind, Presence, Status, Target};
use legwork_nav::Spot;
use legwork_skeleton::Frame;
use legwork_surface::Surface;

use crate::host::Notice;
use crate::load::Assets;
use crate::sim::script::pacing_gravity;
use crate::sim::{ActorId, Member, Stage, world};

// Lengths are in leg lengths, and times in beats.
/// A chaser is this long behind what it chases, so the mark is that far ahead.
const LEAD: f32 = 2.0;
/// It catches up at this many times the speed of its mark, and at least at a brisk walk.
const HURRY: f32 = 1.5;
const BRISK: f32 = 0.6;
/// A body that is slower than this stands.
const STANDING: f32 = 0.1;
/// One that stands leaves the line of another who would reach it within this time. None is looked for who is faster
/// than a run.
const FORESIGHT: f32 = 6.0;
const RUN: f32 = 2.0;
/// Further than this from its mark, it is on its way back.
const NEAR: f32 = 1.0;
/// The cosine from its heading below which a body goes sideways or backwards.
const ASKEW: f32 = 0.7;

/// What a member chases.
pub(super) struct Mark {
    target: Arc<Target>,
    /// Where it stood, unless it follows the cache.
    home: Option<Frame>,
    pub is_far: bool,
}

/// In seconds: the time by which a body of this size moves.
pub(crate) fn beat(leg_length: f32, assets: &Assets) -> f32 {
    (leg_length / pacing_gravity(assets)).sqrt()
}

/// The first of those who `count` whose trunk is in that of the one at `place`.
pub(crate) fn touched(crowd: &Crowd, place: usize, counts: impl Fn(usize) -> bool) -> Option<usize> {
    let (others, mut met) = (crowd.neighbours(), None);
    let body = others.get(place)?;
    others.each_near(body.centre(), body.extent(), |index, _| {
        if let Some(other) = others.get(index).filter(|_| index != place && counts(index)) {
            let [near, far] = body.nearest_points(other);
            met = met.or((near.distance(far) < body.core + other.core).then_some(index));
        }
    });
    met
}

/// The step that takes a body which stands at `home` off the lines of all who come by and make way for nobody.
fn step_aside(crowd: &Crowd, own: &Presence, home: Frame, (size, beat): (f32, f32)) -> Vec3 {
    let (up, mut aside) = (home.rotation * Vec3::Y, Vec3::ZERO);
    let centre = home.position + up * (own.centre() - home.position).dot(up);
    crowd.neighbours().each_near(centre, own.extent() + RUN * FORESIGHT * size, |index, _| {
        let comes =
            |other: &&Presence| other.rank.is_none() && other.velocity.length() > STANDING * size / beat;
        let Some(other) = crowd.neighbours().get(index).filter(comes).filter(|other| *other != own) else {
            return;
        };
        let (offset, room) = (centre - other.centre(), own.radius + other.extent());
        let time =
            (offset.dot(other.velocity) / other.velocity.length_squared()).clamp(0.0, FORESIGHT * beat);
        let left = up.cross(other.velocity).normalize_or_zero();
        aside += left * (room - offset.distance(other.velocity * time)).max(0.0).copysign(left.dot(offset));
    });
    aside
}

impl Member {
    /// Moves its mark, and first gives it one if it needs one.
    fn follow_mark(
        &mut self,
        crowd: &Crowd,
        assets: &Assets,
        scratch: &mut legwork_actor::Scratch,
    ) -> Option<()> {
        let (size, take) = (self.role.leg_length, self.take.as_mut()?);
        let (beat, own) = (beat(size, assets), crowd.neighbours().get(self.id.0 as usize)?);
        // A later order has replaced the chase.
        take.mark.take_if(|mark| Arc::strong_count(&mark.target) == 1);
        let (home, velocity) = if take.is_dodging() {
            (take.record()?.1, take.report().presence()?.velocity)
        } else if let Some(mark) = &take.mark {
            (mark.home?, Vec3::ZERO)
        } else {
            let is_on_foot =
                self.is_steered && self.ragdoll.is_none() && self.actor.mover() != MoverKind::Flight;
            let stands = self.actor.status() == Status::Arrived && self.outfit.chased.is_none();
            (Some(self.actor.root()).filter(|_| is_on_foot && stands && self.nav.is_some())?, Vec3::ZERO)
        };
        let (up, ahead, stands) =
            (home.rotation * Vec3::Y, home.rotation * Vec3::Z, velocity.length() < STANDING * size / beat);
        let offset =
            if stands { step_aside(crowd, own, home, (size, beat)) } else { velocity * (LEAD * beat) };
        let eye = home.position + up * (0.5 * size);
        let is_open = assets.level.cast(eye, eye + offset).is_none();
        let spot = Spot::new(home.position + if is_open { offset } else { Vec3::ZERO }, up);
        let (speed, is_new) = ((HURRY * velocity.length()).max(BRISK * size / beat), take.mark.is_none());
        if is_new && (take.is_dodging() || offset != Vec3::ZERO) {
            let mut errand = Errand::visit(Vec::new(), speed);
            errand.max_slope = self.actor.max_slope();
            let agent = self.outfit.to_mover(&self.role).ok()?.agent(&errand);
            let target = Arc::new(Target::new(spot, agent, 0.0));
            let mut chase = Errand::chase(target.clone(), speed);
            chase.max_slope = errand.max_slope;
            self.actor.send(chase, &world(&assets.level, &self.nav), scratch).ok()?;
            take.mark = Some(Mark { target, home: (!take.is_dodging()).then_some(home), is_far: false });
        }
        let mark = take.mark.as_mut()?;
        mark.target.move_to(spot, None);
        mark.is_far = self.actor.root().position.distance(home.position) > NEAR * size;
        // The rest keep whatever speed and facing their later orders give them.
        if is_new || mark.home.is_none() {
            let is_turned = stands || (!mark.is_far && velocity.normalize().dot(ahead) < ASKEW);
            self.actor.set_speed(speed);
            self.actor.set_facing(if is_turned { Facing::Fixed(ahead) } else { Facing::default() });
        }
        Some(())
    }
}

impl Stage {
    /// Moves the marks, and warns once of each edited member that another has run into all the same.
    pub(in crate::sim) fn look_for_clashes(&mut self) {
        let Some((base, crowd)) = self.assets.base.as_ref().zip(self.direction.crowd()) else { return };
        let scratch = &mut self.workers.bench().stepping;
        for &place in base.notes.keys() {
            let Some(index) = crate::sim::find(&self.members, ActorId(place as u64)) else { continue };
            let member = &mut self.members[index];
            if member.take.as_ref().is_none_or(|take| take.is_cached()) {
                continue;
            }
            member.follow_mark(crowd, &self.assets, scratch);
            let has_warned = member.take.as_ref().is_some_and(|take| take.has_warned);
            let find = |place: usize| crate::sim::find(&self.members, ActorId(place as u64));
            if let Some(other) = touched(crowd, place, |_| !has_warned).and_then(find) {
                self.notices.push(Notice::Warning(format!(
                    "`{}` cannot keep out of the way of `{}` at {:.2} s, and their trunks touch; edit either otherwise",
                    self.members[index].name,
                    self.members[other].name,
                    self.frames_done as f64 / base.fps
                )));
                self.members[index].take.iter_mut().for_each(|take| take.has_warned = true);
            }
        }
    }
}
