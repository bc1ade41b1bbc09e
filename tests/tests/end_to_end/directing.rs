//! Crowds that vary, enter, follow guides and chase, and `legwork export`.

use std::fs::File;
use std::io::BufReader;

use glam::Vec3;
use legwork_cache::{Header, Reader};
use legwork_skeleton::{Frame, Pose};

use crate::support::{Desk, WALK, edited, in_project};

const STAGE: &str = r#"duration = 10
fps = 30

[[level]]
box = [16, 0.2, 16]
at = [0, -0.1, 0]

[character.ant]
build = { legs = 6, bones = 2, leg_length = 0.4 }

[[actor]]
name = "ant"
character = "ant"
count = 20
at = [0, 0, -5]
"#;

/// A scene's pose cache: each actor's root in the world, frame by frame.
struct Shot {
    header: Header,
    roots: Vec<Vec<Option<Frame>>>,
}

impl Shot {
    fn of(scene: &str, arguments: &[&str]) -> Self {
        Self::at(&Desk::with(scene), "scene.toml", arguments)
    }

    fn at(desk: &Desk, scene: &str, arguments: &[&str]) -> Self {
        desk.succeeds(&[&["export", scene, "--out", "shot.poses"], arguments].concat());
        let mut reader = Reader::new(BufReader::new(File::open(desk.path("shot.poses")).unwrap())).unwrap();
        let (header, mut pose, mut roots) = (reader.header().clone(), Pose::default(), Vec::new());
        let in_world = |root: Frame| Frame::new(root.position + header.origin.as_vec3(), root.rotation);
        while reader.next_frame().unwrap() {
            roots.push(
                (0..header.actors.len()).map(|actor| reader.actor(actor, &mut pose).map(in_world)).collect(),
            );
        }
        Self { header, roots }
    }

    fn places(&self, frame: usize) -> Vec<Vec3> {
        self.roots[frame].iter().flatten().map(|root| root.position).collect()
    }

    /// The share of actor-frames in which a trunk is inside another. Each is taken for the largest capsule in
    /// the box of a built body's skin.
    fn overlap(&self, legs: usize, leg_length: f32) -> f32 {
        let mut plan = legwork_autorig::BodyPlan::default();
        (plan.legs, plan.leg_length) = (legs, leg_length);
        let skin = legwork_autorig::build_body(&plan).unwrap().rig.draft().trunk.unwrap();
        let (radius, middle) = (0.5 * (skin.max.x - skin.min.x), skin.min.midpoint(skin.max));
        let spine = |step: u8| {
            middle + Vec3::Z * (0.5 * (skin.max.z - skin.min.z) - radius) * (f32::from(step) / 3.0 - 1.0)
        };
        let (mut all, mut overlapping) = (0, 0);
        for roots in &self.roots {
            let trunks: Vec<[Vec3; 7]> = roots
                .iter()
                .flatten()
                .map(|root| std::array::from_fn(|at| root.transform_point(spine(at as u8))))
                .collect();
            let touch = |a: &[Vec3; 7], b: &[Vec3; 7]| {
                a[3].distance(b[3]) < 2.0 * leg_length
                    && a.iter().any(|a| b.iter().any(|b| a.distance(*b) < 2.0 * radius))
            };
            all += trunks.len();
            overlapping +=
                trunks.iter().filter(|a| trunks.iter().filter(|b| touch(a, b)).count() > 1).count();
        }
        overlapping as f32 / all as f32
    }
}

fn range(values: impl Iterator<Item = f32>) -> [f32; 2] {
    values.fold([f32::MAX, f32::MIN], |[least, most], value| [least.min(value), most.max(value)])
}

#[test]
fn wanderers_keep_apart_unless_told_not_to() {
    let overlap = |avoid| {
        Shot::of(&format!("{STAGE}spread = 2\nwalk = {{ wander = 3, avoid = {avoid} }}"), &[]).overlap(6, 0.4)
    };
    let (careful, careless) = (overlap(true), overlap(false));
    assert!(careful < 0.01 && careless > 0.03, "{careful} and {careless}");
}

#[test]
#[ignore = "needs ../shared"]
fn under_one_in_a_hundred_of_the_dungeons_spiders_overlap() {
    let scene = in_project("../shared/speed/spiders.toml");
    let share = Shot::at(&Desk::new(), scene.to_str().unwrap(), &["--fps", "5"]).overlap(8, 0.5);
    println!("{:.3}% of actor-frames overlap", 100.0 * share);
    assert!(share < 0.01);
}

