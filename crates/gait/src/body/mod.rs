//! A rig, measured once for walking.

mod limits;
mod row;
mod socket;
mod stance;

use std::f32::consts::PI;
use std::sync::Arc;

use glam::{Quat, Vec3};
use legwork_ik::Chain;
use legwork_posture::Solver;
use legwork_skeleton::easing::ramp;
use legwork_skeleton::{Leg, Rig, Side};

use self::limits::Limits;
pub(crate) use self::row::Measures;
use self::row::Row;
use self::socket::Socket;
use self::stance::Stance;
use crate::back::Back;
use crate::clock::running;
use crate::limb::MAX_POINTS;
use crate::math::last_bone_axes;
use crate::spine::Trunk;
use crate::upper_body::Appendage;
use crate::{CycleStyle, Gait, GaitError, GaitStyle};

/// The shares of its length between which a chain is used: past them a knee snaps or folds shut.
const EASY_REACH: (f32, f32) = (0.33, 0.965);
/// An upright leg stands straighter than that, and this is how straight.
const UPRIGHT_REACH: f32 = 0.978;
/// A lifting heel lengthens the leg behind, so its stance is centred behind the hip by this share for each radian,
/// beyond the lift that a heel strike makes up for in front.
const HEEL_BIAS: (f32, f32) = (0.15, 0.4);
/// A runner's foot lands nearly under its knee, and so by this share further back.
const RUNNING_BIAS: f32 = 0.07;
/// How far a rigid toe may sink as its heel lifts, in leg lengths. The floor hides it, and it reads as bending.
const TOE_SINK: f32 = 0.017;
/// The half-height of a trunk that has no measured skin, in leg lengths.
const USUAL_GIRTH: f32 = 0.12;

/// A leg beside another, which it must not cross.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Neighbour {
    pub leg: usize,
    /// From the neighbour's resting foot towards this one's, in body space.
    pub away: Vec3,
    /// Whether the two are on one side, and so should not step together.
    pub in_line: bool,
}

/// One leg's fixed measures. Points are relative to its segment, in body space.
#[derive(Clone, Debug)]
pub(crate) struct LegShape {
    pub chain: usize,
    pub ik: Arc<Chain>,
    pub segment: usize,
    pub side: Side,
    /// Its place on its side, counted from the back.
    pub rank: usize,
    /// Whether no leg of its side is ahead of it.
    pub is_front: bool,
    pub hip: Vec3,
    /// Where the foot stands in the middle of a stance. A sprawled foot's height is not used.
    pub neutral: Vec3,
    /// Level, from the hip towards `neutral`.
    pub outward: Vec3,
    /// 1 for a leg that reaches out like an insect's, 0 for one that stands under the body.
    pub sprawl: f32,
    pub bend_normal: Vec3,
    /// How its last bone rests, unless that has no length or turns nothing beyond it.
    pub last_bone: Option<Quat>,
    pub chain_length: f32,
    pub point_count: usize,
    /// The least and greatest distance from hip to the end of the chain that looks easy.
    pub reach: (f32, f32),
    /// From the end of the chain to the contact point; zero for a pointed foot.
    pub drop: Vec3,
    /// Whether that is so, and it has no sole.
    pub is_pointed: bool,
    /// Heel and toe from the contact point, for a flat foot.
    pub sole: Option<[Vec3; 2]>,
    /// The furthest that its heel can lift, in radians.
    pub most_heel_lift: f32,
    pub socket: Option<Socket>,
    pub neighbours: [Option<Neighbour>; 2],
    /// The chains of its effectors, and whether each stays flat on the ground as the heel lifts.
    pub toes: Vec<(usize, bool)>,
}

