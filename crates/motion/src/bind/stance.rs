//! Where a leg ends, and how a leg that cannot crouch gets there.

use glam::Vec3;
use legwork_skeleton::easing::ramp;
use legwork_skeleton::{Frame, Rig, RigChain};

use super::Body;
use crate::channel::{FootTrack, Track};
use crate::convert::{hips_centre, size_of};
use crate::math::smoothed;
use crate::{Link, Mode, Motion};

/// In leg lengths a second: the mean speeds between which shifting about becomes a gait.
const GAIT_SPEED: (f32, f32) = (0.1, 0.25);
/// In chain lengths: a leg that rests this straight, within 20 degrees, bears weight with its knee locked.
const PILLAR: f32 = 0.985;
/// In chain lengths: how far a shoulder blade rides up over a locked leg.
const SHOULDER_RISE: f32 = 0.12;
/// In chain lengths: how far it slides down after a foot at full stretch.
const SHOULDER_DROP: f32 = 0.06;

/// In radians of the pelvis's turn: the most that a foot makes up for. The rest of a longer turn is left
/// to pinning.
const MOST_UNSWUNG: f32 = 0.7;

/// The share of that which the body takes up. All of it would make the body wander from its path.
const SWAY: f32 = 0.6;
/// In seconds, each way: slower than a change of feet, and quicker than a turn.
const SWAY_SMOOTHING: f32 = 0.2;

/// How one leg of the target follows one foot of the source.
pub(super) struct Stance<'a> {
    foot: &'a FootTrack,
    track: &'a Track,
    /// The source's hips, which a late or mirrored channel does not share with the target's pelvis.
    hips: &'a [Frame],
    mode: Mode,
    /// The link's offset, in metres.
    offset: Vec3,
    /// How much longer than the source's its steps are.
    longer: f32,
    /// The mean place of the source's foot.
    middle: Vec3,
    /// The place of the source's foot that stands for the target's resting one.
    home: Vec3,
    /// The reach at which the knee locks, in chain lengths, if the shoulder is to give instead.
    locked: Option<f32>,
    /// How much further to the left of the hips' centre the target's hip is than the source's, in metres.
    wider: f32,
    /// For each frame, what undoes the swing of a hip one metre to the left. Empty unless it is absolute.
    unswung: Vec<Vec3>,
}

/// How the target's leg compares with the source's.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Likeness {
    Twin,
    Other,
    /// It folds the other way, so its knee is not the joint that bends in the source.
    Reversed,
}

impl<'a> Stance<'a> {
    /// `None` unless the link's channel is a leg's.
    pub fn new(
        rig: &Rig,
        chain: &RigChain,
        motion: &'a Motion,
        link: Link,
        stride: f32,
        likeness: Likeness,
    ) -> Option<Self> {
        let channel = &motion.channels[link.channel];
        let (foot, track) = (channel.foot.as_ref()?, &channel.limb.extension);
        let middle = foot.positions.iter().sum::<Vec3>() / foot.positions.len() as f32;
        // Many bodies are modelled sprawled and walk with their feet drawn in. That says nothing of
        // the gait, so a gait's steps are centred on the target's own stance.
        let way: f32 = motion.travel.windows(2).map(|step| step[0].position.distance(step[1].position)).sum();
        let is_gait = way > 0.0 && likeness != Likeness::Twin;
        let centring = if is_gait { ramp(GAIT_SPEED.0, GAIT_SPEED.1, way / motion.duration()) } else { 0.0 };
        let straightness = chain.end().distance(chain.points[0]) / chain.length;
        // A person's standing knee flexes too, but that of a leg which carries a quarter of a body does not.
        let walks_upright =
            centring > 0.0 && motion.channels.iter().filter(|other| other.foot.is_some()).count() <= 2;
        let is_pillar = (likeness == Likeness::Reversed || walks_upright)
            && link.mode == Mode::RestRelative
            && straightness > PILLAR
            && rig.legs().len() > 2;
        let centre = hips_centre(rig, |joint| rig.skeleton().rest_position(joint));
        Some(Self {
            foot,
            track,
            hips: &motion.hips,
            mode: link.mode,
            offset: link.offset * size_of(rig),
            longer: stride - 1.0,
            middle,
            home: track.end().lerp(middle.with_y(track.end().y), centring),
            locked: is_pillar.then_some(straightness),
            wider: chain.points[0].x
                - centre.x
                - (track.points[0].x - motion.rest_hips.x) * chain.length / track.length(),
            unswung: if link.mode == Mode::Absolute { unswung(motion, &foot.contacts) } else { Vec::new() },
        })
    }

    pub fn source_hips(&self, frame: usize) -> Frame {
        self.hips[frame]
    }

    /// How far the foot is held from under its hip, in metres, and how firmly it is planted.
    fn pull(&self, frame: usize) -> (Vec3, f32) {
        (self.unswung.get(frame).map_or(Vec3::ZERO, |way| way * self.wider), self.foot.contacts[frame])
    }

