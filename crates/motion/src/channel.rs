//! What a motion stores for one limb. Distances are in the source's hip-to-ankle lengths.

use glam::{Quat, Vec3};
use legwork_skeleton::{ChainPart, NodeKind, Side};

/// The channel of a keyed motion that keeps every leg with no keys of its own on the ground.
pub(crate) const STANDING: &str = "standing";

/// The movement of the pelvis, of one spine, or of one limb and its effectors.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Channel {
    pub(crate) kind: NodeKind,
    /// The channel it hangs from.
    pub(crate) parent: Option<usize>,
    pub(crate) limb: Member,
    pub(crate) effectors: Vec<Member>,
    pub(crate) foot: Option<FootTrack>,
}

impl Channel {
    /// The name of the node it was taken from.
    pub fn name(&self) -> &str {
        &self.limb.name
    }

    /// The kind of that node; never an effector.
    pub fn kind(&self) -> NodeKind {
        self.kind
    }

    /// The side of the body that node was on.
    pub fn side(&self) -> Side {
        self.limb.side
    }

    /// For each frame, from 0 in the air to 1 when planted. Empty unless it is a leg's.
    pub fn contacts(&self) -> &[f32] {
        self.foot.as_ref().map_or(&[], |foot| &foot.contacts)
    }

    /// For each frame, the end of the leg in the frame that [travels](crate::Motion::travel). Empty unless it is a leg's.
    pub fn ankles(&self) -> &[Vec3] {
        self.foot.as_ref().map_or(&[], |foot| &foot.positions)
    }

    /// About how far it is from the end of a leg to the tip or the ball that it stands on. Zero unless it is a leg's.
    pub fn foot_length(&self) -> f32 {
        /// In sole lengths: how far a ball is ahead of its ankle.
        const BALL: f32 = 0.5;
        let length =
            |foot: &FootTrack| libm::hypotf(self.rest()[1].y, BALL * foot.sole_length.unwrap_or(0.0));
        self.foot.as_ref().map_or(0.0, length)
    }

    /// Where the limb begins and ends at rest.
    pub fn rest(&self) -> [Vec3; 2] {
        [self.limb.extension.points[0], self.limb.extension.end()]
    }

    /// The way from the limb's root to its end, in body space.
    ///
    /// # Panics
    /// If the motion has no such frame.
    pub fn reach(&self, frame: usize) -> Vec3 {
        self.limb.extension.keys[frame].reach * self.limb.extension.length()
    }

    /// The place in its row of the limb that its name gives: 0 for `left_arm`, 1 for `left_arm_2`.
    pub(crate) fn rank(&self) -> usize {
        let number = self.name().rsplit('_').next().and_then(|number| number.parse::<usize>().ok());
        number.map_or(0, |number| number.saturating_sub(1))
    }
}

/// A limb, or one of its effectors.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Member {
    pub name: String,
    pub side: Side,
    pub auxiliary: Option<Track>,
    pub extension: Track,
}

impl Member {
    pub fn track(&self, part: ChainPart) -> Option<&Track> {
        match part {
            ChainPart::Auxiliary => self.auxiliary.as_ref(),
            ChainPart::Extension => Some(&self.extension),
        }
    }
}

/// One chain over time.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Track {
    /// The rest shape, which turns are measured from.
    pub points: Vec<Vec3>,
    pub ends_at_joint: bool,
    /// The axis the chain folds about, as the first bone carries it at rest.
    pub hinge: Vec3,
    /// One per frame.
    pub keys: Vec<Key>,
    /// One per bone, frame after frame.
    pub turns: Vec<Quat>,
    /// Empty, or laid out as `turns`: joints that the clip moves along or off their bones.
    pub slides: Vec<Vec3>,
}

/// What a chain's goal holds beyond its shape.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Key {
    pub reach: Vec3,
    pub end: Quat,
    pub stretch: f32,
    pub shift: Vec3,
    /// From 0, where the chain keeps its own rest, to 1. Only keyed motions have less than 1.
    pub weight: f32,
}

impl Track {
    pub fn bones(&self) -> usize {
        self.points.len() - 1
    }

    pub fn joints(&self) -> usize {
        self.bones() + usize::from(self.ends_at_joint)
    }

    pub fn length(&self) -> f32 {
        self.points.windows(2).map(|bone| bone[0].distance(bone[1])).sum()
    }

    pub fn end(&self) -> Vec3 {
        self.points[self.bones()]
    }

    /// From its first point to its last, at rest.
    pub fn line(&self) -> Vec3 {
        self.end() - self.points[0]
    }

    pub fn turn(&self, frame: usize, joint: usize) -> Quat {
        if joint < self.bones() { self.turns[frame * self.bones() + joint] } else { self.keys[frame].end }
    }

    /// The turn of its last joint, which carries a limb's effectors.
    pub fn last_turn(&self, frame: usize) -> Quat {
        self.turn(frame, self.joints() - 1)
    }
}

/// How a leg met the ground.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct FootTrack {
    /// Which way the foot points at rest.
    pub direction: Vec3,
    /// From heel to toe; `None` for a pointed foot.
    pub sole_length: Option<f32>,
    /// For each frame, the end of the leg in the travelling frame, above the floor.
    pub positions: Vec<Vec3>,
    pub contacts: Vec<f32>,
    /// The frames in which the whole sole stands still on the floor.
    pub flat: Vec<usize>,
    /// The direction in the resting foot that points up in those frames. Many rest poses tilt it.
    pub sole_normal: Option<Vec3>,
}
