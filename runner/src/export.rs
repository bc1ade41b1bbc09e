//! The three files of a run, and the one of an export.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use legwork_stage::export::{Film, Shoot, report_json, scene_glb};
use legwork_stage::{Assets, Error, Member, Notice, Result, Stage};

use crate::inputs::Inputs;
use crate::outputs::Kind;
use crate::preview::preview_png;
use crate::shard::Shard;
use crate::{console, outputs};

const GLB: (&str, Kind) = ("scene.glb", Kind::Glb);
const PREVIEW: (&str, Kind) = ("preview.png", Kind::Png);
pub(crate) const REPORT: (&str, Kind) = ("report.json", Kind::Report);
pub(crate) const NAMES: [(&str, Kind); 3] = [GLB, PREVIEW, REPORT];

/// The files of a finished run, in the order to write them.
pub(crate) fn files(stage: &Stage, films: &[Film], out: &Path) -> Result<Vec<(PathBuf, Kind, Vec<u8>)>> {
    let file = |(name, kind): (&str, Kind), bytes| (out.join(name), kind, bytes);
    let both = || rayon::join(|| scene_glb(stage, films), || preview_png(stage, films));
    let (glb, preview) = console::busy("exporting", both);
    // The report is last, so that whoever sees a new one finds the other files new too.
    Ok(vec![file(GLB, glb?), file(PREVIEW, preview), file(REPORT, report_json(stage, films)?)])
}

/// What an export is written as.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Format {
    Poses,
    Glb,
    Fbx,
    Usd { as_text: bool, instanceable: bool },
}

impl Format {
    /// The one that the name of `out` asks for.
    pub fn of(out: &Path, instanceable: bool) -> Result<Self> {
        let refuse = |cause, help| Err(Error::in_file(out, cause).with_help(help));
        match &*out.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
            "usd" | "usdc" => Ok(Self::Usd { as_text: false, instanceable }),
            "usda" => Ok(Self::Usd { as_text: true, instanceable }),
            "poses" | "glb" | "fbx" if instanceable => {
                refuse("only USD has instances", "end it in .usd, or leave --instanceable out")
            }
            "poses" => Ok(Self::Poses),
            "glb" => Ok(Self::Glb),
            "fbx" => Ok(Self::Fbx),
            _ => refuse("there is no such kind of export", "end it in .usd, .usda, .fbx, .poses or .glb"),
        }
    }

    pub fn kind(self) -> Kind {
        match self {
            Self::Poses => Kind::Poses,
            Self::Glb => Kind::Glb,
            Self::Fbx => Kind::Fbx,
            Self::Usd { .. } => Kind::Usd,
        }
    }

    /// Refuses what [`Self::write`] would, as far as that can be told before the level is baked.
    pub fn check(self, shoot: &Shoot, assets: &Assets, out: &Path, inputs: &Inputs) -> Result<()> {
        outputs::check(out, self.kind(), inputs)?;
        let fits = match self {
            Self::Glb => shoot.check_glb_size(),
            Self::Fbx => shoot.check_fbx_size(assets),
            Self::Poses | Self::Usd { .. } => Ok(()),
        };
        let help = "choose fewer --actors or a lower --fps, or write a .usd or .poses file";
        fits.map_err(|error| error.of_file(out).with_help(help))
    }

    /// Runs a stage that has not been stepped, and writes the shoot to `out`. Gives warnings of what is left out.
    /// A shard leaves its textures to [`Self::join`].
    pub fn write(
        self,
        shoot: &Shoot,
        stage: &mut Stage,
        out: &Path,
        shard: Option<Shard>,
        inputs: &Inputs,
        progress: impl FnMut(),
    ) -> Result<Vec<Notice>> {
        let (kind, located) = (self.kind(), |error: Error| error.of_file(out));
        match self {
            Self::Glb => outputs::write(out, kind, &shoot.glb(stage, progress)?, inputs).map(|()| Vec::new()),
            Self::Fbx => {
                let (bytes, warnings) = shoot.fbx(stage, progress).map_err(located)?;
                outputs::write(out, kind, &bytes, inputs).map(|()| warnings)
            }
            Self::Poses => {
                let make = |file: &File| shoot.write_poses(stage, file, progress).map_err(located);
                outputs::write_streamed(out, kind, &[], inputs, make).map(|()| Vec::new())
            }
            Self::Usd { as_text, instanceable } => {
                let usd = shoot.usd(stage.assets(), instanceable).map_err(located)?;
                let make = |file: &File| match as_text {
                    true => usd.write_text(stage, file, outputs::scratch(out)?, progress).map_err(located),
                    false => usd.write(stage, file, progress).map_err(located),
                };
                let textures = if shard.is_some() { Vec::new() } else { usd.textures() };
                outputs::write_streamed(out, kind, &textures, inputs, make).map(|()| usd.warnings())
            }
        }
    }

    /// Whether it falls to this shard to write what all have in common.
    pub fn is_joined_by(self, shard: Shard) -> bool {
        shard.is_first() && self.kind() == Kind::Usd
    }

    /// Writes the textures of the `whole` shoot, and at `out` a file that refers to each shard's. Gives whether that has changed.
    pub fn join(
        self,
        whole: &Shoot,
        assets: &Assets,
        out: &Path,
        shard: Shard,
        inputs: &Inputs,
    ) -> Result<bool> {
        let Self::Usd { as_text, instanceable } = self else { return Ok(false) };
        let name = |shard: Shard| shard.file(out).file_name()?.to_str().map(String::from);
        let names: Option<Vec<_>> = shard.all().map(name).collect();
        let names =
            names.ok_or_else(|| Error::in_file(out, "USD cannot refer to a name that is not UTF-8"))?;
        let bytes = whole.join_usd(&names, as_text).map_err(|error| error.of_file(out))?;
        let usd = whole.usd(assets, instanceable).map_err(|error| error.of_file(out))?;
        outputs::write_textures(out, &usd.textures(), inputs)?;
        if outputs::holds(out, &bytes) {
            return Ok(false);
        }
        outputs::write(out, Kind::Usd, &bytes, inputs).map(|()| true)
    }
}

/// Such as `3 arrived, 1 blocked`.
pub(crate) fn tally(members: &[Member]) -> String {
    let mut counts = BTreeMap::<&str, usize>::new();
    members.iter().for_each(|member| *counts.entry(member.status().name()).or_default() += 1);
    let counts: Vec<_> = counts.iter().map(|(status, count)| format!("{count} {status}")).collect();
    if counts.is_empty() { "no actors".into() } else { counts.join(", ") }
}
