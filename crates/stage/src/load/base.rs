//! A scene's `base`: the approved pose cache, checked against the scene, and what its edits ask of each actor.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::PathBuf;

use glam::{DVec3, Vec3};
use legwork_cache::Whole;
use legwork_scene::Located;
use legwork_skeleton::{Joint, Skeleton};
use legwork_surface::Surface;

use super::{Assets, Role};
use crate::error::{Error, Result};
use crate::host::Host;
use crate::sim::trace_length;

/// In leg lengths: no body reaches further from its middle.
const LONGEST_BODY: f32 = 200.0;
/// In leg lengths: a moved actor whose ground is this much nearer or further than it was no longer stands on it.
const OFF_THE_GROUND: f32 = 0.1;
/// The moments at which that is looked for.
const SOUNDINGS: usize = 64;

pub(crate) struct Base {
    pub cache: Whole,
    /// For each of the scene's actors, its index in the cache. Only one that is removed may have none.
    pub indices: Vec<Option<usize>>,
    /// By an actor's place in the scene.
    pub notes: BTreeMap<usize, Note>,
    /// In metres: more than any body reaches.
    pub largest: f32,
}

/// All that the edits ask of one actor, but its orders.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Note {
    pub shift: Vec3,
    /// The frames by which it is later.
    pub lag: isize,
    /// The frame after which it is simulated.
    pub until: Option<usize>,
}

/// What tells a scene from another with the same cast: its seed, and where its entries start. The level may be dressed.
pub(crate) fn stamp(assets: &Assets) -> String {
    let mut hasher = blake3::Hasher::new();
    hasher.update(&assets.scene.seed.to_le_bytes());
    for entry in &assets.scene.actors {
        let points = std::iter::once(&entry.at).chain(entry.region.iter().chain(&entry.line).flatten());
        points.flatten().chain(&entry.spread).for_each(|number| _ = hasher.update(&number.to_le_bytes()));
    }
    hasher.finalize().to_hex()[..16].to_owned()
}

impl Base {
    pub(super) fn load(path: &Located<PathBuf>, assets: &Assets, host: &dyn Host) -> Result<Self> {
        let in_file = |cause: &dyn Display| Error::in_file(path, cause).at(&path.span);
        let bytes = host.read(path).map_err(|fault| in_file(&format_args!("cannot read it: {fault}")))?;
        let cache = Whole::new(bytes).map_err(|fault| in_file(&fault))?;
        let indices = match_up(&cache, assets).map_err(|cause| {
            let help =
                "export this scene without `base` and its edits, with all its actors and at its own rate";
            Error::in_file(path, cause).with_help(help).at(&path.span)
        })?;
        let roles = assets.variants.iter().flatten().map(|variant| variant.role.leg_length);
        let largest = LONGEST_BODY * roles.fold(0.0, f32::max);
        let mut base = Self { cache, indices, notes: BTreeMap::new(), largest };
        let frames = |seconds: f64| (seconds * assets.scene.fps).round();
        for edit in assets.scene.edits.iter().filter(|edit| !edit.remove) {
            let (shift, mut warning) = (DVec3::from(edit.shift.unwrap_or_default()).as_vec3(), None);
            for members in edit.actors.iter().flat_map(|name| assets.scene.members_named(name)) {
                let entry = &assets.scene.actors[members.entry];
                for (member, place) in members.within.zip(members.places) {
                    let note = base.notes.entry(place).or_default();
                    note.shift += shift;
                    note.lag += frames(edit.retime.unwrap_or(0.0)) as isize;
                    note.until =
                        edit.from.iter().map(|from| frames(from.value) as usize).chain(note.until).min();
                    if warning.is_none() && shift != Vec3::ZERO && entry.fly.is_none() {
                        warning = base
                            .leaves_ground(place, assets.role_of(entry), assets)
                            .zip(Some(entry.name_of(member)));
                    }
                }
            }
            if let Some((time, name)) = warning {
                host.warn(format_args!(
                    "{}: moved there, `{name}` is off the ground or in it at {time:.2} s",
                    edit.span
                ));
            }
        }
        Ok(base)
    }

