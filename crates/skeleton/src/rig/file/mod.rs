//! The rig file: a rig as TOML, by joint name and in degrees.

mod read;
mod schema;
mod shapes;
mod write;

use glam::{Quat, Vec3};
pub use legwork_toml::Error as RigFileError;
use legwork_toml::{Faults, Source};

use crate::{NodeKind, Rig, Skeleton};

/// The version of the format that this crate reads and writes.
const FORMAT: u32 = 1;
const AXES: [(&str, Vec3); 6] = [
    ("+x", Vec3::X),
    ("-x", Vec3::NEG_X),
    ("+y", Vec3::Y),
    ("-y", Vec3::NEG_Y),
    ("+z", Vec3::Z),
    ("-z", Vec3::NEG_Z),
];

/// Where a rig's rest pose comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RestPose {
    /// The transforms of the model's nodes.
    Nodes,
    /// The pose its skin was bound in.
    Bind,
    /// The frames of its clips.
    Frames,
}

/// How to read a model. Whatever is `None` is left to be found.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RigSetup {
    /// Up, in the model's space.
    pub up: Option<Vec3>,
    /// The way the body faces, in the model's space.
    pub forward: Option<Vec3>,
    /// Metres in one of the model's units.
    pub unit: Option<f32>,
    /// The pose to rest in.
    pub rest: Option<RestPose>,
    /// Whether legs modelled flat are arched and a dragging tail is raised. `None` does so unless a rig file
    /// has nodes, since their points were measured on the pose as it is.
    pub adjust_rest: Option<bool>,
    /// Text in the name of every hip joint.
    pub hip_key: Option<String>,
    /// Text in the name of every foot joint.
    pub foot_key: Option<String>,
}

impl RigSetup {
    /// The direction that a name such as `z`, `+z` or `-Z` stands for, as [`Self::up`] or [`Self::forward`].
    pub fn parse_axis(name: &str) -> Option<Vec3> {
        let name = name.to_lowercase();
        AXES.iter()
            .find(|(axis, _)| *axis == name || axis.strip_prefix('+') == Some(&name))
            .map(|axis| axis.1)
    }

    /// A direction as a rig file states it: a name such as `+z`, or three numbers if it lies along no axis.
    pub fn axis_name(direction: Vec3) -> String {
        let axis = AXES.iter().find(|axis| axis.1 == direction);
        axis.map_or_else(|| format!("{:?}", direction.to_array()), |axis| axis.0.to_owned())
    }
}

impl NodeKind {
    /// Its name in a rig file: `pelvis`, `spine`, `effector` or the kind of limb.
    pub fn name(self) -> &'static str {
        schema::KINDS.iter().find(|kind| kind.1 == self).map_or("other", |kind| kind.0)
    }
}

/// A rig as an author edits it.
///
/// Its points are offsets from joints, along the model's own axes and in its own units, so they stay
/// on the body when [`RigSetup`] changes. The `turn` and `scale` that [`RigFile::to_rig`] takes lead from
/// those axes and units to character space.
#[derive(Clone, Debug, PartialEq)]
pub struct RigFile {
    setup: RigSetup,
    document: schema::Document,
    source: Source,
    /// Those of its keys, which every use of it reports.
    faults: Faults,
}

impl RigFile {
    /// Checks the syntax, the version and every key. Names are checked by [`RigFile::to_rig`].
    ///
    /// `source` is the text, or a [`Source`], whose faults then name its file.
    pub fn parse(source: impl Into<Source>) -> Result<Self, RigFileError> {
        let file = Self::parse_deferring(source)?;
        file.check_keys().map(|()| file)
    }

    /// As [`RigFile::parse`], but the faults of its keys are kept, and show with those of its names when it is used.
    pub fn parse_deferring(source: impl Into<Source>) -> Result<Self, RigFileError> {
        read::parse(source.into())
    }

    /// The faults that [`RigFile::parse_deferring`] kept.
    pub fn check_keys(&self) -> Result<(), RigFileError> {
        self.faults.clone().finish(Some(()))
    }

    /// The file for `rig`, to save or to edit, which [`RigFile::to_rig`] reads back with the same `turn` and
    /// `scale`. Distances are rounded to about a hundred-thousandth of the body's size.
    pub fn describe(rig: &Rig, setup: RigSetup, turn: Quat, scale: f32) -> Result<Self, RigFileError> {
        Self::parse(&write::write(rig, &setup, turn, scale))
    }

    /// The TOML.
    pub fn text(&self) -> &str {
        self.source.text()
    }

    /// How it says the model is to be read.
    pub fn setup(&self) -> &RigSetup {
        &self.setup
    }

    /// Whether it holds a rig. If not, it only says how a rig is to be found, and may give it body parts.
    pub fn has_nodes(&self) -> bool {
        !self.document.node.is_empty()
    }

    /// The rig it describes for `skeleton`, which rests in character space.
    pub fn to_rig(&self, skeleton: &Skeleton, turn: Quat, scale: f32) -> Result<Rig, RigFileError> {
        read::Reader::new(self, skeleton, turn, scale).rig()
    }

    /// `rig` with this file's `[[part]]` tables as its body parts. A file with no nodes can give them to a rig that was found.
    pub fn give_parts(&self, rig: &Rig, turn: Quat, scale: f32) -> Result<Rig, RigFileError> {
        read::Reader::new(self, rig.skeleton(), turn, scale).finish(rig.draft().clone())
    }
}
