//! Lists the ways in which a body could be read, and scores each on all the evidence.
//!
//! A reading is an up axis, a facing and a choice of legs. No single measure decides one, so an odd bone costs a
//! few points and spoils nothing. [`super::weights`] holds what each measure is worth.

use glam::{Mat3, Quat, Vec3};
use legwork_model::Model;
use legwork_skeleton::{Frame, LimbKind, Node, NodeKind, RigSetup, Skeleton};

use super::body::{Body, mean};
use super::chains::Evidence;
use super::limbs::{self, Branch, LegSeed, Pair};
use super::mirror::{self, Mirror, ON_AXIS};
use super::names::Role;
use super::steps::Steps;
use super::support::Scales;
use super::weights::{self, CLEAR_LEAD, SURE_LEAD, axes, ramp, when};
use super::{AutorigError, Hints, draft, facing, keys};

const UPS: [Vec3; 6] = [Vec3::Y, Vec3::Z, Vec3::NEG_Z, Vec3::X, Vec3::NEG_X, Vec3::NEG_Y];
/// The most points of each joint's skin that the search looks at, besides its outermost ones.
const SKIN_POINTS: usize = 64;
/// The mirror mismatch at which a plane shows no symmetry at all.
const NO_SYMMETRY: f32 = 0.3;
/// The same for the skin.
const NO_SKIN_SYMMETRY: f32 = 0.03;
/// Twin joints are apart from this share of their limb's length.
const HIPS_APART: f32 = 0.03;
/// The most readings that are laid out in full.
const MOST_AUDITS: usize = 12;
/// Two directions are the same choice if the cosine between them is above this.
const SAME_WAY: f32 = 0.85;

#[derive(Clone)]
pub(super) struct Reading {
    pub up: Vec3,
    pub forward: Vec3,
    pub legs: Vec<LegSeed>,
    /// The joint at which each leg starts to bend.
    hips: Vec<usize>,
    /// The facing that the hips alone show. Limbs that swing do not move them.
    square: Option<Vec3>,
    /// Whether it has legs, and would be almost as likely with none.
    pub may_be_legless: bool,
    /// Whether every reading with another up axis is far behind.
    pub is_surely_up: bool,
    /// What the audit took off its score, and whether any of that was for names.
    pub flaws: f32,
    pub is_miscast: bool,
    score: f32,
}

impl Reading {
    pub fn turn(&self) -> Result<Frame, AutorigError> {
        upright(self.up, self.forward).ok_or(AutorigError::Axes)
    }

    /// Faces it square to its hips, since a pose or a prop may have pulled the mirror plane aside.
    pub fn square_up(&mut self) {
        self.forward = self.square.filter(|square| square.dot(self.forward) > 0.5).unwrap_or(self.forward);
    }

    /// Whether it is both sounder and likelier than a reading of another pose or tree.
    pub fn beats(&self, other: &Self) -> bool {
        self.flaws < other.flaws && self.score > other.score
    }

    fn has_legs_of(&self, other: &Self) -> bool {
        self.legs.iter().map(|leg| leg.start).eq(other.legs.iter().map(|leg| leg.start))
    }

    /// The hints that choose this reading over `best`, and a sentence that says so.
    pub fn as_rival(&self, best: &Self, skeleton: &Skeleton) -> (Hints, String) {
        let mut hints = Hints { up: Some(self.up), forward: Some(self.forward), ..Hints::default() };
        let [up, forward] = [self.up, self.forward].map(RigSetup::axis_name);
        let doubt = if self.up.dot(best.up) < SAME_WAY {
            format!(
                "little shows which way is up; set `up` to {up} if it is not {}",
                RigSetup::axis_name(best.up)
            )
        } else if self.forward.dot(best.forward) < SAME_WAY {
            let taken = RigSetup::axis_name(best.forward);
            format!("little shows which way it faces; set `forward` to {forward} if it is not {taken}")
        } else {
            let (taken, other) = (best.legs.len(), self.legs.len());
            let key = self.hip_key(skeleton);
            format!(
                "little shows which limbs are legs; {taken} are taken, and `hip_key` set to \"{key}\" takes {other}"
            )
        };
        hints.hip_key = (!self.has_legs_of(best) && !self.legs.is_empty()).then(|| self.hip_key(skeleton));
        (hints, doubt)
    }

