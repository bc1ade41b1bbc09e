//! A scene's `base`: the approved pose cache, checked against the scene, and what its edits ask of each actor.

mod survey;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use glam::{DVec3, Vec3};
use legwork_cache::{Header, Reader, Records};
use legwork_formats::Stream;
use legwork_scene::{Located, Span};
use legwork_skeleton::{Joint, Skeleton};

use super::Assets;
use crate::error::{Error, Result};
use crate::host::Host;
use crate::sim::{beat, trace_length};
use survey::{Troubles, only_walks};

/// In leg lengths: no body reaches further from its middle.
const LONGEST_BODY: f32 = 200.0;
/// In beats: how long before it would meet another an actor begins to avoid. It looks about half as far ahead.
const NOTICE: f32 = 9.0;
/// The most bytes of the cache that retimed actors may keep in memory.
const MOST_RETIMED: u64 = 4 << 30;

/// It is streamed, so that neither its length nor the actors that no edit names cost memory.
pub(crate) struct Base {
    reel: Mutex<Reel>,
    pub frames: usize,
    pub fps: f64,
    /// For each of the scene's actors, its index in the cache. Only one that is removed may have none.
    pub indices: Vec<Option<usize>>,
    /// By an actor's place in the scene.
    pub notes: BTreeMap<usize, Note>,
    /// By an actor's index in the cache: the first frame in which it is there, and the place of that record among
    /// `first_records`; and all its frames, if it is retimed.
    pub entrances: Vec<Option<(usize, usize)>>,
    pub first_records: Records,
    pub tracks: BTreeMap<usize, Arc<Records>>,
    /// In metres: more than any body reaches.
    pub largest: f32,
}

struct Reel {
    reader: Reader<Box<dyn Stream>>,
    /// The frame that it holds.
    loaded: Option<usize>,
}

/// All that the edits ask of one actor, but its orders.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Note {
    pub shift: Vec3,
    /// The frames by which it is later.
    pub lag: isize,
    /// The frame after which it takes orders.
    pub until: Option<usize>,
    /// The frame after which a live body follows the cache's, since that would meet another.
    pub dodges: Option<usize>,
}

impl Note {
    /// Whether it is elsewhere than the others expect it.
    pub fn is_displaced(&self) -> bool {
        self.shift != Vec3::ZERO || self.lag != 0
    }

