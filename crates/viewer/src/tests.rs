//! The viewer's behaviour, with no window.

use std::sync::Arc;

use glam::{DAffine3, DVec3, Quat, Vec2, Vec3};
use legwork_autorig::{BodyPlan, Character, build_body};
use legwork_skeleton::{Frame, Pose};
use legwork_surface::{LevelBuilder, PartSettings};

use crate::camera::Mount;
use crate::overlays::{Switch, Switches, marks};
use crate::skin::Skins;
use crate::{Actor, Feed, Moment, Reel, Show, Viewer};

/// Actors from this place on appear only at frame 60.
const LATE: usize = 2;

/// Actors 3 m apart that glide along +Z at 1 m/s for 4 s, bobbing, under a roof 2 m up.
struct Glide {
    reel: Reel,
    body: Arc<Character>,
    count: usize,
    fps: f32,
}

impl Glide {
    fn open(feed: &Feed, names: &[&str], fps: f32) -> Self {
        let (body, mut level) = (Arc::new(build_body(&BodyPlan::default()).unwrap()), LevelBuilder::new());
        let roof =
            DAffine3::from_translation(DVec3::Y * 2.0) * DAffine3::from_scale(DVec3::new(50.0, 0.1, 50.0));
        level.add_cube(roof, PartSettings::default());
        let actors = names.iter().map(|&name| Actor::new(name, body.clone(), None)).collect();
        let show = Show::new(Arc::new(level.build().unwrap()), fps.into(), 4 * fps as usize + 1, actors);
        Self { reel: feed.open(show), body, count: names.len(), fps }
    }

    fn make(&self, frames: std::ops::RangeInclusive<usize>) {
        for frame in frames {
            let moment = |place: usize| {
                let at = Vec3::new(3.0 * place as f32, 0.05 * (frame % 2) as f32, frame as f32 / self.fps);
                let mut moment =
                    Moment::new(Frame::new(at, Quat::IDENTITY), Pose::rest(self.body.rig.skeleton()));
                moment.planted = vec![frame % 10 < 6];
                moment.is_there = place < LATE || frame >= 60;
                moment
            };
            self.reel.push((0..self.count).map(moment).collect());
        }
    }
}

fn paused_at(time: f64, names: &[&str]) -> (Viewer, Feed) {
    let (mut viewer, feed) = Viewer::new();
    Glide::open(&feed, names, 30.0).make(0..=120);
    viewer.update(0.0);
    viewer.with_clock(|clock, show| clock.scrub(time, show));
    viewer.update(0.0);
    (viewer, feed)
}

#[test]
fn time_camera_and_chosen_actor_survive_a_reload_and_the_old_show_stays_until_the_new_reaches_them() {
    let (mut viewer, feed) = paused_at(2.0, &["ant"]);
    viewer.camera.orbit(Vec2::new(0.3, 0.1));
    viewer.camera.zoom(1.0);
    viewer.clock.is_playing = true;
    let before = viewer.camera.clone();
    feed.error("broken");
    viewer.update(0.0);
    assert_eq!((viewer.error.as_deref(), viewer.frame()), (Some("broken"), 60));

    let next = Glide::open(&feed, &["bee", "ant"], 60.0);
    next.make(0..=119);
    viewer.update(1.0);
    assert_eq!((viewer.error.as_deref(), viewer.version, viewer.frame()), (None, 1, 60));
    next.make(120..=240);
    viewer.update(1.0);
    assert_eq!((viewer.version, viewer.frame(), viewer.chosen), (2, 120, 1));
    assert_eq!((viewer.camera.rotation(), viewer.camera.distance), (before.rotation(), before.distance));
}

