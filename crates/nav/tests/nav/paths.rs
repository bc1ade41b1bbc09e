//! Paths over small levels. `World::plan` checks on each that it is clear of the level and turns smoothly.

use glam::{DAffine3, DVec3, Vec3, vec3};
use legwork_nav::{Beacon, Exclusion, Outcome, Path, Search, Spot};
use legwork_surface::{LevelBuilder, PartSettings};

use crate::world::{Block, FLOOR, World, blocks, tilt};

const SOUTH: Vec3 = vec3(0.0, 0.0, -5.0);
const NORTH: Vec3 = vec3(0.0, 0.0, 5.0);
const BLOCK: Block = ([0.0, 1.5, 0.0], [4.0, 3.0, 4.0]);

fn most(path: &Path, measure: impl Fn(Vec3) -> f32) -> f32 {
    path.points().iter().map(|point| measure(point.position)).fold(f32::MIN, f32::max)
}

fn complete(world: &World, from: Vec3, to: Vec3) -> Path {
    let (outcome, path) = world.plan(from, to, &[]);
    assert_eq!(outcome, Outcome::Complete);
    path
}

#[test]
fn an_open_floor_gives_one_line_from_start_to_goal() {
    let (from, to) = (vec3(-3.1, 0.0, -4.2), vec3(2.3, 0.0, 3.7));
    let path = complete(&World::new(blocks(&[FLOOR]), 1.0), from, to + Vec3::Y);
    let [first, last] = path.points() else { panic!("{path:?}") };
    assert!(
        first.position.abs_diff_eq(from.with_y(0.45), 1e-5)
            && last.position.abs_diff_eq(to.with_y(0.45), 1e-5)
    );
}

#[test]
fn an_open_floor_is_crossed_straight_however_high_the_body_is_carried() {
    let mut world = World::new(blocks(&[FLOOR]), 1.0);
    let mut random = fastrand::Rng::with_seed(1);
    for preferred in [0.25, 0.45, 0.8] {
        world.agent.preferred = preferred;
        for _ in 0..200 {
            let [from, to] = [(); 2].map(|()| vec3(random.f32() - 0.5, 0.0, random.f32() - 0.5) * 12.0);
            let side = (to - from).normalize().cross(Vec3::Y);
            let drift = most(&complete(&world, from, to), |at| (at - from).dot(side).abs());
            assert!(drift < 0.01, "{drift} aside from {from} to {to} at a height of {preferred}");
        }
    }
}

#[test]
fn a_path_to_where_it_starts_is_one_point() {
    assert_eq!(complete(&World::new(blocks(&[FLOOR]), 1.0), SOUTH, SOUTH).points().len(), 1);
}

#[test]
fn a_thin_wall_is_climbed_at_any_scale() {
    for scale in [0.05_f32, 1.0, 20.0] {
        let scaled = |values: [f64; 3]| values.map(|value| value * f64::from(scale));
        let parts = [FLOOR, ([0.0, 1.0, 0.0], [16.0, 2.0, 0.02])]
            .map(|(centre, size)| (scaled(centre), scaled(size)));
        let path = complete(&World::new(blocks(&parts), scale), 0.4 * SOUTH * scale, 0.4 * NORTH * scale);
        assert!((most(&path, |at| at.y) / scale - 2.45).abs() < 0.05, "{scale}");
        assert!(most(&path, |at| at.x.abs()) / scale < 0.6, "{scale}");
    }
}

#[test]
fn a_slot_is_crawled_upright_and_midway_unless_too_low() {
    let roofed = |slot: f64| World::new(blocks(&[FLOOR, ([0.0, slot + 4.0, 0.0], [16.0, 8.0, 4.0])]), 1.0);
    let path = complete(&roofed(0.55), SOUTH, NORTH);
    assert!(tilt(&path) < 5.0 && path.length() < 10.5);
    let lowest = path.points().iter().min_by(|a, b| a.position.y.total_cmp(&b.position.y)).unwrap();
    assert!((lowest.position.y - 0.275).abs() < 0.02 && (lowest.headroom - 0.55).abs() < 0.02);
    assert!(complete(&roofed(0.35), SOUTH, NORTH).length() > 14.0);

    let (_, onward) = roofed(0.55).plan(Spot::new(vec3(0.0, 0.3, 0.0), Vec3::Y), NORTH, &[]);
    assert!(tilt(&onward) < 5.0, "a walker nearer the roof than the floor is still on the floor");
}

