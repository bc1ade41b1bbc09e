//! Limbs that look like another kind.

mod sketch;

use glam::Vec3;
use legwork_model::Model;
use sketch::*;

/// A level back with a head and a tail.
fn fuselage() -> Sketch {
    let front = [("body", [0.0, 0.5, 0.0]), ("chest", [0.0, 0.5, 0.2]), ("skull", [0.0, 0.52, 0.45])];
    Sketch::default()
        .row("", &front)
        .row("skull", &[("skull_end", [0.0, 0.52, 0.7])])
        .row("body", &[("a", [0.0, 0.5, -0.2]), ("b", [0.0, 0.5, -0.5]), ("b_end", [0.0, 0.5, -0.7])])
}

#[test]
fn hands_that_float_are_no_legs() {
    let avatar = Sketch::torso().row("chest", &[("hand_*", [0.74, 1.45, 0.0])]).with_fingers();
    let character = found(avatar.skinned());
    assert_eq!((count(&character, "leg"), row(&character, "left_arm").as_str()), (0, "|hand_l"));
}

#[test]
fn fins_are_no_legs() {
    let fin = [("c_*", [0.1, 0.48, 0.25]), ("d_*", [0.14, 0.4, 0.1]), ("d_end_*", [0.17, 0.32, -0.08])];
    let belly = [Vec3::new(0.0, 0.34, 0.2)];
    assert_eq!(
        count(&found(numbered(padded(fuselage().row("chest", &fin).skinned(), "chest", belly))), "leg"),
        0
    );
}

#[test]
fn a_fliers_named_legs_are_legs_at_any_height() {
    let leg = |y: f32, z: f32| [[0.05, y, z], [0.25, y - 0.03, z], [0.45, y - 0.06, z]];
    let ([a, b, c], [d, e, f], [g, h, i]) = (leg(0.55, 0.2), leg(0.48, 0.1), leg(0.41, 0.0));
    let bee = fuselage()
        .row("body", &[("leg_1_*", a), ("leg_11_*", b), ("leg_1_end_*", c)])
        .row("body", &[("leg_2_*", d), ("leg_21_*", e), ("leg_2_end_*", f)])
        .row("body", &[("leg_3_*", g), ("leg_31_*", h), ("leg_3_end_*", i)]);
    assert_eq!(count(&found(bee.skinned()), "leg"), 6);
}

#[test]
fn a_straight_wing_beside_the_hips_is_a_wing() {
    let wing = [0.1, 0.4, 0.7, 1.0, 1.3].map(|x| [x, 0.52, 0.0]);
    let wing: Vec<_> = ["c_*", "d_*", "e_*", "f_*", "f_end_*"].into_iter().zip(wing).collect();
    let leg = [("g_*", [0.06, 0.45, 0.0]), ("h_*", [0.06, 0.3, -0.04]), ("i_*", [0.06, 0.15, 0.0])];
    let bird = fuselage().row("body", &wing).row("body", &leg).row("i_*", &[("i_end_*", [0.06, 0.13, 0.08])]);
    let character = found(numbered(bird.skinned()));
    assert_eq!([count(&character, "wing"), count(&character, "leg"), count(&character, "tail")], [2, 2, 1]);
}

#[test]
fn an_arm_whose_skin_is_broad_and_thin_is_a_wing() {
    let arm = [("arm_*", [0.1, 1.4, 0.0]), ("forearm_*", [0.6, 1.4, 0.0]), ("arm_end_*", [1.3, 1.4, 0.0])];
    let plain = Sketch::torso().with_legs().row("chest", &arm).skinned();
    let vane = |side: f32| {
        (0..60u8)
            .map(move |i| Vec3::new(side * (0.7 + f32::from(i % 6) / 10.0), 1.4, -f32::from(i / 6) / 14.0))
    };
    assert_eq!(count(&found(plain.clone()), "arm"), 2);
    assert_eq!(
        count(&found(padded(padded(plain, "forearm_l", vane(1.0)), "forearm_r", vane(-1.0))), "wing"),
        2
    );
}

