//! The motion file: a signature, a version, a checksum, and then the motion in postcard's encoding.
//!
//! The encoding follows the fields of `Layout` and all it holds, so a change to them is a new version.

use glam::{Quat, Vec3};
use legwork_skeleton::{Frame, NodeKind};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::channel::{FootTrack, Key, Track};
use crate::motion::LooseTrack;
use crate::{Channel, Finding, Motion, ShapeChannel};

const SIGNATURE: &[u8; 8] = b"LWMOTION";
const VERSION: u32 = 1;
/// In leg lengths: beyond any clip, and small enough that products of distances stay finite.
const FARTHEST: f32 = 1e7;
/// In frames a second: the rates whose frame times stay finite and above zero.
const RATES: std::ops::RangeInclusive<f32> = 1e-6..=1e9;

/// Why bytes are not a motion.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MotionFileError {
    /// The signature is missing.
    #[error("it is not a motion file")]
    NotAMotion,
    /// Holds the version of a file that this build cannot read.
    #[error(
        "it is a motion file of version {0}, but only version {VERSION} can be read; use a newer legwork, or convert its clip again"
    )]
    Version(u32),
    /// The checksum does not match.
    #[error("the motion file is damaged or cut short; convert its clip again")]
    Damaged,
    /// The checksum matches, but what it covers makes no sense. Holds what is wrong.
    #[error("the motion file is not valid: {0}")]
    Invalid(String),
}

/// The fields of a motion as they are stored. Private, so that no caller can read one without its checks.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Motion", rename = "Motion")]
struct Layout {
    name: String,
    rate: f32,
    start: Frame,
    travel: Vec<Frame>,
    hips: Vec<Frame>,
    rest_hips: Vec3,
    channels: Vec<Channel>,
    loose: Vec<LooseTrack>,
    shapes: Vec<ShapeChannel>,
    findings: Vec<Finding>,
    keyed: bool,
}

impl Motion {
    /// The motion file. Equal motions give equal bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let body = postcard::to_stdvec(self).expect("every list in a motion has a known length");
        [SIGNATURE, &VERSION.to_le_bytes()[..], blake3::hash(&body).as_bytes(), &body].concat()
    }

    /// Reads a motion file, and checks everything that binding relies on.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, MotionFileError> {
        let rest = bytes.strip_prefix(SIGNATURE).ok_or(MotionFileError::NotAMotion)?;
        let (&version, rest) = rest.split_first_chunk().ok_or(MotionFileError::Damaged)?;
        if u32::from_le_bytes(version) != VERSION {
            return Err(MotionFileError::Version(u32::from_le_bytes(version)));
        }
        let (checksum, body) = rest.split_first_chunk::<32>().ok_or(MotionFileError::Damaged)?;
        if blake3::hash(body).as_bytes() != checksum {
            return Err(MotionFileError::Damaged);
        }
        // Not through the trait, whose message about a broken rule postcard would drop.
        let mut reader = postcard::Deserializer::from_bytes(body);
        let motion =
            Layout::deserialize(&mut reader).ok().filter(|_| reader.finalize().is_ok_and(<[u8]>::is_empty));
        let motion = motion.ok_or_else(|| MotionFileError::Invalid("it cannot be decoded".to_owned()))?;
        motion.validate().map_err(MotionFileError::Invalid)?;
        Ok(motion)
    }

    fn validate(&self) -> Result<(), String> {
        let frames = self.hips.len();
        if frames == 0 || !RATES.contains(&self.rate) {
            return Err(format!("it has {frames} frames, at {} a second", self.rate));
        }
        let mut path = self.travel.iter().chain(&self.hips).chain([&self.start]);
        if self.travel.len() != frames || !path.all(is_frame) || !is_point(&self.rest_hips) {
            return Err("its travel is broken".to_owned());
        }
        for (id, channel) in self.channels.iter().enumerate() {
            let above = |&id: &usize| self.channels.get(id).map_or(Some(id), |channel| channel.parent);
            let is_rooted = std::iter::successors(Some(id), above).nth(self.channels.len()).is_none();
            if !is_rooted || !is_channel(channel, frames) {
                return Err(format!("channel `{}` is broken", channel.name()));
            }
        }
        let is_whole =
            |weights: &[f32]| weights.len() == frames && weights.iter().all(|it| it.abs() <= FARTHEST);
        if let Some(shape) = self.shapes.iter().find(|shape| !is_whole(&shape.weights)) {
            return Err(format!("blend shape `{}` is broken", shape.name));
        }
        let broken = (self.loose.iter()).find(|track| {
            track.keys.len() != frames || !track.keys.iter().all(is_frame) || !is_point(&track.rest)
        });
        broken.map_or(Ok(()), |track| Err(format!("the track of `{}` is broken", track.name)))
    }
}

impl Serialize for Motion {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Layout::serialize(self, serializer)
    }
}

/// A motion from any format passes the checks that a motion file does.
impl<'de> Deserialize<'de> for Motion {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let motion = Layout::deserialize(deserializer)?;
        motion.validate().map_err(serde::de::Error::custom)?;
        Ok(motion)
    }
}

fn is_point(point: &Vec3) -> bool {
    point.abs().cmple(Vec3::splat(FARTHEST)).all()
}

fn is_turn(turn: &Quat) -> bool {
    (turn.length_squared() - 1.0).abs() < 1e-2
}

fn is_frame(frame: &Frame) -> bool {
    is_point(&frame.position) && is_turn(&frame.rotation)
}

fn is_share(share: &f32) -> bool {
    (0.0..=1.0).contains(share)
}

fn is_channel(channel: &Channel, frames: usize) -> bool {
    let members = channel.effectors.iter().chain([&channel.limb]);
    let mut tracks = members.flat_map(|member| member.auxiliary.iter().chain([&member.extension]));
    channel.kind != NodeKind::Effector
        && tracks.all(|track| is_track(track, frames))
        && channel.foot.as_ref().is_none_or(|foot| is_foot(foot, frames))
}

fn is_track(track: &Track, frames: usize) -> bool {
    let is_key = |key: &Key| {
        is_point(&key.reach)
            && is_point(&key.shift)
            && is_turn(&key.end)
            && key.stretch.abs() <= FARTHEST
            && is_share(&key.weight)
    };
    !track.points.is_empty()
        && track.joints() > 0
        && track.keys.len() == frames
        && Some(track.turns.len()) == frames.checked_mul(track.bones())
        && (track.slides.is_empty() || track.slides.len() == track.turns.len())
        && track.points.iter().chain(&track.slides).chain([&track.hinge]).all(is_point)
        && track.turns.iter().all(is_turn)
        && track.keys.iter().all(is_key)
}

fn is_foot(foot: &FootTrack, frames: usize) -> bool {
    (foot.positions.len(), foot.contacts.len()) == (frames, frames)
        && foot.positions.iter().chain(&foot.sole_normal).chain([&foot.direction]).all(is_point)
        && foot.contacts.iter().all(is_share)
        && foot.flat.iter().all(|&frame| frame < frames)
        && foot.sole_length.is_none_or(|length| (0.0..=FARTHEST).contains(&length))
}
