//! Finds the document in a file, and the bytes behind a URI.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

use super::schema::{Document, Header};
use crate::Location;
use crate::error::{Error, Result, fail};
use crate::limits::Limit;
use crate::source::Source;

const DRACO: &str = "KHR_draco_mesh_compression";
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// The document, and the binary chunk of a GLB file.
pub(super) fn open<'a>(bytes: &'a [u8], source: &Source) -> Result<(Document, Option<&'a [u8]>)> {
    let is_glb = bytes.starts_with(b"glTF");
    let (json, binary) = if is_glb { chunks(bytes)? } else { (bytes, None) };
    let json = json.strip_prefix(b"\xef\xbb\xbf").unwrap_or(json);
    let padding = json.iter().rev().take_while(|&&byte| byte == 0).count();
    let json = &json[..json.len() - padding];
    if !json.trim_ascii_start().starts_with(b"{") {
        fail!("this is neither glTF's JSON nor a GLB file");
    }
    // Each costs far more memory once parsed. Those inside strings are too few to matter.
    let count = |mark: u8| json.iter().filter(|&&byte| byte == mark).count();
    Limit::Parts.check(count(b'{'))?;
    Limit::JsonValues.check(count(b','))?;
    let document: Document = match serde_json::from_slice(json) {
        Ok(document) => document,
        Err(error) => {
            // Version 1 has another shape, and its number is the more useful thing to report.
            if let Ok(header) = serde_json::from_slice::<Header>(json) {
                check_version(&header.asset.version)?;
            }
            return Err(if is_glb { Error::new(error).within("the JSON chunk") } else { located(&error) });
        }
    };
    check_version(&document.asset.version)?;
    for extension in &document.extensions_required {
        check_extension(extension, source)?;
    }
    for extension in &document.extensions_used {
        match extension.as_str() {
            // Not every exporter admits that its meshes have no plain copy.
            DRACO
                if document
                    .accessors
                    .iter()
                    .any(|list| list.buffer_view.is_none() && list.sparse.is_none()) =>
            {
                check_extension(extension, source)?;
            }
            "EXT_mesh_gpu_instancing" => {
                source.warn(format_args!("{extension} is ignored: each mesh appears once"))
            }
            _ => {}
        }
    }
    Ok((document, binary))
}

fn located(error: &serde_json::Error) -> Error {
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
    Error::at(Location { line: error.line().max(1), column: error.column().max(1) }, cause)
}

fn check_version(version: &str) -> Result<()> {
    match version.split('.').next() {
        Some("2") => Ok(()),
        Some("") => fail!("this JSON is not glTF: it has no `asset.version`"),
        _ => fail!("glTF {version} is not supported, only 2.0"),
    }
}

fn check_extension(name: &str, source: &Source) -> Result<()> {
    let only_looks = ["_materials_", "_texture_", "_lights_"].iter().any(|kind| name.contains(kind));
    match name {
        "KHR_mesh_quantization" | "EXT_meshopt_compression" | "KHR_meshopt_compression" => {}
        "KHR_texture_transform" | "KHR_materials_pbrSpecularGlossiness" => {}
        DRACO => {
            fail!("Draco compression ({name}) is not supported; export the file without it")
        }
        _ if only_looks && !source.whole => {}
        _ if only_looks || name.starts_with("VRM") => {
            source.warn(format_args!("extension {name} is ignored"))
        }
        _ => fail!("the file requires extension {name}, which is not supported"),
    }
    Ok(())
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
