//! Leaps and falls, on small levels and with any number of legs.

use std::f32::consts::FRAC_PI_4;

use glam::{Vec3, vec3};
use legwork_actor::*;
use legwork_nav::{BakeSettings, NavVolume};
use legwork_surface::{Level, LevelBuilder, PartSettings, Surface};

use crate::support::{DT, joints, mover, walk_on};

const GRAVITY: Vec3 = Vec3::new(0.0, -9.81, 0.0);
const GOAL: Vec3 = Vec3::new(0.0, 0.5, 8.0);

/// Boxes, each as its centre and its size, for legs of 1 m.
struct Set(Level, NavVolume);

impl Set {
    fn new(boxes: &[[Vec3; 2]], slippery: &[[Vec3; 2]]) -> Self {
        let (mut level, mut settings) = (LevelBuilder::new(), PartSettings::default());
        for (boxes, grip) in [(boxes, true), (slippery, false)] {
            settings.grip = grip;
            boxes.iter().for_each(|[at, size]| _ = level.add_box(at.as_dvec3(), size.as_dvec3(), settings));
        }
        let level = level.build().unwrap();
        let nav = NavVolume::bake(&level, &BakeSettings::for_leg_length(1.0)).unwrap();
        Self(level, nav)
    }

    fn world(&self) -> World<'_> {
        World::new(&self.0, &self.1)
    }

    fn spawn(&self, mover: &Mover, errand: Errand, at: Vec3) -> Actor {
        let spot = self.1.snap(&self.0, &mover.agent(&errand), at).unwrap();
        Actor::with_mover(mover, errand, spot, 1, &self.world(), &mut Scratch::default()).unwrap()
    }

    /// Steps until `is_done`, and for 20 s at most. No joint may pass through the level meanwhile.
    fn run(&self, actor: &mut Actor, is_done: impl Fn(&Actor) -> bool) -> Vec<Shot> {
        let (mut shots, mut scratch) = (Vec::<Shot>::new(), Scratch::default());
        while shots.len() < 1200 && !is_done(actor) {
            actor.step(&self.world(), DT, &mut scratch);
            let (rig, joints) = (actor.solver().rig(), joints(actor));
            let hips = rig.legs().iter().map(|leg| joints[rig.chains()[leg.chain].joints[0]]);
            let hips = hips.sum::<Vec3>() / rig.legs().len() as f32;
            for &joint in rig.chains().iter().flat_map(|chain| &chain.joints).filter(|_| actor.is_airborne())
            {
                let through = self.0.cast(hips, joints[joint].move_towards(hips, 0.03));
                assert!(through.is_none(), "joint {joint} is in the level in frame {}", shots.len());
            }
            let (feet, up) = (actor.feet().collect(), actor.root().rotation * Vec3::Y);
            shots.push(Shot { hips, up, feet, is_airborne: actor.is_airborne() });
        }
        shots
    }

    fn finish(&self, actor: &mut Actor) -> Vec<Shot> {
        self.run(actor, |actor| actor.status() != Status::Moving)
    }
}

struct Shot {
    hips: Vec3,
    up: Vec3,
    feet: Vec<FootState>,
    is_airborne: bool,
}

fn slab(at: Vec3, [x, z]: [f32; 2]) -> [Vec3; 2] {
    [at - Vec3::Y * 0.2, vec3(x, 0.4, z)]
}

/// Two roofs with a gap of 2 m.
fn roofs() -> [[Vec3; 2]; 2] {
    [slab(Vec3::ZERO, [6.0; 2]), slab(GOAL, [6.0; 2])]
}

fn room() -> [[Vec3; 2]; 2] {
    [slab(Vec3::ZERO, [8.0; 2]), slab(Vec3::Y * 5.4, [8.0; 2])]
}

fn leaping(goal: Vec3, leap: f32) -> Errand {
    let mut errand = Errand::visit(vec![goal], 1.2);
    errand.leap = leap;
    errand
}

fn gait(legs: usize) -> Mover {
    mover(MoverKind::Gait, &walk_on(legs))
}

fn flights(shots: &[Shot]) -> usize {
    shots.windows(2).filter(|pair| pair[1].is_airborne && !pair[0].is_airborne).count()
}

/// One free fall with no foot down, and then a landing on `normal` that the legs give for.
fn assert_is_ballistic(shots: &[Shot], normal: Vec3) {
    let air = shots.iter().position(|shot| shot.is_airborne).unwrap();
    let touch = air + shots[air..].iter().position(|shot| !shot.is_airborne).unwrap();
    assert!(shots[air..touch].iter().flat_map(|shot| &shot.feet).all(|foot| !foot.planted));
    let (middle, half) = ((air + touch) / 2, (touch - air) / 3);
    let pull = shots[middle - half].hips - 2.0 * shots[middle].hips + shots[middle + half].hips;
    let pull = pull / (half as f32 * DT * half as f32 * DT);
    assert!(pull.distance(GRAVITY) < 0.3, "it falls at {pull}");
    assert!(shots[touch].up.dot(normal) > 0.98 && shots[touch + 1].feet.iter().any(|foot| foot.planted));
    let give = shots[touch..touch + 20].iter().map(|shot| (shots[touch].hips - shot.hips).dot(normal));
    assert!(give.fold(0.0, f32::max) > 0.1);
}

