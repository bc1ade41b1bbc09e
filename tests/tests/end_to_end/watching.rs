//! `legwork watch` with no window, under the ways that editors and exporters save.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{fs, thread};

use crate::support::{Desk, WALK, edited};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(180);

struct Watcher<'a> {
    desk: &'a Desk,
    process: Child,
    lines: Receiver<String>,
}

impl<'a> Watcher<'a> {
    fn start(desk: &'a Desk, arguments: &[&str]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_legwork-under-test"));
        command.args(["watch", "scene.toml"]).args(arguments).current_dir(desk.path(""));
        command.env("LEGWORK_CACHE", desk.path("cache")).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        // Beside the scene, so that every test has a busy file in a watched folder.
        command.stdout(Stdio::piped()).stderr(fs::File::create(desk.path("log")).unwrap());
        let (mut process, (sender, lines)) = (command.spawn().unwrap(), mpsc::channel());
        let printed = BufReader::new(process.stdout.take().unwrap());
        thread::spawn(move || printed.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self { desk, process, lines }
    }

    fn log(&self) -> String {
        String::from_utf8(self.desk.read("log")).unwrap()
    }

    /// The next line, which must start so. Loads are numbered, so one too many shows in the next line.
    #[track_caller]
    fn prints(&self, start: &str) -> String {
        let line = self.lines.recv_timeout(PATIENCE).unwrap_or_default();
        assert!(line.starts_with(start), "`{line}` does not start with `{start}`\n{}", self.log());
        line
    }
}

impl Drop for Watcher<'_> {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

/// A second's walk, with feet lifted this many thousandths of a leg.
fn walk(lift: u32) -> String {
    format!("{}gait = {{ lift = 0.{lift:03} }}\n", edited(WALK, "duration = 5", "duration = 1"))
}

fn save_by_rename(desk: &Desk, text: &str) {
    desk.write("scene.toml.new", text);
    fs::rename(desk.path("scene.toml.new"), desk.path("scene.toml")).unwrap();
}

#[test]
fn each_save_redoes_only_what_it_changed_and_gives_the_files_of_a_cold_run() {
    let desk = Desk::with(&walk(100));
    let watcher = Watcher::start(&desk, &["--headless"]);
    watcher.prints("load 1: redid level, character `ant`, nav, actors;");
    save_by_rename(&desk, &walk(110));
    watcher.prints("load 2 (scene.toml): redid actors;");
    let scene = edited(&walk(110), "bones = 3", "bones = 3, girth = 1.2");
    save_by_rename(&desk, &scene);
    watcher.prints("load 3 (scene.toml): redid character `ant`, actors;");
    let scene = edited(&scene, "[6, 0.2, 6]", "[5, 0.2, 5]");
    desk.write("scene.toml", &scene);
    watcher.prints("load 4 (scene.toml): redid level, nav, actors;");
    let scene = edited(&scene, "0.110", "0.2");
    desk.write("scene.toml", &scene);
    watcher.prints("load 5 (scene.toml): redid actors;");

    let cold = Desk::with(&scene);
    cold.run(&[]);
    for name in ["out/scene.glb", "out/report.json", "out/preview.png"] {
        assert!(desk.read(name) == cold.read(name), "{name} differs");
    }
    let log = watcher.log();
    assert!(log.contains("no window: --headless"), "{log}");
    assert!(!log.contains(['\r', '\x1b']), "a progress bar was drawn into a file: {log:?}");
}

#[test]
fn a_file_that_is_empty_or_missing_in_the_middle_of_a_save_is_one_reload() {
    let desk = Desk::with(&walk(100));
    let watcher = Watcher::start(&desk, &["--headless"]);
    watcher.prints("load 1:");
    desk.write("scene.toml", "");
    thread::sleep(Duration::from_millis(100));
    desk.write("scene.toml", walk(110));
    watcher.prints("load 2 (scene.toml): redid actors;");
    fs::rename(desk.path("scene.toml"), desk.path("scene.toml~")).unwrap();
    thread::sleep(Duration::from_millis(100));
    desk.write("scene.toml", walk(120));
    watcher.prints("load 3 (scene.toml): redid actors;");
    assert!(!watcher.log().contains("error"), "{}", watcher.log());

    desk.write("scene.toml", "");
    watcher.prints("load 4 (scene.toml): failed");
}

#[test]
fn a_broken_scene_is_waited_for_and_a_broken_save_keeps_the_last_good_one() {
    let broken = edited(&walk(100), "speed", "sped");
    let desk = Desk::with(&broken);
    let watcher = Watcher::start(&desk, &[]);
    assert!(watcher.prints("load 1: failed").ends_with("waiting for a save"));
    for phrase in ["no window: ", "scene.toml:15", "did you mean `speed`?"] {
        assert!(watcher.log().contains(phrase), "{}", watcher.log());
    }
    assert!(desk.list("out").is_empty());
    desk.write("scene.toml", walk(100));
    watcher.prints("load 2 (scene.toml): redid level");

    let good = desk.read("out/report.json");
    desk.write("scene.toml", &broken);
    assert!(watcher.prints("load 3 (scene.toml): failed").ends_with("the last good scene stays"));
    assert_eq!(desk.read("out/report.json"), good);
    desk.write("scene.toml", walk(110));
    watcher.prints("load 4 (scene.toml): redid actors;");
}

#[test]
fn a_scene_that_is_not_there_is_refused() {
    Desk::with(WALK).refuses(&["watch", "scen.toml"], &["no such file", "did you mean `scene.toml`?"]);
}

#[test]
fn the_buffer_of_a_gltf_is_watched_even_before_its_folder_exists() {
    let floor = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "floor.bin", "byteLength": 36}]}"#;
    let corners = |y: f32| [-5.0, y, -4.0, 0.0, y, 6.0, 5.0, y, -4.0].map(f32::to_le_bytes).concat();
    let desk = Desk::with(&edited(&walk(100), "box = [6, 0.2, 6]", r#"mesh = "art/set/floor.gltf""#));
    let watcher = Watcher::start(&desk, &["--headless"]);
    watcher.prints("load 1: failed");
    desk.write("art/set/floor.gltf", floor);
    watcher.prints("load 2 (floor.gltf): failed");
    desk.write("art/set/floor.bin", corners(0.0));
    watcher.prints("load 3 (floor.bin): redid");
    let before = desk.report();
    desk.write("art/set/floor.bin", corners(0.5));
    watcher.prints("load 4 (floor.bin): redid level, nav, actors;");
    assert_ne!(desk.report()["digest"], before["digest"]);
}

#[test]
#[cfg(unix)]
fn a_link_or_a_folder_that_is_swapped_is_followed_though_dates_and_sizes_agree() {
    let desk = Desk::new();
    for (release, lift) in [("1", 100), ("2", 200), ("3", 300)] {
        let name = format!("{release}/scene.toml");
        desk.write(&name, walk(lift));
        fs::File::open(desk.path(&name)).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    for (target, link) in [("1", "current"), ("2", "next"), ("current/scene.toml", "scene.toml")] {
        std::os::unix::fs::symlink(target, desk.path(link)).unwrap();
    }
    let (watcher, rename) = (Watcher::start(&desk, &["--headless"]), |from, to| {
        fs::rename(desk.path(from), desk.path(to)).unwrap();
    });
    watcher.prints("load 1: redid");
    rename("next", "current");
    watcher.prints("load 2 (scene.toml): redid actors;");
    rename("2", "old");
    rename("3", "2");
    watcher.prints("load 3 (scene.toml): redid actors;");
}

#[test]
fn outputs_beside_the_scene_cause_no_reload() {
    let desk = Desk::with(&walk(100));
    let watcher = Watcher::start(&desk, &["--headless", "--out", "."]);
    watcher.prints("load 1:");
    // Longer than the watcher's own look round.
    thread::sleep(Duration::from_millis(700));
    save_by_rename(&desk, &walk(110));
    watcher.prints("load 2 (scene.toml): redid actors;");
    assert_eq!(desk.list(""), ["cache", "log", "preview.png", "report.json", "scene.glb", "scene.toml"]);
}

#[test]
fn two_hundred_quick_saves_end_on_the_last() {
    let last = Desk::with(&walk(300)).run(&["--only", "report"]);
    let desk = Desk::with(&walk(100));
    let watcher = Watcher::start(&desk, &["--headless"]);
    watcher.prints("load 1:");
    for save in 1..=200 {
        if save % 2 == 0 {
            save_by_rename(&desk, &walk(100 + save));
        } else {
            desk.write("scene.toml", walk(100 + save));
        }
        // Some pauses are just long enough for a reload to start, so that saves land in all its stages.
        thread::sleep(Duration::from_millis(if save % 10 == 0 { 20 + u64::from(save) / 4 } else { 1 }));
    }
    while !watcher.prints("load").ends_with(last["digest"].as_str().unwrap()) {}
    assert!(watcher.lines.recv_timeout(Duration::from_secs(1)).is_err(), "an older save came after the last");
    assert_eq!(desk.report(), last);
    assert!(!watcher.log().contains("error"), "{}", watcher.log());
}

#[cfg(unix)]
#[test]
fn ctrl_c_while_writing_leaves_whole_files_and_no_others() {
    use std::io::Write;
    use std::os::unix::process::ExitStatusExt;

    let desk = Desk::with(&edited(WALK, "at = [0, 0, -1]", "count = 30\nat = [0, 0, -1]"));
    let mut watcher = Watcher::start(&desk, &["--headless"]);
    // Started beforehand, since writing takes only milliseconds.
    let script = format!("read go && kill -INT {}", watcher.process.id());
    let mut finger = Command::new("sh").args(["-c", &script]).stdin(Stdio::piped()).spawn().unwrap();
    let started = Instant::now();
    while desk.list("out").is_empty() {
        assert!(started.elapsed() < PATIENCE, "{}", watcher.log());
        thread::sleep(Duration::from_micros(100));
    }
    writeln!(finger.stdin.as_ref().unwrap()).unwrap();
    assert!(finger.wait().unwrap().success());
    assert_eq!(watcher.process.wait().unwrap().signal(), Some(2));
    assert_eq!(desk.list("out"), ["preview.png", "report.json", "scene.glb"]);
    assert_eq!(crate::support::Export::of(&desk).actors().len(), 30);
}
