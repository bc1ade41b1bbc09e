//! Actors that physics takes over for a time.
//!
//! They are animated and solved with the rest, on any thread. All ragdolls are then stepped in one world, in
//! the order of their ids, and only then is their frame finished.

use std::collections::BTreeSet;

use glam::{DVec3, Quat, Vec3};
use legwork_actor::{Scratch, World};
use legwork_ragdoll::{Physicalize, Physics, Placed, RagdollError, RagdollId};
use legwork_skeleton::easing::ramp;
use legwork_skeleton::{Frame, Pose};
use legwork_surface::{Level, LevelBuilder, PartSettings, Surface};
use serde::Serialize;

use super::{ActorId, Member, Status, find};
use crate::error::{Error, Result};
use crate::load::Assets;

/// The size of the floor of a stage with no level, in metres.
const OPEN_FLOOR: DVec3 = DVec3::new(65_536.0, 64.0, 65_536.0);
/// In leg lengths: a driven ragdoll further than this from its animation has lost it.
const ASTRAY: f32 = 0.75;
/// In leg lengths: a body that lies further than this from where it stood is no longer on its goal.
const KNOCKED_OFF: f32 = 2.5;
/// In seconds: how long the root of a limp actor takes to turn upright, for the cameras that follow it.
const RIGHTING: f32 = 0.6;
/// The share of a recovery by which a fallen actor has gathered itself into a squat, and begins to stand.
const GATHERED: f32 = 0.5;
/// The share after which it is on its feet enough to go on its way.
const SETTING_OFF: f32 = 0.85;

/// The frames for which a member was a ragdoll.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Spell {
    /// The first and the last that physics moved.
    pub frames: [usize; 2],
    /// The one since which it has lain still, unless it was still moving on its last limp frame.
    pub at_rest: Option<usize>,
}

/// One member's dealings with physics.
#[derive(Default)]
pub(super) struct Ragdoll {
    /// An order that takes effect at the end of the next frame, and what showed before that frame.
    ordered: Option<(Physicalize, Frame, Pose)>,
    doll: Option<Doll>,
}

/// What physics has of a member.
struct Doll {
    id: RagdollId,
    order: Physicalize,
    /// The root that showed when it went limp or, if it was stood up elsewhere, just before that.
    root: Frame,
    is_stood_up: bool,
    /// The seconds since it went limp or began to recover, and those that its recovery takes.
    age: f32,
    recovery: Option<f32>,
    /// Whether physics has the whole of it, and it is not yet on its feet again.
    is_down: bool,
    /// What its status was when it went down.
    last_status: Status,
    /// Its pelvis as it shows, and whether that is far from where its animation has it.
    pelvis: Frame,
    is_astray: bool,
    spell: Option<Spell>,
}

impl Doll {
    /// Whether the member's animation waits for it.
    fn pauses(&self) -> bool {
        self.is_down && (self.is_stood_up || !self.order.is_driven())
    }

    fn has_fallen(&self) -> bool {
        self.pauses() || (self.is_down && self.is_astray)
    }

    /// Runs on to `frame`, and gives the root to show where the animation has `root`.
    fn advance(&mut self, physics: &Physics, root: Frame, frame: usize, dt: f32) -> Frame {
        self.age += dt;
        let spell = self.spell.get_or_insert(Spell { frames: [frame; 2], at_rest: None });
        spell.frames[1] = frame;
        if self.recovery.is_none() {
            spell.at_rest = physics.is_at_rest(self.id).then(|| spell.at_rest.unwrap_or(frame));
        }
        let risen = self.recovery.map_or(0.0, |seconds| (self.age / seconds).min(1.0));
        self.is_down &= risen < SETTING_OFF;
        // A root that jumped would drag the body with it between two keys of the export.
        if self.is_stood_up {
            self.root.lerp(root, risen)
        } else if self.pauses() {
            let turn = self.root.rotation;
            let upright = Quat::from_rotation_arc((turn * Vec3::Y).normalize(), Vec3::Y) * turn;
            Frame::new(self.root.position, turn.lerp(upright, (self.age / RIGHTING).min(1.0)))
        } else {
            root
        }
    }
}

impl Ragdoll {
    pub fn pauses(&self) -> bool {
        self.doll.as_ref().is_some_and(Doll::pauses)
    }

    /// How deep the crouch is that it gets up through, `dt` seconds from now.
    pub fn crouch(&self, dt: f32) -> f32 {
        let rising = self.doll.as_ref().filter(|doll| doll.is_stood_up);
        rising.and_then(|doll| Some(ramp(1.0, GATHERED, (doll.age + dt) / doll.recovery?))).unwrap_or(0.0)
    }

