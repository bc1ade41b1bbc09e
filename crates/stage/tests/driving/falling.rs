//! What a host is told of a fall.

use glam::Vec3;
use legwork_ragdoll::Physicalize;
use legwork_stage::{Event, MoverKind, Order, Stage};

use crate::{Yard, news, pelvis, yard};

/// On a ceiling 4 m up, which it lets go of at 1 s.
const HANGING: &str = "at = [0, 3.9, 0]\nmover = 'gait'
    change = [{ at = 1, let_go = true, walk = { to = [[0, 0, 2]] } }]
    [[level]]\nbox = [6, 0.2, 6]\nat = [0, 4.1, 0]";

#[test]
fn one_that_lets_go_takes_off_lands_and_arrives() {
    let (mut stage, _) = yard(HANGING);
    assert_eq!(news(&mut stage, 7), [Event::Appeared, Event::TookOff, Event::Landed, Event::Arrived]);
}

#[test]
fn one_that_is_taken_from_the_air_has_not_landed() {
    let teleport = Order::Teleport { point: Vec3::Z * 2.0, heading: None };
    for order in [teleport, Order::Mover(MoverKind::Flight), Order::GoLimp(Physicalize::default())] {
        let (mut stage, man) = yard(HANGING);
        (0..42).for_each(|_| stage.step());
        assert!(stage.actors()[0].is_airborne());
        stage.order(man, order.clone()).unwrap();
        let (events, man) = (news(&mut stage, 3), &stage.actors()[0]);
        assert!(!events.contains(&Event::Landed) && !man.is_airborne(), "{order:?}: {events:?}");
        assert!((0.0..2.5).contains(&pelvis(man).y), "{order:?} leaves it at {}", pelvis(man));
    }
}

#[test]
fn a_flier_cannot_let_go() {
    let keys = "fly = { to = [[0, 3, 0]] }\nchange = [{ at = 1, let_go = true }]";
    let error = Stage::load("yard.toml", &Yard(keys.into())).err().unwrap();
    assert!(error.to_string().contains("has nothing to let go of"), "{error}");
}
