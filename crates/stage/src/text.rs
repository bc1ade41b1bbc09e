//! Text files.

use std::path::Path;

use legwork_formats::Files;
use legwork_toml::Source;

use crate::error::{Error, Result};

/// The largest TOML file or snapshot, in bytes. Parsing one takes up to a hundred times as much memory.
const LARGEST_TEXT: usize = 8 << 20;

/// The text of a file, with `\n` line ends. It is UTF-8, or UTF-16 with a byte-order mark, and at most 8 MiB.
pub fn read_text(path: &Path, files: &dyn Files) -> Result<String> {
    let bytes = files.read(path).map_err(|cause| Error::in_file(path, cause))?;
    if bytes.len() > LARGEST_TEXT {
        let cause =
            format!("it is over the limit of {} MiB for a scene or other text file", LARGEST_TEXT >> 20);
        return Err(Error::in_file(path, cause).with_help("put geometry in a mesh file, and keys in a clip"));
    }
    let text = decode(bytes).map_err(|cause| Error::in_file(path, cause).with_help("save it as UTF-8"))?;
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// As [`read_text`], with the path that its faults are to name.
pub(crate) fn read_source(path: &Path, files: &dyn Files) -> Result<Source> {
    Ok(Source::new(path, &read_text(path, files)?))
}

/// UTF-8, or the UTF-16 with a byte-order mark that Windows tools write. The mark is dropped.
fn decode(bytes: Vec<u8>) -> Result<String, String> {
    let wide = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, odd) = rest.as_chunks();
        let text = String::from_utf16(&pairs.iter().copied().map(unit).collect::<Vec<_>>());
        text.ok().filter(|_| odd.is_empty()).ok_or_else(|| "its UTF-16 text is damaged".to_owned())
    };
    match bytes.as_slice() {
        [0xFF, 0xFE, rest @ ..] => wide(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => wide(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => str::from_utf8(rest).map(str::to_owned).map_err(|error| {
            let line = 1 + rest[..error.valid_up_to()].iter().filter(|&&byte| byte == b'\n').count();
            format!("line {line} is not UTF-8 text")
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_the_same_in_every_encoding_that_marks_itself() {
        let wide = |unit: fn(u16) -> [u8; 2]| "\u{FEFF}é = 1".encode_utf16().flat_map(unit).collect();
        for bytes in ["é = 1".into(), "\u{FEFF}é = 1".into(), wide(u16::to_le_bytes), wide(u16::to_be_bytes)]
        {
            assert_eq!(decode(bytes).unwrap(), "é = 1");
        }
    }

    #[test]
    fn a_legacy_encoding_is_refused_with_its_line() {
        assert_eq!(decode(b"a = 1\n# caf\xE9".into()).unwrap_err(), "line 2 is not UTF-8 text");
    }
}
