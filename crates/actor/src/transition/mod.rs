//! Replacing a mover with no pop and no slide, by inertialisation (Bollo 2017).
//!
//! The new mover has the body at once. What it shows differs from what the old one showed, in place and in speed,
//! and that difference dies away on critically damped springs. The feet's is kept in the level, and stands still
//! while they do.

mod channels;
mod cut;
mod footfall;

use glam::{Quat, Vec3};
use legwork_gait::{Refusal, Steering};
use legwork_posture::Posture;
use legwork_skeleton::Frame;

use channels::Channel;
pub(crate) use channels::between;
pub(crate) use cut::Cut;
use footfall::FootOffset;

use crate::foot::feet;
use crate::mover::{Active, Corridor, Handover, Leap, MoverKind};
use crate::spring::Spring;
use crate::{Scratch, World};

/// The springs' lag, in beats: a fifth of a second for a person, so that a change is over within a step or two.
const LAG: f32 = 0.65;
/// The same into a leap. That starts from the very posture that showed, and its feet must be still before it pushes.
const LEAP_LAG: f32 = 0.2;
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
    /// If this is a recording, which only ever goes out: the root and posture of its next frame.
    recorded: Option<Box<(Frame, Posture)>>,
    /// In seconds.
    lag: f32,
    age: f32,
    /// The root's position and turn, and then each of the posture's channels.
    offsets: Vec<Offset>,
    feet: Vec<FootOffset>,
    /// The last posture of the outgoing mover, for the shapes of its legs, and the share of those that is left.
    old: Posture,
    old_share: Spring<f32>,
    /// How far the body has sunk for its feet to reach, in metres.
    drop: Spring<f32>,
    root: Frame,
    posture: Posture,
}

#[derive(Clone, Copy, Debug)]
struct Offset {
    spring: Spring<Vec3>,
    /// Whether it is a scaled axis.
    is_turn: bool,
}

impl Movement {
    pub fn new(mover: Active) -> Self {
        Self { mover, transition: None }
    }

    /// Shows two frames of a recording in place of `mover`, for another to [replace](Self::replace).
    pub fn recorded(mover: Active, (root, posture): (Frame, Posture), next: (Frame, Posture)) -> Self {
        let (outgoing, lag, age, offsets, feet, old_share, drop) = Default::default();
        let (recorded, old) = (Some(Box::new(next)), posture.clone());
        let transition =
            Transition { outgoing, recorded, lag, age, offsets, feet, old, old_share, drop, root, posture };
        Self { mover, transition: Some(Box::new(transition)) }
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
        let flies = self.mover.kind() == MoverKind::Flight && self.mover.abilities().is_steerable;
        let is_airborne = flies || self.mover.leap().is_some_and(Leap::is_airborne);
        Handover { root, posture, velocity: self.mover.velocity, feet, is_airborne, dt }
    }

    /// Gives the body to a mover that has taken it over. `was_steered` is said of the one that has it now.
    pub fn replace(&mut self, mover: Active, was_steered: bool, scratch: &mut Scratch) {
        let mut before = std::mem::replace(self, Self::new(mover));
        // A mover that is replaced before it has moved never showed.
        let unseen = before.transition.as_mut().and_then(|transition| transition.outgoing.take());
        let (before, was_steered) = unseen.unwrap_or((before, was_steered));
        let (offsets, old) = difference(&before, &self.mover, scratch);
        self.transition = Some(Box::new(Transition {
            lag: self.mover.leap().map_or(LAG, |_| LEAP_LAG) * self.mover.abilities().beat,
            age: 0.0,
            recorded: None,
            offsets,
            feet: feet(self.mover.solver()).map(|foot| FootOffset::new(foot, &before, &self.mover)).collect(),
            old,
            old_share: Spring::at(1.0),
            drop: Spring::default(),
            root: before.root(),
            posture: before.posture().clone(),
            outgoing: Some((before, was_steered)),
        }));
    }

    /// Makes the change that has just begun a hop, in which no foot is left behind.
    pub fn hop(&mut self) {
        self.transition.iter_mut().flat_map(|transition| &mut transition.feet).for_each(FootOffset::lift);
    }

