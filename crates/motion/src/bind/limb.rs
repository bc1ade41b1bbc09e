//! Legs, arms and wings: a shape, corrected until it meets the source's goal.

use glam::{Quat, Vec3};
use legwork_posture::Goal;
use legwork_skeleton::easing::ramp;
use legwork_skeleton::{Rig, RigChain};

use super::stance::{Likeness, Stance};
use super::{Body, fingers};
use crate::channel::{FootTrack, Track};
use crate::convert::size_of;
use crate::math::{align, arc};
use crate::{Link, Mode, Motion};

/// The sine of the least rest bend that makes a zigzag: 6 degrees.
const VISIBLE_BEND: f32 = 0.1;
/// The cosine of the most that a resting sole is taken to be off level: 40 degrees. A foot that
/// stands steeper than that is on tiptoe.
const STEEPEST_SOLE: f32 = 0.766;
/// The sine of the least sideways lean that marks a rest pose nobody stands in: 15 degrees.
const SPLAYED: f32 = 0.26;
/// In leg lengths: a sole up to this long can roll as far as a person's, which is about 0.33.
const ORDINARY_SOLE: f32 = 0.4;
/// In leg lengths above standing: the ankle heights between which a foot gets clear of the ground.
const CLEAR_OF_GROUND: (f32, f32) = (0.25, 0.6);
/// The heights of a sole's normal between which a foot stops rolling and is simply upside down.
const OVERTURNED: (f32, f32) = (0.0, -0.8);

pub(super) struct Limb<'a> {
    track: &'a Track,
    link: Link,
    /// The link's offset, in metres.
    offset: Vec3,
    /// How it steps, if both limbs are legs.
    stance: Option<Stance<'a>>,
    /// The source's foot, if both limbs are legs.
    foot: Option<&'a FootTrack>,
    /// From the target's resting line and bend plane to the source's.
    alignment: Quat,
    /// The same for each bone, if they take the source's shape. Otherwise they keep their zigzag.
    bone_alignments: Option<Vec<Quat>>,
    /// The target's reach over the source's, in their chain lengths.
    gain: f32,
    end: End,
    end_alignment: Quat,
    flat_frames: &'a [usize],
    /// The share of the source's heel-to-toe roll that the foot takes.
    roll: f32,
}

/// What turns a hand or foot.
#[derive(Clone, Copy, PartialEq)]
enum End {
    /// It takes the source's turn in body space.
    Turned,
    /// It takes the source's turn against the last bone.
    Flexed,
    /// It stays level with the ground.
    Level,
    /// It keeps its rest against the last bone.
    Carried,
}

/// The target's and the source's size, measured alike: along the bones where the target can take
/// any shape the source does, and otherwise across the limb as it rests.
pub(super) fn comparable_sizes(chain: &RigChain, track: &Track, mode: Mode) -> (f32, f32) {
    if mode == Mode::Absolute && chain.bones.len() == track.bones() {
        (chain.length, track.length())
    } else {
        (chain.end().distance(chain.points[0]), track.line().length())
    }
}

fn bones(points: &[Vec3]) -> impl Iterator<Item = Vec3> + '_ {
    points.windows(2).map(|bone| bone[1] - bone[0])
}

/// The sine of the signed bend at each inner joint.
fn bends(points: &[Vec3], normal: Vec3) -> impl Iterator<Item = f32> + '_ {
    let pairs = bones(points).zip(bones(points).skip(1));
    pairs.map(move |(upper, lower)| upper.normalize_or_zero().cross(lower.normalize_or_zero()).dot(normal))
}

