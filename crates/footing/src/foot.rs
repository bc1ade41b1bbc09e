//! The shape of one foot, as pinning needs it.

use glam::{Quat, Vec3};
use legwork_ik::lanes::{Lane, Mask, Rotation, Vector};
use legwork_posture::Goal;
use legwork_skeleton::{Frame, Leg, Rig};

use crate::lanes::{self, Frames, Group};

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

    /// The point that a foot stands on, and the height of the ground under the ankle when it does. `up` is the
    /// ground's normal, as the resting foot would see it.
    #[inline(always)]
    pub fn support(&self, up: Vec3) -> (Vec3, f32) {
        let (pivot, underside) = self.supports(up.into());
        (pivot.into(), underside)
    }

    /// [`support`](Self::support) in each lane.
    #[inline(always)]
    pub fn supports<L: Lane>(&self, up: Vector<L>) -> (Vector<L>, L) {
        let zero = up.x.splat(0.0);
        let Some(sole) = self.sole else { return (Vector::splat(zero, Vec3::ZERO), zero) };
        let ends = [Vector::splat(zero, sole.heel), Vector::splat(zero, sole.ball)];
        let (heel, ball) = (ends[0].dot(up), ends[1].dot(up) - sole.ball_height);
        // A level foot swivels on its ball.
        (Vector::select(heel.less(ball - 1e-4 * self.length), ends[0], ends[1]), heel.min(ball))
    }

    /// Gives the toes the body-space `change` that the foot took, and bends them up where they would
    /// dig in. `ankle` is in body space, measured from a point of the ground with normal `up`.
    #[inline(always)]
    pub fn carry_toes<L: Lane>(
        &self,
        rig: &Rig,
        mut change: Rotation<L>,
        (ankle, up): (Frames<L>, Vector<L>),
        group: &mut Group<L>,
    ) {
        let (Some(&first), zero) = (self.toes.first(), group.zero) else { return };
        if let Some(sole) = self.sole {
            let bones = &rig.chains()[first].bones;
            let own = Rotation::gather(zero, |lane| {
                let posture = &*group.job(lane).posture;
                if bones.is_empty() { posture.goals[first].end } else { posture.turns[bones.start] }
            });
            let toe = (change * own).rotate(Vector::splat(zero, sole.front - sole.ball));
            let room =
                (ankle.position + ankle.rotation.rotate(Vector::splat(zero, sole.ball))).dot(up).floored(0.0);
            let digs_in = toe.dot(up).less(-room);
            if digs_in.any() {
                let across =
                    ankle.rotation.rotate(Vector::splat(zero, Vec3::Y.cross(sole.front - sole.heel)));
                let (onwards, along) =
                    (across.cross(up).normalize_or(Vector::splat(zero, Vec3::ZERO)), toe.reject(up));
                // Past the vertical, toes still bend forwards.
                let along =
                    Vector::select(along.dot(onwards).above(0.0), along.normalize_or(onwards), onwards);
                let bent = along * (toe.length_squared() - room * room).floored(0.0).sqrt() - up * room;
                change = Rotation::select(digs_in, lanes::arc(toe, bent) * change, change);
            }
        }
        for &toe in &self.toes {
            let goal = |lane: usize| &group.job(lane).posture.goals[toe];
            let reach = change.rotate(Vector::gather(zero, |lane| goal(lane).reach));
            let bend_normal = change.rotate(Vector::gather(zero, |lane| goal(lane).bend_normal));
            let end = change * Rotation::gather(zero, |lane| goal(lane).end);
            group.set_vectors(reach, |job| &mut job.posture.goals[toe].reach);
            group.set_vectors(bend_normal, |job| &mut job.posture.goals[toe].bend_normal);
            group.set_rotations(end, |job| &mut job.posture.goals[toe].end);
            for bone in rig.chains()[toe].bones.clone() {
                let turn = change * Rotation::gather(zero, |lane| group.job(lane).posture.turns[bone]);
                group.set_rotations(turn, |job| &mut job.posture.turns[bone]);
            }
        }
    }
}

/// [`lanes::arc`] for one.
pub(crate) fn arc(from: Vec3, to: Vec3) -> Quat {
    lanes::arc(from.into(), to.into()).into()
}
