//! Every order, given to every mover in the middle of another errand, with someone in the way.

use std::sync::Arc;

use glam::{Vec3, vec3};
use legwork_actor::*;
use legwork_motion::Mix;
use legwork_nav::Spot;
use legwork_skeleton::Frame;

use crate::support::{DT, KINDS, YARD, mover, spawn, walk_on, yard};

const SPEED: f32 = 1.2;

/// An actor that is under way, and a bystander on the same kind of mover.
struct Trial {
    kind: MoverKind,
    actors: [Actor; 2],
    crowd: Crowd,
    scratch: Scratch,
    /// Where the first has been since its order, seen from above, frame by frame.
    track: Vec<Vec3>,
}

impl Trial {
    /// Runs `check` on a person and on a four-legged body, with each mover.
    fn each(check: impl Fn(&mut Self)) {
        for (legs, kind) in [2, 4].into_iter().flat_map(|legs| KINDS.map(|kind| (legs, kind))) {
            println!("{legs} legs, {kind:?}");
            let mover = mover(kind, &walk_on(legs));
            let first =
                spawn(&mover, Errand::visit(vec![vec3(-20.0, 0.0, -8.0)], SPEED), vec3(2.0, 0.0, -8.0), 1);
            let bystander = spawn(&mover, Errand::visit(Vec::new(), SPEED), vec3(6.0, 0.0, 0.0), 2);
            let (crowd, scratch, track) = Default::default();
            let mut trial = Self { kind, actors: [first, bystander], crowd, scratch, track };
            trial.run(2.0);
            assert!(trial.actors[0].velocity().length() > 0.8 * SPEED, "it is under way");
            trial.track.clear();
            check(&mut trial);
            assert_eq!(trial.actors[0].mover(), kind);
        }
    }

    fn run(&mut self, seconds: f32) {
        for _ in 0..(seconds / DT).round() as usize {
            self.crowd.update(&self.actors.each_ref().map(Actor::report));
            for (index, actor) in self.actors.iter_mut().enumerate() {
                actor.step_among(&yard(), &self.crowd, index, DT, &mut self.scratch);
            }
            self.track.push(self.place());
            let [own, other] = self.actors.each_ref().map(|actor| *actor.report().presence().unwrap());
            let [near, far] = own.nearest_points(&other);
            assert!(near.distance(far) > own.core + other.core, "it is inside the bystander");
            assert!(self.place().abs().max_element() > 1.1, "it is inside the pillar");
        }
    }

    fn send(&mut self, errand: Errand) {
        self.actors[0].send(errand, &yard(), &mut self.scratch).unwrap();
    }

    fn place(&self) -> Vec3 {
        self.actors[0].position().with_y(0.0)
    }

    fn heading(&self) -> Vec3 {
        (self.actors[0].root().rotation * Vec3::Z).with_y(0.0).normalize()
    }

    fn nearest_to(&self, point: Vec3) -> f32 {
        self.track.iter().map(|place| place.distance(point)).fold(f32::MAX, f32::min)
    }

    #[track_caller]
    fn assert_rests_on(&self, goal: Vec3) {
        assert_eq!(self.actors[0].status(), Status::Arrived, "at {}", self.place());
        assert!(self.place().distance(goal) < 0.2, "it is at {}", self.place());
        assert!(self.actors[0].velocity().length() < 0.01);
        assert!(self.actors[0].planted().all(|planted| planted == (self.kind != MoverKind::Flight)));
    }
}

#[test]
fn it_visits_goals_round_a_pillar_and_a_bystander() {
    Trial::each(|trial| {
        let goals = [vec3(0.0, 0.0, 6.0), vec3(12.0, 0.0, -6.0)];
        trial.send(Errand::visit(goals.to_vec(), SPEED));
        trial.run(40.0);
        assert!(trial.nearest_to(goals[0]) < 1.0);
        trial.assert_rests_on(goals[1]);
    });
}

