//! Levels and patches against brute force, and on awkward input.
#![cfg(feature = "level")]

use glam::{Affine3A, DVec3, Quat, Vec3};
use legwork_surface::{
    Clearing, Hit, Level, LevelBuilder, LevelError, Part, PartSettings, Patch, Shape, Surface,
};
use parry3d::query::{PointQuery, Ray, RayCast};
use parry3d::shape::Triangle;
use proptest::prelude::*;

fn level_of(triangles: &[[Vec3; 3]]) -> Level {
    let mut builder = LevelBuilder::new();
    for corners in triangles {
        builder.add_mesh(&corners.map(|corner| corner.as_dvec3()), &[[0, 1, 2]], PartSettings::default());
    }
    builder.build().unwrap()
}

fn cube(centre: DVec3) -> Level {
    let mut builder = LevelBuilder::new();
    builder.add_box(centre, DVec3::splat(2.0), PartSettings::default());
    builder.build().unwrap()
}

fn point(reach: f32) -> impl Strategy<Value = Vec3> {
    prop::array::uniform3(-reach..reach).prop_map(Vec3::from)
}

fn soup(most: usize) -> impl Strategy<Value = Vec<[Vec3; 3]>> {
    let triangle = (point(2.0), point(1.5), point(1.5)).prop_map(|(a, b, c)| [a, a + b, a + c]);
    prop::collection::vec(triangle, 1..most)
}

fn distance_by_parry(triangles: &[[Vec3; 3]], point: Vec3) -> f32 {
    let distance = |&[a, b, c]: &[Vec3; 3]| Triangle::new(a, b, c).distance_to_local_point(point, true);
    triangles.iter().map(distance).fold(f32::MAX, f32::min)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn nearest_agrees_with_brute_force(triangles in soup(200), asked in point(3.0)) {
        let hit = level_of(&triangles).nearest(asked, f32::INFINITY).unwrap();
        prop_assert!((hit.distance - distance_by_parry(&triangles, asked)).abs() < 1e-3);
        prop_assert!(hit.normal.dot(asked - hit.point) > -1e-5);
    }

    #[test]
    fn nearest_to_segment_agrees_with_dense_samples(triangles in soup(8), a in point(3.0), b in point(3.0)) {
        let hit = level_of(&triangles).nearest_to_segment(a, b, 20.0).unwrap();
        let sampled = (0..=400).map(|step| distance_by_parry(&triangles, a.lerp(b, step as f32 / 400.0)));
        let excess = sampled.fold(f32::MAX, f32::min) - hit.distance;
        prop_assert!((-1e-3..=a.distance(b) / 800.0 + 1e-3).contains(&excess), "{excess}");
    }

    /// The larger soups overflow the patch, and the longer queries leave its ball.
    #[test]
    fn a_patch_gives_its_levels_answers(triangles in soup(120), a in point(1.5), reach in point(1.0), within in 0.0..1.0_f32) {
        let (level, b, mut patch) = (level_of(&triangles), a + reach, Patch::default());
        patch.refresh(&level, Vec3::ZERO, 2.5);
        let near = patch.over(&level);
        prop_assert_eq!(near.cast(a, b), level.cast(a, b));
        prop_assert_eq!(near.nearest(a, within), level.nearest(a, within));
        prop_assert_eq!(near.nearest_to_segment(a, b, within), level.nearest_to_segment(a, b, within));
    }

    #[test]
    fn a_patch_over_flat_faces_answers_as_its_level_does(centre in point(1.6), a in point(0.7), b in point(0.7), within in 0.0..1.0_f32) {
        let (level, mut patch) = (cube(DVec3::ZERO), Patch::default());
        patch.refresh(&level, centre, 2.0);
        let (near, a, b) = (patch.over(&level), centre + a, centre + b);
        prop_assert_eq!(near.cast(a, b), level.cast(a, b));
        prop_assert_eq!(near.nearest(a, within), level.nearest(a, within));
        prop_assert_eq!(near.nearest_to_segment(a, b, within), level.nearest_to_segment(a, b, within));
        if let Some(ground) = patch.open_ground(a.min(b), a.max(b)) {
            prop_assert!(level.cast(a, b).is_none_or(|hit| ground.height(hit.point) < 1e-4));
        }
    }

    #[test]
    fn a_clearing_gives_its_levels_answers(
        mut triangles in soup(6), tilt in point(0.5), centre in point(4.0), a in point(1.5), reach in point(1.0)
    ) {
        let turn = Quat::from_scaled_axis(tilt);
        let [p, q, r, s] = [(-9.0, -9.0), (-9.0, 9.0), (9.0, 9.0), (9.0, -9.0)].map(|(x, z)| turn * Vec3::new(x, 0.0, z));
        triangles.extend([[p, q, r], [p, s, r]]);
        let (level, down) = (level_of(&triangles), Vec3::Y * -9.0);
        let clearing = Clearing::find(&level, (centre.with_y(5.0), centre.with_y(5.0) + down), 3.0).unwrap_or_default();
        for to in [centre + a + down, centre + a + reach + down, centre + a + reach] {
            prop_assert!(clearing.cast(centre + a, to).is_none_or(|hit| Some(hit) == level.cast(centre + a, to)));
        }
    }

    #[test]
    fn a_plumb_cast_hits_what_parrys_does(triangles in soup(40), from in point(3.0), depth in -4.0..4.0_f32) {
        let ray = Ray::new(from, Vec3::Y * depth);
        let shares = triangles.iter().filter_map(|&[a, b, c]| Triangle::new(a, b, c).cast_local_ray(&ray, 1.0, false));
        let expected = shares.reduce(f32::min).map_or(-1.0, |share| share * depth.abs());
        let found = level_of(&triangles).cast(from, from + ray.dir).map_or(-1.0, |hit| hit.distance);
        prop_assert!((found - expected).abs() < 1e-2, "{found} against {expected}");
    }

    #[test]
    fn no_cast_slips_between_faces(offset in point(50.0), from in point(0.9), share in 0.0..1.0_f32) {
        let level = cube(offset.as_dvec3());
        for ([a, b, _], _) in level.triangles() {
            for through in [a, a.lerp(b, share)] {
                prop_assert!(level.cast(offset + from, (offset + from).lerp(through, 1.5)).is_some());
            }
        }
    }
}