    /// Whether physics has moved it in this spell.
    pub fn is_limp(&self) -> bool {
        self.doll.as_ref().is_some_and(|doll| doll.spell.is_some())
    }

    /// Where its pelvis is, if it has fallen.
    pub fn lies_at(&self) -> Option<Vec3> {
        self.doll.as_ref().filter(|doll| doll.has_fallen()).map(|doll| doll.pelvis.position)
    }

    /// What a member that is down reports, whatever its animation goes on to do unseen.
    pub fn status(&self) -> Option<Status> {
        let last = self.doll.as_ref().filter(|doll| doll.has_fallen())?.last_status;
        Some(if matches!(last, Status::Moving | Status::Playing) { Status::Limp } else { last })
    }
}

/// The physics of a stage.
pub(super) struct Ragdolls {
    physics: Physics,
    /// In place of a level that has nothing in it, and never had.
    open_floor: Option<Level>,
    /// The members that have a ragdoll.
    cast: BTreeSet<ActorId>,
}

impl Ragdolls {
    pub fn new(assets: &Assets) -> Result<Self> {
        let open_floor = assets.level.bounds().is_none().then(|| {
            let mut floor = LevelBuilder::new();
            floor.add_box(DVec3::NEG_Y * OPEN_FLOOR.y / 2.0, OPEN_FLOOR, PartSettings::default());
            floor.build()
        });
        let open_floor = open_floor.transpose().map_err(Error::new)?;
        let physics = Physics::new(Vec3::NEG_Y * assets.scene.gravity as f32);
        Ok(Self { physics, open_floor, cast: BTreeSet::new() })
    }

    /// Has a member go limp at the end of the next frame.
    pub fn take(&mut self, member: &mut Member, order: &Physicalize) -> Result<()> {
        let count = member.role.character.rig.nodes().len();
        if let Some(node) = order.nodes.iter().chain(&order.struck).find(|&&node| node >= count) {
            return Err(Error::new(format_args!("its rig has no node {node}")));
        }
        if !order.impulse.length_squared().is_finite() {
            return Err(super::order::not_finite());
        }
        if ![order.strength, order.hold].iter().all(|share| (0.0..=1.0).contains(share)) {
            return Err(Error::new("`strength` and `hold` must be from 0 to 1"));
        }
        let (ragdoll, mut order) = (member.ragdoll.get_or_insert_default(), order.clone());
        ragdoll.ordered.take().inspect(|(earlier, ..)| widen(&mut order, earlier));
        ragdoll.ordered = Some((order, member.shown.root, member.shown.pose.clone()));
        self.cast.insert(member.id);
        Ok(())
    }

    /// Starts a member's recovery, where it lies.
    pub fn raise(
        &mut self,
        member: &mut Member,
        seconds: f32,
        world: &World,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let Some(ragdoll) = &mut member.ragdoll else { return Ok(()) };
        if let Some(doll) = ragdoll.doll.as_mut().filter(|doll| doll.recovery.is_none()) {
            if doll.has_fallen() {
                // From its belly it gets up towards its head, and from its back towards its feet. Clips that
                // go their own way keep to it.
                let [forward, up] = [Vec3::Z, Vec3::Y].map(|axis| doll.pelvis.rotation * axis);
                let lying = (forward - up * forward.y).with_y(0.0).normalize_or(Vec3::Z);
                let heading = if member.is_steered { lying } else { member.actor.root().rotation * Vec3::Z };
                member.actor.teleport(world, doll.pelvis.position, heading, scratch).map_err(Error::new)?;
                (doll.root, doll.is_stood_up) = (member.shown.root, true);
            }
            (doll.age, doll.recovery) = (0.0, Some(seconds));
            self.physics.recover(doll.id, seconds);
        }
        ragdoll.ordered = None;
        Ok(())
    }

    /// Gives a member back to its animation at once.
    pub fn free(&mut self, member: &mut Member) {
        member.ragdoll.take().and_then(|ragdoll| ragdoll.doll).inspect(|doll| self.physics.remove(doll.id));
        self.cast.remove(&member.id);
    }

    /// Finishes a frame for the members that have a ragdoll, and tells `finished` of each, by its index, with
    /// why it could not go limp, if so.
    pub fn advance(
        &mut self,
        level: &Level,
        members: &mut [Member],
        (frame, dt): (usize, f32),
        mut finished: impl FnMut(usize, &Member, Option<RagdollError>),
    ) {
        let cast: Vec<usize> = self.cast.iter().filter_map(|&id| find(members, id)).collect();
        for member @ Member { ragdoll, shown, .. } in cast.iter().map(|&index| &members[index]) {
            if let Some(doll) = ragdoll.as_ref().and_then(|ragdoll| ragdoll.doll.as_ref()) {
                self.physics.animate(doll.id, Placed::new(member.animated_root(), &shown.pose));
            }
        }
        self.physics.step(self.open_floor.as_ref().filter(|_| level.revision() == 0).unwrap_or(level), dt);
        for index in cast {
            let member = &mut members[index];
            let follows_on = !member.shown.is_cut;
            self.show(member, frame, dt);
            let fault = self.switch(member, follows_on, dt).err();
            finished(index, member, fault);
        }
    }

