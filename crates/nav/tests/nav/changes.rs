//! A level whose parts come, go and move.

use glam::{Affine3A, Quat, Vec3, vec3};
use legwork_nav::{Agent, AirError, BakeError, BakeSettings, Beacon, NavVolume, Outcome, Path, Search};
use legwork_surface::{Level, Part, PartSettings, Shape};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::world::{Block, FLOOR, World, blocks};

/// A wall across the floor, with a doorway at x = 0.
const WALLS: [Block; 3] = [FLOOR, ([-4.5, 1.0, 0.0], [7.0, 2.0, 0.3]), ([4.5, 1.0, 0.0], [7.0, 2.0, 0.3])];
const CLEARANCE: f32 = 1.0;

fn add(level: &mut Level, at: Vec3, size: Vec3) -> Part {
    level.add(&Shape::cuboid(size).unwrap(), Affine3A::from_translation(at), PartSettings::default()).unwrap()
}

/// The calls that it takes.
fn catch_up(nav: &mut NavVolume, level: &Level, budget: usize) -> usize {
    (1..10_000).find(|_| nav.update(level, budget).unwrap()).unwrap()
}

fn upright() -> Agent {
    let mut agent = Agent::default();
    (agent.max_slope, agent.height, agent.girth) = (Some(0.8), 1.8, 0.25);
    agent
}

/// All that can be asked of a volume, between each of some points and the next.
fn answers(nav: &NavVolume, level: &Level, points: &[Vec3]) -> Vec<String> {
    let (mut search, mut path, mut answers) = (Search::default(), Path::default(), Vec::new());
    for pair in points.windows(2) {
        for agent in [Agent::default(), upright()] {
            let outcome = nav.plan(level, &agent, pair[0], pair[1], &[], &mut search, &mut path);
            answers.push(format!("{outcome:?} {path:?} {}", search.work()));
            let beacon = Beacon::new(agent, pair[1]);
            let outcome = nav.plan_to_beacon(level, &agent, pair[0], &beacon, &[], &mut search, &mut path);
            answers.push(format!("{outcome:?} {path:?}"));
            let spots =
                (nav.scatter(level, &agent, pair[0], 3.0, 1, 3), nav.pick(level, &agent, pair[0], 5.0, 1));
            answers.push(format!("{spots:?}"));
        }
        let outcome =
            nav.airspace(level, CLEARANCE).unwrap().plan(level, pair[0], pair[1], &mut search, &mut path);
        answers.push(format!("{outcome:?} {path:?}"));
    }
    answers
}

fn point() -> impl Strategy<Value = Vec3> {
    (-8.0..8.0_f32, -0.5..2.5_f32, -8.0..8.0_f32).prop_map(Vec3::from)
}

#[derive(Clone, Debug)]
struct Edit {
    /// Adds, removes, moves a little or moves far.
    kind: u8,
    which: prop::sample::Index,
    size: Vec3,
    placement: Affine3A,
    grip: bool,
    /// Of the one update after it, which may leave the rest for later.
    budget: usize,
}

fn edit() -> impl Strategy<Value = Edit> {
    let size = (0.1..9.0_f32, 0.1..3.0_f32, 0.1..2.0_f32).prop_map(Vec3::from);
    let turn = prop_oneof![Just(Vec3::ZERO), point().prop_map(|turn| 0.2 * turn)];
    let placement = (turn, point())
        .prop_map(|(turn, at)| Affine3A::from_rotation_translation(Quat::from_scaled_axis(turn), at));
    (0..6_u8, any::<prop::sample::Index>(), size, placement, prop::bool::weighted(0.8), 1..6000_usize)
        .prop_map(|(kind, which, size, placement, grip, budget)| Edit {
            kind,
            which,
            size,
            placement,
            grip,
            budget,
        })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: std::env::var("PROPTEST_CASES").ok().and_then(|cases| cases.parse().ok()).unwrap_or(10),
        rng_seed: RngSeed::Fixed(16),
        max_shrink_iters: 40,
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_row_of_edits_gives_the_ways_of_a_fresh_bake(
        edits in prop::collection::vec(edit(), 1..12),
        points in prop::collection::vec(point(), 6),
    ) {
        let (mut level, settings) = (blocks(&WALLS).build().unwrap(), BakeSettings::default());
        let (mut nav, mut parts) = (NavVolume::bake(&level, &settings).unwrap(), Vec::new());
        for Edit { kind, which, size, placement, grip, budget } in edits {
            // So that there are ways and air to be mended, and that a plan in the midst of an update does no harm.
            answers(&nav, &level, &points[..2]);
            match (kind, (!parts.is_empty()).then(|| which.index(parts.len()))) {
                (0, Some(index)) => level.remove(parts.swap_remove(index)).unwrap(),
                (1, Some(index)) => level.place(parts[index], placement).unwrap(),
                (2, Some(index)) => {
                    let now = level.loose_part(parts[index]).unwrap().placement();
                    level.place(parts[index], Affine3A::from_translation(0.05 * size) * now).unwrap();
                }
                _ => {
                    let mut part = PartSettings::default();
                    part.grip = grip;
                    parts.push(level.add(&Shape::cuboid(size).unwrap(), placement, part).unwrap());
                }
            }
            nav.update(&level, budget).unwrap();
        }
        catch_up(&mut nav, &level, 2000);
        // Its tiles are sampled last to first, as other threads might.
        let fresh = NavVolume::bake_on(&level, &settings, &|count, job| (0..count).rev().for_each(job)).unwrap();
        prop_assert!(nav.to_bytes() == fresh.to_bytes(), "the cells or links differ");
        let expected = answers(&fresh, &level, &points);
        for nav in [NavVolume::from_bytes(&nav.to_bytes()).unwrap(), nav] {
            for (index, (found, expected)) in answers(&nav, &level, &points).iter().zip(&expected).enumerate() {
                prop_assert!(found == expected, "answer {index} differs");
            }
        }
    }
}

