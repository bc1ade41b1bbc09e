//! Bones that could pass for a part of the body that they are not, and the doubts about what is left.

mod sketch;

use glam::Vec3;
use legwork_autorig::Character;
use sketch::*;

fn is_doubted(character: &Character, words: &str) -> bool {
    character.doubts.iter().any(|doubt| doubt.contains(words))
}

/// A round body on two legs.
fn egg() -> Sketch {
    Sketch::default().row("", &[("hips", [0.0, 0.95, 0.0])]).with_legs()
}

/// A level back, whose front end has no name.
fn swimmer() -> Sketch {
    Sketch::default()
        .row("", &[("a", [0.0, 0.5, 0.0]), ("b", [0.0, 0.5, 0.3]), ("skull", [0.0, 0.5, 0.6])])
        .row("skull", &[("skull_end", [0.0, 0.5, 0.9])])
        .row("a", &[("c", [0.0, 0.5, -0.3]), ("d", [0.0, 0.5, -0.6]), ("d_end", [0.0, 0.5, -0.9])])
}

#[test]
fn a_name_that_contradicts_its_limb_is_a_doubt() {
    let character = found(renamed(Sketch::human().skinned(), &[("ring_l", "head_l")]));
    assert!(is_doubted(&character, "`head_l`: named as part of a head, but taken for part of an arm"));
    assert_eq!(found(Sketch::human().skinned()).doubts, [""; 0]);
}

#[test]
fn a_bulky_limb_of_no_known_kind_is_a_doubt() {
    let lump = Sketch::human().row("spine", &[("a", [0.1, 1.1, 0.1]), ("a_end", [0.2, 1.1, 0.15])]).skinned();
    assert!(!is_doubted(&found(lump.clone()), "no known kind"));
    let bulk = (0..200u8).map(|step| Vec3::new(0.15, 1.0 + f32::from(step) / 1000.0, 0.12));
    assert!(is_doubted(&found(padded(lump, "a", bulk)), "`a`: a limb of no known kind"));
}

#[test]
fn a_flat_arm_on_what_is_no_bird_is_a_doubt() {
    let arm = [("arm_*", [0.1, 1.4, 0.0]), ("forearm_*", [0.6, 1.4, 0.0]), ("arm_end_*", [1.3, 1.4, 0.0])];
    let vane = |side: f32| {
        (0..60u8)
            .map(move |i| Vec3::new(side * (0.7 + f32::from(i % 6) / 10.0), 1.4, -f32::from(i / 6) / 14.0))
    };
    let model = Sketch::torso().with_legs().row("chest", &arm).skinned();
    let character = found(padded(padded(model, "forearm_l", vane(1.0)), "forearm_r", vane(-1.0)));
    assert!(is_doubted(&character, "shaped like a wing"));
}

#[test]
fn a_sleeve_is_neither_a_hand_nor_a_finger() {
    let sleeve = [("a_*", [0.55, 1.4, 0.0]), ("b_*", [0.65, 1.1, 0.0]), ("b_end_*", [0.7, 0.7, 0.0])];
    let roll = [("forearm_roll_*", [0.6, 1.49, 0.0]), ("roll_end_*", [0.7, 1.55, 0.0])];
    let character = found(Sketch::human().row("forearm_*", &roll).row("arm_*", &sleeve).skinned());
    assert_eq!(row(&character, "left_arm"), "collar_l|arm_l>forearm_l>hand_l");
    let parts = character.rig.nodes().iter().filter(|node| node.name.starts_with("left_arm_"));
    assert_eq!(parts.count(), 3);
}

#[test]
fn a_named_thumb_is_the_thumb_wherever_it_starts() {
    let swapped = [("thumb", "#"), ("ring", "thumb"), ("#", "pinky")];
    assert_eq!(row(&found(renamed(Sketch::human().skinned(), &swapped)), "left_arm_thumb"), "|thumb_l");
}

