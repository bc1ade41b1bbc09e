//! A gait's style, from a scene.

use legwork_gait::GaitStyle;
use legwork_stage::{Event, Stage};

use crate::{Yard, news, pelvis, yard};

fn style(stage: &Stage) -> GaitStyle {
    **stage.actors()[0].gait().style.as_ref().unwrap()
}

#[test]
fn keys_set_a_style_in_degrees_and_a_change_keeps_what_it_does_not_name() {
    let changes =
        "{ at = 0.5, gait = { bob = 2 } }, { at = 1.5, gait.style = { walk.elbow = 45, breath = 0 } }";
    let (mut stage, _) =
        yard(&format!("gait.style = {{ walk.stoop = 30, run.lift = 0.3 }}\nchange = [{changes}]"));
    let first = style(&stage);
    assert!((first.walk.stoop - 30f32.to_radians()).abs() < 1e-6 && first.run.lift == 0.3, "{first:?}");
    news(&mut stage, 1);
    assert_eq!(style(&stage), first);
    news(&mut stage, 1);
    let (mut expected, later) = (first, style(&stage));
    (expected.walk.elbow, expected.breath) = (later.walk.elbow, 0.0);
    assert!(later == expected && (later.walk.elbow - 45f32.to_radians()).abs() < 1e-6, "{later:?}");
}

#[test]
fn the_ends_of_every_range_of_a_style_are_accepted_and_walk() {
    let schema: serde_json::Value = serde_json::from_str(&legwork_scene::json_schema()).unwrap();
    let keys = &schema["properties"]["actor"]["items"]["properties"]["gait"]["properties"]["style"];
    for end in ["minimum", "maximum"] {
        let numbers = |table: &serde_json::Value| {
            let pairs = table["properties"].as_object().unwrap().iter();
            pairs
                .filter_map(|(key, it)| Some(format!("{key} = {}", it.get(end)?)))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let cycle = numbers(&keys["properties"]["walk"]);
        let style = format!("{{ {}, walk = {{ {cycle} }}, run = {{ {cycle} }} }}", numbers(keys));
        let (mut stage, _) = yard(&format!("walk = {{ to = [[0, 0, 9]], speed = 1 }}\ngait.style = {style}"));
        news(&mut stage, 5);
        assert!(pelvis(&stage.actors()[0]).z > 1.0, "{end}: {}", pelvis(&stage.actors()[0]));
    }
}

#[test]
fn a_style_that_is_measured_from_a_clip_climbs_steps() {
    let steps =
        "[[level]]\nbox = [24, 0.3, 6]\nat = [0, 0, 5]\n[[level]]\nbox = [24, 0.6, 4]\nat = [0, 0, 5]";
    let keys =
        "walk = { to = [[0, 0.3, 5]], max_slope = 40 }\ngait.style = { like = 'walk', walk.stoop = 0 }";
    let (mut stage, _) = yard(&format!("{keys}\n{steps}"));
    let (measured, usual) = (style(&stage), style(&yard("gait.style = {}").0));
    assert!(
        measured.walk.arm_swing != usual.walk.arm_swing
            && measured.run == usual.run
            && measured.walk.stoop == 0.0
    );
    assert!((1.8..3.0).contains(&measured.walk.stride), "{measured:?}");
    assert_eq!(news(&mut stage, 10), [Event::Appeared, Event::Arrived]);
}

#[test]
fn a_style_from_a_motion_that_is_missing_or_takes_no_steps_is_refused_where_it_is_named() {
    let pose = "[motion.pose]\nclip = 'walk.bvh'\ntrim = [0, 0.1]";
    for (like, cause) in [("pose", "whole cycle of steps"), ("wlak", "walk")] {
        let keys = format!("walk = {{ to = [[0, 0, 5]] }}\ngait.style.like = '{like}'\n{pose}");
        let said = Stage::load("yard.toml", &Yard(keys)).err().unwrap().render(false);
        assert!(said.contains(cause) && said.contains("gait.style.like"), "{said}");
    }
}
