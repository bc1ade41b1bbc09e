//! Actors that physics takes over for a time.
//!
//! They are animated and solved with the rest, on any thread, and set their poses aside. All ragdolls are
//! then stepped in one world, in the order of the scene, and only then recorded.

use std::sync::Arc;

use glam::{DVec3, Quat, Vec3};
use legwork_actor::Scratch;
use legwork_ragdoll::{BodyParts, Physicalize, Physics, Placed, RagdollError, RagdollId};
use legwork_scene::{self as scene, Located};
use legwork_skeleton::{Frame, Pose, Rig};
use legwork_surface::{Level, LevelBuilder, PartSettings};
use serde::Serialize;

use super::{Member, Performer, Status};
use crate::error::{Error, Result};
use crate::host::Notice;
use crate::load::{Assets, Role};

/// The size of the floor of a scene with no level, in metres.
const OPEN_FLOOR: DVec3 = DVec3::new(65_536.0, 64.0, 65_536.0);
/// In leg lengths: a driven ragdoll further than this from its animation has lost it.
const ASTRAY: f32 = 0.75;
/// In seconds: how long the root of a limp actor takes to turn upright, for the cameras that follow it.
const RIGHTING: f32 = 0.6;
/// The share of a recovery after which a fallen actor is on its feet enough to go on its way.
const SETTING_OFF: f32 = 0.6;

/// The frames for which a member was a ragdoll.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Spell {
    /// The first and the last that physics moved.
    pub frames: [usize; 2],
    /// The one since which it has lain still, unless it was still moving on its last limp frame.
    pub at_rest: Option<usize>,
}

/// One member's `ragdoll` key, and how far it has got.
#[derive(Clone)]
pub(crate) struct Ragdoll {
    parts: Arc<BodyParts>,
    order: Physicalize,
    /// The last frame that is purely animated.
    start: usize,
    /// The frame after which it blends back, and the seconds that takes.
    recovery: Option<(usize, f32)>,
    id: Option<RagdollId>,
    is_over: bool,
    /// Its root and pose on this frame and the one before: as animated, until physics overwrites them.
    now: (Frame, Pose),
    before: (Frame, Pose),
    /// Where its animation has its pelvis on this frame.
    animated_pelvis: Vec3,
    /// Where its root was before it was stood up elsewhere.
    fell_from: Option<Frame>,
    /// The share of its recovery that is done.
    risen: f32,
    /// Whether physics has the whole of it, and its animation waits.
    is_down: bool,
    /// What its status was when it went down.
    last_status: Option<Status>,
    pub spell: Option<Spell>,
}

fn node_named(name: &Located<String>, rig: &Rig) -> Result<usize> {
    let names = || rig.nodes().iter().map(|node| &node.name);
    names().position(|known| *known == name.value).ok_or_else(|| {
        let known: Vec<_> = names().map(|name| format!("`{name}`")).collect();
        Error::new(format_args!("the character has no `{}`", name.value))
            .with_help(format!("it has {}", known.join(", ")))
            .at(&name.span)
    })
}

impl Ragdoll {
    /// What each member of an entry starts with.
    pub(super) fn of(entry: &scene::Actor, role: &Role, assets: &Assets) -> Result<Option<Box<Self>>> {
        let Some(keys) = &entry.ragdoll else { return Ok(None) };
        let parts = role.body_parts().clone();
        let (rig, mut order) = (parts.rig(), Physicalize::default());
        for name in keys.limbs.iter().flatten() {
            let node = node_named(name, rig)?;
            let chains = rig.chains().iter().filter(|chain| chain.node == node);
            let mut joints = chains.flat_map(|chain| &chain.joints);
            if !joints.any(|&joint| parts.parts().iter().any(|part| part.joint() == joint)) {
                let help = "set `physical = true` for its joints in the rig file";
                let cause = format_args!("`{}` has no physical part", name.value);
                return Err(Error::new(cause).with_help(help).at(&name.span));
            }
            order.nodes.push(node);
        }
        order.impulse = keys.impulse.map_or(Vec3::ZERO, |impulse| DVec3::from(impulse).as_vec3());
        order.struck = keys.struck.as_ref().map(|name| node_named(name, rig)).transpose()?;
        (order.strength, order.hold) = (keys.strength as f32, keys.hold.unwrap_or(keys.strength) as f32);

        let frame = |time: f64| (time * assets.scene.fps).round() as usize;
        let start = frame(keys.at);
        let recovery =
            keys.recover.as_ref().map(|time| (frame(time.value).max(start + 1), keys.blend as f32));
        let (now, before, id, fell_from, last_status, spell) = Default::default();
        let (is_over, risen, is_down) = (false, 0.0, false);
        Ok(Some(Box::new(Self {
            parts,
            order,
            start,
            recovery,
            id,
            is_over,
            now,
            before,
            animated_pelvis: Vec3::ZERO,
            fell_from,
            risen,
            is_down,
            last_status,
            spell,
        })))
    }