#[test]
fn it_keeps_to_the_times_of_a_route_and_waits() {
    Trial::each(|trial| {
        let stops =
            [(vec3(-6.0, 0.0, -8.0), 5.0), (vec3(-6.0, 0.0, -8.0), 8.0), (vec3(-6.0, 0.0, 0.0), 15.0)];
        trial.send(Errand::timed(stops));
        trial.run(18.0);
        for (goal, time) in stops {
            let miss = trial.track[(time / DT) as usize].distance(goal);
            assert!(miss < 0.6, "{miss} m from its place at {time} s");
        }
        trial.assert_rests_on(stops[2].0);
    });
}

#[test]
fn it_follows_a_guide_before_it_goes_to_its_goal() {
    Trial::each(|trial| {
        let (curve, goal) =
            ([vec3(-5.0, 2.0, -8.0), vec3(-12.0, 2.0, -2.0), vec3(-8.0, 2.0, 5.0)], vec3(-4.0, 0.0, 5.0));
        let mut errand = Errand::visit(vec![goal], SPEED);
        let agent = mover(trial.kind, &walk_on(2)).agent(&errand);
        let guide = match trial.kind {
            MoverKind::Flight => Guide::in_air(&curve, [0.0; 2], agent),
            _ => Guide::on_ground(&curve, [0.0; 2], agent, &yard()),
        };
        errand.guide = guide.lane(0.0, &yard());
        trial.send(errand);
        trial.run(35.0);
        assert!(trial.nearest_to(curve[1].with_y(0.0)) < 1.8, "{}", trial.nearest_to(curve[1].with_y(0.0)));
        trial.assert_rests_on(goal);
    });
}

#[test]
fn it_wanders_without_stopping() {
    Trial::each(|trial| {
        trial.send(Errand::wander(6.0, SPEED));
        trial.run(30.0);
        let travel: f32 = trial.track.windows(2).map(|step| step[0].distance(step[1])).sum();
        assert!(trial.actors[0].status() == Status::Moving && travel > 0.55 * SPEED * 30.0, "{travel} m");
    });
}

#[test]
fn it_chases_a_target_that_moves_and_ends_facing_it_from_its_distance() {
    Trial::each(|trial| {
        let at = |time: f32| Spot::new(vec3(-2.0 + 0.6 * time.min(10.0), 0.0, 7.0), Vec3::Y);
        let target = Arc::new(Target::new(at(0.0), Default::default(), 2.5));
        trial.send(Errand::chase(target.clone(), SPEED));
        for frame in 0..1800_u16 {
            target.move_to(at(f32::from(frame) * DT), Some(&trial.crowd));
            trial.run(DT);
        }
        let way = at(10.0).point - trial.place();
        assert_eq!(trial.actors[0].status(), Status::Arrived);
        assert!((2.0..3.2).contains(&way.length()) && way.normalize().dot(trial.heading()) > 0.85, "{way}");
    });
}

#[test]
fn it_faces_one_way_while_it_goes_another_and_turns_on_the_spot() {
    Trial::each(|trial| {
        trial.actors[0].set_facing(Facing::Fixed(Vec3::Z));
        trial.run(3.0);
        let before = trial.place();
        trial.run(3.0);
        assert!(trial.heading().z > 0.99 && (before - trial.place()).x > 0.7, "{}", trial.place() - before);

        trial.actors[0].stop(&yard(), &mut trial.scratch);
        trial.actors[0].set_facing(Facing::Fixed(Vec3::X));
        trial.run(4.0);
        assert!(trial.heading().x > 0.99);
    });
}

#[test]
fn it_stops_within_a_stride_and_can_be_sent_on() {
    Trial::each(|trial| {
        let before = trial.place();
        trial.actors[0].stop(&yard(), &mut trial.scratch);
        trial.run(3.0);
        assert!(trial.place().distance(before) < 0.7);
        trial.assert_rests_on(trial.place());

        trial.send(Errand::visit(vec![before + Vec3::X * 2.0], SPEED));
        trial.run(8.0);
        trial.assert_rests_on(before + Vec3::X * 2.0);
    });
}