    /// Replaces the animated pose with that of the physics.
    fn show(&self, member: &mut Member, frame: usize, dt: f32) {
        let (physics, role, mut root) = (&self.physics, member.role.clone(), member.animated_root());
        let (rig, pose) = (&role.character.rig, &mut member.shown.pose);
        let doll = member.ragdoll.as_mut().and_then(|ragdoll| ragdoll.doll.as_mut());
        let id = doll.map(|doll| {
            let animated = root.transform_point(pose.frames[rig.pelvis()].position);
            root = doll.advance(physics, root, frame, dt);
            physics.write(doll.id, root, pose);
            doll.pelvis = root * pose.frames[rig.pelvis()];
            doll.is_astray = animated.distance(doll.pelvis.position) >= ASTRAY * role.leg_length;
            let is_off = doll.pelvis.position.distance(doll.root.position) > KNOCKED_OFF * role.leg_length;
            if doll.last_status == Status::Arrived && !member.actor.path().is_empty() && is_off {
                doll.last_status = Status::Moving;
            }
            member.outfit.spell = doll.spell;
            doll.id
        });
        let hip = |leg: usize| rig.chains()[rig.legs()[leg].chain].joints[0];
        member.finish(root, |leg| id.is_none_or(|id| !physics.has_taken(id, hip(leg))));
    }

    /// Ends a recovery that is over, and begins what has been ordered. `follows_on` tells whether the frame that
    /// shows came from the one before by moving.
    fn switch(&mut self, member: &mut Member, follows_on: bool, dt: f32) -> Result<(), RagdollError> {
        let Some(mut ragdoll) = member.ragdoll.take() else { return Ok(()) };
        let physics = &mut self.physics;
        ragdoll.doll.take_if(|doll| physics.has_recovered(doll.id)).inspect(|doll| physics.remove(doll.id));
        let (shown, mut outcome) = (&member.shown, Ok(()));
        if let Some((mut order, root, pose)) = ragdoll.ordered.take() {
            let is_rising = ragdoll.doll.as_ref().is_some_and(|doll| doll.recovery.is_some());
            if member.is_waiting || (is_rising && !order.nodes.is_empty()) {
                // Limbs wait until the rest has been given back, which would otherwise drop again or jump.
                ragdoll.ordered = Some((order, shown.root, shown.pose.clone()));
            } else {
                ragdoll.doll.iter().for_each(|doll| widen(&mut order, &doll.order));
                if ragdoll.doll.as_ref().is_some_and(|doll| doll.has_fallen() && !is_rising) {
                    // It would be dragged back to where its animation is.
                    order.hold = 0.0;
                }
                let now = Placed::new(shown.root, &shown.pose);
                let before = if follows_on { Placed::new(root, &pose) } else { now };
                outcome =
                    physics.add(member.role.body_parts().clone(), &order, [before, now], dt).map(|id| {
                        let (pelvis, earlier) = (member.role.character.rig.pelvis(), ragdoll.doll.take());
                        earlier.iter().for_each(|doll| physics.remove(doll.id));
                        ragdoll.doll = Some(Doll {
                            id,
                            order,
                            root: shown.root,
                            is_stood_up: false,
                            age: 0.0,
                            recovery: None,
                            is_down: physics.has_taken(id, pelvis),
                            last_status: member.actor.status().into(),
                            pelvis: shown.root * shown.pose.frames[pelvis],
                            is_astray: false,
                            spell: earlier.and_then(|doll| doll.spell),
                        });
                    });
            }
        }
        if ragdoll.doll.is_some() || ragdoll.ordered.is_some() {
            member.ragdoll = Some(ragdoll);
        } else {
            self.cast.remove(&member.id);
        }
        outcome
    }
}

/// Adds to an order what an earlier one took. No nodes stand for the whole body.
fn widen(order: &mut Physicalize, earlier: &Physicalize) {
    if earlier.nodes.is_empty() {
        order.nodes.clear();
    } else if !order.nodes.is_empty() {
        order.nodes.extend(&earlier.nodes);
        order.nodes.sort_unstable();
        order.nodes.dedup();
    }
}
