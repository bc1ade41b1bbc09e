//! What the solver works out about a rig once, laid out in the order it is used.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec3;
use legwork_ik::{Chain, ChainError, Method};
use legwork_skeleton::{ChainPart, Rig, RigChain, SolverKind};

use crate::Posture;

/// A rig's chains and riders, in the rig's order.
#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub chains: Vec<ChainPlan>,
    pub riders: Vec<RiderPlan>,
    pub pelvis: usize,
    pub joint_count: usize,
    pub bone_count: usize,
    /// For each joint, whether anything is placed from its frame.
    pub is_read: Vec<bool>,
    /// Negative zeros. Adding one changes no bit, so an actor without slides cannot tell that others have them.
    pub no_slides: Vec<Vec3>,
    /// The chains of the legs and those that carry them, in order, but for the pelvis's.
    pub legs: Vec<usize>,
    pub leg_parts: LegParts,
}

/// The parts of a posture that say where its hips and feet are, besides its pelvis and its slides.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct LegParts {
    pub goals: Range<usize>,
    pub turns: Range<usize>,
}

/// The least range that holds them all.
fn spanning(ranges: impl Iterator<Item = Range<usize>>) -> Range<usize> {
    ranges.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default()
}

#[derive(Clone, Debug)]
pub(crate) struct ChainPlan {
    /// Its place among the chains and goals.
    pub index: usize,
    /// Its carrier is `None` on the pelvis, where the body's frame carries it.
    pub mount: Mount,
    /// The chain that holds its carrier.
    pub parent: usize,
    pub bones: Vec<BonePlan>,
    /// Its bones' places among a posture's turns.
    pub turns: Range<usize>,
    /// The joint at its last point.
    pub end_joint: Option<usize>,
    /// For an auxiliary chain, the joint of the extension that it leads to.
    pub next_joint: Option<usize>,
    pub length: f32,
    pub bend_normal: Vec3,
    /// The stretch at which the bones it is spread over have no length left.
    pub least_stretch: f32,
    /// `None` if it has no length, and so nothing to reach with.
    pub ik: Option<Arc<Chain>>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct BonePlan {
    /// The joint it starts at.
    pub joint: usize,
    pub span: Vec3,
    /// What `span` gains for each unit of the chain's stretch.
    pub growth: Vec3,
}

/// Where a point rests on what carries it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mount {
    pub carrier: Option<usize>,
    pub offset: Vec3,
    /// If it lies along a bone that stretches: that bone's chain, and what `offset` gains per unit of stretch.
    pub growth: Option<(usize, Vec3)>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct RiderPlan {
    pub joint: usize,
    /// Its carrier is `None` at a root, which stays in the actor's space.
    pub mount: Mount,
    pub roll: Option<Roll>,
}

/// A turn about `axis` by `weight` times the twist of joint `outer` against joint `inner`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Roll {
    pub inner: usize,
    pub outer: usize,
    pub axis: Vec3,
    pub weight: f32,
}

impl Plan {
    pub fn new(rig: &Rig) -> Self {
        let skeleton = rig.skeleton();
        let bones: Vec<Vec<BonePlan>> = rig.chains().iter().map(|chain| plan_bones(rig, chain)).collect();
        // For each joint that a chain moves: that chain, and the joint's place in it.
        let mut homes = vec![None; skeleton.len()];
        for (index, chain) in rig.chains().iter().enumerate() {
            for (place, &joint) in chain.joints.iter().enumerate() {
                homes[joint] = Some((index, place));
            }
        }
        let mount = |joint: usize, carrier: Option<usize>| {
            let offset =
                skeleton.rest_position(joint) - carrier.map_or(Vec3::ZERO, |at| skeleton.rest_position(at));
            let growth = carrier.and_then(|carrier| homes[carrier]).and_then(|(chain, place)| {
                let bone: &BonePlan = bones[chain].get(place)?;
                let share = (offset.dot(bone.span) / bone.span.length_squared()).clamp(0.0, 1.0);
                (share > 0.0).then_some((chain, bone.growth * share))
            });
            Mount { carrier, offset, growth }
        };
        let plan_chain = |(index, chain): (usize, &RigChain)| {
            let mut mount = mount(chain.joints[0], chain.anchor.or(Some(rig.pelvis())));
            mount.carrier = mount.carrier.filter(|&carrier| carrier != rig.pelvis());
            let spread: f32 = bones[index]
                .iter()
                .filter(|bone| bone.growth != Vec3::ZERO)
                .map(|bone| bone.span.length())
                .sum();
            ChainPlan {
                index,
                mount,
                parent: mount.carrier.and_then(|carrier| homes[carrier]).map_or(0, |(chain, _)| chain),
                bones: bones[index].clone(),
                turns: chain.bones.clone(),
                end_joint: chain.joints.last().copied().filter(|_| chain.ends_at_joint()),
                next_joint: next_joint(rig, chain),
                length: chain.length,
                bend_normal: chain.bend_normal,
                least_stretch: if spread > 0.0 { 1.0 - spread / chain.length } else { 1.0 },
                ik: plan_ik(rig, index).ok().filter(|_| chain.length > 0.0).map(Arc::new),
            }
        };
        let chains: Vec<ChainPlan> = rig.chains().iter().enumerate().map(plan_chain).collect();
        let rolls = plan_rolls(rig, &chains);
        let riders: Vec<RiderPlan> = (rig.riders().iter())
            .map(|rider| RiderPlan {
                joint: rider.joint,
                mount: mount(rider.joint, rider.carrier),
                roll: rolls[rider.joint],
            })
            .collect();

        let mut is_read = vec![false; skeleton.len()];
        let mounts = chains.iter().map(|chain| chain.mount).chain(riders.iter().map(|rider| rider.mount));
        let twisted = rolls.iter().flatten().flat_map(|roll| [roll.inner, roll.outer]);
        mounts.filter_map(|mount| mount.carrier).chain(twisted).for_each(|joint| is_read[joint] = true);
        let (joint_count, bone_count) = (skeleton.len(), rig.bone_count());
        let no_slides = vec![-Vec3::ZERO; bone_count];
        let above = |&chain: &usize| Some(chains[chain].parent).filter(|&parent| parent != 0);
        let carriers = rig.legs().iter().flat_map(|leg| std::iter::successors(above(&leg.chain), above));
        let mut legs = Vec::from_iter(carriers.clone().chain(rig.legs().iter().map(|leg| leg.chain)));
        legs.sort_unstable();
        legs.dedup();
        let leg_parts = LegParts {
            goals: spanning(legs.iter().map(|&chain| chain..chain + 1)),
            turns: spanning(carriers.map(|chain| chains[chain].turns.clone())),
        };
        let pelvis = rig.pelvis();
        Self { chains, riders, pelvis, joint_count, bone_count, is_read, no_slides, legs, leg_parts }
    }

