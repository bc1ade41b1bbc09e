//! Bodies built from numbers, over the whole range of plans.

use glam::Vec3;
use legwork_autorig::{BodyPlan, Character, Hints, build_body, find_rig};
use legwork_model::Model;
use legwork_skeleton::{LimbKind, NodeKind, Side};

fn plan(legs: usize, edit: impl FnOnce(&mut BodyPlan)) -> BodyPlan {
    let mut plan = BodyPlan::default();
    plan.legs = legs;
    edit(&mut plan);
    plan
}

/// Each leg from hip to contact point, in leg lengths.
fn leg_lines(body: &Character, leg_length: f32) -> Vec<Vec<Vec3>> {
    let line = |leg: &legwork_skeleton::Leg| {
        let joints = body.rig.chains()[leg.chain].joints.iter();
        let points = joints.map(|&joint| body.rig.skeleton().rest_position(joint)).chain([leg.foot.contact]);
        points.map(|point| point / leg_length).collect()
    };
    body.rig.legs().iter().map(line).collect()
}

fn assert_sound(plan: &BodyPlan) {
    let body = build_body(plan).unwrap_or_else(|error| panic!("{plan:?}: {error}"));
    assert_eq!(body.rig.skeleton(), &body.model.skeleton);
    let lines = leg_lines(&body, plan.leg_length);
    assert_eq!(lines.len(), plan.legs);
    let is_upright = matches!(plan.legs, 2 | 4);
    for (index, line) in lines.iter().enumerate() {
        let (hip, tip) = (line[0], line[plan.bones]);
        let length: f32 = line.windows(2).map(|bone| bone[0].distance(bone[1])).sum();
        assert!(line.len() == plan.bones + 1 && (length - 1.0).abs() < 1e-4, "{plan:?}: {length}");
        let heights = match (plan.legs, plan.arms) {
            (2, 1..) => 0.92..0.995,
            (2 | 4, _) => 0.7999..0.8001,
            _ => 0.4499..0.4501,
        };
        assert!(heights.contains(&hip.y) && tip.y.abs() < 1e-5, "{plan:?}");
        assert!(line[..plan.bones].iter().all(|joint| joint.y > 0.04), "{plan:?}: {line:?}");
        if is_upright {
            let is_front = plan.legs == 4 && index < 2;
            assert!((tip - hip).with_y(0.0).length() < 0.11 && (line[1].z < hip.z) == is_front, "{plan:?}");
        } else {
            let last = (line[plan.bones - 1] - tip).normalize();
            assert!((0.819..0.94).contains(&last.y), "{plan:?} meets the ground outside 55 to 70 degrees");
            assert!((hip.distance(tip) - 0.72).abs() < 1e-3 && (0.55..0.66).contains(&line[1].y), "{plan:?}");
            assert!(lines[..index].iter().all(|other| other[plan.bones].distance(tip) > 0.42), "{plan:?}");
        }
    }
    let centre = lines.iter().map(|line| line[0]).sum::<Vec3>() / plan.legs as f32;
    assert!(centre.with_y(0.0).length() < 1e-3, "{plan:?}: {centre}");
    let arms = body.rig.nodes().iter().filter(|node| node.kind == NodeKind::Limb(LimbKind::Arm));
    assert_eq!(arms.count(), plan.arms);
    assert!(body.rig.draft().trunk.is_some_and(|trunk| trunk.min.y > 0.1 * plan.leg_length), "{plan:?}");

    for part in body.model.posed(body.model.skeleton.rest_matrices()) {
        let mesh = part.primitive;
        assert!(
            part.positions.iter().all(|point| point.is_finite() && point.y > -0.02 * plan.leg_length),
            "{plan:?}"
        );
        assert!(mesh.normals.iter().all(|normal| normal.is_normalized()));
        assert!(mesh.colours.iter().flatten().all(|channel| (0.0..=1.0).contains(channel)));
        assert!(
            mesh.influences.iter().all(|bind| (bind.weights.iter().sum::<f32>() - 1.0).abs() < 1e-6),
            "{plan:?}"
        );
        let corners =
            mesh.triangles.iter().map(|triangle| triangle.map(|corner| mesh.positions[corner as usize]));
        assert!(corners.map(|[a, b, c]| a.dot(b.cross(c))).sum::<f32>() > 0.0, "{plan:?} is inside out");
    }
}

#[test]
fn every_count_of_legs_and_bones_stands_as_documented() {
    for (legs, bones) in (2..=64).flat_map(|legs| (2..=6).map(move |bones| (legs, bones))) {
        assert_sound(&plan(legs, |plan| plan.bones = bones));
    }
}

