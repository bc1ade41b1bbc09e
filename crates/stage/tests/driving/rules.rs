//! Rules that a host gives.

use glam::Vec3;
use legwork_stage::{Entrance, Event, Order, Rule, Trigger, Trip, Way};

use crate::{play, yard};

#[test]
fn a_rule_fires_once_and_one_that_could_never_fire_is_refused() {
    let (mut stage, man) = yard("");
    let shy = stage.add(Entrance::new("shy", "person", Vec3::new(0.8, 0.0, 3.0))).unwrap();
    let flee = Order::Go(Trip::new(Way::Flee { actor: man, distance: Some(5.0) }));
    let near = |within| Rule::new(Trigger::Near { actors: vec![man], within }, [flee.clone()]);
    let [rule, dropped] = [(); 2].map(|()| stage.add_rule(&[shy], near(2.0)).unwrap());
    stage.remove_rule(dropped).unwrap();

    let fired = play(&mut stage, 5).into_iter().filter(|(_, event)| matches!(event, Event::Fired(_)));
    assert_eq!(fired.collect::<Vec<_>>(), [(shy, Event::Fired(rule))]);
    assert!(stage.actor(shy).unwrap().hips().distance(Vec3::Z * 3.0) > 3.0);

    let own = Rule::new(Trigger::After { rules: vec![stage.next_rule()], within: 1.0 }, []);
    assert!(stage.add_rule(&[shy], own).is_err() && stage.add_rule(&[shy], near(f32::NAN)).is_err());
    assert!(stage.remove_rule(dropped).is_err());
}
