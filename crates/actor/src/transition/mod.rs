//! Replacing a mover with no pop and no slide, by inertialisation (Bollo 2017).
//!
//! The new mover has the body at once. What it shows differs from what the old one showed, in place and in speed,
//! and that difference dies away on critically damped springs. The feet's is kept in the level, and stands still
//! while they do.

mod channels;
mod footfall;

use glam::{Quat, Vec3};
use legwork_gait::{Refusal, Steering};
use legwork_posture::Posture;
use legwork_skeleton::Frame;

use channels::Channel;
use footfall::FootOffset;

use crate::foot::feet;
use crate::mover::{Active, Corridor, Handover, MoverKind};
use crate::spring::Spring;
use crate::{Scratch, World};

/// The springs' lag, in beats: a fifth of a second for a person, so that a change is over within a step or two.
const LAG: f32 = 0.65;
/// After this many lags a ten-thousandth of the difference is left.
const LAGS_TO_VANISH: f32 = 6.0;

/// A mover, and what is left of the change to it.
#[derive(Clone, Debug)]
pub(crate) struct Movement {
    pub mover: Active,
    transition: Option<Box<Transition>>,
}

#[derive(Clone, Debug)]
struct Transition {
    /// What showed before, and whether it was steered. It runs for one more frame, which gives its speeds.
    outgoing: Option<(Movement, bool)>,
    /// In seconds.
    lag: f32,
    age: f32,
    /// The root's position and turn, and then each of the posture's channels.
    offsets: Vec<Spring<Vec3>>,
    feet: Vec<FootOffset>,
    /// How far the body has sunk for its feet to reach, in metres.
    drop: Spring<f32>,
    root: Frame,
    posture: Posture,
}

impl Movement {
    pub fn new(mover: Active) -> Self {
        Self { mover, transition: None }
    }

    pub fn root(&self) -> Frame {
        self.transition.as_ref().map_or_else(|| self.mover.root(), |transition| transition.root)
    }

    pub fn posture(&self) -> &Posture {
        self.transition.as_ref().map_or_else(|| self.mover.posture(), |transition| &transition.posture)
    }

    /// What another mover would start from. `dt` is the length of the last frame.
    pub fn handover(&self, world: &World, dt: f32) -> Handover<'_> {
        let (root, posture) = (self.root(), self.posture());
        let feet = feet(self.mover.solver()).map(|foot| foot.footprint(world.level, root, posture)).collect();
        let is_airborne = self.mover.kind() == MoverKind::Flight && self.mover.abilities().is_steerable;
        Handover { root, posture, velocity: self.mover.velocity, feet, is_airborne, dt }
    }

    /// Gives the body to a mover that has taken it over. `was_steered` is said of the one that has it now.
    pub fn replace(&mut self, mover: Active, was_steered: bool, scratch: &mut Scratch) {
        let mut before = std::mem::replace(self, Self::new(mover));
        // A mover that is replaced before it has moved never showed.
        let unseen = before.transition.as_mut().and_then(|transition| transition.outgoing.take());
        let (before, was_steered) = unseen.unwrap_or((before, was_steered));
        let mut transition = Transition {
            lag: LAG * self.mover.abilities().beat,
            age: 0.0,
            offsets: difference(&before, &self.mover, scratch).into_iter().map(Spring::at).collect(),
            feet: feet(self.mover.solver()).map(|foot| FootOffset::new(foot, &before, &self.mover)).collect(),
            drop: Spring::default(),
            root: before.root(),
            posture: before.posture().clone(),
            outgoing: None,
        };
        transition.outgoing = Some((before, was_steered));
        self.transition = Some(Box::new(transition));
    }

    /// Shows the mover as it is, as after a teleport.
    pub fn cut(&mut self) {
        self.transition = None;
    }

    /// As [`Active::step`].
    pub fn step(
        &mut self,
        world: &World,
        corridor: Option<&Corridor>,
        dt: f32,
        scratch: &mut Scratch,
    ) -> Option<Refusal> {
        let refusal = self.mover.step(world, corridor, dt, scratch);
        if let Some(transition) = self.transition.as_mut().filter(|_| dt > 0.0) {
            transition.step(&self.mover, world, dt, scratch);
            if transition.age > LAGS_TO_VANISH * transition.lag
                && transition.feet.iter().all(FootOffset::is_gone)
            {
                self.cut();
            }
        }
        refusal
    }
}