#[test]
fn antlers_are_no_arms() {
    let antler = [("c_*", [0.03, 0.8, 0.46]), ("d_*", [0.1, 0.86, 0.42]), ("e_*", [0.28, 0.95, 0.42])];
    let stag = Sketch::dog().row("neck", &antler).row("e_*", &[("e_end_*", [0.3, 1.3, 0.4])]);
    assert_eq!(count(&found(numbered(stag.skinned())), "arm"), 0);
}

#[test]
fn a_head_does_not_run_on_into_its_hair() {
    let bunch = [("c_*", [0.1, 1.75, -0.2]), ("d_*", [0.12, 1.7, -0.5]), ("d_end_*", [0.12, 1.6, -0.9])];
    let named = Sketch::human().row("head", &bunch).skinned();
    let joints = ["neck", "head"].map(|name| named.skeleton.named(name).next().unwrap());
    assert_eq!(node(&found(numbered(named)), "head").extension.joints, joints);
}

#[test]
fn a_tail_may_hang_from_the_first_joint_of_the_spine() {
    let dog = Sketch::dog().row("", &[("root", [0.0, 0.55, -0.36])]).skinned();
    let mut joints = dog.skeleton.joints().to_vec();
    // The dog's hips become a spine joint, under a pelvis that holds nothing else but the hind legs.
    let pelvis = joints.pop().unwrap();
    let (hips, shift) = (joints[0].rest.translation, pelvis.rest.translation);
    for joint in &mut joints {
        let is_thigh = joint.name.starts_with("thigh");
        joint.rest.translation += if is_thigh { hips - shift } else { Vec3::ZERO };
        joint.parent = Some(joint.parent.filter(|_| !is_thigh).map_or(0, |parent| parent + 1));
    }
    joints[0].rest.translation -= shift;
    joints.insert(0, pelvis);
    let mut model = Model::new(legwork_skeleton::Skeleton::new(joints).unwrap());
    model.is_bone = model.skeleton.joints().iter().map(|joint| !joint.name.contains("end")).collect();
    assert_eq!(row(&found(model), "tail"), "|rump>brush");
}

#[test]
fn a_back_that_holds_no_limb_is_still_a_spine() {
    let character = found(Sketch::torso().with_legs().skinned());
    assert_eq!([row(&character, "spine"), row(&character, "head")], ["|spine>chest", "|neck>head"]);
}

#[test]
fn an_arm_with_no_joint_in_its_hand_ends_in_a_tip() {
    let arm = [("c_*", [0.0, 1.45, 0.0]), ("d_*", [0.2, 1.45, 0.0]), ("e_*", [0.5, 1.45, -0.03])];
    let body = Sketch::torso().with_legs().row("chest", &arm);
    let stump = found(body.clone().row("e_*", &[("e_end_*", [0.8, 1.45, 0.0])]).skinned());
    assert_eq!(row(&stump, "left_arm"), "c_l|d_l>e_l");

    let finger = |z: f32| [[0.76, 1.45, z], [0.9, 1.45, z]];
    let ([a, b], [c, d]) = (finger(0.03), finger(-0.03));
    let robot = body
        .row("e_*", &[("finger_a_*", a), ("finger_a_end_*", b)])
        .row("e_*", &[("finger_b_*", c), ("finger_b_end_*", d)]);
    assert_eq!(row(&found(robot.skinned()), "left_arm"), "c_l|d_l>e_l");
}

#[test]
fn what_is_strapped_to_one_arm_is_no_limb() {
    let load = [("c", [0.2, 1.4, 0.05]), ("d", [0.2, 1.1, 0.1]), ("d_end", [0.2, 0.75, 0.1])];
    let character = found(Sketch::human().row("collar_l", &load).skinned());
    assert_eq!(row(&character, "left_arm"), "collar_l|arm_l>forearm_l>hand_l");
    assert_eq!(character.doubts, [""; 0]);
}

