//! Checks a finished rig against what its names and its shape would lead one to expect.

use legwork_skeleton::{LimbKind, Node, NodeKind, Rig, Side};

use super::body::Body;
use super::limbs::Branch;
use super::names::Role;

/// A limb of no known kind is reported from this share of the body's span.
const NOTABLE_LIMB: f32 = 0.25;
/// The most joints that one doubt names.
const LISTED: usize = 4;

/// One sentence for each kind of oddity, however many limbs have it.
pub(super) fn about(rig: &Rig, body: &Body) -> Vec<String> {
    let skeleton = rig.skeleton();
    let of_kind = |kind: LimbKind| rig.nodes().iter().filter(move |node| node.kind == NodeKind::Limb(kind));
    let start = |node: &Node| node.extension.joints[0];
    let role = |node: &Node| Branch::new(body, start(node), true).role;
    let legs = || rig.legs().iter().map(|leg| &rig.chains()[leg.chain]);
    let mut doubts = Vec::new();
    let mut doubt = |joints: Vec<usize>, text: &str| {
        let names = joints.iter().take(LISTED).map(|&joint| format!("`{}`", skeleton.joints()[joint].name));
        let names = names.collect::<Vec<_>>().join(", ");
        match joints.len() {
            0 => {}
            count if count <= LISTED => doubts.push(format!("{names}: {text}")),
            count => doubts.push(format!("{names} and {} more: {text}", count - LISTED)),
        }
    };

    // A feeler is known by its name, and a lone bone has nothing to bend.
    let unknown = of_kind(LimbKind::Other).filter(|node| match role(node) {
        Some(role) => matches!(role, Role::Leg | Role::Arm | Role::Wing | Role::Head),
        None => node.extension.joints.len() > 1 && body.reach[start(node)] > NOTABLE_LIMB * body.span(),
    });
    doubt(unknown.map(start).collect(), "a limb of no known kind starts here; set its `kind` in a rig file");
    doubt(
        legs().filter(|leg| leg.bones.len() < 2).map(|leg| leg.joints[0]).collect(),
        "a leg with no knee cannot shorten to keep a foot planted",
    );
    let is_arm = |&node: &&Node| matches!(body.names[start(node)].role, Some(Role::Arm | Role::Hand));
    let arms = of_kind(LimbKind::Leg).filter(|_| legs().count() == 2).filter(is_arm);
    doubt(
        arms.map(start).collect(),
        "named as part of an arm, but taken for a leg; if it is none, change its `kind` in a rig file",
    );
    let is_above = |joint: usize, later: usize| skeleton.ancestors(joint).any(|above| above == later);
    let early = legs().filter_map(|leg| {
        let mut joints = leg.joints.iter().enumerate();
        joints
            .find(|&(at, &joint)| leg.joints[at + 1..].iter().any(|&it| is_above(joint, it)))
            .map(|it| *it.1)
    });
    doubt(
        early.collect(),
        "comes before a joint that it hangs from in its leg; list that leg's `joints` in a rig file",
    );

    let limbs = [LimbKind::Leg, LimbKind::Arm, LimbKind::Wing].into_iter().flat_map(of_kind);
    let heads = limbs.flat_map(|node| &node.extension.joints).copied();
    doubt(
        heads.filter(|&joint| ["head", "neck"].contains(&body.names[joint].stem.as_str())).collect(),
        "named as part of a head, but taken for part of another limb; set that limb's `kind` in a rig file",
    );

    if body.was_flat {
        doubts.push(
            "its bones lie side by side in the file, so each is hung from the nearest; check the limbs"
                .into(),
        );
    }
    for (kind, noun) in [(LimbKind::Leg, "legs"), (LimbKind::Arm, "arms"), (LimbKind::Wing, "wings")] {
        let [left, right] =
            [Side::Left, Side::Right].map(|side| of_kind(kind).filter(|it| it.side == side).count());
        if left != right {
            doubts.push(format!(
                "its {noun} are uneven, {left} on the left and {right} on the right; check them"
            ));
        }
    }
    doubts
}