#[test]
fn it_goes_on_with_its_errand_after_a_teleport() {
    Trial::each(|trial| {
        let place = vec3(-18.0, 0.0, -4.0);
        trial.actors[0].teleport(&yard(), place + Vec3::Y, Vec3::X, &mut trial.scratch).unwrap();
        assert!(trial.place().distance(place) < 0.1 && trial.heading().x > 0.99);
        let refusal = trial.actors[0].teleport(&yard(), Vec3::NAN, Vec3::X, &mut trial.scratch);
        assert_eq!(refusal, Err(MoverError::NowhereToStand));
        trial.run(10.0);
        trial.assert_rests_on(vec3(-20.0, 0.0, -8.0));
    });
}

#[test]
fn any_mover_that_gets_nowhere_gives_up() {
    // The level has a wall that its bake does not know of, so every path leads through that.
    let mut walled = YARD.0.clone();
    let mut slippery = legwork_surface::PartSettings::default();
    slippery.grip = false;
    let wall = legwork_surface::Shape::cuboid(vec3(60.0, 30.0, 0.5)).unwrap();
    walled.add(&wall, glam::Affine3A::from_translation(vec3(0.0, 15.0, -12.0)), slippery).unwrap();
    let mut scratch = Scratch::default();
    for kind in KINDS {
        let errand = Errand::visit(vec![vec3(0.0, 0.0, -20.0)], SPEED);
        let mut actor = spawn(&mover(kind, &walk_on(2)), errand, vec3(0.0, 0.0, -8.0), 1);
        (0..3600).for_each(|_| actor.step(&World::new(&walled, &YARD.1), DT, &mut scratch));
        let place = actor.position();
        assert!(
            matches!(actor.status(), Status::Blocked(_)) && place.z > -12.0,
            "{kind:?}: {:?} at {place}",
            actor.status()
        );
    }
}

#[test]
fn one_that_only_plays_takes_an_errand_and_is_released_to_its_clips_again() {
    let (routine, mut scratch, goal) = (walk_on(2), Scratch::default(), vec3(8.0, 0.0, -8.0));
    let root = Frame::new(vec3(5.0, 0.0, -10.0), glam::Quat::IDENTITY);
    let mut actor = Actor::playing(routine.clone(), root, 0.0, 1, &World::unbaked(&YARD.0), &mut scratch);
    actor.send(Errand::visit(vec![goal], SPEED), &World::unbaked(&YARD.0), &mut scratch).unwrap();
    assert_eq!(actor.status(), Status::Blocked(Blockage::Unbaked));

    actor.send(Errand::visit(vec![goal], SPEED), &yard(), &mut scratch).unwrap();
    (0..480).for_each(|_| actor.step(&yard(), DT, &mut scratch));
    assert!(actor.status() == Status::Arrived && actor.root().position.distance(goal) < 0.2);

    actor.release(&yard(), &mut scratch);
    (0..120).for_each(|_| actor.step(&yard(), DT, &mut scratch));
    assert!(actor.status() == Status::Playing && actor.root().position.distance(goal) > 2.0);

    // Clips that take no steps hold an errand up, and the status says so.
    actor.send(Errand::visit(vec![goal], SPEED), &yard(), &mut scratch).unwrap();
    actor.play(Arc::new(Routine::new(Mix::new(routine.mix.solver().clone(), Vec::new()).unwrap())), 0.0);
    (0..120).for_each(|_| actor.step(&yard(), DT, &mut scratch));
    assert_eq!(actor.status(), Status::Playing);
    actor.play(routine, 0.0);
    (0..600).for_each(|_| actor.step(&yard(), DT, &mut scratch));
    assert!(actor.status() == Status::Arrived && actor.root().position.distance(goal) < 0.2);
}

#[test]
fn a_mover_of_another_rig_is_refused() {
    let mut actor = spawn(&mover(MoverKind::Gait, &walk_on(2)), Errand::wander(3.0, SPEED), Vec3::X * 5.0, 1);
    let refusal = actor.set_mover(&mover(MoverKind::Clips, &walk_on(4)), &yard(), &mut Scratch::default());
    assert_eq!((refusal, actor.mover()), (Err(MoverError::OtherRig), MoverKind::Gait));
}
