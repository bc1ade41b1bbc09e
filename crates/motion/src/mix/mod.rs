//! Several replays as one: blends, cross-fades and masked layers.

mod layer;
mod playhead;
mod rhythm;
mod shapes;
mod tread;

use std::ops::Range;
use std::sync::Arc;

use legwork_posture::{Posture, Solver};

pub use layer::Layer;
pub use playhead::Playhead;
use rhythm::Rhythm;
pub use tread::Cadence;
use tread::Tread;

use crate::Wrap;
use crate::replay::Sampling;

/// Why layers cannot be mixed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MixError {
    /// A number is negative, NaN or infinite.
    #[error("the `{setting}` of layer {layer} must be a finite number from 0")]
    Setting {
        /// Counted from 0.
        layer: usize,
        /// The name of the field of [`Layer`].
        setting: &'static str,
    },
    /// Holds the index of a layer whose replay or nodes do not fit the rig.
    #[error("layer {0} was made for another rig")]
    OtherRig(usize),
}

/// A stack of [`Layer`]s for one rig. It keeps no playing state, so actors share one, and each has a
/// [`Playhead`].
///
/// Neighbours with the same `start`, `end` and `nodes` are blended by their weights. Each such blend
/// covers what lies beneath it: wholly, once it has faded in, if its weights add up to 1 or more.
/// Loops that travel by steps share one clock, counted in strides, so their footfalls stay together
/// through any blend or fade.
///
/// # Panics
/// Its methods may panic on the playhead of another mix, and [`Mix::overlay`] on a posture of another rig.
#[derive(Clone)]
pub struct Mix {
    solver: Arc<Solver>,
    layers: Vec<Layer>,
    /// One per layer; `None` for one that is not a loop that travels by steps.
    treads: Vec<Option<Tread>>,
    /// Whether enough layers keep in step to need a shared clock.
    shares_clock: bool,
    tiers: Vec<Tier>,
    /// The rest pose with its feet planted.
    standing: Posture,
}

/// Leaves out the frames, which run to megabytes.
impl std::fmt::Debug for Mix {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Mix").field("tiers", &self.tiers).finish_non_exhaustive()
    }
}

/// Layers that are blended with each other, and then laid over those before.
#[derive(Clone, Debug)]
struct Tier {
    layers: Range<usize>,
    /// For each chain, whether it is moved.
    mask: Option<Vec<bool>>,
    shapes: shapes::ShapeMask,
}

/// Memory that mixing reuses. Keep one per thread; it carries nothing from one call to the next.
#[derive(Clone, Debug, Default)]
pub struct MixScratch {
    postures: Option<[Posture; 2]>,
}

impl Tier {
    fn strength(&self, playhead: &Playhead) -> f32 {
        playhead.cursors[self.layers.clone()].iter().map(|cursor| cursor.strength).sum()
    }

    /// How much of what lies beneath it hides, from 0 to 1.
    fn cover(&self, playhead: &Playhead) -> f32 {
        // Weights past 1 in all must not hurry a fade.
        let weight: f32 = playhead.cursors[self.layers.clone()].iter().map(|cursor| cursor.weight).sum();
        self.strength(playhead) / weight.max(1.0)
    }

    fn travels(&self) -> bool {
        self.mask.as_ref().is_none_or(|mask| mask[0])
    }
}

impl Mix {
    /// Stacks `layers`, the lowest first, for the rig of `solver`.
    pub fn new(solver: Arc<Solver>, layers: Vec<Layer>) -> Result<Self, MixError> {
        let rig = solver.rig();
        let mut standing = Posture::rest(rig);
        rig.legs().iter().for_each(|leg| standing.goals[leg.chain].contact = 1.0);
        let mut sampled = standing.clone();
        for (index, layer) in layers.iter().enumerate() {
            if let Some(setting) = layer.fault() {
                return Err(MixError::Setting { layer: index, setting });
            }
            layer.replay.sample(0.0, Wrap::Hold, &mut sampled);
            if (sampled.goals.len(), sampled.turns.len()) != (standing.goals.len(), standing.turns.len())
                || ![0, rig.shapes().count()].contains(&sampled.shape_weights.len())
                || layer.nodes.iter().flatten().any(|&node| node >= rig.nodes().len())
            {
                return Err(MixError::OtherRig(index));
            }
        }
        let tread =
            |layer: &Layer| (layer.wrap == Wrap::Loop).then(|| Tread::of(&layer.replay, rig)).flatten();
        let treads: Vec<_> = layers.iter().map(tread).collect();
        let shares_clock =
            layers.iter().zip(&treads).filter(|(layer, tread)| layer.sync && tread.is_some()).count() > 1;
        let tiers = layers.chunk_by(Layer::blends_with).scan(0, |next, blend| {
            let first = std::mem::replace(next, *next + blend.len());
            Some(Tier {
                layers: first..*next,
                mask: blend[0].mask(rig),
                shapes: shapes::ShapeMask::new(rig, blend),
            })
        });
        let tiers = tiers.collect();
        Ok(Self { solver, layers, treads, shares_clock, tiers, standing })
    }

