//! Reloads, shown in the viewer's window.

use std::path::Path;
use std::sync::Arc;
use std::{panic, thread};

use legwork_autorig::Character;
use legwork_nav::NavVolume;
use legwork_viewer::{Actor, Feed, Moment, NoWindow, Show, Viewer};

use super::Audience;
use crate::error::Error;
use crate::interrupt;
use crate::load::{Assets, Bake, Bakes, Role};
use crate::simulate::{Member, Simulation};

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
    fn open(&self, assets: &Assets, bakes: &Bakes) -> Box<dyn FnMut(&Simulation<'_>)> {
        let actors = assets.scene.actors.iter().flat_map(|entry| {
            let (role, bake) = (&assets.roles[&*entry.character], bakes.shared_by(entry));
            entry
                .names()
                .map(move |name| Actor::new(name, role.clone(), bake.map(|bake| Arc::clone(bake) as _)))
        });
        let show = Show::new(assets.level.clone(), assets.scene.fps, assets.scene.frames(), actors.collect());
        let (reel, mut sent) = (Feed::open(self, show), Vec::new());
        Box::new(move |simulation| {
            sent.resize_with(simulation.members().len(), Sent::default);
            reel.push(
                simulation
                    .members()
                    .iter()
                    .zip(&mut sent)
                    .filter_map(|(member, sent)| sent.next(member))
                    .collect(),
            );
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
    fn next(&mut self, member: &Member<'_>) -> Option<Moment> {
        let (film, note) = (&member.record.film, member.outcome().to_string());
        let mut moment = Moment::new(*film.roots.last()?, film.poses.last()?.clone());
        let is_planted =
            |stances: &Vec<[usize; 2]>| stances.last().is_some_and(|[_, last]| last + 1 == film.roots.len());
        moment.planted = member.record.stances.iter().map(is_planted).collect();
        moment.plan = film.path.get(self.path_points..).unwrap_or_default().to_vec();
        moment.is_there = film.absent < film.roots.len();
        moment.note = (note != self.note).then(|| note.clone());
        *self = Self { path_points: film.path.len(), note };
        Some(moment)
    }
}

impl AsRef<Character> for Role {
    fn as_ref(&self) -> &Character {
        &self.character
    }
}

impl AsRef<NavVolume> for Bake {
    fn as_ref(&self) -> &NavVolume {
        &self.volume
    }
}
