//! The styles that a scene's gaits take from its motions.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use legwork_gait::GaitStyle;
use legwork_motion::{Mapping, Motion, Replay, Wrap};
use legwork_scene::Scene;

use super::Role;
use crate::error::{Error, Result};

/// A loop is measured over so many turns, which hold at least one whole cycle wherever it begins.
const TURNS: f64 = 3.0;

/// By the names of the character and of the motion. A style is in leg lengths, so it serves every size of either.
pub(crate) type Styles = BTreeMap<(String, String), GaitStyle>;

pub(super) fn measure_styles(
    scene: &Scene,
    roles: &BTreeMap<String, Arc<Role>>,
    motions: &BTreeMap<String, Arc<Motion>>,
) -> Result<Styles> {
    let mut styles = Styles::new();
    for (actor, name) in scene.actors.iter().flat_map(|actor| actor.styles().map(move |name| (actor, name))) {
        let key = (actor.character.value.clone(), name.value.clone());
        if let Entry::Vacant(slot) = styles.entry(key) {
            let (entry, role) = (&scene.motions[&name.value], &roles[&*actor.character]);
            let style = measure(&motions[&name.value], entry.looped || entry.cycle, role);
            slot.insert(style.map_err(|error| error.at(&name.span))?);
        }
    }
    Ok(styles)
}

/// A keyed loop's stances are made whole first, as they are for `moves`.
fn measure(motion: &Motion, loops: bool, role: &Role) -> Result<GaitStyle> {
    if !motion.is_in_place() {
        return measure_as_it_is(motion, loops, role);
    }
    let whole = motion.with_whole_stances();
    let swept = |fault| measure_as_it_is(&whole.with_swept_stances().ok_or(fault)?, true, role);
    measure_as_it_is(&whole, loops, role).or_else(swept)
}

/// It is measured as it plays on the character, so it may be of any skeleton.
fn measure_as_it_is(motion: &Motion, loops: bool, role: &Role) -> Result<GaitStyle> {
    let (body, mapping) = (role.body()?, Mapping::automatic(motion, &role.character.rig));
    let replay = Replay::bind(motion, &role.solver, &mapping).map_err(Error::new)?;
    let over = |turns: f64, wrap: Wrap| {
        GaitStyle::measure(body, (turns * replay.duration()) as f32, |time, posture| {
            replay.sample(time.into(), wrap, posture);
            replay.travel(0.0, time.into(), wrap)
        })
    };
    // A model's own walk is one cycle, and shows a whole one only as a loop, whether or not the scene says so.
    let once = (!loops).then(|| over(1.0, Wrap::Hold).ok()).flatten();
    once.map_or_else(|| over(TURNS, Wrap::Loop), Ok).map_err(|fault| {
        Error::new(fault)
            .with_help("name a motion, or a `take` of it, in which every leg of the character walks")
    })
}
