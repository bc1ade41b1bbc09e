//! What `retarget` and `convert` read, and how a clip is fitted.

use crate::retarget_support::*;
use crate::support::{Desk, edited};

#[test]
fn a_motion_file_replays_as_its_clip_did_once_the_clip_is_gone() {
    let desk = desk();
    Retargeted::walk(&desk, "--trim 1..");
    let direct = desk.read("out.glb");
    let printed = desk.succeeds(&words("convert walk.bvh --trim 1.. --out walk.motion"));
    assert!(printed.out.contains("73 frames") && printed.out.contains("left_leg_1"), "{}", printed.out);
    std::fs::remove_file(desk.path("walk.bvh")).unwrap();

    Retargeted::of(&desk, &words("walk.motion --to person.glb"));
    assert!(desk.read("out.glb") == direct);
}

#[test]
fn keys_written_by_hand_raise_an_arm() {
    let desk = desk();
    let keys = "keys = [{ time = 0 }, { time = 1, reach = [-0.4, 0.8, 0.2] }]";
    desk.write("wave.toml", format!("format = 1\n[[channel]]\nname = \"right_arm\"\n{keys}\n"));
    let wave = Retargeted::of(&desk, &words("wave.toml --to person.glb"));
    assert!(wave.reach("right_arm", 1.0).normalize().y > 0.7);
    assert!(wave.reach("left_arm", 1.0).abs_diff_eq(wave.reach("left_arm", 0.0), 1e-3));
    assert!(!wave.printed.err.contains("nothing drives"), "{}", wave.printed.err);
}

#[test]
fn takes_are_chosen_by_name_with_or_without_their_armature() {
    let desk = desk();
    let takes = |options: &str| {
        Retargeted::of(&desk, &words(&format!("person.glb --to person.glb --drop-clips {options}")))
    };
    let first = takes("");
    assert!(first.names() == ["nod"] && first.printed.err.contains("the first of 2"));
    assert_eq!(takes("--take bow").clip().duration, 2.0);
    assert_eq!(takes("--take Body|bow --take nod").names(), ["bow", "nod"]);
    assert_eq!(takes("--all-takes").names(), ["nod", "bow"]);
}

#[test]
fn a_written_mapping_changes_nothing_until_it_is_edited() {
    let desk = desk();
    let plain = Retargeted::walk(&desk, "--no-clearance --write-mapping map.toml");
    let (bytes, text) = (desk.read("out.glb"), String::from_utf8(desk.read("map.toml")).unwrap());
    assert!(text.contains("left_arm"), "{text}");
    Retargeted::walk(&desk, "--no-clearance --mapping map.toml");
    assert!(desk.read("out.glb") == bytes);

    desk.write("map.toml", "format = 1\nrest = [\"left_arm\"]\n");
    let still = Retargeted::walk(&desk, "--no-clearance --mapping map.toml");
    let swing = |walk: &Retargeted| walk.reach("left_arm", 0.0).distance(walk.reach("left_arm", 0.5));
    assert!(swing(&plain) > 0.2 && swing(&still) < 0.01);
    assert!(still.printed.err.contains("nothing drives `left_arm`"), "{}", still.printed.err);
}

#[test]
fn the_mode_decides_whether_an_arm_hangs_as_the_sources_does() {
    let desk = desk();
    let outwards = |mode: &str| {
        Retargeted::walk(&desk, &format!("--no-clearance --mode {mode}"))
            .reach("left_arm", 0.25)
            .normalize()
            .x
    };
    // The source's arm drops from a T. The same drop takes a lower rest across the body.
    assert!(outwards("absolute").abs() < 0.1);
    assert!(outwards("rest-relative") < -0.3);
}

#[test]
fn the_stride_scale_shortens_the_way() {
    let desk = desk();
    let way = |options: &str| {
        let walk = Retargeted::walk(&desk, options);
        walk.hips(3.0).distance(walk.hips(1.0))
    };
    assert!((way("--stride 0.5") / way("") - 0.5).abs() < 0.02);
}

