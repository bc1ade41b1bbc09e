//! The options that `convert` and `retarget` share: how a clip is read, and which part is kept.

use std::path::PathBuf;

use glam::Vec3;
use legwork_stage::files::MotionOptions;

use super::rig::axis;

#[derive(clap::Args)]
#[command(next_help_heading = "The clip")]
pub(super) struct ClipArguments {
    /// Keep only these seconds, as in 1.5..4, 2.. or ..3
    #[arg(long, value_name = "FROM..TO", value_parser = span)]
    trim: Option<[Option<f64>; 2]>,
    /// Keep only the stretch that repeats best, and close its seam
    #[arg(long)]
    cycle: bool,
    /// Whether to drop the first frame [default: only if it is an inserted T-pose]
    #[arg(long, value_name = "BOOL")]
    drop_first_frame: Option<bool>,
    /// How far the clip's floor is above its resting feet [default: where its feet stand]
    #[arg(long, value_name = "METRES", value_parser = measure, allow_hyphen_values = true)]
    floor_height: Option<f32>,
    /// The metres a second, forwards, that a clip on the spot stands for [default: what its feet imply]
    #[arg(long, value_name = "SPEED", value_parser = measure, allow_hyphen_values = true)]
    ground_speed: Option<f32>,
    /// A rig file for the clip's own skeleton
    #[arg(long, value_name = "FILE")]
    clip_rig: Option<PathBuf>,
    /// The clip's up axis, such as y or z
    #[arg(long, value_name = "AXIS", value_parser = axis, allow_hyphen_values = true)]
    clip_up: Option<Vec3>,
    /// The axis the clip's skeleton faces along at rest, such as z or -y
    #[arg(long, value_name = "AXIS", value_parser = axis, allow_hyphen_values = true)]
    clip_forward: Option<Vec3>,
    /// Metres in one of the clip's units
    #[arg(long, value_name = "METRES")]
    clip_unit: Option<f32>,
}

impl ClipArguments {
    pub fn options(&self) -> MotionOptions {
        let mut options = MotionOptions::default();
        (options.rig, options.trim, options.cycle) =
            (self.clip_rig.clone(), self.trim.unwrap_or_default(), self.cycle);
        options.drop_first_frame = self.drop_first_frame;
        (options.floor_height, options.ground_speed) = (self.floor_height, self.ground_speed);
        let hints = &mut options.hints;
        (hints.up, hints.forward, hints.unit) = (self.clip_up, self.clip_forward, self.clip_unit);
        options
    }
}

fn measure(text: &str) -> Result<f32, &'static str> {
    text.parse()
        .ok()
        .filter(|number: &f32| number.abs() <= 1000.0)
        .ok_or("expected a number from -1000 to 1000")
}

fn span(text: &str) -> Result<[Option<f64>; 2], &'static str> {
    const EXPECTED: &str = "expected seconds from the start, as in 1.5..4, 2.. or ..3";
    let time = |text: &str| match text.trim() {
        "" => Ok(None),
        text => {
            text.parse().ok().filter(|time: &f64| (0.0..f64::MAX).contains(time)).map(Some).ok_or(EXPECTED)
        }
    };
    let (from, to) = text.split_once("..").filter(|(_, to)| !to.starts_with('.')).ok_or(EXPECTED)?;
    match [time(from)?, time(to)?] {
        [Some(from), Some(to)] if from > to => Err("it ends before it starts"),
        span => Ok(span),
    }
}
