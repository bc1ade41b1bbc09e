//! Parts of the level that come, go and move: at a host's call, or as the scene has them.

use std::sync::Arc;

use glam::Affine3A;
use legwork_surface::{Level, Part, PartSettings, Shape, Surface};

use super::Stage;
use crate::error::{Error, Result};
use crate::host::Notice;

/// The cells of a volume that are baked again in a frame: about two milliseconds' worth, and a door in a tenth of a second.
const BUDGET: u32 = 500;

impl Stage {
    /// The level as it is now.
    pub fn level(&self) -> &Arc<Level> {
        &self.assets.level
    }

    /// Adds a part to the level, at a rigid placement in the level's space. No other part is ever given its id.
    ///
    /// # Errors
    /// As [`Level::add`], or if a nav volume would be over its limit of cells. The part is then not added.
    pub fn add_part(&mut self, shape: &Shape, placement: Affine3A, settings: PartSettings) -> Result<Part> {
        let part =
            Arc::make_mut(&mut self.assets.level).add(shape, placement, settings).map_err(Error::new)?;
        self.bakes.check_room(&self.assets.level).inspect_err(|_| _ = self.remove_part(part))?;
        Ok(part)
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
        let now = self.clock.max(0.0);
        let before = std::mem::replace(&mut self.level_time, now);
        // A time is met by the frame nearest to it, so that rounding never moves it by one.
        let moment = now + 0.5 * f64::from(length);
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

    /// Gives each nav volume a frame's work of catching up with the level.
    pub(super) fn update_navs(&mut self) {
        let (level, budget) = (&*self.assets.level, self.assets.scene.nav.budget.unwrap_or(BUDGET));
        for volume in
            self.bakes.volumes_mut().filter(|volume| level.revision() > 0 && !volume.is_up_to_date(level))
        {
            // Its members let go of it meanwhile, or it would be copied.
            let is_held =
                |nav: &&mut Option<Arc<_>>| nav.as_ref().is_some_and(|nav| Arc::ptr_eq(nav, volume));
            let mut holders: Vec<_> =
                self.members.iter_mut().map(|member| &mut member.nav).filter(is_held).collect();
            holders.iter_mut().for_each(|nav| **nav = None);
            if let Err(fault) = Arc::make_mut(volume).update(level, budget as usize) {
                let warning = Notice::Warning(format!("walkers do not see the level's changes: {fault}"));
                self.notices.extend(Some(warning).filter(|warning| !self.notices.contains(warning)));
            }
            holders.into_iter().for_each(|nav| *nav = Some(volume.clone()));
        }
    }
}
