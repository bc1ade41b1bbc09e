//! `--shard`: the shares add up to one run, and a second try does only what is missing or stale.

use std::collections::BTreeMap;
use std::fs;

use legwork_cache::Reader;
use legwork_skeleton::Pose;

use crate::delivery::odd_desk;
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

/// Each actor's root and joints in every frame of a cache.
fn poses(desk: &Desk, file: &str) -> BTreeMap<String, Vec<(Option<legwork_skeleton::Frame>, Pose)>> {
    let (bytes, mut all) = (desk.read(file), BTreeMap::<_, Vec<_>>::new());
    let mut reader = Reader::new(&bytes[..]).unwrap();
    while reader.next_frame().unwrap() {
        for (index, actor) in reader.header().actors.iter().enumerate() {
            let mut pose = Pose::default();
            all.entry(actor.name.clone()).or_default().push((reader.actor(index, &mut pose), pose));
        }
    }
    all
}

#[test]
fn actors_of_different_shards_avoid_each_other_as_in_one_run() {
    let alone = edited(WALK, "duration = 5", "duration = 2");
    let oncoming = "[[actor]]\nname = 'rival'\ncharacter = 'ant'\nat = [0, 0, 2]\nwalk.to = [[0, 0, -2]]";
    let desk = Desk::with(&format!("{alone}{oncoming}"));
    desk.write("alone.toml", alone);
    does(&desk, "export alone.toml --out alone.poses");
    let digest = does(&desk, "export scene.toml --out whole.poses");
    let results = in_shards(&desk, "export scene.toml --out part.poses");
    assert_eq!(results.matches(digest.lines().next().unwrap()).count(), 3);

    let parts = [0, 1, 2].map(|index| poses(&desk, &format!("part.{index}-of-3.poses")));
    assert_eq!(parts.each_ref().map(BTreeMap::len), [0, 1, 1]);
    assert!(parts[1]["worker"] != poses(&desk, "alone.poses")["worker"]);
    assert!(parts.into_iter().flatten().collect::<BTreeMap<_, _>>() == poses(&desk, "whole.poses"));
    assert!(!desk.path("part.poses").exists());
}

#[test]
fn an_export_is_made_again_when_any_file_or_option_of_its_scene_changes() {
    let scene = edited(WALK, "duration = 5", "duration = 0.5");
    let desk = Desk::with(&scene);
    does(&desk, "export scene.toml --out base.poses");
    desk.write("noted.toml", format!("base = 'base.poses'\n{scene}"));
    let is_made = |options: &str| {
        let results = does(&desk, &format!("export noted.toml --out a.glb --shard 0/1{options}"));
        assert!(results.starts_with("digest "));
        results.contains("wrote ")
    };
    let tries = ["", "", " --threads 1", " --fps 24", " --fps 24 --actors w*", ""];
    assert_eq!(tries.map(is_made), [true, false, false, true, true, true]);

    // A base is streamed, and not read as other files are.
    desk.write("scene.toml", edited(&scene, "speed = 1.0", "speed = 0.5"));
    does(&desk, "export scene.toml --out base.poses");
    assert_eq!([is_made(""), is_made("")], [true, false]);
}

#[test]
fn only_the_first_shard_writes_the_textures_and_the_file_that_joins_usd() {
    let (desk, command) = (odd_desk(), "export scene.toml --out out/a.usda --shard");
    does(&desk, &format!("{command} 1/2"));
    assert_eq!(desk.list("out"), [".legwork", "a.1-of-2.usda"]);
    does(&desk, &format!("{command} 0/2"));
    let (joined, textures) =
        (String::from_utf8(desk.read("out/a.usda")).unwrap(), files(&desk, "out/textures"));
    assert!(
        joined.len() < 1000 && ["./a.0-of-2.usda", "./a.1-of-2.usda"].iter().all(|it| joined.contains(it))
    );
    assert!(!textures.is_empty() && !does(&desk, &format!("{command} 0/2")).contains("wrote"));

    fs::remove_dir_all(desk.path("out/textures")).unwrap();
    fs::remove_file(desk.path("out/a.usda")).unwrap();
    assert!(does(&desk, &format!("{command} 0/2")).contains("skipped"));
    assert!(desk.read("out/a.usda") == joined.as_bytes() && files(&desk, "out/textures") == textures);
}

#[test]
#[cfg(target_os = "linux")]
fn a_shard_that_is_killed_as_it_writes_leaves_nothing() {
    let desk = Desk::with(&edited(WALK, "duration = 5", "duration = 30000"));
    let mut shard = std::process::Command::new(env!("CARGO_BIN_EXE_legwork-under-test"));
    shard.args("export scene.toml --out out/a.poses --shard 1/2".split(' ')).current_dir(desk.path(""));
    let mut shard =
        shard.env("LEGWORK_CACHE", desk.path("cache")).stderr(std::process::Stdio::null()).spawn().unwrap();
    let open = format!("/proc/{}/fd", shard.id());
    let is_being_written = |file: fs::DirEntry| {
        fs::read_link(file.path())
            .is_ok_and(|path| path.parent().is_some_and(|folder| folder.ends_with("out")))
            && fs::metadata(file.path()).is_ok_and(|about| about.len() > 0)
    };
    while !fs::read_dir(&open).unwrap().flatten().any(is_being_written) {
        assert!(shard.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    shard.kill().unwrap();
    assert!(!shard.wait().unwrap().success());
    assert_eq!(desk.list("out"), [""; 0]);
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
