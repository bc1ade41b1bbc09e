//! Spines, necks, tails and fingers: a row of turns, resampled by arc length.

use glam::{Quat, Vec3, Vec4};
use legwork_posture::Goal;
use legwork_skeleton::RigChain;

use super::Body;
use crate::Mode;
use crate::channel::Track;
use crate::math::{arc, beside};

/// In whole lengths: rows of as many joints that lie this near each other are paired one to one.
const SAME_STATION: f32 = 0.15;
/// In radians: a mean turn from rest of less than this is no carriage, only a wag.
const LEAST_CARRIAGE: f32 = 0.02;
/// How finely a bone's stretch of the source is read: enough to miss none of its joints.
const SAMPLES_PER_JOINT: usize = 8;
/// In radians: the furthest that a collarbone swings, 50 degrees, and drops, 15.
const GIRDLE_SWING: f32 = 0.87;
const GIRDLE_DROP: f32 = 0.26;

pub(super) struct Strand<'a> {
    /// One per joint of the chain; `None` for one that stays with the chain's carrier.
    taps: Vec<Option<Tap<'a>>>,
    hand: Option<Hand<'a>>,
    tracks: Vec<&'a Track>,
    /// Applied last, in body space.
    lead: Quat,
    /// The share of the source's turns that it takes.
    share: f32,
    /// The joint whose turn it adds to its own.
    carrier: Option<usize>,
    /// Whether it is held to the range of a collarbone.
    is_girdle: bool,
}

/// Reads the mean of the source's turns over the stretch that one bone covers. Captured spines often
/// jitter in a zigzag whose joints cancel out; any one of them alone would shake a whole torso.
struct Tap<'a> {
    /// Neighbouring joints of the source, with their weights.
    joints: Vec<(&'a Track, usize, f32)>,
    /// Applied first: from the target's rest to the one the source's turns start at.
    offset: Quat,
}

impl Tap<'_> {
    fn read(&self, frame: usize) -> Quat {
        let (mut sum, mut last) = (Vec4::ZERO, Quat::IDENTITY);
        for &(track, joint, weight) in &self.joints {
            last = beside(track.turn(frame, joint), last);
            sum += Vec4::from(last) * weight;
        }
        sum.try_normalize().map_or(last, Quat::from_vec4) * self.offset
    }
}

/// The bone that starts at one joint of a row. Places are in whole lengths of the row.
#[derive(Clone, Copy)]
struct Station {
    middle: f32,
    width: f32,
    bone: Vec3,
}

/// How much each station counts over the stretch of `own`, with turns changing evenly between stations.
fn weights(offered: &[Station], own: Station) -> Vec<f32> {
    let mut weights = vec![0.0; offered.len()];
    let samples = SAMPLES_PER_JOINT * offered.len();
    for sample in 0..samples {
        let at = own.middle + own.width * ((sample as f32 + 0.5) / samples as f32 - 0.5);
        let to = offered.partition_point(|other| other.middle <= at).min(offered.len() - 1);
        let from = to.saturating_sub(1);
        let gap = offered[to].middle - offered[from].middle;
        let share = if gap > 0.0 { ((at - offered[from].middle) / gap).clamp(0.0, 1.0) } else { 1.0 };
        weights[from] += 1.0 - share;
        weights[to] += share;
    }
    weights
}

/// The end of the limb that an effector moves against.
struct Hand<'a> {
    joint: usize,
    source: &'a Track,
    /// From the target's resting hand to the source's.
    alignment: Quat,
    /// How much of the source's movement against it the effector takes.
    share: f32,
}

