//! Hands that meet in the clip meet on the target, whatever the width of its shoulders.
//!
//! Arms keep their angles while the hands are apart, and the gap between the wrists as they near each other:
//! the importance of Shin, Lee, Shin and Gleicher's "Computer Puppetry" (2001), for one hand against the other.

use glam::Vec3;
use legwork_skeleton::easing::ramp;
use legwork_skeleton::{ChainPart, LimbKind, NodeKind, Rig, Side};

use super::Body;
use crate::channel::Track;
use crate::variant::Variants;
use crate::{Channel, Link, Mapping, Mode};

/// In arm lengths: wrists this near each other belong to hands that touch, or hold one thing.
const TOUCHING: f32 = 0.25;
/// In arm lengths: over this much more the arms go back to their angles.
const FADE: f32 = 0.4;
/// The same for hands that hang, which may be near each other with the hips between them.
const HANGING_FADE: f32 = 0.2;
/// In arm lengths above the shoulders: the heights between which wrists stop hanging.
const HANGING: (f32, f32) = (-0.85, -0.6);
/// The fade is at least this many times what narrow shoulders lack. With less, closing hands would part again.
const FADE_PER_LACK: f32 = 2.0;
/// In arm lengths: it grows with very broad shoulders, whose hands would snap shut, up to this.
const WIDEST_FADE: f32 = 0.6;
/// In arm lengths: the furthest that meeting straightens an arm. An elbow snaps in the last percent.
const LONGEST_REACH: f32 = 0.98;
/// In arm lengths: the furthest that hands are drawn back so that short arms can meet.
const MOST_DRAWN_IN: f32 = 0.3;
/// In arm lengths: shoulders that differ by less differ by rounding.
const SAME_WIDTH: f32 = 1e-3;
/// Each pass takes up a third or more of what the arms lack.
const DRAWING_PASSES: usize = 8;

/// A left arm and a right one that play the two arms of one source.
pub(super) struct Clasp<'a> {
    pub chains: [usize; 2],
    arms: [&'a Channel; 2],
    chest: &'a Track,
    /// Metres per unit of the motion, by the lengths of the arms.
    scale: f32,
    /// The mean of the target's arms, in metres.
    length: f32,
    /// How much narrower than the source's its shoulders are, in arm lengths.
    lack: f32,
}

impl<'a> Clasp<'a> {
    /// Arms that a mapping has moved on purpose are left where it put them.
    pub fn all(variants: &'a Variants, rig: &Rig, mapping: &Mapping) -> Vec<Self> {
        let links = |side: Side| {
            mapping.links().iter().copied().filter(move |link| {
                let node = &rig.nodes()[link.node];
                (node.kind, node.side) == (NodeKind::Limb(LimbKind::Arm), side)
            })
        };
        let pairs = links(Side::Left).zip(links(Side::Right));
        pairs.filter_map(|links| Self::new(variants, rig, links.into())).collect()
    }

    fn new(variants: &'a Variants, rig: &Rig, links: [Link; 2]) -> Option<Self> {
        let motion = variants.of(links[0]);
        let arms = links.map(|link| &motion.channels[link.channel]);
        let is_pair = std::ptr::eq(motion, variants.of(links[1]))
            && !motion.keyed
            && links.iter().all(|link| link.mode == Mode::Absolute && !link.is_adjusted())
            && arms.iter().all(|arm| arm.kind == NodeKind::Limb(LimbKind::Arm))
            && (arms[0].side(), arms[1].side(), arms[0].parent) == (Side::Left, Side::Right, arms[1].parent);
        let [left, right] = links.map(|link| rig.chain_of(link.node, ChainPart::Extension));
        let chains = [left?, right?];
        let (own, source) = (chains.map(|chain| &rig.chains()[chain]), arms.map(|arm| &arm.limb.extension));
        let length = own[0].length.midpoint(own[1].length);
        let scale = length / source[0].length().midpoint(source[1].length());
        let lack = source[0].points[0].distance(source[1].points[0]) * scale
            - own[0].points[0].distance(own[1].points[0]);
        (is_pair && scale.is_normal() && own.iter().all(|arm| arm.length > 0.0)).then_some(Self {
            chains,
            arms,
            chest: &motion.channels[arms[0].parent?].limb.extension,
            scale,
            length,
            lack: lack / length,
        })
    }

    pub fn has_same_shoulders(&self) -> bool {
        self.lack.abs() < SAME_WIDTH
    }

    /// From the source's right wrist to its left, in body space and the target's metres.
    fn gap(&self, frame: usize) -> Vec3 {
        let wrist = |arm: &Channel| {
            let tracks = || arm.limb.auxiliary.iter().chain([&arm.limb.extension]);
            let root = arm.limb.auxiliary.as_ref().unwrap_or(&arm.limb.extension).points[0];
            let span = |track: &Track| track.keys[frame].shift + track.keys[frame].reach * track.length();
            self.chest.last_turn(frame) * root + tracks().map(span).sum::<Vec3>()
        };
        (wrist(self.arms[0]) - wrist(self.arms[1])) * self.scale
    }

    /// How far to move each wrist of `body`, in body space and metres. `None` while the hands are apart.
    pub fn nudges(&self, body: &Body, frame: usize) -> Option<[Vec3; 2]> {
        let wanted = self.gap(frame);
        let fade = FADE.max(FADE_PER_LACK * self.lack).max(WIDEST_FADE.min(-self.lack));
        let [left, right] = self.arms.map(|arm| arm.limb.extension.keys[frame].reach);
        let height = (self.chest.last_turn(frame).conjugate() * left.midpoint(right)).y;
        let fade = HANGING_FADE + (fade - HANGING_FADE) * ramp(HANGING.0, HANGING.1, height);
        let importance = ramp(TOUCHING + fade, TOUCHING, wanted.length() / self.length);
        if importance <= 0.0 {
            return None;
        }
        let lengths = self.chains.map(|chain| body.rig().chains()[chain].length);
        let reaches = [0, 1].map(|arm| body.posture.goals[self.chains[arm]].reach * lengths[arm]);
        let [left, right] = self.chains.map(|chain| body.solver.chain_root(&body.posture, chain));
        let gap = body.posture.pelvis.rotation.conjugate() * (left - right) + reaches[0] - reaches[1];
        let half = (wanted - gap) * (0.5 * importance);
        // Arms that cannot meet so far out meet nearer the chest.
        let mut drawn = Vec3::ZERO;
        for _ in 0..DRAWING_PASSES {
            for (arm, nudge) in [half, -half].into_iter().enumerate() {
                let reach = reaches[arm] + nudge + drawn;
                drawn +=
                    reach.clamp_length_max(reaches[arm].length().max(LONGEST_REACH * lengths[arm])) - reach;
            }
        }
        let drawn = drawn.clamp_length_max(MOST_DRAWN_IN * importance * self.length);
        Some([drawn + half, drawn - half])
    }
}