    /// The frame of a cache of so many `frames` that shows in this one. Past either end, that end is held.
    pub fn source(&self, frame: usize, frames: usize) -> usize {
        frame.saturating_add_signed(-self.lag).min(frames - 1)
    }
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
        let stream = host.open(path).map_err(|fault| in_file(&format_args!("cannot read it: {fault}")))?;
        let reader = Reader::new(stream).map_err(|fault| in_file(&fault))?;
        let header = reader.header();
        let indices = match_up(header, assets).map_err(|cause| {
            let help =
                "export this scene without `base` and its edits, with all its actors and at its own rate";
            Error::in_file(path, cause).with_help(help).at(&path.span)
        })?;
        let (notes, blames) = notes_of(assets);
        let retimed = notes.iter().filter(|(_, note)| note.lag != 0).filter_map(|(&place, _)| indices[place]);
        let kept: u64 = retimed.map(|index| header.record_length(index) as u64).sum();
        if kept.saturating_mul(header.frames.into()) > MOST_RETIMED {
            let cause = format!("the actors that are retimed take over {} GiB of it", MOST_RETIMED >> 30);
            let help = "retime some, export that as a new base, and retime the rest against it";
            return Err(in_file(&cause).with_help(help));
        }
        let roles = assets.variants.iter().flatten().map(|variant| variant.role.leg_length);
        let mut base = Self {
            frames: header.frames as usize,
            fps: header.fps,
            entrances: vec![None; header.actors.len()],
            reel: Mutex::new(Reel { reader, loaded: None }),
            indices,
            notes,
            first_records: Records::default(),
            tracks: BTreeMap::new(),
            largest: LONGEST_BODY * roles.fold(0.0, f32::max),
        };
        let troubles = base.gather_tracks().and_then(|()| base.survey(assets));
        base.settle(troubles.map_err(|fault| in_file(&fault))?, &blames, assets, host);
        Ok(base)
    }

    /// Everybody's records in one frame. Asking for the same frame again reads nothing.
    pub fn frame(&self, frame: usize) -> Result<Arc<Records>, legwork_cache::Error> {
        let Reel { reader, loaded } = &mut *self.reel.lock().unwrap_or_else(PoisonError::into_inner);
        let frame = frame.min(self.frames - 1);
        if loaded.take() != Some(frame) {
            reader.seek(frame as u32)?;
        }
        *loaded = Some(frame);
        Ok(reader.records().clone())
    }

    /// Has those who would meet another avoid it, and warns of what cannot be helped, once of each kind for an edit.
    fn settle(
        &mut self,
        troubles: BTreeMap<usize, Troubles>,
        blames: &BTreeMap<usize, &Span>,
        assets: &Assets,
        host: &dyn Host,
    ) {
        let entries = assets.scene.actors.iter().filter(|_| !troubles.is_empty());
        let members: Vec<_> =
            entries.flat_map(|entry| (0..entry.count.unwrap_or(1)).map(move |it| (entry, it))).collect();
        let (name, mut told) = (|place: usize| members[place].0.name_of(members[place].1), Vec::new());
        let seconds = |frame: usize| frame as f64 / assets.scene.fps;
        for (place, Troubles { leaves_ground, crosses_level, meets }) in troubles {
            let (Some(note), Some(&span)) = (self.notes.get_mut(&place), blames.get(&place)) else {
                continue;
            };
            let (entry, own) = (members[place].0, name(place));
            let mut warn = |kind: u8, warning: String| {
                if !told.contains(&(span, kind)) {
                    told.push((span, kind));
                    host.warn(format_args!("{span}: {warning}"));
                }
            };
            if let Some(time) = leaves_ground.map(seconds) {
                warn(0, format!("moved there, `{own}` is off the ground or in it at {time:.2} s"));
            }
            if let Some(time) = crosses_level.map(seconds) {
                warn(
                    2,
                    format!(
                        "moved there, `{own}` passes through the level at {time:.2} s; give it a `from` and a `walk`"
                    ),
                );
            }
            if note.lag.unsigned_abs() >= self.frames {
                warn(
                    3,
                    format!(
                        "`{own}` is retimed by more than the whole shot, and never moves; `retime` is in seconds"
                    ),
                );
            }
            let Some((frame, other)) = meets else { continue };
            let enters = self.indices[place].and_then(|index| self.entrances[index]).map_or(0, |it| it.0);
            let enters = if enters == 0 { 0 } else { enters.saturating_add_signed(note.lag) };
            let cure = match note.until {
                _ if frame <= enters => "it is there from its first frame, so put it elsewhere",
                Some(_) => "lower its `from`",
                None if leaves_ground.is_some() => "keep it on the ground, and it will step aside",
                None if !only_walks(entry) => {
                    "only one that does nothing but walk can step aside, so edit it otherwise"
                }
                None => {
                    let notice =
                        f64::from(NOTICE * beat(assets.role_of(entry).leg_length, assets)) * self.fps;
                    note.dodges = Some(frame.saturating_sub(notice as usize));
                    continue;
                }
            };
            let (other, time) = (name(other), seconds(frame));
            warn(1, format!("as it is edited, `{own}` passes through `{other}` at {time:.2} s; {cure}"));
        }
    }
}

/// The notes, and the last edit that displaces each actor, by their places in the scene.
fn notes_of(assets: &Assets) -> (BTreeMap<usize, Note>, BTreeMap<usize, &Span>) {
    let (mut notes, mut blames) = (BTreeMap::<usize, Note>::new(), BTreeMap::new());
    let frames = |seconds: f64| (seconds * assets.scene.fps).round();
    for edit in assets.scene.edits.iter().filter(|edit| !edit.remove) {
        let named = edit.actors.iter().flat_map(|name| assets.scene.members_named(name));
        for place in named.flat_map(|members| members.places) {
            let note = notes.entry(place).or_default();
            note.shift += DVec3::from(edit.shift.unwrap_or_default()).as_vec3();
            note.lag += frames(edit.retime.unwrap_or(0.0)) as isize;
            note.until = edit.from.iter().map(|from| frames(from.value) as usize).chain(note.until).min();
            blames.extend(edit.from.is_none().then_some((place, &edit.span)));
        }
    }
    (notes, blames)
}

/// Each actor's index in the cache, or why that is not of this scene.
fn match_up(header: &Header, assets: &Assets) -> Result<Vec<Option<usize>>, String> {
    let scene = &assets.scene;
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
