//! What an author says about a joint's physics.

use glam::Vec3;

/// The solid that stands for a body part's skin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
#[cfg_attr(feature = "serde", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum PartShape {
    /// The convex hull of the skin.
    Hull,
    /// Along the bone.
    Capsule,
    /// Along the part's axes.
    Box,
    /// As wide as the mean of the part's three sizes.
    Sphere,
}

/// The physics of one chain joint. Whatever is `None` follows from the skin and the kind of limb.
///
/// A part has three axes: along its bone, along its chain's bend normal, and square to both.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct BodyPart {
    /// A joint that a chain moves.
    pub joint: usize,
    /// Whether it is a rigid body of its own. If not, it and its skin ride on the part above.
    pub physical: Option<bool>,
    /// Its solid.
    pub shape: Option<PartShape>,
    /// The solid's full size along the part's axes, in metres.
    pub size: Option<Vec3>,
    /// The middle of the solid, in character space.
    pub centre: Option<Vec3>,
    /// In kilograms.
    pub mass: Option<f32>,
    /// The least and greatest turn from rest about the first axis, in radians.
    pub twist: Option<[f32; 2]>,
    /// The same about the second axis.
    pub bend: Option<[f32; 2]>,
    /// The same about the third axis.
    pub splay: Option<[f32; 2]>,
    /// The coefficient of friction.
    pub friction: Option<f32>,
    /// The share of its speed that it keeps in a bounce.
    pub bounce: Option<f32>,
    /// How fast the air slows its spin, per second. Its travel is slowed a fiftieth as fast.
    pub damping: Option<f32>,
    /// How firmly its joint springs back to rest, from 0 to 1.
    pub stiffness: Option<f32>,
}

impl BodyPart {
    /// A part with every setting at its default.
    pub fn new(joint: usize) -> Self {
        Self { joint, ..Self::default() }
    }

    pub(super) fn scale(&mut self, factor: f32) {
        self.size = self.size.map(|size| size * factor);
        self.centre = self.centre.map(|centre| centre * factor);
        self.mass = self.mass.map(|mass| mass * factor * factor * factor);
    }

    /// The settings that are out of range.
    pub(super) fn problems(&self) -> Vec<String> {
        let mut problems = Vec::new();
        let positive = f32::MIN_POSITIVE..=f32::MAX;
        let numbers = [
            ("mass", self.mass, positive.clone(), "above 0"),
            ("friction", self.friction, 0.0..=10.0, "from 0 to 10"),
            ("bounce", self.bounce, 0.0..=1.0, "from 0 to 1"),
            ("damping", self.damping, 0.0..=1000.0, "from 0 to 1000"),
            ("stiffness", self.stiffness, 0.0..=1.0, "from 0 to 1"),
        ];
        for (key, value, range, expected) in numbers {
            if let Some(value) = value.filter(|value| !range.contains(value)) {
                problems.push(format!("has a `{key}` of {value}, which must be {expected}"));
            }
        }
        let half_turn = 180.0f32.to_radians();
        for (key, range) in [("twist", self.twist), ("bend", self.bend), ("splay", self.splay)] {
            if range.is_some_and(|[least, most]| !(-half_turn <= least && least <= most && most <= half_turn))
            {
                problems.push(format!("needs a `{key}` of [least, greatest], each from -180 to 180 degrees"));
            }
        }
        if self.size.is_some_and(|size| !size.to_array().iter().all(|side| positive.contains(side))) {
            problems.push("needs a `size` of three numbers above 0".to_owned());
        }
        if self.centre.is_some_and(|centre| !centre.is_finite()) {
            problems.push("has a `centre` that is not finite".to_owned());
        }
        problems
    }
}
