//! One actor on a stage, as its host sees it.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec3;
use legwork_actor::{
    Actor, Blockage, Crowd, FlightSettings, Mover, MoverKind, Outline, Presence, Report, Routine, Scratch,
    World,
};
use legwork_autorig::Character;
use legwork_gait::GaitSettings;
use legwork_nav::{NavVolume, Spot};
use legwork_posture::Solver;
use legwork_skeleton::{Frame, Pose, Rig};
use legwork_surface::Level;

use super::detail::Pacing;
use super::event::Condition;
use super::flee::Fleeing;
use super::replay::Take;
use super::{Digest, Ragdoll, RuleId, Spell, Status};
use crate::error::{Error, Result};
use crate::load::{Role, Template};

/// Names one actor of a stage for good: no other is ever given it, even after a removal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ActorId(pub(super) u64);

/// One actor of a stage, as the latest frame left it.
pub struct Member {
    pub(super) id: ActorId,
    pub(crate) name: String,
    pub(crate) role: Arc<Role>,
    pub(super) actor: Actor,
    pub(super) outfit: Box<Outfit>,
    /// `None` until it needs one.
    pub(super) nav: Option<Arc<NavVolume>>,
    /// Whether it has an errand, if only to stand.
    pub(super) is_steered: bool,
    /// Whether it has yet to appear. Until then it stands unseen at its place.
    pub(super) is_waiting: bool,
    /// Multiplies the rate of its clips while they go their own way.
    pub(super) tempo: f32,
    /// What it tells the others, if there are any to tell.
    pub(super) report: Report,
    /// From the order to go limp until it is whole again.
    pub(super) ragdoll: Option<Box<Ragdoll>>,
    /// Its part in the scene's `base`.
    pub(super) take: Option<Box<Take>>,
    pub(super) shown: Shown,
}

/// What a member keeps for later orders.
#[derive(Clone)]
pub(super) struct Outfit {
    /// The name of its character.
    pub character: Arc<str>,
    /// The one that it has, or will have once it has landed.
    pub mover: MoverKind,
    pub gait: GaitSettings,
    pub flight: FlightSettings,
    pub routine: Option<Arc<Routine>>,
    /// How far into its loops it begins.
    pub phase: f64,
    /// Multiplies every speed that it is given.
    pub pace: f32,
    pub chased: Option<ActorId>,
    pub fleeing: Option<Box<Fleeing>>,
    /// The ids of its entry's rules.
    pub rules: Range<u64>,
    pub spell: Option<Spell>,
    /// Of the level, in the scene, so that a blockage names its place as the scene would.
    pub origin: Vec3,
}

impl Outfit {
    pub fn to_mover(&self, role: &Role) -> Result<Mover> {
        Ok(match (self.mover, &self.routine) {
            (MoverKind::Flight, _) => {
                Mover::Flight { airframe: role.airframe().clone(), settings: self.flight.clone() }
            }
            (MoverKind::Clips, Some(routine)) => Mover::Clips { routine: routine.clone(), phase: self.phase },
            (MoverKind::Clips, None) => return Err(Error::new("it has no clips to play")),
            (MoverKind::Moves, _) => Mover::Moves { repertoire: role.repertoire()?.clone() },
            _ => Mover::Gait { body: role.body()?.clone(), settings: self.gait.clone() },
        })
    }
}

/// What a member looks like in the latest frame, and a hash of all frames so far.
pub(super) struct Shown {
    pub root: Frame,
    pub pose: Pose,
    /// Their centre, in the level's space.
    pub hips: Vec3,
    /// Each rule that has taken effect, with the first frame that showed it.
    pub fired: Vec<(RuleId, usize)>,
    /// For each leg whether it is planted, and then for each whether it was in the frame before.
    planted: Box<[bool]>,
    /// Now, and in the frame before.
    pub condition: [Condition; 2],
    /// Whether the next frame does not follow from this one, as at the start or after a teleport.
    pub is_cut: bool,
    /// The same of this frame and the one before.
    was_cut: bool,
    pub digest: Digest,
    pub pacing: Pacing,
}

