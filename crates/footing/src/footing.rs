//! All the feet of a body together, and the pelvis that must let them reach.

use std::sync::Arc;

use glam::Vec3;
use legwork_ik::lanes::{Kernel, Lane, Rotation, Vector, WIDEST, decay, dispatch};
use legwork_posture::{Posture, Solver};
use legwork_skeleton::Frame;
use legwork_surface::Surface;

use crate::foot::Foot;
use crate::lanes::{Frames, Group, Job, arc};
use crate::pin::{self, Pin, Placed, Places};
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
    pub(crate) legs: Vec<Held>,
    /// How far the pelvis is lowered, in metres.
    pub(crate) drop: f32,
    /// How far the body has given way to its pins, along the ground in the world.
    sway: Vec3,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Held {
    pub pin: Pin,
    placed: Placed,
    hip: Vec3,
    /// The furthest the ankle may be from the hip in this frame.
    allowed: f32,
}

impl Pins {
    #[doc(hidden)]
    #[inline]
    pub fn prefetch(&self) {
        legwork_posture::prefetch(&*self.legs);
    }

    /// Says where each foot is to go, in place of its pin.
    pub(crate) fn place(&mut self, feet: impl ExactSizeIterator<Item = Placed>) {
        self.legs.resize_with(feet.len(), Held::default);
        self.legs.iter_mut().zip(feet).for_each(|(held, placed)| held.placed = placed);
    }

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
        let jobs = &mut [Job { pins, clearing: Default::default(), root, dt, posture }];
        Pinning { footing: self, ground: Some(ground), jobs }.run(0.0);
    }

    /// [`apply`](Self::apply) to one actor in each SIMD lane; or with no `ground`, the rest of a
    /// [`stride`](Self::stride). Each gets the same bits as alone.
    #[doc(hidden)]
    pub fn apply_batch(&self, ground: Option<Ground>, jobs: &mut [Job]) {
        dispatch(Pinning { footing: self, ground, jobs });
    }

    /// Takes each foot to where it has been placed, and lowers the pelvis until they reach.
    pub(crate) fn fit_alone(&self, job: Job) {
        Pinning { footing: self, ground: None, jobs: &mut [job] }.run(0.0);
    }

    /// With a ground to `pin` them to, feet go where their pins say, and otherwise where they have been placed.
    #[inline(always)]
    fn fit_group<L: Lane>(&self, group: &mut Group<L>, pin: Option<Ground>) {
        let (zero, root, up) = (group.zero, group.root, group.up);
        let body = (root.rotation * Rotation::gather(zero, |lane| group.job(lane).posture.pelvis.rotation))
            .normalize();
        let sway = Vector::gather(zero, |lane| group.job(lane).pins.sway);
        // `checked` is not finite if anything that went into it is not.
        let (mut needed, mut checked) = (zero, zero);
        for (leg, foot) in self.feet.iter().enumerate() {
            let goal = |lane: usize| &group.job(lane).posture.goals[foot.chain];
            let own = Vector::gather(zero, |lane| goal(lane).reach) * zero.splat(foot.length);
            let end = Rotation::gather(zero, |lane| goal(lane).end);
            let (contact, stretch) =
                (zero.gather(|lane| goal(lane).contact), zero.gather(|lane| goal(lane).stretch));
            checked = checked + (contact + end.w) * 0.0;
            let contact = contact.within(0.0, 1.0);
            let hip = root.position + root.rotation.rotate(self.hips(group, foot)) + sway;
            let ankle = if let Some(ground) = pin {
                let free = Frames { position: hip + body.rotate(own), rotation: body * end };
                let placed = pin::place(group, (leg, foot), (free, contact), ground);
                group.set_vectors(placed.ankle.position, |job| &mut job.pins.legs[leg].placed.ankle.position);
                group.set_rotations(placed.ankle.rotation, |job| {
                    &mut job.pins.legs[leg].placed.ankle.rotation
                });
                group.set_vectors(placed.ground, |job| &mut job.pins.legs[leg].placed.ground);
                group.set_vectors(placed.normal, |job| &mut job.pins.legs[leg].placed.normal);
                placed.ankle.position
            } else {
                Vector::gather(zero, |lane| group.held(lane, leg).placed.ankle.position)
            };

            let reach = ankle - hip;
            let longest = stretch * (LONGEST_REACH * self.solver.reach_range(foot.chain).1 * foot.length);
            let allowed = softened(own.length(), reach.length(), longest) + foot.play;
            let drop =
                -reach.dot(up) - (allowed * allowed - reach.reject(up).length_squared()).floored(0.0).sqrt();
            needed = (drop.min(zero.splat(DEEPEST_DROP * foot.length)) * contact.eased()).max(needed);
            checked = checked + reach.length_squared() * 0.0;
            group.set([hip.x, hip.y, hip.z, allowed], |job, [x, y, z, allowed]| {
                let held = &mut job.pins.legs[leg];
                (held.hip, held.allowed) = (Vec3::new(x, y, z), allowed);
            });
        }
        let mut checks = [0.0; WIDEST];
        checked.store(&mut checks);
        group.writes = checks.map(f32::is_finite);

        let drop = zero.gather(|lane| group.job(lane).pins.drop);
        let drop = needed + (drop - needed).floored(0.0) * decay(group.dt * RECOVERY.recip());
        let shift = root.rotation.conjugate().rotate(sway);
        group.set([shift.x, shift.y - drop, shift.z, drop], |job, [x, y, z, drop]| {
            job.posture.pelvis.position += Vec3::new(x, y, z);
            job.pins.drop = drop;
        });
        for (leg, foot) in self.feet.iter().enumerate() {
            self.reach(group, (leg, foot), body.conjugate(), up * drop);
        }
        for (job, is_finite) in group.jobs.iter_mut().zip(group.writes) {
            if !is_finite {
                job.pins.release();
            }
        }
    }

    /// The first point of a leg, in the actor's space.
    #[inline(always)]
    fn hips<L: Lane>(&self, group: &Group<L>, foot: &Foot) -> Vector<L> {
        let mut hips = [Vec3::ZERO; WIDEST];
        for (hip, job) in hips.iter_mut().zip(&*group.jobs) {
            *hip = self.solver.chain_root(job.posture, foot.chain);
        }
        Vector::gather(group.zero, |lane| hips[group.index(lane)])
    }

    /// Sets the goal of one leg, whose hip has `sunk`.
    #[inline(always)]
    fn reach<L: Lane>(
        &self,
        group: &mut Group<L>,
        (leg, foot): (usize, &Foot),
        into_body: Rotation<L>,
        sunk: Vector<L>,
    ) {
        let (zero, chain) = (group.zero, foot.chain);
        let Places { ankle, ground, normal } = Places::gather(zero, |lane| &group.held(lane, leg).placed);
        let [x, y, z, allowed] = zero.gather4(|lane| {
            let held = group.held(lane, leg);
            held.hip.extend(held.allowed).to_array()
        });
        let goal = |lane: usize| &group.job(lane).posture.goals[chain];
        let (own, own_end) =
            (Vector::gather(zero, |lane| goal(lane).reach), Rotation::gather(zero, |lane| goal(lane).end));
        let bend_normal = Vector::gather(zero, |lane| goal(lane).bend_normal);

        let mut reach =
            into_body.rotate((ankle.position - (Vector::new(x, y, z) - sunk)).clamp_length_max(allowed));
        if foot.play > 0.0 {
            let added = (reach.length() - own.length() * foot.length).within(-foot.play, foot.play);
            let slide = reach.normalize_or(Vector::splat(zero, Vec3::ZERO)) * added;
            let shift = Vector::gather(zero, |lane| goal(lane).shift) + slide;
            group.set_vectors(shift, |job| &mut job.posture.goals[chain].shift);
            reach = reach - slide;
        }
        let reach = reach * zero.splat(foot.length.recip());
        let swing = arc(own, reach);
        let end = if foot.sole.is_some() { into_body * ankle.rotation } else { swing * own_end };
        group.set([reach.x, reach.y, reach.z, zero], |job, [x, y, z, _]| {
            let goal = &mut job.posture.goals[chain];
            (goal.reach, goal.weight) = (Vec3::new(x, y, z), 1.0);
        });
        group.set_vectors(swing.rotate(bend_normal), |job| &mut job.posture.goals[chain].bend_normal);
        group.set_rotations(end, |job| &mut job.posture.goals[chain].end);
        let ankle = Frames { position: into_body.rotate(ankle.position - ground), rotation: end };
        foot.carry_toes(
            self.solver.rig(),
            end * own_end.conjugate(),
            (ankle, into_body.rotate(normal)),
            group,
        );
    }

    /// Moves the body part of the way that its planted feet pull it.
    #[inline(always)]
    fn give_way<L: Lane>(&self, group: &mut Group<L>) {
        let zero = group.zero;
        let sway = Vector::gather(zero, |lane| group.job(lane).pins.sway);
        let (mut pull, mut planted) = (Vector::splat(zero, Vec3::ZERO), zero);
        for (leg, foot) in self.feet.iter().enumerate() {
            let contact =
                zero.gather(|lane| group.job(lane).posture.goals[foot.chain].contact).within(0.0, 1.0);
            pull = pull + (Vector::gather(zero, |lane| group.held(lane, leg).pin.slide) + sway) * contact;
            planted = planted + contact;
        }
        let wanted = (pull * (zero.splat(GIVE) / planted.floored(1.0))).reject(group.up);
        let sway = wanted + (sway - wanted) * decay(group.dt * GIVE_LAG.recip());
        group.set_vectors(sway, |job| &mut job.pins.sway);
    }
}

struct Pinning<'a, 'b> {
    footing: &'a Footing,
    ground: Option<Ground<'a>>,
    jobs: &'a mut [Job<'b>],
}

impl Kernel for Pinning<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lane>(self, zero: L) {
        for job in &mut *self.jobs {
            job.pins.legs.resize_with(self.footing.feet.len(), Held::default);
        }
        for jobs in self.jobs.chunks_mut(L::WIDTH) {
            let group = &mut Group::new(zero, jobs);
            if self.ground.is_some() {
                self.footing.give_way(group);
            }
            self.footing.fit_group(group, self.ground);
        }
    }
}

/// The reach a leg may have when the clip gives it `own` and its pin wants `wanted`. What the clip
/// asks is always granted, for real walks are nearly straight-legged; what pinning adds tails off
/// towards `longest`, as a hyperbolic tangent.
#[inline(always)]
fn softened<L: Lane>(own: L, wanted: L, longest: L) -> L {
    let room = longest - own;
    let left = decay((wanted - own) / room * 2.0);
    L::select(wanted.greater(own) & room.above(0.0), own + room * ((-left + 1.0) / (left + 1.0)), own)
}
