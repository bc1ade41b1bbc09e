//! Scenes from text, and measures of how far bodies are in each other and in the level.

use std::io;
use std::path::{Path, PathBuf};

use glam::Vec3;
use legwork_actor::Outline;
use legwork_formats::{Disk, Files};
use legwork_stage::{Member, Stage};
use legwork_surface::{Level, Patch, Surface};

pub const FPS: usize = 30;
pub const FLOOR: &str = "{ box = [24, 0.2, 24], at = [0, -0.1, 0] }";
/// In leg lengths: how deep skin may be in the level, and one trunk in another.
pub const DEEPEST: f32 = 0.05;

/// A scene beside the files of the project.
struct Scene(String);

impl Files for Scene {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if path == Path::new("scene.toml") { Ok(self.0.clone().into_bytes()) } else { Disk.read(path) }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        Disk.list(folder)
    }
}

pub fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// A scene with these parts of a level, the characters `person`, `dog`, `spider` and `matched`, which is a person
/// with moves, and the motion `walk`.
pub fn stage(level: &[&str], rest: &str) -> Stage {
    let text = format!(
        "duration = 600\nfps = {FPS}\nlevel = [{}]\nmotion.walk = {{ clip = {:?}, loop = true }}\n\
         character.person.build = {{ legs = 2, arms = 2, leg_length = 0.9 }}\n\
         character.matched = {{ build = {{ legs = 2, arms = 2, leg_length = 0.9 }}, moves = [{:?}] }}\n\
         character.dog.build = {{ legs = 4, leg_length = 0.6 }}\n\
         character.spider.build = {{ legs = 8, leg_length = 0.6 }}\n{rest}",
        level.join(", "),
        in_project("scenes/motions/walk.bvh"),
        in_project("scenes/motions/*.bvh"),
    );
    Stage::load("scene.toml", &Scene(text)).unwrap_or_else(|error| panic!("{}", error.render(false)))
}

/// The worst of a run, in leg lengths, as seen a few times a second.
#[derive(Debug, Default)]
pub struct Depths {
    pub skin: f32,
    pub trunks: f32,
}

pub fn play(stage: &mut Stage, seconds: usize) -> Depths {
    let mut worst = Depths::default();
    for _ in 0..5 * seconds {
        (0..FPS / 5).for_each(|_| stage.step());
        let skins = stage.actors().iter().flat_map(|member| skin_depths(member, stage.assets().level()));
        worst = Depths { skin: skins.fold(worst.skin, f32::max), trunks: worst.trunks.max(overlap(stage)) };
    }
    worst
}

/// In the scene's space.
pub fn place(stage: &Stage, actor: usize) -> Vec3 {
    (stage.actors()[actor].root().position.as_dvec3() + stage.assets().level().origin()).as_vec3()
}

pub fn statuses(stage: &Stage) -> Vec<&'static str> {
    stage.actors().iter().map(|member| member.status().name()).collect()
}

/// The deepest that one trunk is in another, in leg lengths.
pub fn overlap(stage: &Stage) -> f32 {
    let body = |member: &Member| {
        let rig = &member.character().rig;
        (Outline::of(rig).at(member.root(), Vec3::ZERO), rig.leg_length().unwrap())
    };
    let (bodies, mut deepest) = (Vec::from_iter(stage.actors().iter().map(body)), 0.0);
    for (index, (one, size)) in bodies.iter().enumerate() {
        for (other, _) in &bodies[..index] {
            let [own, theirs] = one.nearest_points(other);
            let depth = (one.core + other.core - own.distance(theirs)) / size;
            if depth > deepest && stage.assets().level().cast(own, theirs).is_none() {
                deepest = depth;
            }
        }
    }
    deepest
}

/// How deep in the level the skin of the legs is, and that of the rest, in leg lengths. A level need not be closed,
/// so skin is inside if an odd number of faces lie on the way to it from the hips, both straight and along the bones.
pub fn skin_depths(member: &Member, level: &Level) -> [f32; 2] {
    let (character, root, pose) = (member.character(), member.root(), member.pose());
    let (model, rig, mut deepest) = (&character.model, &character.rig, [0.0_f32; 2]);
    let matrices: Vec<_> = (0..pose.frames.len()).map(|joint| pose.matrix(&model.skeleton, joint)).collect();
    let is_leg = |joint| {
        let is_of = |node: usize| {
            rig.legs().iter().any(|leg| [Some(node), rig.nodes()[node].parent].contains(&Some(leg.node)))
        };
        rig.chains().iter().any(|chain| chain.joints.contains(&joint) && is_of(chain.node))
    };
    let (size, at) =
        (rig.leg_length().unwrap(), |joint: usize| root.transform_point(pose.frames[joint].position));
    let mut patch = Patch::default();
    patch.refresh(level, at(rig.pelvis()), 1.3 * size);
    let level = patch.over(level);
    let crossings = |from: Vec3, to: Vec3| {
        let next = |from: &Vec3| level.cast(*from, to).map(|hit| hit.point.move_towards(to, 1e-4 * size));
        std::iter::successors(Some(from), next).take(9).count() - 1
    };
    let along_bones = |joint: usize| {
        let line = std::iter::once(joint).chain(model.skeleton.ancestors(joint));
        let points: Vec<_> =
            line.take_while(|&joint| joint != rig.pelvis()).chain([rig.pelvis()]).map(at).collect();
        points.windows(2).map(|bone| crossings(bone[1], bone[0])).sum::<usize>()
    };
    for part in model.posed(&matrices) {
        for (vertex, &point) in part.positions.iter().enumerate().step_by(3) {
            let (point, hips) = (root.transform_point(point), at(rig.pelvis()));
            if crossings(hips, point) % 2 == 1
                && let Some((joint, _)) = part.movers(model, vertex).max_by(|a, b| a.1.total_cmp(&b.1))
                && (along_bones(joint) + crossings(at(joint), point)) % 2 == 1
                && let Some(nearest) = level.nearest(point, size)
            {
                let slot = &mut deepest[usize::from(!is_leg(joint))];
                *slot = slot.max(nearest.distance / size);
            }
        }
    }
    deepest
}