#[test]
fn a_door_closes_the_way_and_opens_it_again_within_the_budget() {
    let mut world =
        World::new(blocks(&[WALLS[0], WALLS[1], WALLS[2], ([40.0, -0.1, 0.0], [64.0, 0.2, 16.0])]), 1.0);
    add(&mut world.level, vec3(40.0, 1.0, 0.0), vec3(64.0, 2.0, 0.3));
    catch_up(&mut world.nav, &world.level, usize::MAX);
    world.agent = upright();
    let (outcome, through) = world.plan(Vec3::Z * -3.0, Vec3::Z * 3.0, &[]);
    assert_eq!(outcome, Outcome::Complete);

    let (edition, work) = (world.nav.edition(), world.nav.work());
    let door = add(&mut world.level, Vec3::Y, vec3(2.0, 2.0, 0.3));
    let calls = catch_up(&mut world.nav, &world.level, 100) as u64;
    let spent = world.nav.work() - work;
    assert!(spent < work / 4 && calls > spent / 100 / 3, "{spent} of {work} in {calls} calls");
    assert_eq!(world.plan(Vec3::Z * -3.0, Vec3::Z * 3.0, &[]).0, Outcome::Partial);
    let line = Vec::from_iter(through.points().iter().map(|point| point.position));
    assert!(world.nav.has_changed(edition, &line, 0.5));
    assert!(!world.nav.has_changed(edition, &[vec3(-7.0, 0.5, -4.0), vec3(7.0, 0.5, -4.0)], 0.5));
    assert!(!world.nav.has_changed(world.nav.edition(), &line, 0.5));

    world.level.remove(door).unwrap();
    catch_up(&mut world.nav, &world.level, 100);
    assert_eq!(world.plan(Vec3::Z * -3.0, Vec3::Z * 3.0, &[]), (Outcome::Complete, through));
}

#[test]
fn a_ferry_carries_its_cells_and_its_paths_at_no_cost_and_joins_the_quay() {
    let mut world = World::new(blocks(&[([0.0, -0.1, 20.0], [4.0, 0.2, 4.0])]), 1.0);
    let ferry = add(&mut world.level, Vec3::Y * -0.1, vec3(4.0, 0.2, 4.0));
    catch_up(&mut world.nav, &world.level, usize::MAX);
    let (work, (_, mut first)) = (world.nav.work(), world.plan(Vec3::NEG_X, Vec3::X, &[]));
    let sail = |world: &mut World, z: f32| {
        let placement = Affine3A::from_rotation_translation(
            Quat::from_rotation_y(z / 16.0 * std::f32::consts::PI),
            vec3(0.0, -0.1, z),
        );
        world.level.place(ferry, placement).unwrap();
        world.nav.update(&world.level, usize::MAX).unwrap();
    };
    (1..=80).for_each(|step| sail(&mut world, 0.1 * step as f32));
    assert_eq!(world.nav.work(), work);
    let (outcome, across) = world.plan(vec3(0.0, 0.0, 9.0), vec3(0.0, 0.0, 7.0), &[]);
    first.carry(&world.level);
    assert_eq!(outcome, Outcome::Complete);
    for path in [&across, &first] {
        let ends = [0, path.points().len() - 1].map(|index| path.points()[index].surface);
        assert!(ends[0].distance(Vec3::Z * 9.0) < 1e-3 && ends[1].distance(Vec3::Z * 7.0) < 1e-3, "{ends:?}");
    }
    assert_eq!(world.plan(Vec3::Z * 8.0, Vec3::Z * 20.0, &[]).0, Outcome::Partial);

    (81..=160).for_each(|step| sail(&mut world, 0.1 * step as f32));
    catch_up(&mut world.nav, &world.level, usize::MAX);
    assert_eq!(world.plan(Vec3::Z * 16.0, Vec3::Z * 20.0, &[]).0, Outcome::Complete);
}

