//! Bones and weights that modellers and exporters add, move or leave out.

mod sketch;

use std::sync::Arc;

use glam::Vec3;
use legwork_autorig::{Hints, find_rig};
use legwork_model::Model;
use legwork_skeleton::RigFile;
use sketch::*;

fn footless() -> Sketch {
    let leg = [("thigh_*", [0.1, 0.92, 0.0]), ("shin_*", [0.1, 0.5, 0.02]), ("shin_*_end", [0.1, 0.08, 0.0])];
    Sketch::torso().with_arms().row("hips", &leg)
}

#[test]
fn an_end_that_is_exported_as_a_bone_is_no_ankle() {
    let mut model = footless().row("root", &[("foot_*", [0.1, 0.08, 0.0])]).with_toes().skinned();
    model.is_bone.fill(true);
    assert_eq!(row(&found(model), "left_leg_1"), "|thigh_l>shin_l>foot_l");
}

#[test]
fn a_foot_with_no_skin_but_its_toes_joins_its_leg_whole() {
    let sketch = footless()
        .row("root", &[("control_*", [0.1, 0.08, 0.0])])
        .row("control_*", &[("c_*", [0.12, 0.06, 0.02]), ("c_end_*", [0.13, 0.02, 0.15])])
        .row("control_*", &[("d_*", [0.08, 0.06, 0.02]), ("d_end_*", [0.07, 0.02, 0.15])]);
    assert_eq!(row(&found(sketch.skinned()), "left_leg_1"), "|thigh_l>shin_l>control_l");
}

#[test]
fn a_leg_on_a_control_hangs_from_the_bone_that_the_control_lies_on() {
    let blob = Sketch::default()
        .row("", &[("root", [0.0, 0.1, -0.5]), ("body", [0.0, 0.2, 0.0]), ("top", [0.0, 0.6, 0.0])])
        .row("top", &[("top_end", [0.0, 1.1, 0.0])])
        .row("body", &[("hand_*", [0.36, 0.4, 0.0]), ("hand_end_*", [0.7, 0.4, 0.0])])
        .row(
            "root",
            &[("control_*", [0.0, 0.2, 0.0]), ("leg_*", [0.3, 0.2, 0.0]), ("leg_end_*", [0.3, 0.0, 0.05])],
        );
    let character = found(blob.skinned());
    assert_eq!((character.setup.up, row(&character, "left_leg_1").as_str()), (Some(Vec3::Y), "|leg_l"));
}

#[test]
fn an_even_share_of_the_pelvis_in_the_feet_goes_to_the_legs_but_a_gowns_stays() {
    let shared = |share: fn(Vec3) -> f32| {
        let mut model = Sketch::human().skinned();
        let primitive = &mut Arc::make_mut(&mut model.meshes[0]).primitives[0];
        for (four, &at) in primitive.influences.iter_mut().zip(&primitive.positions).filter(|it| it.1.y < 0.6)
        {
            (four.joints[1], four.weights) = (1, [1.0 - share(at), share(at), 0.0, 0.0]);
        }
        model
    };
    let weights = |model: &Model| -> Vec<f32> {
        model.meshes[0].primitives[0].influences.iter().map(|four| four.weights[0]).collect()
    };
    let (halved, gown) = (shared(|_| 0.5), shared(|at| 0.2 + at.y));
    assert!(weights(&found(halved.clone()).model).iter().all(|&weight| weight == 1.0));
    assert_eq!(weights(&found(gown.clone()).model), weights(&gown));

    let mut hints = Hints::default();
    hints.rig_file = Some(RigFile::parse("format = 1\nadjust_rest = false").unwrap());
    assert_eq!(weights(&find_rig(halved.clone(), &hints).unwrap().model), weights(&halved));
}

#[test]
fn skin_that_lies_back_from_a_last_joint_does_not_turn_the_foot_round() {
    let leg = [
        ("a_*", [0.1, 0.92, 0.0]),
        ("b_*", [0.1, 0.5, 0.0]),
        ("c_*", [0.1, 0.04, 0.0]),
        ("d_*", [0.1, 0.02, 0.2]),
    ];
    let heel = |side: f32| [Vec3::new(0.1 * side, 0.0, -0.03)];
    let model = Sketch::torso().with_arms().row("hips", &leg).skinned();
    let character = found(padded(padded(model, "d_l", heel(1.0)), "d_r", heel(-1.0)));
    assert_eq!(row(&character, "left_leg_1"), "|a_l>b_l>c_l");
    assert_eq!(character.setup.forward, Some(Vec3::Z));
}

