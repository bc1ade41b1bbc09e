//! One reading of a base before it plays. It finds damage while that can still be an error, and sees what an actor
//! that is moved or retimed will run into while there is still time to step aside.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use legwork_actor::{Crowd, Report};
use legwork_cache::{Error, Records};
use legwork_scene::{Actor, Orders};
use legwork_surface::Surface;

use super::{Base, Note};
use crate::load::Assets;
use crate::sim::{Trace, touched};

/// In leg lengths: a moved actor whose ground is this much nearer or further than it was no longer stands on it.
const OFF_THE_GROUND: f32 = 0.1;
/// The moments at which that is looked for.
const SOUNDINGS: usize = 64;
/// In leg lengths over its root: the point of a body that is traced through the level.
const WAIST: f32 = 0.5;

/// The first frames in which things go wrong for one edited actor.
#[derive(Clone, Copy, Default)]
pub(super) struct Troubles {
    pub leaves_ground: Option<usize>,
    pub crosses_level: Option<usize>,
    /// With the other's place in the scene.
    pub meets: Option<(usize, usize)>,
}

/// Whether all that an entry's members ever do is walk about, so that a live body can follow the cache's.
pub(super) fn only_walks(entry: &Actor) -> bool {
    let leaps = |walk: &Option<legwork_scene::Walk>| walk.as_ref().is_some_and(|walk| walk.leap.is_some());
    let does_more = |it: &Orders| {
        let changes_body =
            it.gait.is_some() || it.play.is_some() || it.lose_leg.is_some() || it.ragdoll.is_some();
        changes_body
            || it.mover.is_some()
            || it.fly.is_some()
            || it.teleport.is_some()
            || it.let_go
            || leaps(&it.walk)
    };
    let later = entry.changes.iter().map(|it| &it.orders).chain(entry.rules.iter().map(|it| &it.orders));
    let is_on_foot = !entry.only_plays_at_first() && entry.needed_mover() != Some("flight");
    is_on_foot && entry.ragdoll.is_none() && !leaps(&entry.walk) && !later.into_iter().any(does_more)
}

impl Base {
    /// Keeps every frame of those who are retimed, since they are out of step with the stream.
    pub(super) fn gather_tracks(&mut self) -> Result<(), Error> {
        let retimed = self.notes.iter().filter(|(_, note)| note.lag != 0);
        let indices = retimed.filter_map(|(&place, _)| self.indices[place]);
        let mut tracks: Vec<_> = indices.map(|index| (index, Records::default())).collect();
        for frame in 0..if tracks.is_empty() { 0 } else { self.frames } {
            let records = self.frame(frame)?;
            for (index, track) in &mut tracks {
                records.get(*index).inspect(|&record| _ = track.push(record));
            }
        }
        self.tracks = tracks.into_iter().map(|(index, track)| (index, Arc::new(track))).collect();
        Ok(())
    }

    /// Notes when each actor enters, and gives the troubles of those who are moved or retimed, by their places.
    pub(super) fn survey(&mut self, assets: &Assets) -> Result<BTreeMap<usize, Troubles>, Error> {
        let displaced = self.notes.iter().filter(|(_, note)| note.is_displaced());
        let mut troubles: BTreeMap<_, _> =
            displaced.map(|(&place, _)| (place, Troubles::default())).collect();
        // Those who are in the shot, each with its index in the cache, its note and its size.
        let members = assets.scene.actors.iter().flat_map(|entry| {
            let size = (entry.fly.is_none()).then(|| assets.role_of(entry).leg_length);
            (0..entry.count.unwrap_or(1)).map(move |member| (entry.removed.contains(&member), size))
        });
        let cast: Vec<_> = (members.zip(&self.indices).enumerate())
            .map(|(place, ((is_removed, size), &index))| {
                Some((
                    index.filter(|_| !is_removed)?,
                    self.notes.get(&place).copied().unwrap_or_default(),
                    size,
                ))
            })
            .collect();
        let mut awaited: Vec<usize> = cast.iter().flatten().map(|member| member.0).collect();
        let (mut crowd, mut reports) = (Crowd::default(), Vec::new());
        let mut waists = BTreeMap::new();
        for frame in 0..self.frames {
            let records = self.frame(frame)?;
            awaited.retain(|&index| {
                let record = records.get(index).filter(|record| record.root().is_some());
                self.entrances[index] = record.map(|record| (frame, self.first_records.push(record)));
                record.is_none()
            });
            let record = |index: usize, note: Note| {
                let record = match note.lag {
                    0 => records.get(index),
                    _ => self.tracks.get(&index)?.get(note.source(frame, self.frames)),
                };
                record.filter(|_| note.until.is_none_or(|until| frame <= until))
            };
            if frame % self.frames.div_ceil(SOUNDINGS) == 0 {
                for (&place, troubles) in troubles.iter_mut().filter(|it| it.1.leaves_ground.is_none()) {
                    let Some((index, note, Some(size))) = cast[place] else { continue };
                    let root = record(index, note).and_then(|record| record.root());
                    let is_off =
                        root.is_some_and(|root| is_off_ground(root.position, note.shift, size, assets));
                    troubles.leaves_ground = is_off.then_some(frame);
                }
            }
            for (&place, troubles) in troubles.iter_mut().filter(|it| it.1.crosses_level.is_none()) {
                let Some((index, note, Some(size))) = cast[place] else { continue };
                let Some(root) = record(index, note).and_then(|record| record.root()) else { continue };
                let waist = root.transform_point(Vec3::Y * (WAIST * size));
                // A longer step than a leg is a teleport.
                let before = waists.insert(place, waist).filter(|before| before.distance(waist) < size);
                let is_walled = |shift: Vec3| {
                    before.and_then(|from| assets.level.cast(from + shift, waist + shift)).is_some()
                };
                troubles.crosses_level = (is_walled(note.shift) && !is_walled(Vec3::ZERO)).then_some(frame);
            }
            if troubles.values().all(|troubles| troubles.meets.is_some()) {
                continue;
            }
            let report = |member: &Option<(usize, Note, _)>| {
                let (index, note, _) = (*member)?;
                Some(Trace::new(record(index, note)?.extra())?.report(note.shift, self.largest))
            };
            reports.clear();
            reports.extend(cast.iter().map(|member| report(member).unwrap_or(Report::default())));
            crowd.update(&reports);
            let displacement = |place: usize| cast[place].map(|(_, note, _)| (note.shift, note.lag));
            for (&place, troubles) in troubles.iter_mut().filter(|it| it.1.meets.is_none()) {
                // Two who are edited alike are as near to each other as was approved.
                let other = touched(&crowd, place, |other| displacement(other) != displacement(place));
                troubles.meets = other.map(|other| (frame, other));
            }
        }
        Ok(troubles)
    }
}

fn is_off_ground(point: Vec3, shift: Vec3, leg_length: f32, assets: &Assets) -> bool {
    let height = |point: Vec3| assets.level.nearest(point, f32::INFINITY).map_or(point.y, |hit| hit.distance);
    point.is_finite() && (height(point + shift) - height(point)).abs() > OFF_THE_GROUND * leg_length
}