/// One per joint of a row. The last joint counts as the very end, since it carries whatever hangs there.
fn stations<'a>(chains: impl Iterator<Item = (&'a [Vec3], usize)>) -> Vec<Station> {
    let (mut points, mut tip) = (Vec::new(), None);
    for (chain, joints) in chains {
        points.extend(&chain[..joints]);
        tip = chain.get(joints).copied();
    }
    let count = points.len();
    points.extend(tip);
    let bones: Vec<Vec3> = points.windows(2).map(|bone: &[Vec3]| bone[1] - bone[0]).collect();
    let length: f32 = bones.iter().map(|bone| bone.length()).sum();
    let mut before = 0.0;
    let station = |joint: usize| {
        let bone = bones.get(joint).or(bones.last()).copied().unwrap_or_default();
        let middle = before + 0.5 * bone.length();
        before += bone.length();
        if joint + 1 < count && length > 0.0 {
            Station { middle: middle / length, width: bone.length() / length, bone }
        } else {
            Station { middle: 1.0, width: 0.0, bone }
        }
    };
    (0..count).map(station).collect()
}

impl<'a> Strand<'a> {
    /// Lays `tracks` along `chains`, for the chain at `place`. The first `held` joints take no part.
    pub fn new(chains: &[&RigChain], place: usize, tracks: &[&'a Track], mode: Mode, held: usize) -> Self {
        let own = stations(chains.iter().map(|chain| (&chain.points[..], chain.joints.len())));
        let offered = stations(tracks.iter().map(|track| (&track.points[..], track.joints())));
        let joints: Vec<(&Track, usize)> =
            tracks.iter().flat_map(|&track| (0..track.joints()).map(move |joint| (track, joint))).collect();
        let paired = own.len() == offered.len()
            && own.iter().zip(&offered).all(|(a, b)| (a.middle - b.middle).abs() < SAME_STATION);
        let tap = |index: usize| {
            let shares: Vec<(usize, f32)> = if paired {
                vec![(index, 1.0)]
            } else {
                weights(&offered, own[index]).into_iter().enumerate().filter(|share| share.1 > 0.0).collect()
            };
            let course =
                shares.iter().map(|&(at, weight)| offered[at].bone.normalize_or_zero() * weight).sum();
            let offset = if mode == Mode::Absolute { arc(own[index].bone, course) } else { Quat::IDENTITY };
            let joints = shares.iter().map(|&(at, weight)| (joints[at].0, joints[at].1, weight)).collect();
            (paired || index >= held).then_some(Tap { joints, offset })
        };
        let first: usize = chains[..place].iter().map(|chain| chain.joints.len()).sum();
        Self {
            taps: (first..first + chains[place].joints.len()).map(tap).collect(),
            hand: None,
            tracks: tracks.to_vec(),
            lead: Quat::IDENTITY,
            share: 1.0,
            carrier: None,
            is_girdle: false,
        }
    }

    /// Drives each joint by one of its track's, after a turn that lays its bone on that one's.
    pub fn jointwise(mut self, pairs: Vec<Option<(usize, Quat)>>) -> Self {
        let track = self.tracks[0];
        let tap = |(joint, offset)| Tap { joints: vec![(track, joint, 1.0)], offset };
        self.taps = pairs.into_iter().map(|pair| pair.map(tap)).collect();
        self
    }

    /// Makes its turns count from those of a joint, as a keyed nod does from the chest's.
    pub fn on_carrier(self, carrier: Option<usize>) -> Self {
        Self { carrier, ..self }
    }

    /// Holds it to the range of a collarbone. Some rigs lower the whole arm with that joint, which would
    /// sink another body's shoulders into its ribs.
    pub fn girdled(self, is_girdle: bool) -> Self {
        Self { is_girdle, ..self }
    }

    /// Takes only `share` of the source's turns.
    pub fn damped(self, share: f32) -> Self {
        Self { share, ..self }
    }

    /// Turns the whole of it about its root.
    pub fn turned(self, lead: Quat) -> Self {
        Self { lead, ..self }
    }

    /// Leaves out as much of the source's steady carriage as the target, which rests along `line`, has
    /// already. A tail that hangs at rest and walks level must not lift one that rests level.
    pub fn carried_no_further(mut self, line: Vec3, source: &Track) -> Self {
        let carried: Vec3 = source.keys.iter().map(|key| key.reach).sum();
        let lift = arc(source.line(), carried).to_scaled_axis();
        if lift.length() < LEAST_CARRIAGE {
            return self;
        }
        let head_start = arc(source.line(), line).to_scaled_axis().dot(lift) / lift.length_squared();
        for tap in self.taps.iter_mut().flatten() {
            let held =
                (0..source.keys.len()).map(|frame| Vec4::from(beside(tap.read(frame), Quat::IDENTITY)));
            let mean = held.sum::<Vec4>().try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4);
            tap.offset = Quat::IDENTITY.slerp(mean.conjugate(), head_start.clamp(0.0, 1.0));
        }
        self
    }

