//! The feet through a change of mover. One that stands stays where it is, wherever the new mover has it, and
//! makes up the difference in the air.

use glam::{Quat, Vec3};
use legwork_posture::Posture;
use legwork_skeleton::Frame;
use legwork_skeleton::easing::{eased, ramp};
use legwork_surface::Surface;

use super::Movement;
use crate::foot::{Foot, LONGEST_REACH, feet, soft_limit};
use crate::goal::arc;
use crate::mover::{Active, MoverKind};
use crate::spring::Spring;

// Lengths are in leg lengths, and times in the springs' lags.
/// A foot this near the ground has landed.
const LANDED: f32 = 0.01;
/// An offset under this does not show.
const UNSEEN: f32 = 2e-4;
/// A foot that has stood this far from the mover's for this long takes a step to join it.
const MISPLACED: (f32, f32) = (0.08, 1.5);
/// The time of such a step, and its height as a share of its length.
const STEP: (f32, f32) = (1.8, 0.25);
/// A foot's offset dies away this many times as fast as the body's, to be gone before the foot lands.
const HASTE: f32 = 1.5;
/// The body's sinking follows its feet this many times as fast.
const DROP_HASTE: f32 = 2.5;
/// The share of its greatest reach from which a leg holds back.
const EASY_REACH: f32 = 0.975;
/// The body sinks for a foot within this height of the ground, and by no more than this.
const BEARING: f32 = 0.15;
const DEEPEST_DROP: f32 = 0.3;

/// From where the mover has one foot to where it shows, in the level.
#[derive(Clone, Debug)]
pub(super) struct FootOffset {
    /// The point of the foot that it rolls over as its heel lifts, from its ankle at rest.
    pivot: Vec3,
    offset: Spring<Vec3>,
    size: f32,
    phase: Phase,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Phase {
    /// Holds for how long.
    Planted(f32),
    Free,
    /// On a step of its own, from this offset. Holds the share that is done.
    Stepping(Vec3, f32),
}

impl FootOffset {
    pub fn new(foot: Foot, before: &Movement, mover: &Active) -> Self {
        let at = |pivot: Vec3| {
            let mut own =
                Self { pivot, offset: Spring::default(), size: foot.leg.length, phase: Phase::Free };
            own.offset.value = own.gap(foot, before, mover);
            own
        };
        // Movers roll a foot over different points. The one on which these two agree is the one in use.
        let nearer = |a: Self, b: Self| if b.offset.value.length() < a.offset.value.length() { b } else { a };
        foot.sole().skip(1).map(at).fold(at(foot.drop()), nearer)
    }

    /// From the ankle of a foot with this turn to its contact point, were the foot rolled flat. That place stays put
    /// through a whole stance, so it is the one that is offset.
    fn unrolled(&self, foot: Foot, turn: Quat, up: Vec3) -> Vec3 {
        let Some(heel) = foot.sole().next() else { return turn * self.pivot };
        let pivot = if (turn * (heel - self.pivot)).dot(up) < 0.0 { heel } else { self.pivot };
        turn * pivot + arc(turn * Vec3::Y, up) * turn * (foot.drop() - pivot)
    }

    fn gap(&self, foot: Foot, before: &Movement, mover: &Active) -> Vec3 {
        let up = mover.root().rotation * Vec3::Y;
        let [old, new] =
            [foot.ankle(before.root(), before.posture()), foot.ankle(mover.root(), mover.posture())];
        old.position + self.unrolled(foot, old.rotation, up)
            - new.position
            - self.unrolled(foot, new.rotation, up)
    }

    /// Takes its speed from the first frame after the change, which is `step` long.
    pub fn start(&mut self, foot: Foot, before: &Movement, mover: &Active, step: f32) {
        if mover.leap().is_some() && foot.is_planted(mover.posture()) {
            // A crouch keeps a foot down that the old mover was about to lift.
            self.phase = Phase::Planted(0.0);
            return;
        }
        let value = self.gap(foot, before, mover);
        self.offset = Spring { value, rate: (value - self.offset.value) / (HASTE * step) };
        if self.phase == Phase::Free && foot.is_planted(before.posture()) && foot.is_planted(mover.posture())
        {
            (self.phase, self.offset.rate) = (Phase::Planted(0.0), Vec3::ZERO);
        }
    }

    /// Has it step across at once, though it stands.
    pub fn lift(&mut self) {
        self.phase = Phase::Stepping(self.offset.value, 0.0);
    }

    fn is_planted(&self) -> bool {
        matches!(self.phase, Phase::Planted(_))
    }

    pub fn is_gone(&self) -> bool {
        (self.offset.value.length() + self.offset.rate.length()) < UNSEEN * self.size
    }