#[test]
fn a_rebake_is_the_fresh_bake_for_less_work() {
    let level = |at: f64| {
        let parts =
            [([0.0, -0.1, 0.0], [60.0, 0.2, 40.0]), ([at, 1.0, 0.0], [2.0; 3]), ([20.0, 1.0, 9.0], [2.0; 3])];
        blocks(&parts).build().unwrap()
    };
    let settings = BakeSettings::default();
    let (before, fresh) = [0.0, 1.3].map(|at| NavVolume::bake(&level(at), &settings).unwrap()).into();
    let again = before.rebake(&level(1.3)).unwrap();
    assert!(again.to_bytes() == fresh.to_bytes());
    assert!(again.work() < fresh.work() / 5, "{} against {}", again.work(), fresh.work());
    let points = [vec3(-25.0, 0.0, 3.0), vec3(1.0, 2.0, 0.0), vec3(25.0, 0.0, 12.0)];
    assert!(answers(&again, &level(1.3), &points) == answers(&fresh, &level(1.3), &points));
}

#[test]
fn the_bake_of_another_level_is_refused() {
    let (own, other) = (blocks(&WALLS).build().unwrap(), blocks(&WALLS[..2]).build().unwrap());
    let baked = NavVolume::bake(&own, &BakeSettings::default()).unwrap();
    for mut nav in [NavVolume::from_bytes(&baked.to_bytes()).unwrap(), baked] {
        let (agent, mut path) = (Agent::default(), Path::default());
        let outcome = nav.plan(&other, &agent, Vec3::Z, Vec3::NEG_Z, &[], &mut Search::default(), &mut path);
        assert_eq!((outcome, nav.snap(&other, &agent, Vec3::Z)), (Outcome::WrongLevel, None));
        assert_eq!(nav.airspace(&other, 1.0).unwrap_err(), AirError::WrongLevel);
        assert_eq!(nav.update(&other, 1), Err(BakeError::WrongLevel));
        let mut with_door = own.clone();
        add(&mut with_door, Vec3::Y, Vec3::ONE);
        assert!(nav.serves(&with_door));
    }
}

#[test]
fn a_part_that_needs_too_many_cells_is_refused_at_once() {
    let World { mut level, mut nav, .. } = World::new(blocks(&[FLOOR]), 1.0);
    let plain = add(&mut level, Vec3::Y * 9.0, vec3(1e5, 1.0, 1e5));
    assert!(matches!(nav.update(&level, 1), Err(BakeError::TooManyCells { .. })));
    level.remove(plain).unwrap();
    assert_eq!(nav.update(&level, 1), Ok(true));
}

#[test]
fn a_bake_of_version_1_takes_changes() {
    let mut world = World::new(blocks(&[([0.0; 3], [3.0, 0.4, 3.0])]), 1.0);
    world.nav = NavVolume::from_bytes(include_bytes!("slab.nav")).unwrap();
    add(&mut world.level, Vec3::X * 11.5, vec3(20.0, 0.4, 3.0));
    catch_up(&mut world.nav, &world.level, 500);
    let (outcome, path) = world.plan(0.2 * Vec3::Y, vec3(20.0, 0.2, 0.0), &[]);
    assert!(outcome == Outcome::Complete && path.length() > 19.0);
}

#[test]
fn a_stair_is_climbed_straight_wherever_the_borders_of_tiles_cut_it() {
    for (shift, way) in (0..8).flat_map(|shift| [1.0, -1.0].map(|way| (0.11 * f64::from(shift), way))) {
        let step = |step: f64| {
            ([0.0, 0.09 + 0.18 * step, way * (8.0 + shift + 0.15 * step)], [4.0, 0.18, 14.0 - 0.3 * step])
        };
        let steps = (0..40).map(f64::from).map(step).chain([([0.0, -0.1, 0.0], [6.0, 0.2, 32.0])]);
        let mut world = World::new(blocks(&steps.collect::<Vec<_>>()), 1.0);
        world.agent.max_slope = Some(0.8);
        let top = vec3(0.0, 7.2, (way * (14.0 + shift)) as f32);
        let (outcome, path) = world.plan(Vec3::ZERO, top, &[]);
        let is_straight = path.length() < 1.1 * top.length();
        assert!(outcome == Outcome::Complete && is_straight, "{shift} {way}: {outcome:?} {}", path.length());
    }
}
