//! One body and the level: its height, its length, its step, and where it starts and ends.

use std::sync::Arc;

use glam::{Vec3, vec3};
use legwork_stage::Stage;

use crate::support::{DEEPEST, FLOOR, FPS, place, play, stage, statuses};

const ON_CLIPS: &str = "play = [{ motion = 'walk' }]";

fn one(character: &str, keys: &str) -> String {
    format!("[[actor]]\nname = 'a'\ncharacter = '{character}'\n{keys}")
}

#[test]
fn a_person_goes_round_a_thin_rail_at_head_height() {
    let rail = "{ box = [3, 0.08, 0.05], at = [0, 1.25, 0.1] }";
    for mover in ["", ON_CLIPS] {
        let keys = format!("at = [0, 0, -3]\nwalk = {{ to = [[0, 0, 3]], max_slope = 40 }}\n{mover}");
        let mut stage = stage(&[FLOOR, rail], &one("person", &keys));
        let depths = play(&mut stage, 16);
        assert!(depths.skin < 0.01 && statuses(&stage) == ["arrived"], "{mover}: {depths:?}");
    }
}

#[test]
fn a_person_ducks_under_a_lintel_that_cannot_be_gone_round_and_gives_up_at_a_lower_one() {
    for (underside, end) in [(1.5, "arrived"), (1.0, "blocked")] {
        let lintel = format!("{{ box = [26, 1, 0.2], at = [0, {}, 0] }}", underside + 0.5);
        let keys = "at = [0, 0, -3]\nwalk = { to = [[0, 0, 3]], max_slope = 40 }";
        let mut stage = stage(&[FLOOR, &lintel], &one("person", keys));
        let depths = play(&mut stage, 14);
        assert!(
            depths.skin < DEEPEST && statuses(&stage) == [end],
            "{depths:?}: {}",
            stage.actors()[0].status()
        );
    }
}

#[test]
fn a_dog_backs_out_of_a_blind_alley() {
    let alley = [
        "{ box = [1, 2, 4], at = [0.9, 1, 0] }",
        "{ box = [1, 2, 4], at = [-0.9, 1, 0] }",
        "{ box = [2.8, 2, 1], at = [0, 1, 2.5] }",
    ];
    let keys = "at = [0, 0, -4]\nwalk = { to = [[0, 0, 0.5], [2, 0, -5]], max_slope = 40 }";
    let mut stage = stage(&[&[FLOOR], &alley[..]].concat(), &one("dog", keys));
    let depths = play(&mut stage, 30);
    assert!(
        depths.skin < DEEPEST && statuses(&stage) == ["arrived"],
        "{depths:?}: {}",
        stage.actors()[0].status()
    );
}

#[test]
fn a_small_dog_climbs_stairs_of_half_its_leg() {
    let stair = |step: i32| {
        format!(
            "{{ box = [2, 0.18, 3], at = [0, {}, {}] }}",
            0.18 * f64::from(step) + 0.09,
            1.5 + 0.28 * f64::from(step)
        )
    };
    let stairs: Vec<String> = (0..4).map(stair).collect();
    let level: Vec<&str> = [FLOOR].into_iter().chain(stairs.iter().map(String::as_str)).collect();
    let keys = "at = [0, 0, -1]\nwalk = { to = [[0, 0.72, 2]], max_slope = 45 }";
    let rest = format!(
        "character.pup.build = {{ legs = 4, leg_length = 0.36 }}\n[nav]\nbounds = {{ min = [-3, -0.1, -3], max = [3, 2, 5] }}\n{}",
        one("pup", keys)
    );
    let mut stage = stage(&level, &rest);
    play(&mut stage, 25);
    assert!(place(&stage, 0).distance(vec3(0.0, 0.72, 2.0)) < 0.1, "{}", stage.actors()[0].status());
}