    /// Whether nothing is left of any change.
    pub fn is_steady(&self) -> bool {
        self.transition.is_none()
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
        let (solver, own, step) = (mover.solver(), mover.root(), dt / self.lag);
        if let Some((mut outgoing, was_steered)) = self.outgoing.take() {
            if let Some(shown) = &mut outgoing.transition
                && let Some(next) = shown.recorded.take()
            {
                (shown.root, shown.posture) = *next;
            } else {
                let mut onwards = Steering::along(outgoing.mover.velocity);
                onwards.facing = Some(outgoing.mover.abilities().forward());
                outgoing.step(world, was_steered.then_some(&Corridor::towards(onwards)), dt, scratch);
            }
            self.start(&outgoing, mover, step, scratch);
        } else {
            self.age += dt;
            self.offsets.iter_mut().for_each(|offset| offset.spring.follow(Vec3::ZERO, step));
            self.old_share.follow(0.0, step);
            footfall::advance(&mut self.feet, mover, self.age / self.lag, step);
        }

        let mut offsets = self.offsets.iter().map(|offset| offset.spring.value);
        let mut next = || offsets.next().unwrap_or_default();
        self.root =
            Frame::new(own.position + next(), (Quat::from_scaled_axis(next()) * own.rotation).normalize());
        channels::spread(solver, mover.posture(), Frame::IDENTITY, &mut scratch.pose, &mut self.posture);
        channels::blend_legs(solver.rig(), &self.old, self.old_share.value, &mut self.posture);
        channels::each(solver.rig(), &mut self.posture, |channel| channel.add(next()));
        channels::gather(solver.rig(), self.root.inverse() * own, &mut self.posture);
        footfall::place(
            &self.feet,
            (mover, world.level),
            (&mut self.drop, step),
            self.root,
            &mut self.posture,
        );
    }

    /// Takes the offsets after the first frame, which is `step` lags long, and their rates from how they changed.
    fn start(&mut self, outgoing: &Movement, mover: &Active, step: f32, scratch: &mut Scratch) {
        let (offsets, old) = difference(outgoing, mover, scratch);
        for (offset, now) in self.offsets.iter_mut().zip(offsets) {
            let [before, value] = [offset.spring.value, now.spring.value];
            // Near half a turn, two scaled axes that point opposite ways are nearly the same.
            let turned = || channels::between(Quat::from_scaled_axis(before), Quat::from_scaled_axis(value));
            offset.spring =
                Spring { value, rate: if now.is_turn { turned() } else { value - before } / step };
        }
        self.old = old;
        for (foot, offset) in feet(mover.solver()).zip(&mut self.feet) {
            offset.start(foot, outgoing, mover, step);
        }
    }
}

/// From what `mover` shows to what `before` does, at rest; and the posture of `before`, spread in the mover's space.
fn difference(before: &Movement, mover: &Active, scratch: &mut Scratch) -> (Vec<Offset>, Posture) {
    let (solver, [from, to]) = (mover.solver(), [mover.root(), before.root()]);
    let at_rest = |value, is_turn| Offset { spring: Spring::at(value), is_turn };
    let mut offsets = vec![
        at_rest(to.position - from.position, false),
        at_rest(channels::between(from.rotation, to.rotation), true),
    ];
    let (mut old, mut new, mut values) = (mover.posture().clone(), mover.posture().clone(), Vec::new());
    channels::spread(solver, before.posture(), from.inverse() * to, &mut scratch.pose, &mut old);
    channels::spread(solver, mover.posture(), Frame::IDENTITY, &mut scratch.pose, &mut new);
    channels::each(solver.rig(), &mut old, |channel| values.push(channel.value()));
    let mut values = values.into_iter();
    channels::each(solver.rig(), &mut new, |channel| {
        offsets.extend(
            values.next().map(|old| at_rest(channel.gap_to(old), matches!(channel, Channel::Turn(_)))),
        );
    });
    (offsets, old)
}