#[test]
fn the_bones_of_the_hips_and_a_tails_control_are_no_limbs() {
    let dog = Sketch::dog()
        .row("hips", &[("pelvis_*", [0.03, 0.58, -0.3]), ("pelvis_end_*", [0.12, 0.68, -0.25])])
        .row("hips", &[("iktail", [0.0, 0.6, -0.7]), ("iktail_end", [0.0, 0.6, -0.9])]);
    let character = found(dog.skinned());
    assert_eq!([count(&character, "other"), count(&character, "tail")], [0, 1]);
}

#[test]
fn eyes_are_no_head_and_one_bone_is_a_ducks_tail() {
    let duck = egg()
        .row("hips", &[("eyes", [0.0, 1.3, 0.2]), ("eyes_end", [0.0, 1.35, 0.3])])
        .row("hips", &[("a", [0.0, 1.0, -0.2]), ("a_end", [0.0, 1.1, -0.5])]);
    let character = found(duck.skinned());
    assert_eq!((count(&character, "head"), row(&character, "tail").as_str()), (0, "|a"));
}

#[test]
fn a_hydra_has_a_head_on_each_neck() {
    let neck = [("neck_*", [0.1, 0.65, 0.36]), ("a_*", [0.25, 0.85, 0.45]), ("head_*", [0.35, 1.0, 0.55])];
    let hydra = Sketch::dog().row("chest", &neck).row("head_*", &[("head_end_*", [0.38, 1.0, 0.7])]);
    let character = found(hydra.skinned());
    assert_eq!([count(&character, "head"), count(&character, "arm")], [3, 0]);
}

#[test]
fn a_ghost_ends_in_a_tail() {
    let wisp = [0.8, 0.6, 0.4, 0.2].map(|y| [0.0, y, 0.0]);
    let wisp: Vec<_> = ["a", "b", "c", "c_end"].into_iter().zip(wisp).collect();
    let character = found(Sketch::torso().with_arms().row("hips", &wisp).skinned());
    assert_eq!((count(&character, "leg"), row(&character, "tail").as_str()), (0, "|a>b>c"));
}

#[test]
fn a_tie_that_is_longer_than_the_head_does_not_hide_it() {
    let tie = [("tie", [0.0, 1.48, 0.1]), ("tie_2", [0.0, 1.2, 0.15]), ("tie_end", [0.0, 0.9, 0.15])];
    assert_eq!(row(&found(Sketch::human().row("neck", &tie).skinned()), "head"), "|neck>head");
}

#[test]
fn arms_are_wings_on_what_has_a_beak_or_where_they_fork_into_a_wings_bones() {
    let arm = [("arm_*", [0.15, 1.4, 0.0]), ("forearm_*", [0.4, 1.4, 0.0]), ("arm_end_*", [0.6, 1.4, 0.0])];
    let plain = Sketch::torso().with_legs().row("chest", &arm);
    let bird = plain.clone().row("head", &[("beak", [0.0, 1.65, 0.1]), ("beak_end", [0.0, 1.65, 0.2])]);
    let vane = [("wing_*", [0.42, 1.4, -0.02]), ("wing_2_*", [0.45, 1.4, -0.08])];
    let wyvern = plain.clone().row("forearm_*", &vane);
    assert_eq!([plain, bird, wyvern].map(|body| count(&found(body.skinned()), "wing")), [0, 2, 2]);
}

#[test]
fn a_tail_does_not_run_on_into_a_feather() {
    let bird = egg()
        .row("hips", &[("tail", [0.0, 1.0, -0.2]), ("tail_2", [0.0, 1.0, -0.3])])
        .row("tail_2", &[("a_*", [0.05, 1.0, -0.35]), ("a_end_*", [0.2, 1.0, -0.7])]);
    let character = found(bird.skinned());
    assert_eq!(row(&character, "tail"), "|tail>tail_2");
    assert!(node(&character, "tail").extension.tip.unwrap().x.abs() < 1e-4);
}

#[test]
fn an_only_tail_is_in_the_middle_however_it_is_posed() {
    let tail = [("tail", [0.08, 0.95, -0.1]), ("tail_2", [0.3, 0.95, -0.3]), ("tail_end", [0.6, 0.95, -0.4])];
    assert_eq!(row(&found(Sketch::human().row("hips", &tail).skinned()), "tail"), "|tail>tail_2");
}