#[test]
fn a_gap_is_crossed_only_within_a_stride() {
    for (gap, stride, expected) in [
        (0.3, 0.7, Outcome::Complete),
        (0.6, 0.7, Outcome::Complete),
        (0.7, 0.45, Outcome::Partial),
        (1.2, 0.7, Outcome::Partial),
    ] {
        let slabs = [-1.0, 1.0].map(|side| ([0.0, -0.2, side * (4.0 + gap / 2.0)], [6.0, 0.4, 8.0]));
        let mut world = World::new(blocks(&slabs), 1.0);
        world.agent.stride = stride;
        assert_eq!(world.plan(SOUTH, NORTH, &[]).0, expected, "{gap}");
    }
}

#[test]
fn a_floating_goal_gives_a_path_to_below_it() {
    let world = World::new(blocks(&[FLOOR, ([0.0, 4.0, 3.0], [3.0, 0.4, 3.0])]), 1.0);
    let (outcome, path) = world.plan(SOUTH, vec3(0.0, 5.0, 3.0), &[]);
    assert_eq!(outcome, Outcome::Partial);
    assert!(path.points().last().unwrap().surface.distance(3.0 * Vec3::Z) < 1.0);
}

#[test]
fn seams_between_boxes_are_closed() {
    let touching = [FLOOR, ([-4.0, 1.0, 0.0], [8.0, 2.0, 3.0]), ([4.0, 1.0, 0.0], [8.0, 2.0, 3.0])];
    let overlapping = [FLOOR, ([-3.5, 0.5, 0.0], [9.0, 3.0, 3.0]), ([3.5, 0.5, 0.0], [9.0, 3.0, 3.0])];
    for parts in [touching, overlapping] {
        assert!(most(&complete(&World::new(blocks(&parts), 1.0), SOUTH, NORTH), |at| at.y) > 2.4);
    }
}

#[test]
fn max_slope_takes_stairs_but_no_wall() {
    let ground_walker = |parts: &[Block]| {
        let mut world = World::new(blocks(parts), 1.0);
        (world.agent.max_slope, world.agent.preferred) = (Some(45_f32.to_radians()), 0.8);
        world
    };
    let steps = (0..8)
        .map(f64::from)
        .map(|step| ([0.0, 0.09 + 0.18 * step, 3.0 + 0.15 * step], [6.0, 0.18, 8.0 - 0.3 * step]));
    let path = complete(&ground_walker(&steps.chain([FLOOR]).collect::<Vec<_>>()), SOUTH, NORTH.with_y(1.44));
    assert!(path.length() < 11.0 && tilt(&path) < 45.0);

    for height in [0.8, 3.0] {
        let world = ground_walker(&[FLOOR, ([0.0, height / 2.0, 0.0], [4.0, height, 4.0])]);
        assert_eq!(world.plan(SOUTH, Vec3::Y * height as f32, &[]).0, Outcome::Partial, "{height}");
    }
}

#[test]
fn dear_and_gripless_parts_are_walked_round() {
    for (grip, cost, goes_round) in [(true, 1.0, false), (true, 10.0, true), (false, 1.0, true)] {
        let (mut builder, mut settings) = (blocks(&[FLOOR]), PartSettings::default());
        (settings.grip, settings.cost) = (grip, cost);
        builder.add_box(DVec3::ZERO, DVec3::new(4.0, 0.02, 4.0), settings);
        let path = complete(&World::new(builder, 1.0), SOUTH, NORTH);
        assert_eq!(most(&path, |at| at.x.abs()) > 1.9, goes_round, "{grip} {cost}");
    }
}

#[test]
fn a_bridge_is_preferred_and_a_wire_will_do() {
    let mut parts = vec![([3.0, -0.2, -5.5], [14.0, 0.4, 5.0]), ([3.0, -0.2, 5.5], [14.0, 0.4, 5.0])];
    parts.push(([0.0, -0.005, 0.0], [0.01, 0.01, 6.0]));
    assert!(complete(&World::new(blocks(&parts), 1.0), SOUTH, NORTH).length() < 11.0);
    parts.push(([8.0, -0.2, 0.0], [3.0, 0.4, 6.0]));
    assert!(most(&complete(&World::new(blocks(&parts), 1.0), SOUTH, NORTH), |at| at.x) > 7.0);
}

#[test]
fn side_walls_are_given_room_and_corners_crossed_squarely() {
    let world = World::new(blocks(&[FLOOR, ([0.0, 3.0, 0.0], [4.0, 6.0, 12.0])]), 1.0);
    let beside = complete(&world, SOUTH.with_x(2.5), NORTH.with_x(2.5));
    assert!(most(&beside, |at| at.x) > 2.9 && tilt(&beside) < 1.0);

    let across = complete(&world, vec3(5.0, 0.0, -4.0), vec3(2.0, 3.0, 4.0));
    let corner = across.points().windows(2).find(|pair| pair[1].up.x > pair[1].up.y).unwrap();
    assert!((corner[1].position - corner[0].position).normalize().z < 0.6, "{corner:?}");
}

