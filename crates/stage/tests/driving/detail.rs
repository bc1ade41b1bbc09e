//! Levels of detail: a change of level shows neither as a pop nor as a slide.

use glam::{Affine3A, Vec3};
use legwork_autorig::{BodyPlan, build_body};
use legwork_ragdoll::Physicalize;
use legwork_stage::{
    Detail, Entrance, Event, Member, MoverKind, Order, PartSettings, Shape, Stage, Status, Trip, Way,
};

use crate::{go_to, yard};

const DT: f32 = 1.0 / 60.0;

/// From far above, so that `near` alone decides the level.
fn at_level(level: u32) -> Option<Detail> {
    Some(Detail::new([Vec3::Y * 1000.0], 1500.0 / (1 << level) as f32))
}

fn joints(actor: &Member) -> Vec<Vec3> {
    actor.pose().frames.iter().map(|&joint| (actor.root() * joint).position).collect()
}

/// The worst of a run, in metres.
#[derive(Debug, Default)]
struct Measures {
    /// The furthest that a joint went in a frame, and the most that this changed from one frame to the next.
    step: f32,
    pop: f32,
    /// The same change for the pelvis, in which a frame that was skipped or repeated would show whole.
    lurch: f32,
    /// How far a foot went while it was planted once, at whichever of its heel and ball moved least in each frame.
    slide: f32,
    footfalls: usize,
    /// A bit for each length of step that it had.
    levels: u32,
    end: Vec3,
}

/// Six seconds of the last actor. `direct` is called before each frame, and gives its length.
fn measure(stage: &mut Stage, mut direct: impl FnMut(&mut Stage, u32) -> f32) -> Measures {
    let (mut worst, mut track) = (Measures::default(), Vec::<Vec<Vec3>>::new());
    let mut stances: Vec<Option<(Vec<Vec3>, f32)>> = vec![None; 8];
    for frame in 0..360 {
        let dt = direct(stage, frame);
        stage.step_by(dt);
        let actor = stage.actors().last().unwrap();
        let rig = &actor.character().rig;
        track.push(joints(actor));
        if let [.., a, b, c] = &track[..] {
            worst.lurch =
                worst.lurch.max((a[rig.pelvis()] - 2.0 * b[rig.pelvis()] + c[rig.pelvis()]).length());
            for ((a, b), c) in a.iter().zip(b).zip(c) {
                (worst.step, worst.pop) =
                    (worst.step.max(b.distance(*c)), worst.pop.max((a - 2.0 * b + c).length()));
            }
        }
        for ((leg, stance), &is_planted) in rig.legs().iter().zip(&mut stances).zip(actor.planted()) {
            let ankle = *rig.chains()[leg.chain].joints.last().unwrap();
            let (foot, rest) =
                (actor.root() * actor.pose().frames[ankle], rig.skeleton().rest_position(ankle));
            let sole = leg.foot.sole.into_iter().flatten().chain([leg.foot.contact]);
            let now: Vec<Vec3> = sole.map(|point| foot.transform_point(point - rest).with_y(0.0)).collect();
            let slid = stance.as_ref().map_or(0.0, |(before, slid)| {
                slid + before.iter().zip(&now).map(|(a, b)| a.distance(*b)).fold(f32::MAX, f32::min)
            });
            *stance = is_planted.then_some((now, slid));
            worst.slide = worst.slide.max(if is_planted { slid } else { 0.0 });
        }
        worst.footfalls += stage.events().filter(|(_, event)| matches!(event, Event::Footfall(_))).count();
        (worst.levels, worst.end) = (worst.levels | actor.frames_per_step(), actor.root().position);
    }
    worst
}

/// One who goes straight on, and then round a corner.
fn walking(kind: &str) -> Stage {
    let (mut stage, mut id) = yard("");
    let mover = match kind {
        "free clips" => return stage,
        "steered clips" => MoverKind::Clips,
        "moves" => MoverKind::Moves,
        _ => MoverKind::Gait,
    };
    if kind == "spider" {
        stage.remove(id).unwrap();
        stage.add_character("spider", build_body(&BodyPlan::default()).unwrap()).unwrap();
        id = stage.add(Entrance::new("spider", "spider", Vec3::ZERO)).unwrap();
    }
    stage.order(id, Order::Mover(mover)).unwrap();
    let mut trip = Trip::new(Way::Visit(vec![Vec3::Z * 3.0, Vec3::new(9.0, 0.0, 6.0)]));
    trip.speed = Some(1.0);
    stage.order(id, Order::Go(trip)).unwrap();
    stage
}

#[test]
fn no_mover_pops_or_slides_as_its_level_changes() {
    let runs = ["free clips", "steered clips", "gait", "spider", "moves"].map(|kind| {
        let held = |level| {
            measure(&mut walking(kind), |stage, _| (stage.set_detail(at_level(level)).unwrap(), DT).1)
        };
        // Every level follows every other, at changing moments of the stride, and none at all follows some.
        let changing = measure(&mut walking(kind), |stage, frame| {
            let level = [0, 3, 1, 2, 0, 1, 3, 2, 1, 0, 2, 3][frame as usize / 13 % 12];
            stage.set_detail(at_level(level).filter(|_| level > 0 || frame > 150)).unwrap();
            DT
        });
        let held = [0, 1, 2, 3].map(held);
        println!("{kind}: {changing:?}\n  {held:?}");
        (kind, changing, held)
    });
    for (kind, changing, held) in &runs {
        let (full, worst) = (&held[0], |of: fn(&Measures) -> f32| held.iter().map(of).fold(0.0, f32::max));
        assert_eq!([full.levels, changing.levels], [1, 15], "{kind}");
        // A change of level is no rougher than a level that is held. A swinging foot may hurry a little, where one
        // skipped frame would double its step.
        assert!(changing.step < 1.3 * worst(|it| it.step), "{kind}");
        assert!(changing.pop < 1.15 * worst(|it| it.pop), "{kind}");
        assert!(changing.lurch < 1.15 * worst(|it| it.lurch), "{kind}");
        for run in held.iter().chain([changing]) {
            assert!(run.slide < 0.003, "{kind}");
            assert!(run.footfalls.abs_diff(full.footfalls) <= 1, "{kind}");
            // It may take a corner its own way.
            assert!(run.end.distance(full.end) < 0.7, "{kind}");
        }
    }
}

