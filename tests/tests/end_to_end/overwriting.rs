//! No command replaces an input by any path, nor a file of another kind.

use std::fs;

use crate::support::{Desk, WALK, edited, in_project};

/// Each way to write a file, with `OUT` for its path, and a name that suits it.
const WRITERS: [(&str, &str); 15] = [
    ("rig a.bvh --out OUT", "rig.toml"),
    ("retarget a.bvh --to b.bvh --out x.bvh --write-mapping OUT", "mapping.toml"),
    ("retarget a.bvh --to b.bvh --out x.bvh --overlay OUT", "overlay.png"),
    ("retarget a.bvh --to b.bvh --out OUT", "clip.bvh"),
    ("retarget a.bvh --to b.bvh --out OUT", "clip.glb"),
    ("convert a.bvh --out OUT", "clip.motion"),
    ("bake scene.toml --out OUT", "bake.nav"),
    ("export scene.toml --out OUT", "crowd.poses"),
    ("export scene.toml --out OUT", "crowd.glb"),
    ("render scene.toml --times 0 --size 32x32 --out OUT", "still.png"),
    ("render scene.toml --size 32x32 --out OUT", "film.gif"),
    ("schema --out OUT", "schema.json"),
    ("check scene.toml --update --junit OUT", "junit.xml"),
    ("check scene.toml --update", "snapshots/scene.snap"),
    ("run scene.toml --only report", "out/report.json"),
];

fn desk() -> Desk {
    let desk = Desk::with(&edited(WALK, "duration = 5", "duration = 0.1"));
    let clip = fs::read(in_project("scenes/motions/walk.bvh")).unwrap();
    ["a.bvh", "b.bvh"].iter().for_each(|name| desk.write(name, &clip));
    desk
}

fn words<'a>(command: &'a str, out: &'a str) -> Vec<&'a str> {
    command.split(' ').map(|word| if word == "OUT" { out } else { word }).collect()
}

#[track_caller]
fn keeps(desk: &Desk, name: &str, command: &[&str], phrase: &str) {
    let before = desk.read(name);
    let err = desk.exits(2, command).err;
    assert!(err.contains(phrase), "{command:?}: {err}");
    assert!(desk.read(name) == before, "{command:?} changed {name}");
}

#[test]
fn an_input_is_kept_whatever_path_leads_to_it() {
    let desk = desk();
    fs::hard_link(desk.path("a.bvh"), desk.path("hard.bvh")).unwrap();
    let mut paths = vec!["new/../a.bvh", "new/deeper/../../b.bvh", "hard.bvh"];
    #[cfg(unix)]
    {
        desk.write("far/down/file", "");
        for (link, target) in
            [("soft.bvh", "a.bvh"), ("here", "."), ("down", "far/down"), ("late", "made/..")]
        {
            std::os::unix::fs::symlink(target, desk.path(link)).unwrap();
        }
        paths.extend(["soft.bvh", "new/../here/a.bvh", "down/new/../../../a.bvh", "made/../late/a.bvh"]);
    }
    let clip = desk.read("a.bvh");
    for path in paths {
        keeps(&desk, "a.bvh", &words("retarget a.bvh --to b.bvh --out OUT", path), "overwrite an input");
    }
    assert!(desk.read("b.bvh") == clip && !desk.path("new").exists());
}

#[test]
fn a_folder_that_does_not_exist_yet_hides_no_level_scene_or_clips() {
    let desk = desk();
    keeps(&desk, "scene.toml", &["new", "new/../scene.toml"], "exists already");
    desk.write("clips/a.bvh", desk.read("a.bvh"));
    let batch = words("retarget clips --to b.bvh --format bvh --out OUT", "new/../clips");
    keeps(&desk, "clips/a.bvh", &batch, "mixed with the clips");

    desk.run(&[]);
    desk.write("scene.toml", "duration = 0\n[[level]]\nmesh = 'out/scene.glb'");
    keeps(&desk, "out/scene.glb", &["run", "scene.toml", "--out", "new/../out"], "overwrite an input");
}

