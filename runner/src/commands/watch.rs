//! `legwork watch`.

use std::fmt::Display;
use std::path::PathBuf;

use legwork_stage::files::read_text;
use legwork_stage::{Assets, Result};

use crate::console;
use crate::inputs::Inputs;
use crate::watch::{self, Nobody};

/// Run a scene again at every save of it or of a file that it uses, and show it in a window
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The scene's TOML file
    scene: PathBuf,
    /// The folder to write scene.glb, report.json and preview.png to
    #[arg(long, value_name = "DIR", default_value = "out")]
    out: PathBuf,
    /// Open no window; only rewrite the outputs
    #[arg(long)]
    headless: bool,
}

pub(crate) fn execute(Arguments { scene, out, headless }: &Arguments) -> Result<()> {
    // A broken scene is waited for, but a mistyped path would be waited for in vain.
    Assets::check_name(scene)?;
    if !scene.is_file() {
        read_text(scene, &Inputs::default())?;
    }
    console::note(format_args!(
        "watching {}, and writing to {}; Ctrl-C stops",
        scene.display(),
        out.display()
    ));
    #[cfg(feature = "viewer")]
    if !headless {
        watch::watch_in_window(scene, out, no_window);
    }
    no_window(if *headless {
        "--headless was given"
    } else {
        "the viewer is not built in; build with `--features viewer`, or use `cargo view SCENE`"
    });
    watch::watch(scene, out, &Nobody)
}

fn no_window(reason: impl Display) {
    console::note(format_args!("no window: {reason}"));
}
