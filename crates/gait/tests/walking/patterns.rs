//! The footfalls that come out, and the body's movement with them.

use legwork_gait::{Gait, GaitSettings};

use crate::yard::*;

/// Each leg's delay after `first`, as a share of a cycle, averaged over the walk's later steps.
fn delays(walk: &Walk, first: usize) -> Vec<f32> {
    let beats = walk.landings(first, walk.feet.len() / 2);
    let cycle = (beats[beats.len() - 1] - beats[0]) as f32 / (beats.len() - 1) as f32;
    let delay = |leg| {
        let turns = walk.landings(leg, beats[0]).into_iter().map(|frame| (frame - beats[0]) as f32 / cycle);
        let mean: glam::Vec2 = turns.map(|turn| glam::Vec2::from_angle(turn * std::f32::consts::TAU)).sum();
        (mean.to_angle() / std::f32::consts::TAU).rem_euclid(1.0)
    };
    // A cycle that is still settling shifts every leg's mean alike, the first's too.
    let shift = delay(first);
    (0..walk.feet[0].len()).map(|leg| (delay(leg) - shift).rem_euclid(1.0)).collect()
}

fn walked(legs: usize, speed: f32, settings: &GaitSettings) -> Walk {
    let deck = Deck::new();
    let mut walk = Walk::new(body(legs, 3), settings, &deck);
    walk.go_ahead(&deck, 10.0, speed);
    walk
}

/// A value for each leg of a built body, from a function of its side and its place from the front.
fn by_leg(walk: &Walk, value: impl Fn(bool, usize) -> f32) -> Vec<f32> {
    let rig = walk.walker.body().solver().rig();
    let names = rig.legs().iter().map(|leg| &rig.nodes()[leg.node].name);
    names
        .map(|name| {
            value(name.starts_with("left"), name.rsplit('_').next().unwrap().parse::<usize>().unwrap() - 1)
        })
        .collect()
}

/// The share of a cycle by which a footfall may be off its beat: about one frame.
const ON_BEAT: f32 = 0.02;

fn assert_order(walk: &Walk, expected: &[f32], what: &str) {
    let found = delays(walk, expected.iter().position(|&delay| delay == 0.0).unwrap());
    let is_near =
        |(found, expected): (&f32, &f32)| ((found - expected + 0.5).rem_euclid(1.0) - 0.5).abs() < ON_BEAT;
    assert!(found.iter().zip(expected).all(is_near), "{what}: {found:?} should be {expected:?}");
}

#[test]
fn four_legs_fall_in_the_order_of_each_named_gait() {
    // Left fore, left hind, right fore, right hind.
    let gaits = [
        (Gait::Walk, 0.8, [0.25, 0.0, 0.75, 0.5]),
        (Gait::Trot, 2.0, [0.5, 0.0, 0.0, 0.5]),
        (Gait::Pace, 2.0, [0.0, 0.0, 0.5, 0.5]),
        (Gait::Canter, 4.0, [0.28, 0.0, 0.55, 0.26]),
        (Gait::Gallop, 6.0, [0.4, 0.0, 0.54, 0.13]),
    ];
    for (gait, speed, table) in gaits {
        let walk =
            walked(4, speed, &settings(|settings| (settings.gait, settings.personality) = (gait, 0.0)));
        assert_order(
            &walk,
            &by_leg(&walk, |left, place| table[place + if left { 0 } else { 2 }]),
            &format!("{gait:?}"),
        );
        // Of the 10 s, a galloper loses nearly one in getting up to speed.
        assert!(walk.walker.position().z > 9.0 * speed, "{gait:?} got to {}", walk.walker.position());
        let in_flight = walk.feet[300..].iter().any(|feet| feet.iter().all(|foot| !foot.planted));
        assert_eq!(in_flight, gait != Gait::Walk, "{gait:?}");
        assert!(walk.worst_pop() < 0.08, "{gait:?} popped by {}", walk.worst_pop());
    }
}

#[test]
fn many_legs_fall_in_waves_from_the_back() {
    let gaits = [
        (Gait::Wave, 6, 1.0 / 6.0),
        (Gait::Ripple, 6, 0.33),
        (Gait::Tripod, 6, 0.5),
        (Gait::Tetrapod, 8, 0.46),
        (Gait::Metachronal, 20, 1.0 / 6.0),
    ];
    for (gait, legs, lag) in gaits {
        let walk =
            walked(legs, 0.4, &settings(|settings| (settings.gait, settings.personality) = (gait, 0.0)));
        let expected =
            by_leg(&walk, |left, place| (legs / 2 - 1 - place) as f32 * lag + if left { 0.0 } else { 0.5 });
        assert_order(&walk, &expected, &format!("{gait:?}"));
    }
}

