//! A few frames of a walk, which show any change to how a body moves. Accept one with `cargo insta review`.

use std::fmt::Write;

use legwork_gait::GaitSettings;

use crate::yard::*;

/// Whole millimetres. The last bits of a float differ with glam's `scalar-math`, which is on under
/// `cargo test --workspace` and off under `-p legwork-gait`, and an integer has no negative zero.
fn millimetres(point: glam::Vec3) -> String {
    let [x, y, z] = (1000.0 * point).round().as_ivec3().to_array();
    format!("{x:6}{y:6}{z:6}")
}

/// The solved joints of every leg, at three moments of a walk from rest.
fn poses(legs: usize) -> String {
    let deck = Deck::new();
    let mut walk = Walk::new(body(legs, 3), &GaitSettings::default(), &deck);
    walk.go_ahead(&deck, 1.5, 0.8);
    let rig = walk.walker.body().solver().rig();
    let mut text = String::from("x y z in millimetres, from the hip to the contact point\n");
    for frame in [30, 60, 90] {
        writeln!(text, "frame {frame}").unwrap();
        for ((leg, foot), points) in rig.legs().iter().zip(&walk.feet[frame]).zip(&walk.legs[frame]) {
            let (name, state) = (&rig.nodes()[leg.node].name, if foot.planted { "stance" } else { "swing" });
            let points: Vec<String> = points.iter().copied().map(millimetres).collect();
            writeln!(text, "  {name:12} {state:6} {}", points.join(" |")).unwrap();
        }
    }
    text
}

#[test]
fn a_biped_sets_off() {
    insta::assert_snapshot!(poses(2));
}

#[test]
fn a_hexapod_sets_off() {
    insta::assert_snapshot!(poses(6));
}
