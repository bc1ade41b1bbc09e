//! Crowds wander real levels: none is stuck, none is inside another, and their skin stays out of the level.
//!
//! `WANDERERS` and `SECONDS` in the environment make the trial larger, and `ONLY` picks levels or movers by name.

use std::path::Path;
use std::{env, fs, io};

use glam::Vec3;
use legwork_actor::Outline;
use legwork_formats::Files;
use legwork_stage::{Member, Stage};
use legwork_surface::{Level, Surface};

const FPS: usize = 30;
/// One that stays within this many leg lengths of a spot for so many seconds is stuck.
const STUCK: (f32, usize) = (1.3, 30);
/// In leg lengths: how deep skin may be in the level, and one trunk in another.
const DEEPEST: f32 = 0.05;

/// Each file, and a place on its floor.
const LEVELS: [(&str, [f32; 3]); 4] = [
    ("dungeon.obj", [20.1, 10.0, -1.7]),
    ("jam_dungeon.glb", [9.59, -0.01, -0.09]),
    ("nav_test.obj", [30.0, -2.0, 0.0]),
    ("zdm2.glb", [-20.2, -8.42, -7.1]),
];
const PERSON: &str = "legs = 2, arms = 2, leg_length = 0.9";
/// Each with its body and its orders.
const MOVERS: [(&str, &str, &str); 4] = [
    ("gait", PERSON, "walk = { wander = 15, max_slope = 45 }"),
    ("clips", PERSON, "walk = { wander = 15 }\nplay = [{ motion = 'walk' }]"),
    ("climbing", "legs = 8, leg_length = 0.6", "walk = { wander = 15 }"),
    ("flight", "legs = 2, leg_length = 0.3", "fly = { wander = 15 }"),
];

/// A scene beside the files of the project.
struct Scene(String);

impl Files for Scene {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if path == Path::new("scene.toml") { Ok(self.0.clone().into_bytes()) } else { fs::read(path) }
    }
}

#[derive(Debug, Default)]
struct Figures {
    stuck: Vec<String>,
    /// In leg lengths: of one trunk in another.
    overlap: f32,
    /// For each actor in each second, how deep the skin of its legs is in the level, and that of the rest.
    depths: [Vec<f32>; 2],
}

/// How far behind a face the skin of the legs is, and that of the rest, as seen from the joints that move it.
fn depths(member: &Member, level: &Level) -> [f32; 2] {
    let (character, root, pose) = (member.character(), member.root(), member.pose());
    let (model, rig, mut deepest) = (&character.model, &character.rig, [0.0_f32; 2]);
    let matrices: Vec<_> = (0..pose.frames.len()).map(|joint| pose.matrix(&model.skeleton, joint)).collect();
    let is_leg = |joint| {
        let is_of = |node: usize| {
            rig.legs().iter().any(|leg| [Some(node), rig.nodes()[node].parent].contains(&Some(leg.node)))
        };
        rig.chains().iter().any(|chain| chain.joints.contains(&joint) && is_of(chain.node))
    };
    let hips = root.transform_point(pose.frames[rig.pelvis()].position);
    for part in model.posed(&matrices) {
        for (vertex, &point) in part.positions.iter().enumerate().step_by(3) {
            let point = root.transform_point(point);
            let Some((joint, _)) = part.movers(model, vertex).max_by(|a, b| a.1.total_cmp(&b.1)) else {
                continue;
            };
            let bone = root.transform_point(pose.frames[joint].position);
            // Behind a face from both, and not just round a corner from one.
            if level.cast(hips, point).is_some()
                && let Some(nearest) = level.nearest(point, f32::INFINITY)
                && (level.cast(bone, point).is_some()
                    || nearest.normal.dot(hips - nearest.point) < 0.0
                        && level.cast(hips, bone).is_some()
                        && is_enclosed(level, point))
            {
                let slot = &mut deepest[usize::from(!is_leg(joint))];
                *slot = slot.max(nearest.distance);
            }
        }
    }
    deepest.map(|depth| depth / rig.leg_length().unwrap())
}