impl<'a> Limb<'a> {
    pub fn new(
        rig: &Rig,
        chain: &RigChain,
        motion: &'a Motion,
        link: Link,
        stride: f32,
        is_twin: bool,
    ) -> Self {
        let (channel, mode) = (&motion.channels[link.channel], link.mode);
        let track = &channel.limb.extension;
        let leg = rig.legs().iter().find(|leg| leg.node == chain.node);
        let foot = channel.foot.as_ref().filter(|_| leg.is_some());
        let (line, normal) = (chain.end() - chain.points[0], chain.bend_normal);

        // A leg that folds the other way keeps doing so, and is not wrung half round.
        let reversed = leg.is_some() && (arc(line, track.line()) * normal).dot(track.hinge) < 0.0;
        let hinge = if reversed { -track.hinge } else { track.hinge };
        let alignment = align((line, normal), (track.line(), hinge));
        let folds_alike = (bends(&chain.points, normal).zip(bends(&track.points, hinge)))
            .all(|(own, source)| own * source > 0.0 || own.abs().min(source.abs()) < VISIBLE_BEND);
        let alike = chain.bones.len() == track.bones() && folds_alike && !reversed;
        let bone_alignments = match mode {
            Mode::Absolute if alike => {
                let pairs = bones(&chain.points).zip(bones(&track.points));
                Some(pairs.map(|(own, source)| align((own, normal), (source, hinge))).collect())
            }
            // With two bones the goal alone decides the shape, and cannot push a knee through straight.
            Mode::RestRelative if alike && track.bones() > 2 => Some(vec![alignment; track.bones()]),
            _ => None,
        };
        let (own, source) = comparable_sizes(chain, track, mode);
        let keeps_stance = source > 0.0 && (foot.is_some() || mode == Mode::RestRelative);
        let gain = if keeps_stance { (own / chain.length) / (source / track.length()) } else { 1.0 };

        // Swings alone carry a palm from a T-pose to any other rest, whatever the elbows' planes.
        let swing = |turn: Quat, (own, source): (Vec3, Vec3)| arc(turn * own, source) * turn;
        let ends =
            |points: &[Vec3]| [points[1] - points[0], points[points.len() - 1] - points[points.len() - 2]];
        let mut end_alignment =
            ends(&chain.points).into_iter().zip(ends(&track.points)).fold(Quat::IDENTITY, swing);
        if let Some(index) = rig.chain_of(chain.node, chain.part).filter(|_| mode == Mode::Absolute) {
            end_alignment = fingers::palm_alignment(rig, index, channel, end_alignment);
        }
        let end = match mode {
            _ if !track.ends_at_joint => End::Carried,
            Mode::Absolute => End::Turned,
            Mode::RestRelative => End::Flexed,
        };
        let likeness = if is_twin {
            Likeness::Twin
        } else if reversed {
            Likeness::Reversed
        } else {
            Likeness::Other
        };
        let mut limb = Self {
            track,
            link,
            offset: link.offset * size_of(rig),
            stance: leg.and_then(|_| Stance::new(rig, chain, motion, link, stride, likeness)),
            foot,
            alignment,
            bone_alignments,
            gain,
            end,
            end_alignment,
            flat_frames: &[],
            roll: 1.0,
        };
        if let Some((leg, foot)) = leg.zip(foot) {
            limb.end = match (leg.foot.sole.is_some(), foot.sole_length.is_some()) {
                (true, true) => End::Turned,
                (true, false) => End::Level,
                (false, _) => End::Carried,
            };
            if let Some(([heel, toe], source)) = leg.foot.sole.zip(foot.sole_length) {
                limb.roll = (source.max(ORDINARY_SOLE) * chain.length / heel.distance(toe)).min(1.0);
            }
            // Two splayed rests tilt their soles alike, and neither shows a level one.
            let splayed = |line: Vec3| line.normalize_or_zero().x.abs() > SPLAYED;
            let level_rest = !(mode == Mode::Absolute && splayed(line) && splayed(track.line()));
            let observed = foot.sole_normal.filter(|up| level_rest && up.y > STEEPEST_SOLE);
            let up = observed.unwrap_or(Vec3::Y);
            limb.flat_frames = if observed.is_some() { &foot.flat } else { &[] };
            limb.end_alignment = match mode {
                Mode::Absolute => align((Vec3::Y, leg.foot.direction), (up, foot.direction)),
                Mode::RestRelative => arc(Vec3::Y, up),
            };
        }
        limb
    }

