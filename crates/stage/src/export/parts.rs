//! The loose parts of a level over the frames of a run.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use legwork_skeleton::{Curve, Interpolation, JointTrack};
use legwork_surface::LoosePart;

use crate::load::Prop;
use crate::sim::Stage;

/// Where a stage's loose parts are in each frame. Those of its scene do as the scene has them, and any that the host
/// has added stand where they are now: a stage keeps no record of its host's calls.
#[derive(Clone, Debug)]
pub struct Parts {
    props: Arc<[Prop]>,
    fps: f64,
}

impl Parts {
    /// It needs no frame to have been played.
    pub fn of(stage: &Stage) -> Self {
        let assets = stage.assets();
        let mut scripted: Vec<_> = assets.props.iter().filter_map(|prop| prop.part).collect();
        scripted.sort_unstable();
        let is_added = |loose: &&LoosePart| scripted.binary_search(&loose.part()).is_err();
        let added = assets.level.loose_parts().filter(is_added).map(Prop::standing);
        Self { props: assets.props.iter().cloned().chain(added).collect(), fps: assets.scene.fps }
    }

    /// Whether there is none in any frame.
    pub fn is_empty(&self) -> bool {
        self.props.is_empty()
    }

    /// The triangles of those that are there in a frame, in the level's space.
    pub fn triangles_at(&self, frame: usize) -> Vec<[Vec3; 3]> {
        let is_there = |prop: &&Prop| prop.span.contains(&((frame as f64 + 0.5) / self.fps));
        let placed = |prop: &Prop| {
            let placement: Affine3A = prop.placement_at(frame as f64 / self.fps);
            prop.shape
                .triangles()
                .iter()
                .map(move |corners| corners.map(|corner| placement.transform_point3(corner)))
                .collect::<Vec<_>>()
        };
        self.props.iter().filter(is_there).flat_map(placed).collect()
    }

    /// The keys of one part over `length` seconds. glTF has no visibility, so one that is not there is scaled to nothing.
    pub(super) fn track(&self, prop: &Prop, length: f64) -> JointTrack {
        let curve = |mut keys: Vec<(f64, Vec3)>, interpolation| {
            // glTF wants times that rise, even as f32.
            keys.dedup_by_key(|key| key.0 as f32);
            let (times, values): (Vec<f32>, Vec<Vec3>) =
                keys.into_iter().map(|(time, value)| (time as f32, value)).unzip();
            Curve::new(times.into(), values, interpolation)
                .filter(|curve| curve.values().iter().any(|key| *key != curve.values()[0]))
        };
        let scales =
            self.switches(prop, length).map(|(time, is_there)| (time, Vec3::splat(f32::from(is_there))));
        JointTrack {
            translation: curve(way(prop, length).collect(), Interpolation::Linear),
            scale: curve(scales.collect(), Interpolation::Step),
            ..JointTrack::default()
        }
    }

    /// Whether a part is there at first, and from each time in `length` seconds at which that changes.
    pub(super) fn switches(&self, prop: &Prop, length: f64) -> impl Iterator<Item = (f64, bool)> {
        // It changes between two frames, so that rounding moves it to neither.
        let [from, until] =
            [prop.span.start, prop.span.end].map(|time| ((time * self.fps - 0.5).ceil() - 0.5) / self.fps);
        let times = [0.0, from, until].into_iter().filter(move |time| (0.0..=length).contains(time));
        times.map(move |time| (time, (from..until).contains(&time)))
    }

    /// Each with its name in an export.
    pub(super) fn named(&self) -> impl Iterator<Item = (String, &Prop)> {
        let named = |number, prop: &Prop| prop.name.clone().unwrap_or_else(|| format!("part {number}"));
        (1..).zip(&*self.props).map(move |(number, prop): (usize, _)| (named(number, prop), prop))
    }

    pub(super) fn is_there_at_first(&self, prop: &Prop) -> bool {
        prop.span.contains(&(0.5 / self.fps))
    }
}

/// When a part is where over `length` seconds, with straight lines between.
pub(super) fn way(prop: &Prop, length: f64) -> impl Iterator<Item = (f64, Vec3)> {
    let times = prop.marks.iter().map(|mark| mark.0).filter(move |&time| time < length).chain([length]);
    times.map(|time| (time, prop.placement_at(time).translation.into()))
}