#[test]
fn exclusions_are_avoided_left_or_given_up_on() {
    let world = World::new(blocks(&[([0.0, -0.1, 0.0], [30.0, 0.2, 30.0])]), 1.0);
    for radius in [1.0, 9.0] {
        let (outcome, path) = world.plan(2.0 * SOUTH, 2.0 * NORTH, &[Exclusion::new(Vec3::ZERO, radius)]);
        assert_eq!(outcome, Outcome::Complete);
        assert!(-most(&path, |at| -at.length()) > radius - 0.3);
    }
    assert_eq!(world.plan(SOUTH, NORTH, &[Exclusion::new(SOUTH, 2.0)]).0, Outcome::Complete);
    assert_eq!(world.plan(SOUTH, NORTH, &[Exclusion::new(NORTH, 2.0)]).0, Outcome::Partial);
}

#[test]
fn a_far_level_and_a_stray_triangle_change_neither_path_nor_memory() {
    let goal = vec3(1.0, 3.0, 0.5);
    let near = World::new(blocks(&[FLOOR, BLOCK]), 1.0);
    let (shift, mut builder) = (DVec3::new(1e5 + 0.3, 0.0, -1e5), LevelBuilder::new());
    for (centre, size) in [FLOOR, BLOCK] {
        builder.add_box(shift + DVec3::from(centre), size.into(), PartSettings::default());
    }
    builder.add_mesh(
        &DVec3::AXES.map(|corner| shift + corner + 2000.0),
        &[[0, 1, 2]],
        PartSettings::default(),
    );
    let far = World::new(builder, 1.0);
    assert!(far.nav.cells().len() < near.nav.cells().len() * 21 / 20);

    let shift = (shift - far.level.origin()).as_vec3();
    let (expected, found) = (complete(&near, SOUTH, goal), complete(&far, SOUTH + shift, goal + shift));
    assert!((expected.length() - found.length()).abs() < 0.02);
    assert!((most(&expected, |at| at.x) - most(&found, |at| at.x - shift.x)).abs() < 0.02);
}

#[test]
fn random_paths_through_a_jumble_are_sound_whatever_the_search_did_before() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut within = |low: f64, high: f64| low + (high - low) * random.f64();
    let mut parts = vec![FLOOR];
    parts.extend((0..25).map(|_| {
        ([within(-6.0, 6.0), within(0.0, 2.0), within(-6.0, 6.0)], [(); 3].map(|()| within(0.02, 3.0)))
    }));
    let world = World::new(blocks(&parts), 1.0);
    let spots = world.nav.scatter(&world.level, &world.agent, vec3(7.5, 0.0, 7.5), 99.0, 1, 150);
    let (mut search, mut reused) = (Search::default(), Path::default());
    for pair in spots.windows(2) {
        let (outcome, path) = world.plan(pair[0], pair[1], &[]);
        assert_eq!(outcome, Outcome::Complete);
        assert!(path.points().last().unwrap().surface.distance(pair[1].point) < 0.02);
        world.nav.plan(&world.level, &world.agent, pair[0], pair[1], &[], &mut search, &mut reused);
        assert_eq!(path, reused);
    }
}

#[test]
fn hopeless_requests_say_so() {
    assert_eq!(
        World::new(LevelBuilder::new(), 1.0).plan(SOUTH, NORTH, &[]),
        (Outcome::NoWay, Path::default())
    );
    let mut world = World::new(blocks(&[FLOOR]), 1.0);
    assert_eq!(world.plan(SOUTH, Vec3::NAN, &[]).0, Outcome::BadRequest);
    world.agent.preferred = f32::NAN;
    assert_eq!(world.plan(SOUTH, NORTH, &[]).0, Outcome::BadRequest);
}

