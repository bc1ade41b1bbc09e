//! Snapping, scattering and picking.

use glam::{DVec3, Vec3, vec3};
use legwork_surface::{LevelBuilder, PartSettings, Surface};

use crate::world::{FLOOR, World, blocks};

#[test]
fn snapping_finds_the_outside_of_a_box() {
    let world = World::new(blocks(&[([0.0; 3], [6.0, 4.0, 6.0])]), 1.0);
    for (point, normal) in [(2.0 * Vec3::Y, Vec3::Y), (-2.0 * Vec3::Y, Vec3::NEG_Y), (2.4 * Vec3::X, Vec3::X)]
    {
        let spot = world.nav.snap(&world.level, &world.agent, point).unwrap();
        assert_eq!(spot.normal, normal);
    }
}

#[test]
fn a_sheet_is_stood_on_from_above_however_it_is_wound() {
    for triangles in [[[0, 1, 2], [0, 2, 3]], [[2, 1, 0], [3, 2, 0]], [[0, 1, 2], [3, 2, 0]]] {
        let mut builder = LevelBuilder::new();
        let corners =
            [(-4.0, -4.0), (4.0, -4.0), (4.0, 4.0), (-4.0, 4.0)].map(|(x, z)| DVec3::new(x, 0.0, z));
        builder.add_mesh(&corners, &triangles, PartSettings::default());
        let world = World::new(builder, 1.0);
        let normal =
            |height| world.nav.snap(&world.level, &world.agent, vec3(1.0, height, 2.0)).unwrap().normal;
        assert_eq!([normal(0.0), normal(-0.01), normal(-1.0)], [Vec3::Y, Vec3::Y, Vec3::NEG_Y]);
    }
}

#[test]
fn a_closed_room_with_a_quarter_of_its_faces_flipped_is_still_a_room() {
    let slabs = (0..6).map(|face| {
        let (mut centre, mut size) = ([0.0; 3], [4.4; 3]);
        (centre[face / 2], size[face / 2]) = (if face % 2 == 0 { -2.1 } else { 2.1 }, 0.2);
        (centre, size)
    });
    let mut builder = LevelBuilder::new();
    for (index, (corners, _)) in blocks(&slabs.collect::<Vec<_>>()).build().unwrap().triangles().enumerate() {
        let winding = if index % 2 == 0 && index / 12 % 2 == 0 { [2, 1, 0] } else { [0, 1, 2] };
        builder.add_mesh(&corners.map(|corner| corner.as_dvec3()), &[winding], PartSettings::default());
    }
    let world = World::new(builder, 1.0);
    let spot = world.nav.snap(&world.level, &world.agent, vec3(0.3, -2.0, 0.5)).unwrap();
    assert_eq!(spot.normal, Vec3::Y);
}

#[test]
fn a_scatter_is_seeded_even_and_reachable() {
    let world = World::new(blocks(&[FLOOR, ([0.0, 3.0, 0.0], [3.0, 0.4, 3.0])]), 1.0);
    let scatter = |seed| world.nav.scatter(&world.level, &world.agent, Vec3::ZERO, 5.0, seed, 200);
    let spots = scatter(1);
    assert!(spots == scatter(1) && spots != scatter(2) && spots.len() == 200);
    assert!(spots.iter().all(|spot| spot.point.length() <= 5.0 && spot.point.y < 0.01));
    let inner = spots.iter().filter(|spot| spot.point.length() < 2.5).count();
    assert!((30..70).contains(&inner), "a quarter of the area holds {inner} of 200");
}

#[test]
fn a_scatter_keeps_to_its_side_of_a_slab_and_leaves_room_between_its_spots() {
    let world = World::new(blocks(&[FLOOR]), 1.0);
    let scatter = |count| world.nav.scatter(&world.level, &world.agent, Vec3::ZERO, 12.0, 1, count);
    assert!(scatter(300).iter().all(|spot| spot.normal.y > -0.5));
    let spots = scatter(40);
    for (index, spot) in spots.iter().enumerate() {
        assert!(spots[..index].iter().all(|other| other.point.distance(spot.point) >= world.agent.width));
    }
}

#[test]
fn a_scatter_stands_no_upright_body_on_a_plinth_with_its_trunk_in_the_wall() {
    let wall = [FLOOR, ([2.0, 1.5, 0.0], [2.0, 3.0, 8.0]), ([2.0, 0.15, 0.0], [2.2, 0.3, 8.2])];
    let mut world = World::new(blocks(&wall), 1.0);
    (world.agent.max_slope, world.agent.height, world.agent.girth) = (Some(0.8), 1.8, 0.25);
    world.agent.width = 0.01;
    for seed in 0..8 {
        for spot in world.nav.scatter(&world.level, &world.agent, Vec3::ZERO, 3.0, seed, 300) {
            assert_eq!(world.level.nearest(spot.point + Vec3::Y, 0.24), None, "{spot:?}");
        }
    }
}

#[test]
fn picks_go_every_way_within_the_radius() {
    let world = World::new(blocks(&[FLOOR]), 1.0);
    let picks: Vec<_> = (0..100)
        .map(|random| world.nav.pick(&world.level, &world.agent, Vec3::ZERO, 4.0, random).unwrap())
        .collect();
    assert!(
        picks.iter().all(|spot| (0.5..=4.0).contains(&spot.point.length())
            && world.level.nearest(spot.point, 1e-4).is_some())
    );
    assert!((picks.iter().map(|spot| spot.point).sum::<Vec3>() / 100.0).length() < 0.8);
}