impl LegShape {
    fn new(solver: &Solver, trunk: &Trunk, leg: &Leg, size: f32) -> Result<Self, GaitError> {
        let rig = solver.rig();
        let chain = &rig.chains()[leg.chain];
        let unfit = |problem| Err(GaitError::Leg { leg: rig.nodes()[leg.node].name.clone(), problem });
        if chain.points.len() >= MAX_POINTS {
            return unfit("has more than 8 bones; exclude some joints from IK");
        }
        let (least, greatest) = solver.reach_range(leg.chain);
        let Some(ik) = solver.ik(leg.chain).filter(|_| chain.length >= 0.1 * size && greatest - least >= 0.1)
        else {
            return unfit("cannot bend: a walking leg needs two bones or more");
        };
        let segment = trunk.segment_of(leg.chain);
        let origin = trunk.segments[segment].origin;
        let level = (leg.foot.contact - chain.points[0]).with_y(0.0);
        let sprawl = ramp(0.25, 0.5, level.length() / leg.length) * ramp(0.1, 0.3, spread(rig));
        let across = chain.points[0].x + leg.foot.contact.x;
        let side = match across / size {
            0.04.. => Side::Left,
            ..-0.04 => Side::Right,
            _ => Side::Centre,
        };
        let is_flat = |toe: usize| {
            let from_ankle = |point: Vec3| (point - chain.end()).dot(leg.foot.direction);
            from_ankle(rig.chains()[toe].points[0]) > 0.6 * from_ankle(leg.foot.contact).max(0.02 * size)
        };
        let toes = (0..rig.chains().len())
            .filter(|&toe| rig.nodes()[rig.chains()[toe].node].parent == Some(leg.node));
        let toes: Vec<(usize, bool)> = toes.map(|toe| (toe, is_flat(toe))).collect();
        let heel_lift = match leg.foot.sole {
            Some(_) if toes.iter().any(|&(_, flat)| flat) => PI,
            Some([_, toe]) => PI.min(TOE_SINK * size / toe.distance(leg.foot.contact)),
            None => 0.0,
        };
        let straightest = UPRIGHT_REACH + (EASY_REACH.1 - UPRIGHT_REACH) * sprawl;
        let resting = chain.points[0].distance(chain.end());
        let socket =
            Socket::new(resting, chain.length * greatest, size, rig.legs().len()).filter(|_| sprawl < 0.5);
        Ok(Self {
            socket,
            most_heel_lift: heel_lift * (1.0 - sprawl),
            chain: leg.chain,
            ik: ik.clone(),
            segment,
            side,
            rank: 0,
            is_front: false,
            hip: chain.points[0] - origin,
            neutral: leg.foot.contact - origin,
            outward: if sprawl > 0.0 { level.normalize() } else { Vec3::X * across.signum() },
            sprawl,
            bend_normal: chain.bend_normal,
            last_bone: last_bone_axes(&chain.points, chain.bend_normal)
                .filter(|_| chain.ends_at_joint() || !toes.is_empty()),
            chain_length: chain.length,
            point_count: chain.points.len(),
            reach: (
                chain.length * EASY_REACH.0.max(least + 0.05),
                socket.map_or(chain.length * straightest * greatest, Socket::reach),
            ),
            drop: leg.foot.contact - chain.end(),
            is_pointed: leg.foot.contact == chain.end() && leg.foot.sole.is_none(),
            sole: leg.foot.sole.map(|ends| ends.map(|end| end - leg.foot.contact)),
            neighbours: [None; 2],
            toes,
        })
    }

    /// How far behind `neutral` a stance is centred, as a share of its length.
    pub fn trail(&self, cycle: &CycleStyle) -> f32 {
        if self.most_heel_lift == 0.0 {
            return 0.0;
        }
        HEEL_BIAS.0 * (cycle.heel_lift.min(self.most_heel_lift) - HEEL_BIAS.1)
            + RUNNING_BIAS * running(cycle.duty)
    }
}

