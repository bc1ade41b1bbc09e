//! Finds the swing that takes a limb out of the body.

use std::sync::Arc;

use glam::Quat;
use legwork_ik::lanes::{Kernel, Lane, WIDEST, dispatch};
use legwork_model::{Model, skin_patches};
use legwork_posture::{Posture, Solver};
use legwork_skeleton::easing::ramp;
use legwork_skeleton::{Pose, Side};

use crate::burial::{Levers, Posed};
use crate::ceiling::lowered;
use crate::limb::{Limb, MARGIN};
use crate::mass::{Body, Mass};
use crate::pair::holds;
use crate::shape::Shape;

/// Each step is continuous in the posture, so a fixed number of them is too. A test for having
/// converged would not be.
const STEPS: usize = 5;
/// A limb is moved by at most this many times as far as it is buried. A hand that grazes the front of
/// a hip would otherwise jump to its side.
const LEVERAGE: f32 = 3.0;
/// The share of its depth that a step takes a probe out by; with more, steps would overshoot.
const GAIN: f32 = 0.85;
/// In limb lengths: a way out with less than this across the limb is followed less and less.
const UNSURE: f32 = 0.15;
/// In radians: a swing eases in over this much, and so gives back half of it, which the margin covers.
const EASE: f32 = 1.2 * MARGIN;

/// The shapes of one character's body, and the limbs that stay out of them. Actors and threads share it.
#[derive(Clone, Debug)]
pub struct Clearance {
    solver: Arc<Solver>,
    body: Body,
    limbs: Vec<Limb>,
    /// Each left limb with the right one of its row.
    pairs: Vec<[usize; 2]>,
}

/// Working memory for [`Clearance::apply`]. It carries nothing over, so one serves a whole thread.
#[derive(Clone, Debug, Default)]
pub struct Scratch {
    pose: Pose,
    solving: legwork_posture::Scratch,
    work: Work,
}

#[derive(Clone, Debug, Default)]
struct Work {
    posed: Posed,
    /// Before the swing that is being found, and after as much of it as has been.
    levers: [Levers; 2],
    /// One per limb.
    swings: Vec<Quat>,
    /// The limbs that have been moved.
    swung: Vec<usize>,
}

impl Clearance {
    /// Fits shapes to `model`'s resting skin. With no mesh, or no arms or wings, there is nothing to do.
    ///
    /// # Panics
    /// If the model's skeleton is not that of the solver's rig, or the model fails [`Model::check`].
    pub fn fit(solver: Arc<Solver>, model: &Model) -> Self {
        let rig = solver.rig();
        assert_eq!(model.skeleton.len(), rig.skeleton().len(), "the model is of another skeleton");
        let patches = skin_patches(rig, model);
        let shapes: Vec<Shape> = patches.iter().filter_map(|patch| Shape::fit(rig, patch)).collect();
        let limbs = (0..rig.chains().len()).filter_map(|chain| Limb::fit(rig, chain, &patches, &shapes));
        let limbs: Vec<Limb> = limbs.collect();
        let on = |side: Side| limbs.iter().enumerate().filter(move |(_, limb)| limb.side == side);
        let pairs = on(Side::Left).zip(on(Side::Right)).map(|(left, right)| [left.0, right.0]).collect();
        Self { limbs, pairs, body: Body::gather(rig, shapes), solver }
    }

    /// Whether [`apply`](Self::apply) never changes a posture.
    pub fn is_empty(&self) -> bool {
        self.body.masses.is_empty() || self.limbs.is_empty()
    }

    /// Swings each arm and wing of `posture` out of the body. Call it after whatever moves the legs.
    /// It allocates nothing once `scratch` has served this rig.
    ///
    /// # Panics
    /// If the posture is of another rig.
    pub fn apply(&self, posture: &mut Posture, scratch: &mut Scratch) {
        if self.is_empty() {
            return;
        }
        self.solver.solve(posture, &mut scratch.pose);
        self.clear(&scratch.pose, posture, &mut scratch.work);
    }

