//! An actor's `[[actor.change]]` entries: what changes about it, and when.

use std::sync::Arc;

use glam::{Quat, Vec3};
use legwork_actor::{Actor, Facing};
use legwork_gait::{GaitError, GaitSettings};
use legwork_scene::{self as scene, Located};

use super::gait::{adjust, refusal};
use crate::error::{Error, Result};
use crate::load::Role;

/// One change, ready to apply.
pub(super) struct Cue {
    time: f64,
    pub speed: Option<f32>,
    gait: Option<scene::Gait>,
    facing: Option<Facing>,
    lost_leg: Option<usize>,
}

/// One member's place among the cues of its entry.
#[derive(Clone)]
pub(super) struct Cues {
    all: Arc<[Cue]>,
    next: usize,
    /// Multiplies every speed.
    pub pace: f32,
}

impl Cues {
    pub fn of(entry: &scene::Actor, role: &Role) -> Result<Self> {
        let cue = |change: &Located<scene::Change>| {
            Ok(Cue {
                time: change.at,
                speed: change.speed.map(|speed| speed as f32),
                gait: change.gait.clone(),
                facing: facing(&change.facing, &change.sidle, role)?,
                lost_leg: change.lose_leg.as_ref().map(|name| leg_named(name, role)).transpose()?,
            })
        };
        let all = in_order(entry).into_iter().map(cue).collect::<Result<_>>()?;
        Ok(Self { all, next: 0, pace: 1.0 })
    }

    /// A member's own copy.
    pub fn at_pace(&self, pace: f32) -> Self {
        Self { pace, ..self.clone() }
    }

    /// The cues up to `time` that have not been given yet.
    pub fn due(&mut self, time: f64) -> &[Cue] {
        let first = self.next;
        self.next += self.all[first..].iter().take_while(|cue| cue.time <= time).count();
        &self.all[first..self.next]
    }

    /// Tries every cue on a copy of a member, so that none can fail in the middle of a run.
    pub fn rehearse(&self, entry: &scene::Actor, mut understudy: Actor) -> Result<()> {
        for (cue, change) in self.all.iter().zip(in_order(entry)) {
            if let Some(keys) = &cue.gait {
                change_gait(&mut understudy, keys).map_err(|fault| refusal(&fault, keys, &change.span))?;
            }
            if cue.lost_leg.is_some_and(|leg| understudy.walker_mut().lose_leg(leg).is_err()) {
                let place = change.lose_leg.as_ref().map_or(&change.span, |name| &name.span);
                let help = "a walker keeps at least two";
                return Err(Error::new("it has no more legs to spare").with_help(help).at(place));
            }
        }
        Ok(())
    }
}

impl Cue {
    /// Makes every change but that of speed. It must have been rehearsed.
    pub fn apply(&self, actor: &mut Actor) {
        if let Some(keys) = &self.gait {
            change_gait(actor, keys).expect("the change was rehearsed");
        }
        if let Some(facing) = self.facing {
            actor.set_facing(facing);
        }
        if let Some(leg) = self.lost_leg {
            // A ragdoll may have taken other legs since the rehearsal. This one then stays.
            _ = actor.walker_mut().lose_leg(leg);
        }
    }
}

fn change_gait(actor: &mut Actor, keys: &scene::Gait) -> Result<(), GaitError> {
    let mut settings: GaitSettings = actor.walker_mut().settings().clone();
    adjust(&mut settings, keys);
    actor.walker_mut().set_settings(&settings)
}

fn in_order(entry: &scene::Actor) -> Vec<&Located<scene::Change>> {
    let mut changes: Vec<_> = entry.changes.iter().collect();
    changes.sort_by(|a, b| a.at.total_cmp(&b.at));
    changes
}

/// What the `facing` and `sidle` keys of a table say, if it has either.
pub(super) fn facing(
    fixed: &Option<Located<f64>>,
    sidle: &Option<Located<f64>>,
    role: &Role,
) -> Result<Option<Facing>> {
    let (facing, key) = match (fixed, sidle) {
        (Some(turn), _) => (Facing::Fixed(Quat::from_rotation_y(turn.value as f32) * Vec3::Z), turn),
        (_, Some(angle)) if angle.value == 0.0 => return Ok(Some(Facing::Ahead)),
        (_, Some(angle)) => (Facing::Sidle(angle.value as f32), angle),
        _ => return Ok(None),
    };
    if role.body().lead() > 0.0 {
        let cause = "a body that bends along its path always goes head first";
        return Err(Error::new(cause).with_help("remove this key").at(&key.span));
    }
    Ok(Some(facing))
}

fn leg_named(name: &Located<String>, role: &Role) -> Result<usize> {
    let rig = &role.character.rig;
    let names = || rig.legs().iter().map(|leg| &rig.nodes()[leg.node].name);
    names().position(|known| *known == name.value).ok_or_else(|| {
        let known: Vec<_> = names().map(|name| format!("`{name}`")).collect();
        Error::new(format_args!("the character has no leg `{}`", name.value))
            .with_help(format!("it has {}", known.join(", ")))
            .at(&name.span)
    })
}
