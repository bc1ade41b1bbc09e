//! A scene's character, sized and ready to move.

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use legwork_actor::{Airframe, MoverKind, Repertoire, Routine};
use legwork_autorig::{BodyPlan, Character, Hints, build_body};
use legwork_clearance::Clearance;
use legwork_gait::{Body, GaitError};
use legwork_matching::{Database, Moves};
use legwork_motion::MotionError;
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
    /// The mean, from hip to tip, in metres; with no legs, half its height.
    pub leg_length: f32,
    /// The leg lengths that its bakes are made for, at its usual size: as its scene uses it, and on foot. One
    /// that only flies needs no cells finer than its body.
    pub(super) nav_sizes: [f32; 2],
    /// What it walks by, unless it is told otherwise.
    pub moves: Option<Arc<Database>>,
    repertoire: OnceLock<Result<Arc<Repertoire>, MotionError>>,
    body: OnceLock<Result<Arc<Body>, GaitError>>,
    airframe: OnceLock<Arc<Airframe>>,
    body_parts: OnceLock<Arc<BodyParts>>,
}

impl Role {
    pub(super) fn load(
        entry: &Located<scene::Character>,
        walks: bool,
        moves: Option<Arc<Database>>,
        host: &dyn Host,
    ) -> Result<Self> {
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
        if walks {
            leg_length(&character)?;
        }
        let place = resize.map_or(origin, |(wanted, _)| &wanted.span);
        let role = Self { moves, ..Self::new(character, walks).map_err(|error| error.at(place))? };
        if walks && role.moves.is_none() {
            role.body().map_err(|error| error.at(origin))?;
        }
        Ok(role)
    }

    /// `walks` tells whether it is meant to go on foot.
    pub fn new(character: Character, walks: bool) -> Result<Self> {
        if let Some(length) = character.rig.leg_length().filter(|length| !LEG_LENGTHS.contains(length)) {
            let cause = format!("legs of {length} m are outside the limits of 0.001 to 1000 m");
            return Err(Error::new(cause).with_help("size the character with `leg_length`"));
        }
        let leg_length = character.rig.leg_length().unwrap_or_else(|| character.height() / 2.0);
        let mut role = Self::of(character, leg_length, [leg_length; 2]);
        if !walks {
            role.nav_sizes[0] = 1.5 * role.airframe().radius();
        }
        Ok(role)
    }

    fn of(character: Character, leg_length: f32, nav_sizes: [f32; 2]) -> Self {
        let (solver, (moves, repertoire, body, airframe, body_parts)) =
            (Arc::new(Solver::new(&character.rig)), Default::default());
        Self {
            character: Arc::new(character),
            solver,
            leg_length,
            nav_sizes,
            moves,
            repertoire,
            body,
            airframe,
            body_parts,
        }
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
        Ok(Self {
            moves: self.moves.clone(),
            ..Self::of(character, self.leg_length * factor, self.nav_sizes)
        })
    }

    /// Its rig, measured for a gait.
    pub fn body(&self) -> Result<&Arc<Body>> {
        self.body.get_or_init(|| Body::new(self.solver.clone()).map(Arc::new)).as_ref().map_err(Error::new)
    }

    /// Its moves, fitted to its rig, with its arms kept out of its body.
    pub fn repertoire(&self) -> Result<&Arc<Repertoire>> {
        let database = self.moves.as_ref().ok_or_else(|| Error::new("its character has no moves"))?;
        let bind = || {
            let clearance = Clearance::fit(self.solver.clone(), &self.character.model);
            let moves = Moves::bind(database.clone(), self.solver.clone())?;
            Ok(Arc::new(Repertoire::new(moves, Some(&clearance))))
        };
        self.repertoire.get_or_init(bind).as_ref().map_err(Error::new)
    }

    /// What it walks by when nothing says.
    pub fn usual_mover(&self) -> MoverKind {
        if self.moves.is_some() { MoverKind::Moves } else { MoverKind::Gait }
    }

    /// Its rig, measured for flight.
    pub fn airframe(&self) -> &Arc<Airframe> {
        self.airframe.get_or_init(|| Arc::new(Airframe::new(self.solver.clone())))
    }

    /// Refuses a routine that was made for another body.
    pub fn check_routine(&self, routine: &Routine) -> Result<()> {
        let is_own = Arc::ptr_eq(routine.mix.solver(), &self.solver)
            || routine.mix.solver().rig().chains() == self.solver.rig().chains();
        is_own.then_some(()).ok_or_else(|| Error::new("the routine is of another rig"))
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