#[test]
fn walkers_and_players_vary_in_size_and_speed() {
    let walkers = format!("{STAGE}walk = {{ to = [[0, 0, 7]], speed = 0.5, avoid = false }}\n");
    let clip =
        format!("[motion.walk]\nclip = '{}'\nloop = true", in_project("scenes/motions/walk.bvh").display());
    let people = edited(STAGE, "legs = 6, bones = 2", "legs = 2, arms = 2");
    let players = edited(
        &format!("{people}play = [{{ motion = 'walk' }}]\n"),
        "[[actor]]",
        &format!("{clip}\n[[actor]]"),
    );
    for scene in [walkers, players] {
        let spread = |vary: &str| {
            let shot = Shot::of(&format!("{scene}vary = {{ {vary} }}"), &["--fps", "1"]);
            let [slow, fast] =
                range(shot.places(2).iter().zip(shot.places(8)).map(|(from, to)| from.distance(to)));
            let [small, large] = range(
                shot.header
                    .skeletons
                    .iter()
                    .map(|it| range((0..it.len()).map(|at| it.rest_position(at).y))[1]),
            );
            (large / small, fast / slow)
        };
        let [same, sized, paced] = ["", "size = 0.2, personality = 0.5", "speed = 0.3"].map(spread);
        assert!(same.0 == 1.0 && same.1 < 1.1 && (sized.0 - 1.5).abs() < 0.01, "{same:?} {sized:?}");
        assert!(paced.0 == 1.0 && (1.4..2.0).contains(&paced.1), "{paced:?}");
    }
}

#[test]
fn people_who_walk_on_clips_pass_each_other() {
    let clip = in_project("scenes/motions/walk.bvh");
    let stage =
        edited(&STAGE[..STAGE.find("[[actor]]").unwrap()], "6, bones = 2, leg_length = 0.4", "2, arms = 2");
    let person = |z: i8| {
        let walk = format!("walk = {{ to = [[0, 0, {}]] }}\nplay = [{{ motion = 'walk' }}]", -z);
        format!("[[actor]]\nname = 'from {z}'\ncharacter = 'ant'\nat = [0, 0, {z}]\n{walk}\n")
    };
    let motion = format!("[motion.walk]\nclip = '{}'\nloop = true\n", clip.display());
    let shot = Shot::of(&[stage, motion, person(3), person(-3)].concat(), &[]);
    let [nearest, _] = range((0..=300).map(|frame| shot.places(frame)[0].distance(shot.places(frame)[1])));
    assert!(nearest > 0.4 && shot.places(300)[0].distance(Vec3::Z * -3.0) < 0.3, "{nearest}");
}

#[test]
fn members_enter_at_the_rate_with_room_and_a_preroll_is_a_head_start() {
    let scene =
        format!("{STAGE}spread = 1.5\nemit = {{ rate = 2 }}\nwalk = {{ to = [[0, 0, 6]], speed = 0.8 }}");
    let shot = Shot::of(&scene, &[]);
    let counts = [0, 100, 200, 300].map(|frame| shot.places(frame).len());
    assert!(counts[0] == 1 && (5..=7).contains(&counts[1]) && (9..=14).contains(&counts[2]), "{counts:?}");
    assert!(shot.overlap(6, 0.4) < 0.01);
    assert_eq!(Shot::of(&format!("preroll = 3\n{scene}"), &[]).roots[..=210], shot.roots[90..]);

    let desk = Desk::with(&scene);
    let report = desk.run(&[]);
    let late = (10..20).find(|&member| shot.roots[300][member].is_some()).unwrap();
    let enters = report["actors"][late]["enters"].as_u64().unwrap();
    let legs = report["actors"][late]["legs"].as_array().unwrap();
    let first_down = legs.iter().filter_map(|leg| leg["stance"][0][0].as_u64()).min();
    assert!(enters >= 150 && first_down == Some(enters), "{enters} {first_down:?}");
    let export = crate::support::Export::of(&desk);
    let scale = |frame| {
        export.matrices(frame as usize)[export.joint(&report["actors"][late]["node"])].x_axis.length()
    };
    assert!(scale(enters - 1) < 1e-3 && scale(enters) > 0.999);
}

