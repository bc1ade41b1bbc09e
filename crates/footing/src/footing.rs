//! All the feet of a body together, and the pelvis that must let them reach.

use std::sync::Arc;

use glam::Vec3;
use legwork_posture::{Posture, Solver};
use legwork_skeleton::Frame;
use legwork_skeleton::easing::eased;
use legwork_surface::Surface;

use crate::foot::{Foot, arc};
use crate::pin::{Pin, Placed};
use crate::swing::posed;

/// In leg lengths: the furthest the pelvis sinks for a foot. Beyond it the foot slides instead.
pub(crate) const DEEPEST_DROP: f32 = 0.3;
/// In seconds: the time constant with which the pelvis comes back up; short beside a step.
const RECOVERY: f32 = 0.12;
/// The share of its greatest reach that pinning may take a leg to. A knee snaps in the last half percent.
const LONGEST_REACH: f32 = 0.995;

/// The share of its planted feet's pull that the body gives way to. Wide hips that turn over a foot
/// must swing round it; giving way fully would let the body wander from its path.
const GIVE: f32 = 0.6;
/// In seconds: the time constant of giving way. Slower than foot noise, quicker than a turn.
const GIVE_LAG: f32 = 0.15;

/// What feet stand on.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Ground<'a> {
    /// The plane y = 0 of the actor's own space.
    Flat,
    /// A level, in the space the actor's root is in. Where it has nothing near, the flat plane stands in.
    Surface(&'a dyn Surface),
}

impl std::fmt::Debug for Ground<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Flat => out.write_str("Flat"),
            Self::Surface(_) => out.debug_tuple("Surface").finish_non_exhaustive(),
        }
    }
}

/// What pinning remembers of one actor.
#[derive(Clone, Debug, Default)]
pub struct Pins {
    legs: Vec<Held>,
    /// How far the pelvis is lowered, in metres.
    pub(crate) drop: f32,
    /// How far the body has given way to its pins, along the ground in the world.
    sway: Vec3,
}

#[derive(Clone, Debug, Default)]
struct Held {
    pin: Pin,
    placed: Placed,
    hip: Vec3,
    /// The furthest the ankle may be from the hip in this frame.
    allowed: f32,
}

impl Pins {
    /// Lets go of every foot at once, as after a teleport.
    pub fn release(&mut self) {
        self.legs.clear();
        (self.drop, self.sway) = (0.0, Vec3::ZERO);
    }
}

/// The feet of one rig. It keeps no history.
#[derive(Clone, Debug)]
pub struct Footing {
    pub(crate) solver: Arc<Solver>,
    pub(crate) feet: Vec<Foot>,
}

impl Footing {
    /// Measures the feet of the solver's rig.
    pub fn new(solver: Arc<Solver>) -> Self {
        let rig = solver.rig();
        let feet =
            rig.legs().iter().map(|leg| Foot::new(rig, leg)).filter(|foot| foot.length > 0.0).collect();
        Self { solver, feet }
    }

    /// The same, with feet that come to rest where `posture` has them, and not where the rig does.
    #[must_use]
    pub fn standing_as(mut self, posture: &Posture) -> Self {
        for foot in &mut self.feet {
            let (print, _) = posed(&self.solver, foot, posture);
            foot.stand = Frame::new(print.position.with_y(0.0), print.rotation);
        }
        self
    }

    /// Edits the legs, toes and pelvis of `posture` for an actor whose root is now at `root`, `dt`
    /// seconds after the last call. Each leg's goal must hold its reach and contact, as a replay's does.
    ///
    /// Only the first call with these `pins` allocates. A frame that is not finite is left as it is,
    /// and lets go of the pins.
    ///
    /// # Panics
    /// If the posture is of another rig, with fewer chains or bones.
    pub fn apply(&self, pins: &mut Pins, root: Frame, ground: Ground, dt: f32, posture: &mut Posture) {
        let dt = dt.max(0.0);
        self.give_way(pins, root.rotation * Vec3::Y, dt, posture);
        self.fit(pins, root, dt, posture, |leg, pin, (free, contact)| {
            pin.place(&self.feet[leg], free, contact, root, ground, dt)
        });
    }

