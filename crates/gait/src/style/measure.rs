//! A style measured from a body's own walk, as Johansen (2009) analyses a clip: each foot's stance gives its place
//! in the cycle, and the rest is read against that.

use std::f32::consts::TAU;

use glam::{Quat, Vec2, Vec3};
use legwork_posture::Posture;
use legwork_skeleton::easing::ramp;
use legwork_skeleton::{ChainPart, Frame, LimbKind, NodeKind, Pose, RigChain, Side};

use super::{CycleStyle, GaitStyle};
use crate::body::LegShape;
use crate::clock::Clock;
use crate::limb::HEEL_OFF;
use crate::pattern::CANTER;
use crate::swing::rise_shares;
use crate::{Body, GaitError};

/// Samples a second, and the most seconds that are read: a dozen cycles say all that there is to say.
const RATE: f32 = 120.0;
const LONGEST: f32 = 20.0;
/// In beats: a foot that is down or up for less than this has only flickered.
const FLICKER: f32 = 0.15;
/// In leg lengths: a cycle that travels less than this is no walk.
const LEAST_STRIDE: f32 = 0.1;
/// A clip with less duty than this is a run. A walk is given at least this much, so that some feet stay down.
const RUNNING_DUTY: f32 = 0.47;
const WALKING_DUTY: f32 = 0.58;
/// The change to a run is kept this factor away from the clip's own Froude number.
const GAIT_MARGIN: f32 = 1.3;
/// In cycles: the left and right feet of a gallop fall closer together than this, and those of a trot half a cycle apart.
const ASYMMETRIC: f32 = 0.35;
/// A body that gallops slowly still trots on its way there, from this share of that Froude number.
const TROTTING: f32 = 0.25;
/// In leg lengths: a foot that is lower than this has not begun its swing, or has ended it.
const OFF_GROUND: f32 = 0.003;
/// The share of a torso's stoop that shows in the line from its base to its top.
const STOOP_SHOWN: f32 = 0.85;

/// The body at one moment.
struct Sample {
    /// Its root in the level, and its joints in the space of that.
    root: Frame,
    pose: Pose,
    planted: Vec<bool>,
}

/// Whole cycles of a walk.
struct Cycles<'a> {
    body: &'a Body,
    samples: &'a [Sample],
    /// For each sample, the cycles that have passed.
    phases: Vec<f32>,
}

impl GaitStyle {
    /// The style of `duration` seconds of a steady walk or run, made for Earth's gravity. `sample` writes the body's
    /// posture at a time, with the contacts of its feet, and gives its root then.
    ///
    /// A walk sets [`walk`](Self::walk) and a run sets [`run`](Self::run). What the clip cannot show, such as its
    /// braking or the arms of a body that has none, is [the usual](Self::of).
    ///
    /// # Errors
    /// If it does not travel, or some leg does not land twice.
    pub fn measure(
        body: &Body,
        duration: f32,
        mut sample: impl FnMut(f32, &mut Posture) -> Frame,
    ) -> Result<Self, GaitError> {
        let (rig, beat) = (body.solver.rig(), (body.size / crate::GaitSettings::default().gravity).sqrt());
        let mut posture = Posture::rest(rig);
        let read = |index: usize| {
            let (root, mut pose) = (sample(index as f32 / RATE, &mut posture), Pose::rest(rig.skeleton()));
            body.solver.solve(&posture, &mut pose);
            Sample {
                root,
                pose,
                planted: body.legs.iter().map(|leg| posture.goals[leg.chain].contact > 0.5).collect(),
            }
        };
        let samples: Vec<Sample> = (0..=(duration.min(LONGEST) * RATE) as usize).map(read).collect();
        let least = (FLICKER * beat * RATE).ceil() as usize;
        let landings = landings(&samples, 0, least);
        let [first, .., last] = landings[..] else { return Err(GaitError::NoSteps) };
        let phase = |pair: (usize, &[usize])| {
            let (cycle, length) = (pair.0 as f32, pair.1[1] - pair.1[0]);
            (0..length).map(move |at| cycle + at as f32 / length as f32)
        };
        let phases = landings.windows(2).enumerate().flat_map(phase).collect();
        let cycles = Cycles { body, samples: &samples[first..last], phases };
        let steps = |pair: &[Sample]| pair[0].root.position.distance(pair[1].root.position);
        let travel: f32 = samples[first..=last].windows(2).map(steps).sum();
        let stride = travel / (landings.len() - 1) as f32;
        let is_stepping = |leg: usize| (0.05..0.97).contains(&cycles.duty(leg));
        if !(stride > LEAST_STRIDE * body.size && (0..body.legs.len()).all(is_stepping)) {
            return Err(GaitError::NoSteps);
        }
        let pace = travel * RATE / (last - first) as f32 * beat / body.size;
        Ok(cycles.style(stride, pace * pace))
    }
}