#[test]
fn another_rate_keeps_the_last_frame() {
    let desk = desk();
    let (own, slow) =
        (Retargeted::walk(&desk, "--no-foot-lock"), Retargeted::walk(&desk, "--no-foot-lock --rate 12"));
    assert_eq!((own.clip().frame_count(), slow.clip().frame_count()), (FRAMES, 42));
    assert!(own.hips(9.0).distance(slow.hips(9.0)) < 0.005);
}

#[test]
fn a_rig_file_decides_the_limbs_on_either_side() {
    let desk = desk();
    for (model, option) in [("walk.bvh", "--clip-rig"), ("person.glb", "--rig")] {
        desk.succeeds(&["rig", model, "--out", "rig.toml"]);
        let text = String::from_utf8(desk.read("rig.toml")).unwrap();
        desk.write("rig.toml", edited(&text, "kind = \"head\"", "kind = \"other\""));
        assert!(!Retargeted::walk(&desk, "").printed.err.contains("nothing drives"));
        let printed = Retargeted::walk(&desk, &format!("{option} rig.toml")).printed.err;
        assert!(printed.contains("nothing drives `head`"), "{option}: {printed}");
    }
}

#[test]
fn axes_and_units_can_be_overridden_on_either_side() {
    let desk = desk();
    let plain = Retargeted::walk(&desk, "");
    let larger = Retargeted::walk(&desk, "--unit 2");
    assert!(larger.hips(1.0).abs_diff_eq(2.0 * plain.hips(1.0), 0.01));

    assert!(plain.extras()["velocity"][2].as_f64().unwrap() > 0.5);
    let backwards = Retargeted::walk(&desk, "--clip-forward -z");
    assert!(backwards.extras()["velocity"][2].as_f64().unwrap() < -0.5);
    let rests = |walk: &Retargeted| walk.model.skeleton.rest_matrices().to_vec();
    assert!(rests(&Retargeted::walk(&desk, "--forward -z")) != rests(&plain));

    let retarget = |options: &str| format!("retarget walk.bvh --to person.glb --out bad.glb {options}");
    desk.refuses(&words(&retarget("--clip-up z --clip-forward z")), &["walk.bvh", "different directions"]);
    desk.refuses(&words(&retarget("--up z --forward z")), &["person.glb", "different directions"]);
    desk.refuses(&words(&retarget("--clip-unit 0")), &["walk.bvh", "positive number"]);
}

#[test]
fn only_the_chosen_meshes_are_written() {
    let desk = desk();
    let mut model = Retargeted::walk(&desk, "").model;
    let (body, mut glb) = (model.instances[0].clone(), legwork_formats::GlbWriter::new());
    let hat = legwork_model::Primitive::new(
        vec![glam::Vec3::X * 0.1, glam::Vec3::Y * 0.1, glam::Vec3::Z * 0.1],
        vec![[0, 1, 2]],
    );
    model.meshes.push(legwork_model::Mesh::new("top hat", vec![hat]).into());
    model.instances = vec![
        body,
        legwork_model::Instance::new(
            model.skeleton.named("head").next().unwrap(),
            model.meshes.len() - 1,
            None,
        ),
    ];
    glb.add_model(&model, None);
    desk.write("person.glb", glb.finish().unwrap());

    let skinned = |options: &str| -> Vec<bool> {
        let mut kept: Vec<_> =
            Retargeted::walk(&desk, options).model.instances.iter().map(|it| it.skin.is_some()).collect();
        kept.sort();
        kept
    };
    assert_eq!(skinned(""), [false, true]);
    assert_eq!(skinned("--meshes *hat"), [false]);
    assert_eq!(skinned("--meshes !top*"), [true]);
    desk.refuses(&words("retarget walk.bvh --to person.glb --out x.glb --meshes cap"), &["`cap`", "`head`"]);
}

/// clips/ holds two walks of one name, another in a folder, a broken file and one that is no clip.
fn desk_with_folder() -> Desk {
    let desk = desk();
    desk.write("clips/walk.bvh", walk_bvh());
    desk.succeeds(&words("convert walk.bvh --out clips/walk.motion"));
    desk.write("clips/more/v1.2.BVH", walk_bvh());
    desk.write("clips/broken.bvh", "HIERARCHY\nROOT");
    desk.write("clips/notes.txt", "no clip");
    desk
}