    /// The solver that it was made for.
    #[inline]
    pub fn solver(&self) -> &Arc<Solver> {
        &self.solver
    }

    /// Writes the posture at a playhead of this mix. Beneath all layers the body stands at rest.
    ///
    /// Nothing is allocated once `posture` and `scratch` have held each layer's.
    pub fn sample(&self, playhead: &Playhead, scratch: &mut MixScratch, posture: &mut Posture) {
        let lowest = self.lowest_shown(playhead);
        if lowest.is_none() {
            posture.clone_from(&self.standing);
        }
        self.stack(lowest, playhead, scratch, posture);
    }

    /// Lays the layers over a posture of the same rig from another source, such as a gait.
    pub fn overlay(&self, playhead: &Playhead, scratch: &mut MixScratch, posture: &mut Posture) {
        self.stack(self.lowest_shown(playhead), playhead, scratch, posture);
    }

    /// `lowest` is as [`lowest_shown`](Self::lowest_shown).
    fn stack(
        &self,
        lowest: Option<usize>,
        playhead: &Playhead,
        scratch: &mut MixScratch,
        posture: &mut Posture,
    ) {
        let fresh = || [self.standing.clone(), self.standing.clone()];
        let [blended, single] = scratch.postures.get_or_insert_with(fresh);
        if let Some(lowest) = lowest {
            self.blend(&self.tiers[lowest], playhead, single, posture);
        }
        for tier in &self.tiers[lowest.map_or(0, |lowest| lowest + 1)..] {
            let cover = tier.cover(playhead);
            if cover > 0.0 {
                self.blend(tier, playhead, single, blended);
                match &tier.mask {
                    Some(mask) => {
                        posture
                            .blend_chains(self.solver.rig(), blended, |chain| cover * f32::from(mask[chain]));
                        let (layers, cursors) = (tier.layers.clone(), &playhead.cursors[tier.layers.clone()]);
                        tier.shapes.overlay(&self.layers[layers], cursors, &mut posture.shape_weights);
                    }
                    None => posture.blend(blended, cover),
                }
            }
        }
    }

    /// The highest tier that hides all beneath it.
    fn lowest_shown(&self, playhead: &Playhead) -> Option<usize> {
        self.tiers.iter().rposition(|tier| tier.mask.is_none() && tier.cover(playhead) >= 1.0)
    }

    /// Writes the weighted mean of a tier's layers.
    fn blend(&self, tier: &Tier, playhead: &Playhead, single: &mut Posture, blended: &mut Posture) {
        let mut total = 0.0;
        for index in tier.layers.clone().filter(|&index| playhead.cursors[index].strength > 0.0) {
            let (layer, cursor) = (&self.layers[index], playhead.cursors[index]);
            let sampled = if total == 0.0 { &mut *blended } else { &mut *single };
            let legs = playhead.is_for_legs.then(|| self.solver.leg_parts());
            let tread = self.treads[index].as_ref().filter(|_| playhead.vigour < 1.0);
            let calm = tread.map(|tread| (&tread.still, 1.0 - playhead.vigour));
            layer.replay.sample_as(Sampling { legs, calm }, cursor.time, layer.wrap, sampled);
            if total > 0.0 {
                blended.blend(single, cursor.strength / (total + cursor.strength));
            }
            total += cursor.strength;
        }
    }

    fn in_step(&self) -> impl Iterator<Item = (usize, &Rhythm)> {
        (0..self.layers.len()).filter_map(|layer| Some((layer, self.rhythm(layer)?)))
    }

    /// `None` for a layer that keeps its own time.
    fn rhythm(&self, layer: usize) -> Option<&Rhythm> {
        let tread = self.treads[layer].as_ref().filter(|_| self.shares_clock && self.layers[layer].sync)?;
        Some(&tread.rhythm)
    }
}