    /// How it steps, if both limbs are legs.
    pub fn stance(&self) -> Option<&Stance<'a>> {
        self.stance.as_ref()
    }

    /// From the target's resting hand or foot to the source's.
    pub fn end_alignment(&self) -> Quat {
        self.end_alignment
    }

    /// The frames in which the source's foot stands as the target's rests.
    pub fn flat_frames(&self) -> &'a [usize] {
        self.flat_frames
    }

    /// The share of the source's heel-to-toe roll that the foot takes.
    pub fn roll(&self) -> f32 {
        self.roll
    }

    /// How much of it shows, against the chain's rest.
    pub fn weight(&self, frame: usize) -> f32 {
        self.track.keys[frame].weight
    }

    /// Takes some tilt out of a long foot near the ground. Rolled as far as the source's, it would
    /// lift its ankle, or dig its toe in, by much more of its leg's length.
    fn tempered(&self, end: Quat, pelvis: Quat, frame: usize) -> Quat {
        let Some(foot) = self.foot.filter(|_| self.roll < 1.0) else { return end };
        let up = pelvis.conjugate() * Vec3::Y;
        let sole_up = end * Vec3::Y;
        let height = foot.positions[frame].y - self.track.end().y;
        let free = ramp(CLEAR_OF_GROUND.0, CLEAR_OF_GROUND.1, height).max(ramp(
            OVERTURNED.0,
            OVERTURNED.1,
            sole_up.dot(up),
        ));
        // A body that lies down does not stand on its feet.
        let standing = ramp(0.0, 0.5, up.y);
        Quat::IDENTITY.slerp(arc(sole_up, up), (1.0 - self.roll) * (1.0 - free) * standing) * end
    }

    /// The turn of each joint. `goal` takes the stretch and the shift.
    pub fn turns(&self, body: &Body, index: usize, frame: usize, goal: &mut Goal) -> Vec<Quat> {
        let (chain, track) = (&body.rig().chains()[index], self.track);
        let key = track.keys[frame];
        let whole = align((track.line(), track.hinge), (key.reach, track.turn(frame, 0) * track.hinge));
        let pelvis = body.posture.pelvis;
        let into_body = pelvis.rotation.conjugate();
        // A foot keeps to the ground, whatever the pelvis does that the source's did not.
        let carry = match &self.stance {
            Some(stance) => into_body * self.link.rotate * stance.source_hips(frame).rotation,
            None => self.link.rotate,
        };
        let lead = carry
            * match self.link.mode {
                Mode::Absolute => Quat::IDENTITY,
                Mode::RestRelative => whole * (whole * self.alignment).conjugate(),
            };
        goal.reach = match &self.stance {
            Some(stance) => {
                let reach = into_body * stance.foothold(body, index, self.gain, frame) / chain.length;
                let give = stance.give(reach, frame);
                goal.shift = give * chain.length;
                reach - give
            }
            None => lead * key.reach * self.gain + self.offset / chain.length,
        };
        let swivel = Quat::from_scaled_axis((lead * key.reach).normalize_or_zero() * self.link.swivel);
        let shaped = |bone: usize| match &self.bone_alignments {
            Some(alignments) => swivel * lead * track.turn(frame, bone) * alignments[bone],
            None => swivel * lead * whole * self.alignment,
        };
        let mut turns: Vec<Quat> = (0..chain.bones.len()).map(shaped).collect();
        goal.stretch = key.stretch;
        correct(body, index, goal, &mut turns);

        if chain.ends_at_joint() {
            let last = turns[turns.len() - 1];
            let source_end = key.end * self.end_alignment;
            turns.push(match self.end {
                End::Turned => self.tempered(carry * source_end, pelvis.rotation, frame),
                End::Flexed => {
                    last * (track.turn(frame, track.bones() - 1) * self.end_alignment).conjugate()
                        * source_end
                }
                End::Level => into_body * self.link.rotate,
                End::Carried => last,
            });
        }
        turns
    }
}

/// Turns and bends a shape until it meets `goal`'s reach, keeping its bend plane and twist.
pub(super) fn correct(body: &Body, index: usize, goal: &mut Goal, turns: &mut [Quat]) {
    let chain = &body.rig().chains()[index];
    let reach = bones(&chain.points).zip(&*turns).map(|(bone, &turn)| turn * bone).sum();
    let swing = arc(reach, goal.reach);
    turns.iter_mut().for_each(|turn| *turn = (swing * *turn).normalize());
    goal.bend_normal = turns[0] * chain.bend_normal;
    goal.weight = 1.0;
    let mut points = vec![Vec3::ZERO; chain.points.len()];
    body.solver.chain_points(index, goal, Some(turns), &mut points);
    for (turn, (rest, solved)) in turns.iter_mut().zip(bones(&chain.points).zip(bones(&points))) {
        *turn = arc(*turn * rest, solved) * *turn;
    }
}
