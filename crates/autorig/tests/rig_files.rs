//! Rig files: written, edited and read back.

mod sketch;

use glam::{Quat, Vec3};
use legwork_autorig::{AutorigError, Character, Hints, find_rig};
use legwork_model::Model;
use legwork_skeleton::{RigFile, SolverKind};
use sketch::*;

fn load(model: Model, text: &str) -> Result<Character, AutorigError> {
    let mut hints = Hints::default();
    hints.rig_file = Some(RigFile::parse(text)?);
    find_rig(model, &hints)
}

const EDITED: &str = r#"format = 1
followers = [{ joint = "thumb_l", leader = "foot_l" }]

[[node]]
name = "pelvis"
kind = "pelvis"
extension.joints = ["hips"]

[[node]]
name = "peg"
kind = "leg"
parent = "pelvis"
side = "left"
foot = { heel = [0, -0.08, -0.05], toe = [0, -0.08, 0.2], contact = [0, -0.08, 0] }

[node.extension]
joints = ["thigh_l", "shin_l", "foot_l"]
bend_normal = "-x"
solver = "fabrik"
iterations = 7
limits = [{ joint = "shin_l", least = -10, greatest = 90 }]
rolls = [{ joint = "ring_l", bone = "shin_l", weight = 0.25 }]
stretch_measured_on = ["thigh_l"]
stretch_spread_over = []
"#;

#[test]
fn a_written_file_loads_back_to_an_equal_rig() {
    let askew = |at| Quat::from_rotation_z(0.7) * Quat::from_rotation_x(90f32.to_radians()) * at * 37.0;
    let twins =
        edited(Sketch::human().skinned(), |_, joint| joint.name = joint.name.replace("_r", "_l") + "\"\\");
    for model in [Sketch::human().moved(askew).bare(), Sketch::dog().skinned(), twins] {
        let character = found(model.clone());
        let file = character.rig_file().unwrap();
        let again = load(model, file.text()).unwrap();
        assert_eq!((again.rig, again.model), (character.rig, character.model));
    }
}

/// Four straight, level legs. Each starts with a short link, which is a little askew on the right.
fn flat_spider() -> Model {
    let mut sketch = Sketch::default().row("", &[("body", [0.0; 3])]);
    for (name, x, z) in [("a", 1.0, 1.0), ("b", -1.0, 1.0), ("c", 1.0, -1.0), ("d", -1.0, -1.0)] {
        let names = ["0", "1", "2", "3", "4_end"].map(|end| format!("{name}{end}"));
        let mut row: Vec<_> = (names.iter().zip([0.2, 0.3, 0.75, 1.2, 1.65]))
            .map(|(name, out)| (name.as_str(), [x * out, 0.0, z * out]))
            .collect();
        row[0].1[2] += if x < 0.0 { 0.025 * z } else { 0.0 };
        sketch = sketch.row("body", &row);
    }
    sketch.skinned()
}

#[test]
fn flat_legs_are_arched_alike_whether_or_not_their_first_links_are_in_line() {
    let spider = load(flat_spider(), "format = 1\nup = 'y'\nforward = 'z'").unwrap();
    assert_eq!(spider.rig.legs().len(), 4);
    assert!(position(&spider, "body").y > 0.3);
    assert!(spider.rig.legs().iter().all(|leg| leg.foot.contact.y < 0.02));
}

#[test]
fn a_whole_file_rests_in_the_pose_that_it_was_measured_on() {
    let steered = |line: &str| load(flat_spider(), &format!("format = 1\nup = 'y'\nforward = 'z'\n{line}"));
    let (arched, flat) = (steered("").unwrap(), steered("adjust_rest = false").unwrap());
    assert!(position(&flat, "body").y < 0.1 && position(&arched, "body").y > 0.3);
    for character in [arched, flat] {
        // A file from before the key has no such line.
        let text = character.rig_file().unwrap().text().replace("adjust_rest = false", "");
        let again = load(flat_spider(), &text).unwrap();
        assert_eq!((again.rig, again.model), (character.rig, character.model));
    }
}

#[test]
fn hands_that_are_taken_for_legs_raise_a_doubt() {
    let doubts = |model| load(model, "format = 1\nhip_key = 'thigh'").unwrap().doubts.join("\n");
    let handed = edited(Sketch::human().skinned(), |_, it| {
        it.name = format!("hand_{}", it.name.replace("thigh", "palm"))
    });
    let character = load(handed, "format = 1\nfoot_key = 'foot'").unwrap();
    assert!(character.doubts.iter().any(|doubt| doubt.contains("part of an arm")), "{:?}", character.doubts);
    assert!(!doubts(Sketch::human().skinned()).contains("part of an arm"));
}