/// Whether a point is under the nearest face, as a foot in a stair is.
fn is_enclosed(level: &Level, point: Vec3) -> bool {
    level.cast(point, point + Vec3::Y * 0.3).is_some()
}

fn wander(scene: String, seconds: usize) -> Figures {
    let (mut stage, mut figures) = (Stage::load("scene.toml", &Scene(scene)).unwrap(), Figures::default());
    let rig = &stage.actors()[0].character().rig;
    let (outline, size) = (Outline::of(rig), rig.leg_length().unwrap());
    let mut spots = vec![(Vec3::INFINITY, 0); stage.actors().len()];
    for second in 0..seconds {
        (0..FPS).for_each(|_| stage.step());
        let level = stage.assets().level();
        let bodies: Vec<_> = stage.actors().iter().map(|it| outline.at(it.root(), Vec3::ZERO)).collect();
        for (index, (member, (spot, since))) in stage.actors().iter().zip(&mut spots).enumerate() {
            let place = member.root().position;
            if place.distance(*spot) > STUCK.0 * size {
                (*spot, *since) = (place, second);
            } else if second - *since == STUCK.1 {
                let place = place.as_dvec3() + level.origin();
                figures.stuck.push(format!(
                    "{} at {place:.2} from {since} s: {}",
                    member.name(),
                    member.status()
                ));
            }
            for other in &bodies[..index] {
                let [own, theirs] = bodies[index].nearest_points(other);
                let overlap = (2.0 * other.core - own.distance(theirs)) / size;
                if overlap > figures.overlap && level.cast(own, theirs).is_none() {
                    figures.overlap = overlap;
                }
            }
            figures.depths.iter_mut().zip(depths(member, level)).for_each(|(all, depth)| all.push(depth));
        }
    }
    figures
}

#[test]
#[ignore = "needs ../shared"]
fn wanderers_on_real_levels_keep_going_and_keep_out_of_each_other_and_of_the_walls() {
    let number = |name, usual| env::var(name).map_or(usual, |text| text.parse().unwrap());
    let (count, seconds, only) =
        (number("WANDERERS", 12), number("SECONDS", 60), env::var("ONLY").unwrap_or_default());
    let (root, mut faults) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."), Vec::new());
    for ((file, at), (mover, body, orders)) in
        LEVELS.into_iter().flat_map(|level| MOVERS.map(|mover| (level, mover)))
    {
        let name = format!("{file} {mover}");
        if !only.split(',').any(|word| name.contains(word)) {
            continue;
        }
        let (mesh, clip) =
            (root.join("../shared/data/levels").join(file), root.join("scenes/motions/walk.bvh"));
        let scene = format!(
            "duration = {seconds}\nfps = {FPS}\nlevel = [{{ mesh = {mesh:?} }}]\ncharacter.body.build = {{ {body} }}\n\
             motion.walk = {{ clip = {clip:?}, loop = true }}\n\
             [[actor]]\nname = 'a'\ncharacter = 'body'\ncount = {count}\nat = {at:?}\nspread = 40\n{orders}"
        );
        let Figures { stuck, overlap, depths } = wander(scene, seconds);
        let [legs, rest] = depths.map(|all| {
            let share = all.iter().filter(|&&depth| depth > DEEPEST).count() as f32 / all.len() as f32;
            (100.0 * share, all.into_iter().fold(0.0, f32::max))
        });
        println!("{name}: {} stuck, overlap {overlap:.3}, legs {legs:.2?}, rest {rest:.2?}", stuck.len());
        stuck.iter().take(8).for_each(|line| println!("    {line}"));
        faults.extend((!stuck.is_empty() || overlap > DEEPEST || rest.1 > DEEPEST).then_some(name));
    }
    assert!(faults.is_empty(), "{faults:?}");
}