#[test]
fn uneven_frames_lose_no_time_and_no_footfall() {
    let uneven = |frame: u32| DT * [0.7, 1.0, 1.4, 0.9, 1.1][frame as usize % 5];
    let full = measure(&mut walking("free clips"), |_, frame| uneven(frame));
    let coarse = measure(&mut walking("free clips"), |stage, frame| {
        stage.set_detail(at_level(3).filter(|_| frame < 340)).unwrap();
        uneven(frame)
    });
    assert!(
        coarse.end.distance(full.end) < 1e-3 && coarse.footfalls == full.footfalls,
        "{coarse:?} {full:?}"
    );
}

#[test]
fn near_actors_keep_every_bit() {
    let digests = [None, at_level(0)].map(|detail| {
        let mut stage = walking("gait");
        stage.set_detail(detail).unwrap();
        (0..60).for_each(|_| stage.step_by(DT));
        stage.digest()
    });
    assert_eq!(digests[0], digests[1]);
}

#[test]
fn a_budget_is_met_and_goes_to_the_nearest() {
    let (mut stage, _) = yard("count = 64\nspread = 8");
    let mut detail = Detail::new([Vec3::X * 10.0], f32::INFINITY);
    detail.budget = Some(24);
    stage.set_detail(Some(detail)).unwrap();
    (0..24).for_each(|_| stage.step_by(DT));
    let mut actors: Vec<&Member> = stage.actors().iter().collect();
    let steps: f32 = actors.iter().map(|actor| 1.0 / actor.frames_per_step() as f32).sum();
    assert!((22.0..25.0).contains(&steps), "{steps}");
    actors.sort_by(|a, b| a.hips().distance(Vec3::X * 10.0).total_cmp(&b.hips().distance(Vec3::X * 10.0)));
    assert!(actors[0].frames_per_step() < actors[63].frames_per_step());
}

#[test]
fn a_distant_crowd_still_gets_its_turns_to_search_and_arrives() {
    let (mut stage, _) = yard("count = 20\nspread = 5");
    stage.set_detail(at_level(3)).unwrap();
    (0..11).for_each(|_| stage.step_by(DT));
    let goals: Vec<_> =
        stage.actors().iter().map(|it| (it.id(), it.root().position + Vec3::Z * 4.0)).collect();
    goals.iter().for_each(|&(id, goal)| stage.order(id, go_to(goal)).unwrap());
    (0..600).for_each(|_| stage.step_by(DT));
    assert!(stage.actors().iter().all(|it| it.status() == Status::Arrived && it.frames_per_step() == 8));
}

#[test]
fn a_teleport_shows_at_once_and_a_fall_starts_from_what_showed() {
    let mut stage = walking("gait");
    let id = stage.actors()[0].id();
    stage.set_detail(at_level(3)).unwrap();
    let run = measure(&mut stage, |stage, frame| {
        if frame == 122 {
            stage.order(id, Order::GoLimp(Physicalize::default())).unwrap();
        }
        DT
    });
    assert!(run.step < 0.12 && stage.actors()[0].status() == Status::Limp, "{run:?}");
    for x in [5.0, -5.0] {
        stage.order(id, Order::Teleport { point: Vec3::X * x, heading: None }).unwrap();
        stage.step_by(DT);
        assert!(stage.actors()[0].root().position.distance(Vec3::X * x) < 0.2);
        (0..10).for_each(|_| stage.step_by(DT));
    }
}

#[test]
fn one_who_stands_on_a_loose_part_takes_every_frame() {
    let (mut stage, id) = yard("");
    let (deck, at) =
        (Shape::cuboid(Vec3::new(6.0, 0.2, 6.0)).unwrap(), Affine3A::from_translation(Vec3::Y * 0.1));
    stage.add_part(&deck, at, PartSettings::default()).unwrap();
    stage.set_detail(at_level(3)).unwrap();
    let levels = [60, 240].map(|frames| {
        (0..frames).for_each(|_| stage.step_by(DT));
        stage.actor(id).unwrap().frames_per_step()
    });
    assert_eq!(levels, [1, 8]);
}

#[test]
fn bad_detail_is_refused() {
    let (mut stage, _) = yard("");
    for (detail, cause) in [
        (Detail::new([], f32::NAN), "`near`"),
        (Detail::new([], -1.0), "`near`"),
        (Detail::new([Vec3::ZERO, Vec3::NAN], 1.0), "viewpoint 1"),
        (Detail::new([Vec3::ZERO; 65], 1.0), "limit of 64"),
    ] {
        assert!(stage.set_detail(Some(detail)).unwrap_err().to_string().contains(cause));
    }
}
