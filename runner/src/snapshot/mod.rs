//! Pose snapshots: taking one of a run, storing it as text, and comparing two.

mod compare;
mod data;
mod expect;
mod observe;
mod text;

pub(crate) use compare::{Comparison, Offset, compare};
pub(crate) use data::{Row, Sample, Snapshot, Tolerance, Track, WEIGHT_TOLERANCE};
pub(crate) use expect::Expectations;
pub(crate) use observe::{Observer, joint_labels};
pub(crate) use text::{HEADER, quoted};

/// A length with a unit that suits it.
pub(crate) fn length(metres: f64) -> String {
    match metres.abs() {
        0.0 | 1e-4..1.0 => format!("{:.1} mm", metres * 1e3),
        ..1e-4 => format!("{:.4} mm", metres * 1e3),
        _ => format!("{metres:.3} m"),
    }
}
