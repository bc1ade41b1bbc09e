//! From a scene's `[[actor]]` entries to members in their first places.

use glam::{DVec3, Vec3};
use legwork_gait::GaitSettings;
use legwork_scene as scene;
use unicode_normalization::UnicodeNormalization;

use super::direction::Wings;
use super::goals::goals_of;
use super::member::Shown;
use super::part::{Part, parts};
use super::{Member, Performer, Ragdoll, Workers, flier, player, traveller, walker};
use crate::error::{self, Result};
use crate::load::{Assets, Bakes, Role, Variant, steps_by_clip};

/// The radius over which a crowd with no `spread` is scattered, in leg lengths times the root of its
/// count. It gives each a square of about three leg lengths.
const ELBOW_ROOM: f32 = 1.7;

/// Gravity below this counts as none, in metres a second squared: a step would take minutes.
const WEIGHTLESS: f64 = 1e-4;

pub(super) fn members(
    assets: &Assets,
    bakes: &Bakes,
    workers: &Workers,
) -> Result<(Vec<Member>, Vec<Wings>)> {
    let troupe = |(entry, variants): (&scene::Actor, &Vec<Variant>)| {
        let (goals, parts) = (goals_of(entry, assets)?, parts(entry, variants, assets));
        let performers = match (&variants[0].routine, &entry.fly) {
            (Some(_), _) if !entry.finds_its_way() => player::troupe(entry, &parts, assets, workers)?,
            (Some(routine), _) if steps_by_clip(entry, &routine.mix) => {
                traveller::troupe(entry, &parts, assets, bakes, workers)?
            }
            (_, Some(fly)) => flier::troupe(entry, fly, &parts, assets, bakes, workers)?,
            _ => walker::troupe(entry, &parts, assets, bakes, workers)?,
        };
        let due = |part: &Part| {
            entry
                .emit
                .as_ref()
                .map(|emit| emit.start.unwrap_or(-preroll(assets)) + part.slot as f64 / emit.rate)
        };
        let member = |((part, mut performer), phase): ((Part<'_>, Performer), f64)| {
            performer.dress(part.routine, phase, &goals, &mut workers.bench().stepping);
            let (due, Part { name, role, pace, .. }) = (due(&part), part);
            let tempo = if entry.finds_its_way() { 1.0 } else { pace };
            let (report, shown) =
                (performer.report(role, Vec3::ZERO), Shown::at_rest(role, performer.root()));
            let (ragdoll, is_waiting) = (Ragdoll::of(entry, role, assets)?, due.is_some());
            Ok((
                Member { name, role: role.clone(), performer, shown, is_waiting, tempo, report, ragdoll },
                due,
            ))
        };
        parts
            .into_iter()
            .zip(performers)
            .zip(player::phases(entry, assets))
            .map(member)
            .collect::<Result<Vec<_>>>()
    };
    let troupes = workers.threads.map(assets.scene.actors.iter().zip(&assets.variants), troupe);
    let (mut members, mut all_wings) = (Vec::new(), Vec::new());
    for troupe in error::all(troupes)? {
        let mut wings: Wings = troupe
            .iter()
            .zip(members.len()..)
            .filter_map(|((_, due), index)| Some(((*due)?, index)))
            .collect();
        wings.sort_by(|a, b| b.0.total_cmp(&a.0));
        all_wings.extend((!wings.is_empty()).then_some(wings));
        members.extend(troupe.into_iter().map(|(member, _)| member));
    }
    Ok((members, all_wings))
}

/// The length of the pre-roll, in seconds: a whole number of frames.
pub(super) fn preroll(assets: &Assets) -> f64 {
    (assets.scene.preroll * assets.scene.fps).round() / assets.scene.fps
}

/// A seed that depends on a name and not on its place in the file, so that adding an actor leaves
/// the others as they were.
pub(super) fn seed_for(assets: &Assets, purpose: &str, name: &str) -> u64 {
    let mut seed = [0; 8];
    // Editors store an accented letter as one character or as two.
    let text = format!("{} {purpose} {}", assets.scene.seed, name.nfc());
    blake3::Hasher::new().update(text.as_bytes()).finalize_xof().fill(&mut seed);
    u64::from_le_bytes(seed)
}

/// Walking and flying take their pace from gravity, so where there is none they keep Earth's.
pub(super) fn pacing_gravity(assets: &Assets) -> f64 {
    if assets.scene.gravity < WEIGHTLESS {
        GaitSettings::default().gravity.into()
    } else {
        assets.scene.gravity
    }
}

pub(super) fn in_level(point: [f64; 3], assets: &Assets) -> Vec3 {
    (DVec3::from(point) - assets.level.origin()).as_vec3()
}

/// How far from `at` an entry's actors are scattered; `None` for one that starts right there.
pub(super) fn scatter_radius(entry: &scene::Actor, role: &Role) -> Option<f32> {
    let room = |count: usize| ELBOW_ROOM * role.leg_length * (count as f32).sqrt();
    entry.spread.map(|spread| spread as f32).or(entry.count.filter(|&count| count > 1).map(room))
}
