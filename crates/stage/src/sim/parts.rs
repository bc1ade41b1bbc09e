//! Parts of the level that come, go and move: at a host's call, or as the scene has them.

use std::sync::Arc;

use glam::Affine3A;
use legwork_surface::{Level, Part, PartSettings, Shape};

use super::Stage;
use crate::error::{Error, Result};
use crate::host::Notice;

impl Stage {
    /// The level as it is now.
    pub fn level(&self) -> &Arc<Level> {
        &self.assets.level
    }

    /// Adds a part to the level, at a rigid placement in the level's space. No other part is ever given its id.
    ///
    /// # Errors
    /// As [`Level::add`]. Nothing has then changed.
    pub fn add_part(&mut self, shape: &Shape, placement: Affine3A, settings: PartSettings) -> Result<Part> {
        Arc::make_mut(&mut self.assets.level).add(shape, placement, settings).map_err(Error::new)
    }

    /// Takes a part away that was added, or that has a `name` in the scene.
    ///
    /// # Errors
    /// If the level has no such part.
    pub fn remove_part(&mut self, part: Part) -> Result<()> {
        Arc::make_mut(&mut self.assets.level).remove(part).map_err(Error::new)
    }

    /// Puts such a part where it is at the end of the next step. Whoever stands on it goes with it.
    ///
    /// # Errors
    /// If the level has no such part, or the placement is not rigid.
    pub fn move_part(&mut self, part: Part, placement: Affine3A) -> Result<()> {
        Arc::make_mut(&mut self.assets.level).place(part, placement).map_err(Error::new)
    }

    /// The id of the scene's part of this name, while it is in the level.
    pub fn find_part(&self, name: &str) -> Option<Part> {
        let prop = self.assets.props.iter().find(|prop| prop.name.as_deref() == Some(name))?;
        prop.part.filter(|&part| self.assets.level.loose_part(part).is_some())
    }

    /// Brings the scene's own parts to where they are at the end of a step of this length.
    pub(super) fn change_level(&mut self, length: f32) {
        let (now, before) = (self.clock.max(0.0), (self.clock - f64::from(length)).max(0.0));
        // A time is met by the frame nearest to it, so that rounding never moves it by one.
        let moment = (self.clock + 0.5 * f64::from(length)).max(0.0);
        for prop in &mut self.assets.props {
            let (level, placement) = (&mut self.assets.level, prop.placement_at(now));
            let outcome = match prop.part {
                None if prop.span.contains(&moment) => Arc::make_mut(level)
                    .add(&prop.shape, placement, prop.settings)
                    .map(|part| prop.part = Some(part)),
                Some(part) if level.loose_part(part).is_none() => Ok(()),
                Some(part) if moment >= prop.span.end => Arc::make_mut(level).remove(part),
                // While the scene leaves it still, it stays where the host may have put it.
                Some(part) if placement != prop.placement_at(before) => {
                    Arc::make_mut(level).place(part, placement)
                }
                _ => Ok(()),
            };
            if let Err(fault) = outcome {
                prop.span.end = prop.span.start;
                self.notices.push(Notice::Warning(format!("a part is left out from {now:.2} s: {fault}")));
            }
        }
    }
}
