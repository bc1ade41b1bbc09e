//! All that the window shows and remembers, apart from the window.

use std::sync::mpsc::{self, Receiver};

use glam::{Vec2, Vec3};
use legwork_surface::Surface;

use crate::camera::{Camera, HALF_HEIGHT, Mount};
use crate::clock::Clock;
use crate::feed::Message;
use crate::overlays::{Switch, Switches};
use crate::{Actor, Feed, Moment, Show};

/// Seconds that the cut takes to open or close, so that a passing pillar does not make it flash.
const OPENING: f32 = 0.25;
/// The radius of the cut at least, as a share of half the view's height: room to see where the actor is going.
const WIDE_CUT: f32 = 1.25;

/// A show, and where the rest of its frames come from.
struct Running(Show, Receiver<Vec<Moment>>);

impl Running {
    fn catch_up(&mut self) {
        // Bounded, so that a fast simulation cannot keep the window from drawing.
        let wanted = self.0.frames.saturating_sub(self.0.made);
        self.1.try_iter().take(wanted).for_each(|moments| self.0.push(moments));
    }
}

/// The cone from the eye in which the level is left out, where it stands between the eye and an actor.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Cut {
    pub centre: Vec3,
    /// At the centre, in metres; zero for no cut.
    pub radius: f32,
    /// The plane that the actor stands on, below which nothing is cut from above.
    pub ground: Vec3,
    pub up: Vec3,
}

/// The receiving end of a [`Feed`].
pub struct Viewer {
    messages: Receiver<Message>,
    present: Option<Running>,
    /// A newer show that has not reached the playhead yet.
    coming: Option<Running>,
    /// The show before the present one.
    pub(crate) former: Option<Show>,
    /// How many shows have been put up.
    pub(crate) version: usize,
    pub(crate) clock: Clock,
    pub(crate) camera: Camera,
    pub(crate) switches: Switches,
    /// The place among the show's actors of the one that is followed and marked.
    pub(crate) chosen: usize,
    pub(crate) status: String,
    pub(crate) error: Option<String>,
    /// How far the cut is open, from 0 to 1.
    opening: f32,
}

impl Viewer {
    /// A viewer with nothing to show, and its feed.
    pub fn new() -> (Self, Feed) {
        let (sender, messages) = mpsc::channel();
        let (present, coming, former, version, clock, camera) = Default::default();
        let (switches, chosen, status, error, opening) = Default::default();
        (
            Self {
                messages,
                present,
                coming,
                former,
                version,
                clock,
                camera,
                switches,
                chosen,
                status,
                error,
                opening,
            },
            Feed(sender),
        )
    }

    pub(crate) fn show(&self) -> Option<&Show> {
        self.present.as_ref().map(|running| &running.0)
    }

    pub(crate) fn frame(&self) -> usize {
        self.show().map_or(0, |show| self.clock.frame(show))
    }

    pub(crate) fn actor(&self) -> Option<&Actor> {
        self.show()?.actors.get(self.chosen)
    }

    pub(crate) fn is_catching_up(&self) -> bool {
        self.coming.is_some()
    }

    /// Takes in what was sent, and lets `elapsed` seconds pass.
    pub(crate) fn update(&mut self, elapsed: f64) {
        for message in self.messages.try_iter() {
            match message {
                Message::Open(show, frames) => {
                    (self.coming, self.error) = (Some(Running(show, frames)), None)
                }
                Message::Status(line) => self.status = line,
                Message::Error(text) => self.error = Some(text),
            }
        }
        self.present.iter_mut().chain(&mut self.coming).for_each(Running::catch_up);
        let time = self.clock.time;
        if let Some(running) = self.coming.take_if(|Running(show, _)| show.frame_at(time) < show.made) {
            self.put_up(running);
        } else if self.coming.is_none() {
            // While a show is coming the clock stands, or a slow simulation would never reach it.
            self.with_clock(|clock, show| clock.tick(elapsed, show));
        }
        self.with_camera(Camera::track);
        let change = if self.switches.is_on(Switch::Cutaway) && self.is_hidden() { 1.0 } else { -1.0 };
        self.opening = (self.opening + change * elapsed as f32 / OPENING).clamp(0.0, 1.0);
    }

