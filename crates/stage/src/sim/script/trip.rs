//! From a scene's `walk` and `fly` tables to trips and flight settings.

use glam::{Quat, Vec3};
use legwork_actor::{Facing, FlightSettings, MoverKind};
use legwork_nav::NavVolume;
use legwork_scene::{self as scene, Located, Span};

use super::{in_level, pacing_gravity};
use crate::error::{Error, Result};
use crate::load::{Assets, Role, Variant};
use crate::sim::{ActorId, Trip, Way};

/// The trip of a body that `mover` moves, and that sets out at the scene's time `start`.
pub(super) fn trip_of(
    keys: &scene::Walk,
    (role, mover): (&Role, MoverKind),
    start: f64,
    assets: &Assets,
) -> Result<Trip> {
    let point = |&point: &[f64; 3]| in_level(point, assets);
    let other = keys.chase.as_ref().or(keys.flee.as_ref()).and_then(|name| assets.scene.find_actor(name));
    let mut trip = Trip::new(match (other, keys.wander, &keys.route) {
        (Some((_, index)), ..) => {
            let (actor, distance) = (ActorId(index as u64), keys.distance.map(|metres| metres as f32));
            if keys.flee.is_some() { Way::Flee { actor, distance } } else { Way::Chase { actor, distance } }
        }
        (_, Some(radius), _) => Way::Wander(radius as f32),
        (.., Some(route)) => {
            Way::Route(route.iter().map(|stop| (point(&stop.to), (*stop.by - start) as f32)).collect())
        }
        _ => Way::Visit(keys.to.iter().flatten().map(point).collect()),
    });
    if let Some(guide) = &keys.guide {
        trip.guide = guide.through.iter().map(point).collect();
        trip.guide_widths = [guide.width, guide.end_width.unwrap_or(guide.width)].map(|width| width as f32);
    }
    (trip.speed, trip.avoids) = (keys.speed.map(|speed| speed as f32), keys.avoid);
    trip.max_slope = keys.max_slope.map(|slope| slope as f32);
    trip.leap = keys.leap.unwrap_or_default() as f32;
    trip.facing = facing(&keys.facing, &keys.sidle, (role, mover))?.unwrap_or_default();
    Ok(trip)
}

/// What the `facing` and `sidle` keys of a table say, if it has either.
pub(super) fn facing(
    fixed: &Option<Located<f64>>,
    sidle: &Option<Located<f64>>,
    (role, mover): (&Role, MoverKind),
) -> Result<Option<Facing>> {
    let (facing, key) = match (fixed, sidle) {
        (Some(turn), _) => (Facing::Fixed(Quat::from_rotation_y(turn.value as f32) * Vec3::Z), turn),
        (_, Some(angle)) if angle.value == 0.0 => return Ok(Some(Facing::Ahead)),
        (_, Some(angle)) => (Facing::Sidle(angle.value as f32), angle),
        _ => return Ok(None),
    };
    if mover == MoverKind::Gait && role.body().is_ok_and(|body| body.lead() > 0.0) {
        let cause = "a body that bends along its path always goes head first";
        return Err(Error::new(cause).with_help("remove this key").at(&key.span));
    }
    Ok(Some(facing))
}

/// How an entry's members fly, once the level is known to have such air. Faults point at `elsewhere` if `keys`
/// give no clearance.
pub(super) fn flight_of(
    keys: Option<&scene::Fly>,
    variants: &[Variant],
    nav: &NavVolume,
    elsewhere: &Span,
    assets: &Assets,
) -> Result<FlightSettings> {
    let (mut settings, given) = (FlightSettings::default(), keys.and_then(|keys| keys.clearance.as_ref()));
    // The largest sets the clearance, so that all share one airspace.
    let largest = variants[variants.len() - 1].role.airframe().radius();
    let clearance = given.map_or(largest, |clearance| clearance.value as f32);
    nav.airspace(&assets.level, clearance).map_err(|fault| {
        let help = "raise `clearance`, or set `bounds` under [nav]";
        Error::new(fault).with_help(help).at(given.map_or(elsewhere, |clearance| &clearance.span))
    })?;
    (settings.gravity, settings.clearance) = (pacing_gravity(assets), Some(clearance));
    settings.agility = keys.map_or(settings.agility, |keys| keys.agility as f32);
    Ok(settings)
}
