//! Faults that no one table shows.

use std::collections::BTreeMap;

use legwork_toml::Faults;

use crate::casting::hand_out_edits;
use crate::keys::{MOST_ACTORS, MOST_FRAMES};
use crate::orders::check_orders;
use crate::reactions::{check_edits, check_rules, nobody};
use crate::{Diagnostic, Scene};

/// Spans of time that end before they begin.
fn faults_of_timing(scene: &Scene) -> impl Iterator<Item = Diagnostic> {
    let trims =
        scene.motions.values().filter_map(|motion| motion.trim.as_ref().filter(|trim| trim[0] > trim[1]));
    let layers = scene.actors.iter().flat_map(|actor| actor.layers());
    let ends = layers.filter_map(|layer| layer.end.as_ref().filter(|end| end.value <= layer.start));
    let trims = trims.map(|trim| (&trim.span, "`trim` ends before it begins", "give the earlier time first"));
    let ends =
        ends.map(|end| (&end.span, "the layer ends before it has played", "make `end` later than `start`"));
    let goals = scene.actors.iter().flat_map(|actor| actor.look_at.iter().chain(&actor.reach));
    let goals = goals.filter_map(|goal| goal.end.as_ref().filter(|end| end.value <= goal.start));
    let goals =
        goals.map(|end| (&end.span, "the goal ends before it begins", "make `end` later than `start`"));
    trims.chain(ends).chain(goals).map(|(span, cause, help)| Diagnostic::new(span, cause).with_help(help))
}

/// Times and actors that a snapshot or an `expect` names, and the scene does not have.
fn faults_of_checks(scene: &Scene) -> impl Iterator<Item = Diagnostic> {
    let late =
        scene.snapshot.times.iter().flatten().filter(|time| time.value > *scene.duration).map(|time| {
            let fault = Diagnostic::new(
                &time.span,
                format!("the scene ends at {} s, before this time", *scene.duration),
            );
            fault.with_help("remove it, or raise `duration`")
        });
    let unknown = scene.snapshot.actors.iter().flatten().filter_map(|name| nobody(scene, name));
    late.chain(unknown)
}

pub(crate) fn check_across_tables(scene: &mut Scene, faults: &mut Faults) {
    if scene.frames() > MOST_FRAMES {
        let cause = format!("{} frames are over the limit of {MOST_FRAMES}", scene.frames());
        faults.add(Diagnostic::new(&scene.duration.span, cause).with_help("lower `duration` or `fps`"));
    }
    if let Some(bounds) = &scene.nav.bounds
        && (0..3).any(|axis| bounds.min[axis] >= bounds.max[axis])
    {
        let fault = Diagnostic::new(&bounds.span, "`bounds` hold no space");
        faults.add(fault.with_help("make `min` less than `max` on every axis"));
    }
    if let Some(actor) =
        scene.actors.iter().find(|actor| actor.finds_its_way()).filter(|_| scene.level.is_empty())
    {
        let fault = Diagnostic::new(&actor.name.span, format!("`{}` has no level to stand on", *actor.name));
        faults.add(fault.with_help("add a floor: [[level]] with box = [20, 0.2, 20]"));
    }
    faults.extend(crate::keys::faults_of_parts(&scene.level));
    faults.extend(faults_of_timing(scene));
    faults.extend(faults_of_checks(scene));
    let mut taken = BTreeMap::new();
    let mut total = 0;
    for actor in &scene.actors {
        let fault = |cause: String, help: String| Diagnostic::new(&actor.name.span, cause).with_help(help);
        total += actor.count.unwrap_or(1);
        if total > MOST_ACTORS {
            let cause = format!("with `{}` the scene is over the limit of {MOST_ACTORS} actors", *actor.name);
            faults.add(fault(cause, "lower `count`".into()));
            break;
        }
        for name in actor.names() {
            if name == "level" {
                faults
                    .add(fault("`level` is the name of the level's node".into(), "rename the actor".into()));
            } else if let Some(first) = taken.insert(name.clone(), &actor.name.span)
                && !faults.is_full()
            {
                let help = format!("rename this one or the one on line {}", first.line());
                faults.add(fault(format!("two actors are named `{name}`"), help));
                break;
            }
        }
    }
    if total <= MOST_ACTORS {
        check_rules(scene, faults);
        check_edits(scene, faults);
        hand_out_edits(scene);
        for actor in &scene.actors {
            if !faults.is_full() {
                check_orders(scene, actor, faults);
            }
        }
    }
}
