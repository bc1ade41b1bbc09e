//! What the rest of the body does while the legs walk: shoulders turn against the hips, arms swing, the head
//! stays level and the tail trails.

use glam::{Quat, Vec3};
use legwork_posture::Posture;
use legwork_skeleton::easing::ramp;
use legwork_skeleton::{ChainPart, LimbKind, NodeKind, Rig, RigChain};

use crate::CycleStyle;
use crate::idle::Stir;
use crate::math::{small_turn, wave};

/// How far out from straight down an arm hangs, in radians: on a slim body, and on the stoutest.
const HANGING: (f32, f32) = (0.13, 0.5);
/// What a hanging wrist keeps from the trunk's skin, in arm lengths.
const ARM_ROOM: f32 = 0.08;
/// The bend of an elbow at rest, in radians, and what it gains for each radian that its arm swings forwards.
const RESTING_ELBOW: f32 = 0.25;
const ELBOW_FOLLOW: f32 = 0.55;
/// A relaxed elbow never locks: its least bend, in radians.
const STRAIGHTEST_ELBOW: f32 = 0.1;
/// How far above the ground a long arm's fingers are kept, in leg lengths, which allows for the bob of a stride; and
/// the length of a forearm with its hand, in forearms, where there are no fingers to measure.
const KNUCKLES: f32 = 0.3;
const HAND: f32 = 1.6;
/// For each radian of elbow: how far back the upper arm is carried, which keeps the arm's weight under the
/// shoulder, and how far the forearm turns in across the body.
const ELBOW_BACK: f32 = 0.27;
const ELBOW_IN: f32 = 0.15;
/// And how far it is held out, so that the hand passes the hip.
const ELBOW_OUT: f32 = 0.1;
/// The curl of each joint of a finger that is modelled straight, in radians, and its gain for each radian of elbow.
const CURL: (f32, f32) = (0.2, 0.35);
/// The stoop for each unit of grade that it climbs, in radians, which brings its weight over the higher foot.
const CLIMBING_STOOP: f32 = 0.45;
/// The share of the look into a turn that the shoulders make.
const SHOULDERS_SHARE: f32 = 0.35;
/// The share of the trunk's pitch, turn and roll that a head undoes, to keep its gaze.
const STEADYING: f32 = 0.8;
/// The share of its rise that a galloper's neck gives up.
const GALLOPING_NECK: f32 = 0.6;
/// The bend of a tail that is modelled straight, in radians: the most, and for each of its lengths that it is above
/// the ground. It hangs by under a third of that height.
const TAIL_SAG: (f32, f32) = (0.7, 0.65);
/// In waves of that bend along it: it falls from the root, and its tip turns up.
const TAIL_WAVES: f32 = 0.7;
/// The share of the bend that streams out at a run.
const STREAMING: f32 = 0.6;

/// How a chain moves.
#[derive(Clone, Debug)]
enum Role {
    /// A spine that carries no leg.
    Torso,
    /// With the turns that hang its upper arm and its forearm straight down its side; and whether they do, since
    /// arms that rest held forwards, as a raptor's or a crab's do, are left there.
    /// An arm that would drag on the ground keeps at least so much bend, in radians.
    Arm { hanging: [Quat; 2], hangs: f32, least_bend: f32 },
    /// With the axis that it curls about.
    Finger(Vec3),
    /// With whether it is carried out ahead of the body, and not on top; and how far it rests above the level, in radians.
    Head { is_level: bool, rise: f32 },
    /// With how far it rests below the level, and how far its weight bends it, in radians.
    Tail { droop: f32, sag: f32 },
    /// It only goes with what it hangs from.
    Carried,
}

/// A chain that is no part of a leg, nor of the trunk that carries the legs.
#[derive(Clone, Debug)]
pub(crate) struct Appendage {
    chain: usize,
    /// The chain that it hangs from, and which joint of that.
    mount: (usize, usize),
    role: Role,
    /// 1 on the left, and -1 on the right.
    side: f32,
}

/// How the walk moves them now.
pub(crate) struct Cues<'a> {
    pub cycle: &'a CycleStyle,
    /// From -1 to 1: how far the front left leg is behind the right, and how much weight the front legs take.
    pub stride: f32,
    pub nod: f32,
    /// From 0 at rest to 1 under way.
    pub effort: f32,
    /// From 0 at a trot to 1 at a gallop.
    pub haste: f32,
    /// The turn of a tail now and a moment ago, and that of the hips from the carriage, as rotation vectors in body space.
    pub trailing: [Vec3; 2],
    pub tilt: Vec3,
    /// How far it looks into a turn, in radians.
    pub gaze: f32,
    /// The rise over the run of the ground ahead.
    pub grade: f32,
    pub stir: Stir,
    /// Whether its trunk bends along its way, which a head must follow.
    pub is_long: bool,
}

impl<'a> Cues<'a> {
    pub fn at_rest(cycle: &'a CycleStyle) -> Self {
        let (stride, nod, effort, haste, trailing, tilt, gaze, grade, stir, is_long) = Default::default();
        Self { cycle, stride, nod, effort, haste, trailing, tilt, gaze, grade, stir, is_long }
    }
}