#[test]
fn a_node_between_two_bones_is_a_bone() {
    let mut model = Sketch::human().skinned();
    for name in ["shin_l", "shin_r", "spine"] {
        model.is_bone[model.skeleton.named(name).next().unwrap()] = false;
    }
    let character = found(model);
    assert_eq!(
        [row(&character, "spine"), row(&character, "left_leg_1")],
        ["|spine>chest", "|thigh_l>shin_l>foot_l"]
    );
}

#[test]
fn a_biped_that_hangs_from_its_chest_has_its_pelvis_at_its_hips() {
    let back = [("chest", [0.0, 1.3, 0.0]), ("spine", [0.0, 1.1, 0.0]), ("hips", [0.0, 0.95, 0.0])];
    let head = [("neck", [0.0, 1.5, 0.0]), ("head", [0.0, 1.6, 0.0]), ("head_end", [0.0, 1.8, 0.0])];
    let character =
        found(Sketch::default().row("", &back).row("chest", &head).with_arms().with_legs().skinned());
    assert_eq!([row(&character, "pelvis"), row(&character, "spine")], ["|hips", "|spine>chest"]);
}

#[test]
fn bones_side_by_side_are_hung_from_each_other() {
    let whole = Sketch::human().skinned();
    let flat = edited(whole.clone(), |index, joint| {
        if index > 0 && !joint.name.contains("end") {
            (joint.parent, joint.rest.translation) = (Some(0), whole.skeleton.rest_position(index));
        }
    });
    let character = found(flat);
    assert_eq!(row(&character, "left_leg_1"), "|thigh_l>shin_l>foot_l");
    assert_eq!(names(&character, &node(&character, "right_arm").extension.joints), "arm_r>forearm_r>hand_r");
    assert!(character.doubts.iter().any(|doubt| doubt.contains("side by side")));
}

#[test]
fn feet_stay_on_their_own_legs_though_those_have_no_skin() {
    let mut spider = Sketch::default().row("", &[("root", [0.0, 0.33, 0.0])]);
    for (index, z) in [0.12, 0.04, -0.04, -0.12].into_iter().enumerate() {
        let [a, b, c] = ["control_a", "control_b", "c"].map(|name| format!("{name}{index}_*"));
        spider = spider.row("root", &[(&a, [0.24, 0.39, z]), (&b, [0.55, 0.48, z]), (&c, [0.63, 0.0, z])]);
    }
    assert_eq!(count(&found(numbered(spider.skinned())), "leg"), 8);
}

#[test]
fn a_head_that_the_file_starts_at_is_no_pelvis() {
    let leg = |z: f32| [[0.1, 0.5, z], [0.4, 0.55, z], [0.5, 0.0, z]];
    let ([a, b, c], [d, e, f]) = (leg(0.1), leg(-0.2));
    let beetle = Sketch::default()
        .row("", &[("head", [0.0, 0.5, 0.4]), ("body", [0.0, 0.5, 0.1])])
        .row("head", &[("jaw", [0.0, 0.45, 0.5]), ("jaw_end", [0.0, 0.45, 0.7])])
        .row("body", &[("a_*", a), ("b_*", b), ("c_end_*", c)])
        .row("body", &[("d_*", d), ("e_*", e), ("f_end_*", f)]);
    let character = found(beetle.skinned());
    assert_eq!([row(&character, "pelvis"), row(&character, "head")], ["|body", "|head"]);
}

#[test]
fn a_converters_numbers_do_not_hide_an_end() {
    let arm =
        [("arm_*", [0.2, 1.45, 0.0]), ("forearm_*", [0.5, 1.45, 0.0]), ("forearm_*_end", [0.8, 1.45, 0.0])];
    let model = Sketch::torso().with_legs().row("chest", &arm).skinned();
    let mut model = edited(model, |index, joint| joint.name += &format!("_0{index}"));
    model.is_bone.fill(true);
    assert_eq!(node(&found(model), "left_arm").extension.joints.len(), 2);
}

