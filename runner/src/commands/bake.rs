//! `legwork bake`.

use std::path::PathBuf;

use legwork_stage::{Assets, Error, Result};

use crate::inputs::Inputs;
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
    if !assets.scene().actors.iter().any(|actor| actor.finds_its_way()) {
        let help = "add an [[actor]] that walks: a volume is baked for the size of its character";
        return Err(Error::in_file(&arguments.scene, "there is nobody to bake for").with_help(help));
    }
    arguments.out.iter().try_for_each(|path| outputs::check(path, Kind::Bake, &inputs))?;
    let bakes = assets.bake(&inputs)?;
    if arguments.out.is_some() && bakes.len() > 1 {
        let cause = format!("its characters differ in size, and need {} volumes", bakes.len());
        return Err(
            Error::in_file(&arguments.scene, cause).with_help("leave out --out, or keep one character")
        );
    }
    for (volume, cached) in bakes.iter().zip(inputs.take_bake_files()) {
        let path = match &arguments.out {
            Some(path) => {
                outputs::write(path, Kind::Bake, &volume.to_bytes(), &inputs).map(|()| path.clone())?
            }
            None => cached.map_err(Error::new)?,
        };
        let (cells, spacing) = (volume.cells().len(), volume.spacing());
        console::result(format_args!("{}: {cells} cells, {spacing:.3} m apart", path.display()));
    }
    Ok(())
}
