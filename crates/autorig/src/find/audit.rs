//! Checks a reading, once all its limbs are laid out, against the evidence that it contradicts.
//!
//! Each flaw costs the reading points, so that one without it may win. The flaws of the winner are its doubts.

use legwork_skeleton::{LimbKind, Node, NodeKind, RigDraft, Side, Skeleton};

use super::arms;
use super::body::{Body, likeness};
use super::limbs::Branch;
use super::names::{Place, Role};
use super::weights::audit::*;

/// A limb of no known kind is reported from this share of the body's span.
const NOTABLE_LIMB: f32 = 0.25;
/// So is one with this share of the skin.
const NOTABLE_SKIN: f32 = 0.15;
/// Two limbs of a pair are unlike if the shorter has less than this share of the other's length.
const UNLIKE_LENGTH: f32 = 0.65;
/// A joint hangs below the feet from this share of a leg's length.
const BELOW_FEET: f32 = 0.15;
/// The most joints that one doubt names.
const LISTED: usize = 4;
const NOUNS: [(LimbKind, &str); 6] = [
    (LimbKind::Leg, "a leg"),
    (LimbKind::Arm, "an arm"),
    (LimbKind::Wing, "a wing"),
    (LimbKind::Head, "a head"),
    (LimbKind::Tail, "a tail"),
    (LimbKind::Other, "a limb of no known kind"),
];

/// What is odd about a reading.
#[derive(Default)]
pub(super) struct Flaws {
    /// In the points of [`super::weights`].
    pub cost: f32,
    /// Whether names are among what it contradicts.
    pub is_miscast: bool,
    /// One sentence for each kind of oddity, however many limbs have it.
    pub doubts: Vec<String>,
}

struct Audit<'a> {
    body: &'a Body,
    skeleton: &'a Skeleton,
    draft: &'a RigDraft,
    /// The limb that each joint is in or rides on; none for the trunk.
    limbs: Vec<Option<&'a Node>>,
    legs: usize,
    flaws: Flaws,
}

/// `close_calls` start limbs that were almost arms, or are so only just.
pub(super) fn check(body: &Body, skeleton: &Skeleton, draft: &RigDraft, close_calls: &[usize]) -> Flaws {
    let mut limbs = vec![None; body.at.len()];
    for node in draft.nodes.iter().filter(|node| kind(node).is_some()) {
        node.auxiliary
            .joints
            .iter()
            .chain(&node.extension.joints)
            .for_each(|&joint| limbs[joint] = Some(node));
    }
    for &joint in &body.order[1..] {
        limbs[joint] = limbs[joint].or(body.parent[joint].and_then(|parent| limbs[parent]));
    }
    let legs = draft.nodes.iter().filter(|node| kind(node) == Some(LimbKind::Leg)).count();
    let mut audit = Audit { body, skeleton, draft, limbs, legs, flaws: Flaws::default() };
    let miscast = audit.names();
    audit.flaws.is_miscast = !miscast.is_empty();
    audit.strays(&miscast, close_calls);
    audit.wings();
    audit.elbows();
    audit.pairs();
    audit.legs();
    audit.flaws
}

fn kind(node: &Node) -> Option<LimbKind> {
    if let NodeKind::Limb(kind) = node.kind { Some(kind) } else { None }
}

fn start(node: &Node) -> usize {
    node.extension.joints[0]
}

impl<'a> Audit<'a> {
    fn of_kind(&self, wanted: LimbKind) -> impl Iterator<Item = &'a Node> + use<'a> {
        self.draft.nodes.iter().filter(move |node| kind(node) == Some(wanted))
    }

    fn length(&self, node: &Node) -> f32 {
        let points: Vec<_> =
            node.extension.joints.iter().map(|&it| self.body.at[it]).chain(node.extension.tip).collect();
        points.windows(2).map(|bone| bone[0].distance(bone[1])).sum()
    }

    fn report(&mut self, joints: &[usize], cost: f32, text: &str) {
        let names = joints.iter().take(LISTED).map(|&it| format!("`{}`", self.skeleton.joints()[it].name));
        let names = names.collect::<Vec<_>>().join(", ");
        self.flaws.doubts.push(match joints.len() {
            0 => return,
            count if count <= LISTED => format!("{names}: {text}"),
            count => format!("{names} and {} more: {text}", count - LISTED),
        });
        self.flaws.cost += cost;
    }

