//! Writes a shot as USD, with UsdSkel, a frame at a time.
//!
//! ```text
//! /Scene                the default prim, at the level's origin
//!     Level             its meshes and their materials
//!     Characters        a class, so it is not drawn: a SkelRoot for each
//!     Materials         a scope for each character, outside it so that its actors share them
//!     Actors            a SkelRoot for each, which refers to its character
//!     Animations        a SkelAnimation for each actor, outside it so that it may be an instance
//! ```

mod binary;
mod character;
mod layer;
mod level;
mod material;
mod text;

use std::fmt;
use std::io::{self, BufWriter, Cursor, SeekFrom, Write};

use glam::{DVec3, Vec3};
use legwork_skeleton::{Frame, Pose};

use self::character::{Channels, SKEL_BINDING};
use self::layer::{Content, Layer, Prim, Reel, Type, Value};
use crate::{Presence, Puppet, Scenery, Store};

/// The folder beside a USD file in which it looks for each [`Picture`](crate::Picture), by name.
pub const TEXTURE_FOLDER: &str = "textures";

/// How much is written at a time, in bytes.
const BUFFER: usize = 1 << 18;

/// Whether a file that starts so is USD as legwork wrote it, and has not been saved by another program since.
pub fn is_written_usd(head: &[u8]) -> bool {
    binary::is_ours(head) || head.starts_with(text::OPENING.as_bytes())
}

fn uv_name(set: usize) -> String {
    if set == 0 { "st".to_owned() } else { format!("st{set}") }
}

/// All that a USD file holds but the poses.
#[derive(Debug, Default)]
pub struct UsdShot<'a> {
    /// Frames a second. A time code is a frame, counted from 0.
    pub fps: f64,
    /// How many there are.
    pub frames: usize,
    /// Where the level's space lies in the world.
    pub origin: DVec3,
    /// The level.
    pub scenery: Option<Scenery>,
    /// Each with one of [`identifiers`](crate::identifiers).
    pub characters: Vec<(&'a str, &'a Puppet)>,
    /// In the order in which they are posed.
    pub actors: Vec<UsdActor<'a>>,
    /// Whether actors are instances, which a renderer loads once but cannot edit.
    pub instanceable: bool,
}

/// One actor of a [`UsdShot`].
#[derive(Debug)]
pub struct UsdActor<'a> {
    /// One of [`identifiers`](crate::identifiers).
    pub identifier: &'a str,
    /// What that was made from.
    pub name: String,
    /// Its index among the characters.
    pub character: usize,
    /// As a multiple of its character's.
    pub size: f32,
}

impl UsdShot<'_> {
    /// A file that composes others, each with some of a shot's actors in turn. It takes only the timing from `self`.
    pub fn join(&self, paths: &[String], as_text: bool) -> io::Result<Vec<u8>> {
        // A stage lists the children from its weakest layer first.
        let layer = Layer { sublayers: paths.iter().rev().cloned().collect(), ..self.empty_layer() };
        let mut bytes = Vec::new();
        if as_text {
            text::write(&layer, &mut bytes, &mut Cursor::new(Vec::new()))?;
            return Ok(bytes);
        }
        let contents = binary::write(&layer, &mut bytes, binary::HEADER as u64)?;
        Ok([binary::header(contents), bytes].concat())
    }

    fn empty_layer(&self) -> Layer {
        let number = |value| Value::doubles(Type::DOUBLE, [value]);
        let metadata = vec![
            ("defaultPrim", Value::token("Scene")),
            ("upAxis", Value::token("Y")),
            ("metersPerUnit", number(1.0)),
            ("timeCodesPerSecond", number(self.fps)),
            ("framesPerSecond", number(self.fps)),
            ("startTimeCode", number(0.0)),
            ("endTimeCode", number(self.frames.saturating_sub(1) as f64)),
        ];
        Layer { metadata, ..Layer::default() }
    }
}

