//! Decides how each chain of a rig takes its channel.

use glam::{Quat, Vec3};
use legwork_skeleton::{ChainPart, Frame, LimbKind, NodeKind, Rig, RigChain};

use super::limb::{self, Limb};
use super::strand::Strand;
use super::{effectors, fingers};
use crate::channel::Track;
use crate::convert::{hips_centre, rider_names, size_of};
use crate::mapping::{STRIDES, back_of, outline_of_motion, outline_of_rig};
use crate::math::arc;
use crate::shapes::WEIGHTS;
use crate::variant::Variants;
use crate::{Channel, Link, Mapping, Mode, Motion, MotionError, ShapeLink};

/// In the source's leg lengths: rest poses that differ by less are the same, but for rounding.
const SAME_PLACE: f32 = 1e-3;
/// In leg lengths: an offset beyond this is a typing error, or in centimetres.
pub(crate) const FARTHEST_OFFSET: f32 = 10.0;
/// In leg lengths: a tail up to this long swings as far as its source does.
const LONG_TAIL: f32 = 2.0;
/// The share of the source's scaled hip height below which a body rises and falls less.
const LOW_SLUNG: f32 = 0.8;
/// The least share of the source's rise and fall that it keeps, so that its feet still leave the ground.
const LEAST_RISE: f32 = 0.4;
/// In leg lengths: the same foot, measured from its skin and from its bones, differs by less.
const SAME_SOLE: f32 = 0.15;

