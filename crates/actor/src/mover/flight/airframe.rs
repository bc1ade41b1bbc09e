//! A rig measured for flight, and the posture that it flies in.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{FloatExt, Quat, Vec3};
use legwork_posture::{Posture, Solver};
use legwork_skeleton::{Frame, LimbKind, NodeKind, Rig, RigChain};

use super::Attitude;

/// The skin is taken to lie this many times as far from the centre as the furthest joint.
const SKIN: f32 = 1.1;
/// Scale a standing leg's reach, and then move it back by a share of its length: in a hover, and at full pace.
const DANGLING: (Vec3, f32) = (Vec3::new(0.65, 0.9, 0.7), 0.05);
const TUCKED: (Vec3, f32) = (Vec3::new(0.45, 0.45, 0.5), 0.4);
/// Half a wing's stroke at its root and at its tip, in radians.
const ROOT_STROKE: f32 = 0.5;
const TIP_STROKE: f32 = 0.85;
/// The share of a beat by which the tip trails the root, so that the wing whips and is no plank.
const TIP_DELAY: f32 = 0.17;
/// Radians above level that the middle of the stroke lies.
const DIHEDRAL: f32 = 0.12;
/// Radians by which a wing's tip turns its leading edge into the stroke.
const FEATHERING: f32 = 0.2;
/// How far the body rises on a downstroke, in radii.
const BOB: f32 = 0.025;
/// The tip of a tail swings into a turn by this many radians for each of bank, and waves by so many.
const TAIL_STEER: f32 = 0.7;
const TAIL_WAVE: f32 = 0.15;

/// What moves a chain: the limb that it is part of, or hangs from.
#[derive(Clone, Debug)]
enum Duty {
    /// Holds the least and greatest reach.
    Leg(f32, f32),
    /// Holds the chain of its leg.
    Toe(usize),
    /// `side` is 1 on the left and -1 on the right; `raised` is the wing's angle above level at rest.
    Wing {
        side: f32,
        raised: f32,
    },
    Tail,
}

#[derive(Clone, Debug)]
struct Part {
    chain: usize,
    duty: Duty,
    first_bone: usize,
    /// For each bone, how far out along its limb it lies, from 0 to 1.
    shares: Vec<f32>,
}

/// What all the fliers of one rig share. The rig needs neither wings nor legs.
#[derive(Clone, Debug)]
pub struct Airframe {
    solver: Arc<Solver>,
    rest: Posture,
    parts: Vec<Part>,
    centre: Vec3,
    radius: f32,
    wing_length: Option<f32>,
}

impl Airframe {
    /// Measures the solver's rig.
    pub fn new(solver: Arc<Solver>) -> Self {
        let rig = solver.rig();
        let hips = rig.legs().iter().map(|leg| rig.chains()[leg.chain].points[0]);
        let centre = match hips.len() {
            0 => rig.skeleton().rest_position(rig.pelvis()),
            legs => hips.sum::<Vec3>() / legs as f32,
        };
        let points = rig.chains().iter().flat_map(|chain| &chain.points);
        let radius = SKIN * points.map(|point| point.distance(centre)).fold(1e-6, f32::max);
        let wings =
            (0..rig.nodes().len()).filter(|&node| rig.nodes()[node].kind == NodeKind::Limb(LimbKind::Wing));
        let wing_length = wings.filter_map(|node| limb_line(rig, node)).map(|(_, span)| span.length());
        Self {
            rest: Posture::rest(rig),
            parts: (0..rig.chains().len()).filter_map(|chain| Part::of(&solver, chain)).collect(),
            centre,
            radius,
            wing_length: wing_length.reduce(f32::max),
            solver: solver.clone(),
        }
    }

    /// The solver it was measured with.
    pub fn solver(&self) -> &Arc<Solver> {
        &self.solver
    }

    /// The radius of a ball around its hips that holds the whole body, in metres: the clearance it needs.
    pub fn radius(&self) -> f32 {
        self.radius
    }

    pub(super) fn centre(&self) -> Vec3 {
        self.centre
    }

    pub(super) fn wing_length(&self) -> Option<f32> {
        self.wing_length
    }

    /// The frame of the centre of the hips, for a body with this root and posture.
    pub(super) fn hips(&self, root: Frame, posture: &Posture) -> Frame {
        root * posture.pelvis * Frame::new(self.centre - self.rest.pelvis.position, Quat::IDENTITY)
    }

