//! What whole scenes cost for one actor and frame, as a user runs them.
//!
//! `cargo bench -p legwork-tests --bench scenes -- FOLDER`. Each scene is run by `legwork run --only report` at two
//! durations. The difference in processor time leaves out loading, baking and placing, and nothing else.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Instant;
use std::{env, fs};

use clap::Parser;
use cpu_time::ProcessTime;
use toml::{Table, Value};

/// With this as its first argument the program is `legwork`, and ends by printing its own processor time.
const AS_LEGWORK: &str = "--as-legwork";
/// The share of the long run that the short one lasts. Crowds set off within it.
const SHORT: f64 = 0.2;

// That of the command line.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Time whole scenes, by the difference of two durations
#[derive(Parser)]
struct Arguments {
    /// Scenes, or folders of them, from the root of the repository
    #[arg(required = true)]
    scenes: Vec<PathBuf>,
    /// The peer's microseconds for one actor and frame; or a command that prints them first, and takes turns with ours
    #[arg(long)]
    peer: Option<String>,
    /// How often each is timed. The median counts
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..))]
    rounds: u8,
    /// The duration of the long run, in place of the scene's
    #[arg(long)]
    seconds: Option<f64>,
    /// The `count` of every entry that has one, in place of the scene's
    #[arg(long)]
    count: Option<u32>,
    #[arg(long, default_value_t = 1)]
    threads: u16,
    /// Cargo passes it
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<ExitCode> {
    if env::args_os().nth(1).is_some_and(|first| first == AS_LEGWORK) {
        let code = legwork::run_command_line(env::args_os().skip(1));
        eprintln!("processor {}", ProcessTime::now().as_duration().as_secs_f64());
        return Ok(code);
    }
    let arguments = Arguments::parse();
    env::set_current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(".."))?;
    println!("| Scene | Processor, µs | Wall, µs | Peer, µs | Ratio |\n|---|---|---|---|---|");
    for scene in find(&arguments.scenes)? {
        let row = measure(&scene, &arguments).map_err(|fault| format!("{}: {fault}", scene.display()))?;
        let cells = row.map(|figure| if figure.is_nan() { String::new() } else { format!("{figure:.2}") });
        println!("| {} | {} |", scene.file_stem().unwrap_or_default().display(), cells.join(" | "));
    }
    Ok(ExitCode::SUCCESS)
}

fn find(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut scenes = Vec::new();
    for path in paths {
        let path = path.canonicalize().map_err(|fault| format!("{}: {fault}", path.display()))?;
        let mut found = match fs::read_dir(&path) {
            Ok(entries) => entries.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?,
            Err(_) => vec![path],
        };
        found.sort();
        scenes.extend(found.into_iter().filter(|path| path.extension().is_some_and(|it| it == "toml")));
    }
    Ok(scenes)
}

/// The medians of our processor and wall times, of the peer's, and of each round's ratio.
fn measure(scene: &Path, arguments: &Arguments) -> Result<[f64; 4]> {
    let (folder, mut keys) = (tempfile::tempdir()?, fs::read_to_string(scene)?.parse::<Table>()?);
    let home = scene.parent().ok_or("it has no folder")?;
    keys.iter_mut().for_each(|(key, value)| adapt(key, value, home, arguments.count));
    let own = keys.get("duration").and_then(|it| it.as_float().or(it.as_integer().map(|whole| whole as f64)));
    let long = arguments.seconds.or(own).ok_or("it has no `duration`")?;
    let mut run_for = |seconds: f64| {
        keys.insert("duration".into(), seconds.into());
        fs::write(folder.path().join("scene.toml"), keys.to_string())?;
        run(folder.path(), arguments.threads)
    };
    // This fills the cache of bakes, which both runs must find alike.
    run_for(0.0)?;
    let mut rounds = Vec::new();
    for _ in 0..arguments.rounds {
        let (short, long) = (run_for(SHORT * long)?, run_for(long)?);
        let [steps, processor, wall] = [0, 1, 2].map(|at| long[at] - short[at]);
        let [processor, wall] = [processor, wall].map(|seconds| 1e6 * seconds / steps);
        let peer = arguments.peer.as_deref().map_or(Ok(f64::NAN), peer_figure)?;
        rounds.push([processor, wall, peer, processor / peer]);
    }
    Ok([0, 1, 2, 3].map(|at| {
        rounds.sort_by(|a, b| a[at].total_cmp(&b[at]));
        rounds[(rounds.len() - 1) / 2][at].midpoint(rounds[rounds.len() / 2][at])
    }))
}

/// Makes a value of a scene that lies in `home` fit for a copy elsewhere.
fn adapt(key: &str, value: &mut Value, home: &Path, count: Option<u32>) {
    match value {
        Value::Table(table) => table.iter_mut().for_each(|(key, value)| adapt(key, value, home, count)),
        Value::Array(values) => values.iter_mut().for_each(|value| adapt(key, value, home, count)),
        Value::String(text) if key == "moves" || home.join(&*text).is_file() => {
            *text = home.join(&*text).display().to_string();
        }
        Value::Integer(own) if key == "count" => *own = count.map_or(*own, i64::from),
        _ => {}
    }
}

/// Actors times frames, and the seconds of processor and wall time.
fn run(folder: &Path, threads: u16) -> Result<[f64; 3]> {
    let (mut legwork, started) = (Command::new(env::current_exe()?), Instant::now());
    legwork.args([AS_LEGWORK, "run", "scene.toml", "--only", "report", "--threads", &threads.to_string()]);
    let output = legwork.current_dir(folder).env("LEGWORK_CACHE", folder).output()?;
    let (wall, notes) = (started.elapsed().as_secs_f64(), String::from_utf8_lossy(&output.stderr));
    let after = |words: &str| first_number(notes.rsplit_once(words).filter(|_| output.status.success())?.1);
    let figures = || Some([after("stepped ")? * after(" through ")?, after("processor ")?, wall]);
    Ok(figures().ok_or_else(|| format!("it stepped nobody: {}", notes.trim()))?)
}

fn peer_figure(peer: &str) -> Result<f64> {
    if let Ok(figure) = peer.parse() {
        return Ok(figure);
    }
    let words = shlex::split(peer).filter(|words| !words.is_empty()).ok_or("`--peer` is no command")?;
    let output =
        Command::new(&words[0]).args(&words[1..]).output().map_err(|fault| format!("`{peer}`: {fault}"))?;
    let figure = first_number(&String::from_utf8_lossy(&output.stdout)).filter(|_| output.status.success());
    Ok(figure.ok_or_else(|| format!("`{peer}` failed, or printed no number"))?)
}

fn first_number(text: &str) -> Option<f64> {
    text.split_whitespace().find_map(|word| word.parse().ok())
}
