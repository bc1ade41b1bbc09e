//! Spiders among spiders.

use std::sync::Arc;

use glam::{DVec3, Vec3, vec3};
use legwork_actor::{Actor, Crowd, Errand, Report, Scratch, Status, Target, World};
use legwork_gait::{Body, GaitSettings};
use legwork_nav::{BakeSettings, NavVolume, Spot};
use legwork_posture::Solver;
use legwork_surface::{Level, LevelBuilder, PartSettings, Surface};

const LEG: f32 = 0.5;
const FPS: f32 = 30.0;

/// A box's centre and size, and whether it has grip.
type Block = ([f64; 3], [f64; 3], bool);

const FLOOR: Block = ([0.0, -0.1, 0.0], [20.0, 0.2, 20.0], true);

struct Stage {
    level: Level,
    nav: NavVolume,
    body: Arc<Body>,
    actors: Vec<Actor>,
    crowd: Crowd,
    scratch: Scratch,
    /// The actor-frames so far, and those in which a body overlapped another.
    frames: usize,
    overlaps: usize,
}

impl Stage {
    fn new(blocks: &[Block]) -> Self {
        let mut builder = LevelBuilder::new();
        for &(centre, size, grip) in blocks {
            let mut settings = PartSettings::default();
            settings.grip = grip;
            builder.add_box(DVec3::from(centre), DVec3::from(size), settings);
        }
        let (level, mut settings) = (builder.build().unwrap(), BakeSettings::for_leg_length(LEG));
        settings.bounds = Some((vec3(-9.0, -0.05, -9.0), Vec3::splat(9.0)));
        let mut plan = legwork_autorig::BodyPlan::default();
        plan.leg_length = LEG;
        let solver = Solver::new(&legwork_autorig::build_body(&plan).unwrap().rig);
        Self {
            nav: NavVolume::bake(&level, &settings).unwrap(),
            level,
            body: Arc::new(Body::new(Arc::new(solver)).unwrap()),
            actors: Vec::new(),
            crowd: Crowd::default(),
            scratch: Scratch::default(),
            frames: 0,
            overlaps: 0,
        }
    }

    fn add(&mut self, at: Vec3, errand: &Errand) {
        let spot = self.nav.snap(&self.level, &Actor::agent(&self.body, errand), at).unwrap();
        let (world, seed) = (World::new(&self.level, &self.nav), self.actors.len() as u64);
        let (body, gait) = (self.body.clone(), GaitSettings::default());
        self.actors
            .push(Actor::new(body, &gait, errand.clone(), spot, seed, &world, &mut self.scratch).unwrap());
    }

    /// In rows of five, 0.9 m apart.
    fn add_block(&mut self, centre: Vec3, count: u8, errand: &Errand) {
        for index in 0..count {
            let row = f32::from(index / 5) * centre.z.signum();
            self.add(centre + 0.9 * vec3(f32::from(index % 5) - 2.0, 0.0, row), errand);
        }
    }

    fn step(&mut self) {
        let reports: Vec<Report> = self.actors.iter().map(Actor::report).collect();
        self.crowd.update(&reports);
        for (index, actor) in self.actors.iter_mut().enumerate() {
            actor.step_among(
                &World::new(&self.level, &self.nav),
                &self.crowd,
                index,
                FPS.recip(),
                &mut self.scratch,
            );
        }
        let bodies = || reports.iter().filter_map(Report::presence);
        for body in bodies() {
            let touching = bodies().map(|other| body.nearest_points(other));
            let touching =
                touching.filter(|&[a, b]| a.distance(b) < 2.0 * body.core && self.level.cast(a, b).is_none());
            (self.frames, self.overlaps) =
                (self.frames + 1, self.overlaps + usize::from(touching.count() > 1));
        }
    }

    /// Steps until all have arrived, which must be within `seconds`. Returns the share of overlaps.
    #[track_caller]
    fn finish(&mut self, seconds: f32) -> f32 {
        let is_done = |actor: &Actor| actor.status() == Status::Arrived;
        let end = (0..(seconds * FPS) as usize).find(|_| {
            self.step();
            self.actors.iter().all(is_done)
        });
        let late = self.actors.iter().filter(|actor| !is_done(actor));
        let late: Vec<_> = late.map(|actor| (actor.status(), actor.root().position)).collect();
        let share = self.overlaps as f32 / self.frames as f32;
        println!(
            "done in {:?} s, with {:.2}% of overlap",
            end.map(|frame| frame as f32 / FPS),
            100.0 * share
        );
        assert!(late.is_empty(), "{late:.1?}");
        share
    }
}

/// A slippery wall across the floor, this thick, with a way through that one spider fits.
fn doorway(thickness: f64) -> Stage {
    let side = |x: f64| ([x * 5.25, 1.0, 0.0], [9.5, 2.0, thickness], false);
    Stage::new(&[FLOOR, side(-1.0), side(1.0)])
}

#[test]
fn a_ring_changes_sides_on_a_floor_a_wall_and_a_ceiling() {
    let (wall, roof) = (([0.0, 4.0, 0.1], [9.0, 8.0, 0.2], true), ([0.0, 3.1, 0.0], [9.0, 0.2, 9.0], true));
    let places =
        [(FLOOR, Vec3::ZERO, Vec3::Z), (wall, vec3(0.0, 4.0, -0.2), Vec3::Y), (roof, Vec3::Y * 2.8, Vec3::Z)];
    for (block, centre, across) in places {
        let mut stage = Stage::new(&[block]);
        for index in 0..10_u8 {
            let (sin, cos) = libm::sincosf(std::f32::consts::TAU * f32::from(index) / 10.0);
            let out = 3.0 * (Vec3::X * cos + across * sin);
            stage.add(centre + out, &Errand::visit(vec![centre - out], 0.7));
        }
        assert!(stage.finish(35.0) < 0.002);
    }
}

