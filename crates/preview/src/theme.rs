//! The colours of sheets and marks, in sRGB.

use legwork_skeleton::Side;

pub(crate) type Rgb = [u8; 3];

pub(crate) const PAPER: Rgb = [252, 252, 251];
pub(crate) const INK: Rgb = [36, 41, 51];
pub(crate) const FAINT_INK: Rgb = [112, 120, 133];
pub(crate) const RULE: Rgb = [232, 234, 238];
pub(crate) const TRAIL: Rgb = [18, 150, 110];
pub(crate) const BLOCKED: Rgb = [208, 30, 50];
pub(crate) const CUT: Rgb = [70, 82, 104];

/// Blue and orange stay apart for every kind of colour vision.
pub(crate) fn side_colour(side: Side) -> Rgb {
    match side {
        Side::Left => [44, 118, 214],
        Side::Right => [232, 122, 36],
        Side::Centre => [128, 104, 168],
    }
}

pub(crate) fn to_linear(srgb: u8) -> f32 {
    let value = f32::from(srgb) / 255.0;
    if value <= 0.04045 { value / 12.92 } else { libm::powf((value + 0.055) / 1.055, 2.4) }
}

pub(crate) fn to_srgb(linear: f32) -> u8 {
    let linear = linear.clamp(0.0, 1.0);
    let value =
        if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * libm::powf(linear, 1.0 / 2.4) - 0.055 };
    (value * 255.0 + 0.5) as u8
}