impl Shown {
    pub fn at_rest(role: &Role, actor: &Actor) -> Self {
        let rig = &role.character.rig;
        let (pose, planted) = (Pose::rest(rig.skeleton()), vec![false; 2 * rig.legs().len()].into());
        let condition = [Condition::unseen(actor.mover()); 2];
        Self {
            root: actor.root(),
            hips: actor.root().transform_point(hips(rig, &pose)),
            fired: Vec::new(),
            pose,
            planted,
            condition,
            is_cut: true,
            was_cut: true,
            digest: Digest::default(),
            pacing: Pacing::default(),
        }
    }

    /// Now, and in the frame before.
    pub fn planted(&self) -> (&[bool], &[bool]) {
        self.planted.split_at(self.planted.len() / 2)
    }
}

/// The centre of the first joints of its legs, or with none its pelvis.
fn hips(rig: &Rig, pose: &Pose) -> Vec3 {
    let sum: Vec3 =
        rig.legs().iter().map(|leg| pose.frames[rig.chains()[leg.chain].joints[0]].position).sum();
    if rig.legs().is_empty() { pose.frames[rig.pelvis()].position } else { sum / rig.legs().len() as f32 }
}

impl Member {
    /// What orders and events name it by.
    pub fn id(&self) -> ActorId {
        self.id
    }

    /// Its entry's name, with its number after a dot if it is one of a `count`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its model and rig, at its own size. Actors of one character and size share them.
    pub fn character(&self) -> &Arc<Character> {
        &self.role.character
    }

    /// The name that its character has in the scene, or was added by.
    pub fn character_name(&self) -> &str {
        &self.outfit.character
    }

    /// The solver of its rig, which a routine for it is made with.
    pub fn solver(&self) -> &Arc<Solver> {
        &self.role.solver
    }

    /// Its character at its own size, to make routines for.
    pub fn template(&self) -> Template {
        Template(self.role.clone())
    }

    /// Where it is, in the level's space.
    pub fn root(&self) -> Frame {
        self.shown.root
    }

    /// In the space of its root. Before the first step, it is the rest pose.
    pub fn pose(&self) -> &Pose {
        &self.shown.pose
    }

    /// The centre of its hips, in the level's space. Rules measure from it.
    pub fn hips(&self) -> Vec3 {
        self.shown.hips
    }

    /// Each rule that has taken effect for it, with the frame in which it did, oldest first.
    pub fn fired(&self) -> &[(RuleId, usize)] {
        &self.shown.fired
    }

    /// For each of its rig's legs, whether the foot is planted.
    pub fn planted(&self) -> &[bool] {
        self.shown.planted().0
    }

    /// The point of a leg's sole that stands on a foothold, in the level's space; `None` if it has no such leg.
    pub fn foot(&self, leg: usize) -> Option<Vec3> {
        let rig = &self.role.character.rig;
        let leg = rig.legs().get(leg)?;
        let joint = *rig.chains()[leg.chain].joints.last()?;
        let offset = leg.foot.contact - rig.skeleton().rest_position(joint);
        Some((self.shown.root * self.shown.pose.frames[joint]).transform_point(offset))
    }

    /// Whether this frame does not follow from the one before, as at its start or after a teleport. A host that draws
    /// between frames should not blend the two.
    pub fn has_jumped(&self) -> bool {
        self.shown.was_cut
    }

