//! The parts of a scene's level, joined into one.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use glam::{Affine3A, DAffine3, DQuat, DVec3, EulerRot, Quat};
use legwork_formats::Geometry;
use legwork_scene::{self as scene, Located};
use legwork_surface::{Level, LevelBuilder, LevelError, LoosePart, Part, PartSettings, Shape};

use super::accept;
use crate::error::{self, Error, Result};
use crate::host::Host;

/// The most triangles in all of a level's meshes, which is the most in one file too.
const MOST_TRIANGLES: usize = 5_000_000;
/// In metres: a loose mesh that was modelled further than this from its own origin is centred, for f32's sake.
const NEAR_ZERO: f64 = 128.0;

/// A scene's level as it is at the start, and the parts of it that can change.
pub(super) struct Set {
    pub level: Arc<Level>,
    pub props: Vec<Prop>,
}

/// A loose part of a scene's level, with what the scene has it do.
#[derive(Clone, Debug)]
pub(crate) struct Prop {
    pub name: Option<String>,
    pub shape: Shape,
    pub settings: PartSettings,
    /// Its id, while it is in the level.
    pub part: Option<Part>,
    /// In seconds.
    pub span: Range<f64>,
    pub turn: Quat,
    /// When it is where, in the level's space. The first is at 0 s.
    pub marks: Vec<(f64, DVec3)>,
}

impl Prop {
    /// One that stays as a level has it.
    pub fn standing(loose: &LoosePart) -> Self {
        let (_, turn, at) = loose.placement().to_scale_rotation_translation();
        let (shape, settings, part) = (loose.shape().clone(), loose.settings(), Some(loose.part()));
        Self {
            name: None,
            shape,
            settings,
            part,
            span: 0.0..f64::INFINITY,
            turn,
            marks: vec![(0.0, at.as_dvec3())],
        }
    }

    pub fn placement_at(&self, time: f64) -> Affine3A {
        let next = self.marks.partition_point(|mark| mark.0 <= time);
        let (then, from) = self.marks[next.saturating_sub(1)];
        let between = |&(by, to): &(f64, DVec3)| from + (to - from) * ((time - then) / (by - then));
        let at = self.marks.get(next).filter(|_| next > 0).map_or(from, between);
        Affine3A::from_rotation_translation(self.turn, at.as_vec3())
    }
}

fn turn_of(part: &scene::Level) -> DQuat {
    let [x, y, z] = part.rotate;
    DQuat::from_euler(EulerRot::XYZEx, x, y, z)
}

fn settings_of(part: &scene::Level) -> PartSettings {
    let mut settings = PartSettings::default();
    (settings.grip, settings.cost) = (part.grip, part.cost as f32);
    settings
}

/// The point of a loose part's mesh, once scaled, that its shape is centred on.
fn pivot_of(part: &scene::Level, mesh: Option<&Geometry>) -> DVec3 {
    let first = mesh.and_then(|mesh| mesh.vertices.first()).map(|&vertex| vertex * part.scale);
    first.filter(|first| first.abs().max_element() > NEAR_ZERO).map_or(DVec3::ZERO, DVec3::round)
}

pub(super) fn load_level(parts: &[Located<scene::Level>], host: &dyn Host) -> Result<Set> {
    let (meshes, mut builder) = (load_meshes(parts, host)?, LevelBuilder::new());
    let mesh_of = |part: &scene::Level| part.mesh.as_ref().map(|path| &meshes[path.as_path()]);
    let is_all_loose = parts.iter().all(|part| part.is_loose());
    for part in parts {
        let place = DAffine3::from_scale_rotation_translation(
            DVec3::splat(part.scale),
            turn_of(part),
            part.at.into(),
        );
        let settings = settings_of(part);
        if part.is_loose() {
            // It keeps its number. A triangle with no area gives a level with nothing fixed its origin.
            let point = DVec3::from(part.at) + turn_of(part) * pivot_of(part, mesh_of(part));
            builder.add_mesh(&[point], if is_all_loose { &[[0; 3]] } else { &[] }, settings);
        } else if let Some(mesh) = mesh_of(part) {
            let vertices: Vec<_> =
                mesh.vertices.iter().map(|&vertex| place.transform_point3(vertex)).collect();
            builder.add_mesh(&vertices, &mesh.triangles, settings);
        } else {
            builder
                .add_cube(place * DAffine3::from_scale(part.box_size.unwrap_or_default().into()), settings);
        }
    }
    let mut level = builder.build().map_err(|fault| match fault {
        LevelError::TooFar { part } | LevelError::NotFinite { part, .. } => {
            Error::new(&fault).with_help("check its `at` and `scale`").at(&parts[part as usize].span)
        }
        _ => Error::new(fault),
    })?;
    let mut props = Vec::new();
    for part in parts.iter().filter(|part| part.is_loose()) {
        props.push(load_prop(part, mesh_of(part), &mut level).map_err(|_| {
            let fault = Error::new("this part reaches too far from the middle of the level");
            fault.with_help("check its `at`, `move` and `scale`").at(&part.span)
        })?);
    }
    Ok(Set { level: Arc::new(level), props })
}

/// Adds it to the level too, if it is there from the start.
fn load_prop(part: &scene::Level, mesh: Option<&Geometry>, level: &mut Level) -> Result<Prop, LevelError> {
    let (turn, pivot) = (turn_of(part), pivot_of(part, mesh));
    let shape = match mesh {
        Some(mesh) => {
            let vertices = mesh.vertices.iter().map(|&vertex| (vertex * part.scale - pivot).as_vec3());
            Shape::mesh(&vertices.collect::<Vec<_>>(), &mesh.triangles)?
        }
        None => Shape::cuboid((DVec3::from(part.box_size.unwrap_or_default()) * part.scale).as_vec3())?,
    };
    let marks = std::iter::once((0.0, part.at)).chain(part.moves.iter().map(|mark| (mark.by.value, mark.to)));
    let mut prop = Prop {
        name: part.name.as_ref().map(|name| name.value.clone()),
        shape,
        settings: settings_of(part),
        part: None,
        span: part.from.unwrap_or(0.0)..part.until.as_ref().map_or(f64::INFINITY, |until| until.value),
        turn: turn.as_quat(),
        marks: marks.map(|(time, at)| (time, DVec3::from(at) + turn * pivot - level.origin())).collect(),
    };
    if prop.span.contains(&0.0) {
        prop.part = Some(level.add(&prop.shape, prop.placement_at(0.0), prop.settings)?);
    }
    Ok(prop)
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