#[test]
fn a_swimmers_fins_are_neither_legs_nor_a_tail() {
    let flipper = [("e_*", [0.05, 0.45, 0.3]), ("f_*", [0.1, 0.36, 0.3]), ("f_end_*", [0.13, 0.27, 0.28])];
    let fin = [("g", [0.0, 0.6, -0.05]), ("h", [0.0, 0.7, -0.08]), ("h_end", [0.0, 0.8, -0.12])];
    let character = found(swimmer().row("b", &flipper).row("a", &fin).skinned());
    assert_eq!([count(&character, "leg"), count(&character, "tail")], [0, 1]);
}

#[test]
fn a_nameless_snake_has_a_back() {
    let names = ["a", "b", "c", "d", "e", "f", "g", "h", "h_end"];
    let joints: Vec<_> =
        (0u8..).zip(names).map(|(step, name)| (name, [0.0, 0.0, f32::from(step) / 5.0])).collect();
    let character = found(Sketch::default().row("", &joints).skinned());
    assert_eq!([row(&character, "spine"), row(&character, "head")], ["|b>c>d>e>f", "|g>h"]);
}

#[test]
fn an_only_leg_in_the_middle_is_a_leg_if_it_is_called_one() {
    let leg = [("leg", [0.0, 0.9, 0.0]), ("shin", [0.0, 0.5, 0.02]), ("shin_end", [0.0, 0.0, 0.0])];
    assert_eq!(row(&found(Sketch::torso().with_arms().row("hips", &leg).skinned()), "leg_1"), "|leg>shin");
}

#[test]
fn an_animals_shoulder_blade_only_places_its_leg() {
    let front = [
        ("shoulder_*", [0.06, 0.62, 0.26]),
        ("front_thigh_*", [0.1, 0.45, 0.3]),
        ("front_shin_*", [0.1, 0.28, 0.24]),
        ("front_foot_*", [0.1, 0.05, 0.28]),
        ("front_end_*", [0.1, 0.0, 0.35]),
    ];
    let character = found(Sketch::hindquarters().row("chest", &front).skinned());
    assert_eq!(row(&character, "left_leg_1"), "shoulder_l|front_thigh_l>front_shin_l>front_foot_l");
}

#[test]
fn an_animals_knee_that_is_straight_by_chance_still_bends() {
    let front = |knee: f32| {
        let at = [[0.1, 0.55, 0.3], [0.1, knee, 0.3], [0.1, 0.2, 0.3], [0.1, 0.04, 0.25], [0.1, 0.0, 0.32]];
        let leg: Vec<_> = ["a_*", "b_*", "c_*", "d_*", "d_end_*"].into_iter().zip(at).collect();
        node(&found(Sketch::hindquarters().row("chest", &leg).skinned()), "left_leg_1")
            .extension
            .excluded
            .len()
    };
    assert_eq!([front(0.42), front(0.375)], [0, 1]);
}

#[test]
fn skin_shows_the_head_of_an_animal_whose_bones_do_not() {
    let leg = |names: [&'static str; 3], z: f32| -> Vec<_> {
        names.into_iter().zip([0.5, 0.25, 0.0].map(|y| [0.1, y, z])).collect()
    };
    for way in [1.0, -1.0] {
        let deer = Sketch::default()
            .row("", &[("a", [0.0, 0.55, 0.0])])
            .row("a", &leg(["b_*", "c_*", "c_end_*"], 0.3))
            .row("a", &leg(["d_*", "e_*", "e_end_*"], -0.3));
        let head = (0..60u8).map(|step| Vec3::new(0.0, 0.6 + f32::from(step) / 200.0, 0.5 * way));
        let character = found(numbered(padded(deer.skinned(), "a", head)));
        assert_eq!(character.setup.forward, Some(Vec3::Z * way));
    }
}