impl Appendage {
    /// Each comes after the one that it hangs from.
    pub fn all_of(rig: &Rig) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        for (index, chain) in rig.chains().iter().enumerate().filter(|(_, it)| !rig.bears_weight(it.node)) {
            let holds = |(index, other): (usize, &RigChain)| {
                Some((index, other.joints.iter().position(|&joint| Some(joint) == chain.anchor)?))
            };
            let Some(mount) = rig.chains().iter().enumerate().find_map(holds) else { continue };
            let above = all.iter().find(|above| above.chain == mount.0);
            let side = above
                .filter(|it| matches!(it.role, Role::Arm { .. }))
                .map_or(chain.end().x.signum(), |it| it.side);
            let resting = (chain.end() - chain.points[0]).normalize_or(Vec3::NEG_Y);
            let role = match (rig.nodes()[chain.node].kind, above.map(|above| &above.role)) {
                _ if chain.part == ChainPart::Auxiliary => Role::Carried,
                (NodeKind::Spine, None) if resting.y > 0.5 => Role::Torso,
                (NodeKind::Limb(LimbKind::Arm), _) => arm(rig, chain, resting, side),
                (NodeKind::Limb(LimbKind::Head), _) => Role::Head {
                    is_level: !all.iter().any(Self::is_torso),
                    rise: libm::atan2f(resting.y, resting.z.abs()).max(0.0),
                },
                (NodeKind::Limb(LimbKind::Tail), _) => tail(chain, resting),
                (NodeKind::Effector, Some(&Role::Arm { hangs, .. })) if hangs > 0.5 => {
                    finger(chain, resting, side)
                }
                _ => Role::Carried,
            };
            all.push(Self { chain: index, mount, role, side });
        }
        all
    }

    /// The arms, and all that hangs from them.
    pub fn arms_of(rig: &Rig) -> Vec<Self> {
        let mut arms: Vec<Self> = Vec::new();
        for part in Self::all_of(rig) {
            if matches!(part.role, Role::Arm { .. }) || arms.iter().any(|arm| arm.chain == part.mount.0) {
                arms.push(part);
            }
        }
        arms
    }

    fn is_torso(&self) -> bool {
        matches!(self.role, Role::Torso)
    }

    /// Poses it on what it hangs from, which must have been posed.
    pub fn pose(&self, rig: &Rig, cues: &Cues, posture: &mut Posture) {
        let (cycle, stir) = (cues.cycle, &cues.stir);
        let carrier = &posture.turns[rig.chains()[self.mount.0].bones.clone()];
        let base = carrier.get(self.mount.1).copied().unwrap_or(posture.goals[self.mount.0].end);
        let (turns, end) =
            (&mut posture.turns[rig.chains()[self.chain].bones.clone()], &mut posture.goals[self.chain].end);
        let elbow = RESTING_ELBOW + (cycle.elbow - RESTING_ELBOW) * cues.effort;
        match self.role {
            Role::Torso => {
                // The shoulders stay level, and turn the other way from the hips.
                let twist = Vec3::new(
                    -stir.breath,
                    SHOULDERS_SHARE * cues.gaze - cues.stride * cycle.shoulder_turn,
                    0.0,
                ) - cues.tilt * Vec3::new(0.0, 1.0, 1.2);
                let stoop = Vec3::X * (cycle.stoop * cues.effort + CLIMBING_STOOP * cues.grade.max(0.0));
                spread(turns, end, |along| base * small_turn(twist * along + stoop * (0.6 + 0.4 * along)));
            }
            Role::Arm { hanging: [upper, lower], hangs, least_bend } => {
                let elbow = elbow.max(least_bend);
                let ahead = cues.stride * self.side * cycle.arm_swing;
                // An arm hangs plumb from shoulders that stoop.
                let swing = ahead + (cycle.stoop * cues.effort - ELBOW_BACK * elbow) * hangs + stir.breath;
                let bend = (elbow + ELBOW_FOLLOW * ahead * (1.0 - 0.35 * elbow)).max(least_bend);
                let bend = bend * (0.25 + 0.75 * hangs);
                let upper_arm = base
                    * small_turn(Vec3::new(
                        -swing,
                        0.0,
                        self.side * ELBOW_OUT * (elbow - RESTING_ELBOW) * hangs,
                    ));
                let inwards = small_turn(Vec3::Y * (-self.side * ELBOW_IN * bend));
                let half = small_turn(Vec3::NEG_X * (0.5 * bend));
                *end = upper_arm * inwards * half * half * lower;
                turns.fill(*end);
                turns.iter_mut().take(1).for_each(|turn| *turn = upper_arm * inwards * upper);
            }
            Role::Finger(axis) => {
                let curl = small_turn(axis * (CURL.0 + CURL.1 * elbow));
                *end = base;
                for turn in turns {
                    *end *= curl;
                    *turn = *end;
                }
            }
            Role::Head { is_level, rise } => {
                // A neck that is carried out ahead pitches with the trunk, and adds its nod to that.
                let tilt = if is_level { cues.tilt.with_x(0.0) } else { cues.tilt };
                let bend = if cues.is_long { Vec3::ZERO } else { base.xyz() * (2.0 * base.w.signum()) };
                let own = (tilt + bend) * -STEADYING + Vec3::Y * (stir.glance + cues.gaze);
                // The neck reaches out and nods, and the head at its end stays nearly level.
                let stretched = (GALLOPING_NECK * rise - cycle.neck_reach).max(0.0) * cues.haste;
                let reach =
                    if is_level { (cycle.neck_reach + stretched) * cues.effort - stir.breath } else { 0.0 };
                let nod = cues.nod * cycle.head_nod;
                spread(turns, end, |along| {
                    let dip = reach * (1.0 - along * along) + nod * (1.0 - 0.4 * along);
                    base * small_turn(own * along + Vec3::X * dip)
                });
            }
            Role::Tail { droop, sag } => {
                let lift = cycle.tail_lift * cues.effort;
                let [root, tip] = [0, 1].map(|end| cues.trailing[end] + Vec3::Y * stir.swish[end]);
                let half_bone = 0.5 / turns.len().max(1) as f32;
                spread(turns, end, |along| {
                    let bend = sag * (1.0 - STREAMING * lift) * wave(TAIL_WAVES * (along - half_bone));
                    // Its tip does what its root did a moment ago, so a wave runs down it.
                    let swing = root.lerp(tip, along) * along.sqrt();
                    base * small_turn(swing + Vec3::X * (droop * lift * along.sqrt() - bend))
                });
            }
            Role::Carried => {
                turns.fill(base);
                *end = base;
            }
        }
    }
}

