//! Text files.

use std::path::Path;

use legwork_formats::{Files, decode_text};
use legwork_toml::Source;

use crate::error::{Error, Result};

/// The largest TOML file or snapshot, in bytes. Parsing one takes up to a hundred times as much memory.
pub(crate) const LARGEST_TEXT: usize = 8 << 20;

/// The text of a file, with `\n` line ends. It is UTF-8, or UTF-16 with a byte-order mark, and at most 8 MiB.
pub fn read_text(path: &Path, files: &dyn Files) -> Result<String> {
    let bytes = files.read(path).map_err(|cause| Error::in_file(path, cause))?;
    if bytes.len() > LARGEST_TEXT {
        let cause =
            format!("it is over the limit of {} MiB for a scene or other text file", LARGEST_TEXT >> 20);
        return Err(Error::in_file(path, cause).with_help("put geometry in a mesh file, and keys in a clip"));
    }
    let text =
        decode_text(&bytes).map_err(|cause| Error::in_file(path, cause).with_help("save it as UTF-8"))?;
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// As [`read_text`], with the path that its faults are to name.
pub(crate) fn read_source(path: &Path, files: &dyn Files) -> Result<Source> {
    Ok(Source::new(path, &read_text(path, files)?))
}
