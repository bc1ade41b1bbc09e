//! A scene's character, sized and ready to move.

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use legwork_actor::{Airframe, Outline};
use legwork_autorig::{BodyPlan, Character, Hints, build_body};
use legwork_gait::Body;
use legwork_posture::Solver;
use legwork_ragdoll::BodyParts;
use legwork_scene::{self as scene, Located};
use legwork_skeleton::RigSetup;

use super::load_character_with_meshes;
use crate::error::{Error, Result};
use crate::host::Host;

/// The range of the `leg_length` key in metres, with room for rounding. It holds however a size is reached.
const LEG_LENGTHS: RangeInclusive<f32> = 0.000_999..=1001.0;

/// What all the actors of one character share.
pub(crate) struct Role {
    pub character: Arc<Character>,
    pub solver: Arc<Solver>,
    /// `None` if all its actors play clips, which a body can do without legs.
    body: Option<Arc<Body>>,
    /// The mean, from hip to tip, in metres; with no legs, half its height.
    pub leg_length: f32,
    body_parts: OnceLock<Arc<BodyParts>>,
    /// What others steer round.
    pub outline: Outline,
}

impl Role {
    pub(super) fn load(entry: &Located<scene::Character>, walks: bool, host: &dyn Host) -> Result<Self> {
        let (character, origin) = match (&entry.model, &entry.build) {
            (Some(path), _) => (from_model(path, entry, host), &path.span),
            (_, Some(build)) => (build_body(&plan(build)).map_err(Error::new), &build.span),
            _ => (Err(Error::new("the character has no body")), &entry.span),
        };
        let mut character = character.map_err(|error| error.at(origin))?;
        let leg_length = |character: &Character| {
            character.rig.leg_length().ok_or_else(|| {
                let help =
                    "set `hip_key` and `foot_key`, or mend what `legwork rig` writes and name it as `rig`";
                Error::new("no legs were found in this character").with_help(help).at(origin)
            })
        };
        let resize = match (&entry.leg_length, &entry.height, &entry.scale) {
            (Some(wanted), ..) => Some((wanted, leg_length(&character)?)),
            (_, Some(wanted), _) => Some((wanted, character.height())),
            (.., scale) => scale.as_ref().map(|factor| (factor, 1.0)),
        };
        if let Some((wanted, present)) = resize {
            character
                .scale(wanted.value as f32 / present)
                .map_err(|fault| Error::new(fault).at(&wanted.span))?;
        }
        let is_legless = !walks && character.rig.legs().is_empty();
        let leg_length = if is_legless { character.height() / 2.0 } else { leg_length(&character)? };
        if !is_legless && !LEG_LENGTHS.contains(&leg_length) {
            let cause = format!("legs of {leg_length} m are outside the limits of 0.001 to 1000 m");
            let place = resize.map_or(origin, |(wanted, _)| &wanted.span);
            return Err(Error::new(cause).with_help("size the character with `leg_length`").at(place));
        }
        let solver = Arc::new(Solver::new(&character.rig));
        let body = walks.then(|| Body::new(solver.clone()).map(Arc::new)).transpose();
        let body = body.map_err(|fault| Error::new(fault).at(origin))?;
        let outline = Outline::of(&character.rig);
        Ok(Self {
            character: Arc::new(character),
            solver,
            body,
            leg_length,
            outline,
            body_parts: OnceLock::new(),
        })
    }

    /// Its rigid bodies, which are fitted only when something asks for them.
    pub fn body_parts(&self) -> &Arc<BodyParts> {
        let Character { rig, model, .. } = &*self.character;
        self.body_parts.get_or_init(|| Arc::new(BodyParts::fit(rig, model)))
    }

    /// The same character, `factor` times the size.
    pub(super) fn resized(&self, factor: f32) -> Result<Self> {
        let mut character = Character::clone(&self.character);
        character.scale(factor).map_err(Error::new)?;
        let (solver, outline) = (Arc::new(Solver::new(&character.rig)), Outline::of(&character.rig));
        let body = self.body.as_ref().map(|_| Body::new(solver.clone()).map(Arc::new)).transpose();
        Ok(Self {
            character: Arc::new(character),
            solver,
            body: body.map_err(Error::new)?,
            leg_length: self.leg_length * factor,
            outline,
            body_parts: OnceLock::new(),
        })
    }

    /// The leg length that its bake is made for. One that only flies needs no cells finer than its body.
    pub(super) fn nav_size(&self) -> f32 {
        if self.body.is_some() { self.leg_length } else { 1.5 * Airframe::new(&self.solver).radius() }
    }

    /// The body of a character that some actor walks with.
    pub fn body(&self) -> &Arc<Body> {
        self.body.as_ref().expect("a role that walks is loaded with a body")
    }
}

fn from_model(path: &Path, entry: &scene::Character, host: &dyn Host) -> Result<Character> {
    let mut hints = Hints::default();
    (hints.hip_key, hints.foot_key) = (entry.hip_key.clone(), entry.foot_key.clone());
    [hints.up, hints.forward] =
        [&entry.up, &entry.forward].map(|axis| axis.as_deref().and_then(RigSetup::parse_axis));
    let character = load_character_with_meshes(
        path,
        entry.rig.as_ref().map(|rig| rig.as_path()),
        hints,
        &entry.meshes,
        host,
    );
    let character = character.map_err(|error| match &entry.rig {
        Some(rig) if error.is_in(rig) => error.at(&rig.span),
        _ => error,
    })?;
    for doubt in &character.doubts {
        host.warn(format_args!("{}: {doubt}", path.display()));
    }
    Ok(character)
}

fn plan(build: &scene::Build) -> BodyPlan {
    let mut plan = BodyPlan::default();
    plan.legs = build.legs;
    plan.bones = build.bones;
    plan.leg_length = build.leg_length as f32;
    plan.arms = build.arms;
    plan.tail = build.tail;
    plan.segments = build.segments;
    plan.torso_length = build.torso_length as f32;
    plan.arm_length = build.arm_length as f32;
    plan.girth = build.girth as f32;
    plan.roll_bones = build.roll_bones;
    plan.colour = build.colour.map(|colour| colour.map(|channel| channel as f32));
    plan
}
