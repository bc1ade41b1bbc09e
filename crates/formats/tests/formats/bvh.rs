use glam::{Quat, Vec3};

use crate::support::*;

pub const CLEAN: &str = "HIERARCHY
ROOT Hips
{
  OFFSET 0 0 0
  CHANNELS 3 Zrotation Xrotation Yrotation
  JOINT rig:Left Leg
  {
    OFFSET 0 1 0
    CHANNELS 1 Xrotation
    End Site
    {
      OFFSET 0 0.0000003 2
    }
  }
}
MOTION
Frames: 2
Frame Time: 0.5
0 0 0 0
90 90 0 0.5
";

/// A root with these channels and one row, and a child one unit above it.
fn one_frame(channels: &str, offset: &str, row: &str) -> legwork_model::Model {
    let count = channels.split(' ').count();
    let head = format!("ROOT a {{ OFFSET {offset} CHANNELS {count} {channels} JOINT b {{ OFFSET 0 1 0 }} }}");
    clean("a.bvh", format!("HIERARCHY\n{head}\nMOTION\nFrames: 1\nFrame Time: 0.1\n{row}"))
}

#[test]
fn a_file_gives_its_joints_and_one_clip() {
    let model = clean("walk.BVH", CLEAN);
    assert_eq!(names(&model), ["Hips", "rig:Left Leg", "rig:Left Leg_end"]);
    assert_eq!(model.is_bone, [true, true, false]);
    let clip = &model.clips[0];
    assert_eq!((clip.name.as_str(), clip.duration, clip.rate), ("walk", 0.5, 2.0));
    assert_near(moving(&model, "rig:Left Leg", 0.5), Vec3::Z);
}

#[test]
fn all_six_rotation_orders_apply_outermost_first() {
    for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        let channels = order.map(|axis| ["Xrotation", "Yrotation", "Zrotation"][axis]).join(" ");
        let turn = |place: usize, degrees: f32| {
            Quat::from_axis_angle(Vec3::AXES[order[place]], degrees.to_radians())
        };
        let wanted = turn(0, 20.0) * (turn(1, 50.0) * (turn(2, -70.0) * Vec3::Y));
        assert_near(moving(&one_frame(&channels, "0 0 0", "20 50 -70"), "b", 0.0), wanted);
    }
}

#[test]
fn values_go_by_channel_name_on_joints_of_six_three_and_no_channels() {
    let text = "HIERARCHY
        ROOT a { OFFSET 0 0 0 CHANNELS 6 Zrotation Xrotation Yrotation Zposition Xposition Yposition
        JOINT b { OFFSET 0 1 0 CHANNELS 0
        JOINT c { OFFSET 0 1 0 CHANNELS 3 Xrotation Yrotation Zrotation End Site { OFFSET 0 1 0 } } } }
        MOTION\nFrames: 1\nFrame Time: 1\n90 0 0 3 1 2 90 0 0";
    let model = clean("a.bvh", text);
    assert_near(moving(&model, "c", 0.0), [-1.0, 2.0, 3.0]);
    assert_near(moving(&model, "c_end", 0.0), [-1.0, 2.0, 4.0]);
}

#[test]
fn position_channels_replace_the_offset_on_any_joint() {
    assert_near(
        moving(&one_frame("Xposition Yposition Zposition", "1 0 0", "1.5 0 0"), "a", 0.0),
        [1.5, 0.0, 0.0],
    );
    let child = "ROOT a { JOINT b { OFFSET 1 0 0 CHANNELS 3 Xposition Yposition Zposition } }";
    let model = clean("a.bvh", format!("HIERARCHY {child} MOTION Frames: 1 Frame Time: 1\n1.5 0 0"));
    assert_near(moving(&model, "b", 0.0), [1.5, 0.0, 0.0]);
    let model = clean("a.bvh", CLEAN.replace("1 Xrotation", "1 Yposition"));
    assert_near(moving(&model, "rig:Left Leg", 0.5), [0.0, 0.0, 0.5]);
}

#[test]
fn untidy_spelling_reads_as_the_clean_file() {
    let untidy = [
        CLEAN.replace("End Site", "End site"),
        CLEAN.replace("Hips\n{", "Hips {").replace("Leg\n  {", "Leg{"),
        format!("\u{feff}{CLEAN}\n\n\x1a"),
        CLEAN.replace("  ", "\t").replace("0 ", "0\t"),
        CLEAN.replace("0\n", "0\r\n").replace("{\n", "{\r"),
        CLEAN.replace("0.0000003", "3E-7"),
        CLEAN.replace('\n', "\n\n"),
        CLEAN.replace("Frames: ", "frames:").replace("Time:", "Time :"),
    ];
    for text in untidy {
        assert_eq!(clean("a.bvh", &text), clean("a.bvh", CLEAN), "{text}");
    }
    let wide: Vec<u8> = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(clean("a.bvh", &wide), clean("a.bvh", CLEAN));
    assert_eq!(clean("a.bvh", &wide[2..]), clean("a.bvh", CLEAN));
}

#[test]
fn several_roots_share_the_rows() {
    let root = |name| format!("ROOT {name} {{ OFFSET 0 0 0 CHANNELS 1 Xposition }}\n");
    let model =
        clean("a.bvh", format!("HIERARCHY\n{}{}MOTION\nFrames: 1\nFrame Time: 1\n1 2", root("a"), root("b")));
    assert_eq!((moving(&model, "a", 0.0).x, moving(&model, "b", 0.0).x), (1.0, 2.0));
}