    #[inline]
    pub fn assert_fits(&self, posture: &Posture) {
        assert!(
            posture.goals.len() == self.chains.len()
                && posture.turns.len() == self.bone_count
                && [0, self.bone_count].contains(&posture.slides.len())
                && [0, self.riders.len()].contains(&posture.riders.len()),
            "the posture was made for another rig"
        );
    }
}

fn plan_bones(rig: &Rig, chain: &RigChain) -> Vec<BonePlan> {
    let spread_over = rig.settings(chain).stretch.spread_over.as_ref();
    let stretches = |bone: &usize| spread_over.is_none_or(|joints| joints.contains(&chain.joints[*bone]));
    let span = |bone: usize| chain.points[bone + 1] - chain.points[bone];
    let spread: f32 = (0..chain.bones.len()).filter(stretches).map(|bone| span(bone).length()).sum();
    let plan = |bone: usize| {
        let gain = if stretches(&bone) && spread > 0.0 { chain.length / spread } else { 0.0 };
        BonePlan { joint: chain.joints[bone], span: span(bone), growth: span(bone) * gain }
    };
    (0..chain.bones.len()).map(plan).collect()
}

fn next_joint(rig: &Rig, chain: &RigChain) -> Option<usize> {
    let extension = rig.chain_of(chain.node, ChainPart::Extension)?;
    (chain.part == ChainPart::Auxiliary).then(|| rig.chains()[extension].joints[0])
}

/// It fails only for a chain with no bones: the rig has checked its settings.
fn plan_ik(rig: &Rig, index: usize) -> Result<Chain, ChainError> {
    let chain = &rig.chains()[index];
    let settings = rig.settings(chain);
    let mut ik = Chain::new(&chain.points)?.with_bend_normal(chain.bend_normal);
    ik = match settings.solver {
        Some(SolverKind::Planar) => ik.with_method(Method::Planar)?,
        Some(SolverKind::Fabrik) => ik.with_method(Method::Fabrik)?,
        Some(SolverKind::Ccd) => ik.with_method(Method::Ccd)?,
        // The two-bone method is the default wherever it can be used.
        _ => ik,
    };
    if let Some(iterations) = settings.iterations {
        ik = ik.with_iterations(iterations);
    }
    for limit in &settings.limits {
        if let Some(point) = chain.joints.iter().position(|&joint| joint == limit.joint) {
            ik = ik.with_limit(point, limit.least..=limit.greatest)?;
        }
    }
    // A foot planner tries many goals a frame.
    Ok(if rig.legs().iter().any(|leg| leg.chain == index) { ik.with_table() } else { ik })
}

/// For each joint, how it rolls.
fn plan_rolls(rig: &Rig, plans: &[ChainPlan]) -> Vec<Option<Roll>> {
    let mut rolls = vec![None; rig.skeleton().len()];
    for (chain, ChainPlan { bones, ik, .. }) in rig.chains().iter().zip(plans) {
        for roll in &rig.settings(chain).rolls {
            let Some(place) = bones.iter().position(|bone| bone.joint == roll.bone) else { continue };
            let (inner, outer) = if roll.weight < 0.0 {
                (place.checked_sub(1).map(|before| chain.joints[before]).or(chain.anchor), Some(roll.bone))
            } else {
                (Some(roll.bone), chain.joints.get(place + 1).copied().or(next_joint(rig, chain)))
            };
            let (axis, weight) = (ik.as_ref().map_or(Vec3::Y, |ik| ik.directions()[place]), roll.weight);
            rolls[roll.joint] = inner.zip(outer).map(|(inner, outer)| Roll { inner, outer, axis, weight });
        }
    }
    rolls
}
