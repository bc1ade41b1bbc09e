//! Real files from many exporters.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use glam::Vec3;
use legwork_formats::{Disk, Files, load_geometry, load_model, write_bvh};
use legwork_model::Model;

use crate::damage::{mutated, survive};
use crate::support::*;

/// Every file of the data, at any depth.
fn all_files() -> Vec<PathBuf> {
    let mut open =
        vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data").canonicalize().unwrap()];
    let mut paths = Vec::new();
    while let Some(path) = open.pop() {
        match fs::read_dir(&path) {
            Ok(entries) => open.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => paths.push(path),
        }
    }
    paths
}

/// The disk, with a note of what was read.
#[derive(Default)]
struct Noted(RefCell<BTreeSet<PathBuf>>);

impl Files for Noted {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.borrow_mut().extend(path.canonicalize());
        Disk.read(path)
    }
}

fn files(extensions: &[&str]) -> Vec<PathBuf> {
    let mut paths = all_files();
    paths.retain(|path| {
        extensions.iter().any(|wanted| path.extension().is_some_and(|found| found == *wanted))
    });
    paths.sort();
    assert!(!paths.is_empty());
    paths
}

/// Each point of either list has one of the other within a share of their size.
#[track_caller]
fn assert_same_points(found: &[Vec3], wanted: &[Vec3], path: &Path) {
    let tolerance = 1e-4 * wanted.iter().map(|point| point.length()).fold(0.0, f32::max);
    let is_in = |point: &Vec3, list: &[Vec3]| list.iter().any(|other| other.distance(*point) <= tolerance);
    let some_are_in =
        |some: &[Vec3], list| some.iter().step_by(some.len() / 100 + 1).all(|point| is_in(point, list));
    assert!(some_are_in(found, wanted) && some_are_in(wanted, found), "{}", path.display());
}

fn joints_at(model: &Model, clip: usize, time: f32, of: &Model) -> Vec<Vec3> {
    // A BVH file has no blanks in its names.
    let words = |model| names(model).into_iter().map(|name| name.replace(' ', "_"));
    let (wanted, matrices) = (Vec::from_iter(words(of)), matrices(model, clip, time));
    let named = words(model).zip(matrices).filter(|(name, _)| wanted.contains(name));
    named.map(|(_, matrix)| matrix.translation.into()).collect()
}

#[test]
#[ignore = "needs ../shared"]
fn every_file_loads_and_survives_being_written() {
    let disk = Noted::default();
    for path in files(&["bvh", "fbx", "glb", "gltf", "obj", "vrm"]) {
        let model = match load_model(&path, &disk) {
            Ok(loaded) => loaded.value,
            Err(error) => panic!("{error}"),
        };
        assert_eq!(load_geometry(&path, &Disk).is_ok(), !model.instances.is_empty(), "{}", path.display());
        let back = clean("out.glb", to_glb(&model).unwrap());
        assert_same_points(&vertices(&back), &vertices(&model), &path);
        for (index, clip) in model.clips.iter().enumerate().take(3) {
            let time = (clip.frame_count() / 2) as f32 / clip.rate;
            assert_eq!(back.clips[index].duration, clip.duration);
            assert_same_points(&vertices_at(&back, index, time), &vertices_at(&model, index, time), &path);
            let joints = joints_at(&model, index, time, &model);
            assert_same_points(&joints_at(&back, index, time, &model), &joints, &path);
            let bvh = clean("out.bvh", write_bvh(&model.skeleton, clip).unwrap());
            assert_same_points(&joints_at(&bvh, 0, time, &model), &joints, &path);
        }
    }
    // So a file of a new kind, or a buffer that no model reads, cannot go untested.
    let (mut unread, notes) = (all_files(), files(&["md", "tsv"]));
    unread.retain(|path| !disk.0.borrow().contains(path) && !notes.contains(path));
    assert!(unread.is_empty(), "{unread:?}");
}

