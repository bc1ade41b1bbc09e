//! Built bodies keep their limbs, whatever their axes, names, rest pose and attire.

mod dress;
mod sketch;

use std::f32::consts::FRAC_PI_2;

use dress::{add_row, add_strands};
use glam::{Quat, Vec3, vec3};
use legwork_autorig::{BodyPlan, Character, build_body};
use legwork_model::Model;
use legwork_skeleton::{Frame, LimbKind, NodeKind};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sketch::{edited, found, numbered};

/// Legs, the bones of each, and arms.
const PLANS: [(usize, usize, usize); 10] = [
    (2, 3, 2),
    (2, 3, 2),
    (2, 3, 4),
    (2, 4, 0),
    (4, 3, 0),
    (4, 4, 2),
    (6, 3, 0),
    (6, 3, 2),
    (8, 4, 0),
    (12, 3, 0),
];

/// The first bending joint of each leg and arm.
fn limbs(character: &Character, kind: LimbKind) -> Vec<usize> {
    let nodes = character.rig.nodes().iter().filter(|node| node.kind == NodeKind::Limb(kind));
    let mut joints: Vec<usize> = nodes.map(|node| node.extension.joints[0]).collect();
    joints.sort_unstable();
    joints
}

fn ends(built: &Character, kind: LimbKind) -> Vec<usize> {
    let nodes = built.rig.nodes().iter().filter(|node| node.kind == NodeKind::Limb(kind));
    nodes.filter_map(|node| node.extension.joints.last().copied()).collect()
}

#[derive(Clone, Debug)]
struct Attire {
    /// Strands, their bones, and the height of their ends in leg lengths.
    hair: Option<(usize, usize, f32)>,
    skirt: Option<(usize, usize, f32)>,
    /// How many hands hold one, its bones, and where it ends from the hand.
    prop: (usize, usize, [f32; 3]),
    has_controls: bool,
}

fn attire() -> impl Strategy<Value = Attire> {
    let strands = || prop::option::of((2..9usize, 3..7usize, 0.05..0.6f32));
    let prop = (0..3usize, 1..4usize, [-0.2..0.2f32, -0.5..0.5f32, 0.3..0.9f32]);
    (strands(), strands(), prop, any::<bool>()).prop_map(|(hair, skirt, prop, has_controls)| Attire {
        hair,
        skirt,
        prop,
        has_controls,
    })
}

fn dressed(built: &Character, attire: &Attire) -> Model {
    let mut model = built.model.clone();
    let at = |joint: usize| built.model.skeleton.rest_position(joint);
    let hands = ends(built, LimbKind::Arm);
    if let (Some((count, bones, hem)), Some(&head)) = (attire.hair, ends(built, LimbKind::Head).first())
        && !hands.is_empty()
    {
        add_strands(&mut model, "hair", head, [count, bones], 0.1, hem);
    }
    if let Some((count, bones, hem)) = attire.skirt.filter(|_| built.rig.legs().len() == 2) {
        add_strands(&mut model, "skirt", built.rig.pelvis(), [count, bones], 0.17, hem);
    }
    let (holders, bones, reach) = attire.prop;
    for &hand in hands.iter().take(holders) {
        let points: Vec<Vec3> = (0..=bones)
            .map(|bone| at(hand) + Vec3::from(reach) * (0.05 + bone as f32 / bones as f32))
            .collect();
        add_row(&mut model, "sword", Some(hand), &points, 0.02);
    }
    for end in ends(built, LimbKind::Leg).into_iter().chain(hands).filter(|_| attire.has_controls) {
        add_row(&mut model, "ik", None, &[Vec3::ZERO, at(end), at(end) + vec3(0.0, 0.5, 1.0)], 0.0);
    }
    model
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(12),
        failure_persistence: None,
        max_shrink_iters: 64,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_limbs_found_stay_the_same(
        (legs, bones, arms) in prop::sample::select(&PLANS[..]),
        attire in attire(),
        has_names in any::<bool>(),
        // Any heading, and then any axis up.
        (heading, pitch, roll) in (prop_oneof![Just(0.0), -3.2..3.2f32], 0..4u8, 0..4u8),
        // One arm raised or lowered, one leg swung, and one arm larger than its twin.
        (raise, swing, growth) in (-0.8..0.8f32, -0.25..0.25f32, 0.8..1.25f32),
    ) {
        let mut plan = BodyPlan::default();
        (plan.legs, plan.bones, plan.arms) = (legs, bones, arms);
        let built = build_body(&plan).unwrap();
        let (hips, shoulders) = (limbs(&built, LimbKind::Leg), limbs(&built, LimbKind::Arm));
        let mut model = edited(dressed(&built, &attire), |index, joint| {
            if shoulders.first() == Some(&index) {
                joint.rest.rotation *= Quat::from_rotation_z(raise);
                joint.rest.scale *= growth;
            } else if hips[0] == index {
                joint.rest.rotation *= Quat::from_axis_angle(if legs > 4 { Vec3::Y } else { Vec3::X }, swing);
            }
        });
        rebind(&mut model);
        let turn = Quat::from_rotation_z(FRAC_PI_2 * f32::from(roll))
            * Quat::from_rotation_x(FRAC_PI_2 * f32::from(pitch))
            * Quat::from_rotation_y(heading);
        model.place(Frame::new(vec3(2.0, -1.0, 3.0), turn)).unwrap();

        let again = found(if has_names { model } else { numbered(model) });
        let nodes: Vec<_> = again.rig.nodes().iter().map(|node| (&node.name, &node.extension.joints)).collect();
        prop_assert_eq!(limbs(&again, LimbKind::Leg), hips, "{:?}", nodes);
        prop_assert_eq!(limbs(&again, LimbKind::Arm), shoulders, "{:?}", nodes);
        prop_assert!(again.setup.up.unwrap().dot(turn * Vec3::Y) > 0.99);
        let faces = again.setup.forward.unwrap().dot(turn * Vec3::Z) > 0.98;
        prop_assert!(faces || again.rival.is_some(), "{:?}", again.setup);
    }
}

/// Makes the pose that `model` rests in the one that its skin is bound in, so that the bind pose is no way out.
fn rebind(model: &mut Model) {
    let rest = model.skeleton.rest_matrices().to_vec();
    let mut posed = model.posed(&rest).into_iter().map(|part| part.positions).collect::<Vec<_>>().into_iter();
    for instance in &model.instances {
        for primitive in &mut std::sync::Arc::make_mut(&mut model.meshes[instance.mesh]).primitives {
            primitive.positions = posed.next().unwrap();
        }
    }
    for skin in &mut model.skins {
        skin.inverse_binds = skin.joints.iter().map(|&joint| rest[joint].inverse()).collect();
    }
}
