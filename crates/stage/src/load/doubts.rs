//! What a scene may well say, but its author hardly meant.

use glam::DVec3;
use legwork_actor::MoverKind;
use legwork_scene::Actor;
use legwork_surface::Surface;

use super::{Assets, Role, first_mover};
use crate::host::Host;

/// In leg lengths: a point further than this from the level is more likely a slip than a rough guess.
const FAR_OFF: f32 = 4.0;
/// In leg lengths from the level's origin: beyond this an f32 is coarse enough to show as a foot that slides.
const REMOTE: f64 = 20_000.0;
/// Stepping loops that show less than this in the pelvis hardly lift a foot.
const FULL_STEP: f32 = 0.9;

pub(super) fn warn_of(assets: &Assets, host: &dyn Host) {
    for (name, role) in &assets.roles {
        let span = &assets.scene.characters[name].span;
        unfit_moves(role).for_each(|doubt| host.warn(format!("{span}: `{name}` {doubt}")));
    }
    for (actor, variants) in assets.scene.actors.iter().zip(&assets.variants) {
        // The entries of one cast would all say the same.
        if actor.share.is_some_and(|share| share.first > 0) {
            continue;
        }
        let mix = variants[0].routine.as_ref().map(|routine| &routine.mix);
        let mix = mix.filter(|_| {
            actor.walk.is_some() && first_mover(actor, assets.role_of(actor), mix) == MoverKind::Clips
        });
        let cadence = mix.and_then(|mix| mix.cadence(&mix.playhead(0.0)));
        let faint = cadence.filter(|cadence| cadence.share > 0.0 && cadence.share < FULL_STEP).map(|_| {
            "walks on loops whose weights add up to less than 1, and will hardly step; set `walk.speed` to slow it".to_owned()
        });
        let places = far_points(actor, assets).chain(remoteness(actor, assets));
        for doubt in places.chain(late_events(actor, *assets.scene.duration)).chain(faint) {
            host.warn(format!("{}: `{}` {doubt}", actor.name.span, *actor.name));
        }
    }
}

fn unfit_moves(role: &Role) -> impl Iterator<Item = String> + '_ {
    let unread = role.moves.iter().flat_map(|moves| moves.unread_gaits());
    unread.map(|take| format!("does not use the take `{take}`, in which no whole step is found"))
}

fn far_points<'a>(actor: &'a Actor, assets: &'a Assets) -> impl Iterator<Item = String> + 'a {
    let walks = actor.walk.iter().chain(actor.orders().flat_map(|orders| &orders.walk));
    let goals = walks.flat_map(|walk| walk.to.iter().flatten()).map(|goal| ("has a goal", goal));
    let has_at = actor.region.is_none() && actor.line.is_none();
    let start = (has_at && !actor.only_plays_at_first() && actor.needed_mover() != Some("flight"))
        .then_some(("starts", &actor.at));
    start.into_iter().chain(goals).filter_map(|(what, point)| {
        let local = (DVec3::from(*point) - assets.level.origin()).as_vec3();
        let distance = assets.level.nearest(local, f32::INFINITY)?.distance;
        (distance > FAR_OFF * assets.role_of(actor).leg_length).then(|| {
            format!("{what} at {point:?}, {distance:.1} m from the level; the nearest point stands in for it")
        })
    })
}

fn remoteness(actor: &Actor, assets: &Assets) -> Option<String> {
    let starts = actor.region.as_deref().or(actor.line.as_deref()).unwrap_or(std::slice::from_ref(&actor.at));
    let distance =
        starts.iter().map(|&at| DVec3::from(at).distance(assets.level.origin())).fold(0.0, f64::max);
    (actor.finds_its_way() && distance > REMOTE * f64::from(assets.role_of(actor).leg_length)).then(|| {
        format!("starts {distance:.0} m from the middle of the level, too far to step exactly; leave out the level's distant parts")
    })
}

fn late_events(actor: &Actor, duration: f64) -> impl Iterator<Item = String> + '_ {
    let changes = actor.changes.iter().map(|change| ("change", change.at));
    let late = actor
        .ragdoll
        .iter()
        .filter_map(|ragdoll| Some(("ragdoll", ragdoll.at.as_ref()?.value)))
        .chain(changes)
        .filter(move |&(_, at)| at > duration);
    late.map(move |(what, at)| format!("has a `{what}` at {at} s, after the scene ends at {duration} s"))
}