#[test]
fn playing_waits_for_frames_and_loops_and_stepping_stops_at_the_ends() {
    let (mut viewer, feed) = Viewer::new();
    let glide = Glide::open(&feed, &["ant"], 30.0);
    glide.make(0..=40);
    let after = |viewer: &mut Viewer, elapsed| {
        viewer.update(elapsed);
        viewer.frame()
    };
    assert_eq!([0.0, 1.0, 1.0].map(|elapsed| after(&mut viewer, elapsed)), [0, 30, 30]);
    glide.make(41..=120);
    assert_eq!([3.0, 0.1].map(|elapsed| after(&mut viewer, elapsed)), [120, 0]);
    viewer.clock.range = [Some(1.0), Some(2.0)];
    assert_eq!([0.1, 0.5, 0.6].map(|elapsed| after(&mut viewer, elapsed)), [30, 45, 30]);
    for (step, frame) in [(1, 31), (-100, 0), (500, 120)] {
        viewer.with_clock(|clock, show| clock.step(step, show));
        assert_eq!(after(&mut viewer, 1.0), frame);
    }
}

#[test]
fn a_following_camera_keeps_up_without_bobbing_and_a_free_one_stays() {
    let (mut viewer, _feed) = paused_at(2.0, &["ant"]);
    let shift = |viewer: &mut Viewer| {
        let before = viewer.camera.eye();
        viewer.with_clock(|clock, show| clock.step(1, show));
        viewer.update(0.0);
        viewer.camera.eye() - before
    };
    assert!(shift(&mut viewer).abs_diff_eq(Vec3::Z / 30.0, 1e-3));
    viewer.camera.mount = Mount::Free;
    assert_eq!(shift(&mut viewer), Vec3::ZERO);
}

#[test]
fn a_click_chooses_the_actor_that_is_drawn_there() {
    let (mut viewer, _feed) = paused_at(1.0, &["ant", "bee"]);
    let bee = viewer.show().unwrap().actors[1].pelvis(30);
    viewer.look_from(Some(Vec2::new(0.0, 0.2)));
    let drawn = viewer.camera.projection(1.0).project_point3(bee - viewer.camera.eye());
    viewer.pick(Vec2::new(drawn.x, -drawn.y) / 2.0);
    assert_eq!(viewer.chosen, 1);
}

#[test]
fn the_level_is_cut_only_while_it_hides_the_actor() {
    let (mut viewer, _feed) = paused_at(1.0, &["ant"]);
    let radius_from = |viewer: &mut Viewer, pitch| {
        viewer.look_from(Some(Vec2::new(0.0, pitch)));
        viewer.update(1.0);
        viewer.cut().radius
    };
    assert_eq!(radius_from(&mut viewer, 0.0), 0.0);
    assert!(radius_from(&mut viewer, 1.2) > viewer.actor().unwrap().radius);
    viewer.switches.flip(Switch::Cutaway);
    assert_eq!(radius_from(&mut viewer, 1.2), 0.0);
}

#[test]
fn each_overlay_draws_finite_marks_near_its_actor_and_nothing_when_off() {
    let (mut viewer, _feed) = paused_at(2.0, &["ant"]);
    let pelvis = viewer.actor().unwrap().pelvis(60);
    let mut drawn = |switches| {
        viewer.switches = Switches(switches);
        let (marks, skins) = (marks(&viewer, &[]), Skins::of(&viewer));
        marks.among.0.iter().chain(&marks.over.0).chain(&skins.vertices).copied().collect::<Vec<_>>()
    };
    assert!(drawn(0).is_empty());
    for switch in
        [Switch::Skin, Switch::Skeleton, Switch::BendPlanes, Switch::Steps, Switch::Path, Switch::Parts]
    {
        let entries = drawn(1 << switch as u16);
        assert!(
            !entries.is_empty() && entries.as_flattened().iter().all(|number| number.is_finite()),
            "{switch:?}"
        );
        assert!(entries.iter().all(|entry| Vec3::from_slice(entry).distance(pelvis) < 3.0), "{switch:?}");
    }
}

#[test]
fn an_actor_is_not_drawn_before_it_appears() {
    let drawn = |time, names: &[&str]| {
        let (mut viewer, _feed) = paused_at(time, names);
        viewer.switches.flip(Switch::Skeleton);
        let skins = Skins::of(&viewer);
        [skins.vertices.len(), marks(&viewer, &skins.left_out).over.0.len()]
    };
    let (early, all) = (["ant", "bee"], ["ant", "bee", "fly"]);
    assert_eq!(drawn(1.0, &all), drawn(1.0, &early));
    assert_eq!(drawn(2.0, &all), drawn(2.0, &early).map(|count| count / 2 * 3));
}
