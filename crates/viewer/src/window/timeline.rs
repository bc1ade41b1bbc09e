//! The transport, the ruler to scrub on, and the footfall diagram.

use egui::{Align2, Color32, FontId, Rect, RichText, Sense, Ui, pos2, remap, vec2};
use legwork_skeleton::Side;

use super::{controls, panels};
use crate::marks::Ink;
use crate::overlays::Switch;
use crate::{Show, Viewer};

/// Heights in points.
const TRANSPORT: f32 = 38.0;
const RULER: f32 = 26.0;
const ROW: f32 = 13.0;
/// However many legs there are.
const TALLEST_DIAGRAM: f32 = 170.0;
/// The width of the legs' names, in points.
const LABELS: f32 = 130.0;
/// Seconds that the diagram spans: a few strides, wide enough to tell single frames apart.
const DIAGRAM_SPAN: f64 = 5.0;
/// The least room for a figure on the ruler, in points.
const TICK_ROOM: f64 = 60.0;

const TROUGH: Color32 = Color32::from_rgb(20, 22, 27);
const PLAYHEAD: Color32 = Color32::from_rgb(255, 214, 64);

pub(super) fn height(viewer: &Viewer) -> f32 {
    TRANSPORT + RULER + diagram_height(viewer).map_or(0.0, |height| height + 6.0)
}

fn diagram_height(viewer: &Viewer) -> Option<f32> {
    let legs = viewer.actor().filter(|_| viewer.switches.is_on(Switch::Footfalls))?.stances.len();
    (legs > 0).then(|| (legs as f32 * ROW).min(TALLEST_DIAGRAM))
}

pub(super) fn show(ui: &mut Ui, viewer: &mut Viewer) {
    ui.add_space(4.0);
    // The transport parts the diagram from the ruler, whose scale is another.
    if let Some(height) = diagram_height(viewer) {
        footfalls(ui, viewer, height);
        ui.add_space(3.0);
    }
    ui.horizontal(|ui| transport(ui, viewer));
    ruler(ui, viewer);
}

fn transport(ui: &mut Ui, viewer: &mut Viewer) {
    let mut button = |label: &str, about: &str| {
        ui.add_sized([30.0, 20.0], egui::Button::new(label)).on_hover_text(about).clicked()
    };
    if button("⏮", "To the start (Home)") {
        viewer.with_clock(|clock, show| clock.scrub(clock.looped(show)[0], show));
    }
    if button("-1", "A frame back (Left)") {
        viewer.with_clock(|clock, show| clock.step(-1, show));
    }
    viewer.clock.is_playing ^=
        button(if viewer.clock.is_playing { "⏸" } else { "▶" }, "Play or pause (Space)");
    if button("+1", "A frame on (Right)") {
        viewer.with_clock(|clock, show| clock.step(1, show));
    }
    ui.separator();
    for speed in controls::SPEEDS {
        ui.selectable_value(&mut viewer.clock.speed, speed, format!("{speed}×"));
    }
    ui.separator();
    if let Some(show) = viewer.show() {
        let frame = viewer.frame();
        let text = format!("{:6.2} s   frame {frame} of {}", frame as f64 / show.fps, show.frames - 1);
        ui.label(RichText::new(text).monospace().strong());
    }
    if viewer.is_catching_up() {
        ui.colored_label(PLAYHEAD, "the new save is catching up");
    }
}

