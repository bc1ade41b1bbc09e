//! preview.png: a contact sheet of the run.

use legwork_autorig::Character;
use legwork_preview::{SheetSettings, Studio, Take};

use crate::error::{Error, Result};
use crate::load::Assets;
use crate::simulate::{Member, Record};

/// Up to this many actors each get their own close-ups; more are drawn as a crowd.
const MOST_ROWS: usize = 6;

/// Joints times frames that are kept for drawing: 1.3 GB.
const MOST_JOINT_FRAMES: usize = 40_000_000;

pub(crate) fn preview_png(assets: &Assets, members: &[Member<'_>]) -> Vec<u8> {
    let takes: Vec<_> = members.iter().map(take).collect();
    let level = assets.level.triangles().map(|(corners, _)| corners);
    let mut settings = SheetSettings::default();
    settings.most_rows = MOST_ROWS;
    Studio::new(level).contact_sheet(&takes, assets.scene.fps as f32, &settings).to_png()
}

pub(crate) fn take<'a>(member: &'a Member<'_>) -> Take<'a> {
    let (Character { model, rig, .. }, Record { stances, film, .. }) =
        (&member.role.character, &member.record);
    let mut take = Take::recorded(&member.name, model, rig, &film.roots, &film.poses);
    take.note = member.outcome().to_string();
    take.first_frame = film.absent;
    take.stances.clone_from(stances);
    take.path.clone_from(&film.path);
    take
}

/// Refuses a scene with too many poses to keep for drawing, before any of them is worked out.
pub(crate) fn check_film_size(assets: &Assets) -> Result<()> {
    let joints = |actor| assets.role_of(actor).character.rig.skeleton().len() * actor.count.unwrap_or(1);
    let poses = assets.scene.actors.iter().map(joints).sum::<usize>().saturating_mul(assets.scene.frames());
    if poses <= MOST_JOINT_FRAMES {
        return Ok(());
    }
    let cause =
        format!("{poses} joints over all frames are past the limit of {MOST_JOINT_FRAMES} for drawing");
    Err(Error::new(cause).with_help("lower `count`, `duration` or `fps`").at(&assets.scene.duration.span))
}
