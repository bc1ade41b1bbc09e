//! `legwork retarget`.

mod arguments;
mod overlay;
mod sources;

use std::path::{Path, PathBuf};
use std::slice;
use std::sync::Arc;

use indicatif::{ProgressBar, ProgressStyle};
use legwork_stage::files::ClipFile;
use legwork_stage::retarget::{Animation, Format, Options, Target};
use legwork_stage::{Error, Result};
use rayon::prelude::*;

pub(crate) use self::arguments::Arguments;
use self::sources::Source;
use crate::inputs::Inputs;
use crate::outputs::Kind;
use crate::shard::{self, Receipt, Recipe};
use crate::{console, outputs};

/// What the clips of one command share.
struct Job<'a> {
    arguments: &'a Arguments,
    options: Options,
    /// Those of every clip, which no output may replace.
    inputs: &'a Inputs,
    /// Only for a shard.
    recipe: Option<Recipe>,
    target: Arc<Target>,
    kind: Kind,
    /// Whether there may be several source files.
    is_batch: bool,
}

/// Files to write along with the animations.
type Companions = Vec<(PathBuf, Kind, Vec<u8>)>;

pub(crate) fn execute(arguments: &Arguments) -> Result<()> {
    let Arguments { clips, to, out, shard, .. } = arguments;
    // A job's wildcard may match a single clip, and its folder is still meant.
    let is_batch = clips.len() > 1
        || clips.iter().any(|clip| clip.is_dir())
        || shard.is_some() && Format::of(out).is_none();
    let (format, to_folder) = destination(arguments, is_batch)?;
    // Where all the clips go into one file, each shard has its own.
    let apart = shard.filter(|_| is_batch && !to_folder);
    let parts = apart.iter().flat_map(|shard| shard.all()).map(|shard| shard.file(out));
    let sources = sources::gather(clips, &parts.chain([to.clone(), out.clone()]).collect::<Vec<_>>())?;
    let out = &apart.map_or(out.clone(), |shard| shard.file(out));
    let (inputs, options) = (Inputs::noting(shard.is_some()), arguments.options());
    let target = Target::load(to, &options, &inputs)?;
    let recipe = shard
        .and_then(|_| Recipe::new(&(&options, &arguments.take, arguments.all_takes, is_batch, to), &inputs));
    inputs.expect(sources.iter().map(|source| &source.path));
    let sources = shard::share(*shard, sources);
    if !clips.contains(to) {
        target
            .character()
            .doubts
            .iter()
            .for_each(|doubt| console::note(format_args!("{}: {doubt}", to.display())));
    }
    target.check_format(format)?.into_iter().for_each(console::note);
    let kind = Kind::from(format);
    let job = Job { arguments, options, inputs: &inputs, recipe, target, kind, is_batch };
    if !to_folder {
        outputs::check(out, kind, &inputs)?;
    }
    if sources.is_empty() {
        // From when there were more clips.
        apart.inspect(|_| outputs::remove(out, kind, &inputs));
        console::result("this shard has no clip");
        return Ok(());
    } else if !is_batch {
        return job.make_one(&sources[0], out).map(console::result);
    }

    let done = if to_folder {
        let lines = in_parallel(&sources, |source| {
            job.make_one(source, &out.join(&source.name).with_added_extension(format.extension()))
        });
        lines.iter().for_each(console::result);
        lines.len()
    } else {
        job.make_all(&sources, out)?
    };
    match sources.len() - done {
        0 => Ok(()),
        failed => Err(Error::new(format!("{failed} of {} files could not be retargeted", sources.len()))),
    }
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
        None => {
            return refuse("its name does not say which format to write", "end it with .glb, .fbx or .bvh");
        }
    };
    if format == Format::Bvh && output.keep_clips {
        return refuse("a BVH file holds one animation", "--keep-clips needs a .glb file");
    }
    if format == Format::Fbx && output.keep_clips {
        return refuse("an FBX file holds only the new animations", "--keep-clips needs a .glb file");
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
    /// Makes the file of one source, unless it is done, and gives the line that says so.
    fn make_one(&self, source: &Source, path: &Path) -> Result<String> {
        let receipt = self.receipt(slice::from_ref(source), path);
        if receipt.as_ref().and_then(Receipt::outcome).is_some() {
            return Ok(shard::kept(path));
        }
        let read = Inputs::noting(receipt.is_some());
        let (animations, companions) = self.animate(source, &read)?;
        self.inputs.adopt(read.readings());
        let line = self.write(&animations, companions, path)?;
        receipt.inspect(|receipt| receipt.sign(&read, Vec::new()));
        Ok(line)
    }

    /// Makes one file of all the sources that can be played, unless it is done, and counts them.
    fn make_all(&self, sources: &[Source], path: &Path) -> Result<usize> {
        let receipt = self.receipt(sources, path);
        if receipt.as_ref().and_then(Receipt::outcome).is_some() {
            console::result(shard::kept(path));
            return Ok(sources.len());
        }
        let read = Inputs::noting(receipt.is_some());
        let files = in_parallel(sources, |source| Ok(self.animate(source, &read)?.0));
        let (done, animations) = (files.len(), files.into_iter().flatten().collect::<Vec<_>>());
        self.inputs.adopt(read.readings());
        if done > 0 {
            console::result(self.write(&animations, Vec::new(), path)?);
        }
        receipt.filter(|_| done == sources.len()).inspect(|receipt| receipt.sign(&read, Vec::new()));
        Ok(done)
    }

    fn receipt(&self, sources: &[Source], path: &Path) -> Option<Receipt> {
        Some(self.recipe.as_ref()?.and(&sources).receipt(path))
    }

    /// Plays the chosen takes of one file.
    fn animate(&self, source: &Source, inputs: &Inputs) -> Result<(Vec<Animation>, Companions)> {
        let (Arguments { take, all_takes, fit, output, .. }, target) = (self.arguments, &self.target);
        let file = ClipFile::open(&source.path, &self.options.clip, inputs)?;
        let takes = match &take[..] {
            _ if *all_takes => (0..file.takes().len()).collect(),
            [] => vec![file.choose(None, inputs)?],
            names => names.iter().map(|name| file.choose(Some(name), inputs)).collect::<Result<_>>()?,
        };
        let (mut animations, mut companions) = (Vec::new(), Vec::new());
        for take in takes {
            // In a batch, a fault of the character's or the mapping's would not say which clip met it.
            let named = |error: Error| match self.is_batch && !error.is_in(&source.path) {
                true => Error::in_file(&source.path, error),
                false => error,
            };
            let performance = target.perform(&file, take, inputs).map_err(named)?;
            if let Some(path) = &fit.write_mapping {
                let text = performance.mapping.to_toml(&performance.motion, &target.character().rig);
                companions.push((path.clone(), Kind::Mapping, text.into_bytes()));
            }
            if let Some(path) = &output.overlay {
                let without = || Error::in_file(&source.path, "it holds no skeleton for --overlay to draw");
                let rig = &file.character().ok_or_else(without)?.rig;
                let picture = overlay::png(rig, target.character(), &performance);
                companions.push((
                    path.clone(),
                    Kind::Png,
                    picture.map_err(|cause| Error::in_file(path, cause))?,
                ));
            }
            // The one take of a file is often called "Take 001", so among others it goes by its file.
            let name = match file.takes()[..] {
                [_] if self.is_batch || output.keep_clips => source.name.to_string_lossy().replace('\\', "/"),
                _ => performance.name().to_owned(),
            };
            animations.push(target.animation(&name, &performance));
        }
        Ok((animations, companions))
    }

    /// Writes the character with `animations`, and gives the line that says so.
    fn write(&self, animations: &[Animation], mut files: Companions, path: &Path) -> Result<String> {
        let (bytes, notices) = self.target.encode(animations, path)?;
        notices.into_iter().for_each(console::note);
        files.push((path.to_owned(), self.kind, bytes));
        outputs::write_all(&files, self.inputs)?;
        let mut contents = match animations {
            [only] => format!("{} frames, {:.2} s", only.clip().frame_count(), only.clip().duration),
            _ => format!("{} animations", animations.len()),
        };
        let own = self.target.kept_clips().len();
        if own > 0 && self.kind == Kind::Glb {
            contents += &format!(", and {own} of the character's own");
        }
        Ok(format!("wrote {}: {contents}", path.display()))
    }
}
