//! Runs a scene, and prints how each actor ends and the digest, as `legwork run` does.
//!
//! `cargo run -p legwork-stage --features same-bits --example digest -- scenes/spider.toml`

use std::path::Path;
use std::process::ExitCode;

use legwork_formats::Disk;
use legwork_stage::{Result, Stage};

/// What is printed for a scene.
pub fn outcome(scene: &Path) -> Result<String> {
    let mut stage = Stage::load(scene, &Disk)?;
    stage.run();
    stage.take_notices().iter().for_each(|notice| eprintln!("{notice}"));
    let actors = stage.actors().iter().map(|actor| format!("{}: {}\n", actor.name(), actor.status()));
    Ok(format!("{}digest {}", actors.collect::<String>(), stage.digest()))
}

fn main() -> ExitCode {
    let scene = std::env::args_os().nth(1).unwrap_or("scenes/spider.toml".into());
    match outcome(scene.as_ref()) {
        Ok(text) => println!("{text}"),
        Err(error) => {
            eprintln!("{}", error.render(false));
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}