#[test]
fn every_option_works_at_both_ends_of_its_range() {
    let edits: [fn(&mut BodyPlan); 12] = [
        |plan| plan.leg_length = 0.001,
        |plan| plan.leg_length = 1000.0,
        |plan| plan.tail = Some(0),
        |plan| plan.tail = Some(1),
        |plan| plan.tail = Some(32),
        |plan| plan.segments = Some(1),
        |plan| plan.segments = Some(2),
        |plan| plan.segments = Some(64),
        |plan| (plan.girth, plan.torso_length, plan.arm_length) = (0.5, 0.5, 0.5),
        |plan| (plan.girth, plan.torso_length, plan.arm_length) = (2.0, 2.0, 2.0),
        |plan| (plan.roll_bones, plan.colour, plan.bones) = (true, Some([1.0, 0.0, 1.0]), 2),
        |plan| plan.bones = 6,
    ];
    for legs in [2, 3, 4, 6, 8, 9, 11] {
        for (arms, edit) in [0, 1, 8].into_iter().flat_map(|arms| edits.map(|edit| (arms, edit))) {
            assert_sound(&plan(legs, |plan| {
                plan.arms = arms;
                edit(plan);
            }));
        }
    }
}

#[test]
fn legs_are_named_in_pairs_from_the_front() {
    let body = build_body(&plan(5, |_| ())).unwrap();
    let legs = body.rig.legs().iter().map(|leg| &body.rig.nodes()[leg.node]);
    let names: Vec<&str> = legs.clone().map(|node| node.name.as_str()).collect();
    assert_eq!(names, ["left_leg_1", "right_leg_1", "left_leg_2", "right_leg_2", "rear_leg"]);
    let lines = leg_lines(&body, 1.0);
    assert!(legs.zip(&lines).all(|(node, line)| (node.side == Side::Left) == (line[0].x > 0.0)));
    assert!(lines[0][0].z > lines[2][0].z && lines[2][0].z > lines[4][0].z);
}

#[test]
fn a_humanoid_has_clavicles_flat_feet_and_roll_bones() {
    let body = build_body(&plan(2, |plan| (plan.arms, plan.roll_bones) = (2, true))).unwrap();
    assert!(body.rig.legs().iter().all(|leg| leg.foot.sole.is_some()));
    let arm = body.rig.nodes().iter().find(|node| node.name == "left_arm").unwrap();
    assert_eq!(
        (arm.auxiliary.joints.len(), arm.extension.joints.len(), arm.extension.rolls.len()),
        (1, 3, 2)
    );
}

#[test]
fn the_skin_at_each_foot_belongs_to_that_leg() {
    for legs in [2, 3, 4, 8, 20] {
        let body = build_body(&plan(legs, |_| ())).unwrap();
        let skin = &body.model.posed(body.model.skeleton.rest_matrices())[0];
        for leg in body.rig.legs() {
            let last = *body.rig.chains()[leg.chain].joints.last().unwrap();
            let near = (0..skin.positions.len())
                .filter(|&vertex| skin.positions[vertex].distance(leg.foot.contact) < 0.06);
            let movers: Vec<_> = near.flat_map(|vertex| skin.movers(&body.model, vertex)).collect();
            assert!(!movers.is_empty() && movers.iter().all(|&mover| mover == (last, 1.0)));
        }
    }
}

#[test]
fn a_bad_number_is_named_with_its_range() {
    let refusal = |plan: BodyPlan| build_body(&plan).unwrap_err().to_string();
    assert_eq!(refusal(plan(1, |_| ())), "`legs` is 1, but must be from 2 to 64");
    assert_eq!(refusal(plan(8, |plan| plan.bones = 7)), "`bones` is 7, but must be from 2 to 6");
    assert!(refusal(plan(8, |plan| plan.leg_length = f32::NAN)).starts_with("`leg_length` is NaN"));
    assert!(refusal(plan(8, |plan| plan.segments = Some(0))).starts_with("`segments` is 0"));
    assert!(refusal(plan(8, |plan| plan.colour = Some([255.0; 3]))).starts_with("`colour` is 255"));
}

#[test]
fn a_model_with_an_index_that_points_at_nothing_is_refused() {
    let whole = build_body(&BodyPlan::default()).unwrap().model;
    assert_eq!(whole.check(), Ok(()));
    let fault = |spoil: fn(&mut Model)| {
        let mut model = whole.clone();
        spoil(&mut model);
        find_rig(model, &Hints::default()).unwrap_err().to_string()
    };
    assert_eq!(fault(|model| model.skins.clear()), "instance 0 of the model has a skin that is not there");
    assert!(fault(|model| model.meshes.clear()).contains("a mesh that is not there"));
    assert!(fault(|model| model.skins[0].joints[0] = 999).contains("a joint that is not there"));
    assert!(fault(|model| model.skins[0].joints.truncate(1)).contains("that its skin lacks"));
    assert!(fault(|model| model.skins[0].inverse_binds.clear()).contains("fewer inverse binds"));
}