    fn hip_key(&self, skeleton: &Skeleton) -> String {
        self.hips.iter().map(|&hip| skeleton.joints()[hip].name.as_str()).collect::<Vec<_>>().join(",")
    }
}

/// The best reading that `setup` allows, and the second if that is close.
pub(super) fn best(
    model: &Model,
    body: &Body,
    mirror: &Mirror,
    setup: &RigSetup,
) -> Result<(Reading, Option<Reading>), AutorigError> {
    let frames = frames(model, body, mirror, setup);
    let (steps, whole, body) = (Steps::watch(model, body), body, body.thinned(SKIN_POINTS));
    let (mut readings, mut fault) = (Vec::new(), AutorigError::Axes);
    for (up, forward, prior) in frames {
        let Some(turn) = upright(up, forward) else { continue };
        let (body, steps) = (body.turned(turn.rotation), steps.turned(turn.rotation));
        let pairs = limbs::pairs(&body);
        let choices = match choices(&body, &pairs, &steps, &model.skeleton, setup) {
            Ok(choices) => choices,
            Err(error) => {
                fault = error;
                continue;
            }
        };
        let (first, mut clearest) = (readings.len(), 0.0f32);
        for (legs, score) in choices {
            let evidence = Evidence { body: &body, skeleton: &model.skeleton, poses: &[] };
            let shape = |&seed: &LegSeed| {
                let mut node = Node::new("", NodeKind::Limb(LimbKind::Leg), None, Vec::new());
                evidence.shape_leg(&mut node, seed, legs.len() == 2);
                node
            };
            let nodes: Vec<Node> = legs.iter().map(shape).collect();
            let hips: Vec<usize> = nodes.iter().map(|node| node.extension.joints[0]).collect();
            let limbs: Vec<Branch> = legs.iter().map(|leg| Branch::new(&body, leg.start, true)).collect();
            let forwards = facing::forwards(&body, &limbs, &nodes, &steps);
            let posture = head_up(&body, &hips) - off_balance(&body, &limbs);
            clearest = clearest.max(forwards.abs());
            let square = square_to_hips(&pairs, &legs, turn.rotation);
            for sign in [1.0, -1.0].into_iter().take(if setup.forward.is_some() { 1 } else { 2 }) {
                let habit = weights::facing::HABIT * (forward * sign).dot(usual_forward(up));
                // Half each way, so that the two facings differ by the whole of the evidence.
                let score = prior + score + posture + (sign * forwards - forwards.abs() + habit) / 2.0;
                // Adding zero clears a negative zero, which a rig file would not keep.
                let (forward, square) = (forward * sign + 0.0, square.map(|square| square * sign + 0.0));
                readings.push(Reading {
                    up,
                    forward,
                    legs: legs.clone(),
                    hips: hips.clone(),
                    square,
                    may_be_legless: false,
                    is_surely_up: false,
                    flaws: 0.0,
                    is_miscast: false,
                    score,
                });
            }
        }
        // A clear front speaks for these axes, but not for one choice of legs: more legs give more to go by.
        readings[first..].iter_mut().for_each(|reading: &mut Reading| reading.score += clearest / 2.0);
    }
    readings.sort_by(|a, b| b.score.total_cmp(&a.score));
    let audited = audit(&body, &model.skeleton, &mut readings);
    let unaudited = readings.split_off(audited);
    readings.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut best = readings.first().cloned().ok_or(fault)?;
    // Bones are placed by eye, so skin that is square to the axes says more than hips that are a little off.
    let skin_gap = |forward: Vec3| mirror::skin_mismatch(whole, best.up.cross(forward).normalize_or_zero());
    if let Some(square) = best.square
        && best.forward.abs().max_element() == 1.0
        && skin_gap(best.forward).zip(skin_gap(square)).is_some_and(|(own, other)| own < other)
    {
        best.square = None;
    }
    best.is_surely_up = (readings.iter().chain(&unaudited))
        .all(|it| it.up.dot(best.up) > SAME_WAY || best.score - it.score > SURE_LEAD);
    best.may_be_legless = !best.legs.is_empty()
        && readings.iter().any(|it| it.legs.is_empty() && best.score - it.score < CLEAR_LEAD);
    let rival = readings.into_iter().take_while(|it| best.score - it.score < CLEAR_LEAD).find(|it| {
        let is_turned = it.up.dot(best.up) < SAME_WAY || it.forward.dot(best.forward) < SAME_WAY;
        is_turned || !(it.has_legs_of(&best) || it.legs.is_empty())
    });
    Ok((best, rival))
}