#[cfg(unix)]
#[test]
fn a_batch_keeps_a_clip_that_it_has_yet_to_read() {
    let desk = desk();
    desk.write("out/a.bvh", desk.read("a.bvh"));
    std::os::unix::fs::symlink("out/a.bvh", desk.path("z.bvh")).unwrap();
    let batch = words("retarget a.bvh z.bvh --to b.bvh --format bvh --out OUT", "out");
    keeps(&desk, "out/a.bvh", &batch, "overwrite an input");
}

#[test]
fn every_output_replaces_its_own_kind_and_an_empty_file_but_no_scene() {
    let desk = desk();
    for (command, name) in WRITERS {
        let command = words(command, name);
        desk.write(name, WALK);
        keeps(&desk, name, &command, "it is a scene");
        desk.write(name, "");
        desk.succeeds(&command);
        assert!(!desk.read(name).is_empty(), "{name}");
        desk.succeeds(&command);
    }
}

#[test]
fn kinds_that_share_an_extension_are_told_apart() {
    let desk = desk();
    let [rig, mapping] = [WRITERS[0].0, WRITERS[1].0];
    desk.succeeds(&words(rig, "rig.toml"));
    desk.succeeds(&words(mapping, "mapping.toml"));
    keeps(&desk, "rig.toml", &words(mapping, "rig.toml"), "it is a rig file");
    keeps(&desk, "mapping.toml", &words(rig, "mapping.toml"), "it is a mapping file");
    for name in ["keys.toml", "cast.toml"] {
        desk.write(name, fs::read(in_project("tests/samples").join(name)).unwrap());
        keeps(&desk, name, &words(rig, name), "another kind");
        keeps(&desk, name, &words(mapping, name), "another kind");
    }
    desk.write("swallow.glb", fs::read(in_project("scenes/models/swallow.glb")).unwrap());
    for (name, text) in [
        ("out/report.json", "{\"passed\": 3}"),
        ("pom.xml", "<project/>"),
        ("lower.bvh", "hierarchy\nroot hips {"),
        ("snapshots/scene.snap", "---\nsource: other.rs\n---\n"),
    ] {
        desk.write(name, text);
    }
    for (command, name, phrase) in [
        ("run scene.toml", "out/report.json", "another kind"),
        ("schema --out OUT", "out/report.json", "another kind"),
        ("check scene.toml --junit OUT", "pom.xml", "another kind"),
        ("check scene.toml --update", "snapshots/scene.snap", "another kind"),
        ("check scene.toml --junit OUT", "b.bvh", "a BVH clip"),
        ("retarget a.bvh --to a.bvh --out OUT", "b.bvh", "a BVH clip from another program"),
        ("retarget a.bvh --to a.bvh --out OUT", "lower.bvh", "another kind"),
        ("bake scene.toml --out OUT", "swallow.glb", "a model"),
        ("export scene.toml --out OUT", "swallow.glb", "a model"),
        ("retarget a.bvh --to b.bvh --out OUT", "swallow.glb", "a model"),
    ] {
        keeps(&desk, name, &words(command, name), phrase);
    }
}

#[test]
fn a_damaged_output_is_written_again() {
    let desk = desk();
    desk.run(&[]);
    let whole = ["out/scene.glb", "out/report.json", "out/preview.png"].map(|name| (name, desk.read(name)));
    whole.iter().for_each(|(name, bytes)| desk.write(name, &bytes[..30]));
    desk.run(&[]);
    assert!(whole.iter().all(|(name, bytes)| desk.read(name) == *bytes));
}

#[test]
fn check_keeps_a_later_scenes_texture_that_has_the_name_of_an_earlier_ones_picture() {
    let desk = desk();
    desk.succeeds(&words(WRITERS[9].0, "scene.png"));
    desk.write(
        "cube.obj",
        "mtllib cube.mtl\nusemtl skin\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n",
    );
    desk.write("cube.mtl", "newmtl skin\nmap_Kd scene.png\n");
    // The model has no legs and is refused, but its texture has been read by then.
    desk.write(
        "z.toml",
        edited(WALK, "build = { legs = 6, bones = 3, leg_length = 1.0 }", "model = 'cube.obj'"),
    );
    keeps(&desk, "scene.png", &words("check scene.toml z.toml --threads 1 --out OUT", "."), "cube.obj");
}