#[test]
fn a_spider_arrives_on_the_underside_of_an_overhang_of_any_angle() {
    for lean in [15.0_f32, 35.0, 45.0, 55.0, 70.0] {
        let slab = format!("{{ box = [4, 0.2, 7], rotate = [{}, 0, 0] }}", -90.0 - lean);
        let (sin, cos) = libm::sincosf(lean.to_radians());
        let (up_the_slab, normal) = (vec3(0.0, cos, -sin), vec3(0.0, -sin, -cos));
        let goal = up_the_slab * 2.8 + normal * 0.15;
        let keys = format!("at = [0, 0, -5]\nwalk = {{ to = [{goal}] }}");
        let mut stage = stage(&[FLOOR, &slab], &one("spider", &keys));
        (0..45 * FPS).for_each(|_| stage.step());
        let miss = place(&stage, 0).distance(goal);
        assert!(
            miss < 0.25 && statuses(&stage) == ["arrived"],
            "{lean}: {miss} m, {}",
            stage.actors()[0].status()
        );
    }
}

#[test]
fn a_crowd_starts_on_top_of_a_thin_floor_though_its_place_is_covered_or_near_the_edge() {
    for at in ["[0, 0, 0]", "[11, 0, 0]"] {
        let keys = format!("at = {at}\ncount = 20\nspread = 4\nwalk = {{ wander = 2 }}");
        let mut stage = stage(&[FLOOR, "{ box = [3, 2, 3], at = [0, 1, 0] }"], &one("spider", &keys));
        stage.step();
        assert!(stage.actors().iter().all(|member| (member.root().rotation * Vec3::Y).y > -0.3), "{at}");
    }
}

#[test]
fn people_do_not_start_inside_a_pillar_that_stands_on_their_place() {
    let keys = "count = 10\nspread = 4\nwalk = { wander = 2, max_slope = 40 }";
    let stage = stage(&[FLOOR, "{ box = [3, 5, 3], at = [0, 2.4, 0] }"], &one("person", keys));
    assert!((0..10).all(|actor| place(&stage, actor).with_y(0.0).abs().max_element() > 1.5));
}

#[test]
fn one_bake_serves_sizes_within_a_third_and_no_further() {
    let person = |(number, size): (usize, f32)| {
        format!(
            "[character.p{number}]\nbuild = {{ legs = 2, leg_length = {size} }}\n\
             [[actor]]\nname = 'p{number}'\ncharacter = 'p{number}'\nwalk = {{ wander = 2 }}\n"
        )
    };
    let stage =
        stage(&[FLOOR], &[1.0, 0.8, 0.9, 1.3].into_iter().enumerate().map(person).collect::<String>());
    let navs: Vec<_> = stage.actors().iter().map(|member| member.nav().unwrap()).collect();
    assert_eq!(
        navs.iter().map(|nav| Arc::ptr_eq(nav, navs[1])).collect::<Vec<_>>(),
        [true, true, true, false]
    );
}

#[test]
fn every_mover_keeps_a_slow_speed_far_from_the_origin() {
    for keys in ["walk", "play = [{ motion = 'walk' }]\nwalk", "fly"] {
        let height = if keys == "fly" { 2.0 } else { 0.0 };
        let keys =
            format!("at = [0, {height}, 9000]\n{keys} = {{ to = [[0, {height}, 9006]], speed = 0.2 }}");
        let rest = format!(
            "[nav]\nbounds = {{ min = [-3, -0.1, 8996], max = [3, 5, 9010] }}\n{}",
            one("person", &keys)
        );
        let mut stage = stage(&["{ box = [8, 0.2, 20000], at = [0, -0.1, 0] }"], &rest);
        let mut after = |seconds: usize| {
            (0..500 * seconds).for_each(|_| stage.step_by(0.002));
            place(&stage, 0).z
        };
        let (start, end) = (after(2), after(6));
        assert!(((end - start) / 6.0 - 0.2).abs() < 0.015, "{keys}: {}", (end - start) / 6.0);
    }
}

#[test]
fn a_captured_walk_keeps_its_shins_out_of_a_high_step_at_any_angle() {
    for aside in [0.0, 3.0, 7.0] {
        let step = "{ box = [24, 0.34, 6], at = [0, 0.17, 3] }";
        let keys = format!(
            "at = [{}, 0, -1.5]\nwalk = {{ to = [[{aside}, 0.34, 1.5], [{0}, 0, -1.5]] }}\n{ON_CLIPS}",
            -aside
        );
        let mut stage = stage(&[FLOOR, step], &one("person", &keys));
        let depths = play(&mut stage, 35);
        assert!(depths.skin < DEEPEST && statuses(&stage) == ["arrived"], "{aside}: {depths:?}");
    }
}