    /// Whether the member's animation waits for it.
    pub(super) fn pauses(&self) -> bool {
        self.is_down && (self.fell_from.is_some() || !self.order.is_driven())
    }

    /// Whether [`Ragdolls::advance`] records the member on `frame`.
    fn is_engaged(&self, frame: usize) -> bool {
        !self.is_over && frame + 1 >= self.start
    }

    /// Sets the animated pose aside, if physics needs it.
    pub(super) fn intercepts(&mut self, frame: usize, root: Frame, pose: &Pose) -> bool {
        if self.is_engaged(frame) {
            std::mem::swap(&mut self.before, &mut self.now);
            self.now.0 = root;
            self.now.1.clone_from(pose);
        }
        self.is_engaged(frame)
    }

    /// What a member that is down reports, whatever its animation goes on to do unseen.
    pub(super) fn status(&self) -> Option<Status> {
        let last = self.last_status.filter(|_| self.is_down && !self.is_with_its_animation())?;
        Some(if matches!(last, Status::Moving | Status::Playing) { Status::Limp } else { last })
    }

    fn pelvis(&self) -> Frame {
        self.now.0 * self.now.1.frames[self.parts.rig().pelvis()]
    }

    fn is_with_its_animation(&self) -> bool {
        let rig = self.parts.rig();
        let gap = self.animated_pelvis.distance(self.pelvis().position);
        !self.pauses() && gap < ASTRAY * rig.leg_length().unwrap_or(f32::INFINITY)
    }

    fn switch_on(
        &mut self,
        physics: &mut Physics,
        performer: &mut Performer,
        time_step: f32,
    ) -> Result<(), RagdollError> {
        let before = if self.start == 0 { &self.now } else { &self.before };
        let shown = [before, &self.now].map(|(root, pose)| Placed::new(*root, pose));
        let (id, rig) = (physics.add(self.parts.clone(), &self.order, shown, time_step)?, self.parts.rig());
        (self.id, self.is_down) = (Some(id), physics.has_taken(id, rig.pelvis()));
        (self.last_status, self.animated_pelvis) = (Some(performer.status()), self.pelvis().position);
        // A walker learns to do without a leg that is limp for good.
        if let Performer::Walker(walking) = performer
            && !self.is_down
            && !self.order.is_driven()
            && self.recovery.is_none()
        {
            for leg in (0..rig.legs().len()).filter(|&leg| has_leg(physics, id, rig, leg)) {
                // The gait keeps its last two legs, limp or not.
                _ = walking.actor.walker_mut().lose_leg(leg);
            }
        }
        Ok(())
    }

    /// Replaces the animated pose with that of the physics.
    fn take_result(&mut self, physics: &Physics, id: RagdollId, frame: usize, time_step: f32) {
        self.animated_pelvis = self.pelvis().position;
        let spell = self.spell.get_or_insert(Spell { frames: [frame; 2], at_rest: None });
        spell.frames[1] = frame;
        match self.recovery.filter(|recovery| frame > recovery.0) {
            Some((from, seconds)) => self.risen = ((frame - from) as f32 * time_step / seconds).min(1.0),
            None => spell.at_rest = physics.is_at_rest(id).then(|| spell.at_rest.unwrap_or(frame)),
        }
        self.is_down &= self.risen < SETTING_OFF;
        // A root that jumped would drag the body with it between two keys of the export.
        let root = self.now.0;
        if let Some(from) = self.fell_from {
            self.now.0 = from.lerp(root, self.risen);
        } else if self.pauses() {
            let upright =
                Quat::from_rotation_arc((root.rotation * Vec3::Y).normalize(), Vec3::Y) * root.rotation;
            let share = ((frame - self.start) as f32 * time_step / RIGHTING).min(1.0);
            self.now.0.rotation = root.rotation.lerp(upright, share);
        }
        physics.write(id, self.now.0, &mut self.now.1);
    }
}

