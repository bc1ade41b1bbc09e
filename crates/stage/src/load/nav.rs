//! Nav volumes: which a scene needs, and what its host is asked for.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::DVec3;
use legwork_nav::{BakeError, BakeSettings, NavVolume};
use legwork_scene as scene;
use legwork_surface::Level;

use super::Assets;
use crate::error::{Error, Result};
use crate::host::Host;

/// A nav volume that a scene needs. A scene gives the same result whether it is baked or read.
pub struct BakeJob<'a> {
    level: &'a Level,
    settings: BakeSettings,
    key: [u8; 32],
}

impl BakeJob<'_> {
    /// A name to store it by: a hash of the level, the settings and the file version, in hexadecimal.
    pub fn name(&self) -> String {
        blake3::Hash::from(self.key).to_string()
    }

    /// Makes the volume. `NavVolume::to_bytes` gives what to store.
    pub fn bake(&self) -> Result<NavVolume> {
        NavVolume::bake(self.level, &self.settings).map_err(explained)
    }

    /// The volume from stored bytes. It fails if they are damaged, or another bake's.
    pub fn read(&self, bytes: &[u8]) -> Result<NavVolume> {
        let volume = NavVolume::from_bytes(bytes).map_err(Error::new)?;
        let fits = volume.is_bake_of(self.level, &self.settings);
        fits.then_some(volume).ok_or_else(|| Error::new("it is the bake of another level"))
    }
}

/// The nav volumes of a scene. Characters that need the same settings share one.
#[derive(Default)]
pub(crate) struct Bakes {
    pub distinct: Vec<Arc<NavVolume>>,
    by_role: BTreeMap<String, usize>,
}

impl Bakes {
    pub fn load(assets: &Assets, host: &dyn Host) -> Result<Self> {
        let (Assets { scene, level, roles, .. }, mut bakes) = (assets, Self::default());
        let finding = scene.actors.iter().filter(|actor| actor.finds_its_way());
        let mut baked = Vec::new();
        for name in finding.map(|actor| &*actor.character).collect::<BTreeSet<_>>() {
            let settings = settings_for(&scene.nav, level, roles[name].nav_size());
            let shared = baked.iter().position(|other| *other == settings);
            bakes.by_role.insert(name.clone(), shared.unwrap_or(baked.len()));
            if shared.is_none() {
                // Without a spacing of the scene's own, it is the character's size that sets the cells.
                let cause = scene.nav.spacing.as_ref().map_or(&scene.characters[name].span, |key| &key.span);
                let job = BakeJob { level, key: NavVolume::key(level, &settings), settings };
                let volume = host.reuse("nav", job.key, |host| host.bake(&job));
                bakes.distinct.push(volume.map_err(|error| error.at(cause))?);
                baked.push(job.settings);
            }
        }
        Ok(bakes)
    }

    pub fn of(&self, actor: &scene::Actor) -> &Arc<NavVolume> {
        &self.distinct[self.by_role[&*actor.character]]
    }
}

/// What to bake for a walker with legs of this length.
fn settings_for(nav: &scene::Nav, level: &Level, leg_length: f32) -> BakeSettings {
    // Three digits, so that bodies which differ only by rounding share a bake.
    let leg_length = format!("{leg_length:.2e}").parse().unwrap_or(leg_length);
    let mut settings = BakeSettings::for_leg_length(leg_length);
    settings.spacing = nav.spacing.as_ref().map_or(settings.spacing, |spacing| spacing.value as f32);
    let local = |corner: [f64; 3]| (DVec3::from(corner) - level.origin()).as_vec3();
    settings.bounds = nav.bounds.as_ref().map(|bounds| (local(bounds.min), local(bounds.max)));
    settings
}

/// A scene has no key for the height of cells, which follows from the legs.
fn explained(fault: BakeError) -> Error {
    match fault {
        BakeError::Mismatch { spacing, height, .. } => {
            let usual = BakeSettings::default();
            let (leg_length, suited) = (height / usual.height, height / usual.height * usual.spacing);
            Error::new(format!("a nav `spacing` of {spacing} m does not suit legs of {leg_length:.3} m"))
                .with_help(format!("try one near {suited:.3}, or leave it out"))
        }
        _ => Error::new(fault).with_help("set `spacing` or `bounds` under [nav]"),
    }
}
