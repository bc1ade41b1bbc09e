//! The parts of a scene's level, joined into one.

use std::collections::BTreeMap;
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
    let (meshes, mut builder) = (load_meshes(parts, host)?, LevelBuilder::new());
    for part in parts {
        let [x, y, z] = part.rotate;
        let rotation = DQuat::from_euler(EulerRot::XYZEx, x, y, z);
        let place =
            DAffine3::from_scale_rotation_translation(DVec3::splat(part.scale), rotation, part.at.into());
        let mut settings = PartSettings::default();
        (settings.grip, settings.cost) = (part.grip, part.cost as f32);
        let Some(path) = &part.mesh else {
            let size = DAffine3::from_scale(part.box_size.unwrap_or_default().into());
            builder.add_cube(place * size, settings);
            continue;
        };
        let mesh = &meshes[path.as_path()];
        let vertices: Vec<_> = mesh.vertices.iter().map(|&vertex| place.transform_point3(vertex)).collect();
        builder.add_mesh(&vertices, &mesh.triangles, settings);
    }
    drop(meshes);
    builder.build().map_err(|fault| match fault {
        LevelError::TooFar { part } | LevelError::NotFinite { part, .. } => {
            Error::new(&fault).with_help("check its `at` and `scale`").at(&parts[part as usize].span)
        }
        _ => Error::new(fault),
    })
}

/// Each file is read once, however many parts are copies of it.
fn load_meshes<'a>(
    parts: &'a [Located<scene::Level>],
    host: &dyn Host,
) -> Result<BTreeMap<&'a Path, Geometry>> {
    let (mut meshes, mut triangles) = (BTreeMap::<&Path, Geometry>::new(), 0);
    error::all(parts.iter().filter_map(|part| part.mesh.as_ref()).map_while(|path| {
        if triangles > MOST_TRIANGLES {
            return None;
        }
        if !meshes.contains_key(path.as_path()) {
            match load_mesh(path, host) {
                Ok(mesh) => meshes.insert(path, mesh),
                Err(error) => return Some(Err(error.at(&path.span))),
            };
        }
        triangles += meshes[path.as_path()].triangles.len();
        let refusal = (triangles > MOST_TRIANGLES).then(|| {
            let cause = format!("with this mesh the level is over the limit of {MOST_TRIANGLES} triangles");
            Error::new(cause).with_help("use simpler meshes, such as those for collisions").at(&path.span)
        });
        Some(refusal.map_or(Ok(()), Err))
    }))?;
    Ok(meshes)
}

fn load_mesh(path: &Path, host: &dyn Host) -> Result<Geometry> {
    let mesh = accept(legwork_formats::load_geometry(path, host)?, host);
    if mesh.triangles.is_empty() {
        return Err(Error::in_file(path, "it holds no triangles"));
    }
    Ok(mesh)
}
