//! The parts of a scene's level, joined into one.

use std::path::Path;

use glam::{DAffine3, DQuat, DVec3, EulerRot};
use legwork_formats::Geometry;
use legwork_scene::{self as scene, Located};
use legwork_surface::{Level, LevelBuilder, LevelError, PartSettings};

use super::accept;
use crate::error::{self, Error, Result};
use crate::host::Host;

/// The most triangles in all of a level's meshes, which is the most in one file too.
const MOST_TRIANGLES: usize = 5_000_000;

pub(super) fn load_level(parts: &[Located<scene::Level>], host: &dyn Host) -> Result<Level> {
    let (mut builder, mut triangles) = (LevelBuilder::new(), 0);
    error::all(parts.iter().map(|part| {
        let [x, y, z] = part.rotate;
        let rotation = DQuat::from_euler(EulerRot::XYZEx, x, y, z);
        let place =
            DAffine3::from_scale_rotation_translation(DVec3::splat(part.scale), rotation, part.at.into());
        let mut settings = PartSettings::default();
        (settings.grip, settings.cost) = (part.grip, part.cost as f32);
        let Some(path) = &part.mesh else {
            let size = DAffine3::from_scale(part.box_size.unwrap_or_default().into());
            return Ok(builder.add_cube(place * size, settings));
        };
        let mut mesh = load_mesh(path, host).map_err(|error| error.at(&path.span))?;
        triangles += mesh.triangles.len();
        if triangles > MOST_TRIANGLES {
            let cause = format!("with this mesh the level is over the limit of {MOST_TRIANGLES} triangles");
            return Err(Error::new(cause)
                .with_help("use simpler meshes, such as those for collisions")
                .at(&path.span));
        }
        mesh.vertices.iter_mut().for_each(|vertex| *vertex = place.transform_point3(*vertex));
        Ok(builder.add_mesh(&mesh.vertices, &mesh.triangles, settings))
    }))?;
    builder.build().map_err(|fault| match fault {
        LevelError::TooFar { part } | LevelError::NotFinite { part, .. } => {
            Error::new(&fault).with_help("check its `at` and `scale`").at(&parts[part as usize].span)
        }
        _ => Error::new(fault),
    })
}

fn load_mesh(path: &Path, host: &dyn Host) -> Result<Geometry> {
    let mesh = accept(legwork_formats::load_geometry(path, host)?, host);
    if mesh.triangles.is_empty() {
        return Err(Error::in_file(path, "it holds no triangles"));
    }
    Ok(mesh)
}
