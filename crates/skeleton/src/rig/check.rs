//! The rules a rig draft must keep.

use std::collections::BTreeSet;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::{Chain, NodeKind, RigDraft, SolverKind};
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

/// What a broken rule is about, by its index in the draft.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Whole,
    Node(usize),
    /// What a node hangs from.
    Parent(usize),
    /// The joints of a node's chains, and the settings that name them.
    Chains(usize),
    Follower(usize),
    Part(usize),
    /// A follower's leader, which no chain moves.
    Leader(usize),
    /// A part's joint, which no chain moves.
    PartJoint(usize),
}

/// Checks every rule, and returns the nodes with parents first, or the first rule that is broken.
pub(super) fn check(skeleton: &Skeleton, draft: &RigDraft) -> Result<Vec<usize>, RigError> {
    if let Some((_, first)) = faults(skeleton, draft).into_iter().next() {
        return Err(first);
    }
    // Level by level, and then in the draft's order.
    let depth = |node| std::iter::successors(Some(node), |&node: &usize| draft.nodes[node].parent).count();
    let mut order: Vec<usize> = (0..draft.nodes.len()).collect();
    order.sort_by_cached_key(|&node| depth(node));
    Ok(order)
}

/// Every rule that is broken.
pub(super) fn faults(skeleton: &Skeleton, draft: &RigDraft) -> Vec<(Place, RigError)> {
    let mut checker = Checker { skeleton, draft, bends: vec![false; skeleton.len()], found: Vec::new() };
    checker.graph();
    let owners = checker.owners();
    for (index, node) in draft.nodes.iter().enumerate() {
        checker.node(index);
        checker.chain(index, &node.auxiliary, true);
        checker.chain(index, &node.extension, node.extension.tip.is_some());
    }
    checker.followers(&owners);
    checker.parts();
    checker.found
}

struct Checker<'a> {
    skeleton: &'a Skeleton,
    draft: &'a RigDraft,
    /// For each joint, whether a chain moves it.
    bends: Vec<bool>,
    found: Vec<(Place, RigError)>,
}

impl<'a> Checker<'a> {
    fn refuse(&mut self, place: fn(usize) -> Place, node: usize, problem: impl Into<String>) {
        let error = RigError::Node { node: self.draft.nodes[node].name.clone(), problem: problem.into() };
        self.found.push((place(node), error));
    }

    fn label(&self, joint: usize) -> String {
        self.skeleton.joints().get(joint).map_or_else(|| joint.to_string(), |joint| joint.name.clone())
    }

    fn graph(&mut self) {
        let nodes = &self.draft.nodes;
        let pelvis = nodes.iter().position(|node| node.kind == NodeKind::Pelvis);
        self.found.extend(pelvis.is_none().then_some((Place::Whole, RigError::NoPelvis)));
        let (mut names, mut graph) = (BTreeSet::new(), DiGraph::<(), ()>::new());
        for (index, node) in nodes.iter().enumerate() {
            if !names.insert(&node.name) {
                self.refuse(Place::Node, index, "shares its name with another node");
            }
            let above = node.parent.and_then(|parent| Some((parent, nodes.get(parent)?.kind)));
            let problem = match (node.kind, above, pelvis) {
                (NodeKind::Pelvis, _, Some(first)) if first != index => {
                    format!("is a second pelvis, beside `{}`", nodes[first].name)
                }
                (NodeKind::Pelvis, ..) if node.parent.is_none() => continue,
                (NodeKind::Pelvis, ..) => "is the pelvis, so it can have no parent".into(),
                (NodeKind::Effector, Some((_, NodeKind::Limb(_))), _) => continue,
                (NodeKind::Effector, ..) => "is an effector, so it must hang from a limb".into(),
                (_, Some((parent, NodeKind::Pelvis | NodeKind::Spine)), _) => {
                    graph.extend_with_edges([(parent as u32, index as u32)]);
                    continue;
                }
                // With no pelvis, every limb would repeat the one fault.
                (.., None) => continue,
                _ => "must hang from the pelvis or a spine".into(),
            };
            self.refuse(Place::Parent, index, problem);
        }
        for ring in kosaraju_scc(&graph) {
            let first = ring.iter().map(|node| node.index()).min().unwrap_or_default();
            if ring.len() > 1 || nodes[first].parent == Some(first) {
                self.refuse(Place::Parent, first, "is its own ancestor");
            }
        }
    }

