//! Finds the document in a file, and the bytes behind a URI.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

use crate::error::{Error, Result, fail};
use crate::source::Source;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// The document's text, and the binary chunk of a GLB file.
pub(super) fn open(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let (json, binary) = if is_glb(bytes) { chunks(bytes)? } else { (bytes, None) };
    let json = json.strip_prefix(b"\xef\xbb\xbf").unwrap_or(json);
    let padding = json.iter().rev().take_while(|&&byte| byte == 0).count();
    let json = &json[..json.len() - padding];
    if !json.trim_ascii_start().starts_with(b"{") {
        fail!("this is neither glTF's JSON nor a GLB file");
    }
    Ok((json, binary))
}

pub(super) fn is_glb(bytes: &[u8]) -> bool {
    bytes.starts_with(b"glTF")
}

fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let word = |at: usize| bytes.get(at..)?.first_chunk().map(|&word| u32::from_le_bytes(word) as usize);
    let (Some(version), Some(length)) = (word(4), word(8)) else { fail!("the GLB header is cut short") };
    if version != 2 {
        fail!("GLB version {version} is not supported, only 2");
    }
    if length > bytes.len() {
        fail!("the file is cut short: it has {} of {length} bytes", bytes.len());
    }
    let (mut json, mut binary, mut at) = (None, None, 12);
    while let Some(size) = word(at).filter(|_| at + 8 <= length) {
        let Some(body) = bytes[at + 8..].get(..size) else {
            fail!("the chunk at byte {at} claims {size} bytes, more than the file has left");
        };
        match &bytes[at + 4..at + 8] {
            b"JSON" => json = json.or(Some(body)),
            b"BIN\0" => binary = binary.or(Some(body)),
            _ => {}
        }
        at += 8 + size;
    }
    Ok((json.ok_or_else(|| Error::new("the GLB file has no JSON chunk"))?, binary))
}

/// The contents of a `data:` URI or of a neighbouring file. Nothing is fetched from a network.
pub(super) fn resolve(uri: &str, source: &Source) -> Result<Vec<u8>> {
    if let Some(data) = uri.strip_prefix("data:") {
        return match data.split_once(',') {
            Some((kind, text)) if kind.ends_with(";base64") => {
                BASE64.decode(text).map_err(|error| Error::new(error).within("its base64 data is broken"))
            }
            Some((_, text)) => Ok(percent_decode_str(text).collect()),
            None => fail!("its data URI has no comma"),
        };
    }
    if uri.contains("://") {
        fail!("`{uri}` is not a relative path; only files in the model's folder are read");
    }
    source.neighbour(&percent_decode_str(uri).decode_utf8_lossy())
}
