//! The rules a rig draft must keep.

use petgraph::algo::toposort;
use petgraph::graph::{DiGraph, NodeIndex};

use super::{Chain, Node, NodeKind, RigDraft, SolverKind};
use crate::Skeleton;

/// Why a draft is no rig.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RigError {
    /// No node is a pelvis.
    #[error("the rig has no pelvis")]
    NoPelvis,
    /// A node breaks a rule.
    #[error("rig node `{node}` {problem}")]
    Node {
        /// Its name.
        node: String,
        /// The rule it breaks.
        problem: String,
    },
    /// A follower breaks a rule.
    #[error("follower `{joint}` {problem}")]
    Follower {
        /// Its name, or its index if the skeleton has no such joint.
        joint: String,
        /// The rule it breaks.
        problem: String,
    },
    /// A body part breaks a rule.
    #[error("body part `{joint}` {problem}")]
    Part {
        /// Its place among the draft's parts.
        index: usize,
        /// Its joint's name, or its index if the skeleton has no such joint.
        joint: String,
        /// The rule it breaks.
        problem: String,
    },
    /// A group of blend shapes breaks a rule.
    #[error("shape group `{group}` {problem}")]
    ShapeGroup {
        /// Its name.
        group: String,
        /// The rule it breaks.
        problem: &'static str,
    },
    /// The skeleton cannot take that size.
    #[error("the rig cannot be scaled by {0}")]
    Scale(String),
}

fn refuse<T>(node: &Node, problem: impl Into<String>) -> Result<T, RigError> {
    Err(RigError::Node { node: node.name.clone(), problem: problem.into() })
}

/// Checks every rule, and returns the nodes with parents first.
pub(super) fn check(skeleton: &Skeleton, draft: &RigDraft) -> Result<Vec<usize>, RigError> {
    let order = check_graph(&draft.nodes)?;
    let mut owners: Vec<Option<&str>> = vec![None; skeleton.len()];
    for node in &draft.nodes {
        for &joint in node.auxiliary.joints.iter().chain(&node.extension.joints) {
            let Some(owner) = owners.get_mut(joint) else {
                return refuse(node, format!("uses joint {joint}, but the skeleton has {}", skeleton.len()));
            };
            if let Some(other) = owner.replace(&node.name) {
                let name = &skeleton.joints()[joint].name;
                return refuse(node, format!("uses joint `{name}`, which is already in `{other}`"));
            }
        }
    }
    let mut bends = vec![false; skeleton.len()];
    for chain in draft.nodes.iter().flat_map(|node| [&node.auxiliary, &node.extension]) {
        chain.bending().for_each(|joint| bends[joint] = true);
    }
    for node in &draft.nodes {
        check_node(node)?;
        check_chain(node, &node.auxiliary, true, skeleton, &bends)?;
        check_chain(node, &node.extension, node.extension.tip.is_some(), skeleton, &bends)?;
    }
    for follower in &draft.followers {
        let problem = match (owners.get(follower.joint), bends.get(follower.leader)) {
            (None, _) => "is not in the skeleton".to_owned(),
            (Some(Some(owner)), _) => format!("is also in the chain of `{owner}`"),
            (_, Some(true)) => continue,
            _ => "must follow a joint that a chain moves".to_owned(),
        };
        return Err(RigError::Follower { joint: label(skeleton, follower.joint), problem });
    }
    let pelvis = draft.nodes[order[0]].extension.joints[0];
    for (index, part) in draft.parts.iter().enumerate() {
        let problem = if bends.get(part.joint) != Some(&true) {
            Some("must be a joint that a chain moves".to_owned())
        } else if draft.parts[..index].iter().any(|other| other.joint == part.joint) {
            Some("is given twice".to_owned())
        } else if part.joint == pelvis && part.physical == Some(false) {
            Some("is the pelvis, which is always physical".to_owned())
        } else {
            part.problem()
        };
        if let Some(problem) = problem {
            return Err(RigError::Part { index, joint: label(skeleton, part.joint), problem });
        }
    }
    Ok(order)
}

fn label(skeleton: &Skeleton, joint: usize) -> String {
    skeleton.joints().get(joint).map_or_else(|| joint.to_string(), |joint| joint.name.clone())
}

