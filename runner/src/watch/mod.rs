//! Running a scene again at every save.
//!
//! Each reload has a thread of its own. The watcher waits for it only until its first pose, so a save
//! never queues behind the frames and outputs of the one before; those are dropped once it has loaded.

mod saves;
#[cfg(feature = "viewer")]
mod window;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread;
use std::time::Instant;

use saves::{Save, Saves};
#[cfg(feature = "viewer")]
pub(crate) use window::watch_in_window;

use crate::inputs::Inputs;
use crate::{console, export, host, outputs};
use legwork_stage::export::{Film, check_glb_size};
use legwork_stage::{Assets, Error, Memo, Result, Stage};

/// How many changed files a reload's line names.
const MOST_NAMED: usize = 3;

/// Takes the stage after a frame, with the films of its actors so far.
type OnFrame = Box<dyn FnMut(&Stage, &[Film])>;

/// Whoever follows the reloads besides the terminal.
pub(crate) trait Audience: Sync {
    /// A save has loaded. What is returned is called after each of its frames.
    fn open(&self, _stage: &Stage) -> OnFrame {
        Box::new(|_, _| ())
    }

    /// A line on what is being done, or was done.
    fn tell(&self, _status: &str) {}

    /// The latest save cannot be used, or its outputs cannot be written.
    fn refuse(&self, _error: &Error) {}
}

pub(crate) struct Nobody;

impl Audience for Nobody {}

struct Watch<'a> {
    scene: &'a Path,
    out: &'a Path,
    audience: &'a dyn Audience,
    memo: Memo,
    /// The number of the latest reload that was begun.
    begun: AtomicUsize,
    /// The number of the latest reload that loaded.
    latest: AtomicUsize,
    /// Parts that were redone and that no line has named yet.
    redone: Mutex<Vec<String>>,
    /// Held while exporting, so that quick saves cannot pile exports up or write them out of order.
    exporting: Mutex<()>,
}

/// Runs the scene now and after every save, until the program is ended.
pub(crate) fn watch(scene: &Path, out: &Path, audience: &dyn Audience) -> ! {
    let (memo, begun, latest, redone, exporting) = Default::default();
    let watch = &Watch { scene, out, audience, memo, begun, latest, redone, exporting };
    let (mut saves, mut save) = (Saves::new(), Save { files: Vec::new(), at: Instant::now() });
    let mut number = 0;
    thread::scope(|scope| {
        loop {
            number += 1;
            let inputs = Arc::new(Inputs::watched(&watch.memo));
            let ((loading, loaded), its_inputs) = (mpsc::channel(), inputs.clone());
            scope.spawn(move || watch.reload(number, &save, &its_inputs, loading));
            // Nothing is sent: the wait ends when the sender is dropped.
            let _ = loaded.recv();
            save = saves.next(&inputs.readings());
        }
    })
}

impl Watch<'_> {
    fn reload(&self, number: usize, save: &Save, inputs: &Inputs, loading: mpsc::Sender<()>) {
        self.begun.store(number, Ordering::SeqCst);
        self.audience.tell("loading");
        let mut loading = Some(loading);
        // A pool of its own, or its frames would wait for an export that is no longer wanted.
        let outcome = host::on_threads(None, || self.run(number, save, inputs, &mut loading));
        // Otherwise a file was read in the middle of a save, and the next reload will tell.
        if let Err(error) = outcome
            && saves::are_settled(&inputs.readings())
        {
            let kept = match self.latest.load(Ordering::SeqCst) {
                0 => "waiting for a save",
                latest if latest == number => "the old outputs stay",
                _ => "the last good scene stays",
            };
            let line =
                format!("{}: failed in {} ms; {kept}", title(number, save), save.at.elapsed().as_millis());
            console::note(error.render(console::is_coloured()));
            console::result(&line);
            self.audience.refuse(&error);
            self.audience.tell(&line);
        }
    }

    fn run(
        &self,
        number: usize,
        save: &Save,
        inputs: &Inputs,
        loading: &mut Option<mpsc::Sender<()>>,
    ) -> Result<()> {
        let assets = Assets::load(self.scene, inputs)?;
        export::NAMES
            .iter()
            .try_for_each(|&(name, kind)| outputs::check(&self.out.join(name), kind, inputs))?;
        check_glb_size(&assets)?;
        let frames = assets.scene().frames();
        let mut stage = host::set_stage(assets, inputs)?;
        let (mut show, mut films) = (self.audience.open(&stage), vec![Film::default(); stage.actors().len()]);
        stage.step_observed(&mut films);
        show(&stage, &films);
        let first_pose = save.at.elapsed().as_millis();
        self.note_redone(self.memo.sweep());
        self.latest.store(number, Ordering::SeqCst);
        *loading = None;

        let is_overtaken = || self.latest.load(Ordering::SeqCst) != number;
        let bar = console::frame_bar(frames);
        console::under(&bar, || {
            for _ in (1..frames).take_while(|_| !is_overtaken()) {
                stage.step_observed(&mut films);
                show(&stage, &films);
                bar.inc(1);
            }
        });
        host::show_notices(&mut stage);
        let _turn = self.exporting.lock().unwrap_or_else(PoisonError::into_inner);
        if is_overtaken() {
            return Ok(());
        }
        let mut redone = std::mem::take(&mut *self.redone.lock().unwrap_or_else(PoisonError::into_inner));
        redone.push("actors".into());
        outputs::write_all(&export::files(&stage, &films, self.out)?, inputs)?;
        let line = format!(
            "{}: redid {}; first pose in {first_pose} ms, outputs in {} ms; {}; digest {}",
            title(number, save),
            redone.join(", "),
            save.at.elapsed().as_millis(),
            export::tally(stage.actors()),
            stage.digest(),
        );
        console::result(&line);
        // The window's one line belongs to the latest save, even if that failed.
        if self.begun.load(Ordering::SeqCst) == number {
            self.audience.tell(&line);
        }
        Ok(())
    }

    fn note_redone(&self, parts: Vec<String>) {
        let mut redone = self.redone.lock().unwrap_or_else(PoisonError::into_inner);
        redone.retain(|part| !parts.contains(part));
        redone.extend(parts);
    }
}

/// Such as `load 2 (scene.toml)`.
fn title(number: usize, save: &Save) -> String {
    let name = |file: &PathBuf| file.file_name().unwrap_or(file.as_os_str()).display().to_string();
    let names = save.files.iter().take(MOST_NAMED).map(name).collect::<Vec<_>>().join(", ");
    match save.files.len() {
        0 => format!("load {number}"),
        1..=MOST_NAMED => format!("load {number} ({names})"),
        count => format!("load {number} ({names} and {} more)", count - MOST_NAMED),
    }
}
