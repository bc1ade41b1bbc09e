//! Reloads, shown in the viewer's window.

use std::path::Path;
use std::{panic, thread};

use legwork_stage::export::{Film, Parts};
use legwork_stage::{Error, Member, Stage};
use legwork_viewer::{Actor, Feed, Moment, NoWindow, Show, Viewer};

use super::{Audience, OnFrame};
use crate::interrupt;

/// Watches until the window is closed, and then ends the program. If none opens, `instead` is told why, and
/// the watch goes on without.
pub(crate) fn watch_in_window(scene: &Path, out: &Path, instead: impl FnOnce(NoWindow)) -> ! {
    let (viewer, feed) = Viewer::new();
    thread::scope(|scope| {
        // The scene loads while the window opens.
        let watcher = scope.spawn(|| super::watch(scene, out, &feed));
        match viewer.run(&format!("{} - legwork", scene.display())) {
            Ok(()) => interrupt::exit(),
            Err(reason) => instead(reason),
        }
        let Err(cause) = watcher.join();
        panic::resume_unwind(cause)
    })
}

impl Audience for Feed {
    fn open(&self, stage: &Stage) -> OnFrame {
        let (scene, level) = (stage.assets().scene(), stage.assets().level());
        let actors =
            stage.actors().iter().map(|it| Actor::new(it.name(), it.character().clone(), it.nav().cloned()));
        let (mut show, parts) =
            (Show::new(level.clone(), scene.fps, scene.frames(), actors.collect()), Parts::of(stage));
        if !parts.is_empty() {
            show = show.with_parts(move |frame| parts.triangles_at(frame));
        }
        let (reel, mut sent) = (Feed::open(self, show), Vec::new());
        Box::new(move |stage, films| {
            sent.resize_with(films.len(), Sent::default);
            let actors = stage.actors().iter().zip(films).zip(&mut sent);
            reel.push(actors.map(|((member, film), sent)| sent.next(member, film)).collect());
        })
    }

    fn tell(&self, status: &str) {
        self.status(status);
    }

    fn refuse(&self, error: &Error) {
        self.error(error.render(false));
    }
}

/// What the viewer knows of one actor already.
#[derive(Default)]
struct Sent {
    path_points: usize,
    note: String,
}

impl Sent {
    fn next(&mut self, member: &Member, film: &Film) -> Moment {
        let (mut moment, note) =
            (Moment::new(member.root(), member.pose().clone()), member.status().to_string());
        moment.planted = member.planted().to_vec();
        moment.plan = film.path.get(self.path_points..).unwrap_or_default().to_vec();
        moment.is_there = member.is_present();
        moment.note = (note != self.note).then(|| note.clone());
        *self = Self { path_points: film.path.len(), note };
        moment
    }
}
