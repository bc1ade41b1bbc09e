//! `--shard`: the shares add up to one run, and a second try does only what is missing or stale.

use std::collections::BTreeMap;
use std::fs;

use crate::retarget_support::walk_bvh;
use crate::support::{Desk, WALK, edited};

const SHARDS: [&str; 3] = ["0/3", "1/3", "2/3"];

/// Runs a command that has no quotes in it, and gives its results.
#[track_caller]
fn does(desk: &Desk, command: &str) -> String {
    desk.succeeds(&command.split(' ').collect::<Vec<_>>()).out
}

/// The results of all three shards, one after another.
#[track_caller]
fn in_shards(desk: &Desk, command: &str) -> String {
    SHARDS.map(|shard| does(desk, &format!("{command} --shard {shard}"))).concat()
}

/// The files right in a folder, hidden ones too.
fn files(desk: &Desk, folder: &str) -> BTreeMap<String, Vec<u8>> {
    let names = desk.list(folder).into_iter().filter(|name| desk.path(folder).join(name).is_file());
    names.map(|name| (name.clone(), desk.read(&format!("{folder}/{name}")))).collect()
}

fn written(results: &str) -> Vec<&str> {
    results.lines().filter_map(|line| line.strip_prefix("wrote ")?.split(':').next()).collect()
}

/// The walk, begun `across` metres to the side. For one digit, its length in bytes is the same.
fn clip(across: usize) -> String {
    walk_bvh().replace("\n2 0.9 ", &format!("\n{across} 0.9 "))
}

/// Four clips in `clips`, and body.bvh to play them on.
fn library() -> Desk {
    let desk = Desk::new();
    desk.write("body.bvh", walk_bvh());
    for (across, name) in ["a", "b", "c", "d"].into_iter().enumerate() {
        desk.write(&format!("clips/{name}.bvh"), clip(across));
    }
    desk
}

#[test]
fn shards_of_a_library_write_each_clip_once_with_the_bytes_of_one_run() {
    let desk = library();
    does(&desk, "retarget clips --to body.bvh --out whole");
    let results = in_shards(&desk, "retarget clips --to body.bvh --out parts");
    assert_eq!(written(&results), ["parts/a.glb", "parts/d.glb", "parts/b.glb", "parts/c.glb"]);
    assert!(files(&desk, "parts") == files(&desk, "whole"));
    assert!(does(&desk, "retarget clips --to body.bvh --out parts --shard 4/5").contains("no clip"));
    let results = in_shards(&desk, "retarget clips/b.bvh --to body.bvh --out lone");
    assert_eq!(written(&results), ["lone/b.glb"]);
}

#[test]
fn a_second_try_makes_again_just_what_is_missing_or_stale() {
    let desk = library();
    let again = |options: &str| {
        let results = does(&desk, &format!("retarget clips --to body.bvh --out out --shard 0/1{options}"));
        assert_eq!(results.lines().count(), 4);
        written(&results).concat().replace("out/", "").replace(".glb", "")
    };
    assert_eq!([again(""), again("")], ["abcd", ""]);

    // Of the same size and date as before.
    let date = fs::metadata(desk.path("clips/a.bvh")).unwrap().modified().unwrap();
    desk.write("clips/a.bvh", clip(7));
    fs::File::options().append(true).open(desk.path("clips/a.bvh")).unwrap().set_modified(date).unwrap();
    fs::remove_file(desk.path("out/b.glb")).unwrap();
    desk.write("out/c.glb", desk.read("out/d.glb"));
    // Saved again, and no different.
    desk.write("clips/d.bvh", clip(3));
    assert_eq!(again(""), "abc");
    desk.write("out/.legwork/d.glb.json", "{ damaged");
    assert_eq!([again(""), again("")], ["d", ""]);

    assert_eq!([again(" --rate 20"), again(" --rate 20"), again("")], ["abcd", "", "abcd"]);
    desk.write("body.bvh", walk_bvh().replace("-0.45", "-0.55"));
    assert_eq!(again(""), "abcd");

    // This one is read with each clip, and not with the character.
    desk.write("rig.toml", "format = 1\n");
    assert_eq!([again(" --clip-rig rig.toml"), again(" --clip-rig rig.toml")], ["abcd", ""]);
    desk.write("rig.toml", "format = 1\nunit = 2\n");
    assert_eq!(again(" --clip-rig rig.toml"), "abcd");
}

