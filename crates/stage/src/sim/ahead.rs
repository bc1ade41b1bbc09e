//! What a game makes on other threads and then hands to its stage, so that no frame waits for it.

use legwork_actor::MoverKind;

use super::Stage;
use crate::load::{Bake, Baked, Template};

impl Stage {
    /// Makes a character available to [`Self::add`] under this name. Actors of any that had the name keep theirs.
    /// The names of a scene's own characters are never given away.
    pub fn set_template(&mut self, name: &str, template: Template) {
        if !self.assets.scene.characters.contains_key(name) {
            self.assets.roles.insert(name.into(), template.0);
        }
    }

    /// The bake that an actor of this template and mover would cause when it is added or ordered, if any.
    pub fn missing_bake(&self, template: &Template, mover: MoverKind) -> Option<Bake> {
        self.bakes.missing(&self.assets, &template.0, mover)
    }

    /// Takes a volume that was baked for this stage. It catches up with any changes of the level since then.
    pub fn add_bake(&mut self, baked: Baked) {
        self.bakes.add(baked);
    }

    /// Whether every nav volume has caught up with the changes of the level.
    pub fn is_baked(&self) -> bool {
        self.bakes.are_up_to_date(&self.assets.level)
    }
}
