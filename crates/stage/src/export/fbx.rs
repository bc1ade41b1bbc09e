//! A shoot as FBX.

use legwork_formats::{FbxPerformance, FbxTake, FbxWriter, Presence};

use super::Shoot;
use super::cast::{Cast, scenery};
use super::glb::ANIMATION;
use crate::error::{Error, Result};
use crate::host::Notice;
use crate::load::Assets;
use crate::sim::Stage;

/// The most that an export may take by the estimate below, in bytes. It is made in memory, in about twice as much.
const LARGEST_FBX: u64 = 512 << 20;

/// A joint's six curves in one frame, compressed.
const BYTES_PER_KEY: u64 = 48;
/// The nodes of a joint and of its curves, as they are held while the file is made.
const BYTES_PER_JOINT: u64 = 6000;
/// A skinned triangle with its normals and texture coordinates, compressed.
const BYTES_PER_TRIANGLE: u64 = 120;

impl Shoot {
    /// Refuses a shoot that would not fit in an FBX file, before any pose is worked out.
    pub fn check_fbx_size(&self, assets: &Assets) -> Result<()> {
        let size = |entry| {
            let model = &assets.role_of(entry).character.model;
            let primitives = model.instances.iter().flat_map(|it| &model.meshes[it.mesh].primitives);
            // FBX binds a skin to a mesh, so every actor needs a copy.
            let triangles: u64 = primitives.map(|primitive| primitive.triangles.len() as u64).sum();
            let joint = BYTES_PER_JOINT + BYTES_PER_KEY * self.frames() as u64;
            triangles * BYTES_PER_TRIANGLE + (1 + model.skeleton.len() as u64) * joint
        };
        let size = self.entries(assets).map(size).fold(0, u64::saturating_add);
        if size <= LARGEST_FBX {
            return Ok(());
        }
        let (frames, actors, size, limit) =
            (self.frames(), self.actors().len(), size >> 20, LARGEST_FBX >> 20);
        Err(Error::new(format_args!(
            "{frames} frames of {actors} actors could make an FBX file of {size} MiB, over the limit of {limit} MiB"
        )))
    }

    /// Runs a stage that has not been stepped, and gives an FBX file, with warnings of what it cannot hold.
    /// `progress` is called after each frame.
    pub fn fbx(&self, stage: &mut Stage, progress: impl FnMut()) -> Result<(Vec<u8>, Vec<Notice>)> {
        self.check_stage(stage)?;
        self.check_fbx_size(stage.assets())?;
        let cast = Cast::of(self, stage.assets())?;
        let take = FbxTake { name: ANIMATION.into(), rate: self.fps, frames: self.frames() };
        let mut fbx = FbxWriter::new(vec![take], stage.level().origin());
        fbx.add_scenery(&scenery(stage, self.fps, self.frames())?);
        let films = self.films(stage, progress)?;
        for (member, film) in self.members(stage).zip(films) {
            let ((index, size), mut presence) = (cast.part_of(member)?, Presence::default());
            (0..self.frames()).for_each(|frame| presence.set_frame(frame, frame >= film.absent));
            let performance = FbxPerformance { roots: &film.roots, poses: &film.poses, presence };
            let name = (self.actors().len() > 1).then(|| member.name());
            fbx.add_body(&cast.puppets[index].1, name, size, &[performance]);
        }
        let bytes = fbx.finish().map_err(|fault| Error::new(format_args!("cannot make it: {fault}")))?;
        Ok((bytes, cast.warnings()))
    }
}
