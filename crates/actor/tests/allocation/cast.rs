//! A yard and those who move in it, for counting allocations and for the benchmarks.

use std::sync::Arc;

use glam::{DVec3, Vec3};
use legwork_actor::{Actor, Errand, Routine, Scratch, World};
use legwork_autorig::{BodyPlan, Hints, build_body, find_rig};
use legwork_clearance::Clearance;
use legwork_gait::{Body, GaitSettings};
use legwork_motion::{ConvertSettings, Layer, Mapping, Mix, Motion, Replay, Wrap};
use legwork_nav::{BakeSettings, NavVolume};
use legwork_posture::Solver;
use legwork_surface::{Level, LevelBuilder, PartSettings};

pub const DT: f32 = 1.0 / 60.0;
pub const LEG: f32 = 0.5;

/// A floor with two blocks on it.
pub fn yard() -> (Level, NavVolume) {
    let mut level = LevelBuilder::new();
    level.add_box(DVec3::Y * -0.1, DVec3::new(12.0, 0.2, 12.0), PartSettings::default());
    for x in [-3.0, 3.0] {
        level.add_box(DVec3::new(x, 1.0, 0.0), DVec3::splat(2.0), PartSettings::default());
    }
    let level = level.build().unwrap();
    let nav = NavVolume::bake(&level, &BakeSettings::for_leg_length(LEG)).unwrap();
    (level, nav)
}

/// Wanderers, scattered over the yard.
pub fn spiders(
    (level, nav): &(Level, NavVolume),
    count: usize,
    scratch: &mut Scratch,
) -> (Arc<Solver>, Vec<Actor>) {
    let mut plan = BodyPlan::default();
    plan.leg_length = LEG;
    let solver = Arc::new(Solver::new(&build_body(&plan).unwrap().rig));
    let (body, errand) = (Arc::new(Body::new(solver.clone()).unwrap()), Errand::wander(5.0, 0.7));
    let (world, gait) = (World::new(level, nav), GaitSettings::default());
    let spots = nav.scatter(level, &Actor::agent(&body, &errand), Vec3::Y * 0.1, 5.0, 1, count);
    let spider = |(spot, seed)| Actor::new(body.clone(), &gait, errand.clone(), spot, seed, &world, scratch);
    (solver, spots.into_iter().zip(1..).map(spider).map(Result::unwrap).collect())
}

/// One of the shipped takes.
pub fn take(name: &str) -> Motion {
    let path = format!("{}/../../scenes/motions/{name}.bvh", env!("CARGO_MANIFEST_DIR"));
    let model = legwork_formats::load_model(path, &legwork_formats::Disk).unwrap().value;
    let source = find_rig(model, &Hints::default()).unwrap();
    Motion::convert(&source.rig, &source.model.clips[0], &ConvertSettings::default()).unwrap()
}

/// The shipped walk, blended with itself so many times, on a stout person, with pins and clearance.
pub fn walk(layers: usize) -> Arc<Routine> {
    let motion = take("walk");
    let mut plan = BodyPlan::default();
    (plan.legs, plan.arms, plan.girth) = (2, 2, 1.5);
    let person = build_body(&plan).unwrap();
    let solver = Arc::new(Solver::new(&person.rig));
    let replay = Replay::bind(&motion, &solver, &Mapping::automatic(&motion, &person.rig)).unwrap();
    let layers = vec![Layer::new(Arc::new(replay), Wrap::Loop); layers];
    let mut routine = Routine::new(Mix::new(solver.clone(), layers).unwrap());
    routine.clearance = Some(Arc::new(Clearance::fit(solver, &person.model)));
    Arc::new(routine)
}
