//! Small bodies and clips to replay.

use glam::{Affine3A, Quat, Vec3};
use legwork_motion::{ConvertSettings, Mapping, MappingFile, Motion, Replay, TextError, Wrap};
use legwork_posture::{Posture, Solver};
use legwork_skeleton::*;

pub const RATE: f32 = 60.0;
pub const ANKLE_HEIGHT: f32 = 0.08;

#[derive(Clone, Copy)]
pub struct Build {
    pub thigh: f32,
    pub shin: f32,
    pub forearm: f32,
    /// How far the arms rest below level, in degrees.
    pub droop: f32,
    /// How far every joint's axes are rolled, in degrees.
    pub roll: f32,
    pub spine: usize,
    pub arm_pairs: usize,
    pub leg_pairs: usize,
    /// Three bones in a zigzag instead of two.
    pub hock: bool,
}

pub const PLAIN: Build = Build {
    thigh: 0.45,
    shin: 0.45,
    forearm: 0.3,
    droop: 0.0,
    roll: 0.0,
    spine: 3,
    arm_pairs: 1,
    leg_pairs: 1,
    hock: false,
};

impl Build {
    pub fn rig(self) -> Rig {
        let axes = Quat::from_rotation_y(self.roll.to_radians());
        let (mut joints, mut places): (Vec<Joint>, Vec<Vec3>) = Default::default();
        let mut row = |name: &str, mut parent: Option<usize>, steps: &[Vec3]| -> Vec<usize> {
            let add = |(index, &step): (usize, &Vec3)| {
                let rest = match parent {
                    None => Frame::new(step, axes).into(),
                    Some(_) => Transform::from_translation(axes.conjugate() * step),
                };
                places.push(parent.map_or(step, |parent| places[parent] + step));
                joints.push(Joint::new(format!("{name}{index}"), parent, rest));
                *parent.insert(joints.len() - 1)
            };
            steps.iter().enumerate().map(add).collect()
        };
        let mut draft = RigDraft::default();
        let root = row("root", None, &[Vec3::ZERO]);
        let hips = row("hips", Some(root[0]), &[Vec3::Y * (self.thigh + self.shin + ANKLE_HEIGHT)]);
        let pelvis = draft.add(Node::new("pelvis", NodeKind::Pelvis, None, hips.clone()));
        let back = row("back", Some(hips[0]), &vec![Vec3::Y * 0.5 / self.spine as f32; self.spine]);
        let chest = back.last().copied();
        let spine = draft.add(Node::new("spine", NodeKind::Spine, Some(pelvis), back));
        for (name, side, x) in [("left", Side::Left, 1.0), ("right", Side::Right, -1.0)] {
            let mut limb = |name: String, kind, parent, joints| {
                let node = draft.add(Node::new(name, kind, Some(parent), joints));
                draft.nodes[node].side = side;
                node
            };
            for pair in 0..self.arm_pairs {
                let (name, (sine, cosine)) =
                    (format!("{name}_arm{pair}"), libm::sincosf(self.droop.to_radians()));
                let (out, shoulder) =
                    (Vec3::new(x * cosine, -sine, 0.0), Vec3::new(0.2 * x, -0.2 * pair as f32, 0.0));
                let arm = row(&name, chest, &[shoulder, out * 0.3, out * self.forearm]);
                let finger = row(&format!("{name}_finger"), Some(arm[2]), &[out * 0.1, out * 0.05]);
                row(&format!("{name}_socket"), Some(arm[2]), &[out * 0.05]);
                let arm = limb(name.clone(), NodeKind::Limb(LimbKind::Arm), spine, arm);
                limb(format!("{name}_finger"), NodeKind::Effector, arm, finger);
            }
            for pair in 0..self.leg_pairs {
                let (name, hip) = (format!("{name}_leg{pair}"), Vec3::new(0.1 * x, 0.0, -0.6 * pair as f32));
                let (thigh, shin, kink) = (Vec3::NEG_Y * self.thigh, Vec3::NEG_Y * self.shin, Vec3::Z * 0.2);
                let zigzag = vec![hip, thigh + kink, shin / 2.0 - kink * 2.0, shin / 2.0 + kink];
                let leg = row(&name, Some(hips[0]), &if self.hock { zigzag } else { vec![hip, thigh, shin] });
                limb(name, NodeKind::Limb(LimbKind::Leg), pelvis, leg);
            }
        }
        for node in draft.nodes.iter_mut().filter(|node| node.kind == NodeKind::Limb(LimbKind::Leg)) {
            let under = places[*node.extension.joints.last().unwrap()].with_y(0.0);
            node.foot = Some(Foot::flat(under, under - Vec3::Z * 0.05, under + Vec3::Z * 0.15));
        }
        Rig::new(Skeleton::new(joints).unwrap(), draft).unwrap()
    }
}

pub fn joint(rig: &Rig, name: &str) -> usize {
    rig.skeleton().named(name).next().unwrap()
}

/// A clip of a body with unrolled axes: `edit` sets the transforms at each time.
pub fn keyed(rig: &Rig, seconds: f32, edit: impl Fn(f32, &mut [Transform])) -> Clip {
    let frame = |frame: usize| {
        let mut locals = rig.skeleton().rest_locals();
        edit(frame as f32 / RATE, &mut locals);
        locals
    };
    let frames: Vec<_> = (0..=(seconds * RATE).round() as usize).map(frame).collect();
    Clip::from_frames("test", rig.skeleton(), RATE, &frames)
}

