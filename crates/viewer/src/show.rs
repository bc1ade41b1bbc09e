//! One version of a scene, with as many of its frames as have been made.

use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use glam::{Quat, Vec3};
use legwork_autorig::Character;
use legwork_nav::NavVolume;
use legwork_ragdoll::BodyParts;
use legwork_skeleton::{Frame, Leg, Pose, Rig, RigChain};
use legwork_surface::{Level, LoosePart};

use crate::marks::Ink;

/// An actor at one frame.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Moment {
    /// The actor's space in the level's. Its +Y points away from the surface it is on.
    pub root: Frame,
    /// In the actor's space. Joints it lacks stay at rest.
    pub pose: Pose,
    /// For each of [`Rig::legs`], whether its foot is planted.
    pub planted: Vec<bool>,
    /// A path that it planned in this frame; empty while it keeps to the last.
    pub plan: Vec<Vec3>,
    /// What it is doing, such as `moving`, if that changed in this frame.
    pub note: Option<String>,
    /// False until the actor appears, and it is not drawn till then.
    pub is_there: bool,
}

impl Moment {
    /// A moment with no foot planted and nothing new planned.
    pub fn new(root: Frame, pose: Pose) -> Self {
        Self { root, pose, planted: Vec::new(), plan: Vec::new(), note: None, is_there: true }
    }

    pub(crate) fn joint(&self, joint: usize) -> Frame {
        self.root * self.pose.frames[joint]
    }

    pub(crate) fn up(&self) -> Vec3 {
        self.root.rotation * Vec3::Y
    }
}

/// One body in a show.
pub struct Actor {
    pub(crate) name: String,
    pub(crate) character: Arc<Character>,
    pub(crate) nav: Option<Arc<NavVolume>>,
    pub(crate) moments: Vec<Moment>,
    /// For each leg, the first and last frame of each time it is planted.
    pub(crate) stances: Vec<Vec<[usize; 2]>>,
    /// From the pelvis to the furthest part of the rig at rest, in metres.
    pub(crate) radius: f32,
    /// The length that marks are sized by, in metres.
    pub(crate) size: f32,
    /// The joint and the triangles of each body part, fitted when they are first shown.
    parts: OnceLock<Vec<(usize, Vec<[Vec3; 3]>)>>,
}

impl Actor {
    /// `nav` is the volume that it plans in, if it plans.
    pub fn new(name: impl Into<String>, character: Arc<Character>, nav: Option<Arc<NavVolume>>) -> Self {
        let rig = &character.rig;
        let pelvis = rig.skeleton().rest_position(rig.pelvis());
        let trunk = rig.draft().trunk.into_iter().flat_map(|trunk| [trunk.min, trunk.max]);
        let points = rig.chains().iter().flat_map(|chain| chain.points.iter().copied()).chain(trunk);
        let radius = points
            .map(|point| point.distance(pelvis))
            .filter(|&far| far > 0.0)
            .reduce(f32::max)
            .unwrap_or(1.0);
        let (size, stances) = (rig.leg_length().unwrap_or(radius), vec![Vec::new(); rig.legs().len()]);
        Self {
            name: name.into(),
            character,
            nav,
            moments: Vec::new(),
            stances,
            radius,
            size,
            parts: OnceLock::new(),
        }
    }

    fn push(&mut self, mut moment: Moment) {
        for skeleton in [self.rig().skeleton(), &self.character().model.skeleton] {
            let resting = |joint| Frame::new(skeleton.rest_position(joint), Quat::IDENTITY);
            moment.pose.frames.extend((moment.pose.frames.len()..skeleton.len()).map(resting));
        }
        moment.planted.resize(self.stances.len(), false);
        let frame = self.moments.len();
        for (stances, _) in self.stances.iter_mut().zip(&moment.planted).filter(|(_, planted)| **planted) {
            match stances.last_mut() {
                Some([_, last]) if *last + 1 == frame => *last = frame,
                _ => stances.push([frame, frame]),
            }
        }
        self.moments.push(moment);
    }

    pub(crate) fn character(&self) -> &Character {
        &self.character
    }

    pub(crate) fn rig(&self) -> &Rig {
        &self.character().rig
    }

    /// A show is not drawn before it has a frame.
    pub(crate) fn at(&self, frame: usize) -> &Moment {
        &self.moments[frame.min(self.moments.len() - 1)]
    }

    /// The frames there are within `reach` of `frame`.
    pub(crate) fn around(&self, frame: usize, reach: usize) -> RangeInclusive<usize> {
        let last = self.moments.len() - 1;
        frame.min(last).saturating_sub(reach)..=(frame + reach).min(last)
    }