/// Streams the poses of a [`UsdShot`] to a store, and keeps none of them.
pub struct UsdWriter<'a> {
    shot: UsdShot<'a>,
    store: BufWriter<&'a mut dyn Store>,
    presences: Vec<Presence>,
    /// The poses that have been put.
    count: usize,
    /// Reused for each of them.
    bones: Vec<Frame>,
    record: Vec<u8>,
}

impl fmt::Debug for UsdWriter<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("UsdWriter").field("count", &self.count).finish_non_exhaustive()
    }
}

impl<'a> UsdWriter<'a> {
    /// `store` must be empty.
    pub fn new(shot: UsdShot<'a>, store: &'a mut dyn Store) -> io::Result<Self> {
        if shot.actors.iter().any(|actor| actor.character >= shot.characters.len()) {
            return Err(io::Error::other("an actor has no character"));
        }
        let mut store = BufWriter::with_capacity(BUFFER, store);
        store.write_all(&[0; binary::HEADER])?;
        let presences = vec![Presence::default(); shot.actors.len()];
        Ok(Self { shot, store, presences, count: 0, bones: Vec::new(), record: Vec::new() })
    }

    /// Takes each actor in turn, frame after frame.
    pub fn put(&mut self, root: Frame, pose: &Pose, is_there: bool) -> io::Result<()> {
        let Self { shot, bones, record, .. } = self;
        let frame = self.count.checked_div(shot.actors.len()).filter(|&frame| frame < shot.frames);
        let frame = frame.ok_or_else(|| io::Error::other("the shot has no room for another pose"))?;
        let index = self.count % shot.actors.len();
        let (actor, puppet) = (&shot.actors[index], shot.characters[shot.actors[index].character].1);
        self.presences[index].set_frame(frame, is_there);
        self.count += 1;

        puppet.place(pose, actor.size, bones);
        // A skinned point is a blend of points that each lie within one bone's reach.
        let (mut low, mut high) = (Vec3::INFINITY, Vec3::NEG_INFINITY);
        for (frame, bone) in bones.iter().zip(&puppet.bones) {
            (low, high) = (low.min(frame.position - bone.reach), high.max(frame.position + bone.reach));
        }
        puppet.localise(bones);

        // In the order of `streams`.
        record.clear();
        append(record, None, [root.position.to_array()]);
        record.extend(root.rotation.as_dquat().normalize().to_array().map(f64::to_le_bytes).as_flattened());
        append(record, Some(2), [low.to_array(), high.to_array()]);
        append(record, Some(bones.len()), bones.iter().map(|bone| bone.position.to_array()));
        append(record, Some(bones.len()), bones.iter().map(|bone| bone.rotation.to_array()));
        let shapes = Some(puppet.shapes().count()).filter(|&count| count > 0);
        append(record, shapes, puppet.shapes().map(|shape| [shape.weight(pose)]));
        self.store.write_all(record)
    }

    /// Makes the store a binary USD file.
    pub fn finish(mut self) -> io::Result<()> {
        let layer = self.layer()?;
        let Reel { start, stride, frames } = layer.reel;
        let contents = binary::write(&layer, &mut self.store, start + stride * frames as u64)?;
        let store = self.store.into_inner()?;
        store.seek(SeekFrom::Start(0))?;
        store.write_all(&binary::header(contents)).and_then(|()| store.flush())
    }

    /// Writes a text file to `out`. The store is then of no more use.
    pub fn finish_text(self, out: &mut dyn Write) -> io::Result<()> {
        let (layer, mut out) = (self.layer()?, BufWriter::with_capacity(BUFFER, out));
        text::write(&layer, &mut out, self.store.into_inner()?).and_then(|()| out.flush())
    }

