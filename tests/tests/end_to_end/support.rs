//! A scratch folder to run `legwork` in, and readers of what it writes.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use assert_cmd::Command;
use glam::{Affine3A, Vec3};
use legwork_model::Model;
use serde_json::Value as Json;
use tempfile::TempDir;

/// An ant takes a short walk. Tests edit it by replacing text, and rely on its line numbers.
pub const WALK: &str = r#"duration = 5
fps = 30

[[level]]
box = [6, 0.2, 6]
at = [0, -0.1, 0]

[character.ant]
build = { legs = 6, bones = 3, leg_length = 1.0 }

[[actor]]
name = "worker"
character = "ant"
at = [0, 0, -1]
walk = { to = [[0, 0, 1]], speed = 1.0 }
"#;

/// A path below the root of the repository.
pub fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// `text` with `old`, which must be in it, replaced.
#[track_caller]
pub fn edited(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "no `{old}` in:\n{text}");
    text.replacen(old, new, 1)
}

/// What a command printed.
pub struct Printed {
    pub out: String,
    pub err: String,
}

/// A working folder with a cache of its own.
pub struct Desk(TempDir);

impl Desk {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A desk that holds `scene` as scene.toml.
    pub fn with(scene: &str) -> Self {
        let desk = Self::new();
        desk.write("scene.toml", scene);
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The sorted names in a folder, hidden ones too; none if it does not exist.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).into_iter().flatten();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    #[track_caller]
    pub fn exits(&self, code: i32, arguments: &[&str]) -> Printed {
        let mut command = Command::new(env!("CARGO_BIN_EXE_legwork-under-test"));
        command.current_dir(self.0.path()).env("LEGWORK_CACHE", self.path("cache"));
        let done = command.args(arguments).timeout(Duration::from_secs(600)).assert().code(code);
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Printed { out: text(&done.get_output().stdout), err: text(&done.get_output().stderr) }
    }

    #[track_caller]
    pub fn succeeds(&self, arguments: &[&str]) -> Printed {
        self.exits(0, arguments)
    }

    /// Checks for exit code 2, no result, and each of `phrases` in the message.
    #[track_caller]
    pub fn refuses(&self, arguments: &[&str], phrases: &[&str]) {
        let Printed { out, err } = self.exits(2, arguments);
        assert_eq!(out, "");
        for phrase in phrases {
            assert!(err.contains(phrase), "no `{phrase}` in:\n{err}");
        }
    }

    /// Runs scene.toml with these further arguments, and gives its report.
    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> Json {
        self.succeeds(&[&["run", "scene.toml"], arguments].concat());
        self.report()
    }

    pub fn report(&self) -> Json {
        serde_json::from_slice(&self.read("out/report.json")).unwrap()
    }
}

/// scene.glb read back, with the report that indexes it.
pub struct Export {
    pub model: Model,
    pub report: Json,
    /// The model's joint for each node of the file.
    joints: Vec<usize>,
}

impl Export {
    pub fn of(desk: &Desk) -> Self {
        let model =
            legwork_formats::load_model(desk.path("out/scene.glb"), &legwork_formats::Disk).unwrap().value;
        // A reader may reorder nodes, so match them by their names all the way up.
        let bytes = desk.read("out/scene.glb");
        let size = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
        let document: Json = serde_json::from_slice(&bytes[20..20 + size]).unwrap();
        let nodes = document["nodes"].as_array().unwrap();
        let mut joints = vec![usize::MAX; nodes.len()];
        let roots = document["scenes"][0]["nodes"].as_array().unwrap();
        let mut open: Vec<_> = roots.iter().map(|root| (index(root), None)).collect();
        while let Some((node, parent)) = open.pop() {
            let mut named = model.skeleton.named(nodes[node]["name"].as_str().unwrap());
            joints[node] = named.find(|&joint| model.skeleton.joints()[joint].parent == parent).unwrap();
            let children = nodes[node]["children"].as_array().into_iter().flatten();
            open.extend(children.map(|child| (index(child), Some(joints[node]))));
        }
        Self { model, report: desk.report(), joints }
    }

    pub fn actors(&self) -> &[Json] {
        self.report["actors"].as_array().unwrap()
    }

    pub fn last_frame(&self) -> usize {
        index(&self.report["frames"]) - 1
    }

    /// The model's joint for a node index from the report.
    pub fn joint(&self, node: &Json) -> usize {
        self.joints[index(node)]
    }

    /// The world matrix of each of the model's joints.
    pub fn matrices(&self, frame: usize) -> Vec<Affine3A> {
        let (mut locals, mut matrices) = (Vec::new(), Vec::new());
        let time = frame as f64 / self.report["fps"].as_f64().unwrap();
        self.model.clips[0].sample(&self.model.skeleton, time as f32, &mut locals);
        self.model.skeleton.model_matrices(&locals, &mut matrices);
        matrices
    }

    /// For each leg of an actor, where its joints and then its contact point are in the world.
    pub fn legs(&self, actor: &Json, frame: usize) -> Vec<Vec<Vec3>> {
        let matrices = self.matrices(frame);
        let points = |leg: &Json| {
            let joints = leg["joints"].as_array().unwrap().iter().map(|node| matrices[self.joint(node)]);
            let tip = Vec3::from_array(serde_json::from_value(leg["tip"].clone()).unwrap());
            let contact = joints.clone().next_back().filter(|_| tip != Vec3::ZERO);
            let contact = contact.map(|last| last.transform_point3(tip));
            joints.map(|joint| joint.translation.into()).chain(contact).collect()
        };
        actor["legs"].as_array().unwrap().iter().map(points).collect()
    }

    /// The centre of an actor's hips.
    pub fn position(&self, actor: &Json, frame: usize) -> Vec3 {
        let legs = self.legs(actor, frame);
        legs.iter().map(|leg| leg[0]).sum::<Vec3>() / legs.len() as f32
    }
}

pub fn index(number: &Json) -> usize {
    number.as_u64().unwrap() as usize
}
