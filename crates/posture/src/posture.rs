//! What every source of movement yields.

use glam::{Quat, Vec3};
use legwork_skeleton::{Frame, Rig, RigChain};

/// Where one chain should end, and how it gets there. All of it is in body space.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[non_exhaustive]
// Replays write it four numbers at a time, in this order.
#[repr(C)]
pub struct Goal {
    /// The turn from rest of the joint the chain ends at, if it ends at one.
    pub end: Quat,
    /// From the chain's first point to its last, in chain lengths at rest, whatever the stretch.
    pub reach: Vec3,
    /// The unit normal of the bend plane. The solver makes it square to `reach`.
    pub bend_normal: Vec3,
    /// Moves the chain's first joint from where its anchor carries it, in metres.
    pub shift: Vec3,
    /// The chain's length over its rest length.
    pub stretch: f32,
    /// From 0 in the air to 1 when planted. The solver ignores it.
    pub contact: f32,
    /// At 0 the chain takes its shape as it is; at 1 that shape is turned and bent to meet `reach`
    /// and `bend_normal`.
    pub weight: f32,
}

impl Goal {
    /// The contact from which a foot counts as planted: all of it, but for rounding between frames.
    pub const PLANTED: f32 = 0.99;

    /// One with no reach and no weight, to be filled in.
    #[doc(hidden)]
    pub const BLANK: Self = Self {
        reach: Vec3::ZERO,
        bend_normal: Vec3::ZERO,
        end: Quat::IDENTITY,
        stretch: 1.0,
        contact: 0.0,
        weight: 0.0,
        shift: Vec3::ZERO,
    };

    /// The goal that a chain meets at rest, with no weight.
    pub fn rest(chain: &RigChain) -> Self {
        let reach =
            if chain.length > 0.0 { (chain.end() - chain.points[0]) / chain.length } else { Vec3::ZERO };
        Self { reach, bend_normal: chain.bend_normal, ..Self::BLANK }
    }
}

/// A pelvis frame, and a goal and a shape for each chain, laid out in the order of a rig's chains.
///
/// *Body space* turns with the pelvis and has the axes of character space at rest. Turns are from
/// the rest pose and in body space, not relative to a parent: a bone whose turn is `q` points along
/// `pelvis.rotation * q * its rest direction`, whatever the bones before it do.
#[derive(Debug, PartialEq)]
#[non_exhaustive]
pub struct Posture {
    /// The pelvis joint's position in the actor's space, and its turn from rest.
    pub pelvis: Frame,
    /// One per [`Rig::chains`]. Of the pelvis's own, only `end` counts: it turns that joint alone.
    pub goals: Vec<Goal>,
    /// The shapes: one turn per bone, which holds its direction and twist. [`RigChain::bones`] indexes it.
    ///
    /// `q` and `-q` differ only for roll bones: their signs tell a twist of 200 degrees from one of -160.
    pub turns: Vec<Quat>,
    /// Empty, or one per bone: how far its end has moved beyond what turn and stretch explain, in metres
    /// along the axes that character space had at rest. Only clips that move joints within a chain need it.
    pub slides: Vec<Vec3>,
    /// Empty, or one per [`Rig::riders`]: the joint's own shift and turn on top of its carrier's
    /// movement, along the axes that character space had at rest.
    pub riders: Vec<Frame>,
    /// Empty, or one per [`Rig::shapes`]: how far that blend shape's weight is from its rest.
    pub shape_weights: Vec<f32>,
}

/// `clone_from` reuses the memory that a posture already has.
impl Clone for Posture {
    fn clone(&self) -> Self {
        let (pelvis, goals, turns, slides, riders, shape_weights) = Default::default();
        let mut copy = Self { pelvis, goals, turns, slides, riders, shape_weights };
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        let Self { pelvis, goals, turns, slides, riders, shape_weights } = source;
        self.pelvis = *pelvis;
        self.goals.clone_from(goals);
        self.turns.clone_from(turns);
        self.slides.clone_from(slides);
        self.riders.clone_from(riders);
        self.shape_weights.clone_from(shape_weights);
    }
}

impl Posture {
    #[doc(hidden)]
    #[inline]
    pub fn prefetch(&self) {
        crate::prefetch(&*self.goals);
        crate::prefetch(&*self.turns);
        crate::prefetch(&*self.riders);
        crate::prefetch(&*self.slides);
    }

    /// The posture that solves to the rig's rest pose.
    pub fn rest(rig: &Rig) -> Self {
        Self {
            pelvis: Frame::new(rig.skeleton().rest_position(rig.pelvis()), Quat::IDENTITY),
            goals: rig.chains().iter().map(Goal::rest).collect(),
            turns: vec![Quat::IDENTITY; rig.bone_count()],
            slides: Vec::new(),
            riders: Vec::new(),
            shape_weights: Vec::new(),
        }
    }
}