    /// [`apply`](Self::apply) to each posture, and then [`Solver::solve`] into its pose. It gives the same bits, and is
    /// quicker: they are solved together and once, but for the limbs that swing.
    pub fn solve_batch<'a>(
        &self,
        jobs: impl IntoIterator<Item = (&'a mut Posture, &'a mut Pose)>,
        scratch: &mut Scratch,
    ) {
        let mut jobs = jobs.into_iter().peekable();
        while jobs.peek().is_some() {
            let mut group: [_; WIDEST] = std::array::from_fn(|_| jobs.next());
            let each = group.iter_mut().flatten().map(|(posture, pose)| (&**posture, &mut **pose));
            self.solver.solve_batch(&mut scratch.solving, each);
            for (posture, pose) in group.into_iter().flatten().filter(|_| !self.is_empty()) {
                self.clear(pose, posture, &mut scratch.work);
                for &limb in &scratch.work.swung {
                    self.solver.solve_again(posture, &self.limbs[limb].chains, pose);
                }
            }
        }
    }

    /// `posture` solves to `pose`, until this returns.
    fn clear(&self, pose: &Pose, posture: &mut Posture, work: &mut Work) {
        dispatch(Swings { clearance: self, pose, work });
        let Work { swings, swung, .. } = work;
        swung.clear();
        swung.reserve(self.limbs.len());
        let rig = self.solver.rig();
        for &pair in &self.pairs {
            let (arms, turns) = (pair.map(|limb| &self.limbs[limb]), pair.map(|limb| swings[limb]));
            if turns != [Quat::IDENTITY; 2]
                && let Some(up) = self.body.masses.last().and_then(|trunk| trunk.up(pose))
                && let Some(holds) = holds(arms, turns, pose, up)
            {
                for (limb, hold) in pair.into_iter().zip(holds) {
                    let swing = std::mem::replace(&mut swings[limb], Quat::IDENTITY);
                    self.limbs[limb].swing(rig, pose, swing, Some(hold), posture);
                    swung.push(limb);
                }
            }
        }
        for (limb, &swing) in swings.iter().enumerate().filter(|(_, swing)| **swing != Quat::IDENTITY) {
            self.limbs[limb].swing(rig, pose, swing, None, posture);
            swung.push(limb);
        }
    }
}

/// Finds each limb's swing.
struct Swings<'a> {
    clearance: &'a Clearance,
    pose: &'a Pose,
    work: &'a mut Work,
}

impl Kernel for Swings<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lane>(self, zero: L) {
        let (Clearance { body, limbs, .. }, Work { posed, levers, swings, .. }, pose) =
            (self.clearance, self.work, self.pose);
        posed.place(zero, body, pose);
        swings.clear();
        for limb in limbs {
            levers[0].place(zero, limb, pose);
            let (mut swing, ranges) = (Quat::IDENTITY, levers[0].ranges(zero, limb));
            let (shoulder, mut has_moved) = (pose.frames[limb.shoulder].position, true);
            for mass in &body.masses {
                if has_moved {
                    posed.find_gaps(zero, body, (limb, shoulder), (&levers[0], &ranges));
                }
                let mut turn = swing_from(zero, (body, mass, posed), limb, pose, levers);
                has_moved = turn != Quat::IDENTITY;
                if has_moved {
                    if let Some((up, arm)) = mass.up(pose).zip(limb.arm(pose)) {
                        let [upper, line] = arm.map(|way| (swing * way).normalize_or_zero());
                        turn = lowered(turn, upper, line, up);
                    }
                    let [before, after] = &mut *levers;
                    after.turn_from(zero, before, turn);
                    std::mem::swap(before, after);
                    swing = turn * swing;
                }
            }
            swings.push(swing);
        }
    }
}

/// The turn about the shoulder that takes a limb out of one mass.
///
/// Its axis depends on where the limb is, and not on what it touches. Following the shapes' faces
/// would send a hand round one side of a thigh in one frame, and round the other in the next.
#[inline(always)]
fn swing_from<L: Lane>(
    zero: L,
    (body, mass, posed): (&Body, &Mass, &mut Posed),
    limb: &Limb,
    pose: &Pose,
    [levers, swung]: &mut [Levers; 2],
) -> Quat {
    let shoulder = pose.frames[limb.shoulder].position;
    if posed.asked_angle(zero, (body, mass), (limb, levers, 0.0), None).is_none() {
        return Quat::IDENTITY;
    }
    let lever = levers.mean(zero, limb);
    let axis = lever.cross(mass.away(pose, shoulder, shoulder + lever)) / (lever.length() * limb.length);
    // A limb that points straight away has no axis, and must not spin as it passes through there.
    let (axis, sureness) = (axis.normalize_or_zero(), ramp(0.0, UNSURE, axis.length()));
    let (mut angle, mut most, longest) = (0.0, None, levers.longest(zero, limb));
    for step in 0..STEPS {
        if step > 0 {
            swung.turn_from(zero, levers, Quat::from_scaled_axis(axis * angle));
        }
        let levers = if step > 0 { &*swung } else { &*levers };
        let Some(asked) = posed.asked_angle(zero, (body, mass), (limb, levers, angle * longest), Some(axis))
        else {
            break;
        };
        angle += GAIN * sureness * asked;
        most.get_or_insert(LEVERAGE * asked);
    }
    let Some(most) = most.filter(|_| angle > 0.0) else { return Quat::IDENTITY };
    // The lesser of the two, with the corner rounded.
    let excess = (angle / most) * (angle / most);
    let angle = angle / (1.0 + excess * excess).sqrt().sqrt();
    let eased = if angle < EASE { angle * angle / (2.0 * EASE) } else { angle - EASE / 2.0 };
    Quat::from_axis_angle(axis, eased)
}