/// three.js shares no code with this crate. Vertices are matched one to one, at rest and within each clip.
#[test]
#[ignore = "needs ../shared, and three from `npm ci --prefix tests`"]
fn skinned_vertices_agree_with_three_js() {
    let mut paths = files(&["glb", "gltf"]);
    // three.js unpacks Draco only in a browser's workers.
    paths.retain(|path| !path.to_string_lossy().to_lowercase().contains("draco"));
    paths.retain(|path| load_model(path, &Disk).is_ok_and(|loaded| !loaded.value.instances.is_empty()));
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/pose.mjs");
    let output = std::process::Command::new("node").arg(script).args(&paths).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let files: Vec<Vec<Posed>> = serde_json::from_slice(&output.stdout).unwrap();
    assert!(files.len() == paths.len() && files.iter().filter(|poses| poses.len() > 1).count() >= 10);

    let mut faults = Vec::new();
    for (path, poses) in paths.iter().zip(files) {
        let (model, mut worst) = (load_model(path, &Disk).unwrap().value, 0.0f32);
        for Posed { clip, time, count, step, vertices: wanted } in &poses {
            let found = clip.map_or_else(|| vertices(&model), |clip| vertices_at(&model, clip, *time));
            assert_eq!(found.len(), *count, "{}", path.display());
            let size = found.iter().map(|point| point.distance(found[0])).fold(0.0, f32::max);
            let gaps = found
                .iter()
                .step_by(*step)
                .zip(wanted)
                .map(|(point, &other)| point.distance(other.into()) / size);
            worst = gaps.chain([worst]).max_by(f32::total_cmp).unwrap();
        }
        println!("{worst:.1e} of its size, over {} poses: {}", poses.len(), path.display());
        // three.js takes keys such as (0, 0, 0.707, 0.707) as they are, and legwork makes them unit.
        faults.extend(worst.total_cmp(&5e-4).is_gt().then_some((path, worst)));
    }
    assert_eq!(faults, []);
}

/// Every `step`th of a model's `count` vertices, at rest or at a time of a clip.
#[derive(serde::Deserialize)]
struct Posed {
    clip: Option<usize>,
    time: f32,
    count: usize,
    step: usize,
    vertices: Vec<[f32; 3]>,
}

fn point(point: ufbx::Vec3) -> Vec3 {
    Vec3::new(point.x as f32, point.y as f32, point.z as f32)
}

/// Every vertex in the world, by ufbx's own skinning.
fn skinned(scene: &ufbx::Scene) -> Vec<Vec3> {
    let mut points = Vec::new();
    for (node, mesh) in scene.nodes.iter().filter_map(|node| Some((node, node.mesh.as_ref()?))) {
        let placed = |at| {
            if mesh.skinned_is_local { ufbx::transform_position(&node.geometry_to_world, at) } else { at }
        };
        points.extend(mesh.skinned_position.values.iter().map(|&at| point(placed(at))));
    }
    points
}

/// ufbx poses the file as it was authored, with none of the conversions that loading asks of it.
#[test]
#[ignore = "needs ../shared"]
fn baked_takes_agree_with_the_scene_that_ufbx_evaluates() {
    let mut skinned_poses = 0;
    for path in files(&["fbx"]) {
        let loaded = load_model(&path, &Disk).unwrap();
        let target_axes = ufbx::CoordinateAxes::right_handed_y_up();
        let options = ufbx::LoadOpts {
            target_axes,
            target_unit_meters: 1.0,
            evaluate_skinning: true,
            ..Default::default()
        };
        let scene = ufbx::load_memory(&fs::read(&path).unwrap(), options).unwrap();
        // ufbx blends dual quaternions where a file asks for them, and legwork warns that it does not.
        let is_linear = !loaded.warnings.iter().any(|warning| warning.contains("dual-quaternion"));
        if is_linear && !loaded.value.instances.is_empty() {
            let saved: Vec<_> =
                load_geometry(&path, &Disk).unwrap().value.vertices.iter().map(|at| at.as_vec3()).collect();
            assert_same_points(&saved, &skinned(&scene), &path);
        }
        for (index, clip) in loaded.value.clips.iter().enumerate() {
            let take = scene.anim_stacks.iter().find(|take| *take.element.name == clip.name).unwrap();
            let time = (clip.frame_count() / 2) as f32 / clip.rate;
            let options = ufbx::EvaluateOpts { evaluate_skinning: true, ..Default::default() };
            let posed =
                ufbx::evaluate_scene(&scene, &take.anim, take.time_begin + f64::from(time), options).unwrap();
            let nodes = posed.nodes.iter().filter(|node| !node.is_root);
            let joints: Vec<Vec3> = nodes
                .map(|node| point(ufbx::transform_position(&node.node_to_world, ufbx::Vec3::default())))
                .collect();
            assert_same_points(&joints_at(&loaded.value, index, time, &loaded.value), &joints, &path);

            if !is_linear {
                continue;
            }
            assert_same_points(&vertices_at(&loaded.value, index, time), &skinned(&posed), &path);
            skinned_poses += usize::from(!loaded.value.skins.is_empty());
        }
    }
    println!("{skinned_poses} skinned poses");
    assert!(skinned_poses > 0);
}

#[test]
#[ignore = "needs ../shared"]
fn damaged_binary_fbx_files_cause_no_panic() {
    let mut random = fastrand::Rng::with_seed(2);
    let small =
        files(&["fbx"]).into_iter().map(|path| fs::read(path).unwrap()).filter(|bytes| bytes.len() < 60_000);
    let loaded: usize =
        small.map(|bytes| (0..500).filter(|_| survive("a.fbx", &mutated(&bytes, &mut random))).count()).sum();
    assert!(loaded > 0);
}
