//! Whole paths, which show any change to searching or smoothing. Accept one with `cargo insta review`.

use std::fmt::Write;

use glam::{Vec3, vec3};
use legwork_nav::Outcome;

use crate::world::{FLOOR, World, blocks};

/// Whole hundredths. The last bits of a float differ with glam's `scalar-math`, which is on under
/// `cargo test --workspace` and off under `-p legwork-nav`, and an integer has no negative zero.
fn hundredths(vector: Vec3) -> String {
    let [x, y, z] = (100.0 * vector).round().as_ivec3().to_array();
    format!("{x:5}{y:5}{z:5}")
}

/// The way to a goal from beside a block. Nothing is symmetric, so that no two ways tie.
fn path_to(goal: Vec3) -> String {
    let world = World::new(blocks(&[FLOOR, ([0.3, 1.1, 0.2], [3.7, 2.2, 4.3])]), 1.0);
    let (outcome, path) = world.plan(vec3(-0.9, 0.0, -5.2), goal, &[]);
    assert_eq!(outcome, Outcome::Complete);
    let mut text = String::from("position in centimetres | up in hundredths\n");
    for point in path.points() {
        writeln!(text, "{} |{}", hundredths(point.position), hundredths(point.up)).unwrap();
    }
    text
}

#[test]
fn round_a_block() {
    insta::assert_snapshot!(path_to(vec3(-0.4, 0.0, 5.6)));
}

#[test]
fn onto_a_block() {
    insta::assert_snapshot!(path_to(vec3(0.7, 2.2, 0.9)));
}