impl Transition {
    fn step(&mut self, mover: &Active, world: &World, dt: f32, scratch: &mut Scratch) {
        let (solver, step) = (mover.solver(), dt / self.lag);
        if let Some((mut outgoing, was_steered)) = self.outgoing.take() {
            let mut onwards = Steering::along(outgoing.mover.velocity);
            onwards.facing = Some(outgoing.mover.abilities().forward());
            outgoing.step(world, was_steered.then_some(&Corridor::towards(onwards)), dt, scratch);
            let (mut index, now) = (0, difference(&outgoing, mover, scratch));
            let mut note = |is_turn: bool| {
                let (offset, now) = (&mut self.offsets[index], now[index]);
                // Near half a turn, two scaled axes that point opposite ways are nearly the same.
                let change = if is_turn {
                    channels::between(Quat::from_scaled_axis(offset.value), Quat::from_scaled_axis(now))
                } else {
                    now - offset.value
                };
                (*offset, index) = (Spring { value: now, rate: change / step }, index + 1);
            };
            [false, true].into_iter().for_each(&mut note);
            channels::spread(solver, mover.posture(), Frame::IDENTITY, &mut scratch.pose, &mut self.posture);
            channels::each(&mut self.posture, |channel| note(matches!(channel, Channel::Turn(_))));
            for (foot, offset) in feet(solver).zip(&mut self.feet) {
                offset.start(foot, &outgoing, mover, step);
            }
        } else {
            self.age += dt;
            self.offsets.iter_mut().for_each(|offset| offset.follow(Vec3::ZERO, step));
            footfall::advance(&mut self.feet, mover, self.age / self.lag, step);
        }
        self.show(mover, world, step, scratch);
    }

    fn show(&mut self, mover: &Active, world: &World, step: f32, scratch: &mut Scratch) {
        let (solver, own) = (mover.solver(), mover.root());
        let mut offsets = self.offsets.iter().map(|offset| offset.value);
        let mut next = || offsets.next().unwrap_or_default();
        self.root =
            Frame::new(own.position + next(), (Quat::from_scaled_axis(next()) * own.rotation).normalize());
        channels::spread(solver, mover.posture(), Frame::IDENTITY, &mut scratch.pose, &mut self.posture);
        channels::each(&mut self.posture, |channel| channel.add(next()));
        channels::gather(solver.rig(), self.root.inverse() * own, &mut self.posture);
        footfall::place(&self.feet, (mover, world.level), (&mut self.drop, step), self.root, &mut self.posture);
    }
}

/// From what `mover` shows to what `before` does, in the order of [`Transition::offsets`].
fn difference(before: &Movement, mover: &Active, scratch: &mut Scratch) -> Vec<Vec3> {
    let (solver, [old, new]) = (mover.solver(), [before.root(), mover.root()]);
    let mut offsets = vec![old.position - new.position, channels::between(new.rotation, old.rotation)];
    let (mut posture, mut values) = (mover.posture().clone(), Vec::new());
    channels::spread(solver, before.posture(), new.inverse() * old, &mut scratch.pose, &mut posture);
    channels::each(&mut posture, |channel| values.push(channel.value()));
    channels::spread(solver, mover.posture(), Frame::IDENTITY, &mut scratch.pose, &mut posture);
    let mut values = values.into_iter();
    channels::each(&mut posture, |channel| offsets.extend(values.next().map(|old| channel.gap_to(old))));
    offsets
}