/// The share of a one-second stride that each foot is down; the left lands at time 0.
pub const DUTY: f32 = 0.6;

/// Poses the plain body in a walk of 1 m a second, on the spot.
pub fn stride(rig: &Rig, time: f32, locals: &mut [Transform]) {
    const HIP_ABOVE_ANKLE: f32 = 0.82;
    let wave = |phase: f32| libm::sinf(std::f32::consts::TAU * phase);
    locals[rig.pelvis()].translation.y = HIP_ABOVE_ANKLE + ANKLE_HEIGHT;
    locals[joint(rig, "back1")].rotation = Quat::from_rotation_y(0.2 * wave(time));
    for (side, lag, x) in [("left", 0.0, 1.0), ("right", 0.5, -1.0)] {
        let phase = (time + lag).fract();
        let swing = ((phase - DUTY) / (1.0 - DUTY)).max(0.0);
        let ahead = DUTY / 2.0 - phase + swing * swing * (3.0 - 2.0 * swing);
        let below = HIP_ABOVE_ANKLE - 0.12 * wave(swing / 2.0);
        let (lean, fold) = (libm::atan2f(-ahead, below), libm::acosf(libm::hypotf(ahead, below) / 0.9));
        let mut turn = |name: &str, turn| locals[joint(rig, &format!("{side}_{name}"))].rotation = turn;
        turn("leg00", Quat::from_rotation_x(lean - fold));
        turn("leg01", Quat::from_rotation_x(2.0 * fold));
        turn("leg02", Quat::from_rotation_x(-lean - fold));
        turn("arm00", Quat::from_rotation_x(0.5 * wave(phase)) * Quat::from_rotation_z(-1.3 * x));
        turn("arm01", Quat::from_rotation_y(-x * (0.7 + 0.3 * wave(phase))));
        turn("arm0_finger0", Quat::from_rotation_z(-0.8 * x));
    }
}

pub fn walk(rig: &Rig, seconds: f32) -> Clip {
    keyed(rig, seconds, |time, locals| {
        stride(rig, time, locals);
        locals[rig.pelvis()].translation.z = time;
    })
}

pub fn convert(rig: &Rig, clip: &Clip) -> Motion {
    Motion::convert(rig, clip, &ConvertSettings::default()).unwrap()
}

pub fn bind(motion: &Motion, rig: &Rig) -> Replay {
    Replay::bind(motion, &Solver::new(rig), &Mapping::automatic(motion, rig)).unwrap()
}

/// The replayed pose, in the clip's own space.
pub fn played(replay: &Replay, rig: &Rig, time: f32) -> Pose {
    let (mut posture, mut pose) = (Posture::rest(rig), Pose::rest(rig.skeleton()));
    replay.sample(time.into(), Wrap::Hold, &mut posture);
    Solver::new(rig).solve(&posture, &mut pose);
    let root = replay.start() * replay.travel(0.0, time.into(), Wrap::Hold);
    pose.frames.iter_mut().for_each(|frame| *frame = root * *frame);
    pose
}

pub fn original(clip: &Clip, rig: &Rig, time: f32) -> Pose {
    let (mut locals, mut matrices): (_, Vec<Affine3A>) = Default::default();
    clip.sample(rig.skeleton(), time, &mut locals);
    rig.skeleton().model_matrices(&locals, &mut matrices);
    Pose::from_matrices(rig.skeleton(), &matrices)
}

pub fn between(rig: &Rig, pose: &Pose, from: &str, to: &str) -> Vec3 {
    pose.frames[joint(rig, to)].position - pose.frames[joint(rig, from)].position
}

pub fn degrees_apart(a: Quat, b: Quat) -> f32 {
    2.0 * libm::asinf((a * b.conjugate()).xyz().length().min(1.0)).to_degrees()
}

/// Every sixth frame of the first second.
pub fn moments() -> impl Iterator<Item = f32> {
    (0..=10).map(|tenth| tenth as f32 / 10.0)
}

pub fn node(rig: &Rig, name: &str) -> usize {
    rig.node_named(name).unwrap()
}

pub fn place(rig: &Rig, pose: &Pose, name: &str) -> Vec3 {
    pose.frames[joint(rig, name)].position
}

/// The automatic mapping, changed by the lines of a mapping file.
pub fn mapped(motion: &Motion, rig: &Rig, lines: &str) -> Mapping {
    MappingFile::parse(&format!("format = 1\n{lines}")).unwrap().resolve(motion, rig).unwrap()
}

pub fn bind_with(motion: &Motion, rig: &Rig, lines: &str) -> Replay {
    Replay::bind(motion, &Solver::new(rig), &mapped(motion, rig, lines)).unwrap()
}

/// Checks that `error` is one fault, on this line, with these words in its cause or its fix.
#[track_caller]
pub fn assert_fault(error: &TextError, line: usize, words: &str) {
    let [fault] = error.diagnostics() else { panic!("expected one fault:\n{error}") };
    let says = fault.cause().contains(words) || fault.help().is_some_and(|help| help.contains(words));
    assert!(fault.span().line() == line && says, "{error}");
}

/// `rig` with changes to its joints and its draft.
pub fn edited(rig: &Rig, edit: impl FnOnce(&mut Vec<Joint>, &mut RigDraft)) -> Rig {
    let (mut joints, mut draft) = (rig.skeleton().joints().to_vec(), rig.draft().clone());
    edit(&mut joints, &mut draft);
    Rig::new(Skeleton::new(joints).unwrap(), draft).unwrap()
}
