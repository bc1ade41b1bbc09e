//! Files of format 1 go on opening, and those of a later format are refused by their version.
//!
//! tests/samples uses every key that format 1 was released with. Its files are never edited or written again:
//! a new key or format gets a sample of its own. The pose cache and the nav file have theirs in their crates.

use std::fs;

use legwork_motion::MappingFile;
use legwork_skeleton::RigFile;
use serde_json::Value as Json;

use crate::support::{Desk, edited, in_project};

/// Each sample, and the start of its BLAKE3 hash.
const SAMPLES: [(&str, &str); 13] = [
    ("body.bvh", "337319d0"),
    ("bow.motion", "04fc1a0d"),
    ("bow.toml", "d860f60a"),
    ("cast.toml", "2208a412"),
    ("floor.obj", "b0a55ba3"),
    ("keys.toml", "e2eb198c"),
    ("mapping.toml", "31bcdbdc"),
    ("report.json", "b282f90d"),
    ("rig.toml", "f3ddc510"),
    ("scene.toml", "f19e4924"),
    ("shapes.mapping.toml", "d59f8b72"),
    ("shapes.rig.toml", "c027a9c1"),
    ("snapshots/bow.snap", "3a90eb70"),
];

fn sample(name: &str) -> Vec<u8> {
    fs::read(in_project("tests/samples").join(name)).unwrap()
}

fn text(name: &str) -> String {
    String::from_utf8(sample(name)).unwrap()
}

fn desk() -> Desk {
    let desk = Desk::new();
    SAMPLES.iter().for_each(|(name, _)| desk.write(name, sample(name)));
    desk
}

#[test]
fn no_sample_has_been_written_again() {
    for (name, hash) in SAMPLES {
        assert_eq!(&blake3::hash(&sample(name)).to_hex()[..8], hash, "restore tests/samples/{name}");
    }
}

#[test]
fn a_rig_a_mapping_keys_and_a_motion_file_still_give_the_poses_of_their_snapshot() {
    desk().succeeds(&["check", "bow.toml"]);
    RigFile::parse(&text("shapes.rig.toml")).unwrap();
    MappingFile::parse(&text("shapes.mapping.toml")).unwrap();
}

/// Each field of `stored` is in `fresh`, with the same type. Lists are compared as far as both go.
fn assert_fields_kept(stored: &Json, fresh: &Json, path: &str) {
    assert_eq!(std::mem::discriminant(stored), std::mem::discriminant(fresh), "{path}");
    for (key, value) in stored.as_object().into_iter().flatten() {
        assert_fields_kept(value, &fresh[key], &format!("{path}.{key}"));
    }
    for (stored, fresh) in stored.as_array().into_iter().flatten().zip(fresh.as_array().into_iter().flatten())
    {
        assert_fields_kept(stored, fresh, path);
    }
}

#[test]
fn a_scene_with_every_key_still_runs_and_its_report_keeps_every_field() {
    let stored: Json = serde_json::from_slice(&sample("report.json")).unwrap();
    let fresh = desk().run(&["--only", "report"]);
    let outline = |report: &Json| {
        let actors = report["actors"].as_array().unwrap().iter();
        let actors = actors.map(|actor| (actor["name"].clone(), actor["legs"].as_array().unwrap().len()));
        (["format", "fps", "frames"].map(|key| report[key].clone()), actors.collect::<Vec<_>>())
    };
    assert_eq!(outline(&fresh), outline(&stored));
    assert_fields_kept(&stored, &fresh, "report");
}

#[test]
fn a_later_format_is_refused_for_its_version_whatever_else_is_new_in_it() {
    let later = |name: &str| edited(&text(name), "format = 1", "format = 2\nnew_key = true").into_bytes();
    let mut motion = sample("bow.motion");
    motion[8] = 2;
    let snapshot = edited(&text("snapshots/bow.snap"), "snapshot 1", "snapshot 2\nnew line").into_bytes();
    let texts = ["cast.toml", "rig.toml", "mapping.toml", "keys.toml"].map(|name| (name, later(name)));
    let scene = [b"format = 2\nnew_key = true\n", &sample("bow.toml")[..]].concat();
    let others = [("bow.toml", scene), ("bow.motion", motion), ("snapshots/bow.snap", snapshot)];
    for (name, bytes) in texts.into_iter().chain(others) {
        let desk = desk();
        desk.write(name, bytes);
        let err = desk.exits(2, &["check", "bow.toml"]).err;
        let says_why = err.contains(" 2, but only ") && err.contains("use a newer legwork");
        assert!(says_why && err.contains(name) && err.matches("error:").count() == 1, "{name}: {err}");
    }
}