#[test]
fn a_spider_keeps_its_jaws_out_of_the_steps_that_it_walks_up_to() {
    for rise in [0.2, 0.3, 0.4] {
        let steps = [1.0, 2.0].map(|step| {
            format!("{{ box = [24, {rise}, 6], at = [0, {}, {}] }}", rise * (step - 0.5), 2.2 + 0.8 * step)
        });
        let keys = format!("at = [-1, 0, -2]\nwalk = {{ to = [[1, {}, 2.5], [2, 0, -2]] }}", 2.0 * rise);
        let mut stage = stage(&[FLOOR, &steps[0], &steps[1]], &one("spider", &keys));
        let depths = play(&mut stage, 25);
        assert!(depths.skin < DEEPEST && statuses(&stage) == ["arrived"], "{rise}: {depths:?}");
    }
}

#[test]
fn wanderers_leave_a_narrow_terrace_for_open_ground_and_stay_there() {
    let terraces = ["{ box = [24, 0.32, 6], at = [0, 0.16, 3] }", "{ box = [24, 3, 5], at = [0, 1.5, 3.4] }"];
    let keys = "at = [0, 0.32, 0.45]\nwalk = { wander = 8, max_slope = 40 }";
    let mut stage = stage(&[&[FLOOR], &terraces[..]].concat(), &one("person", keys));
    // Its first goal may lie far along the foot of the terrace.
    play(&mut stage, 12);
    for second in 12..60 {
        (0..FPS).for_each(|_| stage.step());
        assert!(place(&stage, 0).z < 0.0, "at {} after {second} s", place(&stage, 0));
    }
}

#[test]
fn people_start_clear_of_the_walls_of_a_small_room() {
    let walls = [[2.1, 0.0, 0.2, 4.4], [-2.1, 0.0, 0.2, 4.4], [0.0, 2.1, 4.4, 0.2], [0.0, -2.1, 4.4, 0.2]]
        .map(|[x, z, width, depth]| format!("{{ box = [{width}, 3, {depth}], at = [{x}, 1.5, {z}] }}"));
    let level: Vec<&str> = [FLOOR].into_iter().chain(walls.iter().map(String::as_str)).collect();
    let keys = format!("count = 24\nspread = 4\nwalk = {{ wander = 2 }}\n{ON_CLIPS}");
    let depths = play(&mut stage(&level, &one("person", &keys)), 1);
    assert!(depths.skin < DEEPEST, "{depths:?}");
}

#[test]
fn a_person_sent_aslant_over_a_gap_can_always_be_called_back() {
    for (gap, aside) in [(0.5, 1.0), (0.6, 2.0), (0.62, 4.0), (0.55, 6.0)] {
        let banks = [-1.0, 1.0]
            .map(|side| format!("{{ box = [16, 1.2, 4], at = [0, -0.6, {}] }}", side * (2.0 + 0.5 * gap)));
        let keys = format!(
            "at = [{}, 0, -1.2]\nwalk = {{ to = [[{aside}, 0, 1.2]], max_slope = 40 }}\n\
             change = [{{ at = 25, walk = {{ to = [[0, 0, -3]], max_slope = 40 }} }}]",
            -aside
        );
        let mut stage = stage(
            &[&banks[0], &banks[1], "{ box = [16, 0.2, 9], at = [0, -1.3, 0] }"],
            &one("person", &keys),
        );
        for _ in 0..50 * FPS {
            stage.step();
            assert!(place(&stage, 0).y > -0.6, "{gap}, {aside}: it has sunk to {}", place(&stage, 0));
        }
        assert_eq!(
            statuses(&stage),
            ["arrived"],
            "{gap}, {aside}: {} at {}",
            stage.actors()[0].status(),
            place(&stage, 0)
        );
    }
}

#[test]
fn a_person_walks_along_the_middle_of_a_ledge_and_not_beyond_its_edge() {
    for (height, slope) in [(0.36, 40), (2.0, 45)] {
        let ledge = format!("{{ box = [24, {height}, 6], at = [0, {}, 3] }}", 0.5 * height);
        let keys = format!(
            "at = [-5, {height}, 0.45]\nwalk = {{ to = [[5, {height}, 0.45]], max_slope = {slope} }}"
        );
        let mut stage =
            stage(&[FLOOR, &ledge, "{ box = [24, 5, 5], at = [0, 2.5, 3.4] }"], &one("person", &keys));
        for _ in 0..16 * FPS {
            stage.step();
            assert!(place(&stage, 0).z > 0.1, "{height}: at {}", place(&stage, 0));
        }
        assert_eq!(statuses(&stage), ["arrived"], "{height}");
    }
}

