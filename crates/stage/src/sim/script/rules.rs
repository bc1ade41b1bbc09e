//! From a scene's `[[actor.on]]` tables to rules.

use std::collections::BTreeMap;

use legwork_scene::{self as scene, Scene};

use super::{Cue, in_level};
use crate::load::Assets;
use crate::sim::rule::Standing;
use crate::sim::{ActorId, RuleId, Trigger};

/// The ids of the rules of each name. Those of a scene are numbered in its order.
pub(super) fn rules_by_name(scene: &Scene) -> BTreeMap<&str, Vec<RuleId>> {
    let mut named = BTreeMap::<_, Vec<_>>::new();
    for (rule, id) in scene.actors.iter().flat_map(|entry| &entry.rules).zip(0..) {
        rule.name.iter().for_each(|name| named.entry(name.as_str()).or_default().push(RuleId(id)));
    }
    named
}

/// `number` is its place in its entry.
pub(super) fn rule_of(
    (number, keys): (usize, &scene::Rule),
    (armed, cues): (Vec<ActorId>, Vec<Cue>),
    named: &BTreeMap<&str, Vec<RuleId>>,
    assets: &Assets,
) -> Standing {
    let within = keys.within.as_ref().map_or(0.0, |metres| metres.value as f32);
    let trigger = match (&keys.inside, keys.at) {
        (Some(corners), _) => Trigger::Inside([0, 1].map(|corner| in_level(corners[corner], assets))),
        (_, Some(time)) => Trigger::At(time),
        _ if keys.arrival.is_some() => Trigger::Arrival,
        _ if keys.near.is_empty() => {
            let rules = keys.after.iter().filter_map(|name| named.get(name.as_str()));
            Trigger::After { rules: rules.flatten().copied().collect(), within }
        }
        _ => {
            let places =
                keys.near.iter().flat_map(|name| assets.scene.members_named(name)).flat_map(|it| it.places);
            Trigger::Near { actors: places.map(|place| ActorId(place as u64)).collect(), within }
        }
    };
    let delay = [0, 1].map(|end| keys.delay.as_ref().map_or(0.0, |delay| delay[end] as f32));
    let name = keys.name.as_ref().map(|name| name.value.clone());
    Standing { trigger, delay, name, number: number as u64, armed, cues }
}
