//! A character's body parts: what its rig says, and the rest from its skin.

mod fit;
mod limits;
mod solid;

use std::fmt;

use glam::{Quat, Vec3};
use legwork_model::Model;
use legwork_skeleton::{BodyPart, PartShape, Pose, Rig};

use crate::zoom::Zoom;
pub(crate) use limits::{Limits, angles};
pub(crate) use solid::Solid;

/// The rigid bodies of one character. Its ragdolls share them.
#[derive(Clone, Debug)]
pub struct BodyParts {
    pub(crate) rig: Rig,
    pub(crate) parts: Vec<Part>,
    /// Every joint with the one that carries it in the rig, carriers first.
    pub(crate) tree: Vec<(usize, Option<usize>)>,
    /// For each joint, the part that it is or rides on.
    pub(crate) owners: Vec<Option<usize>>,
    /// For each pair of parts, whether they pass through each other: neighbours, and those that overlap at rest.
    pub(crate) overlaps: Vec<bool>,
    /// The length that tolerances are shares of, in metres: a leg, if it has any.
    pub(crate) size: f32,
    /// What its rates of damping and settling are multiplied by: less than 1 for a giant, and in a world that is
    /// enlarged for a smaller body.
    pub(crate) tempo: f32,
}

/// One rigid body, and the joint that holds it to its parent.
#[derive(Clone)]
pub struct Part {
    pub(crate) joint: usize,
    pub(crate) parent: Option<usize>,
    pub(crate) node: usize,
    /// From its own axes to character space, at rest.
    pub(crate) axes: Quat,
    pub(crate) shape: PartShape,
    /// Its flesh, and then its props.
    pub(crate) solids: Vec<Solid>,
    pub(crate) mass: f32,
    pub(crate) limits: Limits,
    pub(crate) friction: f32,
    pub(crate) bounce: f32,
    pub(crate) damping: f32,
    pub(crate) stiffness: f32,
    /// Of it and all that hangs from it, about its joint: the sum of mass times distance.
    pub(crate) moment: f32,
    /// The same with distance squared.
    pub(crate) inertia: f32,
}

impl BodyParts {
    /// Takes what `rig` says of each part, and fits the rest to `model`'s resting skin, or to the bones
    /// where there is none.
    ///
    /// # Panics
    /// If the model's skeleton is not the rig's, or the model fails [`Model::check`].
    pub fn fit(rig: &Rig, model: &Model) -> Self {
        assert_eq!(model.skeleton.len(), rig.skeleton().len(), "the model is of another skeleton");
        fit::fit(rig, model)
    }

    /// For a world that is enlarged. Its rig stays as it is, and gives only the body's structure.
    pub(crate) fn enlarged(&self, zoom: Zoom) -> Self {
        let (length, volume) = (zoom.0, zoom.0 * zoom.0 * zoom.0);
        let enlarge = |part: &Part| Part {
            solids: part.solids.iter().map(|solid| solid.enlarged(zoom)).collect(),
            mass: part.mass * volume,
            moment: part.moment * volume * length,
            inertia: part.inertia * volume * length * length,
            ..part.clone()
        };
        let tempo = self.tempo * Zoom::fitting(self.size).root() / zoom.root();
        Self {
            parts: self.parts.iter().map(enlarge).collect(),
            size: self.size * length,
            tempo,
            ..self.clone()
        }
    }

    /// The physical parts, parents first. The first is the pelvis.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// The rig they were fitted to.
    pub fn rig(&self) -> &Rig {
        &self.rig
    }

    /// In kilograms.
    pub fn mass(&self) -> f32 {
        self.parts.iter().map(|part| part.mass).sum()
    }

    /// One entry for every chain joint with all its settings filled in, for an author to edit.
    pub fn settings(&self) -> Vec<BodyPart> {
        let joints = self.rig.chains().iter().flat_map(|chain| &chain.joints);
        let describe = |&joint: &usize| {
            let (mut entry, part) =
                (BodyPart::new(joint), self.parts.iter().find(|part| part.joint == joint));
            entry.physical = Some(part.is_some());
            let Some(part) = part else { return entry };
            let flesh = &part.solids[0];
            (entry.shape, entry.size, entry.mass) = (Some(part.shape), Some(flesh.size), Some(part.mass));
            entry.centre = Some(self.rig.skeleton().rest_position(joint) + part.axes * flesh.centre);
            (entry.friction, entry.bounce) = (Some(part.friction), Some(part.bounce));
            entry.damping = Some(part.damping);
            if part.parent.is_some() {
                [entry.twist, entry.bend, entry.splay] =
                    [0, 1, 2].map(|axis| Some([part.limits.least[axis], part.limits.most[axis]]));
                entry.stiffness = Some(part.stiffness);
            }
            entry
        };
        joints.map(describe).collect()
    }

    /// How far the joint of `part`, one of [`parts`](Self::parts), is outside its limits in `pose`, in radians; zero
    /// within them. It shows where an animation asks for more than the ragdoll can follow.
    pub fn beyond_limits(&self, part: &Part, pose: &Pose) -> f32 {
        let Some(parent) = part.parent else { return 0.0 };
        let [above, own] = [self.parts[parent].joint, part.joint].map(|joint| pose.frames[joint].rotation);
        (angles(part.turn(above, own)).abs() - part.limits.half_range()).max_element().max(0.0)
    }
}

impl Part {
    /// The joint of the skeleton that it moves.
    pub fn joint(&self) -> usize {
        self.joint
    }

    /// The part it hangs from, among [`BodyParts::parts`].
    pub fn parent(&self) -> Option<usize> {
        self.parent
    }

    /// In kilograms.
    pub fn mass(&self) -> f32 {
        self.mass
    }

    /// Its solids, for drawing. Its joint's frame in a [`Pose`] places them.
    pub fn triangles(&self) -> Vec<[Vec3; 3]> {
        let triangles = self.solids.iter().flat_map(Solid::triangles);
        triangles.map(|corners| corners.map(|corner| self.axes * corner)).collect()
    }

    /// From its joint to its centre of mass, at rest.
    pub(crate) fn centre(&self) -> Vec3 {
        self.axes * self.solids[0].centre
    }

    /// Its turn from the middle of its limits, in its own axes.
    pub(crate) fn turn(&self, parent: Quat, own: Quat) -> Quat {
        (parent * self.axes * self.limits.middle()).conjugate() * own * self.axes
    }
}

impl fmt::Debug for Part {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Part");
        fields.field("joint", &self.joint).field("parent", &self.parent).field("shape", &self.shape);
        fields.field("mass", &self.mass).finish_non_exhaustive()
    }
}
