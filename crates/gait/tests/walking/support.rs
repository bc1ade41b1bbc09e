//! The legs carry the body.

use glam::Vec3;
use legwork_gait::{GaitError, GaitSettings, Place, RefusalReason, Steering, Walker};

use crate::yard::*;

#[test]
fn any_number_of_legs_keeps_its_speed_with_planted_feet() {
    for (legs, bones, fewest) in
        [(2, 3, 1), (3, 3, 2), (4, 3, 2), (4, 2, 2), (5, 3, 2), (6, 2, 3), (7, 4, 3), (8, 6, 3), (24, 3, 3)]
    {
        let deck = Deck::new();
        let mut walk = Walk::new(body(legs, bones), &GaitSettings::default(), &deck);
        walk.go_ahead(&deck, 5.0, 0.8);
        assert!(walk.walker.position().z > 3.8, "{legs} legs got to {}", walk.walker.position());
        assert_eq!(walk.worst_slide(), 0.0, "{legs} legs");
        assert!(walk.fewest_down() >= fewest, "{legs} legs had {} down", walk.fewest_down());
        assert!(walk.worst_pop() < 0.08, "{legs} legs popped by {}", walk.worst_pop());
    }
}

#[test]
fn with_every_foothold_denied_it_stops_within_one_stride() {
    for legs in [2, 4, 6, 8] {
        let deck = Deck::new();
        let mut walk = Walk::new(body(legs, 3), &GaitSettings::default(), &deck);
        walk.go_ahead(&deck, 4.0, 1.0);
        let landings = walk.landings(0, 60);
        let stride = walk.feet[landings[1]][0].position.distance(walk.feet[landings[0]][0].position);

        deck.grips.set(false);
        let denied_at = walk.walker.position();
        walk.go(&deck, 5.0, |_| Steering::along(Vec3::Z));
        let travel = walk.walker.position().distance(denied_at);
        assert!(travel < stride, "{legs} legs went {travel} on a stride of {stride}");
        assert_eq!(
            walk.refusal.map(|refusal| refusal.reason),
            Some(RefusalReason::NoFoothold),
            "{legs} legs"
        );
        assert_eq!(walk.worst_slide(), 0.0);

        deck.grips.set(true);
        walk.go(&deck, 3.0, |_| Steering::along(Vec3::Z));
        assert!(
            walk.refusal.is_none() && walk.walker.position().z > denied_at.z + 2.7,
            "{legs} legs set off again to {} from {denied_at}",
            walk.walker.position()
        );
    }
}

#[test]
fn a_body_that_stops_on_an_edge_is_perfectly_still() {
    let cube = boxes(&[([0.0, -1.5, 0.0], [3.0; 3])]);
    let mut walk = Walk::new(body(8, 3), &frozen(&body(8, 3)), &cube);
    while (walk.walker.carriage().rotation * Vec3::Y).z < 0.6 && walk.feet.len() < 600 {
        walk.go_ahead(&cube, DT, 0.5);
    }
    walk.stand(&cube, 5.0);
    let settled = walk.legs.len() - 1;
    walk.stand(&cube, 2.0);
    assert!(walk.legs[settled..].iter().all(|legs| *legs == walk.legs[settled]));
    assert!((0.5..0.95).contains(&(walk.walker.carriage().rotation * Vec3::Y).z));
}

#[test]
fn an_upright_body_that_stops_rises_out_of_its_stride_and_is_then_still() {
    for legs in [2, 4] {
        let deck = Deck::new();
        let mut walk = Walk::new(body(legs, 3), &frozen(&body(legs, 3)), &deck);
        let standing = walk.walker.position().y;
        walk.go_ahead(&deck, 3.0, 1.2);
        walk.stand(&deck, 5.0);
        let settled = walk.legs.len() - 1;
        walk.stand(&deck, 1.0);
        assert!(
            (walk.walker.position().y - standing).abs() < 0.001,
            "{legs}: {standing} {}",
            walk.walker.position()
        );
        assert!(walk.legs[settled..].iter().all(|legs| *legs == walk.legs[settled]));
    }
}

#[test]
fn the_rest_adapt_to_a_lost_leg() {
    for legs in [4, 6, 8] {
        let deck = Deck::new();
        let mut walk = Walk::new(body(legs, 3), &GaitSettings::default(), &deck);
        walk.go_ahead(&deck, 2.0, 0.6);
        assert!(walk.walker.lose_leg(1).is_ok() && walk.walker.lose_leg(legs).is_err());
        walk.go_ahead(&deck, 6.0, 0.6);
        assert!(
            walk.feet[150..].iter().all(|feet| !feet[1].planted && feet[1].position.y > 0.1),
            "{legs} legs"
        );
        // A whole body gets to 4.7. These lose a little more, because the legs that are left wait for each other.
        assert!(walk.walker.position().z > 4.3, "{legs} legs got to {}", walk.walker.position());
        assert!(
            walk.fewest_down() >= if legs > 6 { 3 } else { 2 } && walk.worst_slide() == 0.0,
            "{legs} legs"
        );
        assert!(walk.worst_pop() < 0.08, "{legs} legs popped by {}", walk.worst_pop());
    }
}

#[test]
fn bad_settings_are_named_and_bad_steering_is_ignored() {
    let (deck, place) = (Deck::new(), Place::new(Vec3::ZERO, Vec3::Y, Vec3::Z));
    let refuse = |settings| Walker::new(body(6, 3), &settings, &deck, place, 1).unwrap_err();
    assert_eq!(
        refuse(settings(|gait| gait.offsets = Some(vec![0.0]))),
        GaitError::OffsetCount { offsets: 1, legs: 6 }
    );
    assert!(refuse(settings(|gait| gait.duty = Some(f32::NAN))).to_string().starts_with("`duty` is NaN"));

    assert!(refuse(settings(|gait| gait.ride_height = Some(1.0))).to_string().contains("from 0.05 to 0.7"));

    let mut walk = Walk::new(body(6, 3), &GaitSettings::default(), &deck);
    walk.go(&deck, 0.5, |_| Steering::along(Vec3::NAN));
    assert!(walk.walker.carriage().position.with_y(0.0).length() < 1e-3);
}
