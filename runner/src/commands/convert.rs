//! `legwork convert`.

use std::path::PathBuf;

use legwork_stage::files::{MOTION_EXTENSION, load_motion};
use legwork_stage::{Error, Result};

use super::clip_arguments::ClipArguments;
use crate::inputs::Inputs;
use crate::outputs::Kind;
use crate::{console, outputs};

/// Write a clip as a motion file, which replays on any body without its source
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A clip in any format, a motion file or a keyed TOML file
    clip: PathBuf,
    /// The .motion file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Which animation of the file to convert [default: the first]
    #[arg(long, value_name = "NAME", help_heading = "The clip")]
    take: Option<String>,
    #[command(flatten)]
    reading: ClipArguments,
}

pub(crate) fn execute(Arguments { clip, out, take, reading }: &Arguments) -> Result<()> {
    if !out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(MOTION_EXTENSION)) {
        let help = "`legwork retarget` writes .glb and .bvh";
        return Err(Error::in_file(out, "a motion file's name must end in .motion").with_help(help));
    }
    let inputs = Inputs::default();
    let mut options = reading.options();
    options.take.clone_from(take);
    let motion = load_motion(clip, &options, &inputs)?;
    outputs::write(out, Kind::Motion, &motion.to_bytes(), &inputs)?;
    let (frames, seconds) = (motion.frame_count(), motion.duration());
    console::result(format_args!("wrote {}: {frames} frames, {seconds:.2} s", out.display()));
    for (id, channel) in motion.channels().iter().enumerate() {
        console::result(format_args!("  channel {id}: {}", channel.name()));
    }
    for shape in motion.shapes() {
        let group = if shape.group().is_empty() { String::new() } else { format!(", of {}", shape.group()) };
        console::result(format_args!("  shape: {}{group}", shape.name()));
    }
    Ok(())
}