#[test]
fn a_clearing_ends_at_its_faces_edge_and_at_whatever_rises() {
    let floor = [Vec3::ZERO, Vec3::Z * 9.0, Vec3::X * 9.0];
    let lid = [Vec3::new(3.0, 0.1, 1.0), Vec3::new(3.0, 0.1, 3.0), Vec3::new(4.0, 0.1, 2.0)];
    let answers = |triangles: &[[Vec3; 3]], x: f32| {
        let probe = |x: f32| (Vec3::new(x, 0.2, 2.0), Vec3::new(x, -1.0, 2.0));
        Clearing::find(&level_of(triangles), probe(2.0), 5.0)?
            .cast(probe(x).0, probe(x).1)
            .map(|hit| hit.point.x)
    };
    assert_eq!([0.1, 3.9, 4.1].map(|x| answers(&[floor], x)), [Some(0.1), Some(3.9), None]);
    assert_eq!([2.9, 3.1].map(|x| answers(&[floor, lid], x)), [Some(2.9), None]);
    assert_eq!(
        answers(&[floor, lid.map(|corner| corner - Vec3::Y * 0.2)], 3.1),
        Some(3.1),
        "a cellar is no matter"
    );
    assert_eq!(answers(&[floor, floor], 2.0), None, "either of two may be the one that is hit");
}

#[test]
fn ground_is_plain_as_far_as_its_nearest_edge_or_hole() {
    let tile = |x: f32, z: f32| {
        let [a, b, c, d] =
            [(0.0, 0.0), (0.0, 1.0), (1.0, 1.0), (1.0, 0.0)].map(|at| Vec3::new(x + at.0, 0.0, z + at.1));
        [[a, b, c], [a, c, d]]
    };
    let room = |holes: &[(f32, f32)], copies: usize| {
        let places = [-2.0, -1.0, 0.0, 1.0].into_iter().flat_map(|x| [-2.0, -1.0, 0.0, 1.0].map(|z| (x, z)));
        let corners =
            Vec::from_iter(places.filter(|at| !holes.contains(at)).flat_map(|(x, z)| tile(x, z)).flatten());
        let corners = Vec::from_iter(corners.repeat(copies).into_iter().map(Vec3::as_dvec3));
        let triangles = Vec::from_iter((0..corners.len() as u32).step_by(3).map(|at| [at, at + 1, at + 2]));
        let mut builder = LevelBuilder::new();
        builder.add_mesh(&corners, &triangles, PartSettings::default());
        let (level, over, mut patch) =
            (builder.build().unwrap(), Vec3::new(0.25, 0.2, 0.5), Patch::default());
        patch.refresh(&level, over, 5.0);
        patch.survey();
        let (ground, room) = patch.plain_under(over)?;
        assert!(ground.point.distance(over.with_y(0.0)) < 1e-6 && ground.normal == Vec3::Y);
        Some((room * 1e3).round() / 1e3)
    };
    assert_eq!(room(&[], 1), Some(1.5));
    assert_eq!(room(&[], 2), Some(1.5), "a face that is there twice does not close its own edge");
    assert_eq!(room(&[(1.0, 0.0)], 1), Some(0.75));
    assert_eq!(room(&[(0.0, 0.0)], 1), None);
}