    fn layer(&self) -> io::Result<Layer> {
        let shot = &self.shot;
        if self.count != shot.frames * shot.actors.len() {
            return Err(io::Error::other("the shot lacks some of its poses"));
        }
        let mut level = Prim::new("Xform", "Level");
        level.children.extend(shot.scenery.iter().flat_map(|scenery| level::level("/Scene/Level", scenery)));

        let (mut characters, mut materials) = (Prim::new("", "Characters"), Prim::new("Scope", "Materials"));
        let mut channels = Vec::new();
        for &(name, puppet) in &shot.characters {
            let (scope, paths) = material::scope("/Scene/Materials", name, &puppet.looks);
            let (character, own) = character::character("/Scene/Characters", name, puppet, &paths);
            materials.children.push(scope);
            characters.children.push(character);
            channels.push(own);
        }

        let (mut actors, mut animations) = (Prim::new("Xform", "Actors"), Prim::new("Scope", "Animations"));
        let mut stride = 0;
        for (actor, presence) in shot.actors.iter().zip(&self.presences) {
            let [prim, animation] = self.actor(actor, presence, &channels[actor.character], &mut stride);
            actors.children.push(prim);
            animations.children.push(animation);
        }
        actors.metadata.push(("kind", Value::token("group")));

        let mut scene = Prim::new("Xform", "Scene");
        scene.metadata.push(("kind", Value::token("assembly")));
        scene.set("xformOp:translate", Value::doubles(Type::DOUBLE3, shot.origin.to_array()));
        scene.set_uniform("xformOpOrder", Value::words(Type::TOKENS, ["xformOp:translate"]));
        scene.children = vec![level, characters, materials, actors, animations];
        let reel = Reel { start: binary::HEADER as u64, stride, frames: shot.frames };
        Ok(Layer { prims: vec![scene], reel, ..shot.empty_layer() })
    }

    /// Its prim and its animation's. `offset` is where its record starts in a frame, and moves on to the next.
    fn actor(
        &self,
        actor: &UsdActor,
        presence: &Presence,
        channels: &Channels,
        offset: &mut u64,
    ) -> [Prim; 2] {
        let (character, puppet) = self.shot.characters[actor.character];
        let [place, turn, extent, translations, rotations, weights] =
            streams(puppet).map(|(kind, elements)| {
                let streamed = Content::Streamed { offset: *offset, elements };
                let length = if kind.is_array() && elements > 0 { size_of::<u64>() } else { 0 };
                *offset += (length + elements * kind.size()) as u64;
                streamed
            });

        let mut prim = Prim::new("SkelRoot", actor.identifier).shown_as(&actor.name);
        prim.reference = Some(format!("/Scene/Characters/{character}"));
        prim.schemas.push(SKEL_BINDING);
        prim.metadata.push(("kind", Value::token("component")));
        prim.metadata.extend(self.shot.instanceable.then(|| ("instanceable", Value::yes())));
        prim.relate("skel:animationSource", vec![format!("/Scene/Animations/{}", actor.identifier)]);
        prim.add("extent", Type::FLOAT3S, extent);
        level::add_placement(&mut prim, [place, turn], actor.size, presence);

        let mut animation = Prim::new("SkelAnimation", actor.identifier);
        animation.set_uniform("joints", channels.joints.clone());
        animation.add("translations", Type::FLOAT3S, translations);
        animation.add("rotations", Type::QUATS, rotations);
        animation.set("scales", channels.scales.clone());
        if puppet.shapes().next().is_some() {
            animation.set_uniform("blendShapes", channels.shapes.clone());
            animation.add("blendShapeWeights", Type::FLOATS, weights);
        }
        [prim, animation]
    }
}

/// The values in an actor's record of one frame, with the elements of each: its place, turn and bounds, and its
/// joints' translations and rotations, and its shapes' weights.
fn streams(puppet: &Puppet) -> [(Type, usize); 6] {
    let (bones, shapes) = (puppet.bones.len(), puppet.shapes().count());
    [
        (Type::FLOAT3, 1),
        (Type::QUAT, 1),
        (Type::FLOAT3S, 2),
        (Type::FLOAT3S, bones),
        (Type::QUATS, bones),
        (Type::FLOATS, shapes),
    ]
}

/// An array has a `length`, which goes first.
fn append<const N: usize>(
    record: &mut Vec<u8>,
    length: Option<usize>,
    elements: impl IntoIterator<Item = [f32; N]>,
) {
    length.into_iter().for_each(|length| record.extend((length as u64).to_le_bytes()));
    for element in elements {
        record.extend_from_slice(element.map(f32::to_le_bytes).as_flattened());
    }
}