#[test]
fn a_converters_root_is_no_pelvis() {
    let fish = Sketch::default()
        .row("", &[("_rootJoint", [0.0, 0.45, 0.0])])
        .row("_rootJoint", &[("a", [0.0, 0.5, 0.0]), ("b", [0.0, 0.5, 0.3]), ("head", [0.0, 0.5, 0.6])])
        .row("_rootJoint", &[("tail", [0.0, 0.5, -0.1]), ("tail_2", [0.0, 0.5, -0.4])]);
    assert_eq!(row(&found(fish.skinned()), "pelvis"), "|a");
}

#[test]
fn a_skins_copy_of_a_hand_is_no_finger() {
    let character = found(Sketch::human().row("hand_*", &[("hand_*_1", [0.74, 1.45, 0.0])]).skinned());
    assert_eq!(character.rig.nodes().iter().filter(|node| node.name.starts_with("left_arm_")).count(), 3);
}

#[test]
fn a_limb_with_no_skin_is_not_the_tip_of_the_trunk() {
    let body = Sketch::default()
        .row("", &[("hips", [0.0, 0.95, 0.0]), ("body", [0.0, 1.2, 0.0])])
        .row("body", &[("control_*", [0.2, 1.2, 0.0])])
        .with_legs();
    let model = padded(renamed(body.skinned(), &[("control", "arm")]), "body", [Vec3::new(0.0, 1.6, 0.0)]);
    assert_eq!(row(&found(model), "head"), "|body");
}

#[test]
fn eyes_on_no_bone_follow_the_skin_that_they_touch() {
    let brow = Vec3::new(0.0, 1.7, 0.6);
    let mut model = padded(Sketch::human().row("", &[("eyes_end", [0.0; 3])]).skinned(), "head", [brow]);
    let mut eyes = legwork_model::Primitive::default();
    eyes.positions = vec![brow + Vec3::X * 0.03, brow - Vec3::X * 0.03];
    model.meshes.push(legwork_model::Mesh::new("eyes", vec![eyes]).into());
    let holder = model.skeleton.len() - 1;
    model.instances.push(legwork_model::Instance::new(holder, 1, None));
    let character = found(model);
    let follower = character.rig.draft().followers.iter().find(|it| it.joint == holder).unwrap();
    assert_eq!(names(&character, &[follower.leader]), "head");
}

#[test]
fn an_arm_goes_on_to_its_named_hand_though_that_has_no_skin() {
    let arm = [
        ("collar_*", [0.03, 1.45, 0.0]),
        ("arm_*", [0.18, 1.45, 0.0]),
        ("control_forearm_*", [0.48, 1.45, 0.0]),
        ("control_hand_*", [0.74, 1.45, 0.0]),
        ("hand_end_*", [0.85, 1.45, 0.0]),
    ];
    let model = Sketch::torso().with_legs().row("chest", &arm).skinned();
    let character = found(renamed(model, &[("control_", "")]));
    assert_eq!(row(&character, "left_arm"), "collar_l|arm_l>forearm_l>hand_l");
}

#[test]
fn a_guide_with_no_skin_does_not_take_the_body_over() {
    let at = |y: f32| [0.0, y, 0.0];
    let trunk =
        [("control_1", at(0.0)), ("control_2", at(0.95)), ("control_3", at(1.1)), ("control_4", at(1.3))];
    let leg =
        [("control_5", [0.1, 0.92, 0.0]), ("control_6", [0.1, 0.5, 0.0]), ("control_7", [0.1, 0.08, 0.0])];
    let spare = [
        "control_a",
        "control_b",
        "control_c",
        "control_d",
        "control_e",
        "control_f",
        "control_g",
        "control_h",
    ];
    let guided = Sketch::torso()
        .with_legs()
        .row("", &trunk)
        .row("control_2", &leg)
        .row("control_4", &spare.map(|name| (name, at(1.5))));
    assert_eq!(row(&found(guided.skinned()), "left_leg_1"), "|thigh_l>shin_l>foot_l");
}
