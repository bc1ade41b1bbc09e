//! Nav volumes: which a scene needs, and what its host is asked for.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::DVec3;
use legwork_actor::MoverKind;
use legwork_nav::{BakeError, BakeSettings, NavVolume};
use legwork_scene as scene;
use legwork_surface::Level;

use super::{Assets, Role};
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

/// A bake serves legs up to this many times as long as those that it was made for.
const LARGEST_SERVED: f32 = 1.3;

/// The nav volumes of a stage, each with the leg length that it was made for.
#[derive(Default)]
pub(crate) struct Bakes(Vec<(f32, Arc<NavVolume>)>);

impl Bakes {
    pub fn load(assets: &Assets, host: &dyn Host) -> Result<Self> {
        let (Assets { scene, level, roles, .. }, mut bakes) = (assets, Self::default());
        let finding = scene.actors.iter().filter(|actor| actor.finds_its_way());
        let mut names = Vec::from_iter(finding.map(|actor| &*actor.character).collect::<BTreeSet<_>>());
        // The smallest of a cast first: it needs the narrow places that a larger one's bake leaves out.
        names.sort_by(|&a, &b| roles[a].nav_sizes[0].total_cmp(&roles[b].nav_sizes[0]));
        for name in names {
            if bakes.of(&roles[name]).is_none() {
                // Without a spacing of the scene's own, it is the character's size that sets the cells.
                let cause = scene.nav.spacing.as_ref().map_or(&scene.characters[name].span, |key| &key.span);
                let size = roles[name].nav_sizes[0];
                let settings = settings_for(&scene.nav, level, size);
                let job = BakeJob { level, key: NavVolume::key(level, &settings), settings };
                let volume = host.reuse("nav", job.key, |host| host.bake(&job));
                bakes.0.push((rounded(size), volume.map_err(|error| error.at(cause))?));
            }
        }
        Ok(bakes)
    }

    pub fn into_volumes(self) -> Vec<Arc<NavVolume>> {
        self.0.into_iter().map(|(_, volume)| volume).collect()
    }

    /// The one for a role as its scene uses it, if that has been baked.
    pub fn of(&self, role: &Role) -> Option<&Arc<NavVolume>> {
        self.serving(role.nav_sizes[0])
    }

    /// The one for a role with this mover, which is baked now if need be.
    pub fn obtain(&mut self, assets: &Assets, role: &Role, mover: MoverKind) -> Result<Arc<NavVolume>> {
        let size = role.nav_sizes[usize::from(mover != MoverKind::Flight)];
        if let Some(volume) = self.serving(size) {
            return Ok(volume.clone());
        }
        let settings = settings_for(&assets.scene.nav, &assets.level, size);
        let volume = Arc::new(NavVolume::bake(&assets.level, &settings).map_err(explained)?);
        self.0.push((rounded(size), volume.clone()));
        Ok(volume)
    }

    fn serving(&self, leg_length: f32) -> Option<&Arc<NavVolume>> {
        let size = rounded(leg_length);
        self.0.iter().find(|bake| (bake.0..=LARGEST_SERVED * bake.0).contains(&size)).map(|bake| &bake.1)
    }
}

/// To three digits, so that a stored bake still fits a body that differs only by rounding.
fn rounded(leg_length: f32) -> f32 {
    format!("{leg_length:.2e}").parse().unwrap_or(leg_length)
}

/// What to bake for a walker with legs of this length.
fn settings_for(nav: &scene::Nav, level: &Level, leg_length: f32) -> BakeSettings {
    let mut settings = BakeSettings::for_leg_length(rounded(leg_length));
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
