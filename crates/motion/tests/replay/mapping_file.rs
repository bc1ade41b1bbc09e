//! Mapping files: what they override, and how their faults are told.

use legwork_motion::*;

use crate::bodies::*;

#[test]
fn a_file_changes_only_what_it_names_and_takes_channels_by_name_or_id() {
    let (source, rig) = (PLAIN.rig(), Build { arm_pairs: 2, ..PLAIN }.rig());
    let motion = convert(&source, &walk(&source, 0.2));
    let mut expected = Mapping::automatic(&motion, &rig);
    assert_eq!(mapped(&motion, &rig, ""), expected);

    let id = motion.channel_id("right_arm0").unwrap();
    expected.set(Link::new(node(&rig, "left_arm1"), id, Mode::RestRelative));
    expected.remove(node(&rig, "spine"));
    for channel in ["'right_arm0'".to_owned(), id.to_string()] {
        let lines = format!(
            "rest = ['spine']\r\n[[link]]\r\nlimb = 'left_arm1'\r\nchannel = {channel}\r\nmode = 'rest_relative'"
        );
        let mapping = mapped(&motion, &rig, &lines);
        assert!((0..rig.nodes().len()).all(|node| mapping.link(node) == expected.link(node)));
        assert!(mapping.unmapped(&rig).map(|node| &node.name).eq(["spine"]));
    }
}

#[test]
fn a_written_mapping_reads_back_the_same() {
    let (source, rig) = (PLAIN.rig(), Build { leg_pairs: 3, ..PLAIN }.rig());
    let motion = convert(&source, &walk(&source, 1.0));
    let lines = "stride = 1.2\nrest = ['right_arm0']\n[[link]]\nlimb = 'left_arm0'\nmirror = true\nphase = -0.3\n\
                 offset = [0.1, 0, -0.25]\nrotate = [10, 20, -30]\nswivel = 15";
    let mapping = mapped(&motion, &rig, lines);
    let text = format!("\u{feff}{}", mapping.to_toml(&motion, &rig));
    assert_eq!(MappingFile::parse(&text).unwrap().resolve(&motion, &rig).unwrap(), mapping);
}

#[test]
fn each_fault_has_its_line_and_its_likely_fix() {
    let (source, rig) = (Build { arm_pairs: 0, ..PLAIN }.rig(), PLAIN.rig());
    let motion = convert(&source, &keyed(&source, 0.1, |_, _| ()));
    let fault =
        |text: &str| MappingFile::parse(text).and_then(|file| file.resolve(&motion, &rig)).unwrap_err();
    assert_fault(&fault(""), 1, "starts with `format = 1`");
    assert_fault(&fault("format = 2"), 1, "format 2");
    for (lines, line, words) in [
        ("strid = 1", 2, "did you mean `stride`?"),
        ("stride = nan", 2, "from 0 to 10"),
        ("stride = '1,5'", 2, "write 1.5, with a decimal point"),
        ("rest = ['spin']", 2, "did you mean `spine`?"),
        ("rest = ['pelvis']", 2, "cannot be left at rest"),
        ("[[link]]\nlimb = 'zzz'", 3, "choose from `pelvis`, `spine`"),
        ("[[link]]\nlimb = 4", 3, "a list of names"),
        ("[[link]]\nlimb = 'left_arm0_finger'", 3, "goes with its limb `left_arm0`"),
        ("[[link]]\nlimb = 'left_arm0'", 3, "give it a `channel`"),
        ("[[link]]\nlimb = 'spine'\n[[link]]\nlimb = 'spine'", 5, "mapped twice"),
        ("[[link]]\nlimb = 'spine'\nchannel = 'left_lag0'", 4, "did you mean `left_leg0`?"),
        ("[[link]]\nlimb = 'spine'\nchannel = -1", 4, "from 0 to 3"),
        ("[[link]]\nlimb = 'spine'\nmode = 'absolut'", 4, "did you mean `absolute`?"),
        ("[[link]]\nlimb = 'spine'\nphase = 90", 4, "from -1 to 1"),
        ("[[link]]\nlimb = 'spine'\noffset = [1, 2, 3, 4]", 4, "three numbers"),
    ] {
        assert_fault(&fault(&format!("format = 1\n{lines}")), line, words);
    }
}

#[test]
fn a_generated_name_that_is_lacking_is_left_out_and_a_misspelt_one_is_refused() {
    let rig = PLAIN.rig();
    let motion = convert(&rig, &keyed(&rig, 0.1, |_, _| ()));
    let file = |lines: &str| MappingFile::parse(&format!("format = 1\n{lines}")).unwrap();
    let stored = file(
        "rest = ['other_1', 'spine', 'tail']\n[[link]]\nlimb = ['spine_2', 'left_leg_5']\nchannel = 0\n\
         [[link]]\nlimb = 'left_arm0'\nchannel = 'right_wing_2'",
    );
    assert_eq!(stored.resolve(&motion, &rig), file("rest = ['spine']").resolve(&motion, &rig));
    let warnings = stored.left_out(&motion, &rig);
    assert_eq!(warnings.len(), 5);
    for (warning, name) in warnings.iter().zip(["other_1", "tail", "spine_2", "left_leg_5", "right_wing_2"]) {
        assert!(warning.contains(&format!("`{name}`")) && warning.contains("rig file"), "{warning}");
    }
    for name in ["tial", "left_leg", "left_arm_1", "lef_arm", "left_spine", "other_01", "other_0"] {
        assert!(file(&format!("rest = ['{name}']")).resolve(&motion, &rig).is_err(), "{name}");
    }
}

#[test]
fn any_channel_may_drive_any_limb_in_either_mode() {
    let rig = Build { hock: true, ..PLAIN }.rig();
    let motion = convert(&PLAIN.rig(), &walk(&PLAIN.rig(), 0.1));
    for limb in ["pelvis", "spine", "left_arm0", "left_leg0"] {
        for (channel, mode) in
            (0..motion.channels().len()).flat_map(|id| [(id, "absolute"), (id, "rest_relative")])
        {
            let lines =
                format!("[[link]]\nlimb = '{limb}'\nchannel = {channel}\nmode = '{mode}'\nphase = 0.3");
            let pose = played(&bind_with(&motion, &rig, &lines), &rig, 0.05);
            assert!(pose.frames.iter().all(|frame| frame.position.length() < 5.0), "{lines}");
        }
    }
}

#[test]
fn the_manuals_example_is_accepted() {
    let example = include_str!("../../../../docs/reference/motions.md").split("```toml").nth(1).unwrap();
    MappingFile::parse(example.split("```").next().unwrap()).unwrap();
}
