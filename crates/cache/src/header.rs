//! What a cache holds, said once at its start.

use glam::{DVec3, Quat, Vec3};
use legwork_skeleton::{Joint, Skeleton, Transform};

use crate::{ACTOR_BYTES, JOINT_BYTES, put_floats, take, take_floats};

/// The parent of a joint that has none.
const NO_PARENT: u32 = u32::MAX;

/// One member of the crowd.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Actor {
    /// As in the scene.
    pub name: String,
    /// Its index among the header's skeletons.
    pub skeleton: usize,
    /// How many bytes of its writer's own follow its joints in each frame. By default, none.
    pub extra: usize,
}

impl Actor {
    /// An actor from its parts.
    pub fn new(name: impl Into<String>, skeleton: usize) -> Self {
        Self { name: name.into(), skeleton, extra: 0 }
    }
}

/// Who is in a cache, and for how long.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Header {
    /// Frames a second.
    pub fps: f64,
    /// How many frames follow.
    pub frames: u32,
    /// Add this to a root's position for its place in the world.
    pub origin: DVec3,
    /// One for each kind and size of body.
    pub skeletons: Vec<Skeleton>,
    /// In the order of each frame.
    pub actors: Vec<Actor>,
    /// What its writer knows the shot by. By default, empty.
    pub stamp: String,
}

impl Header {
    /// A header from its parts.
    pub fn new(fps: f64, frames: u32, origin: DVec3, skeletons: Vec<Skeleton>, actors: Vec<Actor>) -> Self {
        Self { fps, frames, origin, skeletons, actors, stamp: String::new() }
    }

    /// The earliest that can hold it, so that older readers open all that they can.
    pub(crate) fn version(&self) -> u32 {
        if self.stamp.is_empty() && self.actors.iter().all(|actor| actor.extra == 0) { 1 } else { 2 }
    }

    pub(crate) fn is_sound(&self) -> bool {
        let has_skeletons = self.actors.iter().all(|actor| actor.skeleton < self.skeletons.len());
        has_skeletons && self.fps > 0.0 && self.fps.is_finite() && self.origin.is_finite()
    }

    /// The bytes that an actor takes in each frame.
    ///
    /// # Panics
    /// If there is no such actor, or it has no skeleton.
    pub fn record_length(&self, actor: usize) -> usize {
        let Actor { skeleton, extra, .. } = self.actors[actor];
        (ACTOR_BYTES + JOINT_BYTES * self.skeletons[skeleton].len()).saturating_add(extra)
    }

    /// Where each actor starts within a frame, and at the end where the checksum does.
    pub(crate) fn offsets(&self) -> Vec<usize> {
        let mut offsets = vec![0_usize];
        for index in 0..self.actors.len() {
            offsets.push(offsets[index].saturating_add(self.record_length(index)));
        }
        offsets
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let count = |bytes: &mut Vec<u8>, count: usize| bytes.extend((count as u32).to_le_bytes());
        let text = |bytes: &mut Vec<u8>, text: &str| {
            count(bytes, text.len());
            bytes.extend(text.as_bytes());
        };
        let DVec3 { x, y, z } = self.origin;
        let mut bytes: Vec<u8> = [self.fps, x, y, z].into_iter().flat_map(f64::to_le_bytes).collect();
        bytes.extend(self.frames.to_le_bytes());
        count(&mut bytes, self.skeletons.len());
        for skeleton in &self.skeletons {
            count(&mut bytes, skeleton.len());
            for Joint { name, parent, rest, .. } in skeleton.joints() {
                text(&mut bytes, name);
                count(&mut bytes, parent.unwrap_or(NO_PARENT as usize));
                put_floats(&mut bytes, rest.translation.to_array());
                put_floats(&mut bytes, rest.rotation.to_array());
                put_floats(&mut bytes, rest.scale.to_array());
            }
        }
        count(&mut bytes, self.actors.len());
        for actor in &self.actors {
            text(&mut bytes, &actor.name);
            count(&mut bytes, actor.skeleton);
        }
        if self.version() > 1 {
            text(&mut bytes, &self.stamp);
            self.actors.iter().for_each(|actor| count(&mut bytes, actor.extra));
        }
        bytes
    }

    pub(crate) fn from_bytes(mut bytes: &[u8], version: u32) -> Option<Self> {
        let bytes = &mut bytes;
        let [fps, x, y, z] = [(); 4].map(|()| take(bytes).map(f64::from_le_bytes));
        let frames = whole(bytes)?;
        let skeletons = list(bytes, |bytes| Skeleton::new(list(bytes, joint)?).ok())?;
        let actors = list(bytes, |bytes| Some(Actor::new(text(bytes)?, whole(bytes)? as usize)))?;
        let mut header = Self::new(fps?, frames, DVec3::new(x?, y?, z?), skeletons, actors);
        if version > 1 {
            header.stamp = text(bytes)?;
            for actor in &mut header.actors {
                actor.extra = whole(bytes)? as usize;
            }
        }
        (bytes.is_empty() && header.is_sound()).then_some(header)
    }
}

fn whole(bytes: &mut &[u8]) -> Option<u32> {
    take(bytes).map(u32::from_le_bytes)
}

fn text(bytes: &mut &[u8]) -> Option<String> {
    let length = whole(bytes)? as usize;
    String::from_utf8(bytes.split_off(..length)?.to_vec()).ok()
}

/// It grows only as items are found, so a false count costs no memory.
fn list<T>(bytes: &mut &[u8], item: impl Fn(&mut &[u8]) -> Option<T>) -> Option<Vec<T>> {
    (0..whole(bytes)?).map(|_| item(bytes)).collect()
}

fn joint(bytes: &mut &[u8]) -> Option<Joint> {
    let (name, parent) = (text(bytes)?, whole(bytes)?);
    let rest = Transform {
        translation: Vec3::from(take_floats(bytes)?),
        rotation: Quat::from_array(take_floats(bytes)?),
        scale: Vec3::from(take_floats(bytes)?),
    };
    Some(Joint::new(name, (parent != NO_PARENT).then_some(parent as usize), rest))
}