pub(super) enum Fit<'a> {
    /// Nothing drives the chain.
    Rest,
    /// The track was made on a chain just like it.
    Copy(&'a Track),
    Strand(Strand<'a>),
    Limb(Limb<'a>),
}

pub(super) struct Plan<'a> {
    /// The motion as the pelvis plays it, which gives the hips and the travel.
    pub lead: &'a Motion,
    /// The pelvis's own offset, in metres, and turn.
    pub carriage: Frame,
    /// Metres per unit of the motion.
    pub scale: f32,
    /// The same along each axis, for the hips and for feet that are measured on the ground.
    pub scales: Vec3,
    /// Added to the scaled place of the source's hips, gives the target's.
    pub hips_offset: Vec3,
    /// Every chain, each after its carrier. The first `trunk` hold all that carries a leg's hip.
    pub fits: Vec<(usize, Fit<'a>)>,
    pub trunk: usize,
    pub contacts: Vec<(usize, &'a [f32])>,
    pub loose: Vec<(usize, &'a [Frame])>,
}

impl<'a> Plan<'a> {
    /// `mapping` must have passed [`check`].
    pub fn new(variants: &'a Variants, rig: &Rig, mapping: &Mapping) -> Self {
        let (scales, hips_offset) = proportions(variants.plain(), rig, mapping);
        let scale = scales.x;
        let pelvis = mapping.link(rig.chains()[0].node);
        let lead = pelvis.map_or(variants.plain(), |link| variants.of(link));
        let carriage =
            pelvis.map_or(Frame::IDENTITY, |link| Frame::new(link.offset * size_of(rig), link.rotate));
        let planner =
            Planner { variants, lead, is_carried: carriage != Frame::IDENTITY, rig, mapping, scale };
        let mut fits: Vec<(usize, Fit)> = Vec::new();
        for (index, chain) in rig.chains().iter().enumerate() {
            fits.push((index, planner.fit(chain, &fits)));
        }
        let is_outer = |(index, _): &(usize, Fit)| {
            let chain = &rig.chains()[*index];
            match rig.nodes()[chain.node].kind {
                NodeKind::Pelvis | NodeKind::Spine => false,
                NodeKind::Limb(_) => chain.part == ChainPart::Extension,
                NodeKind::Effector => true,
            }
        };
        fits.sort_by_key(is_outer);
        let contacts = rig.legs().iter().filter_map(|leg| {
            let link = mapping.link(leg.node)?;
            let foot = variants.of(link).channels[link.channel].foot.as_ref()?;
            Some((leg.chain, foot.contacts.as_slice()))
        });
        let trunk = fits.partition_point(|fit| !is_outer(fit));
        let loose = planner.loose(fits.iter().all(|(_, fit)| matches!(fit, Fit::Copy(_))));
        Self { lead, carriage, scale, scales, hips_offset, fits, trunk, contacts: contacts.collect(), loose }
    }
}

pub(super) fn check(motion: &Motion, rig: &Rig, mapping: &Mapping) -> Result<(), MotionError> {
    if !STRIDES.contains(&mapping.stride()) {
        return Err(MotionError::Stride(mapping.stride()));
    }
    let shapes = rig.shapes().count();
    let is_broken = |link: &&ShapeLink| {
        link.shape >= shapes || link.channel >= motion.shapes.len() || !WEIGHTS.contains(&link.gain)
    };
    if let Some(&link) = mapping.shape_links().iter().find(is_broken) {
        return Err(MotionError::ShapeLink(link));
    }
    mapping.links().iter().try_for_each(|&link| check_link(motion, rig, link))
}

fn check_link(motion: &Motion, rig: &Rig, link: Link) -> Result<(), MotionError> {
    let Link { node, channel, .. } = link;
    let problem = match (rig.nodes().get(node).map(|node| node.kind), motion.channels.get(channel)) {
        (None, _) => "the rig has no such node",
        (_, None) => "the motion has no such channel",
        (Some(NodeKind::Effector), _) => "an effector goes with its limb",
        _ if !(link.phase.is_finite() && link.swivel.is_finite()) => "its phase or swivel is not finite",
        _ if !link.offset.abs().cmple(Vec3::splat(FARTHEST_OFFSET)).all() => {
            "its offset is over 10 leg lengths"
        }
        _ if !link.rotate.is_normalized() => "its rotation is not a unit quaternion",
        _ => return Ok(()),
    };
    Err(MotionError::Link { node, channel, problem })
}

/// The scale along each axis, and the offset that then stands the target's feet where the source's stand.
fn proportions(motion: &Motion, rig: &Rig, mapping: &Mapping) -> (Vec3, Vec3) {
    let pairs: Vec<(&RigChain, &Track, Mode)> = (rig.legs().iter())
        .filter_map(|leg| {
            let link = mapping.link(leg.node)?;
            let channel = &motion.channels[link.channel];
            channel.foot.as_ref().map(|_| (&rig.chains()[leg.chain], &channel.limb.extension, link.mode))
        })
        .collect();
    let sizes = pairs.iter().map(|&(chain, track, mode)| limb::comparable_sizes(chain, track, mode));
    let (own, source) = sizes.fold((0.0, 0.0), |sum, sizes| (sum.0 + sizes.0, sum.1 + sizes.1));
    let scale = if own > 0.0 && source > 0.0 { own / source } else { size_of(rig) };
    let mut scales = Vec3::splat(scale);
    // A body slung low between its legs would hit the ground if it bobbed and crouched by their length.
    let drops =
        pairs.iter().map(|(chain, track, _)| (chain.points[0].y - chain.end().y, -track.line().y * scale));
    let (own, source) = drops.fold((0.0, 0.0), |sum, drops| (sum.0 + drops.0, sum.1 + drops.1));
    if source > 0.0 && own < LOW_SLUNG * source && pairs.iter().all(|pair| pair.2 == Mode::RestRelative) {
        scales.y *= (own / (LOW_SLUNG * source)).max(LEAST_RISE);
    }
    let mut offset =
        hips_centre(rig, |joint| rig.skeleton().rest_position(joint)) - motion.rest_hips * scales;
    if !pairs.is_empty() && pairs.iter().all(|pair| pair.2 == Mode::Absolute) {
        // A splayed or bent rest says nothing of standing height; only the ankles' does.
        let rises = pairs.iter().map(|(chain, track, _)| chain.end().y - track.end().y * scale);
        offset.y = rises.sum::<f32>() / pairs.len() as f32;
    }
    (scales, offset)
}

struct Planner<'a, 'b> {
    variants: &'a Variants<'a>,
    lead: &'a Motion,
    /// Whether the pelvis is moved from where the motion has it.
    is_carried: bool,
    rig: &'b Rig,
    mapping: &'b Mapping,
    scale: f32,
}

impl<'a, 'b> Planner<'a, 'b> {
    fn is_twin(&self, chain: &RigChain, track: &Track) -> bool {
        let same = |(own, source): (&Vec3, &Vec3)| {
            ((own - chain.points[0]) / self.scale).distance(source - track.points[0]) < SAME_PLACE
        };
        !self.lead.keyed
            && (chain.points.len(), chain.joints.len()) == (track.points.len(), track.joints())
            && chain.points.iter().zip(&track.points).all(same)
    }

    fn has_same_foot(&self, chain: &RigChain, channel: &Channel) -> bool {
        let own = self.rig.nodes()[chain.node].foot.and_then(|foot| foot.sole);
        let source = channel.foot.as_ref().and_then(|foot| foot.sole_length);
        let same = |([heel, toe], source): ([Vec3; 2], f32)| {
            (heel.distance(toe) / self.scale - source).abs() < SAME_SOLE
        };
        chain.part == ChainPart::Auxiliary || own.zip(source).is_none_or(same)
    }

    fn has_same_palm(&self, chain: &RigChain, channel: &Channel) -> bool {
        let arm = self.rig.chain_of(chain.node, chain.part).filter(|_| chain.part == ChainPart::Extension);
        let turn = |arm| fingers::palm_alignment(self.rig, arm, channel, Quat::IDENTITY);
        arm.is_none_or(|arm| turn(arm).xyz().length() < SAME_PLACE)
    }

    fn chains_of(&self, nodes: &[usize]) -> Vec<&'b RigChain> {
        let own = |&node: &usize| self.rig.chains().iter().filter(move |chain| chain.node == node);
        nodes.iter().flat_map(own).collect()
    }

    fn tracks_of(motion: &'a Motion, channels: &[usize]) -> Vec<&'a Track> {
        let limbs = channels.iter().map(|&channel| &motion.channels[channel].limb);
        limbs.flat_map(|limb| limb.auxiliary.iter().chain([&limb.extension])).collect()
    }

    /// `earlier` holds the fit of every chain before this one, in order.
    fn fit(&self, chain: &RigChain, earlier: &[(usize, Fit<'a>)]) -> Fit<'a> {
        let node = &self.rig.nodes()[chain.node];
        if node.kind == NodeKind::Effector {
            return self.fit_effector(chain, earlier).unwrap_or(Fit::Rest);
        }
        let Some(link) = self.mapping.link(chain.node) else { return Fit::Rest };
        let motion = self.variants.of(link);
        let channel = &motion.channels[link.channel];
        let steps_anew = self.is_carried || self.mapping.stride() != 1.0 || !std::ptr::eq(motion, self.lead);
        let adjusted = chain.part == ChainPart::Extension
            && node.kind != NodeKind::Pelvis
            && (link.is_adjusted() || (steps_anew && channel.foot.is_some()));
        if let NodeKind::Limb(LimbKind::Leg | LimbKind::Arm | LimbKind::Wing) = node.kind {
            return match channel.limb.track(chain.part) {
                None => Fit::Rest,
                Some(track)
                    if !adjusted
                        && self.is_twin(chain, track)
                        && self.has_same_foot(chain, channel)
                        && self.has_same_palm(chain, channel) =>
                {
                    Fit::Copy(track)
                }
                Some(track)
                    if chain.part == ChainPart::Extension && chain.length > 0.0 && track.length() > 0.0 =>
                {
                    Fit::Limb(Limb::new(
                        self.rig,
                        chain,
                        motion,
                        link,
                        self.mapping.stride(),
                        self.is_twin(chain, track),
                    ))
                }
                // Where a clavicle points is the body's build, not its movement.
                Some(track) => {
                    let is_girdle =
                        node.kind == NodeKind::Limb(LimbKind::Arm) && chain.part == ChainPart::Auxiliary;
                    Fit::Strand(Strand::new(&[chain], 0, &[track], Mode::RestRelative, 0).girdled(is_girdle))
                }
            };
        }
        let (chains, tracks) = if node.kind == NodeKind::Spine {
            let back = back_of(link.channel, &outline_of_motion(motion));
            (self.chains_of(&back_of(chain.node, &outline_of_rig(self.rig))), Self::tracks_of(motion, &back))
        } else {
            (self.chains_of(&[chain.node]), Self::tracks_of(motion, &[link.channel]))
        };
        let place = chains.iter().position(|other| std::ptr::eq(*other, chain)).unwrap_or(0);
        if !adjusted
            && chains.len() == tracks.len()
            && chains.iter().zip(&tracks).all(|(own, track)| self.is_twin(own, track))
        {
            return Fit::Copy(tracks[place]);
        }
        let mut strand = Strand::new(&chains, place, &tracks, link.mode, self.pelvic_joints(&chains));
        let line = chains[chains.len() - 1].end() - chains[0].points[0];
        if node.kind == NodeKind::Limb(LimbKind::Tail) && link.mode == Mode::RestRelative && !motion.keyed {
            strand = strand.carried_no_further(line, &channel.limb.extension);
            // A long tail is heavy, and its tip would sweep the ground if it swung as far as a short one.
            let (own, source) = (chain.length / self.scale, channel.limb.extension.length());
            if own > source.max(LONG_TAIL) {
                strand = strand.damped(source.max(LONG_TAIL) / own);
            }
        }
        if motion.keyed && link.mode == Mode::RestRelative {
            strand = strand.on_carrier(chains[0].anchor);
        }
        if adjusted {
            let aim = arc(line, line + link.offset * size_of(self.rig));
            strand = strand.turned(link.rotate * aim);
        }
        Fit::Strand(strand)
    }

    /// How many of a biped's spine joints carry its legs. They are its pelvis in all but name.
    fn pelvic_joints(&self, back: &[&RigChain]) -> usize {
        let legs = self.rig.legs();
        let carries_leg = |joint: usize| {
            let mut chains = self.rig.chains().iter();
            chains.any(|chain| chain.anchor == Some(joint) && legs.iter().any(|leg| leg.node == chain.node))
        };
        let joints: Vec<usize> = back.iter().flat_map(|chain| &chain.joints).copied().collect();
        let last = joints.iter().rposition(|&joint| legs.len() == 2 && carries_leg(joint));
        last.map_or(0, |last| last + 1)
    }

    fn fit_effector(&self, chain: &RigChain, earlier: &[(usize, Fit<'a>)]) -> Option<Fit<'a>> {
        let limb = self.rig.nodes()[chain.node].parent?;
        let link = self.mapping.link(limb)?;
        let channel = &self.variants.of(link).channels[link.channel];
        let limb_chain = self.rig.chain_of(limb, ChainPart::Extension)?;
        let limb_fit = &earlier[limb_chain].1;
        let (alignment, flat, share) = match limb_fit {
            Fit::Limb(limb) => (limb.end_alignment(), limb.flat_frames(), limb.roll()),
            _ => (Quat::IDENTITY, &[][..], 1.0),
        };
        let source = effectors::source_for(self.rig, limb_chain, chain.node, channel, alignment)?;
        let track = source.track(chain.part)?;
        if matches!(limb_fit, Fit::Copy(_)) && self.is_twin(chain, track) {
            return Some(Fit::Copy(track));
        }
        let hand = *self.rig.chains()[limb_chain].joints.last()?;
        let mut strand = Strand::new(&[chain], 0, &[track], Mode::RestRelative, 0);
        if link.mode == Mode::Absolute
            && chain.part == ChainPart::Extension
            && fingers::is_finger(&chain.points)
            && fingers::are_posed(channel)
        {
            let (arm, wrist) = (&channel.limb.extension, self.rig.skeleton().rest_position(hand));
            let own = (&chain.points[..], chain.joints.len(), wrist);
            strand =
                strand.jointwise(fingers::phalanges(own, (track, arm.points[arm.joints() - 1]), alignment));
        }
        Some(Fit::Strand(strand.on_hand(hand, &channel.limb.extension, alignment, flat, share)))
    }

    /// A loose joint copies a track only on the skeleton it was made for: elsewhere a name proves
    /// too little.
    fn loose(&self, same_skeleton: bool) -> Vec<(usize, &'a [Frame])> {
        let riders = rider_names(self.rig).into_iter().zip(self.rig.riders()).enumerate();
        let tracked = riders.filter(|_| same_skeleton).filter_map(|(index, (name, rider))| {
            let track =
                self.lead.loose.iter().find(|track| (track.name.as_str(), track.namesakes) == name)?;
            let rest = self.rig.skeleton().rest_position(rider.joint) / self.scale;
            (rest.distance(track.rest) < SAME_PLACE * (1.0 + rest.length()))
                .then_some((index, &track.keys[..]))
        });
        tracked.collect()
    }
}
