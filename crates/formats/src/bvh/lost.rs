//! Values that a capture lost, which its writer printed as `nan` or the like.

use glam::Vec3;

use super::hierarchy::{Hierarchy, Quantity};
use crate::Location;
use crate::source::Source;

/// How many joints the warning names.
const MOST_NAMED: usize = 5;

/// Whether `text` is how C, Python or Windows prints a value that is not finite as an `f32`.
pub(super) fn is_lost(text: &str) -> bool {
    let text = text.trim_start_matches(['-', '+']).to_ascii_lowercase();
    ["nan(", "1.#ind", "1.#inf", "1.#qnan", "1.#snan"].iter().any(|start| text.starts_with(start))
        || text.parse::<f64>().is_ok_and(|value| !(value as f32).is_finite())
}

/// Warns of the NaNs in `values`, the `first` of which is there in the file. A channel that has nothing else
/// is put at rest, so that its joint keeps the others.
pub(super) fn report(values: &mut [f64], first: Location, hierarchy: &Hierarchy, source: &Source) {
    let (width, mut count, mut names) = (hierarchy.width, 0, Vec::new());
    let frames = values.len() / width;
    for (joint, channels) in hierarchy.joints.iter().zip(&hierarchy.channels) {
        let before = count;
        for channel in channels {
            let lost = values.iter().skip(channel.column).step_by(width).filter(|it| it.is_nan()).count();
            count += lost;
            if lost == frames {
                let rest = match channel.quantity {
                    Quantity::Position => joint.rest.translation,
                    Quantity::Rotation => Vec3::ZERO,
                    Quantity::Scale => Vec3::ONE,
                };
                let column = values.iter_mut().skip(channel.column).step_by(width);
                column.for_each(|value| *value = rest[channel.axis].into());
            }
        }
        if count > before {
            names.push(&joint.name);
        }
    }
    let named: Vec<String> = names.iter().take(MOST_NAMED).map(|name| format!("`{name}`")).collect();
    let more = names.len() - named.len();
    let joints =
        named.join(", ") + &if more > 0 { format!(" and {more} more joints") } else { String::new() };
    let message = match count {
        0 => return,
        1 => format!("a value of {joints} is not finite; the frames either side fill the gap"),
        _ => format!("{count} values of {joints} are not finite; the frames either side fill any gap"),
    };
    source.warn_at(first, message);
}
