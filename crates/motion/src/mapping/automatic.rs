//! Pairs limbs with channels by kind, side and position.

use std::f32::consts::FRAC_PI_2;

use glam::{Quat, Vec3};
use legwork_skeleton::{ChainPart, LimbKind, NodeKind, Rig, Side};

use super::{Link, Mapping, Mode};
use crate::Motion;
use crate::math::percentile;
use crate::variant::opposite;

pub(super) const LEG: NodeKind = NodeKind::Limb(LimbKind::Leg);
pub(super) const ARM: NodeKind = NodeKind::Limb(LimbKind::Arm);
/// The least product of how far two spines lean forwards, as sines, for one to drive the other: an
/// upright back may drive any, but a chest never drives an abdomen that trails behind.
const LEAST_SPINE_AGREEMENT: f32 = -0.25;
/// In strides: how long after a hind foot the fore foot on its side lands, in a four-legged walk.
const FOUR_BEAT_LAG: f32 = 0.25;
/// The share of the gap between two neighbouring feet that they may close as they step in turn.
const ROOM_FOR_STEPS: f32 = 0.6;
/// The least that a stride is scaled by to fit: shorter steps would only tread on the spot.
const SHORTEST_STRIDE: f32 = 0.25;
/// What takes a keyed arm's channel on a body with no arms, best first.
const STAND_INS: [LimbKind; 5] =
    [LimbKind::Wing, LimbKind::Leg, LimbKind::Other, LimbKind::Tail, LimbKind::Head];

/// A motion and a rig, side by side.
pub(super) struct Pairing<'a> {
    motion: &'a Motion,
    sources: Vec<Outline>,
    targets: Vec<Outline>,
    shapes: Vec<super::ShapeLink>,
    mirror: bool,
}

impl<'a> Pairing<'a> {
    /// With `mirror`, the motion's left drives the rig's right.
    pub fn new(motion: &'a Motion, rig: &Rig, mirror: bool) -> Self {
        let mut sources = outline_of_motion(motion);
        for source in sources.iter_mut().filter(|_| mirror) {
            (source.side, source.root.x, source.end.x) =
                (opposite(source.side), -source.root.x, -source.end.x);
        }
        Self {
            motion,
            sources,
            targets: outline_of_rig(rig),
            shapes: super::shapes::by_name(motion, rig, mirror),
            mirror,
        }
    }

    pub fn mapping(&self) -> Mapping {
        let link = |node: usize| match self.targets[node].kind {
            NodeKind::Effector => None,
            NodeKind::Pelvis => {
                Some(self.link(node, self.sources.iter().position(|source| source.kind == NodeKind::Pelvis)?))
            }
            NodeKind::Spine => Some(self.link(node, spine_for(node, &self.targets, &self.sources)?)),
            NodeKind::Limb(_) if self.motion.keyed => self.keyed_limb(node),
            NodeKind::Limb(_) => self.limb(node),
        };
        let mut mapping = Mapping {
            links: (0..self.targets.len()).filter_map(link).collect(),
            shapes: self.shapes.clone(),
            stride: self.stride(),
        };
        if self.motion.keyed {
            self.add_stand_ins(&mut mapping);
        }
        mapping
    }

    /// Shortens a biped's steps until they fit between the feet of a body with six legs or more.
    fn stride(&self) -> f32 {
        let (own, offered) = (row(&self.targets, LEG, Side::Left), row(&self.sources, LEG, Side::Left));
        let ([_, _, _, ..], &[channel], false) = (&own[..], &offered[..], self.motion.keyed) else {
            return 1.0;
        };
        let Some(foot) = &self.motion.channels[channel].foot else { return 1.0 };
        let ahead = |share: f32| percentile(foot.positions.iter().map(|place| place.z), share).unwrap_or(0.0);
        let size = |leg: &Outline| leg.root.distance(leg.end);
        let step = (ahead(0.98) - ahead(0.02)) / size(&self.sources[channel]);
        let room = |pair: &[usize]| {
            let (front, back) = (&self.targets[pair[0]], &self.targets[pair[1]]);
            ROOM_FOR_STEPS * front.end.distance(back.end) / (step * size(front))
        };
        own.windows(2).map(room).fold(1.0, f32::min).max(SHORTEST_STRIDE)
    }

    /// A plain link, in the mode that suits the two.
    pub fn link(&self, node: usize, channel: usize) -> Link {
        let is_biped = |body: &[Outline]| body.iter().filter(|part| part.kind == LEG).count() == 2;
        let (kind, source) = (self.targets[node].kind, self.sources[channel].kind);
        let absolute = if self.motion.keyed {
            source == ARM || source == NodeKind::Limb(LimbKind::Wing)
        } else {
            kind == ARM || (kind == LEG && is_biped(&self.sources) && is_biped(&self.targets))
        };
        let mode = if absolute { Mode::Absolute } else { Mode::RestRelative };
        Link { mirror: self.mirror, ..Link::new(node, channel, mode) }
    }

    fn limb(&self, node: usize) -> Option<Link> {
        let Outline { kind, side, .. } = self.targets[node];
        let (own, offered) = (row(&self.targets, kind, side), row(&self.sources, kind, side));
        let across = row(&self.sources, kind, opposite(side));
        let rank = own.iter().position(|&limb| limb == node)?;
        let from_across = |channel: usize| {
            // A mirrored foot would slide against a body that turns or steps sideways.
            let flips = kind != LEG || self.motion.goes_straight();
            Link { mirror: self.mirror != flips, ..self.link(node, channel) }
        };
        let Some(&last) = offered.last() else {
            return Some(from_across(across[rank.checked_rem(across.len())?]));
        };
        if kind == LEG && own.len() == 1 {
            return Some(self.link(node, last));
        }
        // Neighbouring legs step in turn. One leg a side gives that by taking the other side's every
        // second time; more give it by being taken in order.
        if kind == LEG && offered.len() == 1 && (own.len() - rank).is_multiple_of(2) && side != Side::Centre {
            if own.len() == 2 && self.motion.walks_steadily() {
                return Some(Link { phase: FOUR_BEAT_LAG, ..self.link(node, last) });
            }
            return Some(
                across
                    .first()
                    .map_or(Link { phase: 0.5, ..self.link(node, last) }, |&other| from_across(other)),
            );
        }
        Some(self.link(node, offered[rank % offered.len()]))
    }

