//! Finds the swing that takes a limb out of the body.

use std::sync::Arc;

use glam::{Mat3, Quat, Vec3};
use legwork_model::{Model, skin_patches};
use legwork_posture::{Posture, Solver};
use legwork_skeleton::easing::ramp;
use legwork_skeleton::{Pose, Side};

use crate::ceiling::lowered;
use crate::limb::{Limb, MARGIN};
use crate::mass::Mass;
use crate::pair::holds;
use crate::shape::Shape;

/// Each step is continuous in the posture, so a fixed number of them is too. A test for having
/// converged would not be.
const STEPS: usize = 10;
/// Probes that lie together are turned away from a shape together, so many at a time.
const BUNCH: usize = 8;
/// A limb is moved by at most this many times as far as it is buried. A hand that grazes the front of
/// a hip would otherwise jump to its side.
const LEVERAGE: f32 = 3.0;
/// The share of its depth that a step takes a probe out by; with more, steps would overshoot.
const GAIN: f32 = 0.5;
/// In limb lengths: a probe nearer the swing's axis than this asks for no more than one this far from it.
const LEAST_LEVER: f32 = 0.4;
/// The cosines, between the swing and a shape's way out, over which a probe starts to count. A hand
/// between the knees is not driven through a thigh.
const HELPFUL: (f32, f32) = (-0.7, 0.3);
/// In limb lengths: a way out with less than this across the limb is followed less and less.
const UNSURE: f32 = 0.15;
/// In radians: a swing eases in over this much, and so gives back half of it, which the margin covers.
const EASE: f32 = 1.2 * MARGIN;

/// A ball round some levers' ends.
#[derive(Clone, Copy, Debug)]
struct Ball {
    centre: Vec3,
    radius: f32,
}

impl Ball {
    fn round(levers: &[Vec3]) -> Self {
        let centre = levers.iter().sum::<Vec3>() / levers.len() as f32;
        Self {
            centre,
            radius: levers.iter().map(|end| end.distance_squared(centre)).fold(0.0, f32::max).sqrt(),
        }
    }
}

/// The shapes of one character's body, and the limbs that stay out of them. Actors and threads share it.
#[derive(Clone, Debug)]
pub struct Clearance {
    solver: Arc<Solver>,
    masses: Vec<Mass>,
    limbs: Vec<Limb>,
    /// Each left limb with the right one of its row.
    pairs: Vec<[usize; 2]>,
}

