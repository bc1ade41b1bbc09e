//! A body with every mover, and a yard to move it in.

use std::sync::{Arc, LazyLock};

use glam::{DVec3, Vec3};
use legwork_actor::{Actor, Airframe, Errand, Mover, MoverKind, Repertoire, Routine, Scratch, World};
use legwork_autorig::{BodyPlan, Hints, build_body, find_rig};
use legwork_gait::Body;
use legwork_matching::{Database, Moves};
use legwork_motion::{ConvertSettings, Layer, Mapping, Mix, Motion, Replay, Wrap};
use legwork_nav::{BakeSettings, NavVolume};
use legwork_posture::Solver;
use legwork_skeleton::Pose;
use legwork_surface::{Level, LevelBuilder, PartSettings};

pub const DT: f32 = 1.0 / 60.0;
pub const KINDS: [MoverKind; 4] = [MoverKind::Gait, MoverKind::Clips, MoverKind::Flight, MoverKind::Moves];

/// One of the shipped takes.
pub fn take(name: &str) -> Motion {
    let path = format!("{}/../../scenes/motions/{name}.bvh", env!("CARGO_MANIFEST_DIR"));
    let model = legwork_formats::load_model(path, &legwork_formats::Disk).unwrap().value;
    let source = find_rig(model, &Hints::default()).unwrap();
    Motion::convert(&source.rig, &source.model.clips[0], &ConvertSettings::default()).unwrap()
}

pub static ALL_TAKES: LazyLock<Arc<Database>> = LazyLock::new(|| {
    Arc::new(Database::build(&["walk", "run", "stand", "start_stop", "corner"].map(take)).unwrap())
});

pub fn by_moves(database: &Arc<Database>, solver: Arc<Solver>) -> Mover {
    Mover::Moves {
        repertoire: Arc::new(Repertoire::new(Moves::bind(database.clone(), solver).unwrap(), None)),
    }
}

/// The shipped walk, looped on a built body with two arms and legs of 1 m.
pub fn walk_on(legs: usize) -> Arc<Routine> {
    static WALK: LazyLock<Motion> = LazyLock::new(|| take("walk"));
    let mut plan = BodyPlan::default();
    (plan.legs, plan.arms) = (legs, 2);
    let solver = Arc::new(Solver::new(&build_body(&plan).unwrap().rig));
    let replay = Replay::bind(&WALK, &solver, &Mapping::automatic(&WALK, solver.rig())).unwrap();
    Arc::new(Routine::new(Mix::new(solver, vec![Layer::new(Arc::new(replay), Wrap::Loop)]).unwrap()))
}

/// A mover for the routine's body.
pub fn mover(kind: MoverKind, routine: &Arc<Routine>) -> Mover {
    let solver = routine.mix.solver().clone();
    match kind {
        MoverKind::Gait => {
            Mover::Gait { body: Arc::new(Body::new(solver).unwrap()), settings: Default::default() }
        }
        MoverKind::Clips => Mover::Clips { routine: routine.clone(), phase: 0.0 },
        MoverKind::Moves => by_moves(&ALL_TAKES, solver),
        _ => Mover::Flight { airframe: Arc::new(Airframe::new(solver)), settings: Default::default() },
    }
}

/// A floor 60 m across, with a slippery pillar 2 m thick at its centre.
pub fn yard() -> World<'static> {
    let (level, nav) = &*YARD;
    World::new(level, nav)
}

pub static YARD: LazyLock<(Level, NavVolume)> = LazyLock::new(|| {
    let (mut level, mut slippery) = (LevelBuilder::new(), PartSettings::default());
    slippery.grip = false;
    level.add_box(DVec3::Y * -0.1, DVec3::new(60.0, 0.2, 60.0), PartSettings::default());
    level.add_box(DVec3::Y * 5.0, DVec3::new(2.0, 10.0, 2.0), slippery);
    let (level, mut settings) = (level.build().unwrap(), BakeSettings::for_leg_length(1.0));
    settings.bounds = Some((Vec3::new(-29.0, -0.05, -29.0), Vec3::splat(29.0)));
    let nav = NavVolume::bake(&level, &settings).unwrap();
    (level, nav)
});

/// An actor in the yard, on the floor at `at` or in the air over that.
pub fn spawn(mover: &Mover, errand: Errand, at: Vec3, seed: u64) -> Actor {
    let spot = YARD.1.snap(&YARD.0, &mover.agent(&errand), at + Vec3::Y * 0.5).unwrap();
    Actor::with_mover(mover, errand, spot, seed, &yard(), &mut Scratch::default()).unwrap()
}

/// Every joint, in the level.
pub fn joints(actor: &Actor) -> Vec<Vec3> {
    let mut pose = Pose::default();
    actor.solver().solve(actor.posture(), &mut pose);
    pose.frames.iter().map(|frame| actor.root().transform_point(frame.position)).collect()
}