    /// A keyed channel names one limb, and drives no other. Legs that it leaves out stand.
    fn keyed_limb(&self, node: usize) -> Option<Link> {
        let Outline { kind, side, .. } = self.targets[node];
        let rank = row(&self.targets, kind, side).iter().position(|&limb| limb == node)?;
        let channels = &self.motion.channels;
        let named =
            row(&self.sources, kind, side).into_iter().find(|&channel| channels[channel].rank() == rank);
        let standing = || self.motion.channel_id(crate::channel::STANDING).filter(|_| kind == LEG);
        Some(self.link(node, named.or_else(standing)?))
    }

    fn add_stand_ins(&self, mapping: &mut Mapping) {
        let standing = self.motion.channel_id(crate::channel::STANDING);
        for (channel, source) in self.sources.iter().enumerate().filter(|(_, source)| source.kind == ARM) {
            if !row(&self.targets, ARM, source.side).is_empty() {
                continue;
            }
            // A biped's leg is needed for standing.
            let spare = |kind: &NodeKind| *kind != LEG || row(&self.targets, LEG, source.side).len() > 1;
            let mut candidates = (STAND_INS.into_iter().map(NodeKind::Limb).filter(spare))
                .flat_map(|kind| [source.side, Side::Centre].map(|side| row(&self.targets, kind, side)))
                .filter_map(|row| row.first().copied());
            let free = |node: &usize| mapping.link(*node).is_none_or(|link| Some(link.channel) == standing);
            let Some(node) = candidates.find(free) else { continue };
            // A leg under the body is raised forwards where an arm is raised upwards.
            let Outline { kind, root, end, .. } = self.targets[node];
            let hangs = if kind == LEG { (root - end).normalize_or_zero().y.max(0.0) } else { 0.0 };
            mapping
                .set(Link { rotate: Quat::from_rotation_x(FRAC_PI_2 * hangs), ..self.link(node, channel) });
        }
    }
}

/// What a channel and a node have in common.
pub(crate) struct Outline {
    kind: NodeKind,
    side: Side,
    parent: Option<usize>,
    root: Vec3,
    end: Vec3,
}

pub(crate) fn outline_of_motion(motion: &Motion) -> Vec<Outline> {
    let outlines = motion.channels.iter().map(|channel| {
        let track = &channel.limb.extension;
        let (kind, side, parent) = (channel.kind, channel.side(), channel.parent);
        Outline { kind, side, parent, root: track.points[0], end: track.end() }
    });
    outlines.collect()
}

pub(crate) fn outline_of_rig(rig: &Rig) -> Vec<Outline> {
    let outlines = rig.nodes().iter().enumerate().map(|(index, node)| {
        let chain = &rig.chains()[rig.chain_of(index, ChainPart::Extension).unwrap_or(0)];
        Outline {
            kind: node.kind,
            side: node.side,
            parent: node.parent,
            root: chain.points[0],
            end: chain.end(),
        }
    });
    outlines.collect()
}

/// The spines that make one back with `spine`, from the pelvis outwards. Rigs cut a back in different
/// places, so backs are matched whole.
pub(crate) fn back_of(spine: usize, body: &[Outline]) -> Vec<usize> {
    let next = |above: &usize| {
        let is_spine = |part: usize| body[part].kind == NodeKind::Spine;
        (0..body.len()).find(|&part| is_spine(*above) && is_spine(part) && body[part].parent == Some(*above))
    };
    let before = |&part: &usize| body[part].parent.filter(|above| next(above) == Some(part));
    let first = std::iter::successors(Some(spine), before).take(body.len()).last();
    std::iter::successors(first, next).take(body.len()).collect()
}

fn spine_for(node: usize, targets: &[Outline], sources: &[Outline]) -> Option<usize> {
    let course = |back: &[usize], body: &[Outline]| {
        let base = body[back[0]].parent.map_or(Vec3::ZERO, |parent| body[parent].end);
        (body[back[back.len() - 1]].end - base).normalize_or_zero()
    };
    let own = back_of(node, targets);
    let spines = (0..sources.len()).filter(|&channel| sources[channel].kind == NodeKind::Spine);
    let own_course = course(&own, targets);
    let (_, back) = (spines.map(|spine| back_of(spine, sources)))
        .map(|back| (course(&back, sources), back))
        .filter(|(course, _)| course.z * own_course.z > LEAST_SPINE_AGREEMENT)
        .max_by(|a, b| a.0.dot(own_course).total_cmp(&b.0.dot(own_course)))?;
    back.get(own.iter().position(|&spine| spine == node)? * back.len() / own.len()).copied()
}

/// The limbs of one kind on one side, front first, or highest first where they are level.
fn row(body: &[Outline], kind: NodeKind, side: Side) -> Vec<usize> {
    let lead = |&part: &usize| {
        let Outline { root, end, .. } = body[part];
        if kind == LEG { root.z + end.z } else { root.z + root.y }
    };
    let mut row: Vec<usize> =
        (0..body.len()).filter(|&part| (body[part].kind, body[part].side) == (kind, side)).collect();
    row.sort_by(|a, b| lead(b).total_cmp(&lead(a)));
    row
}
