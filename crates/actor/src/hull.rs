//! The balls that stand for an upright body's skin against the level.

use glam::Vec3;
use legwork_skeleton::{ChainPart, LimbKind, NodeKind, Rig};

/// In leg lengths: half the width of a trunk that has no measured skin, and the radius of a tail.
const USUAL_GIRTH: f32 = 0.15;
const TAIL_GIRTH: f32 = 0.1;
/// Hanging arms widen a trunk by this factor, but by no more than so many leg lengths.
const ARMS: (f32, f32) = (1.6, 0.14);
/// In the height of the hips: the widest ball, which must stay off the floor when the body ducks.
const WIDEST: f32 = 0.42;

/// A body at rest, in the space of its root.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hull {
    /// The centre and radius of each: the two ends of the trunk and its middle, and then a tail's tip.
    balls: [(Vec3, f32); 4],
    count: usize,
    /// From the ground to its top, half the width of its trunk, and from its nose to its tail.
    pub height: f32,
    pub girth: f32,
    pub length: f32,
}

impl Hull {
    /// `None` for a body with no legs, or with legs that sprawl: those guard its trunk.
    pub fn of(rig: &Rig) -> Option<Self> {
        let size = rig.leg_length()?;
        let hips = rig.legs().iter().map(|leg| rig.chains()[leg.chain].points[0]);
        let hips = hips.sum::<Vec3>() / rig.legs().len() as f32;
        let reach =
            |leg: &legwork_skeleton::Leg| (leg.foot.contact.x - rig.chains()[leg.chain].points[0].x).abs();
        if rig.legs().iter().any(|leg| reach(leg) > 0.4 * leg.length) || hips.y < 0.5 * size {
            return None;
        }
        let usual = USUAL_GIRTH * size;
        let (low, high) = rig.draft().trunk.map_or((hips - usual, hips + usual), |skin| (skin.min, skin.max));
        let girth = (0.5 * (high.x - low.x)).min(WIDEST * hips.y);
        let limbs = |kind| {
            let is_limb = move |node: usize| rig.nodes()[node].kind == NodeKind::Limb(kind);
            rig.chains().iter().filter(move |chain| chain.part == ChainPart::Extension && is_limb(chain.node))
        };
        let arms = if limbs(LimbKind::Arm).next().is_some() { (ARMS.0 - 1.0) * girth } else { 0.0 };
        let radius = (girth + arms.min(ARMS.1 * size)).min(WIDEST * hips.y);
        // From the rump, at the height of the hips, to the head, which is the foremost part and the highest.
        let (middle, half) = (low.z.midpoint(high.z), (0.5 * (high.z - low.z) - radius).max(0.0));
        let rump = Vec3::new(0.0, hips.y, middle - half);
        let head = Vec3::new(0.0, (high.y - radius).max(hips.y), middle + half);
        let tail = limbs(LimbKind::Tail).map(|chain| chain.end()).min_by(|a, b| a.z.total_cmp(&b.z));
        let tail = tail.filter(|tip| tip.z < rump.z - radius).map(|tip| tip.with_y(tip.y.max(0.5 * hips.y)));
        let [head_ball, middle_ball, rump_ball] = [head, head.midpoint(rump), rump].map(|at| (at, radius));
        Some(Self {
            balls: [head_ball, middle_ball, rump_ball, (tail.unwrap_or(rump), TAIL_GIRTH * size)],
            count: 3 + usize::from(tail.is_some()),
            height: high.y,
            girth,
            length: head.z + radius - tail.map_or(rump.z - radius, |tip| tip.z),
        })
    }

    pub fn balls(&self) -> &[(Vec3, f32)] {
        &self.balls[..self.count]
    }

    /// The radius that it sweeps when it turns on the spot.
    pub fn sweep(&self) -> f32 {
        self.balls().iter().map(|&(centre, radius)| centre.with_y(0.0).length() + radius).fold(0.0, f32::max)
    }
}