fn worst_slide(shots: &[Shot]) -> f32 {
    let slide = |leg: usize| {
        let stances = shots.split(move |shot| !shot.feet[leg].planted);
        stances.flat_map(move |all| {
            all.iter().map(move |it| it.feet[leg].position.distance(all[0].feet[leg].position))
        })
    };
    (0..shots[0].feet.len()).flat_map(slide).fold(0.0, f32::max)
}

#[test]
fn any_legs_and_any_mover_leap_a_gap_and_go_on() {
    let set = Set::new(&roofs(), &[]);
    let on_gaits = [2, 4, 6, 8].map(|legs| (legs, MoverKind::Gait));
    for (legs, kind) in on_gaits.into_iter().chain([(2, MoverKind::Clips), (2, MoverKind::Moves)]) {
        let mut actor = set.spawn(&mover(kind, &walk_on(legs)), leaping(GOAL, 4.5), Vec3::Y * 0.3);
        let shots = set.finish(&mut actor);
        assert_eq!(
            (actor.status(), actor.mover(), flights(&shots)),
            (Status::Arrived, kind, 1),
            "{legs} legs"
        );
        assert_is_ballistic(&shots, Vec3::Y);
        // Clips roll a foot over other points than the one that is measured here.
        assert!(
            kind != MoverKind::Gait || worst_slide(&shots) < 0.005,
            "{legs} legs: {}",
            worst_slide(&shots)
        );
    }
}

#[test]
fn no_leap_is_made_by_default_nor_beyond_its_limit_nor_onto_ice_nor_through_a_wall() {
    let ([near, far], wall) = (roofs(), [vec3(0.0, 0.0, 4.0), vec3(14.0, 14.0, 0.2)]);
    let beyond = slab(vec3(0.0, 0.5, 12.0), [6.0, 2.0]);
    for (set, leap, goal) in [
        (Set::new(&[near, far], &[]), 0.0, GOAL),
        (Set::new(&[near, far], &[]), 1.9, GOAL),
        (Set::new(&[near, beyond], &[far]), 4.5, vec3(0.0, 0.5, 12.0)),
        (Set::new(&[near, far], &[wall]), 4.5, GOAL),
    ] {
        let actor = set.spawn(&gait(6), leaping(goal, leap), Vec3::Y * 0.3);
        assert_eq!(actor.status(), Status::Blocked(Blockage::NoWay(0)), "with a leap of {leap}");
    }
}

#[test]
fn a_leap_is_taken_in_place_of_a_long_walk_and_not_of_a_short_one() {
    for (aside, leaps) in [(2.0, 0), (14.0, 1)] {
        let [near, far] = [0.0, 8.0].map(|z| slab(vec3(6.0, 0.0, z), [18.0, 6.0]));
        let set = Set::new(&[near, far, slab(vec3(aside, 0.0, 4.0), [2.0, 2.0])], &[]);
        let mut errand = leaping(Vec3::Z * 8.0, 4.5);
        errand.max_slope = Some(FRAC_PI_4);
        let mut actor = set.spawn(&gait(4), errand, Vec3::Y * 0.3);
        assert_eq!((flights(&set.finish(&mut actor)), actor.status()), (leaps, Status::Arrived));
    }
}

#[test]
fn a_fence_is_cleared_by_the_whole_body() {
    let set = Set::new(&[slab(Vec3::Z * 2.0, [6.0, 14.0])], &[[vec3(0.0, 0.6, 2.0), vec3(6.0, 1.2, 0.2)]]);
    for legs in [2, 4, 8] {
        let mut errand = leaping(Vec3::Z * 7.0, 6.0);
        errand.max_slope = Some(FRAC_PI_4);
        let mut actor = set.spawn(&gait(legs), errand, vec3(0.0, 0.3, -3.0));
        assert_eq!((flights(&set.finish(&mut actor)), actor.status()), (1, Status::Arrived), "{legs} legs");
    }
}

#[test]
fn a_climber_leaps_to_a_wall_or_a_ceiling_unless_its_slope_forbids() {
    let wall = [vec3(0.0, 3.0, 5.2), vec3(6.0, 5.0, 0.4)];
    let ceiling = slab(Vec3::Y * 3.9, [6.0; 2]);
    for (face, goal, normal) in
        [(wall, vec3(0.0, 4.0, 5.0), Vec3::NEG_Z), (ceiling, vec3(0.0, 3.5, 1.0), Vec3::NEG_Y)]
    {
        let (set, mut errand) = (Set::new(&[roofs()[0], face], &[]), leaping(goal + normal * 0.3, 4.5));
        let mut actor = set.spawn(&gait(8), errand.clone(), Vec3::Y * 0.3);
        assert_is_ballistic(&set.finish(&mut actor), normal);
        assert_eq!(actor.status(), Status::Arrived);
        errand.max_slope = Some(FRAC_PI_4);
        assert_eq!(set.spawn(&gait(8), errand, Vec3::Y * 0.3).status(), Status::Blocked(Blockage::NoWay(0)));
    }
}