#[test]
fn a_head_that_is_turned_aside_is_not_the_twin_of_a_leg() {
    let leg = |names: [&'static str; 3], z: f32| -> Vec<_> {
        names.into_iter().zip([0.3, 0.15, 0.0].map(|y| [0.2, y, z])).collect()
    };
    let neck = [("f", [0.0, 0.8, 0.45]), ("g", [-0.05, 0.9, 0.6]), ("g_end", [-0.3, 0.7, 0.95])];
    let cow = Sketch::default()
        .row("", &[("a", [0.0, 0.9, 0.0])])
        .row("a", &leg(["b_*", "c_*", "c_end_*"], 0.4))
        .row("a", &leg(["d_*", "e_*", "e_end_*"], -0.4))
        .row("a", &neck);
    assert_eq!(row(&found(cow.skinned()), "head"), "|f>g");
}

#[test]
fn a_named_roll_joint_does_not_bend_though_it_is_out_of_line() {
    let arm = [
        ("arm_*", [0.18, 1.45, 0.0]),
        ("forearm_*", [0.48, 1.45, 0.0]),
        ("forearm_roll_*", [0.6, 1.44, 0.0]),
        ("hand_*", [0.74, 1.45, 0.0]),
    ];
    let character = found(Sketch::torso().with_legs().row("chest", &arm).with_fingers().skinned());
    assert_eq!(names(&character, &node(&character, "left_arm").extension.excluded), "forearm_roll_l");
}

#[test]
fn a_tail_on_a_body_that_is_all_head_is_a_doubt() {
    let tadpole = egg()
        .row("hips", &[("head", [0.0, 1.1, 0.0]), ("jaw", [0.0, 1.1, 0.3]), ("jaw_end", [0.0, 1.1, 0.5])])
        .row("head", &[("tail", [0.0, 1.1, -0.2]), ("tail_end", [0.0, 0.9, -0.5])]);
    assert!(is_doubted(&found(tadpole.skinned()), "`tail`: named as part of a tail"));
}

#[test]
fn an_arm_that_does_not_bend_at_its_named_elbow_is_a_doubt() {
    let character = found(renamed(Sketch::human().skinned(), &[("forearm", "a"), ("index", "elbow")]));
    assert!(is_doubted(&character, "named as an elbow"));
}

#[test]
fn an_insects_short_level_wings_are_no_arms() {
    let mut fly = Sketch::default().row("", &[("a", [0.0, 0.4, 0.0])]);
    for (name, z) in [("b", 0.1), ("c", 0.0), ("d", -0.1)] {
        let [hip, knee, end] = ["", "_2", "_end"].map(|part| format!("{name}{part}_*"));
        fly = fly.row(
            "a",
            &[(&hip, [0.05, 0.38, z]), (&knee, [0.35, 0.55, 3.0 * z]), (&end, [0.6, 0.0, 5.0 * z])],
        );
    }
    let wing = [("e_*", [0.04, 0.48, 0.0]), ("f_*", [0.3, 0.48, 0.0]), ("f_end_*", [0.6, 0.47, 0.0])];
    assert_eq!(count(&found(fly.row("a", &wing).skinned()), "wing"), 2);
}

#[test]
fn a_named_thigh_that_runs_sideways_is_no_link() {
    let leg = |names: [&'static str; 4], z: f32| -> Vec<_> {
        names
            .into_iter()
            .zip([[0.05, 0.3, z], [0.15, 0.29, z], [0.15, 0.04, z], [0.15, 0.0, z + 0.08]])
            .collect()
    };
    let beaver = Sketch::default()
        .row("", &[("hips", [0.0, 0.3, -0.3]), ("chest", [0.0, 0.3, 0.3]), ("head", [0.0, 0.35, 0.5])])
        .row("hips", &leg(["thigh_*", "shin_*", "foot_*", "foot_end_*"], -0.3))
        .row("chest", &leg(["a_*", "b_*", "c_*", "c_end_*"], 0.3));
    assert_eq!(row(&found(beaver.skinned()), "left_leg_2"), "|thigh_l>shin_l>foot_l");
}