    pub(super) fn pose(&self, attitude: &Attitude, posture: &mut Posture) {
        let (effort, pace) = (attitude.effort.value, attitude.pace.value);
        let stroke = |delay: f32| libm::sincosf(TAU * (attitude.phase - delay));
        // A body with no wings only drifts.
        let bob = BOB * self.radius * effort * if self.wing_length.is_some() { 1.0 } else { 0.4 };
        posture.pelvis.position = self.rest.pelvis.position - Vec3::Y * bob * stroke(0.1).1;
        for part in &self.parts {
            match part.duty {
                Duty::Leg(least, greatest) => {
                    let (rest, goal) = (&self.rest.goals[part.chain], &mut posture.goals[part.chain]);
                    let reach = rest.reach * DANGLING.0.lerp(TUCKED.0, pace)
                        - Vec3::Z * DANGLING.1.lerp(TUCKED.1, pace);
                    let [from, to] = [rest.reach, reach].map(|reach| reach.normalize_or(Vec3::NEG_Y));
                    let swing = Quat::from_rotation_arc(from, to);
                    goal.reach = to * reach.length().max(least.lerp(greatest, 0.15)).min(greatest);
                    (goal.bend_normal, goal.end, goal.weight) = (swing * rest.bend_normal, swing, 1.0);
                    goal.contact = 0.0;
                }
                Duty::Toe(leg) => {
                    let foot = posture.goals[leg].end;
                    part.turn(posture, |_| foot);
                }
                Duty::Wing { side, raised } => part.turn(posture, |share| {
                    let (down, up) = stroke(TIP_DELAY * share);
                    let lift = DIHEDRAL - raised + effort * ROOT_STROKE.lerp(TIP_STROKE, share) * up;
                    Quat::from_rotation_x(FEATHERING * effort * share * down)
                        * Quat::from_rotation_z(side * lift)
                }),
                Duty::Tail => part.turn(posture, |share| {
                    Quat::from_rotation_y(-TAIL_STEER * attitude.bank.value * share)
                        * Quat::from_rotation_x(TAIL_WAVE * effort * share * stroke(0.4 * share).0)
                }),
            }
        }
    }
}

impl Part {
    fn of(solver: &Solver, index: usize) -> Option<Self> {
        let rig = solver.rig();
        let chain = &rig.chains()[index];
        let node = &rig.nodes()[chain.node];
        let limb = if node.kind == NodeKind::Effector { node.parent? } else { chain.node };
        let (root, span) = limb_line(rig, limb)?;
        let duty = match rig.nodes()[limb].kind {
            NodeKind::Limb(LimbKind::Leg) => match rig.legs().iter().find(|leg| leg.node == limb)?.chain {
                leg if leg == index => Duty::Leg(solver.reach_range(leg).0, solver.reach_range(leg).1),
                leg if limb != chain.node => Duty::Toe(leg),
                _ => return None,
            },
            // A collar stays with the body.
            NodeKind::Limb(LimbKind::Wing) if limb != chain.node || chain.points[0] == root => {
                let side = if span.x == 0.0 { root.x.signum() } else { span.x.signum() };
                Duty::Wing { side, raised: libm::atan2f(span.y, span.with_y(0.0).length()) }
            }
            NodeKind::Limb(LimbKind::Tail) => Duty::Tail,
            _ => return None,
        };
        // By distance along the limb's line, so that a wing's fingers keep with the arm beside them.
        let share = |bone: &[Vec3]| {
            ((bone[0].midpoint(bone[1]) - root).dot(span) / span.length_squared()).clamp(0.0, 1.0)
        };
        let shares = chain.points.windows(2).map(share).collect();
        Some(Self { chain: index, duty, first_bone: chain.bones.start, shares })
    }

    fn turn(&self, posture: &mut Posture, turn_at: impl Fn(f32) -> Quat) {
        for (turn, &share) in posture.turns[self.first_bone..].iter_mut().zip(&self.shares) {
            *turn = turn_at(share);
        }
        posture.goals[self.chain].end = turn_at(self.shares.last().copied().unwrap_or(1.0));
    }
}

/// Where a limb's extension starts at rest, and the way from there to its end. `None` if it has no length.
fn limb_line(rig: &Rig, node: usize) -> Option<(Vec3, Vec3)> {
    let chain: &RigChain = rig.chains().iter().rfind(|chain| chain.node == node)?;
    Some((chain.points[0], chain.end() - chain.points[0])).filter(|(_, span)| span.length_squared() > 0.0)
}
