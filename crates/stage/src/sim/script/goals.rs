//! An actor's `look_at` and `reach`, bound to the limbs of its character.

use glam::Vec3;
use legwork_actor::LimbGoal;
use legwork_scene::{self as scene, Located};
use legwork_skeleton::{LimbKind, NodeKind, Rig};

use super::in_level;
use crate::error::{self, Error, Result};
use crate::load::Assets;

type Make = fn(&Rig, usize, Vec3) -> Option<LimbGoal>;

/// In the order in which they apply: a spine that turns to look carries the arms that then reach.
pub(super) fn goals_of(entry: &scene::Actor, assets: &Assets) -> Result<Vec<LimbGoal>> {
    let rig = &assets.role_of(entry).character.rig;
    let looks = entry.look_at.iter().map(|written| (written, LimbGoal::look_at as Make, true));
    let reaches = entry.reach.iter().map(|written| (written, LimbGoal::reach as Make, false));
    let bind = |(written, make, looks): (&Located<scene::Goal>, Make, bool)| {
        let target = in_level(written.target, assets);
        let able =
            || rig.nodes().iter().enumerate().filter_map(|(at, node)| Some((node, make(rig, at, target)?)));
        let chosen = able().filter(|(node, _)| match &written.limb {
            Some(name) => node.name == **name,
            None => looks && node.kind == NodeKind::Limb(LimbKind::Head),
        });
        let timed = |(_, mut goal): (_, LimbGoal)| {
            (goal.weight, goal.start, goal.fade) = (written.weight as f32, written.start, written.fade);
            goal.end = written.end.as_ref().map(|end| end.value);
            goal
        };
        let goals: Vec<_> = chosen.map(timed).collect();
        if !goals.is_empty() {
            return Ok(goals);
        }
        let (cause, span) = match &written.limb {
            Some(name) => {
                (format!("`{}` has no limb `{}` that can do this", *entry.character, **name), &name.span)
            }
            None if looks => (format!("`{}` has no head to look with", *entry.character), &written.span),
            None => ("`limb` is missing from `reach`".to_owned(), &written.span),
        };
        let names = able()
            .filter(|(node, _)| node.kind != NodeKind::Effector)
            .map(|(node, _)| format!("`{}`", node.name));
        Err(Error::new(cause)
            .with_help(format!("set `limb` to one of {}", names.collect::<Vec<_>>().join(", ")))
            .at(span))
    };
    Ok(error::all(looks.chain(reaches).map(bind))?.concat())
}
