//! Work that a game does off its frame.

use std::sync::Arc;
use std::thread;

use glam::{Affine3A, Vec3};
use legwork_autorig::{BodyPlan, build_body};
use legwork_stage::{Entrance, Event, Host, Notice, Order, PartSettings, Shape, Stage, Template};

use crate::{Yard, go_to, news, yard};

impl Host for Yard {
    fn tell(&self, _notice: Notice) {}
}

#[test]
fn a_bake_from_another_thread_serves_its_stage_and_catches_up_with_the_level() {
    let mut stage = Stage::on_level(Arc::clone(yard("").0.level()), None).unwrap();
    let template =
        Template::new(build_body(&BodyPlan::default()).unwrap(), &[], &Yard(String::new())).unwrap();
    let bake = stage.missing_bake(&template, template.usual_mover()).unwrap();
    let baking = thread::spawn(|| bake.run().unwrap());
    let block = Shape::cuboid(Vec3::new(4.0, 1.0, 4.0)).unwrap();
    stage
        .add_part(&block, Affine3A::from_translation(Vec3::new(0.0, 0.5, 4.0)), PartSettings::default())
        .unwrap();
    stage.step();

    stage.add_bake(baking.join().unwrap());
    assert!(stage.missing_bake(&template, template.usual_mover()).is_none() && !stage.is_baked());
    stage.set_template("spider", template);
    let spider = stage.add(Entrance::new("spider", "spider", Vec3::ZERO)).unwrap();
    news(&mut stage, 1);
    assert!(stage.is_baked());
    stage.order(spider, go_to(Vec3::new(0.0, 1.0, 4.0))).unwrap();
    assert_eq!(news(&mut stage, 10), [Event::Arrived]);
    let member = stage.actor(spider).unwrap();
    assert!((0..8).all(|leg| (member.foot(leg).unwrap().y - 1.0).abs() < 0.01) && member.foot(8).is_none());

    assert!(!member.has_jumped());
    stage.order(spider, Order::Teleport { point: Vec3::X * 6.0, heading: None }).unwrap();
    assert_eq!([(); 2].map(|()| (stage.step(), stage.actors()[0].has_jumped()).1), [true, false]);
}