#[test]
fn a_named_ankle_may_lie_high_in_a_big_shoe() {
    let leg = [("thigh_*", [0.1, 0.92, 0.0]), ("shin_*", [0.1, 0.65, 0.0]), ("foot_*", [0.1, 0.38, 0.0])];
    let character = found(Sketch::torso().with_arms().row("hips", &leg).with_toes().skinned());
    assert_eq!(row(&character, "left_leg_1"), "|thigh_l>shin_l>foot_l");
}

#[test]
fn a_word_on_most_joints_still_counts_unless_the_trunk_has_it() {
    let names: Vec<String> = (0..12).map(|index| format!("tail{index}")).collect();
    let tail: Vec<_> =
        (1u8..).zip(&names).map(|(i, name)| (name.as_str(), [0.0, 0.0, 0.1 * f32::from(i)])).collect();
    let snake = Sketch::default().row("", &[("c", [0.0; 3]), ("d", [0.0, 0.0, -0.1])]).row("c", &tail);
    assert_eq!(found(snake.skinned()).setup.forward, Some(Vec3::NEG_Z));
}

#[test]
fn one_doubt_names_all_the_limbs_that_it_is_about() {
    let leg = [("leg_*", [0.1, 0.92, 0.0]), ("leg_end_*", [0.1, 0.0, 0.0])];
    let doubts = found(Sketch::torso().with_arms().row("hips", &leg).skinned()).doubts;
    let about_knees: Vec<_> = doubts.iter().filter(|doubt| doubt.contains("no knee")).collect();
    assert!(matches!(about_knees[..], [one] if one.starts_with("`leg_l`, `leg_r`:")), "{doubts:?}");
}

#[test]
fn limbs_that_rise_from_an_animals_back_are_wings() {
    let wing = [("c_*", [0.1, 0.65, 0.2]), ("d_*", [0.2, 0.9, 0.15]), ("d_end_*", [0.55, 1.0, 0.0])];
    assert_eq!(count(&found(numbered(Sketch::dog().row("chest", &wing).skinned())), "wing"), 2);
}

#[test]
fn a_shoulder_before_an_upper_arm_of_no_known_name_is_a_clavicle() {
    let model = edited(Sketch::human().skinned(), |_, joint| {
        joint.name =
            joint.name.replace("collar", "shoulder").replace("forearm", "elbow").replace("arm", "oberarm");
    });
    assert_eq!(row(&found(model), "left_arm"), "shoulder_l|oberarm_l>elbow_l>hand_l");
}

#[test]
fn a_biped_with_no_joint_in_its_head_has_arms() {
    let arm = [("c_*", [0.25, 1.5, 0.0]), ("d_*", [0.45, 1.3, 0.0]), ("d_end_*", [0.55, 0.6, 0.0])];
    let trunk = Sketch::default().row("", &[("hips", [0.0, 0.95, 0.0]), ("a", [0.0, 1.2, 0.0])]);
    assert_eq!(row(&found(trunk.with_legs().row("a", &arm).skinned()), "left_arm"), "|c_l>d_l");
}

#[test]
fn a_neck_and_a_tail_that_lean_opposite_ways_are_no_twins() {
    let row = |names: [&'static str; 3], way: f32| -> Vec<_> {
        let at = |step: f32| [0.03 * step * way, 0.95 + 0.25 * step, 0.3 * step * way];
        names.into_iter().zip([0.5, 1.5, 2.5].map(at)).collect()
    };
    let hen = Sketch::default()
        .row("", &[("hips", [0.0, 0.95, 0.0])])
        .row("hips", &row(["a", "b", "b_end"], 1.0))
        .row("hips", &row(["c", "d", "d_end"], -1.0));
    let character = found(hen.with_legs().skinned());
    assert_eq!(["arm", "head", "tail"].map(|kind| count(&character, kind)), [0, 1, 1]);
}

#[test]
fn a_persons_pelvis_bone_is_no_tail() {
    let seat = [
        ("pelvis", [0.0, 0.94, -0.01]),
        ("pelvis_end_1", [0.0, 0.94, -0.1]),
        ("pelvis_end_2", [0.0, 0.94, -0.4]),
    ];
    let mut model = Sketch::human().row("hips", &seat).skinned();
    model.is_bone.fill(true);
    assert_eq!(count(&found(model), "tail"), 0);
}

