//! A draft that breaks the rig graph's rules is refused with the node named.

use glam::Vec3;
use legwork_skeleton::*;

const LEG: NodeKind = NodeKind::Limb(LimbKind::Leg);

fn skeleton() -> Skeleton {
    let joint =
        |name: &str, parent, at: [f32; 3]| Joint::new(name, parent, Transform::from_translation(at.into()));
    Skeleton::new(vec![
        joint("root", None, [0.0; 3]),
        joint("hips", Some(0), [0.0, 1.0, 0.0]),
        joint("back", Some(1), [0.0, 0.2, 0.0]),
        joint("thigh", Some(1), [0.1, 0.0, 0.0]),
        joint("thigh_roll", Some(3), [0.0, -0.25, 0.0]),
        joint("shin", Some(4), [0.0, -0.25, 0.0]),
        joint("foot", Some(0), [0.1, 0.0, 0.0]),
        joint("toe", Some(6), [0.0, 0.0, 0.1]),
        joint("chest", Some(2), [0.0, 0.2, 0.0]),
    ])
    .unwrap()
}

fn draft() -> RigDraft {
    let mut draft = RigDraft::default();
    draft.add(Node::new("toe", NodeKind::Effector, Some(2), vec![7]));
    draft.add(Node::new("pelvis", NodeKind::Pelvis, None, vec![1]));
    draft.add(Node::new("leg", LEG, Some(1), vec![3, 4, 5, 6]));
    draft.add(Node::new("spine", NodeKind::Spine, Some(1), vec![2]));
    draft.add(Node::new("chest", NodeKind::Spine, Some(3), vec![8]));
    draft.nodes[2].extension.excluded = vec![4];
    draft
}

fn refusal(edit: impl FnOnce(&mut Vec<Node>)) -> String {
    let mut draft = draft();
    edit(&mut draft.nodes);
    Rig::new(skeleton(), draft).unwrap_err().to_string()
}

#[test]
fn a_pelvis_below_a_root_and_a_foot_beside_its_leg_make_a_rig() {
    let rig = Rig::new(skeleton(), draft()).unwrap();
    let leg = &rig.chains()[rig.legs()[0].chain];
    assert_eq!((rig.pelvis(), &leg.joints, leg.anchor), (1, &vec![3, 5, 6], Some(1)));
    assert_eq!(rig.leg_length(), Some(1.0));
    let riders: Vec<_> = rig.riders().iter().map(|rider| (rider.joint, rider.carrier)).collect();
    assert_eq!(riders, [(0, None), (4, Some(3))]);
    assert_eq!(rig.scaled(2.0).unwrap().leg_length(), Some(2.0));
}

#[test]
fn a_straight_leg_bends_its_knee_forwards() {
    let rig = Rig::new(skeleton(), draft()).unwrap();
    assert!(rig.chains()[rig.legs()[0].chain].bend_normal.abs_diff_eq(Vec3::X, 1e-6));
}

#[test]
fn each_broken_rule_names_its_node() {
    assert_eq!(refusal(|nodes| nodes[1].kind = NodeKind::Spine), "the rig has no pelvis");
    assert!(refusal(|nodes| nodes[3].kind = NodeKind::Pelvis).contains("`spine` is a second pelvis"));
    assert!(refusal(|nodes| nodes[0].kind = LEG).contains("`toe` must hang from the pelvis or a spine"));
    assert!(refusal(|nodes| nodes[0].parent = Some(1)).contains("`toe` is an effector"));
    assert!(refusal(|nodes| nodes[3].parent = Some(2)).contains("`spine` must hang from"));
    assert!(refusal(|nodes| nodes[3].parent = Some(4)).contains("is its own ancestor"));
    assert!(refusal(|nodes| nodes[3].auxiliary.joints = vec![0]).contains("`spine` has an auxiliary chain"));
    assert!(refusal(|nodes| nodes[3].extension.joints = vec![3]).contains("`spine` uses joint `thigh`"));
    assert!(refusal(|nodes| nodes[3].extension.joints = vec![99]).contains("`spine` uses joint 99"));
    assert!(refusal(|nodes| nodes[2].extension.excluded = vec![2]).contains("`leg` excludes `back`"));
    assert!(
        refusal(|nodes| nodes[2].extension.bend_normal = Some(Vec3::ZERO))
            .contains("`leg` has a bend normal")
    );
}
