//! Nav volumes: which a scene needs, and what its host is asked for.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::DVec3;
use legwork_actor::MoverKind;
use legwork_nav::{BakeError, BakeSettings, NavVolume};
use legwork_scene as scene;
use legwork_surface::{Level, Surface};

use super::{Assets, Role};
use crate::error::{Error, Result};
use crate::host::Host;
use crate::memo::Memo;
use crate::threads::Threads;

/// A nav volume that a scene needs. A scene gives the same result whether it is baked or read.
pub struct BakeJob<'a> {
    level: &'a Level,
    settings: BakeSettings,
    key: [u8; 32],
    threads: Arc<dyn Threads>,
    /// The last load's volume with these settings, if the host keeps a [`Memo`](crate::Memo).
    earlier: Option<Arc<NavVolume>>,
}

impl BakeJob<'_> {
    /// A name to store it by: a hash of the level, the settings and the file version, in hexadecimal.
    pub fn name(&self) -> String {
        blake3::Hash::from(self.key).to_string()
    }

    /// Makes the volume. `NavVolume::to_bytes` gives what to store. With a [`Memo`](crate::Memo), only the tiles that
    /// differ from those of the last load are baked.
    pub fn bake(&self) -> Result<NavVolume> {
        match &self.earlier {
            Some(earlier) => earlier.rebake(self.level),
            None => {
                NavVolume::bake_on(self.level, &self.settings, &|count, job| self.threads.run(count, job))
            }
        }
        .map_err(explained)
    }

    /// The volume from stored bytes. It fails if they are damaged, or another bake's.
    pub fn read(&self, bytes: &[u8]) -> Result<NavVolume> {
        let volume = NavVolume::from_bytes(bytes).map_err(Error::new)?;
        let fits = volume.is_bake_of(self.level, &self.settings);
        fits.then_some(volume).ok_or_else(|| Error::new("it is the bake of another level"))
    }
}

/// A nav volume that a running stage [lacks](crate::Stage::missing_bake). It borrows nothing, so the stage can go on
/// stepping while another thread runs it.
pub struct Bake {
    level: Arc<Level>,
    settings: BakeSettings,
    leg_length: f32,
}

/// What a [`Bake`] has made, to be [added](crate::Stage::add_bake) to its stage.
pub struct Baked {
    leg_length: f32,
    volume: Arc<NavVolume>,
}

impl Bake {
    /// Of the bodies that it is for, in metres.
    pub fn leg_length(&self) -> f32 {
        self.leg_length
    }

    /// Bakes on the calling thread.
    ///
    /// # Errors
    /// If the level is too large for cells of this size.
    pub fn run(self) -> Result<Baked> {
        let volume = NavVolume::bake(&self.level, &self.settings).map_err(explained)?;
        Ok(Baked { leg_length: self.leg_length, volume: Arc::new(volume) })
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
                let earlier = host
                    .memo()
                    .into_iter()
                    .flat_map(Memo::earlier::<NavVolume>)
                    .find(|it| it.settings() == settings);
                let (key, threads) = (NavVolume::key(level, &settings), host.threads());
                let job = BakeJob { level, key, settings, threads, earlier };
                // A memo's volume knows its level's loose parts by their ids, which the key leaves out.
                let ids: Vec<_> =
                    level.loose_parts().map(|loose| (loose.part(), loose.placement())).collect();
                let volume = host.reuse("nav", (job.key, level.fingerprint(), ids), |host| host.bake(&job));
                bakes.0.push((rounded(size), volume.map_err(|error| error.at(cause))?));
            }
        }
        // Parts that come later are refused now, and not in the midst of a run.
        let mut fullest = Level::clone(level);
        for prop in assets.props.iter().filter(|prop| prop.part.is_none()) {
            _ = fullest.add(&prop.shape, prop.placement_at(prop.span.start), prop.settings);
        }
        let late = scene.level.iter().find(|part| part.from.is_some());
        bakes
            .check_room(&fullest)
            .map_err(|fault| late.into_iter().fold(fault, |fault, part| fault.at(&part.span)))?;
        Ok(bakes)
    }

    /// Fails if some volume has no room for the level's new parts.
    pub fn check_room(&self, level: &Level) -> Result<()> {
        self.0.iter().try_for_each(|(_, volume)| volume.check_room(level).map_err(explained))
    }

    pub fn volumes_mut(&mut self) -> impl Iterator<Item = &mut Arc<NavVolume>> {
        self.0.iter_mut().map(|(_, volume)| volume)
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
        if let Some(bake) = self.missing(assets, role, mover) {
            self.add(bake.run()?);
        }
        self.serving(size_for(role, mover))
            .cloned()
            .ok_or_else(|| Error::new("no nav volume suits this body"))
    }

    /// What [`Self::obtain`] would bake.
    pub fn missing(&self, assets: &Assets, role: &Role, mover: MoverKind) -> Option<Bake> {
        let (size, level) = (size_for(role, mover), &assets.level);
        self.serving(size).is_none().then(|| Bake {
            level: level.clone(),
            settings: settings_for(&assets.scene.nav, level, size),
            leg_length: rounded(size),
        })
    }

    pub fn add(&mut self, Baked { leg_length, volume }: Baked) {
        self.0.push((leg_length, volume));
    }

    pub fn are_up_to_date(&self, level: &Level) -> bool {
        level.revision() == 0 || self.0.iter().all(|(_, volume)| volume.is_up_to_date(level))
    }

    fn serving(&self, leg_length: f32) -> Option<&Arc<NavVolume>> {
        let size = rounded(leg_length);
        self.0.iter().find(|bake| (bake.0..=LARGEST_SERVED * bake.0).contains(&size)).map(|bake| &bake.1)
    }
}

fn size_for(role: &Role, mover: MoverKind) -> f32 {
    role.nav_sizes[usize::from(mover != MoverKind::Flight)]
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
