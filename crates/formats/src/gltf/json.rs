//! A document's text as the schema's types, forgiving what exporters get wrong.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::Value;

use super::schema::Document;
use crate::Location;
use crate::error::{Error, Result, fail};
use crate::limits::Limit;
use crate::source::Source;
use crate::tree::{all, find};

/// The extensions that change what a mesh's data means, and are understood.
const KNOWN: [&str; 3] = ["EXT_meshopt_compression", "KHR_meshopt_compression", "KHR_draco_mesh_compression"];

/// The document, and its text as it is to be written again.
pub(super) fn parse<'a>(text: &'a [u8], is_glb: bool, source: &Source) -> Result<(Document, Cow<'a, [u8]>)> {
    // Each costs far more memory once parsed. Those inside strings are too few to matter.
    let count = |mark: u8| text.iter().filter(|&&byte| byte == mark).count();
    Limit::Parts.check(count(b'{'))?;
    Limit::JsonValues.check(count(b','))?;
    let place = |error| if is_glb { Error::new(error).within("the JSON chunk") } else { located(&error) };
    let decoded = String::from_utf8_lossy(text);
    let tree = || serde_json::from_str::<Value>(&decoded).map_err(place);
    // A tree of values takes several times the memory, so a sound file is read without one.
    let (document, text) = match serde_json::from_str::<Document>(&decoded) {
        Ok(document) if decoded.as_bytes() == text => (document, text.into()),
        Ok(document) => (document, decoded.as_bytes().to_vec().into()),
        Err(first) => {
            let mut tree = tree()?;
            // Version 1 has another shape, and its number is the more useful thing to report.
            check_version(tree["asset"]["version"].as_str().unwrap_or_default())?;
            let is_changed = mend_integers(&mut tree) | mend_targets(&mut tree) | !source.whole;
            if !source.whole {
                keep_geometry(&mut tree);
            }
            let document = Document::deserialize(&tree)
                .map_err(|last| if is_changed { Error::new(last) } else { place(first) })?;
            (document, tree.to_string().into_bytes().into())
        }
    };
    check_version(&document.asset.version)?;
    let is_harmless = |name: &str| {
        KNOWN.contains(&name)
            || ["_materials_", "_texture_", "_quantization"].iter().any(|kind| name.contains(kind))
    };
    let unknown: Vec<&String> =
        document.extensions_required.iter().filter(|name| !is_harmless(name)).collect();
    if !unknown.is_empty() {
        check_extensions(&mut tree()?, unknown)?;
    }
    Ok((document, text))
}

/// An unknown extension matters only where it may hold the triangles themselves.
fn check_extensions(tree: &mut Value, mut unknown: Vec<&String>) -> Result<()> {
    unknown.sort();
    for part in ["meshes/*/primitives/*", "accessors/*", "bufferViews/*", "buffers/*"] {
        for part in find(tree, part) {
            let mut names = part["extensions"].as_object().into_iter().flat_map(|used| used.keys());
            if let Some(name) = names.find(|name| unknown.binary_search(name).is_ok()) {
                fail!(
                    "its meshes require extension {name}, which is not supported; export the file without it"
                );
            }
        }
    }
    Ok(())
}

/// glTF allows 5126.0 for 5126. Returns whether there was any such number.
fn mend_integers(value: &mut Value) -> bool {
    match value {
        Value::Array(list) => list.iter_mut().map(mend_integers).filter(|&mended| mended).count() > 0,
        Value::Object(object) => {
            let ours = object.iter_mut().filter(|(key, _)| *key != "extras");
            ours.map(|(_, value)| mend_integers(value)).filter(|&mended| mended).count() > 0
        }
        _ => {
            let whole = value.as_f64().filter(|&number| value.is_f64() && number == number as u64 as f64);
            whole.map(|whole| *value = (whole as u64).into()).is_some()
        }
    }
}

/// Early UniVRM wrote -1 for what a primitive or a blend shape lacks, and an object named `extra`.
fn mend_targets(tree: &mut Value) -> bool {
    let mut is_changed = false;
    let mut keep = |object: &mut Value, keeps: fn(&Value) -> bool| {
        if let Some(object) = object.as_object_mut() {
            let count = object.len();
            object.retain(|_, value| keeps(value));
            is_changed |= object.len() < count;
        }
    };
    for lists in ["meshes/*/primitives/*/targets/*", "meshes/*/primitives/*/attributes"] {
        find(tree, lists)
            .into_iter()
            .for_each(|lists| keep(lists, |value| *value != -1 && !value.is_object()));
    }
    find(tree, "meshes/*/primitives/*").into_iter().for_each(|part| keep(part, |value| *value != -1));
    is_changed
}

/// Takes out all that a level's triangles do not depend on.
fn keep_geometry(tree: &mut Value) {
    let unwanted: [(&str, &[&str]); 4] = [
        ("", &["animations", "materials", "textures", "samplers", "images"]),
        ("nodes/*", &["name"]),
        ("meshes/*", &["name"]),
        ("meshes/*/primitives/*", &["material"]),
    ];
    for (part, keys) in unwanted {
        for object in find(tree, part).into_iter().filter_map(Value::as_object_mut) {
            object.retain(|key, _| !keys.contains(&key.as_str()));
        }
    }
    for lists in find(tree, "meshes/*/primitives/*/attributes").into_iter().filter_map(Value::as_object_mut) {
        lists.retain(|name, _| ["POSITION", "JOINTS", "WEIGHTS"].iter().any(|kind| name.starts_with(kind)));
    }
    // An accessor that cannot be read then fails only a mesh that uses it.
    for accessor in
        all(tree, "accessors").iter_mut().filter(|it| super::schema::Accessor::deserialize(&**it).is_err())
    {
        *accessor = Value::Object(Default::default());
    }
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
