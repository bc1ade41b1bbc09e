//! Blend shapes are converted, stored, edited and mapped along with the limbs.

use legwork_motion::*;
use legwork_posture::Solver;
use legwork_skeleton::*;

use crate::bodies::*;

/// The plain body, with each group on the joint of its index. A shape named `open` rests at 0.25.
fn faced(groups: &[(&str, &[&str])]) -> Rig {
    edited(&PLAIN.rig(), |_, draft| {
        for (joint, (name, shapes)) in groups.iter().enumerate() {
            let shape = |&name: &&str| BlendShape::new(name, if name == "open" { 0.25 } else { 0.0 });
            draft.shape_groups.push(ShapeGroup::new(*name, joint, shapes.iter().map(shape).collect()));
        }
    })
}

/// A walk of one second in which each shape of a `face` rises from 0 to its number, from 1, over ten.
fn talk(shapes: &[&str]) -> Motion {
    let rig = faced(&[("face", shapes)]);
    let mut clip = walk(&rig, 1.0);
    for shape in 0..shapes.len() {
        let keys = vec![0.0, (shape + 1) as f32 / 10.0];
        let weight = Curve::new([0.0, 1.0].into(), keys, Interpolation::Linear).unwrap();
        clip.shapes.push(ShapeTrack { joint: 0, shape, weight });
    }
    convert(&rig, &clip)
}

/// Each weight, in hundredths.
fn weights(replay: &Replay, rig: &Rig, time: f32) -> Vec<i32> {
    let pose = &played(replay, rig, time);
    let groups = rig.shape_groups().iter();
    let all = groups
        .flat_map(|group| (0..group.shapes.len()).map(|shape| rig.shape_weight(pose, group.joint, shape)));
    all.map(|weight| (100.0 * weight.unwrap()).round() as i32).collect()
}

#[test]
fn shapes_pair_by_name_in_any_order_spelling_and_group() {
    let motion = talk(&["blendShape1.smile", "eyeBlink_L", "open", "brow.down", "shape_4"]);
    let rig = faced(&[
        ("head", &["Eye Blink Left", "mouth.down", "Smile", "shape_4"]),
        ("teeth", &["blendShape2.smile", "open"]),
    ]);
    let stored = Motion::from_bytes(&motion.to_bytes()).unwrap();
    assert_eq!(weights(&bind(&stored, &rig), &rig, 1.0), [20, 0, 10, 0, 10, 30]);
    assert_eq!(weights(&bind(&stored, &rig), &rig, 0.5), [10, 0, 5, 0, 5, 15]);
    let mapping = Mapping::automatic(&motion, &rig);
    assert_eq!(
        mapping.unused_shapes(&motion).map(ShapeChannel::name).collect::<Vec<_>>(),
        ["brow.down", "shape_4"]
    );
}

#[test]
fn a_shape_that_nothing_drives_keeps_its_rest_and_a_still_track_is_no_channel() {
    let rig = faced(&[("face", &["smile", "open"])]);
    assert_eq!(weights(&bind(&talk(&["smile"]), &rig), &rig, 1.0), [10, 25]);
    let (mut clip, held) =
        (walk(&rig, 0.1), |weight| Curve::new([0.0].into(), vec![weight], Interpolation::Step).unwrap());
    clip.shapes.push(ShapeTrack { joint: 0, shape: 1, weight: held(0.25) });
    assert!(convert(&rig, &clip).shapes().is_empty());
    clip.shapes[0].weight = held(f32::NAN);
    let refusal = Motion::convert(&rig, &clip, &ConvertSettings::default()).unwrap_err();
    assert!(refusal.to_string().contains("`open`"), "{refusal}");
}

#[test]
fn a_mirrored_motion_winks_with_the_other_eye() {
    let (motion, rig) = (talk(&["winkLeft", "lip"]), faced(&[("face", &["wink.L", "wink.R", "lip"])]));
    assert_eq!(weights(&bind_with(&motion, &rig, "mirror = true"), &rig, 1.0), [0, 10, 20]);
}

#[test]
fn a_mapping_file_renames_scales_sums_and_silences_and_reads_back() {
    let (motion, rig) =
        (talk(&["frown", "squint", "smile"]), faced(&[("face", &["angry", "smile", "squint", "sad"])]));
    let lines = r#"shape = [
        { name = "angry", from = "frown" }, { name = "angry", from = "squint", gain = 2 },
        { name = "smile", gain = 0 }, { name = "squint", gain = 0.5 }, { name = "sad", from = "sob" },
    ]"#;
    assert_eq!(weights(&bind_with(&motion, &rig, lines), &rig, 1.0), [50, 0, 10, 0]);
    let mapping = mapped(&motion, &rig, lines);
    let again = MappingFile::parse(&mapping.to_toml(&motion, &rig)).unwrap().resolve(&motion, &rig).unwrap();
    assert_eq!(again.shape_links(), mapping.shape_links());

    let wrong = MappingFile::parse("format = 1\n[[shape]]\nname = \"angri\"").unwrap();
    let fault = wrong.resolve(&motion, &rig).unwrap_err();
    assert_fault(&fault, 3, "did you mean `angry`");
    let mut broken = mapping;
    broken.set_shape_links(vec![ShapeLink::new(4, 0)]);
    assert!(matches!(Replay::bind(&motion, &Solver::new(&rig), &broken), Err(MotionError::ShapeLink(_))));
}

#[test]
fn trimming_and_closing_a_seam_take_the_shapes_along() {
    let part = talk(&["smile"]).trimmed(30..=60).unwrap();
    assert_eq!((part.shapes()[0].weights()[0], part.shapes()[0].weights().len()), (0.05, 31));
    let closed = part.closed();
    assert_eq!(closed.shapes()[0].weights()[0], closed.shapes()[0].weights()[30]);
}

#[test]
fn keyed_shapes_play_alone_or_on_a_walk_and_keep_to_a_named_group() {
    let keys = "format = 1\nrate = 10\n[[shape]]\nname = \"smile\"\ngroup = \"teeth\"\n\
                keys = [{ time = 0 }, { time = 0.6, weight = 0.8 }]";
    let (face, rig) =
        (Motion::from_keys(keys).unwrap(), faced(&[("face", &["smile", "lip"]), ("teeth", &["smile"])]));
    assert_eq!(weights(&bind(&face, &rig), &rig, 0.3), [0, 0, 40]);
    let both = bind(&talk(&["smile", "lip"]).with_shapes_of(&face), &rig);
    assert_eq!([0.3, 1.0].map(|time| weights(&both, &rig, time)), [[0, 6, 40], [0, 20, 80]]);
    let fault = Motion::from_keys(&keys.replace("0.8", "80")).unwrap_err();
    assert_fault(&fault, 6, "-10 to 10");
}
