//! `legwork retarget`.

mod animation;
mod arguments;
mod overlay;
mod sources;
mod target;
mod write;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use indicatif::{ProgressBar, ProgressStyle};
use legwork_motion::{Mapping, Motion};
use rayon::prelude::*;

use self::animation::{Animation, Travel, root_joint};
pub(crate) use self::arguments::Arguments;
use self::sources::Source;
use self::target::Target;
use self::write::{Format, Writer};
use crate::error::{Error, Result};
use crate::inputs::Inputs;
use crate::load::{ClipFile, MotionOptions, load_motion, unused_shapes, without_armature};
use crate::outputs::Kind;
use crate::{console, outputs};

/// What the clips of one command share.
struct Job<'a> {
    arguments: &'a Arguments,
    inputs: &'a Inputs,
    target: &'a Target<'a>,
    writer: Writer<'a>,
    /// The motion that --shapes names.
    face: Option<Motion>,
    /// Whether there may be several source files.
    is_batch: bool,
    /// What has been said of mappings, so that a thousand clips do not repeat it.
    reported: Mutex<BTreeSet<String>>,
}

/// Files to write along with the animations.
type Companions = Vec<(PathBuf, Kind, Vec<u8>)>;

pub(crate) fn execute(arguments: &Arguments) -> Result<()> {
    let Arguments { clips, to, out, output, .. } = arguments;
    let is_batch = clips.len() > 1 || clips.iter().any(|clip| clip.is_dir());
    let (format, to_folder) = destination(arguments, is_batch)?;
    let sources = sources::gather(clips, [to, out])?;
    let inputs = Inputs::default();
    inputs.expect(sources.iter().map(|source| &source.path));
    let target = Target::load(arguments, &inputs)?;
    let adds_root = output.root_motion && root_joint(&target).is_none();
    match format {
        Format::Bvh if adds_root => {
            let cause = "it has no root joint on the ground, and one is added only to a GLB file";
            return Err(Error::in_file(to, cause).with_help("without --root-motion its hips travel"));
        }
        Format::Glb if adds_root => console::note(format_args!(
            "{}: it has no root joint on the ground, so one is added",
            to.display()
        )),
        _ => {}
    }
    let writer = Writer {
        format,
        model: &target.character.model,
        rig: &target.character.rig,
        keeps_clips: output.keep_clips,
        adds_root,
    };
    let face = arguments.shapes.as_deref().map(|path| load_face(path, &inputs)).transpose()?;
    let job = Job {
        arguments,
        inputs: &inputs,
        target: &target,
        writer,
        face,
        is_batch,
        reported: Mutex::default(),
    };
    if !to_folder {
        outputs::check(out, format.kind(), &inputs)?;
    }
    if !is_batch {
        let (animations, companions) = job.animate(&sources[0])?;
        return job.write(&animations, companions, out).map(console::result);
    }

    let done = if to_folder {
        let lines = in_parallel(&sources, |source| {
            let path = out.join(&source.name).with_added_extension(format.extension());
            job.write(&job.animate(source)?.0, Vec::new(), &path)
        });
        lines.iter().for_each(console::result);
        lines.len()
    } else {
        let files = in_parallel(&sources, |source| Ok(job.animate(source)?.0));
        let (done, animations) = (files.len(), files.into_iter().flatten().collect::<Vec<_>>());
        if done > 0 {
            console::result(job.write(&animations, Vec::new(), out)?);
        }
        done
    };
    match sources.len() - done {
        0 => Ok(()),
        failed => Err(Error::new(format!("{failed} of {} files could not be retargeted", sources.len()))),
    }
}

fn load_face(path: &Path, inputs: &Inputs) -> Result<Motion> {
    let motion = load_motion(path, &MotionOptions::default(), inputs)?;
    if motion.shapes().is_empty() {
        return Err(Error::in_file(path, format!("`{}` moves no blend shape", motion.name()))
            .with_help("`legwork convert --take NAME` makes a motion file of another take"));
    }
    Ok(motion)
}