/// Lays out the likeliest of the sorted `readings` in full, and charges each for what it contradicts. It stops where
/// none can come close to the best any more (branch and bound), and returns how many it did.
fn audit(body: &Body, skeleton: &Skeleton, readings: &mut [Reading]) -> usize {
    let mut best = f32::NEG_INFINITY;
    for (index, reading) in readings.iter_mut().enumerate() {
        if index == MOST_AUDITS || reading.score < best - CLEAR_LEAD {
            return index;
        }
        let Ok(turn) = reading.turn() else { continue };
        let (_, flaws) = draft::complete(&mut body.turned(turn.rotation), skeleton, &reading.legs, &[]);
        (reading.flaws, reading.is_miscast) = (flaws.cost, flaws.is_miscast);
        reading.score -= flaws.cost;
        best = best.max(reading.score);
    }
    readings.len()
}

/// Each up axis with a facing across a mirror plane, and the evidence for them that needs no limbs.
fn frames(model: &Model, body: &Body, mirror: &Mirror, setup: &RigSetup) -> Vec<(Vec3, Vec3, f32)> {
    let symmetry = |&(normal, mismatch): &(Vec3, f32)| {
        let skin = mirror::skin_mismatch(body, normal).map_or(0.0, |gap| ramp(gap, NO_SKIN_SYMMETRY, 0.0));
        (normal, axes::SYMMETRY * ramp(mismatch, NO_SYMMETRY, 0.0) + axes::SKIN_SYMMETRY * skin)
    };
    let planes: Vec<(Vec3, f32)> = mirror.planes.iter().map(symmetry).collect();
    let mut frames = Vec::new();
    for given in setup.up.map_or(UPS.to_vec(), |up| vec![up]) {
        let up = given.normalize_or_zero();
        let prior = when(model.up.is_some_and(|stated| stated.dot(up) > SAME_WAY), axes::FORMAT_UP)
            + when(up == Vec3::Y, axes::Y_UP)
            + when(up == Vec3::Z, axes::Z_UP);
        if let Some(forward) = setup.forward {
            let across = up.cross(forward).normalize_or_zero();
            let plane = planes.iter().find(|plane| plane.0.dot(across).abs() > SAME_WAY);
            frames.push((given, forward, prior + plane.map_or(0.0, |plane| plane.1)));
            continue;
        }
        let slack = if setup.up.is_some() { 0.7 } else { 0.3 };
        for &(normal, symmetry) in planes.iter().filter(|plane| plane.0.dot(up).abs() < slack) {
            let on_axis = when(normal.abs().max_element() == 1.0, axes::ON_AXIS);
            frames.push((given, normal.cross(up).normalize_or_zero(), prior + on_axis + symmetry));
        }
    }
    frames
}