/// The mean sideways reach of a rig's legs, in their own lengths.
fn spread(rig: &Rig) -> f32 {
    let sideways = |leg: &Leg| (leg.foot.contact.x - rig.chains()[leg.chain].points[0].x).abs() / leg.length;
    rig.legs().iter().map(sideways).sum::<f32>() / rig.legs().len() as f32
}

/// A rig's measures for walking, shared by every walker of one character.
#[derive(Debug)]
pub struct Body {
    pub(crate) solver: Arc<Solver>,
    pub(crate) legs: Vec<LegShape>,
    /// The same, side by side; empty unless it [walks abreast](Self::walks_abreast).
    pub(crate) rows: Vec<Row>,
    pub(crate) trunk: Trunk,
    pub(crate) spine: Back,
    pub(crate) appendages: Vec<Appendage>,
    /// The usual one for its kind.
    pub(crate) style: GaitStyle,
    pub(crate) limits: Limits,
    /// The mean leg length, in which every other distance is given.
    pub(crate) size: f32,
    /// The mean sprawl of the legs.
    pub(crate) sprawl: f32,
    /// The hips' height when standing.
    pub(crate) height: f32,
    /// The furthest that the body travels over one planted foot.
    pub(crate) longest_stance: f32,
    /// The mean distance of the feet from the middle of their segment.
    pub(crate) foot_radius: f32,
    /// How far the skin reaches below and above the hips.
    pub(crate) belly: f32,
    pub(crate) back: f32,
    /// Balls inside the leading segment's skin, which are kept off the level: centre and radius.
    pub(crate) bumpers: Vec<(Vec3, f32)>,
}

impl Body {
    /// Measures the solver's rig.
    pub fn new(solver: Arc<Solver>) -> Result<Self, GaitError> {
        let rig = solver.rig();
        let size = rig
            .leg_length()
            .filter(|_| rig.legs().len() >= 2)
            .ok_or(GaitError::TooFewLegs(rig.legs().len()))?;
        let trunk = Trunk::new(rig, size);
        let legs = rig.legs().iter().map(|leg| LegShape::new(&solver, &trunk, leg, size));
        let mut legs = legs.collect::<Result<Vec<_>, _>>()?;
        let mean = |of: &dyn Fn(&LegShape) -> f32| legs.iter().map(of).sum::<f32>() / legs.len() as f32;
        let sprawl = mean(&|leg| leg.sprawl);
        let foot_radius = mean(&|leg| leg.neutral.with_y(0.0).length());
        let rest_height = mean(&|leg| -leg.neutral.y);

        let lead = trunk.segments[0].origin;
        let (belly, back) = rig.draft().trunk.map_or((USUAL_GIRTH * size, USUAL_GIRTH * size), |skin| {
            ((lead.y - skin.min.y).clamp(0.04 * size, 0.35 * size), (skin.max.y - lead.y).max(0.04 * size))
        });
        // A model may rest flat on its belly, or on tiptoe; neither leaves room to step.
        let height = if sprawl > 0.5 {
            rest_height.max(belly + 0.12 * size).clamp(0.3 * size, 0.62 * size)
        } else {
            rest_height
        };
        let style = GaitStyle::usual(legs.len(), sprawl < 0.5, legs.iter().all(|leg| leg.sole.is_some()));
        let Stance { longest: longest_stance, height } =
            Stance::fit(&mut legs, &trunk, (size, height), &style.walk);
        let bumpers = bumpers(rig, &trunk, belly.min(0.6 * height));
        let appendages = Appendage::all_of(rig);
        let spine = if sprawl < 0.5 && !trunk.bends() { Back::new(rig, size) } else { Back::default() };
        let mut body = Self {
            rows: Row::all_of(&legs),
            solver,
            spine,
            appendages,
            style,
            limits: Limits::of(legs.len()),
            legs,
            trunk,
            size,
            sprawl,
            height,
            longest_stance,
            foot_radius,
            belly,
            back,
            bumpers,
        };
        (body.style.walk.duty, body.style.lag) = Gait::own_walk(&body).usual_timing(&body);
        Ok(body)
    }