#[test]
fn floppy_ears_are_no_arms_and_a_lump_is_no_second_tail() {
    let names = ["a_*", "b_*", "c_*", "d_*", "e_*", "f_*", "g_*", "g_end_*"];
    let at = [
        [0.01, 0.66],
        [0.08, 0.8],
        [0.12, 0.78],
        [0.14, 0.72],
        [0.14, 0.68],
        [0.14, 0.62],
        [0.14, 0.58],
        [0.14, 0.5],
    ];
    let ear: Vec<_> = names.into_iter().zip(at.map(|[x, y]| [x, y, 0.38])).collect();
    let dog = Sketch::dog()
        .row("chest", &ear)
        .row("rump", &[("brush_2", [0.0, 0.57, -0.39])])
        .row("hips", &[("h", [0.0, 0.62, -0.32]), ("h_end", [0.0, 0.7, -0.45])]);
    let character = found(numbered(dog.skinned()));
    assert_eq!([count(&character, "arm"), count(&character, "tail")], [0, 1]);
}

#[test]
fn arms_that_are_held_out_show_the_front() {
    let robot = Sketch::default()
        .row("", &[("body", [0.0, 0.5, 0.0]), ("head", [0.0, 1.5, 0.0])])
        .row("body", &[("leg_1", [0.2, 0.5, 0.0]), ("a", [0.2, 0.25, 0.0]), ("a_end", [0.2, 0.0, 0.0])])
        .row("body", &[("leg_2", [-0.2, 0.5, 0.0]), ("b", [-0.2, 0.25, 0.0]), ("b_end", [-0.2, 0.0, 0.0])])
        .row("body", &[("arm_1", [0.3, 0.9, 0.0]), ("c", [0.3, 0.9, -0.2]), ("c_end", [0.3, 0.9, -0.4])])
        .row("body", &[("arm_2", [-0.3, 0.9, 0.0]), ("d", [-0.3, 0.9, -0.2]), ("d_end", [-0.3, 0.9, -0.4])]);
    assert_eq!(found(robot.skinned()).setup.forward, Some(Vec3::NEG_Z));
}

#[test]
fn a_mesh_that_stays_behind_over_the_body_is_a_doubt() {
    let mut model = Sketch::human().row("", &[("halo_end", [0.0; 3])]).skinned();
    let mut halo = legwork_model::Primitive::default();
    halo.positions = vec![Vec3::new(0.1, 3.0, 0.0), Vec3::new(-0.1, 3.0, 0.0)];
    model.meshes.push(legwork_model::Mesh::new("halo", vec![halo]).into());
    model.instances.push(legwork_model::Instance::new(model.skeleton.len() - 1, 1, None));
    assert!(is_doubted(&found(model), "`halo_end` is on no bone"));
}

#[test]
fn hips_that_were_placed_by_eye_do_not_turn_a_body_whose_skin_is_square() {
    let mut model = edited(Sketch::human().skinned(), |_, joint| {
        let shift = [("thigh_l", 0.03), ("shin_l", -0.03)].into_iter().find(|it| it.0 == joint.name);
        joint.rest.translation.z += shift.map_or(0.0, |it| it.1);
    });
    model.skins[0].inverse_binds = model.skeleton.rest_matrices().iter().map(|it| it.inverse()).collect();
    assert_eq!(found(model).setup.forward, Some(Vec3::Z));
}

#[test]
fn a_spine_beside_legs_of_one_bone_is_no_fifth_leg() {
    let ram = Sketch::default()
        .row("", &[("root", [0.0, 0.5, 0.0])])
        .row("root", &[("a_*", [0.2, 0.4, 0.2]), ("a_end_*", [0.2, 0.0, 0.2])])
        .row("root", &[("b_*", [0.2, 0.4, -0.2]), ("b_end_*", [0.2, 0.0, -0.2])])
        .row("root", &[("spine", [0.0, 0.42, 0.0]), ("spine_end", [0.0, 0.02, 0.1])]);
    assert_eq!(count(&found(ram.skinned()), "leg"), 4);
}
