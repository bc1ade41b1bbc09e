//! A character made ready apart from any stage, so that a game can do that off its frame.

use std::sync::Arc;

use legwork_actor::{MoverKind, Routine};
use legwork_autorig::Character;
use legwork_clearance::Clearance;
use legwork_motion::{Layer, Mapping, Mix, Motion, Replay, Wrap};

use super::{ClipFile, Role, moves, routine, seam};
use crate::error::{Error, Result};
use crate::host::Host;

/// A character with its solver and its moves, which any thread can make and any stage can
/// [take](crate::Stage::set_template). Clones share it.
#[derive(Clone)]
pub struct Template(pub(crate) Arc<Role>);

impl Template {
    /// At the size that the character has. It walks by every take of `moves`, or with none on a gait.
    ///
    /// # Errors
    /// If its legs are not from 0.001 to 1000 m long, or the moves hold no stride or do not fit it.
    pub fn new(character: Character, moves: &[&ClipFile], host: &dyn Host) -> Result<Self> {
        let walks = !character.rig.legs().is_empty();
        let mut role = Role::new(character, walks)?;
        if !moves.is_empty() {
            role.moves = Some(Arc::new(moves::build_from(moves.iter().copied().map(Ok), host)?));
            role.repertoire()?;
        }
        Ok(Self(Arc::new(role)))
    }

    /// Its model and rig.
    pub fn character(&self) -> &Arc<Character> {
        &self.0.character
    }

    /// Its moves if it has some, or else a gait, or with no legs flight.
    pub fn usual_mover(&self) -> MoverKind {
        if self.character().rig.legs().is_empty() { MoverKind::Flight } else { self.0.usual_mover() }
    }

    /// One motion on this body, as a scene's `play` would have it by default: mapped by itself, with pinned feet and
    /// clearance, and if it is `looped` with any jump at its seam closed.
    ///
    /// # Errors
    /// If the motion cannot be bound to the rig.
    pub fn routine(&self, motion: &Motion, looped: bool) -> Result<Arc<Routine>> {
        let (solver, character) = (&self.0.solver, self.character());
        let mapping = Mapping::automatic(motion, &character.rig);
        let bind = |motion: &Motion| Replay::bind(motion, solver, &mapping).map(Arc::new).map_err(Error::new);
        let mut layer = Layer::new(bind(motion)?, if looped { Wrap::Loop } else { Wrap::Hold });
        if motion.is_keyed() {
            layer.nodes =
                Some(routine::keyed_nodes(motion, &mapping, &character.rig, !motion.channels().is_empty()));
        } else if looped && seam::jump(&layer, motion.rate(), solver, character.height()).is_some() {
            layer.replay = bind(&motion.closed())?;
        }
        let mut routine = Routine::new(Mix::new(solver.clone(), vec![layer]).map_err(Error::new)?);
        routine.clearance = Some(Arc::new(Clearance::fit(solver.clone(), &character.model)));
        Ok(Arc::new(routine))
    }

    /// A routine of no layers, which ends whatever an actor played.
    pub fn silence(&self) -> Arc<Routine> {
        Arc::new(Routine::new(
            Mix::new(self.0.solver.clone(), Vec::new()).expect("only a layer can be at fault"),
        ))
    }
}
