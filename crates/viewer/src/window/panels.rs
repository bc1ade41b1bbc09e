//! The panels round the view.

use egui::{Align2, Color32, Frame, Panel, Rect, RichText, Sense, Ui, UiBuilder};

use super::{controls, timeline};
use crate::Viewer;
use crate::camera::{Camera, Mount};
use crate::marks::Ink;
use crate::overlays::Switch;

/// In points.
const SIDE_WIDTH: f32 = 200.0;
pub(super) const ALARM: Color32 = Color32::from_rgb(255, 118, 108);

const MOUNTS: [(Mount, &str, &str); 3] = [
    (Mount::Free, "Free", "Stays where it is"),
    (Mount::Follow, "Follow", "Moves with the actor"),
    (Mount::Ride, "Ride", "Turns with the actor too, so a wall looks like a floor"),
];

pub(super) fn colour(Ink([red, green, blue], _): Ink) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

pub(super) fn dress(context: &egui::Context) {
    // kiss3d puts a proportional face first among the monospaced ones, and a caret would miss its word.
    context.set_fonts(egui::FontDefinitions::default());
    let mut visuals = egui::Visuals::dark();
    visuals.panel_fill = Color32::from_rgb(32, 35, 42);
    visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(196);
    visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(216);
    context.set_theme(egui::Theme::Dark);
    context.set_visuals(visuals);
}

/// Draws the panels and acts on all input. What is left for the scene is returned, in points.
pub(super) fn lay_out(context: &egui::Context, viewer: &mut Viewer) -> Rect {
    let whole = UiBuilder::new().layer_id(egui::LayerId::background()).max_rect(context.viewport_rect());
    let mut ui = Ui::new(context.clone(), "window".into(), whole);
    controls::keyboard(context, viewer);
    Panel::bottom("status").resizable(false).show(&mut ui, |ui| {
        let line = RichText::new(&viewer.status).size(12.0);
        ui.add(egui::Label::new(if viewer.error.is_some() { line.color(ALARM) } else { line }).truncate());
    });
    Panel::left("side").resizable(false).exact_size(SIDE_WIDTH).show(&mut ui, |ui| {
        egui::ScrollArea::vertical().show(ui, |ui| side(ui, viewer));
    });
    let height = timeline::height(viewer);
    Panel::bottom("timeline")
        .resizable(false)
        .exact_size(height)
        .show(&mut ui, |ui| timeline::show(ui, viewer));
    let view = ui.available_rect_before_wrap();
    controls::mouse(&ui.interact(view, "view".into(), Sense::click_and_drag()), viewer);
    if let Some(error) = &viewer.error {
        alarm(context, view, error);
    } else if viewer.show().is_none() {
        ui.painter().text(
            view.center(),
            Align2::CENTER_CENTER,
            "Loading",
            egui::FontId::proportional(22.0),
            colour(Ink::DARK),
        );
    }
    view
}

fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(10.0);
    ui.label(RichText::new(text).size(11.0).color(Color32::from_gray(140)));
}

fn side(ui: &mut Ui, viewer: &mut Viewer) {
    heading(ui, "ACTOR");
    actor(ui, viewer);

    heading(ui, "SHOW");
    for (index, (switch, label, about)) in Switch::ALL.into_iter().enumerate() {
        ui.horizontal(|ui| {
            ui.label(RichText::new(((index + 1) % 10).to_string()).monospace().weak());
            if ui.checkbox(&mut viewer.switches.is_on(switch), label).on_hover_text(about).changed() {
                viewer.switches.flip(switch);
            }
        });
    }
    if let Some(actor) = viewer.actor().filter(|_| viewer.switches.is_on(Switch::Skeleton)) {
        let mut kinds = Vec::new();
        for kind in actor.rig().nodes().iter().map(|node| Ink::of_kind(node.kind)) {
            if !kinds.contains(&kind) {
                kinds.push(kind);
            }
        }
        ui.horizontal_wrapped(|ui| {
            kinds.into_iter().for_each(|(name, ink)| drop(ui.colored_label(colour(ink), name)))
        });
    }

    heading(ui, "CAMERA");
    ui.horizontal(|ui| {
        for (mount, label, about) in MOUNTS {
            ui.selectable_value(&mut viewer.camera.mount, mount, label).on_hover_text(about);
        }
    });
    ui.horizontal(|ui| {
        for (label, _, angles) in controls::VIEWS {
            if ui.button(label).clicked() {
                viewer.look_from(Some(angles));
            }
        }
    });
    ui.horizontal(|ui| {
        if ui.button("Frame actor").clicked() {
            viewer.with_camera(Camera::frame_actor);
        }
        if ui.button("Frame all").clicked() {
            viewer.frame_level();
        }
    });

    heading(ui, "KEYS");
    egui::Grid::new("keys").min_row_height(0.0).spacing([8.0, 2.0]).show(ui, |ui| {
        for (keys, effect) in controls::HELP {
            ui.label(RichText::new(keys).size(11.5));
            ui.label(RichText::new(effect).size(11.5).color(Color32::from_gray(150)));
            ui.end_row();
        }
    });
}

fn actor(ui: &mut Ui, viewer: &mut Viewer) {
    let (Some(show), Some(actor)) = (viewer.show(), viewer.actor()) else { return drop(ui.label("none")) };
    let (frame, mut step) = (viewer.frame(), 0);
    ui.horizontal(|ui| {
        if show.actors.len() > 1 {
            step = isize::from(ui.small_button("⏴").clicked()).wrapping_neg()
                + isize::from(ui.small_button("⏵").clicked());
        }
        ui.add(egui::Label::new(RichText::new(&actor.name).size(15.0).strong()).truncate());
    });
    // Over half a second, which evens out the surge of each step.
    let (from, to) = actor.around(frame, show.frame_at(0.25)).into_inner();
    let speed =
        f64::from(actor.pelvis(from).distance(actor.pelvis(to))) * show.fps / (to - from).max(1) as f64;
    ui.label(format!(
        "{}, {speed:.2} m/s",
        actor.latest(frame, |moment| moment.note.as_deref()).unwrap_or("")
    ));
    let at = show.level.origin() + actor.pelvis(frame).as_dvec3();
    ui.label(
        RichText::new(format!("at [{:.2}, {:.2}, {:.2}]", at.x, at.y, at.z)).color(Color32::from_gray(150)),
    );
    controls::choose_next(viewer, step);
}

/// An error, over the top of the view.
fn alarm(context: &egui::Context, view: Rect, error: &str) {
    const MARGIN: f32 = 12.0;
    let card = Frame::new()
        .fill(Color32::from_rgb(44, 24, 28))
        .stroke((1.5, ALARM))
        .corner_radius(6)
        .inner_margin(MARGIN);
    let room = egui::vec2(view.width() - 4.0 * MARGIN, view.height() * 0.6).max(egui::Vec2::splat(1.0));
    let area = egui::Area::new("error".into()).fixed_pos(view.min + egui::Vec2::splat(MARGIN)).fade_in(false);
    area.show(context, |ui| {
        ui.set_max_size(room);
        card.show(ui, |ui| {
            egui::ScrollArea::vertical().max_height(room.y).show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 1.0;
                for line in error.lines() {
                    let colour = match line.trim_start() {
                        text if text.starts_with("error")
                            || text.trim_start_matches(['|', ' ']).starts_with('^') =>
                        {
                            ALARM
                        }
                        text if text.starts_with("= help") => Color32::from_rgb(140, 220, 160),
                        _ => Color32::from_gray(225),
                    };
                    ui.label(RichText::new(line).monospace().size(13.0).color(colour));
                }
            });
        });
    });
}