/// The format to write, and whether `--out` is a folder. Refuses options that do not go with them.
fn destination(arguments: &Arguments, is_batch: bool) -> Result<(Format, bool)> {
    let Arguments { out, output, .. } = arguments;
    let refuse = |cause: &str, help: &str| Err(Error::in_file(out, cause).with_help(help));
    let (format, to_folder) = match Format::of(out) {
        Some(format) if output.format.is_some_and(|wanted| wanted != format) => {
            return refuse("its name and --format disagree", "--format is only for a folder");
        }
        Some(Format::Bvh) if is_batch => {
            return refuse("a BVH file holds one animation", "name a folder, and add --format bvh");
        }
        Some(format) => (format, false),
        None if is_batch && (out.extension().is_none() || out.is_dir()) => {
            (output.format.unwrap_or(Format::Glb), true)
        }
        None => return refuse("its name does not say which format to write", "end it with .glb or .bvh"),
    };
    if format == Format::Bvh && output.keep_clips {
        return refuse("a BVH file holds one animation", "--keep-clips needs a .glb file");
    }
    let is_single = !is_batch && !arguments.all_takes && arguments.take.len() < 2;
    if !is_single && (output.overlay.is_some() || arguments.fit.write_mapping.is_some()) {
        return Err(Error::new("--overlay and --write-mapping take one clip at a time"));
    }
    if arguments
        .fit
        .write_mapping
        .as_ref()
        .is_some_and(|path| !path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml")))
    {
        return Err(Error::new("--write-mapping writes a TOML file").with_help("end its name with .toml"));
    }
    if let Some(path) = &output.overlay
        && !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"))
    {
        return Err(Error::in_file(path, "the overlay is a PNG picture").with_help("end its name with .png"));
    }
    Ok((format, to_folder))
}

/// The results of the sources that `work` succeeds on, in their order. The others are reported.
fn in_parallel<T: Send>(sources: &[Source], work: impl Fn(&Source) -> Result<T> + Sync) -> Vec<T> {
    let style = ProgressStyle::with_template("retargeting {wide_bar} {pos}/{len} files, {eta} left");
    let bar =
        ProgressBar::new(sources.len() as u64).with_style(style.unwrap_or(ProgressStyle::default_bar()));
    let attempt = |source: &Source| {
        let outcome = work(source).inspect_err(|error| console::note(error.render(console::is_coloured())));
        bar.inc(1);
        outcome.ok()
    };
    console::under(&bar, || sources.par_iter().with_max_len(1).filter_map(attempt).collect())
}

impl Job<'_> {
    /// Plays the chosen takes of one file.
    fn animate(&self, source: &Source) -> Result<(Vec<Animation>, Companions)> {
        let (Arguments { take, all_takes, fit, output, .. }, target) = (self.arguments, self.target);
        let options = self.arguments.clip.options();
        let file = ClipFile::open(&source.path, &options, self.inputs)?;
        let takes = match &take[..] {
            _ if *all_takes => (0..file.takes().len()).collect(),
            [] => vec![file.choose(None)?],
            names => names.iter().map(|name| file.choose(Some(name))).collect::<Result<_>>()?,
        };
        let (mut animations, mut companions) = (Vec::new(), Vec::new());
        for take in takes {
            let mut motion = file.motion(take, &options)?;
            if let Some(face) = &self.face {
                motion = motion.with_shapes_of(face);
            }
            let named =
                |error: Error| if self.is_batch { Error::in_file(&source.path, error) } else { error };
            let mapping = target.mapping(&motion).map_err(named)?;
            self.report(&mapping, &motion, &source.path);
            if let Some(path) = &fit.write_mapping {
                companions.push((
                    path.clone(),
                    Kind::Mapping,
                    mapping.to_toml(&motion, &target.character.rig).into_bytes(),
                ));
            }
            let performance = target.perform(&motion, &mapping, options.cycle).map_err(named)?;
            if let Some(path) = &output.overlay {
                let without = || Error::in_file(&source.path, "it holds no skeleton for --overlay to draw");
                let rig = &file.character().ok_or_else(without)?.rig;
                let picture = overlay::png(rig, &motion, &mapping, &target.character, &performance);
                companions.push((
                    path.clone(),
                    Kind::Png,
                    picture.map_err(|cause| Error::in_file(path, cause))?,
                ));
            }
            let travel = match target.travels(&motion) {
                _ if output.in_place => Travel::InPlace,
                _ if output.root_motion => Travel::OnRoot(root_joint(target)),
                true => Travel::AsRecorded,
                false => Travel::AtStart,
            };
            // The one take of a file is often called "Take 001", so among others it goes by its file.
            let name = match file.takes()[..] {
                [_] if self.is_batch || output.keep_clips => source.name.to_string_lossy().replace('\\', "/"),
                _ => without_armature(motion.name()).to_owned(),
            };
            animations.push(Animation::new(&name, target, &performance, travel, options.cycle));
        }
        Ok((animations, companions))
    }

    /// Warns of limbs that have no channel, or one of another kind, and of blend shapes that do not show.
    fn report(&self, mapping: &Mapping, motion: &Motion, clip: &Path) {
        let rig = &self.target.character.rig;
        let idle = mapping
            .unmapped(rig)
            .filter(|_| !motion.is_keyed())
            .map(|node| format!("nothing drives `{}`, which keeps its rest pose", node.name));
        let stand_ins = mapping
            .stand_ins(motion, rig)
            .map(|(channel, node)| format!("`{}` stands in for `{}`", node.name, channel.name()));
        let shapes = unused_shapes(motion, mapping);
        let is_lost = self.writer.format == Format::Bvh && !mapping.shape_links().is_empty();
        let lost = is_lost.then(|| "a BVH file holds no blend shapes, so they are left out".to_owned());
        for remark in idle.chain(stand_ins).chain(shapes).chain(lost) {
            if self.reported.lock().unwrap_or_else(PoisonError::into_inner).insert(remark.clone()) {
                console::warn(format_args!(
                    "{} on {}: {remark}",
                    clip.display(),
                    self.arguments.to.display()
                ));
            }
        }
    }

    /// Writes the character with `animations`, and gives the line that says so.
    fn write(&self, animations: &[Animation], mut files: Companions, path: &Path) -> Result<String> {
        files.push((path.to_owned(), self.writer.format.kind(), self.writer.bytes(animations, path)?));
        outputs::write_all(&files, self.inputs)?;
        let own = if self.writer.keeps_clips { self.writer.model.clips.len() } else { 0 };
        let contents = match (animations, own) {
            ([only], 0) => format!("{} frames, {:.2} s", only.clip.frame_count(), only.clip.duration),
            _ => format!("{} animations", animations.len() + own),
        };
        Ok(format!("wrote {}: {contents}", path.display()))
    }
}
