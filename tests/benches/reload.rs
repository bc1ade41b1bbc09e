//! How long after a save `legwork watch` has the first new pose, for a gait edit.
//!
//! `cargo bench -p legwork-tests --bench reload -- SCENE`, with a scene whose first actor walks. A copy is
//! edited, never the scene itself.

use std::io::{BufRead, BufReader};
use std::path::{self, Path};
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

const SAVES: usize = 15;

fn main() {
    let project = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let named = env::args().skip(1).find(|argument| !argument.starts_with("--"));
    let original = path::absolute(project.join(named.as_deref().unwrap_or("scenes/spider.toml"))).unwrap();
    let mut scene: toml::Value = toml::from_str(&fs::read_to_string(&original).unwrap()).unwrap();
    anchor_paths(&mut scene, original.parent().unwrap());
    // The first pose does not depend on how many follow, and fewer make the benchmark short.
    scene["duration"] = 0.5.into();
    let folder = tempfile::tempdir().unwrap();
    let mut save = |lift: f64| {
        let gait = toml::Table::from_iter([("lift".into(), lift.into())]);
        scene["actor"][0].as_table_mut().unwrap().insert("gait".into(), gait.into());
        let (text, started) = (toml::to_string(&scene).unwrap(), Instant::now());
        fs::write(folder.path().join("scene.toml"), text).unwrap();
        started
    };

    let started = save(0.1);
    let mut watcher = Command::new(env!("CARGO_BIN_EXE_legwork-under-test"));
    watcher
        .args(["watch", "scene.toml", "--headless"])
        .current_dir(&folder)
        .env("LEGWORK_CACHE", folder.path());
    let mut watcher = watcher.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(watcher.stdout.take().unwrap()).lines();
    // The clock runs out here, from before the write to the reload's line. Only the time that the line
    // says was spent after the first pose is taken off.
    let mut time = |started: Instant| {
        let (line, whole) = (lines.next().unwrap().unwrap(), started.elapsed().as_secs_f64() * 1e3);
        let after = |words| line.split(words).nth(1)?.split(' ').next()?.parse::<f64>().ok();
        Some(whole - (after("outputs in ")? - after("first pose in ")?))
    };
    let cold = time(started);
    let reloads: Option<Vec<_>> = (1..=SAVES).map(|edit| time(save(0.1 + 0.005 * edit as f64))).collect();
    watcher.kill().and_then(|()| watcher.wait()).unwrap();

    let (cold, mut reloads) = cold.zip(reloads).expect("every load succeeds");
    reloads.sort_by(f64::total_cmp);
    let [best, median, worst] = [0, SAVES / 2, SAVES - 1].map(|place| reloads[place]);
    println!("save to first pose: best {best:.0} ms, median {median:.0} ms, worst {worst:.0} ms");
    println!("cold start, bake included: {cold:.0} ms, {:.0} times the median", cold / median);
}

/// Makes every text that names a file in `folder` an absolute path.
fn anchor_paths(value: &mut toml::Value, folder: &Path) {
    match value {
        toml::Value::String(text) if folder.join(&text).is_file() => {
            *text = folder.join(&text).display().to_string()
        }
        toml::Value::Array(items) => items.iter_mut().for_each(|item| anchor_paths(item, folder)),
        toml::Value::Table(table) => table.iter_mut().for_each(|(_, item)| anchor_paths(item, folder)),
        _ => {}
    }
}
