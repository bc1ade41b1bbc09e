//! The footfall diagram: one row per leg, with a bar wherever its foot is planted.

use glam::vec2;
use legwork_skeleton::Side;

use crate::Picture;
use crate::font::text_width;
use crate::take::Take;
use crate::theme::{FAINT_INK, INK, PAPER, RULE, side_colour};

/// The fewest pixels a step is given. A run with more steps than fit shows only its start.
const PIXELS_PER_STEP: f32 = 12.0;
/// The height of the time axis with its badges, in pixels.
const AXIS: f32 = 44.0;
const TEXT: f32 = 8.5;
/// The most letters of a leg's name that are shown.
const LONGEST_NAME: usize = 20;

/// `None` for a take with no stances. `moments` are the frames that close-ups show.
pub(crate) fn diagram(take: &Take, moments: &[usize], fps: f32, width: usize) -> Option<Picture> {
    let nodes = take.rig.legs().iter().map(|leg| &take.rig.nodes()[leg.node]);
    let mut legs: Vec<_> = nodes.zip(&take.stances).collect();
    let steps = legs.iter().map(|(_, spans)| spans.len()).max().filter(|&steps| steps > 0)?;
    // Each side together, as gait diagrams have it, so that a wave shows as a slope.
    legs.sort_by_key(|(node, _)| {
        [Side::Left, Side::Centre, Side::Right].iter().position(|&side| side == node.side)
    });
    let pitch = (200.0 / legs.len() as f32).clamp(4.0, 15.0).floor();
    let (top, bottom) = (24.0, 24.0 + pitch * legs.len() as f32);
    let mut picture = Picture::filled(width, (bottom - top + AXIS) as usize, PAPER);

    let names: Vec<String> =
        legs.iter().map(|(node, _)| node.name.chars().take(LONGEST_NAME).collect()).collect();
    let left = names.iter().map(|name| text_width(name, TEXT)).fold(70.0, f32::max) + 18.0;
    let length = width as f32 - left - 26.0;
    let lively = (take.last_lively_frame() as f32 + fps).min(take.frames as f32);
    let shown = lively * (length / (PIXELS_PER_STEP * steps as f32)).min(1.0);
    let x_at = |frame: f32| left + length * (frame / shown).min(1.0);

    picture.text("feet down", vec2(6.0, 16.0), TEXT, INK);
    let named_every = (12.0 / pitch).ceil() as usize;
    for (row, ((node, spans), name)) in legs.iter().zip(&names).enumerate() {
        let y = top + pitch * row as f32;
        let (high, low) = (y, y + pitch - (pitch * 0.2).ceil());
        if row % named_every == 0 {
            picture.text(name, vec2(6.0, y + pitch / 2.0 + 3.5), TEXT, FAINT_INK);
        }
        picture.slab(vec2(left, high), vec2(left + length, low), 0.0, RULE, 1.0);
        for &[first, last] in spans.iter().filter(|span| (span[0] as f32) < shown) {
            let (from, to) = (x_at(first as f32), x_at(last as f32 + 1.0));
            picture.slab(vec2(from, high), vec2(to, low), 1.5, side_colour(node.side), 1.0);
        }
    }

    let least = shown / fps * 70.0 / length;
    let decade = libm::powf(10.0, libm::log10f(least).floor());
    let tick = [1.0, 2.0, 5.0]
        .map(|step| step * decade)
        .into_iter()
        .find(|&tick| tick >= least)
        .unwrap_or(decade * 10.0);
    let decimals = (-libm::log10f(tick * 1.01)).ceil().max(0.0) as usize;
    for seconds in
        (0..width / 70).map(|index| index as f32 * tick).take_while(|seconds| seconds * fps <= shown)
    {
        let (x, label) = (x_at(seconds * fps).round(), format!("{seconds:.decimals$} s"));
        picture.slab(vec2(x, bottom - 1.0), vec2(x + 1.0, bottom + 4.0), 0.0, FAINT_INK, 1.0);
        picture.text(&label, vec2(x - text_width(&label, TEXT) / 2.0, bottom + 16.0), TEXT, FAINT_INK);
    }
    for (index, &frame) in moments.iter().enumerate().filter(|&(_, &frame)| frame as f32 <= shown) {
        let x = x_at(frame as f32).round();
        picture.slab(vec2(x, top - 4.0), vec2(x + 1.0, bottom), 0.0, INK, 0.7);
        picture.badge(index + 1, vec2(x + 0.5, 11.0));
    }
    Some(picture)
}
