//! Animation curves, and the Euler angles that FBX keys.

use glam::{EulerRot, Quat};

use super::FbxWriter;
use super::node::number;
use crate::Presence;

const TICKS_PER_SECOND: f64 = 46_186_158_000.0;

/// Within this many degrees of a quarter turn about Y, the turns about X and Z are one.
const GIMBAL_LOCK: f64 = 0.005;

/// A property that can be keyed.
pub(super) struct Keyed<const N: usize> {
    pub property: &'static str,
    node: &'static str,
    parts: [&'static str; N],
}

const AXES: [&str; 3] = ["d|X", "d|Y", "d|Z"];
pub(super) const TRANSLATION: Keyed<3> = Keyed { property: "Lcl Translation", node: "T", parts: AXES };
pub(super) const ROTATION: Keyed<3> = Keyed { property: "Lcl Rotation", node: "R", parts: AXES };
pub(super) const SCALING: Keyed<3> = Keyed { property: "Lcl Scaling", node: "S", parts: AXES };
pub(super) const PERCENT: Keyed<1> =
    Keyed { property: "DeformPercent", node: "DeformPercent", parts: ["d|DeformPercent"] };

pub(super) fn ticks(frame: f64, rate: f64) -> i64 {
    (frame * (TICKS_PER_SECOND / rate)).round() as i64
}

/// Degrees about X, then Y, then Z: of all that give this rotation, the nearest to `last`.
pub(super) fn euler(rotation: Quat, last: [f64; 3]) -> [f64; 3] {
    let angles = <[f64; 3]>::from(rotation.as_dquat().normalize().to_euler(EulerRot::XYZEx));
    let [mut x, y, mut z] = angles.map(f64::to_degrees);
    if 90.0 - y.abs() < GIMBAL_LOCK {
        (x, z) = (last[0], z + y.signum() * (last[0] - x));
    }
    let unwrapped = |angles: [f64; 3]| {
        std::array::from_fn(|axis| angles[axis] + 360.0 * ((last[axis] - angles[axis]) / 360.0).round())
    };
    let distance = |angles: [f64; 3]| (0..3).map(|axis| (angles[axis] - last[axis]).abs()).sum::<f64>();
    let [one, other] = [[x, y, z], [x + 180.0, 180.0 - y, z + 180.0]].map(unwrapped);
    if distance(other) < distance(one) { other } else { one }
}

impl FbxWriter {
    /// Keys a property of `object`, with straight lines between. Times are in frames.
    pub(super) fn add_curves<const N: usize>(
        &mut self,
        take: usize,
        object: i64,
        keyed: Keyed<N>,
        keys: &[(f64, [f64; N])],
    ) {
        /// Linear, with the automatic tangents that Maya notes on such a key.
        const LINEAR: i32 = 0x104;
        /// Tangent weights of a third each way, in a float's bits. Linear keys do not use them.
        const WEIGHTS: f32 = f32::from_bits((3333 << 16) | 3333);
        let Some((_, first)) = keys.first() else { return };
        let (rate, layer) = (self.takes[take].0.rate, self.takes[take].1);
        let values = keyed.parts.iter().zip(first).map(|(part, &value)| number(part, value));
        let node =
            self.add(["AnimationCurveNode", "AnimCurveNode", ""], keyed.node, |it| it.properties(values));
        self.connect(node, layer);
        self.connect_to_property(node, object, keyed.property);
        for (index, part) in keyed.parts.iter().enumerate() {
            let curve = self.add(["AnimationCurve", "AnimCurve", ""], "", |it| {
                it.with("Default", first[index])
                    .with("KeyVer", 4009)
                    .with("KeyTime", keys.iter().map(|key| ticks(key.0, rate)).collect::<Vec<_>>())
                    .with("KeyValueFloat", keys.iter().map(|key| key.1[index] as f32).collect::<Vec<_>>())
                    .with("KeyAttrFlags", vec![LINEAR])
                    .with("KeyAttrDataFloat", vec![0.0, 0.0, WEIGHTS, 0.0])
                    .with("KeyAttrRefCount", vec![keys.len() as i32])
            });
            self.connect_to_property(curve, node, part);
        }
    }

    /// Scales a node to nothing while it is not there. Unlike FBX's visibility, that reaches a skin from its root.
    pub(super) fn add_presence(&mut self, take: usize, model: i64, presence: &Presence) {
        if !presence.is_always() {
            let keys = presence.scales().into_iter().map(|(time, scale)| (time, [f64::from(scale); 3]));
            self.add_curves(take, model, SCALING, &keys.collect::<Vec<_>>());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn angles_follow_two_whole_turns_through_gimbal_lock_without_a_jump() {
        let mut last = [0.0; 3];
        for step in 0..=48 {
            let noise = Quat::from_rotation_x(if step % 2 == 0 { 1e-7 } else { -1e-7 });
            last = euler(noise * Quat::from_rotation_y((15.0 * step as f32).to_radians()), last);
            let wanted = [0.0, 15.0 * f64::from(step), 0.0];
            assert!((0..3).all(|axis| (last[axis] - wanted[axis]).abs() < 0.01), "{last:?} at step {step}");
        }
    }
}