    /// What a joint's name calls it, if that does not go with the limb that it is in.
    fn miscast(&self, joint: usize) -> Option<&'static str> {
        use LimbKind::*;
        let (name, limb) = (&self.body.names[joint], self.limbs[joint]);
        let taken = limb.and_then(kind);
        let begins_as = |role: Role| limb.is_some_and(|it| self.body.names[start(it)].role == Some(role));
        let role = name.role.or((name.stem == "neck").then_some(Role::Head))?;
        let (fits, noun) = match role {
            // A dinosaur's arm is often called a front leg, and a crab's claw a leg like the rest.
            Role::Leg | Role::Foot => {
                let is_hind = name.front <= 0.0 && ["thigh", "shin", "calf"].contains(&name.stem.as_str());
                let is_held_up = taken == Some(Arm) && (self.legs > 2 || self.legs == 2 && !is_hind);
                let is_wings_claw = taken == Some(Wing) && role == Role::Foot;
                (
                    taken == Some(Leg) || is_held_up || is_wings_claw || taken.is_none() && self.legs > 0,
                    "a leg",
                )
            }
            Role::Arm | Role::Hand => {
                let is_front_leg = taken == Some(Leg) && self.legs > 2;
                (matches!(taken, None | Some(Arm | Wing)) || is_front_leg, "an arm")
            }
            // The feathers of a tail may be copies of a wing's.
            Role::Wing => (matches!(taken, None | Some(Wing)) || begins_as(Role::Tail), "a wing"),
            // A snake's body starts at its neck.
            Role::Head => {
                (matches!(taken, None | Some(Head)) || taken == Some(Tail) && name.role.is_none(), "a head")
            }
            Role::Face => (matches!(taken, None | Some(Head | Other)), "a head"),
            Role::Tail => {
                // A body that is all head has its real tail there.
                let has_back = self.draft.nodes.iter().any(|node| node.kind == NodeKind::Spine);
                let is_hair = has_back
                    && taken == Some(Head)
                    && limb.is_some_and(|it| !it.extension.joints.contains(&joint));
                (matches!(taken, None | Some(Tail)) || is_hair, "a tail")
            }
            Role::Accessory | Role::Abdomen => return None,
        };
        (!fits && !name.is_control && self.body.skin[joint].is_empty() != self.body.has_skin).then_some(noun)
    }

    /// Joints with skin whose names contradict their limbs. Returns them.
    fn names(&mut self) -> Vec<usize> {
        let found: Vec<(usize, &str)> =
            self.body.order.iter().filter_map(|&joint| Some((joint, self.miscast(joint)?))).collect();
        for (_, called) in NOUNS {
            let mut joints: Vec<usize> = found.iter().filter(|it| it.1 == called).map(|it| it.0).collect();
            let Some(&first) = joints.first() else { continue };
            let all = joints.clone();
            joints.retain(|&joint| self.body.upwards(joint).skip(1).all(|above| !all.contains(&above)));
            let taken = NOUNS.iter().find(|it| self.limbs[first].and_then(kind) == Some(it.0));
            let text = format!(
                "named as part of {called}, but taken for part of {}; if that is wrong, correct the limb's `kind` or \
                 `joints` in a rig file",
                taken.map_or("the trunk", |it| it.1)
            );
            self.report(&joints, MISCAST, &text);
        }
        found.into_iter().map(|it| it.0).collect()
    }

    /// Long branches that the reading does not account for.
    fn strays(&mut self, miscast: &[usize], close_calls: &[usize]) {
        let body = self.body;
        // A feeler is known by its name, and a lone bone has nothing to bend.
        let is_notable = |node: &&Node| {
            Branch::new(body, start(node), true).role.is_none()
                && node.extension.joints.len() > 1
                && body.reach[start(node)] > NOTABLE_LIMB * body.span()
                && node
                    .extension
                    .joints
                    .iter()
                    .all(|joint| !miscast.contains(joint) && !close_calls.contains(joint))
        };
        let skin =
            |joint: usize| body.below(joint).into_iter().map(|it| body.skin[it].len()).sum::<usize>() as f32;
        let is_bulky = |node: &&Node| {
            body.names[start(node)].role.is_none() && skin(start(node)) > NOTABLE_SKIN * skin(body.top)
        };
        let unknown: Vec<usize> =
            self.of_kind(LimbKind::Other).filter(|it| is_notable(it) || is_bulky(it)).map(start).collect();
        self.report(&unknown, 0.0, "a limb of no known kind starts here; set its `kind` in a rig file");
        let tails: Vec<usize> = self.of_kind(LimbKind::Tail).skip(1).filter(is_notable).map(start).collect();
        self.report(&tails, 0.0, "taken for one more tail; if it is none, change its `kind` in a rig file");
        let (taken, left): (Vec<usize>, Vec<usize>) = close_calls.iter().partition(|&&joint| {
            matches!(self.limbs[joint].and_then(kind), Some(LimbKind::Arm | LimbKind::Wing))
        });
        self.report(
            &taken,
            0.0,
            "little shows that this starts an arm or a wing; if not, change its `kind` in a rig file",
        );
        self.report(
            &left,
            0.0,
            "this may start an arm or a wing; if so, make it a limb of that `kind` in a rig file",
        );
    }

    /// A bird's wings are often named as arms. With no beak or tail to show a bird, they may be flat arms.
    fn wings(&mut self) {
        let body = self.body;
        if self.legs == 2 && !arms::has_beak(body) && self.of_kind(LimbKind::Tail).next().is_none() {
            let is_called_arm = |&joint: &usize| Branch::new(body, joint, true).role == Some(Role::Arm);
            let flat: Vec<usize> = self.of_kind(LimbKind::Wing).map(start).filter(is_called_arm).collect();
            self.report(&flat, 0.0, "named as an arm, but shaped like a wing and taken for one; if it is an arm, change its `kind` in a rig file");
        }
    }

    /// An arm with a joint that is called its elbow bends at one.
    fn elbows(&mut self) {
        let body = self.body;
        let is_elbow =
            |joint: &usize| body.names[*joint].place == Some(Place::Elbow) && !body.names[*joint].is_control;
        let missed =
            self.of_kind(LimbKind::Arm).filter(|arm| !arm.extension.joints[1..].iter().any(is_elbow));
        let missed = missed.filter_map(|arm| {
            body.below(*arm.auxiliary.joints.first().unwrap_or(&start(arm))).into_iter().find(is_elbow)
        });
        self.report(
            &missed.collect::<Vec<_>>(),
            0.0,
            "named as an elbow, but its arm bends elsewhere; check that arm's `joints` in a rig file",
        );
    }

    /// The two sides have the same limbs.
    fn pairs(&mut self) {
        let mut unlike = Vec::new();
        let kinds = [
            (LimbKind::Leg, "legs"),
            (LimbKind::Arm, "arms"),
            (LimbKind::Wing, "wings"),
            (LimbKind::Head, "heads"),
        ];
        for (kind, noun) in kinds {
            let [left, right] = [Side::Left, Side::Right]
                .map(|side| self.of_kind(kind).filter(|it| it.side == side).collect::<Vec<_>>());
            if left.len() != right.len() {
                self.flaws.cost += UNEVEN;
                self.flaws.doubts.push(format!(
                    "its {noun} are uneven, {} on the left and {} on the right; if they should not be, set `up` and \
                     `forward`, or correct the limbs in a rig file",
                    left.len(),
                    right.len()
                ));
            } else if kind == LimbKind::Arm {
                let first = |node: &Node| *node.auxiliary.joints.first().unwrap_or(&start(node));
                let differ = |(one, other): &(&Node, &Node)| {
                    self.body.count[first(one)] == self.body.count[first(other)]
                        && one.auxiliary.joints.len() != other.auxiliary.joints.len()
                };
                let arms: Vec<usize> = left
                    .into_iter()
                    .zip(right)
                    .filter(differ)
                    .flat_map(|it| [start(it.0), start(it.1)])
                    .collect();
                self.report(&arms, 0.0, "these arms are built alike, but bend at unlike joints; check their `joints` in a rig file");
            } else if kind == LimbKind::Leg {
                let differ = |(one, other): &(&Node, &Node)| {
                    likeness(self.length(one), self.length(other)) < UNLIKE_LENGTH
                };
                unlike.extend(
                    left.into_iter().zip(right).filter(differ).flat_map(|it| [start(it.0), start(it.1)]),
                );
            }
        }
        self.report(
            &unlike,
            UNEVEN,
            "these legs are a pair, but far from one length; check their `joints` in a rig file",
        );
    }

    /// Legs can bend, and the body stands on them.
    fn legs(&mut self) {
        let (body, skeleton) = (self.body, self.skeleton);
        let bending = |leg: &Node| {
            let chain = &leg.extension;
            chain.joints.iter().copied().filter(|joint| !chain.excluded.contains(joint)).collect::<Vec<_>>()
        };
        let is_stiff = |leg: &&Node| bending(leg).len() + usize::from(leg.extension.tip.is_some()) < 3;
        let stiff: Vec<usize> = self.of_kind(LimbKind::Leg).filter(is_stiff).map(start).collect();
        self.report(&stiff, 0.0, "a leg with no knee cannot shorten to keep a foot planted");

        let is_above = |joint: usize, later: usize| skeleton.ancestors(joint).any(|above| above == later);
        let early = self.of_kind(LimbKind::Leg).map(bending).filter_map(|joints| {
            (0..joints.len())
                .find(|&at| joints[at + 1..].iter().any(|&it| is_above(joints[at], it)))
                .map(|at| joints[at])
        });
        let early: Vec<usize> = early.collect();
        self.report(
            &early,
            0.0,
            "comes before a joint that it hangs from in its leg; list that leg's `joints` in a rig file",
        );

        let feet = self
            .of_kind(LimbKind::Leg)
            .filter_map(|leg| Some(leg.foot?.contact.y - BELOW_FEET * self.length(leg)));
        let Some(floor) = feet.reduce(f32::min) else { return };
        let is_sunk = |node: &&Node| {
            let is_solid = |joint: usize| {
                body.skin[joint].is_empty() != body.has_skin && body.names[joint].place != Some(Place::Finger)
            };
            !matches!(kind(node), None | Some(LimbKind::Leg | LimbKind::Tail | LimbKind::Wing))
                && node.extension.joints.iter().any(|&joint| is_solid(joint) && body.at[joint].y < floor)
        };
        let sunk: Vec<usize> = self.draft.nodes.iter().filter(is_sunk).map(start).collect();
        self.report(
            &sunk,
            0.0,
            "this limb reaches below the feet; if it is a leg, name the legs with `hip_key`",
        );
    }
}
