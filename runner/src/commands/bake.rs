//! `legwork bake`.

use std::path::PathBuf;

use crate::error::{Error, Result};
use crate::inputs::Inputs;
use crate::load::{Assets, Bakes, walking_characters};
use crate::outputs::Kind;
use crate::{console, outputs};

/// Bake the nav volumes that a scene needs into the cache, where `run` finds them
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The scene's TOML file
    scene: PathBuf,
    /// Write the scene's one volume to this file instead, for a game to load
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub(crate) fn execute(arguments: &Arguments) -> Result<()> {
    let inputs = Inputs::default();
    let assets = Assets::load(&arguments.scene, &inputs)?;
    if walking_characters(&assets.scene).is_empty() {
        let help = "add an [[actor]] that walks: a volume is baked for the size of its character";
        return Err(Error::in_file(&arguments.scene, "there is nobody to bake for").with_help(help));
    }
    arguments.out.iter().try_for_each(|path| outputs::check(path, Kind::Bake, &inputs))?;
    let bakes = Bakes::load(&assets)?.distinct;
    if arguments.out.is_some() && bakes.len() > 1 {
        let cause = format!("its characters differ in size, and need {} volumes", bakes.len());
        return Err(
            Error::in_file(&arguments.scene, cause).with_help("leave out --out, or keep one character")
        );
    }
    for bake in &bakes {
        let path = match &arguments.out {
            Some(path) => {
                outputs::write(path, Kind::Bake, &bake.volume.to_bytes(), &inputs).map(|()| path)?
            }
            None => bake.file.as_ref().map_err(Error::new)?,
        };
        let (cells, spacing) = (bake.volume.cells().len(), bake.volume.spacing());
        console::result(format_args!("{}: {cells} cells, {spacing:.3} m apart", path.display()));
    }
    Ok(())
}