fn check_graph(nodes: &[Node]) -> Result<Vec<usize>, RigError> {
    let mut pelvises = nodes.iter().filter(|node| node.kind == NodeKind::Pelvis);
    let pelvis = pelvises.next().ok_or(RigError::NoPelvis)?;
    if let Some(second) = pelvises.next() {
        return refuse(second, format!("is a second pelvis, beside `{}`", pelvis.name));
    }
    let mut names = std::collections::BTreeSet::new();
    let mut graph = DiGraph::<(), ()>::with_capacity(nodes.len(), nodes.len());
    for node in nodes {
        graph.add_node(());
        if !names.insert(&node.name) {
            return refuse(node, "shares its name with another node");
        }
    }
    for (index, node) in nodes.iter().enumerate() {
        let above = node.parent.and_then(|parent| nodes.get(parent)).map(|parent| parent.kind);
        match (node.kind, above) {
            (NodeKind::Pelvis, _) if node.parent.is_none() => {}
            (NodeKind::Pelvis, _) => return refuse(node, "is the pelvis, so it can have no parent"),
            (NodeKind::Effector, Some(NodeKind::Limb(_))) => {}
            (NodeKind::Effector, _) => return refuse(node, "is an effector, so it must hang from a limb"),
            (_, Some(NodeKind::Pelvis | NodeKind::Spine)) => {}
            _ => return refuse(node, "must hang from the pelvis or a spine"),
        }
        if let Some(parent) = node.parent {
            graph.add_edge(NodeIndex::new(parent), NodeIndex::new(index), ());
        }
    }
    let sorted = match toposort(&graph, None) {
        Ok(sorted) => sorted,
        Err(cycle) => return refuse(&nodes[cycle.node_id().index()], "is its own ancestor"),
    };
    // Level by level and then in the draft's order, which does not depend on how the sort walks.
    let mut depths = vec![0; nodes.len()];
    for index in sorted.iter().map(|node| node.index()) {
        depths[index] = nodes[index].parent.map_or(0, |parent| depths[parent] + 1);
    }
    let mut order: Vec<usize> = (0..nodes.len()).collect();
    order.sort_by_key(|&node| depths[node]);
    Ok(order)
}

fn check_node(node: &Node) -> Result<(), RigError> {
    let is_trunk = matches!(node.kind, NodeKind::Pelvis | NodeKind::Spine);
    let bending = node.extension.bending().count();
    let foot_is_finite = node.foot.is_none_or(|foot| {
        [foot.contact, foot.direction].iter().chain(foot.sole.iter().flatten()).all(|point| point.is_finite())
    });
    if bending == 0 {
        refuse(node, "has no joint to move in its extension chain")
    } else if node.kind == NodeKind::Pelvis
        && (node.extension.joints.len() > 1 || node.extension.tip.is_some())
    {
        refuse(node, "is the pelvis, so it must be a single joint")
    } else if is_trunk && !node.auxiliary.joints.is_empty() {
        refuse(node, "has an auxiliary chain, which only limbs and effectors may have")
    } else if node.auxiliary.tip.is_some() {
        refuse(node, "gives its auxiliary chain a tip, but that chain ends where the extension starts")
    } else if node.is_leg() && bending == 1 && node.extension.tip.is_none() {
        refuse(node, "is a leg with no bone: give it a second joint or a tip")
    } else if !foot_is_finite {
        refuse(node, "has a foot that is not finite")
    } else {
        Ok(())
    }
}

fn check_chain(
    node: &Node,
    chain: &Chain,
    has_tip: bool,
    skeleton: &Skeleton,
    bends: &[bool],
) -> Result<(), RigError> {
    let moved: Vec<usize> = chain.bending().collect();
    let bones = &moved[..if has_tip { moved.len() } else { moved.len().saturating_sub(1) }];
    let about = |joint: usize, problem: &str| {
        refuse(node, problem.replace("{}", &format!("`{}`", label(skeleton, joint))))
    };
    if let Some(&joint) = chain.excluded.iter().find(|joint| !chain.joints.contains(joint)) {
        return about(joint, "excludes {} from IK, which is not in that chain");
    }
    if chain.tip.is_some_and(|tip| !tip.is_finite()) {
        return refuse(node, "has a tip that is not finite");
    }
    if chain.bend_normal.is_some_and(|normal| normal.try_normalize().is_none()) {
        return refuse(node, "has a bend normal with no direction");
    }
    if chain.solver == Some(SolverKind::TwoBone) && bones.len() != 2 {
        return refuse(
            node,
            format!("asks for the two-bone solver, but that chain has {} bones", bones.len()),
        );
    }
    if chain.iterations == Some(0) {
        return refuse(node, "asks for 0 iterations; a solver needs at least 1");
    }
    for limit in &chain.limits {
        if !bones.iter().skip(1).any(|&joint| joint == limit.joint) {
            return about(limit.joint, "limits {}, where no two of its bones meet");
        }
        if !(limit.least..=f32::MAX).contains(&limit.greatest) {
            return about(limit.joint, "limits {} to an empty range");
        }
    }
    for roll in &chain.rolls {
        if bends.get(roll.joint) != Some(&false) {
            return about(roll.joint, "rolls {}, which must be excluded from IK or lie beside the chain");
        }
        if !bones.contains(&roll.bone) {
            return about(roll.bone, "rolls a joint along {}, where none of its bones starts");
        }
        if !(-1.0..=1.0).contains(&roll.weight) {
            return about(roll.joint, "gives roll bone {} a weight outside -1 to 1");
        }
    }
    let mut stretched = chain.stretch.measured_on.iter().chain(&chain.stretch.spread_over).flatten();
    match stretched.find(|joint| !bones.contains(joint)) {
        Some(&joint) => about(joint, "stretches {}, where none of its bones starts"),
        None => Ok(()),
    }
}