#[test]
fn a_centipede_backs_out_of_a_blind_alley() {
    let alley = [
        "{ box = [1, 2, 5], at = [0.85, 1, 0] }",
        "{ box = [1, 2, 5], at = [-0.85, 1, 0] }",
        "{ box = [2.7, 2, 1], at = [0, 1, 3] }",
    ];
    // One walks in, and has a trail to go back along. The other is put there.
    for way in
        ["at = [0, 0, -5]\nwalk = { to = [[0, 0, 1.5],", "at = [0, 0, 0.5]\nwalk = { to = [[0, 0, 1.7],"]
    {
        let keys = format!("{way} [3, 0, -6]], max_slope = 40, speed = 0.6 }}");
        let rest =
            format!("character.long.build = {{ legs = 16, leg_length = 0.3 }}\n{}", one("long", &keys));
        let mut stage = stage(&[&[FLOOR], &alley[..]].concat(), &rest);
        let depths = play(&mut stage, 45);
        let (status, place) = (stage.actors()[0].status(), place(&stage, 0));
        assert!(depths.skin < DEEPEST && statuses(&stage) == ["arrived"], "{depths:?}: {status} at {place}");
    }
}

#[test]
fn a_spider_climbs_a_low_shelf_that_it_could_crawl_under() {
    for underside in [0.2, 0.25, 0.3, 0.36] {
        let shelf = format!("{{ box = [6, 0.15, 2], at = [0, {}, 1] }}", underside + 0.075);
        let keys = format!("at = [0, 0, -2]\nwalk = {{ to = [[0, {}, 1]] }}", underside + 0.15);
        let mut stage = stage(&[FLOOR, &shelf], &one("spider", &keys));
        let depths = play(&mut stage, 9);
        let (status, place) = (stage.actors()[0].status(), place(&stage, 0));
        assert!(
            depths.skin < DEEPEST && statuses(&stage) == ["arrived"],
            "{underside}: {depths:?}: {status} at {place}"
        );
    }
}

/// Blocks of a metre whose tops differ by up to half a leg, in rows that rise from a floor.
fn terraces() -> Vec<String> {
    let block = |(row, column): (i32, i32)| {
        let top = 0.33 * f64::from(row + 1) - 0.08 * f64::from((column + row) % 2);
        format!(
            "{{ box = [0.8, {top}, 4], at = [{}, {}, {}] }}",
            0.8 * f64::from(column - 3),
            top / 2.0,
            2.0 + 0.8 * f64::from(row)
        )
    };
    (0..3).flat_map(|row| (0..7).map(move |column| block((row, column)))).collect()
}

#[test]
fn people_who_clamber_over_terraces_keep_their_legs_out_of_them_and_get_down_again() {
    let blocks = terraces();
    let level: Vec<&str> = [FLOOR].into_iter().chain(blocks.iter().map(String::as_str)).collect();
    for (character, mover) in [("person", ON_CLIPS), ("matched", "")] {
        let crossing = |(number, x): (usize, f32)| {
            format!(
                "[[actor]]\nname = 'a{number}'\ncharacter = '{character}'\nat = [{x}, 0, -2]\n{mover}\n\
                 walk = {{ to = [[{}, 0.95, 2.6], [{}, 0, -3]] }}\n",
                -x * 0.8,
                x * 1.5
            )
        };
        let actors: String = [-2.1, -0.7, 0.9, 2.2].into_iter().enumerate().map(crossing).collect();
        let nav = "nav.bounds = { min = [-5, -0.1, -5], max = [5, 3, 6] }\n";
        let mut stage = stage(&level, &(nav.to_owned() + &actors));
        let depths = play(&mut stage, 45);
        assert!(depths.skin < DEEPEST, "{character}: {depths:?}");
        assert_eq!(statuses(&stage), ["arrived"; 4], "{character}");
    }
}

