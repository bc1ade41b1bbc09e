//! A scene's characters and level, made ready for USD and FBX.

use std::collections::BTreeMap;

use legwork_autorig::Character;
use legwork_formats::{Piece, Presence, Puppet, Scenery};

use super::glb::level_model;
use super::parts::way;
use super::{Parts, Shoot};
use crate::error::{Error, Result};
use crate::host::Notice;
use crate::load::Assets;
use crate::retarget::root_joint;
use crate::sim::{Member, Stage};

/// The characters of a shoot, each once and at its usual size, in the order in which they first appear.
#[derive(Debug)]
pub(super) struct Cast {
    pub puppets: Vec<(String, Puppet)>,
    /// By name: its index, and its leg length.
    places: BTreeMap<String, (usize, f32)>,
}

impl Cast {
    pub fn of(shoot: &Shoot, assets: &Assets) -> Result<Self> {
        let mut cast = Self { puppets: Vec::new(), places: BTreeMap::new() };
        for entry in shoot.entries(assets) {
            let (name, role) = (&*entry.character, assets.role_of(entry));
            if !cast.places.contains_key(name) {
                let failed = |fault| Error::new(format_args!("cannot export character `{name}`: {fault}"));
                cast.places.insert(name.clone(), (cast.puppets.len(), role.leg_length));
                cast.puppets.push((name.clone(), puppet(&role.character).map_err(failed)?));
            }
        }
        Ok(cast)
    }

    /// The index of a member's puppet, and how many times as large the member is.
    pub fn part_of(&self, member: &Member) -> Result<(usize, f32)> {
        let place = self.places.get(member.character_name());
        let &(index, leg_length) =
            place.ok_or_else(|| Error::new("a shoot needs a stage of its own scene"))?;
        // A body with no height has no size to vary.
        Ok((index, Some(member.role.leg_length / leg_length).filter(|size| size.is_normal()).unwrap_or(1.0)))
    }

    pub fn warnings(&self) -> Vec<Notice> {
        let told = self.puppets.iter().flat_map(|(name, puppet)| {
            puppet.warnings().iter().map(move |warning| format!("character `{name}`: {warning}"))
        });
        told.map(Notice::Warning).collect()
    }
}

pub(crate) fn puppet(character: &Character) -> Result<Puppet, legwork_formats::Error> {
    Puppet::new(&character.model, root_joint(character), character.rig.shape_groups())
}

/// The level of a stage that has not been stepped, over `frames` at `fps`.
pub(super) fn scenery(stage: &Stage, fps: f64, frames: usize) -> Result<Scenery> {
    let (level, parts, length) = (stage.level(), Parts::of(stage), (frames - 1) as f64 / fps);
    let shape = |model| Puppet::new(&model, None, &[]).map_err(Error::new);
    let fixed = level.fixed_triangles().map(|(corners, part)| (corners, level.settings(part).grip));
    let mut scenery = Scenery { fixed: shape(level_model("level", fixed)?)?, pieces: Vec::new() };
    for (name, prop) in parts.named() {
        let mut presence = Presence::default();
        parts.switches(prop, length).for_each(|(time, is_there)| presence.set(time * fps, is_there));
        let mut way: Vec<_> = way(prop, length).map(|(time, place)| (time * fps, place)).collect();
        way.dedup_by_key(|key| key.0 as f32);
        let place = prop.placement_at(0.0).translation.into();
        if way.iter().all(|key| key.1 == place) {
            way.clear();
        }
        let triangles = prop.shape.triangles().iter().map(|&corners| (corners, prop.settings.grip));
        let shape = shape(level_model(&name, triangles)?)?;
        scenery.pieces.push(Piece { name, shape, turn: prop.turn, place, way, presence });
    }
    Ok(scenery)
}