#[test]
fn a_floor_is_open_up_to_a_wall_and_a_borrowed_patch_misses_no_change() {
    let (mut level, over, mut patch) = (cube(DVec3::ZERO), Vec3::new(0.4, -0.8, 0.0), Patch::default());
    patch.refresh(&level, over, 1.0);
    assert!(patch.is_open(over, 0.55) && !patch.is_open(over, 0.65));
    let block = Shape::cuboid(Vec3::splat(0.1)).unwrap();
    level.add(&block, Affine3A::from_translation(over + Vec3::Z * 0.3), PartSettings::default()).unwrap();
    assert!(Patch::if_current(Some(&patch), &level).cast(over, over + Vec3::Z * 0.5).is_some());
}

#[test]
fn at_an_edge_the_normal_is_of_the_face_looked_at() {
    let level = cube(DVec3::ZERO);
    assert_eq!(level.nearest(Vec3::new(1.1, 2.0, 0.3), 9.0).unwrap().normal, Vec3::Y);
    assert_eq!(level.nearest(Vec3::new(2.0, 1.1, 0.3), 9.0).unwrap().normal, Vec3::X);
    assert_eq!(level.cast(Vec3::ZERO, 3.0 * Vec3::Y).unwrap().normal, Vec3::NEG_Y);
}

#[test]
fn triangles_with_no_area_are_left_out() {
    let level = level_of(&[[Vec3::ONE; 3], [Vec3::ZERO, Vec3::X, 2.0 * Vec3::X]]);
    assert_eq!((level.triangles().len(), level.bounds()), (0, None));
    assert_eq!(level.nearest(Vec3::ZERO, f32::INFINITY), None);
    assert_eq!(level.cast(Vec3::Y, Vec3::NEG_Y), None);
}

#[test]
fn queries_that_are_no_numbers_or_no_length_are_harmless() {
    let (level, mut patch) = (cube(DVec3::ZERO), Patch::default());
    patch.refresh(&level, Vec3::ZERO, 4.0);
    for surface in [&level as &dyn Surface, &patch.over(&level)] {
        assert_eq!(surface.cast(Vec3::ZERO, Vec3::NAN), None);
        assert_eq!(surface.cast(Vec3::Y, Vec3::Y), None);
        assert_eq!(surface.nearest(Vec3::NAN, 1.0), None);
        assert_eq!(surface.nearest_to_segment(Vec3::NAN, Vec3::Y, 1.0), None);
        assert_eq!(surface.nearest_to_segment(1.5 * Vec3::Y, 1.5 * Vec3::Y, 1.0).unwrap().distance, 0.5);
    }
}

#[test]
fn a_far_level_keeps_its_own_origin() {
    let centre = DVec3::new(1e5 + 0.001, 0.0, -1e5);
    let level = cube(centre);
    let hit = level.cast(5.0 * Vec3::X, Vec3::ZERO).unwrap();
    assert!((level.origin() + hit.point.as_dvec3()).distance(centre + DVec3::X) < 1e-5);
    assert_eq!(cube(DVec3::splat(20.0)).origin(), DVec3::ZERO);
}

#[test]
fn bad_meshes_are_refused_with_the_place() {
    let error = |vertices: &[DVec3], cost: f32| {
        let (mut builder, mut settings) = (LevelBuilder::new(), PartSettings::default());
        settings.cost = cost;
        builder.add_mesh(vertices, &[[0, 1, 2]], settings);
        builder.build().unwrap_err()
    };
    assert_eq!(
        error(&DVec3::AXES[..2], 1.0),
        LevelError::MissingVertex { part: 0, triangle: 0, vertex: 2, vertices: 2 }
    );
    assert_eq!(error(&[DVec3::X, DVec3::NAN, DVec3::Z], 1.0), LevelError::NotFinite { part: 0, vertex: 1 });
    assert_eq!(error(&[DVec3::X, DVec3::Y, DVec3::MAX], 1.0), LevelError::TooFar { part: 0 });
    assert_eq!(error(&DVec3::AXES, 0.0), LevelError::BadCost { part: 0, cost: 0.0 });
}

/// A game's own surface, which can only list copies of its triangles.
struct Listed(Level);

impl Surface for Listed {
    fn cast(&self, _: Vec3, _: Vec3) -> Option<Hit> {
        None
    }

    fn nearest(&self, _: Vec3, _: f32) -> Option<Hit> {
        None
    }