    /// How it is getting on.
    pub fn status(&self) -> Status {
        if self.is_waiting {
            return Status::Waiting;
        } else if let Some(take) = self.take.as_ref().filter(|take| !take.is_live()) {
            return take.status;
        }
        let mut status =
            self.ragdoll.as_ref().and_then(|it| it.status()).unwrap_or_else(|| self.actor.status().into());
        match &mut status {
            Status::Blocked(Blockage::Refused(_, refusal) | Blockage::Stalled(refusal)) => {
                refusal.place += self.outfit.origin
            }
            Status::Blocked(Blockage::Crowded(_, place)) => *place += self.outfit.origin,
            _ => {}
        }
        status
    }

    /// What moves it now. One that has been told to land flies until it has touched down.
    pub fn mover(&self) -> MoverKind {
        self.actor.mover()
    }

    /// Whether it is in the air in a leap or a fall. A flier is not, nor is a body that physics has.
    pub fn is_airborne(&self) -> bool {
        self.actor.is_airborne() && !self.ragdoll.as_ref().is_some_and(|ragdoll| ragdoll.pauses())
    }

    /// How it steps when it is on a gait.
    pub fn gait(&self) -> &GaitSettings {
        &self.outfit.gait
    }

    /// What it plays, if anything.
    pub fn routine(&self) -> Option<&Arc<Routine>> {
        self.outfit.routine.as_ref()
    }

    /// False until an emitted actor appears.
    pub fn is_present(&self) -> bool {
        !self.is_waiting
    }

    /// The way that it last planned, in the level's space.
    pub fn path(&self) -> Vec<Vec3> {
        self.actor.path().iter().map(|point| point.position).collect()
    }

    /// The volume that it finds its way in, if it has one.
    pub fn nav(&self) -> Option<&Arc<NavVolume>> {
        self.nav.as_ref()
    }

    /// When it was last a ragdoll, if it has been one.
    pub fn spell(&self) -> Option<Spell> {
        self.outfit.spell
    }

    /// Where chasers see it.
    pub(super) fn spot(&self) -> Spot {
        let root = if self.is_simulated() { self.actor.root() } else { self.shown.root };
        let lying = self.ragdoll.as_ref().and_then(|ragdoll| ragdoll.lies_at());
        lying.map_or(Spot::new(root.position, root.rotation * Vec3::Y), |point| Spot::new(point, Vec3::Y))
    }

    /// Whether the two can share a briefing.
    pub(super) fn goes_with(&self, other: &Self) -> bool {
        (&self.outfit.character, self.outfit.mover) == (&other.outfit.character, other.outfit.mover)
    }

    /// Notes a new trip, whose end is news even if it comes at once. One with no end never has that news.
    pub(super) fn set_out(&mut self, has_end: bool) {
        self.is_steered = true;
        self.shown.condition[0].is_sent = has_end;
        self.shown.condition[0].has_arrived |= !has_end;
    }

    /// Gives its body to the mover that `change` describes, or changes nothing.
    pub(super) fn refit(
        &mut self,
        world: &World,
        scratch: &mut Scratch,
        change: impl FnOnce(&mut Outfit),
    ) -> Result<()> {
        let (mut outfit, mut actor) = (self.outfit.clone(), self.actor.clone());
        change(&mut outfit);
        actor.set_mover(&outfit.to_mover(&self.role)?, world, scratch).map_err(Error::new)?;
        (self.outfit, self.actor) = (outfit, actor);
        Ok(())
    }

    pub(super) fn prefetch(&self) {
        if self.is_simulated() {
            self.actor.prefetch();
        }
        legwork_posture::prefetch(&*self.shown.planted);
    }

