//! Orders and movers that no actor could follow, whatever its body.

use legwork_toml::{Faults, suggestion};

use crate::{Actor, Diagnostic, Located, Ragdoll, Scene, Span, Walk};

fn fault(span: &Span, cause: &str, help: &str) -> Diagnostic {
    Diagnostic::new(span, cause).with_help(help)
}

pub(crate) fn check_orders(scene: &Scene, actor: &Actor, faults: &mut Faults) {
    let first_clips = actor.changes.iter().filter(|it| it.play.is_some()).map(|it| it.at).reduce(f64::min);
    faults
        .extend(mover_fault(&actor.mover, [actor.walk.is_some(), actor.fly.is_some(), actor.play.is_some()]));
    faults.extend(actor.errand().and_then(|errand| errand_fault(&errand, None, actor, scene)));
    faults.extend(
        actor.ragdoll.as_ref().and_then(|it| recovery_fault(it, it.at.as_ref().map_or(0.0, |at| at.value))),
    );
    if actor.gait != Default::default() && !actor.goes_on_foot() {
        let help = "remove `gait`, or add a `change` with `mover = \"gait\"`";
        faults.add(fault(&actor.name.span, "it has a `gait`, and never walks", help));
    }
    if scene.characters.get(&*actor.character).is_some_and(|character| character.moves.is_empty()) {
        let movers = actor.mover.iter().chain(actor.orders().flat_map(|change| &change.mover));
        let help = format!("add `moves` under [character.{}]", *actor.character);
        let wanting = movers.filter(|mover| mover.as_str() == "moves");
        faults.extend(wanting.map(|mover| fault(&mover.span, "its character has no moves", &help)));
    }
    let finds_its_way = actor.finds_its_way();
    // A rule has no time of its own: those in its orders count from when it takes effect.
    let changes = actor.changes.iter().map(|change| (&change.orders, change.at, &change.span));
    let rules = actor.rules.iter().map(|rule| (&rule.orders, 0.0, &rule.span));
    for (change, at, span) in
        changes.chain(rules).chain(actor.redirects.iter().map(|it| (&it.orders, it.at, &it.span)))
    {
        if faults.is_full() {
            return;
        }
        let has_clips =
            actor.play.is_some() || change.play.is_some() || first_clips.is_some_and(|time| time <= at);
        faults.extend(mover_fault(&change.mover, [change.walk.is_some(), change.fly.is_some(), has_clips]));
        faults.extend(change.errand().and_then(|errand| errand_fault(&errand, Some(at), actor, scene)));
        if let Some(leg) = change.lose_leg.as_ref().filter(|_| change.needed_mover() != Some("gait")) {
            faults.add(fault(
                &leg.span,
                "only a gait can spare a leg",
                "give `lose_leg` a `change` of its own",
            ));
        }
        if change.speed.is_some() && !finds_its_way {
            let cause = "an actor that only plays has no speed to change";
            faults.add(fault(span, cause, "add `walk`, or `play` a layer at another `speed`"));
        }
        if let Some(ragdoll) = &change.ragdoll {
            let help = "remove this `at`";
            faults.extend(
                ragdoll.at.as_ref().map(|at| fault(&at.span, "the change says when it goes limp", help)),
            );
            faults.extend(recovery_fault(ragdoll, at));
        }
    }
}

fn mover_fault(mover: &Option<Located<String>>, [walks, flies, has_clips]: [bool; 3]) -> Option<Diagnostic> {
    let mover = mover.as_ref()?;
    let (cause, help) = match mover.as_str() {
        "flight" if walks => ("flight cannot `walk`", "write `fly` in place of `walk`, or remove `mover`"),
        "gait" | "clip" | "moves" if flies => {
            ("only flight can `fly`", "write `walk` in place of `fly`, or remove `mover`")
        }
        "clip" if !has_clips => ("it has no clips to move it", "add `play`"),
        _ => return None,
    };
    Some(fault(&mover.span, cause, help))
}

fn recovery_fault(ragdoll: &Ragdoll, start: f64) -> Option<Diagnostic> {
    let time = ragdoll.recover.as_ref().filter(|time| time.value <= start)?;
    Some(fault(&time.span, "it recovers before it is a ragdoll", "make `recover` later than `at`"))
}

/// What is wrong with a route or a chase. `change` is the time of the change that has it, if one does.
fn errand_fault(errand: &Walk, change: Option<f64>, actor: &Actor, scene: &Scene) -> Option<Diagnostic> {
    if let Some(name) = errand.chase.as_ref().or(errand.flee.as_ref()) {
        let Some((entry, _)) = scene.find_actor(name) else {
            let names: Vec<_> = scene.actors.iter().filter_map(|entry| entry.names().next()).collect();
            let help = suggestion(name, names.iter().map(String::as_str));
            return Some(fault(&name.span, &format!("there is no actor named `{}`", **name), &help));
        };
        let cause = if errand.flee.is_some() {
            "an actor cannot flee itself"
        } else {
            "an actor cannot chase itself"
        };
        // An edit may well send one member after another.
        let is_edit = actor.redirects.iter().any(|it| it.orders.errand().as_ref() == Some(errand));
        return (entry.name == actor.name && !is_edit)
            .then(|| fault(&name.span, cause, "name one from another [[actor]]"));
    }
    let route = errand.route.as_ref()?;
    if actor.emit.is_some() {
        return Some(fault(
            &route[0].by.span,
            "one that is emitted cannot keep to times",
            "use `to` and `speed`",
        ));
    }
    if change.is_some_and(|at| *route[0].by < at) {
        let help = "`by` is a time of the scene, so make it later than the change's `at`";
        return Some(fault(&route[0].by.span, "this stop is due before it is sent there", help));
    }
    let early = route.windows(2).find(|pair| *pair[1].by <= *pair[0].by)?;
    let cause = "this stop is due no later than the one before";
    Some(fault(&early[1].by.span, cause, "list the stops in order of time"))
}