#[test]
fn whole_rows_load_whatever_the_header_promises() {
    for (text, promised, frames) in [
        (format!("{CLEAN}1 2 3 4\n"), "2", 3),
        (CLEAN.replace("0 0 0 0\n", ""), "2", 1),
        (CLEAN.replace(" 0 0.5\n", ""), "2", 1),
        (CLEAN.replace("0 0.5\n", "0 -"), "2", 1),
        (CLEAN.replace("Frames: 2", "Frames: 9000000000000"), "9000000000000", 2),
    ] {
        let loaded = load("a.bvh", text).unwrap();
        assert_eq!(loaded.value.clips[0].frame_count(), frames);
        assert_says(
            &loaded.warnings[0],
            &format!("a.bvh:17:9: {promised} frames are promised; there are {frames}"),
        );
    }
}

#[test]
fn a_decimal_comma_is_read_with_a_warning() {
    let loaded = load("a.bvh", CLEAN.replace("0 0.5", "0 0,5")).unwrap();
    assert_eq!(loaded.value, clean("a.bvh", CLEAN));
    assert_says(&loaded.warnings[0], "a.bvh:20:9: `0,5` is read as 0.5");
}

#[test]
fn a_lost_value_is_bridged_the_short_way_round_with_a_warning_that_names_its_joint() {
    let file = |rows: &str| {
        let head =
            "ROOT a { OFFSET 0 0 0 CHANNELS 3 Xposition Zrotation Yrotation JOINT b { OFFSET 0 1 0 } }";
        load("a.bvh", format!("HIERARCHY\n{head}\nMOTION\nFrames: 3\nFrame Time: 1\n{rows}")).unwrap()
    };
    for lost in ["nan", "-NaN", "inf", "-1.#IND00", "1.#QNAN", "-nan(ind)", "1e39"] {
        let loaded = file(&format!("0 170 0\n1 {lost} 0\n2 -170 0"));
        assert_near(moving(&loaded.value, "b", 1.0), Vec3::new(1.0, -1.0, 0.0));
        assert_says(&loaded.warnings[0], "a.bvh:7:3: a value of `a` is not finite");
    }
    // A whole row, an end of the clip, and a channel that never had a value.
    let loaded = file("0 0 nan\nnan nan nan\n2 nan nan");
    assert_near(moving(&loaded.value, "b", 1.0), Vec3::new(1.0, 1.0, 0.0));
    assert_eq!(loaded.warnings.len(), 1);
    assert_near(moving(&file("0 90 nan\n0 90 nan\n0 90 nan").value, "b", 2.0), Vec3::NEG_X);
}

#[test]
fn faults_are_located_and_never_shift_columns() {
    for (from, to, line, column, cause) in [
        ("90 0 0.5", "1.0-2.0 0.5", 20, 4, "`1.0-2.0` is not a number"),
        ("0 0 0 0\n", "0 0 0\n", 19, 1, "3 values, but the joints have 4"),
        ("0 0 0 0\n", "0 0 0 0 0\n", 19, 9, "5 values"),
        ("OFFSET 0 1 0", "OFFSET 0 nan 0", 8, 14, "not a finite number"),
        ("1 Xrotation", "2 Xrotation", 10, 5, "expected 2 channels"),
        ("Time: 0.5", "Time: 0", 18, 13, "out of range"),
        ("}\nMOTION", "MOTION", 15, 1, "`Hips` is never closed"),
    ] {
        let error = load("a.bvh", CLEAN.replace(from, to)).unwrap_err();
        assert_eq!(error.location().map(|at| (at.line, at.column)), Some((line, column)), "{error}");
        assert_says(error.cause(), cause);
    }
}

#[test]
fn a_file_without_motion_is_a_skeleton() {
    let loaded = load("a.bvh", CLEAN.split("MOTION").next().unwrap()).unwrap();
    assert_eq!((loaded.value.skeleton.len(), loaded.value.clips.len(), loaded.warnings.len()), (3, 0, 1));
}

#[test]
fn a_very_deep_chain_is_read_and_written() {
    let depth = 998;
    let chain = format!("{}{}", "JOINT b { OFFSET 0 1 0 ".repeat(depth), "}".repeat(depth));
    let model = clean(
        "a.bvh",
        format!("ROOT a {{ CHANNELS 1 Xposition {chain} }} MOTION Frames: 1 Frame Time: 1\n0"),
    );
    let text = legwork_formats::write_bvh(&model.skeleton, &model.clips[0]).unwrap();
    assert_eq!(clean("a.bvh", text).skeleton.len(), depth + 2);
    assert_eq!(clean("a.glb", to_glb(&model).unwrap()).skeleton, model.skeleton);
}

#[test]
fn position_channels_that_are_always_zero_leave_the_offset() {
    let head = "ROOT a { OFFSET 0 0 0 JOINT b { OFFSET 0 1 0 CHANNELS 3 Xposition Yposition Zposition } }";
    for (row, wanted) in [("0 0 0", Vec3::Y), ("2 0 0", Vec3::X * 2.0)] {
        let model = clean("a.bvh", format!("HIERARCHY {head} MOTION Frames: 1 Frame Time: 1\n{row}\n"));
        assert_near(moving(&model, "b", 0.0), wanted);
    }
}
