//! Lines, dots and tinted triangles in level space, as plain numbers for a GPU.

use std::f32::consts::TAU;

use glam::Vec3;
use legwork_skeleton::{LimbKind, NodeKind, Side};

/// sRGB, and opacity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ink(pub [u8; 3], pub f32);

impl Ink {
    pub const DARK: Self = Self([24, 28, 36], 1.0);
    pub const PLAN: Self = Self([10, 160, 110], 1.0);
    pub const FORMER: Self = Self([214, 40, 140], 0.85);
    pub const PARTS: [Self; 3] =
        [Self([60, 200, 120], 1.0), Self([250, 205, 70], 1.0), Self([90, 175, 235], 1.0)];

    /// As in preview.png. Blue and orange stay apart for every kind of colour vision.
    pub fn of_side(side: Side) -> Self {
        match side {
            Side::Left => Self([44, 128, 230], 1.0),
            Side::Right => Self([240, 128, 36], 1.0),
            Side::Centre => Self([148, 118, 200], 1.0),
        }
    }

    /// With what a legend calls it.
    pub fn of_kind(kind: NodeKind) -> (&'static str, Self) {
        let (name, colour) = match kind {
            NodeKind::Pelvis => ("pelvis", [255, 255, 255]),
            NodeKind::Spine => ("spine", [255, 214, 64]),
            NodeKind::Limb(LimbKind::Leg) => ("leg", [64, 208, 255]),
            NodeKind::Limb(LimbKind::Arm) => ("arm", [255, 112, 96]),
            NodeKind::Limb(LimbKind::Head) => ("head", [200, 140, 255]),
            NodeKind::Limb(LimbKind::Tail) => ("tail", [255, 160, 210]),
            NodeKind::Limb(LimbKind::Wing) => ("wing", [255, 168, 48]),
            NodeKind::Effector => ("effector", [128, 240, 128]),
            _ => ("other", [170, 176, 186]),
        };
        (name, Self(colour, 1.0))
    }

    pub fn faded(self, share: f32) -> Self {
        Self(self.0, self.1 * share)
    }

    fn numbers(self) -> [f32; 4] {
        let [red, green, blue] = self.0.map(|channel| f32::from(channel) / 255.0);
        [red, green, blue, self.1]
    }
}

/// Lines with round ends: both ends, a width in points, and an ink.
#[derive(Debug, Default)]
pub(crate) struct Strokes(pub Vec<[f32; 11]>);

impl Strokes {
    pub fn line(&mut self, from: Vec3, to: Vec3, width: f32, ink: Ink) {
        let [red, green, blue, opacity] = ink.numbers();
        self.0.push([from.x, from.y, from.z, to.x, to.y, to.z, width, red, green, blue, opacity]);
    }

    pub fn dot(&mut self, at: Vec3, width: f32, ink: Ink) {
        self.line(at, at, width, ink);
    }

    pub fn polyline(&mut self, points: &[Vec3], width: f32, ink: Ink) {
        points.windows(2).for_each(|pair| self.line(pair[0], pair[1], width, ink));
    }

    /// A circle through the ends of both `axes`.
    pub fn ring(&mut self, centre: Vec3, axes: [Vec3; 2], width: f32, ink: Ink) {
        const SIDES: usize = 24;
        let point = |step: usize| {
            let (sine, cosine) = libm::sincosf(TAU * step as f32 / SIDES as f32);
            centre + axes[0] * cosine + axes[1] * sine
        };
        (0..SIDES).for_each(|step| self.line(point(step), point(step + 1), width, ink));
    }
}

#[derive(Debug, Default)]
pub(crate) struct Marks {
    /// Hidden by what is in front of them.
    pub among: Strokes,
    /// Corners of triangles that tint everything: a position and an ink.
    pub tints: Vec<[f32; 7]>,
    /// Drawn over everything, in order.
    pub over: Strokes,
}

impl Marks {
    pub fn tint(&mut self, corners: [Vec3; 3], ink: Ink) {
        let [red, green, blue, opacity] = ink.numbers();
        self.tints.extend(corners.map(|corner| [corner.x, corner.y, corner.z, red, green, blue, opacity]));
    }
}
