//! Whole bodies that fall.

use std::path::Path;

use glam::{Quat, Vec3};
use legwork_autorig::{Character, Hints, find_rig};
use legwork_formats::{Disk, load_model};
use legwork_model::Model;
use legwork_ragdoll::{Physicalize, Physics, Placed};
use legwork_skeleton::{BodyPart, Frame, PartShape, Pose, Rig};

use crate::stage::*;

/// Every frame until it is at rest, for at most 5 s.
fn fall(body: &Body, root: Frame) -> (Vec<Pose>, bool) {
    let (level, mut physics) = (floor(), Physics::new(GRAVITY));
    let id = body.add(&mut physics, root, &Physicalize::default());
    let mut film = Vec::new();
    while film.len() < 300 && !physics.is_at_rest(id) {
        physics.step(&level, FRAME);
        film.push(body.pose(&physics, id));
    }
    (film, physics.is_at_rest(id))
}

/// Drops each body from 3 leg lengths: upright, askew and tilted.
fn check_drops(bodies: impl IntoIterator<Item = (&'static str, Body)>) {
    let mut failures = Vec::new();
    for (name, body) in bodies {
        for (way, turn) in [
            ("upright", Vec3::ZERO),
            ("askew", Vec3::new(0.5, 0.3, 2.0)),
            ("tilted", Vec3::new(-0.6, 1.0, 0.3)),
        ] {
            let pelvis = body.pelvis(&body.rest());
            let turn = Quat::from_scaled_axis(turn);
            let (film, rests) =
                fall(&body, Frame::new(Vec3::Y * 3.0 * body.leg + pelvis - turn * pelvis, turn));
            let worst = |measure: fn(&Body, &Pose) -> f32| {
                film.iter().map(|pose| measure(&body, pose)).fold(f32::MIN, f32::max)
            };
            let (parted, beyond, sunk) =
                (worst(Body::parting), worst(Body::beyond_limits), worst(Body::sunk));
            let lying = body.sunk(&film[film.len() - 1]);
            let line = format!(
                "{name} {way}: at rest {rests} after {:.2} s, parted {:.2}%, {beyond:.1} degrees beyond limits, \
                 skin {:.1}% deep, and {:.1}% at the end",
                film.len() as f32 * FRAME,
                parted * 100.0,
                sunk * 100.0,
                lying * 100.0,
            );
            println!("{line}");
            if !(rests && parted < 0.02 && beyond < 5.0 && sunk < 0.03 && lying.abs() < 0.02) {
                failures.push(line);
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn built_bodies_come_to_rest_in_one_piece() {
    check_drops([
        ("spider", Body::built(8, 0, 1.0)),
        ("person", Body::built(2, 2, 0.9)),
        ("dog", Body::built(4, 0, 0.5)),
        ("ant", Body::built(6, 0, 0.05)),
    ]);
}

#[test]
fn the_smallest_bodies_come_to_rest_too() {
    check_drops([
        ("toy", Body::built(2, 2, 0.01)),
        ("mite", Body::built(8, 0, 0.003)),
        ("speck", Body::built(2, 2, 0.001)),
    ]);
}

#[test]
fn a_person_falls_as_usual_in_a_world_that_a_toy_was_first_in() {
    let (toy, person, level) = (Body::built(2, 2, 0.05), Body::built(2, 2, 0.9), floor());
    let mut physics = Physics::new(GRAVITY);
    toy.add(&mut physics, Frame::new(Vec3::X * 5.0, Quat::IDENTITY), &Physicalize::default());
    let id = person.add(&mut physics, lifted(1.0), &Physicalize::default());
    (0..18).for_each(|_| physics.step(&level, FRAME));
    let (alone, _) = fall(&person, lifted(1.0));
    assert!(gap(&person.pose(&physics, id), &alone[17]) < 0.02);
    (0..240).for_each(|_| physics.step(&level, FRAME));
    assert!(physics.is_at_rest(id) && person.pelvis(&person.pose(&physics, id)).y < 0.4);
}

#[test]
#[ignore = "needs ../shared/data"]
fn real_characters_come_to_rest_in_one_piece() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data/characters");
    check_drops(["kaykit_knight", "horse", "spider", "spider_m2m", "ue_named_male"].map(|name| {
        let model = load_model(folder.join(format!("{name}.glb")), &Disk).unwrap().value;
        (name, Body::new(find_rig(model, &Hints::default()).unwrap()))
    }));
}

#[test]
fn a_body_that_stands_still_collapses() {
    for (legs, arms) in [(2, 2), (4, 0), (8, 0)] {
        let body = Body::built(legs, arms, 1.0);
        let (film, rests) = fall(&body, Frame::IDENTITY);
        let height = body.pelvis(&film[film.len() - 1]).y;
        assert!(
            rests && height < 0.5 * body.pelvis(&body.rest()).y,
            "on {legs} legs the pelvis stays {height} m high"
        );
    }
}

#[test]
fn a_giant_is_down_before_it_rests() {
    let (body, level, mut physics) = (Body::built(2, 2, 60.0), floor(), Physics::new(GRAVITY));
    let id = body.add(&mut physics, Frame::IDENTITY, &Physicalize::default());
    let rests = (0..60).any(|_| {
        physics.step(&level, 0.5);
        physics.is_at_rest(id)
    });
    let highest = body.pose(&physics, id).frames.iter().map(|frame| frame.position.y).fold(0.0, f32::max);
    assert!(rests && highest < 0.8 * body.leg, "at rest {rests}, and {highest} m high");
}

#[test]
fn equal_drops_give_equal_bits() {
    let body = Body::built(4, 0, 1.0);
    assert_eq!(fall(&body, lifted(1.0)), fall(&body, lifted(1.0)));
}

#[test]
fn knees_fold_backwards_and_never_forwards() {
    let body = Body::built(2, 2, 1.0);
    let rig = &body.character.rig;
    let (film, _) = fall(&body, lifted(1.0));
    let bends = film.iter().flat_map(|pose| {
        rig.legs().iter().map(|leg| {
            let [hip, knee, ankle] = [0, 1, 2].map(|at| pose.frames[rig.chains()[leg.chain].joints[at]]);
            let thigh = (knee.position - hip.position).normalize();
            let shin = (ankle.position - knee.position).normalize();
            libm::atan2f(thigh.cross(shin).dot(hip.rotation * Vec3::X), thigh.dot(shin)).to_degrees()
        })
    });
    let (least, most) =
        bends.fold((f32::MAX, f32::MIN), |(least, most), bend| (least.min(bend), most.max(bend)));
    assert!(least > -5.0 && (60.0..146.0).contains(&most), "from {least} to {most} degrees");
}

#[test]
fn a_skeleton_with_no_skin_falls_too() {
    let rig = Body::built(2, 2, 1.0).character.rig;
    let body = Body::new(Character::new(Model::new(rig.skeleton().clone()), rig));
    let (film, rests) = fall(&body, lifted(1.0));
    assert!(rests && (0.0..0.3).contains(&body.pelvis(&film[film.len() - 1]).y));
}

#[test]
fn the_rig_overrides_the_skin() {
    let Character { model, rig, .. } = Body::built(6, 0, 1.0).character;
    let mut draft = rig.draft().clone();
    for &joint in rig.chains().iter().flat_map(|chain| &chain.joints) {
        let mut part = BodyPart::new(joint);
        part.physical = Some(joint == rig.pelvis());
        (part.shape, part.size, part.mass) = (Some(PartShape::Sphere), Some(Vec3::splat(2.0)), Some(7.0));
        (part.centre, part.bounce) = (Some(rig.skeleton().rest_position(joint)), Some(0.7));
        draft.parts.push(part);
    }
    let ball = Body::new(Character::new(model, Rig::new(rig.skeleton().clone(), draft).unwrap()));
    assert_eq!((ball.parts.parts().len(), ball.parts.mass()), (1, 7.0));

    let heights: Vec<f32> = fall(&ball, lifted(2.0)).0.iter().map(|pose| ball.pelvis(pose).y - 1.0).collect();
    let landing = heights.windows(2).position(|pair| pair[1] > pair[0]).unwrap();
    let rebound = heights[landing..].iter().copied().fold(0.0, f32::max) / heights[0];
    assert!((rebound - 0.7 * 0.7).abs() < 0.08, "it rebounds to {rebound} of its height");
    assert!(heights[heights.len() - 1].abs() < 0.01);
}

#[test]
fn one_ragdoll_lands_on_another() {
    let (body, level, mut physics) = (Body::built(8, 0, 1.0), floor(), Physics::new(GRAVITY));
    let ids = [0.0, 1.0].map(|height| body.add(&mut physics, lifted(height), &Physicalize::default()));
    (0..60).for_each(|_| physics.step(&level, FRAME));
    let [under, over] = ids.map(|id| body.pelvis(&body.pose(&physics, id)));
    assert!(over.distance(under) > 0.15 && over.y > under.y + 0.05, "{under} and {over}");
}

#[test]
fn a_fast_fall_does_not_pass_through_the_floor() {
    let (body, level, mut physics) = (Body::built(8, 0, 1.0), floor(), Physics::new(GRAVITY));
    let mut order = Physicalize::default();
    order.impulse = Vec3::NEG_Y * 40.0;
    let id = body.add(&mut physics, lifted(3.0), &order);
    (0..60).for_each(|_| physics.step(&level, FRAME));
    assert!(body.sunk(&body.pose(&physics, id)) < 0.02);
}

#[test]
fn it_keeps_its_velocity_and_slides_over_a_seam_without_tripping() {
    let Character { model, rig, .. } = Body::built(8, 0, 1.0).character;
    let mut draft = rig.draft().clone();
    draft.parts = Body::built(8, 0, 1.0).parts.settings();
    draft.parts.iter_mut().for_each(|part| (part.friction, part.damping) = (Some(0.0), Some(0.0)));
    let body = Body::new(Character::new(model, Rig::new(rig.skeleton().clone(), draft).unwrap()));
    let (level, mut physics, rest) = (floor(), Physics::new(GRAVITY), body.rest());
    let shown =
        [-5.0 - 4.0 * FRAME, -5.0].map(|z| Placed::new(Frame::new(Vec3::Z * z, Quat::IDENTITY), &rest));
    let id = physics.add(body.parts.clone(), &Physicalize::default(), shown, FRAME).unwrap();
    (0..150).for_each(|_| physics.step(&level, FRAME));
    let travel = body.pelvis(&body.pose(&physics, id)) - body.pelvis(&rest);
    assert!(travel.with_y(0.0).distance(Vec3::Z * 5.0) < 0.1, "{travel}");
}

#[test]
fn switching_on_in_a_tangle_without_gravity_moves_nothing() {
    let body = Body::built(8, 0, 1.0);
    let mut tangle = body.rest();
    // Each leg is wrenched past its limits and through its neighbours, and some into the floor.
    for (number, leg) in body.character.rig.legs().iter().enumerate() {
        let joints = &body.character.rig.chains()[leg.chain].joints;
        for first in 0..joints.len() {
            let pivot = tangle.frames[joints[first]].position;
            let turn = Quat::from_scaled_axis(Vec3::new(0.2, if number % 4 < 2 { 0.8 } else { -0.8 }, 0.3));
            let wrench = Frame::new(pivot - turn * pivot, turn);
            joints[first..].iter().for_each(|&joint| tangle.frames[joint] = wrench * tangle.frames[joint]);
        }
    }
    assert!(body.beyond_limits(&tangle) > 20.0 && body.sunk(&tangle) > 0.05);

    let (level, mut physics) = (floor(), Physics::new(Vec3::ZERO));
    let shown = [Placed::new(Frame::IDENTITY, &tangle); 2];
    let ids =
        [(); 2].map(|()| physics.add(body.parts.clone(), &Physicalize::default(), shown, FRAME).unwrap());
    let mut last = body.pose(&physics, ids[0]);
    assert!(gap(&last, &tangle) < 1e-5);
    for frame in 0..30 {
        physics.step(&level, FRAME);
        let pose = body.pose(&physics, ids[0]);
        let speed = gap(&pose, &last) / FRAME;
        assert!(speed < 0.01, "{speed} m/s on frame {frame}");
        last = pose;
    }
}