/// The samples at which a leg comes down to stay, after a swing, each of at least so many samples.
fn landings(samples: &[Sample], leg: usize, least: usize) -> Vec<usize> {
    let all_are = |run: &[Sample], planted: bool| run.iter().all(|sample| sample.planted[leg] == planted);
    let lands = |(at, around): (usize, &[Sample])| {
        (all_are(&around[..least], false) && all_are(&around[least..], true)).then_some(at + least)
    };
    samples.windows(2 * least).enumerate().filter_map(lands).collect()
}

/// How far a direction leans forwards from straight up, in radians.
fn pitch(way: Vec3) -> f32 {
    libm::atan2f(way.z, way.y)
}

/// How far a turn takes the front to the left, in radians.
fn yaw(turn: Quat) -> f32 {
    let left = turn * Vec3::X;
    libm::atan2f(-left.z, left.x)
}

impl Cycles<'_> {
    fn mean(&self, of: impl Fn(&Sample) -> f32) -> f32 {
        self.samples.iter().map(of).sum::<f32>() / self.samples.len() as f32
    }

    /// The cosine and sine parts of what happens so many `times` in each cycle, counted from `origin`.
    fn harmonic(&self, times: f32, origin: f32, of: impl Fn(&Sample) -> f32) -> Vec2 {
        let mean = self.mean(&of);
        let part = |(sample, phase): (&Sample, &f32)| {
            let (sine, cosine) = libm::sincosf(TAU * times * (phase - origin));
            Vec2::new(cosine, sine) * (of(sample) - mean)
        };
        2.0 * self.samples.iter().zip(&self.phases).map(part).sum::<Vec2>() / self.samples.len() as f32
    }

    fn duty(&self, leg: usize) -> f32 {
        self.mean(|sample| f32::from(sample.planted[leg]))
    }

    fn mid_stance(&self, leg: usize) -> f32 {
        let beat = self.harmonic(1.0, 0.0, |sample| f32::from(sample.planted[leg]));
        libm::atan2f(beat.y, beat.x) / TAU
    }

    /// Where the last joint of a chain has taken a point that rests at `point`.
    fn carried(&self, sample: &Sample, chain: &RigChain, point: Vec3) -> Vec3 {
        let last = chain.joints[chain.joints.len() - 1];
        sample.pose.frames[last]
            .transform_point(point - self.body.solver.rig().skeleton().rest_position(last))
    }

    fn chain(&self, leg: &LegShape) -> &RigChain {
        &self.body.solver.rig().chains()[leg.chain]
    }

    fn contact(&self, sample: &Sample, leg: &LegShape) -> Vec3 {
        self.carried(sample, self.chain(leg), self.chain(leg).end() + leg.drop)
    }

    fn hip(&self, sample: &Sample, leg: &LegShape) -> Vec3 {
        sample.pose.frames[self.chain(leg).joints[0]].position
    }

    /// The mean over the legs.
    fn of_legs(&self, of: impl Fn(usize, &LegShape) -> f32) -> f32 {
        self.body.legs.iter().enumerate().map(|(index, leg)| of(index, leg)).sum::<f32>()
            / self.body.legs.len() as f32
    }

    /// `stride` is in metres.
    fn style(&self, stride: f32, froude: f32) -> GaitStyle {
        let (body, mut style) = (self.body, self.body.style);
        let duty = self.of_legs(|leg, _| self.duty(leg));
        let is_run = duty < RUNNING_DUTY;
        let (running, mut cycle) = if is_run { (1.0, style.run) } else { (0.0, style.walk) };
        cycle.stride = stride / Clock::natural_stride(body, 1.0, froude);
        cycle.duty = if is_run { duty } else { duty.max(WALKING_DUTY) };
        // A style is given at the longest stride, and the clip's may be shorter.
        let share = if body.is_upright() {
            (stride * cycle.duty / body.longest_stance_at(running)).clamp(0.4, 1.0)
        } else {
            1.0
        };
        let is_front_left = |leg: &LegShape| leg.is_front && leg.side == Side::Left;
        let origin = self.mid_stance(body.legs.iter().position(is_front_left).unwrap_or(0));
        self.measure_feet(&mut cycle, running);
        self.measure_hips(&mut cycle, (origin, share), running);
        self.measure_upper_body(&mut cycle, (origin, share));
        if is_run {
            (style.run, style.run_from) =
                (cycle.clamped(), style.run_from.min(froude / GAIT_MARGIN).max(0.01));
            if self.gallops() {
                style.gallop_from = style.gallop_from.min(froude / GAIT_MARGIN).max(0.01);
                style.run_from = style.run_from.min(TROTTING * style.gallop_from).max(0.01);
            } else {
                style.gallop_from = style.gallop_from.max(froude * GAIT_MARGIN / CANTER).min(100.0);
            }
        } else {
            (style.walk, style.run_from) =
                (cycle.clamped(), style.run_from.max(froude * GAIT_MARGIN).min(100.0));
            style.lag = self.lag().unwrap_or(style.lag);
        }
        style
    }

    /// Whether the two legs at each end of a quadruped fall nearer to together than in turn (Hildebrand 1977).
    fn gallops(&self) -> bool {
        let apart = |index: usize, leg: &LegShape| {
            let fellow = self.body.legs.iter().position(|it| it.rank == leg.rank && it.side != leg.side);
            let gap = self.mid_stance(index) - self.mid_stance(fellow.unwrap_or(index));
            (gap - gap.round()).abs()
        };
        self.body.is_quadruped() && self.of_legs(apart) < ASYMMETRIC
    }

    /// The share of a cycle by which each leg follows the one behind it; `None` with one leg a side.
    fn lag(&self) -> Option<f32> {
        let mut votes = Vec2::ZERO;
        for (index, leg) in self.body.legs.iter().enumerate() {
            for beside in leg
                .neighbours
                .iter()
                .flatten()
                .filter(|it| it.in_line && self.body.legs[it.leg].rank < leg.rank)
            {
                let (sine, cosine) =
                    libm::sincosf(TAU * (self.mid_stance(index) - self.mid_stance(beside.leg)));
                votes += Vec2::new(cosine, sine);
            }
        }
        (votes.length() > 0.0).then(|| (libm::atan2f(votes.y, votes.x) / TAU).rem_euclid(1.0))
    }

    fn measure_feet(&self, cycle: &mut CycleStyle, running: f32) {
        let body = self.body;
        let rises =
            |end: usize| self.of_legs(|index, leg| self.swing_rises(index, leg, running)[end]) / body.size;
        let (early, late) = (rises(0).max(0.0), rises(1).max(0.0));
        (cycle.lift, cycle.kick) =
            (early.midpoint(late), (early - late) / (early + late).max(f32::MIN_POSITIVE));
        if body.is_upright() {
            let track = self
                .of_legs(|_, leg| self.mean(|sample| self.contact(sample, leg).x) * leg.neutral.x.signum());
            cycle.narrowing = 1.0 - track / self.of_legs(|_, leg| leg.neutral.x.abs()).max(f32::MIN_POSITIVE);
        }
        if body.legs.iter().any(|leg| leg.sole.is_none()) {
            return;
        }
        // How far the toe is below the heel, in radians.
        let roll = |sample: &Sample, leg: &LegShape| {
            let joints = &self.chain(leg).joints;
            let sole = leg.sole.map_or(Vec3::Z, |[heel, toe]| (toe - heel).normalize_or(Vec3::Z));
            let sole = sample.pose.frames[joints[joints.len() - 1]].rotation * sole;
            libm::atan2f(-sole.y, sole.z)
        };
        cycle.toe_lift =
            self.of_legs(|_, leg| self.samples.iter().map(|sample| -roll(sample, leg)).fold(0.0, f32::max));
        // The least-squares height of the curve by which a heel lifts, over the stances.
        let weighed = |of: &dyn Fn(&Sample, &LegShape, f32) -> f32| {
            self.of_legs(|index, leg| {
                self.mean(|sample| {
                    let behind =
                        leg.neutral.z - leg.hip.z - (self.contact(sample, leg) - self.hip(sample, leg)).z;
                    let shape = ramp(HEEL_OFF.0, HEEL_OFF.1, behind / leg.chain_length);
                    f32::from(sample.planted[index]) * shape * of(sample, leg, shape)
                })
            })
        };
        let shown = weighed(&|_, _, shape| shape);
        if shown > 1e-4 {
            cycle.heel_lift = weighed(&|sample, leg, _| roll(sample, leg)) / shown;
        }
    }

    /// The height of a leg's contact point while it is planted.
    fn floor(&self, index: usize, leg: &LegShape) -> f32 {
        self.mean(|sample| self.contact(sample, leg).y * f32::from(sample.planted[index])) / self.duty(index)
    }

    /// The early and late rise, in metres, of the arc that fits a leg's swings best.
    fn swing_rises(&self, index: usize, leg: &LegShape, running: f32) -> [f32; 2] {
        // A foot that lands on its heel is as high as that is.
        let height = |sample: &Sample| {
            let contact = self.chain(leg).end() + leg.drop;
            let heel = leg.sole.map_or(contact, |[heel, _]| contact + heel);
            self.carried(sample, self.chain(leg), heel).y.min(self.contact(sample, leg).y)
        };
        let floor = self.floor(index, leg);
        let is_down =
            |sample: &&Sample| sample.planted[index] || height(sample) - floor < OFF_GROUND * self.body.size;
        // The cycles are whole, so a swing that they cut in two is joined up again.
        let start = self.samples.iter().position(|sample| sample.planted[index]).unwrap_or(0);
        let turned: Vec<&Sample> = self.samples[start..].iter().chain(&self.samples[..start]).collect();
        let (mut normal, mut target) = (glam::Mat2::ZERO, Vec2::ZERO);
        for swing in turned.split(is_down) {
            for (at, sample) in swing.iter().enumerate() {
                let shares = Vec2::from(rise_shares((at as f32 + 0.5) / swing.len() as f32, running)) / 0.75;
                normal += glam::Mat2::from_cols(shares * shares.x, shares * shares.y);
                target += shares * (height(sample) - floor);
            }
        }
        if normal.determinant() > f32::EPSILON { (normal.inverse() * target).into() } else { [0.0; 2] }
    }

    /// `origin` is the middle of the front left leg's stance, and `share` that of the longest stride that it takes.
    fn measure_hips(&self, cycle: &mut CycleStyle, (origin, share): (f32, f32), running: f32) {
        let body = self.body;
        let pelvis = |sample: &Sample| sample.pose.frames[body.solver.rig().pelvis()];
        let bob = self.of_legs(|_, leg| {
            // The two ends of a long trunk rise in turn, so each hip is read by itself.
            2.0 * self.harmonic(2.0, origin, |sample| self.hip(sample, leg).y).length()
        });
        cycle.bob = bob / body.size / if running > 0.0 { share } else { share * share };
        cycle.sway =
            self.harmonic(1.0, origin, |sample| pelvis(sample).position.x).length() / body.size / share;
        cycle.hip_roll =
            self.harmonic(1.0, origin, |sample| (pelvis(sample).rotation * Vec3::X).y).length() / share;
        cycle.hip_turn = self.harmonic(1.0, origin, |sample| yaw(pelvis(sample).rotation)).length() / share;
        if body.is_upright() {
            let hips = self
                .of_legs(|index, leg| self.mean(|sample| self.hip(sample, leg).y) - self.floor(index, leg));
            let reaching = body.crouch_for(cycle, running) * share * share;
            // A walker's bob is up from where it rides, and a runner's is mostly down.
            let ride = hips - 0.5 * bob * (1.0 - 1.5 * running);
            cycle.crouch = (body.height - reaching - ride) / body.size;
        }
    }

    fn measure_upper_body(&self, cycle: &mut CycleStyle, (origin, share): (f32, f32)) {
        let rig = self.body.solver.rig();
        let first = |kind: NodeKind| {
            let is_it = |chain: &&RigChain| {
                rig.nodes()[chain.node].kind == kind
                    && chain.part == ChainPart::Extension
                    && !rig.bears_weight(chain.node)
            };
            rig.chains().iter().filter(is_it).max_by(|a, b| a.end().x.total_cmp(&b.end().x))
        };
        let at = |sample: &Sample, chain: &RigChain, joint: usize| {
            sample.pose.frames[chain.joints[joint]].position
        };
        let tip = |sample: &Sample, chain: &RigChain| {
            sample.pose.frames[chain.joints[chain.joints.len() - 1]].rotation
        };
        let lean = |sample: &Sample, chain: &RigChain| {
            pitch(self.carried(sample, chain, chain.end()) - at(sample, chain, 0))
                - pitch(chain.end() - chain.points[0])
        };
        let torso = first(NodeKind::Spine).filter(|torso| torso.length > 0.0);
        if let Some(torso) = torso {
            cycle.stoop = self.mean(|sample| lean(sample, torso)) / STOOP_SHOWN;
            cycle.shoulder_turn = -self.harmonic(1.0, origin, |sample| yaw(tip(sample, torso))).y / share;
        }
        if let Some(arm) = first(NodeKind::Limb(LimbKind::Arm)).filter(|arm| arm.joints.len() > 1) {
            let upper = |sample: &Sample| at(sample, arm, 1) - at(sample, arm, 0);
            let swing = self.harmonic(1.0, origin, |sample| -pitch(-upper(sample)));
            cycle.arm_swing = swing.length().copysign(swing.y) / share;
            cycle.elbow = self.mean(|sample| {
                let (upper, lower) =
                    (upper(sample), self.carried(sample, arm, arm.end()) - at(sample, arm, 1));
                libm::atan2f(upper.cross(lower).length(), upper.dot(lower))
            });
        }
        if let Some(neck) =
            first(NodeKind::Limb(LimbKind::Head)).filter(|neck| neck.length > 0.0 && torso.is_none())
        {
            cycle.neck_reach = self.mean(|sample| lean(sample, neck));
            let nod = |times: f32| self.harmonic(times, origin, |sample| lean(sample, neck)).length();
            cycle.head_nod = nod(1.0).max(2.0 * nod(2.0)) / share;
        }
        if let Some(tail) = first(NodeKind::Limb(LimbKind::Tail)) {
            cycle.tail_swing = self.harmonic(1.0, origin, |sample| yaw(tip(sample, tail))).length() / share;
        }
    }
}