    /// From the hip to where the leg should end, in metres along the actor's axes. `gain` is the
    /// target's reach over the source's, in their chain lengths.
    pub fn foothold(&self, body: &Body, index: usize, gain: f32, frame: usize) -> Vec3 {
        let (chain, place) = (&body.rig().chains()[index], self.foot.positions[frame]);
        let moved = self.offset + (place - self.middle).with_y(0.0) * (self.longer * body.scale);
        if self.mode == Mode::RestRelative {
            // Measured on the ground, so that feet stay planted under a trunk of any length.
            let place = chain.end() + (place - self.home) * body.scales;
            return place + moved - body.solver.chain_root(&body.posture, index);
        }
        let (hips, socket) = (self.hips[frame], chain.points[0] - body.rest_hips);
        let reach = self.track.keys[frame].reach * (gain * chain.length);
        hips.position * body.scale
            + hips.rotation * (socket + reach)
            + moved
            + self.unswung[frame] * self.wider
            + body.sway * (1.0 - self.foot.contacts[frame])
            - body.hips.transform_point(socket)
    }

    /// How far the root of the leg slides to meet `reach`, both in chain lengths. A horse's knee would
    /// buckle where a fox's elbow only flexes, so its shoulder takes up the difference.
    pub fn give(&self, reach: Vec3, frame: usize) -> Vec3 {
        let Some(locked) = self.locked else { return Vec3::ZERO };
        let wanted = reach.length() - locked;
        let slide = if wanted > 0.0 {
            wanted.min(SHOULDER_DROP)
        } else {
            wanted.max(-SHOULDER_RISE) * ramp(0.0, 1.0, self.foot.contacts[frame])
        };
        reach.normalize_or_zero() * slide
    }
}

/// A foot that hangs under a wide hip is swept along the ground whenever the pelvis turns. This holds it at
/// the mean of that sweep through each stance, so that it lands ahead of the turn and pinning has nothing
/// left to undo. It is zero at both ends of a loop, which so keeps no seam.
fn unswung(motion: &Motion, contacts: &[f32]) -> Vec<Vec3> {
    let hips = motion.travel.iter().zip(&motion.hips);
    let sweep: Vec<Vec3> =
        hips.map(|(root, hips)| (root.rotation * hips.rotation * Vec3::X).with_y(0.0)).collect();
    let (last, is_loop) = (sweep.len() - 1, motion.ends_as_it_began());
    let runs = contacts.chunk_by(|a, b| (*a >= 1.0) == (*b >= 1.0)).scan(0, |next, run| {
        let first = std::mem::replace(next, *next + run.len());
        Some((first..*next, run[0] >= 1.0))
    });
    let (stances, swings): (Vec<_>, Vec<_>) = runs.partition(|(_, is_planted)| *is_planted);
    let eased = |way: Vec3| way.normalize_or_zero() * MOST_UNSWUNG * libm::tanhf(way.length() / MOST_UNSWUNG);
    let mut held = vec![Vec3::ZERO; sweep.len()];
    for (frames, _) in stances {
        let mean = sweep[frames.clone()].iter().sum::<Vec3>() / frames.len() as f32;
        for frame in frames.clone() {
            let place = match (is_loop && frames.start == 0, is_loop && frames.end > last) {
                (true, true) => sweep[0].lerp(sweep[last], frame as f32 / last.max(1) as f32),
                (true, false) => sweep[0],
                (false, true) => sweep[last],
                (false, false) => mean,
            };
            held[frame] = eased(place - sweep[frame]);
        }
    }
    for (frames, _) in swings {
        let (lift, landing) = (frames.start.saturating_sub(1), frames.end.min(last));
        let (from, to) = (held[lift], held[landing]);
        for frame in frames.filter(|_| landing > lift) {
            held[frame] = from.lerp(to, ramp(lift as f32, landing as f32, frame as f32));
        }
    }
    held.iter().zip(&motion.travel).map(|(&held, root)| root.rotation.conjugate() * held).collect()
}

/// For each frame, how far the body moves towards feet that are held from under its hips, in metres. It
/// swings round one planted foot, and stays between two.
pub(super) fn sway(stances: &[&Stance], motion: &Motion) -> Vec<Vec3> {
    let wanted = |frame: usize| {
        let pulls = stances.iter().map(|stance| stance.pull(frame));
        let (pull, planted) =
            pulls.fold((Vec3::ZERO, 0.0), |sum, (way, contact)| (sum.0 + way * contact, sum.1 + contact));
        SWAY * pull / f32::max(planted, 1.0)
    };
    let wanted: Vec<Vec3> = (0..motion.frame_count()).map(wanted).collect();
    smoothed(&wanted, (SWAY_SMOOTHING * motion.rate) as usize)
}