    fn put_up(&mut self, running: Running) {
        let name = self.actor().map(|actor| actor.name.as_str());
        let is_first_actor = name.is_none();
        self.chosen = running.0.actors.iter().position(|actor| Some(&*actor.name) == name).unwrap_or(0);
        self.clock.time = self.clock.time.min(running.0.duration());
        self.former = self.present.replace(running).map(|running| running.0);
        self.version += 1;
        if is_first_actor && self.actor().is_some() {
            self.camera.mount = Mount::Follow;
            self.with_camera(Camera::frame_actor);
            self.look_from(None);
        } else if self.version == 1 {
            self.frame_level();
        }
    }

    pub(crate) fn with_clock(&mut self, act: impl FnOnce(&mut Clock, &Show)) {
        if let Some(Running(show, _)) = &self.present {
            act(&mut self.clock, show);
        }
    }

    pub(crate) fn with_camera(&mut self, act: impl FnOnce(&mut Camera, &Show, &Actor, usize)) {
        if let Some(Running(show, _)) = &self.present
            && let Some(actor) = show.actors.get(self.chosen)
        {
            act(&mut self.camera, show, actor, self.clock.frame(show));
        }
    }

    pub(crate) fn look_from(&mut self, angles: Option<Vec2>) {
        self.with_camera(|camera, show, actor, frame| camera.look_from(angles, show, actor, frame));
    }

    pub(crate) fn frame_level(&mut self) {
        let pelvises = self.show().into_iter().flat_map(|show| &show.actors).map(|actor| {
            (actor.pelvis(self.frame()) - actor.radius, actor.pelvis(self.frame()) + actor.radius)
        });
        let boxes = pelvises.chain(self.show().and_then(|show| show.level.bounds()));
        if let Some((min, max)) = boxes.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) {
            self.camera.frame_bounds(min, max);
        }
    }

    /// Chooses the nearest actor at a place in the view, if there is one; see [`Camera::ray`].
    pub(crate) fn pick(&mut self, place: Vec2) {
        let (eye, ray, frame) = (self.camera.eye(), self.camera.ray(place), self.frame());
        let miss = |(index, actor): (usize, &Actor)| {
            let way = actor.pelvis(frame) - eye;
            let miss = way.reject_from_normalized(ray).length() / actor.radius;
            (way.dot(ray) > 0.0 && miss < 1.0).then_some((index, miss))
        };
        let hits = self.show().into_iter().flat_map(|show| show.present(frame)).filter_map(miss);
        self.chosen = hits.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(self.chosen, |(index, _)| index);
    }

    /// Whether the level hides the chosen actor's pelvis or the root of a limb. Feet sink into rough ground
    /// too often to count.
    fn is_hidden(&self) -> bool {
        let (Some(show), Some(actor)) = (self.show(), self.actor()) else { return false };
        let moment = actor.at(self.frame());
        let chains = actor.rig().chains().iter().filter(|chain| chain.length > 0.0);
        let roots = chains.map(|chain| moment.joint(chain.joints[0]).position);
        roots
            .chain([actor.pelvis(self.frame())])
            .any(|point| show.level.cast(point, self.camera.eye()).is_some())
    }

    pub(crate) fn cut(&self) -> Cut {
        let Some(actor) = self.actor() else { return Cut { up: Vec3::Y, ..Cut::default() } };
        let (frame, up) = (self.frame(), actor.at(self.frame()).up());
        let centre = actor.pelvis(frame);
        let lowest = actor
            .rig()
            .legs()
            .iter()
            .map(|leg| (actor.contact(frame, leg) - centre).dot(up))
            .fold(0.0, f32::min);
        let wide = (centre.distance(self.camera.eye()) * HALF_HEIGHT * WIDE_CUT).max(actor.radius * 1.5);
        Cut { centre, radius: wide * self.opening, ground: centre + up * (lowest + 0.08 * actor.size), up }
    }
}