#[test]
fn custom_offsets_and_duty_are_kept() {
    let offsets = vec![0.0, 0.2, 0.4, 0.55, 0.7, 0.85];
    let walk = walked(
        6,
        0.5,
        &settings(|gait| {
            (gait.offsets, gait.duty, gait.personality) = (Some(offsets.clone()), Some(0.75), 0.0)
        }),
    );
    assert_order(&walk, &offsets, "custom");
    let planted = walk.feet[120..].iter().filter(|feet| feet[0].planted).count() as f32 / 481.0;
    assert!((planted - 0.75).abs() < 0.02, "down for {planted} of the time");
}

#[test]
fn personality_shifts_the_footfalls() {
    let [plain, quirky] = [0.0, 0.1]
        .map(|personality| delays(&walked(8, 0.6, &settings(|gait| gait.personality = personality)), 0));
    assert!(plain.iter().zip(&quirky).any(|(plain, quirky)| (0.04..0.25).contains(&(plain - quirky).abs())));
}

#[test]
fn a_quadruped_changes_gait_with_speed_and_on_call_without_a_pop() {
    let deck = Deck::new();
    let mut walk = Walk::new(body(4, 3), &GaitSettings::default(), &deck);
    for (speed, gait) in [(1.0, Gait::Walk), (2.3, Gait::Trot), (1.0, Gait::Walk)] {
        walk.go_ahead(&deck, 3.0, speed);
        assert_eq!(walk.walker.gait(), gait);
    }
    walk.walker.set_settings(&settings(|settings| settings.gait = Gait::Pace)).unwrap();
    walk.go_ahead(&deck, 3.0, 1.0);
    assert_eq!((walk.walker.gait(), walk.worst_slide()), (Gait::Pace, 0.0));
    walk.walker.set_settings(&GaitSettings::default()).unwrap();
    walk.go_ahead(&deck, 5.0, 6.5);
    assert_eq!((walk.walker.gait(), walk.worst_slide()), (Gait::Gallop, 0.0));
    assert!(walk.worst_pop() < 0.08, "popped by {}", walk.worst_pop());
}

#[test]
fn a_galloper_nods_its_head() {
    let nod = |speed| {
        let (deck, mut walk) = (Deck::new(), walked(4, speed, &GaitSettings::default()));
        let rig = walk.walker.body().solver().rig();
        let head = rig.chains().iter().position(|chain| rig.nodes()[chain.node].name == "head").unwrap();
        let pitch = |_| {
            walk.go_ahead(&deck, DT, speed);
            walk.walker.posture().goals[head].end.x
        };
        let pitches: Vec<f32> = (0..90).map(pitch).collect();
        pitches.iter().fold(f32::MIN, |a, &b| a.max(b)) - pitches.iter().fold(f32::MAX, |a, &b| a.min(b))
    };
    let (walking, galloping) = (nod(0.8), nod(6.0));
    assert!(galloping > 0.02 && galloping > 2.0 * walking, "{walking} at a walk and {galloping} at a gallop");
}

#[test]
fn bob_sway_and_lean_show_in_a_symmetric_gait_and_each_turns_off() {
    let movement = |bob, sway, lean| {
        let walk = walked(
            8,
            1.0,
            &settings(|gait| (gait.bob, gait.sway, gait.lean, gait.personality) = (bob, sway, lean, 0.0)),
        );
        let centres = walk.centres();
        let range = |axis: usize| {
            // Taken over one second, so that a heading a hair off the axis does not count.
            let values = centres[300..360].iter().map(|centre| centre[axis]);
            values.clone().fold(f32::MIN, f32::max) - values.fold(f32::MAX, f32::min)
        };
        let hips = |frame: usize| walk.legs[frame].iter().map(move |leg| leg[0]);
        let nose = |frame| hips(frame).max_by(|a, b| a.z.total_cmp(&b.z)).unwrap().y - centres[frame].y;
        [range(1), range(0), (0..40).map(|frame| (nose(frame) - nose(0)).abs()).fold(0.0, f32::max)]
    };
    for (index, on) in
        [movement(1.0, 0.0, 0.0), movement(0.0, 1.0, 0.0), movement(0.0, 0.0, 1.0)].into_iter().enumerate()
    {
        let off = movement(0.0, 0.0, 0.0)[index];
        assert!(
            on[index] > 0.01 && off < 0.2 * on[index],
            "movement {index} is {} when on and {off} when off",
            on[index]
        );
    }
}