    /// How far its hips must sink for its longest stance in this style, in metres.
    pub(crate) fn crouch_for(&self, cycle: &CycleStyle, running: f32) -> f32 {
        let reaching =
            stance::crouch(&self.legs, (self.size, self.height), self.longest_stance_at(running), cycle);
        // A walker's vault rises to where it stands, so it begins that much lower.
        if self.is_upright() { reaching.max(cycle.bob * self.size * (1.0 - running)) } else { reaching }
    }

    /// A runner's foot lands nearer to under it than a walker's.
    pub(crate) fn longest_stance_at(&self, running: f32) -> f32 {
        self.longest_stance - (self.longest_stance - stance::RUNNING_STANCE * self.size).max(0.0) * running
    }

    /// The solver it was measured with.
    pub fn solver(&self) -> &Arc<Solver> {
        &self.solver
    }

    /// The mean length of its legs from hip to tip, in metres.
    pub fn leg_length(&self) -> f32 {
        self.size
    }

    /// The height of its hips when it stands, in metres.
    pub fn ride_height(&self) -> f32 {
        self.height
    }

    /// The least height of its hips when it crawls, in metres.
    pub fn least_height(&self) -> f32 {
        (self.belly + 0.04 * self.size).max(self.height * (0.7 - 0.3 * self.sprawl)).min(self.height)
    }

    /// Whether its legs stand under it, like a person's or a dog's, and do not sprawl like an insect's.
    pub fn is_upright(&self) -> bool {
        self.sprawl < 0.5
    }

    /// The distance across its feet when it stands, in metres.
    pub fn width(&self) -> f32 {
        2.0 * self.legs.iter().map(|leg| leg.neutral.x.abs()).fold(0.0, f32::max)
    }

    /// How far the part that leads the way is ahead of the centre of the hips, in metres. Zero unless
    /// the body is long enough to bend along its path.
    pub fn lead(&self) -> f32 {
        self.trunk.lead
    }

    /// The highest that its hips can ride and still leave room to step, in leg lengths, to two places.
    pub(crate) fn tallest(&self) -> f32 {
        let of = |leg: &LegShape| leg.reach.1 * (1.0 - 0.25 * leg.sprawl) - leg.drop.y - leg.hip.y;
        let height = self.legs.iter().map(of).fold(f32::MAX, f32::min).max(self.height);
        (100.0 * height / self.size).ceil() / 100.0
    }

    /// Whether its legs can be tried side by side in SIMD lanes.
    pub(crate) fn walks_abreast(&self) -> bool {
        !self.rows.is_empty()
    }

    /// Whether it has six or more such legs, and they sprawl. So many share its weight that no one step needs much care.
    pub(crate) fn scuttles(&self) -> bool {
        self.walks_abreast() && !self.is_upright() && self.legs.len() >= 6
    }

    pub(crate) fn is_biped(&self) -> bool {
        self.legs.len() == 2
    }

    pub(crate) fn is_quadruped(&self) -> bool {
        let on = |side| self.legs.iter().filter(|leg| leg.side == side).count();
        self.legs.len() == 4 && on(Side::Left) == 2 && on(Side::Right) == 2
    }
}

fn bumpers(rig: &Rig, trunk: &Trunk, radius: f32) -> Vec<(Vec3, f32)> {
    let Some(skin) = rig.draft().trunk else { return Vec::new() };
    let lead = trunk.segments[0].origin;
    let height = ((skin.min.y + skin.max.y) / 2.0 - lead.y).clamp(0.0, radius);
    let nose = skin.max.z - lead.z - radius;
    let rump = if trunk.bends() { 0.0 } else { skin.min.z - lead.z + radius };
    [nose, rump]
        .into_iter()
        .filter(|end| end.abs() > radius)
        .map(|end| (Vec3::new(0.0, height, end), radius))
        .collect()
}
