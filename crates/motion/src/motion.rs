//! A clip with its skeleton taken out.

use std::fmt;

use glam::Vec3;
use legwork_skeleton::Frame;

use crate::Channel;

/// A clip as channels, contacts and travel. It is plain data, and replays without its source.
///
/// Its distances are in the source's hip-to-ankle lengths, so a clip's unit does not matter.
#[derive(Clone, Debug, PartialEq)]
pub struct Motion {
    pub(crate) name: String,
    pub(crate) rate: f32,
    /// Where on the floor the clip begins, and facing which way.
    pub(crate) start: Frame,
    /// For each frame, the travelling frame as seen from `start`.
    pub(crate) travel: Vec<Frame>,
    /// For each frame, the centre of the hips and the turn of the pelvis, in the travelling frame.
    pub(crate) hips: Vec<Frame>,
    pub(crate) rest_hips: Vec3,
    pub(crate) channels: Vec<Channel>,
    pub(crate) loose: Vec<LooseTrack>,
    pub(crate) shapes: Vec<crate::ShapeChannel>,
    pub(crate) findings: Vec<Finding>,
    pub(crate) keyed: bool,
}

/// The movement of a joint that is in no chain, on top of its carrier's.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct LooseTrack {
    pub name: String,
    /// How many earlier loose joints share its name.
    pub namesakes: usize,
    pub rest: Vec3,
    pub keys: Vec<Frame>,
}

/// Something that conversion concluded about a clip. [`ConvertSettings`](crate::ConvertSettings)
/// overrides each, but for a late start.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Finding {
    /// The first frame was a calibration pose, and was dropped.
    InsertedPose,
    /// The feet stand this many leg lengths above where they rest.
    Floor(f32),
    /// The clip runs on the spot. Holds the speed its feet imply, in leg lengths a second.
    InPlace(f32),
    /// The first key is this many seconds late, and the motion starts there.
    LateStart(f32),
    /// The hips never move, as a pose estimator's do, so the body is moved to keep its feet on the floor.
    FixedHips,
    /// The legs of a gait on the spot stop after a cycle of this many seconds, and the motion ends there.
    Pause(f32),
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Pause(time) => write!(f, "its legs stop after one cycle of {time:.2} s, so it ends there"),
            Self::InsertedPose => write!(f, "the first frame is an inserted T-pose; it is left out"),
            Self::Floor(height) => {
                let side = if height < 0.0 { "below" } else { "above" };
                write!(f, "the clip's floor is {:.2} leg lengths {side} its resting feet", height.abs())
            }
            Self::LateStart(time) => write!(f, "the first key is at {time:.2} s; the motion starts there"),
            Self::FixedHips => write!(
                f,
                "the hips never move, so the body is made to stand on the floor; if it hangs or swims, set the floor's height"
            ),
            Self::InPlace(speed) => {
                write!(f, "the clip runs on the spot; its feet imply {speed:.2} leg lengths a second")
            }
        }
    }
}

/// Why a clip cannot be converted, or a motion bound.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum MotionError {
    /// The clip's rate is not positive, or its duration is negative.
    #[error("a clip cannot last {duration} s at {rate} frames a second")]
    Timing {
        /// In seconds.
        duration: f32,
        /// In frames a second.
        rate: f32,
    },
    /// The clip has more frames than memory should be asked to hold.
    #[error("the clip has {frames} frames, and at most {most} fit with this many joints")]
    TooLong {
        /// The clip's.
        frames: usize,
        /// The limit for its skeleton.
        most: usize,
    },
    /// A key is NaN or infinite.
    #[error("joint `{joint}` has no finite place in frame {frame}")]
    NotFinite {
        /// Its name.
        joint: String,
        /// Counted from 0.
        frame: usize,
    },
    /// A blend shape's weight is NaN, or far out of range.
    #[error("the weight of blend shape `{shape}` is not from -10 to 10 in frame {frame}")]
    Weight {
        /// Its name.
        shape: String,
        /// Counted from 0.
        frame: usize,
    },
    /// Holds a link between blend shapes that names one that is not there, or whose gain is out of range.
    #[error("shape channel {} cannot drive shape {} with a gain of {}", .0.channel, .0.shape, .0.gain)]
    ShapeLink(crate::ShapeLink),
    /// Holds the name of a setting that is NaN or infinite.
    #[error("the setting `{0}` is not finite")]
    Setting(&'static str),
    /// Holds a mapping's stride that is out of range.
    #[error("the stride scale is {0}, but must be from 0 to 10")]
    Stride(f32),
    /// A link of the mapping cannot be followed.
    #[error("channel {channel} cannot drive node {node}: {problem}")]
    Link {
        /// Its index in the rig.
        node: usize,
        /// Its id in the motion.
        channel: usize,
        /// What stands in the way.
        problem: &'static str,
    },
}

impl Motion {
    /// The name of the clip.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Frames a second.
    pub fn rate(&self) -> f32 {
        self.rate
    }

    /// The number of frames; at least one.
    pub fn frame_count(&self) -> usize {
        self.hips.len()
    }

    /// The time of the last frame, in seconds.
    pub fn duration(&self) -> f32 {
        (self.frame_count() - 1) as f32 / self.rate
    }

    /// For each frame, the upright frame that glides along the floor under the hips, as seen from the first.
    pub fn travel(&self) -> &[Frame] {
        &self.travel
    }

    /// For each frame, the centre of the hips and the turn of the pelvis, in the frame that [travels](Self::travel).
    pub fn hips(&self) -> &[Frame] {
        &self.hips
    }

    /// The centre of the hips at rest.
    pub fn rest_hips(&self) -> Vec3 {
        self.rest_hips
    }

    /// Every channel. A channel's id is its place here.
    pub fn channels(&self) -> &[Channel] {
        &self.channels
    }

    /// The id of the channel of that name.
    pub fn channel_id(&self, name: &str) -> Option<usize> {
        self.channels.iter().position(|channel| channel.name() == name)
    }

    /// What conversion concluded, for the user to check.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// Whether it was keyed by hand. Such a motion leaves limbs at rest on purpose.
    pub fn is_keyed(&self) -> bool {
        self.keyed
    }

    /// Whether its travel was inferred from its feet, the clip itself staying on the spot.
    pub fn is_in_place(&self) -> bool {
        self.findings.iter().any(|finding| matches!(finding, Finding::InPlace(_)))
    }
}