    /// Takes each foot to where `place` says, given the clip's own ankle and contact, and lowers the
    /// pelvis until they reach.
    pub(crate) fn fit(
        &self,
        pins: &mut Pins,
        root: Frame,
        dt: f32,
        posture: &mut Posture,
        place: impl Fn(usize, &mut Pin, (Frame, f32)) -> Placed,
    ) {
        pins.legs.resize_with(self.feet.len(), Held::default);
        let (up, body) = (root.rotation * Vec3::Y, (root.rotation * posture.pelvis.rotation).normalize());
        let mut needed: f32 = 0.0;
        for (leg, (foot, held)) in self.feet.iter().zip(&mut pins.legs).enumerate() {
            let goal = posture.goals[foot.chain];
            let contact = goal.contact.clamp(0.0, 1.0);
            held.hip = root.transform_point(self.solver.chain_root(posture, foot.chain)) + pins.sway;
            let free = Frame::new(held.hip + body * goal.reach * foot.length, body * goal.end);
            held.placed = place(leg, &mut held.pin, (free, contact));

            let reach = held.placed.ankle.position - held.hip;
            let longest = LONGEST_REACH * self.solver.reach_range(foot.chain).1 * goal.stretch * foot.length;
            held.allowed = softened(goal.reach.length() * foot.length, reach.length(), longest);
            held.allowed += foot.play;
            let (below, aside) = (-reach.dot(up), reach.reject_from_normalized(up).length_squared());
            let drop = below - (held.allowed * held.allowed - aside).max(0.0).sqrt();
            needed = needed.max(drop.min(DEEPEST_DROP * foot.length) * eased(contact));
        }
        if !pins.legs.iter().all(|held| held.placed.ankle.position.is_finite()) {
            return pins.release();
        }
        pins.drop = needed + (pins.drop - needed).max(0.0) * libm::expf(-dt / RECOVERY);
        posture.pelvis.position += root.rotation.conjugate() * pins.sway - Vec3::Y * pins.drop;

        let into_body = body.conjugate();
        for (foot, held) in self.feet.iter().zip(&pins.legs) {
            let Placed { ankle, ground, normal } = held.placed;
            let reach = (ankle.position - (held.hip - up * pins.drop)).clamp_length_max(held.allowed);
            let goal = &mut posture.goals[foot.chain];
            let added = reach.length() - goal.reach.length() * foot.length;
            let slide = reach.normalize_or_zero() * added.max(-foot.play).min(foot.play);
            goal.shift += into_body * slide;
            let reach = into_body * (reach - slide) / foot.length;
            let swing = arc(goal.reach, reach);
            let end = if foot.sole.is_some() { into_body * ankle.rotation } else { swing * goal.end };
            let change = end * goal.end.conjugate();
            (goal.reach, goal.bend_normal, goal.end, goal.weight) =
                (reach, swing * goal.bend_normal, end, 1.0);
            let ankle = Frame::new(into_body * (ankle.position - ground), end);
            foot.carry_toes(self.solver.rig(), change, ankle, into_body * normal, posture);
        }
    }

    /// Moves the body part of the way that its planted feet pull it.
    fn give_way(&self, pins: &mut Pins, up: Vec3, dt: f32, posture: &Posture) {
        let (mut pull, mut planted) = (Vec3::ZERO, 0.0);
        for (foot, held) in self.feet.iter().zip(&pins.legs) {
            let contact = posture.goals[foot.chain].contact.clamp(0.0, 1.0);
            pull += (held.pin.slide() + pins.sway) * contact;
            planted += contact;
        }
        let wanted = (GIVE * pull / planted.max(1.0)).reject_from_normalized(up);
        pins.sway = wanted.lerp(pins.sway, libm::expf(-dt / GIVE_LAG));
    }
}

/// The reach a leg may have when the clip gives it `own` and its pin wants `wanted`. What the clip
/// asks is always granted, for real walks are nearly straight-legged; what pinning adds tails off
/// towards `longest`.
fn softened(own: f32, wanted: f32, longest: f32) -> f32 {
    let room = longest - own;
    if wanted <= own || room <= 0.0 { own } else { own + room * libm::tanhf((wanted - own) / room) }
}
