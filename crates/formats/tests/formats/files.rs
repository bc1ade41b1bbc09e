//! Which files a model may refer to.

use std::fs;

use legwork_formats::{Disk, Widened, load_model};
use serde_json::json;

use crate::support::*;

/// The text of a model whose buffer is at `uri`, and that buffer.
fn referring_to(uri: &str) -> (String, Vec<u8>) {
    let mut gltf = Gltf::with_triangle(json!([{ "mesh": 0 }]));
    gltf.json["buffers"] = json!([{ "uri": uri }]);
    (gltf.json.to_string(), gltf.bytes)
}

#[test]
fn a_reference_may_be_escaped_or_use_backslashes() {
    for uri in ["data/a%20b.bin", "data\\a b.bin", "./data/a b.bin"] {
        let (text, buffer) = referring_to(uri);
        let files = [("models/a.gltf", text.as_bytes()), ("models/data/a b.bin", &buffer)];
        assert_eq!(vertices(&load_model("models/a.gltf", &Memory(&files)).unwrap().value).len(), 3);
    }
}

#[test]
fn a_reference_stays_in_the_models_folder_unless_widened() {
    let project = tempfile::tempdir().unwrap();
    let (model, outside) = (project.path().join("models/a.gltf"), project.path().join("a.bin"));
    fs::create_dir(project.path().join("models")).unwrap();
    let mut uris = vec!["../a.bin", "%2e%2e/a.bin", "..\\a.bin", outside.to_str().unwrap()];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, project.path().join("models/link.bin")).unwrap();
        uris.push("link.bin");
    }
    for uri in uris {
        let (text, buffer) = referring_to(uri);
        fs::write(&model, text).unwrap();
        fs::write(&outside, buffer).unwrap();
        assert_says(load_model(&model, &Disk).unwrap_err(), "outside the model's folder");
        assert_eq!(
            vertices(&load_model(&model, &Widened::new(Disk, project.path())).unwrap().value).len(),
            3
        );
    }
}

#[test]
fn other_sources_of_files_are_confined_too() {
    for (name, uri) in [("a.gltf", "../a.bin"), ("a.gltf", "/a.bin"), ("m/a.gltf", "x/../../a.bin")] {
        assert_says(load(name, referring_to(uri).0).unwrap_err(), "outside the model's folder");
    }
    assert_says(load("a.gltf", referring_to("file://a.bin").0).unwrap_err(), "not a relative path");
}

#[test]
fn what_is_no_model_at_all_is_named() {
    assert_says(load_model("gone.glb", &Memory(&[])).unwrap_err(), "gone.glb: cannot be read");
    assert_says(load("a.glb", "").unwrap_err(), "a.glb: the file is empty");
    assert_says(load("a.blend", "x").unwrap_err(), "must end in .glb");
    assert_says(load("a.fbx", "version https://git-lfs").unwrap_err(), "Git LFS pointer");
}