/// The choices of legs for an upright body, with their scores.
fn choices(
    body: &Body,
    pairs: &[Pair],
    steps: &Steps,
    skeleton: &Skeleton,
    setup: &RigSetup,
) -> Result<Vec<(Vec<LegSeed>, f32)>, AutorigError> {
    let scales = Scales::new(body, pairs, steps);
    if setup.hip_key.is_none() && setup.foot_key.is_none() {
        let mut supports = scales.supports();
        supports.sort_by(|a, b| b.score.total_cmp(&a.score));
        // One that is far behind on its legs cannot make that up on its facing.
        let least = supports[0].score - 3.0 * CLEAR_LEAD;
        let mut choices: Vec<(Vec<LegSeed>, f32)> = Vec::new();
        for support in supports.into_iter().filter(|support| support.score >= least) {
            if !choices.iter().any(|it| it.0.iter().map(|leg| &leg.start).eq(&support.legs)) {
                choices.push((support.legs.into_iter().map(LegSeed::new).collect(), support.score));
            }
        }
        return Ok(choices);
    }
    let legs = keys::legs_by_name(body, skeleton, setup.hip_key.as_deref(), setup.foot_key.as_deref())?;
    let alone = |leg: &LegSeed| scales.alone(&Pair { limb: Branch::new(body, leg.start, true), twin: None });
    let score = legs.iter().map(alone).sum::<f32>() / legs.len() as f32;
    Ok(vec![(legs, score)])
}

fn head_up(body: &Body, hips: &[usize]) -> f32 {
    let hips = mean(hips.iter().map(|&hip| body.at[hip])).unwrap_or(body.at[body.top]);
    let head = body.order.iter().find(|&&joint| body.names[joint].role == Some(Role::Head));
    // Only a biped carries its head over its hips, but then a beast's legs leave no doubt.
    head.map_or(0.0, |&head| axes::HEAD_UP * (body.at[head] - hips).normalize_or_zero().y)
}

fn off_balance(body: &Body, legs: &[Branch]) -> f32 {
    let Some(height) = legs.iter().map(|leg| leg.top - leg.low).reduce(f32::max) else { return 0.0 };
    let ahead = legs.iter().map(|leg| leg.end().z - body.centre[body.top].z);
    let outside = ahead.clone().fold(f32::MAX, f32::min).max(-ahead.fold(f32::MIN, f32::max));
    axes::OFF_BALANCE * ramp(outside / height, 0.4, 1.0)
}

/// The way that files with an up axis mostly face.
fn usual_forward(up: Vec3) -> Vec3 {
    Quat::from_rotation_arc(Vec3::Y, up.normalize_or(Vec3::Y)) * Vec3::Z
}

fn square_to_hips(pairs: &[Pair], legs: &[LegSeed], turn: Quat) -> Option<Vec3> {
    let of_legs = pairs.iter().filter(|pair| legs.iter().any(|leg| leg.start == pair.limb.start));
    let lines = of_legs.filter_map(|pair| {
        // Links that lead out to the hips may both start in the pelvis.
        let mut lines =
            pair.limb.points.iter().zip(&pair.twin.as_ref()?.points).map(|(one, other)| one - other);
        lines.find(|line| line.length() > HIPS_APART * pair.limb.length).map(|line| line * line.x.signum())
    });
    let forward = (turn.conjugate() * lines.sum::<Vec3>().cross(Vec3::Y)).try_normalize()?;
    Some(if forward.abs().max_element() >= ON_AXIS { forward.round() } else { forward })
}

/// The turn that takes `up` to +Y and `forward` to +Z; `None` if they span no plane.
fn upright(up: Vec3, forward: Vec3) -> Option<Frame> {
    let up = up.try_normalize()?;
    let left = Some(up.cross(forward.try_normalize()?)).filter(|left| left.length() > 0.01)?.normalize();
    let turn = Quat::from_mat3(&Mat3::from_cols(left, up, left.cross(up))).normalize().conjugate();
    Some(Frame::new(Vec3::ZERO, turn))
}