#[test]
fn shards_that_gather_clips_have_a_file_each_which_none_takes_for_a_clip() {
    let (desk, command) = (library(), "retarget clips --to body.bvh --out clips/all.glb");
    let results = in_shards(&desk, command);
    assert_eq!(written(&results), ["clips/all.0-of-3.glb", "clips/all.1-of-3.glb", "clips/all.2-of-3.glb"]);
    assert_eq!(in_shards(&desk, command).matches("skipped").count(), 3);

    // A file that lacks a clip is never done.
    desk.write("clips/d.bvh", "HIERARCHY");
    for _ in 0..2 {
        let arguments: Vec<_> = command.split(' ').chain(["--shard", "0/3"]).collect();
        assert!(desk.exits(2, &arguments).err.contains("1 of 2 files"));
    }
    ["c", "d"].iter().for_each(|name| fs::remove_file(desk.path(&format!("clips/{name}.bvh"))).unwrap());
    in_shards(&desk, command);
    assert!(!desk.path("clips/all.2-of-3.glb").exists());
}

#[test]
fn shards_of_a_check_judge_each_scene_once_and_skip_only_what_has_passed_as_it_is() {
    let (desk, scene) = (Desk::new(), edited(WALK, "duration = 5", "duration = 0.5"));
    for name in ["a", "b", "more/a", "more/b"] {
        desk.write(&format!("scenes/{name}.toml"), &scene);
    }
    assert_eq!(in_shards(&desk, "check scenes --update").matches("updated  scenes").count(), 4);
    assert_eq!(does(&desk, "check scenes --exact").lines().last(), Some("4 ok"));

    let command = "check scenes --junit out/junit.xml";
    assert_eq!(in_shards(&desk, command).matches("skipped").count(), 0);
    assert_eq!(in_shards(&desk, command).matches("skipped").count(), 4);
    let cases = |xml: Vec<u8>| String::from_utf8(xml).unwrap().matches("<testcase ").count();
    assert_eq!([0, 1, 2].map(|index| cases(desk.read(&format!("out/junit.{index}-of-3.xml")))), [2, 1, 1]);
    assert!(!does(&desk, "check scenes --exact --shard 1/3").contains("skipped"));

    // Two scenes of one name fail in different shards: one has changed, and the other's snapshot has.
    desk.write("scenes/a.toml", edited(&scene, "at = [0, 0, -1]", "at = [1, 0, -1]"));
    does(&desk, "check scenes/a.toml --update");
    let [old, new] = ["scenes/more/snapshots/a.snap", "scenes/snapshots/a.snap"].map(|path| desk.read(path));
    desk.write("scenes/snapshots/a.snap", old);
    desk.write("scenes/more/snapshots/a.snap", &new);
    for shard in ["0/3", "2/3", "0/3"] {
        assert!(desk.exits(1, &["check", "scenes", "--shard", shard]).out.contains("FAILED"));
    }
    assert_eq!(files(&desk, "out/check").keys().collect::<Vec<_>>(), ["a-2.png", "a.png"]);

    desk.write("scenes/snapshots/gone.snap", new);
    desk.succeeds(&["check", "scenes", "--shard", "1/3"]);
    assert!(desk.exits(1, &["check", "scenes", "--shard", "0/3"]).out.contains("ORPHANED"));
}

#[test]
fn a_shard_that_cannot_be_is_refused() {
    let desk = Desk::with(WALK);
    for (shard, cause) in
        [("3/3", "the last is 2/3"), ("0/0", "from 1 to"), ("0/10001", "to 10000"), ("1", "0/8")]
    {
        desk.refuses(&["check", "scene.toml", "--shard", shard], &[cause]);
    }
}
