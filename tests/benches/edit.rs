//! What one edit of an approved crowd costs, against the whole run.
//!
//! `cargo bench -p legwork-tests --bench edit`. It times whole commands on one thread, and the stepping within `run`.

use std::fs;
use std::process::Command;
use std::time::Instant;

const CROWD: &str = "duration = 20
fps = 30
level = [{ box = [60, 0.2, 60], at = [0, -0.1, 0] }]
character.spider.build = { legs = 8, leg_length = 0.3 }
actor = [{ name = 'spider', character = 'spider', count = 1000, spread = 25, walk = { wander = 5 } }]
";
const EDIT: &str = "base = 'approved.poses'
edit = [{ actors = 'spider.7', from = 3, walk = { to = [[0, 0, 0]] } }]
";
/// The best of so many is taken for the edit, which is short enough for a hiccup to show.
const TRIES: usize = 3;

fn main() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("approved.toml"), CROWD).unwrap();
    fs::write(folder.path().join("noted.toml"), [CROWD, EDIT].concat()).unwrap();
    let time = |arguments: &str| {
        let (mut legwork, started) = (Command::new(env!("CARGO_BIN_EXE_legwork-under-test")), Instant::now());
        legwork.args(arguments.split(' ')).current_dir(&folder).env("LEGWORK_CACHE", folder.path());
        let output = legwork.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let (whole, notes) = (started.elapsed().as_secs_f64(), String::from_utf8_lossy(&output.stderr));
        let each =
            notes.split_once(" us per actor").and_then(|(before, _)| before.rsplit(' ').next()?.parse().ok());
        [whole, each.unwrap_or(f64::NAN)]
    };
    time("bake approved.toml");
    for command in
        ["export NAME.toml --out NAME.poses --threads 1", "run NAME.toml --only report --threads 1"]
    {
        let whole = time(&command.replace("NAME", "approved"));
        let edits = [(); TRIES].map(|()| time(&command.replace("NAME", "noted")));
        println!("{command}");
        for (index, what) in
            ["seconds in all", "microseconds of stepping per actor and frame"].into_iter().enumerate()
        {
            let (whole, edit) = (whole[index], edits.iter().map(|it| it[index]).fold(f64::MAX, f64::min));
            if whole.is_finite() {
                println!(
                    "  {what}: {whole:.2} for the crowd, {edit:.2} for one edit, a share of {:.3}",
                    edit / whole
                );
            }
        }
    }
}
