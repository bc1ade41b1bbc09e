//! The balls that stand for an upright body's skin against the level.

use glam::Vec3;
use legwork_nav::Agent;
use legwork_skeleton::{LimbKind, Rig};

use crate::goal::extensions;

/// In leg lengths: half the width of a trunk that has no measured skin, and the radius of a tail.
const USUAL_GIRTH: f32 = 0.15;
const TAIL_GIRTH: f32 = 0.1;
/// In leg lengths: the most of a tail that counts. A dragon's would lever its body about.
const LONGEST_TAIL: f32 = 1.2;
/// In leg lengths: how far a hanging arm swings out beyond its shoulder.
const ARM: f32 = 0.15;
/// The share of its width that a body plans for. It can brush through the rest.
const PLANNED: f32 = 0.9;
/// In the height of the hips: the widest ball, which must stay off the floor when the body ducks.
const WIDEST: f32 = 0.42;
/// In the height of the hips: the height and the radius of a ball round two shins.
const SHINS: (f32, f32) = (0.42, 0.3);

/// A body at rest, in the space of its root.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hull {
    /// The centre and radius of each: the two ends of the trunk and its middle, and then a tail's tip and a biped's shins.
    balls: [(Vec3, f32); 5],
    count: usize,
    /// From the ground to its top, half its width, and from its nose to its tail.
    pub height: f32,
    pub radius: f32,
    length: f32,
}

impl Hull {
    /// How many of its balls, which come first, are those of the trunk.
    pub const TRUNK: usize = 3;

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
        let arms = extensions(rig, LimbKind::Arm).map(|arm| arm.points[0].x.abs().max(girth) + ARM * size);
        let radius = arms.fold(girth, f32::max).min(WIDEST * hips.y);
        // From the rump, at the height of the hips, to the head, which is the foremost part and the highest.
        let (middle, half) = (low.z.midpoint(high.z), (0.5 * (high.z - low.z) - radius).max(0.0));
        let rump = Vec3::new(0.0, hips.y, middle - half);
        let head = Vec3::new(0.0, (high.y - radius).max(hips.y), middle + half);
        let tail =
            extensions(rig, LimbKind::Tail).map(|chain| chain.end()).min_by(|a, b| a.z.total_cmp(&b.z));
        let tail = tail
            .filter(|tip| tip.z < rump.z - radius)
            .map(|tip| rump.move_towards(tip.with_y(tip.y.max(0.5 * hips.y)), LONGEST_TAIL * size));
        let trunk = [head, head.midpoint(rump), rump].map(|centre| (centre, radius));
        let shins = (rig.legs().len() == 2).then_some((hips.with_y(SHINS.0 * hips.y), SHINS.1 * hips.y));
        let (mut balls, mut count) = ([trunk[0]; 5], 0);
        for ball in trunk.into_iter().chain(tail.map(|tip| (tip, TAIL_GIRTH * size))).chain(shins) {
            (balls[count], count) = (ball, count + 1);
        }
        Some(Self {
            balls,
            count,
            height: high.y,
            radius,
            length: head.z + radius - tail.map_or(rump.z - radius, |tip| tip.z),
        })
    }

    /// Has an agent plan for this body, which can duck by so many metres.
    pub fn fit(&self, agent: &mut Agent, ducking: f32) {
        (agent.height, agent.girth) = (self.height - ducking, PLANNED * self.radius);
    }

    /// Whether it needs more room to turn than to walk, as a dog does.
    pub fn is_long(&self) -> bool {
        self.length >= 3.0 * self.radius
    }

    /// The centre of the middle ball of its trunk.
    pub fn middle(&self) -> Vec3 {
        self.balls[1].0
    }

    pub fn balls(&self) -> &[(Vec3, f32)] {
        &self.balls[..self.count]
    }

    /// The radius that it sweeps when it turns on the spot.
    pub fn sweep(&self) -> f32 {
        self.balls().iter().map(|&(centre, radius)| centre.with_y(0.0).length() + radius).fold(0.0, f32::max)
    }
}
