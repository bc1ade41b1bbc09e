//! Settings, limits and the file.

use glam::{Vec3, vec3};
use legwork_nav::{BakeError, BakeSettings, NavVolume, Outcome, ReadError};

use crate::world::{FLOOR, World, blocks};

fn settings(change: impl Fn(&mut BakeSettings)) -> BakeSettings {
    let mut settings = BakeSettings::default();
    change(&mut settings);
    settings
}

#[test]
fn normals_do_not_cancel_in_a_slot() {
    let world = World::new(blocks(&[FLOOR, ([0.0, 0.65, 0.0], [16.0, 0.2, 16.0])]), 1.0);
    let inside = world
        .nav
        .cells()
        .iter()
        .filter(|cell| cell.position.distance(0.275 * Vec3::Y) < 5.0 && cell.clearance < 0.3);
    assert!(inside.clone().count() > 300);
    assert!(inside.into_iter().all(|cell| cell.normal.dot(-cell.offset.normalize()) > 0.999));
}

#[test]
fn any_spacing_finds_the_way_over_a_block() {
    let mut world =
        World::new(blocks(&[([0.0, -0.1, 0.0], [9.0, 0.2, 9.0]), ([0.0, 1.5, 0.0], [3.0; 3])]), 1.0);
    for spacing in [0.2, 0.4, 1.0, 2.0] {
        world.nav = NavVolume::bake(&world.level, &settings(|settings| settings.spacing = spacing)).unwrap();
        assert_eq!(world.plan(vec3(0.0, 0.0, -3.5), 3.0 * Vec3::Y, &[]).0, Outcome::Complete, "{spacing}");
    }
}

#[test]
fn a_huge_level_is_refused_until_it_is_bounded() {
    let level = blocks(&[([0.0, -0.5, 0.0], [1e4, 1.0, 1e4])]).build().unwrap();
    assert!(matches!(NavVolume::bake(&level, &BakeSettings::default()), Err(BakeError::TooManyCells { .. })));
    let bounded = settings(|settings| settings.bounds = Some((Vec3::splat(-5.0), Vec3::splat(5.0))));
    let nav = NavVolume::bake(&level, &bounded).unwrap();
    assert!(
        nav.cells().len() > 500 && nav.cells().iter().all(|cell| cell.position.abs().max_element() < 5.5)
    );
}

#[test]
fn bad_settings_are_refused() {
    let level = blocks(&[FLOOR]).build().unwrap();
    let error = |change: fn(&mut BakeSettings)| NavVolume::bake(&level, &settings(change)).unwrap_err();
    assert!(matches!(
        error(|settings| settings.spacing = f32::NAN),
        BakeError::BadLength { name: "spacing", .. }
    ));
    assert!(matches!(error(|settings| settings.spacing = 50.0), BakeError::Mismatch { .. }));
    assert!(matches!(
        error(|settings| settings.bounds = Some((Vec3::ONE, Vec3::ZERO))),
        BakeError::BadBounds { .. }
    ));
}

#[test]
fn a_loaded_bake_plans_the_same_and_knows_its_level() {
    let mut world = World::new(blocks(&[FLOOR, ([0.0, 1.0, 0.0], [2.0; 3])]), 1.0);
    let (bytes, expected) = (world.nav.to_bytes(), world.plan(vec3(3.0, 0.0, -4.0), 2.0 * Vec3::Y, &[]));
    world.nav = NavVolume::from_bytes(&bytes).unwrap();
    assert_eq!(world.plan(vec3(3.0, 0.0, -4.0), 2.0 * Vec3::Y, &[]), expected);
    assert!(world.nav.to_bytes() == bytes);

    let moved = blocks(&[FLOOR, ([0.001, 1.0, 0.0], [2.0; 3])]).build().unwrap();
    assert!(world.nav.is_bake_of(&world.level, &BakeSettings::default()));
    assert!(!world.nav.is_bake_of(&moved, &BakeSettings::default()));
    assert!(!world.nav.is_bake_of(&world.level, &settings(|settings| settings.spacing = 0.5)));
}

/// The sample is the default bake of this slab, and is never written again.
#[test]
fn a_file_of_version_1_still_opens_and_plans() {
    let bytes = include_bytes!("slab.nav");
    let mut world = World::new(blocks(&[([0.0; 3], [3.0, 0.4, 3.0])]), 1.0);
    world.nav = NavVolume::from_bytes(bytes).unwrap();
    assert_eq!((&bytes[8..12], world.nav.cells().len()), (&[1, 0, 0, 0][..], 122));
    assert!(world.nav.is_bake_of(&world.level, &BakeSettings::default()));
    let (outcome, path) = world.plan(0.2 * Vec3::Y, -0.2 * Vec3::Y, &[]);
    assert_eq!((outcome, path.points().last().unwrap().up), (Outcome::Complete, Vec3::NEG_Y));
}

#[test]
fn damaged_bytes_are_an_error() {
    let bytes = World::new(blocks(&[([0.0; 3], [0.5; 3])]), 1.0).nav.to_bytes();
    for index in 0..bytes.len() {
        let mut altered = bytes.clone();
        altered[index] ^= 0x40;
        let error = NavVolume::from_bytes(&altered).unwrap_err();
        match index {
            0..8 => assert_eq!(error, ReadError::NotNav),
            8..12 => assert!(matches!(error, ReadError::Version { .. })),
            _ => assert_eq!(error, ReadError::Damaged),
        }
        assert!(NavVolume::from_bytes(&bytes[..index]).is_err());
    }
}

#[test]
fn nonsense_under_a_right_checksum_is_refused_or_harmless() {
    let World { level, nav, agent } = World::new(blocks(&[([0.0; 3], [0.5; 3])]), 1.0);
    let (bytes, mut refused) = (nav.to_bytes(), 0);
    for index in (44..bytes.len() - 32).step_by(3) {
        let mut altered = bytes[..bytes.len() - 32].to_vec();
        altered[index] ^= 0x7F;
        altered.extend(*blake3::hash(&altered).as_bytes());
        match NavVolume::from_bytes(&altered) {
            Ok(mut nav) => {
                let (mut level, mut search, mut path) = (level.clone(), <_>::default(), <_>::default());
                nav.plan(&level, &agent, Vec3::Y, Vec3::NEG_Y, &[], &mut search, &mut path);
                let lid = legwork_surface::Shape::cuboid(Vec3::splat(0.3)).unwrap();
                level.add(&lid, glam::Affine3A::from_translation(Vec3::Y), <_>::default()).unwrap();
                _ = nav.update(&level, usize::MAX);
                nav.plan(&level, &agent, Vec3::Y, Vec3::NEG_Y, &[], &mut search, &mut path);
            }
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 0);
}