    /// How much of it shows, against the chain's rest.
    pub fn weight(&self, frame: usize) -> f32 {
        self.tracks[0].keys[frame].weight
    }

    /// Makes it an effector's, moving against the limb's last `joint` as the source does against the
    /// end of `source`. How the source holds it in the `neutral` frames counts as rest.
    pub fn on_hand(
        mut self,
        joint: usize,
        source: &'a Track,
        alignment: Quat,
        neutral: &[usize],
        share: f32,
    ) -> Self {
        for tap in self.taps.iter_mut().flatten() {
            let held = neutral.iter().map(|&frame| source.last_turn(frame).conjugate() * tap.read(frame));
            let sum: Vec4 = held.map(|turn| Vec4::from(beside(turn, Quat::IDENTITY))).sum();
            tap.offset = sum.try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4).conjugate()
                * tap.offset
                * alignment;
        }
        Self { hand: Some(Hand { joint, source, alignment, share }), ..self }
    }

    /// The turn of each joint. `goal` takes the stretch.
    pub fn turns(&self, body: &Body, chain: &RigChain, frame: usize, goal: &mut Goal) -> Vec<Quat> {
        let length: f32 = self.tracks.iter().map(|track| track.length()).sum();
        if length > 0.0 {
            let gained = self.tracks.iter().map(|track| (track.keys[frame].stretch - 1.0) * track.length());
            goal.stretch = 1.0 + gained.sum::<f32>() / length;
        }
        let turn = |tap: &Option<Tap>| match (tap, &self.hand) {
            (None, _) => body.carrier_turn(chain),
            (Some(tap), None) => {
                let lead = self.carrier.map_or(self.lead, |joint| body.joint_turns[joint] * self.lead);
                let turn = tap.read(frame);
                lead * if self.share < 1.0 { Quat::IDENTITY.slerp(turn, self.share) } else { turn }
            }
            (Some(tap), Some(hand)) => {
                let flex = (hand.source.last_turn(frame) * hand.alignment).conjugate() * tap.read(frame);
                body.joint_turns[hand.joint] * Quat::IDENTITY.slerp(flex, hand.share)
            }
        };
        let turns = self.taps.iter().map(turn);
        let line = (chain.end() - chain.points[0]).try_normalize().filter(|_| self.is_girdle);
        turns
            .map(|turn| line.map_or(turn, |line| within_girdle(line, body.carrier_turn(chain), turn)))
            .collect()
    }
}

/// As much of `turn` as a collarbone that rests along `line` can take against the `chest`.
fn within_girdle(line: Vec3, chest: Quat, turn: Quat) -> Quat {
    let turned = chest.conjugate() * turn * line;
    let rise = |way: Vec3| libm::asinf(way.y.clamp(-1.0, 1.0));
    let swing = libm::atan2f(line.cross(turned).length(), line.dot(turned));
    let excess = (swing / GIRDLE_SWING).max((rise(line) - rise(turned)) / GIRDLE_DROP);
    if excess > 1.0 { chest.slerp(turn, excess.recip()) } else { turn }
}
