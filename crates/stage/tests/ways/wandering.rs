//! Crowds wander real levels: none is stuck, none is inside another, and their skin stays out of the level.
//!
//! `WANDERERS` and `MINUTES` in the environment make the trial larger, and `ONLY` picks levels or movers by name.

use std::env;

use glam::Vec3;
use legwork_stage::Stage;

use crate::support::{DEEPEST, FLOOR, FPS, in_project, overlap, place, skin_depths, stage};

/// One that stays within this many leg lengths of a spot for so many seconds is stuck.
const STUCK: (f32, usize) = (1.3, 30);

/// Each file, and a place on its floor.
const LEVELS: [(&str, [f32; 3]); 4] = [
    ("dungeon.obj", [20.1, 10.0, -1.7]),
    ("jam_dungeon.glb", [9.59, -0.01, -0.09]),
    ("nav_test.obj", [12.0, -2.3, -5.0]),
    ("zdm2.glb", [-20.2, -8.42, -7.1]),
];
const MOVERS: [(&str, &str); 5] = [
    ("gait", "character = 'person'\nwalk = { wander = 15, max_slope = 45 }"),
    ("clips", "character = 'person'\nwalk = { wander = 15 }\nplay = [{ motion = 'walk' }]"),
    ("moves", "character = 'matched'\nwalk = { wander = 15 }"),
    ("climbing", "character = 'spider'\nwalk = { wander = 15 }"),
    ("flight", "character = 'bird'\nfly = { wander = 15 }"),
];

#[derive(Debug, Default)]
struct Figures {
    stuck: Vec<String>,
    /// In leg lengths: of one trunk in another.
    overlap: f32,
    /// For each actor in each second, how deep the skin of its legs is in the level, and that of the rest.
    depths: [Vec<f32>; 2],
}

fn wander(stage: &mut Stage, seconds: usize) -> Figures {
    let (size, mut figures) = (stage.actors()[0].character().rig.leg_length().unwrap(), Figures::default());
    let mut spots = vec![(Vec3::INFINITY, 0); stage.actors().len()];
    for second in 0..seconds {
        (0..FPS).for_each(|_| stage.step());
        figures.overlap = figures.overlap.max(overlap(stage));
        for (index, (member, (spot, since))) in stage.actors().iter().zip(&mut spots).enumerate() {
            let place = place(stage, index);
            if place.distance(*spot) > STUCK.0 * size {
                (*spot, *since) = (place, second);
            } else if second - *since == STUCK.1 {
                figures.stuck.push(format!(
                    "{} at {place:.2} from {since} s: {}",
                    member.name(),
                    member.status()
                ));
            }
            let found = skin_depths(member, stage.assets().level());
            figures.depths.iter_mut().zip(found).for_each(|(all, depth)| all.push(depth));
        }
    }
    figures
}

#[test]
fn a_crowd_that_fills_a_room_has_its_skin_out_of_the_walls_in_its_first_frame() {
    let wall = |x: f32, z: f32| {
        format!("{{ box = [{}, 2, {}], at = [{x}, 1, {z}] }}", 9.0 - 2.0 * x.abs(), 9.0 - 2.0 * z.abs())
    };
    let walls = [(4.0, 0.0), (-4.0, 0.0), (0.0, 4.0), (0.0, -4.0)].map(|(x, z)| wall(x, z));
    let level = Vec::from_iter(walls.iter().map(String::as_str).chain([FLOOR]));
    for (mover, keys) in &MOVERS[..4] {
        let mut stage = stage(&level, &format!("[[actor]]\nname = 'a'\ncount = 150\nspread = 6\n{keys}"));
        stage.step();
        let depths = stage.actors().iter().flat_map(|member| skin_depths(member, stage.assets().level()));
        let deepest = depths.fold(0.0, f32::max);
        assert!(deepest <= DEEPEST, "{mover}: {deepest}");
    }
}

#[test]
fn nobody_in_a_crush_is_said_to_be_blocked_while_it_walks_on() {
    let floor = ["{ box = [6, 0.2, 6], at = [0, -0.1, 0] }"];
    let mut stage = stage(&floor, &format!("[[actor]]\nname = 'a'\ncount = 40\nspread = 3\n{}", MOVERS[1].1));
    let mut trail = Vec::new();
    for _ in 0..40 * FPS {
        stage.step();
        trail.push(Vec::from_iter((0..40).map(|actor| place(&stage, actor))));
        let (before, now) = (&trail[trail.len().saturating_sub(2 * FPS)], &trail[trail.len() - 1]);
        for (actor, member) in
            stage.actors().iter().enumerate().filter(|it| it.1.status().name() == "blocked")
        {
            assert!(before[actor].distance(now[actor]) < 1.5, "{}: {}", member.name(), member.status());
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn wanderers_on_real_levels_keep_going_and_keep_out_of_each_other_and_of_the_walls() {
    let number = |name, usual| env::var(name).map_or(usual, |text| text.parse().unwrap());
    let (count, minutes, only) =
        (number("WANDERERS", 12), number("MINUTES", 1), env::var("ONLY").unwrap_or_default());
    let mut faults = Vec::new();
    for ((file, at), (mover, keys)) in LEVELS.into_iter().flat_map(|level| MOVERS.map(|mover| (level, mover)))
    {
        let name = format!("{file} {mover}");
        if !only.split(',').any(|word| name.contains(word)) {
            continue;
        }
        let level = format!("{{ mesh = {:?} }}", in_project("../shared/data/levels").join(file));
        let rest = format!(
            "character.bird.build = {{ legs = 2, leg_length = 0.3 }}\n\
             [[actor]]\nname = 'a'\ncount = {count}\nat = {at:?}\nspread = 40\n{keys}"
        );
        let Figures { stuck, overlap, depths } = wander(&mut stage(&[&level], &rest), 60 * minutes);
        let [legs, rest] = depths.map(|all| {
            let share = all.iter().filter(|&&depth| depth > DEEPEST).count() as f32 / all.len() as f32;
            (all.into_iter().fold(0.0, f32::max), 100.0 * share)
        });
        println!(
            "{name}: {} stuck; trunks {overlap:.3}; legs {:.3} ({:.3}% over); other skin {:.3} ({:.3}% over)",
            stuck.len(),
            legs.0,
            legs.1,
            rest.0,
            rest.1
        );
        stuck.iter().take(8).for_each(|line| println!("    {line}"));
        let is_faulty = !stuck.is_empty() || overlap.max(rest.0).max(legs.0) > DEEPEST;
        faults.extend(is_faulty.then_some(name));
    }
    assert!(faults.is_empty(), "{faults:?}");
}