#[test]
fn every_setting_is_read_and_written_back() {
    let character =
        load(Sketch::human().skinned(), &format!("\u{feff}{}", EDITED.replace('\n', "\r\n"))).unwrap();
    let leg = &node(&character, "peg").extension;
    assert_eq!(
        (leg.solver, leg.iterations, leg.bend_normal),
        (Some(SolverKind::Fabrik), Some(7), Some(Vec3::NEG_X))
    );
    assert_eq!((leg.limits[0].greatest, leg.rolls[0].weight), (90f32.to_radians(), 0.25));
    assert_eq!(leg.stretch.spread_over, Some(Vec::new()));
    assert_eq!(character.rig.draft().followers.len(), 1);
    let again = load(Sketch::human().skinned(), character.rig_file().unwrap().text()).unwrap();
    assert_eq!(again.rig, character.rig);
}

#[test]
fn editing_the_facing_turns_the_body_and_its_points_together() {
    let text = found(Sketch::human().skinned()).rig_file().unwrap().text().replace("\"+z\"", "\"-z\"");
    let character = load(Sketch::human().skinned(), &text).unwrap();
    assert!((position(&character, "toe_l").z + 0.13).abs() < 1e-3);
    assert!((character.rig.legs()[0].foot.sole.unwrap()[1].z + 0.22).abs() < 1e-3);

    let found_again = load(Sketch::human().skinned(), "format = 1\nforward = '-z'").unwrap();
    assert_eq!(row(&found_again, "left_leg_1"), "|thigh_r>shin_r>foot_r");
}

#[test]
fn faults_have_a_line_and_a_likely_fix() {
    let cases = [
        ("format = 1", "format = 2", 1, "only format 1"),
        ("format = 1", "", 1, "`format = 1`"),
        ("format = 1", "format = 1\nunit = nan", 2, "not a finite number"),
        ("format = 1", "format = 1\nunit = 0", 2, "positive number"),
        ("format = 1", "format = 1\nup = 'y'\nforward = '-y'", 3, "along `up`"),
        ("iterations", "iteratons", 20, "did you mean `iterations`?"),
        ("\"fabrik\"", "\"fabric\"", 19, "did you mean `fabrik`?"),
        ("\"leg\"", "\"lag\"", 11, "did you mean `leg`?"),
        ("parent = \"pelvis\"", "parent = \"pelvic\"", 12, "did you mean `pelvis`?"),
        ("[\"hips\"]", "[\"Hip\"]", 7, "did you mean `hips`?"),
        ("[0, -0.08, 0] }", "[1, 2, 3, 4] }", 14, "has 4"),
        ("\"-x\"", "[0, 0, 0]", 18, "not all zero"),
        ("heel = [0, -0.08, -0.05], ", "", 14, "`toe` means nothing without `heel`"),
        ("\"leg\"", "\"effector\"", 10, "must hang from a limb"),
    ];
    for (right, wrong, line, fix) in cases {
        let faults = faults_of(&EDITED.replace(right, wrong));
        assert!(faults[0].0 == line && faults[0].1.contains(fix), "{wrong}: {faults:?}");
    }
}

/// The line of each fault, and its cause and fix.
fn faults_of(text: &str) -> Vec<(usize, String)> {
    let Err(AutorigError::File(error)) = load(Sketch::human().skinned(), text) else { panic!("{text}") };
    let faults = error.diagnostics().iter();
    faults.map(|it| (it.span().line(), format!("{}; {}", it.cause(), it.help().unwrap_or("")))).collect()
}

#[test]
fn faults_of_keys_show_together_and_so_do_faults_of_names() {
    let lines = |edits: [(&str, &str); 3]| {
        let text =
            edits.iter().fold(EDITED.to_owned(), |text, (right, wrong)| text.replacen(right, wrong, 1));
        faults_of(&text).into_iter().map(|fault| fault.0).collect::<Vec<_>>()
    };
    assert_eq!(lines([("\"leg\"", "'lag'"), ("\"fabrik\"", "3"), ("iterations", "iteratons")]), [11, 19, 20]);
    let part = ("format = 1", "format = 1\npart = [{ joint = 'shn' }]");
    assert_eq!(
        lines([part, ("[\"hips\"]", "['Hip']"), ("parent = \"pelvis\"", "parent = 'pelvic'")]),
        [2, 8, 13]
    );
}