/// Gives each bone the turn for its far end's share of the way along the chain.
fn spread(turns: &mut [Quat], end: &mut Quat, turn: impl Fn(f32) -> Quat) {
    let count = turns.len() as f32;
    turns.iter_mut().enumerate().for_each(|(bone, slot)| *slot = turn((bone + 1) as f32 / count));
    *end = turns.last().copied().unwrap_or_else(|| turn(1.0));
}

fn arm(rig: &Rig, chain: &RigChain, resting: Vec3, side: f32) -> Role {
    // It hangs further out where the trunk is wider than the shoulders.
    let girth = rig.draft().trunk.map_or(0.0, |skin| 0.5 * (skin.max.x - skin.min.x));
    let out = (girth - chain.points[0].x.abs()) / chain.length.max(f32::MIN_POSITIVE) + ARM_ROOM;
    let down = Vec3::new(side * out.clamp(HANGING.0, HANGING.1), -1.0, 0.0).normalize();
    let (lowered, hangs) = (Quat::from_rotation_arc(resting, down), ramp(0.6, 0.4, resting.z.abs()));
    let elbow = chain.points[1.min(chain.points.len() - 1)];
    // Each part is straightened too, so that an elbow bends by the style's angle however it was modelled.
    let hanging = [elbow - chain.points[0], chain.end() - elbow].map(|bone| {
        let straightened = Quat::from_rotation_arc(lowered * bone.normalize_or(resting), down) * lowered;
        Quat::IDENTITY.slerp(straightened, hangs)
    });
    let fingers = rig.chains().iter().filter(|finger| rig.nodes()[finger.node].parent == Some(chain.node));
    let reach =
        fingers.map(|finger| finger.end().distance(elbow)).fold(HAND * chain.end().distance(elbow), f32::max);
    let room = elbow.distance(chain.points[0]) * down.y + chain.points[0].y
        - KNUCKLES * rig.leg_length().unwrap_or(0.0);
    // The upper arm goes back as the elbow bends, which undoes some of the lift.
    let clearing = libm::acosf((room / reach.max(f32::MIN_POSITIVE)).clamp(0.0, 1.0)) / (1.0 - ELBOW_BACK);
    Role::Arm { hanging, hangs, least_bend: (clearing * hangs).max(STRAIGHTEST_ELBOW) }
}

/// A tail that rests straight and level was modelled so for rigging, and no animal carries it so.
fn tail(chain: &RigChain, resting: Vec3) -> Role {
    let (length, droop) = (chain.length.max(f32::MIN_POSITIVE), libm::atan2f(-resting.y, resting.z.abs()));
    let is_rod =
        ramp(0.96, 0.99, chain.end().distance(chain.points[0]) / length) * ramp(0.5, 0.2, droop.abs());
    let sag = (TAIL_SAG.1 * chain.end().y / length).clamp(0.0, TAIL_SAG.0);
    Role::Tail { droop: droop.max(0.0), sag: sag * is_rod * f32::from(chain.bones.len() > 2) }
}

/// A model's palms face down, or towards its thighs. A thumb points ahead, and a bent finger is posed already.
fn finger(chain: &RigChain, resting: Vec3, side: f32) -> Role {
    let is_straight = chain.end().distance(chain.points[0]) > 0.96 * chain.length;
    if is_straight && chain.bones.len() > 1 && resting.z.abs() < 0.4 {
        Role::Finger(Vec3::NEG_Z * side)
    } else {
        Role::Carried
    }
}