#[test]
fn wandering_climbers_do_not_squeeze_under_what_they_can_go_round() {
    let lid = "{ box = [2, 0.2, 2], at = [0, 0.45, 0], grip = false }";
    let keys = "count = 8\nline = [[-2, 0, -2], [2, 0, -2]]\nwalk = { wander = 5 }";
    let nav = "nav.bounds = { min = [-3, -0.1, -3], max = [3, 1.5, 3] }\n";
    let (mut stage, mut passed) = (stage(&[FLOOR, lid], &(nav.to_owned() + &one("spider", keys))), false);
    for _ in 0..30 * FPS {
        stage.step();
        for at in (0..8).map(|actor| place(&stage, actor)) {
            assert!(at.x.abs().max(at.z.abs()) > 0.6, "under the lid at {at}");
            passed |= at.z > 1.5;
        }
    }
    assert!(passed);
}

#[test]
fn a_goal_beyond_the_edge_of_a_floor_is_met_on_the_floor() {
    for mover in ["", ON_CLIPS] {
        let keys = format!("walk = {{ to = [[3, 0, 0]], max_slope = 45 }}\n{mover}");
        let mut stage = stage(&["{ box = [4, 0.2, 4], at = [0, -0.1, 0] }"], &one("person", &keys));
        play(&mut stage, 6);
        let end = place(&stage, 0);
        assert!((1.6..2.0).contains(&end.x) && statuses(&stage) == ["arrived"], "{mover}: {end}");
    }
}

#[test]
fn a_person_who_may_climb_goes_round_by_the_door() {
    let wall = "{ box = [7, 1.3, 0.2], at = [0, 0.65, 0] }";
    let nav = "nav.bounds = { min = [-5, -0.1, -3], max = [5, 3, 3] }\n";
    let rest = nav.to_owned() + &one("person", "at = [0, 0, -2]\nwalk = { to = [[0, 0, 2]] }");
    let mut stage = stage(&[FLOOR, wall], &rest);
    for _ in 0..15 * FPS {
        stage.step();
        assert!(place(&stage, 0).y < 0.1);
    }
    assert_eq!(statuses(&stage), ["arrived"]);
}

#[test]
fn a_new_walk_keeps_the_max_slope_of_the_last_until_it_names_another() {
    for (slope, end) in [("", "blocked"), (", max_slope = 180", "arrived")] {
        let keys = format!(
            "at = [0, 0, -2]\nwalk = {{ to = [[0, 0, -1.5]], max_slope = 45 }}\n\
             change = [{{ at = 1, walk = {{ to = [[0, 1, 0]]{slope} }} }}]"
        );
        let nav = "nav.bounds = { min = [-3, -0.1, -3], max = [3, 2, 3] }\n";
        let mut stage = stage(
            &[FLOOR, "{ box = [2, 1, 2], at = [0, 0.5, 0] }"],
            &(nav.to_owned() + &one("spider", &keys)),
        );
        play(&mut stage, 12);
        assert_eq!(statuses(&stage), [end]);
    }
}

#[test]
fn a_door_that_shuts_in_mid_step_has_no_foot_put_through_it() {
    for shuts in 0..30 {
        let from = 1.9 + 0.02 * f64::from(shuts);
        let door = format!("{{ box = [24, 3, 0.1], at = [0, 1.5, 0], grip = false, from = {from} }}");
        let keys = format!("at = [0, 0, -5]\nwalk = {{ to = [[0, 0, 4]], speed = 2 }}\n{ON_CLIPS}");
        let mut stage = stage(&[FLOOR, &door], &one("person", &keys));
        (0..(from * FPS as f64) as usize).for_each(|_| stage.step());
        let furthest = |stage: &Stage| {
            let (actor, origin) = (&stage.actors()[0], stage.assets().level().origin().z as f32);
            let joints = actor.character().rig.chains().iter().flat_map(|chain| &chain.joints);
            joints
                .map(|&joint| origin + (actor.root() * actor.pose().frames[joint]).position.z)
                .fold(f32::MIN, f32::max)
        };
        if furthest(&stage) > -0.4 {
            assert!(shuts > 10, "the door shuts too late to show anything");
            break;
        }
        for _ in 0..FPS {
            stage.step();
            assert!(furthest(&stage) < -0.05, "shut at {from} s: {}", furthest(&stage));
        }
    }
}