#[test]
fn a_body_that_lets_go_of_a_ceiling_lands_on_its_feet_and_obeys_what_it_was_told_in_the_air() {
    let (set, goal, mut scratch) = (Set::new(&room(), &[]), vec3(2.0, 0.0, 2.0), Scratch::default());
    for (legs, kind) in
        [(2, MoverKind::Moves), (4, MoverKind::Clips), (6, MoverKind::Gait), (8, MoverKind::Gait)]
    {
        let routine = walk_on(legs);
        let ceiling = Errand::visit(vec![vec3(0.0, 4.7, 3.0)], 1.0);
        let mut actor = set.spawn(&mover(MoverKind::Gait, &routine), ceiling, vec3(0.0, 4.7, -2.0));
        set.run(&mut actor, |actor| actor.position().z > -1.0);
        actor.let_go(&set.world(), &mut scratch).unwrap();
        let mut shots = set.run(&mut actor, |actor| actor.position().y < 3.9);
        actor.send(Errand::visit(vec![goal], 1.2), &set.world(), &mut scratch).unwrap();
        actor.set_mover(&mover(kind, &routine), &set.world(), &mut scratch).unwrap();
        assert_eq!((actor.status(), actor.is_airborne()), (Status::Moving, true));
        shots.extend(set.finish(&mut actor));
        assert_is_ballistic(&shots, Vec3::Y);
        assert_eq!((actor.status(), actor.mover()), (Status::Arrived, kind));
        assert!(actor.root().position.distance(goal) < 0.5);

        actor.let_go(&set.world(), &mut scratch).unwrap();
        assert!(!actor.is_airborne(), "on the floor there is nothing to let go of");
    }
}

#[test]
fn a_fall_with_nothing_below_says_so_and_ends_with_a_teleport() {
    let (set, mut scratch) = (Set::new(&room()[1..], &[]), Scratch::default());
    let mut actor = set.spawn(&gait(6), Errand::visit(Vec::new(), 0.0), Vec3::Y * 4.7);
    actor.let_go(&set.world(), &mut scratch).unwrap();
    let shots = set.run(&mut actor, |_| false);
    assert_eq!(actor.status(), Status::Blocked(Blockage::Fallen));
    assert!((-100.0..-90.0).contains(&shots[1199].hips.y) && shots[1199].up.y > 0.99);
    actor.teleport(&set.world(), Vec3::Y * 5.6, Vec3::Z, &mut scratch).unwrap();
    assert!(actor.status() == Status::Arrived && actor.planted().all(|planted| planted));
}

#[test]
fn a_crouch_is_given_up_for_an_errand_elsewhere_and_not_for_the_same_again() {
    let (set, mut scratch) = (Set::new(&roofs(), &[]), Scratch::default());
    let mut actor = set.spawn(&gait(6), leaping(GOAL, 4.5), Vec3::Y * 0.3);
    set.run(&mut actor, |actor| actor.walker().is_none());
    let mut recalled = actor.clone();
    recalled.send(leaping(Vec3::ZERO, 4.5), &set.world(), &mut scratch).unwrap();
    assert_eq!((flights(&set.finish(&mut recalled)), recalled.status()), (0, Status::Arrived));
    for _ in 0..60 {
        actor.send(leaping(GOAL, 4.5), &set.world(), &mut scratch).unwrap();
        actor.step(&set.world(), DT, &mut scratch);
    }
    assert!(actor.is_airborne());
}

#[test]
fn a_crowd_of_leapers_all_cross_and_none_lands_on_another() {
    let set = Set::new(&[slab(Vec3::NEG_Z, [12.0, 8.0]), slab(vec3(0.0, 0.5, 11.0), [12.0; 2])], &[]);
    let (mut errand, body) = (leaping(vec3(0.0, 0.5, 13.0), 4.5), gait(6));
    errand.max_slope = Some(FRAC_PI_4);
    let places =
        (0..6_u8).map(|index| vec3(2.5 * f32::from(index % 3) - 2.5, 0.3, -2.5 * f32::from(index / 3)));
    let mut actors: Vec<_> = places.map(|at| set.spawn(&body, errand.clone(), at)).collect();
    let (mut crowd, mut scratch, mut nearest) = (Crowd::default(), Scratch::default(), f32::MAX);
    for _ in 0..1500 {
        crowd.update(&actors.iter().map(Actor::report).collect::<Vec<_>>());
        for (index, actor) in actors.iter_mut().enumerate() {
            actor.step_among(&set.world(), &crowd, index, DT, &mut scratch);
        }
        for (index, leaper) in
            actors.iter().enumerate().filter(|it| it.1.is_airborne() && it.1.velocity().y < 0.0)
        {
            let others = actors.iter().enumerate().filter(|other| other.0 != index);
            nearest =
                others.map(|other| other.1.position().distance(leaper.position())).fold(nearest, f32::min);
        }
    }
    assert!(actors.iter().all(|actor| actor.position().z > 5.0));
    assert!((1.0..5.0).contains(&nearest), "{nearest} m apart");
}
