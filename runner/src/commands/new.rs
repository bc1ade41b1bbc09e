//! `legwork new`.

use std::path::PathBuf;

use legwork_stage::{Error, Result};

use crate::console::quoted;
use crate::inputs::Inputs;
use crate::outputs::Kind;
use crate::{console, outputs};

const STARTER: &str = include_str!("starter.toml");

/// Write a commented scene that runs as it is
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The file to make; .toml is added if it has no extension
    file: PathBuf,
}

pub(crate) fn execute(Arguments { file }: &Arguments) -> Result<()> {
    let path = if file.extension().is_none() { file.with_extension("toml") } else { file.clone() };
    if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
        return Err(Error::in_file(&path, "a scene's name must end in .toml"));
    }
    if path.symlink_metadata().is_ok() {
        return Err(Error::in_file(&path, "it exists already").with_help("choose another name, or remove it"));
    }
    outputs::write(&path, Kind::Scene, STARTER.as_bytes(), &Inputs::default())?;
    let name = quoted(&path.to_string_lossy());
    console::result(format_args!("wrote {name}; try `legwork run {name}` or `legwork watch {name}`"));
    Ok(())
}