    fn triangles_near(&self, centre: Vec3, radius: f32, visit: &mut dyn FnMut([Vec3; 3], Part)) -> bool {
        self.0.triangles_near(centre, radius, visit)
    }
}

#[test]
fn a_patch_goes_from_a_level_to_a_games_surface_and_back() {
    let (level, listed, mut patch) = (cube(DVec3::ZERO), Listed(cube(DVec3::Y * 0.25)), Patch::default());
    for (surface, top) in [(&level as &dyn Surface, 1.0), (&listed, 1.25), (&level, 1.0)] {
        patch.refresh(surface, Vec3::Y, 3.0);
        assert_eq!(patch.over(surface).cast(2.0 * Vec3::Y, Vec3::ZERO).unwrap().point.y, top);
    }
}

#[test]
fn triangles_that_are_all_alike_or_ever_further_apart_make_a_sound_tree() {
    let at = |x: f32| Vec3::AXES.map(|corner| Vec3::X * x + corner * x.max(1.0) * 0.01);
    let (heap, row) =
        (vec![at(1.0); 20_000], (0..3000).map(|step| at((step * step) as f32)).collect::<Vec<_>>());
    for triangles in [heap, row] {
        let level = level_of(&triangles);
        for [corner, ..] in level.triangles().map(|(corners, _)| corners).step_by(997) {
            assert!(level.nearest(corner, f32::INFINITY).unwrap().distance <= 1e-5 * corner.length());
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, failure_persistence: None, ..ProptestConfig::default() })]

    /// Long rows have enough parts for a tree of them, and enough changes that a patch is left behind.
    #[test]
    fn a_changed_level_and_its_patch_answer_as_one_that_was_built_so(
        fixed in soup(20),
        edits in prop::collection::vec((0..5, soup(4), point(2.0), point(3.0), any::<prop::sample::Index>()), 1..200),
    ) {
        let (mut level, mut patch, mut parts) = (level_of(&fixed), Patch::default(), Vec::new());
        for (kind, triangles, at, turn, which) in edits {
            let placement = Affine3A::from_rotation_translation(Quat::from_scaled_axis(turn), at);
            match kind {
                0 if !parts.is_empty() => level.remove(parts.swap_remove(which.index(parts.len()))).unwrap(),
                1 | 2 if !parts.is_empty() => {
                    level.place(*which.get(&parts), placement).unwrap();
                    prop_assert_eq!(level.placement(*which.get(&parts)), Some(placement));
                }
                _ => {
                    let indices = Vec::from_iter((0..triangles.len() as u32).map(|at| [0, 1, 2].map(|of| 3 * at + of)));
                    let shape = Shape::mesh(triangles.as_flattened(), &indices).unwrap();
                    parts.push(level.add(&shape, placement, PartSettings::default()).unwrap());
                }
            }
            patch.keep_up(&level);
            if !patch.covers(Vec3::ZERO, 0.5) {
                patch.refresh(&level, Vec3::ZERO, 1.0);
            }
            let built = level_of(&Vec::from_iter(level.triangles().map(|(corners, _)| corners)));
            let answers = |surface: &dyn Surface| {
                let near = 0.1 * at;
                let hits = [surface.cast(near, turn), surface.nearest(near, 0.6), surface.nearest(turn, 9.0)];
                hits.map(|hit| hit.map(|hit| hit.distance))
            };
            prop_assert_eq!(answers(&level), answers(&built));
            prop_assert_eq!(answers(&patch.over(&level)), answers(&built));
        }
    }
}

#[test]
fn a_refused_change_leaves_the_level_as_it_was() {
    let (mut level, shape) = (cube(DVec3::ZERO), Shape::cuboid(Vec3::ONE).unwrap());
    let part = level.add(&shape, Affine3A::IDENTITY, PartSettings::default()).unwrap();
    let far = Affine3A::from_translation(Vec3::splat(1e20));
    assert_eq!(
        level.place(part, Affine3A::from_scale(Vec3::splat(2.0))),
        Err(LevelError::NotRigid { part: 1 })
    );
    assert_eq!(level.place(part, Affine3A::NAN), Err(LevelError::NotRigid { part: 1 }));
    assert_eq!(level.place(part, far), Err(LevelError::TooFar { part: 1 }));
    assert_eq!(level.remove(Part(0)), Err(LevelError::NotLoose { part: 0 }));
    assert_eq!(
        (level.revision(), level.placement(part), level.placement(Part(0))),
        (1, Some(Affine3A::IDENTITY), None)
    );
    level.remove(part).unwrap();
    assert_eq!(level.remove(part), Err(LevelError::NotLoose { part: 1 }));
    assert_eq!(level.add(&shape, Affine3A::IDENTITY, PartSettings::default()), Ok(Part(2)));
}
