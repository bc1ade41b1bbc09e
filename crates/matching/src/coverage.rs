//! Which speeds and turns a database has, and which it must make up by warping.

use std::fmt;

use glam::Vec3;

use crate::Database;
use crate::database::sector;
use crate::step::Step;

/// A step is warped by up to this ratio of speeds before it shows, so neighbours twice that apart leave a gap.
const WARP: f32 = 1.25;
/// In seconds: turns, starts and stops are measured over this long from the start of a step.
const SPAN: f32 = 1.5;
/// In radians: the least turn that counts as a veer, a corner and a turn about.
const TURNS: [f32; 3] = [0.45, 1.1, 2.4];
/// In leg lengths a second: a body this slow stands, and one this fast runs, whatever its legs.
const STANDING: f32 = 0.35;
const RUNNING: f32 = 2.5;

/// A range of speeds that a database covers with no gap.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pace {
    /// Those of its slowest and fastest steady steps, in leg lengths a second.
    pub speeds: [f32; 2],
    /// The number of steps that begin at about those speeds, mirror images included.
    pub steps: usize,
    /// The most that one of them turns in a second and a half, in radians.
    pub turn: f32,
}

/// Something that no take does.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Gap {
    /// Steady steps between these speeds, in leg lengths a second.
    Speeds([f32; 2]),
    /// Any run.
    Run,
    /// A turn of about 45 degrees, at the pace of this index.
    Veer(usize),
    /// A turn of about 90 degrees, likewise.
    Corner(usize),
    /// A turn of about 180 degrees.
    TurnAbout,
    /// A turn that goes nowhere.
    TurnOnTheSpot,
    /// A start from a stand.
    Start,
    /// A stop.
    Stop,
    /// A stand.
    Stand,
    /// Steps to the side.
    Sideways,
    /// Steps backwards.
    Backwards,
}

impl Gap {
    /// What a body does for want of it.
    pub fn makeshift(&self) -> &'static str {
        match self {
            Self::Speeds(_) => "the nearest steps are hurried or slowed",
            Self::Run => "its fastest steps are hurried",
            Self::Veer(_) | Self::Corner(_) => "straighter steps are bent, with no lean",
            Self::TurnAbout | Self::TurnOnTheSpot => "it turns by small steps",
            Self::Start => "its steps grow from a stand",
            Self::Stop => "its steps shrink to a stand",
            Self::Stand => "it stands in the mean posture of its walk",
            Self::Sideways | Self::Backwards => "it shuffles",
        }
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Speeds(_) => "steady steps",
            Self::Run => "a run",
            Self::Veer(_) => "a turn of 45 degrees",
            Self::Corner(_) => "a turn of 90 degrees",
            Self::TurnAbout => "a turn of 180 degrees",
            Self::TurnOnTheSpot => "a turn on the spot",
            Self::Start => "a start",
            Self::Stop => "a stop",
            Self::Stand => "a stand",
            Self::Sideways => "steps sideways",
            Self::Backwards => "steps backwards",
        })
    }
}

/// What a database has, and lacks.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Coverage {
    /// From the slowest.
    pub paces: Vec<Pace>,
    /// Speeds and turns first.
    pub gaps: Vec<Gap>,
}

impl Database {
    /// In radians. It is summed in parts, since a turn about would otherwise wrap.
    fn turn_of(&self, step: &Step) -> f32 {
        let part = |part: u8| {
            let way = self.takes[step.reel / 2].travel(step.start + f32::from(part) * SPAN / 4.0, SPAN / 4.0);
            let facing = way.rotation * Vec3::Z;
            libm::atan2f(facing.x, facing.z)
        };
        (0..4).map(part).sum::<f32>().abs()
    }

    /// Whether a step turns a good way and goes nowhere.
    pub(crate) fn is_pivot(&self, step: &Step) -> bool {
        step.velocity.length() < STANDING && self.turn_of(step) > TURNS[1]
    }

    /// Which speeds and turns its takes have, and which they lack.
    pub fn coverage(&self) -> Coverage {
        let main = sector(self.usual_velocity());
        let onwards = self.steps.iter().filter(|step| self.is_steady(step) && sector(step.velocity) == main);
        let mut speeds: Vec<f32> = onwards.map(|step| step.velocity.length()).collect();
        speeds.push(self.usual_velocity().length());
        speeds.sort_by(f32::total_cmp);
        let pace = |run: &[f32]| {
            let speeds = [run[0], run[run.len() - 1]];
            let is_near =
                |step: &&Step| (speeds[0] / WARP..=speeds[1] * WARP).contains(&step.velocities[0].length());
            let steps = || self.steps.iter().filter(is_near);
            Pace {
                speeds,
                steps: steps().count(),
                turn: steps().map(|it| self.turn_of(it)).fold(0.0, f32::max),
            }
        };
        let paces: Vec<Pace> = speeds.chunk_by(|a, b| *b < WARP * a).map(pace).collect();

        let between = paces.windows(2).map(|pair| [pair[0].speeds[1] * WARP, pair[1].speeds[0] / WARP]);
        let mut gaps: Vec<Gap> = between.filter(|gap| gap[0] < gap[1]).map(Gap::Speeds).collect();
        gaps.extend((speeds[speeds.len() - 1] < RUNNING).then_some(Gap::Run));
        for (index, pace) in paces.iter().enumerate() {
            gaps.extend((pace.turn < TURNS[0]).then_some(Gap::Veer(index)));
            gaps.extend((pace.turn < TURNS[1]).then_some(Gap::Corner(index)));
        }
        let changes = |from: f32, to: f32| {
            self.steps.iter().any(|step| {
                let speed =
                    |time: f32| self.takes[step.reel / 2].velocity((step.start + time).max(0.0)).length();
                speed(from) < STANDING && speed(to) > 2.0 * STANDING
            })
        };
        let others = [
            (Gap::TurnAbout, paces.iter().any(|pace| pace.turn >= TURNS[2])),
            (Gap::TurnOnTheSpot, self.turns_on_the_spot),
            (Gap::Start, changes(-SPAN, SPAN)),
            (Gap::Stop, changes(SPAN, 0.0)),
            (Gap::Stand, self.stand.is_some()),
            (Gap::Sideways, self.speeds(Vec3::X).is_some()),
            (Gap::Backwards, self.speeds(Vec3::NEG_Z).is_some()),
        ];
        gaps.extend(others.into_iter().filter(|other| !other.1).map(|other| other.0));
        Coverage { paces, gaps }
    }
}
