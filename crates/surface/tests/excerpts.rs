//! An excerpt gives the bits that its level does.
#![cfg(feature = "level")]

use glam::{Affine3A, Vec3};
use legwork_surface::{Level, LevelBuilder, PartSettings, Shape, Surface};
use proptest::prelude::*;

fn level_of(triangles: &[[Vec3; 3]]) -> Level {
    let mut builder = LevelBuilder::new();
    for corners in triangles.chunks(50) {
        let vertices: Vec<_> = corners.as_flattened().iter().map(|corner| corner.as_dvec3()).collect();
        let triangles: Vec<_> =
            (0..corners.len() as u32).map(|face| [0, 1, 2].map(|at| 3 * face + at)).collect();
        builder.add_mesh(&vertices, &triangles, PartSettings::default());
    }
    let mut level = builder.build().unwrap();
    level.add(&Shape::cuboid(Vec3::ONE).unwrap(), Affine3A::IDENTITY, PartSettings::default()).unwrap();
    level
}

fn point(reach: f32) -> impl Strategy<Value = Vec3> + Clone {
    prop::array::uniform3(-reach..reach).prop_map(Vec3::from)
}

/// Faces and queries that are made of these share corners, edges and planes, and so tie and graze.
fn lattice_point(reach: f32) -> impl Strategy<Value = Vec3> + Clone {
    point(reach).prop_map(|point| (2.0 * point).round() / 2.0)
}

type Case = (Vec<[Vec3; 3]>, Vec<(Vec3, Vec3, f32)>);

fn case<S: Strategy<Value = Vec3>>(point: impl Fn(f32) -> S) -> impl Strategy<Value = Case> {
    let triangle = (point(2.0), point(1.0), point(1.0)).prop_map(|(a, b, c)| [a, a + b, a + c]);
    let within = prop_oneof![8 => 0.0..1.0_f32, 1 => Just(0.0), 1 => Just(f32::INFINITY)];
    (prop::collection::vec(triangle, 1..200), prop::collection::vec((point(2.5), point(1.0), within), 50))
}

/// As text, which tells the two zeros apart.
fn answers(surface: &impl Surface, a: Vec3, b: Vec3, within: f32) -> String {
    format!(
        "{:?}",
        [surface.cast(a, b), surface.nearest(a, within), surface.nearest_to_segment(a, b, within)]
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, failure_persistence: None, ..ProptestConfig::default() })]

    /// Some of the queries leave its box.
    #[test]
    fn an_excerpt_gives_its_levels_answers((triangles, queries) in prop_oneof![case(point), case(lattice_point)]) {
        let level = level_of(&triangles);
        let excerpt = level.excerpt(Vec3::splat(-3.0), Vec3::splat(3.0), 0.3);
        for (a, reach, within) in queries {
            prop_assert_eq!(answers(&excerpt, a, a + reach, within), answers(&level, a, a + reach, within));
        }
    }
}

#[test]
fn so_it_does_with_too_many_faces_or_no_sound_box_or_query() {
    let step = |index: u16| Vec3::new(f32::from(index % 60), f32::from(index / 60), 20.0) * 0.05;
    let tiles: Vec<_> =
        (0..3000).map(|index| [Vec3::ZERO, Vec3::X, Vec3::Y].map(|at| step(index) + 0.04 * at)).collect();
    for level in [level_of(&tiles), level_of(&tiles[..100])] {
        for max in [Vec3::splat(4.0), Vec3::splat(-1.0), Vec3::INFINITY, Vec3::NAN] {
            let excerpt = level.excerpt(Vec3::splat(-1.0), max, 0.3);
            for a in [Vec3::new(0.81, 0.02, 1.1), Vec3::splat(-1.0), Vec3::NAN, Vec3::INFINITY] {
                for within in [0.3, -1.0, f32::NAN] {
                    assert_eq!(
                        answers(&excerpt, a, a - Vec3::Z, within),
                        answers(&level, a, a - Vec3::Z, within)
                    );
                }
            }
        }
    }
}
