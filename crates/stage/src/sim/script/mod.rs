//! A scene as a host of the stage: its `[[actor]]` entries are actors to add, and their changes are orders to give.

mod cue;
mod formation;
mod gait;
mod goals;
mod limp;
mod part;
mod prompter;
mod rules;
mod spawn;
mod terrain;
mod trip;

use glam::{DVec3, Vec3};
use legwork_gait::GaitSettings;
use unicode_normalization::UnicodeNormalization;

pub(super) use cue::{Act, Cue};
pub(super) use terrain::Terrain;

use crate::load::Assets;

/// Gravity below this counts as none, in metres a second squared: a step would take minutes.
const WEIGHTLESS: f64 = 1e-4;

/// The length of the pre-roll, in seconds: a whole number of frames.
pub(super) fn preroll(assets: &Assets) -> f64 {
    (assets.scene.preroll * assets.scene.fps).round() / assets.scene.fps
}

/// A seed that depends on a name and not on its place in the file, so that adding an actor leaves
/// the others as they were.
pub(super) fn seed_for(assets: &Assets, purpose: &str, name: &str) -> u64 {
    let mut seed = [0; 8];
    // Editors store an accented letter as one character or as two.
    let text = format!("{} {purpose} {}", assets.scene.seed, name.nfc());
    blake3::Hasher::new().update(text.as_bytes()).finalize_xof().fill(&mut seed);
    u64::from_le_bytes(seed)
}

/// Walking and flying take their pace from gravity, so where there is none they keep Earth's.
pub(super) fn pacing_gravity(assets: &Assets) -> f32 {
    let gravity = assets.scene.gravity;
    if gravity < WEIGHTLESS { GaitSettings::default().gravity } else { gravity as f32 }
}

fn in_level(point: [f64; 3], assets: &Assets) -> Vec3 {
    (DVec3::from(point) - assets.level.origin()).as_vec3()
}
