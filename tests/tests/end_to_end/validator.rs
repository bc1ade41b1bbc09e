//! Exported files pass the Khronos validator. `npm ci --prefix tests` installs it.

use std::fs;

use assert_cmd::Command;

use crate::support::{Desk, WALK, edited, in_project};

pub fn validate(desk: &Desk, file: &str) -> assert_cmd::assert::Assert {
    Command::new("node").arg(in_project("tests/validate.cjs")).arg(desk.path(file)).assert()
}

fn scene_is_valid(path: &str) {
    let desk = Desk::new();
    desk.succeeds(&["run", in_project(path).to_str().unwrap()]);
    validate(&desk, "out/scene.glb").append_context("scene", path.to_owned()).success();
}

#[test]
#[ignore = "needs ../shared and the validator"]
fn the_courses_are_valid() {
    for course in ["flat", "room", "block", "planet", "real_dungeon"] {
        scene_is_valid(&format!("../shared/courses/{course}.toml"));
    }
}

#[test]
#[ignore = "needs ../shared and the validator"]
fn the_retarget_cases_are_valid() {
    let book: toml::Table =
        fs::read_to_string(in_project("../shared/retarget.toml")).unwrap().parse().unwrap();
    let cases: Vec<[String; 2]> = book["cases"].clone().try_into().unwrap();
    assert!(cases.len() >= 4);
    for case in cases {
        let desk = Desk::new();
        let [clip, model] = case.each_ref().map(|file| in_project(&format!("../shared/data/{file}")));
        desk.succeeds(&[
            "retarget",
            clip.to_str().unwrap(),
            "--to",
            model.to_str().unwrap(),
            "--out",
            "out.glb",
        ]);
        validate(&desk, "out.glb").append_context("case", case.join(" on ")).success();
    }
}

#[test]
#[ignore = "needs the validator"]
fn crowds_and_odd_scenes_are_valid() {
    scene_is_valid("scenes/swarm.toml");
    for scene in
        [&edited(WALK, "duration = 5", "duration = 0"), &WALK.replace("[0, ", "[100000, "), "duration = 1"]
    {
        let desk = Desk::with(scene);
        desk.run(&[]);
        validate(&desk, "out/scene.glb").append_context("scene", scene.to_owned()).success();
    }
}

#[test]
#[ignore = "needs the validator"]
fn the_validator_fails_a_file_that_is_cut_short() {
    let desk = Desk::with(WALK);
    desk.run(&[]);
    let whole = desk.read("out/scene.glb");
    desk.write("cut.glb", &whole[..whole.len() - 8]);
    let failure = validate(&desk, "cut.glb").code(1);
    assert!(String::from_utf8_lossy(&failure.get_output().stderr).contains("GLB_"));
}