#[test]
fn a_thin_wall_across_a_room_is_crossed_directly_however_the_room_is_turned() {
    let room: [Block; 7] = [
        ([0.0, -0.1, 0.0], [12.4, 0.2, 10.4]),
        ([0.0, 7.1, 0.0], [12.4, 0.2, 10.4]),
        ([-6.1, 3.5, 0.0], [0.2, 7.0, 10.0]),
        ([6.1, 3.5, 0.0], [0.2, 7.0, 10.0]),
        ([0.0, 3.5, -5.1], [12.4, 7.0, 0.2]),
        ([0.0, 3.5, 5.1], [12.4, 7.0, 0.2]),
        ([0.0, 1.5, 0.0], [12.0, 3.0, 0.02]),
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for variant in 0..24 {
        let sizes = DVec3::from([(); 3].map(|()| 0.9 + 0.2 * random.f64()));
        let place = DAffine3::from_rotation_y(7.0 * random.f64()) * DAffine3::from_scale(sizes);
        let mut builder = LevelBuilder::new();
        for (centre, size) in room {
            let block = DAffine3::from_translation(centre.into()) * DAffine3::from_scale(size.into());
            builder.add_cube(place * block, PartSettings::default());
        }
        let mut world = World::new(builder, 1.0);
        let [from, to] = [-2.5, 2.0].map(|z| place.transform_point3(DVec3::Z * z).as_vec3());
        let shortest = (4.5 * sizes.z + 6.0 * sizes.y) as f32;
        for (preferred, width) in [(0.3, 0.8), (0.45, 1.5), (0.6, 2.0)] {
            (world.agent.preferred, world.agent.width) = (preferred, width);
            let length = complete(&world, from, to).length();
            assert!(length < 1.1 * shortest, "{length} m in variant {variant}, {width} m wide");
        }
    }
}

#[test]
fn a_beacon_gives_all_their_ways_for_less_work_whoever_asks_first() {
    let world = World::new(blocks(&[FLOOR, BLOCK]), 1.0);
    let starts = world.nav.scatter(&world.level, &world.agent, SOUTH, 6.0, 1, 60);
    let ask = |beacon: &Beacon, from: &Spot, avoid: &[Exclusion], search: &mut Search| {
        let mut path = Path::default();
        let outcome =
            world.nav.plan_to_beacon(&world.level, &world.agent, *from, beacon, avoid, search, &mut path);
        assert_eq!((outcome, world.fault(&path)), (Outcome::Complete, None));
        path
    };
    let [mut forwards, mut backwards, mut alone] = [(); 3].map(|()| Search::default());
    let beacon = Beacon::new(world.agent, NORTH);
    let paths: Vec<_> = starts.iter().map(|from| ask(&beacon, from, &[], &mut forwards)).collect();
    beacon.move_to(SOUTH);
    assert!(ask(&beacon, &starts[0], &[], &mut Search::default()).length() < 7.0);
    beacon.move_to(NORTH);
    for (from, path) in starts.iter().zip(&paths).rev() {
        assert_eq!(ask(&beacon, from, &[], &mut backwards), *path);
        let mut own = Path::default();
        world.nav.plan(&world.level, &world.agent, *from, NORTH, &[], &mut alone, &mut own);
        assert!(path.length() < 1.3 * own.length());
    }
    assert!(forwards.work() == backwards.work() && forwards.work() < alone.work());

    let centre = paths[0].points()[paths[0].points().len() / 2].position;
    let detour = ask(&beacon, &starts[0], &[Exclusion::new(centre, 1.0)], &mut alone);
    assert!(detour.points().iter().all(|point| point.position.distance(centre) > 0.7));
}

#[test]
fn a_gap_of_one_cell_between_exclusions_is_found_wherever_it_lies() {
    let world = World::new(blocks(&[([0.0, -0.1, 0.0], [30.0, 0.2, 30.0])]), 1.0);
    for shift in (0..8).map(|step| 0.3 * step as f32) {
        let balls = [-3.4, 3.4].map(|x| Exclusion::new(vec3(shift + x, 0.45, 0.0), 3.0));
        let (outcome, path) = world.plan(SOUTH, NORTH, &balls);
        assert!(outcome == Outcome::Complete && path.length() < 12.0, "{} m at {shift}", path.length());
    }
}

#[test]
fn a_path_out_of_a_small_pit_does_not_begin_on_its_rim() {
    let rim =
        [(-3.0, 0.0), (3.0, 0.0), (0.0, -3.0), (0.0, 3.0)].map(|(x, z)| ([x, 0.35, z], [4.4, 0.7, 4.4]));
    let mut world = World::new(blocks(&[&[FLOOR], &rim[..]].concat()), 1.0);
    (world.agent.max_slope, world.agent.step) = (Some(45_f32.to_radians()), Some(0.3));
    for start in [Vec3::ZERO, vec3(0.5, 0.0, 0.0), vec3(0.5, 0.0, 0.5)] {
        let (outcome, _) = world.plan(Spot::new(start, Vec3::Y), vec3(3.0, 0.7, 0.0), &[]);
        assert_ne!(outcome, Outcome::Complete, "{start}");
    }
}