    pub(crate) fn pelvis(&self, frame: usize) -> Vec3 {
        self.at(frame).joint(self.rig().pelvis()).position
    }

    /// Where a point that rests at `rest` is carried by `joint`, in level space.
    pub(crate) fn carried(&self, frame: usize, joint: usize, rest: Vec3) -> Vec3 {
        self.at(frame).joint(joint).transform_point(rest - self.rig().skeleton().rest_position(joint))
    }

    pub(crate) fn contact(&self, frame: usize, leg: &Leg) -> Vec3 {
        let joints = &self.rig().chains()[leg.chain].joints;
        self.carried(frame, joints[joints.len() - 1], leg.foot.contact)
    }

    /// Where a chain's bones start and end, in level space.
    pub(crate) fn points(&self, frame: usize, chain: &RigChain) -> Vec<Vec3> {
        let tip = chain.joints.last().filter(|_| !chain.ends_at_joint());
        let joints = chain.joints.iter().map(|&joint| self.at(frame).joint(joint).position);
        joints.chain(tip.map(|&last| self.carried(frame, last, chain.end()))).collect()
    }

    /// The triangles of each of its ragdoll's parts in level space, each with a colour unlike its neighbours'.
    pub(crate) fn parts(&self, frame: usize) -> impl Iterator<Item = ([Vec3; 3], Ink)> {
        let parts = self.parts.get_or_init(|| {
            let fitted = BodyParts::fit(self.rig(), &self.character().model);
            fitted.parts().iter().map(|part| (part.joint(), part.triangles())).collect()
        });
        parts.iter().zip(Ink::PARTS.into_iter().cycle()).flat_map(move |((joint, triangles), ink)| {
            let place = self.at(frame).joint(*joint);
            triangles.iter().map(move |corners| (corners.map(|corner| place.transform_point(corner)), ink))
        })
    }

    /// The latest of something that only some moments hold, as of `frame`.
    pub(crate) fn latest<'a, T>(&'a self, frame: usize, pick: impl Fn(&'a Moment) -> Option<T>) -> Option<T> {
        self.moments.iter().take(frame + 1).rev().find_map(pick)
    }
}

type PartsAt = dyn Fn(usize) -> Vec<[Vec3; 3]> + Send;

/// A level and the actors in it.
pub struct Show {
    pub(crate) level: Arc<Level>,
    /// The triangles of its loose parts, by frame.
    pub(crate) parts: Option<Box<PartsAt>>,
    pub(crate) fps: f64,
    pub(crate) frames: usize,
    /// How many of the frames have come.
    pub(crate) made: usize,
    pub(crate) actors: Vec<Actor>,
}

impl Show {
    /// A show that will have `frames` frames, at least one, at `fps` frames a second.
    pub fn new(level: Arc<Level>, fps: f64, frames: usize, actors: Vec<Actor>) -> Self {
        Self { level, parts: None, fps, frames: frames.max(1), made: 0, actors }
    }

    /// With parts that come, go or move, whose triangles `at` gives for a frame.
    pub fn with_parts(self, at: impl Fn(usize) -> Vec<[Vec3; 3]> + Send + 'static) -> Self {
        Self { parts: Some(Box::new(at)), ..self }
    }

    /// The triangles that are drawn in a frame besides the level's fixed ones.
    pub(crate) fn loose_triangles(&self, frame: usize) -> Vec<[Vec3; 3]> {
        match &self.parts {
            Some(at) => at(frame),
            None => self.level.loose_parts().flat_map(LoosePart::triangles).collect(),
        }
    }

    pub(crate) fn push(&mut self, moments: Vec<Moment>) {
        if moments.len() == self.actors.len() {
            self.actors.iter_mut().zip(moments).for_each(|(actor, moment)| actor.push(moment));
            self.made += 1;
        }
    }

    /// The actors that have appeared by `frame`, each with its place among all.
    pub(crate) fn present(&self, frame: usize) -> impl Iterator<Item = (usize, &Actor)> {
        self.actors.iter().enumerate().filter(move |(_, actor)| actor.at(frame).is_there)
    }

    pub(crate) fn duration(&self) -> f64 {
        (self.frames - 1) as f64 / self.fps
    }

    /// The frame nearest to a time, made or not. It is also the number of frames in a span of time.
    pub(crate) fn frame_at(&self, time: f64) -> usize {
        ((time * self.fps).round() as usize).min(self.frames - 1)
    }
}