    /// `among` is the others, and its own index among them. [`Actor::settle`] must follow. Tells whether its
    /// report is to be [renewed](Self::renew_report).
    pub(super) fn step(
        &mut self,
        level: &Level,
        among: Option<(&Crowd, usize)>,
        dt: f32,
        scratch: &mut Scratch,
    ) -> bool {
        if self.is_waiting || !self.is_simulated() {
            return false;
        }
        let crouch = self.ragdoll.as_ref().map_or(0.0, |ragdoll| ragdoll.crouch(dt));
        if crouch != self.actor.crouch() {
            self.actor.set_crouch(crouch, scratch);
        }
        if self.ragdoll.as_ref().is_some_and(|ragdoll| ragdoll.pauses()) {
            self.report = self.lying().into();
            self.actor.wait(dt);
            return false;
        }
        let (world, tempo) = (super::world(level, &self.nav), self.clip_tempo());
        self.actor.defer(level);
        match among {
            Some((crowd, index)) => self.actor.step_among(&world, crowd, index, dt * tempo, scratch),
            None => self.actor.step(&world, dt * tempo, scratch),
        }
        among.is_some()
    }

    pub(super) fn renew_report(&mut self) {
        let tempo = self.clip_tempo();
        self.report = self.actor.report();
        if let Some(mut presence) = self.report.presence().copied().filter(|_| tempo != 1.0) {
            presence.velocity *= tempo;
            self.report = presence.into();
        }
    }

    /// What multiplies its time just now.
    pub(super) fn clip_tempo(&self) -> f32 {
        let is_free = !self.is_steered && self.actor.mover() == MoverKind::Clips && !self.actor.is_airborne();
        if is_free { self.tempo } else { 1.0 }
    }

    /// How others see it while it is down, which is not where its actor is: along the two joints furthest apart.
    fn lying(&self) -> Presence {
        let (rig, Shown { root, pose, .. }) = (&self.role.character.rig, &self.shown);
        let joints =
            || rig.chains().iter().flat_map(|chain| &chain.joints).map(|&joint| pose.frames[joint].position);
        let furthest = |from: Vec3| {
            joints().max_by(|a, b| a.distance(from).total_cmp(&b.distance(from))).unwrap_or(from)
        };
        let end = furthest(pose.frames[rig.pelvis()].position);
        let mut presence = Outline::of(rig).at(Frame::IDENTITY, Vec3::ZERO);
        presence.axis = [end, furthest(end)].map(|end| root.transform_point(end));
        (presence.stature, presence.is_settled) = (0.0, true);
        presence
    }

    /// Ends a frame whose pose is in place. A leg that `stands` denies is not planted.
    pub(super) fn finish(&mut self, mut root: Frame, stands: impl Fn(usize) -> bool) {
        self.recall();
        let (condition, shown, role) = (Condition::of(self), &mut self.shown, &*self.role);
        let mut is_blended = false;
        if let Some(take) = self.take.as_mut().filter(|take| take.is_cached()) {
            root = take.show(root, shown, role);
        } else {
            if let Some(blended) = self.take.as_ref().and_then(|take| take.blend(root, &mut shown.pose, role))
            {
                (root, is_blended) = (blended, true);
            }
            shown.digest.add(&[root]);
            shown.digest.add(&shown.pose.frames);
            shown.digest.add_weights(&shown.pose.shape_weights);
            shown.hips = root.transform_point(hips(&role.character.rig, &shown.pose));
        }
        (shown.root, shown.condition) = (root, [condition, shown.condition[0]]);
        let trace = self.take.as_ref().filter(|take| take.is_cached()).and_then(|take| take.trace());
        let (planted, before) = shown.planted.split_at_mut(shown.planted.len() / 2);
        let mut live = trace.is_none().then(|| self.actor.planted()).into_iter().flatten();
        for (leg, (planted, before)) in planted.iter_mut().zip(before).enumerate() {
            let has_to_land = shown.pacing.is_between() && !*planted;
            // A foot that is put in place has not stepped there.
            *before = *planted || shown.is_cut || !shown.condition[1].is_present;
            *planted = match &trace {
                Some(trace) => trace.is_planted(leg),
                None => {
                    live.next() == Some(true)
                        && !has_to_land
                        && condition.is_present
                        && !is_blended
                        && stands(leg)
                }
            };
        }
        shown.was_cut = std::mem::take(&mut shown.is_cut);
    }
}