#[test]
fn a_guide_bends_a_crowd_and_fans_it_out() {
    let guide = "guide = { through = [[0, 0, -3], [3, 0, 0], [3, 0, 4]], width = 1, end_width = 6 }";
    let scene = format!("{}walk = {{ {guide}, to = [[3, 0, 7]], speed = 1 }}", edited(STAGE, "= 10", "= 25"));
    let shot = Shot::of(&scene, &["--fps", "5"]);
    let across = |z: f32| {
        range((0..20).map(|actor| {
            shot.roots.iter().map(|roots| roots[actor].unwrap().position).find(|at| at.z > z).unwrap().x
        }))
    };
    let (early, late) = (across(-1.0), across(3.0));
    assert!(
        early[0] > 0.0 && late[1] - late[0] > 3.5 && late[0] > -0.5 && late[1] < 6.5,
        "{early:?} {late:?}"
    );
}

#[test]
fn chasers_close_on_one_who_is_on_time_whatever_the_threads() {
    let hero = "[[actor]]\nname = 'hero'\ncharacter = 'ant'\nat = [-3, 0, 0]\n\
        walk = { route = [{ to = [0, 0, 0], by = 6 }, { to = [0, 0, 2], by = 9 }] }";
    let chasers = "walk = { chase = 'hero', distance = 1.5, speed = 0.9 }\nvary = { size = 0.2 }";
    let scene =
        format!("preroll = 1\nsearch_budget = 300\n{}{chasers}\n{hero}", edited(STAGE, "= 10", "= 20"));
    let shot = Shot::of(&scene, &["--threads", "1"]);
    assert!(shot.places(180)[20].length() < 0.2, "{}", shot.places(180)[20]);
    let places = shot.places(600);
    let [nearest, furthest] = range(places[..20].iter().map(|at| at.distance(places[20])));
    assert!(nearest > 1.3 && nearest < 1.7 && furthest < 3.5, "{nearest} to {furthest}");
    assert!(Shot::of(&scene, &["--threads", "3"]).roots == shot.roots);
}

#[test]
fn bad_direction_is_refused_at_its_key() {
    let late = "route = [{ to = [0, 0, 1], by = 2 }, { to = [0, 0, 2], by = 2 }]";
    for (keys, phrase) in
        [("chase = 'workr'", "`worker`"), ("chase = 'worker'", "itself"), (late, "no later")]
    {
        let desk = Desk::with(&edited(WALK, "to = [[0, 0, 1]], speed = 1.0", keys));
        desk.refuses(&["run", "scene.toml"], &["scene.toml:15:", phrase]);
    }
}

#[test]
fn an_export_holds_the_chosen_actors_at_the_chosen_rate() {
    let scene = format!("{}walk = {{ wander = 3 }}", edited(STAGE, "= 10", "= 2"));
    let (whole, part) =
        (Shot::of(&scene, &[]), Shot::of(&scene, &["--actors", "ant.3,ant.*7", "--fps", "12"]));
    let names: Vec<_> = part.header.actors.iter().map(|actor| actor.name.as_str()).collect();
    assert_eq!((&names[..], part.roots.len()), (&["ant.3", "ant.7", "ant.17"][..], 25));
    assert_eq!(part.places(24)[1], whole.places(60)[7]);
    assert!(part.places(23)[1].distance(whole.places(57)[7].midpoint(whole.places(58)[7])) < 1e-5);

    let desk = Desk::with(&scene);
    desk.succeeds(&["export", "scene.toml", "--out", "few.glb", "--actors", "ant.7", "--fps", "12"]);
    let model = legwork_formats::load_model(desk.path("few.glb"), &legwork_formats::Disk).unwrap().value;
    let node = model.skeleton.named("ant.7").next().unwrap();
    let track = model.clips[0].tracks.iter().find(|track| track.joint == node).unwrap();
    assert_eq!(track.translation.as_ref().unwrap().times().len(), 25);
    assert_eq!(model.skeleton.named("ant.3").count(), 0);

    desk.refuses(
        &["export", "scene.toml", "--out", "a.poses", "--actors", "bee"],
        &["`bee`", "it has `ant`"],
    );
    desk.refuses(&["export", "scene.toml", "--out", "a.abc"], &[".poses or .glb"]);
    assert_eq!(desk.list("."), ["cache", "few.glb", "scene.toml"]);
}
