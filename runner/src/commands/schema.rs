//! `legwork schema`.

use std::path::PathBuf;

use legwork_stage::{Error, Result};

use crate::inputs::Inputs;
use crate::outputs::Kind;
use crate::{console, outputs};

/// Print the JSON Schema of a scene, from which an editor completes and checks keys
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Write it to this file instead
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Give the schema of a file that scenes include
    #[arg(long)]
    included: bool,
}

pub(crate) fn execute(arguments: &Arguments) -> Result<()> {
    let schema =
        if arguments.included { legwork_scene::included_json_schema() } else { legwork_scene::json_schema() };
    match &arguments.out {
        Some(path) if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) => {
            return Err(Error::in_file(path, "a schema's name must end in .json"));
        }
        Some(path) => outputs::write(path, Kind::Schema, (schema + "\n").as_bytes(), &Inputs::default())?,
        None => console::result(schema),
    }
    Ok(())
}
