//! The same clips in fyrox-animation, on their own skeleton.

use fyrox_animation::container::{TrackDataContainer, TrackValueKind};
use fyrox_animation::core::math::curve::{Curve, CurveKey, CurveKeyKind};
use fyrox_animation::core::pool::ErasedHandle;
use fyrox_animation::track::{Track, TrackBinding};
use fyrox_animation::value::{TrackValue, ValueBinding};
use fyrox_animation::{Animation, AnimationPose};
use glam::{Affine3A, Quat, Vec3};
use legwork_autorig::Character;
use legwork_skeleton::{Clip, Skeleton, Transform};

use crate::troupe::{TIME_STEP, phase};

pub struct Players<'a> {
    skeleton: &'a Skeleton,
    /// Each actor's clips, which share their keys with everyone's, and its matrices.
    actors: Vec<(Vec<Animation<ErasedHandle>>, Vec<Affine3A>)>,
    blended: AnimationPose<ErasedHandle>,
    locals: Vec<Transform>,
}

impl<'a> Players<'a> {
    pub fn new(people: &'a [Character], count: usize) -> Self {
        let clips: Vec<_> = people.iter().map(|person| animation(&person.model.clips[0])).collect();
        let actor = |index: usize| {
            let mut clips = clips.clone();
            for clip in &mut clips {
                clip.set_time_position(phase(index) as f32 * clip.length());
            }
            (clips, Vec::new())
        };
        let (skeleton, actors) = (&people[0].model.skeleton, (0..count).map(actor).collect());
        Self { skeleton, actors, blended: AnimationPose::default(), locals: skeleton.rest_locals() }
    }

    pub fn advance(&mut self) {
        for (clips, matrices) in &mut self.actors {
            clips.iter_mut().for_each(|clip| clip.tick(TIME_STEP));
            let mut pose = clips[0].pose();
            if let Some(other) = clips.get(1) {
                pose.clone_into(&mut self.blended);
                self.blended.blend_with(other.pose(), 0.5);
                pose = &self.blended;
            }
            for (joint, node) in pose.poses() {
                let local = &mut self.locals[joint.index() as usize];
                for bound in &node.values.values {
                    match (&bound.binding, &bound.value) {
                        (ValueBinding::Position, TrackValue::Vector3(place)) => {
                            local.translation = Vec3::from_slice(place.as_slice());
                        }
                        (ValueBinding::Rotation, TrackValue::UnitQuaternion(turn)) => {
                            local.rotation = Quat::from_slice(turn.coords.as_slice());
                        }
                        _ => {}
                    }
                }
            }
            // The crate stops at local values and leaves matrices to its engine.
            self.skeleton.model_matrices(&self.locals, std::hint::black_box(matrices));
        }
    }
}

fn animation(clip: &Clip) -> Animation<ErasedHandle> {
    let mut animation = Animation::default();
    for source in &clip.tracks {
        let places = source.translation.iter().map(|curve| {
            let keys = keys(TrackValueKind::Vector3, curve.times(), |key, part| curve.values()[key][part]);
            Track::new(keys, ValueBinding::Position)
        });
        let turns = source.rotation.iter().map(|curve| {
            let value = |key: usize, part: usize| curve.values()[key].to_array()[part];
            Track::new(keys(TrackValueKind::UnitQuaternion, curve.times(), value), ValueBinding::Rotation)
        });
        for track in places.chain(turns) {
            let joint = ErasedHandle::new(source.joint as u32, 1);
            animation.add_track_with_binding(TrackBinding::new(joint), track);
        }
    }
    animation.set_time_slice(0.0..clip.duration);
    animation
}

fn keys(kind: TrackValueKind, times: &[f32], value: impl Fn(usize, usize) -> f32) -> TrackDataContainer {
    let mut container = TrackDataContainer::new(kind);
    for (part, curve) in container.curves_mut().iter_mut().enumerate() {
        let key = |(key, &time): (usize, &f32)| CurveKey::new(time, value(key, part), CurveKeyKind::Linear);
        *curve = Curve::from(times.iter().enumerate().map(key).collect::<Vec<_>>());
    }
    container
}
