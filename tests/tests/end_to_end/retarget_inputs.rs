//! The kinds of file that users bring, from their bytes to the written result.

use glam::{Quat, Vec3};
use legwork_autorig::{BodyPlan, build_body};
use legwork_formats::{Disk, GlbWriter, load_model, write_bvh};
use legwork_skeleton::{Clip, Joint, Pose, Skeleton, Transform};

use crate::retarget_support::*;
use crate::support::Desk;

const LIMBS: [&str; 4] = ["left_leg_1", "right_leg_1", "left_arm", "right_arm"];

fn write_body(desk: &Desk, file: &str, edit: impl FnOnce(&mut BodyPlan)) {
    let (mut plan, mut glb) = (BodyPlan::default(), GlbWriter::new());
    edit(&mut plan);
    glb.add_model(&build_body(&plan).unwrap().model, None);
    desk.write(file, glb.finish().unwrap());
}

/// The most that any limb's reach differs between two results, in metres.
fn worst_difference(a: &Retargeted, b: &Retargeted) -> f32 {
    let differences =
        a.times().flat_map(|time| LIMBS.map(|limb| a.reach(limb, time).distance(b.reach(limb, time))));
    differences.fold(0.0, f32::max)
}

#[test]
fn a_mixamo_prefix_changes_nothing_on_either_side_and_is_kept() {
    let desk = desk();
    desk.write(
        "mixamo.bvh",
        walk_bvh().replace("JOINT ", "JOINT mixamorig:").replace("ROOT ", "ROOT mixamorig:"),
    );
    let [plain, prefixed] =
        ["walk", "mixamo"].map(|clip| Retargeted::of(&desk, &words(&format!("{clip}.bvh --to person.glb"))));
    assert_eq!(worst_difference(&plain, &prefixed), 0.0);
    let onto = Retargeted::of(&desk, &words("walk.bvh --to mixamo.bvh"));
    assert!(Vec3::from(onto.matrices(2.0)[onto.joint("mixamorig:Hips")].translation).z > 1.9);
}

#[test]
fn a_bvh_with_every_bone_along_x_plays_as_the_same_clip_with_a_t_pose_does() {
    let desk = desk();
    let model = load_model(desk.path("walk.bvh"), &Disk).unwrap().value;
    let joints = model.skeleton.joints();
    let axes = |joint: Option<usize>| {
        let child = joints.iter().find(|child| joint.is_some() && child.parent == joint);
        child.map_or(Quat::IDENTITY, |child| {
            Quat::from_rotation_arc(Vec3::X, child.rest.translation.normalize())
        })
    };
    let recast = |joint: usize, local: &Transform| {
        let back = axes(joints[joint].parent).conjugate();
        Transform {
            translation: back * local.translation,
            rotation: back * local.rotation * axes(Some(joint)),
            ..*local
        }
    };
    let flat = joints.iter().enumerate().map(|(index, joint)| {
        Joint::new(
            &joint.name,
            joint.parent,
            Transform::from_translation(recast(index, &joint.rest).translation),
        )
    });
    let flat = Skeleton::new(flat.collect()).unwrap();
    assert!((0..flat.len()).all(|joint| flat.rest_position(joint).y > -0.2), "no leg points down");
    let frame = |frame: usize| {
        let mut locals = Vec::new();
        model.clips[0].sample(&model.skeleton, frame as f32 / RATE, &mut locals);
        locals.iter().enumerate().map(|(joint, local)| recast(joint, local)).collect()
    };
    let clip = Clip::from_frames("flat", &flat, RATE, &(0..FRAMES).map(frame).collect::<Vec<_>>());
    desk.write("flat.bvh", write_bvh(&flat, &clip).unwrap());

    let (plain, recast) =
        (Retargeted::walk(&desk, ""), Retargeted::of(&desk, &words("flat.bvh --to person.glb")));
    assert!(recast.printed.err.contains("taken from the frames"), "{}", recast.printed.err);
    let (difference, drift) = (worst_difference(&plain, &recast), plain.hips(3.0).distance(recast.hips(3.0)));
    assert!(difference < 0.05 && drift < 0.05, "{difference} {drift}");
}

#[test]
fn an_animals_bvh_walks_another_animal_on_four_planted_feet() {
    let desk = desk();
    write_body(&desk, "dog.glb", |plan| (plan.legs, plan.leg_length) = (4, 0.5));
    write_body(&desk, "stag.glb", |plan| (plan.legs, plan.bones, plan.torso_length) = (4, 4, 1.4));
    desk.succeeds(&words("retarget walk.bvh --to dog.glb --out dog.bvh"));
    let stag = Retargeted::of(&desk, &words("dog.bvh --to stag.glb"));
    assert!(!stag.printed.err.contains("nothing drives"), "{}", stag.printed.err);
    assert!(stag.hips(3.0).z - stag.hips(0.0).z > 2.0);
    let legs = stag.extras()["contacts"].as_array().unwrap();
    assert_eq!(legs.len(), 4);
    for leg in legs {
        let stances: Vec<[f32; 2]> = serde_json::from_value(leg["stance"].clone()).unwrap();
        let foot = |time: f32| stag.contact(leg["leg"].as_str().unwrap(), time);
        let [landing, lift] = stances[1];
        // A rolling sole tips, so only movement along the ground counts.
        let slide = (foot(landing) - foot(lift)).with_y(0.0).length();
        assert!(lift - landing > 0.4 && slide < 0.01, "{slide} in {leg}");
        assert!(foot(stances[2][0]).z - foot(lift).z > 0.6, "{leg}");
    }
}

#[test]
fn twist_bones_that_only_their_shape_gives_away_spread_a_wrists_turn() {
    let desk = desk();
    write_body(&desk, "twisty.glb", |plan| (plan.legs, plan.arms, plan.roll_bones) = (2, 2, true));
    let keys = "{ time = 0, reach = [-0.9, 0, 0], twist = 0 }, { time = 1, twist = 90 }";
    desk.write("twist.toml", format!("format = 1\n[[channel]]\nname = 'right_arm'\nkeys = [{keys}]"));
    let result = Retargeted::of(&desk, &words("twist.toml --to twisty.glb"));
    let [before, after] =
        [0.0, 1.0].map(|time| Pose::from_matrices(&result.model.skeleton, &result.matrices(time)));
    let turned = before.frames.iter().zip(&after.frames).map(|(before, after)| {
        (2.0 * libm::asinf((after.rotation * before.rotation.conjugate()).xyz().length()))
            .to_degrees()
            .round() as i32
    });
    assert_eq!(turned.collect::<std::collections::BTreeSet<_>>(), [0, 30, 60, 90].into());
}

#[test]
fn a_folder_gives_its_keyed_motions_and_no_other_toml() {
    let desk = crate::retarget_support::desk();
    desk.write(
        "clips/nod.toml",
        "format = 1\n[[channel]]\nname = 'head'\nkeys = [{ time = 0 }, { time = 0.1 }]",
    );
    desk.write("clips/mapping.toml", "format = 1\n[[link]]\nlimb = 'head'\nchannel = 'head'");
    desk.succeeds(&["retarget", "clips", "--to", "person.glb", "--out", "made/"]);
    assert_eq!(desk.list("made"), ["nod.glb"]);
}
