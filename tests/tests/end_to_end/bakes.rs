//! A bake is made once, reused while it fits, and never trusted when it does not.

use crate::support::{Desk, WALK, edited};

const RUN: [&str; 4] = ["run", "scene.toml", "--only", "report"];

fn bakes(desk: &Desk) -> bool {
    desk.succeeds(&RUN).err.contains("baked")
}

#[test]
fn run_reuses_what_bake_made_and_gives_the_same_report_as_a_cold_run() {
    let desk = Desk::with(WALK);
    let printed = desk.succeeds(&["bake", "scene.toml"]);
    let [file] = &desk.list("cache")[..] else { panic!("one bake") };
    assert!(printed.out.contains(file), "{}", printed.out);
    assert!(!bakes(&desk));
    assert_eq!(desk.report(), Desk::with(WALK).run(&["--only", "report"]));
}

#[test]
fn a_change_of_level_or_nav_settings_is_rebaked_and_a_change_of_errand_is_not() {
    let desk = Desk::with(WALK);
    assert!(bakes(&desk));
    for (scene, rebaked) in [
        (edited(WALK, "speed = 1.0", "speed = 0.8"), false),
        (edited(WALK, "[6, 0.2, 6]", "[6, 0.2, 6.01]"), true),
        (edited(WALK, "[6, 0.2, 6]", "[6, 0.2, 6]\ncost = 2"), true),
        (format!("{WALK}[nav]\nspacing = 0.21"), true),
        (format!("{WALK}[nav]\nbounds = {{ min = [-2, -1, -2], max = [2, 2, 2] }}"), true),
    ] {
        desk.write("scene.toml", &scene);
        assert_eq!(bakes(&desk), rebaked, "{scene}");
    }
}

#[test]
fn bodies_of_one_size_share_a_bake_that_a_game_can_be_given() {
    let other = |legs| {
        format!(
            "[character.b{legs}]\nbuild.legs = {legs}\n[[actor]]\nname = 'a{legs}'\ncharacter = 'b{legs}'\n"
        )
    };
    let desk = Desk::with(&[WALK.to_owned(), other(2), other(4), other(10)].concat());
    desk.succeeds(&["bake", "scene.toml", "--out", "level.nav"]);
    let [cached] = &desk.list("cache")[..] else { panic!("one bake") };
    assert!(desk.read("level.nav") == desk.read(&format!("cache/{cached}")));
}

#[test]
fn a_damaged_bake_is_made_again() {
    let desk = Desk::with(WALK);
    let report = desk.run(&["--only", "report"]);
    let name = format!("cache/{}", desk.list("cache")[0]);
    let sound = desk.read(&name);
    let mut flipped = sound.clone();
    flipped[sound.len() / 2] ^= 1;
    for damaged in [&flipped[..], &sound[..sound.len() / 2], &[]] {
        desk.write(&name, damaged);
        assert!(bakes(&desk));
        assert_eq!(desk.report(), report);
        assert!(desk.read(&name) == sound);
    }
}

#[test]
fn a_cache_that_cannot_be_written_is_a_warning_to_run_and_an_error_to_bake() {
    let desk = Desk::with(WALK);
    desk.write("cache", "a file where the folder should be");
    let printed = desk.succeeds(&RUN);
    assert!(printed.err.contains("warning") && printed.err.contains("LEGWORK_CACHE"), "{}", printed.err);
    desk.refuses(&["bake", "scene.toml"], &["cache", "LEGWORK_CACHE"]);
}
