//! Rules and edits that could never take effect.

use std::collections::{BTreeMap, BTreeSet};

use legwork_toml::{Faults, suggestion};

use crate::{Diagnostic, Located, Rule, Scene};

/// The fault of a name that is no actor's and no crowd's.
pub(crate) fn nobody(scene: &Scene, name: &Located<String>) -> Option<Diagnostic> {
    scene.members_named(name).is_empty().then(|| {
        let stem = name.rsplit_once('.').map_or(name.as_str(), |(stem, _)| stem);
        let crowd = scene.actors.iter().filter(|entry| *entry.name == stem).filter_map(|entry| entry.count);
        let help = match crowd.sum::<usize>() {
            0 => suggestion(name, scene.actors.iter().map(|entry| entry.name.as_str())),
            count => format!("the members of `{stem}` run from `{stem}.0` to `{stem}.{}`", count - 1),
        };
        Diagnostic::new(&name.span, format!("there is no actor named `{name}`")).with_help(help)
    })
}

pub(crate) fn check_rules(scene: &Scene, faults: &mut Faults) {
    // The entries of one cast have the same rules.
    let entries = scene.actors.iter().filter(|entry| entry.share.is_none_or(|share| share.first == 0));
    let rules: Vec<&Rule> = entries.clone().flat_map(|entry| &entry.rules).map(|rule| &rule.value).collect();
    let known: BTreeSet<&str> = rules.iter().filter_map(|rule| Some(rule.name.as_ref()?.as_str())).collect();
    let mut are_all_known = true;
    for (entry, rule) in entries.flat_map(|entry| entry.rules.iter().map(move |rule| (entry, rule))) {
        if faults.is_full() {
            return;
        }
        faults.extend(rule.near.iter().filter_map(|name| nobody(scene, name)));
        if let Some(name) = rule.near.iter().find(|name| entry.count.is_none() && **name == entry.name) {
            faults.refuse::<()>(&name.span, "an actor is never near itself", "name another");
        }
        for name in rule.after.iter().filter(|name| !known.contains(name.as_str())) {
            are_all_known = false;
            if known.is_empty() {
                let cause = format!("there is no rule named `{name}`");
                faults.refuse::<()>(&name.span, cause, "give the earlier rule that `name`");
            } else {
                faults.unknown::<()>(
                    "there is no rule named",
                    name,
                    known.iter().copied().collect::<Vec<_>>(),
                );
            }
        }
        if let Some(within) = rule.within.as_ref().filter(|_| rule.near.is_empty() && rule.after.is_empty()) {
            faults.refuse::<()>(&within.span, "`within` is for `near` and `after`", "remove it");
        }
        if let Some(key) = rule.arrival.as_ref().filter(|key| !key.value) {
            faults.refuse::<()>(&key.span, "the rule has no condition", "write true, or remove the rule");
        }
        if let Some(delay) = rule.delay.as_ref().filter(|delay| delay[0] > delay[1]) {
            faults.refuse::<()>(&delay.span, "`delay` ends before it begins", "give the shorter time first");
        }
    }
    faults.extend(cycle(&rules).filter(|_| are_all_known));
}

/// Rules that wait only for each other. A cycle that some other rule can start is a chain reaction, and no fault.
fn cycle(rules: &[&Rule]) -> Option<Diagnostic> {
    let mut followers = BTreeMap::<&str, Vec<&Rule>>::new();
    for &rule in rules {
        rule.after.iter().for_each(|name| followers.entry(name).or_default().push(rule));
    }
    let (mut open, mut started) =
        (Vec::from_iter(rules.iter().copied().filter(|it| it.after.is_empty())), BTreeSet::new());
    while let Some(rule) = open.pop() {
        if let Some(name) = rule.name.as_ref().filter(|name| started.insert(name.as_str())) {
            open.extend(followers.get(name.as_str()).into_iter().flatten());
        }
    }
    // All that such a rule waits for are stuck too, so following the first of them comes round.
    let stuck = rules.iter().filter_map(|rule| Some((rule.name.as_ref()?.as_str(), rule.after.first()?)));
    let stuck: BTreeMap<_, _> = stuck.filter(|(name, _)| !started.contains(name)).collect();
    let (mut name, mut seen) = (*stuck.keys().next()?, BTreeSet::new());
    while seen.insert(name) {
        name = stuck.get(name)?;
    }
    let next = |at: &&str| stuck.get(*at).map(|after| after.as_str()).filter(|&after| after != name);
    let round: Vec<_> = std::iter::successors(Some(name), next).chain([name]).collect();
    let cause = format!("a cycle of rules that nothing starts: `{}`", round.join("` after `"));
    let help = "add to one `after` the name of a rule with `near`, `inside`, `arrival` or `at`";
    Some(Diagnostic::new(&stuck[name].span, cause).with_help(help))
}

pub(crate) fn check_edits(scene: &Scene, faults: &mut Faults) {
    for edit in &scene.edits {
        if faults.is_full() {
            return;
        }
        faults.extend(edit.actors.iter().filter_map(|name| nobody(scene, name)));
        let (cause, help) = match &edit.from {
            _ if scene.base.is_none() => (
                "an edit needs an approved shot to change",
                "export one, and name it above the first table: base = \"approved.poses\"",
            ),
            None if !edit.orders.is_empty() => {
                ("the edit's orders have no time", "give them an [[edit]] of their own, with `from`")
            }
            Some(_) if edit.orders.is_empty() => ("the edit gives no order", "add `walk`, or another order"),
            Some(from) if from.value > *scene.duration => {
                ("the scene ends before this edit begins", "lower `from`")
            }
            _ => continue,
        };
        faults.refuse::<()>(&edit.span, cause, help);
    }
}