#[test]
fn an_arm_ends_where_it_grips_a_prop() {
    let arm = [("arm_*", [0.2, 1.45, 0.0]), ("sword_*", [0.7, 1.45, 0.0]), ("sword_end_*", [0.7, 1.45, 0.6])];
    let character = found(Sketch::torso().with_legs().row("chest", &arm).skinned());
    assert_eq!(row(&character, "left_arm"), "|arm_l");
    assert!(
        node(&character, "left_arm").extension.tip.unwrap().distance(position(&character, "sword_l")) < 1e-4
    );
}

#[test]
fn feelers_that_droop_at_their_tips_are_no_arms() {
    let feeler = [("c_*", [0.05, 0.75, 0.42]), ("d_*", [0.15, 1.15, 0.5]), ("d_end_*", [0.3, 0.9, 0.6])];
    assert_eq!(count(&found(numbered(Sketch::dog().row("neck", &feeler).skinned())), "arm"), 0);
}

#[test]
fn arms_that_hang_just_clear_of_the_ground_are_no_legs() {
    let arm = [("arm_*", [0.1, 0.45, 0.2]), ("forearm_*", [0.1, 0.3, 0.14]), ("hand_*", [0.1, 0.16, 0.2])];
    let leg = [("thigh_*", [0.1, 0.5, 0.0]), ("shin_*", [0.1, 0.28, 0.1]), ("foot_*", [0.1, 0.04, -0.03])];
    let dinosaur = fuselage().row("chest", &arm);
    let dinosaur = [("c", 0.08), ("d", 0.1), ("e", 0.12)].into_iter().fold(dinosaur, |body, (name, x)| {
        body.row(
            "hand_*",
            &[(&format!("{name}_*"), [x, 0.12, 0.21]), (&format!("{name}_end_*"), [x, 0.07, 0.21])],
        )
    });
    let character = found(dinosaur.row("body", &leg).with_toes().skinned());
    assert_eq!([count(&character, "leg"), count(&character, "arm")], [2, 2]);
}

#[test]
fn a_person_of_straight_sticks_does_not_lie_down() {
    let stick = |names: [&'static str; 2], x: f32, top: f32, end: f32| {
        [(names[0], [x, top, 0.0]), (names[1], [x, end, 0.0])]
    };
    let person = Sketch::default()
        .row("", &[("a", [0.0, 0.83, 0.0]), ("b", [0.0, 0.5, 0.0])])
        .row("a", &stick(["c", "c_end"], 0.0, 1.0, 1.35))
        .row("a", &stick(["d_*", "d_end_*"], 0.14, 0.83, 0.5))
        .row("b", &stick(["e_*", "e_end_*"], 0.05, 0.41, 0.02));
    let character = found(person.skinned());
    assert_eq!((character.setup.up, count(&character, "leg")), (Some(Vec3::Y), 2));
}

#[test]
fn a_crabs_raised_claws_are_arms() {
    let leg = |z: f32| [[0.15, 0.2, z], [0.25, 0.12, z], [0.27, 0.0, z]];
    let ([a, b, c], [d, e, f]) = (leg(0.08), leg(-0.08));
    let claw = [("g_*", [0.2, 0.25, 0.15]), ("h_*", [0.45, 0.3, 0.15]), ("i_*", [0.5, 0.55, 0.15])];
    let crab = Sketch::default()
        .row("", &[("body", [0.0, 0.2, 0.0])])
        .row("body", &[("a_*", a), ("b_*", b), ("c_end_*", c)])
        .row("body", &[("d_*", d), ("e_*", e), ("f_end_*", f)])
        .row("body", &claw)
        .row("i_*", &[("i_end_*", [0.45, 0.8, 0.15])]);
    assert_eq!(count(&found(crab.skinned()), "arm"), 2);
}