/// Working memory for [`Clearance::apply`]. It carries nothing over, so one serves a whole thread.
#[derive(Clone, Debug, Default)]
pub struct Scratch {
    pose: Pose,
    /// From the shoulder to each probe, before any swing.
    levers: Vec<Vec3>,
    /// Round each [`BUNCH`] of those.
    balls: Vec<Ball>,
    /// One per limb.
    swings: Vec<Quat>,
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
        Self { limbs, pairs, masses: Mass::gather(rig, shapes), solver }
    }

    /// Whether [`apply`](Self::apply) never changes a posture.
    pub fn is_empty(&self) -> bool {
        self.masses.is_empty() || self.limbs.is_empty()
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
        let Scratch { pose, levers, balls, swings } = scratch;
        swings.clear();
        self.solver.solve(posture, pose);
        for limb in &self.limbs {
            let shoulder = pose.frames[limb.shoulder].position;
            let placed =
                limb.probes.iter().map(|probe| pose.frames[probe.joint].transform_point(probe.offset));
            levers.clear();
            levers.extend(placed.map(|point| point - shoulder));

            balls.clear();
            balls.extend(levers.chunks(BUNCH).map(Ball::round));

            let mut swing = Quat::IDENTITY;
            for mass in &self.masses {
                let mut turn = Self::swing_from(mass, limb, pose, (levers, balls));
                if turn != Quat::IDENTITY {
                    if let Some((up, arm)) = mass.up(pose).zip(limb.arm(pose)) {
                        let [upper, line] = arm.map(|way| (swing * way).normalize_or_zero());
                        turn = lowered(turn, upper, line, up);
                    }
                    levers.iter_mut().for_each(|lever| *lever = turn * *lever);
                    balls.iter_mut().for_each(|ball| ball.centre = turn * ball.centre);
                    swing = turn * swing;
                }
            }
            swings.push(swing);
        }
        let rig = self.solver.rig();
        for &pair in &self.pairs {
            let (arms, turns) = (pair.map(|limb| &self.limbs[limb]), pair.map(|limb| swings[limb]));
            if turns != [Quat::IDENTITY; 2]
                && let Some(up) = self.masses.last().and_then(|trunk| trunk.up(pose))
                && let Some(holds) = holds(arms, turns, pose, up)
            {
                for (limb, hold) in pair.into_iter().zip(holds) {
                    let swing = std::mem::replace(&mut swings[limb], Quat::IDENTITY);
                    self.limbs[limb].swing(rig, pose, swing, Some(hold), posture);
                }
            }
        }
        for (limb, &swing) in self.limbs.iter().zip(&*swings).filter(|(_, swing)| **swing != Quat::IDENTITY) {
            limb.swing(rig, pose, swing, None, posture);
        }
    }

    /// The turn about the shoulder that takes a limb out of one mass.
    ///
    /// Its axis depends on where the limb is, and not on what it touches. Following the shapes' faces
    /// would send a hand round one side of a thigh in one frame, and round the other in the next.
    fn swing_from(mass: &Mass, limb: &Limb, pose: &Pose, (levers, balls): (&[Vec3], &[Ball])) -> Quat {
        let shoulder = pose.frames[limb.shoulder].position;
        let whole = Ball::round(levers);
        let lever = whole.centre;
        let axis = lever.cross(mass.away(pose, shoulder, shoulder + lever)) / (lever.length() * limb.length);
        // A limb that points straight away has no axis, and must not spin as it passes through there.
        let (axis, sureness) = (axis.normalize_or_zero(), ramp(0.0, UNSURE, axis.length()));
        let (mut angle, mut most) = (0.0, None);
        for _ in 0..STEPS {
            let Some(asked) = asked_angle(&mass.shapes, limb, pose, levers, (whole, balls), axis, angle)
            else {
                break;
            };
            angle += GAIN * sureness * asked;
            most.get_or_insert(LEVERAGE * asked);
        }
        if let Some(most) = most.filter(|_| angle > 0.0) {
            // The lesser of the two, with the corner rounded.
            let excess = (angle / most) * (angle / most);
            let angle = angle / (1.0 + excess * excess).sqrt().sqrt();
            let eased = if angle < EASE { angle * angle / (2.0 * EASE) } else { angle - EASE / 2.0 };
            Quat::from_axis_angle(axis, eased)
        } else {
            Quat::IDENTITY
        }
    }
}

/// How much further than `angle` the buried probes ask the limb to swing; `None` if there are none. One ball
/// holds the `whole` of the levers, and one each bunch.
fn asked_angle(
    shapes: &[Shape],
    limb: &Limb,
    pose: &Pose,
    levers: &[Vec3],
    (whole, balls): (Ball, &[Ball]),
    axis: Vec3,
    angle: f32,
) -> Option<f32> {
    let (swing, mut asked, mut weights) = (Quat::from_scaled_axis(axis * angle), 0.0, 0.0);
    for shape in shapes {
        let frame = pose.frames[shape.joint];
        let shoulder = frame.inverse_transform_point(pose.frames[limb.shoulder].position);
        let (into_shape, axis) =
            (Mat3::from_quat(frame.rotation.conjugate() * swing), frame.rotation.conjugate() * axis);
        // No probe keeps a wider margin than this from the shape, and so from its box.
        let (extent, centre) = (shape.extent + MARGIN * limb.length, shape.centre - shoulder);
        let is_near = |ball: &Ball| {
            let gaps = (into_shape * ball.centre - centre).abs() - extent;
            gaps.max(Vec3::ZERO).length_squared() <= ball.radius * ball.radius
        };
        if !is_near(&whole) {
            continue;
        }
        let bunches = limb.probes.chunks(BUNCH).zip(levers.chunks(BUNCH)).zip(balls);
        let near = bunches.filter(|(_, ball)| is_near(ball));
        for (probe, &lever) in near.flat_map(|((probes, levers), _)| probes.iter().zip(levers)) {
            let lever = into_shape * lever;
            let point = shoulder + lever;
            if let Some(depth) = shape.depth(point, probe.allowed) {
                let course = axis.cross(lever);
                let course_length = course.length().max(LEAST_LEVER * limb.length);
                let helps = ramp(HELPFUL.0, HELPFUL.1, course.dot(shape.way_out(point)) / course_length);
                let own = helps * (depth - probe.allowed) / course_length;
                // Nearly the greatest, without the corner where one probe takes over from another.
                (asked, weights) = (asked + own * own * own, weights + own * own);
            }
        }
    }
    (weights > 0.0).then(|| asked / weights)
}
