//! The window: kiss3d opens it and runs egui, and [`painter`] draws the scene into it.

mod controls;
mod painter;
mod panels;
mod pipelines;
mod timeline;

use std::time::{Duration, Instant};
use std::{env, panic, thread};

use kiss3d::color::Color;
use kiss3d::pollster::block_on;
use kiss3d::post_processing::Tonemap;
use kiss3d::window::Window;

use crate::Viewer;
use painter::Painter;

/// In pixels.
const SIZE: [u32; 2] = [1280, 800];
/// The least time for one picture, where the display does not set the pace.
const BRISK: Duration = Duration::from_millis(8);
/// The same while nothing moves, to spare the battery.
const IDLE: Duration = Duration::from_millis(40);
/// After a longer stall than this, in seconds, playing goes on from where it was.
const LONGEST_STALL: f64 = 0.25;

/// Why no window could be opened.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum NoWindow {
    /// Neither X11 nor Wayland is named in the environment.
    #[error("there is no display: neither DISPLAY nor WAYLAND_DISPLAY is set")]
    NoDisplay,
    /// What the window system or the graphics driver said.
    #[error("the display or its graphics driver cannot be used: {0}")]
    Refused(String),
}

impl Viewer {
    /// Opens a window, and returns when it is closed. Call it on the main thread.
    pub fn run(mut self, title: &str) -> Result<(), NoWindow> {
        let mut window = open(title)?;
        window.rebind_close_key(None);
        window.set_shadows_enabled(false);
        window.set_bloom_enabled(false);
        window.set_tonemap(Tonemap::None);
        let [red, green, blue] = painter::HAZE;
        window.set_background_color(Color::new(red, green, blue, 1.0));
        panels::dress(window.egui_context());

        let (mut painter, mut last) = (Painter::new(window.samples()), Instant::now());
        loop {
            let started = Instant::now();
            let (mut view, mut is_touched) = (egui::Rect::NOTHING, false);
            self.update((started - last).as_secs_f64().min(LONGEST_STALL));
            window.draw_ui(|context| {
                is_touched = context.input(|input| !input.events.is_empty());
                view = panels::lay_out(context, &mut self);
            });
            // The controls may have moved the playhead.
            self.with_camera(crate::camera::Camera::track);
            painter.prepare(&self, view, window.scale_factor() as f32);
            if !block_on(window.render(None, None, None, None, Some(&mut painter), None)) {
                return Ok(());
            }
            let is_still = !self.clock.is_playing && !is_touched && !self.is_catching_up();
            thread::sleep(if is_still { IDLE } else { BRISK }.saturating_sub(started.elapsed()));
            last = started;
        }
    }
}

fn open(title: &str) -> Result<Window, NoWindow> {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    if cfg!(all(unix, not(target_vendor = "apple"))) && !is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY") {
        return Err(NoWindow::NoDisplay);
    }
    // kiss3d panics when it finds no display or no driver. Other threads' panics are still reported.
    let (report, opener) = (std::sync::Arc::new(panic::take_hook()), thread::current().id());
    let others = report.clone();
    panic::set_hook(Box::new(move |panic| {
        if thread::current().id() != opener {
            others(panic);
        }
    }));
    let opened = panic::catch_unwind(|| block_on(Window::new_with_size(title, SIZE[0], SIZE[1])));
    panic::set_hook(Box::new(move |panic| report(panic)));
    opened.map_err(|cause| {
        let text =
            cause.downcast_ref::<String>().map(String::as_str).or(cause.downcast_ref::<&str>().copied());
        // What follows the first colon is a dump of the library's own error.
        NoWindow::Refused(
            text.and_then(|text| text.split(':').next()).unwrap_or("it gave no reason").to_lowercase(),
        )
    })
}
