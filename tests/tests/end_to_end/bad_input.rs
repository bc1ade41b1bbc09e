//! Bad input gets exit code 2 and a message with file, line and cause, and nothing is written.

use crate::support::{Desk, WALK, edited};

const BUILD: &str = "build = { legs = 6, bones = 3, leg_length = 1.0 }";
const BOX: &str = "box = [6, 0.2, 6]";

#[track_caller]
fn refused(desk: &Desk, phrases: &[&str]) {
    desk.refuses(&["run", "scene.toml"], phrases);
    assert_eq!(desk.list("out"), [""; 0]);
}

#[test]
fn a_missing_scene_is_named() {
    refused(&Desk::new(), &["scene.toml", "no such file"]);
}

#[test]
fn a_misspelt_key_gets_its_line_and_the_likely_fix() {
    let desk = Desk::with(&edited(WALK, "speed", "sped"));
    refused(&desk, &["scene.toml:15:", "unknown key `sped`", "did you mean `speed`?"]);
}

#[test]
fn a_missing_mesh_and_a_missing_model_point_at_their_lines_together() {
    let desk = Desk::with(&edited(&edited(WALK, BOX, "mesh = \"cave.obj\""), BUILD, "model = \"bug.glb\""));
    desk.write("Cave.OBJ", "");
    refused(&desk, &["scene.toml:5:", "cave.obj", "did you mean `Cave.OBJ`?", "scene.toml:9:", "bug.glb"]);
}

#[test]
fn a_broken_mesh_points_at_the_line_that_names_it() {
    let desk = Desk::with(&edited(WALK, BOX, "mesh = \"cave.obj\""));
    desk.write("cave.obj", "v 0 0 0\nv 1 0 0\nf 1 2 9\n");
    refused(&desk, &["scene.toml:5:", "cave.obj"]);
}

#[test]
fn a_broken_model_points_at_the_line_that_names_it() {
    let desk = Desk::with(&edited(WALK, BUILD, "model = \"bug.glb\""));
    desk.write("bug.glb", b"glTF\x02\0\0\0\xff\xff");
    refused(&desk, &["scene.toml:9:", "bug.glb"]);
}

#[test]
fn a_broken_rig_file_points_at_its_own_line_and_at_the_line_that_names_it() {
    let desk = Desk::with(&edited(WALK, BUILD, "model = \"bug.glb\"\nrig = \"bug.toml\""));
    desk.write("bug.toml", "\n\nformat = = 1");
    refused(&desk, &["scene.toml:10:", "bug.toml:3:"]);
}

#[test]
fn a_character_scaled_past_the_limits_is_refused() {
    let desk = Desk::with(&edited(WALK, BUILD, &format!("{BUILD}\nscale = 100000")));
    refused(&desk, &["scene.toml:10:", "0.001 to 1000 m"]);
}

#[test]
fn offsets_must_match_the_legs() {
    let desk = Desk::with(&format!("{WALK}gait = {{ offsets = [0, 0.5] }}"));
    refused(&desk, &["scene.toml:16:", "2 offsets", "6 legs"]);
}

#[test]
fn a_gait_for_four_legs_is_refused_on_six() {
    let desk = Desk::with(&format!("{WALK}gait = {{ pattern = 'gallop' }}"));
    refused(&desk, &["scene.toml:16:", "6 legs"]);
}

#[test]
fn a_level_with_no_grip_has_nowhere_to_start() {
    refused(
        &Desk::with(&edited(WALK, BOX, &format!("{BOX}\ngrip = false"))),
        &["scene.toml:13:", "worker", "stand"],
    );
}

#[test]
fn a_nav_volume_with_too_many_cells_names_the_limit_and_the_cure() {
    let scene = format!("{WALK}[[level]]\nbox = [9000, 1, 9000]");
    refused(&Desk::with(&scene), &["scene.toml:", "over the limit of 4000000", "`bounds`"]);
}

#[test]
fn a_nav_spacing_that_does_not_suit_the_legs_is_pointed_at() {
    refused(
        &Desk::with(&format!("{WALK}[nav]\nspacing = 0.0001")),
        &["scene.toml:17:", "spacing", "does not suit legs", "try one near"],
    );
}

#[test]
fn a_run_too_large_to_export_is_refused_before_any_baking() {
    let desk = Desk::with(&format!("{}count = 50000", edited(WALK, "duration = 5", "duration = 600")));
    refused(&desk, &["a GLB of", "limit", "--only report"]);
    assert_eq!(desk.list("cache"), [""; 0]);
}

