//! The options of `legwork retarget`.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use glam::Vec3;
use legwork_motion::Mode;
use legwork_stage::retarget::{Format, Options, OwnClips, Travel};

use crate::commands::clip_arguments::ClipArguments;
use crate::commands::rig::axis;
use crate::shard::Shard;

/// Replay clips on another skeleton
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Clips in any format, motion files, keyed TOML files, or folders of clips
    #[arg(value_name = "CLIP", required = true)]
    pub(super) clips: Vec<PathBuf>,
    /// The character to replay them on; may be a BVH file
    #[arg(long, value_name = "MODEL")]
    pub(super) to: PathBuf,
    /// The .glb, .fbx or .bvh file to write, or a folder for one file per clip
    #[arg(long, value_name = "FILE")]
    pub(super) out: PathBuf,
    /// Do only share I of N of the clips, counted from 0, and skip what an earlier try has done
    #[arg(long, value_name = "I/N", conflicts_with_all = ["overlay", "write_mapping"])]
    pub(super) shard: Option<Shard>,
    /// Which animation of a file to replay; may be repeated [default: the first]
    #[arg(long, value_name = "NAME", help_heading = "The clip")]
    pub(super) take: Vec<String>,
    /// Replay every animation of each file
    #[arg(long, conflicts_with = "take", help_heading = "The clip")]
    pub(super) all_takes: bool,
    /// Also play the blend shapes of this clip, motion file or keyed TOML file
    #[arg(long, value_name = "CLIP", help_heading = "The clip")]
    pub(super) shapes: Option<PathBuf>,
    #[command(flatten)]
    pub(super) clip: ClipArguments,
    #[command(flatten)]
    pub(super) model: ModelArguments,
    #[command(flatten)]
    pub(super) fit: FitArguments,
    #[command(flatten)]
    pub(super) output: OutputArguments,
}

#[derive(clap::Args)]
#[command(next_help_heading = "The character")]
pub(super) struct ModelArguments {
    /// A rig file for the character
    #[arg(long, value_name = "FILE")]
    pub rig: Option<PathBuf>,
    /// The character's up axis, such as y or z
    #[arg(long, value_name = "AXIS", value_parser = axis, allow_hyphen_values = true)]
    pub up: Option<Vec3>,
    /// The axis the character faces along, such as z or -y
    #[arg(long, value_name = "AXIS", value_parser = axis, allow_hyphen_values = true)]
    pub forward: Option<Vec3>,
    /// Metres in one of the character's units
    #[arg(long, value_name = "METRES")]
    pub unit: Option<f32>,
    /// The meshes to keep, as in 'Body*,Sword'; '!Shield' leaves one out [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub meshes: Vec<String>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "The fit")]
pub(super) struct FitArguments {
    /// A mapping file: which channel drives which limb
    #[arg(long, value_name = "FILE")]
    pub mapping: Option<PathBuf>,
    /// Write the mapping that is used, to edit and give to --mapping
    #[arg(long, value_name = "FILE")]
    pub write_mapping: Option<PathBuf>,
    /// Multiplies each step and the travel, from 0 to 10 [default: the mapping's]
    #[arg(long, value_name = "SCALE", value_parser = |text: &str| number(text, 0.0..=10.0))]
    pub stride: Option<f32>,
    /// How every leg, arm and wing replays: absolute or rest-relative [default: by limb]
    #[arg(long, value_parser = mode)]
    pub mode: Option<Mode>,
    /// Do not pin planted feet
    #[arg(long)]
    pub no_foot_lock: bool,
    /// Do not keep limbs out of the body
    #[arg(long)]
    pub no_clearance: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "The result")]
pub(super) struct OutputArguments {
    /// Frames a second, from 1 to 1000 [default: the clip's]
    #[arg(long, value_name = "FPS", value_parser = |text: &str| number(text, 1.0..=1000.0))]
    pub rate: Option<f32>,
    /// Take the travel out, so that the character stays at the origin
    #[arg(long)]
    pub in_place: bool,
    /// Put the travel on the root joint alone, starting from the origin
    #[arg(long, conflicts_with = "in_place")]
    pub root_motion: bool,
    /// Write the character's own animations first, whatever its format [default: a glTF character's follow the new ones]
    #[arg(long)]
    pub keep_clips: bool,
    /// Leave the character's own animations out
    #[arg(long, conflicts_with = "keep_clips")]
    pub drop_clips: bool,
    /// What to write when --out is a folder [default: glb]
    #[arg(long, value_parser = PossibleValuesParser::new(["glb", "fbx", "bvh"]).map(format))]
    pub format: Option<Format>,
    /// Draw the source's skeleton over the result, in this PNG file
    #[arg(long, value_name = "FILE")]
    pub overlay: Option<PathBuf>,
}

impl Arguments {
    pub(super) fn options(&self) -> Options {
        let (Self { model, fit, output, .. }, mut options) = (self, Options::default());
        (options.clip, options.shapes) = (self.clip.options(), self.shapes.clone());
        (options.rig, options.meshes) = (model.rig.clone(), model.meshes.clone());
        (options.hints.up, options.hints.forward, options.hints.unit) = (model.up, model.forward, model.unit);
        (options.mapping, options.stride, options.mode) = (fit.mapping.clone(), fit.stride, fit.mode);
        (options.foot_lock, options.clearance) = (!fit.no_foot_lock, !fit.no_clearance);
        options.rate = output.rate;
        if output.keep_clips || output.drop_clips {
            options.own_clips = if output.keep_clips { OwnClips::First } else { OwnClips::Dropped };
        }
        if output.in_place || output.root_motion {
            options.travel = if output.in_place { Travel::InPlace } else { Travel::OnRoot };
        }
        options
    }
}

fn format(name: String) -> Format {
    [Format::Bvh, Format::Fbx].into_iter().find(|it| it.extension() == name).unwrap_or(Format::Glb)
}

fn mode(name: &str) -> Result<Mode, &'static str> {
    match name {
        "absolute" => Ok(Mode::Absolute),
        "rest-relative" | "rest_relative" => Ok(Mode::RestRelative),
        _ => Err("expected absolute or rest-relative"),
    }
}

fn number(text: &str, range: RangeInclusive<f32>) -> Result<f32, String> {
    let number = text.parse().ok().filter(|number| range.contains(number));
    number.ok_or_else(|| format!("expected a number from {} to {}", range.start(), range.end()))
}
