//! The keyboard, and the mouse in the view.

use std::f32::consts::FRAC_PI_2;

use egui::{Event, Key, PointerButton, Response};
use glam::Vec2;

use crate::Viewer;
use crate::camera::{Camera, Mount};
use crate::overlays::Switch;

/// Doublings of the picture for a point of scrolling; a notch of a wheel is ten points.
const ZOOM: f32 = 0.02;
/// Frames that an arrow key steps with Shift.
const LONG_STEP: isize = 10;

pub(super) const SPEEDS: [f64; 5] = [0.1, 0.25, 0.5, 1.0, 2.0];

/// Each with its key, and its angles round from the actor's front and above its horizon.
pub(super) const VIEWS: [(&str, Key, Vec2); 3] = [
    ("Front", Key::Z, Vec2::new(0.0, 0.03)),
    ("Side", Key::X, Vec2::new(FRAC_PI_2, 0.03)),
    ("Top", Key::Y, Vec2::new(FRAC_PI_2, FRAC_PI_2)),
];

pub(super) const HELP: [(&str, &str); 13] = [
    ("Drag", "orbit"),
    ("Right drag", "pan"),
    ("Wheel", "zoom"),
    ("Click, N", "choose an actor"),
    ("Space", "play, pause"),
    ("Left, Right", "step; Shift: ten"),
    ("Up, Down", "faster, slower"),
    ("Home, End", "start, end"),
    ("I, O", "loop from, to"),
    ("L", "loop it all"),
    ("C", "camera"),
    ("F, A", "frame actor, all"),
    ("Z, X, Y", "front, side, top"),
];

pub(super) fn keyboard(context: &egui::Context, viewer: &mut Viewer) {
    for event in context.input(|input| input.events.clone()) {
        match event {
            Event::Key { key, pressed: true, modifiers, .. } => press(viewer, key, modifiers.shift),
            // kiss3d passes digits on only as text.
            Event::Text(text) => {
                if let Ok(digit @ 0..=9) = text.parse::<usize>() {
                    viewer.switches.flip(Switch::ALL[(digit + 9) % 10].0);
                }
            }
            _ => {}
        }
    }
}

fn press(viewer: &mut Viewer, key: Key, is_shifted: bool) {
    let (step, clock) = (if is_shifted { LONG_STEP } else { 1 }, &mut viewer.clock);
    match key {
        Key::Space => clock.is_playing ^= true,
        Key::ArrowLeft => viewer.with_clock(|clock, show| clock.step(-step, show)),
        Key::ArrowRight => viewer.with_clock(|clock, show| clock.step(step, show)),
        Key::ArrowUp => {
            clock.speed = SPEEDS.into_iter().find(|&speed| speed > clock.speed).unwrap_or(clock.speed)
        }
        Key::ArrowDown => {
            clock.speed = SPEEDS.into_iter().rfind(|&speed| speed < clock.speed).unwrap_or(clock.speed)
        }
        Key::Home => viewer.with_clock(|clock, show| clock.scrub(clock.looped(show)[0], show)),
        Key::End => viewer.with_clock(|clock, show| clock.scrub(clock.looped(show)[1], show)),
        Key::I => clock.range = [Some(clock.time), clock.range[1].filter(|&end| end > clock.time)],
        Key::O => clock.range = [clock.range[0].filter(|&start| start < clock.time), Some(clock.time)],
        Key::L => clock.range = [None; 2],
        Key::N => choose_next(viewer, if is_shifted { -1 } else { 1 }),
        Key::F => viewer.with_camera(Camera::frame_actor),
        Key::A => viewer.frame_level(),
        Key::C => {
            viewer.camera.mount = match viewer.camera.mount {
                Mount::Free => Mount::Follow,
                Mount::Follow => Mount::Ride,
                Mount::Ride => Mount::Free,
            }
        }
        _ => VIEWS.iter().filter(|view| view.1 == key).for_each(|view| viewer.look_from(Some(view.2))),
    }
}

pub(super) fn choose_next(viewer: &mut Viewer, step: isize) {
    let count = viewer.show().map_or(0, |show| show.actors.len()).max(1);
    viewer.chosen = (viewer.chosen as isize + step).rem_euclid(count as isize) as usize;
}

pub(super) fn mouse(view: &Response, viewer: &mut Viewer) {
    let in_heights = |span: egui::Vec2| Vec2::new(span.x, span.y) / view.rect.height().max(1.0);
    // The events themselves, because egui's smoothing lags for seconds where pictures come slowly.
    let turn = |event: &Event| if let Event::MouseWheel { delta, .. } = event { delta.y } else { 0.0 };
    let scroll: f32 = view.ctx.input(|input| input.events.iter().map(turn).sum());
    if view.dragged_by(PointerButton::Primary) {
        viewer.camera.orbit(in_heights(view.drag_delta()));
    } else if view.dragged() {
        viewer.camera.pan(in_heights(view.drag_delta()));
    }
    if view.hovered() {
        viewer.camera.zoom(scroll * ZOOM);
    }
    if let Some(place) = view.interact_pointer_pos().filter(|_| view.clicked()) {
        viewer.pick(in_heights(place - view.rect.center()));
    }
}