    /// `stands` is said of the mover's foot.
    fn advance(&mut self, stands: bool, up: Vec3, step: f32) {
        let before = self.offset.value;
        self.offset.follow(Vec3::ZERO, HASTE * step);
        let height = self.offset.value.dot(up);
        self.phase = match self.phase {
            Phase::Stepping(from, done) if done < 1.0 => {
                let done = (done + step / STEP.0).min(1.0);
                let lift = eased(2.0 * done.min(1.0 - done));
                let value = from * (1.0 - eased(done)) + up * (STEP.1 * from.length() * lift);
                self.offset = Spring::at(value);
                Phase::Stepping(from, done)
            }
            _ if !stands => Phase::Free,
            Phase::Planted(time) => {
                // Only its height settles, which is no slide.
                self.offset.value = before.reject_from_normalized(up) + up * height;
                Phase::Planted(time + step)
            }
            _ if height > LANDED * self.size => Phase::Free,
            _ => {
                self.offset = Spring::at(self.offset.value - up * height.min(0.0));
                Phase::Planted(0.0)
            }
        };
    }
}

/// Runs every foot on by `step`. `age` is that of the change.
pub(super) fn advance(offsets: &mut [FootOffset], mover: &Active, age: f32, step: f32) {
    let up = mover.root().rotation * Vec3::Y;
    for (foot, offset) in feet(mover.solver()).zip(&mut *offsets) {
        offset.advance(foot.is_planted(mover.posture()), up, step);
    }
    // A mover that stands, such as an idle, would leave its feet in mid-stride for good. They step up one by one.
    if age > MISPLACED.1 && offsets.iter().all(FootOffset::is_planted) {
        let distance = |offset: &FootOffset| offset.offset.value.length() / offset.size;
        let worst = offsets.iter_mut().max_by(|a, b| distance(a).total_cmp(&distance(b)));
        if let Some(worst) = worst.filter(|it| distance(it) > MISPLACED.0 && it.phase.has_lasted(MISPLACED.1))
        {
            worst.phase = Phase::Stepping(worst.offset.value, 0.0);
        }
    }
}

impl Phase {
    fn has_lasted(self, least: f32) -> bool {
        matches!(self, Self::Planted(time) if time > least)
    }
}

/// Where one foot should show.
struct Aim {
    ankle: Vec3,
    /// How far the leg may reach for that, and how high the foot is over its ground, in metres.
    allowed: f32,
    height: f32,
}

impl FootOffset {
    /// `posture` is the mover's with the body's offsets.
    fn aim(&self, foot: Foot, mover: &Active, surface: &dyn Surface, root: Frame, posture: &Posture) -> Aim {
        let (theirs, shaped) = (foot.ankle(mover.root(), mover.posture()), foot.ankle(root, posture));
        let up = mover.root().rotation * Vec3::Y;
        let roll = self.unrolled(foot, theirs.rotation, up) - self.unrolled(foot, shaped.rotation, up);
        let mut ankle = Frame::new(theirs.position + self.offset.value + roll, shaped.rotation);
        let (contact, range, mut height) =
            (ankle.transform_point(foot.drop()), up * (BEARING * self.size), f32::MAX);
        if let Some(hit) = surface.cast(contact + range, contact - range) {
            // An offset that is still dying away must not take a foot that comes down into the ground.
            let [depth, usual] = [ankle, theirs].map(|ankle| foot.depth(ankle, (hit.point, hit.normal)));
            ankle.position += hit.normal * (depth - usual.max(0.0)).max(0.0);
            height = -depth;
        }
        let (hip, longest) = (foot.hip(root, posture), foot.longest(posture));
        let own = mover.posture().goals[foot.leg.chain].reach.length() * foot.length();
        let easy = shaped.position.distance(hip).min(EASY_REACH * longest).max(own);
        Aim {
            ankle: ankle.position,
            allowed: soft_limit(ankle.position.distance(hip), easy, LONGEST_REACH * longest),
            height,
        }
    }
}

/// Takes the feet of `posture`, which is the mover's with the body's offsets, to where theirs put them. `drop` is
/// how far the body has sunk for them to reach.
pub(super) fn place(
    offsets: &[FootOffset],
    (mover, surface): (&Active, &dyn Surface),
    (drop, step): (&mut Spring<f32>, f32),
    root: Frame,
    posture: &mut Posture,
) {
    let up = mover.root().rotation * Vec3::Y;
    // A foot that stands must be reached now. For one that is coming down the body sinks in good time.
    let (mut needed, mut wanted) = (0.0_f32, 0.0_f32);
    let is_borne = mover.kind() != MoverKind::Flight && mover.leap().is_none();
    for (foot, offset) in feet(mover.solver()).zip(offsets).filter(|_| is_borne) {
        let Aim { ankle, allowed, height } = offset.aim(foot, mover, surface, root, posture);
        let way = ankle - foot.hip(root, posture);
        let upright = (allowed * allowed - way.reject_from_normalized(up).length_squared()).max(0.0).sqrt();
        let depth = (-way.dot(up) - upright).min(DEEPEST_DROP * offset.size);
        wanted = wanted.max(depth * ramp(BEARING * offset.size, 0.0, height.min(offset.size)));
        needed = needed.max(depth * f32::from(offset.is_planted()));
    }
    drop.follow(wanted, DROP_HASTE * step);
    drop.value = drop.value.max(needed);
    posture.pelvis.position -= root.rotation.conjugate() * up * drop.value;
    for (foot, offset) in feet(mover.solver()).zip(offsets) {
        let (Aim { ankle, allowed, .. }, hip) =
            (offset.aim(foot, mover, surface, root, posture), foot.hip(root, posture));
        foot.reach_for(
            if offset.is_planted() { ankle } else { hip.move_towards(ankle, allowed) },
            root,
            posture,
        );
        if !offset.is_planted() {
            posture.goals[foot.leg.chain].contact *= 0.5;
        }
    }
}
