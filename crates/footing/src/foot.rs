//! The shape of one foot, as pinning needs it.

use glam::{Quat, Vec3};
use legwork_posture::{Goal, Posture};
use legwork_skeleton::{Frame, Leg, Rig};

/// In chain lengths: a leg that rests this straight, within 20 degrees, bears weight with its knee locked.
const PILLAR: f32 = 0.985;
/// In leg lengths: how far the shoulder of such a leg slides, on a body that has more than two.
const SHOULDER_PLAY: f32 = 0.08;

/// Offsets are from the end of the leg, at rest.
#[derive(Clone, Debug)]
pub(crate) struct Foot {
    pub chain: usize,
    /// From hip to ankle, in metres.
    pub length: f32,
    /// Where the end of the leg rests, on the floor of the actor's space.
    pub rest: Vec3,
    /// Its footprint there when the body stands.
    pub stand: Frame,
    /// `None` for a pointed foot.
    pub sole: Option<Sole>,
    /// The chains that hang from the leg's last joint, or from those.
    pub toes: Vec<usize>,
    /// How much of what pinning does to its reach the shoulder takes up, in metres.
    pub play: f32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Sole {
    pub heel: Vec3,
    /// What the foot rolls over: the joint of its toes, or else the front of the sole.
    pub ball: Vec3,
    /// How far the ball stands above the ground.
    pub ball_height: f32,
    pub front: Vec3,
}

impl Foot {
    pub fn new(rig: &Rig, leg: &Leg) -> Self {
        let chain = &rig.chains()[leg.chain];
        let mut carriers = vec![chain.joints[chain.joints.len() - 1]];
        let mut toes = Vec::new();
        for (index, toe) in rig.chains().iter().enumerate() {
            if chain.ends_at_joint() && toe.anchor.is_some_and(|anchor| carriers.contains(&anchor)) {
                carriers.extend(&toe.joints);
                toes.push(index);
            }
        }
        let sole = leg.foot.sole.filter(|_| chain.ends_at_joint()).map(|[heel, front]| {
            let ahead = |point: &Vec3| (point - chain.end()).dot(leg.foot.direction);
            let roots = toes.iter().map(|&toe| rig.chains()[toe].points[0]).filter(|root| ahead(root) > 0.0);
            let ball = roots.max_by(|a, b| ahead(a).total_cmp(&ahead(b))).unwrap_or(front);
            let [heel, ball, front] = [heel, ball, front].map(|point| point - chain.end());
            Sole { heel, ball, ball_height: ball.y - front.y, front }
        });
        let is_pillar = rig.legs().len() > 2 && Goal::rest(chain).reach.length() > PILLAR;
        let play = if is_pillar { SHOULDER_PLAY * chain.length } else { 0.0 };
        let (rest, stand) = (chain.end().with_y(0.0), Frame::new(chain.end().with_y(0.0), Quat::IDENTITY));
        Self { chain: leg.chain, length: chain.length, rest, stand, sole, toes, play }
    }

    /// Its heel and its front, which for a pointed foot are both the end of the leg.
    pub fn ends(&self) -> [Vec3; 2] {
        self.sole.map_or([Vec3::ZERO; 2], |sole| [sole.heel, sole.front])
    }

    /// The point that a foot turned by `turn` stands on, and the height of the ground under the ankle
    /// when it does.
    pub fn support(&self, turn: Quat, up: Vec3) -> (Vec3, f32) {
        let Some(sole) = self.sole else { return (Vec3::ZERO, 0.0) };
        let heel = (turn * sole.heel).dot(up);
        let ball = (turn * sole.ball).dot(up) - sole.ball_height;
        // A level foot swivels on its ball.
        let pivot = if heel < ball - 1e-4 * self.length { sole.heel } else { sole.ball };
        (pivot, heel.min(ball))
    }

    /// Gives the toes the body-space `change` that the foot took, and bends them up where they would
    /// dig in. `ankle` is in body space, measured from a point of the ground with normal `up`.
    pub fn carry_toes(&self, rig: &Rig, change: Quat, ankle: Frame, up: Vec3, posture: &mut Posture) {
        let Some(&first) = self.toes.first() else { return };
        let bones = rig.chains()[first].bones.clone();
        let turn = change * posture.turns[bones].first().copied().unwrap_or(posture.goals[first].end);
        let bend = self.sole.map_or(Quat::IDENTITY, |sole| {
            let (toe, room) =
                (turn * (sole.front - sole.ball), ankle.transform_point(sole.ball).dot(up).max(0.0));
            if toe.dot(up) >= -room {
                return Quat::IDENTITY;
            }
            let onwards =
                (ankle.rotation * Vec3::Y.cross(sole.front - sole.heel)).cross(up).normalize_or_zero();
            let along = toe.reject_from_normalized(up);
            // Past the vertical, toes still bend forwards.
            let along = if along.dot(onwards) > 0.0 { along.normalize_or(onwards) } else { onwards };
            arc(toe, along * (toe.length_squared() - room * room).max(0.0).sqrt() - up * room)
        });
        let change = bend * change;
        for &toe in &self.toes {
            let goal = &mut posture.goals[toe];
            (goal.reach, goal.bend_normal) = (change * goal.reach, change * goal.bend_normal);
            goal.end = change * goal.end;
            posture.turns[rig.chains()[toe].bones.clone()].iter_mut().for_each(|turn| *turn = change * *turn);
        }
    }
}

/// The shortest turn between two directions, exact for small turns, which glam's rounds away. None
/// if they are opposite or have no length.
pub(crate) fn arc(from: Vec3, to: Vec3) -> Quat {
    let halfway = from.cross(to).extend(from.length() * to.length() + from.dot(to));
    halfway.try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
}
