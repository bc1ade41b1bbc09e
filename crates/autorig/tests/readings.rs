//! Rigs as real tools export them, and readings that are close.

mod sketch;

use glam::{Quat, Vec3};
use legwork_autorig::{Character, find_rig};
use legwork_model::Model;
use legwork_skeleton::{Clip, Frame, RestPose, Transform};
use sketch::*;

fn leader(character: &Character, joint: &str) -> Option<String> {
    let mut followers = character.rig.draft().followers.iter();
    followers.find(|it| names(character, &[it.joint]) == joint).map(|it| names(character, &[it.leader]))
}

/// Four like legs under a body with no head and no tail.
fn table() -> Sketch {
    let leg = |z: f32| [[0.3, 0.5, z], [0.5, 0.3, z], [0.5, 0.0, z]];
    let ([a, b, c], [d, e, f]) = (leg(0.6), leg(-0.6));
    Sketch::default()
        .row("", &[("body", [0.0, 0.5, 0.0])])
        .row("body", &[("a_*", a), ("b_*", b), ("c_end_*", c)])
        .row("body", &[("d_*", d), ("e_*", e), ("f_end_*", f)])
}

#[test]
fn a_close_call_is_a_doubt_and_its_hints_pick_the_other_reading() {
    let model = numbered(table().skinned());
    let taken = found(model.clone());
    assert!(taken.doubts.iter().any(|doubt| doubt.contains("which way it faces")), "{:?}", taken.doubts);
    let other = find_rig(model, taken.rival.as_ref().unwrap()).unwrap();
    assert!(other.setup.forward.unwrap().dot(taken.setup.forward.unwrap()) < 0.5);
    assert_eq!((other.rig.legs().len(), other.rival), (4, None));
    assert_eq!(found(Sketch::human().skinned()).rival, None);
}

#[test]
fn a_hip_key_may_list_whole_names() {
    let mut hints = legwork_autorig::Hints::default();
    hints.hip_key = Some("d_l,d_r".into());
    assert_eq!(row(&find_rig(table().skinned(), &hints).unwrap(), "left_leg_1"), "|d_l>e_l");
}

#[test]
fn a_files_own_map_outweighs_shape() {
    let named = Sketch::dog().skinned();
    let mut model = numbered(named.clone());
    for (side, letter) in [("left", "l"), ("right", "r")] {
        for (part, joint) in [("UpperLeg", "thigh"), ("LowerLeg", "shin"), ("Foot", "hock")] {
            let joint = named.skeleton.named(&format!("{joint}_{letter}")).next().unwrap();
            model.humanoid.insert(format!("{side}{part}"), joint);
        }
    }
    let character = found(model.clone());
    assert_eq!(character.rig.legs().len(), 2);
    assert_eq!(node(&character, "left_leg_1").extension.joints[0], model.humanoid["leftUpperLeg"]);
}

#[test]
fn targets_and_a_garments_skeleton_follow_the_joints_that_they_lie_on() {
    let spine = [("coat_hips", [0.0, 0.95, 0.0]), ("coat_a", [0.0, 1.1, 0.0]), ("coat_b", [0.0, 1.3, 0.0])];
    let sketch = Sketch::human()
        .row("root", &[("control_foot_*", [0.1, 0.08, 0.0])])
        .row("", &spine)
        .row("coat_b", &[("coat_c_*", [0.03, 1.45, 0.0]), ("coat_d_*", [0.18, 1.45, 0.0])]);
    let character = found(sketch.skinned());
    assert_eq!(leader(&character, "control_foot_r").as_deref(), Some("foot_r"));
    assert_eq!(leader(&character, "coat_d_l").as_deref(), Some("arm_l"));
    assert_eq!(character.rig.nodes().len(), found(Sketch::human().skinned()).rig.nodes().len());
}

#[test]
fn limbs_that_lie_beside_the_spine_are_hung_from_it() {
    let whole = Sketch::human().skinned();
    let apart = edited(whole.clone(), |index, joint| {
        if ["thigh", "collar"].iter().any(|start| joint.name.starts_with(start)) {
            (joint.parent, joint.rest.translation) = (None, whole.skeleton.rest_position(index));
        }
    });
    let character = found(apart);
    assert_eq!(row(&character, "spine"), "|spine>chest");
    assert_eq!(row(&character, "left_arm"), "collar_l|arm_l>forearm_l>hand_l");
    assert_eq!(row(&character, "right_leg_1"), "|thigh_r>shin_r>foot_r");
}

#[test]
fn a_pelvis_beside_the_spine_is_the_pelvis() {
    let leg = [("thigh_*", [0.1, 0.92, 0.0]), ("shin_*", [0.1, 0.5, 0.0]), ("foot_*", [0.1, 0.08, 0.0])];
    let sketch = Sketch::torso().with_arms().row("hips", &[("basin", [0.0, 0.95, 0.0])]).row("basin", &leg);
    assert_eq!(row(&found(sketch.with_toes().bare()), "pelvis"), "|basin");
}

#[test]
fn legs_modelled_flat_are_arched_and_a_dragging_tail_is_raised() {
    let flat = found(table().moved(|at| Vec3::new(at.x * (2.0 - 2.0 * at.y), 0.0, at.z)).skinned());
    assert_eq!(flat.rig.legs().len(), 4);
    assert!(position(&flat, "body").y > 0.1 * flat.rig.leg_length().unwrap());

    let tail = [
        ("t", [0.0, 0.5, -0.7]),
        ("u", [0.0, 0.3, -0.9]),
        ("v", [0.0, 0.0, -1.5]),
        ("w_end", [0.0, 0.0, -2.2]),
    ];
    let lizard = found(table().row("body", &tail).skinned());
    assert!(position(&lizard, "w_end").y > 0.1);
}

/// The bare human, with frames that are its rest pose under `frame`.
fn captured(frame: impl Fn(f32) -> Frame) -> Model {
    let mut model = Sketch::human().bare();
    let pose = |step: u8| {
        let mut moved = model.clone();
        moved.place(frame(f32::from(step) / 8.0)).unwrap();
        moved.skeleton.rest_locals()
    };
    let frames: Vec<Vec<Transform>> = (0..9).map(pose).collect();
    model.clips.push(Clip::from_frames("take", &model.skeleton, 8.0, &frames));
    model
}

#[test]
fn frames_with_another_up_axis_are_stood_up_but_a_swimmer_is_not() {
    let stands = |degrees: f32, travel: Vec3| {
        let turn = Quat::from_rotation_x(degrees.to_radians());
        let character = found(captured(|time| Frame::new(travel * time, turn)));
        let [hips, head] = ["hips", "head"].map(|name| character.model.skeleton.named(name).next().unwrap());
        let joints = played(&character.model, 0.5);
        (joints[head] - joints[hips]).normalize().y > 0.9
    };
    assert!(stands(90.0, Vec3::NEG_Y) && stands(180.0, Vec3::NEG_Z));
    assert!(!stands(90.0, Vec3::Z * 2.0));
}

#[test]
fn zero_offsets_give_way_to_the_frames() {
    let mut model = edited(Sketch::human().bare(), |_, joint| joint.rest.translation = Vec3::ZERO);
    let frames = vec![Sketch::human().bare().skeleton.rest_locals(); 3];
    model.clips.push(Clip::from_frames("take", &model.skeleton, 8.0, &frames));
    let character = found(model);
    assert_eq!((character.setup.rest, character.rig.legs().len()), (Some(RestPose::Frames), 2));
}
