//! What levels of detail save.
//!
//! `cargo bench -p legwork-tests --bench detail -- SCENE...`. It takes the processor time of `Stage::step` on one
//! thread, with every actor near and with every one far away, in turns.

use std::path::Path;

use cpu_time::ProcessTime;
use legwork_formats::Disk;
use legwork_stage::{Detail, Result, Stage};

/// The frames that are timed in a turn, and that let a level settle before it: twice the longest step.
const FRAMES: usize = 32;
/// Those before the first turn, in which crowds set off.
const SETTING_OFF: usize = 60;
const TURNS: usize = 2;

fn main() -> Result<()> {
    for scene in std::env::args().skip(1).filter(|word| word != "--bench") {
        let mut stage = Stage::load(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(&scene), &Disk)?;
        (0..SETTING_OFF).for_each(|_| stage.step());
        let mut seconds = [0.0; 2];
        for turn in 0..2 * TURNS {
            stage.set_detail((turn % 2 == 1).then(|| Detail::new([], 0.0)))?;
            (0..FRAMES).for_each(|_| stage.step());
            let started = ProcessTime::now();
            (0..FRAMES).for_each(|_| stage.step());
            seconds[turn % 2] += started.elapsed().as_secs_f64();
        }
        let actors = stage.actors().len() as f64;
        let [near, far] = seconds.map(|seconds| 1e6 * seconds / (actors * (TURNS * FRAMES) as f64));
        let frames =
            stage.actors().iter().map(|actor| f64::from(actor.frames_per_step())).sum::<f64>() / actors;
        println!(
            "{scene}: {near:.2} µs near, {far:.2} µs far, {:.1} times less, at {frames:.1} frames a step",
            near / far
        );
    }
    Ok(())
}
