//! The colours of each kind of creature.

use glam::Vec3;

use super::plan::{BodyPlan, Form};

/// Linear colours.
#[derive(Clone, Copy)]
pub(super) struct Palette {
    /// The colour the creature is known by.
    pub main: Vec3,
    /// What the main colour is set against.
    pub dark: Vec3,
    /// Bellies, bands and claws.
    pub pale: Vec3,
    /// Eyes and noses.
    pub black: Vec3,
}

impl Palette {
    pub fn of(plan: &BodyPlan) -> Self {
        let [main, dark, pale] = match plan.form() {
            Form::Spider => [0xf2701d, 0x342b30, 0xf5d9ae],
            Form::Ant => [0xc4452a, 0x40201c, 0xf0b060],
            Form::Crab => [0x2a9d9a, 0x1d3d52, 0xf6e3c0],
            Form::Centipede => [0xc23b22, 0x38202a, 0xf6bd45],
            Form::Dog => [0xd9853b, 0x6e3f22, 0xfaf0dc],
            Form::Bird => [0x3577c9, 0x1e3263, 0xf8e9c8],
            Form::Humanoid => [0x2f8fb5, 0x2b3445, 0xf3d9bb],
        }
        .map(from_hex);
        let black = from_hex(0x0e0c10);
        match plan.colour.map(|colour| Vec3::from(colour.map(to_linear))) {
            Some(main) => {
                Self { main, dark: main * 0.08 + 0.02, pale: main.lerp(Vec3::splat(0.9), 0.75), black }
            }
            None => Self { main, dark, pale, black },
        }
    }
}

pub(super) fn from_hex(hex: u32) -> Vec3 {
    Vec3::from([16, 8, 0].map(|shift| to_linear(((hex >> shift) & 0xff) as f32 / 255.0)))
}

fn to_linear(srgb: f32) -> f32 {
    if srgb <= 0.04045 { srgb / 12.92 } else { libm::powf((srgb + 0.055) / 1.055, 2.4) }
}