#[test]
fn bad_options_are_refused() {
    let desk = Desk::with(WALK);
    desk.refuses(&["run", "scene.toml", "--threads", "0"], &["--threads"]);
    desk.refuses(&["run", "scene.toml", "--only", "glb"], &["report"]);
    desk.refuses(&["run", "scene.toml", "--out", "scene.toml"], &["scene.toml is not a folder"]);
}

#[test]
fn a_clip_given_as_a_scene_gets_one_error_and_what_to_do() {
    let (desk, clip) = (Desk::new(), crate::retarget_support::walk_bvh());
    for (name, advice) in [("walk.BVH", "legwork retarget"), ("walk.txt", "legwork new")] {
        desk.write(name, &clip);
        let err = desk.exits(2, &["run", name]).err;
        assert!(err.matches("error").count() == 1 && err.contains(advice), "{err}");
    }
    desk.refuses(&["watch", "walk.BVH"], &["this is a clip"]);
    desk.refuses(&["new", "run.bvh"], &["must end in .toml"]);
}

#[test]
fn the_faults_of_a_rig_file_a_mapping_file_or_keys_show_together() {
    let desk = crate::retarget_support::desk();
    let key = |goals: &str| format!("[[channel]]\nname = 'head'\nkeys = [{{ time = 0, {goals} }}]");
    let mapped = ["retarget", "walk.bvh", "--to", "person.glb", "--out", "a.glb", "--mapping", "a.toml"];
    let keyed = ["convert", "a.toml", "--out", "a.motion"];
    let rigged = ["rig", "walk.bvh", "--rig", "a.toml"];
    let hips = "[[node]]\nname = 'hips'\nkind = 'pelvis'\nextension.joints = ['Hips']\n";
    let node = |keys: &str| format!("{hips}[[node]]\nname = 'back'\n{keys}\n");
    for (command, text, lines) in [
        (&mapped[..], "strid = 1\n[[link]]\nlimb = 'head'\nmode = 'abs'\nphase = 'late'", &[2, 5, 6][..]),
        (&mapped, "[[link]]\nlimbs = 'head'\nmiror = true", &[3, 4]),
        (&mapped, "stride = 99\n[[link]]\nlimb = 'head'\nphase = 9\noffset = [1]", &[2, 5, 6]),
        (&mapped, "rest = ['tial']\n[[link]]\nlimb = 'haed'\nchannel = 99", &[2, 4, 5]),
        (&mapped, "strid = 1\n[[link]]\nlimb = 'haed'\nmode = 'abs'\n[[link]]\nphase = 0", &[2, 4, 5, 6]),
        (&rigged, &node("kind = 'spin'\nparnt = 'hips'\nextension.joints = ['Spnie']"), &[8, 9, 10]),
        // A joint in two chains breaks a rule, which is shown at the node's name.
        (&rigged, &node("kind = 'spine'\nparent = 'hips'\nextension.joints = ['Hips']\nside = 3"), &[7, 11]),
        // A node that cannot be made out is no reason to say that there is no pelvis.
        (
            &rigged,
            &node("kind = 'spine'\nparent = 'hips'\nextension.joints = ['Spnie']").replace("'pelvis'", "3"),
            &[4, 10],
        ),
        (&rigged, "unit = 0\nup = [0, 0, 0]\n[[part]]\njoint = 'Spnie'", &[2, 3, 5]),
        (
            &rigged,
            "unti = 1\n[[part]]\njoint = 'Spnie'\n[[shape_group]]\nname = 'a'\nmesh = 'Hips'",
            &[2, 4, 7],
        ),
        (&keyed, &format!("rate = 'fast'\n{}", key("rotate = [0, 9]").replace("head", "haed")), &[2, 4, 5]),
        (&keyed, &format!("rat = 9\n{}", key("rotat = [0, 0, 9]")), &[2, 5]),
        (&keyed, &format!("rate = 0\n{}\n{}", key("stretch = 9"), key("rotate = [0, 0, 9]")), &[2, 5, 7]),
    ] {
        desk.write("a.toml", format!("format = 1\n{text}"));
        let err = desk.exits(2, command).err;
        let places = err.split("--> a.toml:").skip(1);
        let found: Vec<usize> =
            places.map(|place| place.split(':').next().unwrap().parse().unwrap()).collect();
        assert_eq!(found, lines, "{err}");
    }
}
