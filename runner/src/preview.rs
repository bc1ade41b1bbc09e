//! A run, set up for drawing.

use legwork_autorig::Character;
use legwork_preview::{SheetSettings, Studio, Take};
use legwork_stage::export::{Film, Parts};
use legwork_stage::{Assets, Error, Member, Result, Stage};

/// Up to this many actors each get their own close-ups; more are drawn as a crowd.
const MOST_ROWS: usize = 6;

/// Joints times frames that are kept for drawing: 1.3 GB.
const MOST_JOINT_FRAMES: usize = 40_000_000;

pub(crate) fn preview_png(stage: &Stage, films: &[Film]) -> Vec<u8> {
    let mut settings = SheetSettings::default();
    settings.most_rows = MOST_ROWS;
    studio(stage).contact_sheet(&takes(stage, films), stage.assets().scene().fps as f32, &settings).to_png()
}

/// One that holds the stage's level.
pub(crate) fn studio(stage: &Stage) -> Studio {
    let (studio, parts) =
        (Studio::new(stage.level().fixed_triangles().map(|(corners, _)| corners)), Parts::of(stage));
    if parts.is_empty() { studio } else { studio.with_parts(move |frame| parts.triangles_at(frame)) }
}

pub(crate) fn takes<'a>(stage: &'a Stage, films: &'a [Film]) -> Vec<Take<'a>> {
    let take = |(member, film): (&'a Member, &'a Film)| {
        let Character { model, rig, .. } = &**member.character();
        let mut take = Take::recorded(member.name(), model, rig, &film.roots, &film.poses);
        take.note = member.status().to_string();
        take.is_blocked = member.status().reason().is_some();
        take.first_frame = film.absent;
        take.stances.clone_from(&film.stances);
        take.path.clone_from(&film.path);
        take
    };
    stage.actors().iter().zip(films).map(take).collect()
}

/// Refuses a scene with too many poses to keep for drawing, before any of them is worked out.
pub(crate) fn check_film_size(assets: &Assets) -> Result<()> {
    let joints = |actor: &legwork_scene::Actor| {
        assets.character(&actor.character).map_or(0, |it| it.rig.skeleton().len()) * actor.count.unwrap_or(1)
    };
    let poses =
        assets.scene().actors.iter().map(joints).sum::<usize>().saturating_mul(assets.scene().frames());
    if poses <= MOST_JOINT_FRAMES {
        return Ok(());
    }
    let cause =
        format!("{poses} joints over all frames are past the limit of {MOST_JOINT_FRAMES} for drawing");
    Err(Error::new(cause).with_help("lower `count`, `duration` or `fps`").at(&assets.scene().duration.span))
}
