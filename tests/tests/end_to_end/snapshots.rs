//! What `legwork check scenes` cannot guard: the wording of messages, and poses as scene.glb holds them.
//! `.ci/accept` accepts a change.

use std::fmt::Write;

use glam::Vec3;

use crate::support::{Desk, Export, WALK, edited};

fn assert_snapshot(name: &str, text: &str) {
    insta::with_settings!({ snapshot_path => "../../snapshots", prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, text.replace('\\', "/"));
    });
}

#[test]
fn an_exported_climb_holds_its_poses() {
    let wall = "[[level]]\nbox = [6, 4, 0.2]\nat = [0, 2, 1.1]\n\n[character";
    let desk = Desk::with(&edited(&edited(WALK, "[character", wall), "[[0, 0, 1]]", "[[0, 2, 1]]"));
    desk.run(&[]);
    let export = Export::of(&desk);
    let (actor, mut text) = (&export.actors()[0], String::new());
    // Millimetres, as whole numbers so that there is no negative zero.
    let shown = |point: Vec3| format!("{:5?}", (point * 1000.0).round().as_ivec3().to_array());
    for frame in (0..=export.last_frame()).step_by(25) {
        let leg = &export.legs(actor, frame)[0];
        let [body, knee, tip] = [export.position(actor, frame), leg[1], leg[leg.len() - 1]].map(shown);
        writeln!(text, "frame {frame:3}  body {body}  first knee {knee}  first tip {tip}").unwrap();
    }
    let belly =
        export.matrices(export.last_frame())[export.joint(&actor["pelvis"])].transform_vector3(Vec3::NEG_Y);
    assert!(belly.z > 0.9, "it ends on the wall, not facing {belly}");
    assert_snapshot("exported_climb", &text);
}

#[test]
fn a_failed_check_says_what_moved() {
    let scene = format!("{WALK}gait = {{ offsets = [0, 0.5, 0.5, 0, 0, 0.5] }}\n");
    let desk = Desk::with(&scene);
    desk.succeeds(&["check", "scene.toml", "--update"]);
    desk.write("scene.toml", edited(&scene, "[0, 0.5, 0.5,", "[0, 0.5, 0.55,"));
    assert_snapshot("failed_check", &desk.exits(1, &["check", "scene.toml"]).out);
}

#[test]
fn every_fault_of_a_scene_and_its_includes_shows_at_once() {
    let mut scene =
        format!("include = ['bodies.toml']\n{WALK}gait = {{ dutty = 0.6, pattern = 'tripot' }}\n");
    for (old, new) in [
        ("fps = 30", "fps = nan"),
        ("at = [0, 0, -1]", "at = [1, 2, 3, 4]"),
        ("speed = 1.0", "speed = \"1,5\""),
        ("character = \"ant\"", "character = \"beetel\""),
    ] {
        scene = edited(&scene, old, new);
    }
    let desk = Desk::with(&scene);
    desk.write("bodies.toml", "duration = 3\n\n[character.beetle]\nbuild = { legs = 600 }\n");
    assert_snapshot("scene_faults", &desk.exits(2, &["run", "scene.toml"]).err);
}

#[test]
fn a_rig_files_unknown_joints_show_in_that_file() {
    let desk = Desk::with(&edited(WALK, "duration = 5", "duration = 0"));
    desk.run(&[]);
    desk.write("ant.glb", desk.read("out/scene.glb"));
    let node =
        "[[node]]\nname = 'pelvis'\nkind = 'pelvis'\nextension = { joints = ['pelvsi', \"Pelvis\"] }\n";
    desk.write("ant.rig.toml", format!("format = 1\n\n{node}"));
    let build = "build = { legs = 6, bones = 3, leg_length = 1.0 }";
    desk.write("scene.toml", edited(WALK, build, "model = 'ant.glb'\nrig = 'ant.rig.toml'"));
    assert_snapshot("rig_faults", &desk.exits(2, &["run", "scene.toml"]).err);
}