#[test]
fn one_bad_file_in_a_folder_is_reported_and_the_rest_go_on() {
    let desk = desk_with_folder();
    let printed = desk.exits(2, &words("retarget clips --to person.glb --out done"));
    assert!(printed.err.contains("broken.bvh") && printed.err.contains("1 of 4 files"), "{}", printed.err);
    assert_eq!(printed.out.lines().count(), 3);
    assert_eq!(desk.list("done"), ["more", "walk_bvh.glb", "walk_motion.glb"]);
    assert_eq!(desk.list("done/more"), ["v1.2.glb"]);

    std::fs::remove_file(desk.path("clips/broken.bvh")).unwrap();
    // Twice, since the first run's results then lie among the clips.
    for _ in 0..2 {
        desk.succeeds(&words("retarget clips --to person.glb --out clips/done --format bvh"));
        assert_eq!(desk.list("clips/done"), ["more", "walk_bvh.bvh", "walk_motion.bvh"]);
    }
}

#[test]
fn a_folder_goes_into_one_file_in_the_order_of_its_names() {
    let desk = desk_with_folder();
    std::fs::remove_file(desk.path("clips/broken.bvh")).unwrap();
    let all = Retargeted::of(&desk, &words("clips --to person.glb"));
    assert_eq!(all.names(), ["more/v1.2", "walk_bvh", "walk_motion", "nod", "Body|bow"]);
}

#[test]
fn the_overlay_draws_the_source_over_the_result() {
    let desk = desk();
    Retargeted::walk(&desk, "--trim ..0.05 --overlay check.png");
    let mut reader = png::Decoder::new(std::io::Cursor::new(desk.read("check.png"))).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    let is_source = |pixel: &&[u8]| pixel[0] < 40 && pixel[1] > 170 && pixel[2] < 100;
    assert!(pixels.chunks(3).filter(is_source).count() > 500);
}

#[test]
fn bad_input_is_refused_and_nothing_is_written() {
    let desk = desk();
    desk.write("bad.motion", "HIERARCHY");
    desk.write("map.toml", "format = 1\n\nrest = [\"left_arn\"]\n");
    desk.write("empty/notes.txt", "");
    desk.succeeds(&words("convert walk.bvh --out walk.motion"));
    let before = desk.list("");
    for (arguments, phrase) in [
        ("walk.bvh --out x.glb --trim 2..9", "it lasts 3.40 s"),
        ("walk.bvh --out x.glb --trim 2..1", "ends before it starts"),
        ("walk.bvh --out x.glb --trim nan..", "expected seconds"),
        ("walk.bvh --out x.glb --trim ..0.6 --cycle", "no part of it repeats"),
        ("walk.bvh --out x.glb --rate 0", "from 1 to 1000"),
        ("walk.bvh --out x.glb --stride nan", "from 0 to 10"),
        ("walk.bvh --out x.glb --mapping map.toml", "map.toml:3"),
        ("walk.bvh --out x.glb --in-place --root-motion", "cannot be used with"),
        ("walk.bvh --out x.glb --overlay walk.bvh", ".png"),
        ("walk.bvh --out x.bvh --keep-clips", "one animation"),
        ("walk.bvh --out x.abc", ".glb, .fbx or .bvh"),
        ("walk.bvh --out x.fbx --keep-clips", "only the new animations"),
        ("walk.bvh --out walk.bvh", "overwrite an input"),
        ("person.glb --out x.bvh --all-takes", "one animation"),
        ("person.glb --out x.glb --take run", "`nod`"),
        ("bad.motion --out x.glb", "bad.motion"),
        ("walk.motion --out x.glb --overlay x.png", "no skeleton"),
        ("walk.motion --out x.glb --clip-up z", "no skeleton"),
        ("empty --out done", "no clips"),
        (". --out .", "mixed with the clips"),
        ("walk.bvh walk.bvh --out done", "the same name"),
    ] {
        desk.refuses(&words(&format!("retarget --to person.glb {arguments}")), &[phrase]);
    }
    desk.refuses(&words("convert walk.bvh --out walk.glb"), &[".motion"]);
    assert_eq!(desk.list(""), before);
}
