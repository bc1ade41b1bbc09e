//! The viewer in a real window. It needs Xvfb, xdotool and a Vulkan driver such as Mesa's.
//!
//! `cargo test --profile unoptimised -p legwork --features viewer --test window -- --include-ignored`

#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::ops::Range;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use tempfile::TempDir;

const SCENE: &str = r#"duration = 1
fps = 20

[[level]]
box = [4, 0.2, 4]
at = [0, -0.1, 0]

[character.ant]
build = { legs = 6, colour = [1, 0, 0] }

[[actor]]
name = "worker"
character = "ant"
at = [0, 0, -1]
walk = { to = [[0, 0, 1]], speed = 1.0 }
"#;

/// The screen's size, which is the window's.
const WIDTH: usize = 1280;
const HEIGHT: usize = 800;
/// Parts of the window, as columns and rows.
const VIEW: [Range<usize>; 2] = [210..WIDTH, 0..600];
const TIMELINE: [Range<usize>; 2] = [210..WIDTH, 640..770];

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(240);

type Pixels = Vec<[u8; 3]>;

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        // Asked and not killed, so that Xvfb takes its lock file away.
        let _ = Command::new("sh").args(["-c", &format!("kill {}", self.0.id())]).status();
        let _ = self.0.wait();
    }
}

fn watch(folder: &Path) -> Command {
    fs::write(folder.join("scene.toml"), SCENE).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_legwork"));
    command.args(["watch", "scene.toml"]).current_dir(folder).env("LEGWORK_CACHE", folder.join("cache"));
    command.env_remove("WAYLAND_DISPLAY").env_remove("DISPLAY");
    command
}

struct Screen {
    _server: Process,
    display: String,
    folder: TempDir,
}

impl Screen {
    fn new() -> Self {
        let (folder, mut server) = (tempfile::tempdir().unwrap(), Command::new("Xvfb"));
        server.args([
            "-displayfd",
            "1",
            "-nolisten",
            "tcp",
            "-noreset",
            "-screen",
            "0",
            &format!("{WIDTH}x{HEIGHT}x24"),
            "-fbdir",
        ]);
        let mut server =
            Process(server.arg(folder.path()).stdout(Stdio::piped()).spawn().expect("Xvfb is installed"));
        let number = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        Self { _server: server, display: format!(":{number}"), folder }
    }

    fn act(&self, actions: &str) {
        let status = Command::new("xdotool").args(actions.split(' ')).env("DISPLAY", &self.display).status();
        assert!(status.expect("xdotool is installed").success(), "{actions}");
    }

    fn grab(&self, [columns, rows]: [Range<usize>; 2]) -> Pixels {
        // The file ends in the pixels, as blue, green, red and a spare byte.
        let file = fs::read(self.folder.path().join("Xvfb_screen0")).unwrap();
        let (pixels, _) = file[file.len() - WIDTH * HEIGHT * 4..].as_chunks::<4>();
        rows.flat_map(|row| &pixels[row * WIDTH..][columns.clone()]).map(|&[b, g, r, _]| [r, g, b]).collect()
    }

    /// Waits until a part of the window is as `is_right` wants it, and keeps a screenshot in `target/tmp`.
    #[track_caller]
    fn shows(
        &self,
        name: &str,
        part: [Range<usize>; 2],
        mut is_right: impl FnMut(&Pixels) -> bool,
    ) -> Pixels {
        let started = Instant::now();
        let found = loop {
            thread::sleep(Duration::from_millis(300));
            let pixels = self.grab(part.clone());
            // Twice the same, or it may be half of one picture and half of the next.
            if is_right(&pixels) && pixels == self.grab(part.clone()) {
                break Some(pixels);
            } else if started.elapsed() > PATIENCE {
                break None;
            }
        };
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.png"));
        let mut png = png::Encoder::new(fs::File::create(&path).unwrap(), WIDTH as u32, HEIGHT as u32);
        png.set_color(png::ColorType::Rgb);
        png.set_compression(png::Compression::Fastest);
        png.write_header()
            .unwrap()
            .write_image_data(self.grab([0..WIDTH, 0..HEIGHT]).as_flattened())
            .unwrap();
        found.unwrap_or_else(|| panic!("the window never showed it: see {}", path.display()))
    }
}

/// How many pixels are strongly of one of red, green and blue.
fn count(pixels: &Pixels, channel: usize) -> usize {
    let is_strong =
        |pixel: &&[u8; 3]| (1..3).all(|other| pixel[channel] / 2 > pixel[(channel + other) % 3].max(40));
    pixels.iter().filter(is_strong).count()
}

#[test]
#[ignore = "needs Xvfb, xdotool and Mesa"]
fn a_save_changes_the_picture_and_keeps_time_and_camera() {
    let screen = Screen::new();
    let save = |text: &str| fs::write(screen.folder.path().join("scene.toml"), text).unwrap();
    let _watcher = Process(watch(screen.folder.path()).env("DISPLAY", &screen.display).spawn().unwrap());
    screen.shows("opened", VIEW, |view| count(view, 0) > 3000);
    screen.shows("simulated", VIEW, |_| screen.folder.path().join("out/report.json").exists());

    // With no window manager, nothing else gives the window the keyboard. The skeleton comes last, so
    // whatever picture has it has all the rest.
    screen.act("search --name legwork windowfocus --sync");
    screen.act("mousemove 700 100 key End Left Left x click 5");
    screen.act("key 2");
    let is_bone = |&[r, g, b]: &[u8; 3]| r < 80 && g > 195 && b > 245;
    screen.shows("skeleton", VIEW, |view| view.iter().any(is_bone));
    screen.act("key 2");
    let red = screen.shows("red", VIEW, |view| !view.iter().any(is_bone));
    let timeline = screen.grab(TIMELINE);

    save(&SCENE.replace("[1, 0, 0]", "[0, 1, 0]"));
    screen.shows("green", VIEW, |view| count(view, 1) > 3000 && count(view, 0) == 0);
    save(&SCENE.replace("[1, 0, 0]", "[0, 1, 0]").replace("speed", "sped"));
    let card = |view: &Pixels| view.iter().filter(|&&pixel| pixel == [44, 24, 28]).count();
    screen.shows("error", VIEW, |view| card(view) > 10_000 && count(view, 1) > 3000);
    save(SCENE);
    screen.shows("mended", VIEW, |view| *view == red);
    assert!(screen.grab(TIMELINE) == timeline, "the playhead moved");
}

#[test]
fn with_no_display_it_says_so_and_writes_the_outputs() {
    let folder = tempfile::tempdir().unwrap();
    let mut watcher =
        Process(watch(folder.path()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap());
    let notes = BufReader::new(watcher.0.stderr.as_mut().unwrap()).lines().map_while(Result::ok);
    assert!(notes.take(3).any(|note| note.starts_with("no window: there is no display")));
    let line = BufReader::new(watcher.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    assert!(line.starts_with("load 1: redid") && folder.path().join("out/scene.glb").exists(), "{line}");
}