#[test]
fn every_broken_rule_shows_beside_the_wrong_names_and_none_that_follows_from_them() {
    let text = "format = 1
        followers = [{ joint = 'hips', leader = 'hips' }]
        part = [{ joint = 'hips', mass = -1, bounce = 2 }]
        node = [
          { name = 'pelvis', kind = 'pelvis', extension.joints = ['hips'] },
          { name = 'peg', kind = 'leg', parent = 'pelvis', extension = { joints = ['shin_l'], solver = 'two_bone' } },
          { name = 'back', kind = 'spine', parent = 'back', extension.joints = ['chest'] },
          { name = 'head', kind = 'head', parent = 'bakc', extension = { joints = ['nek'], excluded = ['neck'] } },
        ]";
    let expected = [
        (2, "is also in the chain"),
        (3, "`mass`"),
        (3, "`bounce`"),
        (6, "a leg with no bone"),
        (6, "two-bone solver"),
        (7, "its own ancestor"),
        (8, "did you mean `back`?"),
        (8, "did you mean `neck`?"),
    ];
    let faults = faults_of(text);
    let agrees = |(fault, (line, words)): (&(usize, String), (usize, &str))| {
        fault.0 == line && fault.1.contains(words)
    };
    assert!(faults.len() == expected.len() && faults.iter().zip(expected).all(agrees), "{faults:#?}");
}

#[test]
fn an_ambiguous_name_is_refused_until_it_is_numbered() {
    let model = edited(Sketch::human().skinned(), |_, joint| joint.name = joint.name.replace("neck", "hips"));
    let error = load(model.clone(), EDITED).unwrap_err().to_string();
    assert!(error.contains("did you mean `hips#1` (under `root`) or `hips#2` (under `chest`)?"), "{error}");
    assert_eq!(load(model, &EDITED.replace("\"hips\"", "\"hips#1\"")).unwrap().rig.pelvis(), 1);
}

const PART: &str = r#"format = 1
unit = 2

[[part]]
joint = "shin_l"
shape = "box"
size = [0.4, 0.1, 0.2]
centre = [0, -0.2, 0]
mass = 3.5
bend = [0, 90]
bounce = 0.25
"#;

#[test]
fn body_parts_need_no_nodes_and_grow_with_the_body() {
    let mut character = load(Sketch::human().skinned(), PART).unwrap();
    let part = character.rig.draft().parts[0].clone();
    assert_eq!((part.size, part.mass), (Some(Vec3::new(0.8, 0.2, 0.4)), Some(3.5)));
    assert_eq!((part.bend, part.twist), (Some([0.0, 90f32.to_radians()]), None));

    character.scale(2.0).unwrap();
    assert_eq!(character.rig.draft().parts[0].mass, Some(28.0));
    let again = load(Sketch::human().skinned(), character.rig_file().unwrap().text()).unwrap();
    assert_eq!(again.rig.draft().parts, [part]);
}

#[test]
fn a_bad_body_part_is_refused_at_its_line() {
    for (right, wrong, line, expected) in [
        ("mass = 3.5", "mass = nan", 9, "`mass` is not a finite number"),
        ("mass = 3.5", "mass = -1", 5, "body part `shin_l` has a `mass` of -1"),
        ("[0, 90]", "[90, 0]", 5, "body part `shin_l` needs a `bend`"),
        ("[0, 90]", "[0, 90, 1]", 10, "needs two numbers"),
        ("\"box\"", "\"capsul\"", 6, "did you mean `capsule`?"),
        ("\"shin_l\"", "\"hips\"\nphysical = false", 5, "always physical"),
        ("bounce = 0.25", "[[part]]\njoint = \"shin_l\"", 12, "body part `shin_l` is given twice"),
    ] {
        let faults = faults_of(&PART.replace(right, wrong));
        assert!(faults[0].0 == line && faults[0].1.contains(expected), "{faults:?}");
    }
}

#[test]
fn a_name_with_accents_finds_the_joint_of_a_latin_1_model() {
    let renamed =
        |to: &str| edited(Sketch::human().bare(), |_, joint| joint.name = joint.name.replace("shin", to));
    let stored = found(renamed("tibia_\u{e9}")).rig_file().unwrap();
    let character = load(renamed("tibia_\u{fffd}"), stored.text()).unwrap();
    assert_eq!(row(&character, "left_leg_1"), "|thigh_l>tibia_\u{fffd}_l>foot_l");
}