    pub fn frames(&self) -> usize {
        self.cache.header().frames as usize
    }

    /// When an actor that is moved first has other ground under it than it had.
    fn leaves_ground(&self, place: usize, role: &Role, assets: &Assets) -> Option<f64> {
        let (index, shift) = (self.indices[place]?, self.notes[&place].shift);
        let height =
            |point: Vec3| assets.level.nearest(point, f32::INFINITY).map_or(point.y, |hit| hit.distance);
        let is_off = |&frame: &usize| {
            let root = self.cache.record(frame, index).and_then(|record| record.root());
            root.filter(|root| root.position.is_finite()).is_some_and(|root| {
                (height(root.position + shift) - height(root.position)).abs()
                    > OFF_THE_GROUND * role.leg_length
            })
        };
        let frame = (0..self.frames()).step_by(self.frames().div_ceil(SOUNDINGS)).find(is_off)?;
        Some(frame as f64 / assets.scene.fps)
    }
}

/// Each actor's index in the cache, or why that is not of this scene.
fn match_up(cache: &Whole, assets: &Assets) -> Result<Vec<Option<usize>>, String> {
    let (header, scene) = (cache.header(), &assets.scene);
    let other = |cause: String| Err(format!("it is the cache of another scene: {cause}"));
    if header.stamp.is_empty() {
        return Err(
            "it holds only poses, and a base also needs their footfalls and how their actors moved".into()
        );
    } else if (header.fps, header.frames as usize) != (scene.fps, scene.frames()) {
        let (frames, fps) = (header.frames, header.fps);
        return other(format!(
            "it has {frames} frames at {fps} a second, not {} at {}",
            scene.frames(),
            scene.fps
        ));
    } else if header.origin != assets.level.origin() {
        return other("its level is centred elsewhere".into());
    }
    let mut left: BTreeMap<&str, usize> = header.actors.iter().map(|it| it.name.as_str()).zip(0..).collect();
    let mut indices = Vec::new();
    for (entry, variants) in scene.actors.iter().zip(&assets.variants) {
        let (count, mut checked) = (entry.count.unwrap_or(1), None);
        for member in 0..count {
            let (name, variant) = (entry.name_of(member), member * variants.len() / count);
            let (index, character) = (left.remove(name.as_str()), &variants[variant].role.character);
            match index.map(|index| &header.actors[index]) {
                None if entry.removed.contains(&member) => {}
                None => return other(format!("it has no `{name}`")),
                Some(actor) => {
                    let is_known =
                        checked.replace((variant, actor.skeleton)) == Some((variant, actor.skeleton));
                    let fits =
                        is_known || are_alike(&header.skeletons[actor.skeleton], &character.model.skeleton);
                    if !fits || actor.extra != trace_length(&character.rig) {
                        return other(format!("its `{name}` has another body"));
                    }
                }
            }
            indices.push(index);
        }
    }
    match left.keys().next() {
        Some(name) => other(format!("it has an actor `{name}`, and this one has none")),
        None if header.stamp != stamp(assets) => {
            other("its seed differs, or its actors start elsewhere".into())
        }
        None => Ok(indices),
    }
}

fn are_alike(stored: &Skeleton, own: &Skeleton) -> bool {
    /// The share by which two releases may size one bone differently.
    const ROUNDING: f32 = 1e-3;
    let is_near = |a: Vec3, b: Vec3| a.distance(b) <= ROUNDING * a.length().max(ROUNDING);
    let is_alike = |(a, b): (&Joint, &Joint)| {
        (&a.name, a.parent) == (&b.name, b.parent)
            && is_near(a.rest.translation, b.rest.translation)
            && is_near(a.rest.scale, b.rest.scale)
    };
    stored.len() == own.len() && stored.joints().iter().zip(own.joints()).all(is_alike)
}