fn ruler(ui: &mut Ui, viewer: &mut Viewer) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), RULER), Sense::click_and_drag());
    let painter = ui.painter_at(rect);
    painter.rect_filled(rect, 3.0, TROUGH);
    viewer.with_clock(|clock, show| {
        let (duration, track) = (show.duration().max(1.0 / show.fps), rect.shrink2(vec2(2.0, 0.0)));
        if let Some(pointer) = response.interact_pointer_pos() {
            clock.scrub(f64::from(remap(pointer.x, track.x_range(), 0.0..=1.0)) * duration, show);
        }
        let x = |time: f64| egui::lerp(track.x_range(), (time / duration) as f32);
        let stretch = |from: f64, to: f64| Rect::from_x_y_ranges(x(from)..=x(to), rect.y_range());
        painter.rect_filled(
            stretch(0.0, (show.made - 1) as f64 / show.fps),
            3.0,
            Color32::from_rgb(54, 60, 72),
        );
        if clock.range != [None; 2] {
            let [start, end] = clock.looped(show);
            painter.rect_filled(stretch(start, end), 0.0, PLAYHEAD.gamma_multiply(0.22));
        }
        let least = duration * TICK_ROOM / f64::from(track.width().max(1.0));
        let mut rounds =
            [0.1, 1.0, 10.0, 100.0, 1e3, 1e4].into_iter().flat_map(|power| [power, 2.0 * power, 5.0 * power]);
        let step = rounds.find(|&step| step >= least).unwrap_or(duration);
        for time in (0..=(duration / step) as usize).map(|tick| tick as f64 * step) {
            painter.vline(x(time), rect.center().y..=rect.bottom(), (1.0, Color32::from_gray(120)));
            let figure = format!("{time:.*}", usize::from(step < 1.0));
            painter.text(
                pos2(x(time) + 4.0, rect.bottom() - 2.0),
                Align2::LEFT_BOTTOM,
                figure,
                FontId::proportional(11.0),
                Color32::from_gray(180),
            );
        }
        painter.vline(x(clock.frame(show) as f64 / show.fps), rect.y_range(), (2.5, PLAYHEAD));
    });
}

/// One row a leg, left side first, moving under a fixed playhead. Dragging it jogs the time.
fn footfalls(ui: &mut Ui, viewer: &mut Viewer, height: f32) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::drag());
    let chart = rect.with_min_x(rect.left() + LABELS);
    let per_second = f64::from(chart.width().max(1.0)) / DIAGRAM_SPAN;
    if response.dragged() {
        viewer.with_clock(|clock, show| {
            clock.scrub(clock.time - f64::from(response.drag_delta().x) / per_second, show)
        });
    }
    let (Some(show), Some(actor)) = (viewer.show(), viewer.actor()) else { return };
    let (now, rig, painter) = (viewer.frame(), actor.rig(), ui.painter_at(chart));
    let x =
        |show: &Show, frame: f64| chart.center().x + ((frame - now as f64) / show.fps * per_second) as f32;
    painter.rect_filled(chart, 3.0, TROUGH);

    let mut rows: Vec<_> = rig.legs().iter().map(|leg| &rig.nodes()[leg.node]).zip(&actor.stances).collect();
    rows.sort_by_key(|(node, _)| {
        [Side::Left, Side::Centre, Side::Right].iter().position(|&side| side == node.side)
    });
    let row_height = height / rows.len() as f32;
    for (row, (node, stances)) in rows.into_iter().enumerate() {
        let (middle, ink) =
            (rect.top() + (row as f32 + 0.5) * row_height, panels::colour(Ink::of_side(node.side)));
        for &[first, last] in stances {
            let across = x(show, first as f64 - 0.5)..=x(show, last as f64 + 0.5);
            let bar = Rect::from_x_y_ranges(across, middle - 0.36 * row_height..=middle + 0.36 * row_height);
            if bar.intersects(chart) {
                painter.rect_filled(
                    bar,
                    2.0,
                    if (first..=last).contains(&now) { ink } else { ink.gamma_multiply(0.55) },
                );
            }
        }
        if row_height >= 0.7 * ROW {
            let (labels, font) = (ui.painter_at(rect.with_max_x(chart.left())), FontId::proportional(11.0));
            labels.text(
                pos2(rect.left(), middle),
                Align2::LEFT_CENTER,
                &node.name,
                font.clone(),
                Color32::from_gray(190),
            );
            // The share of the stride under the playhead for which the foot is down.
            if let Some([[first, last], [next, _]]) =
                stances.array_windows().find(|[a, b]| (a[0]..b[0]).contains(&now))
            {
                let duty = format!("{:.0}%", 100.0 * (last + 1 - first) as f32 / (next - first) as f32);
                labels.text(
                    pos2(chart.left() - 6.0, middle),
                    Align2::RIGHT_CENTER,
                    duty,
                    font,
                    Color32::from_gray(140),
                );
            }
        }
    }
    painter.vline(chart.center().x, chart.y_range(), (1.5, PLAYHEAD));
}