#[test]
fn a_crowd_queues_through_a_door_and_gathers_round_its_goal() {
    let (mut stage, goal) = (doorway(0.3), Vec3::Z * 5.0);
    let mut errand = Errand::visit(vec![goal], 0.7);
    errand.share_searches(Actor::agent(&stage.body, &errand));
    stage.add_block(Vec3::Z * -2.0, 25, &errand);
    assert!(stage.finish(100.0) < 0.01);
    let furthest = stage.actors.iter().map(|actor| actor.root().position.distance(goal)).fold(0.0, f32::max);
    assert!(furthest < 4.4, "{furthest}");
}

#[test]
fn two_crowds_get_through_one_passage_from_both_ends() {
    let mut stage = doorway(2.0);
    for end in [Vec3::Z, Vec3::NEG_Z] {
        stage.add_block(end * 2.5, 5, &Errand::visit(vec![end * -6.0], 0.7));
    }
    assert!(stage.finish(90.0) < 0.02);
}

#[test]
fn those_on_the_two_faces_of_a_thin_floor_walk_as_if_alone() {
    let end = |is_alone: bool| {
        let mut stage = Stage::new(&[([0.0, 3.0, 0.0], [9.0, 0.02, 9.0], true)]);
        stage.add(vec3(-2.0, 3.3, 0.0), &Errand::visit(vec![vec3(2.0, 3.3, 0.0)], 0.7));
        if !is_alone {
            stage.add(vec3(2.0, 2.7, 0.0), &Errand::visit(vec![vec3(-2.0, 2.7, 0.0)], 0.7));
        }
        stage.finish(10.0);
        stage.actors[0].root()
    };
    assert_eq!(end(true), end(false));
}

#[test]
fn a_tiny_budget_delays_wanderers_and_stops_none() {
    let travel = |budget: u32| {
        let mut stage = Stage::new(&[FLOOR]);
        stage.crowd = Crowd::new(budget);
        stage.add_block(Vec3::ZERO, 5, &Errand::wander(2.0, 0.7));
        let mut travel = [0.0; 5];
        for _ in 0..900 {
            let before: Vec<_> = stage.actors.iter().map(Actor::root).collect();
            stage.step();
            (0..5)
                .for_each(|at| travel[at] += stage.actors[at].root().position.distance(before[at].position));
        }
        assert!(travel.iter().all(|&metres| metres > 2.0), "{travel:?}");
        travel.iter().sum::<f32>()
    };
    assert!(travel(5) < 0.7 * travel(Crowd::USUAL_BUDGET));
}

#[test]
fn chasers_ring_one_who_keeps_to_its_times() {
    let mut stage = Stage::new(&[FLOOR]);
    let stops = [
        (vec3(-3.0, 0.0, 0.0), 1.0),
        (vec3(1.0, 0.0, 0.0), 9.0),
        (vec3(1.0, 0.0, 0.0), 12.0),
        (vec3(1.0, 0.0, 3.0), 17.0),
    ];
    let route = Errand::timed(stops);
    stage.add(stops[0].0, &route);
    let target =
        Arc::new(Target::new(Spot::new(stops[0].0, Vec3::Y), Actor::agent(&stage.body, &route), 1.5));
    stage.add_block(Vec3::Z * 4.0, 10, &Errand::chase(target.clone(), 1.0));
    for frame in 1..=900_u16 {
        target.move_to(Spot::new(stage.actors[0].root().position, Vec3::Y), Some(&stage.crowd));
        stage.step();
        for (goal, time) in stops.into_iter().filter(|stop| stop.1 * FPS == f32::from(frame)) {
            let miss = stage.actors[0].root().position.distance(goal);
            assert!(miss < 0.25, "{miss} m from its place at {time} s");
        }
    }
    let gap = |actor: &Actor| actor.root().position.distance(stage.actors[0].root().position);
    let gaps: Vec<_> = stage.actors[1..].iter().map(gap).collect();
    assert!(
        gaps.iter().all(|gap| (1.2..2.8).contains(gap)) && gaps.iter().filter(|&&gap| gap < 1.8).count() >= 5,
        "{gaps:?}"
    );
    let bearing = |actor: &Actor| (actor.root().position - stage.actors[0].root().position).normalize();
    let lopsided = stage.actors[1..].iter().map(bearing).sum::<Vec3>().length() / 10.0;
    assert!(lopsided < 0.5 && stage.overlaps < stage.frames / 100, "{lopsided}");
}

#[test]
fn a_walker_takes_a_new_errand_on_the_way_and_after_it_has_arrived() {
    let mut stage = Stage::new(&[FLOOR]);
    stage.add(Vec3::ZERO, &Errand::visit(vec![Vec3::Z * 6.0], 0.7));
    (0..60).for_each(|_| stage.step());
    for goal in [Vec3::X * 2.0, Vec3::Z * -1.0] {
        let (world, actor) = (World::new(&stage.level, &stage.nav), &mut stage.actors[0]);
        let root = actor.root();
        actor.send(Errand::visit(vec![goal], 0.7), &world, &mut stage.scratch).unwrap();
        assert_eq!((actor.status(), actor.root()), (Status::Moving, root));
        stage.finish(15.0);
        assert!(stage.actors[0].root().position.distance(goal) < 0.3 * LEG);
    }
}