fn has_leg(physics: &Physics, id: RagdollId, rig: &Rig, leg: usize) -> bool {
    physics.has_taken(id, rig.chains()[rig.legs()[leg].chain].joints[0])
}

/// The physics of a scene.
pub(super) struct Ragdolls {
    physics: Physics,
    /// The scene's, or an open floor in place of one that has nothing in it.
    level: Arc<Level>,
    /// The members that have a ragdoll.
    pub cast: Vec<usize>,
}

impl Ragdolls {
    /// `None` for a scene with no ragdolls.
    pub fn of(assets: &Assets, members: &[Member]) -> Result<Option<Self>> {
        let cast: Vec<usize> = (0..members.len()).filter(|&it| members[it].ragdoll.is_some()).collect();
        if cast.is_empty() {
            return Ok(None);
        }
        let open_floor = assets.scene.level.is_empty().then(|| {
            let mut floor = LevelBuilder::new();
            floor.add_box(DVec3::NEG_Y * OPEN_FLOOR.y / 2.0, OPEN_FLOOR, PartSettings::default());
            floor.build()
        });
        let level =
            open_floor.transpose().map_err(Error::new)?.map_or_else(|| assets.level.clone(), Arc::new);
        let physics = Physics::new(Vec3::NEG_Y * assets.scene.gravity as f32);
        Ok(Some(Self { physics, level, cast }))
    }

    /// Finishes a frame for the members whose poses were set aside.
    pub fn advance(
        &mut self,
        members: &mut [Member],
        frame: usize,
        time_step: f32,
        scratch: &mut Scratch,
        notices: &mut Vec<Notice>,
    ) {
        let physics = &mut self.physics;
        for ragdoll in self.cast.iter().filter_map(|&index| members[index].ragdoll.as_ref()) {
            if let Some(id) = ragdoll.id {
                physics.animate(id, Placed::new(ragdoll.now.0, &ragdoll.now.1));
            }
        }
        physics.step(&*self.level, time_step);

        for &index in &self.cast {
            let Member { name, ragdoll, performer, shown, role, is_waiting, .. } = &mut members[index];
            let Some(ragdoll) = ragdoll.as_mut().filter(|it| it.is_engaged(frame)) else { continue };
            let id = ragdoll.id;
            id.inspect(|&id| ragdoll.take_result(physics, id, frame, time_step));
            let stands =
                |leg| !*is_waiting && id.is_none_or(|id| !has_leg(physics, id, &role.character.rig, leg));
            shown.pose.clone_from(&ragdoll.now.1);
            shown.finish(ragdoll.now.0, performer, stands);

            match (id, ragdoll.recovery) {
                (None, _) if frame == ragdoll.start => {
                    if let Err(fault) = ragdoll.switch_on(physics, performer, time_step) {
                        let warning = format!("`{name}` keeps its animation, and is no ragdoll: {fault}");
                        notices.push(Notice::Warning(warning));
                        ragdoll.is_over = true;
                    }
                }
                (Some(id), Some((from, seconds))) if frame == from => {
                    if ragdoll.is_down && !ragdoll.is_with_its_animation() {
                        ragdoll.fell_from = Some(ragdoll.now.0);
                        performer.stand_up(ragdoll.pelvis(), role.leg_length, scratch);
                    }
                    physics.recover(id, seconds);
                }
                (Some(id), _) if physics.has_recovered(id) => {
                    physics.remove(id);
                    (ragdoll.id, ragdoll.is_over) = (None, true);
                }
                _ => {}
            }
        }
    }
}
