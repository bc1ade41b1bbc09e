//! Chooses the rest pose and the tree of bones that a model is read in.
//!
//! The likeliest are read first. Only if that reading is flawed are the others tried.

use legwork_model::Model;
use legwork_skeleton::{RestPose, RigSetup};

use super::body::{Body, Clues};
use super::mirror::Mirror;
use super::reading::{self, Reading};
use super::{AutorigError, names, rest};

/// A model in one rest pose, and how it reads there.
pub(super) struct Attempt {
    pub model: Model,
    pub clues: Clues,
    pub rest: RestPose,
    is_scattered: bool,
    pub best: Reading,
    /// The second reading, if that is close.
    pub second: Option<Reading>,
}

pub(super) fn best(model: &Model, setup: &RigSetup) -> Result<Attempt, AutorigError> {
    let clues = Clues { names: names::read(model).into(), trusts_tree: true };
    let mut best = attempt(model, &clues, setup.rest, setup)?;
    let other_rest = if best.rest == RestPose::Nodes { RestPose::Bind } else { RestPose::Nodes };
    let rests = [Some(best.rest), setup.rest.is_none().then_some(other_rest)];
    let tries =
        [true, false].into_iter().flat_map(|trusts| rests.into_iter().flatten().map(move |it| (trusts, it)));
    for (trusts_tree, rest) in tries.skip(1) {
        // Without skin there is no bind pose, and nothing to tell bones from controls.
        if best.best.flaws == 0.0 || model.skins.is_empty() {
            break;
        }
        // Only names can show that a guessed tree is better than the author's.
        if !(trusts_tree || best.best.is_miscast && best.is_scattered) {
            break;
        }
        if let Ok(other) = attempt(model, &Clues { trusts_tree, ..clues.clone() }, Some(rest), setup)
            && other.best.beats(&best.best)
            && (trusts_tree || !other.best.is_miscast)
        {
            best = other;
        }
    }
    Ok(best)
}

fn attempt(
    model: &Model,
    clues: &Clues,
    rest: Option<RestPose>,
    setup: &RigSetup,
) -> Result<Attempt, AutorigError> {
    let mut model = model.clone();
    let rest = rest::choose(&mut model, clues, rest)?;
    let body = Body::survey(&model, clues, model.skeleton.rest_matrices());
    let (best, second) = reading::best(&model, &body, &Mirror::find(&body), setup)?;
    Ok(Attempt { model, clues: clues.clone(), rest, is_scattered: body.is_scattered, best, second })
}