    /// The name of the node that has each joint. It also fills `bends`.
    fn owners(&mut self) -> Vec<Option<&'a str>> {
        let (count, mut owners) = (self.skeleton.len(), vec![None; self.skeleton.len()]);
        for (index, node) in self.draft.nodes.iter().enumerate() {
            let mut problems =
                node.auxiliary.joints.iter().chain(&node.extension.joints).filter_map(|&joint| {
                    let Some(owner) = owners.get_mut(joint) else { return Some((joint, None)) };
                    let other = *owner;
                    owner.get_or_insert(node.name.as_str());
                    other.map(|other| (joint, Some(other)))
                });
            // A chain that was copied from another shares all its joints, and that is one fault.
            let first = problems.next();
            problems.for_each(drop);
            let problem = first.map(|(joint, other)| match other {
                Some(other) => format!("uses joint `{}`, which is already in `{other}`", self.label(joint)),
                None => format!("uses joint {joint}, but the skeleton has {count}"),
            });
            problem.into_iter().for_each(|problem| self.refuse(Place::Chains, index, problem));
            node.bending().filter(|&joint| joint < count).for_each(|joint| self.bends[joint] = true);
        }
        owners
    }

    fn node(&mut self, index: usize) {
        let node = &self.draft.nodes[index];
        let (auxiliary, extension) = (&node.auxiliary, &node.extension);
        let is_trunk = matches!(node.kind, NodeKind::Pelvis | NodeKind::Spine);
        let foot_is_finite = node.foot.is_none_or(|foot| {
            [foot.contact, foot.direction]
                .iter()
                .chain(foot.sole.iter().flatten())
                .all(|point| point.is_finite())
        });
        match extension.bending().count() {
            0 => self.refuse(Place::Chains, index, "has no joint to move in its extension chain"),
            1 if node.is_leg() && extension.tip.is_none() => {
                self.refuse(Place::Chains, index, "is a leg with no bone: give it a second joint or a tip");
            }
            _ => {}
        }
        if node.kind == NodeKind::Pelvis && (extension.joints.len() > 1 || extension.tip.is_some()) {
            self.refuse(Place::Node, index, "is the pelvis, so it must be a single joint");
        }
        if is_trunk && !auxiliary.joints.is_empty() {
            self.refuse(
                Place::Node,
                index,
                "has an auxiliary chain, which only limbs and effectors may have",
            );
        } else if auxiliary.tip.is_some() {
            let problem = "gives its auxiliary chain a tip, but that chain ends where the extension starts";
            self.refuse(Place::Node, index, problem);
        }
        if !foot_is_finite {
            self.refuse(Place::Node, index, "has a foot that is not finite");
        }
    }

    fn chain(&mut self, node: usize, chain: &Chain, has_tip: bool) {
        let moved: Vec<usize> = chain.bending().collect();
        let bones = &moved[..if has_tip { moved.len() } else { moved.len().saturating_sub(1) }];
        for &joint in chain.excluded.iter().filter(|joint| !chain.joints.contains(joint)) {
            self.about(node, joint, "excludes {} from IK, which is not in that chain");
        }
        if chain.tip.is_some_and(|tip| !tip.is_finite()) {
            self.refuse(Place::Node, node, "has a tip that is not finite");
        }
        if chain.bend_normal.is_some_and(|normal| normal.try_normalize().is_none()) {
            self.refuse(Place::Node, node, "has a bend normal with no direction");
        }
        if chain.solver == Some(SolverKind::TwoBone) && bones.len() != 2 {
            let problem = format!("asks for the two-bone solver, but that chain has {} bones", bones.len());
            self.refuse(Place::Chains, node, problem);
        }
        if chain.iterations == Some(0) {
            self.refuse(Place::Node, node, "asks for 0 iterations; a solver needs at least 1");
        }
        for limit in &chain.limits {
            if !bones.iter().skip(1).any(|&joint| joint == limit.joint) {
                self.about(node, limit.joint, "limits {}, where no two of its bones meet");
            }
            if !(limit.least..=f32::MAX).contains(&limit.greatest) {
                self.about(node, limit.joint, "limits {} to an empty range");
            }
        }
        for roll in &chain.rolls {
            if self.bends.get(roll.joint) != Some(&false) {
                self.about(
                    node,
                    roll.joint,
                    "rolls {}, which must be excluded from IK or lie beside the chain",
                );
            }
            if !bones.contains(&roll.bone) {
                self.about(node, roll.bone, "rolls a joint along {}, where none of its bones starts");
            }
            if !(-1.0..=1.0).contains(&roll.weight) {
                self.about(node, roll.joint, "gives roll bone {} a weight outside -1 to 1");
            }
        }
        let stretched = chain.stretch.measured_on.iter().chain(&chain.stretch.spread_over).flatten();
        for &joint in stretched.filter(|joint| !bones.contains(joint)) {
            self.about(node, joint, "stretches {}, where none of its bones starts");
        }
    }

    /// A fault of a chain, with the name of `joint` in place of the braces.
    fn about(&mut self, node: usize, joint: usize, problem: &str) {
        self.refuse(Place::Chains, node, problem.replace("{}", &format!("`{}`", self.label(joint))));
    }

    fn followers(&mut self, owners: &[Option<&str>]) {
        for (index, follower) in self.draft.followers.iter().enumerate() {
            let own = match owners.get(follower.joint) {
                None => Some("is not in the skeleton".to_owned()),
                Some(owner) => owner.map(|owner| format!("is also in the chain of `{owner}`")),
            };
            let led = (self.bends.get(follower.leader) != Some(&true))
                .then(|| (Place::Leader(index), "must follow a joint that a chain moves".to_owned()));
            for (place, problem) in
                own.map(|problem| (Place::Follower(index), problem)).into_iter().chain(led)
            {
                self.found.push((place, RigError::Follower { joint: self.label(follower.joint), problem }));
            }
        }
    }

    fn parts(&mut self) {
        let pelvis = self.draft.nodes.iter().find(|node| node.kind == NodeKind::Pelvis);
        let (pelvis, mut given) = (pelvis.and_then(|node| node.extension.joints.first()), BTreeSet::new());
        for (index, part) in self.draft.parts.iter().enumerate() {
            let of_joint = if self.bends.get(part.joint) != Some(&true) {
                Some((Place::PartJoint(index), "must be a joint that a chain moves"))
            } else if !given.insert(part.joint) {
                Some((Place::Part(index), "is given twice"))
            } else {
                let is_unphysical = pelvis == Some(&part.joint) && part.physical == Some(false);
                is_unphysical.then_some((Place::Part(index), "is the pelvis, which is always physical"))
            };
            let of_joint = of_joint.map(|(place, problem)| (place, problem.to_owned()));
            let of_numbers = part.problems().into_iter().map(|problem| (Place::Part(index), problem));
            for (place, problem) in of_joint.into_iter().chain(of_numbers) {
                self.found.push((place, RigError::Part { index, joint: self.label(part.joint), problem }));
            }
        }
    }
}
