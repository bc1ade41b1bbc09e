//! A pose as text, for snapshots. The tests of clearance use it too.

use glam::Vec3;
use legwork_skeleton::{Frame, Pose, Rig};

/// To a thousandth, which hides the last bits that glam's SIMD changes. Adding zero drops the sign of zero.
fn numbers(vector: Vec3) -> String {
    vector.to_array().map(|part| format!("{:7.3}", (part * 1e3).round() / 1e3 + 0.0)).concat()
}

/// Each of `joints` with its place, and its turn from rest as an axis times radians.
pub fn table(rig: &Rig, pose: &Pose, joints: impl IntoIterator<Item = usize>) -> String {
    let row = |joint: usize| {
        let Frame { position, rotation } = pose.frames[joint];
        let turn = if rotation.w < 0.0 { -rotation } else { rotation }.to_scaled_axis();
        format!("{:16}{}  |{}\n", rig.skeleton().joints()[joint].name, numbers(position), numbers(turn))
    };
    joints.into_iter().map(row).collect()
}
