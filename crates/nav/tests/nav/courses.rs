//! The shared courses, planned from each start through its goals.

use std::path::{Path as FilePath, PathBuf};

use glam::DVec3;
use legwork_formats::{Disk, load_geometry};
use legwork_nav::{Outcome, Path, Spot};
use legwork_surface::{LevelBuilder, PartSettings};
use toml::{Table, Value};

use crate::world::{World, tilt};

/// A walker is allowed 1.6 times the reference route, and needs some of that to start, turn and stop.
const MOST_DETOUR: f32 = 1.3;

pub fn folder() -> PathBuf {
    FilePath::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/courses")
}

pub fn read(name: &str) -> Table {
    std::fs::read_to_string(folder().join(format!("{name}.toml"))).unwrap().parse().unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_float().unwrap_or_else(|| value.as_integer().unwrap() as f64)
}

fn point(value: &Value) -> DVec3 {
    DVec3::from_array([0, 1, 2].map(|axis| number(&value[axis])))
}

pub fn level_of(course: &Table) -> LevelBuilder {
    let mut builder = LevelBuilder::new();
    for part in course["level"].as_array().unwrap() {
        if let Some(mesh) = part.get("mesh") {
            let mesh = load_geometry(folder().join(mesh.as_str().unwrap()), &Disk).unwrap().value;
            builder.add_mesh(&mesh.vertices, &mesh.triangles, PartSettings::default());
        } else {
            builder.add_box(point(&part["at"]), point(&part["box"]), PartSettings::default());
        }
    }
    builder
}

/// One plan for each of an actor's goals.
pub fn walk(world: &mut World, actor: &Value) -> Vec<(Outcome, Path)> {
    world.agent.max_slope = actor["walk"].get("max_slope").map(|slope| number(slope).to_radians() as f32);
    world.agent.preferred = if actor["character"].as_str() == Some("quadruped") { 0.8 } else { 0.45 };
    let mut at = world.nav.snap(&world.level, &world.agent, point(&actor["at"]).as_vec3()).unwrap();
    let plan = |goal| {
        let (outcome, path) = world.plan(at, point(goal).as_vec3(), &[]);
        at = path.points().last().map(|end| Spot::new(end.surface, end.up)).unwrap();
        (outcome, path)
    };
    actor["walk"]["to"].as_array().unwrap().iter().map(plan).collect()
}

#[test]
#[ignore = "needs ../shared"]
fn every_course_has_a_path_near_its_reference_route() {
    for (name, expected) in read("expect") {
        let course = read(&name);
        let mut world = World::new(level_of(&course), 1.0);
        for actor in course["actor"].as_array().unwrap() {
            let plans = walk(&mut world, actor);
            let limit = |key| expected.get(key).map_or(f32::INFINITY, |limit| number(limit) as f32);
            let length: f32 = plans.iter().map(|(_, path)| path.length()).sum();
            assert!(length <= MOST_DETOUR * limit("route"), "{name}: {length} m");
            for (outcome, path) in &plans {
                let is_blocked = expected.get("blocked").is_some();
                assert_eq!(*outcome, if is_blocked { Outcome::Partial } else { Outcome::Complete }, "{name}");
                assert!(tilt(path) < limit("tilt"), "{name}: tilts {} degrees", tilt(path));
            }
        }
    }
}
