//! Models that are in no file, as glTF scenes. Bevy's own loader reads them, so they get whatever it gives any other.

use std::path::PathBuf;

use bevy::asset::AssetPath;
use bevy::asset::io::embedded::EmbeddedAssetRegistry;
use bevy::ecs::system::SystemParam;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::world_serialization::WorldAsset;
use legwork_autorig::{BodyPlan, build_body};
use legwork_formats::GlbWriter;
use legwork_model::Model;
use legwork_stage::Error;

/// The files that have been put among Bevy's embedded assets, by their scenes.
#[derive(Resource, Default)]
pub(crate) struct Embedded {
    files: HashMap<AssetId<WorldAsset>, PathBuf>,
    made: u64,
}

/// Builds creatures from a few numbers, for a game that has no models yet.
#[derive(SystemParam)]
pub struct Bodies<'w> {
    embedded: ResMut<'w, Embedded>,
    registry: Res<'w, EmbeddedAssetRegistry>,
    server: Res<'w, AssetServer>,
}

impl Bodies<'_> {
    /// A skinned body, to be cloned for each actor. It is built within the call.
    ///
    /// # Errors
    /// If a number of the plan is out of range.
    pub fn build(&mut self, plan: &BodyPlan) -> Result<WorldAssetRoot> {
        Ok(self.embed(glb(&build_body(plan)?.model)?))
    }

    pub(crate) fn embed(&mut self, glb: Vec<u8>) -> WorldAssetRoot {
        self.embedded.made += 1;
        let file = PathBuf::from(format!("legwork/{}.glb", self.embedded.made));
        self.registry.insert_asset(PathBuf::new(), &file, glb);
        let path = AssetPath::from(file.clone()).with_source("embedded");
        let scene = self.server.load(GltfAssetLabel::Scene(0).from_asset(path));
        self.embedded.files.insert(scene.id(), file);
        WorldAssetRoot(scene)
    }
}

pub(crate) fn glb(model: &Model) -> Result<Vec<u8>, Error> {
    let mut writer = GlbWriter::new();
    writer.add_model(model, None);
    Ok(writer.finish()?)
}

pub(crate) fn forget_unused(
    mut events: MessageReader<AssetEvent<WorldAsset>>,
    mut embedded: ResMut<Embedded>,
    registry: Res<EmbeddedAssetRegistry>,
) {
    for event in events.read() {
        if let AssetEvent::Unused { id } = event
            && let Some(file) = embedded.files.remove(id)
        {
            registry.remove_asset(&file);
        }
    }
}
